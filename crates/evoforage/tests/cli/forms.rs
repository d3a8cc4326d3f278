//! `forms`, and through it the PAGES arguments that several commands share.

use std::time::SystemTime;

use page_features::{Url, WarcWriter};

use crate::site::Site;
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

#[test]
fn a_crawl_probes_with_the_given_queries_and_says_what_found_each_page() {
    let site = Site::start(|path| match path {
        "/" => Some(SEARCH.to_owned()),
        "/find?q=moss+expert" => Some("<a href=/ada>Ada</a>".to_owned()),
        "/ada" => Some("<title>Ada</title>".to_owned()),
        _ => None,
    });
    let sandbox = Sandbox::new();
    sandbox.write(
        "queries.csv",
        "\u{feff}Query\r\nferns\r\nmoss expert\r\nlichens\r\n",
    );
    let crawl = [
        "crawl",
        &site.url,
        "--out",
        "out",
        "--delay",
        "0",
        "--queries",
        "queries.csv",
    ];
    sandbox.run(&crawl).fails(2, &["--probe-forms"]);
    sandbox
        .run(&[&crawl[..], &["--probe-forms", "--max-queries", "2"]].concat())
        .succeeds();

    let pages = sandbox.run(&["export", "out"]).succeeds().json_lines();
    let ada = pages.iter().find(|page| page["title"] == "Ada").unwrap();
    assert_eq!(ada["query"], "moss expert");
    assert_eq!(ada["form"], format!("{}find", site.url));
    let status = sandbox.run(&["status", "out"]).succeeds().stdout;
    assert!(
        status.contains("from 2 queries; its query budget is spent"),
        "{status}"
    );
}
