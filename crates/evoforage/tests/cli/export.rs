use serde_json::json;

use crate::support::{Sandbox, fixture};

fn wrapper(name: &str, pattern: &str) -> String {
    json!({"format": "evoforage-wrapper", "version": 1, "fields": [{"name": name, "from": "text", "pattern": pattern}]}).to_string()
}

fn crawled() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "site/index.html",
        "<title>=SUM(A1)</title><p>+1 555-0100<p>+1 555-0101<p><a href=b.html>room 12</a>",
    );
    sandbox.write("site/b.html", "<title>B, \"too\"</title><p>+1 555-0100");
    sandbox.write("phones.json", wrapper("phone", r"\+1 \d+-\d+"));
    sandbox.write("rooms.json", wrapper("url", r"room \d+"));
    sandbox
        .run(&[
            "crawl",
            "site",
            "--wrapper",
            "phones.json",
            "--out",
            "crawl",
        ])
        .succeeds();
    sandbox
}

#[test]
fn pages_come_with_their_fields_and_each_record_comes_once() {
    let sandbox = crawled();
    let page = json!({
        "url": "http://site.localhost/b.html", "status": 200, "depth": 1, "title": "B, \"too\"", "relevant": true, "score": 1.0,
        "fields": {"phone": ["+1 555-0100"]}, "records": [{"phone": "+1 555-0100"}],
    });
    assert_eq!(sandbox.run(&["export", "crawl"]).json_lines()[1], page);
    let records = ["+1 555-0100", "+1 555-0101"]
        .map(|phone| json!({"url": "http://site.localhost/", "phone": phone}));
    assert_eq!(
        sandbox.run(&["export", "crawl", "--records"]).json_lines(),
        records
    );
}

#[test]
fn csv_holds_no_formula() {
    assert_eq!(
        crawled()
            .run(&["export", "crawl", "--format", "csv"])
            .stdout,
        "url,status,depth,title,relevant,score,phone\n\
         http://site.localhost/,200,0,'=SUM(A1),true,1,'+1 555-0100 | +1 555-0101\n\
         http://site.localhost/b.html,200,1,\"B, \"\"too\"\"\",true,1,'+1 555-0100\n"
    );
}

#[test]
fn a_new_wrapper_needs_no_new_crawl() {
    let sandbox = crawled();
    let rooms = [json!({"url": "http://site.localhost/", "field_url": "room 12"})];
    assert_eq!(
        sandbox
            .run(&["export", "crawl", "--records", "--wrapper", "rooms.json"])
            .json_lines(),
        rooms
    );
    sandbox
        .run(&["crawl", "site", "--wrapper", "rooms.json", "--out", "crawl"])
        .succeeds();
    assert_eq!(
        sandbox.run(&["export", "crawl", "--records"]).json_lines(),
        rooms
    );
}

#[test]
fn the_warc_holds_the_pages_as_served() {
    let sandbox = crawled();
    let warc = sandbox
        .run(&["export", "crawl", "--format", "warc"])
        .succeeds()
        .stdout;
    let pages = page_features::WarcReader::new(std::io::Cursor::new(warc), "export").unwrap();
    let bodies: Vec<_> = pages
        .map(|page| String::from_utf8(page.unwrap().body().into()).unwrap())
        .collect();
    assert_eq!(
        bodies,
        [sandbox.read("site/index.html"), sandbox.read("site/b.html")]
    );
}

#[test]
fn a_filled_in_sheet_trains_a_model_on_the_crawl() {
    let sandbox = Sandbox::new();
    for number in 0..12 {
        let (name, words) = if number % 2 == 0 {
            ("a", "moss fern lichen")
        } else {
            ("b", "granite basalt slate")
        };
        sandbox.write(
            &format!("site/{name}{number}.html"),
            format!("<title>{words}</title><p>{words} {number}"),
        );
    }
    sandbox.run(&["crawl", "site", "--out", "crawl"]).succeeds();
    let sheet = sandbox
        .run(&["export", "crawl", "--format", "labels"])
        .succeeds()
        .stdout;
    assert!(sheet.starts_with("url,label,title\n"));
    sandbox.write(
        "labels.csv",
        sheet
            .replace(",,moss", ",plant,moss")
            .replace(",,granite", ",rock,granite"),
    );
    sandbox
        .run(&[
            "train",
            "crawl",
            "--labels",
            "labels.csv",
            "-o",
            "model.json",
        ])
        .succeeds();
    let verdicts = sandbox
        .run(&["classify", "model.json", "crawl"])
        .json_lines();
    let labels: Vec<_> = verdicts
        .iter()
        .map(|verdict| verdict["label"].as_str().unwrap())
        .collect();
    assert_eq!(labels, [["plant"; 6], ["rock"; 6]].concat());
}

#[test]
fn a_crawl_of_the_first_format_opens_and_resumes() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "crawl/crawl.sqlite",
        std::fs::read(fixture("formats/crawl-v1/crawl.sqlite")).unwrap(),
    );
    sandbox.copy_fixture("campus/site", "site");
    assert_eq!(
        sandbox
            .run(&["export", "crawl"])
            .succeeds()
            .json_lines()
            .len(),
        3
    );
    sandbox
        .run(&["crawl", "site", "--out", "crawl", "--max-pages", "5"])
        .succeeds();
    assert_eq!(
        sandbox
            .run(&["export", "crawl", "--format", "labels"])
            .stdout
            .lines()
            .count(),
        1 + 5
    );
}
