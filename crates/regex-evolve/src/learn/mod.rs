mod custom;
mod ladder;
mod outcome;
mod run;
mod settings;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ga_core::{EvolutionBuilder, Genome};

pub use outcome::{Candidate, Outcome, Progress};
pub(crate) use run::Run;
use settings::{Callbacks, Settings};

use crate::search::Search;
use crate::{Alphabet, Error, Example, Pattern, PatternFitness};

const DEFAULT_EVALUATIONS: u64 = 100_000;

/// Learns one pattern from examples.
///
/// It looks for the pattern that should make the fewest mistakes on new text, so it prefers a
/// short, general pattern that gets an odd example wrong to a long one that memorises it.
///
/// ```
/// use regex_evolve::{Example, Learner};
///
/// let examples = [
///     Example::from_values("Order 1041 left on 2024-03-09", ["2024-03-09"])?,
///     Example::from_values("2023-11-30: order 77-12 was returned", ["2023-11-30"])?,
/// ];
/// let outcome = Learner::new().seed(1).learn(&examples)?;
/// assert!(outcome.mistakes().is_empty());
/// assert!(outcome.pattern().values("Due 2025-01-17, room 12").eq(["2025-01-17"]));
/// # Ok::<(), regex_evolve::Error>(())
/// ```
pub struct Learner<'a> {
    settings: Settings,
    fitness: Option<Box<dyn PatternFitness + Send + 'a>>,
    callbacks: Callbacks<'a>,
}

impl<'a> Learner<'a> {
    /// A learner with the default settings.
    pub fn new() -> Self {
        let settings = Settings {
            seed: 0,
            threads: 0,
            evaluations: DEFAULT_EVALUATIONS,
            time_limit: None,
            cancel: None,
            alphabet: None,
            unmarked: Vec::new(),
            selects: true,
        };
        Self {
            settings,
            fitness: None,
            callbacks: Callbacks::default(),
        }
    }

