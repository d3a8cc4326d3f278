//! Decides what makes a record: a page, an element, a run of siblings or some lines.

use foldhash::{HashMap, HashSet};
use selector_evolve::{Element, Tree};

use super::locate::{Hit, Holder};
use super::rows::{Item, Row};
use super::seeds::seeds;
use super::units::{Probe, Seed, Starts, Units, is_aside, likeness, setting_distance};
use crate::Extent;

/// What a value counts for if it is only part of a text, and if it stands above its record.
const PARTIAL: f64 = 0.85;
const ABOVE: f64 = 0.6;
/// From this likeness, a unit is taken for a record.
pub(super) const LIKE: f64 = 0.55;
const HALF_LIKE: f64 = 0.45;
/// More likeness than this makes a record count for no more.
const SURE: f64 = 0.85;

/// A guess at what makes a record, and how well the copied rows bear it out.
#[derive(Debug)]
pub(super) struct Layout<'t> {
    pub(super) seed: Seed<'t>,
    pub(super) units: Units<'t>,
    /// For each row, its unit and how much of the row that holds.
    pub(super) placed: Vec<Option<(usize, f64)>>,
    /// For each unit, how much it is like the copied ones.
    pub(super) likeness: Vec<f64>,
    /// The units that are taken for records.
    pub(super) members: Vec<usize>,
    coverage: f64,
    /// The columns that the first placed row has inside its unit, counting an element once, and outside it.
    inside: usize,
    outside: usize,
}

fn credit(hit: &Hit<'_>) -> f64 {
    if hit.is_whole { 1.0 } else { PARTIAL }
}

/// Gives each row the unit that holds most of it. No unit is given twice.
pub(super) fn place_rows(units: &Units<'_>, rows: &[&Row<'_>]) -> Vec<Option<(usize, f64)>> {
    let mut taken = HashSet::default();
    let place = |row: &&Row<'_>| {
        // For each value, its credit in the units that hold it, and its hits outside any record.
        let sort = |(_, item): (usize, &Item<'_>)| {
            let (mut inside, mut outside) = (HashMap::<usize, f64>::default(), Vec::new());
            for hit in &item.hits {
                let owner = units.owner(hit);
                if let Some(unit) = owner {
                    let known = inside.entry(unit).or_default();
                    *known = credit(hit).max(*known);
                }
                if owner.is_none_or(|unit| units.is_subheading(unit)) {
                    outside.push((hit.element.id(), credit(hit)));
                }
            }
            outside.sort_by_key(|(id, _)| *id);
            (inside, outside)
        };
        let items: Vec<_> = row.items().map(sort).collect();
        let weights: Vec<f64> = row
            .items()
            .map(|(column, _)| 1.0 / row.cells[column].as_ref().map_or(1, Vec::len) as f64)
            .collect();
        let share = |unit: usize| {
            let start = units.stretches[unit].start;
            let each = items
                .iter()
                .zip(&weights)
                .map(|((inside, outside), weight)| {
                    let above = outside[..outside.partition_point(|(id, _)| *id < start)].last();
                    weight
                        * inside
                            .get(&unit)
                            .copied()
                            .or(above.map(|(_, credit)| ABOVE * credit))
                            .unwrap_or(0.0)
                });
            each.sum::<f64>() / weights.iter().sum::<f64>()
        };
        let mut holders: Vec<usize> = items
            .iter()
            .flat_map(|(inside, _)| inside.keys().copied())
            .collect();
        holders.sort_unstable();
        holders.dedup();
        let free = holders
            .into_iter()
            .filter(|unit| !taken.contains(unit))
            .map(|unit| (unit, share(unit)));
        let best = free
            .reduce(|a, b| if b.1 > a.1 + 1e-9 { b } else { a })
            .filter(|(_, share)| *share >= ABOVE * PARTIAL);
        taken.extend(best.map(|(unit, _)| unit));
        best
    };
    rows.iter().map(place).collect()
}

