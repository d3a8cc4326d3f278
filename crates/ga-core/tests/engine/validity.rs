//! Operators keep genomes valid.

use ga_core::crossover::*;
use ga_core::genome::*;
use ga_core::mutation::*;
use ga_core::rand::RngExt;
use ga_core::{Initializer, Random};
use proptest::prelude::*;

use crate::support::{rng, seeded};

/// Breeds two random genomes for a while, and checks them after every operator.
fn exercise<G: Clone>(
    seed: u64,
    space: &impl Initializer<G>,
    crossovers: &[&dyn Crossover<G>],
    mutations: &[&dyn Mutation<G>],
    valid: impl Fn(&G) -> bool,
) -> bool {
    let rng = &mut rng(seed);
    let (mut a, mut b) = (space.generate(rng), space.generate(rng));
    let valid = |genome: &G| space.admits(genome) && valid(genome);
    valid(&a)
        && (0..5).all(|_| {
            let crossed = crossovers.iter().all(|crossover| {
                crossover.cross(&mut a, &mut b, rng);
                valid(&a) && valid(&b)
            });
            crossed
                && mutations.iter().all(|mutation| {
                    mutation.mutate(&mut a, rng);
                    valid(&a)
                })
        })
}

fn stays_in_bounds<T: Number>(seed: u64, ends: Vec<(T, T)>) -> bool {
    let ranges: Vec<_> = ends
        .into_iter()
        .map(|(a, b)| if a < b { a..=b } else { b..=a })
        .collect();
    let bounds = Bounds::new(ranges.clone());
    exercise(
        seed,
        &bounds,
        &[
            &OnePoint,
            &NPoint::new(3),
            &Uniform::default(),
            &Blend::new(&bounds, 2.0),
            &SimulatedBinary::new(&bounds, 0.0),
        ],
        &[
            &Gaussian::new(&bounds, 0.5, 3.0),
            &Polynomial::new(&bounds, 1.0, 0.5),
            &Reset::new(&bounds, Rate::OneGene),
        ],
        |genes| {
            ranges
                .iter()
                .zip(genes)
                .all(|(range, gene)| range.contains(gene))
        },
    )
}

fn stays_a_permutation<I: Item + Into<usize>>(seed: u64, len: usize) -> bool {
    let complete = |order: &Permutation<I>| {
        let mut items: Vec<usize> = order.iter().map(|&item| item.into()).collect();
        items.sort_unstable();
        items.into_iter().eq(0..len)
    };
    exercise(
        seed,
        &Permutations::narrow(len),
        &[&Order, &PartiallyMapped],
        &[&Swap, &Inversion, &ShortInversion],
        complete,
    )
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn bits_agree_with_a_vector_of_bools(model: Vec<bool>, start in 0..200_usize, width in 0..=64_usize) {
        let bits: Bits = model.iter().copied().collect();
        prop_assert!(bits.iter().eq(model.iter().copied()));
        prop_assert!(bits.ones().eq((0..model.len()).filter(|&index| model[index])));
        prop_assert_eq!(&bits.to_string().parse::<Bits>().unwrap(), &bits);
        let field: u64 = model.iter().skip(start).take(width).zip(0..).map(|(&bit, place)| u64::from(bit) << place).sum();
        prop_assert_eq!(bits.field(start..start + width), field);
    }

    #[test]
    fn spare_bits_stay_zero(seed: u64, len in 1..200_usize) {
        let packed = |bits: &Bits| bits.count_ones() == bits.iter().filter(|&bit| bit).count();
        let crossovers: [&dyn Crossover<Bits>; 3] = [&OnePoint, &NPoint::new(11), &Uniform::new(0.3)];
        prop_assert!(exercise(seed, &BitStrings::new(len), &crossovers, &[&BitFlip::new(0.2), &BitFlip::new(1.0)], packed));
    }

    #[test]
    fn words_are_crossed_as_single_genes_are(seed: u64, a in prop::collection::vec(any::<bool>(), 0..200), b in prop::collection::vec(any::<bool>(), 0..200)) {
        fn cross<G: Linear>(seed: u64, mut a: G, mut b: G) -> [G; 2] {
            let crossovers: [&dyn Crossover<G>; 4] = [&OnePoint, &NPoint::new(4), &Uniform::default(), &Uniform::new(0.1)];
            let rng = &mut rng(seed);
            crossovers.iter().for_each(|crossover| crossover.cross(&mut a, &mut b, rng));
            [a, b]
        }
        let pack = |bools: &[bool]| bools.iter().copied().collect::<Bits>();
        prop_assert_eq!(cross(seed, pack(&a), pack(&b)), cross(seed, a, b).map(|child| pack(&child)));
    }

    #[test]
    fn numbers_stay_in_bounds(
        seed: u64,
        reals in prop::collection::vec((-1e300..1e300_f64, -1.0..1.0_f64), 1..80),
        singles in prop::collection::vec((-9.0..9.0_f32, -9.0..9.0_f32), 1..10),
        wide in prop::collection::vec(any::<(i64, i64)>(), 1..10),
        narrow in prop::collection::vec((0..3_u8, 0..3_u8), 1..10),
    ) {
        prop_assert!(stays_in_bounds(seed, reals));
        prop_assert!(stays_in_bounds(seed, singles));
        prop_assert!(stays_in_bounds(seed, wide));
        prop_assert!(stays_in_bounds(seed, narrow));
        prop_assert!(stays_in_bounds(seed, vec![(0.5, 0.5)]));
    }

    #[test]
    fn permutations_stay_permutations(seed: u64, len in prop_oneof![1..12_usize, Just(256)]) {
        prop_assert!(stays_a_permutation::<usize>(seed, len));
        prop_assert!(stays_a_permutation::<u8>(seed, len));
    }

    #[test]
    fn sequences_keep_to_their_lengths(seed: u64, shortest in 0..4_usize, slack in 0..6_usize) {
        let lengths = shortest..=shortest + slack;
        let space = Sequences::new(lengths.clone(), |rng: &mut Random| rng.random::<u8>());
        let (insert, delete) = (Insert::new(&space), Delete::new(&space));
        prop_assert!(exercise(
            seed,
            &space,
            &[&Splice::new(&space), &OnePoint, &Uniform::default()],
            &[&insert, &insert, &Swap, &delete, &delete, &Inversion, &Substitute::new(&space)],
            |genes| lengths.contains(&genes.len()),
        ));
    }
}

