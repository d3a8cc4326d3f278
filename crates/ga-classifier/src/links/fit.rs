//! Fits the link model: two logistic regressions for each label, by AdaGrad.

use foldhash::HashMap;
use ga_core::Random;
use ga_core::rand::SeedableRng;
use ga_core::rand::SliceRandom;

use super::cues::Cues;
use super::graph::Graph;
use super::sample::{Description, LinkSample};
use super::{Head, LabelModel, LinkModel, UNIT, hub_prior, logistic};
use crate::TrainingSet;
use crate::training_set::Task;

const EPOCHS: usize = 4;
/// The longest step that a weight takes. Hubs are few, so their weights move more warily.
const RATE: f32 = 0.3;
const HUB_RATE: f32 = 0.2;
/// Keeps the first small error from moving a weight by a whole step.
const DAMPING: f32 = 0.1;
/// How much more a link to a full hub counts than a link to any other page.
const HUB_EMPHASIS: f32 = 3.0;
/// What a link that is imagined from a page's title counts for, against a real one.
const IMAGINED: f32 = 0.5;
/// Keeps the model's part of the file under a megabyte.
const MAX_WEIGHTS: usize = 160_000;
/// Links to one page beyond these are left out: they are a menu's.
const MAX_LINKS_TO_A_PAGE: u32 = 8;

/// A link whose target has a label.
struct Example<'a> {
    link: &'a Description,
    target: usize,
    weight: f32,
    /// Whether some training page links to the target. If none does, the set is a scattered
    /// sample, and shows nothing of what the target leads to.
    is_connected: bool,
    /// Rows of the weight table, with the features' values.
    rows: Vec<(u32, f32)>,
}

impl LinkModel {
    pub(crate) fn train(set: &TrainingSet, task: &Task<'_>) -> Self {
        let pages = task
            .examples
            .iter()
            .filter_map(|example| Some((set.links(example.row)?, example.label)));
        let (pages, labels) = (&pages.collect::<Vec<_>>(), &task.labels);
        let graph = Graph::new(pages);
        let mut examples = examples(pages, &graph);
        let features = common_features(&examples, MAX_WEIGHTS / (2 * labels.len().max(1)));
        for example in &mut examples {
            let row = |&(key, value): &(u32, f32)| {
                Some((features.binary_search(&key).ok()? as u32, value))
            };
            example.rows = example.link.features.iter().filter_map(row).collect();
        }
        examples.shuffle(&mut Random::seed_from_u64(0));

        let for_label = |(label, cues): (usize, Cues)| {
            let is_wanted = |page: usize| pages[page].1 == label;
            let hubs = graph.hubs(is_wanted);
            let relevant = examples.iter().map(|example| Lesson {
                rows: &example.rows,
                prior: super::RELEVANT_PRIOR,
                outcome: f32::from(is_wanted(example.target)),
                weight: example.weight,
            });
            let hub = examples
                .iter()
                .filter(|example| example.is_connected)
                .map(|example| Lesson {
                    rows: &example.rows,
                    prior: hub_prior(cues.strength(&example.link.wording)),
                    outcome: hubs[example.target],
                    weight: example.weight * (1.0 + HUB_EMPHASIS * hubs[example.target]),
                });
            LabelModel {
                relevant: fit(&relevant.collect::<Vec<_>>(), features.len(), RATE),
                hub: fit(&hub.collect::<Vec<_>>(), features.len(), HUB_RATE),
                cues,
            }
        };
        let labels = Cues::learn(pages, labels)
            .into_iter()
            .enumerate()
            .map(for_label)
            .collect();
        Self { features, labels }
    }
}

fn examples<'a>(pages: &[(&'a LinkSample, usize)], graph: &Graph) -> Vec<Example<'a>> {
    let example = |link, target, weight| Example {
        link,
        target,
        weight,
        is_connected: graph.citations(target) > 0,
        rows: Vec::new(),
    };
    let mut examples = Vec::new();
    let mut taken = vec![0; pages.len()];
    for (number, (page, _)) in pages.iter().enumerate() {
        examples.extend(
            page.by_title
                .iter()
                .map(|link| example(link, number, IMAGINED)),
        );
        for (address, link) in &page.described {
            if let Some(target) = graph
                .number(*address)
                .filter(|&target| taken[target] < MAX_LINKS_TO_A_PAGE)
            {
                taken[target] += 1;
                let rivals = graph.citations(target).clamp(1, MAX_LINKS_TO_A_PAGE);
                examples.push(example(link, target, (rivals as f32).sqrt().recip()));
            }
        }
    }
    examples
}

/// The sorted keys of the features that links to the most pages have, and to two at least.
fn common_features(examples: &[Example<'_>], limit: usize) -> Vec<u32> {
    let mut by_target: Vec<_> = examples.iter().collect();
    by_target.sort_by_key(|example| example.target);
    let mut seen = HashMap::<u32, (u32, usize)>::default();
    for example in by_target {
        for &(key, _) in &example.link.features {
            let (count, last) = seen.entry(key).or_insert((0, usize::MAX));
            *count += u32::from(std::mem::replace(last, example.target) != example.target);
        }
    }
    let mut ranked: Vec<_> = seen
        .into_iter()
        .filter(|(_, (count, _))| *count > 1)
        .collect();
    ranked.sort_unstable_by_key(|&(key, (count, ..))| (std::cmp::Reverse(count), key));
    let mut keys: Vec<u32> = ranked.into_iter().take(limit).map(|(key, _)| key).collect();
    keys.sort_unstable();
    keys
}

/// One example, for one regression.
struct Lesson<'a> {
    rows: &'a [(u32, f32)],
    /// The log-odds before any weight is added.
    prior: f32,
    outcome: f32,
    weight: f32,
}

fn fit(lessons: &[Lesson<'_>], features: usize, rate: f32) -> Head {
    // Each weight lies beside the sum of its squared gradients. The bias comes last.
    let mut table = vec![(0.0_f32, DAMPING); features + 1];
    let bias = (features as u32, 1.0);
    for _ in 0..EPOCHS {
        for lesson in lessons {
            let rows = || lesson.rows.iter().chain([&bias]);
            let sum: f32 = rows()
                .map(|&(row, value)| table[row as usize].0 * value)
                .sum();
            let error = lesson.weight * (logistic(lesson.prior + sum) - lesson.outcome);
            for &(row, value) in rows() {
                let (weight, squares) = &mut table[row as usize];
                let gradient = error * value;
                *squares += gradient * gradient;
                *weight -= rate * gradient / squares.sqrt();
            }
        }
    }
    let mut weights: Vec<i16> = table
        .iter()
        .map(|(weight, _)| (weight / UNIT).round() as i16)
        .collect();
    Head {
        bias: weights.pop().unwrap_or_default(),
        weights,
    }
}
