use std::sync::Arc;

use ga_core::Random;
use ga_core::genome::Bits;
use ga_core::rand::RngExt;

use crate::Pattern;

/// How bits spell atoms.
#[derive(Clone, Debug)]
pub(super) struct Genes {
    /// The empty atom is first, so that a gene of zeros is empty.
    atoms: Arc<[Pattern]>,
}

impl Genes {
    /// At least one atom is not empty.
    pub(super) fn new(mut atoms: Vec<Pattern>) -> Self {
        atoms.retain(|atom| !atom.is_empty());
        atoms.insert(0, Pattern::literal(""));
        Self {
            atoms: atoms.into(),
        }
    }

    /// The bits in a gene.
    pub(super) fn width(&self) -> usize {
        self.atoms.len().next_power_of_two().ilog2() as usize
    }

    pub(super) fn decode(&self, genome: &Bits) -> Pattern {
        let width = self.width();
        let numbers =
            (0..genome.len() / width).map(|gene| genome.field(gene * width..(gene + 1) * width));
        Pattern::concat(numbers.map(|number| &self.atoms[number as usize % self.atoms.len()]))
    }

    /// Lengthens a genome at a random gene boundary, without changing its pattern.
    pub(super) fn insert_empty(&self, genome: &mut Bits, rng: &mut Random) {
        let width = self.width();
        let boundary = width * rng.random_range(0..=genome.len() / width);
        let (before, after) = (genome.iter().take(boundary), genome.iter().skip(boundary));
        *genome = before
            .chain(std::iter::repeat_n(false, width))
            .chain(after)
            .collect();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use ga_core::rand::SeedableRng;

    use super::*;

    #[test]
    fn a_migrant_gains_an_empty_gene_at_any_boundary() {
        let genes = Genes::new(["a", "b", "c"].map(Pattern::literal).into());
        let lengthened = |seed| {
            let mut genome: Bits = "1011".parse().unwrap();
            genes.insert_empty(&mut genome, &mut Random::seed_from_u64(seed));
            assert_eq!(genes.decode(&genome), Pattern::literal("ac"));
            genome.to_string()
        };
        let seen: BTreeSet<String> = (0..50).map(lengthened).collect();
        assert!(seen.iter().eq(["001011", "100011", "101100"]));
    }
}
