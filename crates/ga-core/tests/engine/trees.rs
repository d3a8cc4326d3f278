use ga_core::crossover::Subtree;
use ga_core::genome::{Node, Tree, Trees};
use ga_core::mutation::{Hoist, Point, Regrow, Shrink};
use ga_core::rand::RngExt;
use ga_core::selection::{DoubleTournament, Tournament};
use ga_core::{Crossover, Evolution, Initializer, Island, Mutation, Random, Stop, StopReason};
use proptest::prelude::*;
use serde::{Deserialize, Serialize};

use crate::support::{assert_distribution, assert_uniform, rng, seeded};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Op {
    X,
    Number(i8),
    Negate,
    Add,
    Multiply,
    IfPositive,
}

impl Node for Op {
    fn arity(&self) -> usize {
        match self {
            Self::X | Self::Number(_) => 0,
            Self::Negate => 1,
            Self::Add | Self::Multiply => 2,
            Self::IfPositive => 3,
        }
    }
}

pub fn trees() -> Trees<Op> {
    Trees::new([Op::X, Op::Negate, Op::Add, Op::Multiply, Op::IfPositive])
        .constants(|rng: &mut Random| Op::Number(rng.random_range(1..=3)))
}

pub fn tree_island(trees: &Trees<Op>) -> Island<Tree<Op>> {
    Island::new(trees.clone())
        .crossover(Subtree::new(trees))
        .mutation(Regrow::new(trees))
        .mutation_rate(0.2)
}

/// How far the tree is from `x³ + x² + x`.
pub fn error(tree: &Tree<Op>) -> f64 {
    let error_at = |x: f64| {
        let value = tree.evaluate(|op, children: &[f64]| match op {
            Op::X => x,
            Op::Number(number) => f64::from(*number),
            Op::Negate => -children[0],
            Op::Add => children[0] + children[1],
            Op::Multiply => children[0] * children[1],
            Op::IfPositive => children[if children[0] > 0.0 { 1 } else { 2 }],
        });
        (value - x * x * x - x * x - x).abs()
    };
    (-4..=4).map(|step| error_at(f64::from(step) / 2.0)).sum()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn operators_give_whole_trees_within_the_limits(seed: u64, depth in 0..7_usize, size in 1..40_usize) {
        let (trees, rng) = (trees().max_depth(depth).max_size(size), &mut rng(seed));
        let mutations: [&dyn Mutation<Tree<Op>>; 4] = [&Regrow::new(&trees).depth(4), &Point::new(&trees), &Hoist, &Shrink::new(&trees)];
        let is_sound = |tree: &Tree<Op>| {
            Tree::from_postfix(tree.nodes().to_vec()).is_ok() && tree.size() <= size && tree.depth() <= depth
        };
        for kind in (0..4).cycle().take(20) {
            let (mut a, mut b) = (trees.generate(rng), trees.generate(rng));
            prop_assert!(is_sound(&a));
            Subtree::new(&trees).cross(&mut a, &mut b, rng);
            prop_assert!(is_sound(&a) && is_sound(&b));
            let before = a.size();
            mutations[kind].mutate(&mut a, rng);
            prop_assert!(is_sound(&a));
            match kind {
                1 => prop_assert_eq!(a.size(), before),
                2 | 3 => prop_assert!(a.size() < before || before == 1),
                _ => {}
            }
        }
    }
}

#[test]
fn the_first_population_is_ramped_half_and_half() {
    let chains = Trees::new([Op::X, Op::Negate]).first_depths(2..=3);
    // Half are full. The others stop with probability one half at each level below the root.
    let expected = [(1, 0.25), (2, 0.25 + 0.125 + 0.0625), (3, 0.25 + 0.0625)];
    assert_distribution(expected, |rng| chains.generate(rng).depth());
}

#[test]
fn crossover_mostly_exchanges_functions() {
    let tree = |leaf| Tree::from_postfix(vec![leaf, Op::Negate]).unwrap();
    let expected = [(1, 0.9 * 0.1), (2, 0.9 * 0.9 + 0.1 * 0.1), (3, 0.1 * 0.9)];
    let crossover = Subtree::new(&trees());
    assert_distribution(expected, |rng| {
        let (mut a, mut b) = (tree(Op::X), tree(Op::Number(1)));
        crossover.cross(&mut a, &mut b, rng);
        assert_eq!(
            (a.nodes()[0], b.nodes()[0], a.size() + b.size()),
            (Op::Number(1), Op::X, 4)
        );
        a.size()
    });
}

#[test]
fn a_hoist_lifts_any_part() {
    let sum = Tree::from_postfix(vec![Op::X, Op::Number(1), Op::Add]).unwrap();
    assert_uniform([false, true], |rng| {
        let mut tree = sum.clone();
        Hoist.mutate(&mut tree, rng);
        tree.nodes() == [Op::X]
    });
}

#[test]
fn a_formula_is_found_from_its_values() {
    let island = tree_island(&trees()).population(300);
    let mut evolution = Evolution::builder()
        .island(island)
        .minimize()
        .build()
        .unwrap();
    let outcome = evolution
        .run(&error, &Stop::target(0.0).or(Stop::generations(100)))
        .unwrap();
    assert_eq!(outcome.reason(), StopReason::Target);
}

#[test]
fn a_double_tournament_holds_bloat_back() {
    let mean_size = |parsimony| {
        let selection = DoubleTournament::new(Tournament::new(5)).parsimony(parsimony);
        let islands = (0..5).map(|_| tree_island(&trees()).selection(selection));
        let mut evolution = Evolution::builder()
            .islands(islands)
            .minimize()
            .build()
            .unwrap();
        evolution.run(&error, &Stop::generations(60)).unwrap();
        let trees = evolution
            .populations()
            .flat_map(|population| population.genomes());
        trees.map(Tree::size).sum::<usize>() / 500
    };
    assert!(
        2 * mean_size(0.7) < mean_size(0.5),
        "{} {}",
        mean_size(0.7),
        mean_size(0.5)
    );
}

#[test]
fn broken_trees_and_settings_are_refused() {
    for nodes in [vec![], vec![Op::X, Op::X], vec![Op::X, Op::Add]] {
        assert!(Tree::from_postfix(nodes).is_err());
    }
    for (trees, cause) in [
        (Trees::new([Op::X]), "one function"),
        (Trees::new([Op::Add]), "one leaf"),
        (
            trees().constants(|_: &mut Random| Op::Add),
            "must give leaves",
        ),
        (trees().first_depths(1..=101), "first_depths"),
        (trees().max_size(0), "max_size"),
    ] {
        let error = Evolution::builder()
            .island(tree_island(&trees))
            .build()
            .unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[cfg(feature = "json")]
#[test]
fn a_tree_of_any_depth_is_evaluated_and_stored() {
    let nodes = std::iter::once(Op::X).chain(std::iter::repeat_n(Op::Negate, 100_000));
    let tree = Tree::from_postfix(nodes.collect()).unwrap();
    assert_eq!(tree.depth(), 100_000);
    assert!(
        serde_json::from_str::<Tree<Op>>(&serde_json::to_string(&tree).unwrap()).unwrap() == tree
    );
    assert!(serde_json::from_str::<Tree<Op>>(r#"["X", "Add"]"#).is_err());
}
