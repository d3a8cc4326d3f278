//! A search over a genome of the user's own.

use std::convert::Infallible;

use ga_core::{EvolutionBuilder, Fitness, Genome, Random};

use super::Run;
use crate::{Corpus, Error, Evaluator, Example, Pattern, PatternFitness};

const HALL_OF_FAME: usize = 9;
/// Too little to outweigh a span, enough to prefer the shorter of two equally good patterns.
const COST_PER_STATE: f64 = 1e-9;

struct Decoded<'a, D> {
    corpus: Corpus,
    decode: D,
    fitness: Option<&'a dyn PatternFitness>,
}

impl<G, D: Fn(&G) -> Pattern + Sync> Fitness<G> for Decoded<'_, D> {
    type Scratch = Evaluator;
    type Error = Infallible;

    fn evaluate(
        &self,
        genome: &G,
        evaluator: &mut Evaluator,
        _: &mut Random,
    ) -> Result<ga_core::Score, Infallible> {
        let pattern = (self.decode)(genome);
        let fitness = match self.fitness {
            _ if !is_portable(&pattern) => f64::NAN,
            Some(custom) => custom.fitness(&pattern, &self.corpus, evaluator),
            None => evaluator.score(&self.corpus, &pattern).f1(),
        };
        Ok((fitness - COST_PER_STATE * pattern.node().size() as f64).into())
    }
}

fn is_portable(pattern: &Pattern) -> bool {
    !pattern.can_match_empty() && !pattern.is_ambiguous()
}

/// The best patterns, best first.
pub(super) fn patterns<G: Genome>(
    run: &mut Run<'_>,
    examples: &[Example],
    evolution: EvolutionBuilder<G>,
    decode: impl Fn(&G) -> Pattern + Sync,
    fitness: Option<&dyn PatternFitness>,
) -> Result<Vec<Pattern>, Error> {
    let mut evolution = evolution
        .maximize()
        .seed(run.seed())
        .threads(run.threads())
        .hall_of_fame(HALL_OF_FAME)
        .build()?;
    let fitness = Decoded {
        corpus: Corpus::new(examples),
        decode: &decode,
        fitness,
    };
    let mut evaluator = Evaluator::new();
    run.evolve(&mut evolution, &fitness, run.budget(), u64::MAX, |genome| {
        let pattern = decode(genome);
        let score = evaluator.score(&fitness.corpus, &pattern);
        Some((pattern, score))
    })?;
    let mut patterns = Vec::new();
    for pattern in evolution
        .hall_of_fame()
        .iter()
        .map(|famous| decode(famous.genome()))
    {
        if is_portable(&pattern) && !patterns.contains(&pattern) {
            patterns.push(pattern);
        }
    }
    Ok(patterns)
}
