//! Learns the regex that cuts a value out of a text that holds more.
//!
//! It first tries what a person would write: the text on each side, and between them anything or
//! the values' form. Only if that leaves a doubt is one evolved.

use std::ops::Range;

use regex_compose::regex_evolve::{Example, Pattern};
use regex_compose::{Matcher, View};

use super::judge::{Cell, Judge, Verdict};
use super::search::Search;
use crate::shape::Shapes;
use regex_compose::fold::{find, fold};

/// What an evolved regex costs; a constructed one costs from 0 to about 1.
const EVOLVED: f64 = 1.0;
/// Only this much text on each side of a value is searched.
const CONTEXT: usize = 200;

/// A text that a place gives before it is trimmed.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub(super) text: String,
    pub(super) penalty: f64,
    pub(super) element: usize,
}

#[derive(Debug)]
pub(super) struct Trim {
    pub(super) matcher: Matcher,
    pub(super) cost: f64,
    pub(super) verdict: Verdict,
    pub(super) cells: Vec<Vec<Cell>>,
}

/// A copied value in its piece.
#[derive(Clone, Debug)]
struct Sample<'a> {
    text: &'a str,
    span: Range<usize>,
}

/// `pieces` and `values` are each record's texts and copied values.
pub(super) fn learn(
    pieces: &[Vec<Piece>],
    values: &[Vec<&str>],
    judge: &Judge,
    search: &Search,
) -> Option<Trim> {
    let mut samples = Vec::new();
    for (pieces, values) in pieces.iter().zip(values) {
        for key in values.iter().map(|value| fold(value)) {
            let first = pieces.iter().find_map(|piece| {
                Some(Sample {
                    text: &piece.text,
                    span: find(&piece.text, &key).into_iter().next()?,
                })
            });
            samples.extend(first);
        }
    }
    samples.truncate(32);
    let shapes = Shapes::of(
        samples
            .iter()
            .map(|sample| &sample.text[sample.span.clone()]),
    );
    let is_first = samples.iter().all(|sample| sample.span.start == 0);
    let is_last = samples
        .iter()
        .all(|sample| sample.span.end == sample.text.len());
    let cells = |pattern: &Pattern, record: usize| {
        let cut = |piece: &Piece, span: Range<usize>| {
            let (before, value, after) = (
                &piece.text[..span.start],
                &piece.text[span.clone()],
                &piece.text[span.end..],
            );
            let is_split = |a: &str, b: &str| {
                a.ends_with(char::is_alphanumeric) && b.starts_with(char::is_alphanumeric)
            };
            let is_short = (is_first && !before.is_empty()) || (is_last && !after.is_empty());
            let flaws = f64::from(is_split(before, value) || is_split(value, after))
                + 0.4 * f64::from(is_short);
            Cell::new(
                value,
                piece.penalty + 0.6 * (shapes.oddness(value.trim()) - 0.1).max(0.0) + flaws,
                piece.element,
            )
        };
        let each = pieces[record].iter().flat_map(|piece| {
            let spans = pattern
                .spans(&piece.text)
                .filter(|span| !piece.text[span.clone()].trim().is_empty());
            spans
                .take(if judge.is_list { usize::MAX } else { 1 })
                .map(|span| cut(piece, span))
                .collect::<Vec<_>>()
        });
        each.take(if judge.is_list { usize::MAX } else { 1 })
            .collect::<Vec<_>>()
    };
    let mut best: Option<Trim> = None;
    let mut offer = |matcher: Matcher, cost: f64| {
        let pattern = matcher.pattern();
        let is_right = |sample: &&Sample<'_>| {
            pattern
                .values(sample.text)
                .any(|value| value.trim() == &sample.text[sample.span.clone()])
        };
        if 2 * samples.iter().filter(is_right).count() > samples.len() {
            let cells: Vec<Vec<Cell>> = (0..pieces.len())
                .map(|record| cells(pattern, record))
                .collect();
            let verdict = judge.verdict(|record, own| own.extend(&cells[record]));
            if best
                .as_ref()
                .is_none_or(|best| verdict.total + cost < best.verdict.total + best.cost)
            {
                best = Some(Trim {
                    matcher,
                    cost,
                    verdict,
                    cells,
                });
            }
        }
        best.as_ref().map_or((f64::INFINITY, true), |best| {
            (
                best.verdict.total - best.verdict.noise + best.cost,
                best.verdict.mistakes >= 1.0,
            )
        })
    };
    let (mut bound, mut is_wrong) = (f64::INFINITY, true);
    for (regex, cost) in candidates(&samples, judge.is_list) {
        if cost < bound + 0.3
            && let Ok(matcher) = Matcher::new(&regex, View::Text)
        {
            (bound, is_wrong) = offer(matcher, cost);
        }
    }
    if (is_wrong || bound > 2.0 * EVOLVED)
        && let Some(pattern) = search.regex(&examples(&samples))
    {
        offer(Matcher::from_pattern(pattern, View::Text), EVOLVED);
    }
    best
}

