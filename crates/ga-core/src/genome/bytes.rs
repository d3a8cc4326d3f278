//! Short byte slices, a word at a time. The standard routines branch on the length and on where
//! two slices differ, and both are random here.

use std::hint::select_unpredictable;

#[inline]
pub(super) fn reverse(mut bytes: &mut [u8]) {
    while let (Some(&head), Some(&tail)) = (bytes.first_chunk::<8>(), bytes.last_chunk::<8>()) {
        let len = bytes.len();
        bytes[..8].copy_from_slice(&u64::from_le_bytes(tail).to_be_bytes());
        bytes[len - 8..].copy_from_slice(&u64::from_le_bytes(head).to_be_bytes());
        if len <= 17 {
            return;
        }
        bytes = &mut bytes[8..len - 8];
    }
    if let Some(last) = bytes.len().checked_sub(1) {
        // Up to seven are left. A swap that is not needed is of the first with itself.
        for near in 0..3 {
            let mask = select_unpredictable(2 * near < last, usize::MAX, 0);
            bytes.swap(near & mask, last.wrapping_sub(near) & mask);
        }
    }
}

#[inline]
pub(super) fn are_equal(a: &[u8], b: &[u8]) -> bool {
    let (Some(a_end), Some(b_end)) = (a.last_chunk::<16>(), b.last_chunk::<16>()) else {
        return a == b;
    };
    let differences =
        |a: &[u8; 16], b: &[u8; 16]| u128::from_ne_bytes(*a) ^ u128::from_ne_bytes(*b);
    let blocks = a.as_chunks().0.iter().zip(b.as_chunks().0);
    let all = blocks.fold(differences(a_end, b_end), |all, (a, b)| {
        all | differences(a, b)
    });
    a.len() == b.len() && all == 0
}

#[cfg(test)]
mod tests {
    #[test]
    fn they_agree_with_the_standard_routines_at_every_length() {
        for len in 0..=u8::MAX {
            let rising: Vec<u8> = (0..len).collect();
            let mut bytes = rising.clone();
            super::reverse(&mut bytes);
            assert!(bytes.iter().eq(rising.iter().rev()), "{bytes:?}");

            assert!(super::are_equal(&rising, &rising));
            for place in 0..rising.len() {
                bytes.clone_from(&rising);
                bytes[place] ^= 1;
                assert!(!super::are_equal(&bytes, &rising));
                assert!(!super::are_equal(&rising[..place], &rising));
            }
        }
    }
}
