//! What rules are made of. Unlike a pattern's tree, items keep whole words together.

use std::sync::Arc;

use crate::pattern::charset::CharSet;
use crate::pattern::node::{Anchor, Count, Node};

pub(super) type Sequence = Vec<Item>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Atom {
    Class(CharSet),
    /// A whole word of the examples, and how many different spans have it in or beside them.
    Word {
        text: Arc<str>,
        support: u32,
    },
    Anchor(Anchor),
    /// Alternatives, or just one.
    Group(Vec<Sequence>),
    /// An atom of the user's alphabet, which the search does not take apart.
    Given(Arc<[Item]>),
    /// A common shape, such as a time of day, which is cheaper whole than taken apart.
    Shape(Arc<[Item]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Item {
    pub(super) atom: Atom,
    pub(super) count: Count,
}

impl Item {
    pub(super) fn once(atom: Atom) -> Self {
        Self {
            atom,
            count: Count::ONCE,
        }
    }

    pub(super) fn class(set: CharSet, count: Count) -> Self {
        Self {
            atom: Atom::Class(set),
            count,
        }
    }

    pub(super) fn character(character: char) -> Self {
        Self::class(CharSet::single(character), Count::ONCE)
    }

    pub(super) fn anchor(anchor: Anchor) -> Self {
        Self::once(Atom::Anchor(anchor))
    }

    pub(super) fn group(items: Sequence, count: Count) -> Self {
        Self {
            atom: Atom::Group(vec![items]),
            count,
        }
    }

    pub(super) fn either(first: Sequence, second: Sequence) -> Self {
        Self::once(Atom::Group(vec![first, second]))
    }

    pub(super) fn is_anchor(&self) -> bool {
        matches!(self.atom, Atom::Anchor(_))
    }

    pub(super) fn set(&self) -> Option<&CharSet> {
        match &self.atom {
            Atom::Class(set) => Some(set),
            _ => None,
        }
    }

    /// The character, if the atom is a class of just one.
    pub(super) fn single(&self) -> Option<char> {
        self.set()?.as_single()
    }

    /// Whether the item is one character or word, once.
    pub(super) fn is_literal(&self) -> bool {
        self.count == Count::ONCE
            && (self.single().is_some() || matches!(self.atom, Atom::Word { .. }))
    }

    fn node(&self) -> Node {
        let node = match &self.atom {
            Atom::Class(set) => Node::Class(set.clone()),
            Atom::Word { text, .. } => Node::literal(text),
            Atom::Anchor(anchor) => Node::Anchor(*anchor),
            Atom::Group(branches) => Node::alternate(branches.iter().map(|branch| node_of(branch))),
            Atom::Given(items) | Atom::Shape(items) => node_of(items),
        };
        node.repeat(self.count)
    }
}

pub(super) fn node_of(items: &[Item]) -> Node {
    Node::concat(items.iter().map(Item::node))
}

pub(super) fn items_of(node: &Node) -> Sequence {
    match node {
        Node::Class(set) => vec![Item::class(set.clone(), Count::ONCE)],
        Node::Anchor(anchor) => vec![Item::anchor(*anchor)],
        Node::Concat(parts) => parts.iter().flat_map(items_of).collect(),
        Node::Alternate(branches) => vec![Item::once(Atom::Group(
            branches.iter().map(items_of).collect(),
        ))],
        Node::Repeat(body, count) => tidy(vec![Item::group(items_of(body), *count)]),
        Node::Capture(body) => items_of(body),
    }
}

/// Removes needless groups and joins neighbours, which edits leave behind.
pub(super) fn tidy(items: Sequence) -> Sequence {
    let mut out = Vec::with_capacity(items.len());
    for Item { atom, count } in items {
        match atom {
            Atom::Group(branches) => push_group(&mut out, branches, count),
            atom => push(&mut out, Item { atom, count }),
        }
    }
    out
}

fn push(out: &mut Sequence, mut item: Item) {
    if item.is_anchor() {
        // Of two anchors side by side one is enough, and a line's end says more than a word's.
        let follows_anchor = out.last().is_some_and(Item::is_anchor);
        if item.count.min == 0 || follows_anchor && item.atom == Atom::Anchor(Anchor::WordBoundary)
        {
            return;
        }
        out.pop_if(|last| last.is_anchor());
        item.count = Count::ONCE;
    }
    item.count.lazy &= item.count.min != item.count.max;
    match (out.last_mut(), item.set()) {
        _ if item.count.max == 0 => {}
        (Some(last), Some(set))
            if last.set() == Some(set) && last.count.lazy == item.count.lazy =>
        {
            let both_once = last.count == Count::ONCE && item.count == Count::ONCE;
            if both_once && set.as_single().is_some_and(|single| single != ' ') {
                return out.push(item);
            }
            last.count.min += item.count.min;
            last.count.max = last.count.max.saturating_add(item.count.max);
        }
        _ => out.push(item),
    }
}

fn push_group(out: &mut Sequence, branches: Vec<Sequence>, mut count: Count) {
    let mut kept: Vec<Sequence> = Vec::with_capacity(branches.len());
    for branch in branches.into_iter().map(tidy) {
        let flattened = match <[Item; 1]>::try_from(branch) {
            Ok(
                [
                    Item {
                        atom: Atom::Group(inner),
                        count: Count::ONCE,
                    },
                ],
            ) => inner,
            Ok(single) => vec![single.into()],
            Err(branch) => vec![branch],
        };
        for branch in flattened {
            if branch.is_empty() {
                count.min = 0;
            } else if !kept.contains(&branch) && !join_classes(&mut kept, &branch) {
                kept.push(branch);
            }
        }
    }
    match &mut kept[..] {
        [] => {}
        [only] if count == Count::ONCE => only.drain(..).for_each(|item| push(out, item)),
        [only]
            if only.len() == 1
                && (only[0].count == Count::ONCE || count.max == 1 && only[0].count.min <= 1) =>
        {
            let mut item = only.remove(0);
            item.count = if item.count == Count::ONCE {
                count
            } else {
                Count {
                    min: 0,
                    ..item.count
                }
            };
            push(out, item);
        }
        [_] => out.push(Item {
            atom: Atom::Group(kept),
            count,
        }),
        _ if count == Count::ONCE => push_factored(out, kept),
        _ => out.push(Item {
            atom: Atom::Group(kept),
            count,
        }),
    }
}

/// Turns `a|b` into `[ab]`, and says whether it could.
fn join_classes(kept: &mut [Sequence], branch: &Sequence) -> bool {
    let lone_class = |branch: &Sequence| match &branch[..] {
        [item] if item.count == Count::ONCE => item.set().cloned(),
        _ => None,
    };
    let Some(set) = lone_class(branch) else {
        return false;
    };
    let Some((other, known)) = kept
        .iter_mut()
        .find_map(|other| lone_class(other).map(|set| (other, set)))
    else {
        return false;
    };
    other[0].atom = Atom::Class(known.union(&set));
    true
}

/// Moves what all alternatives start or end with out of their group.
fn push_factored(out: &mut Sequence, mut branches: Vec<Sequence>) {
    let shared = |end: fn(&[Item]) -> Option<&Item>| {
        let item = end(&branches[0])
            .filter(|&item| branches.iter().all(|branch| end(branch) == Some(item)));
        item.cloned()
    };
    if let Some(item) = shared(<[Item]>::first) {
        branches
            .iter_mut()
            .for_each(|branch| drop(branch.remove(0)));
        push(out, item);
        push_group(out, branches, Count::ONCE);
    } else if let Some(item) = shared(<[Item]>::last) {
        branches.iter_mut().for_each(|branch| drop(branch.pop()));
        push_group(out, branches, Count::ONCE);
        push(out, item);
    } else {
        out.push(Item::once(Atom::Group(branches)));
    }
}
