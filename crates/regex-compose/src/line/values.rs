//! Regexes for a field's value.
//!
//! A few lines never show all that a field can hold. So text takes whatever stands before its
//! delimiter, and only numbers, dates and times keep their shape, which tells a log's lines from others.

use super::layout::Layout;
use super::text::{
    all_but, fitting, is_blank, is_calendar_word, is_number, is_word, literal, shared, tokens,
};

/// A value of more tokens is never described token by token.
const MAX_TOKENS: usize = 24;
/// Each lazy run multiplies the ways that a backtracking engine tries on a line that does not fit.
const MAX_LAZY: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Integer,
    /// With a sign or a fraction.
    Decimal,
    /// A date, a time or both.
    Moment,
    Text,
}

/// The regexes for one field.
pub(super) struct Choices {
    /// Those that match all its values, best first.
    pub ranked: Vec<String>,
    /// For a number or a date, one that takes more.
    pub wider: Option<String>,
    /// Whether it is text that runs to the end of the line.
    pub is_rest: bool,
}

pub(super) fn choices(layout: &Layout<'_>) -> Vec<Choices> {
    let kinds: Vec<Kind> = layout
        .columns
        .iter()
        .map(|column| kind(&column.values))
        .collect();
    let mut lazy = 0;
    let of_field = |index: usize| {
        let choices = of_field(layout, &kinds, index, lazy < MAX_LAZY);
        lazy += usize::from(choices.ranked[0].ends_with('?'));
        choices
    };
    (0..kinds.len()).map(of_field).collect()
}

fn of_field(layout: &Layout<'_>, kinds: &[Kind], index: usize, may_be_lazy: bool) -> Choices {
    let column = &layout.columns[index];
    let (values, followers) = (&column.values, layout.followers(index));
    let mut stops: Vec<char> = followers
        .iter()
        .filter_map(|text| text.chars().next())
        .collect();
    stops.sort_unstable();
    stops.dedup();
    let is_last = index + 1 == kinds.len();
    let is_delimited = |text: &&str| text.ends_with(|last: char| last != ' ');
    let is_separator = |text: &&str| {
        let columns = layout
            .columns
            .iter()
            .filter(|other| other.before == [*text]);
        text.is_empty() || is_delimited(text) && columns.count() > 1
    };
    let is_touching =
        index > 0 && column.before.contains(&"") || !is_last && followers.contains(&"");
    let is_cell = kinds.len() > 2
        && !is_touching
        && column.before.iter().chain(&followers).all(is_separator)
        && !stops.contains(&' ');
    let is_enclosed = !stops.contains(&' ') && column.before.iter().all(is_delimited);
    let is_seen_empty = column.placeholders.contains(&"");
    let more = |may_be_empty: bool| {
        if may_be_empty || is_seen_empty {
            "*"
        } else {
            "+"
        }
    };
    let (run, digits) = (more(is_enclosed || is_cell), more(is_cell));
    let up_to_stop = all_but(stops.iter().copied()) + run;
    let one_word = all_but(stops.iter().copied().chain([' '])) + run;
    let is_rest = is_last
        && kinds[index] == Kind::Text
        && followers.iter().all(|text| text.trim().is_empty());
    // A count or a size may be -1, or `-` where there is none. A part of a date never is.
    let is_free = stops.iter().all(|&stop| stop == ' ') && !kinds[index..].contains(&Kind::Moment);

    let mut ranked = Vec::new();
    match kinds[index] {
        Kind::Integer if is_cell && !stops.iter().any(|stop| ".-:/".contains(*stop)) => {
            ranked.push(format!(r"[\d.-]{digits}"))
        }
        Kind::Integer if is_free && column.before.iter().all(|text| text.ends_with(' ')) => {
            ranked.push(format!(r"[\d-]{digits}"))
        }
        Kind::Integer => ranked.push(format!(r"\d{digits}")),
        Kind::Decimal => ranked.push(format!(r"[\d.-]{digits}")),
        Kind::Moment => {
            let outline = outline(values).filter(|_| !is_seen_empty);
            ranked.extend(outline.into_iter().chain([class(values, "") + digits]));
        }
        Kind::Text if is_rest => ranked.push(".*".to_owned()),
        Kind::Text if stops.is_empty() => ranked.push(class(values, "") + run),
        Kind::Text => {
            // A delimiter of several characters is still found if a value holds one of them.
            let is_long = |text: &&str| tokens(text).len() > 1;
            let is_common = |text: &&str| {
                layout
                    .columns
                    .iter()
                    .filter(|other| other.before.contains(text))
                    .count()
                    > 2
            };
            let is_marked = followers.iter().all(|text| {
                text.contains(|c: char| c != ' ' && !c.is_alphanumeric())
                    && !text.contains(|c: char| c.is_ascii_digit())
            });
            if may_be_lazy
                && is_marked
                && followers.iter().any(is_long)
                && !followers.iter().any(is_common)
            {
                ranked.push(format!(".{run}?"));
            }
        }
    }
    let words = shared(values, |value| {
        tokens(value)
            .into_iter()
            .filter(|token| is_blank(token))
            .count()
    });
    let length =
        shared(values, |value| value.chars().count()).filter(|&length| length <= MAX_TOKENS);
    ranked.extend([
        up_to_stop.clone(),
        one_word.clone(),
        format!(".{run}?"),
        class(values, "") + run,
    ]);
    ranked.extend(
        words
            .filter(|&more| more <= MAX_TOKENS)
            .map(|more| format!("[^ ]+(?: +[^ ]+){{{more}}}")),
    );
    ranked.push(format!(".{run}"));
    ranked.extend(outline(values));
    ranked.extend(length.map(|length| format!(".{{{length}}}")));
    let texts: Vec<&str> = values
        .iter()
        .copied()
        .chain(is_seen_empty.then_some(""))
        .collect();
    let wider = match kinds[index] {
        Kind::Integer | Kind::Decimal => Some(one_word),
        Kind::Moment => {
            let marks: String = ".,:+-/TZ"
                .chars()
                .filter(|mark| !stops.contains(mark))
                .collect();
            Some(class(values, &marks) + digits)
        }
        Kind::Text => None,
    };
    Choices {
        ranked: fitting(ranked, &texts),
        wider,
        is_rest,
    }
}

