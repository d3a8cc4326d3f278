//! A topic given by a few words.

use page_features::{Analysis, Analyzer, Language, Page, Zone};
use percent_encoding::percent_decode_str;

use crate::Error;
use crate::visit::{Link, Relevance, Verdict};

/// What a keyword counts for in a title and in a heading, against 1 in the text.
const TITLE: f32 = 8.0;
const HEADING: f32 = 4.0;
/// The evidence, beyond one mention, that takes a score 63% of the way from one half to 1.
const STRONG: f32 = 1.5;
/// The score of a page that has a keyword in its links or menus only.
const LINKS_ONLY: f32 = 0.1;

/// How often a link leads to the topic when a keyword is in its text, its address, the words
/// around it, or none of these.
const BY_TEXT: f32 = 0.7;
const BY_ADDRESS: f32 = 0.5;
const BY_SURROUNDINGS: f32 = 0.2;
const BY_CHANCE: f32 = 0.05;

/// A [`Relevance`] that needs no training: a page is relevant if its title or its own text holds a
/// keyword. Links and menus are not its own text.
///
/// Words are compared by their stems, in any letter case. A keyword of several words is a phrase.
/// The score rises from one half with more keywords, more mentions, and mentions in the title or a
/// heading. Links are weighed by the keywords in their text, address and surroundings.
///
/// ```
/// use focused_crawler::{Keywords, Relevance};
/// use page_features::Page;
///
/// let topic = Keywords::new(["moss", "tree fern"])?;
/// let page = Page::from_html("https://example.org/".parse()?, "<p>Tree ferns of Tasmania")?;
/// assert!(topic.judge(&page).relevant);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Keywords {
    written: Vec<String>,
    /// Each keyword's stems, sorted, so that those which start alike lie together.
    phrases: Vec<Vec<String>>,
    analyzer: Analyzer,
}

impl Keywords {
    /// A topic of these words and phrases, stemmed as English.
    ///
    /// # Errors
    ///
    /// If there is no keyword, or one has no letter or digit.
    pub fn new(keywords: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        let tidy = keywords
            .into_iter()
            .map(|keyword| keyword.as_ref().trim().to_lowercase());
        let mut written: Vec<String> = tidy.filter(|keyword| !keyword.is_empty()).collect();
        written.sort();
        written.dedup();
        if written.is_empty() {
            return Err(Error::setting("keywords", "give at least one word"));
        }
        if let Some(odd) = written
            .iter()
            .find(|keyword| !keyword.contains(char::is_alphanumeric))
        {
            return Err(Error::setting(
                "keywords",
                format!("{odd:?} has no letter or digit"),
            ));
        }
        let unstemmed = Self {
            written,
            phrases: Vec::new(),
            analyzer: Analyzer::default(),
        };
        Ok(unstemmed.language(Language::English))
    }

    /// Stems the keywords and the pages as this language.
    #[must_use]
    pub fn language(self, language: Language) -> Self {
        let analyzer = Analyzer::new(language);
        let stems = |keyword: &String| {
            let mut stems = Vec::new();
            analyzer.for_each_word(keyword, |word| stems.push(word.stem().to_owned()));
            stems
        };
        let mut phrases: Vec<_> = self
            .written
            .iter()
            .map(stems)
            .filter(|stems| !stems.is_empty())
            .collect();
        phrases.sort();
        phrases.dedup();
        Self {
            phrases,
            analyzer,
            ..self
        }
    }

    /// The keywords, in lower case and sorted.
    pub fn words(&self) -> &[String] {
        &self.written
    }

    /// What stems the keywords and the pages.
    pub fn analyzer(&self) -> &Analyzer {
        &self.analyzer
    }

    /// Calls `found` with the number of each phrase in the text, and the offset of its last word.
    fn find(&self, text: &str, mut found: impl FnMut(usize, usize)) {
        // The phrases begun so far, each with how many of its words have come.
        let mut begun: Vec<(usize, usize)> = Vec::new();
        self.analyzer.for_each_word(text, |word| {
            let first = self
                .phrases
                .partition_point(|phrase| phrase[0].as_str() < word.stem());
            let starting = (first..self.phrases.len())
                .take_while(|&number| self.phrases[number][0] == word.stem());
            begun.extend(starting.map(|number| (number, 0)));
            begun.retain_mut(|(number, matched)| {
                let phrase = &self.phrases[*number];
                if phrase[*matched] != word.stem() {
                    return false;
                }
                *matched += 1;
                if *matched == phrase.len() {
                    found(*number, word.start());
                }
                *matched < phrase.len()
            });
        });
    }

    fn occur_in(&self, text: &str) -> bool {
        let mut occur = false;
        self.find(text, |_, _| occur = true);
        occur
    }
}

