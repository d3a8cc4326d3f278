//! Sizes and rates, and how they and times are written in a scenario.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul};
use std::str::FromStr;
use std::time::Duration;

use serde::de::{self, Deserialize, Deserializer};

use crate::Error;

const PREFIXES: [&str; 7] = ["", "k", "M", "G", "T", "P", "E"];

/// A number of bytes. Sums stop at the largest `u64`.
///
/// ```
/// use agent_sim::{Bytes, Rate};
///
/// let page: Bytes = "250 kB".parse()?;
/// let rate: Rate = "1 Mbit/s".parse()?;
/// assert_eq!((page / rate).as_secs(), 2);
/// assert_eq!((page * 5).to_string(), "1.25 MB");
/// # Ok::<(), agent_sim::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bytes(u64);

impl Bytes {
    /// No bytes.
    pub const ZERO: Self = Self(0);

    /// This many bytes.
    pub const fn new(bytes: u64) -> Self {
        Self(bytes)
    }

    /// The number of bytes.
    pub const fn get(self) -> u64 {
        self.0
    }

    pub(crate) fn of(data: &[u8]) -> Self {
        Self(data.len() as u64)
    }

    pub(crate) fn scaled(self, factor: f64) -> Self {
        Self((self.0 as f64 * factor).round() as u64)
    }
}

impl Add for Bytes {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Bytes {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul<u64> for Bytes {
    type Output = Self;

    fn mul(self, times: u64) -> Self {
        Self(self.0.saturating_mul(times))
    }
}

impl Sum for Bytes {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::ZERO, Add::add)
    }
}

impl Div<Rate> for Bytes {
    type Output = Duration;

    fn div(self, rate: Rate) -> Duration {
        duration(self.0 as f64 / rate.0)
    }
}

/// Three digits and a decimal prefix, such as `12.5 kB`.
impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&with_prefix(self.0 as f64, "B"))
    }
}

/// Reads `512`, `20 kB`, `1.5 MB` or `64 KiB`, in any letter case.
impl FromStr for Bytes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let size = quantity(text, |unit| {
            let unit = unit.to_ascii_lowercase();
            multiple(unit.strip_suffix('b').unwrap_or(&unit))
        });
        let size = size.map(|size| Self(size.round() as u64));
        size.ok_or_else(|| malformed("size", text, "20 kB"))
    }
}

/// How fast a link carries data. It is above zero and finite.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub struct Rate(f64);

impl Rate {
    pub(crate) const fn megabits(megabits: u32) -> Self {
        Self(megabits as f64 * 125_000.0)
    }

    /// A rate in bytes a second.
    ///
    /// # Errors
    ///
    /// Unless it is finite and at least one bit a second.
    pub fn from_bytes_per_second(bytes: f64) -> Result<Self, Error> {
        if bytes.is_finite() && bytes >= 0.125 {
            return Ok(Self(bytes));
        }
        Err(Error::setting(
            "rate",
            "nothing would ever arrive: it must be at least 1 bit/s",
        ))
    }

    /// The rate in bytes a second.
    pub fn bytes_per_second(self) -> f64 {
        self.0
    }
}

/// In bits, such as `100 Mbit/s`.
impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&with_prefix(self.0 * 8.0, "bit/s"))
    }
}

/// Reads `100 Mbit/s`, `100 Mbps`, `12.5 MB/s`, or a bare number of bytes a second.
impl FromStr for Rate {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        const UNITS: [(&str, f64); 4] =
            [("bit/s", 0.125), ("bps", 0.125), ("B/s", 1.0), ("Bps", 1.0)];
        let rate = quantity(text, |unit| {
            let known = |&(name, bytes)| {
                Some(multiple(&unit.strip_suffix(name)?.to_ascii_lowercase())? * bytes)
            };
            UNITS
                .iter()
                .find_map(known)
                .or(unit.is_empty().then_some(1.0))
        });
        Self::from_bytes_per_second(
            rate.ok_or_else(|| malformed("rate", text, "100 Mbit/s\" or \"12 MB/s"))?,
        )
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        read(source, str::parse)
    }
}

