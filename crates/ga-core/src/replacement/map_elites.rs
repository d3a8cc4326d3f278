use std::ops::RangeInclusive;

use crate::error::{require, require_some};
use crate::{Error, Population, Random, Replacement, Score};

/// Cuts the space of [behaviours](Score::with_behaviour) into equal cells.
///
/// ```
/// use ga_core::replacement::Grid;
///
/// let grid = Grid::new([(0.0..=1.0, 10), (-5.0..=5.0, 2)]);
/// assert_eq!((grid.cells(), grid.cell(&[0.35, 1.0])), (20, Some(7)));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    axes: Vec<(RangeInclusive<f64>, usize)>,
}

impl Grid {
    /// For each number of a behaviour, its range and how many cells that is cut into.
    pub fn new(axes: impl IntoIterator<Item = (RangeInclusive<f64>, usize)>) -> Self {
        Self {
            axes: axes.into_iter().collect(),
        }
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.axes
            .iter()
            .fold(1, |cells, axis| cells.saturating_mul(axis.1))
    }

    /// The number of a behaviour's cell, with the last axis counting fastest. A value beyond its
    /// range falls in the outermost cell. `None` if one is NaN, or their number is not the grid's.
    pub fn cell(&self, behaviour: &[f64]) -> Option<usize> {
        if behaviour.len() != self.axes.len() {
            return None;
        }
        self.axes
            .iter()
            .zip(behaviour)
            .try_fold(0_usize, |cell, ((range, cells), value)| {
                // Multiplied first, so that a whole number on a border is not rounded below it.
                let place = (value - range.start()) * *cells as f64 / (range.end() - range.start());
                let place = (!place.is_nan())
                    .then_some(place as usize)?
                    .min(cells.checked_sub(1)?);
                cell.checked_mul(*cells)?.checked_add(place)
            })
    }

    fn validate(&self) -> Result<(), Error> {
        require(
            !self.axes.is_empty(),
            "grid",
            "there must be at least one axis",
        )?;
        for (number, (range, cells)) in self.axes.iter().enumerate() {
            let (field, width) = (format!("grid[{number}]"), range.end() - range.start());
            require(
                width > 0.0 && width.is_finite(),
                &field,
                "the range must be finite, and wider than 0",
            )?;
            require(*cells > 0, &field, "needs at least one cell")?;
        }
        require(
            self.cells() < usize::MAX,
            "grid",
            "has too many cells to number",
        )
    }
}

/// Mouret and Clune's MAP-Elites: the best genome of each kind, where the kinds are the cells of a
/// [`Grid`]. It maps what is possible, where the other methods find one peak.
///
/// The fitness says which kind a genome is with [`Score::with_behaviour`]. The island's
/// [population](crate::Evolution::populations) is the elites, one for each cell that has been
/// reached, so empty cells cost nothing. A child must be better than a cell's elite to take it.
/// [`Island::map_elites`](crate::Island::map_elites) sets it together with its selection.
///
/// ```
/// use ga_core::genome::{BitStrings, Bits};
/// use ga_core::{Evolution, Island, Score, Stop, mutation::BitFlip, replacement::Grid};
///
/// // The largest number of 8 bits for each count of ones.
/// let fitness = |bits: &Bits| Score::from(bits.field(0..8)).with_behaviour([bits.count_ones() as f64]);
/// let island = Island::new(BitStrings::new(8))
///     .mutation(BitFlip::new(0.2))
///     .map_elites(Grid::new([(0.0..=8.0, 9)]));
/// let mut evolution = Evolution::builder().island(island).build()?;
/// evolution.run(&fitness, &Stop::stall(50))?;
///
/// let elites = evolution.populations().next().unwrap();
/// let values: Vec<f64> = elites.ranking().iter().map(|&elite| elites.scores()[elite].value()).collect();
/// assert_eq!(values, [255.0, 254.0, 252.0, 248.0, 240.0, 224.0, 192.0, 128.0, 0.0]);
/// # Ok::<(), ga_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MapElites {
    grid: Grid,
    children: Option<usize>,
}

impl MapElites {
    /// Keeps an elite for each cell of `grid`.
    pub fn new(grid: Grid) -> Self {
        Self {
            grid,
            children: None,
        }
    }

    /// How many children each generation has. Default: 100, or an eighth of the elites if that is
    /// more, since every generation looks at all of them.
    #[must_use]
    pub fn children(mut self, count: usize) -> Self {
        self.children = Some(count);
        self
    }
}

impl<G> Replacement<G> for MapElites {
    fn offspring(&self, size: usize) -> usize {
        self.children.unwrap_or((size / 8).max(100))
    }

    fn survivors(
        &self,
        pool: &Population<'_, G>,
        _: usize,
        _: &mut Random,
        survivors: &mut Vec<usize>,
    ) {
        let usable = pool
            .scores()
            .iter()
            .enumerate()
            .filter(|(_, score)| !score.is_nan());
        let mut entries: Vec<_> = usable
            .filter_map(|(index, score)| {
                Some((self.grid.cell(score.behaviour())?, pool.keys[index], index))
            })
            .collect();
        entries.sort_unstable();
        survivors.extend(entries.chunk_by(|a, b| a.0 == b.0).map(|cell| cell[0].2));
        // Until something reaches a cell, the search needs a parent.
        if survivors.is_empty() {
            survivors.push(pool.size() - 1);
        }
    }

    fn is_archive(&self) -> bool {
        true
    }

    fn validate(&self, _: usize) -> Result<(), Error> {
        require_some("children", self.children.unwrap_or(1))?;
        self.grid.validate()
    }

    fn validate_score(&self, score: &Score) -> Result<(), Error> {
        let (axes, given) = (self.grid.axes.len(), score.behaviour().len());
        if axes == given || !score.is_feasible() {
            return Ok(());
        }
        Err(Error::Contract(format!(
            "the grid has {axes} axes, but a score's behaviour has {given} numbers; set them with `Score::with_behaviour`"
        )))
    }
}
