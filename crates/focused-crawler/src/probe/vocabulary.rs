//! Chooses the word that is likeliest to list wanted pages that no query has listed yet.
//!
//! The pages seen so far stand in for the hidden ones. For each word, they are ranked as a search
//! engine would rank them, and the word earns the wanted pages that fit under the form's cap. A
//! page that few queries have listed counts most, since the missing pages are most like it.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use page_features::{Analysis, Analyzer};

/// The sample is bounded: this many pages, and this many bytes of each.
const MAX_SAMPLES: usize = 2_000;
const MAX_SAMPLE_BYTES: usize = 20_000;
const LONGEST_WORD: usize = 24;

pub(super) fn knob(name: &str, default: f32) -> f32 {
    std::env::var(name)
        .ok()
        .and_then(|v| v.parse().ok())
        .unwrap_or(default)
}

#[derive(Debug)]
struct Sample {
    key: u64,
    /// How surely it is wanted, from 0 to 1.
    relevance: f32,
    words: u32,
}

#[derive(Debug, Default)]
pub(super) struct Vocabulary {
    samples: Vec<Sample>,
    keys: HashSet<u64>,
    /// For each word, the samples that hold it and how often.
    postings: IndexMap<Box<str>, Vec<(u16, u16)>, foldhash::fast::RandomState>,
}

/// Calls `visit` with each word that is worth asking for.
pub(super) fn for_each_query_word(text: &str, mut visit: impl FnMut(String)) {
    let text = &text[..text.floor_char_boundary(MAX_SAMPLE_BYTES)];
    Analyzer::default().for_each_word(text, |word| {
        let written = word.written();
        // Three bytes are three Latin letters, or one Chinese character.
        let has_fair_length = (3..=LONGEST_WORD).contains(&written.len());
        if has_fair_length && !word.is_stop() && !written.contains(char::is_numeric) {
            visit(written.to_lowercase());
        }
    });
}

impl Vocabulary {
    pub fn add(&mut self, key: u64, text: &str, relevance: f32) {
        if self.samples.len() >= MAX_SAMPLES || !self.keys.insert(key) {
            return;
        }
        let (number, mut words) = (self.samples.len() as u16, 0);
        for_each_query_word(text, |word| {
            words += 1;
            let postings = self.postings.entry(word.into()).or_default();
            match postings.last_mut() {
                Some((last, count)) if *last == number => *count += 1,
                _ => postings.push((number, 1)),
            }
        });
        self.samples.push(Sample {
            key,
            relevance,
            words,
        });
    }

    /// The best word that `is_new`, from the samples and the topic's terms.
    pub fn best(
        &self,
        topic_terms: &[String],
        cap: Option<usize>,
        width: usize,
        times_listed: impl Fn(u64) -> u32,
        is_new: impl Fn(&str) -> bool,
    ) -> Option<String> {
        let (decay, crowd, prior_w, prior_mul, half, loo, soft, unseen) = (
            knob("DECAY", 2.0),
            knob("CROWD", 2.0),
            knob("PRIOR", 0.3),
            knob("PMUL", 0.0),
            knob("HALF", 20.0),
            knob("LOO", 1.0),
            knob("SOFT", 2.0),
            knob("UNSEEN", 2.0),
        );
        let worth: Vec<f32> = (self.samples.iter())
            .map(|sample| sample.relevance / (times_listed(sample.key).max(1) as f32).powf(decay))
            .collect();
        let total_words: u32 = self.samples.iter().map(|sample| sample.words).sum();
        let mean_words = (total_words as f32 / self.samples.len().max(1) as f32).max(1.0);
        let cap = cap.map_or(f32::INFINITY, |cap| cap as f32);
        let crowd = crowd * (300.0 / (self.samples.len() as f32 + 30.0)).powf(knob("GROW", 0.0));
        let earnings = |postings: &[(u16, u16)]| {
            let mut ranked: Vec<(f32, usize)> = (postings.iter())
                .map(|&(number, count)| {
                    let length = self.samples[usize::from(number)].words as f32 / mean_words;
                    (
                        f32::from(count) / (0.25 + 0.75 * length),
                        usize::from(number),
                    )
                })
                .collect();
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            let (mut above, mut sum, mut largest) = (unseen, 0.0, 0.0_f32);
            for (_, number) in ranked {
                let gain = worth[number] / (1.0 + (above / cap).powf(soft));
                (sum, largest) = (sum + gain, largest.max(gain));
                above += 1.0 + crowd * (1.0 - self.samples[number].relevance);
            }
            // A word that one page alone holds says nothing about the others.
            sum - loo * 0.95 * largest
        };
        let mut priors = HashMap::<&str, f32>::default();
        for (rank, term) in topic_terms.iter().enumerate().rev() {
            priors.insert(term, 1.0 / (1.0 + rank as f32 / half));
        }
        let unseen = topic_terms.iter().map(String::as_str);
        let unseen = unseen
            .filter(|&term| !self.postings.contains_key(term))
            .map(|term| (term, &[][..]));
        let seen = self
            .postings
            .iter()
            .map(|(word, postings)| (&**word, &postings[..]));
        let mut scored: Vec<(f32, &str, f32)> = Vec::new();
        let dense = if width > 1 { knob("DENSE", 0.0) } else { 0.0 };
        for (word, postings) in seen.chain(unseen) {
            let prior = priors.get(word).copied().unwrap_or(0.0);
            let score = earnings(postings) * (1.0 + prior_mul * prior) + prior_w * prior;
            let slots: f32 = postings
                .iter()
                .map(|&(n, _)| 1.0 + crowd * (1.0 - self.samples[usize::from(n)].relevance))
                .sum::<f32>()
                + 4.0;
            if score > 0.0 && is_new(word) {
                scored.push((score / slots.powf(dense), word, slots));
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let words: Vec<&str> = scored.iter().take(width).map(|s| s.1).collect();
        (!words.is_empty()).then(|| words.join(" "))
    }
}
