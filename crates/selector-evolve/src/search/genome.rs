//! A genome is a marked element and a choice among the traits of it and its ancestors.
//!
//! So every genome is a selector that matches a marked element, and none is wasted.

use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashSet};

use super::genes::{self, Trait};
use crate::evaluator::advance;
use crate::selector::syntax::{Combinator, Step, Test};
use crate::{Element, Evaluator, Marks, Selector, Tree};

/// The most marked elements that selectors are grown from.
const MAX_ANCHORS: usize = 24;
/// The most ancestors that a selector can name.
const MAX_LEVELS: usize = 24;
const STEP_COST: f64 = 0.25;
/// What a test costs more if, among several roots, it holds in only one.
const ACCIDENT_COST: f64 = 1.0;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Genome {
    pub(super) anchor: usize,
    /// Indices into the anchor's genes, in order, and so from the outermost ancestor inwards.
    pub(super) genes: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Gene {
    /// How many steps above the marked element it applies.
    pub(super) level: usize,
    pub(super) kind: Kind,
    pub(super) cost: f64,
}

/// A [`Trait`], with its tests as indices.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Tag,
    Child,
    Test(usize),
    After(Combinator, Vec<usize>),
}

#[derive(Debug)]
pub(super) struct Anchor {
    /// The test of each level's tag.
    tags: Vec<usize>,
    pub(super) genes: Vec<Gene>,
}

/// All the selectors that a search can reach.
#[derive(Debug, Default)]
pub(super) struct Space {
    pub(super) anchors: Vec<Anchor>,
    pub(super) tests: Vec<Test>,
    sets: Vec<FixedBitSet>,
    numbers: HashMap<Test, usize>,
}

impl Space {
    pub(super) fn new<'t>(marks: &Marks<'t>, evaluator: &mut Evaluator<'t>) -> Self {
        let mut space = Self::default();
        for marked in choose_anchors(marks) {
            let anchor = space.anchor(marks, marked, evaluator);
            space.anchors.push(anchor);
        }
        space
    }

    fn anchor<'t>(
        &mut self,
        marks: &Marks<'t>,
        marked: Element<'t>,
        evaluator: &mut Evaluator<'t>,
    ) -> Anchor {
        let (mut tags, mut genes) = (Vec::new(), Vec::new());
        for (level, element) in marked.path().take(MAX_LEVELS).enumerate() {
            let is_record = element.parent().is_none() && element.name() != "html";
            let tag = if is_record {
                Test::Root
            } else {
                Test::Tag(element.name().into())
            };
            tags.push(self.number(tag, evaluator));
            if element.name() == "tbody" && level > 0 {
                continue;
            }
            for (found, mut cost) in genes::traits(marks, marked, element, level) {
                let kind = match found {
                    Trait::Child if level + 1 == MAX_LEVELS => continue,
                    Trait::Tag => Kind::Tag,
                    Trait::Child => Kind::Child,
                    Trait::Test(test) => Kind::Test(self.number(test, evaluator)),
                    Trait::After(combinator, tests) => {
                        let tests = tests.into_iter().map(|test| self.number(test, evaluator));
                        Kind::After(combinator, tests.collect())
                    }
                };
                let last = match &kind {
                    Kind::Test(test) => Some(test),
                    Kind::After(_, tests) => tests.last(),
                    _ => None,
                };
                if last.is_some_and(|&test| is_accident(marks.tree, &self.sets[test])) {
                    cost += ACCIDENT_COST;
                }
                // A redesign keeps what is near a value longer than what is far.
                cost += 0.01 * level as f64;
                genes.push(Gene { level, kind, cost });
            }
        }
        genes.sort_by_key(|gene| std::cmp::Reverse(gene.level));
        Anchor { tags, genes }
    }

    fn number(&mut self, test: Test, evaluator: &mut Evaluator<'_>) -> usize {
        *self.numbers.entry(test).or_insert_with_key(|test| {
            self.sets.push(evaluator.passing(test).clone());
            self.tests.push(test.clone());
            self.tests.len() - 1
        })
    }

    /// Calls `step` with the combinator and the tests of each step, from left to right.
    fn decode(&self, genome: &Genome, mut step: impl FnMut(Combinator, &[usize])) {
        let anchor = &self.anchors[genome.anchor];
        let gene = |index: &usize| &anchor.genes[*index];
        let mut above = None;
        let mut tests = Vec::new();
        for genes in genome.genes.chunk_by(|a, b| gene(a).level == gene(b).level) {
            let level = gene(&genes[0]).level;
            let (mut combinator, mut after, mut has_tag) = (Combinator::Descendant, None, false);
            tests.clear();
            for kind in genes.iter().map(|index| &gene(index).kind) {
                match kind {
                    Kind::Tag => has_tag = true,
                    Kind::Child => combinator = Combinator::Child,
                    Kind::Test(test) => tests.push(*test),
                    Kind::After(way, sibling) => after = Some((*way, sibling)),
                }
            }
            if combinator == Combinator::Child && above != Some(level + 1) {
                step(Combinator::Descendant, &[anchor.tags[level + 1]]);
            }
            if let Some((way, sibling)) = after {
                step(combinator, sibling);
                combinator = way;
            }
            if has_tag || self.needs_tag(&tests) {
                tests.insert(0, anchor.tags[level]);
            }
            step(combinator, &tests);
            above = Some(level);
        }
        if above != Some(0) {
            step(Combinator::Descendant, &[anchor.tags[0]]);
        }
    }

    /// A name says what an element is. Other tests read badly, or do not parse, without the tag.
    fn needs_tag(&self, tests: &[usize]) -> bool {
        let tests = || tests.iter().map(|&test| &self.tests[test]);
        !tests().any(is_name)
            || tests().any(|test| matches!(test, Test::Position(place) if place.of_type))
    }

    pub(super) fn select(&self, genome: &Genome, tree: &Tree) -> FixedBitSet {
        let mut so_far: Option<FixedBitSet> = None;
        self.decode(genome, |combinator, tests| {
            let mut set = match &so_far {
                Some(from) => advance(tree, from, combinator),
                None => self.sets[tests[0]].clone(),
            };
            for &test in &tests[usize::from(so_far.is_none())..] {
                set.intersect_with(&self.sets[test]);
            }
            so_far = Some(set);
        });
        so_far.unwrap_or_default()
    }

    pub(super) fn selector(&self, genome: &Genome) -> Selector {
        let mut chain = Vec::new();
        self.decode(genome, |combinator, tests| {
            chain.push(Step::new(
                combinator,
                tests.iter().map(|&test| self.tests[test].clone()),
            ));
        });
        Selector::of(chain)
    }

    pub(super) fn cost(&self, genome: &Genome) -> f64 {
        let genes = genome
            .genes
            .iter()
            .map(|&index| &self.anchors[genome.anchor].genes[index]);
        let siblings = genes
            .clone()
            .filter(|gene| matches!(gene.kind, Kind::After(..)))
            .count();
        let (mut steps, mut least, mut last) = (0, f64::INFINITY, 0.0);
        self.decode(genome, |_, tests| {
            steps += 1;
            let each = tests.iter().map(|&test| vagueness_of(&self.tests[test]));
            last = each.fold(f64::INFINITY, f64::min);
            least = least.min(last);
        });
        // Of a heading and the `<span>` that fills it, the heading is the one that is always there.
        let vagueness = least + 0.1 * last;
        let steps = steps - siblings.min(steps - 1);
        STEP_COST * steps as f64 + vagueness + genes.map(|gene| gene.cost).sum::<f64>()
    }
}

