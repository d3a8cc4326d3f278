use regex_evolve::{Alphabet, Error, Example, Learner};

fn message<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn bad_spans_name_their_cause() {
    let marked = |spans: &[(usize, usize)]| {
        Example::new("café 12", spans.iter().map(|&(start, end)| start..end))
    };
    assert_eq!(
        message(marked(&[(6, 9)])),
        "the span 6..9 is outside the text, whose length is 8"
    );
    assert!(message(marked(&[(2, 2)])).contains("is empty"));
    assert!(message(marked(&[(3, 1)])).contains("is empty"));
    assert!(message(marked(&[(0, 4)])).contains("inside a character"));
    assert_eq!(
        message(marked(&[(0, 3), (2, 5)])),
        r#"the spans "caf" and "fé" overlap"#
    );
    assert_eq!(
        message(Example::from_values("café 12", ["13"])),
        r#"the value "13" is not in its text"#
    );
}

#[test]
fn character_offsets_become_bytes() {
    let example = Example::from_char_offsets("é😀 12 ñ", [3..5, 6..7]).unwrap();
    assert!(example.values().eq(["12", "ñ"]));
    assert!(message(Example::from_char_offsets("é😀", [0..1, 1..3])).contains("length is 2"));
}

#[test]
fn a_value_inside_a_longer_number_is_not_marked() {
    let example = Example::from_values("12 May 2012, 12:00", ["12"]).unwrap();
    assert_eq!(example.spans(), [0..2, 13..15]);
}

#[test]
fn a_learner_refuses_examples_that_teach_nothing_or_disagree() {
    let learn = |examples: &[Example]| Learner::new().learn(examples);
    assert!(matches!(learn(&[]), Err(Error::NoSpans)));
    assert!(matches!(
        learn(&[Example::rejecting("a")]),
        Err(Error::NoSpans)
    ));
    let examples = [
        Example::from_values("a 1", ["1"]).unwrap(),
        Example::rejecting("b"),
        Example::from_values("a 1", ["a"]).unwrap(),
    ];
    assert!(matches!(
        learn(&examples),
        Err(Error::Contradiction {
            first: 0,
            second: 2,
            ..
        })
    ));
    assert!(Example::check_all(&examples.map(Example::partly_marked)).is_ok());
}

#[test]
fn a_bad_atom_is_named_with_its_line() {
    assert_eq!(
        message(Alphabet::parse("\u{feff}\\d+\r\n\r\n[a-\r\n")),
        "line 3: bad atom `[a-`: unclosed character class"
    );
    assert!(matches!(Alphabet::parse("\n"), Err(Error::EmptyAlphabet)));
}
