//! Reads a page of results: what it lists, and whether it says that there is nothing.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use page_features::{LinkKind, Page, Zone};
use regex::Regex;
use url::Url;

use super::{digest, paging};
use crate::normalize;

/// A notice stands above the results, among this many lines that are not the site's frame.
const NOTICE_LINES: usize = 6;
const LONGEST_NOTICE: usize = 300;
/// With more lines than this for each link, the results are the lines and not the links.
const LINES_PER_LINK: usize = 12;

static NOTHING_FOUND: LazyLock<Regex> = LazyLock::new(|| {
    let phrases = [
        r"(^|[^\w.,])(no|0|zero) (\w+ )?(results?|match\w*|hits|records?|entries|items)\b",
        r"\b(no|0) (\w+ ){1,3}(found|match\w*)\b|\b(nothing|nobody|none) (\w+ )?(found|match\w*)",
        r"(not|n['’]t) (match|find|return) any|^(sorry, )?not found|(results?|found):? \(?0\b",
        r"keine (\w+ )?(ergebnis|treffer|einträge|suchergebnis)|nichts gefunden|\b0 (treffer|ergebnis)",
        r"aucun résultat|pas de résultat|\b0 résultat|(sin|hay|ningún|nenhum|sem|\b0) resultado",
        r"no se (han )?encontr|nessun risultato|geen (zoek)?resultaten|niets gevonden|brak wyników",
        r"nie znaleziono|žádné výsledky|nincs találat|inga (träffar|resultat)|ingen (treff|resultat)",
        r"ei (haku)?tuloksia|sonuç bulunamadı|tidak ditemukan|không tìm thấy|не найден|нет результат",
        r"не знайдено|δεν βρέθηκ|לא נמצאו|لا توجد نتائج|没有找到|未找到|找不到|見つかりません|結果はありません|결과가 없",
    ];
    Regex::new(&phrases.join("|")).expect("the phrases are valid patterns")
});

static COUNTS_RESULTS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"r[eé]sult|match|found|showing|\bpage\b|\bof\b|seconds|treffer|seite|найден|件")
        .expect("the words are a valid pattern")
});

/// What a site shows around every result: the links and lines of the form's own page.
#[derive(Debug, Default)]
pub(super) struct Frame {
    pub links: HashSet<u64>,
    lines: HashSet<u64>,
}

impl Frame {
    pub fn of(page: &Page) -> Self {
        let links = page.links().map(|link| link.url()).chain([page.url()]);
        Self {
            links: links
                .map(|url| digest(normalize(url.clone()).as_str()))
                .collect(),
            lines: page.text().lines().map(digest).collect(),
        }
    }

    /// The lines that a page of results has beyond the frame.
    pub fn own_lines<'p>(&self, page: &'p Page) -> impl Iterator<Item = &'p str> {
        let lines = page.text().lines();
        lines.filter(|line| !line.is_empty() && !self.lines.contains(&digest(line)))
    }
}

#[derive(Debug, Default)]
pub(super) struct Listing<'p> {
    /// The links beyond the frame that are no part of the search itself.
    pub links: Vec<Url>,
    /// The links that page, sort or refine the search.
    pub controls: HashSet<Url>,
    /// Where the results link to nothing: each line, with a digest that is the same for every query.
    pub lines: Vec<(&'p str, u64)>,
    pub says_nothing_found: bool,
}

