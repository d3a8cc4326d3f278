//! The algorithm's state. `step` advances it, and `runner` loops over that.

mod builder;
mod reevaluation;
mod runner;
mod step;

use std::fmt;
use std::sync::OnceLock;
use std::time::Instant;

pub use builder::EvolutionBuilder;
pub use runner::Outcome;

use crate::cache::Cache;
use crate::checkpoint::{Format, SavedIsland, State, Version, Version2};
use crate::hall_of_fame::HallOfFame;
use crate::island_state::IslandState;
use crate::pareto::{Archive, LastAdvance, first_front};
use crate::slot::Pending;
use crate::statistics::Counts;
use crate::workers::Workers;
use crate::{
    Borrowing, Checkpoint, Direction, Genome, Individual, Island, Lifetime, Migration, Population,
    Progress, Score, Statistics,
};

/// A genetic algorithm in progress.
///
/// Make one with [`builder`](Self::builder), then [`run`](Self::run) it, or drive it yourself with
/// [`ask`](Self::ask) and [`tell`](Self::tell).
///
/// ```
/// use ga_core::genome::{BitStrings, Bits};
/// use ga_core::{Evolution, Island, Stop, mutation::BitFlip};
///
/// let island = Island::new(BitStrings::new(32)).mutation(BitFlip::new(0.03));
/// let mut evolution = Evolution::builder().island(island).build()?;
/// evolution.run(&Bits::count_ones, &Stop::generations(10))?;
/// // A second run goes on where the first ended.
/// evolution.run(&Bits::count_ones, &Stop::generations(30))?;
/// assert_eq!(evolution.progress().generation(), 30);
/// assert_eq!(evolution.best().unwrap().score().value(), 32.0);
/// # Ok::<(), ga_core::Error>(())
/// ```
pub struct Evolution<G, L: Lifetime = Borrowing<'static>> {
    islands: Vec<Island<G, L>>,
    migration: Option<Migration<G, L>>,
    direction: Direction,
    seed: u64,
    noisy: bool,
    samples: Option<u64>,

    // These change only when a generation completes, so a checkpoint is valid at any moment.
    states: Vec<IslandState<G>>,
    counts: Counts,
    hall_of_fame: HallOfFame<G>,
    archive: Option<Archive<G>>,
    cache: Option<Cache<G>>,
    last_advance: LastAdvance,
    /// After a `rescore`, the remembered genomes that wait for their new scores.
    to_rescore: Vec<G>,

    present_front: OnceLock<Vec<Individual<G>>>,
    stage: Stage,
    /// The evaluations of the generation under way.
    spent: u64,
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
    /// Further evaluations of genomes that have a score.
    Repeats,
}

