use std::ops::Range;

use rand::Rng;

use crate::bit_masks::{low_bits, set_bits};
use crate::error::{require_probability, require_some};
use crate::{Crossover, Error, Random};

/// A genome whose genes stand in a row, and can change places with another's at the same position.
///
/// [`OnePoint`], [`NPoint`] and [`Uniform`] cross any such genome. Of two with different lengths
/// they cross the positions that both have, so each child keeps its parent's length.
pub trait Linear {
    /// The number of genes.
    fn gene_count(&self) -> usize;

    /// Exchanges the genes in `range`, which lies within both genomes.
    fn swap_range(&mut self, other: &mut Self, range: Range<usize>);

    /// Exchanges the genes whose bit is set. Each call of `next_mask` covers the next 64, lowest bit first.
    #[inline]
    fn swap_masked(&mut self, other: &mut Self, mut next_mask: impl FnMut() -> u64) {
        let shared = self.gene_count().min(other.gene_count());
        for start in (0..shared).step_by(64) {
            for bit in set_bits(next_mask() & low_bits(shared - start)) {
                self.swap_range(other, start + bit..start + bit + 1);
            }
        }
    }
}

impl<T> Linear for Vec<T> {
    #[inline]
    fn gene_count(&self) -> usize {
        self.len()
    }

    #[inline]
    fn swap_range(&mut self, other: &mut Self, range: Range<usize>) {
        self[range.clone()].swap_with_slice(&mut other[range]);
    }

    #[inline]
    fn swap_masked(&mut self, other: &mut Self, mut next_mask: impl FnMut() -> u64) {
        for (ours, theirs) in self.chunks_mut(64).zip(other.chunks_mut(64)) {
            for bit in set_bits(next_mask() & low_bits(ours.len().min(theirs.len()))) {
                std::mem::swap(&mut ours[bit], &mut theirs[bit]);
            }
        }
    }
}

/// Exchanges everything after one cut, drawn uniformly from the gaps between genes.
#[derive(Clone, Copy, Debug, Default)]
pub struct OnePoint;

impl<G: Linear> Crossover<G> for OnePoint {
    fn cross(&self, a: &mut G, b: &mut G, rng: &mut Random) {
        let shared = a.gene_count().min(b.gene_count());
        if shared >= 2 {
            a.swap_range(b, 1 + rng.below(shared - 1)..shared);
        }
    }
}

/// Exchanges every second stretch between distinct cuts, drawn uniformly from the gaps between genes.
#[derive(Clone, Copy, Debug)]
pub struct NPoint {
    points: usize,
}

impl NPoint {
    /// Makes `points` cuts, or one in every gap if there are fewer gaps.
    pub fn new(points: usize) -> Self {
        Self { points }
    }
}

impl<G: Linear> Crossover<G> for NPoint {
    fn cross(&self, a: &mut G, b: &mut G, rng: &mut Random) {
        let shared = a.gene_count().min(b.gene_count());
        let gaps = shared.saturating_sub(1);
        let points = self.points.min(gaps);
        let (mut few, mut many) = ([0; 8], Vec::new());
        let cuts = few.get_mut(..points).unwrap_or_else(|| {
            many.resize(points, 0);
            &mut many
        });
        // Floyd's sampling: the last gap in play stands in for a draw that is already taken.
        for (taken, last) in (gaps - points + 1..=gaps).enumerate() {
            let cut = 1 + rng.below(last);
            cuts[taken] = if cuts[..taken].contains(&cut) {
                last
            } else {
                cut
            };
        }
        cuts.sort_unstable();
        for stretch in cuts.chunks(2) {
            a.swap_range(b, stretch[0]..stretch.get(1).copied().unwrap_or(shared));
        }
    }

    fn validate(&self) -> Result<(), Error> {
        require_some("points", self.points)
    }
}

/// Exchanges each gene independently; by default with probability one half.
#[derive(Clone, Copy, Debug)]
pub struct Uniform {
    rate: f64,
}

impl Uniform {
    /// Exchanges each gene with probability `rate`.
    pub fn new(rate: f64) -> Self {
        Self { rate }
    }
}

impl Default for Uniform {
    fn default() -> Self {
        Self::new(0.5)
    }
}

impl<G: Linear> Crossover<G> for Uniform {
    fn cross(&self, a: &mut G, b: &mut G, rng: &mut Random) {
        if self.rate == 0.5 {
            a.swap_masked(b, || rng.next_u64());
        } else {
            let threshold = (self.rate * u64::MAX as f64) as u64;
            a.swap_masked(b, || rng.mask(threshold));
        }
    }

    fn validate(&self) -> Result<(), Error> {
        require_probability("rate", self.rate)
    }
}
