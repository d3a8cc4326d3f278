//! Widens a rule just enough to match one more span.
//!
//! The items are matched from both ends. Where the two attempts come closest there is a gap: some
//! items, and some text that they fail on. Only those items change.

use super::{Editor, Evidence};
use crate::Span;
use crate::pattern::charset::CharSet;
use crate::pattern::node::Count;
use crate::search::item::{Atom, Item, Sequence};
use crate::search::part::{Part, Parts};
use crate::search::token;
use crate::search::window::{Direction, Places, Window, between};

/// One part of a rule, held against one span.
struct Site<'a> {
    window: Window<'a>,
    part: Part,
    /// The places where a gap may start or end.
    edges: Places,
}

struct Gap {
    items: Span,
    from: u32,
    to: u32,
}

impl Editor<'_> {
    /// Mends for a missed span, by preference one that the rule nearly got.
    pub(super) fn mend_miss(&mut self, parts: &mut Parts, evidence: &Evidence<'_>) -> Option<()> {
        let marked = self.task.corpus.marked();
        let near = self.pick(&evidence.wrong).and_then(|found| {
            let next = marked.get(marked.partition_point(|span| span.end <= found.value.start))?;
            (next.start < found.value.end).then_some(next)
        });
        let span = match near {
            Some(span) if self.chance(0.5) => span,
            _ => &marked[self.missed(evidence.report)?],
        };
        self.mend(parts, span).then_some(())
    }

    /// Makes each part able to match at `span`, and says whether any had to change.
    pub(super) fn mend(&mut self, parts: &mut Parts, span: &Span) -> bool {
        let mut changed = false;
        for part in Part::ALL {
            let items = &mut parts[part as usize];
            let Some(window) = Window::new(self.task.text(), span, part) else {
                continue;
            };
            let (from, to) = (window.from, window.to);
            if window.reach(items, from, Direction::Forward) & to == 0 {
                let edges = if self.chance(0.75) {
                    window.edges()
                } else {
                    Places::MAX
                };
                self.mend_between(
                    &Site {
                        window,
                        part,
                        edges,
                    },
                    items,
                    from,
                    to,
                );
                changed = true;
            }
        }
        changed
    }

    fn mend_between(&mut self, site: &Site<'_>, items: &mut Sequence, from: Places, to: Places) {
        let Some(mut gap) = self.narrowest_gap(site, items, from, to) else {
            return;
        };
        let text = site.window.positions(gap.from, gap.to);
        let is_open = (from.count_ones() > 1 && gap.items.start == 0)
            || (to.count_ones() > 1 && gap.items.end == items.len());
        if gap.items.is_empty() && !is_open && self.chance(0.5) {
            // Let a neighbour take the text too, instead of adding an item for it.
            self.widen_gap(site, items, &mut gap, from, to);
        }
        let mut old: Sequence = items.drain(gap.items.clone()).collect();
        let new = if !is_open {
            self.bridge(site, old, &gap)
        } else if self.chance(0.25) {
            Vec::new()
        } else {
            let other = self.context(text.start, site.part);
            let joined =
                old.iter().chain(&other).all(|item| item.set().is_some()) && self.chance(0.3);
            if joined {
                old.extend(other);
                vec![Item::class(self.members(&old), Count::ONCE)]
            } else {
                vec![Item::either(old, other)]
            }
        };
        items.splice(gap.items.start..gap.items.start, new);
    }

    /// Gives `None` if the items already match.
    fn narrowest_gap(
        &mut self,
        site: &Site<'_>,
        items: &[Item],
        from: Places,
        to: Places,
    ) -> Option<Gap> {
        let forward = site.window.trail(items, from, Direction::Forward);
        let backward = site.window.trail(items, to, Direction::Backward);
        if backward[0] & from != 0 {
            return None;
        }
        let (mut best, mut least) = (None, u32::MAX);
        for (first, &starts) in forward.iter().enumerate() {
            for (last, &ends) in backward.iter().enumerate().skip(first) {
                let usable = |places: Places, pinned: bool| {
                    if pinned && places.is_power_of_two() {
                        places
                    } else {
                        places & site.edges
                    }
                };
                let ends = usable(ends, last == items.len());
                let Some(farthest) = ends.checked_ilog2() else {
                    continue;
                };
                let Some(from) =
                    (usable(starts, first == 0) & between(0, farthest)).checked_ilog2()
                else {
                    continue;
                };
                let to = (ends & Places::MAX << from).trailing_zeros();
                let tokens = (site.edges & between(from, to) & !(1 << from)).count_ones();
                let size = 4 * ((last - first) as u32 + tokens) + self.below(7) as u32;
                if size < least {
                    (best, least) = (
                        Some(Gap {
                            items: first..last,
                            from,
                            to,
                        }),
                        size,
                    );
                }
            }
        }
        best
    }

    /// Takes the item before or after an empty gap into it, with the text that the item matched.
    fn widen_gap(
        &mut self,
        site: &Site<'_>,
        items: &[Item],
        gap: &mut Gap,
        from: Places,
        to: Places,
    ) {
        let (window, at) = (&site.window, gap.items.start);
        if at > 0 && (at == items.len() || self.chance(0.5)) {
            let starts = window.reach(&items[at - 1..at], 1 << gap.from, Direction::Backward)
                & window.reach(&items[..at - 1], from, Direction::Forward);
            if let Some(start) = starts.checked_ilog2() {
                (gap.items.start, gap.from) = (at - 1, start);
            }
        } else if at < items.len() {
            let ends = window.reach(&items[at..=at], 1 << gap.to, Direction::Forward)
                & window.reach(&items[at + 1..], to, Direction::Backward);
            if ends != 0 {
                (gap.items.end, gap.to) = (at + 1, ends.trailing_zeros());
            }
        }
    }

    /// Items that match both what `old` did and the gap's text.
    fn bridge(&mut self, site: &Site<'_>, mut old: Sequence, gap: &Gap) -> Sequence {
        let text = site.window.positions(gap.from, gap.to);
        if text.is_empty() {
            if self.chance(0.6) {
                return vec![Item::group(old, Count::OPTIONAL)];
            }
            old.iter_mut().for_each(|item| item.count.min = 0);
            return old;
        }
        if old.is_empty() {
            if self.chance(0.7) {
                return vec![Item::group(self.describe(text, site.part), Count::OPTIONAL)];
            }
            let count = if text.len() == 1 {
                Count::OPTIONAL
            } else {
                Count::STAR
            };
            return vec![Item::class(self.run_class(text), count)];
        }
        if let [
            Item {
                atom: Atom::Group(branches),
                count,
            },
        ] = &mut old[..]
        {
            let branch = self.below(branches.len());
            match self.below(8) {
                0 => count.max = Count::UNBOUNDED,
                1..4 => branches.insert(branch, self.describe(text, site.part)),
                _ => self.mend_between(site, &mut branches[branch], 1 << gap.from, 1 << gap.to),
            }
            return old;
        }
        if old.len() > 1
            && self.chance(0.6)
            && let Some(split) = self.bridge_around(site, &old, gap)
        {
            return split;
        }
        let by_class = if old.len() == 1 && old[0].set().is_some() {
            0.8
        } else {
            0.4
        };
        if self.chance(by_class) {
            return vec![self.covering_class(&old, text)];
        }
        let new = self.describe(text, site.part);
        vec![if self.chance(0.5) {
            Item::either(old, new)
        } else {
            Item::either(new, old)
        }]
    }

    /// Keeps one item that matches within the gap, and mends on each side of it.
    fn bridge_around(&mut self, site: &Site<'_>, old: &[Item], gap: &Gap) -> Option<Sequence> {
        let inside = between(gap.from, gap.to) & site.edges;
        let offset = self.below(old.len());
        let (index, starts) = (0..old.len())
            .map(|step| (step + offset) % old.len())
            .find_map(|index| {
                let starts = site
                    .window
                    .reach(&old[index..=index], inside, Direction::Backward)
                    & inside;
                (starts != 0 && old[index].count.min > 0).then_some((index, starts))
            })?;
        let start = if 2 * index < old.len() {
            starts.trailing_zeros()
        } else {
            starts.ilog2()
        };
        let end = (site
            .window
            .reach(&old[index..=index], 1 << start, Direction::Forward)
            & inside)
            .checked_ilog2()?;
        let (mut left, mut right) = (old[..index].to_vec(), old[index + 1..].to_vec());
        self.mend_between(site, &mut left, 1 << gap.from, 1 << start);
        self.mend_between(site, &mut right, 1 << end, 1 << gap.to);
        left.push(old[index].clone());
        left.extend(right);
        Some(left)
    }

    /// One repeated class in place of the items, wide enough for the text too.
    fn covering_class(&mut self, old: &[Item], text: Span) -> Item {
        let characters = token::characters(self.task.text(), text.clone());
        let members = self.members(old);
        let is_spelled = old.len() == 1
            && old[0]
                .set()
                .is_some_and(|set| set.ascii().count_ones() < 10);
        let set =
            if members.contains(char::MAX) || is_spelled && text.len() <= 2 && self.chance(0.6) {
                characters.fold(members, |set, character| {
                    set.union(&CharSet::single(character))
                })
            } else if characters
                .clone()
                .all(|character| members.contains(character))
            {
                members
            } else if text.len() > 1 && self.chance(0.3) {
                self.run_class(text.clone()).union(&members)
            } else {
                self.round_up(&members.union(&self.task.kin(characters)))
            };
        let length = text.len() as u32;
        let count = match old {
            [item]
                if item.set().is_some() && (item.count.min..=item.count.max).contains(&length) =>
            {
                item.count
            }
            [item] if item.set().is_some() && self.chance(0.3) => {
                Count::between(item.count.min.min(length), item.count.max.max(length))
            }
            _ if old.iter().all(|item| item.count.min == 0) => Count::STAR,
            _ => Count::PLUS,
        };
        Item::class(set, count)
    }
}