fn examples(samples: &[Sample<'_>]) -> Vec<Example> {
    let example = |group: &[Sample<'_>]| {
        let text = group[0].text;
        let start = text.floor_char_boundary(
            group
                .iter()
                .map(|sample| sample.span.start)
                .min()?
                .saturating_sub(CONTEXT),
        );
        let end =
            text.ceil_char_boundary(group.iter().map(|sample| sample.span.end).max()? + CONTEXT);
        Example::new(
            &text[start..end],
            group
                .iter()
                .map(|sample| sample.span.start - start..sample.span.end - start),
        )
        .ok()
    };
    samples
        .chunk_by(|a, b| std::ptr::eq(a.text, b.text))
        .filter_map(example)
        .collect()
}

/// Words, numbers, and single other characters.
fn tokens(text: &str) -> Vec<&str> {
    let class = |c: char| (c.is_alphabetic(), c.is_ascii_digit());
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let length = match first.is_alphabetic() || first.is_ascii_digit() {
            true => rest
                .find(|c| class(c) != class(first))
                .unwrap_or(rest.len()),
            false => first.len_utf8(),
        };
        tokens.push(&rest[..length]);
        rest = &rest[length..];
    }
    tokens
}

fn escape(token: &str) -> String {
    match token.starts_with(|c: char| c.is_ascii_digit()) {
        true => r"\d+".into(),
        false => token
            .chars()
            .flat_map(|c| {
                r"\.+*?()|[]{}^$"
                    .contains(c)
                    .then_some('\\')
                    .into_iter()
                    .chain([c])
            })
            .collect(),
    }
}

/// All but one mark, as a class.
fn other_than(mark: &str) -> String {
    format!(
        "[^{}{mark}]",
        if r"\]^-[&~".contains(mark) { r"\" } else { "" }
    )
}

fn is_mark(token: &str) -> bool {
    !token.starts_with(char::is_alphanumeric)
}

/// The tokens with which all the texts start, as far as a person would quote them.
fn shared<'a>(texts: &[Vec<&'a str>]) -> Vec<&'a str> {
    let Some(first) = texts.first() else {
        return Vec::new();
    };
    let is_shared = |(index, token): &(usize, &&str)| {
        texts.iter().all(|other| {
            other
                .get(*index)
                .is_some_and(|other| escape(other) == escape(token))
        })
    };
    first
        .iter()
        .enumerate()
        .take_while(is_shared)
        .take(6)
        .map(|(_, token)| *token)
        .collect()
}

