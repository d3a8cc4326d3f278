use std::process::Command;

use page_features::{Page, Zone};

use crate::site::Site;
use crate::support::{Sandbox, fixture, has_chromium};

/// If this were not escaped, it would add elements, and its script would change the title.
const MARKUP: &str =
    "</td></svg><img src=x onerror='document.title=1'><script>document.title=2</script>";

/// The report as Chromium builds it, or where there is none, as it is written.
fn report(sandbox: &Sandbox, args: &[&str]) -> Page {
    sandbox
        .run(&[&["report", "-o", "report.html"], args].concat())
        .succeeds();
    let url = page_features::Url::from_file_path(sandbox.path("report.html")).unwrap();
    let mut html = sandbox.read("report.html");
    if has_chromium() {
        let mut browser = Command::new("chromium");
        browser.args([
            "--headless",
            "--disable-gpu",
            "--disable-background-networking",
        ]);
        browser.args([
            "--disable-component-update",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ]);
        if Command::new("id").arg("-u").output().unwrap().stdout == b"0\n" {
            browser.arg("--no-sandbox");
        }
        browser.arg(format!(
            "--user-data-dir={}",
            sandbox.path("profile").display()
        ));
        let shown = browser.args(["--dump-dom", url.as_str()]).output().unwrap();
        html = String::from_utf8(shown.stdout).unwrap();
    }
    for loads in ["<script", "<img", "<link", "url("] {
        assert!(!html.contains(loads), "{loads} in {html}");
    }
    Page::from_html(url, html).unwrap()
}

#[track_caller]
fn assert_shows(page: &Page, parts: &[&str]) {
    for part in parts {
        assert!(page.text().contains(part), "no {part:?} in {}", page.text());
    }
}

#[test]
fn a_crawls_report_has_its_curve_hosts_errors_and_records_as_text() {
    let sandbox = Sandbox::new();
    let site = Site::start(|path| match path {
        "/" => Some("<a href=/ada>A</a> <a href=/gone>B</a>".to_owned()),
        "/ada" => Some(format!("<title>{MARKUP}</title><p>(202) 555-0142")),
        _ => None,
    });
    let wrapper = fixture("formats/wrapper-v1.json");
    let crawl = [
        "crawl",
        &site.url,
        "--delay=0",
        "-o",
        "c",
        "--wrapper",
        wrapper.to_str().unwrap(),
    ];
    sandbox.run(&crawl).succeeds();
    let page = report(&sandbox, &["c"]);
    assert_eq!(page.title(), "Crawl c");
    assert_shows(
        &page,
        &[
            "127.0.0.1",
            "HTTP status 404",
            "/gone",
            "(202) 555-0142",
            MARKUP,
        ],
    );
    assert!(page.source().contains("relevant pages by pages fetched"));
    assert!(page.source().contains("<polyline"));
}

#[test]
fn a_models_report_has_its_generations_and_heaviest_features() {
    let sandbox = Sandbox::new();
    let pages = fixture("campus/training");
    sandbox
        .run(&["train", pages.to_str().unwrap(), "-o", "m.json"])
        .succeeds();
    let page = report(&sandbox, &["m.json"]);
    let model = ga_classifier::Model::load(sandbox.path("m.json")).unwrap();
    let heaviest = model.heaviest_features("faculty", 1).unwrap()[0].to_string();
    assert_shows(&page, &["without evolution", &heaviest]);
    assert!(
        page.zone_text(Zone::Header)
            .any(|heading| heading.contains("faculty"))
    );
    // These pages are too few for the default method to evolve.
    assert_shows(&page, &["This model was not evolved."]);

    let pages = pages.to_str().unwrap();
    sandbox
        .run(&["train", pages, "--method", "classic", "-o", "m.json"])
        .succeeds();
    let page = report(&sandbox, &["m.json"]);
    assert!(page.source().contains("fitness by generation"));
}

#[test]
fn a_wrappers_report_marks_matches_and_mistakes() {
    let sandbox = Sandbox::new();
    let wrapper = fixture("formats/wrapper-v1.json");
    let wrapper = wrapper.to_str().unwrap();
    let page = report(&sandbox, &[wrapper]);
    assert_shows(
        &page,
        &[
            "mailto:([^\"]+)",
            "<a href=\"mailto:ada@example.edu\">",
            "on example.org",
        ],
    );
    assert!(
        page.source()
            .contains("<mark class=\"correct\">ada@example.edu</mark>")
    );
    assert!(
        page.source()
            .contains("<mark class=\"missed\">bo@example.edu</mark>")
    );

    let line = serde_json::json!({"text": format!("{MARKUP} (1) 2-3"), "label": [[0, MARKUP.len(), "phone"]]});
    sandbox.write("other.jsonl", line.to_string());
    let page = report(&sandbox, &[wrapper, "--examples", "other.jsonl"]);
    assert_shows(&page, &[MARKUP]);
    assert!(
        page.source()
            .contains("<mark class=\"spurious\">(1) 2-3</mark>")
    );
}

#[test]
fn what_is_no_crawl_model_or_wrapper_is_refused_and_no_input_is_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write("pages/notes.txt", "hello");
    sandbox
        .run(&["report", "pages"])
        .fails(1, &["pages holds no crawl"]);
    sandbox
        .run(&["report", "pages/notes.txt"])
        .fails(1, &["notes.txt"]);
    sandbox
        .run(&["report", "pages/notes.txt", "-o", "pages/notes.txt"])
        .fails(1, &["one of the inputs"]);
    assert_eq!(sandbox.read("pages/notes.txt"), "hello");
}
