//! Two objectives with NSGA-II: the ZDT1 problem, whose true front is `f2 = 1 - √f1`.

use ga_core::crossover::SimulatedBinary;
use ga_core::genome::Bounds;
use ga_core::mutation::Polynomial;
use ga_core::{Error, Evolution, Island, Stop};

const VARIABLES: usize = 30;

fn main() -> Result<(), Error> {
    let objectives = |x: &Vec<f64>| {
        let g = 1.0 + 9.0 * x[1..].iter().sum::<f64>() / (VARIABLES - 1) as f64;
        [x[0], g * (1.0 - (x[0] / g).sqrt())]
    };

    let bounds = Bounds::uniform(VARIABLES, 0.0..=1.0);
    let island = Island::new(bounds.clone())
        .crossover(SimulatedBinary::new(&bounds, 15.0))
        .mutation(Polynomial::new(&bounds, 1.0 / VARIABLES as f64, 20.0))
        .nsga2();
    let mut evolution = Evolution::builder()
        .island(island)
        .minimize()
        .seed(1)
        .build()?;
    evolution.run(&objectives, &Stop::evaluations(25_000))?;

    println!("    f1     f2  true f2");
    for individual in evolution.pareto_front().iter().step_by(9) {
        let point = individual.score().objectives();
        println!(
            "{:6.3} {:6.3} {:8.3}",
            point[0],
            point[1],
            1.0 - point[0].sqrt()
        );
    }
    Ok(())
}
