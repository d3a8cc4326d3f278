//! Random patterns over the whole grammar, run by the engines that they are printed for.

use std::fmt::Write;
use std::io::ErrorKind;
use std::process::Command;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use regex_evolve::{Dialect, LinePattern, Pattern};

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

fn check_script(program: &str, arguments: &[&str], print: fn(&Pattern) -> String) {
    let cases = cases();
    let line =
        |(pattern, text): &(Pattern, String)| format!("{},{}\n", hex(&print(pattern)), hex(text));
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
        assert_eq!(line, expected, "{} on {text:?}", print(pattern));
    }
}

#[test]
fn python_extracts_the_same_spans() {
    check_script("python3", &["-c", PYTHON], |pattern| {
        pattern.to_dialect(Dialect::Python)
    });
    check_script("python3", &["-c", PYTHON], |pattern| {
        pattern.explain(Dialect::Python)
    });
}

#[test]
fn node_extracts_the_same_spans() {
    check_script("node", &["-e", JAVASCRIPT], |pattern| {
        pattern.to_dialect(Dialect::JavaScript)
    });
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

#[test]
fn the_source_and_the_explained_pattern_mean_the_same() {
    for (pattern, text) in cases().iter().take(300) {
        for written in [pattern.to_source(), pattern.explain(Dialect::Rust)] {
            let again = Pattern::parse(&written).unwrap();
            assert!(
                again.spans(text).eq(pattern.spans(text)),
                "{written} on {text:?}"
            );
        }
    }
}

#[test]
fn white_space_is_spelled_as_familiarly_as_each_dialect_allows() {
    let pattern = Pattern::parse(r"[^\t-\r ]+").unwrap();
    let printed = Dialect::ALL
        .iter()
        .map(|&dialect| pattern.to_dialect(dialect));
    assert!(printed.eq([r"[^[:space:]]+", r"(?a)\S+", r"[^\t-\r ]+", r"(*UTF)\S+"]));
    assert_eq!(pattern.to_source(), r"\S+");
}

#[test]
fn each_part_is_explained() {
    let pattern = Pattern::parse(r"^No\. #(\d{2}(?:-[a-z]+)?)|\b[^\n,]*?\n").unwrap();
    let lines = [
        r"(?amx)",
        r"^           # the start of the line",
        r##"No\.\ \#    # the text "No. #""##,
        r"(           # the value:",
        r"  \d{2}     # 2 digits",
        r"  (?:       # optionally:",
        r#"    -       # the text "-""#,
        r"    [a-z]+  # one or more small letters",
        r"  )?",
        r")",
        r"|           # or",
        r"\b          # the edge of a word",
        r#"[^\n,]*?    # any number of characters other than line breaks or ",", as few as will do"#,
        r"\n          # a line break",
    ];
    assert_eq!(pattern.explain(Dialect::Python), lines.join("\n"));
}

#[test]
fn a_line_s_pattern_needs_no_switch_unless_it_counts_characters() {
    let pcre = |source| {
        LinePattern::parse(source)
            .unwrap()
            .to_dialect(Dialect::Pcre)
    };
    assert_eq!(
        pcre(r"^(?P<a>[^ ]+) (x|yz)(?P<b>.*?)$"),
        r"^(?<a>[^ ]+) (?:x|yz)(?<b>.*?)$"
    );
    assert_eq!(pcre(r"^(?P<a>.)"), r"(*UTF)^(?<a>.)");
    for bad in [r"(\d)", r"(?P<a>\d)+", r"(?P<a.b>\d)", r"(?P<a>x)(?P<a>y)"] {
        assert!(LinePattern::parse(bad).is_err(), "{bad}");
    }
}
