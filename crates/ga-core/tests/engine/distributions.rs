//! Crossovers, mutations and initializers follow the distributions that their docs state.

use ga_core::crossover::*;
use ga_core::genome::*;
use ga_core::mutation::*;
use ga_core::rand::RngExt;
use ga_core::{Initializer, Random};

use crate::support::{assert_cumulative, assert_distribution, assert_uniform};

fn mutated<G>(mutation: &impl Mutation<G>, mut genome: G, rng: &mut Random) -> G {
    mutation.mutate(&mut genome, rng);
    genome
}

/// The genes that a child of `len` zeros takes from `len` ones.
fn exchanged(crossover: &impl Crossover<Bits>, len: usize, rng: &mut Random) -> Bits {
    let (mut a, mut b) = (
        Bits::zeros(len),
        std::iter::repeat_n(true, len).collect::<Bits>(),
    );
    crossover.cross(&mut a, &mut b, rng);
    assert!(a.iter().zip(b.iter()).all(|(a, b)| a != b));
    a
}

/// The patterns of four bits that are each set with this probability.
fn independent(rate: f64) -> impl Iterator<Item = (u64, f64)> {
    (0..16_u64).map(move |bits| {
        (
            bits,
            rate.powi(bits.count_ones() as i32) * (1.0 - rate).powi(4 - bits.count_ones() as i32),
        )
    })
}

#[test]
fn bits_flip_and_cross_independently_at_their_rate() {
    for rate in [0.0, 0.1, 0.5, 0.7, 1.0] {
        assert_distribution(independent(rate), |rng| {
            mutated(&BitFlip::new(rate), Bits::zeros(4), rng).field(0..4)
        });
        assert_distribution(independent(rate), |rng| {
            mutated(&BitFlip::new(rate), Bits::zeros(66), rng).field(62..66)
        });
        assert_distribution(independent(rate), |rng| {
            exchanged(&Uniform::new(rate), 66, rng).field(62..66)
        });
    }
    assert_uniform([1, 2, 4], |rng| {
        mutated(&BitFlip::new(Rate::OneGene), Bits::zeros(3), rng).field(0..3)
    });
}

#[test]
fn cuts_are_uniform() {
    let cuts = |bits: Bits| {
        (1..bits.len())
            .filter(|&gap| bits.get(gap) != bits.get(gap - 1))
            .collect::<Vec<_>>()
    };
    assert_uniform((1..5).map(|cut| vec![cut]), |rng| {
        cuts(exchanged(&OnePoint, 5, rng))
    });
    let pairs = (1..6).flat_map(|first| (first + 1..6).map(move |second| vec![first, second]));
    assert_uniform(pairs, |rng| cuts(exchanged(&NPoint::new(2), 6, rng)));
    assert_uniform([9], |rng| cuts(exchanged(&NPoint::new(20), 10, rng)).len());
}

#[test]
fn initializers_are_uniform() {
    assert_distribution(independent(0.5), |rng| {
        BitStrings::new(66).generate(rng).field(62..66)
    });
    let orders = [
        [0, 1, 2],
        [0, 2, 1],
        [1, 0, 2],
        [1, 2, 0],
        [2, 0, 1],
        [2, 1, 0],
    ]
    .map(Vec::from);
    assert_uniform(orders, |rng| Permutations::new(3).generate(rng).to_vec());
    assert_uniform(-2..=2, |rng| Bounds::uniform(1, -2..=2).generate(rng)[0]);
    assert_cumulative(&[(2.0, 0.25), (4.0, 0.75)], |rng| {
        Bounds::uniform(1, 1.0..=5.0).generate(rng)[0]
    });
    let sequences = Sequences::new(2..=5, |_: &mut Random| ());
    assert_uniform(2..=5, |rng| sequences.generate(rng).len());
}

#[test]
fn gaussian_steps_are_normal() {
    let gaussian = Gaussian::new(&Bounds::uniform(1, -100.0..=100.0), 1.0, 0.01);
    let normal = [
        (1.0, 0.02275),
        (3.0, 0.15866),
        (5.0, 0.5),
        (7.0, 0.84134),
        (9.0, 0.97725),
    ];
    assert_cumulative(&normal, |rng| mutated(&gaussian, vec![5.0], rng)[0]);
    let rounded = Gaussian::new(&Bounds::uniform(1, 0..=2), 1.0, 0.25);
    assert_distribution([(0, 0.15866), (1, 0.68269), (2, 0.15866)], |rng| {
        mutated(&rounded, vec![1], rng)[0]
    });
}

#[test]
fn polynomial_steps_are_cut_off_at_the_bounds() {
    let polynomial = Polynomial::new(&Bounds::uniform(1, 0.0..=1.0), 1.0, 2.0);
    // The probability of a step longer than this, to a side that has this much room.
    let beyond = |step: f64, room: f64| {
        0.5 * ((1.0 - step).powi(3) - (1.0 - room).powi(3)) / (1.0 - (1.0 - room).powi(3))
    };
    let points = [
        (0.0, 0.0),
        (0.1, beyond(0.1, 0.2)),
        (0.2, 0.5),
        (0.5, 1.0 - beyond(0.3, 0.8)),
    ];
    assert_cumulative(&points, |rng| mutated(&polynomial, vec![0.2], rng)[0]);
}