impl Relevance for Keywords {
    fn judge(&self, page: &Page) -> Verdict {
        let mut mentions = vec![0.0; self.phrases.len()];
        let mut is_in_links = false;
        self.find(page.title(), |phrase, _| mentions[phrase] += TITLE);
        let mut runs = page.zone_runs().peekable();
        self.find(page.text(), |phrase, offset| {
            while runs.next_if(|(run, _)| run.end <= offset).is_some() {}
            let zones = runs.peek().map(|(_, zones)| *zones);
            let is_in = |zone| zones.is_some_and(|zones| zones.contains(zone));
            if is_in(Zone::Anchor) || is_in(Zone::Navigation) {
                is_in_links = true;
            } else {
                mentions[phrase] += if is_in(Zone::Header) { HEADING } else { 1.0 };
            }
        });
        let evidence: f32 = mentions
            .iter()
            .filter(|&&count| count > 0.0)
            .map(|count: &f32| 1.0 + count.ln())
            .sum();
        if evidence > 0.0 {
            Verdict::new(true, 1.0 - 0.5 * ((1.0 - evidence) / STRONG).exp())
        } else {
            Verdict::new(false, if is_in_links { LINKS_ONLY } else { 0.0 })
        }
    }

    fn search_terms(&self) -> Vec<String> {
        self.written.clone()
    }

    fn weigh_links(&self, page: &Page, links: &mut [Link]) {
        for (link, seen) in links.iter_mut().zip(page.links()) {
            let address = &link.url[url::Position::BeforePath..];
            let chance = |rate: f32, texts: &[&str]| {
                if texts.iter().any(|text| self.occur_in(text)) {
                    rate
                } else {
                    0.0
                }
            };
            let by_text = chance(BY_TEXT, &[seen.anchor()]);
            let by_address = chance(
                BY_ADDRESS,
                &[&percent_decode_str(address).decode_utf8_lossy()],
            );
            let by_surroundings = chance(
                BY_SURROUNDINGS,
                &[seen.heading(), seen.before(), seen.after()],
            );
            link.weight = any_of(&[by_text, by_address, by_surroundings, BY_CHANCE]);
            // A hub is named after its topic, as the topic's pages are.
            link.hub_weight = any_of(&[by_text / 2.0, by_address / 2.0, BY_CHANCE]);
        }
    }

    fn fingerprint(&self) -> String {
        let words = self.written.join(", ");
        match self.analyzer.language() {
            Language::English => format!("the keywords {words:?}"),
            language => format!("the keywords {words:?} in {language:?}"),
        }
    }
}

/// The chance that at least one of these independent events happens.
fn any_of(chances: &[f32]) -> f32 {
    1.0 - chances.iter().map(|chance| 1.0 - chance).product::<f32>()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(html: &str) -> Page {
        Page::from_html("http://a.test/".parse().unwrap(), html).unwrap()
    }

    fn judge(keywords: &[&str], html: &str) -> Verdict {
        Keywords::new(keywords).unwrap().judge(&page(html))
    }

    #[test]
    fn words_match_by_stem_and_phrases_in_order() {
        assert!(judge(&["Fern"], "<p>Three FERNS").relevant);
        assert!(!judge(&["fern"], "<p>Fernando").relevant);
        assert!(judge(&["tree fern"], "<p>A tree, tree <b>ferns</b>").relevant);
        assert!(!judge(&["tree fern"], "<p>A fern on a tree").relevant);
        assert!(judge(&["IT"], "<h1>IT services</h1>").relevant);
        assert!(judge(&["苔庭"], "<p>京都の苔庭を歩く").relevant);
    }

    #[test]
    fn a_menu_makes_no_page_relevant() {
        assert!(!judge(&["moss"], "<nav>Moss</nav><p>See <a href=m>mosses</a> too").relevant);
        assert!(judge(&["moss"], "<nav>Moss</nav><p>On moss").relevant);
    }

    #[test]
    fn more_evidence_scores_higher() {
        let pages = [
            "<p>none",
            "<a href=m>moss</a>",
            "<p>moss",
            "<p>moss moss",
            "<h1>moss</h1>",
            "<title>moss fern</title>",
        ];
        let scores = pages.map(|html| judge(&["moss", "fern"], html).score);
        assert!(scores.is_sorted_by(|a, b| a < b), "{scores:?}");
    }

    #[test]
    fn links_weigh_by_text_then_address_then_surroundings() {
        let weight = |html: &str| {
            let page = page(html);
            let mut links: Vec<_> = page
                .links()
                .map(|link| Link::new(link.url().clone()))
                .collect();
            Keywords::new(["moss"])
                .unwrap()
                .weigh_links(&page, &mut links);
            links[0].weight
        };
        let weights = [
            "<a href=a>x</a>",
            "moss <a href=a>x</a>",
            "<a href=/red%20moss/>x</a>",
            "<a href=a>Moss</a>",
        ]
        .map(weight);
        assert!(weights.is_sorted_by(|a, b| a < b), "{weights:?}");
    }

    #[test]
    fn keywords_that_could_match_nothing_are_refused() {
        assert!(
            Keywords::new([" ", ""])
                .unwrap_err()
                .to_string()
                .contains("at least one")
        );
        assert!(
            Keywords::new(["moss", "++"])
                .unwrap_err()
                .to_string()
                .contains("\"++\"")
        );
    }

    #[test]
    fn order_and_case_do_not_change_the_fingerprint() {
        let fingerprint = |words: [&str; 2]| Keywords::new(words).unwrap().fingerprint();
        assert_eq!(
            fingerprint(["Moss", "fern"]),
            fingerprint(["fern ", "moss"])
        );
        assert_ne!(
            fingerprint(["moss", "fern"]),
            fingerprint(["moss", "lichen"])
        );
    }
}
