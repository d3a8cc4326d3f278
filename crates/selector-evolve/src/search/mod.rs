//! The search: plain paths to start from, evolution, and a last climb to the nearest optimum.

mod fitness;
mod genes;
mod genome;
mod names;
mod vary;

use std::fmt;
use std::sync::Arc;

use ga_core::replacement::Generational;
use ga_core::{Evolution, Island, Random, Stop, StopReason};

pub use fitness::{Candidate, Fitness};

use crate::{Error, Evaluator, Marks, Matches, Selector};
use fitness::Regularity;
use genome::{Genome, Space};

const DEFAULT_EVALUATIONS: u64 = 8000;
const POPULATION: usize = 96;
/// A search ends after this many generations with nothing better.
const PATIENCE: u64 = 12;

type Observer<'a> = Box<dyn FnMut(&Outcome) + Send + 'a>;

/// Learns one selector from [`Marks`].
///
/// Of the selectors that fit, it prefers one that is short and would survive a redesign. It never
/// depends on a `<tbody>`, which not every parser inserts. One seed gives one result.
///
/// ```
/// use selector_evolve::ga_core::Stop;
/// use selector_evolve::{Learner, Marks, Tree};
///
/// let page = Tree::parse("<h2>Sale</h2><p><b class='css-81x7k2 price'>£4</b> <b>new</b></p>");
/// let price = page.elements().find(|price| price.text() == "£4").unwrap();
///
/// let mut learner = Learner::new()
///     .seed(7)
///     .stop(Stop::generations(5))
///     .on_progress(|best| println!("{:.2} {}", best.score(), best.selector()));
/// let outcome = learner.learn(&Marks::new(&page).want(price))?;
/// assert_eq!(outcome.selector().to_string(), ".price");
/// # Ok::<(), selector_evolve::Error>(())
/// ```
pub struct Learner<'a> {
    seed: u64,
    evaluations: u64,
    stop: Option<Stop>,
    observer: Option<Observer<'a>>,
}

/// The best selector of a search, or the best so far.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    selector: Selector,
    score: f64,
    evaluations: u64,
}

impl Outcome {
    /// The selector that scored lowest.
    pub fn selector(&self) -> &Selector {
        &self.selector
    }

    /// Takes the selector.
    pub fn into_selector(self) -> Selector {
        self.selector
    }

    /// What the [`Fitness`] gave it; lower is better.
    pub fn score(&self) -> f64 {
        self.score
    }

    /// How many candidates were scored.
    pub fn evaluations(&self) -> u64 {
        self.evaluations
    }
}

impl<'a> Learner<'a> {
    /// A learner with the default settings.
    pub fn new() -> Self {
        Self {
            seed: 0,
            evaluations: DEFAULT_EVALUATIONS,
            stop: None,
            observer: None,
        }
    }

    /// Seeds the search. The default is 0.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Sets about how many candidates may be scored; the default is 8,000. With 0 there is no
    /// search, and the best plain path to a marked element wins.
    #[must_use]
    pub fn evaluations(mut self, evaluations: u64) -> Self {
        self.evaluations = evaluations;
        self
    }

    /// Also ends the search when this rule holds, such as [`Stop::time`] or [`Stop::cancelled`].
    #[must_use]
    pub fn stop(mut self, stop: Stop) -> Self {
        self.stop = Some(stop);
        self
    }

    /// Calls `observer` with the best so far, after each generation.
    #[must_use]
    pub fn on_progress(mut self, observer: impl FnMut(&Outcome) + Send + 'a) -> Self {
        self.observer = Some(Box::new(observer));
        self
    }

    /// Searches for a selector that gets the marks right, and takes the elements that stand like
    /// the wanted ones.
    ///
    /// # Errors
    ///
    /// [`Error::NoMarks`], [`Error::OtherTree`], and [`Error::Evolution`] for a bad stop rule.
    pub fn learn(&mut self, marks: &Marks<'_>) -> Result<Outcome, Error> {
        marks.check()?;
        self.learn_with(marks, &Regularity::new(marks))
    }

