//! The default search.
//!
//! A first stage evolves single rules, in niches by the spans that they cover. A second evolves
//! alternations of rules, starting from the first stage's. Large sets of examples are sampled for
//! both, and a short third stage reads them all. Then the winner is simplified.

macro_rules! tune {
    ($name:ident, $value:expr) => {{
        static VALUE: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| {
            std::env::var(concat!("T_", stringify!($name)))
                .map_or($value, |text| text.parse().unwrap())
        });
        *VALUE
    }};
}

mod breed;
mod genome;
mod item;
mod objective;
mod prior;
mod rule;
mod sample;
mod simplify;
mod survival;
mod task;
mod token;
mod vary;
mod window;

use std::sync::Arc;

use ga_core::rand::{Rng, SeedableRng};
use ga_core::selection::Tournament;
use ga_core::{Evolution, Island, Migration, Random, Topology};

use breed::{PatternBreeding, RuleBreeding, Stock};
use genome::{Genome, pattern_of};
use objective::Objective;
use survival::{Cheapest, Teams};
use task::Task;

use crate::learn::Run;
use crate::{Alphabet, Error, Example, Pattern, PatternFitness, Score};

const RUNNERS_UP: usize = 8;

pub(crate) struct Search<'a, 'r> {
    pub(crate) run: &'a mut Run<'r>,
    pub(crate) alphabet: Option<&'a Alphabet>,
    pub(crate) fitness: Option<&'a dyn PatternFitness>,
}

impl Search<'_, '_> {
    /// The best patterns, best first.
    pub(crate) fn patterns(&mut self, examples: &[Example]) -> Result<Vec<Pattern>, Error> {
        let rng = &mut Random::seed_from_u64(self.run.seed());
        let sample = sample::sample(examples, rng);
        let mut task = Arc::new(Task::new(
            sample.as_deref().unwrap_or(examples),
            self.alphabet,
        ));
        let budget = self.run.budget();
        let stock = self.evolve_rules(&task, (budget as f64 * tune!(split, 0.5)) as u64, rng)?;
        let breeding = PatternBreeding {
            task: Arc::clone(&task),
            stock,
        };
        let reserve = budget / if sample.is_some() { 12 } else { 100 };
        let left = self.run.left().saturating_sub(reserve);
        let mut finalists =
            self.evolve_patterns(&breeding, &[], tune!(isl2, 4.0) as usize, left, rng)?;
        if sample.is_some() && !self.run.is_over() {
            task = Arc::new(Task::new(examples, self.alphabet));
            let breeding = PatternBreeding {
                task: Arc::clone(&task),
                stock: Arc::new([]),
            };
            let seeds: Vec<Genome> = finalists
                .iter()
                .map(|genome| Genome::new(genome.active_rules()))
                .collect();
            let refined = self.evolve_patterns(&breeding, &seeds, 1, reserve * 9 / 10, rng)?;
            finalists = if refined.is_empty() {
                finalists
            } else {
                refined
            };
        }
        if let Some(best) = finalists.first() {
            let objective = Objective {
                task: &task,
                custom: self.fitness,
            };
            let (simple, evaluations) =
                simplify::simplify(best.clone(), &objective, budget / 100, || {
                    self.run.is_over()
                });
            self.run.count(evaluations);
            if std::env::var("T_cost").is_ok() {
                eprint!("[{:.1}] ", simple.report().unwrap().cost);
            }
            finalists[0] = simple;
        }
        let mut patterns: Vec<Pattern> = Vec::new();
        for pattern in finalists
            .iter()
            .map(|genome| pattern_of(&genome.active_rules()))
        {
            if patterns.len() <= RUNNERS_UP && !patterns.contains(&pattern) {
                patterns.push(pattern);
            }
        }
        Ok(patterns)
    }

    fn evolve_rules(
        &mut self,
        task: &Arc<Task>,
        budget: u64,
        rng: &mut Random,
    ) -> Result<Arc<[Stock]>, Error> {
        let island = |_| {
            let founders = Arc::clone(task);
            Island::new(move |rng: &mut Random| breed::founder(&founders, rng))
                .population(tune!(pop1, 24.0) as usize)
                .selection(Tournament::new(1))
                .breeding(RuleBreeding(Arc::clone(task)))
                .replacement(Teams {
                    spans: task.corpus.marked().len(),
                    mistake: task.prior.mistake,
                })
        };
        let builder = Evolution::builder().islands((0..tune!(isl1, 4.0) as usize).map(island));
        let mut evolution = builder
            .minimize()
            .seed(rng.next_u64())
            .threads(self.run.threads())
            .build()?;
        self.evolve(&mut evolution, &Objective { task, custom: None }, budget)?;
        let stock = |genome: &Genome| {
            let (rule, report) = (Arc::clone(genome.rules.first()?), genome.report()?);
            Some(Stock {
                rule,
                hits: report.hits.clone(),
                outlay: report.outlay,
            })
        };
        Ok(evolution
            .populations()
            .flat_map(|population| population.genomes())
            .filter_map(stock)
            .collect())
    }

    /// The last generation's genomes that extract anything right, best first.
    fn evolve_patterns(
        &mut self,
        breeding: &PatternBreeding,
        seeds: &[Genome],
        islands: usize,
        budget: u64,
        rng: &mut Random,
    ) -> Result<Vec<Genome>, Error> {
        let size = tune!(pop2, 16.0) as usize;
        let island = |_| {
            let founders = breeding.clone();
            Island::new(move |rng: &mut Random| founders.founder(rng))
                .population(size)
                .seeds(seeds.iter().take(size).cloned())
                .selection(Tournament::new(tune!(tour, 2.0) as usize))
                .breeding(breeding.clone())
                .replacement(Cheapest)
        };
        let mut builder = Evolution::builder().islands((0..islands).map(island));
        if islands > 1 {
            builder = builder.migration(
                Migration::new(Topology::Ring)
                    .interval(tune!(mig, 100.0) as u64)
                    .migrants(1),
            );
        }
        let mut evolution = builder
            .minimize()
            .seed(rng.next_u64())
            .threads(self.run.threads())
            .build()?;
        self.evolve(
            &mut evolution,
            &Objective {
                task: &breeding.task,
                custom: self.fitness,
            },
            budget,
        )?;
        let genomes = evolution
            .populations()
            .flat_map(|population| population.genomes());
        let mut ranked: Vec<_> = genomes
            .filter_map(|genome| Some((genome.report()?.cost, genome)))
            .collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(ranked
            .into_iter()
            .map(|(_, genome)| genome.clone())
            .collect())
    }

    fn evolve(
        &mut self,
        evolution: &mut Evolution<Genome>,
        objective: &Objective<'_>,
        budget: u64,
    ) -> Result<(), Error> {
        let wanted = objective.task.corpus.marked().len();
        self.run.evolve(
            evolution,
            objective,
            budget,
            tune!(stall, 80.0) as u64,
            |genome| {
                let report = genome.report()?;
                Some((
                    pattern_of(&genome.active_rules()),
                    Score::new(report.right, report.right + report.wrong, wanted),
                ))
            },
        )
    }
}
