//! Tanabe and Fukunaga's success-history based adaptive differential evolution (SHADE).
//!
//! Child `i` is bred from member `i` and competes with it alone. The island's memory holds the
//! recent successful settings, then each child's own, and as genomes some members that lost.

use std::f64::consts::PI;

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::error::require;
use crate::genome::{Bounds, Number};
use crate::{
    Borrowing, Breeding, Error, Island, Memory, Population, Random, Replacement, Score, Selection,
};

/// For how many generations a mean of successful settings is remembered.
const HISTORY: usize = 6;
/// The share of the population that a child may be drawn towards.
const LEADERS: f64 = 0.11;
/// How widely a child's settings lie around a remembered mean.
const SPREAD: f64 = 0.1;

/// The factor that scales differences, and the share of genes that change.
type Settings = [f64; 2];

const FIRST_SETTINGS: Settings = [0.5, 0.5];

impl<T: Number> Island<Vec<T>, Borrowing<'_>> {
    /// Self-adapting differential evolution (Tanabe and Fukunaga's SHADE), the first choice here for
    /// one objective over real numbers.
    ///
    /// Each member has one child, which moves towards one of the best and along the difference of
    /// two others, and takes the member's place unless it is worse. So steps follow the shape of
    /// the population, along narrow valleys too. The size of the steps and the share of genes that
    /// change are learned from the children that won, and need no setting.
    ///
    /// The [population](Self::population) is 4 for each gene, but at least 40 and at most 100. A larger
    /// one is slower and less often trapped. Seeds, a repair, a local search, constraints and
    /// migration work as on any island. Integer genes are rounded.
    ///
    /// ```
    /// use ga_core::{Evolution, Island, Stop, genome::Bounds};
    ///
    /// let rosenbrock = |x: &Vec<f64>| {
    ///     x.windows(2).map(|x| 100.0 * (x[1] - x[0] * x[0]).powi(2) + (1.0 - x[0]).powi(2)).sum::<f64>()
    /// };
    /// let island = Island::differential_evolution(&Bounds::uniform(6, -5.0..=5.0));
    /// let mut evolution = Evolution::builder().island(island).minimize().build()?;
    /// let outcome = evolution.run(&rosenbrock, &Stop::evaluations(17_000))?;
    /// assert!(outcome.best().score().value() < 1e-8);
    /// # Ok::<(), ga_core::Error>(())
    /// ```
    pub fn differential_evolution(bounds: &Bounds<T>) -> Self {
        Self::new(bounds.clone())
            .population((4 * bounds.limits().len()).clamp(40, 100))
            .selection(Everyone)
            .breeding(TowardsLeaders(bounds.clone()))
            .replacement(OneToOne)
    }
}

struct Everyone;

impl<G> Selection<G> for Everyone {
    fn select(
        &self,
        population: &Population<'_, G>,
        count: usize,
        _: &mut Random,
        chosen: &mut Vec<usize>,
    ) {
        chosen.extend((0..population.size()).cycle().take(count));
    }
}

/// The remembered settings, if they are those of a population of this size.
fn remembered(numbers: &[f64], size: usize) -> Option<&[Settings]> {
    Some(numbers.as_chunks().0).filter(|settings| settings.len() == HISTORY + size)
}

/// "Current-to-pbest/1" with binomial crossover.
struct TowardsLeaders<T>(Bounds<T>);

impl<T: Number> Breeding<Vec<T>> for TowardsLeaders<T> {
    fn brood_size(&self) -> usize {
        1
    }

    fn breed(&self, brood: &mut [Vec<T>], population: &Population<'_, Vec<T>>, rng: &mut Random) {
        self.breed_at(0, brood, population, rng);
    }

