//! The words that would find a label's pages in a site's search.

use foldhash::HashMap;
use page_features::FeatureKey;

use crate::linear::Linear;
use crate::training_set::Task;
use crate::tuning::Folds;

const TERMS_PER_LABEL: usize = 200;
/// A search shows few of its hits, so precision counts for more than recall: this is F's β².
const RECALL_WEIGHT: f64 = 0.1;
/// Imagined hits of other labels, so that a word of three pages does not look perfect.
const DOUBT: f64 = 3.0;

/// A word that only this many sites use for the label loses half its worth.
const FEW_SITES: f64 = 1.0;

/// The pages of one label that have one word.
#[derive(Clone, Copy, Default)]
struct Hits {
    total: f64,
    /// The sum of each site's squared part, for the sites before the current one.
    squares: f64,
    site: usize,
    in_site: f64,
}

impl Hits {
    /// Pages must come site by site.
    fn add(&mut self, site: usize, weight: f64) {
        if site != self.site {
            self.squares += self.in_site.powi(2);
            (self.site, self.in_site) = (site, 0.0);
        }
        self.in_site += weight;
        self.total += weight;
    }

    /// Less for a word such as a building's name, which mostly one site uses.
    fn portable_total(&self) -> f64 {
        let sites = self.total.powi(2) / (self.squares + self.in_site.powi(2));
        self.total * sites / (sites + FEW_SITES)
    }
}

/// For each label, the words that the model holds for it, ranked by how well each one picks out
/// the label's pages on its own, and spelled as most pages spell them.
pub(crate) fn best_terms(task: &Task<'_>, folds: &Folds, linear: &Linear) -> Vec<Vec<String>> {
    let corpus = task.corpus;
    let is_word: Vec<bool> = (0..corpus.feature_count() as u32)
        .map(|feature| corpus.spelling(feature).is_some_and(is_searchable))
        .collect();
    let mut all_hits = vec![0.0; is_word.len()];
    let mut label_hits: Vec<HashMap<u32, Hits>> = vec![HashMap::default(); task.labels.len()];
    let mut label_sizes = vec![0.0; task.labels.len()];
    let mut order: Vec<usize> = (0..task.examples.len()).collect();
    order.sort_by_key(|&index| folds.units[index]);
    for index in order {
        let (example, weight) = (task.examples[index], folds.weights[index]);
        label_sizes[example.label] += weight;
        for cell in corpus
            .row(example.row)
            .iter()
            .filter(|cell| is_word[cell.feature as usize])
        {
            all_hits[cell.feature as usize] += weight;
            let hits = label_hits[example.label].entry(cell.feature).or_default();
            hits.add(folds.units[index], weight);
        }
    }
    let of_label = |(label, own_hits): (usize, HashMap<u32, Hits>)| {
        let speaks_for_label = |&(feature, _): &(u32, Hits)| {
            let key = FeatureKey::new(
                corpus.groups()[corpus.group_of(feature)],
                corpus.name(feature),
            );
            linear.weight(key, label) > 0.0
        };
        let quality = |(feature, own): (u32, Hits)| {
            let rivals = all_hits[feature as usize] + DOUBT + RECALL_WEIGHT * label_sizes[label];
            (own.portable_total() / rivals, feature)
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
