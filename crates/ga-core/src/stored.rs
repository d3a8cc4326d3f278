//! How numbers and scores are written.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Score;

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

/// For `#[serde(with)]` on a `Vec<f64>`.
pub(crate) mod exact {
    use super::{Deserialize, Deserializer, Exact, Serializer};

    pub fn serialize<S: Serializer>(numbers: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(numbers.iter().copied().map(Exact))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f64>, D::Error> {
        let numbers = Vec::<Exact>::deserialize(deserializer)?;
        Ok(numbers.into_iter().map(|number| number.0).collect())
    }
}

/// For `#[serde(with)]` on an `f64` that other programs read: a number, or null if it is not finite.
pub(crate) mod finite {
    use super::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
        number.is_finite().then_some(number).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
        Ok(Option::deserialize(deserializer)?.unwrap_or(f64::NAN))
    }
}

/// A score in a text format, where the fields that version 2 added can be left out.
#[derive(Serialize, Deserialize)]
#[serde(rename = "StoredScore")]
struct Text {
    #[serde(with = "exact")]
    objectives: Vec<f64>,
    violation: Exact,
    #[serde(with = "exact")]
    cases: Vec<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty", with = "exact")]
    behaviour: Vec<f64>,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    samples: u64,
}

fn one() -> u64 {
    1
}

fn is_one(samples: &u64) -> bool {
    *samples == 1
}

/// A score in a binary format, which may not name its fields and so can gain none. A score that
/// needs more has no `objectives`, and its `cases` hold: the samples, the number of objectives,
/// the length of the behaviour, the objectives, the behaviour, and the cases.
#[derive(Serialize, Deserialize)]
#[serde(rename = "StoredScore")]
struct Binary {
    objectives: Vec<f64>,
    violation: f64,
    cases: Vec<f64>,
}

impl Binary {
    fn pack(score: &Score) -> Self {
        let (objectives, behaviour, cases) = (score.objectives(), score.behaviour(), score.cases());
        let (objectives, cases) = if score.fits_version_1() {
            (objectives.to_vec(), cases.to_vec())
        } else {
            let [first, second] = [objectives, behaviour].map(|part| part.len() as f64);
            let head = [score.samples() as f64, first, second];
            (Vec::new(), [&head, objectives, behaviour, cases].concat())
        };
        Self {
            objectives,
            violation: score.violation(),
            cases,
        }
    }

    fn unpack(self) -> Option<Text> {
        let (objectives, behaviour, cases, samples) = if self.objectives.is_empty() {
            let (&[samples, first, second], rest) = self.cases.split_first_chunk()?;
            let (objectives, rest) = rest.split_at_checked(first as usize)?;
            let (behaviour, cases) = rest.split_at_checked(second as usize)?;
            (objectives, behaviour, cases, samples as u64)
        } else {
            (&self.objectives[..], &[][..], &self.cases[..], 1)
        };
        Some(Text {
            objectives: objectives.to_vec(),
            violation: Exact(self.violation),
            cases: cases.to_vec(),
            behaviour: behaviour.to_vec(),
            samples,
        })
    }
}

impl Serialize for Score {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return Binary::pack(self).serialize(serializer);
        }
        let text = Text {
            objectives: self.objectives().to_vec(),
            violation: Exact(self.violation()),
            cases: self.cases().to_vec(),
            behaviour: self.behaviour().to_vec(),
            samples: self.samples(),
        };
        text.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Score {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = if deserializer.is_human_readable() {
            Text::deserialize(deserializer)?
        } else {
            let unpacked = Binary::deserialize(deserializer)?.unpack();
            unpacked.ok_or_else(|| serde::de::Error::custom("a score is cut short"))?
        };
        let mut score = match stored.objectives[..] {
            [value] => Self::new(value),
            _ => Self::from_objectives(stored.objectives),
        };
        if !stored.cases.is_empty() {
            score = score.with_cases(stored.cases);
        }
        if !stored.behaviour.is_empty() {
            score = score.with_behaviour(stored.behaviour);
        }
        if stored.samples > 1 {
            score = score.with_samples(stored.samples);
        }
        Ok(score.with_violation(stored.violation.0))
    }
}
