use std::fmt;

use crate::error::{check_choice, require, require_some};
use crate::island_state::IslandState;
use crate::random::Purpose;
use crate::selection::{Best, Tournament};
use crate::slot::{Pending, Slot};
use crate::{
    Borrowing, Error, Genome, Individual, Island, Lifetime, Random, Route, Selection, Topology,
};

/// How copies of individuals travel between islands.
///
/// Migrants are chosen beside a generation's parents, scored with its children if they changed on
/// the way, and settle after its replacement. They never displace an island's best.
///
/// With several objectives, emigrants and the displaced are ranked by Pareto front, and then by
/// room. On an island of NSGA-II, NSGA-III or MAP-Elites, migrants displace no one outright: they
/// [compete](crate::Replacement::judges_migrants) beside the children.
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
pub struct Migration<G, L: Lifetime = Borrowing<'static>> {
    topology: Topology,
    routes: Vec<Route>,
    interval: u64,
    migrants: usize,
    emigrants: Option<Box<L::Selection<G>>>,
    displaced: Option<Box<L::Selection<G>>>,
    transform: Option<Box<L::Transform<G>>>,
}

impl<'a, G: Genome> Migration<G, Borrowing<'a>> {
    /// Every 10 generations, each island's best replaces the worst at the end of each of its routes.
    pub fn new(topology: Topology) -> Self {
        Self {
            topology,
            routes: Vec::new(),
            interval: 10,
            migrants: 1,
            emigrants: None,
            displaced: None,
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

    /// Chooses who is copied. Default: [`Best`], or from MAP-Elites any elite.
    #[must_use]
    pub fn emigrants(mut self, selection: impl Selection<G> + 'a) -> Self {
        self.emigrants = Some(Box::new(selection));
        self
    }

    /// Chooses who makes room. It sees the ranking upside down, so the default, [`Best`], picks
    /// the worst, and a [`Tournament`](crate::selection::Tournament) its loser. Where it picks
    /// the island's best, or someone twice, the worst one left goes instead. Setting it also makes
    /// migrants displace others on an island of NSGA-II or NSGA-III.
    #[must_use]
    pub fn displaced(mut self, selection: impl Selection<G> + 'a) -> Self {
        self.displaced = Some(Box::new(selection));
        self
    }

    /// Changes each migrant on its way, for example to the length of its new island.
    #[must_use]
    pub fn transform(
        mut self,
        transform: impl Fn(&mut G, Route, &mut Random) + Send + Sync + 'a,
    ) -> Self {
        self.transform = Some(Box::new(transform));
        self
    }

    /// Checks the settings against the islands, and lays the routes between them.
    pub(crate) fn connect(&mut self, islands: &[Island<G, Borrowing<'a>>]) -> Result<(), Error> {
        require(self.interval > 0, "interval", "must be at least 1")?;
        require_some("migrants", self.migrants)?;
        for (field, selection) in [
            ("emigrants", &self.emigrants),
            ("displaced", &self.displaced),
        ] {
            if let Some(selection) = selection {
                selection.validate().map_err(|error| error.within(field))?;
            }
        }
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
            if arriving[to] >= islands[to].size && !islands[to].replacement.is_archive() {
                return Err(Error::setting(
                    "migrants",
                    format!("they would replace all of island {to}"),
                ));
            }
        }
        Ok(())
    }

    /// Whether migrants to this island go before its replacement.
    pub(crate) fn is_judged_on(&self, island: &Island<G, Borrowing<'a>>) -> bool {
        let replacement = &island.replacement;
        replacement.is_archive() || (replacement.judges_migrants() && self.displaced.is_none())
    }

    /// If the generation after `generation` is due, copies migrants into the islands' arrivals and
    /// queues those that need a score.
    pub(crate) fn depart(
        &self,
        islands: &[Island<G, Borrowing<'a>>],
        states: &mut [IslandState<G>],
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
            let mut rng = Random::derive(states[from].stream.key, Purpose::Emigration, number);
            chosen.clear();
            let emigrants: &dyn Selection<G> = match &self.emigrants {
                Some(selection) => selection,
                None if islands[from].replacement.is_archive() => &Tournament::new(1),
                None => &Best,
            };
            let home = states[from].population(generation).by_all_objectives();
            emigrants.select(&home, self.migrants, &mut rng, &mut chosen);
            check_choice(
                "selection of emigrants",
                &chosen,
                self.migrants,
                home.size(),
            )?;
            for &index in &chosen {
                let home = states[from].population(generation);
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
                        place: Slot::Arrival(states[to].arrivals.len()),
                    });
                }
                let arrival = Individual::new(genome, home.scores[index].clone());
                states[to].arrivals.push(arrival);
            }
        }
        Ok(())
    }

    /// Makes room for an island's arrivals.
    pub(crate) fn arrive(&self, state: &mut IslandState<G>, generation: u64) {
        let count = state.arrivals.len();
        if count == 0 {
            return;
        }
        let population = state.population(generation);
        let mut rng = Random::derive(state.stream.key, Purpose::Immigration, 0);
        let mut picks = Vec::new();
        let mut open = vec![true; population.size()];
        open[population.best()] = false;
        let population = population.by_all_objectives();
        let displaced = self.displaced.as_deref().unwrap_or(&Best);
        displaced.select(&population.reversed(), count, &mut rng, &mut picks);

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
        state.settle_arrivals(&displaced);
    }
}

impl<G, L: Lifetime> fmt::Debug for Migration<G, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Migration")
            .field("topology", &self.topology)
            .field("interval", &self.interval)
            .field("migrants", &self.migrants)
            .finish_non_exhaustive()
    }
}
