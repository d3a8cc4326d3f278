//! Edits of one class or word, and of how often it repeats.

use super::describe::either_case;
use super::{Editor, Evidence};
use crate::Span;
use crate::pattern::charset::{CharSet, SPACE, WORD};
use crate::pattern::node::{Anchor, Count};
use crate::search::item::{Atom, Item};
use crate::search::part::{Part, Parts};
use crate::search::token;
use crate::search::window::Window;

const MAX_SPELLED: usize = 3;

impl Editor<'_> {
    /// A class of all that the items can match, with words standing for their kinds of letters.
    pub(super) fn members(&self, items: &[Item]) -> CharSet {
        items
            .iter()
            .fold(CharSet::of_ascii(0), |all, item| match &item.atom {
                Atom::Class(set) => all.union(set),
                Atom::Word { text, .. } => all.union(&self.task.kin(text.chars())),
                Atom::Anchor(_) => all,
                Atom::Group(branches) => branches
                    .iter()
                    .fold(all, |all, branch| all.union(&self.members(branch))),
                Atom::Given(items) | Atom::Shape(items) => all.union(&self.members(items)),
            })
    }

    pub(super) fn recount(&mut self, parts: &mut Parts) -> Option<()> {
        let (items, index) = self.site(parts)?;
        let item = &mut items[index];
        let old = item.count;
        let small = 2 + self.below(3) as u32;
        let repeats = if item.set().is_some() { 4 } else { 1 };
        item.count = self.weighted(&[
            (4, Count::ONCE),
            (4, Count::OPTIONAL),
            (repeats, Count::PLUS),
            (repeats, Count::STAR),
            (
                2,
                Count {
                    lazy: !old.lazy,
                    ..old
                },
            ),
            (1, Count::between(small, small)),
            (1, Count::between(small, Count::UNBOUNDED)),
            (1, Count::between(old.min.min(small), small)),
        ]);
        (item.count != old).then_some(())
    }

    pub(super) fn reclass(&mut self, parts: &mut Parts) -> Option<()> {
        let (items, index) = self.site(parts)?;
        let count = items[index].count;
        let set = match &items[index].atom {
            Atom::Class(set) => set,
            Atom::Word { text, .. } => {
                let letters: Vec<char> = text.chars().collect();
                let kept = 1 + self.below(letters.len().min(3));
                let spelled = match self.below(8) {
                    0 => letters[..kept]
                        .iter()
                        .copied()
                        .map(Item::character)
                        .collect(),
                    1 => letters[letters.len() - kept..]
                        .iter()
                        .copied()
                        .map(Item::character)
                        .collect(),
                    _ => self.word_shape(text),
                };
                items[index] = Item::group(spelled, count);
                return Some(());
            }
            Atom::Shape(inner) => {
                items[index] = Item::group(inner.to_vec(), count);
                return Some(());
            }
            _ => return None,
        };
        let new = match (self.below(10), set.as_single()) {
            (0..4, Some(letter)) if letter.is_alphabetic() => either_case(letter).set()?.clone(),
            (0..3, None) => self.pick(&self.task.with_one_less(set))?.clone(),
            (3 | 4, _) => self.round_up(
                &set.union(
                    &self
                        .task
                        .kin(CharSet::of_ascii(set.ascii() & WORD).ascii_members()),
                ),
            ),
            (5, _) if set.ascii() & SPACE != 0 => set.union(&self.task.blanks()),
            (5, _) => set.union(&self.common_class()),
            (6, None) => {
                let span = self.any_span();
                self.run_class(span.clone())
            }
            _ => self.common_class(),
        };
        let changed = *set != new && !new.is_empty();
        changed.then(|| items[index].atom = Atom::Class(new))
    }

    /// Takes out of a class a character that a wrong match ran over, or that ends a marked span.
    pub(super) fn exclude(&mut self, parts: &mut Parts, evidence: &Evidence<'_>) -> Option<()> {
        let text = self.task.text();
        let position = match self.pick(&evidence.wrong) {
            Some(found) if self.chance(0.7) => {
                let marked = self.task.corpus.marked();
                match marked.get(marked.partition_point(|span| span.end <= found.value.start)) {
                    Some(span) if span.end < found.value.end && self.chance(0.7) => span.end,
                    _ => found.whole.start + self.below(found.whole.len()),
                }
            }
            _ => self.any_span().end,
        };
        let character = text[position]?;
        let (items, index) = self.site(parts)?;
        let set = items[index]
            .set()
            .filter(|set| set.contains(character) && set.as_single().is_none())?;
        let unwanted = match character {
            ' ' if self.chance(0.7) => CharSet::of_ascii(SPACE),
            '\n' => CharSet::single('\n'),
            _ => token::kin(character),
        };
        items[index].atom = Atom::Class(set.complement().union(&unwanted).complement());
        Some(())
    }

    /// Narrows a class, or its count, to what it took in some right matches.
    pub(super) fn fit_class(&mut self, parts: &mut Parts, evidence: &Evidence<'_>) -> Option<()> {
        let part = self.part();
        let items = &mut parts[part as usize];
        let index = self.index(items.len())?;
        items[index].set().filter(|set| set.as_single().is_none())?;
        let text = self.task.text();
        let taken = self.taken(items, index, part, evidence);
        let lengths = taken.iter().map(|range| range.len() as u32);
        let (min, max) = (lengths.clone().min()?, lengths.max()?);
        let characters = taken
            .iter()
            .flat_map(|range| token::characters(text, range.clone()));
        let item = &mut items[index];
        match self.below(6) {
            0 => item.count = Count::between(min, Count::UNBOUNDED),
            1 | 2 => item.count = Count::between(min, max),
            3 if max <= 2 => {
                let exact = characters.fold(CharSet::of_ascii(0), |set, member| {
                    set.union(&CharSet::single(member))
                });
                item.atom = Atom::Class(exact);
            }
            _ => item.atom = Atom::Class(self.round_up(&self.task.kin(characters))),
        }
        Some(())
    }

    /// Spells out the few characters that a run starts or ends with, as `\d[05]` does for minutes.
    pub(super) fn spell_end(&mut self, parts: &mut Parts, evidence: &Evidence<'_>) -> Option<()> {
        let part = self.part();
        let items = &mut parts[part as usize];
        let index = self.index(items.len())?;
        items[index].set().filter(|set| set.as_single().is_none())?;
        let (text, at_start) = (self.task.text(), self.chance(0.4));
        let taken = self.taken(items, index, part, evidence);
        let end_of = |range: &Span| {
            let mut characters = token::characters(text, range.clone());
            if at_start {
                characters.next()
            } else {
                characters.last()
            }
        };
        let mut ends: Vec<char> = taken.iter().map(end_of).collect::<Option<_>>()?;
        ends.sort_unstable();
        ends.dedup();
        if !(1..=MAX_SPELLED).contains(&ends.len()) {
            return None;
        }
        let count = &mut items[index].count;
        if taken.iter().all(|range| range.len() == taken[0].len()) && self.chance(0.7) {
            *count = Count::between(taken[0].len() as u32, taken[0].len() as u32);
        }
        count.min = count.min.saturating_sub(1);
        count.max -= u32::from(!count.is_unbounded());
        let set = CharSet::of_ranges(ends.into_iter().map(|end| (end, end)));
        items.insert(
            index + usize::from(!at_start),
            Item::class(set, Count::ONCE),
        );
        Some(())
    }

    /// What the item at `index` took in some right matches.
    fn taken(
        &mut self,
        items: &[Item],
        index: usize,
        part: Part,
        evidence: &Evidence<'_>,
    ) -> Vec<Span> {
        let text = self.task.text();
        (0..self.weighted(&[(1, 4), (1, 12)]))
            .filter_map(|_| {
                Window::new(text, &self.pick(&evidence.right)?.value, part)?
                    .taken(items, index..index + 1)
            })
            .collect()
    }

    /// Says what a value's run must start or end with, as `[^<]*[^<\s]` does.
    pub(super) fn pin_end(&mut self, parts: &mut Parts, evidence: &Evidence<'_>) -> Option<()> {
        let at_start = self.chance(0.35);
        let items = &mut parts[Part::Value as usize];
        let index = if at_start {
            0
        } else {
            items.len().checked_sub(1)?
        };
        let run = items
            .get(index)
            .filter(|item| item.count.is_unbounded())?
            .set()?;
        let value = &self.pick(&evidence.right)?.value;
        let end = self.task.text()[if at_start { value.start } else { value.end - 1 }]?;
        let set = match self.below(7) {
            0 | 1 => run.with_ascii(run.ascii() & !SPACE),
            2 | 3 => self.task.class(WORD),
            4 => {
                let side = if at_start { Part::Before } else { Part::After };
                let items = &mut parts[side as usize];
                items.insert(
                    if at_start { items.len() } else { 0 },
                    Item::anchor(Anchor::WordBoundary),
                );
                return Some(());
            }
            _ => self.task.kin([end].into_iter()),
        };
        items[index].count.min = items[index].count.min.saturating_sub(1);
        items.insert(
            if at_start { 0 } else { index + 1 },
            Item::class(set, Count::ONCE),
        );
        Some(())
    }
}
