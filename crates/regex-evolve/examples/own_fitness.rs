//! A fitness of one's own, written with the plain `regex` crate.
//!
//! Here a wrong order number is worse than a missed one, so each wrong match costs five right ones.
//! Compiling every candidate is slow; `PatternFitness` shows the quick way, with an `Evaluator`.

use regex::Regex;
use regex_evolve::{Error, Example, Learner, Pattern};

const COST_OF_WRONG: f64 = 5.0;

fn cautious(pattern: &Pattern, examples: &[Example]) -> f64 {
    let Ok(regex) = Regex::new(&pattern.to_string()) else {
        return f64::NAN;
    };
    let (mut points, mut wanted) = (0.0, 0);
    for example in examples {
        wanted += example.spans().len();
        for groups in regex.captures_iter(example.text()) {
            // The value is the group that took part, or else the whole match.
            let value = groups.iter().flatten().last();
            let is_right = value.is_some_and(|value| example.spans().contains(&value.range()));
            points += if is_right { 1.0 } else { -COST_OF_WRONG };
        }
    }
    points / wanted as f64
}

fn main() -> Result<(), Error> {
    let examples = [
        Example::from_values("Order 48213 left on 3 May, with 12 items", ["48213"])?,
        Example::from_values("Re: order 90177, to postcode 20500", ["90177"])?,
        Example::from_values("Is order 55302 paid? Ring 555-0134", ["55302"])?,
        Example::from_values("Order 7741 and order 61120 were merged", ["7741", "61120"])?,
        Example::rejecting("Please order 20 more by 2031"),
    ];
    let mut learner = Learner::new().fitness(cautious).evaluations(10_000);
    let outcome = learner.learn(&examples)?;
    let score = outcome.score();
    println!("{}", outcome.pattern());
    println!(
        "precision {:.2}, recall {:.2}",
        score.precision(),
        score.recall()
    );
    Ok(())
}
