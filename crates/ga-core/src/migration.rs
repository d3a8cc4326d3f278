use std::fmt;

use crate::batch::Pending;
use crate::deme::{Deme, Place, check_choice};
use crate::error::{require, require_some};
use crate::random::Purpose;
use crate::selection::Best;
use crate::{Error, Genome, Individual, Island, Random, Selection};

/// Which islands send migrants to which. Islands are numbered from 0, in the order they were added.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topology {
    /// Each to the next, and the last to the first.
    Ring,
    /// Each to the next; the last sends none.
    Chain,
    /// Each to every other.
    Full,
    /// Along these `(from, to)` pairs.
    Custom(Vec<(usize, usize)>),
}

impl Topology {
    fn routes(&self, islands: usize) -> Vec<Route> {
        let pairs: Vec<(usize, usize)> = match self {
            Self::Ring => (0..islands)
                .map(|from| (from, (from + 1) % islands))
                .collect(),
            Self::Chain => (1..islands).map(|to| (to - 1, to)).collect(),
            Self::Full => (0..islands)
                .flat_map(|from| (0..islands).map(move |to| (from, to)))
                .collect(),
            Self::Custom(pairs) => pairs.clone(),
        };
        let between_two = pairs.into_iter().filter(|(from, to)| from != to);
        between_two.map(|(from, to)| Route { from, to }).collect()
    }
}

/// The two islands that a migrant travels between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Route {
    from: usize,
    to: usize,
}

impl Route {
    /// The number of the island that it leaves.
    pub fn from(self) -> usize {
        self.from
    }

    /// The number of the island that it joins.
    pub fn to(self) -> usize {
        self.to
    }
}

type Transform<G> = dyn Fn(&mut G, Route, &mut Random) + Send + Sync;

/// How copies of individuals travel between islands.
///
/// Migrants are chosen beside a generation's parents, scored with its children if they changed on
/// the way, and settle after its replacement. They never displace an island's best.
///
/// ```
/// use ga_core::genome::{BitStrings, Bits};
/// use ga_core::{Evolution, Island, Migration, Stop, Topology, mutation::BitFlip};
///
/// // Each island's genomes are one bit longer than the last's.
/// let islands = (8..12).map(|len| Island::new(BitStrings::new(len)).mutation(BitFlip::new(0.1)));
/// let migration = Migration::new(Topology::Chain)
///     .interval(2)
///     .transform(|bits: &mut Bits, _route, _rng| bits.push(false));
/// let mut evolution = Evolution::builder().islands(islands).migration(migration).build()?;
/// let outcome = evolution.run(&Bits::count_ones, &Stop::generations(30))?;
/// assert_eq!(outcome.best().score().value(), 11.0);
/// # Ok::<(), ga_core::Error>(())
/// ```
pub struct Migration<G> {
    topology: Topology,
    routes: Vec<Route>,
    interval: u64,
    migrants: usize,
    emigrants: Box<dyn Selection<G>>,
    displaced: Box<dyn Selection<G>>,
    transform: Option<Box<Transform<G>>>,
}

impl<G: Genome> Migration<G> {
    /// Every 10 generations, each island's best replaces the worst at the end of each of its routes.
    pub fn new(topology: Topology) -> Self {
        Self {
            topology,
            routes: Vec::new(),
            interval: 10,
            migrants: 1,
            emigrants: Box::new(Best),
            displaced: Box::new(Best),
            transform: None,
        }
    }

    /// The number of generations from one migration to the next. Default: 10.
    #[must_use]
    pub fn interval(mut self, generations: u64) -> Self {
        self.interval = generations;
        self
    }

    /// How many travel along each route. Default: 1.
    #[must_use]
    pub fn migrants(mut self, count: usize) -> Self {
        self.migrants = count;
        self
    }

    /// Chooses who is copied. Default: [`Best`].
    #[must_use]
    pub fn emigrants(mut self, selection: impl Selection<G> + 'static) -> Self {
        self.emigrants = Box::new(selection);
        self
    }

    /// Chooses who makes room. It sees the ranking upside down, so the default, [`Best`], picks
    /// the worst, and a [`Tournament`](crate::selection::Tournament) its loser. Where it picks
    /// the island's best, or someone twice, the worst one left goes instead.
    #[must_use]
    pub fn displaced(mut self, selection: impl Selection<G> + 'static) -> Self {
        self.displaced = Box::new(selection);
        self
    }