    /// Seeds the search. One seed gives one result at any number of threads. The default is 0.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// Sets the number of threads. The default, 0, is one for each core.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.settings.threads = threads;
        self
    }

    /// Sets the budget: about how many candidates may be evaluated. The default is 100,000.
    #[must_use]
    pub fn evaluations(mut self, evaluations: u64) -> Self {
        self.settings.evaluations = evaluations;
        self
    }

    /// Ends the search after this long, with the best so far. The result then depends on the machine.
    #[must_use]
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.settings.time_limit = Some(limit);
        self
    }

    /// Ends the search, with the best so far, once another thread sets `flag`.
    #[must_use]
    pub fn cancel_flag(mut self, flag: Arc<AtomicBool>) -> Self {
        self.settings.cancel = Some(flag);
        self
    }

    /// Ends the search, with the best so far, after a generation for which `rule` holds.
    #[must_use]
    pub fn stop_when(mut self, rule: impl FnMut(&Progress) -> bool + Send + 'a) -> Self {
        self.callbacks.stop_when = Some(Box::new(rule));
        self
    }

    /// Calls `observer` after each generation.
    #[must_use]
    pub fn on_progress(mut self, observer: impl FnMut(&Progress) + Send + 'a) -> Self {
        self.callbacks.on_progress = Some(Box::new(observer));
        self
    }

    /// Offers the search atoms of your own, such as a list of months, beside those that it draws
    /// from the examples. Each counts as simple however long it is, so it is preferred where it fits.
    #[must_use]
    pub fn alphabet(mut self, alphabet: Alphabet) -> Self {
        self.settings.alphabet = Some(alphabet);
        self
    }

    /// Adds texts like the examples', in which nothing has been marked. They help most when the
    /// examples are few.
    ///
    /// Ten patterns are learned from the examples, and vote on what these texts hold. The last
    /// search learns from the examples and the votes: it takes in the values that many patterns find,
    /// and shuts out the look-alikes that one alone does. At most 128 KiB are read, drawn at random.
    /// Only [`learn`](Self::learn) uses them, and not for lists of whole strings.
    #[must_use]
    pub fn unmarked(mut self, texts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.settings
            .unmarked
            .extend(texts.into_iter().map(Into::into));
        self
    }

    /// Turns selection off, to measure what it adds. [`learn`](Self::learn) then varies candidates
    /// as before, but draws parents and survivors at random, and polishes the best that it has seen.
    #[must_use]
    pub fn without_selection(mut self) -> Self {
        self.settings.selects = false;
        self
    }

    /// Judges patterns by `fitness` instead of the F-measure.
    ///
    /// The default search still proposes alternatives by the marked spans that they find; `fitness`
    /// decides how they are combined and changed, and which pattern wins.
    #[must_use]
    pub fn fitness(mut self, fitness: impl PatternFitness + Send + 'a) -> Self {
        self.fitness = Some(Box::new(fitness));
        self
    }

    /// Searches for the pattern that best extracts the examples' spans.
    ///
    /// # Errors
    ///
    /// If no example has a span, or two contradict each other: see [`Example::check_all`].
    /// [`Error::NothingFound`] if a fitness of your own rejects every candidate.
    pub fn learn(&mut self, examples: &[Example]) -> Result<Outcome, Error> {
        Example::check_all(examples)?;
        let mut run = Run::new(&self.settings, &mut self.callbacks);
        let fitness = self
            .fitness
            .as_deref()
            .map(|fitness| fitness as &dyn PatternFitness);
        let alphabet = self.settings.alphabet.as_ref();
        let mut patterns = Search {
            run: &mut run,
            alphabet,
            fitness,
            unmarked: &self.settings.unmarked,
            selects: self.settings.selects,
        }
        .patterns(examples)?;
        if patterns.is_empty() && fitness.is_none() {
            patterns.extend(
                examples
                    .iter()
                    .flat_map(Example::values)
                    .next()
                    .map(Pattern::literal),
            );
        }
        outcome(patterns, examples, &run)
    }

    /// Searches with a genome of your own: `evolution` holds its islands and operators, and
    /// `decode` makes a pattern of it.
    ///
    /// The learner supplies the fitness, seed, threads, budget and callbacks; its alphabet plays no
    /// part. Patterns that [can match nothing](Pattern::can_match_empty) or are
    /// [ambiguous](Pattern::is_ambiguous) are rejected, and of two equally fit the smaller wins.
    ///
    /// ```
    /// use regex_evolve::ga_core::genome::{BitStrings, Bits};
    /// use regex_evolve::ga_core::{Evolution, Island, mutation::BitFlip};
    /// use regex_evolve::{Alphabet, Example, Learner, Pattern};
    ///
    /// // Each bit keeps or drops one atom.
    /// let alphabet = Alphabet::new(["#", r"\d+", "-", "[a-z]+", r"\d+"])?;
    /// let decode = |bits: &Bits| {
    ///     let atoms = alphabet.atoms().iter().zip(bits.iter());
    ///     Pattern::concat(atoms.filter(|(_, kept)| *kept).map(|(atom, _)| atom))
    /// };
    /// let island = Island::new(BitStrings::new(5)).mutation(BitFlip::new(0.2));
    ///
    /// let examples = [Example::from_values("see #12-345", ["12-345"])?];
    /// let mut learner = Learner::new().evaluations(500);
    /// let outcome = learner.learn_with(&examples, Evolution::builder().island(island), decode)?;
    /// assert_eq!(outcome.pattern(), &Pattern::parse(r"\d+-\d+")?);
    /// # Ok::<(), regex_evolve::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`learn`](Self::learn), and [`Error::Evolution`] if `evolution` has a bad setting.
    pub fn learn_with<G: Genome>(
        &mut self,
        examples: &[Example],
        evolution: EvolutionBuilder<G>,
        decode: impl Fn(&G) -> Pattern + Sync,
    ) -> Result<Outcome, Error> {
        Example::check_all(examples)?;
        let mut run = Run::new(&self.settings, &mut self.callbacks);
        let fitness = self
            .fitness
            .as_deref()
            .map(|fitness| fitness as &dyn PatternFitness);
        let patterns = custom::patterns(&mut run, examples, evolution, decode, fitness)?;
        outcome(patterns, examples, &run)
    }
}

fn outcome(patterns: Vec<Pattern>, examples: &[Example], run: &Run<'_>) -> Result<Outcome, Error> {
    let mut patterns = patterns.into_iter();
    let winner = patterns.next().ok_or(Error::NothingFound)?;
    Ok(Outcome::new(
        winner,
        patterns,
        examples,
        run.evaluations(),
        run.is_interrupted(),
    ))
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
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}
