//! Scores what a place gives: the copied records exactly, and the others by their regularity.

use std::hash::{BuildHasher, Hash, Hasher};

use crate::reading::collapse;
use crate::shape::hash;
use regex_compose::fold::fold;

/// What it costs, in the units of a selector's cost, to get a copied value wrong, and to miss it.
const WRONG: f64 = 20.0;
pub(super) const MISSED: f64 = 8.0;
/// The weight of the records' mean penalty, which is about 1 for a value that is surely wrong.
const IRREGULAR: f64 = 6.0;
/// Penalties from here up are also counted, so that a few among many records still matter.
const GRAVE: f64 = 0.8;
/// Penalties up to here may be no place's fault.
const NOISE: f64 = 0.25;
/// The penalties for a second value, for an earlier place's other value, and for another field's value.
const AMBIGUOUS: f64 = 0.08;
const DISAGREES: f64 = 0.6;
const SHARED: f64 = 1.5;
/// What it costs if every record has the same value, as a menu's entry does.
const CONSTANT: f64 = 0.5;

/// A value, as far as scoring needs it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Cell {
    pub(super) key: u64,
    spelling: u64,
    /// How unlike the copied values it looks and stands.
    pub(super) penalty: f64,
    /// Its element's number among the pages.
    pub(super) element: usize,
}

impl Cell {
    pub(super) fn new(text: &str, penalty: f64, element: usize) -> Self {
        Self {
            key: hash(fold(text)),
            spelling: hash(collapse(text)),
            penalty,
            element,
        }
    }

    /// A table's empty cell, which is an answer and no gap to be filled from elsewhere.
    pub(super) fn blank(element: usize) -> Self {
        Self {
            key: 0,
            spelling: 0,
            penalty: NOISE,
            element,
        }
    }

