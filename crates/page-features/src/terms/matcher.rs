//! A trie over stems that finds the terms of all lists in one pass.

use foldhash::HashMap;

use super::TermList;
use crate::analysis::Gap;
use crate::features::hash_of;
use crate::{Analysis, Word};

const ROOT: u32 = 0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Matcher {
    /// From a node, by the hash of a stem, to the next node.
    edges: HashMap<(u32, u64), u32>,
    /// For each node that ends a term, the lists that hold the term.
    ends: HashMap<u32, Vec<usize>>,
}

impl Matcher {
    pub fn new(lists: &[TermList], analysis: &impl Analysis) -> Self {
        let mut matcher = Self::default();
        for (index, list) in lists.iter().enumerate() {
            for term in list.terms() {
                let node = analysis.terms(term).iter().fold(ROOT, |node, stem| {
                    let fresh = matcher.edges.len() as u32 + 1;
                    *matcher.edges.entry((node, hash_of(stem))).or_insert(fresh)
                });
                let holders = matcher.ends.entry(node).or_default();
                if holders.last() != Some(&index) {
                    holders.push(index);
                }
            }
        }
        matcher
    }

    pub fn scan(&self) -> Scan<'_> {
        Scan {
            matcher: self,
            open: Vec::new(),
        }
    }
}

/// The state of one pass over one text.
pub(crate) struct Scan<'m> {
    matcher: &'m Matcher,
    /// The terms begun so far: a node, and the zones that hold all their words.
    open: Vec<(u32, u32)>,
}

impl Scan<'_> {
    /// Takes the next word, which lies in the `zones` (a bit each). Calls `found` with the list
    /// and the zones of each term that ends with it.
    #[inline]
    pub fn push(&mut self, word: &Word<'_>, zones: u32, mut found: impl FnMut(usize, u32)) {
        if self.matcher.edges.is_empty() {
            return;
        }
        if word.gap == Gap::Line {
            self.open.clear();
        }
        if word.is_stop() {
            return;
        }
        let stem = word.hash;
        self.open.push((ROOT, zones));
        self.open.retain_mut(|(node, common)| {
            let Some(&next) = self.matcher.edges.get(&(*node, stem)) else {
                return false;
            };
            (*node, *common) = (next, *common & zones);
            for &list in self.matcher.ends.get(&next).into_iter().flatten() {
                found(list, *common);
            }
            true
        });
    }
}
