//! Stems, remembered per thread: stemming a word costs more than parsing it did.

use std::borrow::Cow;
use std::cell::Cell;

use super::Language;
use super::split::normalize;
use crate::features::{has_digit, hash_of};

const SLOT_BITS: u32 = 15;
/// No word is this long, so it is data, and is cut.
const LONGEST: usize = 256;

/// What is known of one word.
#[derive(Clone, Default)]
pub(super) struct Stem {
    /// From the word and its language. It is never 0, which marks an empty slot.
    check: u32,
    pub is_stop: bool,
    pub has_digit: bool,
    pub hash: u64,
    pub text: Box<str>,
}

thread_local! {
    static SLOTS: Cell<Vec<Stem>> = const { Cell::new(Vec::new()) };
}

/// The thread's table of recent stems, which has a fixed size, on loan until dropped.
pub(super) struct Stems {
    language: Language,
    slots: Vec<Stem>,
}

impl Stems {
    pub fn borrow(language: Language) -> Self {
        let mut slots = SLOTS.try_with(Cell::take).unwrap_or_default();
        slots.resize_with(1 << SLOT_BITS, Stem::default);
        Self { language, slots }
    }

    /// The stem of the word that is written so and has this hash.
    #[inline]
    pub fn get(&mut self, written: &str, hash: u64) -> &Stem {
        let check = (hash as u32).wrapping_add(2 * self.language as u32) | 1;
        let slot = &mut self.slots[(hash >> (64 - SLOT_BITS)) as usize];
        if slot.check != check {
            *slot = compute(self.language, written, check);
        }
        slot
    }
}

#[cold]
fn compute(language: Language, written: &str, check: u32) -> Stem {
    let mut text = normalize(&written[..written.floor_char_boundary(LONGEST)]);
    let (is_stop, has_digit) = (language.is_stop_word(&text), has_digit(&text));
    if let Some(stemmer) = language.stemmer().filter(|_| !is_stop && !has_digit)
        && let Cow::Owned(stem) = stemmer.stem(&text)
        && !stem.is_empty()
    {
        text = stem;
    }
    Stem {
        check,
        is_stop,
        has_digit,
        hash: hash_of(&text),
        text: text.into(),
    }
}

impl Drop for Stems {
    fn drop(&mut self) {
        // At the thread's end there is nowhere to return the table to, and no need.
        let _ = SLOTS.try_with(|slots| slots.set(std::mem::take(&mut self.slots)));
    }
}
