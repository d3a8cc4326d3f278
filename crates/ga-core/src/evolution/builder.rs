use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::OnceLock;
use std::time::Instant;

use super::{Evolution, Stage};
use crate::cache::Cache;
use crate::error::{require, require_some};
use crate::hall_of_fame::HallOfFame;
use crate::island_state::IslandState;
use crate::pareto::{Archive, LastAdvance};
use crate::slot::Slot;
use crate::statistics::Counts;
use crate::stream::Stream;
use crate::workers::Workers;
use crate::{Borrowing, Checkpoint, Direction, Error, Genome, Island, Lifetime, Migration};

const MAX_THREADS: usize = 1024;
const MAX_SAMPLES: u64 = 1_000_000;

type Hasher<G> = fn(&G) -> u64;

/// The settings of an [`Evolution`]. It needs at least one [`island`](Self::island).
///
/// ```
/// use ga_core::genome::{BitStrings, Bits};
/// use ga_core::{Evolution, Island, Stop, mutation::BitFlip};
///
/// let island = Island::new(BitStrings::new(32)).mutation(BitFlip::new(0.03));
/// let mut evolution = Evolution::builder().island(island).minimize().seed(7).hall_of_fame(3).build()?;
/// evolution.run(&Bits::count_ones, &Stop::generations(50))?;
/// let ones: Vec<f64> = evolution.hall_of_fame().iter().map(|best| best.score().value()).collect();
/// assert_eq!(ones, [0.0, 1.0, 1.0]);
/// # Ok::<(), ga_core::Error>(())
/// ```
#[must_use]
pub struct EvolutionBuilder<G, L: Lifetime = Borrowing<'static>> {
    islands: Vec<Island<G, L>>,
    migration: Option<Migration<G, L>>,
    direction: Direction,
    seed: u64,
    threads: usize,
    noisy: bool,
    samples: Option<u64>,
    hall_of_fame: usize,
    pareto_archive: Option<usize>,
    cache: Option<(usize, Hasher<G>)>,
}

impl<G> Default for EvolutionBuilder<G, Borrowing<'_>> {
    fn default() -> Self {
        Self {
            islands: Vec::new(),
            migration: None,
            direction: Direction::Maximize,
            seed: 0,
            threads: 0,
            noisy: false,
            samples: None,
            hall_of_fame: 1,
            pareto_archive: None,
            cache: None,
        }
    }
}

impl<'a, G: Genome> EvolutionBuilder<G, Borrowing<'a>> {
    /// Adds an island.
    pub fn island(self, island: Island<G, Borrowing<'a>>) -> Self {
        self.islands([island])
    }

    /// Adds several islands.
    pub fn islands(mut self, islands: impl IntoIterator<Item = Island<G, Borrowing<'a>>>) -> Self {
        self.islands.extend(islands);
        self
    }

    /// How individuals travel between the islands. Default: they do not.
    pub fn migration(mut self, migration: Migration<G, Borrowing<'a>>) -> Self {
        self.migration = Some(migration);
        self
    }

    /// Looks for the highest value. This is the default.
    pub fn maximize(mut self) -> Self {
        self.direction = Direction::Maximize;
        self
    }

    /// Looks for the lowest value.
    pub fn minimize(mut self) -> Self {
        self.direction = Direction::Minimize;
        self
    }

    /// Fixes every random choice. Default: 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// The most threads to work on, the caller's included, up to 1,024. Default: 0, which is one
    /// for each core. Work too short to repay waking them stays on the caller's thread, as all
    /// does without the `parallel` feature. The result is the same either way.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// Declares that a genome's score varies, so a child or migrant is scored even if it equals its
    /// parent. Default: `false`.
    ///
    /// Survivors keep the score they have, so the best's score is the luckiest draw of the run, and
    /// [`Stop::target`](crate::Stop::target) fires too soon. To trust the score, use
    /// [`reevaluate`](Self::reevaluate).
    pub fn noisy(mut self, noisy: bool) -> Self {
        self.noisy = noisy;
        self
    }

