use proptest::prelude::*;
use regex_compose::{Annotations, Verdict, View};

const LINES: &str = r#"{"text": "Zoë: 555-0101, B12", "label": [[5, 13, "phone"], [15, 18, "room"]]}

{"text": "nothing", "labels": []}
{"text": "C7", "entities": [{"label": "room", "start_offset": 0, "end_offset": 2}]}"#;

fn values(annotations: &Annotations) -> Vec<(&str, Vec<&str>)> {
    let labels = annotations.labels();
    labels
        .map(|(label, examples)| {
            (
                label,
                examples
                    .iter()
                    .flat_map(|example| example.values())
                    .collect(),
            )
        })
        .collect()
}

fn table(rows: &[[&str; 3]]) -> Result<Annotations, regex_compose::Error> {
    Annotations::from_values((2..).zip(rows.iter().map(|row| row.map(String::from))))
}

#[test]
fn doccano_offsets_count_characters() {
    let annotations = Annotations::from_doccano(LINES).unwrap();
    assert_eq!(
        values(&annotations),
        [("phone", vec!["555-0101"]), ("room", vec!["B12", "C7"])]
    );
    assert_eq!(annotations.lines(), [1, 3, 4]);
}

#[test]
fn doccanos_older_export_is_read() {
    let span = r#"{"label": 2, "start_offset": 5, "end_offset": 7, "user": 1}"#;
    let by_two_users = format!("{span}, {}", span.replace("1}", "3}"));
    let lines = format!(
        "{{\"id\": 1, \"text\": \"Room 12\", \"meta\": {{}}, \"annotations\": [{by_two_users}]}}\n\
         {{\"id\": 2, \"text\": \"None\", \"annotations\": []}}"
    );
    assert_eq!(
        values(&Annotations::from_doccano(&lines).unwrap()),
        [("2", vec!["12"])]
    );
}

#[test]
fn offsets_after_an_emoji_may_count_characters_or_utf16_units() {
    let units: [fn(&str) -> usize; 2] = [
        |text| text.chars().count(),
        |text| text.encode_utf16().count(),
    ];
    for length in units {
        for [before, value, after] in [
            ["🌿 room ", "B-204", " (ask first)"],
            ["🌿🌿𠮷 room ", "17", ""],
            ["we 👩🏽‍🚒 met ", "Ada 🌿 Lund", ", twice"],
        ] {
            let (start, end) = (length(before), length(before) + length(value));
            let line = format!(
                r#"{{"text": "{before}{value}{after}", "label": [[{start}, {end}, "x"]]}}"#
            );
            let annotations = Annotations::from_doccano(&line).unwrap();
            assert_eq!(values(&annotations), [("x", vec![value])]);
            assert_eq!(annotations.warning(), None);
        }
    }
}

#[test]
fn offsets_that_fit_both_units_get_a_warning() {
    let annotations =
        Annotations::from_doccano(r#"{"text": "🌿🌿 a b c", "label": [[5, 6, "x"]]}"#).unwrap();
    assert_eq!(values(&annotations), [("x", vec!["b"])]);
    let warning = annotations.warning().unwrap();
    assert!(warning.starts_with("line 1: ") && warning.contains("UTF-16"));
}

#[test]
fn bad_lines_are_named() {
    for (second, cause) in [
        (
            r#"{"text": "ab", "label": [[0, 3, "x"]]}"#,
            "outside the text",
        ),
        (r#"{"text": "ab", "label": [[1, 1, "x"]]}"#, "is empty"),
        (
            r#"{"text": "ab", "label": [[-1, 1, "x"]]}"#,
            "whole offsets",
        ),
        (
            r#"{"text": "abc", "label": [[0, 2, "x"], [1, 3, "x"]]}"#,
            "overlap",
        ),
        (
            r#"{"text": "first", "label": []}"#,
            "contradicts the one at line 1",
        ),
        (r#"{"text": "ab", "lable": []}"#, "no \"label\""),
        (r#"{"text": "ab", "#, "broken JSON"),
    ] {
        let lines = format!("{{\"text\": \"first\", \"label\": [[0, 2, \"x\"]]}}\n{second}");
        let message = Annotations::from_doccano(&lines).unwrap_err().to_string();
        assert!(
            message.starts_with("line 2: ") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn spans_of_different_labels_may_overlap() {
    let annotations =
        Annotations::from_doccano(r#"{"text": "a@b", "label": [[0, 3, "mail"], [2, 3, "host"]]}"#)
            .unwrap();
    assert_eq!(annotations.documents().next().unwrap().1, [0..3, 2..3]);
}

#[test]
fn table_rows_of_one_text_are_merged() {
    let annotations = table(&[
        ["1 or 22", "1", ""],
        ["none", "", ""],
        ["1 or 22", "22", ""],
    ])
    .unwrap();
    assert_eq!(values(&annotations), [("value", vec!["1", "22"])]);
    for (second, cause) in [
        (["a 1", "", ""], "contradicts the one at line 2"),
        (["a 1", "2", ""], "not in its text"),
    ] {
        let message = table(&[["a 1", "1", ""], second]).unwrap_err().to_string();
        assert!(
            message.starts_with("line 3: ") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn evaluation_lists_each_mistake_with_its_line() {
    let wrapper = crate::wrapper(&[("room", View::Text, r"B\d+|thin"), ("fax", View::Text, "x")]);
    let results = wrapper
        .evaluate(&Annotations::from_doccano(LINES).unwrap())
        .unwrap();
    let [("room", room)] = results.as_slice() else {
        panic!("{results:?}")
    };
    assert_eq!(
        (room.score().precision(), room.score().recall()),
        (0.5, 0.5)
    );
    let mistakes: Vec<_> = room
        .mistakes()
        .map(|each| (each.line(), each.verdict(), each.before(), each.value()))
        .collect();
    assert_eq!(
        mistakes,
        [
            (Some(3), Verdict::Spurious, "no", "thin"),
            (Some(4), Verdict::Missed, "", "C7")
        ]
    );
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn damaged_lines_are_read_or_named(at in 0..999_usize, cut in 0..9_usize, insert in "[\\[\\]{}\",:0-9é\n-]{0,3}") {
        match Annotations::from_doccano(&crate::damaged(LINES, at, cut, &insert)) {
            Ok(annotations) => prop_assert!(values(&annotations).iter().all(|(_, values)| !values.is_empty())),
            Err(error) => prop_assert!(error.to_string().starts_with("line "), "{error}"),
        }
    }
}
