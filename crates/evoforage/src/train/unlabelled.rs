//! A bounded, even sample of the pages that have no label.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ga_classifier::{Featurizer, Sample};
use page_features::Page;
use xxhash_rust::xxh3::xxh3_64;

const MAX_PAGES: usize = 5_000;

/// Keeps the pages whose URLs have the lowest hashes, which no thread's timing can change.
pub(super) struct Sampler {
    /// No page with a higher hash can be kept any longer.
    highest: AtomicU64,
}

/// By hash and place in the input.
#[derive(Default)]
pub(super) struct Kept {
    samples: BTreeMap<(u64, usize), Sample>,
    offered: usize,
}

impl Sampler {
    pub fn new() -> Self {
        Self {
            highest: AtomicU64::new(u64::MAX),
        }
    }

    /// The page's hash and sample, if it has a chance.
    pub fn sample(&self, page: &Page, featurizer: &Featurizer) -> Option<(u64, Sample)> {
        let hash = xxh3_64(page.url().as_str().as_bytes());
        (hash <= self.highest.load(Relaxed)).then(|| (hash, featurizer.sample(page)))
    }

    pub fn offer(&self, (hash, sample): (u64, Sample), kept: &mut Kept) {
        kept.offered += 1;
        kept.samples.insert((hash, kept.offered), sample);
        if kept.samples.len() > MAX_PAGES
            && let Some(((hash, _), _)) = kept.samples.pop_last()
        {
            self.highest.store(hash, Relaxed);
        }
    }
}

impl Kept {
    /// In the order of the input.
    pub fn into_samples(self) -> impl Iterator<Item = Sample> {
        let mut samples: Vec<_> = self.samples.into_iter().collect();
        samples.sort_by_key(|((_, place), _)| *place);
        samples.into_iter().map(|(_, sample)| sample)
    }
}
