//! The flags of `crawl` that choose the topic, the link policy and the URL filter.

use crate::support::{Outcome, Sandbox};

fn campus() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("campus", "campus");
    sandbox
}

/// One connection, so that the order is the policy's alone.
fn crawl(sandbox: &Sandbox, out: &str, flags: &str) -> Outcome {
    let mut words = vec!["crawl", "campus/site", "--connections", "1", "--out", out];
    words.extend(flags.split_whitespace());
    sandbox.run(&words)
}

fn relevant(sandbox: &Sandbox, out: &str) -> Vec<String> {
    let pages = sandbox.run(&["export", out]).succeeds().json_lines();
    pages
        .iter()
        .map(|page| page["url"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_model_leads_the_crawl_to_its_topic_and_stays_with_it() {
    let sandbox = campus();
    sandbox
        .run(&["train", "campus/training", "-o", "model.json"])
        .succeeds();
    let harvest = |policy: &str| {
        crawl(
            &sandbox,
            policy,
            &format!("--model model.json --topic Faculty --max-pages 35 --policy {policy}"),
        )
        .succeeds();
        relevant(&sandbox, policy).len()
    };
    let (adaptive, breadth_first) = (harvest("adaptive"), harvest("breadth-first"));
    assert!(
        adaptive >= breadth_first + 10,
        "{adaptive} against {breadth_first}"
    );

    crawl(&sandbox, "adaptive", "--model model.json --topic course")
        .fails(1, &["faculty", "course"]);
    crawl(&sandbox, "new", "--model model.json --topic dean").fails(2, &["dean", "faculty"]);
    crawl(&sandbox, "new", "--model model.json").fails(2, &["--topic", "faculty"]);
    assert!(!sandbox.path("new").exists());
}

#[test]
fn keywords_give_a_topic_with_no_model() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "campus/site/index.html",
        "<a href=a.html>Mosses</a> <a href=b.html>b</a> <a href=c.html>c</a>",
    );
    for (name, text) in [("a", "Mosses"), ("b", "Gravel"), ("c", "A fern")] {
        sandbox.write(&format!("campus/site/{name}.html"), format!("<p>{text}"));
    }
    crawl(&sandbox, "out", "--keywords moss,Ferns").succeeds();
    assert_eq!(
        relevant(&sandbox, "out"),
        [
            "http://site.localhost/a.html",
            "http://site.localhost/c.html"
        ]
    );
    crawl(&sandbox, "out", "--keywords gravel").fails(1, &["ferns, moss", "gravel"]);
    crawl(&sandbox, "new", "--keywords ,").fails(2, &["--keywords"]);
}

#[test]
fn the_classic_method_filters_urls_and_reports_its_stages() {
    let sandbox = campus();
    let outcome = crawl(&sandbox, "out", "--method classic --unwanted biology").succeeds();
    let urls = relevant(&sandbox, "out");
    assert!(
        !urls.is_empty()
            && urls
                .iter()
                .all(|url| url.contains("/people/") || url.contains("/staff/")),
        "{urls:?}"
    );
    assert!(urls.iter().all(|url| !url.contains("biology")), "{urls:?}");
    assert!(
        outcome
            .stderr
            .contains(&format!(" {} fetched and classified", urls.len())),
        "{}",
        outcome.stderr
    );

    sandbox.write("terms.txt", "\u{FEFF}Grads\r\n");
    crawl(&sandbox, "terms", "--terms kinds=terms.txt").succeeds();
    let urls = relevant(&sandbox, "terms");
    assert!(
        !urls.is_empty() && urls.iter().all(|url| url.contains("/grads/")),
        "{urls:?}"
    );
}
