use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::Child;

use crate::site::Site;
use crate::support::{Outcome, Sandbox, fixture};

const TOKEN: &str = "correct-horse-battery";

/// A running `evoforage agent`, and the value of `--agent` that names it.
struct Agent(Option<Child>, String);

impl Agent {
    fn start(sandbox: &Sandbox, site: &Site, args: &[&str]) -> Self {
        sandbox.write("token.txt", format!("\u{feff}{TOKEN}\r\n"));
        let mut command = sandbox.command(&[&["agent", &site.url, "--listen", "0"], args].concat());
        let mut child = command.env("EVOFORAGE_AGENT_TOKEN", TOKEN).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Self(Some(child), format!("{}={url}", site.url))
    }

    /// Kills it, and gives its log.
    fn kill(&mut self) -> String {
        let mut child = self.0.take().unwrap();
        child.kill().unwrap();
        Outcome::from(child.wait_with_output().unwrap()).stderr
    }

    fn flags(&self) -> [&str; 4] {
        ["--agent", &self.1, "--agent-token-file", "token.txt"]
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        if self.0.is_some() {
            self.kill();
        }
    }
}

fn campus() -> Site {
    Site::start(|path| {
        let file = fixture("campus/site").join(&path[1..]);
        std::fs::read_to_string(if file.is_dir() {
            file.join("index.html")
        } else {
            file
        })
        .ok()
    })
}

fn crawl(sandbox: &Sandbox, site: &Site, out: &str, args: &[&[&str]]) -> Outcome {
    sandbox.run(
        &[
            &["crawl", &site.url, "--delay", "0", "--out", out],
            &*args.concat(),
        ]
        .concat(),
    )
}

fn relevant(sandbox: &Sandbox, out: &str) -> BTreeSet<String> {
    let rows = sandbox.run(&["export", out]).succeeds().json_lines();
    rows.iter().map(|row| row["url"].to_string()).collect()
}

#[test]
fn a_model_finds_the_same_pages_through_an_agent_and_the_token_is_kept_nowhere() {
    let (sandbox, site) = (Sandbox::new(), campus());
    sandbox
        .run(&[
            "train",
            fixture("campus/training").to_str().unwrap(),
            "-o",
            "model.json",
        ])
        .succeeds();
    let focus = ["--model", "model.json", "--topic", "faculty"];
    crawl(&sandbox, &site, "direct", &[&focus]).succeeds();
    let requests = site.requests().len();

    let mut agent = Agent::start(
        &sandbox,
        &site,
        &[
            "--from",
            fixture("campus/site").to_str().unwrap(),
            "--index",
            "index",
        ],
    );
    let first = crawl(&sandbox, &site, "remote", &[&focus, &agent.flags()]).succeeds();
    assert!(relevant(&sandbox, "direct").len() >= 10);
    assert_eq!(relevant(&sandbox, "remote"), relevant(&sandbox, "direct"));
    let second = crawl(
        &sandbox,
        &site,
        "remote",
        &[&focus, &agent.flags(), &["--refresh"]],
    )
    .succeeds();
    assert!(
        second.stderr.contains("; 0 pages judged there"),
        "{}",
        second.stderr
    );
    assert_eq!(relevant(&sandbox, "remote"), relevant(&sandbox, "direct"));
    assert_eq!(site.requests().len(), requests);

    let mut written = first.stderr + &agent.kill();
    for entry in ["remote", "index"]
        .iter()
        .flat_map(|folder| std::fs::read_dir(sandbox.path(folder)).unwrap())
    {
        written += &String::from_utf8_lossy(&std::fs::read(entry.unwrap().path()).unwrap());
    }
    assert!(written.contains("batch of") && !written.contains(TOKEN));
}

#[test]
fn a_crawl_whose_agent_is_gone_warns_and_fetches_directly() {
    let (sandbox, site) = (Sandbox::new(), campus());
    let mut agent = Agent::start(&sandbox, &site, &[]);
    let focus = ["--keywords", "professor"];
    crawl(&sandbox, &site, "whole", &[&focus, &agent.flags()]).succeeds();
    crawl(
        &sandbox,
        &site,
        "broken",
        &[&focus, &agent.flags(), &["--max-pages", "20"]],
    )
    .succeeds();
    agent.kill();
    let rest = crawl(&sandbox, &site, "broken", &[&focus, &agent.flags()]).succeeds();
    assert!(
        rest.stderr.contains("warning: the agent at") && rest.stderr.contains("fetched directly"),
        "{}",
        rest.stderr
    );
    assert_eq!(relevant(&sandbox, "broken"), relevant(&sandbox, "whole"));
}

#[test]
fn the_classic_method_follows_relevant_pages_until_its_target() {
    // A chain of mosses, each with a link to a rose, behind which another moss hides.
    let site = Site::start(|path| {
        let number: u32 = path
            .trim_start_matches(|letter: char| !letter.is_ascii_digit())
            .parse()
            .unwrap_or(0);
        match path.as_bytes().get(1) {
            None | Some(b'm') => Some(format!(
                "<title>Moss {number}</title>Moss <a href=/moss{}>on</a> <a href=/plant{number}>off</a>",
                number + 1
            )),
            Some(b'p') => Some(format!(
                "<title>Rose {number}</title><a href=/hidden{number}>on</a>"
            )),
            _ => None,
        }
    });
    let sandbox = Sandbox::new();
    let agent = Agent::start(&sandbox, &site, &[]);
    let classic = ["--method", "classic", "--keywords", "moss"];
    let outcome = crawl(
        &sandbox,
        &site,
        "pages",
        &[&classic, &agent.flags(), &["--target-pages", "5"]],
    )
    .succeeds();
    assert!(
        outcome.stderr.contains("5 relevant") && outcome.stderr.contains("the target was met"),
        "{}",
        outcome.stderr
    );
    crawl(
        &sandbox,
        &site,
        "links",
        &[&classic, &agent.flags(), &["--target-links", "6"]],
    )
    .succeeds();
    assert_eq!(relevant(&sandbox, "links").len(), 3);
    assert!(
        site.requests()
            .iter()
            .all(|request| !request.contains("hidden"))
    );
}

#[test]
fn wrong_tokens_agents_and_flags_get_clear_messages() {
    let (sandbox, site) = (Sandbox::new(), campus());
    let agent = Agent::start(&sandbox, &site, &[]);
    sandbox.write("wrong.txt", "hunter2");
    let not_an_agent = format!("{0}={0}", site.url);
    for (value, token_file, status, message) in [
        (&*agent.1, "wrong.txt", 1, "refused the token"),
        (
            &agent.1,
            "hunter2",
            1,
            "takes the file that holds the token",
        ),
        (&not_an_agent, "wrong.txt", 1, "protocol mismatch"),
        (
            &agent.1.replace(&site.url, "other.example"),
            "token.txt",
            1,
            "not other.example",
        ),
        (
            &agent.1.replace("=http://", "=http://me:hunter2@"),
            "token.txt",
            2,
            "not in the address",
        ),
        ("hunter2", "token.txt", 2, "--agent takes SITE=URL"),
    ] {
        let outcome = crawl(
            &sandbox,
            &site,
            "out",
            &[&["--agent", value, "--agent-token-file", token_file]],
        )
        .fails(status, &[message]);
        assert!(!outcome.stderr.contains("hunter2"), "{}", outcome.stderr);
    }
    let no_token = sandbox
        .command(&["agent", &site.url])
        .env_remove("EVOFORAGE_AGENT_TOKEN")
        .output();
    Outcome::from(no_token.unwrap()).fails(2, &["an agent needs a token"]);
}