/// What may stand before the value.
fn lefts(samples: &[Sample<'_>]) -> Vec<(String, f64)> {
    let before = |sample: &Sample<'_>| sample.text[..sample.span.start].trim_end().to_owned();
    let texts: Vec<String> = samples.iter().map(before).collect();
    let reversed: Vec<Vec<&str>> = texts
        .iter()
        .filter(|text| !text.is_empty())
        .map(|text| {
            tokens(&text[text.ceil_char_boundary(text.len().saturating_sub(CONTEXT))..])
                .into_iter()
                .rev()
                .collect()
        })
        .collect();
    let mut lefts = vec![("^".to_owned(), 0.0), (String::new(), 0.25)];
    let shared = shared(&reversed);
    let is_spaced = samples
        .iter()
        .any(|sample| sample.text[..sample.span.start].ends_with(' '));
    let gap = if is_spaced { r"\s*" } else { "" };
    for count in (1..=shared.len()).filter(|&count| shared[count - 1] != " ") {
        let text: String = shared[..count]
            .iter()
            .rev()
            .map(|token| escape(token))
            .collect();
        let has_word = shared[..count]
            .iter()
            .any(|token| token.starts_with(char::is_alphabetic));
        let cost = if has_word { 0.05 } else { 0.2 } + 0.03 * count as f64;
        lefts.push(match reversed.len() == texts.len() {
            true => (format!("{text}{gap}"), cost),
            false => (format!("^(?:.*{text}{gap})?"), cost),
        });
    }
    // A dash between spaces is not the hyphen in a word.
    if let [mark, " ", ..] = shared[..]
        && is_mark(mark)
        && reversed.len() == texts.len()
    {
        lefts.push((format!(" {}{gap}", escape(mark)), 0.2));
    }
    let marks = shared
        .first()
        .copied()
        .filter(|token| is_mark(token))
        .into_iter()
        .chain(is_spaced.then_some(" "));
    for mark in marks {
        let gap = if mark == " " { "" } else { gap };
        lefts.push((format!(".*{}{gap}", escape(mark)), 0.35));
        match samples[0].text[..samples[0].span.start]
            .matches(mark)
            .count()
        {
            1 if mark == " " => lefts.push((r"^\S+ ".into(), 0.35)),
            count @ 2..=8 => lefts.push((
                format!("^(?:{}*{}){{{count}}}{gap}", other_than(mark), escape(mark)),
                0.5,
            )),
            _ => {}
        }
    }
    lefts
}

/// The values' form, if they have one.
fn forms(samples: &[Sample<'_>]) -> Vec<(String, f64)> {
    let mut forms = vec![
        (r"\d+".to_owned(), 0.2),
        (r"\d[\d.,]*\d|\d".to_owned(), 0.25),
        (r"\S+".to_owned(), 0.15),
        (r"[\w-]+".to_owned(), 0.3),
    ];
    for (counts_digits, cost) in [(false, 0.3), (true, 0.45)] {
        let form = |sample: &Sample<'_>| {
            let class = |token: &str| match token.chars().next() {
                Some('0'..='9') if counts_digits => format!(r"\d{{{}}}", token.len()),
                Some(c) if c.is_alphabetic() => if token.is_ascii() {
                    "[A-Za-z]+"
                } else {
                    r"\p{L}+"
                }
                .to_owned(),
                _ => escape(token),
            };
            let tokens = tokens(&sample.text[sample.span.clone()]);
            (tokens.len() <= 12).then(|| tokens.into_iter().map(class).collect::<String>())
        };
        let own = form(&samples[0]).filter(|first| {
            samples
                .iter()
                .all(|sample| form(sample).as_ref() == Some(first))
        });
        forms.extend(own.map(|own| (own, cost)));
    }
    forms
}

/// The value in its group, and what may stand after it.
fn rights(samples: &[Sample<'_>]) -> Vec<(String, f64)> {
    let after = |sample: &Sample<'_>| sample.text[sample.span.end..].trim_start().to_owned();
    let texts: Vec<String> = samples.iter().map(after).collect();
    let afters: Vec<Vec<&str>> = texts
        .iter()
        .filter(|text| !text.is_empty())
        .map(|text| tokens(&text[..text.floor_char_boundary(CONTEXT)]))
        .collect();
    let shared = shared(&afters);
    let is_spaced = samples
        .iter()
        .any(|sample| sample.text[sample.span.end..].starts_with(' '));
    let gap = if is_spaced { " " } else { "" };
    let forms = forms(samples);
    let mut rights = vec![("(.+)".to_owned(), 0.0)];
    rights.extend(forms.iter().flat_map(|(form, cost)| {
        [
            (format!("({form})"), *cost),
            (format!("({form})$"), cost + 0.05),
        ]
    }));
    for count in (1..=shared.len().min(4)).filter(|&count| shared[count - 1] != " ") {
        let text: String = gap.to_owned()
            + &shared[..count]
                .iter()
                .map(|token| escape(token))
                .collect::<String>();
        let cost = 0.03 * count as f64;
        rights.extend([
            (format!("(.+?){text}"), cost + 0.05),
            (format!("(.+){text}"), cost + 0.15),
            (format!("(.+?)(?:{text}|$)"), cost + 0.1),
        ]);
        rights.extend(
            forms
                .iter()
                .filter(|_| count <= 2)
                .map(|(form, own)| (format!("({form}){text}"), own + cost - 0.1)),
        );
    }
    if let Some(mark) = shared.first().filter(|token| is_mark(token)) {
        rights.push((format!("({}+)", other_than(mark)), 0.07));
        if let count @ 1..=4 = samples[0].text[samples[0].span.clone()]
            .matches(mark)
            .count()
        {
            rights.push((
                format!(
                    "((?:{0}*{1}){{{count}}}{0}+)",
                    other_than(mark),
                    escape(mark)
                ),
                0.4,
            ));
        }
    }
    rights
}

/// Regexes with their costs, the cheapest first.
fn candidates(samples: &[Sample<'_>], is_list: bool) -> Vec<(String, f64)> {
    if samples.is_empty() {
        return Vec::new();
    }
    let (lefts, rights) = (lefts(samples), rights(samples));
    let pairs = lefts
        .iter()
        .flat_map(|left| rights.iter().map(move |right| (left, right)));
    let mut candidates: Vec<(String, f64)> = pairs
        .map(|(left, right)| (format!("{}{}", left.0, right.0), left.1 + right.1))
        .collect();
    if is_list {
        let firsts: Vec<Sample<'_>> = samples
            .chunk_by(|a, b| std::ptr::eq(a.text, b.text))
            .map(|group| group[0].clone())
            .collect();
        let next = |sample: &Sample<'_>| {
            sample.text[sample.span.end..]
                .trim_start()
                .chars()
                .next()
                .filter(|c| !c.is_alphanumeric())
        };
        for mark in samples.iter().filter_map(next).take(1).map(String::from) {
            let item = format!("({}+)", other_than(&mark));
            candidates.extend(
                self::lefts(&firsts).into_iter().map(|(left, cost)| {
                    (format!("(?:{left}|{}){item}", escape(&mark)), cost + 0.1)
                }),
            );
            candidates.push((item, 0.0));
        }
    }
    candidates.sort_by(|a, b| a.1.total_cmp(&b.1));
    candidates
}
