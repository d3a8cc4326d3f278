//! Recognises one answer that is served in place of many pages, such as a maintenance notice.
//!
//! Such a notice may quote the time, a request's number or the URL. Pages that have merely changed
//! alike, as in a redesign, each keep something of their own.

use foldhash::{HashMap, HashSet};
use page_features::Page;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::policy::UrlId;
use crate::store::{AnswerDigests, Record};

/// For how many different pages an answer must come, if the crawl has as many.
const MANY: usize = 3;

/// The words of a page's title, and those of its text that do not quote its URL.
fn words<'a>(page: Option<&'a Page>, record: &'a Record) -> impl Iterator<Item = &'a str> + Clone {
    let path = page
        .map(|page| page.url().path())
        .filter(|path| path.len() > 1);
    let host = record.host().split(':').next().unwrap_or_default();
    let text = page.map_or("", Page::text).split_whitespace();
    let text = text
        .filter(move |word| !word.contains(host) && path.is_none_or(|path| !word.contains(path)));
    record.visit.title.split_whitespace().chain(text)
}

/// Whether a word is neither a number nor an address, nor holds one.
fn is_plain(word: &&str) -> bool {
    !word
        .bytes()
        .any(|byte| byte.is_ascii_digit() || byte == b'/')
}

fn digest<'a>(words: impl Iterator<Item = &'a str>) -> u64 {
    words.fold(0, |seed, word| xxh3_64_with_seed(word.as_bytes(), seed))
}

/// A stored page beside what has come in its place.
pub(super) struct Comparison {
    /// `None` if they differ in nothing but numbers and markup.
    pub answer: Option<AnswerDigests>,
    /// The new page has the old one's title, or most of its words.
    pub is_alike: bool,
}

impl Comparison {
    pub fn new(
        (old, old_page): (&Record, Option<&Page>),
        (new, new_page): (&Record, Option<&Page>),
    ) -> Self {
        let (before, after) = (words(old_page, old), words(new_page, new));
        let (had, has): (HashSet<&str>, HashSet<&str>) =
            (before.clone().collect(), after.clone().collect());
        let has_same_title = old.visit.title == new.visit.title;
        let plain = digest(after.clone().filter(is_plain));
        let differs = !has_same_title || plain != digest(before.clone().filter(is_plain));
        let lost = before.filter(|word| is_plain(word) && !has.contains(word));
        let answer = new
            .visit
            .digests
            .filter(|_| differs)
            .map(|digests| AnswerDigests {
                body: digests.body,
                // Without its text, a page is known by its bytes alone.
                plain: new_page.map_or(digests.body, |_| plain),
                telling: new_page.map_or(digests.body, |_| {
                    digest(after.filter(|word| is_plain(word) || had.contains(word)))
                }),
                replaced: digest(std::iter::once(old.visit.title.as_str()).chain(lost)),
            });
        Self {
            answer,
            is_alike: (has_same_title && !old.visit.title.is_empty())
                || 2 * had.intersection(&has).count() > had.len(),
        }
    }
}

/// Counts the answers that have come in place of stored pages.
#[derive(Debug, Default)]
pub(super) struct Tally {
    stored_pages: usize,
    by_body: HashMap<u64, usize>,
    /// What each answer has replaced.
    by_telling_words: HashMap<u64, Vec<u64>>,
    urls: HashMap<u64, Vec<UrlId>>,
    shared: HashSet<u64>,
}

impl Tally {
    pub fn set_stored_pages(&mut self, pages: usize) {
        self.stored_pages = self.stored_pages.max(pages);
    }

    /// If the answer is one for many pages, returns the URLs that got it before this was known.
    pub fn add(&mut self, id: UrlId, answer: AnswerDigests) -> Option<Vec<UrlId>> {
        if !self.is_shared(answer) {
            let same_bytes = self.by_body.entry(answer.body).or_default();
            *same_bytes += 1;
            let replaced = self.by_telling_words.entry(answer.telling).or_default();
            if !replaced.contains(&answer.replaced) {
                replaced.push(answer.replaced);
            }
            if replaced.len().max(*same_bytes) < self.stored_pages.clamp(2, MANY) {
                self.urls.entry(answer.plain).or_default().push(id);
                return None;
            }
            self.shared.insert(answer.plain);
        }
        Some(self.urls.remove(&answer.plain).unwrap_or_default())
    }

    /// An empty tally for the same crawl.
    pub fn fresh(&self) -> Self {
        Self {
            stored_pages: self.stored_pages,
            ..Self::default()
        }
    }

    pub fn is_shared(&self, answer: AnswerDigests) -> bool {
        self.shared.contains(&answer.plain)
    }

    /// Whether a page that replaces none is such an answer too.
    pub fn knows(&self, record: &Record) -> bool {
        let plain = |page: &Page| digest(words(Some(page), record).filter(is_plain));
        !self.shared.is_empty()
            && record
                .page()
                .is_some_and(|page| self.shared.contains(&plain(&page)))
    }
}
