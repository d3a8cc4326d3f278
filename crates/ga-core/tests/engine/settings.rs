//! Bad settings get an error that names the field.

use ga_core::crossover::*;
use ga_core::genome::*;
use ga_core::mutation::*;
use ga_core::replacement::*;
use ga_core::selection::*;
use ga_core::{Error, Evolution, EvolutionBuilder, Genome, Island, Migration, Stop, Topology};

use crate::support::{bit_island, one_max};

#[track_caller]
fn field<G: Genome>(settings: EvolutionBuilder<G>) -> String {
    match settings.build() {
        Err(Error::Setting { field, .. }) => field,
        other => panic!("expected a setting's error, got {other:?}"),
    }
}

#[track_caller]
fn assert_island<G: Genome>(island: Island<G>, expected: &str) {
    assert_eq!(
        field(Evolution::builder().island(island)),
        format!("islands[0].{expected}")
    );
}

#[test]
fn an_islands_fields_are_named() {
    let bits = || bit_island(8);
    for (island, expected) in [
        (bits().population(0), "population"),
        (bits().population(usize::MAX), "population"),
        (bits().crossover_rate(1.5), "crossover_rate"),
        (bits().mutation_rate(f64::NAN), "mutation_rate"),
        (bits().mutation(BitFlip::new(-0.1)), "mutation.rate"),
        (bits().mutation(OneOf::new()), "mutation.choices"),
        (
            bits().mutation(OneOf::new().with(1.0, BitFlip::new(2.0))),
            "mutation.choices[0].rate",
        ),
        (bits().crossover(NPoint::new(0)), "crossover.points"),
        (bits().crossover(Uniform::new(2.0)), "crossover.rate"),
        (bits().selection(Tournament::new(0)), "selection.size"),
        (bits().selection(Rank::new(2.5)), "selection.pressure"),
        (bits().selection(Truncation::new(0.0)), "selection.share"),
        (
            bits().selection(Lexicase::new().epsilon(-1.0)),
            "selection.epsilon",
        ),
        (
            bits().replacement(Generational::new(20)),
            "replacement.elites",
        ),
        (
            bits().replacement(SteadyState::new(0)),
            "replacement.children",
        ),
        (
            bits().replacement(MuPlusLambda::new(0)),
            "replacement.lambda",
        ),
        (bits().seeds(vec![Bits::zeros(8); 21]), "seeds"),
        (bits().seeds([Bits::zeros(8), Bits::zeros(9)]), "seeds[1]"),
        (bit_island(0), "initializer.len"),
        (Island::new(BitStrings::new(8)), "mutation"),
    ] {
        assert_island(island, expected);
    }
}

#[test]
fn the_fields_of_other_genomes_are_named() {
    let unit = Bounds::uniform(2, 0.0..=1.0);
    let reals = || Island::new(unit.clone());
    assert_island(
        reals().mutation(Gaussian::new(&unit, 0.1, -1.0)),
        "mutation.sigma",
    );
    assert_island(
        reals().mutation(Polynomial::new(&unit, 0.1, f64::NAN)),
        "mutation.eta",
    );
    assert_island(
        reals().crossover(Blend::new(&unit, -1.0)),
        "crossover.alpha",
    );
    for range in [1.0..=0.0, 0.0..=f64::INFINITY, f64::NAN..=1.0] {
        assert_island(
            Island::new(Bounds::new([0.0..=1.0, range])).mutation(Swap),
            "initializer.bounds[1]",
        );
    }
    assert_island(
        Island::new(Permutations::<u8>::narrow(257)).mutation(Swap),
        "initializer.len",
    );
    let pair = Island::new((Permutations::new(3), BitStrings::new(3)));
    assert_island(pair.mutation((Swap, BitFlip::new(7.0))), "mutation.1.rate");
}

#[test]
fn an_evolutions_fields_are_named() {
    let two = |migration| one_max().island(bit_island(64)).migration(migration);
    for (settings, expected) in [
        (Evolution::builder(), "islands"),
        (
            one_max().island(bit_island(8).population(0)),
            "islands[1].population",
        ),
        (one_max().threads(5000), "threads"),
        (one_max().hall_of_fame(0), "hall_of_fame"),
        (one_max().pareto_archive(0), "pareto_archive"),
        (one_max().cache(0), "cache"),
        (one_max().cache(9).noisy(true), "cache"),
        (
            two(Migration::new(Topology::Ring).interval(0)),
            "migration.interval",
        ),
        (
            two(Migration::new(Topology::Ring).migrants(20)),
            "migration.migrants",
        ),
        (
            two(Migration::new(Topology::Custom(vec![(0, 2)]))),
            "migration.topology",
        ),
    ] {
        assert_eq!(field(settings), expected);
    }
    let error = one_max()
        .build()
        .unwrap()
        .run(&Bits::count_ones, &Stop::target(f64::NAN))
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "invalid setting `stop.target`: must not be NaN"
    );
}
