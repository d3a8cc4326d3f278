use std::convert::Infallible;
use std::ops::ControlFlow;
use std::sync::Arc;

use ga_core::{Fitness, Random};

use super::genome::{Genome, Report, SpanSet, pattern_of};
use super::task::Task;
use crate::eval::judge::{Judge, Verdict};
use crate::{Evaluator, PatternFitness};

/// Mutation needs only a sample of the matches.
const KEPT_MATCHES: usize = 512;

/// The default fitness, to be minimised: the bits of a genome's rules plus those of its mistakes.
pub(super) struct Objective<'a> {
    pub(super) task: &'a Task,
    /// Stands in for the F-measure.
    pub(super) custom: Option<&'a dyn PatternFitness>,
}

impl Objective<'_> {
    /// Gives `None` for a genome that finds no span or passes its ceiling.
    pub(super) fn report(&self, genome: &Genome, evaluator: &mut Evaluator) -> Option<Report> {
        let corpus = &self.task.corpus;
        let wanted = corpus.marked().len();
        let mut report = Report {
            cost: 0.0,
            hits: SpanSet::new(wanted),
            right: 0,
            wrong: 0,
            missed: 0,
            unknown: 0,
            outlay: 0.0,
            active: 0,
            right_matches: Vec::with_capacity(wanted.min(KEPT_MATCHES)),
            wrong_matches: Vec::new(),
        };
        let ceiling = if self.custom.is_some() {
            f64::INFINITY
        } else {
            genome.ceiling
        };
        let mut rules_cost = 0.0;
        let mut judge = Judge::new(corpus);
        let scanned = evaluator.scan(
            corpus,
            genome.rules.iter().map(|rule| &rule.node),
            |found| {
                if report.active >> found.branch & 1 == 0 {
                    report.active |= 1 << found.branch;
                    rules_cost += genome.rules[found.branch].cost;
                }
                let (count, kept) = match judge.verdict(&found.value) {
                    Verdict::Right(span) => {
                        report.hits.insert(span);
                        (&mut report.right, &mut report.right_matches)
                    }
                    Verdict::Unknown => {
                        report.unknown += 1;
                        return ControlFlow::Continue(());
                    }
                    Verdict::Wrong => {
                        let at_best = wanted - (judge.passed() - report.right);
                        if rules_cost + self.mistakes_cost(at_best, report.wrong + 1) > ceiling
                            || report.wrong > 3 * wanted + 40
                        {
                            return ControlFlow::Break(());
                        }
                        (&mut report.wrong, &mut report.wrong_matches)
                    }
                };
                *count += 1;
                if kept.len() < KEPT_MATCHES {
                    kept.push(found);
                }
                ControlFlow::Continue(())
            },
        );
        if scanned?.is_break() || report.right == 0 {
            return None;
        }
        report.missed = wanted - report.right;
        // A sample is likelier to have come from few matches than from many.
        let dilution = 0.5
            * (report.right as f64).min(8.0)
            * (1.0 + f64::from(report.unknown) / report.right as f64).log2();
        let mistakes = match self.custom {
            None => self.mistakes_cost(report.right, report.wrong),
            Some(custom) => {
                let fitness = custom.fitness(&pattern_of(&genome.rules), corpus, evaluator);
                self.full_cost() * (1.0 - fitness)
            }
        };
        report.outlay = rules_cost + dilution + self.task.prior.mistake * report.wrong as f64;
        report.cost = rules_cost + dilution + mistakes;
        (report.cost <= ceiling).then_some(report)
    }

    /// 1 − F, scaled so that while mistakes are few, each costs what the prior says.
    fn mistakes_cost(&self, right: usize, wrong: usize) -> f64 {
        let wanted = self.task.corpus.marked().len();
        self.full_cost() * (1.0 - 2.0 * right as f64 / (right + wrong + wanted) as f64)
    }

    fn full_cost(&self) -> f64 {
        2.0 * self.task.corpus.marked().len() as f64 * self.task.prior.mistake
    }

    pub(super) fn cost(&self, genome: &Genome, evaluator: &mut Evaluator) -> f64 {
        match self.report(genome, evaluator) {
            Some(report) => genome.report.get_or_init(|| Arc::new(report)).cost,
            None => f64::INFINITY,
        }
    }
}

