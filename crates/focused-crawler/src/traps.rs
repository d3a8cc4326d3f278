//! Endless spaces of URLs, and how to tell them from large honest sites.
//!
//! Size alone is never held against a site. A link is refused for its shape, or because it is one
//! too many of a suspect kind on its host.

use std::fmt;
use std::sync::LazyLock;
use std::time::SystemTime;

use foldhash::HashMap;
use regex::Regex;
use serde::{Deserialize, Serialize};
use url::{Position, Url};

const MAX_URL_BYTES: usize = 2048;
const MAX_SEGMENTS: usize = 40;
const MAX_PARAMETERS: usize = 30;
/// A path is suspect once a word stands in it this often.
const SUSPECT_REPEATS: usize = 3;
/// The years that a calendar is followed through.
const FIRST_YEAR: u64 = 1900;
const YEARS_AHEAD: u64 = 5;

/// Why a URL is taken for part of an endless space.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Trap {
    /// The URL is longer than 2,048 bytes.
    Length,
    /// The path repeats itself.
    Path,
    /// The query keeps growing, or changes while the page does not.
    Parameters,
    /// Dated pages that differ in nothing but their dates.
    Calendar,
    /// A long run of pages with one new link each.
    Chain,
    /// Too many redirects in a row.
    Redirects,
}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Length => "an overlong URL",
            Self::Path => "a path that repeats itself",
            Self::Parameters => "endless parameters",
            Self::Calendar => "an endless calendar",
            Self::Chain => "a chain of pages that offer only their next link",
            Self::Redirects => "too many redirects",
        })
    }
}

/// The page that a link stands on.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Parent<'a> {
    pub url: &'a Url,
    /// An earlier page had the same bytes, so a new link can only be a relative one.
    pub is_copy: bool,
    /// An earlier page at this path had the same text.
    pub echoes: bool,
    /// The page is dated, and an earlier one had the same text but for its dates.
    pub is_blank_date: bool,
}

/// Refuses a URL for its shape alone.
pub(crate) fn check_shape(url: &Url, max_repeats: usize) -> Result<(), Trap> {
    if url.as_str().len() > MAX_URL_BYTES {
        return Err(Trap::Length);
    }
    let count = segments(url).count();
    if count > MAX_SEGMENTS.max(max_repeats * 4)
        || (count > max_repeats && most_repeats(segments(url)) > max_repeats)
    {
        return Err(Trap::Path);
    }

    if parameters(url).count() > MAX_PARAMETERS || most_repeats(names(url)) > max_repeats {
        return Err(Trap::Parameters);
    }
    Ok(())
}

/// The kind of trap that a link may belong to. Each host is allowed only so many of each kind.
pub(crate) fn suspect(parent: Parent<'_>, url: &Url) -> Option<Trap> {
    let is_word =
        |segment: &&str| segment.len() > 2 || !segment.bytes().all(|byte| byte.is_ascii_digit());
    let same_path = url.path() == parent.url.path();
    let shares_name = names(url).any(|name| names(parent.url).any(|other| other == name));
    let extends_parent = segments(url).count() > segments(parent.url).count();
    if extends_parent
        && (parent.is_copy || most_repeats(segments(url).filter(is_word)) >= SUSPECT_REPEATS)
    {
        Some(Trap::Path)
    } else if parent.is_blank_date && is_dated(url) {
        Some(Trap::Calendar)
    } else if (parent.echoes && (same_path || shares_name))
        || (same_path && query_grows(parent.url, url))
    {
        Some(Trap::Parameters)
    } else {
        None
    }
}

/// Whether the link adds to a query that is long already, or wraps the whole of it.
fn query_grows(parent: &Url, url: &Url) -> bool {
    let (Some(before), Some(after)) = (parent.query(), url.query()) else {
        return false;
    };
    let count = parameters(parent).count();
    let adds = count >= 3 && parameters(url).count() > count;
    adds || (before.len() >= 24
        && count == 1
        && after.len() > before.len()
        && after.starts_with(before))
}

/// Right but for a day at the turn of the year.
pub(crate) fn year_of(time: SystemTime) -> u64 {
    const SECONDS_A_YEAR: u64 = 31_556_952;
    1970 + time
        .duration_since(SystemTime::UNIX_EPOCH)
        .unwrap_or_default()
        .as_secs()
        / SECONDS_A_YEAR
}

