use crate::statistics::Counts;
use crate::{Direction, Error, Genome, Individual, Island};

/// No real run counts this high, and counters below it cannot overflow.
const MAX_COUNT: u64 = 1 << 62;

/// Everything that changes during an evolution: populations, scores, counters, the hall of fame,
/// the archive, the cache and the generators' state. Settings and operators are code, so you give
/// them again to [`resume`](crate::EvolutionBuilder::resume).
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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Checkpoint<G> {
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
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Format {
    #[cfg_attr(feature = "serde", serde(rename = "evoforage-checkpoint"))]
    Checkpoint,
}

/// The one version of the format so far.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "u32", into = "u32")
)]
pub(crate) struct Version;

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct SavedIsland<G> {
    /// With the seed and the island's number, this is the whole state of its generator.
    pub stream_position: u64,
    pub members: Vec<Individual<G>>,
}

impl<G> Checkpoint<G> {
    /// The last generation that was completed.
    pub fn generation(&self) -> u64 {
        self.counts.generation
    }

    /// The best individual so far; `None` if the first population had not been scored.
    pub fn best(&self) -> Option<&Individual<G>> {
        self.hall_of_fame.first()
    }
}

impl<G: Genome> Checkpoint<G> {
    pub(crate) fn check_against(
        &self,
        islands: &[Island<G>],
        direction: Direction,
    ) -> Result<(), Error> {
        let refuse = |problem: String| Err(Error::Checkpoint(problem));
        let Counts {
            generation,
            evaluations,
            stalled,
            idle,
        } = self.counts;
        if generation.max(evaluations).max(stalled).max(idle) > MAX_COUNT {
            return refuse("its counters are impossibly high".into());
        }
        if self.direction != direction {
            return refuse(format!(
                "its direction is {:?}, but the settings say {direction:?}",
                self.direction
            ));
        }
        if self.islands.len() != islands.len() {
            return refuse(format!(
                "it has {} islands, but the settings have {}",
                self.islands.len(),
                islands.len()
            ));
        }
        for (number, (saved, island)) in self.islands.iter().zip(islands).enumerate() {
            let (found, size) = (saved.members.len(), island.size);
            if found != size {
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

#[cfg(feature = "json")]
mod file {
    use std::path::Path;
    use std::{fs, io};

    use serde::Serialize;
    use serde::de::DeserializeOwned;

    use crate::{Checkpoint, Error, save_atomically};

    impl<G> Checkpoint<G> {
        /// Writes it as JSON. The file is replaced in one step, so a crash leaves the old one whole.
        ///
        /// # Errors
        ///
        /// [`Error::Io`] if the file cannot be written, or a genome cannot be put in JSON.
        pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error>
        where
            G: Serialize,
        {
            let path = path.as_ref();
            let json = serde_json::to_string(self).map_err(io::Error::from);
            json.and_then(|json| save_atomically(path, json + "\n"))
                .map_err(|source| Error::Io {
                    path: path.into(),
                    source,
                })
        }

        /// Reads what [`save`](Self::save) wrote.
        ///
        /// # Errors
        ///
        /// [`Error::Io`] if the file cannot be read, and [`Error::Checkpoint`] if it is damaged,
        /// holds another kind of genome, nests deeper than 128 levels, or is of a newer version.
        pub fn load(path: impl AsRef<Path>) -> Result<Self, Error>
        where
            G: DeserializeOwned,
        {
            let path = path.as_ref();
            let bytes = fs::read(path).map_err(|source| Error::Io {
                path: path.into(),
                source,
            })?;
            serde_json::from_slice(&bytes)
                .map_err(|error| Error::Checkpoint(format!("{}: {error}", path.display())))
        }
    }
}