#[test]
fn splice_conserves_genes_and_changes_lengths() {
    let splice = Splice::new(&Sequences::new(2..=6, |_: &mut Random| 0));
    let mut lengths = std::collections::BTreeSet::new();
    for seed in 0..200 {
        let (mut a, mut b) = (vec![0, 1, 2, 3], vec![4, 5, 6, 7]);
        splice.cross(&mut a, &mut b, &mut rng(seed));
        lengths.insert(a.len());
        a.append(&mut b);
        a.sort_unstable();
        assert!(a.into_iter().eq(0..8));
    }
    assert!(lengths.into_iter().eq(2..=6));
}

/// Every pair of children that a crossover makes of these parents.
fn children(
    crossover: impl Crossover<Permutation>,
    a: [usize; 9],
    b: [usize; 9],
) -> Vec<[Vec<usize>; 2]> {
    let cross = |seed| {
        let [mut a, mut b] = [a, b].map(|parent| Permutation::new(parent.to_vec()).unwrap());
        crossover.cross(&mut a, &mut b, &mut rng(seed));
        [a, b].map(Vec::from)
    };
    (0..500).map(cross).collect()
}

#[test]
fn permutation_crossovers_give_the_children_worked_out_by_hand() {
    let (a, b) = ([0, 1, 2, 3, 4, 5, 6, 7, 8], [3, 4, 1, 0, 7, 6, 5, 8, 2]);
    // For the stretch 3..7.
    assert!(children(Order, a, b).contains(&[
        vec![1, 0, 7, 3, 4, 5, 6, 8, 2],
        vec![2, 3, 4, 0, 7, 6, 5, 8, 1]
    ]));
    assert!(children(PartiallyMapped, a, b).contains(&[
        vec![3, 1, 2, 0, 7, 6, 5, 4, 8],
        vec![0, 7, 1, 3, 4, 5, 6, 8, 2]
    ]));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn bits_change_places_as_a_vector_of_them_does(seed: u64, len in 1..2_500_usize, a: prop::sample::Index, b: prop::sample::Index) {
        let rng = &mut rng(seed);
        let [mut ours, mut theirs] = [len, len + 70].map(|len| BitStrings::new(len).generate(rng));
        let [mut first, mut second] = [&ours, &theirs].map(|bits| bits.iter().collect::<Vec<_>>());
        let (a, b) = (a.index(len + 1), b.index(len + 1));
        ours.swap_range(&mut theirs, a.min(b)..a.max(b));
        first.swap_range(&mut second, a.min(b)..a.max(b));
        prop_assert_eq!(ours.count_ones(), first.iter().filter(|&&bit| bit).count());
        prop_assert!(ours == first.into_iter().collect() && theirs == second.into_iter().collect());
    }
}
