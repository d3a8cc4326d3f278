//! Infers from a few copied values which other candidates on their page are values too.
//!
//! Candidates whose surroundings equal the copied values' are values. The others are judged in
//! groups that differ in the same way. A group that mostly fills holes in the records (names that
//! happen to be links) is taken; one that mostly crowds a value already there (fax numbers, job
//! titles, headings) is refused; the rest stay unknown, and the learner may match them or not.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    location::{Clue, Layout, Location},
    shape::Shape,
};
use crate::View;

/// A block with more children is a list, in which a value's position says nothing.
const MAX_COLUMNS: usize = 16;
/// A group in blocks unlike the copied values' needs this many members to be taken.
const MIN_GROUP: usize = 3;

/// One field on one page.
pub(super) struct Column<'a> {
    pub field: usize,
    pub view: View,
    pub shape: &'a Shape,
    pub copied: Vec<Location>,
    pub candidates: Vec<Location>,
    /// Further occurrences of the copied values.
    pub repeats: Vec<Location>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Value,
    Unknown,
    Refused,
}

/// How a candidate differs from the copied values.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Difference {
    /// Its slot, if that is none of theirs.
    slot: Option<u64>,
    look: bool,
    clues: [bool; Clue::ALL.len()],
}

impl Difference {
    fn has(&self, clue: Clue) -> bool {
        self.clues[clue as usize]
    }

    fn size(&self) -> usize {
        self.clues.iter().filter(|&&differs| differs).count() + usize::from(self.look)
    }
}

/// The values found so far, by where they start in the source: their column, block and line.
struct Sequence<'a> {
    layout: &'a Layout<'a>,
    columns: &'a [Column<'a>],
    values: BTreeMap<(usize, usize), Entry<'a>>,
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    column: usize,
    location: &'a Location,
    is_copied: bool,
}

/// The status of each candidate of each column.
pub(super) fn infer_values(layout: &Layout<'_>, columns: &[Column<'_>]) -> Vec<Vec<Status>> {
    // Neighbouring lines vary with missing values, so they are clues only where nothing else serves.
    let mut extra_clues = vec![0; columns.len()];
    loop {
        let mut sequence = Sequence {
            layout,
            columns,
            values: BTreeMap::new(),
        };
        let statuses = sequence.fill(&extra_clues);
        let ambiguous = (0..columns.len())
            .find(|&column| extra_clues[column] < 2 && sequence.is_ambiguous(column));
        match ambiguous {
            Some(column) => extra_clues[column] += 1,
            None => return statuses,
        }
    }
}

impl Column<'_> {
    /// The clues on which the copied values agree well enough, with the readings that they show.
    fn clues(&self, layout: &Layout<'_>, extra: usize) -> Vec<(Clue, BTreeSet<u64>)> {
        let nodes = &layout.tree.nodes;
        let in_row =
            |location: &Location| nodes[nodes[location.node].parent].children.len() <= MAX_COLUMNS;
        let count = self.copied.len();
        let readings = Clue::ALL.map(|clue| {
            (
                clue,
                self.copied
                    .iter()
                    .map(|location| location.clue(clue))
                    .collect::<BTreeSet<_>>(),
            )
        });
        let counts = |(clue, readings): &(Clue, BTreeSet<u64>)| match clue {
            Clue::Position if count == 1 => in_row(&self.copied[0]),
            Clue::Position => {
                readings.len() == 1 || (readings.len() < count && self.copied.iter().all(in_row))
            }
            Clue::Label => {
                self.copied.iter().all(|location| location.is_labelled)
                    || (count > 1 && readings.len() == 1)
            }
            Clue::Above => extra > 0,
            Clue::Below => extra > 1,
            _ => true,
        };
        readings.into_iter().filter(counts).collect()
    }

    /// The candidates' indices, by how they differ from the copied values.
    fn groups(&self, layout: &Layout<'_>, extra_clues: usize) -> BTreeMap<Difference, Vec<usize>> {
        let clues = self.clues(layout, extra_clues);
        let text = &layout.mapped(self.view).text;
        let mut groups: BTreeMap<Difference, Vec<usize>> = BTreeMap::new();
        for (index, location) in self.candidates.iter().enumerate() {
            let look = !self.shape.has_usual_look(&text[location.span.clone()]);
            let mut difference = Difference {
                look,
                ..Difference::default()
            };
            for (clue, readings) in &clues {
                difference.clues[*clue as usize] = !readings.contains(&location.clue(*clue));
            }
            difference.slot = difference
                .has(Clue::Slot)
                .then(|| location.clue(Clue::Slot));
            groups.entry(difference).or_default().push(index);
        }
        groups
    }

    /// Whether the copied values are words in running text, which nothing sets apart.
    fn is_prose(&self, layout: &Layout<'_>) -> bool {
        let mapped = layout.mapped(self.view);
        let is_in_sentence =
            |location: &Location| !location.follows_tag && location.opening(mapped) == " ";
        let is_labelled = self
            .clues(layout, 0)
            .iter()
            .any(|(clue, _)| *clue == Clue::Label);
        !self.shape.is_distinctive() && !is_labelled && self.copied.iter().any(is_in_sentence)
    }
}