    /// Searches with a fitness of your own. The wanted elements only say where selectors grow from:
    /// every candidate matches at least one of them.
    ///
    /// # Errors
    ///
    /// As for [`learn`](Self::learn).
    pub fn learn_with(
        &mut self,
        marks: &Marks<'_>,
        fitness: &(impl Fitness + ?Sized),
    ) -> Result<Outcome, Error> {
        marks.check()?;
        let tree = marks.tree;
        let space = Arc::new(Space::new(marks, &mut Evaluator::new(tree)));
        let score = |genome: &Genome| {
            let matches = Matches {
                tree,
                bits: space.select(genome, tree),
            };
            let score = fitness.score(&Candidate {
                space: &space,
                genome,
                matches,
            });
            if score.is_nan() { f64::INFINITY } else { score }
        };
        let mut paths: Vec<_> = space
            .paths()
            .into_iter()
            .map(|path| (score(&path), path))
            .collect();
        paths.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut best = Best {
            evaluations: paths.len() as u64,
            score: paths[0].0,
            genome: paths[0].1.clone(),
        };
        if self.evaluations > best.evaluations {
            let seeds = paths.into_iter().take(POPULATION / 8).map(|(_, path)| path);
            if self.evolve(&space, seeds, &score, &mut best)? {
                best.climb(&space, &score, self.evaluations);
            }
        }
        Ok(best.outcome(&space))
    }

    /// Says whether the search ended by itself, and not by the caller's rule.
    fn evolve(
        &mut self,
        space: &Arc<Space>,
        seeds: impl Iterator<Item = Genome>,
        score: &(impl Fn(&Genome) -> f64 + Sync),
        best: &mut Best,
    ) -> Result<bool, Error> {
        let [first, second, third] = [(); 3].map(|()| Arc::clone(space));
        let island = Island::new(move |rng: &mut Random| first.random(rng))
            .population(POPULATION)
            .seeds(seeds)
            .crossover(move |a: &mut Genome, b: &mut Genome, rng: &mut Random| {
                second.cross(a, b, rng)
            })
            .crossover_rate(0.3)
            .mutation(move |genome: &mut Genome, rng: &mut Random| third.mutate(genome, rng))
            .replacement(Generational::new(4));
        // An evaluation takes microseconds, too little to hand to another thread.
        let builder = Evolution::builder().island(island).minimize().threads(1);
        let mut evolution = builder.seed(self.seed).cache(4096).build()?;
        let own = Stop::evaluations(self.evaluations - best.evaluations).or(Stop::stall(PATIENCE));
        let stop = self
            .stop
            .clone()
            .into_iter()
            .fold(own, |own, given| given.or(own));
        let before = best.evaluations;
        let outcome =
            evolution.run_observed(score, &stop, &mut |evolution: &Evolution<Genome>| {
                best.evaluations = before + evolution.progress().evaluations();
                if let Some(leader) = evolution.best() {
                    best.offer(leader.genome(), leader.score().value());
                }
                if let Some(observer) = &mut self.observer {
                    observer(&best.outcome(space));
                }
            })?;
        let is_given = self
            .stop
            .as_ref()
            .is_some_and(|stop| stop.check(outcome.progress()).is_some());
        Ok(!is_given && outcome.reason() == StopReason::Stall)
    }
}

struct Best {
    genome: Genome,
    score: f64,
    evaluations: u64,
}

impl Best {
    fn offer(&mut self, genome: &Genome, score: f64) -> bool {
        let is_better = score < self.score - 1e-9;
        if is_better {
            (self.genome, self.score) = (genome.clone(), score);
        }
        is_better
    }

    /// Tries every small change, so that different seeds end on the same selector.
    fn climb(&mut self, space: &Space, score: &impl Fn(&Genome) -> f64, budget: u64) {
        let mut has_moved = true;
        while std::mem::take(&mut has_moved) {
            let start = self.genome.clone();
            for neighbour in space.neighbours(&start) {
                if self.evaluations >= budget {
                    return;
                }
                self.evaluations += 1;
                has_moved |= self.offer(&neighbour, score(&neighbour));
            }
        }
    }

    fn outcome(&self, space: &Space) -> Outcome {
        Outcome {
            selector: space.selector(&self.genome),
            score: self.score,
            evaluations: self.evaluations,
        }
    }
}

impl Default for Learner<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Learner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Learner")
            .field("seed", &self.seed)
            .field("evaluations", &self.evaluations)
            .field("stop", &self.stop)
            .finish_non_exhaustive()
    }
}