    /// Changes each migrant on its way, for example to the length of its new island.
    #[must_use]
    pub fn transform(
        mut self,
        transform: impl Fn(&mut G, Route, &mut Random) + Send + Sync + 'static,
    ) -> Self {
        self.transform = Some(Box::new(transform));
        self
    }

    /// Checks the settings against the islands, and lays the routes between them.
    pub(crate) fn connect(&mut self, islands: &[Island<G>]) -> Result<(), Error> {
        require(self.interval > 0, "interval", "must be at least 1")?;
        require_some("migrants", self.migrants)?;
        self.emigrants
            .validate()
            .map_err(|error| error.within("emigrants"))?;
        self.displaced
            .validate()
            .map_err(|error| error.within("displaced"))?;
        self.routes = self.topology.routes(islands.len());
        let mut arriving = vec![0_usize; islands.len()];
        for &Route { from, to } in &self.routes {
            if from.max(to) >= islands.len() {
                return Err(Error::setting(
                    "topology",
                    format!("there is no island {}", from.max(to)),
                ));
            }
            arriving[to] = arriving[to].saturating_add(self.migrants);
            if arriving[to] >= islands[to].size {
                return Err(Error::setting(
                    "migrants",
                    format!("they would replace all of island {to}"),
                ));
            }
        }
        Ok(())
    }

    /// If the generation after `generation` is due, copies migrants into the demes' arrivals and
    /// queues those that need a score.
    pub(crate) fn depart(
        &self,
        islands: &[Island<G>],
        demes: &mut [Deme<G>],
        generation: u64,
        inherit: bool,
        pending: &mut Vec<Pending>,
    ) -> Result<(), Error> {
        if !(generation + 1).is_multiple_of(self.interval) {
            return Ok(());
        }
        let mut chosen = Vec::new();
        for (number, &route) in self.routes.iter().enumerate() {
            let Route { from, to } = route;
            let mut rng = Random::derive(demes[from].stream.key, Purpose::Emigration, number);
            chosen.clear();
            self.emigrants.select(
                &demes[from].population(generation),
                self.migrants,
                &mut rng,
                &mut chosen,
            );
            check_choice(
                "selection of emigrants",
                &chosen,
                self.migrants,
                islands[from].size,
            )?;
            for &index in &chosen {
                let home = demes[from].population(generation);
                let mut genome = home.genomes[index].clone();
                if let Some(transform) = &self.transform {
                    transform(&mut genome, route, &mut rng);
                }
                if let Some(repair) = &islands[to].repair {
                    repair.mutate(&mut genome, &mut rng);
                }
                if !islands[to].initializer.admits(&genome) {
                    return Err(Error::Contract(format!(
                        "a migrant from island {from} has the wrong length or bounds for island {to}; \
                         `Migration::transform` must make it fit"
                    )));
                }
                if !inherit || genome != home.genomes[index] {
                    pending.push(Pending {
                        island: to,
                        place: Place::Arrival(demes[to].arrivals.len()),
                    });
                }
                let arrival = Individual::new(genome, home.scores[index].clone());
                demes[to].arrivals.push(arrival);
            }
        }
        Ok(())
    }

    /// Makes room for a deme's arrivals.
    pub(crate) fn arrive(&self, deme: &mut Deme<G>, generation: u64) {
        let count = deme.arrivals.len();
        if count == 0 {
            return;
        }
        let population = deme.population(generation);
        let mut rng = Random::derive(deme.stream.key, Purpose::Immigration, 0);
        let mut picks = Vec::new();
        self.displaced
            .select(&population.reversed(), count, &mut rng, &mut picks);

        let mut open = vec![true; population.size()];
        open[population.best()] = false;
        let worst_first = std::iter::once_with(|| population.ranking())
            .flatten()
            .rev();
        let claim = |index: &usize| open.get_mut(*index).is_some_and(std::mem::take);
        let displaced: Vec<usize> = picks
            .into_iter()
            .chain(worst_first)
            .filter(claim)
            .take(count)
            .collect();
        deme.settle_arrivals(&displaced);
    }
}

impl<G> fmt::Debug for Migration<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Migration")
            .field("topology", &self.topology)
            .field("interval", &self.interval)
            .field("migrants", &self.migrants)
            .finish_non_exhaustive()
    }
}
