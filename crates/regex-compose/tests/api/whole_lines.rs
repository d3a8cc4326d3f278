//! One pattern for a whole line. All the logs here are invented.

use proptest::prelude::*;
use regex_compose::regex_evolve::Dialect;
use regex_compose::{Annotations, LineLearner, LineWrapper};

/// Reads `«name:value»` marks: the line without them, and each mark's name and characters.
fn unmark(marked: &str) -> (String, Vec<(usize, usize, &str)>) {
    let mut pieces = marked.split('«');
    let (mut text, mut marks) = (pieces.next().unwrap().to_owned(), Vec::new());
    for piece in pieces {
        let (mark, rest) = piece.split_once('»').unwrap();
        let (name, value) = mark.split_once(':').unwrap();
        let start = text.chars().count();
        marks.push((start, start + value.chars().count(), name));
        text.extend([value, rest]);
    }
    (text, marks)
}

fn examples(lines: &[&str]) -> Annotations {
    let json = |line: &&str| {
        let (text, marks) = unmark(line);
        serde_json::json!({"text": text, "label": marks}).to_string() + "\n"
    };
    Annotations::from_doccano(&lines.iter().map(json).collect::<String>()).unwrap()
}

fn learn(lines: &[&str]) -> LineWrapper {
    LineLearner::new().learn(&examples(lines)).unwrap()
}

/// The line with the marks that the wrapper finds in it.
fn remark(wrapper: &LineWrapper, marked: &str) -> String {
    let (mut text, _) = unmark(marked);
    let names: Vec<&str> = wrapper.fields().map(|(name, _)| name).collect();
    for value in wrapper
        .extract(&text.clone())
        .unwrap_or_default()
        .values()
        .iter()
        .rev()
    {
        text.replace_range(
            value.span(),
            &format!("«{}:{}»", names[value.field()], value.text()),
        );
    }
    text
}

#[track_caller]
fn check(seen: &[&str], unseen: &[&str]) {
    let wrapper = learn(seen);
    for line in seen.iter().chain(unseen) {
        assert_eq!(&remark(&wrapper, line), line, "{}", wrapper.as_str());
    }
}

#[test]
fn a_field_is_optional_with_its_brackets() {
    check(
        &[
            "«at:Mar  3 09:14:02» «host:oak» «program:cron»[«pid:812»]: «text:job started»",
            "«at:Mar  3 09:15:40» «host:oak» «program:kernel»: «text:link is up»",
            "«at:Mar  4 10:00:00» «host:oak» «program:init»[«pid:1»] («unit:a.b»): «text:stopped»",
        ],
        &[
            "«at:Nov 12 23:01:59» «host:elm-2.example» «program:Mail Agent»[«pid:9»]: «text:a: b [3]: c»",
            "«at:Nov 12 23:02:00» «host:elm» «program:kernel»: «text:disk[2]: full»",
            "    at main (app.js: 12) and so on",
        ],
    );
}

#[test]
fn syslog_lines_may_lack_a_number_that_every_example_has() {
    check(
        &["«at:09:14» «program:cron»[«pid:812»]: «text:job started»"],
        &["«at:09:15» «program:kernel»: «text:disk[2]: full»"],
    );
}

#[test]
fn a_dash_or_an_empty_cell_is_no_value() {
    check(
        &[
            r#"«ip:192.0.2.1» - «user:ada» [«at:03/Mar/2031:09:14:02 +0100»] "«request:GET / HTTP/1.1»" «status:200» «size:512»"#,
            r#"«ip:192.0.2.7» - - [«at:03/Mar/2031:09:14:09 +0100»] "«request:GET /a HTTP/1.1»" «status:404» «size:20»"#,
        ],
        &[
            r#"«ip:2001:db8::1» - - [«at:11/Nov/2031:23:00:00 -0700»] "«request:GET /\"q\" HTTP/2»" «status:304» «size:-»"#,
        ],
    );
    check(
        &[
            "«a:1»,«b:x»,«c:y z»,«d:4»",
            "«a:2»,,,«d:5»",
            "«a:3»,«b:w»,,",
        ],
        &[",,«c:only»,", "«a:-1.5»,«b:two words»,«c:é»,«d:0»"],
    );
}

