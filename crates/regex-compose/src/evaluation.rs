//! How well a field does on examples, and where it goes wrong.

use std::collections::HashSet;

use regex_evolve::{Example, MistakeKind, Pattern, Score, Span};
use serde::{Deserialize, Serialize};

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
    pub(crate) fn new(verdict: Verdict, line: Option<usize>, text: &str, span: &Span) -> Self {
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

    /// The text that was extracted or missed.
    pub fn value(&self) -> &str {
        &self.value
    }

    /// Up to 40 characters after the span.
    pub fn after(&self) -> &str {
        &self.after
    }
}

/// A field's counts of exact spans, with its mistakes and a few of its correct matches.
///
/// ```
/// use regex_compose::{Annotations, Field, Matcher, View, Wrapper};
///
/// let wrapper = Wrapper::new([Field::new("room", Matcher::new(r"\d+", View::Text)?)])?;
/// let marked = Annotations::from_doccano(r#"{"text": "Room 12, floor 3", "label": [[5, 7, "room"]]}"#)?;
/// let (_field, evaluation) = &wrapper.evaluate(&marked)?[0];
/// assert_eq!(evaluation.score().precision(), 0.5);
/// assert_eq!(evaluation.mistakes().next().unwrap().value(), "3");
/// # Ok::<(), regex_compose::Error>(())
/// ```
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
    pub(crate) fn compare<K: Eq + std::hash::Hash, T>(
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
