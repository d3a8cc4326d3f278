use std::collections::BTreeSet;
use std::fs;

use crate::site::Site;
use crate::support::{Sandbox, fixture};

fn campus() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("campus", "my campus");
    sandbox
}

#[test]
fn the_campus_job_prints_what_the_faculty_pages_hold_and_the_same_again() {
    let sandbox = campus();
    let first = sandbox.run(&["run", "my campus/job.toml"]).succeeds();
    let printed: BTreeSet<[String; 4]> = (first.json_lines().iter())
        .map(|page| {
            let [record] = &page["records"].as_array().unwrap()[..] else {
                panic!("not one record: {page}");
            };
            [
                &page["url"],
                &record["email"],
                &record["phone"],
                &record["office"],
            ]
            .map(|value| value.as_str().unwrap_or_default().to_owned())
        })
        .collect();
    let mut truth = csv::Reader::from_path(fixture("campus/faculty.csv")).unwrap();
    let truth: BTreeSet<[String; 4]> = (truth.records().map(Result::unwrap))
        .map(|row| {
            let url = format!("http://site.localhost/{}", &row[0]);
            [&url, &row[2], &row[3], &row[4]].map(str::to_owned)
        })
        .collect();
    assert_eq!(truth.len(), 24);
    assert_eq!(printed, truth);

    // With the site emptied and the job moved, only what was kept can give these records.
    fs::remove_dir_all(sandbox.path("my campus/site")).unwrap();
    fs::create_dir(sandbox.path("my campus/site")).unwrap();
    fs::rename(sandbox.path("my campus"), sandbox.path("moved")).unwrap();
    let second = sandbox.run(&["run", "moved/job.toml"]).succeeds();
    assert_eq!(second.stdout, first.stdout);
    assert_eq!(
        second.stderr.matches("keeping").count(),
        2,
        "{}",
        second.stderr
    );
}

#[test]
fn new_examples_give_new_records_with_no_new_request() {
    let sandbox = Sandbox::new();
    let site = Site::start(|path| (path == "/").then(|| "<p>Call 555-0142 in room B17".to_owned()));
    let job = format!(
        "\u{feff}Seed = 7\r\n[Learn]\r\nexamples = 'marked.csv'\r\n\
         [crawl]\r\nurls = '{}'\r\nDELAY = 0.0\r\nmax_pages = 1_000\r\nheader = {{ X-Team = 'a=b' }}\r\n\
         [export]\r\nrecords = true\r\nall = false\r\nformat = 'csv'\r\n",
        site.url
    );
    sandbox.write("job.toml", job);
    sandbox.write("marked.csv", "text,value\nCall 555-0101 now,555-0101\n");
    let phones = sandbox.run(&["run", "job.toml", "--out", "o"]).succeeds();
    assert!(phones.stdout.contains(",555-0142"), "{phones:?}");
    let requests = site.requests();
    assert!(requests.concat().contains("X-Team: a=b"));

    sandbox.write(
        "marked.csv",
        "text,value\nin room A12,A12\nin room C40,C40\n",
    );
    let rooms = sandbox
        .run(&["run", "job.toml", "--out", "o", "-q"])
        .succeeds();
    assert!(rooms.stdout.contains(",B17"), "{rooms:?}");
    assert_eq!(rooms.stderr, "");
    assert_eq!(site.requests(), requests);
}

#[test]
fn the_classic_job_reports_its_stages_and_figures_and_probes_with_the_category() {
    let sandbox = campus();
    let outcome = sandbox.run(&["run", "my campus/classic.toml"]).succeeds();
    assert_eq!(outcome.stderr.matches("URLs left at each stage").count(), 2);
    for part in ["category designation", "precision  recall"] {
        assert!(outcome.stderr.contains(part), "{}", outcome.stderr);
    }
    let pages = outcome.json_lines();
    let hidden = (pages.iter())
        .find(|page| page["url"] == "http://college.localhost/people/rookmere.html")
        .unwrap();
    let titles = sandbox.read("my campus/titles.txt");
    assert!(
        titles.lines().any(|title| hidden["query"] == title),
        "{hidden}"
    );
    assert!(!outcome.stdout.contains("dunferry"));
}

#[test]
fn a_bad_job_gets_one_message_with_its_line_before_any_work() {
    let sandbox = campus();
    let learn = "[learn]\nexamples = 'examples.jsonl'\n";
    let cases: [(&str, &[&str]); 15] = [
        (
            "[crawl]\nurls = ['site']\nmax-page = 5",
            &["line 5", "`max-page`", "`max-pages`"],
        ),
        ("[crawling]", &["line 3", "[crawling]", "`crawl`"]),
        ("[[crawl]]", &["line 3", "one section"]),
        ("[train]\npages = ['lost']", &["line 4", "lost"]),
        (
            "[train]\npages = ['training']\nterms = { a = 'lost.txt' }",
            &["line 5", "lost.txt"],
        ),
        ("[train]", &["line 3", "needs `pages`"]),
        ("[crawl]\nurls = ['site'\n[export]", &["line 5"]),
        (
            "[crawl]\nurls = ['site']\ndelay = 'soon'",
            &["line 5", "`delay`", "seconds"],
        ),
        (
            "[crawl]\nurls = ['site']\nscope = 'world'",
            &["line 5", "world", "domain"],
        ),
        (
            "[crawl]\nurls = ['site']\nrefresh = 'yes'",
            &["line 5", "true or false"],
        ),
        (
            "[crawl]\nurls = ['site']\nmax-pages = [1, 2]",
            &["line 5", "one value"],
        ),
        (
            "[crawl]\nurls = ['site']\nmax-pages = 1\nmax_pages = 2",
            &["line 6", "twice"],
        ),
        (
            "[crawl]\nurls = ['site']\ntopic = 'faculty'",
            &["line 3", "needs `model`"],
        ),
        (
            "[crawl]\nurls = ['www.example.edu']",
            &["line 3", "www.example.edu", "http://"],
        ),
        ("[export]", &["line 3", "[crawl]"]),
    ];
    for (rest, parts) in cases {
        sandbox.write("my campus/bad.toml", format!("{learn}{rest}"));
        let outcome = sandbox.run(&["run", "my campus/bad.toml"]);
        outcome.fails(1, parts).fails(1, &["bad.toml"]);
        assert!(!sandbox.path("evoforage-out").exists(), "{rest}");
    }
    sandbox.write("empty.toml", "seed = 2");
    sandbox
        .run(&["run", "empty.toml"])
        .fails(1, &["empty.toml", "nothing"]);
    sandbox.run(&["run", "lost.toml"]).fails(1, &["lost.toml"]);
}

#[test]
fn a_topic_that_the_model_lacks_is_named_with_the_labels_that_it_has() {
    let sandbox = campus();
    let job = "[train]\npages = 'training'\nno-evolution = true\n[crawl]\nurls = 'site'\ntopic = 'alumni'";
    sandbox.write("my campus/job.toml", job);
    let outcome = sandbox.run(&["run", "my campus/job.toml"]);
    outcome.fails(1, &["job.toml, line 6", "alumni", "faculty"]);
}

#[test]
fn a_seed_that_does_not_answer_is_named() {
    let sandbox = Sandbox::new();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    sandbox.write("job.toml", format!("[crawl]\nurls = ['{url}']\ndelay = 0"));
    sandbox.run(&["run", "job.toml"]).fails(1, &[&url]);
}
