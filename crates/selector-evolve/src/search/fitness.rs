//! What makes one selector better than another.

use super::genome::{Genome, Space};
use crate::{Element, Marks, Matches, Selector};

/// A selector that the search has tried, as a [`Fitness`] sees it.
#[derive(Debug)]
pub struct Candidate<'a, 't> {
    pub(super) space: &'a Space,
    pub(super) genome: &'a Genome,
    pub(super) matches: Matches<'t>,
}

impl<'t> Candidate<'_, 't> {
    /// The elements that it matches.
    pub fn matches(&self) -> &Matches<'t> {
        &self.matches
    }

    /// How long and fragile it is. Each step costs 0.25, and each test from 0.1 for an `itemprop`,
    /// through a label, a class that is a word and a position, to 1.6 for a generated class.
    pub fn cost(&self) -> f64 {
        self.space.cost(self.genome)
    }

    /// The selector, which is built only when asked for.
    pub fn selector(&self) -> Selector {
        self.space.selector(self.genome)
    }
}

/// Scores a candidate; lower is better. A closure from `&Candidate` to `f64` is one.
///
/// ```
/// use selector_evolve::{Candidate, Learner, Marks, Tree};
///
/// let page = Tree::parse("<p><b class=net>£4</b> <b class=gross>£5</b> <b>new</b></p>");
/// let net = page.elements().find(|price| price.text() == "£4").unwrap();
///
/// // As many prices as can be had, and nothing else.
/// let fitness = |candidate: &Candidate<'_, '_>| {
///     let gain = |text: &str| if text.starts_with('£') { 5.0 } else { -10.0 };
///     candidate.cost() - candidate.matches().iter().map(|found| gain(found.text())).sum::<f64>()
/// };
/// let outcome = Learner::new().learn_with(&Marks::new(&page).want(net), &fitness)?;
/// assert_eq!(outcome.selector().select(&page).len(), 2);
/// # Ok::<(), selector_evolve::Error>(())
/// ```
pub trait Fitness: Sync {
    /// The candidate's score, which usually includes its [cost](Candidate::cost). NaN rejects it.
    fn score(&self, candidate: &Candidate<'_, '_>) -> f64;
}

impl<F: Fn(&Candidate<'_, '_>) -> f64 + Sync> Fitness for F {
    fn score(&self, candidate: &Candidate<'_, '_>) -> f64 {
        self(candidate)
    }
}

/// What a marked element that is got wrong costs, in the units of a selector's cost.
const MISTAKE: f64 = 20.0;
/// Elements closer than this to a wanted one are probably wanted.
const NEAR: f64 = 0.1;
/// Likeness is measured to this many marked elements.
const MODELS: usize = 16;

/// The default: the marks exactly, and the other elements by how they stand.
pub(super) struct Regularity<'a, 't> {
    marks: &'a Marks<'t>,
    is_like: Vec<bool>,
    like: usize,
}

impl<'a, 't> Regularity<'a, 't> {
    pub(super) fn new(marks: &'a Marks<'t>) -> Self {
        let nearest = |marked: &mut dyn Iterator<Item = &Element<'t>>, element: Element<'_>| {
            let distances = marked.take(MODELS).map(|mark| mark.distance(element));
            distances.fold(f64::INFINITY, f64::min)
        };
        let is_like = |element| {
            let wanted = nearest(&mut marks.wanted.iter().flatten(), element);
            wanted < NEAR && wanted <= nearest(&mut marks.refused.iter(), element)
        };
        let is_like: Vec<bool> = marks.tree.elements().map(is_like).collect();
        Self {
            marks,
            like: is_like.iter().filter(|&&is_like| is_like).count(),
            is_like,
        }
    }
}

impl Fitness for Regularity<'_, '_> {
    fn score(&self, candidate: &Candidate<'_, '_>) -> f64 {
        let (marks, matches) = (self.marks, candidate.matches());
        let is_matched = |element: &&Element<'_>| matches.contains(**element);
        let missed = (marks.wanted.iter()).filter(|group| !group.iter().any(|el| is_matched(&el)));
        let mistakes = missed.count() + marks.refused.iter().filter(is_matched).count();
        let like = matches
            .iter()
            .filter(|found| self.is_like[found.id()])
            .count();
        let irregular = if marks.is_one_per_root {
            let off = |root| matches.count_in(root).abs_diff(1);
            marks.tree.roots().map(off).sum()
        } else {
            self.like - like
        };
        let unlike = matches.len() - like;
        MISTAKE * mistakes as f64 + 3.0 * ((irregular + unlike) as f64).ln_1p() + candidate.cost()
    }
}
