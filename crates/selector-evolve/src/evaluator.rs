//! Runs selectors on bit sets: a set for each test, and a few operations on words for each step.

use std::fmt;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use html5ever::{LocalName, local_name};

use crate::selector::syntax::{Chain, Combinator, Position, Step, Test};
use crate::{Element, Selector, Tree};

/// The elements of a tree that a selector matched.
#[derive(Clone)]
pub struct Matches<'t> {
    pub(crate) tree: &'t Tree,
    pub(crate) bits: FixedBitSet,
}

impl<'t> Matches<'t> {
    /// The elements, in document order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Element<'t>> {
        self.bits.ones().map(|id| self.tree.at(id))
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.bits.count_ones(..)
    }

    /// How many of them stand in `element`, itself included.
    pub fn count_in(&self, element: Element<'_>) -> usize {
        match std::ptr::eq(self.tree, element.tree) {
            true => self.bits.count_ones(element.id..element.node().end),
            false => 0,
        }
    }

    /// Those that stand in `element`, itself included, in document order.
    pub fn within(&self, element: Element<'_>) -> impl Iterator<Item = Element<'t>> {
        const WIDTH: usize = usize::BITS as usize;
        let is_ours = std::ptr::eq(self.tree, element.tree);
        let (mut next, end) = (element.id, if is_ours { element.node().end } else { 0 });
        std::iter::from_fn(move || {
            while next < end {
                let word = self.bits.as_slice()[next / WIDTH] >> (next % WIDTH);
                if word == 0 {
                    next += WIDTH - next % WIDTH;
                } else {
                    next += word.trailing_zeros() as usize + 1;
                    return (next <= end).then(|| self.tree.at(next - 1));
                }
            }
            None
        })
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.bits.is_clear()
    }

    /// Whether `element` is one of them.
    pub fn contains(&self, element: Element<'_>) -> bool {
        std::ptr::eq(self.tree, element.tree) && self.bits.contains(element.id)
    }
}

impl fmt::Debug for Matches<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// Runs many selectors on one tree. It keeps a bit set for each tag, class or other test that it has
/// met, so a selector made of known tests reads no name and no text.
///
/// ```
/// use selector_evolve::{Evaluator, Selector, Tree};
///
/// let page = Tree::parse("<ul><li class=new>a<li>b</ul><p class=new>c");
/// let mut evaluator = Evaluator::new(&page);
/// for (css, count) in [("li", 2), (".new", 2), ("li.new", 1)] {
///     assert_eq!(evaluator.select(&Selector::parse(css)?).len(), count);
/// }
/// # Ok::<(), selector_evolve::Error>(())
/// ```
#[derive(Debug)]
pub struct Evaluator<'t> {
    tree: &'t Tree,
    known: HashMap<Test, FixedBitSet>,
}

impl<'t> Evaluator<'t> {
    /// An evaluator that knows no test yet.
    pub fn new(tree: &'t Tree) -> Self {
        Self {
            tree,
            known: HashMap::default(),
        }
    }

    /// The elements that `selector` matches, in every root.
    pub fn select(&mut self, selector: &Selector) -> Matches<'t> {
        Matches {
            tree: self.tree,
            bits: self.any(&selector.branches, Self::forward),
        }
    }

    fn any(&mut self, chains: &[Chain], run: fn(&mut Self, &Chain) -> FixedBitSet) -> FixedBitSet {
        let sets = chains.iter().map(|chain| run(self, chain));
        let union = sets.reduce(|all, set| &all | &set);
        union.unwrap_or_default()
    }

    fn forward(&mut self, chain: &Chain) -> FixedBitSet {
        let mut set = everything(self.tree);
        for (index, step) in chain.iter().enumerate() {
            if index > 0 {
                set = advance(self.tree, &set, step.combinator);
            }
            self.keep_passing(&mut set, step);
        }
        set
    }

    /// The elements from which the chain leads somewhere.
    fn backward(&mut self, chain: &Chain) -> FixedBitSet {
        let mut set = everything(self.tree);
        for step in chain.iter().rev() {
            self.keep_passing(&mut set, step);
            set = retreat(self.tree, &set, step.combinator);
        }
        set
    }

    fn keep_passing(&mut self, set: &mut FixedBitSet, step: &Step) {
        for test in &step.tests {
            if !set.is_clear() {
                set.intersect_with(self.passing(test));
            }
        }
    }

    pub(crate) fn passing(&mut self, test: &Test) -> &FixedBitSet {
        if !self.known.contains_key(test) {
            let set = self.run(test);
            self.known.insert(test.clone(), set);
        }
        &self.known[test]
    }

    fn run(&mut self, test: &Test) -> FixedBitSet {
        let tree = self.tree;
        match test {
            Test::Tag(name) => {
                let name = LocalName::from(name.as_str());
                filter(tree, |element| element.node().name == name)
            }
            Test::Id(id) => filter(tree, |element| {
                element.interned_attribute(&local_name!("id")) == Some(id)
            }),
            Test::Class(class) => filter(tree, |element| {
                let all = element.interned_attribute(&local_name!("class"));
                all.is_some_and(|all| all.len() >= class.len())
                    && element.classes().any(|own| own == class)
            }),
            Test::Attribute(name, compared) => {
                let name = LocalName::from(name.as_str());
                filter(tree, |element| {
                    let value = element.interned_attribute(&name);
                    value.is_some_and(|value| compared.iter().all(|each| each.accepts(value)))
                })
            }
            Test::Position(position) => at_position(tree, *position),
            Test::Contains(text) => containing(tree, text),
            Test::Not(chains) => {
                let mut set = self.any(chains, Self::forward);
                set.toggle_range(..);
                set
            }
            Test::Is(chains) => self.any(chains, Self::forward),
            Test::Has(chains) => self.any(chains, Self::backward),
            Test::Root => filter(tree, |element| element.parent().is_none()),
            Test::Empty => filter(tree, |element| element.nodes().next().is_none()),
        }
    }
}

