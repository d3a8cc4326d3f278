//! Cuts a line into tokens, and writes regexes for them.

use regex::Regex;

const MONTHS_AND_DAYS: [&str; 19] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

pub(super) fn without_break(line: &str) -> &str {
    let line = line.strip_suffix('\n').unwrap_or(line);
    line.strip_suffix('\r').unwrap_or(line)
}

/// Runs of spaces, of digits and of letters, and single marks.
pub(super) fn tokens(mut text: &str) -> Vec<&str> {
    let runs: [fn(char) -> bool; 3] = [|c| c == ' ', |c| c.is_ascii_digit(), is_letter];
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let length = match runs.iter().find(|is_in| is_in(first)) {
            Some(is_in) => text.len() - text.trim_start_matches(is_in).len(),
            None => first.len_utf8(),
        };
        tokens.push(&text[..length]);
        text = &text[length..];
    }
    tokens
}

fn is_letter(character: char) -> bool {
    character.is_alphabetic() || character == '_'
}

pub(super) fn is_blank(token: &str) -> bool {
    token.starts_with(' ')
}

pub(super) fn is_number(token: &str) -> bool {
    !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn is_word(token: &str) -> bool {
    token.starts_with(is_letter)
}

/// The English name of a month or a weekday, whole or in three letters.
pub(super) fn is_calendar_word(token: &str) -> bool {
    (MONTHS_AND_DAYS.iter())
        .any(|name| token.eq_ignore_ascii_case(name) || token.eq_ignore_ascii_case(&name[..3]))
}

/// A regex for just this token, or for any run of spaces: columns are padded.
pub(super) fn literal(token: &str) -> String {
    if is_blank(token) {
        " +".to_owned()
    } else {
        regex::escape(token)
    }
}

/// A class of all characters but these.
pub(super) fn all_but(characters: impl IntoIterator<Item = char>) -> String {
    let listed = regex::escape(&characters.into_iter().collect::<String>());
    if listed.is_empty() {
        ".".to_owned()
    } else {
        format!("[^{listed}]")
    }
}

/// What `describe` gives for every text, if that is the same for all.
pub(super) fn shared<'a, T: PartialEq>(
    texts: &[&'a str],
    describe: impl Fn(&'a str) -> T,
) -> Option<T> {
    let first = describe(texts.first()?);
    (texts.iter().all(|text| describe(text) == first)).then_some(first)
}

/// The distinct regexes that match each of the texts whole, in their order.
pub(super) fn fitting(regexes: impl IntoIterator<Item = String>, texts: &[&str]) -> Vec<String> {
    let mut kept = Vec::new();
    for regex in regexes {
        let fits = |whole: Regex| texts.iter().all(|text| whole.is_match(text));
        if !kept.contains(&regex) && Regex::new(&format!("^(?:{regex})$")).is_ok_and(fits) {
            kept.push(regex);
        }
    }
    kept
}
