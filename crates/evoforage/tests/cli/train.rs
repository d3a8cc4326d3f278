//! `train`, `classify`, and `evaluate` for models.

use std::time::SystemTime;

use page_features::{Url, WarcWriter};

use crate::support::Sandbox;

fn html(number: usize) -> String {
    let text = ["Professor, with many publications.", "Homework and exams."][number % 2];
    format!("<title>Page {number}</title><p>{text}")
}

fn label(number: usize) -> &'static str {
    ["faculty", "course"][number % 2]
}

fn url(number: usize) -> String {
    format!("https://site{}.example/{number}/", number % 5)
}

fn table(separator: char, name: impl Fn(usize) -> String) -> String {
    let rows = (0..20).map(|number| format!("{}{separator}{}\n", name(number), label(number)));
    format!("url{separator}label\n{}", rows.collect::<String>())
}

/// 22 pages in `site.warc.gz`, of which `labels.csv` labels 20; and those 20 in `pages/LABEL/`.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut warc = WarcWriter::gzip(Vec::new());
    for number in 0..22 {
        let (url, headers) = (
            Url::parse(&url(number)).unwrap(),
            [("Content-Type", "text/html")],
        );
        warc.write_response(
            &url,
            SystemTime::UNIX_EPOCH,
            200,
            headers,
            html(number).as_bytes(),
        )
        .unwrap();
    }
    sandbox.write("site.warc.gz", warc.finish().unwrap());
    sandbox.write("labels.csv", table(',', url));
    for number in 0..20 {
        sandbox.write(
            &format!("pages/{}/{number}.html", label(number)),
            html(number),
        );
    }
    sandbox
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

const TRAIN: &str = "train site.warc.gz --labels labels.csv -o model.json";

#[test]
fn a_warc_and_a_table_give_a_line_for_each_page_in_order() {
    let sandbox = sandbox();
    let trained = sandbox.run(&words(TRAIN)).succeeds();
    assert_eq!(trained.stdout, "");
    assert!(
        trained.stderr.contains("2 of 22 pages have no label"),
        "{}",
        trained.stderr
    );
    assert!(trained.stderr.contains("without evolution"));

    let lines = sandbox
        .run(&words("classify model.json site.warc.gz"))
        .succeeds()
        .json_lines();
    assert_eq!(lines.len(), 22);
    for (number, line) in lines.iter().enumerate() {
        assert_eq!(line["url"], url(number));
        assert_eq!(line["label"], label(number));
        assert!(line["scores"][label(number)].as_f64().unwrap() > 0.5);
        assert_eq!(line.as_object().unwrap().len(), 3);
    }
}

#[test]
fn a_table_as_a_spreadsheet_saves_it_gives_the_same_model() {
    let sandbox = sandbox();
    sandbox.run(&words(TRAIN)).succeeds();
    let clean = sandbox.read("model.json");
    let typed = table(';', |number| {
        url(number)
            .replace("https://", "")
            .trim_end_matches('/')
            .to_owned()
    });
    let saved = typed
        .replace("url;label", "\u{FEFF}My labels;\n;\nURL;Label")
        .replacen("faculty", "Faculty ", 1);
    sandbox.write(
        "labels.csv",
        format!("{saved}{};\n", url(21)).replace('\n', "\r\n"),
    );
    sandbox.run(&words(TRAIN)).succeeds();
    assert_eq!(sandbox.read("model.json"), clean);
}

#[test]
fn saved_pages_take_labels_from_their_folders_or_from_their_file_names() {
    let sandbox = sandbox();
    sandbox
        .run(&words("train pages -o a.json --threads 1"))
        .succeeds();
    sandbox.write("files.csv", table(',', |number| format!("{number}.html")));
    sandbox
        .run(&words(
            "train pages --labels files.csv -o b.json --threads 2",
        ))
        .succeeds();
    assert_eq!(sandbox.read("a.json"), sandbox.read("b.json"));
}

#[test]
fn explanations_come_for_pages_and_for_labels() {
    let sandbox = sandbox();
    sandbox.run(&words(TRAIN)).succeeds();
    let page = sandbox.run_with_input(
        &words("classify model.json - --explain"),
        "<p>Some homework",
    );
    let reasons = page.succeeds().json_lines()[0]["explanation"].to_string();
    assert!(reasons.contains("text:homework"), "{reasons}");

    let labels = sandbox
        .run(&words("classify model.json --explain"))
        .succeeds()
        .json_lines();
    assert_eq!(labels[1]["label"], "faculty");
    assert!(
        labels[1]["terms"]
            .as_array()
            .unwrap()
            .contains(&"publications".into())
    );
}

