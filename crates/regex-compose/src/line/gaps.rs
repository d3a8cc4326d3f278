//! Regexes for the text between two fields.

use super::text::{
    all_but, fitting, is_blank, is_calendar_word, is_number, is_word, literal, shared, tokens,
};

/// A longer text is never spelled out, and nor are more different ones.
const MAX_LITERAL: usize = 80;
const MAX_SPELLINGS: usize = 4;
/// Words that differ from line to line, even if a few examples happen to agree.
const LEVELS: [&str; 10] = [
    "trace", "debug", "info", "notice", "warn", "warning", "error", "fatal", "get", "post",
];

fn varies(token: &str) -> bool {
    is_number(token)
        || is_calendar_word(token)
        || LEVELS.iter().any(|level| token.eq_ignore_ascii_case(level))
}

/// Regexes that match all the texts, best first. `is_end` says that no field follows them.
pub(super) fn choices(texts: &[&str], is_end: bool) -> Vec<String> {
    // A fixed tail of several words is more likely a message that the examples share.
    let is_message = is_end && texts.iter().any(|text| text.split_whitespace().count() > 1);
    let mut choices = Vec::from_iter(constant(texts).filter(|_| !is_message));
    let is_short =
        texts.len() <= MAX_SPELLINGS && texts.iter().all(|text| text.len() <= MAX_LITERAL);
    if is_short
        && !texts
            .iter()
            .any(|text| text.contains(char::is_alphanumeric))
    {
        choices.push(alternatives(texts));
    }
    choices.extend(variable(texts, is_end));
    choices.extend(is_short.then(|| alternatives(texts)));
    choices.extend([".*?", ".*"].map(str::to_owned));
    fitting(choices, texts)
}

/// A regex that keeps the delimiters of a text that has words, and lets the words vary.
pub(super) fn wider(texts: &[&str], is_end: bool) -> Option<String> {
    let has_words = texts.iter().any(|text| text.contains(char::is_alphabetic));
    let outline = |text| {
        let tokens = tokens(text).into_iter();
        let mut parts: Vec<String> = tokens
            .map(|token| {
                if is_word(token) || is_number(token) {
                    "[^ ]+".to_owned()
                } else {
                    literal(token)
                }
            })
            .collect();
        parts.dedup_by(|a, b| a == b && a == "[^ ]+");
        parts.concat()
    };
    let rest = if is_end { ".*" } else { "" };
    shared(texts, outline)
        .filter(|_| has_words && texts[0].len() <= MAX_LITERAL)
        .map(|regex| regex + rest)
}

/// The texts spelled out, if they differ only in their spaces.
fn constant(texts: &[&str]) -> Option<String> {
    let solid = |text| Vec::from_iter(tokens(text).into_iter().filter(|token| !is_blank(token)));
    let solid = shared(texts, solid)?;
    if solid.concat().len() > MAX_LITERAL || solid.iter().any(|token| varies(token)) {
        return None;
    }
    let mut spaced = vec![0; solid.len() + 1];
    for text in texts {
        let mut place = 0;
        for token in tokens(text) {
            spaced[place] += usize::from(is_blank(token));
            place += usize::from(!is_blank(token));
        }
    }
    let part = |(place, &count): (usize, &usize)| {
        let spaces = match count {
            0 => "",
            all if all == texts.len() => " +",
            _ => " *",
        };
        spaces.to_owned() + &literal(solid.get(place).unwrap_or(&""))
    };
    Some(spaced.iter().enumerate().map(part).collect())
}

fn alternatives(texts: &[&str]) -> String {
    let mut longest_first = texts.to_vec();
    longest_first.sort_by_key(|text| std::cmp::Reverse(text.len()));
    let spell = |text: &str| tokens(text).into_iter().map(literal).collect::<String>();
    let mut spellings: Vec<String> = longest_first.into_iter().map(spell).collect();
    spellings.dedup();
    format!("(?:{})", spellings.join("|"))
}

/// What closes the last field and what opens the next, around text that may be anything.
fn variable(texts: &[&str], is_end: bool) -> Vec<String> {
    let split: Vec<Vec<&str>> = texts.iter().map(|text| tokens(text)).collect();
    let shortest = split.iter().map(Vec::len).min().unwrap_or(0);
    let fixed = |place: &dyn Fn(usize) -> usize| {
        let first = split[0][place(split[0].len())];
        let is_same = |own: &str| own == first || is_blank(own) && is_blank(first);
        let is_shared = split.iter().all(|own| is_same(own[place(own.len())]));
        (is_shared && !varies(first) && first.len() <= MAX_LITERAL).then_some(first)
    };
    let mut opening: Vec<&str> = Vec::new();
    for token in (0..shortest).map_while(|place| fixed(&|_| place)) {
        // A word there is a unit, as in `12ms`; further on it is anyone's.
        if is_word(token) && !opening.is_empty() {
            break;
        }
        opening.push(token);
        if is_blank(token) {
            break;
        }
    }
    let head: String = opening.iter().map(|token| literal(token)).collect();
    if is_end {
        return vec![head + ".*"];
    }
    let from_end = (1..=shortest - opening.len()).map_while(|back| fixed(&|length| length - back));
    let mut closing = introduction(from_end);
    closing.reverse();
    let tail: String = closing.iter().map(|token| literal(token)).collect();
    let middles: Vec<String> = (split
        .iter()
        .map(|own| own[opening.len()..own.len() - closing.len()].concat()))
    .collect();
    let middles: Vec<&str> = middles.iter().map(String::as_str).collect();
    let counted = closing
        .first()
        .and_then(|token| counted(&middles, token.chars().next()?));
    let mut choices = vec![Some(".*?".to_owned()), Some(".*".to_owned())];
    choices.insert(
        usize::from(closing.iter().any(|token| is_word(token))),
        counted,
    );
    (choices
        .into_iter()
        .flatten()
        .map(|middle| format!("{head}{middle}{tail}")))
    .collect()
}

/// Of the tokens before a field, nearest first, its marks and perhaps a key, as in `user=` or `from `.
fn introduction<'a>(nearest_first: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut tokens = nearest_first.peekable();
    let mut kept: Vec<&str> =
        std::iter::from_fn(|| tokens.next_if(|token| !is_word(token))).collect();
    let is_key = |word: &&str| match kept.last() {
        Some(&("=" | ":" | "[" | "(")) | None => true,
        Some(&"\"") => kept.contains(&":"),
        Some(next) => kept.len() == 1 && is_blank(next) && word.chars().all(char::is_lowercase),
    };
    if let Some(key) = tokens.next_if(is_key) {
        kept.push(key);
        kept.extend(tokens.next().filter(|token| !is_word(token)));
    }
    kept
}

/// Skips as many columns as every text has.
fn counted(texts: &[&str], delimiter: char) -> Option<String> {
    let count = |text: &str| {
        tokens(text)
            .iter()
            .filter(|token| token.starts_with(delimiter))
            .count()
    };
    let column = all_but([delimiter]) + if delimiter == ' ' { "+" } else { "*" };
    let delimiter = literal(&delimiter.to_string());
    Some(match shared(texts, count)? {
        0 => column,
        1 => format!("{column}{delimiter}{column}"),
        more => format!("(?:{column}{delimiter}){{{more}}}{column}"),
    })
}
