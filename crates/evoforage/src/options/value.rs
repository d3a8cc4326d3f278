//! The types that an option may have, and how each is read from text.

use std::ffi::OsString;
use std::fmt::Debug;
use std::net::{Ipv4Addr, SocketAddr};
use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use regex_compose::regex_evolve::Dialect;

/// What a job file says for one key.
#[derive(Debug, Clone)]
pub enum Given {
    Switch(bool),
    /// As it would be typed on the command line.
    One(String),
    Many(Vec<String>),
}

/// A value that is written as one word on the command line.
pub trait Word: Debug + Sized {
    fn parse(word: &str) -> Result<Self, String>;

    /// Whether it is what a required option holds until it is set.
    fn is_blank(&self) -> bool {
        false
    }

    /// The file that it names, if any, with the name that it gives to that file.
    fn path(&mut self) -> Option<(Option<&str>, &mut PathBuf)> {
        None
    }
}

/// The type of an option.
pub trait Value: Debug {
    /// The error is the end of a sentence that begins with the key.
    fn set(&mut self, given: &Given) -> Result<(), String>;

    fn is_given(&self) -> bool;

    fn paths(&mut self) -> Vec<(Option<&str>, &mut PathBuf)>;
}

fn parse_all<T: Word>(given: &Given) -> Result<Vec<T>, String> {
    let words = match given {
        Given::Switch(_) => return Err(" takes a value, not true or false".into()),
        Given::One(word) => std::slice::from_ref(word),
        Given::Many(words) => words,
    };
    let parse = |word: &String| T::parse(word).map_err(|problem| format!(": {problem}"));
    words.iter().map(parse).collect()
}

fn parse_one<T: Word>(given: &Given) -> Result<T, String> {
    match given {
        Given::Many(_) => None,
        _ => parse_all(given)?.pop(),
    }
    .ok_or_else(|| " takes one value".into())
}

impl Value for bool {
    fn set(&mut self, given: &Given) -> Result<(), String> {
        let Given::Switch(is_on) = given else {
            return Err(" is true or false".into());
        };
        *self = *is_on;
        Ok(())
    }

    fn is_given(&self) -> bool {
        *self
    }

    fn paths(&mut self) -> Vec<(Option<&str>, &mut PathBuf)> {
        Vec::new()
    }
}

impl<T: Word> Value for T {
    fn set(&mut self, given: &Given) -> Result<(), String> {
        parse_one(given).map(|value| *self = value)
    }

    fn is_given(&self) -> bool {
        !self.is_blank()
    }

    fn paths(&mut self) -> Vec<(Option<&str>, &mut PathBuf)> {
        if self.is_blank() {
            return Vec::new();
        }
        self.path().into_iter().collect()
    }
}

impl<T: Word> Value for Option<T> {
    fn set(&mut self, given: &Given) -> Result<(), String> {
        parse_one(given).map(|value| *self = Some(value))
    }

    fn is_given(&self) -> bool {
        self.is_some()
    }

    fn paths(&mut self) -> Vec<(Option<&str>, &mut PathBuf)> {
        self.iter_mut().filter_map(Word::path).collect()
    }
}

impl<T: Word> Value for Vec<T> {
    fn set(&mut self, given: &Given) -> Result<(), String> {
        parse_all(given).map(|values| *self = values)
    }

    fn is_given(&self) -> bool {
        !self.is_empty()
    }

    fn paths(&mut self) -> Vec<(Option<&str>, &mut PathBuf)> {
        self.iter_mut().filter_map(Word::path).collect()
    }
}

macro_rules! words_by_from_str {
    ($($type:ty),* $(,)?) => {$(
        impl Word for $type {
            fn parse(word: &str) -> Result<Self, String> {
                Self::from_str(word).map_err(|error| error.to_string())
            }
        }
    )*};
}

words_by_from_str! {
    u16, u32, u64, usize, f64, NonZeroU32, NonZeroU64, NonZeroUsize, OsString, Threads, Dialect,
    agent_sim::Bytes, page_features::Language, page_features::Url,
}

impl Word for String {
    fn parse(word: &str) -> Result<Self, String> {
        Ok(word.to_owned())
    }

    fn is_blank(&self) -> bool {
        self.is_empty()
    }
}

impl Word for PathBuf {
    fn parse(word: &str) -> Result<Self, String> {
        // A job file's empty path is its own folder.
        Ok(if word.is_empty() { "." } else { word }.into())
    }

    fn is_blank(&self) -> bool {
        self.as_os_str().is_empty()
    }

    fn path(&mut self) -> Option<(Option<&str>, &mut PathBuf)> {
        Some((None, self))
    }
}

/// `NAME=FILE`. `FILE` alone is named after the file.
impl Word for (String, PathBuf) {
    fn parse(word: &str) -> Result<Self, String> {
        let (name, path) = word.split_once('=').unwrap_or_else(|| {
            let stem = Path::new(word).file_stem().and_then(|stem| stem.to_str());
            (stem.unwrap_or_default(), word)
        });
        if name.trim().is_empty() || path.is_empty() {
            return Err("expected NAME=FILE, such as cities=cities.txt".to_owned());
        }
        Ok((name.trim().to_owned(), path.into()))
    }

    fn path(&mut self) -> Option<(Option<&str>, &mut PathBuf)> {
        Some((Some(&self.0), &mut self.1))
    }
}

/// In seconds.
impl Word for Duration {
    fn parse(word: &str) -> Result<Self, String> {
        const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
        let seconds = word.trim().parse().ok();
        seconds
            .and_then(|seconds| Self::try_from_secs_f64(seconds).ok())
            .filter(|&duration| duration <= YEAR)
            .ok_or_else(|| {
                "expected a number of seconds from 0 up to a year, such as 30 or 0.5".into()
            })
    }
}

/// A port alone is one on loopback.
impl Word for SocketAddr {
    fn parse(word: &str) -> Result<Self, String> {
        let port = word.strip_prefix("localhost:").unwrap_or(word).parse();
        port.map(|port: u16| (Ipv4Addr::LOCALHOST, port).into())
            .or_else(|_| word.parse())
            .map_err(|_| {
                "expected a port, or an IP address and a port, such as 8700 or 127.0.0.1:8700"
                    .into()
            })
    }
}

/// A number of threads, from 1 to 1,024.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Threads(NonZeroUsize);

impl Threads {
    const MAX: usize = 1024;

    /// `None` if the count is out of range.
    pub fn new(count: usize) -> Option<Self> {
        NonZeroUsize::new(count)
            .filter(|count| count.get() <= Self::MAX)
            .map(Self)
    }

    /// The number of threads, which is at least 1.
    pub fn get(self) -> usize {
        self.0.get()
    }
}

impl FromStr for Threads {
    type Err = crate::error::Error;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        (word.parse().ok().and_then(Self::new))
            .ok_or_else(|| Self::Err::usage(format_args!("expected 1 to {}", Self::MAX)))
    }
}

/// Lists the dialects in the help.
#[cfg(feature = "cli")]
pub fn dialect_parser() -> impl clap::builder::TypedValueParser<Value = Dialect> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    PossibleValuesParser::new(Dialect::ALL.iter().map(|dialect| dialect.name()))
        .try_map(|name| Dialect::from_str(&name))
}

/// For clap, which does not know [`Word`]: `value_parser = crate::options::parse::<Type>`.
#[cfg(feature = "cli")]
pub fn parse<T: Word>(word: &str) -> Result<T, String> {
    T::parse(word)
}

#[cfg(feature = "cli")]
pub fn seconds(word: &str) -> Result<Duration, String> {
    parse(word)
}
