//! Whole lines, unmarked text and explained patterns. The log is invented.

use serde_json::json;

use crate::support::{Sandbox, fixture};

const MARKED: &str = r#"{"text": "09:14 cron[812]: job started", "label": [[0, 5, "time"], [6, 10, "program"], [11, 14, "process id"], [17, 28, "message"]]}
{"text": "09:15 kernel: link is up", "label": [[0, 5, "time"], [6, 12, "program"], [14, 24, "message"]]}
"#;
const TABLE: &str = "Two lines\r\nmessage;Text;time;program;process id\r\n\
    job started;09:14 cron[812]: job started;09:14;cron;812\r\n;;;;\r\n\
    link is up;09:15 kernel: link is up;09:15;kernel;\r\n";
const LOG: &str =
    "10:00 mail[7]: sent at 10:00: ok\r\n   at main\r\n\r\n10:01 kernel: disk[2]: full\r\n";

#[test]
fn marked_lines_and_a_table_give_the_stored_sample() {
    let sandbox = Sandbox::new();
    sandbox.write("marked.jsonl", MARKED);
    sandbox.write("table.csv", TABLE);
    let sample = std::fs::read_to_string(fixture("formats/wrapper-v2-line.json")).unwrap();
    for examples in [&["marked.jsonl", "--line"][..], &["table.csv"]] {
        let learned = sandbox
            .run(&[&["learn", "-o", "w.json", "--dialect", "pcre"], examples].concat())
            .succeeds();
        assert_eq!(sandbox.read("w.json"), sample);
        assert!(
            learned.stdout.starts_with(r"^(?<time>\d+:\d+) +"),
            "{}",
            learned.stdout
        );
        assert_eq!(
            sandbox.run(&["show", "w.json", "--dialect", "pcre"]).stdout,
            learned.stdout
        );
        let scored = sandbox.run(&["evaluate", "w.json", examples[0]]).succeeds();
        assert!(scored.stdout.contains("process id") && !scored.stdout.contains("mistakes"));
        let report = sandbox
            .run(&["report", "w.json", "--examples", examples[0]])
            .succeeds();
        assert!(report.stdout.contains(">812</mark>"));
    }
}

#[test]
fn extract_gives_one_record_a_line_and_counts_the_rest() {
    let sandbox = Sandbox::new();
    let wrapper = fixture("formats/wrapper-v2-line.json");
    let found = sandbox
        .run_with_input(&["extract", wrapper.to_str().unwrap(), "-", "-q"], LOG)
        .succeeds();
    let records: Vec<_> = found
        .json_lines()
        .iter()
        .map(|line| json!([line["line"], line["records"]]))
        .collect();
    assert_eq!(
        records,
        [
            json!([1, [{"time": "10:00", "program": "mail", "process id": "7", "message": "sent at 10:00: ok"}]]),
            json!([4, [{"time": "10:01", "program": "kernel", "message": "disk[2]: full"}]]),
        ]
    );
    assert!(
        found.stderr.contains("1 of 3 lines") && found.stderr.contains("line 2"),
        "{}",
        found.stderr
    );

    sandbox.write(
        "log.html",
        "<p>10:02 init: up<br>nothing<br>10:03 init: down",
    );
    let on_page = sandbox
        .run(&["extract", wrapper.to_str().unwrap(), "log.html"])
        .succeeds();
    assert_eq!(
        on_page.json_lines()[0]["fields"]["message"],
        json!(["up", "down"])
    );
}

#[test]
fn without_the_flag_each_label_gets_a_pattern_and_the_flag_is_suggested() {
    let sandbox = Sandbox::new();
    sandbox.write("marked.jsonl", MARKED);
    let learned = sandbox
        .run(&["learn", "marked.jsonl", "--evaluations", "300"])
        .succeeds();
    assert_eq!(learned.stdout.lines().count(), 4);
    assert!(learned.stderr.contains("--line"), "{}", learned.stderr);
}

#[test]
fn a_field_of_a_line_may_be_called_url_or_value() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "t.csv",
        "text,url,value\nGET /a took 12,/a,12\nGET /b/c took 7,/b/c,7\n",
    );
    let learned = sandbox.run(&["learn", "t.csv", "--line"]).succeeds();
    assert!(
        learned.stdout.contains("<url>") && learned.stdout.contains("<value>"),
        "{}",
        learned.stdout
    );
}

#[test]
fn unmarked_lines_that_do_not_fit_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("table.csv", TABLE);
    sandbox.write("server.log", LOG);
    let learned = sandbox
        .run(&["learn", "table.csv", "--unmarked", "server.log"])
        .succeeds();
    assert!(
        learned.stderr.contains("1 of 3 lines") && learned.stderr.contains("at main"),
        "{}",
        learned.stderr
    );
    sandbox.write("blank.txt", "\n");
    sandbox.write("marked.jsonl", MARKED);
    sandbox
        .run(&["learn", "marked.jsonl", "--unmarked", "blank.txt"])
        .fails(1, &["blank.txt", "no text"]);
}

#[test]
fn a_cell_that_is_not_in_its_line_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("table.csv", TABLE.replace(";kernel;", ";kernal;"));
    sandbox
        .run(&["learn", "table.csv"])
        .fails(1, &["table.csv", "5", "kernal", "nearest"]);
}

#[test]
fn explain_comments_on_each_part() {
    let sandbox = Sandbox::new();
    let explained = |name: &str| {
        let wrapper = fixture(name);
        sandbox
            .run(&["show", wrapper.to_str().unwrap(), "--explain"])
            .succeeds()
            .stdout
    };
    assert!(explained("formats/wrapper-v2-line.json").contains("# process_id: one or more digits"));
    assert!(explained("formats/wrapper-v1.json").contains("# the text "));
}
