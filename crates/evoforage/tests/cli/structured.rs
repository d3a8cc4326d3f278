//! `extract --structured`.

use serde_json::json;

use crate::support::Sandbox;

fn saved() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.html",
        r#"<meta property=og:title content=Moss><script type=application/ld+json>{"pages": 96}</script>
           <script type=application/ld+json>{oops}</script><p itemscope><b itemprop=name>Ada</b>"#,
    );
    sandbox.write("b.html", "<p>Ferns");
    sandbox
}

#[test]
fn each_page_gives_a_line_and_a_broken_script_a_warning() {
    let outcome = saved()
        .run(&["extract", "--structured", "a.html", "b.html"])
        .succeeds();
    let lines = outcome.json_lines();
    let found = json!({
        "url": lines[0]["url"], "json_ld": [{"pages": 96}],
        "microdata": [{"properties": {"name": ["Ada"]}}], "open_graph": {"og:title": ["Moss"]},
    });
    let none = json!({"url": lines[1]["url"], "json_ld": [], "microdata": [], "open_graph": {}});
    assert_eq!(lines, [found, none]);
    assert!(
        outcome
            .stderr
            .contains("a.html: JSON-LD script 2 is malformed"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn one_page_is_enough_and_finding_nothing_is_noted() {
    let outcome = saved()
        .run(&["extract", "b.html", "--structured"])
        .succeeds();
    assert_eq!(outcome.json_lines().len(), 1);
    assert!(
        outcome.stderr.contains("found no JSON-LD"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn wrong_usage_is_named() {
    let sandbox = saved();
    sandbox.write("wrapper.json", "{}");
    let extract = |args: &[&str]| sandbox.run(&[&["extract"], args].concat());
    extract(&["--structured"]).fails(2, &["needs pages"]);
    extract(&["--structured", "wrapper.json", "a.html"]).fails(2, &["no wrapper"]);
    extract(&["--structured", "a.html", "--format", "csv"]).fails(2, &["jsonl"]);
    extract(&["--structured", "a.html", "--records"]).fails(2, &["--records"]);
    extract(&["wrapper.json"]).fails(2, &["<INPUT>"]);
}
