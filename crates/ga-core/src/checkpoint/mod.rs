#[cfg(feature = "json")]
mod file;
#[cfg(feature = "json")]
mod lossless;
#[cfg(feature = "serde")]
mod versions;

use crate::pareto::LastAdvance;
use crate::statistics::Counts;
use crate::{Borrowing, Direction, Error, Genome, Individual, Island, Memory};

/// No real run counts this high, and counters below it cannot overflow.
const MAX_COUNT: u64 = 1 << 62;

/// Everything that changes during an evolution: populations, scores, counters, the hall of fame,
/// the archive, the cache, the operators' [`Memory`] and the generators' state. Settings and
/// operators are code, so you give them again to [`resume`](crate::EvolutionBuilder::resume).
///
/// With the `serde` feature it goes into any format whose numbers survive the round trip.
///
/// ```
/// use ga_core::genome::{BitStrings, Bits};
/// use ga_core::{Evolution, Island, Stop, mutation::BitFlip};
///
/// let settings = || Evolution::builder().island(Island::new(BitStrings::new(64)).mutation(BitFlip::new(0.02)));
/// let mut unbroken = settings().build()?;
/// unbroken.run(&Bits::count_ones, &Stop::generations(5))?;
///
/// let mut resumed = settings().resume(unbroken.checkpoint())?;
/// unbroken.run(&Bits::count_ones, &Stop::generations(10))?;
/// resumed.run(&Bits::count_ones, &Stop::generations(10))?;
/// assert_eq!(resumed.checkpoint(), unbroken.checkpoint());
/// # Ok::<(), ga_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint<G>(pub(crate) State<G>);

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename = "Checkpoint")
)]
pub(crate) struct State<G> {
    pub(crate) format: Format,
    pub(crate) version: Version,
    pub(crate) seed: u64,
    pub(crate) direction: Direction,
    pub(crate) counts: Counts,
    pub(crate) islands: Vec<SavedIsland<G>>,
    /// Empty if the first population has not been scored.
    pub(crate) hall_of_fame: Vec<Individual<G>>,
    pub(crate) pareto_front: Vec<Individual<G>>,
    pub(crate) cache: Vec<Individual<G>>,
    /// In version 2 only.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub(crate) version_2: Option<Version2<G>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Format {
    #[cfg_attr(feature = "serde", serde(rename = "evoforage-checkpoint"))]
    Checkpoint,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "u32", into = "u32")
)]
pub(crate) enum Version {
    One = 1,
    Two = 2,
}

/// What version 2 added.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Version2<G> {
    /// One for each island.
    pub memories: Vec<Memory<G>>,
    pub last_advance: LastAdvance,
    pub to_rescore: Vec<G>,
}

impl<G> Default for Version2<G> {
    fn default() -> Self {
        Self {
            memories: Vec::new(),
            last_advance: LastAdvance::default(),
            to_rescore: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct SavedIsland<G> {
    /// With the seed and the island's number, this is the whole state of its generator.
    pub stream_position: u64,
    pub members: Vec<Individual<G>>,
}

impl<G> Checkpoint<G> {
    /// Takes version 1 where that holds everything, so that more releases can read it.
    pub(crate) fn new(mut state: State<G>, version_2: Version2<G>) -> Self {
        let members = state.islands.iter().flat_map(|island| &island.members);
        let others = [&state.hall_of_fame, &state.pareto_front, &state.cache];
        let fits = members
            .chain(others.into_iter().flatten())
            .all(|individual| individual.score.fits_version_1())
            && version_2.memories.iter().all(Memory::is_empty)
            && version_2.last_advance == LastAdvance::default()
            && version_2.to_rescore.is_empty();
        if !fits {
            (state.version, state.version_2) = (Version::Two, Some(version_2));
        }
        Self(state)
    }

    /// The last generation that was completed.
    pub fn generation(&self) -> u64 {
        self.0.counts.generation
    }

    /// The best individual so far; `None` if the first population had not been scored.
    pub fn best(&self) -> Option<&Individual<G>> {
        self.0.hall_of_fame.first()
    }
}

impl<G: Genome> Checkpoint<G> {
    pub(crate) fn check_against(
        &self,
        islands: &[Island<G, Borrowing<'_>>],
        direction: Direction,
    ) -> Result<(), Error> {
        let refuse = |problem: String| Err(Error::Checkpoint(problem));
        let Counts {
            generation,
            evaluations,
            stalled,
            idle,
        } = self.0.counts;
        if generation.max(evaluations).max(stalled).max(idle) > MAX_COUNT {
            return refuse("its counters are impossibly high".into());
        }
        if self.0.direction != direction {
            return refuse(format!(
                "its direction is {:?}, but the settings say {direction:?}",
                self.0.direction
            ));
        }
        if self.0.islands.len() != islands.len() {
            return refuse(format!(
                "it has {} islands, but the settings have {}",
                self.0.islands.len(),
                islands.len()
            ));
        }
        for (number, (saved, island)) in self.0.islands.iter().zip(islands).enumerate() {
            let (found, size) = (saved.members.len(), island.size);
            if found != size && (found == 0 || !island.replacement.is_archive()) {
                return refuse(format!(
                    "island {number} has a population of {found}, but the settings say {size}"
                ));
            }
            // A user's operators may leave the initializer's range, but hardly with every member.
            if !saved
                .members
                .iter()
                .any(|member| island.initializer.admits(&member.genome))
            {
                return refuse(format!(
                    "the genomes of island {number} have another length or other bounds than the settings"
                ));
            }
        }
        Ok(())
    }
}
