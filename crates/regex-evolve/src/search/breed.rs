//! How each stage of the search makes a child.

use std::sync::Arc;

use ga_core::{Breeding, Population, Random};

use super::genome::{Genome, Report, SpanSet};
use super::rule::Rule;
use super::task::Task;
use super::vary::{Editor, Evidence};

/// Edits can fail or change nothing, so a child gets this many tries at differing from its parent.
const TRIES: usize = 6;
/// A child is dropped as soon as it costs this many mistakes more than its parent.
const MARGIN: f64 = 4.0;

/// A genome of one rule that describes a random span.
pub(super) fn founder(task: &Task, rng: &mut Random) -> Genome {
    let mut editor = Editor::new(task, rng);
    let seeds = (0..TRIES).filter_map(|_| {
        let span = editor.any_span();
        editor.seed(span)
    });
    Genome::new(seeds.take(1).collect())
}

/// Breeds genomes of one rule.
pub(super) struct RuleBreeding(pub(super) Arc<Task>);

impl RuleBreeding {
    fn child(
        &self,
        editor: &mut Editor<'_>,
        parent: &Genome,
        population: &[Genome],
    ) -> Option<Arc<Rule>> {
        let (rule, report) = (parent.rules.first()?, parent.report()?);
        let marked = self.0.corpus.marked();
        match editor.below(100) {
            0..8 => {
                // A span that several rules miss is likely one that none has.
                let others = [
                    editor.pick(population)?,
                    editor.pick(population)?,
                    editor.pick(population)?,
                ];
                let is_missed = |span: usize| {
                    others
                        .iter()
                        .filter_map(|other| other.report())
                        .all(|other| !other.hits.contains(span))
                };
                let span = (0..4)
                    .filter_map(|_| editor.missed(report))
                    .find(|&span| is_missed(span));
                let span = span.map_or_else(|| editor.any_span(), |span| &marked[span]);
                editor.seed(span)
            }
            8..12 => {
                let span = editor.missed(report)?;
                editor.transplant(rule, &marked[span])
            }
            12..20 => {
                let other = editor.pick(population)?.rules.first()?;
                editor.cross(rule, other)
            }
            20..24 => {
                let other = editor.pick(population)?.rules.first()?;
                editor.unite(rule, other)
            }
            _ => editor.mutate(rule, &Evidence::new(report, 0)),
        }
    }
}

impl Breeding<Genome> for RuleBreeding {
    fn brood_size(&self) -> usize {
        1
    }

    fn breed(&self, brood: &mut [Genome], population: &Population<'_, Genome>, rng: &mut Random) {
        for genome in brood {
            let mut editor = Editor::new(&self.0, rng);
            let child = (0..TRIES)
                .filter_map(|_| self.child(&mut editor, genome, population.genomes()))
                .map(|rule| Genome::new(vec![rule]))
                .find(|child| child != genome)
                .unwrap_or_else(|| founder(&self.0, rng));
            if child != *genome {
                *genome = child;
            }
        }
    }
}

/// A rule that the first stage left, with what it extracts alone.
pub(super) struct Stock {
    pub(super) rule: Arc<Rule>,
    pub(super) hits: SpanSet,
    pub(super) outlay: f64,
}

/// Breeds genomes of several rules, drawing on a stock of them.
#[derive(Clone)]
pub(super) struct PatternBreeding {
    pub(super) task: Arc<Task>,
    pub(super) stock: Arc<[Stock]>,
    /// Whether a child that is much worse than its parent is dropped.
    pub(super) selects: bool,
}

impl PatternBreeding {
    /// Covers the spans greedily, each time with the best of a random part of the stock.
    pub(super) fn founder(&self, rng: &mut Random) -> Genome {
        let mut editor = Editor::new(&self.task, rng);
        let mut covered = SpanSet::new(self.task.corpus.marked().len());
        let mut rules = Vec::new();
        let share = editor.weighted(&[(1, 1.0), (2, 0.3), (2, 0.1)]);
        let by_gain = editor.chance(0.5);
        while rules.len() < Genome::MAX_RULES {
            let offers = self
                .stock
                .iter()
                .filter(|_| editor.chance(share))
                .filter_map(|stock| {
                    let worth =
                        f64::from(stock.hits.count_outside(&covered)) * self.task.prior.mistake;
                    let merit = if by_gain {
                        worth - stock.outlay
                    } else {
                        worth / stock.outlay
                    };
                    (worth > stock.outlay || rules.is_empty()).then_some((stock, merit))
                });
            let Some((best, _)) = offers.max_by(|a, b| a.1.total_cmp(&b.1)) else {
                break;
            };
            covered.extend(&best.hits);
            rules.push(Arc::clone(&best.rule));
        }
        Genome::new(rules)
    }

