//! What the command says when a site turns it away, and crawls with a version 2 wrapper.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use crate::site::Site;
use crate::support::Sandbox;

fn page(path: &str) -> Option<String> {
    let links: String = (0..5)
        .map(|number| format!("<a href=/p{number}>x</a>"))
        .collect();
    (path != "/robots.txt").then(|| format!("<title>{path}</title>{links}"))
}

/// The site is `well` until the returned flag is set.
fn switching(
    well: fn(&str) -> Option<String>,
    then: fn(&str) -> Option<String>,
) -> (Site, Arc<AtomicBool>) {
    let flag = Arc::new(AtomicBool::new(false));
    let switched = Arc::clone(&flag);
    let site = Site::start(move |path| {
        if switched.load(Ordering::SeqCst) {
            then(path)
        } else {
            well(path)
        }
    });
    (site, flag)
}

#[test]
fn a_refresh_during_maintenance_leaves_the_pages_and_fails() {
    let (sandbox, (site, is_down)) = (
        Sandbox::new(),
        switching(page, |_| Some("Back soon".to_owned())),
    );
    let crawl = |more: &[&str]| {
        sandbox.run(&[&["crawl", &site.url, "--delay", "0", "--out", "c"], more].concat())
    };
    crawl(&[]).succeeds();
    let before = sandbox.run(&["export", "c"]).stdout;
    is_down.store(true, Ordering::SeqCst);
    crawl(&["--refresh"]).fails(1, &["warning: 6 pages", "maintenance", "--trust-answers"]);
    assert_eq!(sandbox.run(&["export", "c"]).stdout, before);
    crawl(&["--refresh", "--trust-answers"]).succeeds();
    assert_eq!(sandbox.run(&["export", "c"]).json_lines().len(), 1);
}

#[test]
fn every_run_counts_the_stored_failures_until_they_are_retried() {
    let (site, is_mended) = switching(|path| page(path).filter(|_| path < "/p3"), page);
    let sandbox = Sandbox::new();
    let crawl = |more: &[&str]| {
        sandbox
            .run(&[&["crawl", &site.url, "--delay", "0", "--out", "c"], more].concat())
            .succeeds()
            .stderr
    };
    assert!(crawl(&[]).contains("4 relevant, 2 failed"));
    is_mended.store(true, Ordering::SeqCst);
    assert!(crawl(&[]).contains("4 relevant, 2 failed"));
    assert!(crawl(&["--retry-failed"]).contains("6 relevant: no links"));
}

#[test]
fn cookies_from_all_three_flags_are_sent_together() {
    let (sandbox, site) = (Sandbox::new(), Site::start(page));
    sandbox.write("cookies.txt", "127.0.0.1\tFALSE\t/\tFALSE\t0\ta\t1\n");
    sandbox.write("foreign.txt", "a.test\tFALSE\t/\tFALSE\t0\ta\t1\n");
    let crawl = |more: &[&str]| {
        sandbox
            .run(
                &[
                    &["crawl", &site.url, "--delay", "0", "--max-pages", "1"],
                    more,
                ]
                .concat(),
            )
            .succeeds()
            .stderr
    };
    crawl(&[
        "--cookie-file",
        "cookies.txt",
        "--header",
        "Cookie: b=2",
        "--cookie",
        "c=3",
    ]);
    assert!(
        site.requests()[1].contains("Cookie: a=1; b=2; c=3"),
        "{:?}",
        site.requests()
    );
    assert!(crawl(&["--cookie-file", "foreign.txt"]).contains("foreign.txt holds no cookie"));
}

#[test]
fn script_shells_and_a_wrong_charset_get_advice() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "app/index.html",
        "<div id=app></div><script src=app.js></script>",
    );
    assert!(
        sandbox
            .run(&["crawl", "app"])
            .succeeds()
            .stderr
            .contains("--render auto")
    );
    sandbox.write("old.html", b"<p>Zo\xeb");
    assert!(
        sandbox
            .run(&["text", "old.html"])
            .succeeds()
            .stderr
            .contains("old.html has bytes that are not UTF-8")
    );
}

#[test]
fn a_version_2_wrapper_gives_lists_as_arrays_in_json_and_parted_in_csv() {
    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Plant {
        name: String,
        tags: Vec<String>,
    }
    let sandbox = Sandbox::new();
    sandbox.write(
        "site/index.html",
        "<li><b>Fern</b> <i>green</i> <i>tall</i><li><b>Moss</b>",
    );
    let fields =
        json!([{"name": "name", "select": "b"}, {"name": "tags", "select": "i", "list": true}]);
    sandbox.write(
        "w.json",
        json!({"format": "evoforage-wrapper", "version": 2, "record": "li", "fields": fields})
            .to_string(),
    );
    sandbox.run(&["crawl", "site", "--out", "bare"]).succeeds();
    sandbox
        .run(&["crawl", "site", "--out", "c", "--wrapper", "w.json"])
        .succeeds();
    sandbox
        .run(&["crawl", "site", "--out", "c", "--refresh"])
        .succeeds();
    let url = "http://site.localhost/";
    for source in [
        &["export", "c"][..],
        &["export", "bare", "--wrapper", "w.json"],
    ] {
        let export = |more: &[&str]| sandbox.run(&[source, more].concat()).succeeds();
        assert_eq!(
            export(&[]).json_lines()[0]["records"],
            json!([{"name": "Fern", "tags": ["green", "tall"]}, {"name": "Moss"}])
        );
        assert_eq!(
            export(&["--records"]).json_lines()[0],
            json!({"url": url, "name": "Fern", "tags": ["green", "tall"]})
        );
        assert_eq!(
            export(&["--records", "--format", "csv"]).stdout,
            format!("url,name,tags\n{url},Fern,green | tall\n{url},Moss,\n")
        );
    }
    let mut export = evoforage::export::Options::default();
    export.dir = Some(sandbox.path("c"));
    let plants: Vec<Plant> = export.read_records(&evoforage::Context::new()).unwrap();
    assert_eq!(
        plants[0],
        Plant {
            name: "Fern".into(),
            tags: vec!["green".into(), "tall".into()]
        }
    );
    assert!(plants[1].tags.is_empty());
}