    fn breed_at(
        &self,
        place: usize,
        brood: &mut [Vec<T>],
        population: &Population<'_, Vec<T>>,
        rng: &mut Random,
    ) {
        let (members, size, memory) =
            (population.genomes(), population.size(), population.memory());
        let settings =
            memory.and_then(|memory| remembered(&memory.numbers, size)?.get(HISTORY + place));
        let [factor, rate] = settings.copied().unwrap_or(FIRST_SETTINGS);
        let losers = memory.map_or(&[][..], |memory| &memory.genomes);

        let leaders = ((LEADERS * size as f64).round() as usize).max(2).min(size);
        let leader = &members[population.shared_ranking()[rng.below(leaders)]];
        let mut draw = |bound: usize, taken: [usize; 2]| loop {
            let index = rng.below(bound);
            if bound <= 2 || !taken.contains(&index) {
                return index;
            }
        };
        let first = draw(size, [place; 2]);
        let second = draw(size + losers.len(), [place, first]);
        let (first, second) = (
            &members[first],
            members
                .get(second)
                .unwrap_or_else(|| &losers[second - size]),
        );

        let child = &mut brood[0];
        let certain = rng.below(child.len());
        let others = leader.iter().zip(first).zip(second).zip(self.0.limits());
        for (index, (gene, (((leader, first), second), limits))) in
            child.iter_mut().zip(others).enumerate()
        {
            let (own, (low, high)) = (gene.to_f64(), limits.ends());
            let moved = own + factor * (leader.to_f64() - own + first.to_f64() - second.to_f64());
            // Past a bound it goes halfway there, which does not pile the population up on it.
            let moved = match moved {
                _ if moved < low => own.midpoint(low),
                _ if moved > high => own.midpoint(high),
                _ => moved,
            };
            let changes = (rng.unit() < rate) | (index == certain);
            *gene = std::hint::select_unpredictable(changes, limits.fit(moved), *gene);
        }
    }
}

/// Each child against its own parent.
struct OneToOne;

impl<G: Clone> Replacement<G> for OneToOne {
    fn offspring(&self, size: usize) -> usize {
        size
    }

    fn survivors(
        &self,
        pool: &Population<'_, G>,
        size: usize,
        _: &mut Random,
        survivors: &mut Vec<usize>,
    ) {
        let winner = |member| {
            if pool.compare(size + member, member).is_le() {
                size + member
            } else {
                member
            }
        };
        survivors.extend((0..size).map(winner));
    }

    fn survivors_with_memory(
        &self,
        pool: &Population<'_, G>,
        size: usize,
        memory: &mut Memory<G>,
        rng: &mut Random,
        survivors: &mut Vec<usize>,
    ) {
        self.survivors(pool, size, rng, survivors);
        if remembered(&memory.numbers, size).is_none() {
            memory.numbers = FIRST_SETTINGS.repeat(HISTORY + size);
        }
        let (history, settings) = memory.numbers.as_chunks_mut().0.split_at_mut(HISTORY);
        let mut successes = Vec::new();
        for member in (0..size).filter(|&member| pool.compare(size + member, member).is_lt()) {
            successes.push((
                gain(&pool.scores()[member], &pool.scores()[size + member]),
                settings[member],
            ));
            match &pool.genomes()[member] {
                loser if memory.genomes.len() < size => memory.genomes.push(loser.clone()),
                loser => memory.genomes[rng.below(size)].clone_from(loser),
            }
        }
        if !successes.is_empty() {
            history.rotate_right(1);
            history[0] = means(&successes);
        }
        settings.fill_with(|| scatter(history[rng.below(HISTORY)], rng));
    }

    fn validate(&self, size: usize) -> Result<(), Error> {
        require(
            size >= 4,
            "population",
            "differential evolution needs at least 4",
        )
    }
}

/// How much a success counts: by the violation that it shed, or else by the value that it gained.
fn gain(parent: &Score, child: &Score) -> f64 {
    let gains = [
        parent.violation() - child.violation(),
        (parent.value() - child.value()).abs(),
    ];
    gains
        .into_iter()
        .find(|gain| gain.is_normal() && *gain > 0.0)
        .unwrap_or(f64::MIN_POSITIVE)
}

/// The weighted means. Lehmer's, which leans to large values, keeps the steps from dwindling.
fn means(successes: &[(f64, Settings)]) -> Settings {
    let largest = successes
        .iter()
        .map(|success| success.0)
        .fold(0.0, f64::max);
    let sum = |term: &dyn Fn(Settings) -> f64| -> f64 {
        successes
            .iter()
            .map(|&(gain, settings)| gain / largest * term(settings))
            .sum()
    };
    [
        sum(&|[factor, _]| factor * factor) / sum(&|[factor, _]| factor),
        sum(&|[_, rate]| rate) / sum(&|_| 1.0),
    ]
}

/// One child's settings: a positive factor from a Cauchy distribution, and a normal rate.
fn scatter([factor, rate]: Settings, rng: &mut Random) -> Settings {
    // `max` also turns the NaN of a damaged checkpoint into a number, so that the loop ends.
    let centre = factor.max(0.0);
    let factor = loop {
        let factor = centre + SPREAD * (PI * (rng.unit() - 0.5)).tan();
        if factor > 0.0 {
            break factor.min(1.0);
        }
    };
    [
        factor,
        (rate + SPREAD * rng.sample::<f64, _>(StandardNormal)).clamp(0.0, 1.0),
    ]
}