impl<'a, G: Genome> Evolution<G, Borrowing<'a>> {
    /// Starts the settings of an evolution.
    pub fn builder() -> EvolutionBuilder<G, Borrowing<'a>> {
        EvolutionBuilder::default()
    }

    /// The best individual so far; `None` until the first population is scored. With several
    /// objectives it is the end of the front that is best in the first.
    pub fn best(&self) -> Option<&Individual<G>> {
        self.hall_of_fame().first()
    }

    /// The best distinct genomes so far, best first: as many as
    /// [`EvolutionBuilder::hall_of_fame`] asked for.
    pub fn hall_of_fame(&self) -> &[Individual<G>] {
        &self.hall_of_fame.members
    }

    /// Individuals of which none dominates another, best first by their first objective.
    ///
    /// They are the [archive](EvolutionBuilder::pareto_archive), if there is one. Otherwise they
    /// come from the present populations, and with a single objective there are none.
    pub fn pareto_front(&self) -> &[Individual<G>] {
        if let Some(archive) = &self.archive {
            return &archive.members;
        }
        self.present_front.get_or_init(|| {
            let front = self.front_of_populations().into_iter();
            front
                .map(|(genome, score)| Individual::new(genome.clone(), score.clone()))
                .collect()
        })
    }

    fn has_several_objectives(&self) -> bool {
        self.best()
            .is_some_and(|best| best.score.has_several_objectives())
    }

    fn members(&self) -> impl Iterator<Item = (&G, &Score)> {
        self.populations()
            .flat_map(|population| population.genomes.iter().zip(population.scores))
    }

    fn front_of_populations(&self) -> Vec<(&G, &Score)> {
        if !self.has_several_objectives() {
            return Vec::new();
        }
        let (genomes, scores): (Vec<&G>, Vec<&Score>) = self.members().unzip();
        let front = first_front(&scores, self.direction).into_iter();
        front.map(|index| (genomes[index], scores[index])).collect()
    }

    /// Forgets every score, for when the fitness has changed. The next batch holds the populations,
    /// the hall of fame and the Pareto archive, and until it is scored there is no best.
    ///
    /// An open batch is dropped, the cache is emptied, and operators adapt anew. The counts of
    /// generations and evaluations go on.
    ///
    /// ```
    /// use ga_core::genome::{BitStrings, Bits};
    /// use ga_core::{Evolution, Island, Stop, mutation::BitFlip};
    ///
    /// let island = Island::new(BitStrings::new(16)).mutation(BitFlip::new(0.1));
    /// let mut evolution = Evolution::builder().island(island).build()?;
    /// evolution.run(&|bits: &Bits| 10 * bits.count_ones(), &Stop::target(160.0))?;
    ///
    /// evolution.rescore();
    /// let outcome = evolution.run(&|bits: &Bits| 16 - bits.count_ones(), &Stop::target(16.0))?;
    /// assert_eq!(outcome.best().genome().count_ones(), 0);
    /// # Ok::<(), ga_core::Error>(())
    /// ```
    pub fn rescore(&mut self) {
        let archived = self
            .archive
            .as_mut()
            .map(|archive| std::mem::take(&mut archive.members));
        let remembered = self
            .hall_of_fame
            .take()
            .into_iter()
            .chain(archived.into_iter().flatten());
        for Individual { genome, .. } in remembered {
            if !self.to_rescore.contains(&genome)
                && self.members().all(|(member, _)| *member != genome)
            {
                self.to_rescore.push(genome);
            }
        }
        self.states.iter_mut().for_each(IslandState::forget);
        self.cache.iter_mut().for_each(Cache::clear);
        self.last_advance = LastAdvance::default();
        self.present_front.take();
        (self.counts.stalled, self.counts.idle) = (0, 0);
        (self.stage, self.spent, self.asked) = (Stage::Founders, 0, false);
    }

    /// Each island's population. Until the first is scored, its scores are NaN.
    pub fn populations(&self) -> impl ExactSizeIterator<Item = Population<'_, G>> {
        self.states
            .iter()
            .map(|state| state.population(self.counts.generation))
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
        let save = |(state, population): (&IslandState<G>, Population<'_, G>)| {
            let members = population.genomes.iter().zip(population.scores);
            SavedIsland {
                stream_position: state.stream.position(),
                members: members
                    .map(|(genome, score)| Individual::new(genome.clone(), score.clone()))
                    .collect(),
            }
        };
        let state = State {
            format: Format::Checkpoint,
            version: Version::One,
            seed: self.seed,
            direction: self.direction,
            counts: self.counts,
            islands: self
                .states
                .iter()
                .zip(self.populations())
                .map(save)
                .collect(),
            hall_of_fame: self.hall_of_fame().to_vec(),
            pareto_front: self
                .archive
                .iter()
                .flat_map(|archive| archive.members.clone())
                .collect(),
            cache: self
                .cache
                .iter()
                .flat_map(Cache::entries)
                .cloned()
                .collect(),
            version_2: None,
        };
        let version_2 = Version2 {
            memories: self
                .states
                .iter()
                .map(|state| state.memory.clone())
                .collect(),
            last_advance: self.last_advance.clone(),
            to_rescore: self.to_rescore.clone(),
        };
        Checkpoint::new(state, version_2)
    }
}

impl<G, L: Lifetime> fmt::Debug for Evolution<G, L> {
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