impl<'t> Layout<'t> {
    fn new(seed: Seed<'t>, pages: &'t Tree, rows: &[&Row<'t>]) -> Self {
        let units = Units::new(seed.extent, &seed.kin(pages));
        let placed = place_rows(&units, rows);
        let coverage =
            placed.iter().flatten().map(|(_, share)| share).sum::<f64>() / rows.len() as f64;
        Self {
            seed,
            units,
            placed,
            likeness: Vec::new(),
            members: Vec::new(),
            coverage,
            inside: 0,
            outside: 0,
        }
    }

    /// Compares every unit with the copied ones, which costs more than placing the rows did.
    fn weigh(&mut self, rows: &[&Row<'t>]) {
        let mut probes = Vec::new();
        let placed = rows
            .iter()
            .zip(&self.placed)
            .filter_map(|(row, placed)| Some((row, placed.as_ref()?.0)));
        for (number, (row, unit)) in placed.take(8).enumerate() {
            let (mut holders, mut outside) = (HashSet::default(), 0);
            for (column, item) in row
                .cells
                .iter()
                .enumerate()
                .filter_map(|(column, cell)| Some((column, cell.as_ref()?.first()?)))
            {
                let mut hits = item
                    .hits
                    .iter()
                    .filter(|hit| self.units.owner(hit) == Some(unit))
                    .peekable();
                match hits.peek() {
                    Some(hit) => drop(
                        holders.insert((hit.element.id(), regex_compose::fold::fold(&item.text))),
                    ),
                    None => outside += 1,
                }
                probes.extend(
                    hits.take(2)
                        .filter_map(|hit| Probe::new(&self.units, unit, column, hit)),
                );
            }
            if number == 0 {
                (self.inside, self.outside) = (holders.len(), outside);
            }
        }
        self.likeness = (0..self.units.stretches.len())
            .map(|unit| likeness(&self.units, unit, &probes))
            .collect();
        for &(unit, _) in self.placed.iter().flatten() {
            self.likeness[unit] = 1.0;
        }
        self.members = (0..self.likeness.len())
            .filter(|&unit| self.fits(unit))
            .collect();
    }

    /// Of equal fits, one that finds more records is better, and a plain element is better than a run.
    fn merit(&self) -> f64 {
        let worth = |&unit: &usize| self.likeness[unit].min(SURE);
        self.plainness() * self.members.iter().map(worth).sum::<f64>()
    }

    fn plainness(&self) -> f64 {
        match (self.seed.extent, self.seed.starts) {
            (Extent::Element, _) => 1.0,
            (Extent::Siblings, Starts::Every(_)) => 0.7,
            (Extent::Siblings, Starts::SameOutline) => 0.78,
            _ => 0.8,
        }
    }

    pub(super) fn copied(&self) -> impl Iterator<Item = Element<'t>> + Clone {
        self.placed
            .iter()
            .flatten()
            .map(|&(unit, _)| self.units.stretches[unit].matched)
    }

    pub(super) fn is_aside(&self, unit: usize) -> bool {
        let matched = self.units.stretches[unit].matched;
        self.copied()
            .take(8)
            .all(|copied| is_aside(matched, Some(copied)))
    }

    /// Whether a unit stands where a copied one does.
    pub(super) fn is_near(&self, unit: usize) -> bool {
        let matched = self.units.stretches[unit].matched;
        self.copied()
            .take(8)
            .any(|copied| setting_distance(copied, matched) < 0.11)
    }

    /// Whether a unit has the classes of a copied one, which has some.
    pub(super) fn is_namesake(&self, unit: usize) -> bool {
        let matched = self.units.stretches[unit].matched;
        matched.classes().next().is_some()
            && (self.copied().take(8)).any(|copied| copied.classes().eq(matched.classes()))
    }

    /// Whether a unit has none of the names of the copied ones.
    pub(super) fn is_named_otherwise(&self, unit: usize) -> bool {
        let matched = self.units.stretches[unit].matched;
        (self.copied().take(8)).all(|copied| copied.difference(matched) > 0.6)
    }

    pub(super) fn is_member(&self, unit: usize) -> bool {
        self.members.binary_search(&unit).is_ok()
    }

    fn fits(&self, unit: usize) -> bool {
        let (likeness, matched) = (self.likeness[unit], self.units.stretches[unit].matched);
        // One of two cells may be empty.
        let is_half_filled = || {
            let cells = |row: Element<'_>| row.children().count();
            likeness >= HALF_LIKE
                && matched.name() == "tr"
                && (self.copied().take(8)).any(|copied| cells(copied) == cells(matched))
        };
        (likeness >= LIKE || is_half_filled())
            && !self.is_aside(unit)
            && (self.is_near(unit) || likeness >= 0.8)
    }

    /// Where no page has two copied rows: whether the rows are records among others all the same.
    fn is_list(&self, rows: &[&Row<'t>], pages: usize) -> bool {
        let is_on = |page: usize, unit: usize| self.units.stretches[unit].matched.root() == page;
        let beside = |row: &&Row<'t>| {
            (0..self.likeness.len())
                .filter(|&unit| {
                    is_on(row.page, unit)
                        && self.likeness[unit] > 0.7
                        && self.is_member(unit)
                        && (self.is_near(unit) || self.is_namesake(unit))
                        && !self.is_named_otherwise(unit)
                })
                .count()
        };
        let most = rows.iter().map(beside).max().unwrap_or(0);
        // A page about one thing names it outside any list of things.
        let is_confined = |item: &&Item<'t>| {
            let shown = item
                .hits
                .iter()
                .filter(|hit| hit.is_whole && matches!(hit.holder, Holder::Text(_)));
            shown.clone().all(|hit| {
                self.units.owner(hit).is_some()
                    || is_aside(hit.element, None)
                    || hit.element.name() == "option"
            }) && item.hits.iter().any(|hit| self.units.owner(hit).is_some())
        };
        let confined = |row: &&Row<'t>| {
            row.cells
                .iter()
                .flatten()
                .filter_map(|cell| cell.first())
                .filter(is_confined)
                .count()
        };
        let confined = rows.iter().map(confined).min().unwrap_or(0);
        // Nor is it about a thing that its title and main heading leave out.
        let is_headline = |hit: &Hit<'_>| {
            let mut around = hit.element.path().take(4);
            around.any(|around| matches!(around.name(), "title" | "h1" | "head"))
        };
        let is_one_of_many = |row: &&Row<'t>| {
            beside(row) >= 3 && !(row.items()).any(|(_, item)| item.hits.iter().any(is_headline))
        };
        let is_apart = confined >= 2 || (self.coverage > 0.99 && rows.iter().all(is_one_of_many));
        let is_single_page = pages == 1;
        let is_enough = match self.inside + self.outside {
            1 => is_single_page && most >= 3 && rows.iter().all(|row| row.items().count() == 1),
            _ => {
                is_apart
                    && self.inside >= 2
                    && (most >= 3 || (is_single_page && most == 2 && self.outside == 0))
            }
        };
        is_enough
            && self.coverage > 0.7
            && self.outside <= if rows.len() > 1 { 0 } else { self.inside - 1 }
    }

    /// Whether this splits the records of `outer`, which holds values that stand above these.
    fn refines(&self, outer: &Self, rows: &[&Row<'t>]) -> bool {
        // A value that follows the part in its own record is only by chance found above it too.
        let is_above = |((row, own), around): ((&&Row<'t>, Element<'t>), &Option<(usize, f64)>)| {
            row.items().all(|(_, item)| {
                let is_held =
                    |hit: &&Hit<'t>| outer.units.owner(hit) == around.map(|(unit, _)| unit);
                let first = item
                    .hits
                    .iter()
                    .filter(is_held)
                    .map(|hit| hit.element.id())
                    .min();
                first.is_none_or(|first| first <= own.id() + own.descendants().len())
            })
        };
        let is_enough = self.inside >= 2
            && (outer.seed.extent != Extent::Element || self.inside > self.outside);
        let is_sure = |unit: &&usize| self.likeness[**unit] > 0.8;
        let sure = self.members.iter().filter(is_sure).count();
        // A fixed stride may pair a subheading with its first row by chance.
        let margin = match outer.seed.starts {
            Starts::Every(_) => 1.0,
            _ => 1.3,
        };
        is_enough
            && self.placed.iter().all(Option::is_some)
            && self.outside > 0
            && self.coverage > 0.7
            && sure as f64 > margin * outer.members.len() as f64
            && rows
                .iter()
                .zip(self.copied())
                .zip(&outer.placed)
                .all(is_above)
    }
}

