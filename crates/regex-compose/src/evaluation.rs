//! How well a field does on examples, and where it goes wrong.

use std::collections::HashSet;

use regex_evolve::{Example, MistakeKind, Pattern, Score, Span};
use serde::{Deserialize, Serialize};

use crate::{Annotations, CopiedValue, Document, Error, Wrapper};

/// Characters shown on each side of a value.
const CONTEXT: usize = 40;
const CORRECT_SHOWN: usize = 5;
const MISTAKES_KEPT: usize = 20;

/// What a pattern did with a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// It was wanted and extracted.
    Correct,
    /// It was wanted and not extracted.
    Missed,
    /// It was extracted and not wanted.
    Spurious,
}

/// A span of an example, with the text around it on its line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    verdict: Verdict,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    before: String,
    value: String,
    after: String,
}

impl Excerpt {
    fn new(verdict: Verdict, line: Option<usize>, text: &str, span: &Span) -> Self {
        let on_line = |character: &char| !matches!(character, '\n' | '\r');
        let before: Vec<char> = text[..span.start]
            .chars()
            .rev()
            .take(CONTEXT)
            .take_while(on_line)
            .collect();
        Self {
            verdict,
            line,
            before: before.into_iter().rev().collect(),
            value: text[span.clone()].to_owned(),
            after: text[span.end..]
                .chars()
                .take(CONTEXT)
                .take_while(on_line)
                .collect(),
        }
    }

    /// Whether the pattern was right here.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// The example's line in its file. A place on a page has none.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// Up to 40 characters before the span.
    pub fn before(&self) -> &str {
        &self.before
    }

    /// The span's text.
    pub fn value(&self) -> &str {
        &self.value
    }

    /// Up to 40 characters after the span.
    pub fn after(&self) -> &str {
        &self.after
    }
}

/// A field's counts of exact spans, with its mistakes and a few of its correct matches.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Evaluation {
    pub(crate) score: Score,
    pub(crate) excerpts: Vec<Excerpt>,
}

impl Evaluation {
    /// The counts, pooled over the examples.
    pub fn score(&self) -> Score {
        self.score
    }

    /// The mistakes and the first five correct matches.
    pub fn excerpts(&self) -> &[Excerpt] {
        &self.excerpts
    }

    /// The missed and the spurious spans.
    pub fn mistakes(&self) -> impl Iterator<Item = &Excerpt> {
        self.excerpts
            .iter()
            .filter(|excerpt| excerpt.verdict != Verdict::Correct)
    }

    /// The evaluation that a wrapper keeps of a learned pattern: it has the first mistakes only.
    pub(crate) fn of_training<'a>(
        runs: impl IntoIterator<Item = (&'a Pattern, &'a Example, Option<usize>)>,
    ) -> Self {
        let mut evaluation = Self::default();
        let mut mistakes = Vec::new();
        for (pattern, example, line) in runs {
            let text = example.text();
            let found: Vec<Span> = pattern.spans(text).collect();
            let score = Score::of(example, found.iter().cloned());
            let marked: HashSet<&Span> = example.spans().iter().collect();
            let correct = found.iter().filter(|span| marked.contains(span));
            let room = CORRECT_SHOWN - evaluation.excerpts.len();
            let shown = correct
                .take(room)
                .map(|span| Excerpt::new(Verdict::Correct, line, text, span));
            evaluation.excerpts.extend(shown);
            evaluation.score += score;
            if score.f1() < 1.0 && mistakes.len() < MISTAKES_KEPT {
                let wrong = pattern.mistakes(std::slice::from_ref(example));
                mistakes.extend(
                    wrong
                        .iter()
                        .take(MISTAKES_KEPT - mistakes.len())
                        .map(|mistake| {
                            let missed = mistake.kind() == MistakeKind::Missed;
                            let verdict = if missed {
                                Verdict::Missed
                            } else {
                                Verdict::Spurious
                            };
                            Excerpt::new(verdict, line, text, &mistake.span())
                        }),
                );
            }
        }
        evaluation.excerpts.append(&mut mistakes);
        evaluation
    }

    /// Adds one document's distinct findings, each a key to compare by and what to show of it.
    fn compare<K: Eq + std::hash::Hash, T>(
        &mut self,
        found: &[(K, T)],
        wanted: &[(K, T)],
        excerpt: impl Fn(Verdict, &(K, T)) -> Excerpt,
    ) {
        let [is_found, is_wanted] =
            [found, wanted].map(|items| items.iter().map(|(key, _)| key).collect::<HashSet<_>>());
        let mut correct = 0;
        for item in wanted {
            if is_found.contains(&item.0) {
                correct += 1;
                if self.score.correct() + correct <= CORRECT_SHOWN {
                    self.excerpts.push(excerpt(Verdict::Correct, item));
                }
            } else {
                self.excerpts.push(excerpt(Verdict::Missed, item));
            }
        }
        let spurious = found.iter().filter(|(key, _)| !is_wanted.contains(key));
        self.excerpts
            .extend(spurious.map(|item| excerpt(Verdict::Spurious, item)));
        self.score += Score::new(correct, found.len(), wanted.len());
    }
}

