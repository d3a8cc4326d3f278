use crate::error::{require, require_some};
use crate::score::Key;
use crate::{Error, Population, Random, Replacement};

/// Children replace everyone but the elites.
#[derive(Clone, Copy, Debug)]
pub struct Generational {
    elites: usize,
}

impl Generational {
    /// Keeps the best `elites` individuals. With one or more, an island's best never gets worse.
    pub fn new(elites: usize) -> Self {
        Self { elites }
    }
}

impl<G> Replacement<G> for Generational {
    fn offspring(&self, size: usize) -> usize {
        size.saturating_sub(self.elites)
    }

    fn survivors(
        &self,
        pool: &Population<'_, G>,
        size: usize,
        _: &mut Random,
        survivors: &mut Vec<usize>,
    ) {
        admit_all_children(pool, size, survivors);
    }

    fn validate(&self, size: usize) -> Result<(), Error> {
        require_fewer("elites", self.elites, size)
    }
}

/// A few children replace the worst individuals, even if they are worse still.
#[derive(Clone, Copy, Debug)]
pub struct SteadyState {
    children: usize,
}

impl SteadyState {
    /// Makes this many children in each generation.
    pub fn new(children: usize) -> Self {
        Self { children }
    }
}

impl<G> Replacement<G> for SteadyState {
    fn offspring(&self, _: usize) -> usize {
        self.children
    }

    fn survivors(
        &self,
        pool: &Population<'_, G>,
        size: usize,
        _: &mut Random,
        survivors: &mut Vec<usize>,
    ) {
        admit_all_children(pool, size, survivors);
    }

    fn validate(&self, size: usize) -> Result<(), Error> {
        require_some("children", self.children)?;
        require_fewer("children", self.children, size)
    }
}

/// (μ+λ): parents and children are ranked together, and the best stay. A child wins a tie, so the
/// search can drift across a plateau.
#[derive(Clone, Copy, Debug)]
pub struct MuPlusLambda {
    lambda: usize,
}

impl MuPlusLambda {
    /// Makes `lambda` children in each generation; μ is the island's population.
    pub fn new(lambda: usize) -> Self {
        Self { lambda }
    }
}

impl<G> Replacement<G> for MuPlusLambda {
    fn offspring(&self, _: usize) -> usize {
        self.lambda
    }

    fn survivors(
        &self,
        pool: &Population<'_, G>,
        size: usize,
        _: &mut Random,
        survivors: &mut Vec<usize>,
    ) {
        keep_best(&pool.keys, size, survivors);
    }

    fn validate(&self, _: usize) -> Result<(), Error> {
        require_some("lambda", self.lambda)
    }
}

/// All the children survive, and the best of the old population fill the places left.
fn admit_all_children<G>(pool: &Population<'_, G>, size: usize, survivors: &mut Vec<usize>) {
    let children = size..pool.size();
    keep_best(
        &pool.keys[..size.min(pool.size())],
        size.saturating_sub(children.len()),
        survivors,
    );
    survivors.extend(children);
}

/// Fills `best` with the indices of the `count` lowest keys; of equals, the latest.
fn keep_best(keys: &[Key], count: usize, best: &mut Vec<usize>) {
    match count {
        0 => {}
        1 => best.extend((0..keys.len()).rev().min_by_key(|&index| keys[index])),
        _ if count >= keys.len() => best.extend(0..keys.len()),
        _ => {
            let mut partitioned = keys.to_vec();
            let (_, &mut threshold, _) = partitioned.select_nth_unstable(count - 1);
            // Without a branch, since who passes is unpredictable: each index is written to both
            // lists, and only the right one grows.
            best.resize(count + keys.len(), 0);
            let (better, ties) = best.split_at_mut(count);
            let (mut kept, mut tied) = (0, 0);
            for (index, &key) in keys.iter().enumerate() {
                (better[kept], ties[tied]) = (index, index);
                kept += usize::from(key < threshold);
                tied += usize::from(key == threshold);
            }
            better[kept..].copy_from_slice(&ties[tied - (count - kept)..tied]);
            best.truncate(count);
        }
    }
}

fn require_fewer(field: &str, count: usize, size: usize) -> Result<(), Error> {
    require(
        count < size,
        field,
        &format!("must be fewer than the population of {size}, but is {count}"),
    )
}
