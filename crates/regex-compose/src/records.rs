//! Groups a document's values into records.
//!
//! One field is the *key*, which opens a record. A block with several keys is a *list*, and each
//! largest block that is no list is a *piece*: a table row, a card, or just one line. A record is a
//! piece together with the following pieces that continue it, as a `dd` continues a `dt`.

use std::collections::{HashMap, HashSet};

use crate::{
    Document, Value, nesting,
    tree::{Placed, Tree},
};

/// A page about one thing may repeat a field this often, as with a phone and a fax number.
const MOST_REPEATS: usize = 3;
/// With this many records, a page shows where its values usually stand.
const ENOUGH_RECORDS: usize = 3;

/// Each record's values, at most one per field, in the order of the fields.
pub(crate) fn group<'v>(
    document: &Document<'_>,
    values: &'v [Value],
    fields: usize,
) -> Vec<Vec<&'v Value>> {
    match values {
        [] => return Vec::new(),
        // Values come field by field, so this is a single field.
        [first, ..] if first.field == values[values.len() - 1].field => {
            let mut records: Vec<_> = values.iter().map(|value| vec![value]).collect();
            records.dedup_by_key(|record| &record[0].text);
            return records;
        }
        _ => {}
    }
    let tree = nesting::flattened(document, values);
    let mut placed = tree.place(document, values);
    // A link often holds its address twice.
    placed.dedup_by_key(|at| (at.value.field, &at.value.text));
    let page = Page {
        tree: &tree,
        placed: &placed,
        fields,
    };
    let records = if page.is_list() {
        page.split()
    } else {
        vec![&placed[..]]
    };
    let firsts = |record: &[Placed<'v>]| {
        let mut members: Vec<_> = record.iter().map(|at| at.value).collect();
        members.sort_by_key(|value| value.field);
        members.dedup_by_key(|value| value.field);
        members
    };
    records.into_iter().map(firsts).collect()
}

struct Page<'a, 'v> {
    tree: &'a Tree,
    placed: &'a [Placed<'v>],
    fields: usize,
}

/// The values of one child of a list, or one value that stands between its children.
struct Piece<'a, 'v> {
    list: usize,
    child: Option<usize>,
    /// How many of the list's children have started.
    started: usize,
    values: &'a [Placed<'v>],
}

