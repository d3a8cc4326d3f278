//! Stems, remembered per thread: stemming a word costs more than parsing it did.

use std::borrow::Cow;
use std::cell::Cell;
use std::hint::black_box;

use arrayvec::ArrayString;

use super::Language;
use super::split::{Place, normalize};
use crate::features::{has_digit, hash_of};

const SLOT_BITS: u32 = 15;
/// No word is this long, so it is data, and is cut.
const LONGEST: usize = 256;

/// What is known of one word.
pub(super) struct Stem<'a> {
    pub text: &'a str,
    pub hash: u64,
    pub is_stop: bool,
    pub has_digit: bool,
}

/// Half a cache line, with no pointer to follow.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Slot {
    /// From the word's hash and its language, with the flags in the low bits.
    check: u32,
    text: ArrayString<16>,
    hash: u64,
}

const IS_STOP: u32 = 1;
const HAS_DIGIT: u32 = 2;
const IS_FILLED: u32 = 4;

thread_local! {
    static SLOTS: Cell<Vec<Slot>> = const { Cell::new(Vec::new()) };
}

/// The thread's table of recent stems, which has a fixed size, on loan until dropped.
pub(super) struct Stems {
    language: Language,
    slots: Vec<Slot>,
    /// The last stem that was computed, which may be too long for a slot.
    latest: String,
}

impl Stems {
    pub fn borrow(language: Language) -> Self {
        let mut slots = SLOTS.try_with(Cell::take).unwrap_or_default();
        slots.resize_with(1 << SLOT_BITS, Slot::default);
        Self {
            language,
            slots,
            latest: String::new(),
        }
    }

    /// Brings these words' slots into the cache together, which is quicker than one at a time.
    #[inline]
    pub fn prefetch(&self, words: &[Place]) {
        black_box(
            words
                .iter()
                .fold(0, |all, word| all ^ self.slots[slot_of(word.hash)].check),
        );
    }

    /// The stem of the word that is written so and has this hash.
    #[inline]
    pub fn get(&mut self, written: &str, hash: u64) -> Stem<'_> {
        let check = ((hash as u32).wrapping_add(self.language as u32) << 3) | IS_FILLED;
        let index = slot_of(hash);
        if self.slots[index].check & !(IS_STOP | HAS_DIGIT) != check {
            return self.compute(written, index, check);
        }
        let slot = &self.slots[index];
        Stem {
            text: &slot.text,
            hash: slot.hash,
            is_stop: slot.check & IS_STOP != 0,
            has_digit: slot.check & HAS_DIGIT != 0,
        }
    }

    #[cold]
    fn compute(&mut self, written: &str, index: usize, check: u32) -> Stem<'_> {
        let mut word = normalize(&written[..written.floor_char_boundary(LONGEST)]);
        let (is_stop, has_digit) = (self.language.is_stop_word(&word), has_digit(&word));
        if let Some(stemmer) = self.language.stemmer().filter(|_| !is_stop && !has_digit)
            && let Cow::Owned(stem) = stemmer.stem(&word)
            && !stem.is_empty()
        {
            word = stem;
        }
        let hash = hash_of(&word);
        if let Ok(text) = ArrayString::from(&word) {
            let check = check | (u32::from(is_stop) * IS_STOP) | (u32::from(has_digit) * HAS_DIGIT);
            self.slots[index] = Slot { check, text, hash };
        }
        self.latest = word;
        Stem {
            text: &self.latest,
            hash,
            is_stop,
            has_digit,
        }
    }
}

#[inline]
fn slot_of(hash: u64) -> usize {
    (hash >> (64 - SLOT_BITS)) as usize
}

impl Drop for Stems {
    fn drop(&mut self) {
        // At the thread's end there is nowhere to return the table to, and no need.
        let _ = SLOTS.try_with(|slots| slots.set(std::mem::take(&mut self.slots)));
    }
}
