use std::fmt;
use std::ops::Range;

use crate::{Error, Random};

/// What a [`Tree`] is made of: usually an enum of your functions, variables and constants.
pub trait Node: Clone + PartialEq + Send + Sync + 'static {
    /// How many children it takes; 0 for a leaf. Any subtree must do as any child.
    fn arity(&self) -> usize;
}

/// An expression or a program, for genetic programming.
///
/// Its nodes lie in one vector, each after its children. So a tree is copied at once, evaluated
/// without recursion, and saved at any depth. It prints as nested calls.
///
/// ```
/// use ga_core::genome::{Node, Tree};
///
/// #[derive(Clone, PartialEq)]
/// enum Op { Subtract, Number(i32) }
///
/// impl Node for Op {
///     fn arity(&self) -> usize {
///         if *self == Op::Subtract { 2 } else { 0 }
///     }
/// }
///
/// let tree = Tree::from_postfix(vec![Op::Number(5), Op::Number(3), Op::Subtract])?;
/// let value = tree.evaluate(|op, children: &[i32]| match op {
///     Op::Subtract => children[0] - children[1],
///     Op::Number(number) => *number,
/// });
/// assert_eq!((value, tree.size(), tree.depth()), (2, 3, 1));
/// # Ok::<(), ga_core::Error>(())
/// ```
#[derive(Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Vec<N>", into = "Vec<N>")
)]
pub struct Tree<N: Node>(pub(crate) Vec<N>);

impl<N: Node> Tree<N> {
    /// The tree with these nodes, each after its children, as in reverse Polish notation.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] unless they make exactly one tree.
    pub fn from_postfix(nodes: Vec<N>) -> Result<Self, Error> {
        let join = |roots: usize, node: &N| Some(roots.checked_sub(node.arity())? + 1);
        match nodes.iter().try_fold(0, join) {
            Some(1) => Ok(Self(nodes)),
            Some(roots) => Err(Error::setting(
                "tree",
                format!("the nodes make {roots} trees"),
            )),
            None => Err(Error::setting("tree", "a node has too few children")),
        }
    }

    /// The nodes, each after its children, so that the root is last.
    pub fn nodes(&self) -> &[N] {
        &self.0
    }

    /// The number of nodes.
    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// The most steps from the root to a leaf; 0 for a lone leaf.
    pub fn depth(&self) -> usize {
        height(&self.0)
    }

    /// Works out the tree's value from the leaves up. `apply` gets a node and its children's values.
    ///
    /// With an array as the value, one pass computes a whole data set, which is several times
    /// quicker than a pass for each row.
    pub fn evaluate<T>(&self, apply: impl FnMut(&N, &[T]) -> T) -> T {
        fold(&self.0, apply)
    }

    /// Where in [`nodes`](Self::nodes) the subtree lies whose root is at index `root`.
    ///
    /// # Panics
    ///
    /// If `root` is past the end.
    pub fn subtree(&self, root: usize) -> Range<usize> {
        let (mut start, mut missing) = (root, self.0[root].arity());
        while missing > 0 {
            start -= 1;
            missing = missing + self.0[start].arity() - 1;
        }
        start..root + 1
    }

    /// Puts `branch` in the place of the subtree whose root is at index `root`.
    ///
    /// # Panics
    ///
    /// If `root` is past the end.
    pub fn replace(&mut self, root: usize, branch: Self) {
        self.0.splice(self.subtree(root), branch.0);
    }

    /// The index of a uniformly drawn leaf or function; `None` if there is no function.
    pub(crate) fn pick(&self, leaf: bool, rng: &mut Random) -> Option<usize> {
        let mut fitting = (0..self.size()).filter(|&index| (self.0[index].arity() == 0) == leaf);
        fitting.nth(rng.below(fitting.clone().count()))
    }

    /// How many steps below the root the node at `index` is.
    pub(crate) fn level(&self, index: usize) -> usize {
        // A later node is an ancestor if it takes more children than have been completed since.
        let (mut level, mut completed) = (0, 0_usize);
        for node in &self.0[index + 1..] {
            let left = completed.checked_sub(node.arity());
            level += usize::from(left.is_none());
            completed = left.map_or(0, |left| left + 1);
        }
        level
    }
}

#[inline]
fn fold<N: Node, T>(nodes: &[N], mut apply: impl FnMut(&N, &[T]) -> T) -> T {
    let mut stack = Vec::with_capacity(nodes.len().min(32));
    for node in nodes {
        let first = stack.len() - node.arity();
        let value = apply(node, &stack[first..]);
        stack.truncate(first);
        stack.push(value);
    }
    stack.swap_remove(0)
}

pub(super) fn height<N: Node>(nodes: &[N]) -> usize {
    fold(nodes, |_, children: &[usize]| {
        children.iter().max().map_or(0, |tallest| tallest + 1)
    })
}

impl<N: Node> Clone for Tree<N> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl<N: Node> TryFrom<Vec<N>> for Tree<N> {
    type Error = Error;

    fn try_from(nodes: Vec<N>) -> Result<Self, Error> {
        Self::from_postfix(nodes)
    }
}

impl<N: Node> From<Tree<N>> for Vec<N> {
    fn from(tree: Tree<N>) -> Self {
        tree.0
    }
}

impl<N: Node + fmt::Display> fmt::Display for Tree<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.evaluate(|node, children: &[String]| match children {
            [] => node.to_string(),
            _ => format!("{node}({})", children.join(", ")),
        }))
    }
}
