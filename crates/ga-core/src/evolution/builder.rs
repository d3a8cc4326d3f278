use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::time::Instant;

use super::{Evolution, Stage};
use crate::cache::Cache;
use crate::deme::{Deme, Place, Stream};
use crate::error::{require, require_some};
use crate::hall_of_fame::HallOfFame;
use crate::pareto::Archive;
use crate::statistics::Counts;
use crate::workers::Workers;
use crate::{Checkpoint, Direction, Error, Genome, Island, Migration};

const MAX_THREADS: usize = 1024;

type Hasher<G> = fn(&G) -> u64;

/// The settings of an [`Evolution`]. It needs at least one [`island`](Self::island).
#[must_use]
pub struct EvolutionBuilder<G> {
    islands: Vec<Island<G>>,
    migration: Option<Migration<G>>,
    direction: Direction,
    seed: u64,
    threads: usize,
    noisy: bool,
    hall_of_fame: usize,
    pareto_archive: Option<usize>,
    cache: Option<(usize, Hasher<G>)>,
}

impl<G> Default for EvolutionBuilder<G> {
    fn default() -> Self {
        Self {
            islands: Vec::new(),
            migration: None,
            direction: Direction::Maximize,
            seed: 0,
            threads: 0,
            noisy: false,
            hall_of_fame: 1,
            pareto_archive: None,
            cache: None,
        }
    }
}

impl<G: Genome> EvolutionBuilder<G> {
    /// Adds an island.
    pub fn island(self, island: Island<G>) -> Self {
        self.islands([island])
    }

    /// Adds several islands.
    pub fn islands(mut self, islands: impl IntoIterator<Item = Island<G>>) -> Self {
        self.islands.extend(islands);
        self
    }

    /// How individuals travel between the islands. Default: they do not.
    pub fn migration(mut self, migration: Migration<G>) -> Self {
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
    /// parent. Survivors, such as elites, keep the score they have. Default: `false`.
    pub fn noisy(mut self, noisy: bool) -> Self {
        self.noisy = noisy;
        self
    }

    /// How many of the best distinct genomes to remember. Default: 1.
    pub fn hall_of_fame(mut self, capacity: usize) -> Self {
        self.hall_of_fame = capacity;
        self
    }

    /// Keeps up to `capacity` non-dominated individuals from the whole run, dropping the most
    /// crowded, for [`Evolution::pareto_front`].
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
    pub fn build(mut self) -> Result<Evolution<G>, Error> {
        self.validate()?;
        let mut demes = Vec::new();
        for (number, island) in self.islands.iter_mut().enumerate() {
            let stream = Stream::new(self.seed, number, 0);
            let founders = island.founders(stream.key).map_err(on_island(number))?;
            demes.push(Deme::new(island, founders, self.direction, stream));
        }
        Ok(self.assemble(demes))
    }

    /// Goes on from a checkpoint, with its seed. Given the settings and the fitness of the run that
    /// made it, at any thread count, the result is that of the unbroken run, bit for bit.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] as for [`build`](Self::build), and [`Error::Checkpoint`] if the
    /// checkpoint's direction, islands, populations or genomes do not fit these settings.
    pub fn resume(mut self, checkpoint: Checkpoint<G>) -> Result<Evolution<G>, Error> {
        self.validate()?;
        checkpoint.check_against(&self.islands, self.direction)?;
        self.seed = checkpoint.seed;
        let mut demes = Vec::new();
        for (number, (island, saved)) in self.islands.iter().zip(checkpoint.islands).enumerate() {
            let (genomes, scores): (Vec<_>, Vec<_>) = saved
                .members
                .into_iter()
                .map(|member| (member.genome, member.score))
                .unzip();
            let stream = Stream::new(self.seed, number, saved.stream_position);
            let mut deme = Deme::new(island, genomes, self.direction, stream);
            for (index, score) in scores.into_iter().enumerate() {
                deme.set_score(Place::Member(index), score);
            }
            deme.rank();
            demes.push(deme);
        }

        let mut evolution = self.assemble(demes);
        evolution.counts = checkpoint.counts;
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

    fn assemble(self, demes: Vec<Deme<G>>) -> Evolution<G> {
        Evolution {
            islands: self.islands,
            migration: self.migration,
            direction: self.direction,
            seed: self.seed,
            noisy: self.noisy,
            demes,
            counts: Counts::default(),
            hall_of_fame: HallOfFame::new(self.hall_of_fame, self.direction),
            archive: self
                .pareto_archive
                .map(|capacity| Archive::new(capacity, self.direction)),
            cache: self
                .cache
                .map(|(capacity, hash)| Cache::new(capacity, hash)),
            stage: Stage::Founders,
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

impl<G> fmt::Debug for EvolutionBuilder<G> {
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