impl<'a> Sequence<'a> {
    fn insert(&mut self, column: usize, location: &'a Location, is_copied: bool) {
        self.values.insert(
            (location.source.start, column),
            Entry {
                column,
                location,
                is_copied,
            },
        );
    }

    fn fill(&mut self, extra_clues: &[usize]) -> Vec<Vec<Status>> {
        let columns = self.columns;
        let mut statuses: Vec<_> = columns
            .iter()
            .map(|column| vec![Status::Unknown; column.candidates.len()])
            .collect();
        let mut pending = Vec::new();
        for (index, column) in columns.iter().enumerate() {
            column
                .copied
                .iter()
                .for_each(|location| self.insert(index, location, true));
            if !column.is_prose(self.layout) {
                let groups = column.groups(self.layout, extra_clues[index]).into_iter();
                pending.extend(groups.map(|(difference, members)| (index, difference, members)));
            }
        }
        // Values that their form gives away come first: they show where the holes are.
        pending.sort_by_key(|(column, difference, members)| {
            (
                difference.size() > 0,
                !columns[*column].shape.is_distinctive(),
                difference.size(),
                std::cmp::Reverse(members.len()),
            )
        });
        for _ in 0..2 {
            pending.retain(|(column, difference, members)| {
                let locations: Vec<&Location> = members
                    .iter()
                    .map(|&member| &columns[*column].candidates[member])
                    .collect();
                let status = self.judge(*column, difference, &locations);
                members
                    .iter()
                    .for_each(|&member| statuses[*column][member] = status);
                if status == Status::Value {
                    locations
                        .into_iter()
                        .for_each(|location| self.insert(*column, location, false));
                }
                status != Status::Value
            });
        }
        statuses
    }

    /// The values before a location and those after it, nearest first.
    fn around(&self, column: usize, location: &Location) -> [Vec<Entry<'a>>; 2] {
        let (key, reach) = ((location.source.start, column), self.columns.len() + 1);
        let before = self.values.range(..key).rev();
        let after = self.values.range((key.0, key.1 + 1)..);
        [
            before.take(reach).map(|(_, entry)| *entry).collect(),
            after.take(reach).map(|(_, entry)| *entry).collect(),
        ]
    }

