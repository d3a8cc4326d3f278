//! What a field's copied values have in common, wherever they stand.

use std::{collections::BTreeSet, ops::Range};

use regex::Regex;

/// The most forms of a number or code that are searched for.
const MAX_FORMS: usize = 50;

pub(super) struct Shape {
    /// `@` or `://`, if every value has it.
    sign: Option<&'static str>,
    /// Whether some value has an `@`, and some has white space.
    at_sign: bool,
    spaces: bool,
    all_have_letters: bool,
    fewest_digits: usize,
    punctuation: BTreeSet<char>,
    looks: BTreeSet<Look>,
    /// Finds strings of the same form, for values that their form alone gives away.
    form: Option<Regex>,
    pub longest: usize,
}

/// Whether a value has digits, has letters, and starts in lower case.
type Look = [bool; 3];

fn look(value: &str) -> Look {
    [
        value.contains(char::is_numeric),
        value.contains(char::is_alphabetic),
        value.starts_with(char::is_lowercase),
    ]
}

fn digits(value: &str) -> usize {
    value.chars().filter(|c| c.is_numeric()).count()
}

fn is_punctuation(character: &char) -> bool {
    !character.is_alphanumeric() && !character.is_whitespace()
}

/// Whether a value could start or end at `offset` without splitting a word.
pub(super) fn is_word_edge(text: &str, offset: usize) -> bool {
    !(text[..offset].ends_with(char::is_alphanumeric)
        && text[offset..].starts_with(char::is_alphanumeric))
}

impl Shape {
    pub fn of(values: &[&str]) -> Self {
        let sign = ["://", "@"]
            .into_iter()
            .find(|sign| values.iter().all(|value| value.contains(sign)));
        let fewest_digits = values.iter().map(|value| digits(value)).min().unwrap_or(0);
        let form = match sign {
            Some("@") => Some(r"\w[\w.+'-]*@[\w.-]*\w".to_owned()),
            Some(_) => Some(r#"[a-z]+://[^\s"'<>]*[\w/]"#.to_owned()),
            None if fewest_digits > 0 => {
                let mut forms = Vec::from_iter(
                    values
                        .iter()
                        .map(|value| form(value))
                        .collect::<BTreeSet<_>>(),
                );
                forms.truncate(MAX_FORMS);
                forms.sort_by_key(|form| std::cmp::Reverse(form.len()));
                Some(forms.join("|"))
            }
            None => None,
        };
        Self {
            sign,
            at_sign: values.iter().any(|value| value.contains('@')),
            spaces: values
                .iter()
                .any(|value| value.contains(char::is_whitespace)),
            all_have_letters: values
                .iter()
                .all(|value| value.contains(char::is_alphabetic)),
            fewest_digits,
            // Names hold the first four as a matter of course.
            punctuation: "-'’."
                .chars()
                .chain(values.iter().flat_map(|value| value.chars()))
                .filter(is_punctuation)
                .collect(),
            looks: values.iter().map(|value| look(value)).collect(),
            form: form.and_then(|form| Regex::new(&form).ok()),
            longest: 3 * values.iter().map(|value| value.len()).max().unwrap_or(0) + 24,
        }
    }

    /// Whether the form alone suggests a value, as for a phone number and not for a name.
    pub fn is_distinctive(&self) -> bool {
        self.form.is_some()
    }

    pub fn is_address(&self) -> bool {
        self.sign.is_some()
    }

    /// Whether `text` could be a value at all.
    pub fn admits(&self, text: &str) -> bool {
        if let Some(sign) = self.sign {
            return text.contains(sign) && (self.spaces || !text.contains(char::is_whitespace));
        }
        let digits_needed = if self.fewest_digits > 5 {
            self.fewest_digits.div_ceil(2)
        } else {
            self.fewest_digits.min(1)
        };
        text.len() <= self.longest
            && text.contains(char::is_alphanumeric)
            && (self.at_sign || !text.contains('@'))
            && (!self.all_have_letters || text.contains(char::is_alphabetic))
            && digits(text) >= digits_needed
    }

    pub fn has_usual_look(&self, text: &str) -> bool {
        self.is_address() || self.looks.contains(&look(text))
    }

    pub fn has_usual_punctuation(&self, text: &str) -> bool {
        text.chars()
            .filter(is_punctuation)
            .all(|mark| self.punctuation.contains(&mark))
    }

    /// The strings in `text` that have the form of a copied value.
    pub fn look_alikes<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let found = self
            .form
            .iter()
            .flat_map(|form| form.find_iter(text))
            .map(|found| found.range());
        found.filter(|span| is_word_edge(text, span.start) && is_word_edge(text, span.end))
    }
}

/// A regex for the value with other digits and letters.
fn form(value: &str) -> String {
    let part = |character: char| match character {
        _ if character.is_numeric() => "[0-9]+".to_owned(),
        _ if character.is_alphabetic() => r"\pL+".to_owned(),
        _ if character.is_whitespace() => r"\s".to_owned(),
        _ => regex::escape(character.encode_utf8(&mut [0; 4])),
    };
    let mut parts: Vec<String> = value.chars().take(100).map(part).collect();
    parts.dedup_by(|later, earlier| later == earlier && later.ends_with('+') && later.len() > 2);
    parts.concat()
}
