//! Simulates a user who answers what `mark` asks, beside one who checks rows at random.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;
use page_wrapper::regex_compose::fold::fold;
use page_wrapper::{Example, Learner, Record, Review, Row, Value};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use serde_json::Value as Json;

/// A mark is one row that is confirmed, corrected or refused.
#[derive(Parser)]
struct Args {
    /// Folders, each with `saved/` and `answers.json`: a list of rows, or each page's values by its name
    #[arg(required = true)]
    sites: Vec<PathBuf>,
    /// How many first rows each user starts from
    #[arg(long, default_value = "2")]
    starts: usize,
    /// A field whose answers may differ from the page in their punctuation
    #[arg(long)]
    loose: Option<String>,
    /// A run that is not right by then counts as this many marks
    #[arg(long, default_value = "8")]
    most: usize,
}

struct Site {
    pages: Vec<String>,
    /// Every row. A field that is left out may have any value.
    truth: Vec<Example>,
    loose: Option<String>,
}

/// A row as the table shows it, the true row that it stands for, or both.
#[derive(Clone, Copy)]
struct Pair {
    shown: Option<usize>,
    truth: Option<usize>,
    is_right: bool,
}

impl Site {
    fn read(folder: &Path, loose: Option<String>) -> Result<Self> {
        let answers: Json =
            serde_json::from_str(&fs::read_to_string(folder.join("answers.json"))?)?;
        let mut pages = BTreeMap::new();
        for entry in fs::read_dir(folder.join("saved"))? {
            let entry = entry?;
            pages.insert(
                entry.file_name().to_string_lossy().into_owned(),
                fs::read_to_string(entry.path())?,
            );
        }
        let rows: Vec<(usize, &Json)> = match answers.as_array() {
            Some(rows) => rows.iter().map(|row| (0, row)).collect(),
            None => pages
                .keys()
                .map(|name| &answers[name])
                .enumerate()
                .collect(),
        };
        let is_list = |field: &str| {
            rows.iter()
                .any(|(_, row)| row[field].as_array().is_some_and(|items| items.len() > 1))
        };
        let mut truth = Vec::new();
        for &(page, row) in &rows {
            let mut record = Record::new();
            for (field, value) in row
                .as_object()
                .context("a row is no object")?
                .iter()
                .filter(|(_, value)| !value.is_null())
            {
                let value: Value = serde_json::from_value(value.clone())?;
                let single = value.items().next().unwrap_or_default().into();
                record = record.with(field, if is_list(field) { value } else { single });
            }
            truth.push(Example::of(page, record));
        }
        Ok(Self {
            pages: pages.into_values().collect(),
            truth,
            loose,
        })
    }

    /// Right rows are paired first; then a wrong one stands for the true row that it shares most with.
    fn pair(&self, review: &Review) -> Vec<Pair> {
        let mut free: Vec<usize> = (0..self.truth.len()).collect();
        let mut pairs: Vec<Pair> = (0..review.rows().len())
            .map(|row| Pair {
                shown: Some(row),
                truth: None,
                is_right: false,
            })
            .collect();
        let is_one_a_page = self.pages.len() == self.truth.len();
        for is_strict in [true, false] {
            for (pair, row) in pairs
                .iter_mut()
                .zip(review.rows())
                .filter(|(pair, _)| pair.truth.is_none())
            {
                let fit = |(at, &own): (usize, &usize)| {
                    let truth = &self.truth[own];
                    let wrong = differences(truth.record(), row.record(), self.loose.as_deref());
                    let is_near = wrong == 0
                        || (!is_strict && (is_one_a_page || wrong < truth.record().iter().count()));
                    (truth.page() == row.page() && is_near).then_some((wrong, at))
                };
                if let Some((wrong, at)) = free.iter().enumerate().filter_map(fit).min() {
                    (pair.truth, pair.is_right) = (Some(free.remove(at)), wrong == 0);
                }
            }
        }
        pairs.extend(free.into_iter().map(|own| Pair {
            shown: None,
            truth: Some(own),
            is_right: false,
        }));
        pairs
    }

