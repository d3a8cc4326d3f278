use std::collections::BTreeMap;

use ga_core::genome::Bounds;
use ga_core::mutation::Gaussian;
use ga_core::replacement::Grid;
use ga_core::{Evolution, Island, Migration, Score, Stop, StopReason, Topology};

use crate::support::step;

fn grid() -> Grid {
    Grid::new([(0.0..=1.0, 12), (0.0..=1.0, 12)])
}

pub fn elite_island() -> Island<Vec<f64>> {
    let bounds = Bounds::uniform(3, 0.0..=1.0);
    Island::new(bounds.clone())
        .population(5)
        .mutation(Gaussian::new(&bounds, 1.0, 0.05))
        .map_elites(grid())
}

pub fn height(x: &[f64]) -> Score {
    Score::new((20.0 * x[2]).round()).with_behaviour([x[0], x[1]])
}

#[test]
fn the_population_is_the_best_ever_seen_in_each_cell() {
    let mut evolution = Evolution::builder().island(elite_island()).build().unwrap();
    let mut records = BTreeMap::new();
    for _ in 0..40 {
        for score in evolution.ask().unwrap().iter().map(|x| height(x)) {
            let record = records.entry(grid().cell(score.behaviour())).or_insert(0.0);
            *record = score.value().max(*record);
        }
        step(&mut evolution, |x, _| height(x));
        let scores = evolution.populations().next().unwrap().scores();
        let elites = scores
            .iter()
            .map(|score| (grid().cell(score.behaviour()), score.value()));
        assert_eq!((scores.len(), &elites.collect()), (records.len(), &records));
    }
}

#[test]
fn islands_fill_their_grids_before_they_stall() {
    let settings = Evolution::builder().islands([elite_island(), elite_island()]);
    let mut evolution = settings
        .migration(Migration::new(Topology::Ring).migrants(10))
        .build()
        .unwrap();
    let outcome = evolution
        .run(
            &|x: &Vec<f64>| height(x),
            &Stop::stall(30).or(Stop::generations(2_000)),
        )
        .unwrap();
    assert_eq!(outcome.reason(), StopReason::Stall);
    for elites in evolution.populations() {
        assert!(elites.size() == 144 && elites.scores().iter().all(|score| score.value() == 20.0));
    }
}

#[test]
fn a_missing_behaviour_and_a_bad_grid_are_named() {
    let mut evolution = Evolution::builder().island(elite_island()).build().unwrap();
    let error = evolution
        .run(&|x: &Vec<f64>| x[0], &Stop::generations(1))
        .unwrap_err();
    assert!(error.to_string().contains("with_behaviour"), "{error}");
    assert!(
        evolution
            .run(&|_: &Vec<f64>| f64::NAN, &Stop::generations(3))
            .is_ok()
    );
    for axes in [
        vec![],
        vec![(1.0..=1.0, 2)],
        vec![(0.0..=1.0, 0)],
        vec![(0.0..=1.0, 1 << 20); 4],
    ] {
        let island = elite_island().map_elites(Grid::new(axes));
        let error = Evolution::builder().island(island).build().unwrap_err();
        assert!(error.to_string().contains("replacement.grid"), "{error}");
    }
}

#[test]
fn values_beyond_the_grid_fall_in_its_outermost_cells() {
    let cells = [[-3.0, 1.0], [f64::INFINITY, 0.0], [f64::NAN, 0.0]]
        .map(|behaviour| grid().cell(&behaviour));
    assert_eq!(cells, [Some(11), Some(132), None]);
}
