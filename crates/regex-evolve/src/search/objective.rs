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
        let (mut rules_cost, mut spurious, mut unknown) = (0.0, 0.0, 0);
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
                        unknown += 1;
                        return ControlFlow::Continue(());
                    }
                    verdict => {
                        spurious += if verdict == Verdict::Near {
                            tune!(near, 0.8)
                        } else {
                            1.0
                        };
                        let at_best = wanted - (judge.passed() - report.right);
                        if rules_cost + self.mistakes_cost(at_best, spurious) > ceiling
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
        // A sample is likelier to have come from few matches than from many.
        let dilution = tune!(dil, 0.5)
            * (report.right as f64).min(8.0)
            * (1.0 + f64::from(unknown) / report.right as f64).log2();
        let mistakes = match self.custom {
            None => self.mistakes_cost(report.right, spurious),
            Some(custom) => {
                let fitness = custom.fitness(&pattern_of(&genome.rules), corpus, evaluator);
                self.full_cost() * (1.0 - fitness)
            }
        };
        report.outlay = rules_cost + dilution + self.task.prior.mistake * spurious;
        report.cost = rules_cost + dilution + mistakes;
        (report.cost <= ceiling).then_some(report)
    }

    /// 1 − F, scaled so that while mistakes are few, each costs what the prior says.
    fn mistakes_cost(&self, right: usize, spurious: f64) -> f64 {
        let (right, wanted) = (right as f64, self.task.corpus.marked().len() as f64);
        self.full_cost() * (1.0 - 2.0 * right / (right + spurious + wanted))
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
