use std::fmt;

use crate::breeding::CrossThenMutate;
use crate::error::{require, require_probability, require_some};
use crate::random::Purpose;
use crate::replacement::{Generational, Nsga2};
use crate::selection::{CrowdedTournament, Tournament};
use crate::{
    Breeding, Crossover, Error, Genome, Initializer, Mutation, Population, Random, Replacement,
    Selection,
};

/// The most individuals, or children in a generation, that one island may have.
const MAX_POPULATION: usize = 100_000_000;

/// One population's settings. A plain genetic algorithm is an evolution with one island.
///
/// It needs a crossover or a mutation, or a [`Breeding`] in their place. The rest has defaults.
pub struct Island<G> {
    pub(crate) initializer: Box<dyn Initializer<G>>,
    pub(crate) size: usize,
    seeds: Vec<G>,
    pub(crate) selection: Box<dyn Selection<G>>,
    variation: CrossThenMutate<G>,
    breeding: Option<Box<dyn Breeding<G>>>,
    pub(crate) repair: Option<Box<dyn Mutation<G>>>,
    pub(crate) replacement: Box<dyn Replacement<G>>,
}

impl<G: Genome> Island<G> {
    /// An island whose first genomes come from `initializer`.
    pub fn new(initializer: impl Initializer<G> + 'static) -> Self {
        Self {
            initializer: Box::new(initializer),
            size: 100,
            seeds: Vec::new(),
            selection: Box::new(Tournament::new(3)),
            variation: CrossThenMutate {
                crossover: None,
                crossover_rate: 0.9,
                mutation: None,
                mutation_rate: 1.0,
            },
            breeding: None,
            repair: None,
            replacement: Box::new(Generational::new(1)),
        }
    }

    /// The number of individuals, up to 100 million. Default: 100.
    #[must_use]
    pub fn population(mut self, size: usize) -> Self {
        self.size = size;
        self
    }

    /// Genomes to start with. The initializer makes the rest of the first population.
    #[must_use]
    pub fn seeds(mut self, genomes: impl IntoIterator<Item = G>) -> Self {
        self.seeds = genomes.into_iter().collect();
        self
    }

    /// How parents are chosen. Default: a [`Tournament`] of 3.
    #[must_use]
    pub fn selection(mut self, selection: impl Selection<G> + 'static) -> Self {
        self.selection = Box::new(selection);
        self
    }

    /// How two parents are mixed. Default: they are not.
    #[must_use]
    pub fn crossover(mut self, crossover: impl Crossover<G> + 'static) -> Self {
        self.variation.crossover = Some(Box::new(crossover));
        self
    }

    /// The probability that a pair of parents is crossed. Default: 0.9.
    #[must_use]
    pub fn crossover_rate(mut self, rate: f64) -> Self {
        self.variation.crossover_rate = rate;
        self
    }

    /// How a child is changed. Default: it is not.
    #[must_use]
    pub fn mutation(mut self, mutation: impl Mutation<G> + 'static) -> Self {
        self.variation.mutation = Some(Box::new(mutation));
        self
    }

    /// The probability that a child is given to the mutation, which may have a rate per gene of
    /// its own. Default: 1.
    #[must_use]
    pub fn mutation_rate(mut self, rate: f64) -> Self {
        self.variation.mutation_rate = rate;
        self
    }

    /// A scheme of your own, in place of crossover and mutation.
    #[must_use]
    pub fn breeding(mut self, breeding: impl Breeding<G> + 'static) -> Self {
        self.breeding = Some(Box::new(breeding));
        self
    }

    /// Makes a genome meet its constraints. It is applied to the first population, to every child
    /// and to every arriving migrant, before they are scored.
    #[must_use]
    pub fn repair(mut self, repair: impl Mutation<G> + 'static) -> Self {
        self.repair = Some(Box::new(repair));
        self
    }

    /// How many children are made, and who survives. Default: [`Generational`] with one elite.
    #[must_use]
    pub fn replacement(mut self, replacement: impl Replacement<G> + 'static) -> Self {
        self.replacement = Box::new(replacement);
        self
    }

