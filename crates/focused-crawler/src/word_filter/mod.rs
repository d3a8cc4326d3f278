//! The classic crawler's URL filter.

mod stages;

use foldhash::HashSet;
use percent_encoding::percent_decode_str;
use url::{Position, Url};

pub use stages::FilterStage;

use crate::UrlFilter;

/// A word this long also matches the start of a longer one: `staff` is in `stafflist`.
const PREFIX_BYTES: usize = 5;

/// A [`UrlFilter`] by words: a URL with an unwanted word is not fetched, and only one with a wanted
/// word or a listed term is classified. The others are fetched for their links.
///
/// Words are looked for in the subdomain, the path and the query, in any letter case. They must
/// start where a word of the URL starts, and the gaps in a term match any signs, or none.
///
/// With [`Scope::domain`](crate::Scope::domain) and a depth of [`CLASSIC_DEPTH`](Self::CLASSIC_DEPTH),
/// this is the crawler of the classic cosine classifier.
///
/// ```
/// use focused_crawler::{UrlFilter, WordFilter};
///
/// let filter = WordFilter::classic().terms(["computer science"]);
/// assert!(!filter.follows(&"https://example.edu/Events/2020".parse()?));
/// assert!(filter.classifies(&"https://example.edu/computer-science/kim".parse()?));
/// assert!(!filter.classifies(&"https://example.edu/about".parse()?));
/// # Ok::<(), url::ParseError>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct WordFilter {
    wanted: Words,
    unwanted: Words,
    terms: Words,
}

impl WordFilter {
    /// How many links from its seed the classic crawler goes.
    pub const CLASSIC_DEPTH: u32 = 5;

    /// A filter with no words, which follows and classifies every URL.
    pub fn new() -> Self {
        Self::default()
    }

    /// The classic words: `people` and `staff` are wanted, `events` and `calendar` unwanted.
    pub fn classic() -> Self {
        Self::new()
            .wanted(["people", "staff"])
            .unwanted(["events", "calendar"])
    }

    /// Replaces the wanted words. With none, and no terms, every URL is classified.
    #[must_use]
    pub fn wanted(self, words: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self {
            wanted: Words::new(words),
            ..self
        }
    }

    /// Replaces the unwanted words.
    #[must_use]
    pub fn unwanted(self, words: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self {
            unwanted: Words::new(words),
            ..self
        }
    }

    /// Replaces the listed terms, which count as wanted words. There may be many thousand.
    #[must_use]
    pub fn terms(self, terms: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self {
            terms: Words::new(terms),
            ..self
        }
    }
}

impl UrlFilter for WordFilter {
    fn follows(&self, url: &Url) -> bool {
        !self.unwanted.occur_in(&Spelling::of_url(url))
    }

    fn classifies(&self, url: &Url) -> bool {
        let spelling = Spelling::of_url(url);
        let lists = [&self.wanted, &self.terms];
        lists.iter().all(|words| words.letters.is_empty())
            || lists.iter().any(|words| words.occur_in(&spelling))
    }
}

#[derive(Debug, Clone, Default)]
struct Words {
    letters: HashSet<String>,
    longest: usize,
}

impl Words {
    fn new(words: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let spelled = words
            .into_iter()
            .map(|word| Spelling::of(word.as_ref()).letters);
        let letters: HashSet<String> = spelled.filter(|letters| !letters.is_empty()).collect();
        Self {
            longest: letters.iter().map(String::len).max().unwrap_or(0),
            letters,
        }
    }

    fn occur_in(&self, text: &Spelling) -> bool {
        text.breaks.iter().any(|&start| {
            let ends = start + 1..=text.letters.len().min(start + self.longest);
            let mut ends = ends.filter(|end| {
                end - start >= PREFIX_BYTES || text.breaks.binary_search(end).is_ok()
            });
            ends.any(|end| {
                text.letters
                    .get(start..end)
                    .is_some_and(|word| self.letters.contains(word))
            })
        })
    }
}

/// A text's letters and digits in lower case, with the offsets at which its words start and end.
struct Spelling {
    letters: String,
    breaks: Vec<usize>,
}

impl Spelling {
    /// The registrable domain is left out, since every URL of the site has it.
    fn of_url(url: &Url) -> Self {
        let subdomain = url
            .domain()
            .and_then(|host| host.strip_suffix(psl::domain_str(host)?));
        let rest = percent_decode_str(&url[Position::BeforePath..Position::AfterQuery])
            .decode_utf8_lossy();
        Self::of(&format!("{}{rest}", subdomain.unwrap_or_default()))
    }

    fn of(text: &str) -> Self {
        let (mut letters, mut breaks) = (String::new(), Vec::new());
        let mut previous = ' ';
        for sign in text.chars() {
            if sign.is_alphanumeric() {
                let goes_on = previous.is_alphanumeric()
                    && previous.is_numeric() == sign.is_numeric()
                    && !(previous.is_lowercase() && sign.is_uppercase());
                if !goes_on {
                    breaks.push(letters.len());
                }
                letters.extend(sign.to_lowercase());
            }
            previous = sign;
        }
        breaks.push(letters.len());
        Self { letters, breaks }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Url {
        text.parse().unwrap()
    }

    #[test]
    fn an_unwanted_word_must_start_a_word_of_the_url() {
        let follows = |text| WordFilter::classic().follows(&url(text));
        for dropped in [
            "http://a.test/EVENTS",
            "http://a.test/?view=calendar2",
            "http://a.test/pastEvents",
            "http://events.example.org/",
        ] {
            assert!(!follows(dropped), "{dropped}");
        }
        assert!(follows("http://a.test/what-prevents-rust"));
        assert!(follows("http://www.events.org/people"));
    }

    #[test]
    fn terms_match_across_any_gap_and_short_ones_only_whole() {
        let filter = WordFilter::classic().terms(["Computer Science", "Li", "Zürich"]);
        for path in [
            "computer_science/",
            "ComputerScience",
            "computer%20science",
            "~li/",
            "zürich",
            "stafflist.html",
        ] {
            assert!(
                filter.classifies(&url(&format!("http://a.test/{path}"))),
                "{path}"
            );
        }
        for path in ["", "library", "computer/lab"] {
            assert!(
                !filter.classifies(&url(&format!("http://a.test/{path}"))),
                "{path}"
            );
        }
    }

    #[test]
    fn with_no_wanted_words_every_url_is_classified() {
        assert!(
            WordFilter::classic()
                .wanted([""])
                .classifies(&url("http://a.test/about"))
        );
    }
}
