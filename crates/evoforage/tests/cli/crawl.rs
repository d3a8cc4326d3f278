use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Child;
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use crate::site::Site;
use crate::support::{Outcome, Sandbox};

/// Pages `/0` to `/(count - 1)`, three below each.
fn tree(count: usize, path: &str) -> Option<String> {
    let number: usize = if path == "/" {
        0
    } else {
        path[1..].parse().ok()?
    };
    let children = (1..=3)
        .map(|step| number * 3 + step)
        .filter(|&child| child < count);
    let filler: String = (0..200_u64)
        .map(|word| format!("{:x} ", scramble(word * 9973 + number as u64)))
        .collect();
    Some(
        children.fold(format!("<title>{number}</title>{filler}"), |page, child| {
            format!("{page}<a href=/{child}>x</a>")
        }),
    )
}

fn scramble(number: u64) -> u64 {
    let mut hasher = DefaultHasher::new();
    number.hash(&mut hasher);
    hasher.finish()
}

fn pages_asked(site: &Site) -> usize {
    site.requests()
        .iter()
        .filter(|request| !request.contains("robots.txt"))
        .count()
}

fn wait_for(site: &Site, child: &mut Child, pages: usize) {
    while pages_asked(site) < pages {
        assert!(child.try_wait().unwrap().is_none(), "the crawl ended early");
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn export(sandbox: &Sandbox, folder: &str) -> String {
    sandbox.run(&["export", folder]).succeeds().stdout
}

#[test]
fn a_crawl_killed_at_twenty_random_moments_ends_with_the_pages_of_an_unbroken_one() {
    const PAGES: usize = 2000;
    let site = Site::start(|path| {
        std::thread::sleep(Duration::from_millis(10));
        tree(PAGES, path)
    });
    let sandbox = Sandbox::new();
    let args = |out| {
        [
            "crawl",
            &site.url,
            "--delay",
            "0",
            "--connections-per-host",
            "16",
            "--out",
            out,
        ]
    };
    sandbox.run(&args("unbroken")).succeeds();
    assert_eq!(pages_asked(&site), PAGES);

    let mut kept = 0;
    for kill in 0..20 {
        let (before, mut child) = (
            pages_asked(&site),
            sandbox.command(&args("killed")).spawn().unwrap(),
        );
        // Every fourth kill falls while the store is being made or read.
        if kill % 4 != 0 {
            wait_for(
                &site,
                &mut child,
                before + 1 + scramble(kill) as usize % 120,
            );
        }
        std::thread::sleep(Duration::from_micros(scramble(kill + 100) % 20_000));
        child.kill().unwrap();
        child.wait().unwrap();
        let now_kept = sandbox.run(&["export", "killed"]).stdout.lines().count();
        assert!(now_kept >= kept && pages_asked(&site) - before <= now_kept - kept + 50);
        kept = now_kept;
    }
    assert!(kept > 0);
    sandbox.run(&args("killed")).succeeds();
    assert_eq!(export(&sandbox, "killed"), export(&sandbox, "unbroken"));
}

#[cfg(unix)]
#[test]
fn after_a_full_disk_the_same_command_carries_on() {
    let (site, sandbox) = (Site::start(|path| tree(400, path)), Sandbox::new());
    let args = ["crawl", &site.url, "--delay", "0", "--out", "crawl"];
    let mut limited = std::process::Command::new("sh");
    limited.args([
        "-c",
        r#"trap "" XFSZ; ulimit -f 900; exec "$@""#,
        "sh",
        env!("CARGO_BIN_EXE_evoforage"),
    ]);
    Outcome::from(
        limited
            .args(args)
            .current_dir(sandbox.path(""))
            .output()
            .unwrap(),
    )
    .fails(1, &["cannot use the crawl in crawl"]);
    sandbox.run(&args).succeeds();
    assert_eq!(export(&sandbox, "crawl").lines().count(), 400);
    assert!(pages_asked(&site) <= 450);
}

#[cfg(unix)]
#[test]
fn a_running_crawl_refuses_a_second_shows_its_status_and_stops_at_ctrl_c() {
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let site = Site::start(move |path| {
        if path == "/3" {
            let _ = released.lock().unwrap().recv();
        }
        tree(4, path)
    });
    let sandbox = Sandbox::new();
    let args = ["crawl", &site.url, "--delay", "0", "--out", "crawl"];
    let mut child = sandbox.command(&args).spawn().unwrap();
    wait_for(&site, &mut child, 4);
    sandbox
        .run(&args)
        .fails(1, &["another crawl is already running in crawl"]);
    assert!(
        sandbox
            .run(&["status", "crawl"])
            .succeeds()
            .stdout
            .contains("is running")
    );

    std::process::Command::new("sh")
        .args(["-c", &format!("kill -INT {}", child.id())])
        .status()
        .unwrap();
    Outcome::from(child.wait_with_output().unwrap()).fails(1, &["the same command carries on"]);
    assert!(
        sandbox
            .run(&["status", "crawl"])
            .succeeds()
            .stdout
            .contains("interrupted")
    );
    drop(release);
    sandbox.run(&args).succeeds();
    assert_eq!(export(&sandbox, "crawl").lines().count(), 4);
}

#[test]
fn a_seed_that_does_not_answer_is_named() {
    // It takes connections and never answers.
    let mute = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let dead = format!("http://{}/start", mute.local_addr().unwrap());
    let sandbox = Sandbox::new();
    let outcome = sandbox
        .run(&["crawl", &dead, "--timeout", "0.1"])
        .fails(1, &[&dead, "does not answer"]);
    assert_eq!(outcome.stderr.lines().count(), 1);
}

#[test]
fn bad_seeds_and_flags_get_clear_messages_that_quote_no_secret() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "seeds.csv",
        "\u{feff}Name;URL\r\n;\r\nOurs;ftp://files.test/\r\n",
    );
    sandbox.write("site/index.html", "home");
    sandbox
        .run(&["crawl", "--seeds", "seeds.csv"])
        .fails(1, &["seeds.csv, line 3", "ftp://files.test/"]);
    sandbox
        .run(&["crawl", "example.test"])
        .fails(1, &["example.test", "http://"]);
    sandbox
        .run(&["crawl", "site", "--include", "("])
        .fails(2, &["--include"]);
    assert!(
        !sandbox
            .run(&["crawl", "site", "--header", "secret"])
            .fails(2, &["NAME: VALUE"])
            .stderr
            .contains("secret")
    );
    sandbox
        .run(&["status", "site"])
        .fails(1, &["site holds no crawl"]);
    assert!(!sandbox.path("evoforage-out").exists());
}

