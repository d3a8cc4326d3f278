use std::ops::{Deref, Range};

use rand::seq::SliceRandom;

use crate::error::require_some;
use crate::{Error, Initializer, Random};

/// An order of the numbers `0..n`. It reads as a slice.
///
/// ```
/// use ga_core::genome::Permutation;
///
/// let mut tour = Permutation::try_from(vec![2, 0, 1])?;
/// tour.swap(0, 2);
/// assert_eq!(*tour, [1, 0, 2]);
/// assert!(Permutation::try_from(vec![1, 1]).is_err());
/// # Ok::<(), ga_core::Error>(())
/// ```
#[derive(Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Vec<usize>", into = "Vec<usize>")
)]
pub struct Permutation(pub(crate) Vec<usize>);

impl Permutation {
    /// `0..len` in rising order.
    pub fn identity(len: usize) -> Self {
        Self((0..len).collect())
    }

    /// Exchanges the items at two positions.
    ///
    /// # Panics
    ///
    /// If a position is past the end.
    pub fn swap(&mut self, a: usize, b: usize) {
        self.0.swap(a, b);
    }

    /// Reverses the items at these positions.
    ///
    /// # Panics
    ///
    /// If the range runs backwards or past the end.
    pub fn reverse(&mut self, positions: Range<usize>) {
        self.0[positions].reverse();
    }
}

impl Clone for Permutation {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl Deref for Permutation {
    type Target = [usize];

    #[inline]
    fn deref(&self) -> &[usize] {
        &self.0
    }
}

impl TryFrom<Vec<usize>> for Permutation {
    type Error = Error;

    fn try_from(items: Vec<usize>) -> Result<Self, Error> {
        let mut missing = vec![true; items.len()];
        match items
            .iter()
            .find(|&&item| !missing.get_mut(item).is_some_and(std::mem::take))
        {
            None => Ok(Self(items)),
            Some(item) => Err(Error::setting(
                "permutation",
                format!("{item} is repeated or not below {}", items.len()),
            )),
        }
    }
}

impl From<Permutation> for Vec<usize> {
    fn from(permutation: Permutation) -> Self {
        permutation.0
    }
}

/// Every [`Permutation`] of one length, each as likely as another.
#[derive(Clone, Copy, Debug)]
pub struct Permutations {
    len: usize,
}

impl Permutations {
    /// The orders of `0..len`.
    pub fn new(len: usize) -> Self {
        Self { len }
    }
}

impl Initializer<Permutation> for Permutations {
    fn generate(&self, rng: &mut Random) -> Permutation {
        let mut permutation = Permutation::identity(self.len);
        permutation.0.shuffle(rng);
        permutation
    }

    fn admits(&self, genome: &Permutation) -> bool {
        genome.len() == self.len
    }

    fn validate(&self) -> Result<(), Error> {
        require_some("len", self.len)
    }
}
