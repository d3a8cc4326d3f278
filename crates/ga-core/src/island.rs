use std::fmt;

use crate::cross_then_mutate::CrossThenMutate;
use crate::error::{require, require_probability, require_some};
use crate::random::{Chance, Purpose};
use crate::replacement::{Generational, Grid, MapElites, Nsga2, Nsga3};
use crate::selection::{CrowdedTournament, FeasibleTournament, Tournament};
use crate::{
    Borrowing, Breeding, Crossover, Error, Genome, Initializer, Lifetime, Mutation, Population,
    Random, Replacement, Selection,
};

/// The most individuals, or children in a generation, that one island may have.
const MAX_POPULATION: usize = 100_000_000;

/// One population's settings. A plain genetic algorithm is an evolution with one island.
///
/// It needs a crossover or a mutation, or a [`Breeding`] in their place. The rest has defaults.
/// Operators may be [borrowing](Borrowing), and may come in a `Box<dyn …>`, for example when a
/// configuration chooses them.
///
/// ```
/// use ga_core::genome::{Permutation, Permutations};
/// use ga_core::{Evolution, Island, Stop, crossover::Order, mutation::Move, selection::Tournament};
///
/// let island = Island::new(Permutations::new(8))
///     .population(50)
///     .selection(Tournament::new(4))
///     .crossover(Order)
///     .mutation(Move);
/// let in_order = |items: &Permutation| items.windows(2).filter(|pair| pair[0] < pair[1]).count();
/// let mut evolution = Evolution::builder().island(island).build()?;
/// let best = evolution.run(&in_order, &Stop::target(7.0))?.into_best();
/// assert!(best.genome().is_sorted());
/// # Ok::<(), ga_core::Error>(())
/// ```
pub struct Island<G, L: Lifetime = Borrowing<'static>> {
    pub(crate) initializer: Box<L::Initializer<G>>,
    pub(crate) size: usize,
    seeds: Vec<G>,
    pub(crate) selection: Box<L::Selection<G>>,
    variation: CrossThenMutate<G, L>,
    breeding: Option<Box<L::Breeding<G>>>,
    pub(crate) repair: Option<Box<L::Mutation<G>>>,
    local_search: Option<Box<L::Mutation<G>>>,
    local_search_rate: f64,
    pub(crate) replacement: Box<L::Replacement<G>>,
}

