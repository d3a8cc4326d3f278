//! The pages as vectors of 0 and 1, and the two fitness functions over them.

use std::collections::BTreeMap;

/// Which features each page has, and whether the page is wanted. Pages that have the same features
/// are scored once.
///
/// ```
/// use ga_classifier::classic::Presence;
///
/// let pages: Presence = [(vec![0], true), (vec![1], false)].into_iter().collect();
/// assert_eq!(pages.threshold(&[1.0, 0.0]), 0.5);
/// assert_eq!(pages.fitness(&[1.0, 0.0]), 1.0);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Presence {
    kinds: Vec<Kind>,
}

/// The pages that have one set of features.
#[derive(Clone, Debug)]
struct Kind {
    features: Vec<usize>,
    pages: f64,
    wanted: f64,
}

impl FromIterator<(Vec<usize>, bool)> for Presence {
    /// From each page's features, as places in the genome, and whether it is wanted.
    fn from_iter<I: IntoIterator<Item = (Vec<usize>, bool)>>(pages: I) -> Self {
        let mut counts: BTreeMap<Vec<usize>, (f64, f64)> = BTreeMap::new();
        for (mut features, is_wanted) in pages {
            features.sort_unstable();
            features.dedup();
            let (pages, wanted) = counts.entry(features).or_default();
            *pages += 1.0;
            *wanted += f64::from(is_wanted);
        }
        let kinds = counts.into_iter().map(|(features, (pages, wanted))| Kind {
            features,
            pages,
            wanted,
        });
        Self {
            kinds: kinds.collect(),
        }
    }
}

pub(super) fn norm(genome: &[f64]) -> f64 {
    genome.iter().map(|gene| gene * gene).sum::<f64>().sqrt()
}

/// The cosine of a page that has these features with a genome of this norm; 0 if either is empty.
pub(super) fn similarity(features: &[usize], genome: &[f64], norm: f64) -> f64 {
    let product: f64 = features
        .iter()
        .filter_map(|&feature| genome.get(feature))
        .sum();
    if product == 0.0 {
        0.0
    } else {
        product / (norm * (features.len() as f64).sqrt())
    }
}

impl Presence {
    fn similarities(&self, genome: &[f64]) -> Vec<(f64, &Kind)> {
        let norm = norm(genome);
        self.kinds
            .iter()
            .map(|kind| (similarity(&kind.features, genome, norm), kind))
            .collect()
    }

    /// The classic threshold: the mean similarity of the pages.
    pub fn threshold(&self, genome: &[f64]) -> f64 {
        mean_above(&self.similarities(genome), f64::NEG_INFINITY)
    }

    /// The classic fitness: the mean of the similarities above the threshold, or 0 if none is.
    /// It ignores which pages are wanted.
    pub fn fitness(&self, genome: &[f64]) -> f64 {
        let similarities = self.similarities(genome);
        mean_above(&similarities, mean_above(&similarities, f64::NEG_INFINITY))
    }

    /// The labelled fitness: the F1 for the wanted pages at the threshold that makes it highest.
    pub fn labelled_fitness(&self, genome: &[f64]) -> f64 {
        self.best_cut(genome).0
    }

    /// That threshold. It lies halfway between two pages' similarities, and is never below 0.
    pub fn labelled_threshold(&self, genome: &[f64]) -> f64 {
        self.best_cut(genome).1
    }

    fn best_cut(&self, genome: &[f64]) -> (f64, f64) {
        let mut ranked = self.similarities(genome);
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let wanted: f64 = self.kinds.iter().map(|kind| kind.wanted).sum();
        let (mut found, mut right, mut best) = (0.0, 0.0, (0.0, 1.0));
        for (place, &(similarity, kind)) in ranked.iter().enumerate() {
            found += kind.pages;
            right += kind.wanted;
            let next = ranked.get(place + 1).map_or(0.0, |&(next, _)| next);
            let f1 = 2.0 * right / (found + wanted);
            if next < similarity && f1 > best.0 {
                best = (f1, similarity.midpoint(next));
            }
        }
        best
    }

    /// The log loss if the odds of being wanted are exp(`slope` × (similarity − `threshold`)).
    pub(super) fn log_loss(&self, genome: &[f64], threshold: f64, slope: f64) -> f64 {
        let losses = self
            .similarities(genome)
            .into_iter()
            .map(|(similarity, kind)| {
                let logit = slope * (similarity - threshold);
                kind.pages * logit.exp().ln_1p() - kind.wanted * logit
            });
        losses.sum()
    }
}

fn mean_above(similarities: &[(f64, &Kind)], floor: f64) -> f64 {
    let above = similarities
        .iter()
        .filter(|&&(similarity, _)| similarity > floor);
    let (sum, pages) = above.fold((0.0, 0.0), |(sum, pages), (similarity, kind)| {
        (sum + similarity * kind.pages, pages + kind.pages)
    });
    // With one kind of page, rounding must not put the mean below that kind's similarity.
    match similarities {
        [(only, _)] if *only > floor => *only,
        _ if pages == 0.0 => 0.0,
        _ => sum / pages,
    }
}
