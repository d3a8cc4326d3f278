//! The default search.
//!
//! A first stage evolves single rules, in niches by the spans that they cover. A second evolves
//! alternations of rules, starting from the first stage's, and polishes the best between rounds.
//! Large sets of examples are sampled for both, and a short third stage reads them all.
//! With unmarked text, several such searches vote on its values, and a last one learns from those.

mod breed;
mod committee;
mod generalise;
mod genome;
mod item;
mod objective;
mod part;
mod polish;
mod prior;
mod rule;
mod sample;
mod shape;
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
use generalise::generalise;
use genome::{Genome, Report, pattern_of};
use objective::Objective;
use polish::polish;
use prior::Leaning;
use survival::{Cheapest, Drift, Teams};
use task::Task;

use crate::learn::Run;
use crate::{Alphabet, Error, Example, Pattern, PatternFitness, Score};

const RUNNERS_UP: usize = 8;
/// How many further patterns vote on unmarked text.
const VOTERS: usize = 9;
const ISLANDS: usize = 4;
const RULES_PER_ISLAND: usize = 24;
const PATTERNS_PER_ISLAND: usize = 16;
const FIRST_STAGE_PERCENT: u64 = 35;
const ROUNDS: u64 = 4;
/// In generations, as is the next.
const MIGRATION_INTERVAL: u64 = 70;
const PATIENCE: u64 = 50;
/// A round that saves fewer bits than this is the last.
const MIN_GAIN: f64 = 0.25;

pub(crate) struct Search<'a, 'r> {
    pub(crate) run: &'a mut Run<'r>,
    pub(crate) alphabet: Option<&'a Alphabet>,
    pub(crate) fitness: Option<&'a dyn PatternFitness>,
    pub(crate) unmarked: &'a [String],
    /// Off, parents and survivors are drawn at random.
    pub(crate) selects: bool,
}

impl Search<'_, '_> {
    /// The best patterns, best first.
    pub(crate) fn patterns(&mut self, examples: &[Example]) -> Result<Vec<Pattern>, Error> {
        let rng = &mut Random::seed_from_u64(self.run.seed());
        let budget = self.run.budget();
        let is_list = examples.iter().all(Example::is_whole_string);
        if self.unmarked.is_empty() || is_list {
            return self.search(examples, &[], Leaning::Even, budget, rng);
        }
        let unmarked = sample::unmarked(self.unmarked, examples, rng);
        let own = self.search(examples, &unmarked, Leaning::Even, budget / 4, rng)?;
        let mut voters = Vec::from_iter(own.first().cloned());
        for leaning in [Leaning::Context, Leaning::Value, Leaning::Even]
            .into_iter()
            .cycle()
            .take(VOTERS)
        {
            if !self.run.is_over() {
                voters.extend(
                    self.search(
                        examples,
                        &unmarked,
                        leaning,
                        budget / 2 / VOTERS as u64,
                        rng,
                    )?
                    .into_iter()
                    .take(1),
                );
            }
        }
        if self.run.is_over() || unmarked.is_empty() {
            return Ok(own);
        }
        let all = [examples, &committee::mark(&unmarked, &voters)].concat();
        let mut agreed = self.search(&all, &unmarked, Leaning::Even, self.run.left(), rng)?;
        // The votes must not outweigh what the user marked.
        let mistakes = |pattern: &Pattern| pattern.score(examples).mistakes();
        let spans: usize = examples.iter().map(|example| example.spans().len()).sum();
        let allowed = own
            .first()
            .map_or(usize::MAX, |own| mistakes(own) + spans.div_ceil(10));
        agreed.retain(|pattern| mistakes(pattern) <= allowed);
        Ok(if agreed.is_empty() { own } else { agreed })
    }

