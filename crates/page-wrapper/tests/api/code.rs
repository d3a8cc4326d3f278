//! Runs the printed programs. Without its language, a test passes untried, unless `EVOFORAGE_TEST_ALL` is set.

use std::path::Path;
use std::process::Command;

use page_wrapper::Wrapper;
use page_wrapper::regex_compose::regex_evolve::Dialect;
use serde_json::{Value, json};

const PAGE: &str = r#"<!DOCTYPE html><meta charset="utf-8"><base href="https://shop.example/a/">
<script type="application/ld+json">{"@graph": [{"@type": "Site", "name": "Shop"}, {"@type": ["Recipe"], "name": "Leek &amp; pea", "serves": 4, "parts": ["leek", "pea"]}]}</script>
<script>var state = {"items": [{"id": 7}, {"id": 9}]}; go();</script>
<h2>Monday</h2>
<div class="card"><b>Mo<!-- x -->ss</b> <a href="../moss é.html">more</a> <span>it's "soft"</span><p>one<br>two  words</p>
  <div class="card"><b>Inner</b> own <i>a</i> text <i>b</i></div></div>
<h2>Tuesday</h2>
<div class="card"><b>Fern</b><span class="ad">Ad</span></div>
<div class="card"><em>Ivy</em> <span>In stock (4 left)</span><script>hidden()</script></div>
<dl><dt>bark</dt><dd>of a tree</dd><dd>of a dog</dd><dt>moss</dt><dd>a plant</dd></dl>
<p id="lines"><b>Ada</b> 0101<br><b>Bo</b> 0172<br><br><b>Cy</b> 0133</p>"#;

/// Between them, they use every key of the format.
fn wrappers() -> Vec<Wrapper> {
    let wrappers = json!([
        {"record": ".card", "unless": [".ad"], "landmarks": ["h2"], "fields": [
            {"name": "name", "select": "b", "or": [{"select": "em"}], "required": true},
            {"name": "day\"</script>\n", "select": "h2", "above": true},
            {"name": "link", "select": "a::attr(href)", "resolve": true},
            {"name": "quote", "select": "span:contains(\"it's \\\"\")"},
            {"name": "stock", "select": "span", "pattern": "\\((\\d+) left"},
            {"name": "last", "select": "p", "lines": true, "nth": -1},
            {"name": "own", "select": ":scope::text", "join": true},
            {"name": "pieces", "select": "p ::text", "list": true, "or": [{"select": "i:not(i:first-of-type), b"}]},
            {"name": "all", "select": ":scope"}]},
        {"record": "dt", "extent": "siblings", "fields": [{"name": "term", "select": "dt"}, {"name": "uses", "select": "dd", "list": true}]},
        {"record": "#lines", "extent": "lines", "fields": [{"name": "name", "select": "b"}, {"name": "phone", "pattern": "\\d+"}]},
        {"record": "#lines", "extent": "paragraphs", "fields": [{"name": "names", "select": "b", "list": true}]},
        {"landmarks": ["dl"], "fields": [
            {"name": "name", "json": "$..[?(@.@type=='Recipe')].name"},
            {"name": "serves", "json": "$['@graph'][-1].serves"},
            {"name": "parts", "json": "$..parts[*]", "list": true},
            {"name": "ids", "select": "script:contains(state)", "json": "$.items[*].*", "list": true}]},
        {"landmarks": ["h2"], "fields": [{"name": "none", "select": "h2"}]},
    ]);
    let wrapper = |mut json: Value| {
        (json["format"], json["version"]) = ("evoforage-wrapper".into(), 2.into());
        Wrapper::from_json(&json.to_string()).unwrap()
    };
    wrappers
        .as_array()
        .unwrap()
        .iter()
        .cloned()
        .map(wrapper)
        .collect()
}

fn records(wrapper: &Wrapper) -> Value {
    json!(wrapper.extract(PAGE).unwrap().records())
}