    /// The value of its own field with which a location would share a record.
    fn rival(
        &self,
        column: usize,
        location: &Location,
        has_other_label: bool,
    ) -> Option<Entry<'a>> {
        let sides = self.around(column, location);
        let mut neighbours = sides
            .iter()
            .filter_map(|side| side.first())
            .filter(|entry| entry.column == column);
        if self.columns.len() > 1 {
            return neighbours.max_by_key(|entry| entry.is_copied).copied();
        }
        // With no other field to part them, two values share a record if they share a smaller
        // block than values usually do.
        let tree = &self.layout.tree;
        let shared = |a: &Location, b: &Location| tree.nodes[tree.common(a.node, b.node)].depth;
        let usual = |entry: &Entry<'_>| {
            self.around(column, entry.location)
                .iter()
                .filter_map(|side| side.first())
                .map(|next| shared(entry.location, next.location))
                .max()
        };
        let is_next_line = |entry: &Entry<'_>| {
            let text = &self.layout.mapped(self.columns[column].view).text;
            let between = text
                .get(entry.location.line.end..location.line.start)
                .unwrap_or_default();
            entry.location.span.start < location.span.start && between.len() < 20
        };
        neighbours
            .find(|entry| {
                usual(entry).is_some_and(|usual| shared(location, entry.location) > usual)
                    || (has_other_label && is_next_line(entry))
            })
            .copied()
    }

    /// Whether some other field comes both before and after the location with no value of its own
    /// field between, so that a record there lacks one.
    fn fills_hole(&self, column: usize, location: &Location) -> bool {
        let [before, after] = self.around(column, location).map(|side| {
            side.iter()
                .map(|entry| entry.column)
                .take_while(|&other| other != column)
                .collect::<Vec<_>>()
        });
        before.iter().any(|other| after.contains(other))
    }

    fn judge(&self, column: usize, difference: &Difference, locations: &[&Location]) -> Status {
        if difference.size() == 0 {
            return Status::Value;
        }
        let Column { shape, copied, .. } = &self.columns[column];
        let has_other_label =
            difference.has(Clue::Label) && copied.iter().all(|location| location.is_labelled);
        let rivals: Vec<_> = locations
            .iter()
            .filter_map(|location| self.rival(column, location, has_other_label))
            .collect();
        let crowds = 2 * rivals.len() > locations.len();
        // The user saw these beside the values that they copied, and passed them over.
        let passed_over = rivals.iter().filter(|rival| rival.is_copied).count();
        let was_passed_over = passed_over >= 2
            && 2 * passed_over >= copied.len()
            && (crowds || !shape.is_distinctive());
        let is_elsewhere = difference.slot.is_some();
        let is_stray = is_elsewhere && locations.len() < MIN_GROUP;

        if shape.is_distinctive() {
            let is_other_thing = has_other_label || (locations.len() >= MIN_GROUP && !is_elsewhere);
            return match () {
                () if was_passed_over || (crowds && is_other_thing) => Status::Refused,
                () if crowds || is_stray || has_other_label => Status::Unknown,
                () if is_elsewhere && self.columns.len() == 1 => Status::Unknown,
                () => Status::Value,
            };
        }
        let holes = locations
            .iter()
            .filter(|location| self.fills_hole(column, location))
            .count();
        let is_alone = self.columns.len() == 1;
        let is_same_sort = !is_elsewhere
            && !has_other_label
            && !difference.has(Clue::Tag)
            && !difference.has(Clue::Attributes);
        match () {
            () if was_passed_over => Status::Refused,
            () if 2 * holes > locations.len() && !is_stray => Status::Value,
            () if 2 * holes > locations.len() => Status::Unknown,
            () if crowds && is_alone => Status::Refused,
            () if crowds && difference.has(Clue::Position) && locations.len() >= MIN_GROUP => {
                Status::Refused
            }
            () if is_same_sort || (!crowds && !is_elsewhere) => Status::Unknown,
            () => Status::Refused,
        }
    }

    /// Whether most copied values ended up beside another value of their field, so that the clues
    /// fail to tell the field from some other line of a record.
    fn is_ambiguous(&self, column: usize) -> bool {
        let copied = &self.columns[column].copied;
        let crowded = copied.iter().filter(|location| {
            self.rival(column, location, false)
                .is_some_and(|rival| !rival.is_copied)
        });
        self.columns.len() > 1 && 2 * crowded.count() > copied.len()
    }
}