impl Wrapper {
    /// Scores each field against the label of its name, and returns the names with the results.
    ///
    /// Fields with no such label are left out. A wrapper whose only field has none, such as a
    /// composition, is scored against the spans of all labels.
    ///
    /// # Errors
    ///
    /// [`Error::Fields`] if no field can be scored.
    pub fn evaluate(&self, examples: &Annotations) -> Result<Vec<(&str, Evaluation)>, Error> {
        let mut results = Vec::new();
        for field in self.fields() {
            let documents: Vec<(&str, Vec<Span>)> =
                match examples.labels().find(|(label, _)| *label == field.name()) {
                    Some((_, own)) => own
                        .iter()
                        .map(|each| (each.text(), each.spans().to_vec()))
                        .collect(),
                    None if self.fields().len() == 1 => examples.documents().collect(),
                    None => continue,
                };
            let mut evaluation = Evaluation::default();
            for ((text, wanted), &line) in documents.into_iter().zip(examples.lines()) {
                let found: Vec<_> = field
                    .matcher()
                    .pattern()
                    .spans(text)
                    .map(|span| (span, ()))
                    .collect();
                let wanted: Vec<_> = wanted.into_iter().map(|span| (span, ())).collect();
                evaluation.compare(&found, &wanted, |verdict, (span, ())| {
                    Excerpt::new(verdict, Some(line), text, span)
                });
            }
            results.push((field.name(), evaluation));
        }
        self.unless_empty(results, examples.labels().map(|(label, _)| label))
    }

    /// Scores each field by the distinct values that it finds on each page, where `values` lists
    /// all that the page holds. Fields that `values` never names are left out.
    ///
    /// # Errors
    ///
    /// [`Error::Fields`] if no field can be scored.
    pub fn evaluate_on_pages(
        &self,
        pages: &[Document<'_>],
        values: &[CopiedValue],
    ) -> Result<Vec<(&str, Evaluation)>, Error> {
        let mut evaluations = vec![Evaluation::default(); self.fields().len()];
        let mut by_page = vec![Vec::new(); pages.len()];
        for value in values {
            by_page
                .get_mut(value.page)
                .ok_or_else(|| value.not_on_page(None))?
                .push(value);
        }
        for (page, values) in pages.iter().zip(by_page) {
            let extraction = self.extract(page);
            for ((name, found), evaluation) in extraction.fields().zip(&mut evaluations) {
                let wanted = values.iter().filter(|value| value.field == name);
                let wanted = distinct(wanted.map(|value| (value.text.as_str(), value.line)));
                let found = distinct(found.into_iter().map(|text| (text, None)));
                evaluation.compare(&found, &wanted, |verdict, (text, line)| {
                    Excerpt::new(verdict, *line, text, &(0..text.len()))
                });
            }
        }
        let names = self.fields().iter().map(|field| field.name());
        let is_named = |name: &str| values.iter().any(|value| value.field == name);
        let results = names
            .zip(evaluations)
            .filter(|(name, _)| is_named(name))
            .collect();
        self.unless_empty(results, values.iter().map(|value| value.field.as_str()))
    }

    fn unless_empty<'a, T>(
        &self,
        results: Vec<T>,
        labels: impl Iterator<Item = &'a str>,
    ) -> Result<Vec<T>, Error> {
        if !results.is_empty() {
            return Ok(results);
        }
        let labels: Vec<_> = distinct(labels.map(|label| (label, ())))
            .into_iter()
            .map(|(label, ())| label)
            .collect();
        let fields: Vec<_> = self.fields().iter().map(|field| field.name()).collect();
        Err(Error::Fields(format!(
            "none of the labels ({}) names a field of the wrapper ({})",
            labels.join(", "),
            fields.join(", ")
        )))
    }
}

fn distinct<'a, T>(items: impl Iterator<Item = (&'a str, T)>) -> Vec<(&'a str, T)> {
    let mut seen = HashSet::new();
    items.filter(|(text, _)| seen.insert(*text)).collect()
}
