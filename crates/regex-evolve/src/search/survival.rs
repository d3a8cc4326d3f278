//! Who survives a generation. Of genomes that extract the same spans, only the cheapest does.

use foldhash::HashSet;
use ga_core::rand::SliceRandom;
use ga_core::{Population, Random, Replacement};

use super::genome::{Genome, Report, SpanSet};

const TEAM_SIZE: usize = 6;
/// A rule stays if it would pay with this many times its spans, since it may yet grow.
const HOPE: f64 = 3.0;

/// The evaluated genomes that differ in what they extract, best first; of equals, the newest.
fn distinct<'a>(pool: &Population<'a, Genome>) -> Vec<(usize, &'a Report)> {
    let genomes = pool.genomes().iter().enumerate().rev();
    let mut ranked: Vec<_> = genomes
        .filter_map(|(index, genome)| Some((index, genome.report()?)))
        .collect();
    ranked.sort_by(|a, b| a.1.cost.total_cmp(&b.1.cost));
    let mut seen = HashSet::default();
    ranked.retain(|(_, report)| seen.insert((&report.hits, report.wrong)));
    ranked
}

fn fill(pool: &Population<'_, Genome>, size: usize, survivors: &mut Vec<usize>) {
    survivors.truncate(size);
    if survivors.len() < size {
        let others: Vec<usize> = pool
            .ranking()
            .into_iter()
            .filter(|index| !survivors.contains(index))
            .collect();
        survivors.extend(&others[..size - survivors.len()]);
    }
}

/// Keeps any genomes that find a span, however bad: the baseline that selection is measured against.
pub(super) struct Drift;

impl Replacement<Genome> for Drift {
    fn offspring(&self, size: usize) -> usize {
        2 * size
    }

    fn survivors(
        &self,
        pool: &Population<'_, Genome>,
        size: usize,
        rng: &mut Random,
        survivors: &mut Vec<usize>,
    ) {
        survivors.extend(distinct(pool).iter().map(|entry| entry.0));
        survivors.shuffle(rng);
        fill(pool, size, survivors);
    }
}

/// Keeps the cheapest genomes.
pub(super) struct Cheapest;

impl Replacement<Genome> for Cheapest {
    fn offspring(&self, size: usize) -> usize {
        2 * size
    }

    fn survivors(
        &self,
        pool: &Population<'_, Genome>,
        size: usize,
        _: &mut Random,
        survivors: &mut Vec<usize>,
    ) {
        survivors.extend(distinct(pool).iter().map(|entry| entry.0));
        fill(pool, size, survivors);
    }
}

/// Keeps teams of single rules that cover the spans between them, so that a rule for a rare kind of
/// value survives beside the rules for common ones.
pub(super) struct Teams {
    pub(super) spans: usize,
    pub(super) mistake: f64,
}

impl Replacement<Genome> for Teams {
    fn offspring(&self, size: usize) -> usize {
        2 * size
    }

    fn survivors(
        &self,
        pool: &Population<'_, Genome>,
        size: usize,
        _: &mut Random,
        survivors: &mut Vec<usize>,
    ) {
        let mut free = distinct(pool);
        let mut by_gain = true;
        while survivors.len() < size && !free.is_empty() {
            let mut covered = SpanSet::new(self.spans);
            for member in 0..TEAM_SIZE {
                let Some(best) = self.best_addition(&free, &covered, by_gain, member == 0) else {
                    break;
                };
                let (index, report) = free.remove(best);
                covered.extend(&report.hits);
                survivors.push(index);
            }
            by_gain = !by_gain;
        }
        fill(pool, size, survivors);
    }
}

impl Teams {
    /// The rule that gains most by the spans that it adds, or else that pays least for each.
    fn best_addition(
        &self,
        free: &[(usize, &Report)],
        covered: &SpanSet,
        by_gain: bool,
        first: bool,
    ) -> Option<usize> {
        let merit = |(place, (_, report)): (usize, &(usize, &Report))| {
            let worth = f64::from(report.hits.count_outside(covered)) * self.mistake;
            let merit = if by_gain {
                1.3 * worth - report.outlay
            } else {
                worth / report.outlay
            };
            (first || worth * HOPE > report.outlay).then_some((place, merit))
        };
        free.iter()
            .enumerate()
            .rev()
            .filter_map(merit)
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|best| best.0)
    }
}