fn is_there(program: &str, args: &[&str]) -> bool {
    let is_there = Command::new(program)
        .args(args)
        .output()
        .is_ok_and(|output| output.status.success());
    assert!(
        is_there || std::env::var_os("EVOFORAGE_TEST_ALL").is_none(),
        "{program} {args:?} fails"
    );
    is_there
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn run_on_page(command: &mut Command, folder: &Path) -> Value {
    std::fs::write(folder.join("page.html"), PAGE).unwrap();
    let lines = output(command.stdin(std::fs::File::open(folder.join("page.html")).unwrap()));
    lines
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
        .collect()
}

#[test]
fn the_wrappers_find_what_the_page_holds() {
    let counts: Vec<usize> = wrappers()
        .iter()
        .map(|wrapper| records(wrapper).as_array().unwrap().len())
        .collect();
    assert_eq!(counts, [3, 2, 3, 2, 1, 0]);
    assert_eq!(
        records(&wrappers()[4]),
        json!([{"name": "Leek & pea", "serves": "4", "parts": ["leek", "pea"], "ids": ["7", "9"]}])
    );
}

#[test]
fn python_gives_the_same_records() {
    let folder = tempfile::tempdir().unwrap();
    for wrapper in wrappers()
        .iter()
        .filter(|_| is_there("python3", &["-c", "import parsel"]))
    {
        let program = folder.path().join("extract.py");
        std::fs::write(&program, wrapper.to_code(Dialect::Python).unwrap()).unwrap();
        assert_eq!(
            run_on_page(Command::new("python3").arg(program), folder.path()),
            records(wrapper)
        );
    }
}

#[test]
fn a_browser_gives_the_same_records() {
    if !is_there("chromium", &["--version"]) {
        return;
    }
    // Each program reads a copy of the page, since its own script would be part of this one.
    let page = json!(PAGE).to_string().replace('<', "\\u003c");
    let run = |wrapper: &Wrapper| {
        format!(
            "<script>{}results.push(extract(page))</script>",
            wrapper.to_code(Dialect::JavaScript).unwrap()
        )
    };
    let html = format!(
        "<meta charset=utf-8><script>var results = [], page = new DOMParser().parseFromString({page}, 'text/html')</script>{}\
         <body><script>document.documentElement.innerHTML = encodeURIComponent(JSON.stringify(results))</script>",
        wrappers().iter().map(run).collect::<String>()
    );
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("run.html"), html).unwrap();
    // Chromium has no sandbox for root, and this page is the test's own.
    let flags = [
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--disable-component-update",
        "--user-data-dir=profile",
        "--dump-dom",
    ];
    let dump = output(
        Command::new("chromium")
            .args(flags)
            .arg(folder.path().join("run.html"))
            .current_dir(folder.path()),
    );
    let encoded = dump
        .split(['<', '>'])
        .find(|part| part.starts_with("%5B"))
        .unwrap();
    let query =
        page_wrapper::page_features::Url::parse(&format!("about:blank?r={encoded}")).unwrap();
    let results: Value = serde_json::from_str(&query.query_pairs().next().unwrap().1).unwrap();
    assert_eq!(results, wrappers().iter().map(records).collect::<Value>());
}

#[test]
fn rust_gives_the_same_records() {
    let (folder, wrapper) = (tempfile::tempdir().unwrap(), &wrappers()[0]);
    std::fs::write(
        folder.path().join("main.rs"),
        wrapper.to_code(Dialect::Rust).unwrap(),
    )
    .unwrap();
    // This test was linked from these libraries. Builds with other features may have left more of them.
    let libraries = std::env::current_exe()
        .unwrap()
        .parent()
        .unwrap()
        .to_owned();
    let newest_first = |name: &str| {
        let files = std::fs::read_dir(&libraries)
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let is_wanted =
            |file: &str| file.starts_with(&format!("lib{name}-")) && file.ends_with(".rlib");
        let mut files: Vec<_> = files
            .filter(|file| is_wanted(&file.file_name().unwrap().to_string_lossy()))
            .collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.metadata().unwrap().modified().unwrap()));
        files
            .into_iter()
            .map(|file| format!("--extern={name}={}", file.display()))
            .collect::<Vec<_>>()
    };
    let compiles = |libraries_used: [&String; 2]| {
        let mut rustc = Command::new("rustc");
        rustc
            .args(["--edition=2024", "main.rs", "-L"])
            .arg(&libraries)
            .args(libraries_used);
        rustc
            .current_dir(folder.path())
            .output()
            .unwrap()
            .status
            .success()
    };
    let json = newest_first("serde_json");
    assert!(
        newest_first("page_wrapper")
            .iter()
            .any(|own| json.iter().any(|json| compiles([own, json])))
    );
    assert_eq!(
        run_on_page(&mut Command::new(folder.path().join("main")), folder.path()),
        records(wrapper)
    );
}