    /// A stock rule for a span that the parent misses.
    fn stock_rule(&self, editor: &mut Editor<'_>, report: &Report) -> Option<Arc<Rule>> {
        let span = editor.missed(report)?;
        let offers = self
            .stock
            .iter()
            .filter(|stock| stock.hits.contains(span) && editor.chance(0.4));
        let gain = |stock: &Stock| {
            f64::from(stock.hits.count_outside(&report.hits)) * self.task.prior.mistake
                - stock.outlay
        };
        offers
            .max_by(|a, b| gain(a).total_cmp(&gain(b)))
            .map(|stock| Arc::clone(&stock.rule))
    }

    fn child(
        &self,
        editor: &mut Editor<'_>,
        parent: &Genome,
        population: &[Genome],
    ) -> Option<Genome> {
        let report = parent.report()?;
        let mut rules: Vec<Option<Arc<Rule>>> = parent
            .rules
            .iter()
            .enumerate()
            .map(|(index, rule)| (report.active >> index & 1 == 1).then(|| Arc::clone(rule)))
            .collect();
        let (index, other) = (editor.index(rules.len())?, editor.below(rules.len()));
        let rule = rules[index].clone()?;
        let marked = self.task.corpus.marked();
        let mut added = None;
        match editor.below(100) {
            0..7 => added = Some(self.stock_rule(editor, report)?),
            7..9 => {
                added = Some(
                    editor
                        .missed(report)
                        .and_then(|span| editor.seed(&marked[span]))?,
                )
            }
            9..13 => {
                added = Some(
                    editor
                        .missed(report)
                        .and_then(|span| editor.transplant(&rule, &marked[span]))?,
                )
            }
            13..15 => rules[index] = Some(Arc::clone(&editor.pick(&self.stock)?.rule)),
            15..18 => {
                let donor = editor.pick(population)?;
                added = Some(Arc::clone(editor.pick(&donor.rules)?));
                rules[index].take_if(|_| editor.chance(0.5));
            }
            18..21 => rules[index] = None,
            21..22 => rules.swap(index, other),
            22..27 => {
                let second = rules[other].take().filter(|_| other != index)?;
                rules[index] = Some(editor.unite(&rule, &second)?);
            }
            27..33 => {
                let donor = if editor.chance(0.5) {
                    &parent.rules[other]
                } else {
                    &editor.pick(&self.stock)?.rule
                };
                rules[index] = Some(editor.cross(&rule, donor)?);
            }
            33..36 => added = Some(editor.mutate(&rule, &Evidence::new(report, index))?),
            _ => rules[index] = Some(editor.mutate(&rule, &Evidence::new(report, index))?),
        }
        rules.insert(editor.below(rules.len() + 1), added);
        let mut child = Genome::new(
            rules
                .into_iter()
                .flatten()
                .take(Genome::MAX_RULES)
                .collect(),
        );
        if self.selects {
            child.ceiling = report.cost + MARGIN * self.task.prior.mistake;
        }
        Some(child)
    }
}

impl Breeding<Genome> for PatternBreeding {
    fn brood_size(&self) -> usize {
        1
    }

    fn breed(&self, brood: &mut [Genome], population: &Population<'_, Genome>, rng: &mut Random) {
        for genome in brood {
            let mut editor = Editor::new(&self.task, rng);
            let child = (0..TRIES)
                .filter_map(|_| self.child(&mut editor, genome, population.genomes()))
                .find(|child| child != genome)
                .unwrap_or_else(|| self.founder(rng));
            if child != *genome {
                *genome = child;
            }
        }
    }
}
