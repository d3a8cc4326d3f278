/// A word whose lowest `count` bits are set.
#[inline]
pub(crate) fn low_bits(count: usize) -> u64 {
    if count >= 64 {
        u64::MAX
    } else {
        (1 << count) - 1
    }
}

/// The positions of a word's ones, lowest first.
#[inline]
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}

/// The ones in all the words. Baseline x86-64 lacks the instruction that counts them, which nearly
/// every such processor has, and which is three times as fast.
#[inline]
pub(crate) fn count_ones(words: &[u64]) -> usize {
    #[inline(always)]
    fn count(words: &[u64]) -> usize {
        words.iter().map(|word| word.count_ones() as usize).sum()
    }
    #[cfg(all(target_arch = "x86_64", not(target_feature = "popcnt")))]
    if is_x86_feature_detected!("popcnt") {
        #[target_feature(enable = "popcnt")]
        fn count_by_instruction(words: &[u64]) -> usize {
            count(words)
        }
        // SAFETY: the processor has the one feature that the function needs.
        #[expect(unsafe_code)]
        return unsafe { count_by_instruction(words) };
    }
    count(words)
}
