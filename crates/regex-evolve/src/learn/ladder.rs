//! The classic ladder, under a learner's budget and callbacks.

use super::{Learner, Outcome, Run, outcome};
use crate::ladder::{Coverage, Ladder};
use crate::{Corpus, Error, Evaluator, Example, Pattern};

/// The generations without a better fitness after which the search ends.
const PATIENCE: u64 = 200;
/// Many genomes spell one pattern, so it takes this many to leave a choice.
const HALL_OF_FAME: usize = 64;
const PATTERNS: usize = 9;

impl Learner<'_> {
    /// Searches with the classic [`Ladder`] and its [`Coverage`] fitness.
    ///
    /// The learner supplies the seed, threads, budget and callbacks; its own alphabet and fitness
    /// play no part. The search also ends after 200 generations without a gain. Of equally fit
    /// patterns the smallest wins, and an [ambiguous](Pattern::is_ambiguous) one never does.
    ///
    /// # Errors
    ///
    /// As for [`learn`](Self::learn); [`Error::Evolution`] if the ladder has a bad setting; and
    /// [`Error::NothingFound`] if no pattern's fitness is above 0, which is that of matching nothing.
    pub fn learn_ladder(
        &mut self,
        examples: &[Example],
        ladder: &Ladder,
    ) -> Result<Outcome, Error> {
        Example::check_all(examples)?;
        let coverage = Coverage::new(examples)?;
        let mut run = Run::new(&self.settings, &mut self.callbacks);
        let settings = ladder.evolution()?.seed(run.seed()).threads(run.threads());
        let mut evolution = settings.hall_of_fame(HALL_OF_FAME).build()?;
        let (corpus, mut evaluator) = (Corpus::new(examples), Evaluator::new());
        run.evolve(
            &mut evolution,
            &coverage.fitness(ladder),
            run.budget(),
            PATIENCE,
            |genome| {
                let pattern = ladder.decode(genome);
                let score = evaluator.score(&corpus, &pattern);
                Some((pattern, score))
            },
        )?;

        let famous = evolution.hall_of_fame().iter();
        let mut ranked: Vec<(f64, Pattern)> = famous
            .map(|entry| (entry.score().value(), ladder.decode(entry.genome())))
            .collect();
        ranked.sort_by(|a, b| {
            b.0.total_cmp(&a.0)
                .then(a.1.node().size().cmp(&b.1.node().size()))
        });
        let mut patterns = Vec::new();
        for (fitness, pattern) in ranked {
            if fitness > 0.0
                && patterns.len() < PATTERNS
                && !patterns.contains(&pattern)
                && !pattern.is_ambiguous()
            {
                patterns.push(pattern);
            }
        }
        outcome(patterns, examples, &run)
    }
}
