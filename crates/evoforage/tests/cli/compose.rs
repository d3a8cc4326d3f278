//! `compose`.

use serde_json::json;

use crate::extract::write_wrapper;
use crate::support::{Outcome, Sandbox};

fn compose(sandbox: &Sandbox, more: &[&str]) -> Outcome {
    write_wrapper(sandbox, "phone", r"tel (\d+)");
    write_wrapper(sandbox, "url", r"www\.\S+");
    sandbox.write("marked.csv", "text,value,label\ntel 12 www.a.org,12,phone\ntel 12 www.a.org,www.a.org,url\nfax 34,34,phone\n");
    sandbox.run(
        &[
            &[
                "compose",
                "phone.json",
                "url.json",
                "--examples",
                "marked.csv",
            ],
            more,
        ]
        .concat(),
    )
}

#[test]
fn the_best_comes_first_and_is_saved() {
    let sandbox = Sandbox::new();
    let best = &compose(&sandbox, &["-o", "both.json"])
        .succeeds()
        .json_lines()[0];
    assert_eq!(
        json!([best["rule"], best["f"], best["pooled"]["f"]]),
        json!(["X|Y", 0.5, 0.8])
    );
    let figures = sandbox
        .run(&["evaluate", "both.json", "marked.csv"])
        .succeeds()
        .stdout;
    assert!(
        figures.contains("0.800") && figures.contains("line 4: missed fax «34»"),
        "{figures}"
    );
}

#[test]
fn the_printed_rules_can_be_edited_and_used() {
    let sandbox = Sandbox::new();
    let rules = sandbox.run(&["compose", "--print-rules"]).succeeds().stdout;
    sandbox.write(
        "rules.txt",
        format!("{rules}X|Y|34\n").replace('\n', "\r\n"),
    );
    let best = &compose(
        &sandbox,
        &["--rules", "rules.txt", "--measure", "e", "--beta", "2"],
    )
    .succeeds()
    .json_lines()[0];
    assert_eq!(json!([best["rule"], best["e"]]), json!(["X|Y|34", 0.0]));

    sandbox.write("rules.txt", "X|Y\n\n(XY\n");
    compose(&sandbox, &["--rules", "rules.txt"]).fails(1, &["rules.txt, line 3", "bad rule"]);
    compose(&sandbox, &["--beta", "0"]).fails(2, &["beta"]);
}
