use crate::error::require_probability;
use crate::{Error, Random};

/// Picks each position independently at a rate, by drawing the gaps between picks. The cost is
/// then that of the picks, not of the genome.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sites {
    rate: f64,
    /// Turns the logarithm of a uniform number into a geometric gap.
    scale: f64,
}

impl Sites {
    pub fn new(rate: f64) -> Self {
        Self {
            rate,
            scale: -1.0 / (-rate).ln_1p().abs(),
        }
    }

    #[inline]
    pub fn visit(self, len: usize, rng: &mut Random, mut change: impl FnMut(usize, &mut Random)) {
        let mut next = 0;
        while next < len {
            let gap = rng.unit().ln() * self.scale;
            if gap >= (len - next) as f64 {
                return;
            }
            next += gap as usize;
            change(next, rng);
            next += 1;
        }
    }

    pub fn validate(self) -> Result<(), Error> {
        require_probability("rate", self.rate)
    }
}
