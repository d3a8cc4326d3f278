//! `forms`, and through it the PAGES arguments that several commands share.

use std::time::SystemTime;

use page_features::{Url, WarcWriter};

use crate::support::Sandbox;

const SEARCH: &str = "<form action=/find><input name=q><button>Search</button></form>";
const LOGIN: &str = "<form method=post><input name=user><input type=password name=p></form>";

fn warc(pages: usize) -> Vec<u8> {
    let mut writer = WarcWriter::gzip(Vec::new());
    for number in 0..pages {
        let url = Url::parse(&format!("https://example.org/{number}")).unwrap();
        let headers = [("Content-Type", "text/html")];
        writer
            .write_response(&url, SystemTime::now(), 200, headers, SEARCH.as_bytes())
            .unwrap();
    }
    writer.finish().unwrap()
}

#[test]
fn each_form_gets_a_line() {
    let html = format!("{SEARCH}{LOGIN}");
    let lines = Sandbox::new()
        .run_with_input(&["forms", "-"], &html)
        .succeeds()
        .json_lines();
    assert_eq!(lines.len(), 2);
    assert!(lines[0]["search"] == true && lines[0]["query_field"] == "q");
    assert!(lines[1]["search"] == false && lines[1]["query_field"].is_null());
    assert!(lines[1]["kind"] == "login" && lines[1]["may_submit"] == false);
}

#[test]
fn pages_keep_their_order_and_an_unreadable_one_stops_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("site.warc.gz", warc(300));
    sandbox.write("saved/a.html", b"\x89PNG\0\0");
    sandbox.write("saved/b.html", SEARCH);
    let outcome = sandbox.run(&["forms", "site.warc.gz", "saved"]).succeeds();
    let lines = outcome.json_lines();
    assert_eq!(lines.len(), 301);
    assert!((0..300).all(|n| lines[n]["url"] == format!("https://example.org/{n}")));
    assert!(
        lines[300]["url"]
            .as_str()
            .unwrap()
            .ends_with("/saved/b.html")
    );
    assert!(
        outcome.stderr.contains("a.html: this is binary data"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn a_cut_off_warc_fails_after_its_whole_pages() {
    let sandbox = Sandbox::new();
    let bytes = warc(3);
    sandbox.write("cut.warc.gz", &bytes[..bytes.len() - 100]);
    let outcome = sandbox
        .run(&["forms", "cut.warc.gz"])
        .fails(1, &["cut.warc.gz is cut off"]);
    assert_eq!(outcome.json_lines().len(), 2);
}

#[test]
fn missing_and_empty_inputs_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/list.csv", "a,b");
    sandbox
        .run(&["forms", "absent.html"])
        .fails(1, &["cannot read absent.html"]);
    sandbox
        .run(&["forms", "notes"])
        .fails(1, &["no readable web page in notes"]);
}
