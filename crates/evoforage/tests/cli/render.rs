#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};

use crate::site::Site;
use crate::support::{Sandbox, fixture, has_chromium};

const WRAPPER: &str = "formats/wrapper-v1.json";

/// The processes whose command line names the sandbox, as that of a browser with its profile there does.
fn browsers(sandbox: &Sandbox) -> usize {
    let profile = sandbox.path("evoforage-browser-");
    let commands = fs::read_dir("/proc").unwrap().flatten();
    commands
        .filter_map(|process| fs::read(process.path().join("cmdline")).ok())
        .filter(|line| String::from_utf8_lossy(line).contains(profile.to_str().unwrap()))
        .count()
}

fn eventually(what: &str, is_so: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(120), "{what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn auto_yields_every_record_of_a_scripted_directory_and_leaves_no_browser() {
    if !has_chromium() {
        return;
    }
    let sandbox = Sandbox::new();
    let people: Vec<String> = (0..40)
        .map(|n| format!("user{n}@larkspur.example"))
        .collect();
    sandbox.write("site/people.json", serde_json::to_string(&people).unwrap());
    sandbox.write(
        "site/index.html",
        "<h1>People</h1><table id=rows></table><script>
         fetch('people.json').then(reply => reply.json()).then(people =>
           rows.innerHTML = people.map(mail => `<tr><td><a href='${'mailto' + ':' + mail}'>Write</a>`).join(''))</script>",
    );
    let wrapper = fixture(WRAPPER);
    for (render, expected) in [("never", &[][..]), ("auto", &people)] {
        let mut crawl = sandbox.command(&["crawl", "site", "--render", render, "-o", render]);
        crawl
            .arg("--wrapper")
            .arg(&wrapper)
            .env("TMPDIR", sandbox.path(""));
        assert!(crawl.status().unwrap().success());
        let records = sandbox
            .run(&["export", render, "--records"])
            .succeeds()
            .json_lines();
        let found: Vec<_> = records
            .iter()
            .map(|row| row["email"].as_str().unwrap())
            .collect();
        assert_eq!(found, expected);
    }
    eventually("a browser is left", || browsers(&sandbox) == 0);
}

#[test]
fn a_killed_crawl_takes_its_browser_and_profile_along() {
    if !has_chromium() {
        return;
    }
    let sandbox = Sandbox::new();
    let site = Site::start(|_| {
        Some("<script>fetch('/began').then(() => { for (;;); })</script>".to_owned())
    });
    let mut crawl = sandbox.command(&["crawl", &site.url, "--render=always", "--settle-limit=600"]);
    let mut crawl = crawl.env("TMPDIR", sandbox.path("")).spawn().unwrap();
    eventually("the page never ran", || {
        site.requests().concat().contains("/began")
    });
    assert!(browsers(&sandbox) > 0);
    crawl.kill().unwrap();
    crawl.wait().unwrap();
    eventually("a browser is left", || browsers(&sandbox) == 0);
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 1);
}

#[test]
fn auto_starts_no_browser_on_the_static_campus() {
    let sandbox = Sandbox::new();
    let browser = sandbox.write(
        "browser",
        "#!/bin/sh\ntouch started\necho 'no display' >&2\n",
    );
    fs::set_permissions(&browser, fs::Permissions::from_mode(0o755)).unwrap();
    let site = fixture("campus/site");
    let crawl = |when| {
        let site = site.to_str().unwrap();
        sandbox.run(&[
            "crawl",
            site,
            "--chromium=./browser",
            "--render",
            when,
            "-o",
            when,
        ])
    };
    crawl("auto").succeeds();
    assert!(!sandbox.path("started").exists());
    crawl("always").fails(1, &["the browser did not start: no display"]);
    assert!(sandbox.path("started").exists());
}

#[test]
fn without_a_browser_it_says_how_to_install_one() {
    let sandbox = Sandbox::new();
    sandbox.write("site/index.html", "<p>Home");
    let mut crawl = sandbox.command(&["crawl", "site", "--render", "auto"]);
    let outcome = crawl
        .env("PATH", "")
        .env_remove("EVOFORAGE_CHROMIUM")
        .output()
        .unwrap();
    crate::support::Outcome::from(outcome).fails(1, &["apt install chromium"]);
}
