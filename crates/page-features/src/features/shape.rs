//! Shapes of words, and counts rounded to a few classes.

/// Appends a word's shape: `McCarthy` is `AaAa`, `CS101` is `A000`, `x` is `a`.
/// Runs of letters collapse, and runs of digits are cut at five.
pub(super) fn push_shape(word: &str, out: &mut String) {
    let (mut last, mut run) = ('\0', 0);
    for next in word.chars().take(40) {
        let class = match next {
            _ if next.is_numeric() => '0',
            _ if next.is_uppercase() => 'A',
            _ if next.is_alphabetic() => 'a',
            _ => next,
        };
        run = if class == last { run + 1 } else { 1 };
        if run == 1 || (class == '0' && run <= 5) {
            out.push(class);
        }
        last = class;
    }
}

/// Appends a word with each digit as `0`, so that `cs101` and `cs537` are one feature.
pub(super) fn push_masked(word: &str, out: &mut String) {
    if has_digit(word) {
        out.extend(
            word.chars()
                .map(|c| if c.is_ascii_digit() { '0' } else { c }),
        );
    } else {
        out.push_str(word);
    }
}

pub(crate) fn has_digit(word: &str) -> bool {
    word.bytes().any(|byte| byte.is_ascii_digit())
}

/// A count's class, by powers of two.
pub(super) fn magnitude(count: usize) -> &'static str {
    const CLASSES: [&str; 14] = [
        "0",
        "1",
        "2-3",
        "4-7",
        "8-15",
        "16-31",
        "32-63",
        "64-127",
        "128-255",
        "256-511",
        "512-1023",
        "1024-2047",
        "2048-4095",
        "4096+",
    ];
    CLASSES[((usize::BITS - count.leading_zeros()) as usize).min(CLASSES.len() - 1)]
}

/// A small count, spelled out up to seven.
pub(super) fn few(count: usize) -> &'static str {
    ["0", "1", "2", "3", "4", "5", "6", "7+"][count.min(7)]
}

/// The class of a part's share in its whole.
pub(super) fn share(part: usize, whole: usize) -> &'static str {
    match (100 * part).div_ceil(whole.max(1)) {
        0 => "0%",
        1..=5 => "1-5%",
        6..=15 => "6-15%",
        16..=30 => "16-30%",
        31..=50 => "31-50%",
        51..=75 => "51-75%",
        _ => "76-100%",
    }
}
