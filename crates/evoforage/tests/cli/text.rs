use serde_json::json;

use crate::support::Sandbox;

const PAGE: &str = "<title>Moss | Notes</title><nav><a href=b.html>Ferns</a></nav>\
    <h1>Moss</h1><p>=It likes <a href=b.html>shade</a>.<pre>if dry:\n    mist()</pre>\
    <footer>All rights reserved</footer>";
const TEXT: &str = "=It likes shade.\n\nif dry:\n    mist()";
const MARKDOWN: &str =
    "# Moss\n\n\\=It likes [shade](http://site.localhost/b.html).\n\n```\nif dry:\n    mist()\n```";

fn crawled() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("site/index.html", PAGE);
    sandbox.write(
        "site/b.html",
        "<title>../../\"Ferns\": #1</title><p>Ferns are older.",
    );
    sandbox.run(&["crawl", "site", "--out", "crawl"]).succeeds();
    sandbox
}

fn files(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path(folder)).unwrap();
    let mut texts: Vec<_> = entries
        .map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap())
        .collect();
    texts.sort();
    texts
}

#[test]
fn main_and_markdown_give_the_article_and_plain_text_gives_all() {
    let sandbox = crawled();
    let first = |flags: &[&str]| {
        sandbox
            .run(&[&["text", "crawl"], flags].concat())
            .succeeds()
            .json_lines()
            .remove(0)
    };
    let line =
        |text| json!({"url": "http://site.localhost/", "title": "Moss | Notes", "text": text});
    assert_eq!(first(&["--main"]), line(TEXT));
    assert_eq!(first(&["--markdown"]), line(MARKDOWN));
    assert_eq!(first(&["--main", "--markdown"]), line(MARKDOWN));
    assert!(
        first(&[])["text"]
            .as_str()
            .unwrap()
            .ends_with("All rights reserved")
    );
}

#[test]
fn a_page_without_text_gets_a_warning() {
    let page = "<div id=app></div><script>start()</script>";
    let outcome = Sandbox::new()
        .run_with_input(&["text", "--main", "-"], page)
        .succeeds();
    assert_eq!(outcome.json_lines()[0]["text"], "");
    assert!(outcome.stderr.contains("--render"), "{}", outcome.stderr);
}

#[test]
fn an_export_adds_the_text_to_its_pages() {
    let sandbox = crawled();
    let export = |flags: &[&str]| {
        sandbox
            .run(&[&["export", "crawl", "--with-text"], flags].concat())
            .succeeds()
    };
    assert_eq!(export(&[]).json_lines()[0]["text"], TEXT);
    assert_eq!(export(&["--markdown"]).json_lines()[0]["text"], MARKDOWN);
    let table = export(&["--format", "csv"]).stdout;
    let start = format!(
        "url,status,depth,title,relevant,score,text\nhttp://site.localhost/,200,0,Moss | Notes,true,1,\"'{TEXT}\"\n"
    );
    assert!(table.starts_with(&start), "{table}");
}

#[test]
fn a_second_export_to_a_folder_rewrites_the_same_files() {
    let sandbox = crawled();
    for _ in 0..2 {
        let outcome = sandbox
            .run(&[
                "export",
                "crawl",
                "--format",
                "markdown",
                "--to",
                "out/notes",
            ])
            .succeeds();
        assert_eq!(outcome.stdout, "");
    }
    assert_eq!(files(&sandbox, "out/notes"), [
        format!("---\nurl: \"http://site.localhost/\"\ntitle: \"Moss | Notes\"\n---\n\n{MARKDOWN}\n"),
        "---\nurl: \"http://site.localhost/b.html\"\ntitle: \"../../\\\"Ferns\\\": #1\"\n---\n\nFerns are older.\n".to_owned(),
    ]);
}

#[test]
fn a_job_exports_text_and_markdown() {
    let sandbox = Sandbox::new();
    sandbox.write("job/site/index.html", PAGE);
    let run = |keys: &str| {
        sandbox.write(
            "job/job.toml",
            format!("[crawl]\nurls = ['site']\n[export]\n{keys}"),
        );
        sandbox.run(&["run", "job/job.toml"]).succeeds()
    };
    assert_eq!(run("with-text = true").json_lines()[0]["text"], TEXT);
    run("format = 'markdown'\nto = 'notes'");
    assert!(files(&sandbox, "job/notes")[0].contains(MARKDOWN));
}

#[test]
fn options_that_do_not_go_together_are_named() {
    let sandbox = crawled();
    let export = |flags: &[&str]| sandbox.run(&[&["export", "crawl"], flags].concat());
    export(&["--format", "markdown"]).fails(2, &["--to FOLDER"]);
    export(&["--to", "notes"]).fails(2, &["--format markdown"]);
    export(&["--with-text", "--records"]).fails(2, &["--with-text", "--records"]);
    export(&["--with-text", "--format", "warc"]).fails(2, &["--with-text"]);
    export(&["--format", "markdown", "--to", "site/b.html"]).fails(1, &["not a folder"]);
}
