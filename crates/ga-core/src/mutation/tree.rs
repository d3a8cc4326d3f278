use crate::genome::{Node, Tree, Trees};
use crate::{Error, Initializer, Mutation, Random};

/// Subtree mutation: puts a new random branch in the place of a uniformly drawn subtree.
#[derive(Clone, Debug)]
pub struct Regrow<N> {
    trees: Trees<N>,
    depth: usize,
}

impl<N: Node> Regrow<N> {
    /// Takes its nodes and its limits from `trees`.
    pub fn new(trees: &Trees<N>) -> Self {
        Self {
            trees: trees.clone(),
            depth: 2,
        }
    }

    /// The most depth of a new branch. Default: 2.
    #[must_use]
    pub fn depth(mut self, depth: usize) -> Self {
        self.depth = depth;
        self
    }
}

impl<N: Node> Mutation<Tree<N>> for Regrow<N> {
    fn mutate(&self, tree: &mut Tree<N>, rng: &mut Random) {
        let place = tree.subtree(rng.below(tree.size()));
        if let Some(branch) = self.trees.branch_for(tree, &place, self.depth, rng) {
            tree.0.splice(place, branch);
        }
    }

    fn validate(&self) -> Result<(), Error> {
        self.trees.validate()
    }
}

/// Changes one uniformly drawn node and keeps the shape: a function becomes another of its arity,
/// if there is one, and a leaf is drawn afresh.
#[derive(Clone, Debug)]
pub struct Point<N> {
    trees: Trees<N>,
}

impl<N: Node> Point<N> {
    /// Takes its nodes from `trees`.
    pub fn new(trees: &Trees<N>) -> Self {
        Self {
            trees: trees.clone(),
        }
    }
}

impl<N: Node> Mutation<Tree<N>> for Point<N> {
    fn mutate(&self, tree: &mut Tree<N>, rng: &mut Random) {
        let index = rng.below(tree.size());
        let new = match &tree.0[index] {
            leaf if leaf.arity() == 0 => self.trees.leaf(rng),
            function => self.trees.function_like(function, rng),
        };
        if let Some(new) = new {
            tree.0[index] = new;
        }
    }

    fn validate(&self) -> Result<(), Error> {
        self.trees.validate()
    }
}

/// Lifts a part of a function's subtree into that subtree's place, so the tree gets smaller.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hoist;

impl<N: Node> Mutation<Tree<N>> for Hoist {
    fn mutate(&self, tree: &mut Tree<N>, rng: &mut Random) {
        if let Some(root) = tree.pick(false, rng) {
            let outer = tree.subtree(root);
            let inner = tree.subtree(outer.start + rng.below(outer.len() - 1));
            tree.0.drain(inner.end..outer.end);
            tree.0.drain(outer.start..inner.start);
        }
    }
}

/// Puts a random leaf in the place of a function's subtree, so the tree gets smaller.
#[derive(Clone, Debug)]
pub struct Shrink<N> {
    trees: Trees<N>,
}

impl<N: Node> Shrink<N> {
    /// Takes its leaves from `trees`.
    pub fn new(trees: &Trees<N>) -> Self {
        Self {
            trees: trees.clone(),
        }
    }
}

impl<N: Node> Mutation<Tree<N>> for Shrink<N> {
    fn mutate(&self, tree: &mut Tree<N>, rng: &mut Random) {
        if let (Some(root), Some(leaf)) = (tree.pick(false, rng), self.trees.leaf(rng)) {
            tree.0.splice(tree.subtree(root), [leaf]);
        }
    }

    fn validate(&self) -> Result<(), Error> {
        self.trees.validate()
    }
}
