//! What a field is learned on, and what is asked of it.

use std::sync::Mutex;

use foldhash::HashMap;
use page_features::Url;
use selector_evolve::{Part, Tree};

use super::labels::Labels;
use super::locate::Hit;
use super::search::Search;
use crate::container::Cuts;
use crate::json::Json;

/// The records that fields are learned on.
pub(super) struct Site<'c> {
    pub(super) cuts: &'c Cuts<'c>,
    pub(super) bases: &'c [Option<Url>],
    pub(super) search: &'c Search,
    /// Every copied value, of any field.
    pub(super) values: Vec<&'c str>,
    labels: [Labels; 2],
    pub(super) json: Mutex<HashMap<(usize, Part), Vec<Json>>>,
}

impl<'c> Site<'c> {
    pub(super) fn new(
        cuts: &'c Cuts<'c>,
        bases: &'c [Option<Url>],
        search: &'c Search,
        values: Vec<&'c str>,
    ) -> Self {
        let labels = [Labels::new(&cuts.tree), Labels::new(cuts.pages)];
        Self {
            cuts,
            bases,
            search,
            values,
            labels,
            json: Mutex::default(),
        }
    }

    /// The records, or for a value above them, the pages.
    pub(super) fn tree(&self, is_above: bool) -> (&'c Tree, &Labels) {
        (
            if is_above {
                self.cuts.pages
            } else {
                &self.cuts.tree
            },
            &self.labels[usize::from(is_above)],
        )
    }
}

/// A copied value and its occurrences in its record and above it.
#[derive(Clone, Debug)]
pub(super) struct Copied<'c> {
    pub(super) text: &'c str,
    pub(super) inside: Vec<Hit<'c>>,
    pub(super) above: Vec<Hit<'c>>,
}

/// What is asked of one field.
#[derive(Debug)]
pub(super) struct Task<'c> {
    pub(super) name: &'c str,
    pub(super) is_list: bool,
    /// For each record, its values if they were copied.
    pub(super) copied: Vec<Option<Vec<Copied<'c>>>>,
    pub(super) is_tolerant: bool,
}