/// Whether a link turns a calendar's year, away from any in which it could hold something.
pub(crate) fn leaves_the_present(parent: &Url, url: &Url, this_year: u64) -> bool {
    let last_year = this_year + YEARS_AHEAD;
    let Some((year, month)) =
        year_and_month(parent).filter(|(year, _)| !(FIRST_YEAR + 1..last_year).contains(year))
    else {
        return false;
    };
    let beyond = match month {
        1 if year <= FIRST_YEAR => (year - 1, 12),
        12 if year >= last_year => (year + 1, 1),
        _ => return false,
    };
    year_and_month(url) == Some(beyond)
}

/// The first number that can be a year, with a number beside it that can be a month.
fn year_and_month(url: &Url) -> Option<(u64, u64)> {
    let numbers = url[Position::BeforePath..]
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(|digits| digits.parse::<u64>().ok());
    let numbers: Vec<u64> = numbers.collect();
    let at = numbers
        .iter()
        .position(|number| (1000..3000).contains(number))?;
    let month = numbers
        .get(at + 1)
        .or_else(|| numbers.get(at.checked_sub(1)?))?;
    Some((numbers[at], *month))
}

pub(crate) fn is_dated(url: &Url) -> bool {
    static DATE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let numeric = r"[^0-9][12][0-9]{3}[-/_.](0?[1-9]|1[0-2])([^0-9]|$)";
        let named = r"[/?&_-](cal|calendar|date|day|week|month|year)[/=?_.-]";
        Regex::new(&format!("(?i-u:{named})|{numeric}")).ok()
    });
    let rest = &url[Position::BeforePath..];
    rest.bytes().any(|byte| byte.is_ascii_digit())
        && DATE.as_ref().is_some_and(|date| date.is_match(rest))
}

fn segments(url: &Url) -> impl Iterator<Item = &str> + Clone {
    url.path().split('/').skip(1)
}

fn parameters(url: &Url) -> impl Iterator<Item = &str> + Clone {
    url.query().into_iter().flat_map(|query| query.split('&'))
}

fn names(url: &Url) -> impl Iterator<Item = &str> + Clone {
    parameters(url).map(|pair| pair.split_once('=').map_or(pair, |(name, _)| name))
}

fn most_repeats<'a>(parts: impl Iterator<Item = &'a str> + Clone) -> usize {
    let repeats = |part| parts.clone().filter(|&other| other == part).count();
    parts.clone().map(repeats).max().unwrap_or(0)
}

/// How many suspect links each host has been allowed.
#[derive(Debug, Default)]
pub(crate) struct Allowance(HashMap<(usize, Trap), u32>);

impl Allowance {
    /// Counts one more link, and says whether it is within the limit.
    pub fn take(&mut self, host: usize, trap: Trap, limit: u32) -> bool {
        let used = self.0.entry((host, trap)).or_default();
        *used = used.saturating_add(1);
        *used <= limit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(rest: &str) -> Url {
        format!("http://a.test{rest}").parse().unwrap()
    }

    #[test]
    fn a_segment_may_stand_ten_times() {
        assert_eq!(check_shape(&url(&"/a/b".repeat(10)), 10), Ok(()));
        assert_eq!(check_shape(&url(&"/a/b".repeat(11)), 10), Err(Trap::Path));
        assert_eq!(
            check_shape(&url(&format!("/?{}", "x=1&".repeat(11))), 10),
            Err(Trap::Parameters)
        );
    }

    #[test]
    fn dates_are_told_from_item_numbers() {
        for dated in [
            "/events/2031/7",
            "/e?d=2031-07-04",
            "/Calendar?m=24379",
            "/e?month=5",
        ] {
            assert!(is_dated(&url(dated)), "{dated}");
        }
        for plain in [
            "/item/2031",
            "/item/12031/7",
            "/p?id=2031&page=7",
            "/calendar/",
            "/holiday/3",
        ] {
            assert!(!is_dated(&url(plain)), "{plain}");
        }
    }

    #[test]
    fn paging_through_a_catalogue_is_not_suspect() {
        let list = url("/shop?cat=1&page=9&view=list");
        let parent = Parent {
            url: &list,
            is_copy: false,
            echoes: false,
            is_blank_date: false,
        };
        assert_eq!(suspect(parent, &url("/shop?cat=1&page=10&view=list")), None);
        assert_eq!(suspect(parent, &url("/shop?cat=1&id=77&view=item")), None);
        assert_eq!(
            suspect(parent, &url("/shop?cat=1&page=9&red=1&view=list")),
            Some(Trap::Parameters)
        );
    }
}
