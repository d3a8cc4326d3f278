use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use super::tree::height;
use super::{Node, Tree};
use crate::error::{require, require_some};
use crate::{Error, Initializer, Random};

/// Making a tree recurses once for each level.
const MAX_FIRST_DEPTH: usize = 100;

/// The [`Tree`]s that can be built from some nodes, within limits that hold bloat in check.
///
/// It draws a first population by Koza's ramped half-and-half: for each tree a depth, and then
/// either every branch reaches that depth, or each ends where a leaf is drawn. The tree operators
/// take their nodes and limits from it. For steady pressure towards small trees, add a
/// [`DoubleTournament`](crate::selection::DoubleTournament).
///
/// `examples/symbolic_regression.rs` shows them together.
///
/// ```
/// use ga_core::genome::{Node, Tree, Trees};
/// use ga_core::{Evolution, Island, Stop, crossover::Subtree, mutation::Regrow};
///
/// #[derive(Clone, PartialEq)]
/// enum Op { One, Add, Multiply }
///
/// impl Node for Op {
///     fn arity(&self) -> usize {
///         if *self == Op::One { 0 } else { 2 }
///     }
/// }
///
/// // A way to write 42 with ones.
/// let value = |tree: &Tree<Op>| tree.evaluate(|op, children: &[f64]| match op {
///     Op::One => 1.0,
///     Op::Add => children[0] + children[1],
///     Op::Multiply => children[0] * children[1],
/// });
/// let trees = Trees::new([Op::One, Op::Add, Op::Multiply]).max_size(41);
/// let island = Island::new(trees.clone()).crossover(Subtree::new(&trees)).mutation(Regrow::new(&trees));
/// let mut evolution = Evolution::builder().island(island).minimize().build()?;
/// let best = evolution.run(&|tree: &Tree<Op>| (value(tree) - 42.0).abs(), &Stop::target(0.0))?.into_best();
/// assert_eq!(value(best.genome()), 42.0);
/// # Ok::<(), ga_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Trees<N> {
    functions: Arc<[N]>,
    leaves: Arc<[N]>,
    constants: Option<Arc<dyn Initializer<N>>>,
    depths: RangeInclusive<usize>,
    pub(crate) limits: TreeLimits,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TreeLimits {
    depth: usize,
    size: usize,
}

impl TreeLimits {
    /// Whether `tree` stays within the limits with `branch` in the `place` of a subtree.
    pub fn allow<N: Node>(self, tree: &Tree<N>, place: &Range<usize>, branch: &[N]) -> bool {
        if tree.size() - place.len() + branch.len() > self.size {
            return false;
        }
        // Counting a branch's functions is quicker than measuring it, and mostly settles it.
        let functions = branch.iter().filter(|node| node.arity() > 0).count();
        let room = self.depth.saturating_sub(tree.level(place.end - 1));
        functions <= room || height(branch) <= room
    }
}

impl<N: Node> Trees<N> {
    /// Trees of these functions and leaves. A node that is listed twice is drawn twice as often.
    pub fn new(nodes: impl IntoIterator<Item = N>) -> Self {
        let (functions, leaves): (Vec<N>, Vec<N>) =
            nodes.into_iter().partition(|node| node.arity() > 0);
        Self {
            functions: functions.into(),
            leaves: leaves.into(),
            constants: None,
            depths: 2..=6,
            limits: TreeLimits {
                depth: 17,
                size: 200,
            },
        }
    }

    /// Adds one more kind of leaf, which is made afresh whenever it is drawn: Koza's ephemeral
    /// random constants. `constants` must give only leaves.
    #[must_use]
    pub fn constants(mut self, constants: impl Initializer<N> + 'static) -> Self {
        self.constants = Some(Arc::new(constants));
        self
    }

    /// The depths of the first population, up to 100, as far as the limits allow. Default: `2..=6`.
    ///
    /// Lower them with a small [`max_size`](Self::max_size), which cuts deep trees short on one side.
    /// With 30 nodes, `2..=3` finds formulas more often.
    #[must_use]
    pub fn first_depths(mut self, depths: RangeInclusive<usize>) -> Self {
        self.depths = depths;
        self
    }

    /// No operator makes a tree deeper than this. Default: 17.
    #[must_use]
    pub fn max_depth(mut self, depth: usize) -> Self {
        self.limits.depth = depth;
        self
    }

    /// No operator makes a tree of more nodes than this. Default: 200.
    #[must_use]
    pub fn max_size(mut self, nodes: usize) -> Self {
        self.limits.size = nodes;
        self
    }

