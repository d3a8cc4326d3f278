//! The examples as rows of numbers.

use super::arithmetic::{damp, length_factor};
use crate::training_set::Task;

/// Up to this many examples, even a feature that only one of them has is worth keeping.
const FEW_EXAMPLES: usize = 200;
/// From this many units on, a feature that only one has is taken for that site's own.
const MANY_UNITS: usize = 10;
/// The most columns times labels, which bounds the memory of a fit.
const MAX_WEIGHTS: usize = 4_000_000;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Column {
    /// Its number in the corpus.
    pub feature: u32,
    pub group: usize,
    /// How many examples have it.
    pub examples: u32,
}

/// Which feature groups a fit leans on. Evolution can reweigh them afterwards, but cannot take out
/// what the fit has already learned from a misleading one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Emphasis {
    /// Every group: a kind of page shows in its markup, links and URL too.
    Kind,
    /// The page's own prose: for a topic, the rest is the site's template.
    Topic,
}

impl Emphasis {
    fn weight(self, group: &str) -> f32 {
        const TEMPLATE: [&str; 16] = [
            "anchor",
            "bold",
            "header",
            "img",
            "layout",
            "links",
            "list",
            "markup",
            "navigation",
            "shapes",
            "stop-words",
            "table",
            "title-shapes",
            "url-echo",
            "url-place",
            "url-shape",
        ];
        match (self, group) {
            // The running text says more than any one zone of it.
            (_, "text") => 2.0,
            (Self::Kind, "pairs") | (Self::Topic, "paragraph") => 1.5,
            (Self::Topic, _) if TEMPLATE.contains(&group) => 0.3,
            _ => 1.0,
        }
    }
}

/// One row for each example of a task, and one column for each feature that is common enough.
pub(crate) struct Matrix {
    pub columns: Vec<Column>,
    pub rows: Vec<Box<[(u32, f32)]>>,
    /// By group: the median, among the examples that have the group, of its squared length.
    pub typical_sizes: Vec<f32>,
    /// By group: the factor that its values carry, besides the length factor.
    pub scales: Vec<f32>,
}

impl Matrix {
    /// `units` numbers the examples so that those of one site share a number.
    pub fn new(task: &Task<'_>, units: &[usize], emphasis: Emphasis) -> Self {
        let corpus = task.corpus;
        let columns = choose_columns(task, units);
        let mut column_of = vec![None; corpus.feature_count()];
        for (index, column) in columns.iter().enumerate() {
            column_of[column.feature as usize] = Some(index as u32);
        }
        let sizes = task.examples.iter().map(|example| {
            let mut sizes = vec![0.0; corpus.groups().len()];
            for cell in corpus.row(example.row) {
                sizes[corpus.group_of(cell.feature)] += damp(cell.count).powi(2);
            }
            sizes
        });
        let sizes: Vec<Vec<f32>> = sizes.collect();
        let typical_sizes: Vec<f32> = (0..corpus.groups().len())
            .map(|group| positive_median(sizes.iter().map(|sizes| sizes[group])))
            .collect();
        let scales: Vec<f32> = (corpus.groups().iter().zip(&typical_sizes))
            .map(|(name, size)| emphasis.weight(name) / size.sqrt())
            .collect();
        let rows = task
            .examples
            .iter()
            .zip(sizes)
            .map(|(example, mut factors)| {
                for (group, factor) in factors.iter_mut().enumerate() {
                    *factor = scales[group] * length_factor(*factor, typical_sizes[group]);
                }
                let cells = corpus.row(example.row).iter().filter_map(|cell| {
                    let column = column_of[cell.feature as usize]?;
                    Some((
                        column,
                        damp(cell.count) * factors[columns[column as usize].group],
                    ))
                });
                cells.collect()
            });
        let rows = rows.collect();
        Self {
            columns,
            rows,
            typical_sizes,
            scales,
        }
    }
}

fn positive_median(values: impl Iterator<Item = f32>) -> f32 {
    let mut values: Vec<f32> = values.filter(|&value| value > 0.0).collect();
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(1.0)
}

/// The commonest first, which keeps the weights that a fit touches most in the cache.
fn choose_columns(task: &Task<'_>, units: &[usize]) -> Vec<Column> {
    #[derive(Clone, Copy, Default)]
    struct Tally {
        examples: u32,
        first_unit: usize,
        is_shared: bool,
    }
    let mut tallies = vec![Tally::default(); task.corpus.feature_count()];
    for (example, &unit) in task.examples.iter().zip(units) {
        for cell in task.corpus.row(example.row) {
            let tally = &mut tallies[cell.feature as usize];
            if tally.examples == 0 {
                tally.first_unit = unit;
            }
            tally.examples += 1;
            tally.is_shared |= tally.first_unit != unit;
        }
    }
    let few_examples = task.examples.len() <= FEW_EXAMPLES;
    let few_units = units.iter().all(|&unit| unit < MANY_UNITS);
    let is_kept = |tally: &Tally| match tally.examples {
        0 => false,
        1 => few_examples,
        _ => few_examples || few_units || tally.is_shared,
    };
    let kept = (0..).zip(&tallies).filter(|(_, tally)| is_kept(tally));
    let mut columns: Vec<Column> = kept
        .map(|(feature, tally)| Column {
            feature,
            group: task.corpus.group_of(feature),
            examples: tally.examples,
        })
        .collect();
    columns.sort_by_key(|column| std::cmp::Reverse(column.examples));
    columns.truncate(MAX_WEIGHTS / task.labels.len().max(super::arithmetic::LANES));
    columns
}