#[test]
fn evaluate_gives_figures_a_matrix_and_the_mistakes() {
    let sandbox = sandbox();
    sandbox.run(&words(TRAIN)).succeeds();
    sandbox.write("pages/course/misfiled.html", html(0));
    let report = sandbox
        .run(&words("evaluate model.json pages"))
        .succeeds()
        .stdout;
    let squeezed: Vec<String> = report
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    for line in [
        "course 1.000 0.909 0.952 11",
        "faculty 0.909 1.000 0.952 10",
        "course 10 1",
        "faculty 0 10",
    ] {
        assert!(
            squeezed.iter().any(|found| found == line),
            "no {line:?} in {report}"
        );
    }
    assert!(report.contains("misfiled.html  is course, said faculty"));
}

#[test]
fn the_classic_methods_take_term_lists() {
    let sandbox = sandbox();
    sandbox.write("ranks.txt", "\u{FEFF}professors\r\n\r\nsenior lecturer\r\n");
    for method in ["classic", "classic-labelled"] {
        let train = format!(
            "train pages --method {method} --terms rank=ranks.txt --topic faculty -o model.json"
        );
        assert!(
            sandbox
                .run(&words(&train))
                .succeeds()
                .stderr
                .contains("category rank")
        );
        let report = sandbox.run(&words(
            "evaluate model.json site.warc.gz --labels labels.csv",
        ));
        assert!(report.succeeds().stdout.contains("No mistakes."));
    }
}

#[test]
fn each_kind_of_bad_input_gets_its_message_and_no_model() {
    let sandbox = sandbox();
    let with_table = |table: &str| {
        sandbox.write("labels.csv", format!("url,label\n{table}"));
        sandbox.run(&words(TRAIN))
    };
    with_table("https://elsewhere.example/,a\n").fails(
        1,
        &["labels.csv matches no page", "elsewhere.example", &url(0)],
    );
    let one_label: String = (0..20).map(|number| url(number) + ",course\n").collect();
    with_table(&one_label).fails(1, &["every labelled page", "course"]);
    with_table(&format!("{0},a\n{0},b\n", url(0))).fails(1, &["labels.csv, line 3", "line 2"]);
    with_table(&format!("{},\n", url(0))).fails(1, &["labels.csv has no labels"]);
    let run = |line: &str| sandbox.run(&words(line));
    run("train site.warc.gz -o model.json").fails(1, &["no page has a label", "--labels"]);
    run("train pages -o model.json --language klingon").fails(2, &["klingon", "english"]);
    run("train pages -o model.json --topic course").fails(2, &["--topic"]);
    run("train pages -o model.json --terms a=absent.txt").fails(1, &["absent.txt"]);
    run("train pages -o model.json --method classic-labelled --topic sport")
        .fails(1, &["sport", "course, faculty"]);
    assert!(!sandbox.path("model.json").exists());

    sandbox.write("newer.json", r#"{"format":"evoforage-model","version":99}"#);
    run("classify newer.json pages").fails(1, &["newer.json", "version 99", "newer than"]);
}

#[test]
fn a_bad_page_is_skipped_and_a_cut_off_warc_fails_after_its_whole_pages() {
    let sandbox = sandbox();
    sandbox.run(&words(TRAIN)).succeeds();
    sandbox.write(
        "pages/course/1-binary.html",
        b"\x89PNG\r\n\x1a\n\0\0\0\0\0\0",
    );
    let outcome = sandbox.run(&words("classify model.json pages")).succeeds();
    assert!(outcome.stderr.contains("1-binary.html"));
    assert_eq!(outcome.json_lines().len(), 20);

    let warc = std::fs::read(sandbox.path("site.warc.gz")).unwrap();
    sandbox.write("cut.warc.gz", &warc[..warc.len() - 100]);
    let outcome = sandbox
        .run(&words("classify model.json cut.warc.gz"))
        .fails(1, &["cut.warc.gz"]);
    assert_eq!(outcome.json_lines().len(), 21);
    sandbox
        .run(&words("train cut.warc.gz --labels labels.csv -o cut.json"))
        .fails(1, &["cut.warc.gz"]);
}