#[test]
fn blend_is_uniform_on_the_widened_interval() {
    let blend = Blend::new(&Bounds::uniform(1, -9.0..=9.0), 0.5);
    assert_cumulative(&[(0.0, 0.0), (1.0, 0.25), (3.0, 0.75), (4.0, 1.0)], |rng| {
        let mut child = vec![1.0];
        blend.cross(&mut child, &mut vec![3.0], rng);
        child[0]
    });
}

#[test]
fn simulated_binary_spreads_as_published() {
    let sbx = SimulatedBinary::new(&Bounds::uniform(1, -1e9..=1e9), 2.0);
    let children = |rng: &mut Random| {
        let (mut a, mut b) = (vec![-1.0_f64], vec![1.0]);
        sbx.cross(&mut a, &mut b, rng);
        assert!((a[0] + b[0]).abs() < 1e-6);
        a[0]
    };
    // Half of the genes are left alone, with a spread of exactly 1.
    let spread = [
        (0.5, 0.25 * 0.125),
        (1.0 - 1e-12, 0.25),
        (1.0, 0.75),
        (2.0, 1.0 - 0.25 / 8.0),
    ];
    assert_cumulative(&spread, |rng| children(rng).abs());
    assert_distribution([(false, 0.75), (true, 0.25)], |rng| children(rng) > 0.0);
}

#[test]
fn reorderings_pick_their_positions_as_stated() {
    let after = |mutation: &dyn Mutation<Vec<char>>, rng: &mut Random| {
        let mut letters = vec!['a', 'b', 'c', 'd'];
        mutation.mutate(&mut letters, rng);
        String::from_iter(letters)
    };
    assert_uniform(
        ["bacd", "cbad", "dbca", "acbd", "adcb", "abdc"].map(String::from),
        |rng| after(&Swap, rng),
    );
    let stretches = ["bacd", "acbd", "abdc", "cbad", "adcb", "dcba"].map(String::from);
    assert_uniform(stretches.clone(), |rng| after(&Inversion, rng));
    let (two, up_to_three) = ((1.0_f64 / 3.0).cbrt(), (2.0_f64 / 3.0).cbrt());
    let three = (up_to_three - two) / 2.0;
    let shares = [
        two / 3.0,
        two / 3.0,
        two / 3.0,
        three,
        three,
        1.0 - up_to_three,
    ];
    assert_distribution(stretches.into_iter().zip(shares), |rng| {
        after(&ShortInversion, rng)
    });
}

#[test]
fn sequence_mutations_pick_their_places_uniformly() {
    let space = Sequences::new(0..=9, |_: &mut Random| 0);
    assert_uniform([[0, 1, 2], [1, 0, 2], [1, 2, 0]].map(Vec::from), |rng| {
        mutated(&Insert::new(&space), vec![1, 2], rng)
    });
    assert_uniform([vec![1], vec![2]], |rng| {
        mutated(&Delete::new(&space), vec![1, 2], rng)
    });
    assert_uniform([vec![0, 2], vec![1, 0]], |rng| {
        mutated(&Substitute::new(&space), vec![1, 2], rng)
    });
}

#[test]
fn one_of_follows_its_weights() {
    let set = |value: u8| move |genome: &mut u8, _: &mut Random| *genome = value;
    let choice = OneOf::new()
        .with(0.0, set(1))
        .with(1.0, set(2))
        .with(3.0, set(3));
    assert_distribution([(2, 0.25), (3, 0.75)], |rng| mutated(&choice, 0, rng));
}

#[test]
fn the_engine_crosses_and_mutates_at_its_rates() {
    let island = ga_core::Island::new(|rng: &mut Random| (false, false, rng.random::<u64>()))
        .population(40_001)
        .crossover(
            |a: &mut (bool, bool, u64), b: &mut (bool, bool, u64), _: &mut Random| {
                (a.0, b.0) = (true, true)
            },
        )
        .crossover_rate(0.5)
        .mutation(|genome: &mut (bool, bool, u64), _: &mut Random| genome.1 = true)
        .mutation_rate(0.2);
    let mut evolution = ga_core::Evolution::builder()
        .island(island)
        .noisy(true)
        .build()
        .unwrap();
    evolution
        .run(&|_: &(bool, bool, u64)| 0, &ga_core::Stop::generations(0))
        .unwrap();
    let batch = evolution.ask().unwrap();
    let mut children = batch.iter().map(|child| (child.0, child.1));
    let expected = [
        ((false, false), 0.4),
        ((true, false), 0.4),
        ((false, true), 0.1),
        ((true, true), 0.1),
    ];
    assert_distribution(expected, |_| children.next().unwrap());
}
