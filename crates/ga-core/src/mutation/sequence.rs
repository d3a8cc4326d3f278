use crate::genome::Sequences;
use crate::{Borrowing, Error, Initializer, Lifetime, Mutation, Random};

/// Inserts one random gene at a uniformly drawn place, unless the sequence is at its longest.
#[derive(Clone, Debug)]
pub struct Insert<T, L: Lifetime = Borrowing<'static>> {
    sequences: Sequences<T, L>,
}

impl<T, L: Lifetime> Insert<T, L> {
    /// Takes its genes and its limit from `sequences`.
    pub fn new(sequences: &Sequences<T, L>) -> Self {
        Self {
            sequences: sequences.clone(),
        }
    }
}

impl<T> Mutation<Vec<T>> for Insert<T, Borrowing<'_>> {
    fn mutate(&self, genome: &mut Vec<T>, rng: &mut Random) {
        if genome.len() < self.sequences.longest {
            genome.insert(
                rng.below(genome.len() + 1),
                self.sequences.gene.generate(rng),
            );
        }
    }

    fn validate(&self) -> Result<(), Error> {
        self.sequences.validate()
    }
}

/// Removes one uniformly drawn gene, unless the sequence is at its shortest.
#[derive(Clone, Copy, Debug)]
pub struct Delete {
    shortest: usize,
}

impl Delete {
    /// Takes its limit from `sequences`.
    pub fn new<T>(sequences: &Sequences<T, Borrowing<'_>>) -> Self {
        Self {
            shortest: sequences.shortest,
        }
    }
}

impl<T> Mutation<Vec<T>> for Delete {
    fn mutate(&self, genome: &mut Vec<T>, rng: &mut Random) {
        if genome.len() > self.shortest {
            genome.remove(rng.below(genome.len()));
        }
    }
}

/// Replaces one uniformly drawn gene with a random one.
#[derive(Clone, Debug)]
pub struct Substitute<T, L: Lifetime = Borrowing<'static>> {
    sequences: Sequences<T, L>,
}

impl<T, L: Lifetime> Substitute<T, L> {
    /// Takes its genes from `sequences`.
    pub fn new(sequences: &Sequences<T, L>) -> Self {
        Self {
            sequences: sequences.clone(),
        }
    }
}

impl<T> Mutation<Vec<T>> for Substitute<T, Borrowing<'_>> {
    fn mutate(&self, genome: &mut Vec<T>, rng: &mut Random) {
        let index = rng.below(genome.len());
        if let Some(gene) = genome.get_mut(index) {
            *gene = self.sequences.gene.generate(rng);
        }
    }

    fn validate(&self) -> Result<(), Error> {
        self.sequences.validate()
    }
}
