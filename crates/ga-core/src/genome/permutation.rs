use std::fmt::Debug;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Deref, Range};

use rand::seq::SliceRandom;

use super::bytes;
use crate::error::{require, require_some};
use crate::{Error, Initializer, Random};

/// What a [`Permutation`] holds its numbers as: `usize`, `u32`, `u16` or `u8`.
pub trait Item: sealed::Item + Copy + Eq + Hash + Debug + Send + Sync + 'static {}

mod sealed {
    pub trait Item: Sized {
        const LAST: usize;
        fn index(self) -> usize;
        fn from_index(index: usize) -> Self;
        fn reverse(items: &mut [Self]);
        fn are_equal(a: &[Self], b: &[Self]) -> bool;
    }
}

macro_rules! items {
    ($($item:ty),* => $reverse:expr, $are_equal:expr) => {$(
        impl Item for $item {}

        impl sealed::Item for $item {
            const LAST: usize = Self::MAX as usize;

            #[inline]
            fn index(self) -> usize {
                self as usize
            }

            #[inline]
            fn from_index(index: usize) -> Self {
                index as Self
            }

            #[inline]
            fn reverse(items: &mut [Self]) {
                $reverse(items);
            }

            #[inline]
            fn are_equal(a: &[Self], b: &[Self]) -> bool {
                $are_equal(a, b)
            }
        }
    )*};
}

items!(u8 => bytes::reverse, bytes::are_equal);
items!(u16, u32, usize => <[Self]>::reverse, <[Self]>::eq);

/// An order of the numbers `0..n`. It reads as a slice.
///
/// ```
/// use ga_core::genome::Permutation;
///
/// let mut tour = Permutation::new(vec![2, 0, 1])?;
/// tour.swap(0, 2);
/// assert_eq!(*tour, [1, 0, 2]);
/// assert!(Permutation::new(vec![1, 1]).is_err());
/// # Ok::<(), ga_core::Error>(())
/// ```
#[derive(Debug, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Vec<I>", into = "Vec<I>")
)]
pub struct Permutation<I: Item = usize>(pub(crate) Vec<I>);

impl Permutation {
    /// The numbers in this order. For another [`Item`] type, use `try_from`.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] if a number is repeated or not below the length.
    pub fn new(items: Vec<usize>) -> Result<Self, Error> {
        items.try_into()
    }

    /// `0..len` in rising order.
    pub fn identity(len: usize) -> Self {
        Self((0..len).collect())
    }
}

impl<I: Item> Permutation<I> {
    /// Exchanges the items at two positions.
    ///
    /// # Panics
    ///
    /// If a position is past the end.
    pub fn swap(&mut self, a: usize, b: usize) {
        self.0.swap(a, b);
    }

    /// Takes the item at position `from` out, and puts it back so that it stands at `to`.
    ///
    /// # Panics
    ///
    /// If a position is past the end.
    pub fn move_item(&mut self, from: usize, to: usize) {
        move_item(&mut self.0, from, to);
    }

    /// Reverses the items at these positions.
    ///
    /// # Panics
    ///
    /// If the range runs backwards or past the end.
    #[inline]
    pub fn reverse(&mut self, positions: Range<usize>) {
        I::reverse(&mut self.0[positions]);
    }
}

pub(crate) fn move_item<T>(items: &mut [T], from: usize, to: usize) {
    if from < to {
        items[from..=to].rotate_left(1);
    } else {
        items[to..=from].rotate_right(1);
    }
}

impl<I: Item> Clone for Permutation<I> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl<I: Item> PartialEq for Permutation<I> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        I::are_equal(&self.0, &other.0)
    }
}

impl<I: Item> Hash for Permutation<I> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<I: Item> Deref for Permutation<I> {
    type Target = [I];

    #[inline]
    fn deref(&self) -> &[I] {
        &self.0
    }
}

impl<I: Item> TryFrom<Vec<I>> for Permutation<I> {
    type Error = Error;

    fn try_from(items: Vec<I>) -> Result<Self, Error> {
        let mut missing = vec![true; items.len()];
        match items
            .iter()
            .find(|item| !missing.get_mut(item.index()).is_some_and(std::mem::take))
        {
            None => Ok(Self(items)),
            Some(item) => Err(Error::setting(
                "permutation",
                format!("{item:?} is repeated or not below {}", items.len()),
            )),
        }
    }
}

impl<I: Item> From<Permutation<I>> for Vec<I> {
    fn from(permutation: Permutation<I>) -> Self {
        permutation.0
    }
}

/// Every [`Permutation`] of one length, each as likely as another.
#[derive(Clone, Copy, Debug)]
pub struct Permutations<I = usize> {
    len: usize,
    item: PhantomData<I>,
}

impl Permutations {
    /// The orders of `0..len`.
    pub fn new(len: usize) -> Self {
        Self::narrow(len)
    }
}

impl<I: Item> Permutations<I> {
    /// The orders of `0..len` in a smaller integer, which is quicker to copy and compare:
    /// `Permutations::<u8>::narrow(100)`.
    pub fn narrow(len: usize) -> Self {
        Self {
            len,
            item: PhantomData,
        }
    }
}

impl<I: Item> Initializer<Permutation<I>> for Permutations<I> {
    fn generate(&self, rng: &mut Random) -> Permutation<I> {
        // The cap keeps it a permutation even with a length that `validate` refuses.
        let mut items: Vec<I> = (0..self.len.min(I::LAST.saturating_add(1)))
            .map(I::from_index)
            .collect();
        items.shuffle(rng);
        Permutation(items)
    }

    fn admits(&self, genome: &Permutation<I>) -> bool {
        genome.len() == self.len
    }

    fn validate(&self) -> Result<(), Error> {
        require_some("len", self.len)?;
        require(
            self.len - 1 <= I::LAST,
            "len",
            "is too long for the item type",
        )
    }
}
