//! Runs the manual's tutorial as it is typed.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use crate::support::{Outcome, Sandbox, fixture};

/// The fenced blocks, each with its language.
fn blocks(markdown: &str) -> Vec<(&str, &str)> {
    let fenced = markdown.split("```").skip(1).step_by(2);
    fenced
        .map(|block| block.split_once('\n').unwrap())
        .collect()
}

#[test]
fn the_commands_succeed_and_print_what_the_tutorial_shows() {
    let tutorial = std::fs::read_to_string(fixture("../docs/tutorial.md")).unwrap();
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("campus", "fixtures/campus");
    sandbox.copy_fixture("shop", "fixtures/shop");
    let programs = Path::new(env!("CARGO_BIN_EXE_evoforage")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());

    let (mut printed, mut compared) = (String::new(), 0);
    for (language, block) in blocks(&tutorial) {
        match language {
            "sh" => {
                let mut shell = Command::new("sh");
                shell
                    .args(["-ec", block])
                    .env("PATH", &path)
                    .current_dir(sandbox.path(""));
                printed = Outcome::from(shell.output().unwrap()).succeeds().stdout;
            }
            "csv" => {
                assert_eq!(
                    printed.lines().collect::<Vec<_>>(),
                    block.lines().collect::<Vec<_>>()
                );
                compared += 1;
            }
            _ => {}
        }
    }
    assert!(compared >= 2);

    let mut truth = csv::Reader::from_path(fixture("campus/faculty.csv")).unwrap();
    let table = sandbox.read("faculty.csv");
    for row in truth.records().map(Result::unwrap) {
        let line = format!("{},{},{},{}", &row[0], &row[1], &row[2], &row[3]);
        assert!(table.contains(&line), "no {line} in {table}");
    }
}