    /// For a [noisy](Self::noisy) fitness: reports means, and for the best a mean of at least
    /// `samples` evaluations, up to a million. [`Score::samples`](crate::Score::samples) has the count.
    /// With noise of deviation σ, expect the best's score within about 3σ/√`samples` of its true one.
    ///
    /// - Whoever survives from the old population is evaluated once more, until it has `samples`.
    /// - Each generation's best challenges the hall of fame, on fresh evaluations that leave out
    ///   its lucky one: 4, and as many again for as long as its mean would win a place. The hall's
    ///   members get 4 more in each generation, so that their luck wears off too.
    /// - The Pareto front is drawn from the present populations alone.
    ///
    /// These count as evaluations, and come as further batches of a generation. One NaN makes a
    /// mean NaN.
    ///
    /// ```
    /// use ga_core::genome::{BitStrings, Bits};
    /// use ga_core::{Evolution, Island, mutation::BitFlip, rand::RngExt};
    ///
    /// let island = Island::new(BitStrings::new(50)).mutation(BitFlip::new(0.02));
    /// let mut evolution = Evolution::builder().island(island).reevaluate(100).build()?;
    /// while evolution.progress().generation() < 30 {
    ///     let batch = evolution.ask()?;
    ///     let draws = batch.iter().zip(batch.rngs());
    ///     let scores: Vec<f64> = draws
    ///         .map(|(bits, mut rng)| bits.count_ones() as f64 + rng.random_range(-5.0..5.0))
    ///         .collect();
    ///     evolution.tell(scores)?;
    /// }
    /// let best = evolution.best().unwrap();
    /// assert!(best.score().samples() >= 100);
    /// assert!((best.score().value() - best.genome().count_ones() as f64).abs() < 1.0);
    /// # Ok::<(), ga_core::Error>(())
    /// ```
    pub fn reevaluate(mut self, samples: u64) -> Self {
        self.samples = Some(samples);
        self
    }

    /// How many of the best distinct genomes to remember. Default: 1.
    pub fn hall_of_fame(mut self, capacity: usize) -> Self {
        self.hall_of_fame = capacity;
        self
    }

    /// Keeps up to `capacity` non-dominated individuals from the whole run, dropping the most
    /// crowded, for [`Evolution::pareto_front`]. Default: the front is the present populations'.
    pub fn pareto_archive(mut self, capacity: usize) -> Self {
        self.pareto_archive = Some(capacity);
        self
    }

    /// Remembers the scores of the last `capacity` genomes evaluated, so that one that returns in
    /// a later generation is not evaluated again. It pays when the fitness costs more than hashing
    /// and copying a genome.
    pub fn cache(self, capacity: usize) -> Self
    where
        G: Hash,
    {
        self.cache_by(capacity, |genome| {
            BuildHasherDefault::<DefaultHasher>::new().hash_one(genome)
        })
    }

    /// As [`cache`](Self::cache), with a hash of your own, for genomes such as `Vec<f64>` that have
    /// none. A collision costs an evaluation, and never gives a wrong score.
    pub fn cache_by(mut self, capacity: usize, hash: fn(&G) -> u64) -> Self {
        self.cache = Some((capacity, hash));
        self
    }

