//! Learning with no negatives: labels for a crawl, guessed from a few wanted pages.
//!
//! The pages are ranked by their likeness to the examples and by their lists' likeness. The best
//! join the examples, and all are ranked again. Those that then score nearly as the examples do get
//! their label, those far below are `other`, and those between are left out.

mod likeness;

use self::likeness::Likeness;
use crate::TrainingSet;
use crate::neighbours::Relations;
use crate::training_set::{Example, Task};

/// The label of the pages that are unlike the examples.
pub(crate) const OTHER: &str = "other";
/// Fewer unlabelled pages do not show what a site's pages have in common.
const FEWEST_UNLABELLED: usize = 10;

/// On a scale from a page that is plainly unlike the examples, 0, to a typical example, 1.
const SURELY_ALIKE: f32 = 0.85;
const ALIKE: f32 = 0.65;
const UNLIKE: f32 = 0.5;
/// If no page reaches 1, the mean of the best few becomes 1, provided that it reaches this.
const REMOTELY_ALIKE: f32 = 0.3;
const BEST_PAGES: usize = 3;
/// The share of pages below that 0. It is small, since most of a site may be of the wanted kind.
const PLAINLY_UNLIKE: f32 = 0.2;
/// How much a page's lists count beside the page itself.
const LIST_WEIGHT: f32 = 2.0;
/// How much an example counts beside a page that has joined them.
const EXAMPLE_WEIGHT: f32 = 2.0;

/// The guessed task, and how many unlabelled pages got the examples' label. `None` unless the set
/// has one label, which is not `other`, and enough pages without one.
pub(crate) fn guess_labels(set: &TrainingSet, seed: u64) -> Option<(Task<'_>, usize)> {
    let (name, examples) = set.only_label()?;
    if name.eq_ignore_ascii_case(OTHER) || set.unlabelled() < FEWEST_UNLABELLED {
        return None;
    }
    let mut labels = vec![name.to_owned(), OTHER.to_owned()];
    labels.sort();
    let (wanted, other) = if labels[0] == name { (0, 1) } else { (1, 0) };
    let example = |row, label| Example {
        row,
        label,
        site: set.site(row),
    };
    let everything = (0..set.len()).map(|row| example(row, other)).collect();
    let mut task = Task {
        corpus: set.corpus(),
        labels,
        examples: everything,
    };

    let likeness = Likeness::new(&task, seed);
    let (linked, positions): (Vec<usize>, Vec<_>) = (0..set.len())
        .filter_map(|row| Some((row, set.position(row)?)))
        .unzip();
    let relations = Relations::new(&positions);
    let rank = |weights: &[f32]| {
        let mut scores = likeness.to(weights);
        let own: Vec<f32> = linked.iter().map(|&row| scores[row]).collect();
        for (&row, mean) in linked.iter().zip(relations.list_means(&own)) {
            scores[row] += LIST_WEIGHT * mean;
        }
        rescale(scores, examples)
    };
    let with_examples = |mut weights: Vec<f32>| {
        examples
            .iter()
            .for_each(|&row| weights[row] = EXAMPLE_WEIGHT);
        weights
    };
    let first = rank(&with_examples(vec![0.0; set.len()]));
    let mut scores = rank(&with_examples(
        first
            .iter()
            .map(|&score| f32::from(score >= SURELY_ALIKE))
            .collect(),
    ));
    examples.iter().for_each(|&row| scores[row] = 1.0);

    let guess = |(row, &score): (usize, &f32)| match score {
        ALIKE.. => Some(example(row, wanted)),
        UNLIKE.. => None,
        _ => Some(example(row, other)),
    };
    task.examples = scores.iter().enumerate().filter_map(guess).collect();
    let alike = task
        .examples
        .iter()
        .filter(|example| example.label == wanted)
        .count();
    Some((task, alike - examples.len()))
}

/// Puts the scores on the scale of the thresholds. All are 0 if the examples do not stand out.
fn rescale(mut scores: Vec<f32>, examples: &[usize]) -> Vec<f32> {
    let mut sorted = scores.clone();
    examples.iter().for_each(|&row| sorted[row] = f32::NAN);
    sorted.retain(|score| !score.is_nan());
    sorted.sort_by(f32::total_cmp);
    let zero = sorted
        .get((PLAINLY_UNLIKE * sorted.len() as f32) as usize)
        .copied()
        .unwrap_or(0.0);
    let mut one = examples.iter().map(|&row| scores[row]).sum::<f32>() / examples.len() as f32;
    // Examples from one place, or a lone one, are more like each other than like any other page.
    let best = sorted.iter().rev().take(BEST_PAGES).sum::<f32>() / BEST_PAGES as f32;
    if best - zero >= REMOTELY_ALIKE * (one - zero) {
        one = one.min(best);
    }
    let scale = if one > zero.max(0.0) {
        1.0 / (one - zero)
    } else {
        0.0
    };
    scores
        .iter_mut()
        .for_each(|score| *score = (*score - zero) * scale);
    scores
}
