//! Crawls in PostgreSQL. `EVOFORAGE_TEST_POSTGRES` is the URL of a database, without options.

use std::net::TcpListener;
use std::process::Command;
use std::time::Duration;

use crate::site::Site;
use crate::support::{Outcome, Sandbox};

const PAGES: usize = 12;

/// A place for a crawl. Its tables are dropped with it, if `psql` is there.
struct Schema {
    database: String,
    name: String,
}

impl Schema {
    fn new(name: &str) -> Option<Self> {
        let database = std::env::var("EVOFORAGE_TEST_POSTGRES").ok();
        let may_skip = std::env::var("EVOFORAGE_TEST_ALL").as_deref() != Ok("1");
        assert!(
            database.is_some() || may_skip,
            "EVOFORAGE_TEST_POSTGRES names no database"
        );
        Some(Self {
            database: database?,
            name: format!("test_{name}_{}", std::process::id()),
        })
    }

    fn url(&self) -> String {
        format!("{}?schema={}", self.database, self.name)
    }
}

impl Drop for Schema {
    fn drop(&mut self) {
        let statement = format!("DROP SCHEMA {} CASCADE", self.name);
        let _ = Command::new("psql")
            .args(["-c", &statement, &self.database])
            .output();
    }
}

fn slow_site(name: char) -> Site {
    Site::start(move |path| {
        std::thread::sleep(Duration::from_millis(40));
        let links = (1..PAGES).map(|page| format!("<a href=/{page}>link</a>"));
        let links: String = links.collect();
        // A NUL near the start would mark it as no text.
        (path != "/robots.txt").then(|| format!("{links:2000}<title>{name}\0{path}</title>"))
    })
}

#[test]
fn workers_finish_the_crawl_of_one_that_was_killed() {
    let Some(schema) = Schema::new("killed") else {
        return;
    };
    let (sandbox, store) = (Sandbox::new(), schema.url());
    let sites = ['a', 'b', 'c', 'd'].map(slow_site);
    let mut crawl = vec![
        "crawl",
        "--store",
        &store,
        "--delay",
        "0.05",
        "--connections",
        "2",
    ];
    crawl.extend(sites.iter().map(|site| site.url.as_str()));

    let mut doomed = sandbox.command(&crawl).spawn().unwrap();
    while sites.iter().all(|site| site.requests().len() < 3) {
        assert_eq!(doomed.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(10));
    }
    doomed.kill().unwrap();
    doomed.wait().unwrap();
    for worker in [(); 2].map(|()| sandbox.command(&crawl).spawn().unwrap()) {
        Outcome::from(worker.wait_with_output().unwrap()).succeeds();
    }

    let rows = sandbox
        .run(&["export", "--store", &store])
        .succeeds()
        .json_lines();
    assert_eq!(rows.len(), sites.len() * PAGES);
    let status = sandbox.run(&["status", &store]).succeeds().stdout;
    assert!(status.contains("no links are left"), "{status}");
    let status = sandbox.run(&["status", "--store", &store, &sites[0].url]);
    assert!(status.succeeds().stdout.contains("as a seed"));
    assert!(!sandbox.path("evoforage-out").exists());
}

#[test]
fn a_job_keeps_its_crawl_in_the_database_and_a_report_reads_it() {
    let Some(schema) = Schema::new("job") else {
        return;
    };
    let (sandbox, store) = (Sandbox::new(), schema.url());
    sandbox.copy_fixture("campus/site", "site");
    let job = format!("[crawl]\nurls = ['site']\ndelay = 0\nmax-pages = 7\nstore = '{store}'");
    sandbox.write("job.toml", job);
    assert_eq!(
        sandbox
            .run(&["run", "job.toml"])
            .succeeds()
            .json_lines()
            .len(),
        7
    );
    assert!(!sandbox.path("evoforage-out/crawl.sqlite").exists());
    let page = sandbox.run(&["report", &store]).succeeds().stdout;
    assert!(page.contains("site.localhost") && !page.contains(&schema.name));
}

#[test]
fn an_empty_schema_and_an_unknown_user_are_explained() {
    let Some(schema) = Schema::new("empty") else {
        return;
    };
    let sandbox = Sandbox::new();
    sandbox
        .run(&["export", "--store", &schema.url()])
        .fails(1, &["holds no crawl", &schema.name]);

    let mut store: focused_crawler::Url = schema.url().parse().unwrap();
    store.set_username("nobody_here").unwrap();
    store.set_password(Some("hush")).unwrap();
    let outcome = sandbox.run(&["status", "--store", store.as_str()]);
    assert!(!outcome.fails(1, &["nobody_here"]).stderr.contains("hush"));
}

#[test]
fn an_unreachable_database_is_named_without_its_password() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let (sandbox, store) = (Sandbox::new(), format!("postgres://kim:hush@{address}/web"));
    sandbox.write("site/index.html", "<title>Home</title>");
    for args in [
        &["crawl", "site", "--store", &store][..],
        &["crawl", "site", "--out", &store],
        &["status", "--store", &store],
        &["status", &store],
        &["export", "--store", &store],
        &["report", &store],
        &["train", &store, "-o", "model.json"],
        &["simulate", "--replay", &store, "--keywords", "moss"],
    ] {
        let outcome = sandbox
            .run(args)
            .fails(1, &[&format!("postgres://{address}/web")]);
        assert!(
            !outcome.stderr.contains("hush"),
            "{args:?}: {}",
            outcome.stderr
        );
    }
}