    /// Selects and replaces as NSGA-II does, for scores with several objectives.
    #[must_use]
    pub fn nsga2(self) -> Self {
        self.selection(CrowdedTournament).replacement(Nsga2)
    }

    pub(crate) fn brood_size(&self) -> usize {
        self.breeding
            .as_deref()
            .unwrap_or(&self.variation)
            .brood_size()
    }

    /// Breeds a run of broods. The usual scheme is called directly, with a constant brood size.
    #[inline]
    pub(crate) fn breed(&self, litter: &mut [G], parents: &Population<'_, G>, rng: &mut Random) {
        match &self.breeding {
            None => {
                for pair in litter.as_chunks_mut::<2>().0 {
                    self.variation.breed(pair, parents, rng);
                }
            }
            Some(breeding) => {
                for brood in litter.chunks_mut(breeding.brood_size()) {
                    breeding.breed(brood, parents, rng);
                }
            }
        }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let within = |parent| move |error: Error| error.within(parent);
        let CrossThenMutate {
            crossover,
            crossover_rate,
            mutation,
            mutation_rate,
        } = &self.variation;
        require_count("population", self.size)?;
        require_probability("crossover_rate", *crossover_rate)?;
        require_probability("mutation_rate", *mutation_rate)?;
        self.initializer.validate().map_err(within("initializer"))?;
        self.selection.validate().map_err(within("selection"))?;
        if let Some(crossover) = crossover {
            crossover.validate().map_err(within("crossover"))?;
        }
        for (field, operator) in [("mutation", mutation), ("repair", &self.repair)] {
            if let Some(operator) = operator {
                operator.validate().map_err(within(field))?;
            }
        }
        self.replacement
            .validate(self.size)
            .map_err(within("replacement"))?;
        require_count(
            "replacement.offspring",
            self.replacement.offspring(self.size),
        )?;
        require(
            self.seeds.len() <= self.size,
            "seeds",
            "there are more seeds than the population holds",
        )?;

        let varies = crossover.is_some() || mutation.is_some();
        match &self.breeding {
            None => require(
                varies,
                "mutation",
                "an island needs a mutation, a crossover or a breeding",
            ),
            Some(breeding) => {
                require(
                    !varies,
                    "breeding",
                    "takes the place of crossover and mutation, so set neither",
                )?;
                require_count("breeding.brood_size", breeding.brood_size())?;
                breeding.validate().map_err(within("breeding"))
            }
        }
    }

    /// The first population: the seeds, then random genomes, all repaired.
    pub(crate) fn founders(&mut self, key: u64) -> Result<Vec<G>, Error> {
        let mut seeds = std::mem::take(&mut self.seeds).into_iter();
        let mut founders = Vec::with_capacity(self.size);
        for index in 0..self.size {
            let mut rng = Random::derive(key, Purpose::Founder, index);
            let seed = seeds.next();
            let is_seed = seed.is_some();
            let mut genome = seed.unwrap_or_else(|| self.initializer.generate(&mut rng));
            if let Some(repair) = &self.repair {
                repair.mutate(&mut genome, &mut rng);
            }
            if is_seed && !self.initializer.admits(&genome) {
                return Err(Error::setting(
                    format!("seeds[{index}]"),
                    "has the wrong length or is out of bounds",
                ));
            }
            founders.push(genome);
        }
        Ok(founders)
    }
}

fn require_count(field: &str, count: usize) -> Result<(), Error> {
    require_some(field, count)?;
    require(
        count <= MAX_POPULATION,
        field,
        &format!("must be at most {MAX_POPULATION}"),
    )
}

impl<G> fmt::Debug for Island<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Island")
            .field("population", &self.size)
            .field("crossover_rate", &self.variation.crossover_rate)
            .field("mutation_rate", &self.variation.mutation_rate)
            .finish_non_exhaustive()
    }
}
