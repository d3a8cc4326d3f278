//! What every subcommand shares: help, statuses and pipes.

use crate::support::{Outcome, Sandbox};

#[test]
fn every_subcommand_shows_an_example() {
    let sandbox = Sandbox::new();
    let help = sandbox.run(&["--help"]).succeeds().stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names: Vec<&str> = listed
        .take_while(|line| !line.is_empty())
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .collect();
    assert!(names.contains(&"completions"));
    for name in names {
        let help = sandbox.run(&[name, "--help"]).succeeds().stdout;
        let (_, examples) = help.split_once("\nExample").expect(name);
        assert!(examples.contains(&format!("evoforage {name}")), "{name}");
    }
}

#[test]
fn wrong_usage_has_status_2() {
    Sandbox::new().run(&["harvest"]).fails(2, &["harvest"]);
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let sandbox = Sandbox::new();
    let output = sandbox
        .command(&["completions", "zsh"])
        .stdout(writer)
        .output();
    assert_eq!(Outcome::from(output.unwrap()).succeeds().stderr, "");
}

#[test]
fn no_color_turns_off_even_forced_colour() {
    let sandbox = Sandbox::new();
    let is_coloured = |no_color: &str| {
        let mut help = sandbox.command(&["--help"]);
        help.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color);
        help.output().unwrap().stdout.contains(&0x1b)
    };
    assert!(is_coloured(""));
    assert!(!is_coloured("1"));
}
