//! Stems, remembered per thread: stemming a word costs more than parsing it did.

use std::cell::Cell;

use super::Language;

const SLOT_BITS: u32 = 15;
/// Longer words are stemmed every time.
const LONGEST: usize = 15;
const STOP: u8 = 0x80;

/// A word with its language, then its stem with its length and the stop flag. Both are padded.
type Slot = [[u8; LONGEST + 1]; 2];

thread_local! {
    static SLOTS: Cell<Vec<Slot>> = const { Cell::new(Vec::new()) };
}

/// The thread's table of recent stems, which has a fixed size, on loan until dropped.
pub(super) struct Stems {
    language: Language,
    slots: Vec<Slot>,
    uncached: String,
}

impl Stems {
    pub fn borrow(language: Language) -> Self {
        let mut slots = SLOTS.try_with(Cell::take).unwrap_or_default();
        if slots.is_empty() {
            slots = vec![Slot::default(); 1 << SLOT_BITS];
        }
        Self {
            language,
            slots,
            uncached: String::new(),
        }
    }

    /// The stem of a lower-case word, and whether it is a stop word.
    #[inline]
    pub fn get<'a>(&'a mut self, word: &'a str) -> (&'a str, bool) {
        if word.len() > LONGEST {
            return self.compute(word);
        }
        let packed = word
            .bytes()
            .fold(0, |packed, byte| packed << 8 | u128::from(byte));
        let key = (packed << 8 | self.language as u128).to_le_bytes();
        let mixed = (packed as u64) ^ ((packed >> 64) as u64).rotate_left(29);
        let index = (mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SLOT_BITS)) as usize;
        if self.slots[index][0] != key {
            let (stem, stop) = self.compute(word);
            if stem.len() > LONGEST {
                return (&self.uncached, stop);
            }
            let mut value = [0; LONGEST + 1];
            value[..stem.len()].copy_from_slice(stem.as_bytes());
            value[LONGEST] = stem.len() as u8 | if stop { STOP } else { 0 };
            self.slots[index] = [key, value];
        }
        let value = &self.slots[index][1];
        let stem = &value[..usize::from(value[LONGEST] & !STOP)];
        // Most stems are a prefix of their word, which spares checking their UTF-8.
        let stem = match word.get(..stem.len()) {
            Some(prefix) if prefix.as_bytes() == stem => prefix,
            _ => str::from_utf8(stem).unwrap_or(word),
        };
        (stem, value[LONGEST] & STOP != 0)
    }

    fn compute(&mut self, word: &str) -> (&str, bool) {
        let stop = self.language.is_stop_word(word);
        let is_prose = word.len() <= 64 && !word.bytes().any(|byte| byte.is_ascii_digit());
        self.uncached.clear();
        if let Some(stemmer) = self.language.stemmer().filter(|_| is_prose && !stop) {
            self.uncached.push_str(&stemmer.stem(word));
        }
        if self.uncached.is_empty() {
            self.uncached.push_str(word);
        }
        (&self.uncached, stop)
    }
}

impl Drop for Stems {
    fn drop(&mut self) {
        // At the thread's end there is nowhere to return the table to, and no need.
        let _ = SLOTS.try_with(|slots| slots.set(std::mem::take(&mut self.slots)));
    }
}
