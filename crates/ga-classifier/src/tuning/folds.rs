//! Splits the examples by site, and says how much each one counts.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ga_core::Random;
use ga_core::rand::{SeedableRng, SliceRandom};

use crate::training_set::Task;

/// Each vector has an entry for each example.
pub(crate) struct Folds {
    /// The examples of a unit are held out together. It is a site, or else a single example.
    pub units: Vec<usize>,
    pub folds: Vec<usize>,
    pub weights: Vec<f64>,
}

/// The examples of a site or a unit.
struct Part {
    examples: Vec<usize>,
    /// For each label that it has, the number of its examples.
    counts: BTreeMap<usize, usize>,
}

impl Part {
    fn new(task: &Task<'_>, examples: Vec<usize>) -> Self {
        let mut counts = BTreeMap::new();
        for &example in &examples {
            *counts.entry(task.examples[example].label).or_default() += 1;
        }
        Self { examples, counts }
    }

    /// Whether holding this site out would leave a fit with little of one of the site's main labels.
    fn is_indispensable(&self, totals: &[usize]) -> bool {
        self.counts.iter().any(|(&label, &count)| {
            4 * count > 3 * totals[label] && 20 * count >= self.examples.len()
        })
    }

    /// Whether the site is large and mixed enough to show what a site's mix of labels is like.
    fn is_labelled_in_depth(&self, all_examples: usize) -> bool {
        let size = self.examples.len();
        size >= 200
            && 20 * size >= all_examples
            && self.counts.values().all(|&count| 10 * count <= 9 * size)
    }
}

impl Folds {
    pub const COUNT: usize = 5;

    pub fn new(task: &Task<'_>, seed: u64) -> Self {
        let mut totals = vec![0; task.labels.len()];
        let mut by_site: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        let mut loose = Vec::new();
        for (index, example) in task.examples.iter().enumerate() {
            totals[example.label] += 1;
            match example.site {
                Some(site) => by_site.entry(site).or_default().push(index),
                None => loose.push(index),
            }
        }
        let sites: Vec<Part> = by_site
            .into_values()
            .map(|examples| Part::new(task, examples))
            .collect();
        let weights = weigh(&sites, task.examples.len());

        let (split, mut parts): (Vec<Part>, Vec<Part>) = sites
            .into_iter()
            .partition(|site| site.is_indispensable(&totals));
        loose.extend(split.into_iter().flat_map(|site| site.examples));
        parts.extend(
            loose
                .into_iter()
                .map(|example| Part::new(task, vec![example])),
        );
        parts.shuffle(&mut Random::seed_from_u64(seed));
        parts.sort_by_key(|part| Reverse(part.examples.len()));

        // Largest first, each unit joins the fold that has the least of its labels so far.
        let mut filled = vec![vec![0_usize; totals.len()]; Self::COUNT];
        let (mut units, mut folds) = (vec![0; weights.len()], vec![0; weights.len()]);
        for (unit, part) in parts.iter().enumerate() {
            let overlap = |fold: usize| -> f64 {
                let shared = part.counts.iter().map(|(&label, &count)| {
                    (count * filled[fold][label]) as f64 / totals[label] as f64
                });
                shared.sum()
            };
            let fold = (0..Self::COUNT)
                .min_by(|&a, &b| overlap(a).total_cmp(&overlap(b)))
                .unwrap_or(0);
            for &example in &part.examples {
                (units[example], folds[example]) = (unit, fold);
                filled[fold][task.examples[example].label] += 1;
            }
        }
        Self {
            units,
            folds,
            weights,
        }
    }

    /// For each fold that has examples: those outside it, and those in it.
    pub fn splits(&self) -> Vec<(Vec<usize>, Vec<usize>)> {
        let split = |fold| (0..self.folds.len()).partition(|&example| self.folds[example] != fold);
        let splits = (0..Self::COUNT).map(split);
        splits
            .filter(|(_, inside): &(_, Vec<usize>)| !inside.is_empty())
            .collect()
    }
}

/// Pages picked from many sites are picked for their labels, so their mix is not that of a site.
/// Beside sites that were labelled in depth, they count together as one more such site.
fn weigh(sites: &[Part], examples: usize) -> Vec<f64> {
    const LEAST: f64 = 0.2;
    let deep: Vec<&Part> = sites
        .iter()
        .filter(|site| site.is_labelled_in_depth(examples))
        .collect();
    let in_deep: usize = deep.iter().map(|site| site.examples.len()).sum();
    if deep.is_empty() || in_deep == examples {
        return vec![1.0; examples];
    }
    let mean_size = in_deep as f64 / deep.len() as f64;
    let mut weights = vec![(mean_size / (examples - in_deep) as f64).clamp(LEAST, 1.0); examples];
    for &example in deep.iter().flat_map(|site| &site.examples) {
        weights[example] = 1.0;
    }
    weights
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::Corpus;
    use crate::training_set::Example;

    fn folds_of(pages: impl Iterator<Item = (Option<usize>, usize)>) -> Folds {
        let examples = pages
            .enumerate()
            .map(|(row, (site, label))| Example { row, label, site });
        let task = Task {
            corpus: &Corpus::default(),
            labels: vec![String::new(); 2],
            examples: examples.collect(),
        };
        Folds::new(&task, 1)
    }

    #[test]
    fn a_site_is_held_out_whole() {
        let folds = folds_of((0..140).map(|page| (Some(page % 7), page % 2)));
        assert!((0..140).all(|page| folds.folds[page] == folds.folds[page % 7]));
        assert_eq!(folds.splits().len(), Folds::COUNT);
    }

    #[test]
    fn without_sites_to_spare_each_fold_gets_its_share_of_each_label() {
        for site in [None, Some(0)] {
            let folds = folds_of((0..50).map(|page| (site, usize::from(page < 10))));
            for (_, inside) in folds.splits() {
                assert_eq!(
                    (
                        inside.len(),
                        inside.iter().filter(|&&page| page < 10).count()
                    ),
                    (10, 2)
                );
            }
        }
    }

    #[test]
    fn scattered_pages_count_together_as_one_site_labelled_in_depth() {
        let folds =
            folds_of((0..1000).map(|page| (Some(if page < 250 { 0 } else { page }), page % 2)));
        assert_eq!(folds.weights[0], 1.0);
        assert!((folds.weights[250..].iter().sum::<f64>() - 250.0).abs() < 1e-6);
    }
}