    /// Checks the settings and makes the first population, which is not yet scored.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`], which names the field.
    pub fn build(mut self) -> Result<Evolution<G, Borrowing<'a>>, Error> {
        self.validate()?;
        let mut states = Vec::new();
        for (number, island) in self.islands.iter_mut().enumerate() {
            let stream = Stream::new(self.seed, number, 0);
            let founders = island.founders(stream.key).map_err(on_island(number))?;
            states.push(IslandState::new(island, founders, self.direction, stream));
        }
        Ok(self.assemble(states))
    }

    /// Goes on from a checkpoint, with its seed. Given the settings and the fitness of the run that
    /// made it, at any thread count, the result is that of the unbroken run, bit for bit.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] as for [`build`](Self::build), and [`Error::Checkpoint`] if the
    /// checkpoint's direction, islands, populations or genomes do not fit these settings.
    pub fn resume(
        mut self,
        checkpoint: Checkpoint<G>,
    ) -> Result<Evolution<G, Borrowing<'a>>, Error> {
        self.validate()?;
        checkpoint.check_against(&self.islands, self.direction)?;
        let mut checkpoint = checkpoint.0;
        let version_2 = checkpoint.version_2.take().unwrap_or_default();
        let mut memories = version_2.memories.into_iter();
        self.seed = checkpoint.seed;
        let mut states = Vec::new();
        for (number, (island, saved)) in self.islands.iter().zip(checkpoint.islands).enumerate() {
            let (genomes, scores): (Vec<_>, Vec<_>) = saved
                .members
                .into_iter()
                .map(|member| (member.genome, member.score))
                .unzip();
            let stream = Stream::new(self.seed, number, saved.stream_position);
            let mut state = IslandState::new(island, genomes, self.direction, stream);
            for (index, score) in scores.into_iter().enumerate() {
                state.set_score(Slot::Member(index), score);
            }
            state.rank();
            state.memory = memories.next().unwrap_or_default();
            states.push(state);
        }

        let mut evolution = self.assemble(states);
        evolution.counts = checkpoint.counts;
        evolution.last_advance = version_2.last_advance;
        evolution.to_rescore = version_2.to_rescore;
        for member in &checkpoint.hall_of_fame {
            evolution.hall_of_fame.offer(&member.genome, &member.score);
            evolution.stage = Stage::Probes;
        }
        if let Some(archive) = &mut evolution.archive {
            archive.members = checkpoint.pareto_front;
        }
        if let Some(cache) = &mut evolution.cache {
            cache.restore(checkpoint.cache);
        }
        Ok(evolution)
    }

    fn validate(&mut self) -> Result<(), Error> {
        require(
            !self.islands.is_empty(),
            "islands",
            "there must be at least one",
        )?;
        for (number, island) in self.islands.iter().enumerate() {
            island.validate().map_err(on_island(number))?;
        }
        if let Some(migration) = &mut self.migration {
            migration
                .connect(&self.islands)
                .map_err(|error| error.within("migration"))?;
        }
        require(
            self.threads <= MAX_THREADS,
            "threads",
            &format!("must be at most {MAX_THREADS}"),
        )?;
        if let Some(samples) = self.samples {
            let problem = format!("must be between 1 and {MAX_SAMPLES}");
            require((1..=MAX_SAMPLES).contains(&samples), "reevaluate", &problem)?;
            self.noisy = true;
        }
        require_some("hall_of_fame", self.hall_of_fame)?;
        if let Some(capacity) = self.pareto_archive {
            require_some("pareto_archive", capacity)?;
        }
        if let Some((capacity, _)) = self.cache {
            require_some("cache", capacity)?;
            require(!self.noisy, "cache", "a noisy fitness cannot be cached")?;
        }
        Ok(())
    }

    fn assemble(self, states: Vec<IslandState<G>>) -> Evolution<G, Borrowing<'a>> {
        Evolution {
            islands: self.islands,
            migration: self.migration,
            direction: self.direction,
            seed: self.seed,
            noisy: self.noisy,
            samples: self.samples,
            states,
            counts: Counts::default(),
            hall_of_fame: HallOfFame::new(self.hall_of_fame, self.direction),
            archive: self
                .pareto_archive
                .map(|capacity| Archive::new(capacity, self.direction)),
            cache: self
                .cache
                .map(|(capacity, hash)| Cache::new(capacity, hash)),
            last_advance: LastAdvance::default(),
            to_rescore: Vec::new(),
            present_front: OnceLock::new(),
            stage: Stage::Founders,
            spent: 0,
            asked: false,
            pending: Vec::new(),
            workers: Workers::new(self.threads),
            clock: Instant::now(),
        }
    }
}

fn on_island(number: usize) -> impl Fn(Error) -> Error {
    move |error| error.within(&format!("islands[{number}]"))
}

impl<G, L: Lifetime> fmt::Debug for EvolutionBuilder<G, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EvolutionBuilder")
            .field("islands", &self.islands)
            .field("migration", &self.migration)
            .field("direction", &self.direction)
            .field("seed", &self.seed)
            .field("threads", &self.threads)
            .finish_non_exhaustive()
    }
}
