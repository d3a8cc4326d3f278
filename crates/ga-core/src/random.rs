use std::convert::Infallible;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng, TryRng};

/// The generator that operators and noisy fitnesses are given.
///
/// Draw from it through the traits in [`ga_core::rand`](crate::rand). It is xoshiro256++: portable,
/// cheap enough to seed afresh for each evaluation, and not for cryptography.
///
/// ```
/// use ga_core::Random;
/// use ga_core::rand::{RngExt, SeedableRng};
///
/// let mut rng = Random::seed_from_u64(1);
/// assert!((1..=6).contains(&rng.random_range(1..=6)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Random(Xoshiro256PlusPlus);

/// What a generator is for. Each purpose has its own, so that none shifts another's draws.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Founder,
    Selection,
    Brood,
    Replacement,
    Emigration,
    Immigration,
    ScoreMember,
    ScoreProbe,
    ScoreArrival,
    ScoreRepeat,
}

/// A probability that is drawn against often.
#[derive(Clone, Copy)]
pub(crate) struct Chance {
    pub probability: f64,
    /// How many values of [`Random::unit`] lie below it.
    hits: u64,
}

impl Chance {
    pub fn new(probability: f64) -> Self {
        let hits = if probability >= 1.0 {
            u64::MAX
        } else {
            (probability / f64::EPSILON - 0.5).ceil() as u64
        };
        Self { probability, hits }
    }
}

impl Random {
    /// The generator of one piece of work in the generation that has this `key`.
    #[inline]
    pub(crate) fn derive(key: u64, purpose: Purpose, index: usize) -> Self {
        // Seeding runs SplitMix64, which separates neighbouring seeds.
        Self::seed_from_u64(key ^ ((purpose as u64) << 56) ^ index as u64)
    }

    /// Uniform in `0..bound`, to within `bound / 2^64`; 0 if that is empty.
    #[inline]
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.next_u64()) * bound as u128) >> 64) as usize
    }

    /// Two different numbers in `0..bound`, the smaller first. `bound` is at least 2.
    #[inline]
    pub(crate) fn two_below(&mut self, bound: usize) -> (usize, usize) {
        let first = self.below(bound);
        let second = self.below(bound - 1);
        let second = second + usize::from(second >= first);
        (first.min(second), first.max(second))
    }

    /// Uniform between 0 and 1, and never either.
    #[inline]
    pub(crate) fn unit(&mut self) -> f64 {
        ((self.next_u64() >> 12) as f64 + 0.5) * f64::EPSILON
    }

    #[inline]
    pub(crate) fn chance(&mut self, probability: f64) -> bool {
        probability >= 1.0 || self.unit() < probability
    }

    /// As [`chance`](Self::chance), with the arithmetic done beforehand.
    #[inline]
    pub(crate) fn happens(&mut self, chance: Chance) -> bool {
        chance.hits == u64::MAX || self.next_u64() >> 12 < chance.hits
    }

    /// 64 independent bits, each set with probability `threshold / 2^64`.
    ///
    /// Compares 64 uniform numbers with the threshold at once, a binary digit at a time, until
    /// all are decided: one draw for a half, about eight otherwise.
    #[inline]
    pub(crate) fn mask(&mut self, mut threshold: u64) -> u64 {
        let (mut mask, mut undecided) = (0, u64::MAX);
        while threshold != 0 && undecided != 0 {
            let differs = self.next_u64() & undecided;
            if threshold >> 63 == 1 {
                mask |= differs;
            }
            undecided &= !differs;
            threshold <<= 1;
        }
        mask
    }
}

impl TryRng for Random {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.0.try_next_u32()
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.0.try_next_u64()
    }

    #[inline]
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.try_fill_bytes(bytes)
    }
}

impl SeedableRng for Random {
    type Seed = [u8; 32];

    fn from_seed(seed: [u8; 32]) -> Self {
        Self(Xoshiro256PlusPlus::from_seed(seed))
    }

    #[inline]
    fn seed_from_u64(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }
}
