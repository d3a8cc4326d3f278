use std::iter::Sum;
use std::ops::{Add, AddAssign};

use crate::{Example, Span};

/// Counts of exact spans, and the measures made of them. Adding scores pools their counts.
///
/// Where nothing was wanted and nothing found, every measure is perfect. Otherwise a ratio with
/// nothing below the line is 0.
///
/// ```
/// let score = regex_evolve::Score::new(3, 4, 6);
/// assert_eq!((score.precision(), score.recall(), score.f1()), (0.75, 0.5, 0.6));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "Counts"))]
pub struct Score {
    correct: usize,
    found: usize,
    wanted: usize,
}

/// A score as it was read, before [`Score::new`] has capped it.
#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
struct Counts {
    correct: usize,
    found: usize,
    wanted: usize,
}

#[cfg(feature = "serde")]
impl From<Counts> for Score {
    fn from(counts: Counts) -> Self {
        Self::new(counts.correct, counts.found, counts.wanted)
    }
}

impl Score {
    /// The score of finding `found` spans where `wanted` were marked, `correct` of them exactly.
    ///
    /// `correct` is capped at the smaller of the other two.
    pub fn new(correct: usize, found: usize, wanted: usize) -> Self {
        Self {
            correct: correct.min(found).min(wanted),
            found,
            wanted,
        }
    }

    /// Scores the distinct spans `found` in an example's text. Those in its unknown parts do not count.
    pub fn of(example: &Example, found: impl IntoIterator<Item = Span>) -> Self {
        let (mut correct, mut judged) = (0, 0);
        for right in found.into_iter().filter_map(|span| example.is_right(&span)) {
            correct += usize::from(right);
            judged += 1;
        }
        Self::new(correct, judged, example.spans().len())
    }

    /// How many spans were both found and wanted.
    pub fn correct(&self) -> usize {
        self.correct
    }

    /// How many spans were found.
    pub fn found(&self) -> usize {
        self.found
    }

    /// How many spans were wanted.
    pub fn wanted(&self) -> usize {
        self.wanted
    }

    /// How many spans were missed, plus how many were found and not wanted.
    pub fn mistakes(&self) -> usize {
        self.found + self.wanted - 2 * self.correct
    }

    /// The share of found spans that were wanted.
    pub fn precision(&self) -> f64 {
        self.ratio(self.correct as f64, self.found as f64)
    }

    /// The share of wanted spans that were found.
    pub fn recall(&self) -> f64 {
        self.ratio(self.correct as f64, self.wanted as f64)
    }

    /// The F-measure: the harmonic mean of precision and recall.
    pub fn f1(&self) -> f64 {
        self.f_beta(1.0)
    }

    /// The F-measure that counts recall `beta` times as much as precision.
    pub fn f_beta(&self, beta: f64) -> f64 {
        let weight = beta * beta;
        self.ratio(
            (1.0 + weight) * self.correct as f64,
            weight * self.wanted as f64 + self.found as f64,
        )
    }

    /// Van Rijsbergen's E-measure, 1 − F-beta: lower is better.
    pub fn e_measure(&self, beta: f64) -> f64 {
        1.0 - self.f_beta(beta)
    }

    fn ratio(&self, above: f64, below: f64) -> f64 {
        if self.found == 0 && self.wanted == 0 {
            1.0
        } else if self.correct == 0 {
            0.0
        } else {
            above / below
        }
    }
}

impl Add for Score {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            correct: self.correct + other.correct,
            found: self.found + other.found,
            wanted: self.wanted + other.wanted,
        }
    }
}

impl AddAssign for Score {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Score {
    fn sum<I: Iterator<Item = Self>>(scores: I) -> Self {
        scores.fold(Self::default(), Add::add)
    }
}

/// The two ways to be wrong about a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum MistakeKind {
    /// The span is marked and was not extracted.
    Missed,
    /// The span was extracted and is not marked.
    Spurious,
}

/// A span of an example that a pattern gets wrong.
///
/// ```
/// use regex_evolve::{Example, Pattern};
///
/// let examples = [Example::from_values("Tel: 555-0134, Fax: 555-0199", ["555-0134"])?];
/// // It takes the fax number too.
/// assert_eq!(Pattern::parse(r"\d+-\d+")?.mistakes(&examples).len(), 1);
/// # Ok::<(), regex_evolve::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    example: usize,
    span: Span,
    kind: MistakeKind,
}

impl Mistake {
    /// The mistakes among the ordered spans `found` in the example at `index`, in the text's order.
    pub(crate) fn among(index: usize, example: &Example, found: &[Span]) -> Vec<Self> {
        let is_found = |span: &Span| {
            found
                .binary_search_by_key(&(span.start, span.end), |span| (span.start, span.end))
                .is_ok()
        };
        let missed = example.spans().iter().filter(|span| !is_found(span));
        let spurious = found
            .iter()
            .filter(|span| example.is_right(span) == Some(false));
        let mut mistakes: Vec<Self> = missed
            .map(|span| (span, MistakeKind::Missed))
            .chain(spurious.map(|span| (span, MistakeKind::Spurious)))
            .map(|(span, kind)| Self {
                example: index,
                span: span.clone(),
                kind,
            })
            .collect();
        mistakes.sort_by_key(|mistake| (mistake.span.start, mistake.kind));
        mistakes
    }

    /// The example's index in the list that was scored.
    pub fn example(&self) -> usize {
        self.example
    }

    /// Where the mistake is in that example's text.
    pub fn span(&self) -> Span {
        self.span.clone()
    }

    /// Whether the span was missed or should not have been extracted.
    pub fn kind(&self) -> MistakeKind {
        self.kind
    }
}
