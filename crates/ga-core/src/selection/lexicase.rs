use crate::error::require_non_negative;
use crate::score::ordered;
use crate::{Error, Population, Random, Selection};

/// Goes through the test cases in a random order, keeping only those with the least error on
/// each, and draws from who is left. A specialist on hard cases gets to breed, though its total is poor.
///
/// It reads [`Score::with_cases`](crate::Score::with_cases); a missing or NaN error is the worst.
/// Only the least violating individuals take part. If no score has cases, it draws from the best.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lexicase {
    epsilon: f64,
}

impl Lexicase {
    /// Plain lexicase selection, for errors that are often exactly equal.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also keeps those within `epsilon` of the least error, for errors that are real numbers.
    #[must_use]
    pub fn epsilon(mut self, epsilon: f64) -> Self {
        self.epsilon = epsilon;
        self
    }
}

impl<G> Selection<G> for Lexicase {
    fn select(
        &self,
        population: &Population<'_, G>,
        count: usize,
        rng: &mut Random,
        chosen: &mut Vec<usize>,
    ) {
        let cases_of = |index: usize| population.scores()[index].cases();
        let mut contenders = population.contenders();
        if contenders.iter().all(|&index| cases_of(index).is_empty()) {
            let best = population.best();
            contenders.retain(|&index| population.compare(index, best).is_eq());
        }
        // Individuals with equal errors can never be told apart, so they go through as one group.
        let profile = |index: usize| cases_of(index).iter().map(|&error| ordered(error));
        contenders.sort_by(|&a, &b| profile(a).cmp(profile(b)));
        let groups: Vec<&[usize]> = contenders
            .chunk_by(|&a, &b| profile(a).eq(profile(b)))
            .collect();
        let mut table = Table::new(
            &groups
                .iter()
                .map(|group| cases_of(group[0]))
                .collect::<Vec<_>>(),
            self.epsilon,
        );

        let mut left = Vec::new();
        chosen.extend((0..count).map(|_| {
            table.filter(&mut left, rng);
            let total = left.iter().map(|&group| groups[group].len()).sum();
            let mut members = left.iter().flat_map(|&group| groups[group]);
            members
                .nth(rng.below(total))
                .copied()
                .unwrap_or(contenders[0])
        }));
    }

    fn validate(&self) -> Result<(), Error> {
        require_non_negative("epsilon", self.epsilon)
    }
}

/// The groups' errors on the cases that tell any of them apart.
struct Table {
    groups: usize,
    epsilon: f64,
    cases: Vec<Case>,
    order: Vec<usize>,
}

struct Case {
    errors: Vec<f64>,
    /// Who is left when this case comes first: the costliest step, so it is done once.
    leaders: Vec<usize>,
}

impl Table {
    fn new(groups: &[&[f64]], epsilon: f64) -> Self {
        let case_count = groups.iter().map(|errors| errors.len()).max().unwrap_or(0);
        let case = |case: usize| {
            let error = |errors: &&[f64]| {
                errors
                    .get(case)
                    .map_or(f64::INFINITY, |error| error.min(f64::INFINITY))
            };
            let errors: Vec<f64> = groups.iter().map(error).collect();
            let mut leaders = (0..groups.len()).collect();
            keep_least(&mut leaders, &errors, epsilon);
            (leaders.len() < groups.len()).then_some(Case { errors, leaders })
        };
        let cases: Vec<Case> = (0..case_count).filter_map(case).collect();
        Self {
            groups: groups.len(),
            epsilon,
            order: (0..cases.len()).collect(),
            cases,
        }
    }

    /// Leaves in `left` the groups that pass the cases in a fresh random order.
    fn filter(&mut self, left: &mut Vec<usize>, rng: &mut Random) {
        left.clear();
        if self.cases.is_empty() {
            left.extend(0..self.groups);
        }
        for step in 0..self.order.len() {
            self.order
                .swap(step, step + rng.below(self.cases.len() - step));
            let case = &self.cases[self.order[step]];
            if step == 0 {
                left.extend_from_slice(&case.leaders);
            } else {
                keep_least(left, &case.errors, self.epsilon);
            }
            if left.len() == 1 {
                break;
            }
        }
    }
}

fn keep_least(groups: &mut Vec<usize>, errors: &[f64], epsilon: f64) {
    let lesser = |least: f64, &group: &usize| {
        if errors[group] < least {
            errors[group]
        } else {
            least
        }
    };
    let threshold = groups.iter().fold(f64::INFINITY, lesser) + epsilon;
    let mut kept = 0;
    // Without a branch, since who passes is unpredictable.
    for position in 0..groups.len() {
        let group = groups[position];
        groups[kept] = group;
        kept += usize::from(errors[group] <= threshold);
    }
    groups.truncate(kept);
}
