use std::ops::Range;

use super::rate::{GenePicker, Rate};
use crate::genome::{Item, Permutation, move_item};
use crate::{Error, Mutation, Random};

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

/// Exchanges each gene, at a rate, with another that is drawn uniformly.
///
/// Now and then it makes two or three swaps at once, which can leave an order that no single
/// [`Swap`] improves.
#[derive(Clone, Copy, Debug)]
pub struct Swaps {
    picker: GenePicker,
}

impl Swaps {
    /// Picks the genes at this [`Rate`].
    pub fn new(rate: impl Into<Rate>) -> Self {
        Self {
            picker: GenePicker::new(rate.into()),
        }
    }
}

impl<T> Mutation<Vec<T>> for Swaps {
    fn mutate(&self, genome: &mut Vec<T>, rng: &mut Random) {
        let len = genome.len();
        if len >= 2 {
            self.picker.visit(len, rng, |index, rng| {
                let other = rng.below(len - 1);
                genome.swap(index, other + usize::from(other >= index));
            });
        }
    }

    fn validate(&self) -> Result<(), Error> {
        self.picker.validate()
    }
}

impl<I: Item> Mutation<Permutation<I>> for Swaps {
    fn mutate(&self, genome: &mut Permutation<I>, rng: &mut Random) {
        self.mutate(&mut genome.0, rng);
    }

    fn validate(&self) -> Result<(), Error> {
        self.picker.validate()
    }
}

/// Takes one gene out and puts it back at another position, both drawn uniformly. The rest keep
/// their order, which suits schedules.
#[derive(Clone, Copy, Debug, Default)]
pub struct Move;

impl<T> Mutation<Vec<T>> for Move {
    fn mutate(&self, genome: &mut Vec<T>, rng: &mut Random) {
        if genome.len() >= 2 {
            match (rng.two_below(genome.len()), rng.chance(0.5)) {
                ((from, to), true) | ((to, from), false) => move_item(genome, from, to),
            }
        }
    }
}

impl<I: Item> Mutation<Permutation<I>> for Move {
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
