//! Printed patterns and programs, run by the engines that they are for.

use std::{fs, io::ErrorKind, path::Path, process::Command, sync::LazyLock};

use regex_compose::regex_evolve::{Dialect, Example, Learner, Pattern};
use regex_compose::{Field, Matcher, Rule, View, Wrapper};

const TEXT: &str = "Tel: 555-0101, ٣٤٥-٦٧ (12) 34\nZoë Ørsted; élan_vital x\u{a0}y 😀😀 a😀b\n\
    say \"it's\" a/b ~c\\d $1 #{x} \"#\n\n  indented\ttab\u{2028}end\nhttp://example.org/a?b=c\nlast 7";

static WRAPPER: LazyLock<Wrapper> = LazyLock::new(|| {
    let written = [
        r"Tel: (\d+-\d+)|\(\d+\) \d+",
        r"\b\w+\b",
        r"^\S+",
        r"\S+$",
        r"^ +(\w+)",
        r"[À-ÿ][a-z]+",
        r"\s(\S)",
        r"[^a-z\n ]+",
        r"a(.)b",
        "😀+",
        r#""([^"']+'s)""#,
        r##""#"##,
        r"a/b|~c\\",
        r"\$1 #\{x\}",
        r"[\]\[^\\&~-]+",
        r"(?i)ZOË",
        r"c\n(l\w{2,3})",
        r"(?:\d+-)+\d",
    ];
    let mut patterns: Vec<Pattern> = written
        .iter()
        .map(|regex| Pattern::parse(regex).unwrap())
        .collect();
    patterns.push(
        Rule::parse("X|Y+")
            .unwrap()
            .fill(&[&patterns[0], &patterns[9]])
            .unwrap(),
    );
    for values in [["555-0101"], ["Ørsted"], ["~c\\d $1"]] {
        let example = Example::from_values(TEXT, values).unwrap();
        patterns.push(
            Learner::new()
                .evaluations(2_000)
                .learn(&[example])
                .unwrap()
                .pattern()
                .clone(),
        );
    }
    let field = |(index, pattern)| {
        Field::new(
            format!("it's \"{index}\" $é"),
            Matcher::from_pattern(pattern, View::Html),
        )
    };
    Wrapper::new(patterns.into_iter().enumerate().map(field)).unwrap()
});

/// What a program prints for `input`, or nothing if it is not installed.
pub fn run(folder: &Path, program: &str, arguments: &[&str], input: &[u8]) -> Option<String> {
    fs::write(folder.join("text"), input).unwrap();
    let mut command = Command::new(program);
    command
        .args(arguments)
        .current_dir(folder)
        .env("PYTHONUTF8", "1")
        .stdin(fs::File::open(folder.join("text")).unwrap());
    match command.output() {
        Err(error)
            if error.kind() == ErrorKind::NotFound
                && std::env::var_os("EVOFORAGE_TEST_ALL").is_none() =>
        {
            None
        }
        output => {
            let output = output.expect(program);
            assert!(
                output.status.success(),
                "{arguments:?}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            Some(String::from_utf8(output.stdout).unwrap())
        }
    }
}

fn expected() -> String {
    let mut lines = String::new();
    for field in WRAPPER.fields() {
        let values: Vec<_> = field.matcher().pattern().values(TEXT).collect();
        assert!(!values.is_empty(), "{field:?}");
        lines.extend(
            values
                .iter()
                .map(|value| format!("{}\t{value}\n", field.name())),
        );
    }
    lines
}

fn check_program(program: &str, dialect: Dialect) {
    let folder = tempfile::tempdir().unwrap();
    let code = WRAPPER.to_code(dialect, None);
    fs::write(folder.path().join("program"), &code).unwrap();
    if let Some(printed) = run(folder.path(), program, &["program"], TEXT.as_bytes()) {
        let expected = expected();
        let difference = printed
            .lines()
            .zip(expected.lines())
            .find(|(printed, expected)| printed != expected);
        assert!(printed == expected, "{difference:?} from\n{code}");
    }
}

#[test]
fn python_extracts_the_same() {
    check_program("python3", Dialect::Python);
}

#[test]
fn node_extracts_the_same() {
    check_program("node", Dialect::JavaScript);
}

#[test]
fn php_extracts_the_same() {
    check_program("php", Dialect::Pcre);
}

#[test]
fn programs_read_a_windows_file_as_the_wrapper_does() {
    let input = b"\xef\xbb\xbf7 seeds\r\n14 s\xe9eds\r\n3 seeds\rmore\r\n";
    let wrapper = crate::wrapper(&[("v", View::Text, r"^\d+ s.eds$")]);
    let lines = wrapper.extract_lines(&input[..]).map(Result::unwrap);
    let own: String = lines
        .map(|(_, found)| format!("v\t{}\n", found.values()[0].text()))
        .collect();
    assert_eq!(own, "v\t7 seeds\nv\t14 s\u{fffd}eds\n");

    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (program, dialect) in [
        ("python3", Dialect::Python),
        ("node", Dialect::JavaScript),
        ("php", Dialect::Pcre),
    ] {
        fs::write(folder.join("program"), wrapper.to_code(dialect, None)).unwrap();
        if let Some(printed) = run(folder, program, &["program"], input) {
            assert_eq!(printed, own, "{program}");
        }
    }
}

#[test]
fn pcre2_matches_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let hex = |text: &str| {
        text.bytes()
            .map(|byte| format!("{byte:02x}"))
            .collect::<String>()
    };
    // As pcre2test reads and writes characters.
    let spell = |text: &str, is_plain: fn(char) -> bool| {
        let one = |c: char| {
            if is_plain(c) {
                c.to_string()
            } else {
                format!("\\x{{{:02x}}}", u32::from(c))
            }
        };
        text.chars().map(one).collect::<String>()
    };
    for field in WRAPPER.fields() {
        let pattern = field.matcher().pattern();
        let script = format!(
            "/{}/hex,global,utf\n{}\n",
            hex(&pattern.to_dialect(Dialect::Pcre)),
            spell(TEXT, |_| false)
        );
        fs::write(folder.path().join("script"), script).unwrap();
        let Some(printed) = run(folder.path(), "pcre2test", &["-q", "script"], b"") else {
            return;
        };
        let mut values = Vec::new();
        for (group, value) in printed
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
        let expected = pattern
            .values(TEXT)
            .map(|value| spell(value, |c| (' '..='~').contains(&c)));
        assert_eq!(values, expected.collect::<Vec<_>>(), "{pattern}");
    }
}

#[test]
fn the_rust_program_holds_the_patterns_as_written() {
    let code = crate::wrapper(&[("a\"b", View::Text, r##""#x"##)]).to_code(Dialect::Rust, None);
    assert!(code.contains(r###"("a\"b", r##""#x"##),"###), "{code}");
}
