//! The named facts about a form that the judge weighs.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::{Field, FieldKind, Form, Method};

/// Fields past this many add nothing that the first ones do not say.
const MAX_FIELDS: usize = 100;

/// Every word of `concepts.txt`, and the concept of each.
static CONCEPTS: LazyLock<(AhoCorasick, Vec<&str>)> = LazyLock::new(|| {
    let lines = include_str!("concepts.txt").lines();
    let lines = lines.filter(|line| !line.starts_with('#'));
    let (words, concepts): (Vec<String>, Vec<&str>) = (lines.filter_map(|l| l.split_once(": ")))
        .flat_map(|(concept, words)| {
            words
                .split(' ')
                .map(move |w| (w.replace('_', " "), concept))
        })
        .unzip();
    let matcher = AhoCorasick::new(words).expect("a few hundred short words fit an automaton");
    (matcher, concepts)
});

/// Lower-case words between single spaces, with `camelCase` taken apart.
pub(super) fn words(text: &str) -> String {
    let mut words = String::from(" ");
    let mut after_lower = false;
    for c in text.chars().take(2_000) {
        let is_letter = c.is_alphabetic() || (!c.is_ascii() && !c.is_whitespace() && is_mark(c));
        if (!is_letter || (after_lower && c.is_uppercase())) && !words.ends_with(' ') {
            words.push(' ');
        }
        if is_letter {
            words.extend(c.to_lowercase());
        }
        after_lower = c.is_lowercase();
    }
    words + " "
}

/// The vowel and tone marks of Indic scripts and Thai, which belong to their words.
fn is_mark(c: char) -> bool {
    ('\u{900}'..='\u{e7f}').contains(&c)
}

/// The concepts that a text mentions.
pub(super) fn concepts(text: &str) -> BTreeSet<&'static str> {
    let words = words(text).replace("research", " ");
    let (matcher, concepts) = &*CONCEPTS;
    let matches = matcher.find_overlapping_iter(&words);
    matches.map(|found| concepts[found.pattern()]).collect()
}

impl Field {
    /// Whether a user types a line into it.
    pub(super) fn takes_text(&self) -> bool {
        use FieldKind::*;
        matches!(self.kind, Text | Search | Email | Phone | Formatted)
    }

    pub(super) fn is_button(&self) -> bool {
        self.submits() || self.kind == FieldKind::Button
    }

    /// All that the page says about the field.
    pub(super) fn description(&self) -> String {
        [&*self.name, &self.label, &self.placeholder, &self.hints].join(" ")
    }
}

impl Form {
    /// The action without its host, which names the site and not the form.
    pub(super) fn action_words(&self) -> &str {
        let action = self.written_action.as_str();
        match action.split_once("//") {
            Some((scheme, rest)) if !scheme.contains(['/', '?']) => {
                let is_own_host =
                    concepts(rest.split('.').next().unwrap_or_default()).contains("search");
                if is_own_host {
                    rest
                } else {
                    rest.find('/').map_or("", |path| &rest[path..])
                }
            }
            _ => action,
        }
    }

    /// The facts that a [`FormJudge`](crate::FormJudge) weighs, such as `button:search` and
    /// `count password=1`. Their names may change between versions.
    pub fn evidence(&self) -> BTreeSet<String> {
        let mut facts = Facts::default();
        facts.note("always".to_owned());
        facts.read("action", self.action_words(), true);
        facts.read("form", &self.hints, true);
        facts.read("text", &self.text, false);
        for field in self.fields.iter().take(MAX_FIELDS) {
            facts.read_field(field);
        }
        facts.count(self);
        facts.0
    }
}

#[derive(Default)]
struct Facts(BTreeSet<String>);

impl Facts {
    fn note(&mut self, fact: String) {
        self.0.insert(fact);
    }

