use rand::RngExt;
use rand_distr::StandardNormal;

use super::rate::{GenePicker, Rate};
use crate::error::require_non_negative;
use crate::genome::{Bounds, Limits, Number};
use crate::{Error, Initializer, Mutation, Random};

/// The genes of a bounded vector, each picked at a rate.
#[derive(Clone, Debug)]
struct Genes<T> {
    bounds: Bounds<T>,
    picker: GenePicker,
}

impl<T: Number> Genes<T> {
    fn new(bounds: &Bounds<T>, rate: impl Into<Rate>) -> Self {
        Self {
            bounds: bounds.clone(),
            picker: GenePicker::new(rate.into()),
        }
    }

    #[inline]
    fn change(
        &self,
        genome: &mut [T],
        rng: &mut Random,
        new: impl Fn(f64, Limits<T>, &mut Random) -> T,
    ) {
        let limits = self.bounds.limits();
        self.picker
            .visit(genome.len().min(limits.len()), rng, |index, rng| {
                genome[index] = new(genome[index].to_f64(), limits[index], rng);
            });
    }

    fn validate(&self) -> Result<(), Error> {
        self.picker.validate()?;
        self.bounds.validate()
    }
}

/// Adds normal noise to genes, and holds them to their bounds.
#[derive(Clone, Debug)]
pub struct Gaussian<T> {
    genes: Genes<T>,
    sigma: f64,
}

impl<T: Number> Gaussian<T> {
    /// Changes genes at this [`Rate`]. The standard deviation is `sigma` times the
    /// width of the gene's range.
    pub fn new(bounds: &Bounds<T>, rate: impl Into<Rate>, sigma: f64) -> Self {
        Self {
            genes: Genes::new(bounds, rate),
            sigma,
        }
    }
}

impl<T: Number> Mutation<Vec<T>> for Gaussian<T> {
    fn mutate(&self, genome: &mut Vec<T>, rng: &mut Random) {
        self.genes.change(genome, rng, |gene, limits, rng| {
            let noise: f64 = rng.sample(StandardNormal);
            limits.fit(gene + noise * (self.sigma * limits.width()))
        });
    }

    fn validate(&self) -> Result<(), Error> {
        require_non_negative("sigma", self.sigma)?;
        self.genes.validate()
    }
}

/// Deb's polynomial mutation, in the bounded form that NSGA-II uses: mostly small steps, up or
/// down with equal probability, that never pass a bound.
#[derive(Clone, Debug)]
pub struct Polynomial<T> {
    genes: Genes<T>,
    eta: f64,
}

impl<T: Number> Polynomial<T> {
    /// Changes genes at this [`Rate`]. A larger distribution index `eta` makes smaller
    /// steps; 20 is usual.
    pub fn new(bounds: &Bounds<T>, rate: impl Into<Rate>, eta: f64) -> Self {
        Self {
            genes: Genes::new(bounds, rate),
            eta,
        }
    }
}

impl<T: Number> Mutation<Vec<T>> for Polynomial<T> {
    fn mutate(&self, genome: &mut Vec<T>, rng: &mut Random) {
        let power = self.eta + 1.0;
        self.genes.change(genome, rng, |gene, limits, rng| {
            let ((low, high), width) = (limits.ends(), limits.width());
            let (sign, room) = if rng.chance(0.5) {
                (-1.0, gene - low)
            } else {
                (1.0, high - gene)
            };
            let u = rng.unit();
            let step = 1.0 - (u + (1.0 - u) * (1.0 - room / width).powf(power)).powf(1.0 / power);
            limits.fit(if width > 0.0 {
                gene + sign * step * width
            } else {
                low
            })
        });
    }

    fn validate(&self) -> Result<(), Error> {
        require_non_negative("eta", self.eta)?;
        self.genes.validate()
    }
}

/// Draws genes afresh, uniformly within their bounds. It suits integers that name a choice.
#[derive(Clone, Debug)]
pub struct Reset<T> {
    genes: Genes<T>,
}

impl<T: Number> Reset<T> {
    /// Redraws genes at this [`Rate`].
    pub fn new(bounds: &Bounds<T>, rate: impl Into<Rate>) -> Self {
        Self {
            genes: Genes::new(bounds, rate),
        }
    }
}

impl<T: Number> Mutation<Vec<T>> for Reset<T> {
    fn mutate(&self, genome: &mut Vec<T>, rng: &mut Random) {
        self.genes
            .change(genome, rng, |_, limits, rng| limits.draw(rng));
    }

    fn validate(&self) -> Result<(), Error> {
        self.genes.validate()
    }
}