impl Fitness<Genome> for Objective<'_> {
    type Scratch = Evaluator;
    type Error = Infallible;

    fn evaluate(
        &self,
        genome: &Genome,
        evaluator: &mut Evaluator,
        _: &mut Random,
    ) -> Result<ga_core::Score, Infallible> {
        Ok(self.cost(genome, evaluator).into())
    }
}

#[cfg(test)]
mod tests {
    use ga_core::rand::SeedableRng;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use regex::Regex;

    use super::super::breed::founder;
    use super::super::prior::Leaning;
    use super::*;
    use crate::{Example, Pattern};

    /// The cost, by trying each rule in turn at each character with the `regex` crate.
    fn naive_cost(genome: &Genome, task: &Task) -> Option<f64> {
        let compile =
            |rule| Regex::new(&pattern_of(std::slice::from_ref(rule)).to_string()).unwrap();
        let regexes: Vec<Regex> = genome.rules.iter().map(compile).collect();
        let mut used = vec![false; regexes.len()];
        let (mut right, mut wrong, mut wanted) = (0.0, 0.0, 0.0);
        for example in task.corpus.examples() {
            let (text, marked, mut at) = (example.text(), example.spans(), 0);
            wanted += marked.len() as f64;
            while at < text.len() {
                let matching = regexes.iter().enumerate().find_map(|(rule, regex)| {
                    let groups = regex.captures_at(text, at)?;
                    (groups.get_match().start() == at).then_some((rule, groups))
                });
                let Some((rule, groups)) = matching else {
                    at = text.ceil_char_boundary(at + 1);
                    continue;
                };
                let value = groups.iter().flatten().last().unwrap().range();
                if marked.contains(&value) {
                    right += 1.0;
                } else {
                    wrong += 1.0;
                }
                (used[rule], at) = (true, groups.get_match().end());
            }
        }
        let rules = genome.rules.iter().zip(used).filter(|(_, used)| *used);
        let missed = wanted - right;
        let mistakes = (missed + wrong) * 2.0 * wanted / (2.0 * right + missed + wrong);
        let cost = rules.map(|(rule, _)| rule.cost).sum::<f64>() + task.prior.mistake * mistakes;
        (right > 0.0).then_some(cost)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(4),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_cost_agrees_with_a_naive_one(
            texts in prop::collection::vec("[abZé12 :\n-]{1,12}", 1..4),
            marking in prop::sample::select(vec![r"\d+", "[a-zé]+", r"[: ](\S+)", r"\w\W"]),
            (seed, rules) in (any::<u64>(), 1..4usize),
        ) {
            let marking = Pattern::parse(marking).unwrap();
            let examples: Vec<Example> = texts.iter().map(|text| Example::new(text, marking.spans(text)).unwrap()).collect();
            prop_assume!(Example::check_all(&examples).is_ok());
            let (task, mut rng) = (Task::new(&examples, &[], None, Leaning::Even), Random::seed_from_u64(seed));
            let mut genome = Genome::new((0..rules).flat_map(|_| founder(&task, &mut rng).rules).collect());
            let objective = Objective { task: &task, custom: None };
            let cost = |genome: &Genome| Some(objective.report(genome, &mut Evaluator::new())?.cost);

            let Some(expected) = naive_cost(&genome, &task) else {
                prop_assert_eq!(cost(&genome), None);
                return Ok(());
            };
            // Giving up early loses no genome that is under its ceiling.
            genome.ceiling = expected + 1e-6;
            prop_assert!(cost(&genome).is_some_and(|cost| (cost - expected).abs() < 1e-6), "{}", pattern_of(&genome.rules));
            genome.ceiling = expected - 1e-6;
            prop_assert_eq!(cost(&genome), None);
        }
    }
}
