use std::ops::Range;

use crate::genome::{Item, Permutation};
use crate::{Mutation, Random};

/// Exchanges the genes at two different positions, drawn uniformly.
#[derive(Clone, Copy, Debug, Default)]
pub struct Swap;

impl<T> Mutation<Vec<T>> for Swap {
    fn mutate(&self, genome: &mut Vec<T>, rng: &mut Random) {
        if genome.len() >= 2 {
            let (first, last) = rng.two_below(genome.len());
            genome.swap(first, last);
        }
    }
}

impl<I: Item> Mutation<Permutation<I>> for Swap {
    fn mutate(&self, genome: &mut Permutation<I>, rng: &mut Random) {
        self.mutate(&mut genome.0, rng);
    }
}

/// Reverses the stretch between two different positions, drawn uniformly. On a tour this is a 2-opt move.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inversion;

impl Inversion {
    #[inline]
    fn stretch(len: usize, rng: &mut Random) -> Range<usize> {
        if len < 2 {
            return 0..0;
        }
        let (first, last) = rng.two_below(len);
        first..last + 1
    }
}

/// Reverses a stretch that is more often short than long, which helps once an order is fairly good.
///
/// Of `n` genes it takes `2 + ⌊(n - 1)u³⌋`, for a uniform `u`, at a uniformly drawn place.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShortInversion;

impl ShortInversion {
    #[inline]
    fn stretch(len: usize, rng: &mut Random) -> Range<usize> {
        let Some(spare) = len.checked_sub(2) else {
            return 0..0;
        };
        let u = rng.unit();
        let extra = (((spare + 1) as f64 * (u * u * u)) as u32 as usize).min(spare);
        let start = rng.below(spare - extra + 1);
        start..start + 2 + extra
    }
}

macro_rules! inversions {
    ($($inversion:ty),*) => {$(
        impl<T> Mutation<Vec<T>> for $inversion {
            fn mutate(&self, genome: &mut Vec<T>, rng: &mut Random) {
                let stretch = Self::stretch(genome.len(), rng);
                genome[stretch].reverse();
            }
        }

        impl<I: Item> Mutation<Permutation<I>> for $inversion {
            fn mutate(&self, genome: &mut Permutation<I>, rng: &mut Random) {
                genome.reverse(Self::stretch(genome.len(), rng));
            }
        }
    )*};
}

inversions!(Inversion, ShortInversion);
