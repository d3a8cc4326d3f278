//! Spans of text, and labels of pages.

use serde_json::json;

use super::Mark;
use super::browser::Browser;
use crate::support::{Sandbox, has_chromium};

const LOG: &str = "🙂 ada came from 192.0.2.7 port 4410
bo came from 198.51.100.23 port 52
the disk is 91 per cent full
cy left from 203.0.113.140 port 61022
di came from 192.0.2.88 port 803
";

#[test]
fn selected_spans_give_a_pattern_that_is_saved_and_opened_again() {
    if !has_chromium() {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("server.log", LOG);
    let (mark, mut browser) = (Mark::start(&sandbox, &["server.log"]), Browser::start());
    browser.open(&mark.address);
    browser.select("[data-line='0'] p", "192.0.2.7");
    browser.mark_as("address");
    browser.press("ArrowDown");
    (0..4).for_each(|_| browser.press("ArrowRight"));
    (0..6).for_each(|_| browser.press("Shift+ArrowRight"));
    browser.press("Enter");
    browser.mark_as("address");
    let table = "address\n192.0.2.7\n198.51.100.23\n203.0.113.140\n192.0.2.88\n";
    assert_eq!(mark.get("table.csv").body, table);
    assert_eq!(browser.text("[data-line='3'] mark"), "203.0.113.140");
    assert!(
        sandbox
            .read("out/marked.jsonl")
            .contains(r#""label":[[16,25,"address"]]"#)
    );
    let learned = sandbox
        .run(&["learn", "out/marked.jsonl"])
        .succeeds()
        .stdout;
    assert_eq!(browser.text(".field code"), learned.trim_end());
    drop(mark);
    assert_eq!(
        Mark::start(&sandbox, &["server.log"]).get("table.csv").body,
        table
    );
}

#[test]
fn marked_examples_are_opened_and_a_pattern_is_edited_and_a_match_refused() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "rooms.csv",
        "text,value,field\nRoom 12,12,room\nRoom 340 is shut,340,room\n",
    );
    sandbox.write("more.txt", "Room 7 has 30 seats\nNo room\n");
    let mark = Mark::start(&sandbox, &["rooms.csv", "more.txt"]);
    mark.change(json!({"type": "edit", "field": "room", "pattern": r"\d+"}));
    drop(mark);
    let mark = Mark::start(&sandbox, &["rooms.csv", "more.txt"]);
    assert_eq!(mark.get("table.csv").body, "room\n12\n340\n7\n30\n");
    let view = mark.change(json!({"type": "clear", "line": 2, "start": 11, "field": "room"}));
    assert_eq!(mark.get("table.csv").body, "room\n12\n340\n7\n");
    assert_eq!(view["questions"], json!([{"line": 3, "field": 0}]));
    assert_eq!(
        mark.change(json!({"type": "confirm", "line": 3}))["questions"],
        json!([])
    );
    let error =
        mark.try_change(json!({"type": "mark", "line": 3, "start": 3, "end": 99, "field": "room"}));
    assert_eq!(error["error"], "the span leaves its line");
}

/// Six pages about courses, six about staff, and one about both.
fn crawl(sandbox: &Sandbox) {
    let (course, staff) = (
        "homework exam lecture syllabus",
        "publications research office students",
    );
    for number in 0..6 {
        sandbox.write(
            &format!("site/c{number}.html"),
            format!("<title>Course</title><p>{course} {number}"),
        );
        sandbox.write(
            &format!("site/s{number}.html"),
            format!("<title>Staff</title><p>{staff} {number}"),
        );
    }
    sandbox.write(
        "site/mixed.html",
        format!("<title>Both</title><p>{course} {staff}"),
    );
    sandbox.run(&["crawl", "site", "-o", "crawl"]).succeeds();
}

#[test]
fn the_most_uncertain_page_comes_first_and_train_reads_the_labels() {
    let sandbox = Sandbox::new();
    crawl(&sandbox);
    sandbox.write(
        "out/labels.csv",
        "url,label\nhttp://elsewhere.example/,staff\n",
    );
    let mark = Mark::start(&sandbox, &["crawl"]);
    for (page, label) in [
        (0, "course"),
        (7, "Staff"),
        (1, "course"),
        (8, " staff"),
        (2, "course"),
        (9, "staff"),
    ] {
        mark.change(json!({"type": "label", "page": page, "label": label}));
    }
    drop(mark);
    let view = Mark::start(&sandbox, &["crawl"]).state()["view"].take();
    assert_eq!(
        view["pages"][view["queue"][0].as_u64().unwrap() as usize]["title"],
        "Both"
    );
    assert_eq!(view["queue"].as_array().unwrap().len(), 7);
    assert!(sandbox.read("out/labels.csv").contains("elsewhere.example"));
    let command: Vec<&str> = view["command"]
        .as_str()
        .unwrap()
        .split(' ')
        .skip(1)
        .collect();
    assert!(
        sandbox
            .run(&command)
            .succeeds()
            .stderr
            .contains("training on 6 pages: course 3, staff 3")
    );
}

#[test]
fn pages_are_labelled_by_key() {
    if !has_chromium() {
        return;
    }
    let sandbox = Sandbox::new();
    crawl(&sandbox);
    let (mark, mut browser) = (Mark::start(&sandbox, &["crawl"]), Browser::start());
    browser.open(&mark.address);
    for label in ["course", "staff"] {
        assert_eq!(browser.text(".labelling h2").to_lowercase(), label);
        browser.press("n");
        browser.fill("label", label);
        browser.changes(|browser| browser.press("Enter"));
    }
    let skipped = browser.text(".bar .clip");
    browser.press("s");
    let page = browser.text(".bar .clip");
    assert_ne!(page, skipped);
    browser.changes(|browser| browser.press("1"));
    assert!(
        sandbox
            .read("out/labels.csv")
            .ends_with(&format!("{page},course\n"))
    );
    browser.changes(|browser| browser.press("z"));
    assert_eq!(
        (
            browser.text(".bar .clip"),
            sandbox.read("out/labels.csv").lines().count()
        ),
        (page, 3)
    );
}