    fn kinds_of_leaf(&self) -> usize {
        self.leaves.len() + usize::from(self.constants.is_some())
    }

    /// `None` only with settings that `validate` refuses.
    pub(crate) fn leaf(&self, rng: &mut Random) -> Option<N> {
        let listed = self.leaves.get(rng.below(self.kinds_of_leaf())).cloned();
        let constant = || {
            self.constants
                .as_ref()
                .map(|constants| constants.generate(rng))
        };
        let leaf = listed.or_else(constant).filter(|node| node.arity() == 0);
        leaf.or_else(|| self.leaves.first().cloned())
    }

    /// Another function with the arity of `node`.
    pub(crate) fn function_like(&self, node: &N, rng: &mut Random) -> Option<N> {
        let mut others = self
            .functions
            .iter()
            .filter(|other| other.arity() == node.arity() && *other != node);
        others.nth(rng.below(others.clone().count())).cloned()
    }

    /// A random tree to stand in the `place` of a subtree, as deep as `depth` if the limits allow.
    pub(crate) fn branch_for(
        &self,
        tree: &Tree<N>,
        place: &Range<usize>,
        depth: usize,
        rng: &mut Random,
    ) -> Option<Vec<N>> {
        let depth = depth.min(self.limits.depth.saturating_sub(tree.level(place.end - 1)));
        let mut spare = self
            .limits
            .size
            .saturating_sub(tree.size() - place.len() + 1);
        let mut nodes = Vec::new();
        self.grow(0, depth.min(MAX_FIRST_DEPTH), &mut spare, rng, &mut nodes)?;
        Some(nodes)
    }

    /// Adds a tree with no leaf above depth `least` and none below `most`. Beside its root it may
    /// have `spare` nodes, and ends in leaves when they run out.
    fn grow(
        &self,
        least: usize,
        most: usize,
        spare: &mut usize,
        rng: &mut Random,
        nodes: &mut Vec<N>,
    ) -> Option<()> {
        let leaves = if least > 0 { 0 } else { self.kinds_of_leaf() };
        let function = self.functions.get(rng.below(self.functions.len() + leaves));
        let node = match function.filter(|function| most > 0 && function.arity() <= *spare) {
            Some(function) => {
                *spare -= function.arity();
                for _ in 0..function.arity() {
                    self.grow(least.saturating_sub(1), most - 1, spare, rng, nodes)?;
                }
                function.clone()
            }
            None => self.leaf(rng)?,
        };
        nodes.push(node);
        Some(())
    }
}

impl<N: Node> Initializer<Tree<N>> for Trees<N> {
    /// # Panics
    ///
    /// If there is no leaf to draw, which [`validate`](Self::validate) reports.
    fn generate(&self, rng: &mut Random) -> Tree<N> {
        let most = (*self.depths.end())
            .min(self.limits.depth)
            .min(MAX_FIRST_DEPTH);
        let shallowest = most.min(*self.depths.start());
        let depth = shallowest + rng.below(most - shallowest + 1);
        let least = if rng.chance(0.5) { depth } else { depth.min(1) };
        let mut nodes = Vec::new();
        let grown = self.grow(
            least,
            depth,
            &mut self.limits.size.saturating_sub(1),
            rng,
            &mut nodes,
        );
        assert!(grown.is_some(), "the trees have no leaf");
        Tree(nodes)
    }

    fn admits(&self, tree: &Tree<N>) -> bool {
        tree.size() <= self.limits.size && tree.depth() <= self.limits.depth
    }

    fn validate(&self) -> Result<(), Error> {
        require(
            !self.functions.is_empty(),
            "nodes",
            "there must be at least one function",
        )?;
        require(
            self.kinds_of_leaf() > 0,
            "nodes",
            "there must be at least one leaf",
        )?;
        if let Some(constants) = &self.constants {
            constants
                .validate()
                .map_err(|error| error.within("constants"))?;
            let sample = constants.generate(&mut rand::SeedableRng::seed_from_u64(0));
            require(sample.arity() == 0, "constants", "must give leaves")?;
        }
        require(
            !self.depths.is_empty(),
            "first_depths",
            "the range is empty",
        )?;
        let problem = format!("must end at {MAX_FIRST_DEPTH} or less");
        require(
            *self.depths.end() <= MAX_FIRST_DEPTH,
            "first_depths",
            &problem,
        )?;
        require_some("max_size", self.limits.size)
    }
}

impl<N> fmt::Debug for Trees<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trees")
            .field("first_depths", &self.depths)
            .field("max_depth", &self.limits.depth)
            .field("max_size", &self.limits.size)
            .finish_non_exhaustive()
    }
}