fn kind(values: &[&str]) -> Kind {
    let is_decimal = |value: &&str| {
        let unsigned = value.strip_prefix('-').unwrap_or(value);
        *value == "-" || unsigned.splitn(2, '.').all(is_number)
    };
    if values.iter().all(|value| is_number(value)) {
        Kind::Integer
    } else if values.iter().all(is_decimal) && values != ["-"] {
        Kind::Decimal
    } else if values.iter().all(|value| is_moment(value)) {
        Kind::Moment
    } else {
        Kind::Text
    }
}

fn is_moment(value: &str) -> bool {
    let tokens = tokens(value);
    let is_part = |token: &&str| is_number(token) || is_calendar_word(token);
    let is_joint =
        |token: &&str| is_blank(token) || ["-", "/", ":", ".", ",", "+", "T", "Z"].contains(token);
    // Where an IPv4 address stands, a host's name or an IPv6 address can.
    let is_address = tokens
        .windows(5)
        .any(|run| run[0] == "." && run[2] == "." && run[4] == ".");
    (2..=MAX_TOKENS).contains(&tokens.len())
        && is_part(&tokens[0])
        && tokens.iter().filter(|token| is_part(token)).count() > 1
        && tokens.iter().all(|token| is_part(token) || is_joint(token))
        && !is_address
}

/// The values' shape token by token, such as `\d+:\d+`, if all have the same.
fn outline(values: &[&str]) -> Option<String> {
    let of_value = |value| {
        let tokens = tokens(value);
        let part = |(index, token): (usize, &&str)| {
            let is_zone = index + 4 >= tokens.len()
                && tokens[..index].contains(&":")
                && !tokens[index..].contains(&".");
            match *token {
                "T" | "Z" => literal(token),
                "+" | "-" if is_zone => "[+-]".to_owned(),
                _ if is_number(token) => r"\d+".to_owned(),
                _ if is_word(token) => "[A-Za-z]+".to_owned(),
                _ => literal(token),
            }
        };
        (tokens.len() <= MAX_TOKENS).then(|| tokens.iter().enumerate().map(part).collect())
    };
    shared(values, of_value).flatten()
}

/// A class of the kinds of character that the values hold, and of these marks.
fn class(values: &[&str], marks: &str) -> String {
    let characters = values
        .iter()
        .flat_map(|value| value.chars())
        .chain(marks.chars());
    let member = |character: char| match character {
        '0'..='9' => r"\d".to_owned(),
        'A'..='Z' => "A-Z".to_owned(),
        'a'..='z' => "a-z".to_owned(),
        _ if character.is_ascii() => regex::escape(&character.to_string()),
        _ => r"\x{80}-\x{10FFFF}".to_owned(),
    };
    let distinct: std::collections::BTreeSet<char> = characters.collect();
    let mut members: Vec<String> = distinct.into_iter().map(member).collect();
    members.dedup();
    format!("[{}]", members.concat())
}
