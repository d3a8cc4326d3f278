use std::ops::Range;

use crate::error::require_probability;
use crate::genome::{Node, Tree, TreeLimits, Trees};
use crate::{Crossover, Error, Random};

/// Koza's crossover: exchanges a subtree of one parent with a subtree of the other. A child that
/// would pass the limits stays as its parent was.
#[derive(Clone, Copy, Debug)]
pub struct Subtree {
    limits: TreeLimits,
    leaf_rate: f64,
}

impl Subtree {
    /// Takes its limits from `trees`.
    pub fn new<N: Node>(trees: &Trees<N>) -> Self {
        Self {
            limits: trees.limits,
            leaf_rate: 0.1,
        }
    }

    /// The probability that a subtree is a lone leaf. Default: 0.1, since half of a tree's nodes are
    /// leaves, and exchanging those changes little.
    #[must_use]
    pub fn leaf_rate(mut self, rate: f64) -> Self {
        self.leaf_rate = rate;
        self
    }

    fn pick<N: Node>(&self, tree: &Tree<N>, rng: &mut Random) -> Range<usize> {
        let root = tree.pick(rng.chance(self.leaf_rate), rng);
        tree.subtree(root.unwrap_or(0))
    }
}

impl<N: Node> Crossover<Tree<N>> for Subtree {
    fn cross(&self, a: &mut Tree<N>, b: &mut Tree<N>, rng: &mut Random) {
        let (ours, theirs) = (self.pick(a, rng), self.pick(b, rng));
        let a_fits = self.limits.allow(a, &ours, &b.0[theirs.clone()]);
        let b_fits = self.limits.allow(b, &theirs, &a.0[ours.clone()]);
        match (a_fits, b_fits) {
            (true, true) if ours.len() >= theirs.len() => {
                exchange(&mut a.0, ours, &mut b.0, theirs)
            }
            (true, true) => exchange(&mut b.0, theirs, &mut a.0, ours),
            (true, false) => drop(a.0.splice(ours, b.0[theirs].iter().cloned())),
            (false, true) => drop(b.0.splice(theirs, a.0[ours].iter().cloned())),
            (false, false) => {}
        }
    }

    fn validate(&self) -> Result<(), Error> {
        require_probability("leaf_rate", self.leaf_rate)
    }
}

/// Exchanges a `long` stretch of `giver` with a `short` one of `taker`, with no buffer.
fn exchange<N>(giver: &mut Vec<N>, long: Range<usize>, taker: &mut Vec<N>, short: Range<usize>) {
    let middle = long.start + short.len();
    giver[long.start..middle].swap_with_slice(&mut taker[short.clone()]);
    taker.splice(short.end..short.end, giver.drain(middle..long.end));
}
