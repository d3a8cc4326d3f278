//! Sets of positions, and the passes over them that the evaluator is made of.
//!
//! Later positions have lower bits, so that an addition's carry runs backwards through the text.

use fearless_simd::{Level, dispatch, prelude::*, u64x8};

const BLOCK_WORDS: usize = 8;
/// Bits in a block, the unit of skipping. Block 0 stays empty, so a pass may read the word below any other.
pub(crate) const BLOCK_BITS: usize = BLOCK_WORDS * 64;

#[derive(Clone, Debug, Default)]
pub(crate) struct Bitmap {
    words: Vec<u64>,
    /// A bit for each block that holds a set bit.
    live: Vec<u64>,
}

impl Bitmap {
    pub(crate) fn new(bits: usize) -> Self {
        let blocks = bits.div_ceil(BLOCK_BITS);
        Self {
            words: vec![0; blocks * BLOCK_WORDS],
            live: vec![0; blocks.div_ceil(64)],
        }
    }

    pub(crate) fn insert(&mut self, bit: usize) {
        self.words[bit / 64] |= 1 << (bit % 64);
        let block = bit / BLOCK_BITS;
        self.live[block / 64] |= 1 << (block % 64);
    }

    #[inline]
    pub(crate) fn contains(&self, bit: usize) -> bool {
        self.words[bit / 64] >> (bit % 64) & 1 == 1
    }

    /// The 64 bits from `bit` down, with `bit` as the highest.
    #[inline(always)]
    pub(crate) fn window(&self, bit: usize) -> u64 {
        let words = &self.words[bit / 64 - 1..=bit / 64];
        words[1] << (63 - bit % 64) | words[0] >> 1 >> (bit % 64)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.live.iter().all(|&blocks| blocks == 0)
    }

    /// The highest set bit that is at most `bit`.
    #[inline(always)]
    pub(crate) fn at_or_below(&self, bit: usize) -> Option<usize> {
        let mut index = bit / 64;
        let mut word = self.words[index] & (u64::MAX >> (63 - bit % 64));
        while word == 0 {
            if index.is_multiple_of(BLOCK_WORDS) {
                index = (self.live_block_below(index / BLOCK_WORDS)? + 1) * BLOCK_WORDS;
            }
            index -= 1;
            word = self.words[index];
        }
        Some(index * 64 + word.ilog2() as usize)
    }

    #[inline(always)]
    fn live_block_below(&self, block: usize) -> Option<usize> {
        let mut index = block / 64;
        let mut blocks = self.live[index] & !(u64::MAX << (block % 64));
        while blocks == 0 {
            index = index.checked_sub(1)?;
            blocks = self.live[index];
        }
        Some(index * 64 + blocks.ilog2() as usize)
    }

    /// The lowest set bit that is at least `bit`. There must be one.
    #[inline]
    pub(crate) fn at_or_above(&self, bit: usize) -> usize {
        let mut index = bit / 64;
        let mut word = self.words[index] & (u64::MAX << (bit % 64));
        while word == 0 {
            index += 1;
            word = self.words[index];
        }
        index * 64 + word.trailing_zeros() as usize
    }

    /// The highest clear bit that is at most `bit`.
    #[inline]
    pub(crate) fn gap_at_or_below(&self, bit: usize) -> usize {
        let mut index = bit / 64;
        let mut gaps = !self.words[index] & (u64::MAX >> (63 - bit % 64));
        while gaps == 0 {
            index -= 1;
            gaps = !self.words[index];
        }
        index * 64 + gaps.ilog2() as usize
    }

    /// Overwrites this bitmap with the result of a pass, using the widest vectors of `level`.
    pub(crate) fn assign(&mut self, level: Level, pass: Pass, left: &Self, right: &Self) {
        match pass {
            Pass::Run => dispatch!(level, _simd => self.assign_run(left, right)),
            // Each names its pass, so that the choice is made outside the loop.
            Pass::Step => {
                dispatch!(level, simd => self.assign_by_vectors(simd, Pass::Step, left, right))
            }
            Pass::And => {
                dispatch!(level, simd => self.assign_by_vectors(simd, Pass::And, left, right))
            }
            Pass::Or => {
                dispatch!(level, simd => self.assign_by_vectors(simd, Pass::Or, left, right))
            }
            Pass::AndNot => {
                dispatch!(level, simd => self.assign_by_vectors(simd, Pass::AndNot, left, right))
            }
        }
    }