#[test]
fn text_that_is_not_marked_may_vary() {
    check(
        &[
            r#"«ip:192.0.2.1» - - [03/Mar/2031:09:14:02 +0100] "GET / HTTP/1.1" «status:200» 512"#,
            r#"«ip:192.0.2.7» - - [03/Mar/2031:09:14:09 +0100] "GET /a HTTP/1.1" «status:404» 20"#,
        ],
        &[r#"«ip:host.example» - bo [11/Nov/2032:23:00:00 -0700] "PUT /7 HTTP/2" «status:304» -"#],
    );
    check(
        &[
            "09:14 INFO signed in user=«user:ada» took «ms:12»ms",
            "09:15 INFO left user=«user:bo» took «ms:340»ms",
        ],
        &["10:00 WARN was refused twice user=«user:c.d» took «ms:7»ms"],
    );
    check(
        &["«id:1»;red;4;«name:Ada L»;x", "«id:2»;blue;7;«name:Bo»;y"],
        &["«id:3»;dark green;;«name:Cy O'Roy»;"],
    );
}

#[test]
fn a_value_may_hold_its_own_delimiter() {
    check(
        &[
            "«name:Ada Lund» «room:12» «note:in on Monday»",
            "«name:Bo van der Ng» «room:7» «note:away»",
        ],
        &["«name:Cy» «room:300» «note:back at 9»"],
    );
    check(
        &["«path:a/b/c»/«file:d.txt»", "«path:e»/«file:f.rs»"],
        &["«path:g/h»/«file:i»"],
    );
}

#[test]
fn fields_may_touch() {
    check(
        &[
            "«level:I»«day:0102» «text:up»",
            "«level:W»«day:1130» «text:so slow»",
        ],
        &["«level:E»«day:0704» «text:down»"],
    );
}

#[test]
fn a_line_with_no_mark_does_not_fit() {
    check(
        &["«level:INFO» «text:all is well»", "see the manual"],
        &["«level:WARN» «text:slow»", "and so on"],
    );
}

#[test]
fn unmarked_lines_widen_what_the_examples_pinned_down() {
    let seen = examples(&[
        "«at:09:14» oak «code:200» «text:up»",
        "«at:09:15» oak «code:201» «text:is up»",
    ]);
    let others = [
        "«at:09:16:30» oak «code:200» «text:x»",
        "«at:09:17» elm «code:200» «text:x»",
        "«at:09:18» oak «code:n/a» «text:x»",
        "a stack trace goes on here",
    ];
    let plain = LineLearner::new().learn(&seen).unwrap();
    let widened = LineLearner::new()
        .unmarked(others.map(|line| unmark(line).0))
        .learn(&seen)
        .unwrap();
    for line in others {
        assert_eq!(plain.extract(&unmark(line).0), None);
        assert_eq!(remark(&widened, line), line, "{}", widened.as_str());
    }
}

#[test]
fn examples_that_no_pattern_describes_are_refused_with_their_line() {
    for (second, cause) in [
        ("«b:2» «a:1»", "`b` stands before `a` here"),
        ("«a:1» «a:2»", "`a` is marked more than once"),
        ("«a:1»\n«b:2»", "several lines"),
    ] {
        let examples = examples(&["«a:3» «b:4»", second]);
        let message = LineLearner::new().learn(&examples).unwrap_err().to_string();
        assert!(
            message.starts_with("line 2: ") && message.contains(cause),
            "{message}"
        );
        assert!(!examples.marks_whole_lines());
    }
    assert!(examples(&["«a:3» «b:4»"]).marks_whole_lines());
    assert!(!examples(&["«a:3» 4", "5 «b:6»"]).marks_whole_lines());
}

#[test]
fn any_name_gets_a_group() {
    let wrapper = learn(&["«client ip:a» «client-ip:b» «1st:c» «名:d»"]);
    let groups = [
        ("client ip", "client_ip"),
        ("client-ip", "client_ip2"),
        ("1st", "field1st"),
        ("名", "field"),
    ];
    assert_eq!(wrapper.fields().collect::<Vec<_>>(), groups);
}

#[test]
fn a_table_marks_the_occurrence_that_the_other_rows_point_to() {
    let rows = [
        (2, "10:10 10 7 7 got 7", ["got 7", "7", "7", "10"]),
        (3, "10:11 11 5 6 done", ["done", "6", "5", "11"]),
        (4, "10:12 12 8 9 idle", ["idle", "9", "8", "12"]),
    ];
    let table = Annotations::from_records(["text", "thread", "process", "day"], rows).unwrap();
    let wrapper = LineLearner::new().learn(&table).unwrap();
    let line = "23:59 «day:31» «process:1» «thread:2» «text:a b»";
    assert_eq!(remark(&wrapper, line), line, "{}", wrapper.as_str());
}

#[test]
fn a_stream_gives_every_line_that_is_not_blank() {
    let wrapper = LineWrapper::new(r"^(?<n>\d+) (?<what>.*)$").unwrap();
    let input = b"\xef\xbb\xbf7 seeds\r\n\r\nnone\n14 s\xe9eds";
    let lines = wrapper.extract_lines(std::io::BufReader::with_capacity(3, &input[..]));
    let lines: Vec<_> = (lines.map(Result::unwrap))
        .map(|line| {
            (
                line.number,
                line.found.map(|found| found.values()[1].text().to_owned()),
            )
        })
        .collect();
    assert_eq!(
        lines,
        [
            (1, Some("seeds".into())),
            (3, None),
            (4, Some("s\u{fffd}eds".into()))
        ]
    );
}

#[test]
fn each_language_s_program_prints_the_same_records() {
    let wrapper = learn(&[
        r#"«at:09:14» «it's FIELDS:a/b»[«pid:1»]: "«said:x y»" ~ «PATTERN:z»"#,
        r#"«at:09:15» «it's FIELDS:c»: "«said:w»" ~ «PATTERN:u v»"#,
    ]);
    let input =
        "\u{feff}10:00 é😀[12]: \"a \"b\" 😀\" ~ end\u{2028}ü\r\nnothing\n11:11 k: \"\" ~ 0\n";
    let lines = wrapper
        .extract_lines(input.as_bytes())
        .filter_map(|line| line.unwrap().found);
    let own: Vec<_> = lines
        .map(|found| serde_json::to_value(&found.records()[0]).unwrap())
        .collect();
    assert_eq!(own.len(), 2);
    let folder = tempfile::tempdir().unwrap();
    for (program, dialect) in [
        ("python3", Dialect::Python),
        ("node", Dialect::JavaScript),
        ("php", Dialect::Pcre),
    ] {
        std::fs::write(folder.path().join("program"), wrapper.to_code(dialect)).unwrap();
        if let Some(printed) =
            crate::engines::run(folder.path(), program, &["program"], input.as_bytes())
        {
            let records: Vec<serde_json::Value> = printed
                .lines()
                .map(|line| serde_json::from_str(line).unwrap())
                .collect();
            assert_eq!(records, own, "{program}");
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded(48))]

    #[test]
    fn every_marked_line_fits_its_pattern(
        lines in prop::collection::vec(
            prop::collection::vec((r"[ \t,:\[\]a1é.-]{0,3}", prop::option::weighted(0.8, r"[ab1 :é\\#-]{1,4}")), 3),
            1..4,
        ),
    ) {
        let mark = |(field, (gap, value)): (usize, &(String, Option<String>))| {
            value.iter().fold(gap.clone(), |gap, value| format!("{gap}«f{field}:{value}»"))
        };
        let line = |(number, parts): (usize, &Vec<_>)| format!("«n:{number}»") + &parts.iter().enumerate().map(mark).collect::<String>();
        let lines: Vec<String> = lines.iter().enumerate().map(line).collect();
        let wrapper = learn(&lines.iter().map(String::as_str).collect::<Vec<_>>());
        prop_assert!(!wrapper.pattern().is_ambiguous());
        for line in &lines {
            prop_assert!(wrapper.pattern().spans(&unmark(line).0).is_some(), "{} on {line:?}", wrapper.as_str());
        }
    }
}
