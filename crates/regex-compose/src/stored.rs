//! The wrapper file: JSON that a person can read and edit.

use std::{collections::BTreeMap, fs, path::Path};

use ga_core::save_atomically;
use regex_evolve::Score;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Error, Evaluation, Excerpt, Field, Matcher, View, Wrapper};

const FORMAT: &str = "evoforage-wrapper";
const VERSION: u64 = 1;

#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredWrapper {
    format: String,
    version: u64,
    fields: Vec<StoredField>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    training: BTreeMap<String, StoredTraining>,
}

#[derive(Serialize, Deserialize)]
struct StoredTraining {
    /// The pattern that the rest describes, so that an edit of the field does not inherit it.
    pattern: String,
    correct: usize,
    found: usize,
    wanted: usize,
    excerpts: Vec<Excerpt>,
}

impl StoredTraining {
    fn of(field: &Field) -> Option<(String, Self)> {
        let Evaluation { score, excerpts } = field.training()?.clone();
        let training = Self {
            pattern: field.matcher().as_str().to_owned(),
            correct: score.correct(),
            found: score.found(),
            wanted: score.wanted(),
            excerpts,
        };
        Some((field.name().to_owned(), training))
    }

    fn restore(self, field: &Field) -> Option<Evaluation> {
        (self.pattern == field.matcher().as_str()).then(|| Evaluation {
            score: Score::new(self.correct, self.found, self.wanted),
            excerpts: self.excerpts,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredField {
    name: String,
    #[serde(default)]
    from: View,
    pattern: Checked,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    hosts: BTreeMap<String, StoredHost>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredHost {
    from: Option<View>,
    pattern: Checked,
}

/// A pattern that is compiled while it is read, so that an error in it gets a line number.
struct Checked(Matcher);

impl Serialize for Checked {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.as_str())
    }
}

impl<'de> Deserialize<'de> for Checked {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl de::Visitor<'_> for Visitor {
            type Value = Checked;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("a regex in a string")
            }

            fn visit_str<E: de::Error>(self, pattern: &str) -> Result<Checked, E> {
                if pattern.contains('\u{8}') {
                    return Err(E::custom(r"in JSON, \b is a backspace: write \\b"));
                }
                Matcher::new(pattern, View::Text)
                    .map(Checked)
                    .map_err(E::custom)
            }
        }
        deserializer.deserialize_str(Visitor)
    }
}

impl From<&Field> for StoredField {
    fn from(field: &Field) -> Self {
        let host = |(host, matcher): (&str, &Matcher)| {
            let pattern = Checked(matcher.clone());
            (
                host.to_owned(),
                StoredHost {
                    from: Some(matcher.view()),
                    pattern,
                },
            )
        };
        Self {
            name: field.name().to_owned(),
            from: field.matcher().view(),
            pattern: Checked(field.matcher().clone()),
            hosts: field.hosts().map(host).collect(),
        }
    }
}

impl From<StoredField> for Field {
    fn from(stored: StoredField) -> Self {
        let field = Field::new(stored.name, stored.pattern.0.reading(stored.from));
        stored.hosts.into_iter().fold(field, |field, (host, own)| {
            field.host(
                &host,
                own.pattern.0.reading(own.from.unwrap_or(stored.from)),
            )
        })
    }
}

impl Wrapper {
    /// Reads a wrapper from its JSON.
    ///
    /// # Errors
    ///
    /// [`Error::Format`] for broken JSON, an unknown key, a bad pattern, another kind of file or a
    /// newer version, and the errors of [`Wrapper::new`].
    pub fn from_json(json: &str) -> Result<Self, Error> {
        let json = json.trim_start_matches('\u{feff}');
        let header: Header = serde_json::from_str(json).map_err(malformed)?;
        match (header.format.as_deref(), header.version) {
            (Some(FORMAT), Some(2)) => Err(Error::Format(format!(
                "this wrapper has format version 2, which the `page-wrapper` crate opens; `regex-compose` reads version {VERSION}"
            ))),
            (Some(FORMAT), Some(version)) if version > VERSION => Err(Error::Format(format!(
                "this wrapper has format version {version}, from a newer release; this one reads version {VERSION}"
            ))),
            (Some(FORMAT), _) => {
                let mut stored: StoredWrapper = serde_json::from_str(json).map_err(malformed)?;
                Self::new(stored.fields.into_iter().map(Field::from).map(|mut field| {
                    let training = stored.training.remove(field.name());
                    field.training = training.and_then(|training| training.restore(&field));
                    field
                }))
            }
            (Some(other), _) => Err(Error::Format(format!(
                "not a wrapper: its format is `{other}`"
            ))),
            (None, _) => Err(Error::Format(format!(
                "not a wrapper: it lacks \"format\": \"{FORMAT}\""
            ))),
        }
    }

    /// The wrapper as indented JSON.
    pub fn to_json(&self) -> String {
        let stored = StoredWrapper {
            format: FORMAT.to_owned(),
            version: VERSION,
            fields: self.fields().iter().map(StoredField::from).collect(),
            training: self
                .fields()
                .iter()
                .filter_map(StoredTraining::of)
                .collect(),
        };
        serde_json::to_string_pretty(&stored).expect("all keys are strings") + "\n"
    }

    /// Reads a wrapper file.
    ///
    /// # Errors
    ///
    /// [`Error::File`], around [`Error::Io`] or an error of [`Wrapper::from_json`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let json = fs::read_to_string(path).map_err(Error::Io);
        json.and_then(|json| Self::from_json(&json))
            .map_err(|cause| in_file(path, cause))
    }

    /// Writes a wrapper file atomically: a failure leaves any earlier file as it was.
    ///
    /// # Errors
    ///
    /// [`Error::File`], around [`Error::Io`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        save_atomically(path, self.to_json()).map_err(|cause| in_file(path, Error::Io(cause)))
    }
}

fn in_file(path: &Path, cause: Error) -> Error {
    Error::File {
        path: path.to_owned(),
        cause: Box::new(cause),
    }
}

fn malformed(error: serde_json::Error) -> Error {
    let message = error.to_string();
    let hint = if message.starts_with("invalid escape") {
        r" (JSON doubles each backslash: write \\d for \d)"
    } else {
        ""
    };
    Error::Format(message + hint)
}
