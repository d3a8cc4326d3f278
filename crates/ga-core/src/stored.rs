//! How scores and the format's version are written.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Score;
use crate::checkpoint::Version;

impl From<Version> for u32 {
    fn from(_: Version) -> Self {
        1
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        match version {
            1 => Ok(Self),
            0 => Err("there is no format version 0".into()),
            _ => Err(format!(
                "format version {version} needs a newer ga-core; this one reads version 1"
            )),
        }
    }
}

/// A number that text formats hold as a string: JSON has no NaN or infinity, and not every reader
/// returns the nearest `f64` to what was written.
struct Exact(f64);

impl Serialize for Exact {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(&format_args!("{:?}", self.0))
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Exact {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            String::deserialize(deserializer)?
                .parse()
                .map(Self)
                .map_err(serde::de::Error::custom)
        } else {
            f64::deserialize(deserializer).map(Self)
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredScore {
    objectives: Vec<Exact>,
    violation: Exact,
    cases: Vec<Exact>,
}

impl From<Score> for StoredScore {
    fn from(score: Score) -> Self {
        let exact = |numbers: &[f64]| numbers.iter().copied().map(Exact).collect();
        Self {
            objectives: exact(score.objectives()),
            violation: Exact(score.violation()),
            cases: exact(score.cases()),
        }
    }
}

impl From<StoredScore> for Score {
    fn from(stored: StoredScore) -> Self {
        let plain = |numbers: &[Exact]| numbers.iter().map(|number| number.0).collect::<Vec<f64>>();
        let score = match stored.objectives[..] {
            [Exact(value)] => Self::new(value),
            _ => Self::from_objectives(plain(&stored.objectives)),
        };
        let score = score.with_violation(stored.violation.0);
        if stored.cases.is_empty() {
            score
        } else {
            score.with_cases(plain(&stored.cases))
        }
    }
}
