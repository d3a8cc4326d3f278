use std::collections::VecDeque;
use std::fmt;

use crate::error::require;
use crate::genome::{Item, Permutation};
use crate::score::ordered;
use crate::{Error, Mutation, Random};

/// A new leg leads to one of a city's this many nearest.
const NEIGHBOURS: usize = 10;

/// 2-opt, a [local search](crate::Island::local_search) for round trips: it replaces two legs by
/// two shorter ones, reversing the stretch between them, until it finds no such pair.
///
/// It tries only legs to a city's 10 nearest, and looks again only at cities whose legs changed.
/// A tour of another length than its own is left as it is.
///
/// ```
/// use ga_core::genome::{Permutation, Permutations};
/// use ga_core::{Evolution, Island, Stop, crossover::Order, mutation::TwoOpt};
///
/// let cities: Vec<[f64; 2]> = (0..36).map(|n| [n / 6, n % 6].map(f64::from)).collect();
/// let distance = |a: usize, b: usize| (cities[a][0] - cities[b][0]).hypot(cities[a][1] - cities[b][1]);
/// let length = |tour: &Permutation| (0..36).map(|n| distance(tour[n], tour[(n + 1) % 36])).sum::<f64>();
///
/// let island = Island::new(Permutations::new(36)).crossover(Order).local_search(TwoOpt::new(36, distance));
/// let mut evolution = Evolution::builder().island(island).minimize().build()?;
/// assert_eq!(evolution.run(&length, &Stop::generations(5))?.best().score().value(), 36.0);
/// # Ok::<(), ga_core::Error>(())
/// ```
#[derive(Clone)]
pub struct TwoOpt<D> {
    distance: D,
    /// Each city's nearest, with their distances, nearest first.
    neighbours: Vec<Vec<(usize, f64)>>,
}

impl<D: Fn(usize, usize) -> f64> TwoOpt<D> {
    /// For tours of `cities` cities. `distance` must be the same in both directions. It is asked for
    /// every pair once, here.
    pub fn new(cities: usize, distance: D) -> Self {
        let mut others = Vec::new();
        let nearest = |city: usize| {
            others.clear();
            others.extend(
                (0..cities)
                    .filter(|&other| other != city)
                    .map(|other| (other, distance(city, other))),
            );
            let key = |&(other, distance): &(usize, f64)| (ordered(distance), other);
            if others.len() > NEIGHBOURS {
                others.select_nth_unstable_by_key(NEIGHBOURS, key);
                others.truncate(NEIGHBOURS);
            }
            others.sort_unstable_by_key(key);
            others.clone()
        };
        let neighbours = (0..cities).map(nearest).collect();
        Self {
            distance,
            neighbours,
        }
    }

    /// Four cities such that legs `a`-`c` and `b`-`d` are shorter than `a`-`b` and `c`-`d`, where
    /// `b` follows `a` and `d` follows `c`.
    fn shortcut<I: Item>(&self, tour: &Tour<'_, I>, city: usize) -> Option<[usize; 4]> {
        for step in [1, tour.places.len() - 1] {
            let next = tour.after(city, step);
            let leg = (self.distance)(city, next);
            for &(near, new_leg) in self.neighbours[city].iter().take_while(|near| near.1 < leg) {
                let beyond = tour.after(near, step);
                let old = leg + (self.distance)(near, beyond);
                let new = new_leg + (self.distance)(next, beyond);
                // The margin keeps rounding from undoing and redoing one move for ever.
                if beyond != city && new + 1e-12 * new.abs() < old {
                    return Some(if step == 1 {
                        [city, next, near, beyond]
                    } else {
                        [next, city, beyond, near]
                    });
                }
            }
        }
        None
    }
}

/// A tour that knows where each city stands.
struct Tour<'a, I> {
    order: &'a mut [I],
    places: Vec<usize>,
}

impl<I: Item> Tour<'_, I> {
    fn after(&self, city: usize, steps: usize) -> usize {
        self.order[(self.places[city] + steps) % self.order.len()].index()
    }

    /// Reverses from `first` to `last`, or the rest of the round if that is shorter.
    fn reverse(&mut self, first: usize, last: usize) {
        let len = self.order.len();
        let (mut start, mut count) = (
            self.places[first],
            (self.places[last] + len - self.places[first]) % len + 1,
        );
        if 2 * count > len {
            (start, count) = (start + count, len - count);
        }
        for offset in 0..count / 2 {
            let (a, b) = ((start + offset) % len, (start + count - 1 - offset) % len);
            self.order.swap(a, b);
            self.places
                .swap(self.order[a].index(), self.order[b].index());
        }
    }
}

impl<I: Item, D: Fn(usize, usize) -> f64 + Send + Sync> Mutation<Permutation<I>> for TwoOpt<D> {
    fn mutate(&self, genome: &mut Permutation<I>, _: &mut Random) {
        let len = genome.len();
        if len != self.neighbours.len() || len < 4 {
            return;
        }
        let mut waiting: VecDeque<usize> = genome.iter().map(|city| city.index()).collect();
        let mut is_waiting = vec![true; len];
        let mut places = vec![0; len];
        waiting
            .iter()
            .zip(0..)
            .for_each(|(&city, place)| places[city] = place);
        let mut tour = Tour {
            order: &mut genome.0,
            places,
        };
        // A true distance needs far fewer moves. One that differs by direction could go round for ever.
        let mut moves_left = len.saturating_mul(len);
        while let Some(city) = waiting.pop_front().filter(|_| moves_left > 0) {
            is_waiting[city] = false;
            if let Some(ends) = self.shortcut(&tour, city) {
                tour.reverse(ends[1], ends[2]);
                moves_left -= 1;
                waiting.extend(
                    ends.into_iter()
                        .filter(|&end| !std::mem::replace(&mut is_waiting[end], true)),
                );
            }
        }
    }

    fn validate(&self) -> Result<(), Error> {
        let agrees = |city: usize, &(near, there): &(usize, f64)| {
            let back = (self.distance)(near, city);
            there == back || (there - back).abs() <= 1e-9 * there.abs().min(back.abs())
        };
        let mut cities = self.neighbours.iter().enumerate();
        let is_symmetric =
            cities.all(|(city, nearest)| nearest.iter().all(|near| agrees(city, near)));
        require(
            is_symmetric,
            "distance",
            "must be a number, and the same in both directions",
        )
    }
}

impl<D> fmt::Debug for TwoOpt<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TwoOpt")
            .field("cities", &self.neighbours.len())
            .finish_non_exhaustive()
    }
}
