//! Finds a pattern's spans with bitmaps, without compiling it.

mod bitmap;
mod corpus;
pub(crate) mod judge;
mod plan;
mod store;
mod walk;

use std::ops::ControlFlow;

use fearless_simd::dispatch;

use bitmap::Pass;
pub use corpus::Corpus;
use corpus::NOWHERE;
use judge::{Judge, Verdict};
use plan::{Planner, Rest, Step};
use store::Store;
pub(crate) use walk::Match;
use walk::Walker;

use crate::pattern::node::Node;
use crate::{Pattern, Score, Span};

/// Tries many patterns on one [`Corpus`], far faster than compiling each.
///
/// It finds exactly the spans of [`Pattern::spans`]. It keeps a bit for each position and character
/// class, and works backwards through a pattern with vector instructions chosen at run time.
/// Patterns that end alike share their work through a cache of about 4 MB, so keep one evaluator
/// for each thread. The rare pattern that it cannot take, such as `\d{1000}` or a repeated group
/// that can match nothing, goes to the `regex` crate.
///
/// ```
/// use regex_evolve::{Corpus, Evaluator, Example, Pattern};
///
/// let corpus = Corpus::new(&[Example::from_values("room 12, floor 3", ["12"])?]);
/// let mut evaluator = Evaluator::new();
/// assert_eq!(evaluator.score(&corpus, &Pattern::parse(r"\d+")?).precision(), 0.5);
/// assert_eq!(evaluator.spans(&corpus, &Pattern::parse(r"room (\d+)")?), [(0, 5..7)]);
/// # Ok::<(), regex_evolve::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Evaluator {
    store: Store,
    steps: Vec<Step>,
    branches: Vec<Rest>,
}

impl Evaluator {
    /// An evaluator with an empty cache.
    pub fn new() -> Self {
        Self::default()
    }

    /// Every span that `pattern` extracts, in order: the example's index, and bytes of its text.
    pub fn spans(&mut self, corpus: &Corpus, pattern: &Pattern) -> Vec<(usize, Span)> {
        let mut spans = Vec::new();
        let scanned = self.scan(corpus, [pattern.node()], |found| {
            spans.push(corpus.locate(&found.value));
            ControlFlow::Continue(())
        });
        if scanned.is_none() {
            for (index, example) in corpus.examples().iter().enumerate() {
                spans.extend(pattern.spans(example.text()).map(|span| (index, span)));
            }
        }
        spans
    }

    /// The pattern's counts of exact spans, as [`Pattern::score`] gives them.
    pub fn score(&mut self, corpus: &Corpus, pattern: &Pattern) -> Score {
        self.score_within(corpus, pattern, usize::MAX)
            .unwrap_or_default()
    }

    /// The pattern's score, or `None` as soon as it has made more than `max_mistakes`.
    pub fn score_within(
        &mut self,
        corpus: &Corpus,
        pattern: &Pattern,
        max_mistakes: usize,
    ) -> Option<Score> {
        let mut judge = Judge::new(corpus);
        let (mut right, mut wrong) = (0, 0);
        let scanned = self.scan(corpus, [pattern.node()], |found| {
            match judge.verdict(&found.value) {
                Verdict::Right(_) => right += 1,
                Verdict::Wrong => wrong += 1,
                Verdict::Unknown => {}
            }
            if wrong + judge.passed() - right > max_mistakes {
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        });
        let score = match scanned {
            Some(_) => Score::new(right, right + wrong, corpus.marked().len()),
            None => pattern.score(corpus.examples()),
        };
        (score.mistakes() <= max_mistakes).then_some(score)
    }

    /// Reports each match of the alternation of `branches` whose span is not empty, until told to
    /// break. Gives `None`, having reported nothing, if the pattern is beyond the evaluator.
    pub(crate) fn scan<'a>(
        &mut self,
        corpus: &Corpus,
        branches: impl IntoIterator<Item = &'a Node>,
        report: impl FnMut(Match) -> ControlFlow<()>,
    ) -> Option<ControlFlow<()>> {
        let mut planner = Planner::new(corpus, &mut self.store, &mut self.steps);
        let mut starts = NOWHERE;
        self.branches.clear();
        for branch in branches {
            let rest = planner.pattern(branch)?;
            starts = planner.pass(Pass::Or, starts, rest.starts)?;
            self.branches.push(rest);
        }
        let walker = Walker::new(corpus, &self.store, &self.steps, &self.branches, starts);
        Some(dispatch!(self.store.level(), _simd => walker.run(report)))
    }
}