impl<'p> Listing<'p> {
    /// `fields` are the names that the query was sent under.
    pub fn read(page: &'p Page, frame: &Frame, action: &Url, fields: &[&str], words: &str) -> Self {
        let mut listing = Self::default();
        let mut seen = HashSet::default();
        for link in page.links().filter(|link| normalize::is_web(link.url())) {
            let url = normalize(link.url().clone());
            let is_here = [action.path(), page.url().path()].contains(&url.path());
            let mut pairs = url.query_pairs();
            let repeats_search = is_here && pairs.any(|(name, _)| fields.contains(&&*name));
            if frame.links.contains(&digest(url.as_str())) {
                continue;
            }
            if (repeats_search && !names_a_record(&url)) || paging::turns_page(link, page) {
                listing.controls.insert(url);
            } else if link.kind() == LinkKind::Anchor
                && !link.zones().contains(Zone::Navigation)
                && seen.insert(url.clone())
            {
                listing.links.push(url);
            }
        }
        let lines: Vec<&str> = frame.own_lines(page).collect();
        let notices = lines
            .iter()
            .take(NOTICE_LINES)
            .filter(|line| line.len() <= LONGEST_NOTICE);
        // Below the first result, the phrase is part of a snippet.
        let first = page
            .links()
            .find(|link| listing.links.first() == Some(&normalize(link.url().clone())));
        let first = first
            .map(|link| link.anchor())
            .filter(|anchor| !anchor.is_empty());
        listing.says_nothing_found = notices
            .take_while(|line| first.is_none_or(|anchor| !line.starts_with(anchor)))
            .any(|line| NOTHING_FOUND.is_match(&line.to_lowercase()));
        if lines.len() > listing.links.len() * LINES_PER_LINK {
            listing.lines = without_echoes(&lines, words);
        }
        listing
    }
}

/// On a site with one script for everything, a result's address may repeat the query too.
fn names_a_record(url: &Url) -> bool {
    let mut names = url.query_pairs().map(|(name, _)| name);
    names.any(|name| name == "id" || name == "uid")
}

/// "12 results for fern" gets the digest of "3 results for moss"; a record keeps its own.
fn without_echoes<'p>(lines: &[&'p str], words: &str) -> Vec<(&'p str, u64)> {
    let words = words.to_lowercase();
    let mask = |line: &str| {
        let line = line.to_lowercase();
        let is_echo = !words.is_empty() && line.contains(&words);
        let is_about_search = COUNTS_RESULTS.is_match(&line) || line.contains("search");
        let masked = if is_echo {
            line.replace(&words, "")
        } else {
            line
        };
        let letters: String = masked.chars().filter(|c| c.is_alphabetic()).collect();
        (is_about_search || letters.is_empty() || is_echo && masked.contains(['"', '“', '«', ':']))
            .then(|| digest(&letters))
    };
    let masks: Vec<Option<u64>> = lines.iter().map(|line| mask(line)).collect();
    let mut counts = HashMap::<u64, usize>::default();
    masks
        .iter()
        .flatten()
        .for_each(|&mask| *counts.entry(mask).or_default() += 1);
    // What stands on a page many times over is its records, whatever words they hold.
    let shared = |mask: Option<u64>| mask.filter(|mask| counts[mask] <= 2);
    let pairs = lines.iter().zip(masks);
    pairs
        .map(|(&line, mask)| (line, shared(mask).unwrap_or_else(|| digest(line))))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn says_nothing_found(html: &str) -> bool {
        let url = Url::parse("http://a.test/s").unwrap();
        let page = Page::from_html(url.clone(), html).unwrap();
        Listing::read(&page, &Frame::default(), &url, &["q"], "fern").says_nothing_found
    }

    #[test]
    fn notices_are_told_from_counts_and_snippets() {
        for html in [
            "No results for fern. Try <a href=/a>a</a> <a href=/b>b</a> <a href=/c>c</a>",
            "<h1>Search</h1>Your search did not match any documents.",
            "0 results",
            "Sorry, no staff members were found",
            "Keine Treffer",
            "Ничего не найдено",
        ] {
            assert!(says_nothing_found(html), "{html}");
        }
        for html in [
            "10 results",
            "1,000 results",
            "<li><a href=/a>Ferns</a><p>No match was found in 1920<li><a href=/b>b</a> <a href=/c>c</a>",
        ] {
            assert!(!says_nothing_found(html), "{html}");
        }
    }
}