    /// Notes the concepts in a text and, where it is short and telling, its very words.
    fn read(&mut self, place: &str, text: &str, with_words: bool) {
        let mut concepts = concepts(text);
        if place != "text" && concepts.contains("search") {
            // In "Search contacts by e-mail", the other words only say what is searched.
            concepts.retain(|concept| !matches!(*concept, "email" | "message" | "phone" | "user"));
        }
        for concept in concepts {
            self.note(format!("{place}:{concept}"));
            if !matches!(place, "text" | "option" | "hidden") {
                self.note(format!("main:{concept}"));
            }
            self.note(format!("any:{concept}"));
        }
        if with_words {
            for word in words(text).split_whitespace().take(20) {
                self.note(format!("{place} '{word}'"));
            }
        }
    }

    fn read_field(&mut self, field: &Field) {
        match field.kind {
            FieldKind::Search => {
                self.read("name", &field.name, true);
                self.read("input", &format!("search {}", field.description()), false);
            }
            _ if field.takes_text() => {
                self.read("name", &field.name, true);
                self.read("input", &field.hints, false);
                self.read(
                    "prompt",
                    &format!("{} {}", field.placeholder, field.value),
                    false,
                );
                self.read("label", &field.label, false);
                if field.placeholder.contains('@') || field.value.contains('@') {
                    self.read("prompt", "email", false);
                }
            }
            _ if field.is_button() => {
                self.read(
                    "caption",
                    &format!("{} {}", field.label, field.placeholder),
                    true,
                );
                self.read("button", &format!("{} {}", field.name, field.hints), false);
            }
            FieldKind::Hidden => {
                // A long value is a token or an address to return to, and says nothing.
                let value = if field.value.len() <= 30 {
                    &field.value
                } else {
                    ""
                };
                self.read("hidden", &format!("{} {value}", field.name), true);
            }
            FieldKind::Select | FieldKind::Checkbox | FieldKind::Radio => {
                self.read("choice", &field.description(), false);
                if let Some(first) = field.choices.first() {
                    self.read("option", &first.label, false);
                }
                if field
                    .choices
                    .iter()
                    .any(|choice| choice.value.contains('/'))
                {
                    self.note("options are addresses".to_owned());
                }
            }
            _ => self.read("area", &field.description(), false),
        }
    }

    fn count(&mut self, form: &Form) {
        use FieldKind::*;
        let count = |kinds: &[FieldKind]| {
            form.fields
                .iter()
                .filter(|f| kinds.contains(&f.kind))
                .count()
        };
        let method = if form.method() == Method::Post {
            "post"
        } else {
            "get"
        };
        self.note(format!("method {method}"));
        let lines = count(&[Text, Search, Email, Phone, Formatted]);
        let groups = [
            ("line", lines, 4),
            ("search", count(&[Search]), 1),
            ("email", count(&[Email]), 1),
            ("password", count(&[Password]), 2),
            ("file", count(&[File]), 1),
            ("textarea", count(&[TextArea]), 1),
            ("select", count(&[Select]), 3),
            ("radio", count(&[Radio]), 1),
            ("checkbox", count(&[Checkbox]), 3),
            ("button", count(&[Submit, Image, Button]), 2),
        ];
        for (name, count, most) in groups {
            self.note(format!("count {name}={}", count.min(most)));
        }
        let choices = count(&[Select, Radio, Checkbox]);
        if lines == 0 && count(&[Password, TextArea, File]) == 0 {
            self.note(format!("only choices={}", choices.min(2)));
        }
        let is_personal = |fact: &str| self.0.contains(&format!("main:{fact}"));
        let is_personal = count(&[Password, TextArea, Email, File]) > 0
            || ["email", "phone"].into_iter().any(is_personal);
        if !is_personal {
            self.note(format!("impersonal {method} lines={}", lines.min(2)));
            self.note(format!("impersonal lines={}", lines.min(2)));
            if self.0.contains("any:search") || self.0.contains("name:query") {
                self.note("impersonal search".to_owned());
            }
        }
    }
}
