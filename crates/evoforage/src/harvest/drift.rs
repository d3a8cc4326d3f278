//! Notices when a refresh shows that the wrapper no longer fits the site.

use std::collections::HashSet;
use std::fmt;

use focused_crawler::Store;
use focused_crawler::store::{self, Detail};
use indexmap::IndexSet;
use page_wrapper::{Record, Shapes, Value};

use super::Harvest;
use crate::error::Result;

/// The share of a field's values that must be affected.
const MUCH: f64 = 0.25;
/// From this oddness, a value has another shape.
const ODD: f64 = 0.5;
/// How many pages are read to see whether values have only moved.
const PAGES_READ: usize = 24;

/// A field that a refresh has spoiled.
#[derive(Debug, Clone)]
pub struct Drift {
    pub field: String,
    /// A page that shows it.
    pub url: String,
    kind: Kind,
    count: usize,
    all: usize,
}

#[derive(Debug, Clone)]
enum Kind {
    Lost,
    /// With a value of the new shape.
    Reshaped(String),
    /// With an old value that its page still shows.
    Moved(String),
}

impl fmt::Display for Drift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            field,
            url,
            count,
            all,
            ..
        } = self;
        match &self.kind {
            Kind::Lost => write!(
                f,
                "{field} lost {count} of its {all} values in the refresh, as on {url}"
            ),
            Kind::Reshaped(value) => write!(
                f,
                "{count} of the {all} values of {field} changed their shape in the refresh, as {value:?} on {url}"
            ),
            Kind::Moved(value) => write!(
                f,
                "{field} takes other values since the refresh, though the pages still show the old ones, as {value:?} on {url}"
            ),
        }
    }
}

/// One field's values on a page that was there before the refresh and is there still.
struct Pair<'a> {
    url: &'a str,
    old: Vec<&'a Value>,
    new: Vec<&'a Value>,
}

/// The fields that the last refresh has spoiled. Pages that it added or removed do not count.
pub fn find(store: &mut dyn Store) -> Result<Vec<Drift>> {
    let after = Harvest::read(store)?;
    let before = after.before_refresh(store)?;
    let removed = store::changes(store)?
        .into_iter()
        .filter(|change| change.kind == store::ChangeKind::Removed);
    let removed: HashSet<String> = removed.map(|change| change.url).collect();
    let fields: IndexSet<&str> = before
        .pages
        .values()
        .flatten()
        .flat_map(Record::iter)
        .map(|(field, _)| field)
        .collect();
    let mut drifts = Vec::new();
    for field in fields {
        let kept = before
            .pages
            .iter()
            .filter(|(url, _)| !removed.contains(*url));
        let pairs = kept.map(|(url, old)| Pair {
            url,
            old: values(old, field),
            new: values(after.pages.get(url).map_or(&[], Vec::as_slice), field),
        });
        let pairs: Vec<Pair<'_>> = pairs.filter(|pair| !pair.old.is_empty()).collect();
        let all: usize = pairs.iter().map(|pair| pair.old.len()).sum();
        let is_much = |found: &(Kind, &str, usize)| found.2 as f64 >= MUCH * all as f64;
        let lost = lost(&pairs, &before, &after);
        let found = match lost
            .filter(is_much)
            .or_else(|| reshaped(&pairs).filter(is_much))
        {
            None => moved(&pairs, store)?.filter(is_much),
            found => found,
        };
        drifts.extend(found.map(|(kind, url, count)| Drift {
            field: field.to_owned(),
            url: url.to_owned(),
            kind,
            count,
            all,
        }));
    }
    Ok(drifts)
}

fn values<'a>(records: &'a [Record], field: &str) -> Vec<&'a Value> {
    records
        .iter()
        .filter_map(|record| record.get(field))
        .collect()
}

/// A list that has only grown shorter has lost nothing: its other rows are whole.
fn lost<'a>(
    pairs: &[Pair<'a>],
    before: &Harvest,
    after: &Harvest,
) -> Option<(Kind, &'a str, usize)> {
    let records = |harvest: &Harvest, url: &str| harvest.pages.get(url).map_or(0, Vec::len);
    let loss = |pair: &Pair<'_>| {
        let (old, new) = (records(before, pair.url), records(after, pair.url));
        let expected = if 4 * new > old {
            pair.old.len() * new.min(old) / old
        } else {
            pair.old.len()
        };
        expected.saturating_sub(pair.new.len())
    };
    let url = pairs.iter().find(|pair| loss(pair) > 0)?.url;
    Some((Kind::Lost, url, pairs.iter().map(loss).sum()))
}

fn reshaped<'a>(pairs: &[Pair<'a>]) -> Option<(Kind, &'a str, usize)> {
    let old: Vec<&str> = pairs
        .iter()
        .flat_map(|pair| &pair.old)
        .flat_map(|value| value.items())
        .collect();
    let shapes = Shapes::of(old.iter().copied().step_by(old.len().div_ceil(32).max(1)));
    let known: HashSet<&str> = old.into_iter().collect();
    let is_odd = |value: &Value| {
        value
            .items()
            .all(|item| !known.contains(item) && shapes.oddness(item) >= ODD)
    };
    let mut odd = pairs.iter().flat_map(|pair| {
        pair.new
            .iter()
            .filter(|value| is_odd(value))
            .map(|value| (pair.url, value))
    });
    let (url, value) = odd.next()?;
    Some((Kind::Reshaped(value.to_string()), url, 1 + odd.count()))
}

/// Values that a page shows as often as before, but that no longer come out, as when two columns swap.
fn moved<'a>(pairs: &[Pair<'a>], store: &mut dyn Store) -> Result<Option<(Kind, &'a str, usize)>> {
    let dropped = |pair: &Pair<'a>| {
        let new: Vec<String> = pair.new.iter().map(ToString::to_string).collect();
        let old = pair.old.iter().filter_map(|value| value.items().next());
        (
            pair.url,
            old.filter(|old| !new.iter().any(|new| new.contains(old)))
                .collect::<Vec<&str>>(),
        )
    };
    let dropped: Vec<(&str, Vec<&str>)> = pairs
        .iter()
        .map(dropped)
        .filter(|(_, values)| !values.is_empty())
        .collect();
    let step = dropped.len().div_ceil(PAGES_READ).max(1);
    let (mut first, mut count) = (None, 0);
    for (url, values) in dropped.into_iter().step_by(step) {
        let pages = [
            store.previous(url, Detail::Full)?,
            store.record(url, Detail::Full)?,
        ]
        .map(|page| page?.parse());
        let [Some(old), Some(new)] = pages else {
            continue;
        };
        for value in values {
            if (1..=new.text().matches(value).count()).contains(&old.text().matches(value).count())
            {
                first.get_or_insert((value, url));
                count += step;
            }
        }
    }
    Ok(first.map(|(value, url)| (Kind::Moved(value.to_owned()), url, count)))
}
