//! Spreads a few copied values over a page: decides which candidates are values too.
//!
//! Candidates whose surroundings equal the copied values' are values. The others are judged in
//! groups that differ in the same way. A group that mostly fills holes in the records (names that
//! happen to be links) is taken; one that mostly crowds a value already there (fax numbers, job
//! titles, headings) is refused; the rest stay unknown, and the learner may match them or not.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    shape::Shape,
    spot::{Clue, Layout, Spot},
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
    pub copied: Vec<Spot>,
    pub candidates: Vec<Spot>,
    /// Further occurrences of the copied values.
    pub repeats: Vec<Spot>,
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
    spot: &'a Spot,
    is_copied: bool,
}

/// The status of each candidate of each column.
pub(super) fn spread(layout: &Layout<'_>, columns: &[Column<'_>]) -> Vec<Vec<Status>> {
    // Neighbouring lines vary with missing values, so they are clues only where nothing else serves.
    let mut extra_clues = vec![0; columns.len()];
    loop {
        let mut sequence = Sequence {
            layout,
            columns,
            values: BTreeMap::new(),
        };
        let statuses = sequence.fill(&extra_clues);
        let muddled = (0..columns.len())
            .find(|&column| extra_clues[column] < 2 && sequence.is_muddled(column));
        match muddled {
            Some(column) => extra_clues[column] += 1,
            None => return statuses,
        }
    }
}

