use crate::{Example, Mistake, Pattern, Score};

/// A pattern with its score on the examples that it was learned from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    pattern: Pattern,
    score: Score,
}

impl Candidate {
    /// The regex, ready to apply to text or to print in a dialect.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// Its counts of exact spans on the examples.
    pub fn score(&self) -> Score {
        self.score
    }
}

/// What a search found: the best pattern, the runners-up, and the spans that are still wrong.
///
/// ```
/// use regex_evolve::{Example, Learner};
///
/// let examples = [Example::from_values("id=1041 size=77", ["1041"])?];
/// let outcome = Learner::new().learn(&examples)?;
/// assert_eq!(outcome.score().f1(), 1.0);
/// for other in outcome.runners_up() {
///     println!("{} has F1 {}", other.pattern(), other.score().f1());
/// }
/// # Ok::<(), regex_evolve::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Outcome {
    winner: Candidate,
    runners_up: Vec<Candidate>,
    mistakes: Vec<Mistake>,
    evaluations: u64,
    interrupted: bool,
}

impl Outcome {
    /// Scores the patterns with the `regex` crate, so that the figures are those a user will see.
    pub(crate) fn new(
        winner: Pattern,
        runners_up: impl IntoIterator<Item = Pattern>,
        examples: &[Example],
        evaluations: u64,
        interrupted: bool,
    ) -> Self {
        let scored = |pattern: Pattern| Candidate {
            score: pattern.score(examples),
            pattern,
        };
        Self {
            mistakes: winner.mistakes(examples),
            winner: scored(winner),
            runners_up: runners_up.into_iter().map(scored).collect(),
            evaluations,
            interrupted,
        }
    }

    /// The regex that the search expects to make the fewest mistakes on new text.
    pub fn pattern(&self) -> &Pattern {
        &self.winner.pattern
    }

    /// The best pattern's counts of exact spans on the examples.
    pub fn score(&self) -> Score {
        self.winner.score
    }

    /// Other good patterns, best first.
    pub fn runners_up(&self) -> &[Candidate] {
        &self.runners_up
    }

    /// What the best pattern still gets wrong.
    pub fn mistakes(&self) -> &[Mistake] {
        &self.mistakes
    }

    /// How many candidates the search evaluated.
    pub fn evaluations(&self) -> u64 {
        self.evaluations
    }

    /// Whether cancellation or the time limit cut the search short, leaving the best so far.
    pub fn was_interrupted(&self) -> bool {
        self.interrupted
    }
}

/// How far a search has come. With the default feature `serde`, it can be sent on as JSON.
///
/// ```
/// use regex_evolve::{Example, Learner};
///
/// let examples = [Example::from_values("id=1041 size=77", ["1041"])?];
/// Learner::new()
///     .on_progress(|now| println!("{} of {}: {}", now.evaluations(), now.budget(), now.pattern()))
///     .stop_when(|now| now.score().mistakes() == 0)
///     .learn(&examples)?;
/// # Ok::<(), regex_evolve::Error>(())
/// ```
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Progress {
    pub(crate) evaluations: u64,
    pub(crate) budget: u64,
    pub(crate) pattern: Pattern,
    pub(crate) score: Score,
}

impl Progress {
    /// How many candidates have been evaluated.
    pub fn evaluations(&self) -> u64 {
        self.evaluations
    }

    /// How many may be. A search that has stopped improving ends sooner.
    pub fn budget(&self) -> u64 {
        self.budget
    }

    /// The best pattern so far.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// That pattern's counts of exact spans on the examples that the search reads.
    pub fn score(&self) -> Score {
        self.score
    }
}
