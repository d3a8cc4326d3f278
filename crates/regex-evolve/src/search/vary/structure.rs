//! Edits of several items at once.

use super::{Editor, Evidence};
use crate::pattern::node::Count;
use crate::search::item::{Atom, Item};
use crate::search::part::Parts;
use crate::search::window::Window;

impl Editor<'_> {
    pub(super) fn delete(&mut self, parts: &mut Parts) -> Option<()> {
        let (items, index) = self.site(parts)?;
        if let Atom::Group(branches) = &mut items[index].atom
            && branches.len() > 1
            && self.chance(0.8)
        {
            branches.remove(self.below(branches.len()));
        } else if self.chance(0.15) {
            items.drain(..=index);
        } else {
            items.drain(self.stretch(index, items.len()));
        }
        Some(())
    }

    /// Replaces some items with a new description of what they took in one right match.
    pub(super) fn redescribe(&mut self, parts: &mut Parts, evidence: &Evidence<'_>) -> Option<()> {
        let part = self.part();
        let items = &mut parts[part as usize];
        let index = self.index(items.len())?;
        let range = self.stretch(index, items.len());
        let found = self.pick(&evidence.right)?;
        let taken =
            Window::new(self.task.text(), &found.value, part)?.taken(items, range.clone())?;
        let optional = items[range.clone()].iter().all(|item| item.count.min == 0);
        let new = Item::group(
            self.describe(taken, part),
            if optional {
                Count::OPTIONAL
            } else {
                Count::ONCE
            },
        );
        items.splice(range, [new]);
        *items = crate::search::item::tidy(std::mem::take(items));
        self.recover(parts, evidence);
        Some(())
    }

    /// Replaces neighbours, or a group, with a run of all that they match.
    pub(super) fn merge_items(&mut self, parts: &mut Parts) -> Option<()> {
        let (items, index) = self.site(parts)?;
        let mut range = self.stretch(index, items.len());
        if !matches!(items[index].atom, Atom::Group(_)) {
            range.end = items.len().min(range.end + 1);
        }
        let merged = &items[range.clone()];
        let members = self.members(merged);
        let set = if self.chance(0.2) {
            self.common_class().union(&members)
        } else {
            self.round_up(&members)
        };
        let count = if merged.iter().all(|item| item.count.min == 0) {
            Count::STAR
        } else {
            Count::PLUS
        };
        items.splice(range, [Item::class(set, count)]);
        Some(())
    }

    /// Makes some items optional or repeated, or rearranges a group.
    pub(super) fn regroup(&mut self, parts: &mut Parts) -> Option<()> {
        let (items, index) = self.site(parts)?;
        let choice = self.below(6);
        let has_next = index + 1 < items.len();
        if let Atom::Group(branches) = &mut items[index].atom {
            let branch = self.below(branches.len());
            match choice {
                0 if branches.len() > 1 => branches.swap(0, branch),
                1 if branches.len() > 1 => {
                    // Nested, two alternatives have their shared ends factored out.
                    let first = branches.remove(branch);
                    let other = self.below(branches.len());
                    let second = std::mem::take(&mut branches[other]);
                    branches[other] = vec![Item::either(first, second)];
                }
                2 if has_next => move_into_group(items, index, index + 1),
                3 if index > 0 => move_into_group(items, index, index - 1),
                _ => {
                    let mut inner = branches.swap_remove(branch);
                    if items[index].count.min == 0 && choice == 4 {
                        inner.iter_mut().for_each(|item| item.count.min = 0);
                    }
                    items.splice(index..=index, inner);
                }
            }
            return Some(());
        }
        let width = 2 + self.below(2);
        let unit = items.get(index..index + width)?.to_vec();
        let copies = items[index..]
            .chunks(width)
            .take_while(|chunk| *chunk == unit)
            .count();
        let exact = Count::between(copies as u32, copies as u32);
        let count = self.weighted(&[
            (3, Count::OPTIONAL),
            (1, Count::PLUS),
            (1, Count::STAR),
            (4 * (copies as u32 - 1), exact),
        ]);
        items.splice(index..index + copies * width, [Item::group(unit, count)]);
        Some(())
    }
}

/// Moves the item next to a group into each of its alternatives.
fn move_into_group(items: &mut Vec<Item>, group: usize, neighbour: usize) {
    let moved = items[neighbour].clone();
    if let Atom::Group(branches) = &mut items[group].atom {
        for branch in branches {
            branch.insert(
                if neighbour < group { 0 } else { branch.len() },
                moved.clone(),
            );
        }
    }
    items.remove(neighbour);
}