fn everything(tree: &Tree) -> FixedBitSet {
    let mut set = FixedBitSet::with_capacity(tree.len());
    set.insert_range(..);
    set
}

fn filter(tree: &Tree, mut passes: impl FnMut(Element<'_>) -> bool) -> FixedBitSet {
    let mut set = FixedBitSet::with_capacity(tree.len());
    set.extend((0..tree.len()).filter(|&id| passes(tree.at(id))));
    set
}

/// Where a combinator leads from the elements of `from`.
pub(crate) fn advance(tree: &Tree, from: &FixedBitSet, combinator: Combinator) -> FixedBitSet {
    let mut to = FixedBitSet::with_capacity(tree.len());
    let mut covered = 0;
    for element in from.ones().map(|id| tree.at(id)) {
        match combinator {
            Combinator::Descendant if element.id < covered => {}
            Combinator::Descendant => {
                covered = element.node().end;
                to.insert_range(element.id + 1..covered);
            }
            Combinator::Child => to.extend(element.children().map(Element::id)),
            Combinator::Next => to.extend(element.next().map(Element::id)),
            Combinator::Later => insert_until_known(&mut to, element.later()),
        }
    }
    to
}

/// From where a combinator leads to the elements of `to`.
fn retreat(tree: &Tree, to: &FixedBitSet, combinator: Combinator) -> FixedBitSet {
    let mut from = FixedBitSet::with_capacity(tree.len());
    for element in to.ones().map(|id| tree.at(id)) {
        match combinator {
            Combinator::Descendant => insert_until_known(&mut from, element.path().skip(1)),
            Combinator::Child => from.extend(element.parent().map(Element::id)),
            Combinator::Next => from.extend(element.previous().map(Element::id)),
            Combinator::Later => insert_until_known(&mut from, element.earlier()),
        }
    }
    from
}

/// Whoever put an element there went on to the end of the same way, so the work stays linear.
fn insert_until_known<'t>(set: &mut FixedBitSet, way: impl Iterator<Item = Element<'t>>) {
    for element in way {
        if set.put(element.id) {
            break;
        }
    }
}

fn at_position(tree: &Tree, position: Position) -> FixedBitSet {
    let mut set = FixedBitSet::with_capacity(tree.len());
    if position.accepts(1) {
        set.extend(tree.roots().map(Element::id));
    }
    let mut siblings = Vec::new();
    let mut seen: Vec<(&LocalName, usize)> = Vec::new();
    for parent in tree.elements() {
        siblings.clear();
        siblings.extend(parent.children());
        if position.from_end {
            siblings.reverse();
        }
        seen.clear();
        for (index, child) in siblings.iter().enumerate() {
            let mut place = index + 1;
            if position.of_type {
                let name = &child.node().name;
                let known = seen.iter().position(|(own, _)| *own == name);
                let kind = known.unwrap_or_else(|| {
                    seen.push((name, 0));
                    seen.len() - 1
                });
                seen[kind].1 += 1;
                place = seen[kind].1;
            }
            set.set(child.id, position.accepts(place));
        }
    }
    set
}

fn containing(tree: &Tree, text: &str) -> FixedBitSet {
    let finder = memchr::memmem::Finder::new(text);
    let find = |from: usize| Some(from + finder.find(&tree.text.as_bytes()[from..])?);
    // Elements start in order, so the first occurrence from each start only moves forward.
    let mut first = find(0);
    filter(tree, |element| {
        let range = element.text_range();
        if first.is_some_and(|first| first < range.start) {
            first = find(range.start);
        }
        first.is_some_and(|first| first + text.len() <= range.end)
    })
}
