use std::collections::HashMap;

use crate::support::{Sandbox, fixture};

const SMALL: &str = "[sites]\ncount = 6\npages = 20\n[agents]\nsize = \"5 kB\"\n\
    [sweep]\nagents = [1, 4, 9]\npage_size = [\"100 B\", \"50 kB\"]\nrelevant = [0, \"50%\", 1]\n";

fn rows(csv: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(csv.as_bytes())
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

#[test]
fn with_no_arguments_it_sweeps_and_says_where_agents_stop_paying() {
    let report = Sandbox::new().run(&["simulate"]).succeeds().stdout;
    for part in [
        "By count of agents",
        "By page size",
        "By share of relevant pages",
        "formula",
        "they stop paying",
        "The fastest count",
    ] {
        assert!(report.contains(part), "no {part:?} in {report}");
    }
}

#[test]
fn a_scenario_gives_a_table_and_plots_and_the_formulas_can_be_checked() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "small.toml",
        format!("\u{feff}{}", SMALL.replace('\n', "\r\n")),
    );
    sandbox
        .run(&[
            "simulate",
            "small.toml",
            "--formulas",
            "--csv",
            "costs.csv",
            "--plots",
            "plots",
        ])
        .succeeds();
    let rows = rows(&sandbox.read("costs.csv"));
    assert_eq!(rows.len(), 3 * (1 + 3 + 2 + 3));
    for row in rows.iter().filter(|row| row["way"] != "gzip") {
        for measure in ["traffic", "transmission", "execution"] {
            let number = |column: &str| row[column].parse::<f64>().unwrap();
            assert!(
                (number(measure) / number(&format!("{measure}_formula")) - 1.0).abs() < 0.01,
                "{row:?}"
            );
        }
    }
    assert_eq!(std::fs::read_dir(sandbox.path("plots")).unwrap().count(), 9);
    assert!(
        sandbox
            .read("plots/agents-execution.svg")
            .contains("agents, by formula")
    );
}

#[test]
fn the_seed_decides_the_result() {
    let sandbox = Sandbox::new();
    sandbox.write("small.toml", SMALL);
    let run = |seed| {
        sandbox
            .run(&["simulate", "small.toml", "--csv", "-", "--seed", seed])
            .succeeds()
            .stdout
    };
    assert_eq!(run("2"), run("2"));
    assert_ne!(run("2"), run("3"));
}

#[test]
fn a_crawl_and_its_warc_file_can_be_replayed() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&[
            "crawl",
            fixture("campus/site").to_str().unwrap(),
            "--out",
            "job/crawl",
        ])
        .succeeds();
    sandbox.write(
        "job/site.warc",
        sandbox
            .run(&["export", "job/crawl", "--format", "warc"])
            .succeeds()
            .stdout,
    );
    sandbox.write(
        "job/replay.toml",
        "[replay]\nfrom = [\"site.warc\"]\nkeywords = [\"professor\"]\n",
    );
    let agents = |args: &[&str]| {
        rows(
            &sandbox
                .run(&[&["simulate", "--csv", "-"], args].concat())
                .succeeds()
                .stdout,
        )
        .remove(2)
    };
    let (crawl, warc) = (
        agents(&["--replay", "job/crawl", "--keywords", "professor"]),
        agents(&["job/replay.toml"]),
    );
    assert!(
        crawl["relevant"] == warc["relevant"]
            && !["0", &warc["pages"]].contains(&&*warc["relevant"]),
        "{crawl:?} {warc:?}"
    );
}

#[test]
fn an_impossible_scenario_gets_a_clear_message() {
    let sandbox = Sandbox::new();
    for (scenario, message) in [
        (
            "[network]\n\nrate = 0",
            "bad.toml, line 3: rate: nothing would ever arrive",
        ),
        (
            "[sites]\nrelevant = 10",
            "line 2: share: 10 is not between 0 and 1",
        ),
        ("[sites]\npagesize = 1", "line 2: unknown field `pagesize`"),
        ("[network]\nlatency = \"soon\"", "such as \"40 ms\""),
        (
            "[agents]\ncount = 0",
            "bad.toml: the count of agents: 0 is not between 1 and",
        ),
        (
            "[sites]\ncount = 1000000\npages = 1000000",
            "pages per site: 1000000 is not between 1 and 20",
        ),
        ("[sweep]\nagents = []", "values in a sweep"),
        ("policy = \"luck\"", "breadth-first"),
        ("[sites]\n[replay]\nfrom = [\"a.warc\"]", "not both"),
        ("[replay]\nfrom = [\"a.warc\"]", "cannot read a.warc"),
    ] {
        sandbox.write("bad.toml", scenario);
        sandbox.run(&["simulate", "bad.toml"]).fails(1, &[message]);
    }
}
