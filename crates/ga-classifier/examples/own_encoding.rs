//! A genome of one's own: a bit for each feature group, to find the fewest groups that will do.

mod campus;

use ga_classifier::{Encoding, Featurizer, Space, Stop, Trainer, Trial, Tuning};
use ga_core::Island;
use ga_core::crossover::Uniform;
use ga_core::genome::{BitStrings, Bits};
use ga_core::mutation::BitFlip;

struct GroupSwitches;

impl Encoding for GroupSwitches {
    type Genome = Bits;

    fn island(&self, space: &Space) -> Island<Bits> {
        Island::new(BitStrings::new(space.groups().len()))
            .population(30)
            .crossover(Uniform::default())
            .mutation(BitFlip::new(0.05))
    }

    fn decode(&self, switches: &Bits, space: &Space) -> Tuning {
        Tuning::new(
            switches.iter().map(f64::from).collect(),
            vec![0.0; space.labels().len()],
        )
    }
}

fn main() -> campus::Result<()> {
    let sure_and_small = |trial: &Trial<'_>| {
        -trial.log_loss() - 0.01 * trial.tuning().group_weights().iter().sum::<f64>()
    };
    let model = Trainer::new()
        .encoding(GroupSwitches)
        .fitness(sure_and_small)
        .stop(Stop::stall(20))
        .train(&campus::training_set(Featurizer::default())?)?;

    let kept = model
        .group_weights()
        .into_iter()
        .filter(|&(_, weight)| weight > 0.0);
    println!(
        "kept: {:?}",
        kept.map(|(group, _)| group).collect::<Vec<_>>()
    );
    println!(
        "{}",
        model
            .classify(&campus::page("<h1>Logic 101</h1><p>Homework and exams.")?)
            .label()
    );
    Ok(())
}
