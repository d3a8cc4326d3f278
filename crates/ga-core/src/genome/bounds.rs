use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::sync::Arc;

use rand::RngExt;

use crate::error::require;
use crate::{Error, Initializer, Random};

/// A gene of a bounded vector: `f32`, `f64` or a primitive integer of up to 64 bits.
///
/// Operators work in `f64`, and round the result for an integer.
pub trait Number: sealed::Number + Copy + PartialOrd + Debug + Send + Sync + 'static {}

mod sealed {
    pub trait Number {
        fn to_f64(self) -> f64;
        fn nearest(value: f64) -> Self;
        fn draw(low: Self, high: Self, rng: &mut crate::Random) -> Self;
    }
}

macro_rules! numbers {
    ($($number:ty),* => $round:expr, $draw:expr) => {$(
        impl Number for $number {}

        impl sealed::Number for $number {
            #[inline]
            fn to_f64(self) -> f64 {
                self as f64
            }

            #[inline]
            fn nearest(value: f64) -> Self {
                $round(value) as Self
            }

            #[inline]
            fn draw(low: Self, high: Self, rng: &mut Random) -> Self {
                let draw: fn(Self, Self, &mut Random) -> Self = $draw;
                if low < high { draw(low, high, rng) } else { low }
            }
        }
    )*};
}

numbers!(f32, f64 => std::convert::identity, |low, high, rng| {
    Self::nearest(low.to_f64() + rng.unit() * (high.to_f64() - low.to_f64())).min(high)
});
numbers!(i8, i16, i32, i64, u8, u16, u32, u64, usize => f64::round, |low, high, rng| rng.random_range(low..=high));

/// One gene's limits, both included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits<T> {
    low: T,
    high: T,
}

impl<T: Number> Limits<T> {
    #[inline]
    pub fn ends(self) -> (f64, f64) {
        (self.low.to_f64(), self.high.to_f64())
    }

    #[inline]
    pub fn width(self) -> f64 {
        self.high.to_f64() - self.low.to_f64()
    }

    /// The nearest gene within the limits; the lower limit for NaN.
    #[inline]
    pub fn fit(self, value: f64) -> T {
        let gene = T::nearest(value);
        let gene = if gene > self.low { gene } else { self.low };
        if gene < self.high { gene } else { self.high }
    }

    #[inline]
    pub fn draw(self, rng: &mut Random) -> T {
        T::draw(self.low, self.high, rng)
    }
}

/// Vectors of real numbers or integers, each gene within its own limits.
///
/// It draws a first population uniformly, and tells the numeric operators the limits to keep.
///
/// ```
/// use ga_core::genome::Bounds;
///
/// let cube = Bounds::uniform(30, -5.12..=5.12);
/// let date = Bounds::new([1..=31, 1..=12, 1900..=2100]);
/// ```
#[derive(Clone, Debug)]
pub struct Bounds<T> {
    limits: Arc<[Limits<T>]>,
}

impl<T: Number> Bounds<T> {
    /// One range for each gene.
    pub fn new(ranges: impl IntoIterator<Item = RangeInclusive<T>>) -> Self {
        let limits = ranges.into_iter().map(RangeInclusive::into_inner);
        Self {
            limits: limits.map(|(low, high)| Limits { low, high }).collect(),
        }
    }

    /// `len` genes with the same range.
    pub fn uniform(len: usize, range: RangeInclusive<T>) -> Self {
        Self::new(std::iter::repeat_n(range, len))
    }

    /// The range of each gene.
    pub fn ranges(&self) -> impl ExactSizeIterator<Item = RangeInclusive<T>> {
        self.limits.iter().map(|limits| limits.low..=limits.high)
    }

    #[inline]
    pub(crate) fn limits(&self) -> &[Limits<T>] {
        &self.limits
    }
}

impl<T: Number> Initializer<Vec<T>> for Bounds<T> {
    fn generate(&self, rng: &mut Random) -> Vec<T> {
        self.limits.iter().map(|limits| limits.draw(rng)).collect()
    }

    fn admits(&self, genome: &Vec<T>) -> bool {
        genome.len() == self.limits.len()
            && self
                .ranges()
                .zip(genome)
                .all(|(range, gene)| range.contains(gene))
    }

    fn validate(&self) -> Result<(), Error> {
        require(
            !self.limits.is_empty(),
            "bounds",
            "there must be at least one gene",
        )?;
        let unusable = |limits: &Limits<T>| limits.low > limits.high || !limits.width().is_finite();
        match self.limits.iter().position(unusable) {
            None => Ok(()),
            Some(index) => {
                let Limits { low, high } = self.limits[index];
                let problem = format!("{low:?}..={high:?} is empty or not finite");
                Err(Error::setting(format!("bounds[{index}]"), problem))
            }
        }
    }
}