fn has(values: &[Placed<'_>], field: usize) -> bool {
    values.iter().any(|at| at.value.field == field)
}

fn is_mixed(values: &[Placed<'_>]) -> bool {
    values
        .windows(2)
        .any(|pair| pair[0].value.field != pair[1].value.field)
}

impl<'a, 'v> Page<'a, 'v> {
    /// A field at a kind of place.
    fn slot(&self, at: &Placed<'_>) -> (usize, u64) {
        (at.value.field, self.tree.nodes[at.node].slot)
    }

    fn slot_counts(&self) -> HashMap<(usize, u64), usize> {
        let mut counts = HashMap::new();
        for at in self.placed {
            *counts.entry(self.slot(at)).or_default() += 1;
        }
        counts
    }

    fn is_list(&self) -> bool {
        let mut counts = vec![0; self.fields];
        let mut seen = HashMap::new();
        self.placed.iter().enumerate().any(|(index, at)| {
            let field = at.value.field;
            counts[field] += 1;
            let returns = seen
                .insert(self.slot(at), index)
                .is_some_and(|last| field == 0 || is_mixed(&self.placed[last..=index]));
            returns || counts[field] > MOST_REPEATS
        })
    }

    /// Of the common fields, the one that follows the widest breaks between blocks, or else the one
    /// that comes first.
    fn key(&self) -> usize {
        let mut breaks = vec![Vec::new(); self.fields];
        breaks[self.placed[0].value.field].push(0);
        let shared_depth = |pair: &[Placed<'_>]| {
            self.tree.nodes[self.tree.common(pair[0].node, pair[1].node)].depth
        };
        for pair in self.placed.windows(2) {
            breaks[pair[1].value.field].push(shared_depth(pair));
        }
        let most = breaks.iter().map(Vec::len).max().unwrap_or(0);
        let slots = self.slot_counts();
        let candidates = breaks
            .iter_mut()
            .enumerate()
            .filter(|(_, depths)| 2 * depths.len() > most);
        let ranked = candidates.map(|(field, depths)| {
            depths.sort_unstable();
            let depth = depths[depths.len() / 2];
            // A number in the page's header is parted from the next value by a wider break.
            let is_in_list = |pair: &[Placed<'_>]| {
                pair[0].value.field == field
                    && 4 * slots[&self.slot(&pair[0])] > depths.len()
                    && shared_depth(pair) >= depth
            };
            let first = self.placed.windows(2).position(is_in_list);
            (depth, first.unwrap_or(usize::MAX), field)
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_unstable();
        let Some(&(depth, _, first)) = ranked.first() else {
            return 0;
        };
        // If a value is lost at one end of the list, order does not say at which. The wrapper's does.
        let is_lost = |&(own_depth, _, field): &(usize, usize, usize)| {
            own_depth == depth
                && field < first
                && breaks[field].len() == most
                && self.is_flanked(field)
        };
        ranked
            .into_iter()
            .find(is_lost)
            .map_or(first, |(.., field)| field)
    }

    /// Whether the list has a value of one field both before the first of `field` and after the last.
    fn is_flanked(&self, field: usize) -> bool {
        let (slots, total) = (self.slot_counts(), self.placed.len());
        let listed = self
            .placed
            .iter()
            .filter(|at| 4 * self.fields * slots[&self.slot(at)] > total);
        let fields = listed.map(|at| at.value.field);
        let before: HashSet<usize> = fields.clone().take_while(|&other| other != field).collect();
        fields
            .rev()
            .take_while(|&other| other != field)
            .any(|other| before.contains(&other))
    }

    fn pieces(&self, key: usize) -> Vec<Piece<'a, 'v>> {
        let nodes = &self.tree.nodes;
        let (mut keys, mut others) = (vec![0; nodes.len()], vec![0; nodes.len()]);
        for at in self.placed {
            *if at.value.field == key {
                &mut keys[at.node]
            } else {
                &mut others[at.node]
            } += 1;
        }
        for (index, node) in nodes.iter().enumerate().skip(1).rev() {
            keys[node.parent] += keys[index];
            others[node.parent] += others[index];
        }
        // A short list may have a single key. Its items are known from the longer lists.
        let items: HashSet<u64> = (1..nodes.len())
            .filter(|&index| keys[index] == 1 && others[index] > 0 && keys[nodes[index].parent] > 1)
            .map(|index| nodes[index].path)
            .collect();
        let mut is_list = vec![false; nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev() {
            let is_item = |&&child: &&usize| {
                keys[child] + others[child] > 0 && items.contains(&nodes[child].path)
            };
            is_list[index] |= keys[index] > 1 || node.children.iter().filter(is_item).count() > 1;
            is_list[node.parent] |= is_list[index];
        }
        let mut tops = vec![None; nodes.len()];
        for (index, node) in nodes
            .iter()
            .enumerate()
            .filter(|&(index, _)| !is_list[index])
        {
            tops[index] = tops[node.parent].or(Some(index));
        }
        let together =
            |a: &Placed<'_>, b: &Placed<'_>| tops[a.node].is_some() && tops[a.node] == tops[b.node];
        let piece = |values: &'a [Placed<'v>]| {
            let child = tops[values[0].node];
            let (list, started) = child.map_or((values[0].node, values[0].gap), |child| {
                (nodes[child].parent, nodes[child].position + 1)
            });
            Piece {
                list,
                child,
                started,
                values,
            }
        };
        self.placed.chunk_by(together).map(piece).collect()
    }

    /// The positions of the children that head the records of a list, as each `dt` does, whether
    /// or not they hold a value. They are of one kind, which comes once per record.
    fn headings(&self, pieces: &[&Piece<'_, '_>], key: usize) -> Vec<usize> {
        let nodes = &self.tree.nodes;
        let mut kinds: HashMap<u64, Vec<usize>> = HashMap::new();
        for (position, &child) in nodes[pieces[0].list].children.iter().enumerate() {
            kinds
                .entry(nodes[child].block.kind)
                .or_default()
                .push(position);
        }
        let keyed = pieces.iter().filter(|piece| has(piece.values, key)).count();
        let fits = |positions: &Vec<usize>| {
            let section =
                |piece: &Piece<'_, '_>| positions.partition_point(|&at| at < piece.started);
            let (mut mixed, mut crowded, mut sections) = (0, 0, 0);
            for members in pieces.chunk_by(|a, b| section(a) == section(b)) {
                sections += 1;
                mixed += usize::from(members.len() > 1);
                crowded += usize::from(
                    members
                        .iter()
                        .filter(|piece| has(piece.values, key))
                        .count()
                        > 1,
                );
            }
            2 * mixed > sections && 20 * crowded <= sections
        };
        let holds_key = |kind: u64| {
            let of_kind = |piece: &&&Piece<'_, '_>| {
                has(piece.values, key)
                    && piece
                        .child
                        .is_some_and(|child| nodes[child].block.kind == kind)
            };
            2 * pieces.iter().filter(of_kind).count() > keyed
        };
        let frequent = |positions: &Vec<usize>| positions.len() >= keyed.max(2);
        let fitting = kinds
            .into_iter()
            .filter(|(_, positions)| frequent(positions) && fits(positions));
        let best = fitting.min_by_key(|(kind, positions)| (!holds_key(*kind), positions[0]));
        best.map(|(_, positions)| positions).unwrap_or_default()
    }

    fn split(&self) -> Vec<&'a [Placed<'v>]> {
        let key = self.key();
        let pieces = self.pieces(key);
        let mut lists: HashMap<usize, Vec<&Piece<'_, '_>>> = HashMap::new();
        // Above zero if a field usually shares its piece with the key: then a piece that has it
        // without a key is a record whose key is missing.
        let mut with_key = vec![0_isize; self.fields];
        for piece in &pieces {
            lists.entry(piece.list).or_default().push(piece);
            let vote = if has(piece.values, key) { 1 } else { -1 };
            piece
                .values
                .iter()
                .for_each(|at| with_key[at.value.field] += vote);
        }
        let headings: HashMap<usize, Vec<usize>> = lists
            .iter()
            .map(|(&list, pieces)| (list, self.headings(pieces, key)))
            .collect();
        let slots = self.slot_counts();
        let is_long = self
            .placed
            .iter()
            .filter(|at| at.value.field == key)
            .count()
            > 3 * ENOUGH_RECORDS;

        let continues = |present: &[bool], last: &Piece<'_, '_>, next: &Piece<'_, '_>| {
            let first = &next.values[0];
            if last.list != next.list || (is_long && slots[&self.slot(first)] == 1) {
                return false;
            }
            let heads = &headings[&next.list];
            let section = |piece: &Piece<'_, '_>| heads.partition_point(|&at| at < piece.started);
            if !heads.is_empty() {
                return section(last) == section(next) && !(present[key] && has(next.values, key));
            }
            let field = first.value.field;
            let returns = present[field] && last.values[last.values.len() - 1].value.field != field;
            !has(next.values, key) && with_key[field] <= 0 && !returns
        };
        let mut records = Vec::new();
        let mut present = vec![false; self.fields];
        let (mut start, mut end) = (0, 0);
        for (index, piece) in pieces.iter().enumerate() {
            end += piece.values.len();
            piece
                .values
                .iter()
                .for_each(|at| present[at.value.field] = true);
            if !pieces
                .get(index + 1)
                .is_some_and(|next| continues(&present, piece, next))
            {
                records.push(&self.placed[start..end]);
                present.fill(false);
                start = end;
            }
        }
        self.drop_strays(&mut records, key);
        records
    }

    /// Drops the fragments that stand where no full record has a value: menus, headers, footers.
    fn drop_strays(&self, records: &mut Vec<&[Placed<'_>]>, key: usize) {
        let full = || {
            records
                .iter()
                .filter(|record| has(record, key) && is_mixed(record))
        };
        if full().count() >= ENOUGH_RECORDS {
            let usual: HashSet<_> = full()
                .flat_map(|record| record.iter().map(|at| self.slot(at)))
                .collect();
            records.retain(|record| record.iter().any(|at| usual.contains(&self.slot(at))));
        }
    }
}
