mod normalization;

use std::borrow::Cow;
use std::sync::OnceLock;

use normalization::Normalization;

use crate::error::require;
use crate::pareto::{directions_within, fronts};
use crate::{Error, Memory, Population, Random, Replacement, Score};

/// Deb and Jain's NSGA-III survival, for three objectives or more: as many children as parents,
/// then the best Pareto fronts of both. From the front that does not fit whole, it takes those
/// nearest to the reference directions that have the fewest survivors so far.
///
/// Objectives are normalised as the run goes on, so their units need not match.
/// [`Island::nsga3`](crate::Island::nsga3) sets it together with its selection. It works best with
/// children near their parents: [`SimulatedBinary`](crate::crossover::SimulatedBinary) with an
/// `eta` of 30 is usual.
///
/// ```
/// use ga_core::{Evolution, Island, Stop, crossover::SimulatedBinary, genome::Bounds, mutation::Polynomial};
///
/// // Three shares of one budget, each of which should be large.
/// let bounds = Bounds::uniform(2, 0.0..=1.0);
/// let shares = |x: &Vec<f64>| [x[0] * x[1], x[0] * (1.0 - x[1]), 1.0 - x[0]];
/// let island = Island::new(bounds.clone())
///     .population(91)
///     .crossover(SimulatedBinary::new(&bounds, 30.0))
///     .mutation(Polynomial::new(&bounds, 0.5, 20.0))
///     .nsga3();
/// let mut evolution = Evolution::builder().island(island).maximize().build()?;
/// evolution.run(&shares, &Stop::generations(20))?;
/// assert!(evolution.pareto_front().len() > 80);
/// # Ok::<(), ga_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Nsga3 {
    given: Option<Vec<Vec<f64>>>,
    directions: OnceLock<UnitDirections>,
}

/// The directions at unit length, objective by objective.
#[derive(Clone, Debug)]
struct UnitDirections {
    columns: Vec<Vec<f64>>,
    /// The population that they were made for.
    size: usize,
}

impl Nsga3 {
    /// Spreads as many directions evenly as the population has room for. Sizes that leave no room
    /// over are 91 for three objectives, 120 for four, 210 for five, 132 for six and 156 for eight.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses your directions, each with a share for every objective. Many in one region, beside the
    /// axes, draw the search there. [`reference_directions`](crate::pareto::reference_directions)
    /// makes even ones.
    pub fn with_directions(directions: impl IntoIterator<Item = impl Into<Vec<f64>>>) -> Self {
        Self {
            given: Some(directions.into_iter().map(Into::into).collect()),
            directions: OnceLock::new(),
        }
    }

    fn directions(&self, axes: usize, size: usize) -> Cow<'_, UnitDirections> {
        let make = || {
            let given = self.given.clone().filter(|given| !given.is_empty());
            let directions = given.unwrap_or_else(|| directions_within(axes, size));
            let share = |direction: &Vec<f64>, axis: usize| {
                let length = direction
                    .iter()
                    .map(|share| share * share)
                    .sum::<f64>()
                    .sqrt();
                direction.get(axis).map_or(0.0, |share| share / length)
            };
            let column = |axis| {
                directions
                    .iter()
                    .map(|direction| share(direction, axis))
                    .collect()
            };
            UnitDirections {
                columns: (0..axes).map(column).collect(),
                size,
            }
        };
        match self.directions.get_or_init(make) {
            directions if directions.columns.len() == axes && directions.size == size => {
                Cow::Borrowed(directions)
            }
            _ => Cow::Owned(make()),
        }
    }
}

impl UnitDirections {
    /// The direction nearest to `point`, and the square of its distance. `projections` is scratch space.
    fn nearest(&self, point: &[f64], projections: &mut [f64]) -> (usize, f64) {
        projections.fill(0.0);
        for (column, value) in self.columns.iter().zip(point) {
            for (projection, share) in projections.iter_mut().zip(column) {
                *projection += share * value;
            }
        }
        let mut longest = (0, f64::MIN);
        for (nearest, &projection) in projections.iter().enumerate() {
            if projection > longest.1 {
                longest = (nearest, projection);
            }
        }
        let (nearest, projection) = longest;
        let offsets = self
            .columns
            .iter()
            .zip(point)
            .map(|(column, value)| value - projection * column[nearest]);
        (nearest, offsets.map(|offset| offset * offset).sum())
    }
}

/// Those nearest to one direction.
#[derive(Clone, Default)]
struct Niche {
    survivors: usize,
    /// From the front that does not fit whole: a distance from the direction, and an index.
    candidates: Vec<(f64, usize)>,
}

