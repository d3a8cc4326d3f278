//! The arithmetic that fitting and scoring share.

use std::sync::LazyLock;

/// Labels are fitted and scored this many at a time, in vector registers.
pub(crate) const LANES: usize = 8;
pub(crate) type Lanes = [f32; LANES];

#[inline]
pub(crate) fn add_scaled(sum: &mut Lanes, factor: f32, lanes: &Lanes) {
    // On copies, so that the compiler need not fear an overlap, and uses vector instructions.
    let (mut total, lanes) = (*sum, *lanes);
    for lane in 0..LANES {
        total[lane] += factor * lanes[lane];
    }
    *sum = total;
}

/// A feature's value: its tenth occurrence says less than its first.
#[inline]
pub(super) fn damp(count: u32) -> f32 {
    static SMALL: LazyLock<[f32; 64]> =
        LazyLock::new(|| std::array::from_fn(|count| 1.0 + (count as f32).ln()));
    SMALL
        .get(count as usize)
        .copied()
        .unwrap_or_else(|| 1.0 + (count as f32).ln())
}

/// Evens out the length of a group's vector, where `size` is the sum of its squared values. The
/// factor is 1 at the typical size, and stays small for a group with a single word in it.
#[inline]
pub(super) fn length_factor(size: f32, typical_size: f32) -> f32 {
    const PIVOT: f32 = 0.5;
    ((1.0 + PIVOT) * typical_size / (size + PIVOT * typical_size)).sqrt()
}

/// Turns logits into probabilities.
#[inline]
pub(crate) fn softmax(logits: &mut [f32]) {
    let largest = logits
        .iter()
        .copied()
        .fold(f32::MIN, |a, b| if b > a { b } else { a });
    logits
        .iter_mut()
        .for_each(|logit| *logit = (*logit - largest).exp());
    let share = logits.iter().sum::<f32>().recip();
    logits.iter_mut().for_each(|odds| *odds *= share);
}
