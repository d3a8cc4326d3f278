//! Reading both versions, also from formats that do not name their fields.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Checkpoint, State, Version};

const FIELDS: &[&str] = &[
    "format",
    "version",
    "seed",
    "direction",
    "counts",
    "islands",
    "hall_of_fame",
    "pareto_front",
    "cache",
    "version_2",
];

impl From<Version> for u32 {
    fn from(version: Version) -> Self {
        version as Self
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        match version {
            0 => Err("there is no format version 0".into()),
            1 => Ok(Self::One),
            2 => Ok(Self::Two),
            _ => Err(format!(
                "format version {version} needs a newer ga-core; this one reads versions 1 and 2"
            )),
        }
    }
}

impl<G: Serialize> Serialize for Checkpoint<G> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de, G: Deserialize<'de>> Deserialize<'de> for Checkpoint<G> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let state = deserializer.deserialize_struct("Checkpoint", FIELDS, Fields(PhantomData))?;
        if state.version == Version::Two && state.version_2.is_none() {
            return Err(Error::missing_field("version_2"));
        }
        Ok(Self(state))
    }
}

struct Fields<G>(PhantomData<G>);

impl<'de, G: Deserialize<'de>> Visitor<'de> for Fields<G> {
    type Value = State<G>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a checkpoint")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<State<G>, A::Error> {
        State::deserialize(MapAccessDeserializer::new(map))
    }

    /// Here only the version tells whether the last field is there.
    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<State<G>, A::Error> {
        fn next<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(seq: &mut A) -> Result<T, A::Error> {
            seq.next_element()?
                .ok_or_else(|| Error::custom("the checkpoint is cut short"))
        }
        let mut state = State {
            format: next(&mut seq)?,
            version: next(&mut seq)?,
            seed: next(&mut seq)?,
            direction: next(&mut seq)?,
            counts: next(&mut seq)?,
            islands: next(&mut seq)?,
            hall_of_fame: next(&mut seq)?,
            pareto_front: next(&mut seq)?,
            cache: next(&mut seq)?,
            version_2: None,
        };
        if state.version == Version::Two {
            state.version_2 = next(&mut seq)?;
        }
        Ok(state)
    }
}
