use std::convert::Infallible;
use std::path::PathBuf;

/// What can go wrong. `E` is the error of the [`Fitness`](crate::Fitness), if it has one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error<E = Infallible> {
    /// A setting is out of range.
    #[error("invalid setting `{field}`: {problem}")]
    #[non_exhaustive]
    Setting {
        /// The setting's path, such as `islands[0].mutation.rate`.
        field: String,
        /// What is wrong with it.
        problem: String,
    },
    /// The fitness failed. The evolution is as it was before the batch, and can be run again.
    #[error("the fitness failed")]
    Fitness(#[source] E),
    /// An operator, or the caller of [`tell`](crate::Evolution::tell), broke its contract.
    #[error("{0}")]
    Contract(String),
    /// A checkpoint is damaged, or does not fit the settings it is resumed with.
    #[error("unusable checkpoint: {0}")]
    Checkpoint(String),
    /// A checkpoint file could not be read or written.
    #[error("cannot use {}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: std::io::Error,
    },
}

impl Error {
    /// An [`Error::Setting`], for an operator's `validate`.
    pub fn setting(field: impl Into<String>, problem: impl Into<String>) -> Self {
        Self::Setting {
            field: field.into(),
            problem: problem.into(),
        }
    }

    /// Prefixes a setting's path with the setting that holds it.
    pub(crate) fn within(self, parent: &str) -> Self {
        match self {
            Self::Setting { field, problem } => Self::setting(format!("{parent}.{field}"), problem),
            other => other,
        }
    }

    pub(crate) fn widen<E>(self) -> Error<E> {
        match self {
            Self::Setting { field, problem } => Error::Setting { field, problem },
            Self::Contract(problem) => Error::Contract(problem),
            Self::Checkpoint(problem) => Error::Checkpoint(problem),
            Self::Io { path, source } => Error::Io { path, source },
        }
    }
}

pub(crate) fn require(holds: bool, field: &str, problem: &str) -> Result<(), Error> {
    if holds {
        Ok(())
    } else {
        Err(Error::setting(field, problem))
    }
}

pub(crate) fn require_some(field: &str, count: usize) -> Result<(), Error> {
    require(count > 0, field, "must be at least 1")
}

pub(crate) fn require_probability(field: &str, value: f64) -> Result<(), Error> {
    let problem = format!("must be between 0 and 1, but is {value}");
    require((0.0..=1.0).contains(&value), field, &problem)
}

pub(crate) fn require_non_negative(field: &str, value: f64) -> Result<(), Error> {
    let problem = format!("must be finite and not negative, but is {value}");
    require(value.is_finite() && value >= 0.0, field, &problem)
}

/// Holds an operator to choosing `count` indices below `len`.
pub(crate) fn check_choice(
    operator: &str,
    chosen: &[usize],
    count: usize,
    len: usize,
) -> Result<(), Error> {
    if chosen.len() != count {
        let got = chosen.len();
        return Err(Error::Contract(format!(
            "the {operator} chose {got} individuals, but was asked for {count}"
        )));
    }
    // The top bit stays set while every index is below `len`. Unlike `max`, this becomes vector code.
    let below = |all: usize, &index: &usize| all & index.wrapping_sub(len) & !index;
    if chosen.iter().fold(usize::MAX, below).leading_zeros() == 0 {
        return Ok(());
    }
    let index = chosen.iter().max().unwrap_or(&len);
    Err(Error::Contract(format!(
        "the {operator} chose index {index} among {len} individuals"
    )))
}
