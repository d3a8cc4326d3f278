//! Zone × term list features.

use super::words::{OUTSIDE_TEXT, ZoneCursor, zone_bit, zones_in};
use super::{FeatureExtractor, Features, Group};
use crate::terms::{Matcher, Scan};
use crate::{Analysis, Analyzer, Page, TermList, Word, Zone};

/// The term lists, ready to be found, with the names of their features.
#[derive(Clone, Debug)]
pub(super) struct TermIndex {
    matcher: Matcher,
    /// For each list, its name and its feature's name in each classic zone.
    names: Vec<(String, Vec<String>)>,
}

impl TermIndex {
    pub fn new(lists: &[TermList], analysis: &impl Analysis) -> Self {
        let names = lists.iter().map(|list| {
            let by_zone = Zone::CLASSIC
                .iter()
                .map(|&zone| TermExtractor::feature_name(zone, list));
            (list.name().to_owned(), by_zone.collect())
        });
        Self {
            matcher: Matcher::new(lists, analysis),
            names: names.collect(),
        }
    }

    pub fn scan(&self) -> Scan<'_> {
        self.matcher.scan()
    }

    pub fn list_name(&self, list: usize) -> &str {
        &self.names[list].0
    }

    #[inline]
    pub fn push(&self, scan: &mut Scan<'_>, word: &Word<'_>, zones: u32, out: &mut Features) {
        scan.push(word, zones, |list, zones| {
            for name in zones_in(zones).filter_map(|zone| self.names[list].1.get(zone)) {
                out.add(TermExtractor::GROUP, name);
            }
        });
    }
}

/// Extracts only the zone × term list features: `title-designation` counts the terms of the list
/// `designation` in the title. The zones are the nine of [`Zone::CLASSIC`].
#[derive(Clone, Debug)]
pub struct TermExtractor<A = Analyzer> {
    analysis: A,
    index: TermIndex,
}

impl TermExtractor {
    /// The group of these features.
    pub const GROUP: Group = Group::new("terms");

    /// The name of a zone's feature for a list.
    pub fn feature_name(zone: Zone, list: &TermList) -> String {
        format!("{}-{}", zone.name(), list.name())
    }
}

impl<A: Analysis> TermExtractor<A> {
    /// An extractor for these lists. One pass finds the terms of all, however many they hold.
    pub fn new(analysis: A, lists: &[TermList]) -> Self {
        Self {
            index: TermIndex::new(lists, &analysis),
            analysis,
        }
    }
}

impl<A: Analysis> FeatureExtractor for TermExtractor<A> {
    fn page_features(&self, page: &Page, features: &mut Features) {
        for zone in OUTSIDE_TEXT {
            for text in page.zone_text(zone) {
                let mut scan = self.index.scan();
                self.analysis.for_each_word(text, |word| {
                    self.index.push(&mut scan, &word, zone_bit(zone), features);
                });
            }
        }
        let mut cursor = ZoneCursor::new(page.zone_runs());
        let mut scan = self.index.scan();
        self.analysis.for_each_word(page.text(), |word| {
            self.index
                .push(&mut scan, &word, cursor.zones_of(&word), features);
        });
    }
}
