//! Edits of what a rule demands on either side of its value.

use super::{Editor, Evidence};
use crate::Span;
use crate::eval::Match;
use crate::pattern::charset::{CharSet, NEWLINE, SPACE};
use crate::pattern::node::{Anchor, Count};
use crate::search::item::{Item, Sequence};
use crate::search::part::{Part, Parts};
use crate::search::token::{self, Kind};

/// How far a context looks for its tokens.
const REACH: usize = 120;
/// How far it looks for the start of a line.
const LINE_REACH: usize = 400;

fn line_anchor(side: Part) -> Item {
    Item::anchor(if side == Part::Before {
        Anchor::LineStart
    } else {
        Anchor::LineEnd
    })
}

/// Puts `outer` on the side of `items` that is away from the value.
fn add_outside(items: &mut Sequence, side: Part, outer: Sequence) {
    let at = if side == Part::Before { 0 } else { items.len() };
    items.splice(at..at, outer);
}

impl Editor<'_> {
    /// Contexts of `span` on neither, one or both sides, around an empty value.
    pub(super) fn in_context(&mut self, span: &Span) -> Parts {
        let before = if self.chance(0.6) {
            self.fresh_context(span.start, Part::Before)
        } else {
            Vec::new()
        };
        let after = if self.chance(0.4) {
            self.fresh_context(span.end, Part::After)
        } else {
            Vec::new()
        };
        [before, Vec::new(), after]
    }

    fn fresh_context(&mut self, edge: usize, side: Part) -> Sequence {
        let special = match self.below(12) {
            0 if side == Part::Before => self.column(edge),
            1 => self.landmark(edge, side),
            _ => None,
        };
        special.unwrap_or_else(|| self.context(edge, side))
    }

    /// The next few tokens outward from `edge`, or the end of the line.
    pub(super) fn context(&mut self, edge: usize, side: Part) -> Sequence {
        let text = self.task.text();
        let wanted = self.weighted(&[(8, 1), (6, 2), (5, 3), (3, 4), (1, 6), (1, 9), (1, 14)]);
        let stops_at_line = self.chance(0.6);
        let (mut far, mut tokens) = (edge, 0);
        let mut at_line_end = false;
        while tokens < wanted && far.abs_diff(edge) < REACH {
            let next = self.neighbour(far, side);
            at_line_end = next.is_none_or(|next| next == '\n' && stops_at_line);
            if at_line_end {
                break;
            }
            far = if side == Part::Before {
                far - 1
            } else {
                far + 1
            };
            tokens += usize::from(token::is_edge(text, far));
        }
        let mut items = self.describe(far.min(edge)..far.max(edge), side);
        if at_line_end {
            add_outside(&mut items, side, vec![line_anchor(side)]);
        }
        items
    }

    fn neighbour(&self, edge: usize, side: Part) -> Option<char> {
        self.task.text()[if side == Part::Before {
            edge.checked_sub(1)?
        } else {
            edge
        }]
    }

    /// The rest of the line on one side of `edge`, unless it is very long.
    fn rest_of_line(&self, edge: usize, side: Part) -> Option<Span> {
        let step = |distance| {
            if side == Part::Before {
                edge - distance
            } else {
                edge + distance
            }
        };
        let far = (0..LINE_REACH)
            .map(step)
            .find(|&far| self.neighbour(far, side).is_none_or(|next| next == '\n'))?;
        Some(far.min(edge)..far.max(edge))
    }

    /// Counts separators from the start of the line, as in `^(?:[^,]*,){3}`.
    fn column(&mut self, edge: usize) -> Option<Sequence> {
        let text = self.task.text();
        let line = self.rest_of_line(edge, Part::Before)?;
        let separator = token::characters(text, line.clone()).last()?;
        let (field, count) = match token::kind(separator) {
            Kind::Blanks if separator == ' ' || self.chance(0.3) => {
                let is_field =
                    |token: &Span| text[token.start].map(token::kind) == Some(Kind::Blanks);
                let field = Item::class(self.task.all_but(SPACE), Count::PLUS);
                let gap = Item::class(self.task.blanks(), Count::PLUS);
                (
                    vec![field, gap],
                    token::tokens(text, line)
                        .into_iter()
                        .filter(is_field)
                        .count(),
                )
            }
            Kind::Mark | Kind::Blanks => {
                let others = CharSet::single(separator)
                    .union(&CharSet::of_ascii(NEWLINE))
                    .complement();
                let count = token::characters(text, line)
                    .filter(|&other| other == separator)
                    .count();
                (
                    vec![Item::class(others, Count::STAR), Item::character(separator)],
                    count,
                )
            }
            _ => return None,
        };
        Some(vec![
            line_anchor(Part::Before),
            Item::group(field, Count::between(count as u32, count as u32)),
        ])
    }

    /// Something farther along the line, then anything up to `edge`.
    fn landmark(&mut self, edge: usize, side: Part) -> Option<Sequence> {
        let line = self.rest_of_line(edge, side)?;
        let tokens = token::tokens(self.task.text(), line.clone());
        let token = self.pick(&tokens)?;
        let at_line_end = self.chance(0.4);
        let gap = match side {
            _ if at_line_end => line,
            Part::Before => token.start..edge,
            _ => edge..token.end,
        };
        let set = if self.chance(0.5) {
            self.task.all_but(NEWLINE)
        } else {
            self.run_class(gap.clone())
        };
        let mut items = vec![Item::class(
            set,
            Count {
                lazy: self.chance(0.5),
                ..Count::STAR
            },
        )];
        let outer = self.context(
            if side == Part::Before {
                gap.start
            } else {
                gap.end
            },
            side,
        );
        add_outside(&mut items, side, outer);
        Some(items)
    }

    fn side(&mut self) -> Option<Part> {
        (!self.task.whole_strings).then(|| self.weighted(&[(3, Part::Before), (2, Part::After)]))
    }

    /// Demands more of what lies outside one right match.
    pub(super) fn extend_context(
        &mut self,
        parts: &mut Parts,
        evidence: &Evidence<'_>,
    ) -> Option<()> {
        let side = self.side()?;
        let found = self.pick(&evidence.right)?;
        let outer = self.fresh_context(outer_edge(found, side), side);
        add_outside(&mut parts[side as usize], side, outer);
        self.recover(parts, evidence);
        Some(())
    }

    pub(super) fn replace_context(
        &mut self,
        parts: &mut Parts,
        evidence: &Evidence<'_>,
    ) -> Option<()> {
        let side = self.side()?;
        let span = match self.missed(evidence.report) {
            Some(missed) if self.chance(0.4) => &self.task.corpus.marked()[missed],
            _ => &self.pick(&evidence.right)?.value,
        };
        parts[side as usize] = self.fresh_context(
            if side == Part::Before {
                span.start
            } else {
                span.end
            },
            side,
        );
        self.recover(parts, evidence);
        Some(())
    }

    /// Demands a neighbour that right matches have, or forbids one that wrong matches have.
    pub(super) fn guard(&mut self, parts: &mut Parts, evidence: &Evidence<'_>) -> Option<()> {
        let side = self.side()?;
        let forbid = !evidence.wrong.is_empty() && self.chance(0.45);
        let sample = if forbid {
            &evidence.wrong
        } else {
            &evidence.right
        };
        let draws = if forbid {
            self.weighted(&[(3, 1), (1, 3)])
        } else {
            self.weighted(&[(1, 3), (2, 10), (2, 40)])
        };
        let neighbours: Vec<Option<char>> = (0..draws)
            .filter_map(|_| {
                let found = self.pick(sample)?;
                Some(self.neighbour(outer_edge(found, side), side))
            })
            .collect();
        let seen = self.task.kin(neighbours.iter().flatten().copied());
        let mut set = self.round_up(&seen);
        if forbid {
            set = self.task.adapt(&set.complement());
        }
        let class = vec![Item::class(set.clone(), Count::ONCE)];
        let guard = if set.is_empty() {
            vec![line_anchor(side)]
        } else if neighbours.contains(&None) || forbid && self.chance(0.2) {
            vec![Item::either(class, vec![line_anchor(side)])]
        } else {
            class
        };
        add_outside(&mut parts[side as usize], side, guard);
        Some(())
    }

    /// Inserts an anchor, optional blanks, the rest of the line, or an atom of the user's.
    pub(super) fn insert(&mut self, parts: &mut Parts) -> Option<()> {
        let task = self.task;
        if !task.alphabet.is_empty() && self.chance(0.7) {
            let atom = self.pick(&task.alphabet)?.clone();
            let (items, index) = self.site(parts)?;
            let replaced = if self.chance(0.3) {
                index..index
            } else {
                self.stretch(index, items.len())
            };
            items.splice(replaced, [atom]);
            return Some(());
        }
        let part = self.part();
        let item = match (self.below(8), part) {
            (0 | 1, Part::Before | Part::After) => Item::anchor(Anchor::WordBoundary),
            (2, Part::Before | Part::After) => line_anchor(part),
            (3 | 4, Part::After) => Item::class(task.all_but(NEWLINE), Count::STAR),
            (5, _) => Item::class(task.blanks(), Count::STAR),
            _ => Item::class(
                self.common_class(),
                self.weighted(&[(1, Count::ONCE), (1, Count::OPTIONAL), (1, Count::STAR)]),
            ),
        };
        let items = &mut parts[part as usize];
        let at = self.below(items.len() + 1);
        items.insert(at, item);
        Some(())
    }
}

fn outer_edge(found: &Match, side: Part) -> usize {
    if side == Part::Before {
        found.whole.start
    } else {
        found.whole.end
    }
}
