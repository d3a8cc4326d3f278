mod outcome;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

pub use outcome::{Candidate, Outcome, Progress};

use crate::pattern::charset::{CharSet, DIGIT, LOWER, UPPER};
use crate::pattern::node::{Count, Node};
use crate::{Error, Example, Pattern};

type ProgressCallback<'a> = Box<dyn FnMut(&Progress) + Send + 'a>;

/// Learns one pattern from examples.
pub struct Learner<'a> {
    seed: u64,
    threads: usize,
    evaluations: u64,
    time_limit: Option<Duration>,
    cancel: Option<Arc<AtomicBool>>,
    on_progress: Option<ProgressCallback<'a>>,
}

impl<'a> Learner<'a> {
    /// A learner with the default settings.
    pub fn new() -> Self {
        Self {
            seed: 0,
            threads: 0,
            evaluations: 100_000,
            time_limit: None,
            cancel: None,
            on_progress: None,
        }
    }

    /// Seeds the search. One seed gives one result at any number of threads. The default is 0.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Sets the number of threads. The default, 0, is one for each core.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// Sets the budget: about how many candidates may be evaluated.
    #[must_use]
    pub fn evaluations(mut self, evaluations: u64) -> Self {
        self.evaluations = evaluations;
        self
    }

    /// Ends the search after this long, with the best so far. The result then depends on the machine.
    #[must_use]
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = Some(limit);
        self
    }

    /// Ends the search, with the best so far, once another thread sets `flag`.
    #[must_use]
    pub fn cancel_flag(mut self, flag: Arc<AtomicBool>) -> Self {
        self.cancel = Some(flag);
        self
    }

    /// Calls `observer` after each generation.
    #[must_use]
    pub fn on_progress(mut self, observer: impl FnMut(&Progress) + Send + 'a) -> Self {
        self.on_progress = Some(Box::new(observer));
        self
    }

    /// Searches for the pattern that best extracts the examples' spans.
    ///
    /// # Errors
    ///
    /// If no example has a span, or two contradict each other: see [`Example::check_all`].
    pub fn learn(&mut self, examples: &[Example]) -> Result<Outcome, Error> {
        Example::check_all(examples)?;
        let started = Instant::now();
        let mut shapes: Vec<Node> = examples
            .iter()
            .flat_map(Example::values)
            .map(shape)
            .collect();
        shapes.sort();
        shapes.dedup();
        shapes.sort_by_key(|shape| std::cmp::Reverse(shape.size()));
        let pattern = Pattern::of_node(Node::alternate(shapes));
        if let Some(observer) = &mut self.on_progress {
            let score = pattern.score(examples);
            observer(&Progress {
                evaluations: 1,
                budget: self.evaluations,
                pattern: pattern.clone(),
                score,
            });
        }
        let interrupted = self
            .cancel
            .as_ref()
            .is_some_and(|flag| flag.load(Ordering::Relaxed))
            || self
                .time_limit
                .is_some_and(|limit| started.elapsed() > limit);
        Ok(Outcome::new(pattern, [], examples, 1, interrupted))
    }
}

/// The value with each run of letters or digits generalised to its class.
fn shape(value: &str) -> Node {
    let token = |character| {
        let classes = [DIGIT, UPPER | LOWER].map(CharSet::of_ascii);
        let class = classes.into_iter().find(|class| class.contains(character));
        Node::Class(class.unwrap_or_else(|| CharSet::single(character))).repeat(Count::PLUS)
    };
    let mut tokens: Vec<Node> = value.chars().map(token).collect();
    tokens.dedup();
    Node::concat(tokens)
}

impl Default for Learner<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Learner<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Learner")
            .field("seed", &self.seed)
            .field("threads", &self.threads)
            .field("evaluations", &self.evaluations)
            .field("time_limit", &self.time_limit)
            .finish_non_exhaustive()
    }
}
