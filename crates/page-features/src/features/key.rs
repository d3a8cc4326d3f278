//! Groups, and the hashes that stand for features.

use std::hash::{BuildHasher, Hasher};
use std::num::NonZeroU64;

use foldhash::fast::FixedState;

/// A family of features, such as the words of the title. A model weighs each family as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group {
    name: &'static str,
    seed: u64,
}

impl Group {
    /// The group of this name.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            seed: seed_of(name),
        }
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The hash of its name.
    #[inline]
    pub fn key(&self) -> FeatureKey {
        FeatureKey::of_bits(self.seed)
    }
}

/// A 64-bit hash of a feature's group and name, for fast look-ups. It may differ between builds:
/// store the names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FeatureKey(NonZeroU64);

impl FeatureKey {
    /// The key of the feature `name` in the group `group`.
    pub fn new(group: &str, name: &str) -> Self {
        Self::of_bits(hash_of(name) ^ seed_of(group))
    }

    /// The [`Group::key`] of the group of this name.
    pub fn of_group(group: &str) -> Self {
        Self::of_bits(seed_of(group))
    }

    #[inline]
    pub(super) fn of_hash(group: &Group, name_hash: u64) -> Self {
        Self::of_bits(name_hash ^ group.seed)
    }

    /// Never zero, so that an `Option` of it takes no more room.
    #[inline]
    fn of_bits(bits: u64) -> Self {
        Self(NonZeroU64::MIN | bits)
    }
}

/// The hash of `"a b"` is the [`mix`] of those of `"a"` and `"b"`, so a pair of words needs no string.
#[inline]
pub(crate) fn hash_of(name: &str) -> u64 {
    let plain = |bytes: &[u8]| {
        let mut hasher = FixedState::default().build_hasher();
        hasher.write(bytes);
        hasher.write_usize(bytes.len());
        hasher.finish()
    };
    let bytes = name.as_bytes();
    match bytes.iter().position(|&byte| byte == b' ') {
        Some(space) => mix(plain(&bytes[..space]), plain(&bytes[space + 1..])),
        None => plain(bytes),
    }
}

/// A hash of two numbers.
#[inline]
pub(crate) fn mix(first: u64, second: u64) -> u64 {
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    };
    fold(
        fold(
            first ^ 0xA076_1D64_78BD_642F,
            second ^ 0xE703_7ED1_A0B4_28DB,
        ),
        0x9E37_79B9_7F4A_7C15,
    )
}

/// FNV-1a, since it must run in a constant.
const fn seed_of(group: &str) -> u64 {
    let (mut seed, mut at) = (0xCBF2_9CE4_8422_2325_u64, 0);
    while at < group.len() {
        seed = (seed ^ group.as_bytes()[at] as u64).wrapping_mul(0x100_0000_01B3);
        at += 1;
    }
    seed
}
