//! A fitness of one's own: missing a faculty page costs ten times as much as a false alarm.

mod campus;

use ga_classifier::{Featurizer, Fitness, Trainer, Trial};

struct MissesAreDear {
    label: &'static str,
}

impl Fitness for MissesAreDear {
    fn score(&self, trial: &Trial<'_>) -> f64 {
        let Some(wanted) = trial
            .space()
            .labels()
            .iter()
            .position(|label| label == self.label)
        else {
            return f64::NAN;
        };
        let costs = trial.pages().map(|page| {
            let probability = f64::from(page.probabilities()[wanted]);
            page.weight()
                * if page.label() == wanted {
                    10.0 * (1.0 - probability)
                } else {
                    probability
                }
        });
        -costs.sum::<f64>() / trial.pages().len() as f64 - trial.log_loss()
    }
}

fn main() -> campus::Result<()> {
    let set = campus::training_set(Featurizer::default())?;
    let usual = Trainer::new().train(&set)?;
    let eager = Trainer::new()
        .fitness(MissesAreDear { label: "faculty" })
        .train(&set)?;

    let doubtful = campus::page("<h1>Seminar</h1><p>Talks and slides.")?;
    for (name, model) in [("default", usual), ("misses are dear", eager)] {
        let probability = model
            .classify(&doubtful)
            .probability("faculty")
            .unwrap_or_default();
        println!("{name}: faculty {probability:.2}");
    }
    Ok(())
}