    fn search(
        &mut self,
        examples: &[Example],
        unmarked: &[Example],
        leaning: Leaning,
        budget: u64,
        rng: &mut Random,
    ) -> Result<Vec<Pattern>, Error> {
        let kept = self.run.left().saturating_sub(budget);
        let sample = sample::sample(examples, rng);
        let task = Arc::new(Task::new(
            sample.as_deref().unwrap_or(examples),
            unmarked,
            self.alphabet,
            leaning,
        ));
        let stock = self.evolve_rules(&task, budget / 100 * FIRST_STAGE_PERCENT, rng)?;
        let mut breeding = PatternBreeding {
            task,
            stock,
            selects: self.selects,
        };
        let reserve = if sample.is_some() { budget / 10 } else { 0 };
        let islands = vec![Vec::new(); ISLANDS];
        let mut finalists = self.refine(&breeding, islands, kept + reserve, rng)?;
        if sample.is_some() && !self.run.is_over() {
            let whole = PatternBreeding {
                task: Arc::new(Task::new(examples, unmarked, self.alphabet, leaning)),
                stock: Arc::new([]),
                selects: self.selects,
            };
            let seeds = finalists
                .iter()
                .map(|genome| Genome::new(genome.active_rules()));
            let refined = self.refine(&whole, vec![seeds.collect()], kept, rng)?;
            if !refined.is_empty() {
                (finalists, breeding) = (refined, whole);
            }
        }
        // A fitness of the user's has the last word.
        if let Some(best) = finalists.first_mut().filter(|_| self.fitness.is_none()) {
            let objective = Objective {
                task: &breeding.task,
                custom: None,
            };
            *best = generalise(best.clone(), &objective);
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
            let island = Island::new(move |rng: &mut Random| breed::founder(&founders, rng))
                .population(RULES_PER_ISLAND)
                .selection(Tournament::new(1))
                .breeding(RuleBreeding(Arc::clone(task)));
            if !self.selects {
                return island.replacement(Drift);
            }
            island.replacement(Teams {
                spans: task.corpus.marked().len(),
                mistake: task.prior.mistake,
            })
        };
        let builder = Evolution::builder().islands((0..ISLANDS).map(island));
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

    /// Evolves the islands and polishes their best by turns, while that pays and more than `reserve`
    /// evaluations are left. Gives the genomes that extract anything right, best first.
    fn refine(
        &mut self,
        breeding: &PatternBreeding,
        mut islands: Vec<Vec<Genome>>,
        reserve: u64,
        rng: &mut Random,
    ) -> Result<Vec<Genome>, Error> {
        let objective = Objective {
            task: &breeding.task,
            custom: self.fitness,
        };
        let mut least = f64::INFINITY;
        for rounds_left in (1..=ROUNDS).rev() {
            let share = self.run.left().saturating_sub(reserve) / rounds_left;
            islands = self.evolve_patterns(breeding, &objective, islands, share * 5 / 6, rng)?;
            let genomes = islands.iter_mut().flatten();
            let Some(best) = genomes.min_by(|a, b| a.cost().total_cmp(&b.cost())) else {
                break;
            };
            let budget = self.run.left().saturating_sub(reserve).min(share / 3);
            let (polished, evaluations) =
                polish(best.clone(), &objective, budget, || self.run.is_over());
            self.run.count(evaluations);
            *best = polished;
            let (cost, is_faultless) =
                (best.cost(), best.report().is_some_and(Report::is_faultless));
            let is_stuck = cost > least - MIN_GAIN;
            if self.run.is_over() || rounds_left == 1 || is_stuck && is_faultless {
                break;
            }
            least = cost;
            if is_stuck {
                // The best genome's island goes on, and the others start afresh.
                let kept = islands
                    .iter()
                    .position(|island| island.iter().any(|genome| genome.cost() == cost));
                for (_, island) in islands
                    .iter_mut()
                    .enumerate()
                    .filter(|(index, _)| Some(*index) != kept)
                {
                    island.clear();
                }
            }
        }
        let mut ranked: Vec<Genome> = islands.into_iter().flatten().collect();
        ranked.sort_by(|a, b| a.cost().total_cmp(&b.cost()));
        Ok(ranked)
    }

    /// Goes on from each island's genomes, and gives those of its last generation that were not rejected.
    fn evolve_patterns(
        &mut self,
        breeding: &PatternBreeding,
        objective: &Objective<'_>,
        islands: Vec<Vec<Genome>>,
        budget: u64,
        rng: &mut Random,
    ) -> Result<Vec<Vec<Genome>>, Error> {
        let island = |seeds: Vec<Genome>| {
            let founders = breeding.clone();
            let island = Island::new(move |rng: &mut Random| founders.founder(rng))
                .population(PATTERNS_PER_ISLAND)
                .seeds(seeds.into_iter().take(PATTERNS_PER_ISLAND))
                .breeding(breeding.clone());
            if self.selects {
                island.selection(Tournament::new(2)).replacement(Cheapest)
            } else {
                island.selection(Tournament::new(1)).replacement(Drift)
            }
        };
        let migration = (islands.len() > 1).then(|| {
            Migration::new(Topology::Ring)
                .interval(MIGRATION_INTERVAL)
                .migrants(1)
        });
        let mut builder = Evolution::builder().islands(islands.into_iter().map(island));
        if let Some(migration) = migration {
            builder = builder.migration(migration);
        }
        let mut evolution = builder
            .minimize()
            .seed(rng.next_u64())
            .threads(self.run.threads())
            .build()?;
        self.evolve(&mut evolution, objective, budget)?;
        let accepted = |genomes: &[Genome]| {
            genomes
                .iter()
                .filter(|genome| genome.report().is_some())
                .cloned()
                .collect()
        };
        let mut islands: Vec<Vec<Genome>> = evolution
            .populations()
            .map(|population| accepted(population.genomes()))
            .collect();
        if let Some(best) = evolution.best().filter(|_| !self.selects) {
            islands[0].splice(..0, accepted(std::slice::from_ref(best.genome())));
        }
        Ok(islands)
    }

    fn evolve(
        &mut self,
        evolution: &mut Evolution<Genome>,
        objective: &Objective<'_>,
        budget: u64,
    ) -> Result<(), Error> {
        let wanted = objective.task.corpus.marked().len();
        let patience = if self.selects { PATIENCE } else { u64::MAX };
        self.run
            .evolve(evolution, objective, budget, patience, |genome| {
                let report = genome.report()?;
                Some((
                    pattern_of(&genome.active_rules()),
                    Score::new(report.right, report.right + report.wrong, wanted),
                ))
            })
    }
}
