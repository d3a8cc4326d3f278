use crate::genome::Permutation;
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

impl Mutation<Permutation> for Swap {
    fn mutate(&self, genome: &mut Permutation, rng: &mut Random) {
        self.mutate(&mut genome.0, rng);
    }
}

/// Reverses the stretch between two different positions, drawn uniformly. On a tour this is a 2-opt move.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inversion;

impl<T> Mutation<Vec<T>> for Inversion {
    fn mutate(&self, genome: &mut Vec<T>, rng: &mut Random) {
        if genome.len() >= 2 {
            let (first, last) = rng.two_below(genome.len());
            genome[first..=last].reverse();
        }
    }
}

impl Mutation<Permutation> for Inversion {
    fn mutate(&self, genome: &mut Permutation, rng: &mut Random) {
        self.mutate(&mut genome.0, rng);
    }
}