#[test]
fn credentials_are_sent_and_never_written() {
    let (site, sandbox) = (Site::start(|path| tree(2, path)), Sandbox::new());
    let seed = site.url.replace("://", "://kim:secret@");
    let flags = [
        "--delay",
        "0",
        "--header",
        "X-Key: secret",
        "--cookie",
        "id=secret",
        "--user-agent",
        "kimbot/1",
    ];
    let outcome = sandbox
        .run(&[&["crawl", &seed], &flags[..]].concat())
        .succeeds();
    let last = site.requests().pop().unwrap().to_lowercase();
    for header in [
        "x-key: secret",
        "cookie: id=secret",
        "authorization: basic",
        "user-agent: kimbot/1",
    ] {
        assert!(last.contains(header), "{last}");
    }
    let database = std::fs::read(sandbox.path("evoforage-out/crawl.sqlite")).unwrap();
    assert!(
        !String::from_utf8_lossy(&database).contains("secret")
            && !outcome.stderr.contains("secret")
    );
}

#[test]
fn a_folder_is_crawled_under_a_name_that_outlasts_its_port() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "My Site/a b.html",
        "<title>A</title><a href=private.html>x</a><a href=http://other.test/>x</a>",
    );
    sandbox.write("My Site/sub/index.html", "<title>B</title>");
    sandbox.write("My Site/private.html", "private");
    sandbox.write("My Site/robots.txt", "User-agent: *\nDisallow: /private");
    sandbox
        .run(&["crawl", "My Site", "--out", "crawl", "--max-pages", "2"])
        .succeeds();
    sandbox
        .run(&["crawl", "My Site", "--out", "crawl"])
        .succeeds();
    let pages = sandbox.run(&["export", "crawl"]).json_lines();
    let urls: Vec<_> = pages
        .iter()
        .map(|page| page["url"].as_str().unwrap())
        .collect();
    assert_eq!(
        urls,
        [
            "http://my-site.localhost/a%20b.html",
            "http://my-site.localhost/sub/"
        ]
    );
    assert!(
        sandbox
            .run(&["crawl", "My Site", "--out", "crawl", "--refresh"])
            .succeeds()
            .stderr
            .contains("2 unchanged")
    );

    let status = |url: &[&str]| sandbox.run(&[&["status", "crawl"], url].concat());
    assert!(status(&[]).succeeds().stdout.contains("no links are left"));
    assert!(
        status(&["http://my-site.localhost/private.html"])
            .stdout
            .contains("disallowed by robots.txt")
    );
    assert!(
        status(&["http://other.test"])
            .stdout
            .contains("by a link on http://my-site.localhost/a%20b.html")
    );
    assert!(
        status(&["http://my-site.localhost/sub/#top"])
            .stdout
            .contains("HTTP status 200, a relevant page")
    );
    status(&["http://my-site.localhost/never"]).fails(1, &["never met"]);
}
