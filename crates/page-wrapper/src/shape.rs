//! How alike two values look.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::FixedState;

pub(crate) fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    /// The same for `Sep 29, 2023` and `January 4, 2023`: words, numbers and the marks between them.
    outline: u64,
    log_length: f64,
    /// The share of digits among its letters and digits.
    digits: f64,
    /// A bit for each punctuation mark.
    marks: u64,
}

impl Shape {
    pub(crate) fn of(text: &str) -> Self {
        let mut outline = FixedState::default().build_hasher();
        let (mut letters, mut digits, mut marks, mut length, mut last) =
            (0_u32, 0_u32, 0, 1_u32, ' ');
        for c in text.chars().filter(|c| !c.is_whitespace()) {
            length = length.saturating_add(1);
            let class = if c.is_numeric() {
                digits = digits.saturating_add(1);
                '9'
            } else if c.is_alphabetic() {
                letters = letters.saturating_add(1);
                'a'
            } else {
                marks |= 1 << (u32::from(c) % 61);
                c
            };
            if class != std::mem::replace(&mut last, class) {
                class.hash(&mut outline);
            }
        }
        Self {
            outline: outline.finish(),
            log_length: f64::from(length).ln(),
            digits: f64::from(digits) / (f64::from(letters) + f64::from(digits)).max(1.0),
            marks,
        }
    }

    /// From 0 for the same form to 1 for a number against a paragraph.
    pub(crate) fn distance(self, other: Self) -> f64 {
        let length = (((self.log_length - other.log_length).abs() - 0.5) / 1.5).clamp(0.0, 1.0);
        if self.outline == other.outline {
            return 0.4 * length;
        }
        let (low, high) = (self.digits.min(other.digits), self.digits.max(other.digits));
        let digits = (high - low) * if low == 0.0 { 3.0 } else { 1.2 };
        let (either, one) = (
            (self.marks | other.marks).count_ones(),
            (self.marks ^ other.marks).count_ones(),
        );
        (0.08
            + 0.4 * length
            + 0.55 * digits.min(1.0)
            + 0.2 * f64::from(one) / f64::from(either.max(2)))
        .min(1.0)
    }
}

/// How a field's values look: their lengths, and their runs of letters, digits and marks.
///
/// ```
/// let dates = page_wrapper::Shapes::of(["Sep 29, 2023", "May 4, 2021"]);
/// assert_eq!(dates.oddness("Jan 14, 2024"), 0.0);
/// assert!(dates.oddness("Read more") > 0.5);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Shapes(Vec<Shape>);

impl Shapes {
    /// Enough to show a field's variety.
    const MOST: usize = 32;

    /// The shapes of the first 32 values.
    pub fn of<'a>(values: impl IntoIterator<Item = &'a str>) -> Self {
        Self(values.into_iter().take(Self::MOST).map(Shape::of).collect())
    }

    /// How unlike the nearest of them a value is, from 0 to 1.
    pub fn oddness(&self, text: &str) -> f64 {
        let shape = Shape::of(text);
        self.0
            .iter()
            .map(|own| own.distance(shape))
            .reduce(f64::min)
            .unwrap_or(0.0)
    }
}
