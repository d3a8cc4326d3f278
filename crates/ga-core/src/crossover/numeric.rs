use rand::Rng;

use crate::bit_masks::{low_bits, set_bits};
use crate::error::require_non_negative;
use crate::genome::{Bounds, Number};
use crate::{Crossover, Error, Initializer, Random};

/// BLX-α: each child's gene is uniform on the interval between the parents' genes, widened at both
/// ends by `alpha` times its length, and then held to the bounds.
#[derive(Clone, Debug)]
pub struct Blend<T> {
    bounds: Bounds<T>,
    alpha: f64,
}

impl<T: Number> Blend<T> {
    /// An `alpha` of 0.5 is usual; 0 stays between the parents.
    pub fn new(bounds: &Bounds<T>, alpha: f64) -> Self {
        Self {
            bounds: bounds.clone(),
            alpha,
        }
    }
}

impl<T: Number> Crossover<Vec<T>> for Blend<T> {
    fn cross(&self, a: &mut Vec<T>, b: &mut Vec<T>, rng: &mut Random) {
        let span = 1.0 + 2.0 * self.alpha;
        for ((a, b), limits) in a.iter_mut().zip(b).zip(self.bounds.limits()) {
            let (from, distance) = (a.to_f64(), b.to_f64() - a.to_f64());
            *a = limits.fit(from + distance * (rng.unit() * span - self.alpha));
            *b = limits.fit(from + distance * (rng.unit() * span - self.alpha));
        }
    }

    fn validate(&self) -> Result<(), Error> {
        require_non_negative("alpha", self.alpha)?;
        self.bounds.validate()
    }
}

/// Deb and Agrawal's simulated binary crossover (SBX), in the bounded form that NSGA-II uses.
///
/// Each gene is crossed with probability one half. The two new values lie on either side of the
/// parents' mean, most often near the parents, and go to the children in random order.
#[derive(Clone, Debug)]
pub struct SimulatedBinary<T> {
    bounds: Bounds<T>,
    eta: f64,
}

impl<T: Number> SimulatedBinary<T> {
    /// A larger distribution index `eta` keeps children nearer their parents; 2 to 20 is usual.
    pub fn new(bounds: &Bounds<T>, eta: f64) -> Self {
        Self {
            bounds: bounds.clone(),
            eta,
        }
    }

    /// The spread factor at quantile `u`, of a distribution cut off at a bound `room` parent
    /// distances away.
    fn spread(&self, room: f64, u: f64) -> f64 {
        let power = self.eta + 1.0;
        let mass = u * (2.0 - (1.0 + 2.0 * room).powf(-power));
        let base = if mass <= 1.0 {
            mass
        } else {
            1.0 / (2.0 - mass)
        };
        base.powf(1.0 / power)
    }
}

impl<T: Number> Crossover<Vec<T>> for SimulatedBinary<T> {
    fn cross(&self, a: &mut Vec<T>, b: &mut Vec<T>, rng: &mut Random) {
        let limits = self.bounds.limits();
        let shared = a.len().min(b.len()).min(limits.len());
        for start in (0..shared).step_by(64) {
            let reversed = rng.next_u64();
            for bit in set_bits(rng.next_u64() & low_bits(shared - start)) {
                let gene = start + bit;
                let (x, y) = (a[gene].to_f64(), b[gene].to_f64());
                let (lesser, distance) = (x.min(y), (x - y).abs());
                if distance > 0.0 {
                    let (low, high) = limits[gene].ends();
                    let (half, u) = (distance / 2.0, rng.unit());
                    let below = lesser + half * (1.0 - self.spread((lesser - low) / distance, u));
                    let above =
                        lesser + half * (1.0 + self.spread((high - x.max(y)) / distance, u));
                    let (first, second) = if reversed >> bit & 1 == 1 {
                        (above, below)
                    } else {
                        (below, above)
                    };
                    (a[gene], b[gene]) = (limits[gene].fit(first), limits[gene].fit(second));
                }
            }
        }
    }

    fn validate(&self) -> Result<(), Error> {
        require_non_negative("eta", self.eta)?;
        self.bounds.validate()
    }
}
