use crate::pareto::{crowding_distances, fronts};
use crate::{Population, Random, Replacement};

/// NSGA-II's survival: as many children as parents, then the best Pareto fronts of both, and the
/// least crowded of the front that does not fit whole.
///
/// [`Island::nsga2`](crate::Island::nsga2) sets it together with its selection.
#[derive(Clone, Copy, Debug, Default)]
pub struct Nsga2;

impl<G> Replacement<G> for Nsga2 {
    fn offspring(&self, size: usize) -> usize {
        size
    }

    fn survivors(
        &self,
        pool: &Population<'_, G>,
        size: usize,
        _: &mut Random,
        survivors: &mut Vec<usize>,
    ) {
        let scores = pool.scores();
        for front in fronts(scores, pool.direction()) {
            let places = size.saturating_sub(survivors.len());
            if front.len() > places {
                let room = crowding_distances(front.iter().map(|&index| &scores[index]));
                let mut by_room: Vec<(f64, usize)> = room.into_iter().zip(front).collect();
                by_room.sort_by(|a, b| b.0.total_cmp(&a.0));
                survivors.extend(by_room[..places].iter().map(|&(_, index)| index));
                return;
            }
            survivors.extend(front);
        }
    }

    fn judges_migrants(&self) -> bool {
        true
    }
}