    fn is_blank(&self) -> bool {
        self.key == 0
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Verdict {
    pub(super) total: f64,
    /// The part of the total that comes from the copied records.
    pub(super) mistakes: f64,
    /// The part that any other place would probably pay too.
    pub(super) noise: f64,
    /// The same for two places that give the same values.
    pub(super) outcome: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Judge {
    pub(super) is_list: bool,
    /// For each record, its values if they were copied.
    pub(super) wanted: Vec<Option<Vec<Cell>>>,
    /// For each record, what the field's earlier places give.
    pub(super) given: Vec<Vec<Cell>>,
    /// For each record, the values of the fields that are known to differ from this one.
    pub(super) taken: Vec<Vec<Cell>>,
    /// What a copied record counts for.
    pub(super) weight: f64,
    /// The penalty for a record with no value.
    pub(super) missing: f64,
}

impl Judge {
    /// `read` gives a record's values. Of a field that is no list, two are enough.
    pub(super) fn verdict(&self, mut read: impl FnMut(usize, &mut Vec<Cell>)) -> Verdict {
        let (mut mistakes, mut sum, mut noise, mut grave) = (0.0, 0.0, 0.0, 0.0);
        let (mut cells, mut first, mut repeats) = (Vec::new(), None, 0);
        let mut outcome = foldhash::fast::FixedState::default().build_hasher();
        for (record, wanted) in self.wanted.iter().enumerate() {
            cells.clear();
            read(record, &mut cells);
            let penalty = match (wanted, self.is_list) {
                (Some(wanted), true) => self.list_mistakes(record, wanted, &cells, &mut mistakes),
                (Some(wanted), false) => {
                    self.value_mistakes(record, wanted.first(), &cells, &mut mistakes)
                }
                (None, _) => self.penalty(record, &cells),
            };
            sum += penalty;
            noise += penalty.min(NOISE) * f64::from(!cells.is_empty());
            grave += f64::from(penalty >= GRAVE);
            self.key(&cells).hash(&mut outcome);
            repeats += usize::from(
                cells
                    .first()
                    .is_some_and(|cell| *first.get_or_insert(cell.key) == cell.key),
            );
        }
        let (count, mistakes) = (self.wanted.len() as f64, self.weight * mistakes);
        let constant = if repeats == self.wanted.len() && repeats > 3 {
            CONSTANT
        } else {
            0.0
        };
        Verdict {
            total: mistakes + IRREGULAR * sum / count + f64::ln_1p(grave) + constant,
            mistakes,
            noise: IRREGULAR * noise / count,
            outcome: outcome.finish(),
        }
    }

    /// The penalty for lists that lack the keys that are `expected` in each record.
    pub(super) fn shortfall(
        &self,
        expected: &[Vec<u64>],
        read: impl Fn(usize, &mut Vec<Cell>),
    ) -> f64 {
        let (mut cells, mut sum) = (Vec::new(), 0.0);
        for (record, keys) in expected
            .iter()
            .enumerate()
            .filter(|(_, keys)| !keys.is_empty())
        {
            cells.clone_from(&self.given[record]);
            read(record, &mut cells);
            let lacking = keys
                .iter()
                .filter(|key| !cells.iter().any(|cell| cell.key == **key))
                .count();
            sum += (lacking as f64 / keys.len() as f64).sqrt();
        }
        IRREGULAR * self.missing * sum / self.wanted.len() as f64
    }

    /// The same for two sets of cells that make the same value.
    pub(super) fn key(&self, cells: &[Cell]) -> u64 {
        let counted = cells.iter().take(if self.is_list { usize::MAX } else { 1 });
        counted.fold(0, |key: u64, cell| key.wrapping_add(cell.key))
    }

    fn penalty(&self, record: usize, cells: &[Cell]) -> f64 {
        let given = &self.given[record];
        let is_taken = |cell: &Cell| {
            self.taken[record]
                .iter()
                .any(|other| (other.element, other.key) == (cell.element, cell.key))
        };
        let own = |cell: &Cell| cell.penalty + if is_taken(cell) { SHARED } else { 0.0 };
        match cells {
            [] if given.is_empty() => self.missing,
            [] if self.is_list => 0.3 * self.missing,
            [] => 0.0,
            _ if self.is_list => {
                let worst = cells.iter().map(own).fold(0.0, f64::max);
                0.7 * cells.iter().map(own).sum::<f64>() / cells.len() as f64 + 0.3 * worst
            }
            [first, ..] if !given.is_empty() => DISAGREES * f64::from(first.key != given[0].key),
            [first, rest @ ..] => own(first) + ambiguity(first, rest),
        }
    }

    fn value_mistakes(
        &self,
        record: usize,
        wanted: Option<&Cell>,
        cells: &[Cell],
        mistakes: &mut f64,
    ) -> f64 {
        let is_given = self.given[record].iter().any(|cell| !cell.is_blank());
        let blanks = cells.iter().take_while(|cell| cell.is_blank()).count();
        match (wanted, &cells[blanks..]) {
            (Some(wanted), [first, rest @ ..]) if first.key == wanted.key => {
                *mistakes += 0.3 * f64::from(first.spelling != wanted.spelling && !is_given);
                return if is_given {
                    0.0
                } else {
                    first.penalty + ambiguity(first, rest)
                };
            }
            (_, [_, ..]) => *mistakes += if is_given { 3.0 } else { WRONG },
            (Some(_), []) if !is_given => *mistakes += MISSED,
            (_, []) => {}
        }
        0.0
    }

    fn list_mistakes(
        &self,
        record: usize,
        wanted: &[Cell],
        cells: &[Cell],
        mistakes: &mut f64,
    ) -> f64 {
        let given = &self.given[record];
        let count = |cells: &[Cell], key: u64| cells.iter().filter(|cell| cell.key == key).count();
        let new = || cells.iter().filter(|cell| count(given, cell.key) == 0);
        let wrong = new().filter(|cell| count(wanted, cell.key) == 0).count();
        let (mut missed, mut flaws) = (0.0, 0.0);
        for item in wanted.iter().filter(|item| count(given, item.key) == 0) {
            let (found, needed) = (count(cells, item.key), count(wanted, item.key));
            missed += f64::from(found == 0);
            let is_respelled =
                found > 0 && !cells.iter().any(|cell| cell.spelling == item.spelling);
            flaws += f64::from(is_respelled || (found > 0 && found != needed));
        }
        let is_in_order = !given.is_empty()
            || missed > 0.0
            || new()
                .map(|cell| cell.key)
                .eq(wanted.iter().map(|item| item.key));
        *mistakes += if wrong > 0 {
            0.5 * WRONG + (wrong as f64).ln()
        } else {
            0.0
        };
        *mistakes += if missed > 0.0 {
            2.0 + MISSED * missed / wanted.len() as f64
        } else {
            0.0
        };
        *mistakes += flaws.min(1.0) + 0.2 * f64::from(!is_in_order);
        new().map(|cell| cell.penalty).sum::<f64>() / new().count().max(1) as f64
    }

    /// Adds what a place that was accepted gives.
    pub(super) fn accept(&mut self, cells: Vec<Vec<Cell>>) {
        for ((given, mut more), wanted) in self.given.iter_mut().zip(cells).zip(&self.wanted) {
            more.retain(|cell| !cell.is_blank() || wanted.is_none());
            match self.is_list {
                true => more.retain(|cell| !given.iter().any(|known| known.key == cell.key)),
                false => more.truncate(usize::from(given.is_empty())),
            }
            given.append(&mut more);
        }
    }

    /// Whether each copied list has a wrong item for every missed one. The page then spells those
    /// otherwise, and a further place would only give them twice.
    pub(super) fn has_only_misspellings(&self) -> bool {
        let lacking = |all: &[Cell], from: &[Cell]| {
            all.iter()
                .filter(|cell| !from.iter().any(|own| own.key == cell.key))
                .count()
        };
        let mut copied = self
            .wanted
            .iter()
            .zip(&self.given)
            .filter_map(|(wanted, given)| Some((wanted.as_ref()?, given)));
        copied.all(|(wanted, given)| lacking(wanted, given) <= lacking(given, wanted))
    }

    /// Whether a copied value is still to be found.
    pub(super) fn is_open(&self, record: usize, key: u64) -> bool {
        let given = &self.given[record];
        if self.is_list {
            !given.iter().any(|cell| cell.key == key)
        } else {
            given.is_empty()
        }
    }
}

fn ambiguity(first: &Cell, rest: &[Cell]) -> f64 {
    match rest.first() {
        Some(second) if second.key != first.key => AMBIGUOUS,
        Some(_) => AMBIGUOUS / 4.0,
        None => 0.0,
    }
}
