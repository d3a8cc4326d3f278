//! The patterns that a real search tries, and their scores by the `regex` crate.

use std::collections::HashSet;
use std::sync::Mutex;

use anyhow::Result;
use regex::Regex;
use regex_evolve::{Corpus, Evaluator, Example, Learner, Pattern, PatternFitness, Score};

/// Candidates are taken in this many stretches, since neighbours share work as they do in a search.
const STRETCHES: usize = 5;

struct Recorder<'a>(&'a Mutex<Vec<Pattern>>);

impl PatternFitness for Recorder<'_> {
    fn fitness(&self, pattern: &Pattern, corpus: &Corpus, evaluator: &mut Evaluator) -> f64 {
        self.0.lock().unwrap().push(pattern.clone());
        evaluator.score(corpus, pattern).f1()
    }
}

/// Up to `count` different candidates that a default search shows its fitness, from all along it.
///
/// # Errors
///
/// If the examples cannot be learned from.
pub fn record(examples: &[Example], count: usize) -> Result<Vec<Pattern>> {
    let tried = Mutex::default();
    let learner = Learner::new().threads(1);
    learner.fitness(Recorder(&tried)).learn(examples)?;
    let mut seen = HashSet::new();
    let distinct = tried
        .into_inner()?
        .into_iter()
        .filter(|pattern| seen.insert(pattern.to_string()));
    let distinct: Vec<Pattern> = distinct.collect();
    let parts = distinct.chunks(distinct.len().div_ceil(STRETCHES).max(1));
    Ok(parts
        .flat_map(|part| part.iter().take(count / STRETCHES))
        .cloned()
        .collect())
}

/// Compiles a printed pattern and scans the examples, asking for groups only if it has any.
/// Gives `None` as soon as it has made more than `max_mistakes`.
///
/// # Errors
///
/// If the pattern is malformed.
pub fn compile_and_scan(
    pattern: &str,
    examples: &[Example],
    max_mistakes: usize,
) -> Result<Option<Score>> {
    let regex = Regex::new(pattern)?;
    let mut groups = regex.capture_locations();
    let mut total = Score::default();
    for example in examples {
        let (text, mut from) = (example.text(), 0);
        total += if groups.len() == 1 {
            Score::of(example, regex.find_iter(text).map(|found| found.range()))
        } else {
            let spans = std::iter::from_fn(|| {
                from = regex.captures_read_at(&mut groups, text, from)?.end();
                let (start, end) = (0..groups.len())
                    .rev()
                    .find_map(|group| groups.get(group))?;
                Some(start..end)
            });
            Score::of(example, spans)
        };
        if total.mistakes() > max_mistakes {
            return Ok(None);
        }
    }
    Ok(Some(total))
}

/// The longest run of examples from the start that holds at most `bytes` of text.
pub fn first_bytes(examples: &[Example], bytes: usize) -> &[Example] {
    let mut seen = 0;
    let fitting = examples.iter().take_while(|example| {
        seen += example.text().len();
        seen <= bytes
    });
    &examples[..fitting.count()]
}