impl<'a, G: Genome> Island<G, Borrowing<'a>> {
    /// An island whose first genomes come from `initializer`.
    pub fn new(initializer: impl Initializer<G> + 'a) -> Self {
        Self {
            initializer: Box::new(initializer),
            size: 100,
            seeds: Vec::new(),
            selection: Box::new(Tournament::new(3)),
            variation: CrossThenMutate {
                crossover: None,
                crossover_rate: Chance::new(0.9),
                mutation: None,
                mutation_rate: Chance::new(1.0),
            },
            breeding: None,
            repair: None,
            local_search: None,
            local_search_rate: 1.0,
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
    pub fn selection(mut self, selection: impl Selection<G> + 'a) -> Self {
        self.selection = Box::new(selection);
        self
    }

    /// How two parents are mixed. Default: they are not.
    #[must_use]
    pub fn crossover(mut self, crossover: impl Crossover<G> + 'a) -> Self {
        self.variation.crossover = Some(Box::new(crossover));
        self
    }

    /// The probability that a pair of parents is crossed. Default: 0.9.
    #[must_use]
    pub fn crossover_rate(mut self, rate: f64) -> Self {
        self.variation.crossover_rate = Chance::new(rate);
        self
    }

    /// How a child is changed. Default: it is not.
    #[must_use]
    pub fn mutation(mut self, mutation: impl Mutation<G> + 'a) -> Self {
        self.variation.mutation = Some(Box::new(mutation));
        self
    }

    /// The probability that a child is given to the mutation, which may have a rate per gene of
    /// its own. Default: 1.
    #[must_use]
    pub fn mutation_rate(mut self, rate: f64) -> Self {
        self.variation.mutation_rate = Chance::new(rate);
        self
    }

    /// A scheme of your own, in place of crossover and mutation.
    #[must_use]
    pub fn breeding(mut self, breeding: impl Breeding<G> + 'a) -> Self {
        self.breeding = Some(Box::new(breeding));
        self
    }

    /// Makes a genome meet its constraints. It is applied to the first population, to every child
    /// and to every arriving migrant, before they are scored.
    #[must_use]
    pub fn repair(mut self, repair: impl Mutation<G> + 'a) -> Self {
        self.repair = Some(Box::new(repair));
        self
    }

    /// Improves genomes before they are scored, which makes the algorithm a memetic one.
    /// [`TwoOpt`](crate::mutation::TwoOpt) is one for tours.
    ///
    /// It is applied to the first population and to children, after the [repair](Self::repair),
    /// so it must keep their constraints. It runs on the evolution's threads, and its work does
    /// not count as evaluations.
    #[must_use]
    pub fn local_search(mut self, search: impl Mutation<G> + 'a) -> Self {
        self.local_search = Some(Box::new(search));
        self
    }

    /// The probability that a genome is given to the local search. Default: 1.
    #[must_use]
    pub fn local_search_rate(mut self, rate: f64) -> Self {
        self.local_search_rate = rate;
        self
    }

    /// How many children are made, and who survives. Default: [`Generational`] with one elite.
    #[must_use]
    pub fn replacement(mut self, replacement: impl Replacement<G> + 'a) -> Self {
        self.replacement = Box::new(replacement);
        self
    }

    /// Selects and replaces as NSGA-II does, for scores with two or three objectives.
    #[must_use]
    pub fn nsga2(self) -> Self {
        self.selection(CrowdedTournament).replacement(Nsga2)
    }

    /// Selects and replaces as [NSGA-III](Nsga3) does, for scores with three objectives or more.
    #[must_use]
    pub fn nsga3(self) -> Self {
        self.selection(FeasibleTournament).replacement(Nsga3::new())
    }

    /// Keeps the best genome of each cell of `grid`, and draws parents uniformly from these, as
    /// [MAP-Elites](MapElites) does. The [population](Self::population) is then only the number of
    /// random genomes to start with.
    #[must_use]
    pub fn map_elites(self, grid: Grid) -> Self {
        self.selection(Tournament::new(1))
            .replacement(MapElites::new(grid))
    }

    pub(crate) fn brood_size(&self) -> usize {
        self.breeding.as_ref().map_or(2, Breeding::brood_size)
    }

    /// Breeds a run of broods, the first at `place`. The usual scheme is called directly, with a constant brood size.
    #[inline]
    pub(crate) fn breed(
        &self,
        place: usize,
        children: &mut [G],
        parents: &Population<'_, G>,
        rng: &mut Random,
    ) {
        match &self.breeding {
            None => {
                for pair in children.as_chunks_mut::<2>().0 {
                    self.variation.breed(pair, rng);
                }
            }
            Some(breeding) => {
                let size = breeding.brood_size();
                for (number, brood) in children.chunks_mut(size).enumerate() {
                    breeding.breed_at(place + number * size, brood, parents, rng);
                }
            }
        }
        if let Some(repair) = &self.repair {
            children
                .iter_mut()
                .for_each(|child| repair.mutate(child, rng));
        }
        self.improve(children, rng);
    }

    #[inline]
    fn improve(&self, genomes: &mut [G], rng: &mut Random) {
        if let Some(search) = &self.local_search {
            for genome in genomes {
                if rng.chance(self.local_search_rate) {
                    search.mutate(genome, rng);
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
        require_probability("crossover_rate", crossover_rate.probability)?;
        require_probability("mutation_rate", mutation_rate.probability)?;
        require_probability("local_search_rate", self.local_search_rate)?;
        self.initializer.validate().map_err(within("initializer"))?;
        self.selection.validate().map_err(within("selection"))?;
        if let Some(crossover) = crossover {
            crossover.validate().map_err(within("crossover"))?;
        }
        for (field, operator) in [
            ("mutation", mutation),
            ("repair", &self.repair),
            ("local_search", &self.local_search),
        ] {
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

    /// The first population: the seeds, then random genomes, all repaired and improved.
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
            self.improve(std::slice::from_mut(&mut genome), &mut rng);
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

impl<G, L: Lifetime> fmt::Debug for Island<G, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Island")
            .field("population", &self.size)
            .field("crossover_rate", &self.variation.crossover_rate.probability)
            .field("mutation_rate", &self.variation.mutation_rate.probability)
            .finish_non_exhaustive()
    }
}