impl Column<'_> {
    /// The clues on which the copied values agree well enough, with the readings that they show.
    fn clues(&self, layout: &Layout<'_>, extra: usize) -> Vec<(Clue, BTreeSet<u64>)> {
        let nodes = &layout.tree.nodes;
        let in_row = |spot: &Spot| nodes[nodes[spot.node].parent].children.len() <= MAX_COLUMNS;
        let count = self.copied.len();
        let readings = Clue::ALL.map(|clue| {
            (
                clue,
                self.copied
                    .iter()
                    .map(|spot| spot.clue(clue))
                    .collect::<BTreeSet<_>>(),
            )
        });
        let counts = |(clue, readings): &(Clue, BTreeSet<u64>)| match clue {
            Clue::Position if count == 1 => in_row(&self.copied[0]),
            Clue::Position => {
                readings.len() == 1 || (readings.len() < count && self.copied.iter().all(in_row))
            }
            Clue::Label => {
                self.copied.iter().all(|spot| spot.is_labelled)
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
        let text = &layout.sheet(self.view).text;
        let mut groups: BTreeMap<Difference, Vec<usize>> = BTreeMap::new();
        for (index, spot) in self.candidates.iter().enumerate() {
            let look = !self.shape.has_usual_look(&text[spot.span.clone()]);
            let mut difference = Difference {
                look,
                ..Difference::default()
            };
            for (clue, readings) in &clues {
                difference.clues[*clue as usize] = !readings.contains(&spot.clue(*clue));
            }
            difference.slot = difference.has(Clue::Slot).then(|| spot.clue(Clue::Slot));
            groups.entry(difference).or_default().push(index);
        }
        groups
    }

    /// Whether the copied values are words in running text, which nothing sets apart.
    fn is_prose(&self, layout: &Layout<'_>) -> bool {
        let sheet = layout.sheet(self.view);
        let is_adrift = |spot: &Spot| !spot.follows_tag && spot.opening(sheet) == " ";
        let is_labelled = self
            .clues(layout, 0)
            .iter()
            .any(|(clue, _)| *clue == Clue::Label);
        !self.shape.is_telling() && !is_labelled && self.copied.iter().any(is_adrift)
    }
}

impl<'a> Sequence<'a> {
    fn insert(&mut self, column: usize, spot: &'a Spot, is_copied: bool) {
        self.values.insert(
            (spot.source.start, column),
            Entry {
                column,
                spot,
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
                .for_each(|spot| self.insert(index, spot, true));
            if !column.is_prose(self.layout) {
                let groups = column.groups(self.layout, extra_clues[index]).into_iter();
                pending.extend(groups.map(|(difference, members)| (index, difference, members)));
            }
        }
        // Values that their form gives away come first: they show where the holes are.
        pending.sort_by_key(|(column, difference, members)| {
            (
                difference.size() > 0,
                !columns[*column].shape.is_telling(),
                difference.size(),
                std::cmp::Reverse(members.len()),
            )
        });
        for _ in 0..2 {
            pending.retain(|(column, difference, members)| {
                let spots: Vec<&Spot> = members
                    .iter()
                    .map(|&member| &columns[*column].candidates[member])
                    .collect();
                let status = self.judge(*column, difference, &spots);
                members
                    .iter()
                    .for_each(|&member| statuses[*column][member] = status);
                if status == Status::Value {
                    spots
                        .into_iter()
                        .for_each(|spot| self.insert(*column, spot, false));
                }
                status != Status::Value
            });
        }
        statuses
    }

    /// The values before a spot and those after it, nearest first.
    fn around(&self, column: usize, spot: &Spot) -> [Vec<Entry<'a>>; 2] {
        let (key, reach) = ((spot.source.start, column), self.columns.len() + 1);
        let before = self.values.range(..key).rev();
        let after = self.values.range((key.0, key.1 + 1)..);
        [
            before.take(reach).map(|(_, entry)| *entry).collect(),
            after.take(reach).map(|(_, entry)| *entry).collect(),
        ]
    }

    /// The value of its own field with which a spot would share a record.
    fn rival(&self, column: usize, spot: &Spot, has_other_label: bool) -> Option<Entry<'a>> {
        let sides = self.around(column, spot);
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
        let shared = |a: &Spot, b: &Spot| tree.nodes[tree.common(a.node, b.node)].depth;
        let usual = |entry: &Entry<'_>| {
            self.around(column, entry.spot)
                .iter()
                .filter_map(|side| side.first())
                .map(|next| shared(entry.spot, next.spot))
                .max()
        };
        let is_next_line = |entry: &Entry<'_>| {
            let text = &self.layout.sheet(self.columns[column].view).text;
            let between = text
                .get(entry.spot.line.end..spot.line.start)
                .unwrap_or_default();
            entry.spot.span.start < spot.span.start && between.len() < 20
        };
        neighbours
            .find(|entry| {
                usual(entry).is_some_and(|usual| shared(spot, entry.spot) > usual)
                    || (has_other_label && is_next_line(entry))
            })
            .copied()
    }

    /// Whether some other field comes both before and after the spot with no value of its own
    /// field between, so that a record there lacks one.
    fn fills_hole(&self, column: usize, spot: &Spot) -> bool {
        let [before, after] = self.around(column, spot).map(|side| {
            side.iter()
                .map(|entry| entry.column)
                .take_while(|&other| other != column)
                .collect::<Vec<_>>()
        });
        before.iter().any(|other| after.contains(other))
    }

    fn judge(&self, column: usize, difference: &Difference, spots: &[&Spot]) -> Status {
        if difference.size() == 0 {
            return Status::Value;
        }
        let Column { shape, copied, .. } = &self.columns[column];
        let has_other_label =
            difference.has(Clue::Label) && copied.iter().all(|spot| spot.is_labelled);
        let rivals: Vec<_> = spots
            .iter()
            .filter_map(|spot| self.rival(column, spot, has_other_label))
            .collect();
        let crowds = 2 * rivals.len() > spots.len();
        // The user saw these beside the values that they copied, and passed them over.
        let passed_over = rivals.iter().filter(|rival| rival.is_copied).count();
        let was_passed_over =
            passed_over >= 2 && 2 * passed_over >= copied.len() && (crowds || !shape.is_telling());
        let is_elsewhere = difference.slot.is_some();
        let is_stray = is_elsewhere && spots.len() < MIN_GROUP;

        if shape.is_telling() {
            let is_other_thing = has_other_label || (spots.len() >= MIN_GROUP && !is_elsewhere);
            return match () {
                () if was_passed_over || (crowds && is_other_thing) => Status::Refused,
                () if crowds || is_stray || has_other_label => Status::Unknown,
                () if is_elsewhere && self.columns.len() == 1 => Status::Unknown,
                () => Status::Value,
            };
        }
        let holes = spots
            .iter()
            .filter(|spot| self.fills_hole(column, spot))
            .count();
        let is_alone = self.columns.len() == 1;
        let is_same_sort = !is_elsewhere
            && !has_other_label
            && !difference.has(Clue::Tag)
            && !difference.has(Clue::Attributes);
        match () {
            () if was_passed_over => Status::Refused,
            () if 2 * holes > spots.len() && !is_stray => Status::Value,
            () if 2 * holes > spots.len() => Status::Unknown,
            () if crowds && is_alone => Status::Refused,
            () if crowds && difference.has(Clue::Position) && spots.len() >= MIN_GROUP => {
                Status::Refused
            }
            () if is_same_sort || (!crowds && !is_elsewhere) => Status::Unknown,
            () => Status::Refused,
        }
    }

    /// Whether most copied values ended up beside another value of their field, so that the clues
    /// fail to tell the field from some other line of a record.
    fn is_muddled(&self, column: usize) -> bool {
        let copied = &self.columns[column].copied;
        let crowded = copied.iter().filter(|spot| {
            self.rival(column, spot, false)
                .is_some_and(|rival| !rival.is_copied)
        });
        self.columns.len() > 1 && 2 * crowded.count() > copied.len()
    }
}