/// What a selector costs more if this is its most telling test. Common tags alone fit by luck: the
/// next `<span>` that is added takes the value's place.
fn vagueness_of(test: &Test) -> f64 {
    const COMMON: [&str; 18] = [
        "b", "body", "center", "div", "em", "font", "html", "i", "li", "p", "section", "small",
        "span", "strong", "td", "tr", "u", "ul",
    ];
    match test {
        Test::Root => 0.6,
        Test::Tag(name) if COMMON.contains(&name.as_str()) => 0.6,
        Test::Tag(name) if matches!(name.as_str(), "a" | "h2" | "h3" | "h4" | "h5" | "h6") => 0.35,
        _ => 0.0,
    }
}

pub(super) fn is_name(test: &Test) -> bool {
    match test {
        Test::Class(_) | Test::Id(_) => true,
        Test::Attribute(name, compared) => name == "itemprop" && compared.is_some(),
        _ => false,
    }
}

fn is_accident(tree: &Tree, set: &FixedBitSet) -> bool {
    let root = |id: Option<usize>| id.map(|id| tree.at(id).root());
    tree.roots().len() > 2 && root(set.minimum()) == root(set.maximum())
}

/// One element for each way of standing, first those that the most groups have.
fn choose_anchors<'t>(marks: &Marks<'t>) -> Vec<Element<'t>> {
    let setting = |element: Element<'t>| -> Vec<(&str, Option<&str>)> {
        let path = element.path().take(MAX_LEVELS);
        path.map(|each| (each.name(), each.classes().next()))
            .collect()
    };
    let mut groups: HashMap<_, HashSet<usize>> = HashMap::default();
    let mut ranked = Vec::new();
    for (index, group) in marks.wanted.iter().enumerate() {
        for (rank, &element) in group.iter().enumerate() {
            let holders = groups.entry(setting(element)).or_default();
            holders.insert(index);
            // A second element of one setting adds the labels and classes that the first lacks.
            let first = holders.iter().min() == Some(&index);
            if first || holders.len() == 2 {
                ranked.push((!first, rank, element));
            }
        }
    }
    ranked.sort_by_cached_key(|&(is_second, rank, element)| {
        (
            is_second,
            std::cmp::Reverse(groups[&setting(element)].len()),
            rank,
        )
    });
    ranked
        .into_iter()
        .take(MAX_ANCHORS)
        .map(|(.., element)| element)
        .collect()
}