impl<'de> Deserialize<'de> for Rate {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        read(source, str::parse)
    }
}

/// Reads `"40 ms"`, `"2 min"` or a number of seconds.
pub(crate) fn time<'de, D: Deserializer<'de>>(source: D) -> Result<Duration, D::Error> {
    read(source, |text| {
        let seconds = quantity(text, |unit| match unit.to_ascii_lowercase().as_str() {
            "us" | "µs" => Some(1e-6),
            "ms" => Some(1e-3),
            "" | "s" => Some(1.0),
            "min" => Some(60.0),
            "h" => Some(3600.0),
            _ => None,
        });
        seconds
            .map(duration)
            .ok_or_else(|| malformed("time", text, "40 ms"))
    })
}

/// A part of a whole, from 0 to 1. It is read from `0.1` or `"10%"`.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Share(pub(crate) f64);

impl Share {
    /// This part of the whole.
    ///
    /// # Errors
    ///
    /// Unless it lies between 0 and 1.
    pub fn new(share: f64) -> Result<Self, Error> {
        if (0.0..=1.0).contains(&share) {
            return Ok(Self(share));
        }
        Err(Error::setting(
            "share",
            format_args!("{share} is not between 0 and 1; a tenth is 0.1 or \"10%\""),
        ))
    }

    /// The part, from 0 to 1.
    pub fn get(self) -> f64 {
        self.0
    }
}

/// As a percentage.
impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}%", three_digits(self.0 * 100.0)))
    }
}

impl<'de> Deserialize<'de> for Share {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        read(source, |text| {
            let (number, whole) = text
                .trim()
                .strip_suffix('%')
                .map_or((text, 1.0), |number| (number, 100.0));
            let number: f64 = number
                .trim()
                .parse()
                .map_err(|_| malformed("share", text, "10%"))?;
            Self::new(number / whole)
        })
    }
}

/// A time that stops at the longest that can be held.
pub(crate) fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX)
}

fn read<'de, D: Deserializer<'de>, T>(
    source: D,
    parse: impl FnOnce(&str) -> Result<T, Error>,
) -> Result<T, D::Error> {
    #[derive(serde::Deserialize)]
    #[serde(
        untagged,
        expecting = "expected a number, or a number and its unit in quotes"
    )]
    enum Written {
        Number(f64),
        Text(String),
    }
    let parsed = match Written::deserialize(source)? {
        Written::Number(number) => parse(&number.to_string()),
        Written::Text(text) => parse(&text),
    };
    parsed.map_err(de::Error::custom)
}

/// A number that is not negative, times the worth of the unit that follows it.
fn quantity(text: &str, worth: impl FnOnce(&str) -> Option<f64>) -> Option<f64> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let number = number
        .trim()
        .parse::<f64>()
        .ok()
        .filter(|number| *number >= 0.0)?;
    Some(number * worth(unit.trim())?)
}

fn multiple(prefix: &str) -> Option<f64> {
    let (letter, base) = match prefix.strip_suffix('i') {
        Some(letter) if !letter.is_empty() => (letter, 1024_f64),
        _ => (prefix, 1000_f64),
    };
    let power = PREFIXES
        .iter()
        .position(|known| known.eq_ignore_ascii_case(letter))?;
    Some(base.powi(power as i32))
}

fn malformed(name: &'static str, text: &str, example: &str) -> Error {
    Error::setting(
        name,
        format_args!("expected one of 0 or more, such as \"{example}\", but found {text:?}"),
    )
}

fn with_prefix(mut value: f64, unit: &str) -> String {
    let mut power = 0;
    while value >= 999.5 && power + 1 < PREFIXES.len() {
        (value, power) = (value / 1000.0, power + 1);
    }
    format!("{} {}{unit}", three_digits(value), PREFIXES[power])
}

fn three_digits(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}
