use std::fmt;
use std::ops::Range;

use rand::Rng;

use crate::bit_masks::{count_ones, low_bits, set_bits};
use crate::crossover::Linear;
use crate::error::require_some;
use crate::{Error, Initializer, Random};

/// A string of bits, packed 64 to a word. It prints and is stored as `0`s and `1`s, bit 0 first.
///
/// ```
/// use ga_core::genome::Bits;
///
/// let mut bits: Bits = "0110".parse()?;
/// bits.flip(3);
/// assert_eq!((bits.count_ones(), bits.field(1..4)), (3, 0b111));
/// # Ok::<(), ga_core::Error>(())
/// ```
#[derive(Default, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "String", into = "String")
)]
pub struct Bits {
    /// The bits past `len` are zero.
    words: Vec<u64>,
    len: usize,
}

impl Bits {
    /// `len` zeros.
    pub fn zeros(len: usize) -> Self {
        Self {
            words: vec![0; len.div_ceil(64)],
            len,
        }
    }

    /// The number of bits.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no bits.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The bit at `index`; `false` past the end.
    #[inline]
    pub fn get(&self, index: usize) -> bool {
        self.word(index / 64) >> (index % 64) & 1 == 1
    }

    /// Sets the bit at `index`.
    ///
    /// # Panics
    ///
    /// If `index` is past the end.
    #[inline]
    pub fn set(&mut self, index: usize, bit: bool) {
        self.toggle(index, self.get(index) != bit);
    }

    /// Inverts the bit at `index`.
    ///
    /// # Panics
    ///
    /// If `index` is past the end.
    #[inline]
    pub fn flip(&mut self, index: usize) {
        self.toggle(index, true);
    }

    #[inline]
    fn toggle(&mut self, index: usize, changes: bool) {
        assert!(index < self.len, "the bit's index is past the end");
        self.words[index / 64] ^= u64::from(changes) << (index % 64);
    }

    /// Adds a bit at the end.
    pub fn push(&mut self, bit: bool) {
        self.len += 1;
        self.words.resize(self.len.div_ceil(64), 0);
        self.toggle(self.len - 1, bit);
    }

    /// The number of ones.
    #[inline]
    pub fn count_ones(&self) -> usize {
        count_ones(&self.words)
    }

    /// The bits in `range` as a number, the first bit lowest. It reads at most 64, and zeros past the end.
    #[inline]
    pub fn field(&self, range: Range<usize>) -> u64 {
        let (word, shift) = (range.start / 64, range.start % 64);
        let both = u128::from(self.word(word + 1)) << 64 | u128::from(self.word(word));
        (both >> shift) as u64 & low_bits(range.len())
    }

    /// The bits in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = bool> + DoubleEndedIterator {
        (0..self.len).map(|index| self.get(index))
    }

    /// The indices of the ones, in order.
    pub fn ones(&self) -> impl Iterator<Item = usize> {
        self.words
            .iter()
            .enumerate()
            .flat_map(|(number, &word)| set_bits(word).map(move |bit| number * 64 + bit))
    }

    /// The packed words: bit `i` is bit `i % 64` of word `i / 64`, and the spare bits are zero.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline]
    fn word(&self, number: usize) -> u64 {
        self.words.get(number).copied().unwrap_or(0)
    }
}

const FEW_WORDS: usize = 32;
/// Empty words, then as many full ones: each window of it is a mask from some word on.
static STEP: [u64; 2 * FEW_WORDS] = {
    let (mut words, mut index) = ([u64::MAX; 2 * FEW_WORDS], 0);
    while index < FEW_WORDS {
        words[index] = 0;
        index += 1;
    }
    words
};

#[inline]
fn exchange(a: &mut u64, b: &mut u64, mask: u64) {
    let differing = (*a ^ *b) & mask;
    *a ^= differing;
    *b ^= differing;
}

impl Linear for Bits {
    #[inline]
    fn gene_count(&self) -> usize {
        self.len
    }

