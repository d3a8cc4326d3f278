//! The algorithm's state. `step` advances it, and `runner` loops over that.

mod builder;
mod runner;
mod step;

use std::fmt;
use std::time::Instant;

pub use builder::EvolutionBuilder;
pub use runner::Outcome;

use crate::batch::Pending;
use crate::cache::Cache;
use crate::checkpoint::{Format, SavedIsland, Version};
use crate::deme::Deme;
use crate::hall_of_fame::HallOfFame;
use crate::pareto::Archive;
use crate::statistics::Counts;
use crate::workers::Workers;
use crate::{
    Checkpoint, Direction, Genome, Individual, Island, Migration, Population, Progress, Statistics,
};

/// A genetic algorithm in progress.
///
/// Make one with [`builder`](Self::builder), then [`run`](Self::run) it, or drive it yourself with
/// [`ask`](Self::ask) and [`tell`](Self::tell).
pub struct Evolution<G> {
    islands: Vec<Island<G>>,
    migration: Option<Migration<G>>,
    direction: Direction,
    seed: u64,
    noisy: bool,

    // These change only when a generation completes, so a checkpoint is valid at any moment.
    demes: Vec<Deme<G>>,
    counts: Counts,
    hall_of_fame: HallOfFame<G>,
    archive: Option<Archive<G>>,
    cache: Option<Cache<G>>,

    stage: Stage,
    /// Whether `pending` holds the stage's batch.
    asked: bool,
    pending: Vec<Pending>,
    workers: Workers,
    clock: Instant,
}

/// What the next batch holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Founders,
    Probes,
    Children,
}

impl<G: Genome> Evolution<G> {
    /// Starts the settings of an evolution.
    pub fn builder() -> EvolutionBuilder<G> {
        EvolutionBuilder::default()
    }

    /// The best individual so far; `None` until the first population is scored.
    pub fn best(&self) -> Option<&Individual<G>> {
        self.hall_of_fame().first()
    }

    /// The best distinct genomes so far, best first: as many as
    /// [`EvolutionBuilder::hall_of_fame`] asked for.
    pub fn hall_of_fame(&self) -> &[Individual<G>] {
        &self.hall_of_fame.members
    }

    /// Individuals of which none dominates another, best first by their first objective. Empty
    /// unless [`EvolutionBuilder::pareto_archive`] was set.
    pub fn pareto_front(&self) -> &[Individual<G>] {
        self.archive
            .as_ref()
            .map_or(&[], |archive| &archive.members)
    }

    /// Each island's population. Until the first is scored, its scores are NaN.
    pub fn populations(&self) -> impl ExactSizeIterator<Item = Population<'_, G>> {
        self.demes
            .iter()
            .map(|deme| deme.population(self.counts.generation))
    }

    /// Each island's statistics, worked out when you ask.
    pub fn statistics(&self) -> Vec<Statistics> {
        let islands = self.populations().enumerate();
        islands
            .map(|(island, population)| Statistics::of(&population, island))
            .collect()
    }

    /// The counters and the best score.
    pub fn progress(&self) -> Progress {
        Progress {
            counts: self.counts,
            best: self.best().map(|best| best.score.clone()),
            direction: self.direction,
            elapsed: self.clock.elapsed(),
        }
    }

    /// The state after the last completed generation, for [`EvolutionBuilder::resume`].
    pub fn checkpoint(&self) -> Checkpoint<G> {
        let save = |(deme, population): (&Deme<G>, Population<'_, G>)| {
            let members = population.genomes.iter().zip(population.scores);
            SavedIsland {
                stream_position: deme.stream.position(),
                members: members
                    .map(|(genome, score)| Individual::new(genome.clone(), score.clone()))
                    .collect(),
            }
        };
        Checkpoint {
            format: Format::Checkpoint,
            version: Version,
            seed: self.seed,
            direction: self.direction,
            counts: self.counts,
            islands: self
                .demes
                .iter()
                .zip(self.populations())
                .map(save)
                .collect(),
            hall_of_fame: self.hall_of_fame().to_vec(),
            pareto_front: self.pareto_front().to_vec(),
            cache: self
                .cache
                .iter()
                .flat_map(Cache::entries)
                .cloned()
                .collect(),
        }
    }
}

impl<G> fmt::Debug for Evolution<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Evolution")
            .field("islands", &self.islands)
            .field("direction", &self.direction)
            .field("seed", &self.seed)
            .field("generation", &self.counts.generation)
            .field("evaluations", &self.counts.evaluations)
            .finish_non_exhaustive()
    }
}
