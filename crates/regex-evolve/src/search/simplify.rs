//! The last pass: tries every single deletion, until none makes the pattern cheaper.

use super::genome::Genome;
use super::item::{Atom, Sequence};
use super::objective::Objective;
use super::rule::{Part, Rule};
use crate::Evaluator;
use crate::pattern::node::Count;

/// Gives the simplified genome and the number of evaluations, which stays within `budget`.
pub(super) fn simplify(
    mut best: Genome,
    objective: &Objective<'_>,
    budget: u64,
    stopped: impl Fn() -> bool,
) -> (Genome, u64) {
    let mut evaluator = Evaluator::new();
    let mut evaluations = 0;
    while let Some(cost) = best.report().map(|report| report.cost) {
        let mut simpler = simpler_genomes(&best, objective).into_iter();
        let cheaper = simpler.find(|genome| {
            evaluations < budget && !stopped() && {
                evaluations += 1;
                objective.cost(genome, &mut evaluator) < cost - 1e-9
            }
        });
        match cheaper {
            Some(genome) => best = genome,
            None => break,
        }
    }
    (best, evaluations)
}

fn simpler_genomes(genome: &Genome, objective: &Objective<'_>) -> Vec<Genome> {
    let task = objective.task;
    let editable = if task.whole_strings {
        &Part::ALL[1..2]
    } else {
        &Part::ALL[..]
    };
    let rules = genome.active_rules();
    let mut genomes = Vec::new();
    for (index, rule) in rules.iter().enumerate() {
        let edited = editable.iter().flat_map(|&part| {
            simpler_sequences(&rule.parts[part as usize])
                .into_iter()
                .filter_map(move |items| {
                    let mut parts = rule.parts.clone();
                    parts[part as usize] = items;
                    Rule::new(parts, &task.prior)
                })
        });
        for replacement in std::iter::once(None).chain(edited.map(Some)) {
            let mut rules = rules.clone();
            rules.splice(index..=index, replacement);
            genomes.push(Genome::new(rules));
        }
    }
    genomes
}

fn simpler_sequences(items: &Sequence) -> Vec<Sequence> {
    let mut simpler = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let mut edit = |change: &dyn Fn(&mut Sequence)| {
            let mut items = items.clone();
            change(&mut items);
            simpler.push(items);
        };
        edit(&|items| drop(items.remove(index)));
        for count in [
            Count::ONCE,
            Count::PLUS,
            Count {
                lazy: false,
                ..item.count
            },
        ] {
            if count != item.count && !item.is_anchor() {
                edit(&|items| items[index].count = count);
            }
        }
        let Atom::Group(branches) = &item.atom else {
            continue;
        };
        for (place, branch) in branches.iter().enumerate() {
            for replacement in
                std::iter::once(None).chain(simpler_sequences(branch).into_iter().map(Some))
            {
                let mut branches = branches.clone();
                branches.splice(place..=place, replacement);
                edit(&|items| items[index].atom = Atom::Group(branches.clone()));
            }
        }
    }
    simpler
}
