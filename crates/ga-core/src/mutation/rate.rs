use rand::RngExt;
use rand_distr::Exp1;

use crate::error::require_probability;
use crate::{Error, Random};

/// Which genes a mutation changes. A bare `f64` is [`EachGene`](Self::EachGene).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Rate {
    /// Each gene independently, with this probability; one over the length is usual.
    EachGene(f64),
    /// Exactly one gene, drawn uniformly, so that no child is left as it was.
    OneGene,
}

impl From<f64> for Rate {
    fn from(probability: f64) -> Self {
        Self::EachGene(probability)
    }
}

/// Picks positions at a [`Rate`]. It draws the gaps between picks, so the cost is that of the
/// picks and not of the genome.
#[derive(Clone, Copy, Debug)]
pub(super) struct GenePicker {
    rate: Rate,
    /// Turns an exponential variate into a geometric gap.
    scale: f64,
}

impl GenePicker {
    pub fn new(rate: Rate) -> Self {
        let scale = match rate {
            Rate::EachGene(probability) => 1.0 / (-probability).ln_1p().abs(),
            Rate::OneGene => 0.0,
        };
        Self { rate, scale }
    }

    #[inline]
    pub fn visit(self, len: usize, rng: &mut Random, mut change: impl FnMut(usize, &mut Random)) {
        if matches!(self.rate, Rate::OneGene) && len > 0 {
            return change(rng.below(len), rng);
        }
        self.visit_each(len, rng, change);
    }

    /// Kept apart, so that one gene's change does not pay for this loop's registers.
    #[inline(never)]
    fn visit_each(self, len: usize, rng: &mut Random, mut change: impl FnMut(usize, &mut Random)) {
        let mut next = 0;
        while next < len {
            let gap = rng.sample::<f64, _>(Exp1) * self.scale;
            // NaN is zero times infinity: a rate of zero.
            if gap >= (len - next) as f64 || gap.is_nan() {
                return;
            }
            next += gap as usize;
            change(next, rng);
            next += 1;
        }
    }

    pub fn validate(self) -> Result<(), Error> {
        match self.rate {
            Rate::EachGene(probability) => require_probability("rate", probability),
            Rate::OneGene => Ok(()),
        }
    }
}