    #[inline]
    fn swap_range(&mut self, other: &mut Self, range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        let (first, last) = (range.start / 64, (range.end - 1) / 64);
        let shared = self.words.len().min(other.words.len());
        let (ours, theirs) = (&mut self.words[..shared], &mut other.words[..shared]);
        if shared <= FEW_WORDS {
            // A loop over every word always runs as long, which is quicker than a mispredicted end.
            let (from, past) = (&STEP[FEW_WORDS - first..], &STEP[FEW_WORDS - last - 1..]);
            for ((a, b), (from, past)) in
                ours.iter_mut().zip(&mut *theirs).zip(from.iter().zip(past))
            {
                exchange(a, b, from ^ past);
            }
        } else {
            ours[first..=last].swap_with_slice(&mut theirs[first..=last]);
        }
        // The bits outside the range change places a second time.
        exchange(
            &mut ours[first],
            &mut theirs[first],
            low_bits(range.start % 64),
        );
        exchange(
            &mut ours[last],
            &mut theirs[last],
            !low_bits(range.end - last * 64),
        );
    }

    #[inline]
    fn swap_masked(&mut self, other: &mut Self, mut next_mask: impl FnMut() -> u64) {
        let shared = self.len.min(other.len);
        let (whole, rest) = (shared / 64, shared % 64);
        for (a, b) in self.words[..whole]
            .iter_mut()
            .zip(&mut other.words[..whole])
        {
            exchange(a, b, next_mask());
        }
        if rest > 0 {
            exchange(
                &mut self.words[whole],
                &mut other.words[whole],
                next_mask() & low_bits(rest),
            );
        }
    }
}

impl Clone for Bits {
    fn clone(&self) -> Self {
        Self {
            words: self.words.clone(),
            len: self.len,
        }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        if self.words.len() == source.words.len() {
            self.words.copy_from_slice(&source.words);
        } else {
            self.words.clone_from(&source.words);
        }
        self.len = source.len;
    }
}

impl PartialEq for Bits {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        // A child differs from its parent at an unpredictable word, so stopping there costs more
        // than reading on.
        let pairs = self.words.iter().zip(&other.words);
        self.len == other.len && pairs.fold(0, |differing, (a, b)| differing | (a ^ b)) == 0
    }
}

impl std::hash::Hash for Bits {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.words.hash(state);
        self.len.hash(state);
    }
}

impl FromIterator<bool> for Bits {
    fn from_iter<I: IntoIterator<Item = bool>>(bits: I) -> Self {
        let mut all = Self::default();
        bits.into_iter().for_each(|bit| all.push(bit));
        all
    }
}

impl std::str::FromStr for Bits {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let bit = |digit| match digit {
            '0' | '1' => Ok(digit == '1'),
            _ => Err(Error::setting(
                "bits",
                format!("{digit:?} is neither 0 nor 1"),
            )),
        };
        text.chars().map(bit).collect()
    }
}

impl TryFrom<String> for Bits {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Bits> for String {
    fn from(bits: Bits) -> Self {
        bits.to_string()
    }
}

impl fmt::Display for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter()
            .try_for_each(|bit| f.write_str(if bit { "1" } else { "0" }))
    }
}

impl fmt::Debug for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Bits({self})")
    }
}

/// All [`Bits`] of one length, each as likely as another.
#[derive(Clone, Copy, Debug)]
pub struct BitStrings {
    len: usize,
}

impl BitStrings {
    /// Strings of `len` bits.
    pub fn new(len: usize) -> Self {
        Self { len }
    }
}

impl Initializer<Bits> for BitStrings {
    fn generate(&self, rng: &mut Random) -> Bits {
        let words = (0..self.len)
            .step_by(64)
            .map(|start| rng.next_u64() & low_bits(self.len - start));
        Bits {
            words: words.collect(),
            len: self.len,
        }
    }

    fn admits(&self, genome: &Bits) -> bool {
        genome.len == self.len
    }

    fn validate(&self) -> Result<(), Error> {
        require_some("len", self.len)
    }
}