/// The layouts that fit the rows equally well, such as a card and the `<li>` around it. None says
/// that a page is one record. With an `extent`, the rows are known to be records among others.
pub(super) fn choose<'t>(
    pages: &'t Tree,
    rows: &[&Row<'t>],
    extent: Option<Extent>,
) -> Vec<Layout<'t>> {
    let seeds = seeds(rows)
        .into_iter()
        .filter(|seed| extent.is_none_or(|extent| extent == seed.extent));
    let mut layouts: Vec<Layout<'t>> = seeds.map(|seed| Layout::new(seed, pages, rows)).collect();
    let mut seen = HashSet::default();
    let is_plainly_list = extent.is_some() || rows.iter().any(|row| !seen.insert(row.page));
    let best = layouts
        .iter()
        .map(|layout| layout.coverage)
        .fold(0.0, f64::max);
    layouts.retain(|layout| {
        layout.coverage > 0.0
            && layout.coverage >= 0.7 * best
            && (is_plainly_list || layout.units.stretches.len() > rows.len())
    });
    let weigh = |layout: &mut Layout<'t>| {
        layout.weigh(rows);
        is_plainly_list || layout.is_list(rows, pages.roots().len())
    };
    let is_run = |layout: &Layout<'_>| layout.seed.extent != Extent::Element;
    layouts.retain_mut(|layout| is_run(layout) || weigh(layout));
    // Runs are slow to weigh, and most cannot beat an element that holds the rows as well.
    let to_beat = (layouts.iter())
        .filter(|layout| !is_run(layout) && layout.coverage >= best - 0.01)
        .map(Layout::merit)
        .fold(0.0, f64::max);
    layouts.retain_mut(|layout| {
        let most = layout.plainness() * SURE * layout.units.stretches.len() as f64;
        !is_run(layout) || (most >= to_beat && weigh(layout))
    });
    let best = layouts
        .iter()
        .map(|layout| layout.coverage)
        .fold(0.0, f64::max);
    let leader = |among: &dyn Fn(&Layout<'t>) -> bool| {
        let merits = layouts
            .iter()
            .enumerate()
            .filter(|(_, layout)| among(layout))
            .map(|(index, layout)| (index, layout.merit()));
        merits
            .reduce(|a, b| if b.1 > a.1 + 1e-9 { b } else { a })
            .map(|(index, _)| index)
    };
    let Some(outer) = leader(&|layout| layout.coverage >= best - 0.01) else {
        return Vec::new();
    };
    let chosen = leader(&|layout| {
        layout.seed.extent == Extent::Element && layout.refines(&layouts[outer], rows)
    })
    .unwrap_or(outer);
    let (extent, coverage, least) = (
        layouts[chosen].seed.extent,
        layouts[chosen].coverage,
        0.98 * layouts[chosen].merit(),
    );
    let chosen = layouts.swap_remove(chosen);
    let is_around = |layout: &Layout<'t>| {
        layout
            .copied()
            .zip(chosen.copied())
            .all(|(a, b)| a.contains(b) || b.contains(a))
    };
    layouts.retain(|layout| {
        layout.seed.extent == extent
            && (layout.coverage - coverage).abs() <= 0.01
            && layout.merit() >= least
            && is_around(layout)
    });
    layouts.insert(0, chosen);
    layouts.truncate(4);
    layouts
}
