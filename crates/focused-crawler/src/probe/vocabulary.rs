//! Chooses the word that is likeliest to list wanted pages that no query has listed yet.
//!
//! The pages seen so far stand in for the hidden ones. For each word, they are ranked as a search
//! engine would rank them, and the word earns the wanted pages that fit under the form's cap. A
//! page that few queries have listed counts most, since the missing pages are most like it.

use foldhash::HashSet;
use indexmap::IndexMap;
use page_features::{Analysis, Analyzer};

/// The sample is bounded: this many pages, and this many bytes of each.
const MAX_SAMPLES: usize = 2_000;
const MAX_SAMPLE_BYTES: usize = 20_000;
const LONGEST_WORD: usize = 24;
/// Results favour wanted pages, so each unwanted sample stands for this many more on the site.
const UNSEEN_PER_UNWANTED: f32 = 2.0;
/// Pages that no sample stands for, taken to rank above them all.
const UNSEEN_ABOVE: f32 = 2.0;
/// What the topic's best term earns before any page holds it, and the rank at which that halves.
const TOPIC_EARNINGS: f32 = 0.3;
const TOPIC_HALF_RANK: f32 = 20.0;
/// A word that one page alone holds says next to nothing about the others.
const FIRST_PAGE_SHARE: f32 = 0.05;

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

    /// The best words that are new, best first, from the samples and the topic's terms.
    pub fn best<'a>(
        &'a self,
        topic_terms: &'a [String],
        cap: Option<usize>,
        times_listed: impl Fn(u64) -> u32,
        is_new: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = &'a str> {
        let worth =
            |sample: &Sample| sample.relevance / (times_listed(sample.key).max(1) as f32).powi(2);
        let worths: Vec<f32> = self.samples.iter().map(worth).collect();
        let all_words: u32 = self.samples.iter().map(|sample| sample.words).sum();
        let mean_words = (all_words as f32 / self.samples.len().max(1) as f32).max(1.0);
        let cap = cap.map_or(f32::INFINITY, |cap| cap as f32);
        let mut scores: IndexMap<&str, f32> = (self.postings.iter())
            .map(|(word, postings)| (&**word, self.earnings(postings, &worths, mean_words, cap)))
            .collect();
        for (rank, term) in topic_terms.iter().enumerate() {
            *scores.entry(term).or_default() +=
                TOPIC_EARNINGS / (1.0 + rank as f32 / TOPIC_HALF_RANK);
        }
        scores.sort_by(|_, a, _, b| b.total_cmp(a));
        let earning = scores.into_iter().take_while(|&(_, score)| score > 0.0);
        earning
            .map(|(word, _)| word)
            .filter(move |word| is_new(word))
    }

    /// The worth of the samples that a word would list, each by its chance to fit under the cap.
    fn earnings(&self, postings: &[(u16, u16)], worths: &[f32], mean_words: f32, cap: f32) -> f32 {
        // For one word, BM25 orders the pages as this ratio does.
        let strength = |&(number, count): &(u16, u16)| {
            let length = self.samples[usize::from(number)].words as f32 / mean_words;
            (
                f32::from(count) / (0.25 + 0.75 * length),
                usize::from(number),
            )
        };
        let mut ranked: Vec<(f32, usize)> = postings.iter().map(strength).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut above, mut sum, mut largest) = (UNSEEN_ABOVE, 0.0, 0.0_f32);
        for (_, number) in ranked {
            let gain = worths[number] / (1.0 + (above / cap).powi(2));
            (sum, largest) = (sum + gain, largest.max(gain));
            above += 1.0 + UNSEEN_PER_UNWANTED * (1.0 - self.samples[number].relevance);
        }
        sum - (1.0 - FIRST_PAGE_SHARE) * largest
    }
}