    /// How many marks make the table right, if `next` leads there.
    fn run(
        &self,
        first: usize,
        most: usize,
        mut next: impl FnMut(&Review, &[Pair]) -> Option<Pair>,
    ) -> Option<usize> {
        let (mut examples, mut answered) = (vec![self.truth[first].clone()], vec![first]);
        let learn = |examples: &[Example]| Learner::new().seed(1).learn(&self.pages, examples);
        let mut outcome = learn(&examples).ok()?;
        for marks in 1..=most {
            let review = outcome.review();
            let mut pairs = self.pair(review);
            if pairs.iter().all(|pair| pair.is_right) {
                return Some(marks);
            }
            let is_open = |pair: &Pair| match pair.truth {
                Some(own) => !answered.contains(&own),
                None => pair
                    .shown
                    .is_some_and(|row| review.rows()[row].example().is_none()),
            };
            pairs.retain(is_open);
            let pair = next(review, &pairs).filter(|_| marks < most)?;
            answered.extend(pair.truth);
            examples.push(match (pair.truth, pair.shown) {
                (Some(own), _) => self.truth[own].clone(),
                (None, row) => {
                    let row = &review.rows()[row?];
                    Example::of(row.page(), row.record().clone()).excluded()
                }
            });
            // `mark` refuses a change that it cannot learn from.
            match learn(&examples) {
                Ok(next) => outcome = next,
                Err(_) => drop(examples.pop()),
            }
        }
        None
    }

    /// What `mark` asks: a row, or else a page that gives none, or else a spot check.
    fn asked(&self, review: &Review, open: &[Pair]) -> Option<Pair> {
        let of_row = |asked: &Row| {
            open.iter().find(|pair| {
                pair.shown
                    .is_some_and(|row| std::ptr::eq(&review.rows()[row], asked))
            })
        };
        let of_page = |page: &usize| {
            open.iter().find(|pair| {
                pair.truth
                    .is_some_and(|own| self.truth[own].page() == *page)
            })
        };
        review
            .to_check()
            .find_map(of_row)
            .or_else(|| review.empty_pages().iter().find_map(of_page))
            .or_else(|| review.spot_check().and_then(of_row))
            .copied()
    }
}

fn differences(truth: &Record, found: &Record, loose: Option<&str>) -> usize {
    let keys = |field: &str, value: Option<&Value>| {
        let key = |item: &str| {
            fold(item).replace(|c: char| loose == Some(field) && !c.is_alphanumeric(), "")
        };
        let mut keys: Vec<String> = value
            .into_iter()
            .flat_map(Value::items)
            .map(key)
            .filter(|key| !key.is_empty())
            .collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    };
    truth
        .iter()
        .filter(|(field, value)| keys(field, Some(value)) != keys(field, found.get(field)))
        .count()
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut runs: Vec<[Option<usize>; 2]> = Vec::new();
    println!("site\tasking\tat random");
    for folder in &args.sites {
        let site =
            Site::read(folder, args.loose.clone()).with_context(|| folder.display().to_string())?;
        // A user starts from a row that shows every field.
        let filled = |row: &Example| {
            row.record()
                .iter()
                .filter(|(_, value)| !value.to_string().is_empty())
                .count()
        };
        let fullest = site.truth.iter().map(filled).max();
        let whole: Vec<usize> = (0..site.truth.len())
            .filter(|&row| Some(filled(&site.truth[row])) == fullest)
            .collect();
        let before = runs.len();
        for start in 0..args.starts {
            let first = whole[start * whole.len() / args.starts];
            let mut random = ChaCha8Rng::seed_from_u64(start as u64);
            let asking = site.run(first, args.most, |review, open| site.asked(review, open));
            // The first mark is the same for both.
            let is_done = asking == Some(1);
            runs.push([
                asking,
                if is_done {
                    asking
                } else {
                    site.run(first, args.most, |_, open| {
                        open.choose(&mut random).copied()
                    })
                },
            ]);
        }
        let marks = |user: usize| {
            let each = runs[before..]
                .iter()
                .map(|run| run[user].map_or("-".to_owned(), |marks| marks.to_string()));
            each.collect::<Vec<_>>().join(" ")
        };
        println!(
            "{}\t{}\t{}",
            folder.file_name().unwrap_or_default().display(),
            marks(0),
            marks(1)
        );
    }
    let hard: Vec<_> = runs
        .iter()
        .filter(|run| run[0] != Some(1) && **run != [None, None])
        .collect();
    for (user, name) in ["asking", "at random"].into_iter().enumerate() {
        let marks = |run: &[Option<usize>; 2]| run[user].unwrap_or(args.most) as f64;
        println!(
            "{name}: {} of {} runs end right; {:.2} marks a run; {:.2} in the {} runs that need more than one, and that either user ends",
            runs.iter().filter(|run| run[user].is_some()).count(),
            runs.len(),
            runs.iter().map(marks).sum::<f64>() / runs.len() as f64,
            hard.iter().copied().map(marks).sum::<f64>() / hard.len() as f64,
            hard.len(),
        );
    }
    Ok(())
}
