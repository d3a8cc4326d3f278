//! Random patterns over the whole grammar, run by the engines that they are printed for.

use std::fmt::Write;
use std::io::ErrorKind;
use std::process::Command;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use regex_evolve::{Dialect, Pattern};

use crate::generate::{config, regex, text};

const CASES: usize = 1500;

/// Both scripts read a pattern and a text from each line, and print a line of offsets and values.
const PYTHON: &str = r#"
import re, sys
for line in open(sys.argv[1]):
    pattern, text = (bytes.fromhex(part).decode() for part in line.strip().split(","))
    spans = (match.span(match.lastindex or 0) for match in re.finditer(pattern, text))
    print("".join(f"{len(text[:start].encode())}:{text[start:end].encode().hex()} " for start, end in spans if start < end))
"#;
const JAVASCRIPT: &str = r#"
for (const line of require("fs").readFileSync(process.argv[1], "utf8").trim().split("\n")) {
  const [pattern, text] = line.split(",").map((part) => Buffer.from(part, "hex").toString());
  const spans = [...text.matchAll(new RegExp(pattern, "gd"))].map((match) => match.indices.findLast(Boolean));
  console.log(spans.filter(([start, end]) => start < end).map(([start, end]) =>
    `${Buffer.byteLength(text.slice(0, start))}:${Buffer.from(text.slice(start, end)).toString("hex")} `).join(""));
}
"#;

/// Patterns such as a learner could give, each with a text.
fn cases() -> Vec<(Pattern, String)> {
    let (strategy, mut runner) = ((regex(), text(4)), TestRunner::new(config(0)));
    let drawn = std::iter::repeat_with(|| strategy.new_tree(&mut runner).unwrap().current());
    drawn
        .map(|(source, text)| (Pattern::parse(&source).unwrap(), text))
        .filter(|(pattern, _)| !pattern.can_match_empty() && !pattern.is_ambiguous())
        .filter(|(_, text)| !text.is_empty())
        .take(CASES)
        .collect()
}

fn hex(text: &str) -> String {
    text.bytes().map(|byte| format!("{byte:02x}")).collect()
}

/// What a program prints for a file of `input`, or nothing if it is not installed.
fn run(program: &str, arguments: &[&str], input: &str) -> Option<String> {
    let path = format!("{}/{program}-cases", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, input).unwrap();
    let may_skip = std::env::var_os("EVOFORAGE_TEST_ALL").is_none();
    let output = match Command::new(program).args(arguments).arg(path).output() {
        Err(error) if error.kind() == ErrorKind::NotFound && may_skip => return None,
        output => output.expect(program),
    };
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{complaint}");
    Some(String::from_utf8(output.stdout).unwrap())
}

fn check_script(program: &str, arguments: &[&str], dialect: Dialect) {
    let cases = cases();
    let line = |(pattern, text): &(Pattern, String)| {
        format!("{},{}\n", hex(&pattern.to_dialect(dialect)), hex(text))
    };
    let Some(printed) = run(
        program,
        arguments,
        &cases.iter().map(line).collect::<String>(),
    ) else {
        return;
    };
    assert_eq!(printed.lines().count(), CASES);
    for ((pattern, text), line) in cases.iter().zip(printed.lines()) {
        let expected: String = pattern
            .spans(text)
            .map(|span| format!("{}:{} ", span.start, hex(&text[span.clone()])))
            .collect();
        assert_eq!(
            line,
            expected,
            "{} on {text:?}",
            pattern.to_dialect(dialect)
        );
    }
}

#[test]
fn python_extracts_the_same_spans() {
    check_script("python3", &["-c", PYTHON], Dialect::Python);
}

#[test]
fn node_extracts_the_same_spans() {
    check_script("node", &["-e", JAVASCRIPT], Dialect::JavaScript);
}

#[test]
fn pcre2_extracts_the_same_values() {
    let cases = cases();
    let mut script = String::new();
    for (pattern, text) in &cases {
        let subject: String = text.bytes().map(|byte| format!("\\x{byte:02x}")).collect();
        let pattern = hex(&pattern.to_dialect(Dialect::Pcre));
        writeln!(script, "/{pattern}/hex,global\n{subject}\n").unwrap();
    }
    let Some(printed) = run("pcre2test", &["-q"], &script) else {
        return;
    };
    let reports: Vec<&str> = printed.split_terminator("\n\n").collect();
    assert_eq!(reports.len(), CASES);
    for ((pattern, text), report) in cases.iter().zip(reports) {
        let mut values = Vec::new();
        for (group, value) in report
            .lines()
            .skip(2)
            .filter_map(|line| line.split_once(": "))
        {
            // A group that took part comes last, and replaces its match.
            if group != " 0" {
                values.pop();
            }
            values.push(value);
        }
        values.retain(|value| !value.is_empty());
        let written = pattern.to_dialect(Dialect::Pcre);
        let spell = |character: char| match u32::from(character) {
            0x20..0x7f => character.to_string(),
            code if written.starts_with("(*UTF)") => format!("\\x{{{code:02x}}}"),
            code => format!("\\x{code:02x}"),
        };
        let expected: Vec<String> = pattern
            .values(text)
            .map(|value| value.chars().map(spell).collect())
            .collect();
        assert_eq!(values, expected, "{written} on {text:?}");
    }
}

#[test]
fn each_dialect_carries_its_own_flags() {
    let pattern = Pattern::parse(r"^\d+/\w+\b").unwrap();
    let printed: Vec<String> = Dialect::ALL
        .iter()
        .map(|&dialect| pattern.to_dialect(dialect))
        .collect();
    assert_eq!(
        printed,
        [
            r"(?m-u)^\d+/\w+\b",
            r"(?am)^\d+/\w+\b",
            r"(?<![^\n])\d+\/\w+\b",
            r"(?m)^\d+/\w+\b"
        ]
    );
    assert_eq!("PCRE".parse::<Dialect>().unwrap(), Dialect::Pcre);
    assert!("perl".parse::<Dialect>().is_err());
}