impl Niche {
    /// The nearest candidate for an empty niche, and any for another.
    fn admit(&mut self, rng: &mut Random) -> usize {
        let places = 0..self.candidates.len();
        let distance = |&place: &usize| crate::score::ordered(self.candidates[place].0);
        let place = match self.survivors {
            0 => places.min_by_key(distance).unwrap_or(0),
            _ => rng.below(places.len()),
        };
        self.survivors += 1;
        self.candidates.swap_remove(place).1
    }
}

impl<G> Replacement<G> for Nsga3 {
    fn offspring(&self, size: usize) -> usize {
        size
    }

    fn survivors(
        &self,
        pool: &Population<'_, G>,
        size: usize,
        rng: &mut Random,
        survivors: &mut Vec<usize>,
    ) {
        self.survivors_with_memory(pool, size, &mut Memory::default(), rng, survivors);
    }

    fn survivors_with_memory(
        &self,
        pool: &Population<'_, G>,
        size: usize,
        memory: &mut Memory<G>,
        rng: &mut Random,
        survivors: &mut Vec<usize>,
    ) {
        let (scores, direction) = (pool.scores(), pool.direction());
        let fronts = fronts(scores, direction);
        let axes = scores[fronts[0][0]].objectives().len();
        let mut costs = Vec::with_capacity(scores.len() * axes);
        for (index, score) in scores.iter().enumerate() {
            costs.extend(
                score
                    .objectives()
                    .iter()
                    .map(|&value| direction.cost(value)),
            );
            costs.resize((index + 1) * axes, f64::NAN);
        }
        let point = |&index: &usize| &costs[index * axes..][..axes];
        let is_finite = |point: &&[f64]| point.iter().all(|cost| cost.is_finite());
        let first: Vec<&[f64]> = fronts[0].iter().map(point).filter(is_finite).collect();
        let mut normalization = Normalization::recall(&memory.numbers, axes);
        normalization.update(&first);
        // The infeasible may reach values that no feasible genome will.
        if scores[fronts[0][0]].is_feasible() {
            normalization.store(&mut memory.numbers);
        }

        let mut last: &[usize] = &[];
        for front in &fronts {
            if survivors.len() + front.len() > size {
                last = front;
                break;
            }
            survivors.extend(front);
        }
        let directions = self.directions(axes, size);
        let count = directions.columns[0].len();
        let (mut niches, mut projections) = (vec![Niche::default(); count], vec![0.0; count]);
        let mut normalised = vec![0.0; axes];
        let mut place = |index: &usize| {
            normalization.normalise(point(index), &mut normalised);
            directions.nearest(&normalised, &mut projections)
        };
        survivors
            .iter()
            .for_each(|index| niches[place(index).0].survivors += 1);
        for index in last {
            let (nearest, distance) = place(index);
            niches[nearest].candidates.push((distance, *index));
        }
        fill(niches, size, rng, survivors);
    }

    fn judges_migrants(&self) -> bool {
        true
    }

    fn validate(&self, _: usize) -> Result<(), Error> {
        let Some(given) = &self.given else {
            return Ok(());
        };
        require(
            !given.is_empty(),
            "directions",
            "there must be at least one",
        )?;
        let is_usable = |direction: &Vec<f64>| {
            direction.len() == given[0].len()
                && direction
                    .iter()
                    .all(|share| (0.0..f64::INFINITY).contains(share))
                && direction.iter().any(|&share| share > 0.0)
        };
        let problem = "each needs the same number of finite shares, none negative and not all 0";
        require(given.iter().all(is_usable), "directions", problem)
    }

    fn validate_score(&self, score: &Score) -> Result<(), Error> {
        let objectives = score.objectives().len();
        match self.given.iter().flatten().next().map(Vec::len) {
            Some(shares) if shares != objectives && score.is_feasible() => Err(Error::Contract(
                format!("the directions have {shares} objectives, but a score has {objectives}"),
            )),
            _ => Ok(()),
        }
    }
}

/// Admits one candidate from each of the emptiest niches, in random order, again and again.
fn fill(mut niches: Vec<Niche>, size: usize, rng: &mut Random, survivors: &mut Vec<usize>) {
    while survivors.len() < size {
        niches.retain(|niche| !niche.candidates.is_empty());
        let Some(fewest) = niches.iter().map(|niche| niche.survivors).min() else {
            return;
        };
        let mut emptiest: Vec<&mut Niche> = niches
            .iter_mut()
            .filter(|niche| niche.survivors == fewest)
            .collect();
        while !emptiest.is_empty() && survivors.len() < size {
            let niche = emptiest.swap_remove(rng.below(emptiest.len()));
            survivors.push(niche.admit(rng));
        }
    }
}
