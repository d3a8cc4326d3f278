//! MAP-Elites: for every point that a robot arm can reach, the pose with the most even bend.

use std::f64::consts::FRAC_PI_2;

use ga_core::genome::Bounds;
use ga_core::mutation::Gaussian;
use ga_core::replacement::Grid;
use ga_core::{Error, Evolution, Island, Score, Stop};

const JOINTS: usize = 8;
const ROWS: usize = 20;
const COLUMNS: usize = 40;

/// The variance of the angles, and as the behaviour, where the hand is.
fn score(angles: &[f64]) -> Score {
    let (mut heading, mut hand) = (0.0, [0.0, 0.0]);
    for angle in angles {
        heading += angle;
        hand[0] += f64::sin(heading) / JOINTS as f64;
        hand[1] += f64::cos(heading) / JOINTS as f64;
    }
    let squares = angles
        .iter()
        .map(|angle| (angle - heading / JOINTS as f64).powi(2));
    Score::new(squares.sum::<f64>() / JOINTS as f64).with_behaviour(hand)
}

fn main() -> Result<(), Error> {
    let bounds = Bounds::uniform(JOINTS, -FRAC_PI_2..=FRAC_PI_2);
    let grid = Grid::new([(-1.0..=1.0, ROWS), (-1.0..=1.0, COLUMNS)]);
    let island = Island::new(bounds.clone())
        .mutation(Gaussian::new(&bounds, 0.5, 0.03))
        .map_elites(grid.clone());
    let mut evolution = Evolution::builder()
        .island(island)
        .minimize()
        .seed(1)
        .build()?;
    evolution.run(
        &|angles: &Vec<f64>| score(angles),
        &Stop::evaluations(200_000),
    )?;

    let mut map = vec![' '; grid.cells()];
    for score in evolution.populations().flat_map(|elites| elites.scores()) {
        if let Some(cell) = grid.cell(score.behaviour()) {
            map[cell] = if score.value() < 0.03 { '#' } else { '.' };
        }
    }
    for row in map.chunks(COLUMNS) {
        println!("{}", String::from_iter(row));
    }
    println!("# reached with an even bend, . with an uneven one");
    Ok(())
}
