//! A knapsack: bit strings, with a constraint that ranks the feasible first.

use ga_core::crossover::Uniform;
use ga_core::genome::{BitStrings, Bits};
use ga_core::mutation::BitFlip;
use ga_core::{Error, Evolution, Island, Score, Stop};

const CAPACITY: u32 = 1_000;

struct Item {
    weight: u32,
    worth: u32,
}

fn main() -> Result<(), Error> {
    let items: Vec<Item> = (1..=60)
        .map(|n| Item {
            weight: 10 + n * 37 % 83,
            worth: 20 + n * 53 % 97,
        })
        .collect();
    let weight = |packed: &Bits| packed.ones().map(|index| items[index].weight).sum::<u32>();
    let fitness = |packed: &Bits| {
        let worth: u32 = packed.ones().map(|index| items[index].worth).sum();
        Score::from(worth).with_violation(f64::from(weight(packed)) - f64::from(CAPACITY))
    };

    let island = Island::new(BitStrings::new(items.len()))
        .crossover(Uniform::default())
        .mutation(BitFlip::new(0.02));
    let mut evolution = Evolution::builder()
        .island(island)
        .maximize()
        .hall_of_fame(3)
        .seed(1)
        .build()?;
    let outcome = evolution.run(&fitness, &Stop::stall(300))?;

    println!(
        "The best three after {} evaluations:",
        outcome.progress().evaluations()
    );
    for entry in evolution.hall_of_fame() {
        let packed = entry.genome();
        println!(
            "{packed} worth {} weight {}",
            entry.score().value(),
            weight(packed)
        );
    }
    println!(
        "The optimum, by dynamic programming, is {}.",
        optimum(&items)
    );
    Ok(())
}

fn optimum(items: &[Item]) -> u32 {
    let mut best = [0; CAPACITY as usize + 1];
    for item in items {
        let weight = item.weight as usize;
        for room in (weight..best.len()).rev() {
            best[room] = best[room].max(best[room - weight] + item.worth);
        }
    }
    best[CAPACITY as usize]
}
