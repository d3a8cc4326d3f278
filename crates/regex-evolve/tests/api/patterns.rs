use proptest::prelude::*;
use regex_evolve::{Alphabet, Corpus, Dialect, Evaluator, Example, Pattern};

use crate::generate::{config, regex, text};

fn parse(source: &str) -> Pattern {
    Pattern::parse(source).unwrap()
}

#[test]
fn what_engines_would_read_differently_is_refused() {
    for (source, reason) in [
        (r"(a)(b)", "capture only once"),
        (r"(a)+", "capture only once"),
        (r"a(?=b)", "look-around"),
        (r"(a)\1", "backreferences"),
        (r"\Aa", "the only anchors"),
        (r"(?:a{1000}){1000}", "too large"),
        (&("(?:".repeat(200) + &")".repeat(200)), "nested"),
    ] {
        let message = Pattern::parse(source).unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn shorthands_mean_ascii_and_anchors_mean_lines() {
    assert!(parse(r"\d+").values("12٣4").eq(["12", "4"]));
    assert!(parse(r"\b\w+").values("naïve").eq(["na", "ve"]));
    assert!(parse(r"^\w+$").values("a\nb c\nd").eq(["a", "d"]));
}

#[test]
fn groups_that_match_one_string_in_two_ways_are_ambiguous() {
    for source in [
        r"(?:a+b?)+",
        r"(?:\w+\s*)+",
        r"(?:\d+-\d+)+",
        r"(?:a|ab|b)*c",
        r"(?:a?b?)+",
        r"(?:.*,){11}",
        r"x(?:y(?:a{1,2})+)?",
    ] {
        assert!(parse(source).is_ambiguous(), "{source}");
    }
    for source in [
        r"\w+\s*\w+",
        r"(?:\w+\.)+\w+",
        r"(?:[^,]*,){11}",
        r"(?:ab|ac)*",
        r"(?:\d{3})+",
        r"(?:a+)+",
    ] {
        assert!(!parse(source).is_ambiguous(), "{source}");
    }
}

/// The pieces of `ambiguity_is_never_missed`, each with the strings of up to three letters that it matches.
const PIECES: &[(&str, &[&str])] = &[
    ("a", &["a"]),
    ("b", &["b"]),
    ("[ab]", &["a", "b"]),
    ("a?", &["", "a"]),
    ("b+", &["b", "bb", "bbb"]),
    ("a{1,2}", &["a", "aa"]),
    ("(?:ab|b)", &["ab", "b"]),
    ("c", &["c"]),
];

/// Each way to take one string from each list, joined.
fn products(lists: &[Vec<String>]) -> Vec<String> {
    lists.iter().fold(vec![String::new()], |heads, tails| {
        let joined = |head: &String| -> Vec<String> {
            tails.iter().map(|tail| format!("{head}{tail}")).collect()
        };
        heads.iter().flat_map(joined).collect()
    })
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn ambiguity_is_never_missed(pieces in prop::collection::vec(prop::sample::select(PIECES), 2..4)) {
        let owned = |strings: &[&str]| strings.iter().map(|&string| string.to_owned()).collect();
        let once = products(&pieces.iter().map(|piece| owned(piece.1)).collect::<Vec<_>>());
        let mut ways: Vec<String> = (1..=2).flat_map(|copies| products(&vec![once.clone(); copies])).collect();
        ways.sort();
        let body: String = pieces.iter().map(|piece| piece.0).collect();
        if ways.windows(2).any(|pair| pair[0] == pair[1]) {
            prop_assert!(parse(&format!("(?:{body})+")).is_ambiguous(), "{}", body);
        }
    }

    #[test]
    fn a_printed_pattern_reads_back_the_same(source in regex(), text in text(4)) {
        let pattern = parse(&source);
        let again = parse(&pattern.to_string());
        prop_assert!(again.spans(&text).eq(pattern.spans(&text)), "{} as {}", source, pattern);
    }

    #[test]
    fn a_literal_matches_only_itself(text in r"[\\.+*?()|\[\]{}^$#&~ a\né-]{1,8}") {
        let padded = format!("<{text}>");
        prop_assert!(Pattern::literal(&text).values(&padded).eq([text.as_str()]));
    }
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn a_damaged_pattern_is_refused_or_works(
        source in regex(),
        (at, cut) in (any::<prop::sample::Index>(), 0..4usize),
        insert in r"(\(\?[imsuxUR-]{1,2}\)|\\[pPxbBAzdW]|[\[\]{}()|^$*+?\\,&~09é-]){0,3}",
        text in text(4),
    ) {
        let at = at.index(source.chars().count() + 1);
        let damaged: String = source.chars().take(at).chain(insert.chars()).chain(source.chars().skip(at + cut)).collect();
        let _ = Alphabet::parse(&damaged);
        if let Ok(pattern) = Pattern::parse(&damaged) {
            pattern.is_ambiguous();
            for &dialect in Dialect::ALL {
                prop_assert!(!pattern.to_dialect(dialect).contains('\n'));
            }
            let found = Evaluator::new().spans(&Corpus::new(&[Example::rejecting(&text)]), &pattern);
            prop_assert!(found.into_iter().map(|(_, span)| span).eq(pattern.spans(&text)), "{}", damaged);
        }
    }
}
