//! `extract`, with wrappers written by hand.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::support::Sandbox;

/// Writes `NAME.json`, a wrapper with one field of that name.
pub fn write_wrapper(sandbox: &Sandbox, name: &str, pattern: &str) {
    let wrapper = json!({"format": "evoforage-wrapper", "version": 1, "fields": [{"name": name, "pattern": pattern}]});
    sandbox.write(&format!("{name}.json"), wrapper.to_string());
}

#[test]
fn text_gives_line_numbers_and_pages_their_visible_text() {
    let sandbox = Sandbox::new();
    write_wrapper(&sandbox, "pid", r"\[(\d+)\]");
    sandbox.write("messages", "<34>start\r\nsshd[12] and [7]\r\n");
    sandbox.write("saved", "<!doctype html><p title='[1]'>&#91;5]");
    let lines = sandbox
        .run(&["extract", "pid.json", "messages", "saved"])
        .succeeds()
        .json_lines();
    let found: Vec<_> = lines
        .iter()
        .map(|line| json!([line["line"], line["fields"]["pid"]]))
        .collect();
    assert_eq!(found, [json!([2, ["12", "7"]]), json!([null, ["5"]])]);
    let piped = sandbox.run_with_input(
        &["extract", "pid.json", "-", "--records"],
        &sandbox.read("saved"),
    );
    assert_eq!(
        piped.succeeds().json_lines()[0]["record"],
        json!({"pid": "5"})
    );
}

#[test]
fn a_line_is_printed_before_the_input_ends() {
    let sandbox = Sandbox::new();
    write_wrapper(&sandbox, "id", r"\d+");
    let mut child = sandbox
        .command(&["extract", "id.json", "-"])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.as_mut().unwrap().write_all(b"id 42\n").unwrap();
    let first = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    assert!(first.contains("\"42\""), "{first}");
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_csv_cell_is_never_a_formula() {
    let sandbox = Sandbox::new();
    write_wrapper(&sandbox, "all", ".+");
    let table = sandbox.run_with_input(
        &["extract", "all.json", "-", "--format", "csv"],
        "=SUM(1,2)\n",
    );
    assert_eq!(
        table.succeeds().stdout,
        "url,line,all\nfile:///dev/stdin,1,\"'=SUM(1,2)\"\n"
    );
}

#[test]
fn bad_files_are_named() {
    let sandbox = Sandbox::new();
    write_wrapper(&sandbox, "good", "a");
    write_wrapper(&sandbox, "bad", "(a");
    sandbox.write("wide.txt", b"\xff\xfea\0");
    sandbox
        .run(&["extract", "bad.json", "-"])
        .fails(1, &["bad.json", "unclosed group", "line 1"]);
    sandbox
        .run(&["extract", "good.json", "absent.log"])
        .fails(1, &["absent.log"]);
    sandbox
        .run(&["extract", "good.json", "wide.txt"])
        .fails(1, &["wide.txt is not UTF-8"]);
}