    #[inline(always)]
    fn assign_by_vectors<S: Simd>(&mut self, simd: S, pass: Pass, left: &Self, right: &Self) {
        for group in 0..self.live.len() {
            let (lefts, rights) = (left.live[group], right.live[group]);
            let mut blocks = match pass {
                Pass::Step | Pass::Run => (lefts | left.live_from_below(group)) & rights,
                Pass::And => lefts & rights,
                Pass::Or => lefts | rights,
                Pass::AndNot => lefts,
            };
            self.clear_blocks(group, !blocks);
            let mut live = 0;
            while blocks != 0 {
                let block = blocks.trailing_zeros();
                blocks &= blocks - 1;
                let at = (group * 64 + block as usize) * BLOCK_WORDS;
                let (a, b) = (load(simd, left, at), load(simd, right, at));
                let result = match pass {
                    Pass::Step | Pass::Run => ((a << 1) | (load(simd, left, at - 1) >> 63)) & b,
                    Pass::And => a & b,
                    Pass::Or => a | b,
                    Pass::AndNot => a ^ (a & b),
                };
                result.store_slice(&mut self.words[at..at + BLOCK_WORDS]);
                live |= u64::from(!result.simd_eq(u64x8::splat(simd, 0)).all_true()) << block;
            }
            self.live[group] = live;
        }
    }

    /// Adding a marker to a run of ones carries to the run's end, and so marks all the way there.
    #[inline(always)]
    fn assign_run(&mut self, rest: &Self, class: &Self) {
        let mut carry = 0;
        for group in 0..self.live.len() {
            let mut blocks = rest.live[group] | carry;
            let mut live = 0;
            let mut written = 0;
            while blocks != 0 {
                let block = blocks.trailing_zeros();
                let at = (group * 64 + block as usize) * BLOCK_WORDS;
                let Some(out) = self.words.get_mut(at..at + BLOCK_WORDS) else {
                    break;
                };
                let inputs = rest.words[at..at + BLOCK_WORDS]
                    .iter()
                    .zip(&class.words[at..at + BLOCK_WORDS]);
                let mut any = 0;
                for (out, (&rest, &class)) in out.iter_mut().zip(inputs) {
                    let markers = (rest << 1) & class;
                    let within = (class.wrapping_add(markers) ^ class) & class | markers;
                    // Kept apart from the addition, to shorten the chain from word to word.
                    let entered = class & !class.wrapping_add(carry);
                    *out = within | entered;
                    carry = (*out | rest) >> 63;
                    any |= *out;
                }
                live |= u64::from(any != 0) << block;
                written |= 1 << block;
                blocks = blocks & (blocks - 1) | (carry << 1) << block;
            }
            self.clear_blocks(group, !written);
            self.live[group] = live;
        }
    }

    /// The blocks of a group that lie just above a live one.
    #[inline(always)]
    fn live_from_below(&self, group: usize) -> u64 {
        self.live[group] << 1
            | group
                .checked_sub(1)
                .map_or(0, |below| self.live[below] >> 63)
    }

    #[inline(always)]
    fn clear_blocks(&mut self, group: usize, blocks: u64) {
        let mut stale = self.live[group] & blocks;
        while stale != 0 {
            let at = (group * 64 + stale.trailing_zeros() as usize) * BLOCK_WORDS;
            self.words[at..at + BLOCK_WORDS].fill(0);
            stale &= stale - 1;
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, bitmap: &Bitmap, at: usize) -> u64x8<S> {
    u64x8::from_slice(simd, &bitmap.words[at..at + BLOCK_WORDS])
}

/// A way to make one bitmap of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pass {
    /// The positions from which one character of the right leads into the left.
    Step,
    /// The positions from which one or more characters of the right lead into the left.
    Run,
    And,
    Or,
    AndNot,
}
