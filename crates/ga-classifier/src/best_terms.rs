//! The words that would find a label's pages in a site's search.

use foldhash::HashMap;
use page_features::FeatureKey;

use crate::linear::Linear;
use crate::training_set::Task;

const TERMS_PER_LABEL: usize = 200;
/// A search shows few of its hits, so precision counts for more than recall: this is F's β².
const RECALL_WEIGHT: f64 = 0.1;
/// Imagined hits of other labels, so that a word of three pages does not look perfect.
const DOUBT: f64 = 3.0;

/// For each label, the words that the model holds for it, ranked by how well each one picks out
/// the label's pages on its own, and spelled as most pages spell them.
pub(crate) fn best_terms(task: &Task<'_>, weights: &[f64], linear: &Linear) -> Vec<Vec<String>> {
    let corpus = task.corpus;
    let is_word: Vec<bool> = (0..corpus.feature_count() as u32)
        .map(|feature| corpus.spelling(feature).is_some_and(is_searchable))
        .collect();
    let mut hits = vec![0.0; is_word.len()];
    let mut label_hits: Vec<HashMap<u32, f64>> = vec![HashMap::default(); task.labels.len()];
    let mut label_sizes = vec![0.0; task.labels.len()];
    for (example, weight) in task.examples.iter().zip(weights) {
        label_sizes[example.label] += weight;
        for cell in corpus
            .row(example.row)
            .iter()
            .filter(|cell| is_word[cell.feature as usize])
        {
            hits[cell.feature as usize] += weight;
            *label_hits[example.label].entry(cell.feature).or_default() += weight;
        }
    }
    let of_label = |(label, own_hits): (usize, HashMap<u32, f64>)| {
        let speaks_for_label = |&(feature, _): &(u32, f64)| {
            let key = FeatureKey::new(
                corpus.groups()[corpus.group_of(feature)],
                corpus.name(feature),
            );
            linear.weight(key, label) > 0.0
        };
        let quality = |(feature, own): (u32, f64)| {
            (
                own / (hits[feature as usize] + DOUBT + RECALL_WEIGHT * label_sizes[label]),
                feature,
            )
        };
        let mut ranked: Vec<(f64, u32)> = own_hits
            .into_iter()
            .filter(speaks_for_label)
            .map(quality)
            .collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let words = ranked
            .into_iter()
            .filter_map(|(_, feature)| corpus.spelling(feature));
        words.take(TERMS_PER_LABEL).map(str::to_lowercase).collect()
    };
    label_hits.into_iter().enumerate().map(of_label).collect()
}

/// Search forms often refuse a word of one or two letters.
fn is_searchable(word: &str) -> bool {
    word.len() >= 3 && word.chars().count() >= 2
}
