//! The records that the last refresh added, changed or removed.

use std::collections::HashSet;

use focused_crawler::Store;
use focused_crawler::store::{self, Detail};
use page_wrapper::{Record, Value};

use super::{Harvest, Row};
use crate::context::Context;
use crate::error::{Error, Result};

impl Harvest {
    /// The harvest as it was before the last refresh.
    pub fn before_refresh(&self, store: &mut dyn Store) -> Result<Self> {
        let mut before = self.clone();
        for change in store::changes(store)? {
            before.pages.remove(&change.url);
            change
                .before(store, Detail::Summary)?
                .into_iter()
                .for_each(|page| before.add(page));
        }
        Ok(before)
    }
}

/// What tells that two rows are one record at two times.
#[derive(Debug, Clone, PartialEq, Eq)]
enum Key {
    Page,
    Link,
    Field(String),
    /// Nothing does, so a changed record is removed and added.
    None,
}

impl Key {
    fn of(&self, harvest: &Harvest, row: &Row) -> Option<Value> {
        match self {
            Self::Page => Some(row.url.as_str().into()),
            Self::Link => Some(row.link.as_ref()?.as_str().into()),
            Self::Field(field) => harvest.identity(row).remove(field),
            Self::None => None,
        }
    }

    /// The keys of the rows, if every row has one of its own.
    fn all(&self, harvest: &Harvest, rows: &[Row]) -> Option<HashSet<Value>> {
        let keys: Option<HashSet<Value>> = rows.iter().map(|row| self.of(harvest, row)).collect();
        keys.filter(|keys| keys.len() == rows.len())
    }

    /// The record's own page, its link, or the field of all different values that has changed least.
    fn choose(harvest: &Harvest, [old, new]: [&[Row]; 2]) -> Self {
        let kept = |key: &Self| {
            Some(
                key.all(harvest, old)?
                    .intersection(&key.all(harvest, new)?)
                    .count(),
            )
        };
        let fields = harvest.columns.iter().map(|column| {
            (
                harvest.layout.links.contains(column),
                Self::Field(column.clone()),
            )
        });
        let ranked = fields
            .rev()
            .filter_map(|(is_link, key)| Some(((kept(&key)?, is_link), key)));
        let field = || ranked.max_by_key(|(rank, _)| *rank).map(|(_, key)| key);
        let own = [Self::Page, Self::Link]
            .into_iter()
            .find(|key| kept(key).is_some());
        own.or_else(field).unwrap_or(Self::None)
    }
}

/// The last refresh's changes, as [`Harvest::labelled`] gives them.
pub fn table(
    store: &mut dyn Store,
    key: Option<&str>,
    context: &Context,
) -> Result<(Vec<String>, Vec<Record>)> {
    let after = Harvest::read(store)?;
    if after.columns.is_empty() {
        return Err(Error::input(
            "the crawl was made without a wrapper, so it has no records to compare",
        ));
    }
    let (rows, key) = between(&after.before_refresh(store)?, &after, key)?;
    match key {
        _ if store::refresh_count(store)? == 0 => context.note("the crawl has not been refreshed, so nothing has changed"),
        _ if rows.is_empty() => context.note("the last refresh changed no record"),
        Key::Page => context.note("records are known by their pages"),
        Key::Link => context.note("records are known by their linked pages"),
 Key::Field(field) => context.note(format_args!("records are known by {field}")),
        Key::None => context.warn("no field tells the records apart, so a changed record shows as removed and added; name one with --key"),
    }
    Ok(after.labelled(rows.iter().map(|(row, change)| (row, Some(*change))), true))
}

/// Each differing row with `added`, `changed` or `removed`, and the key that was used.
fn between(
    before: &Harvest,
    after: &Harvest,
    key: Option<&str>,
) -> Result<(Vec<(Row, &'static str)>, Key)> {
    let (all_old, all_new) = (before.rows(), after.rows());
    let (old, new) = (
        before.distinct(all_old.clone()),
        after.distinct(all_new.clone()),
    );
    let key = match key {
        Some(name) => given_key(name, after, [&old, &new])?,
        None => Key::choose(after, [&old, &new]),
    };
    let keys = |rows: &[Row]| {
        rows.iter()
            .filter_map(|row| key.of(after, row))
            .collect::<HashSet<Value>>()
    };
    let identities = |rows: &[Row]| {
        rows.iter()
            .map(|row| after.identity(row))
            .collect::<HashSet<Record>>()
    };
    let (old_keys, new_keys, old_rows, new_rows) = (
        keys(&all_old),
        keys(&all_new),
        identities(&old),
        identities(&new),
    );
    let has_key = |keys: &HashSet<Value>, row: &Row| {
        key.of(after, row).is_some_and(|own| keys.contains(&own))
    };
    let fresh = new
        .into_iter()
        .filter(|row| !old_rows.contains(&after.identity(row)));
    let fresh = fresh.map(|row| {
        (
            if has_key(&old_keys, &row) {
                "changed"
            } else {
                "added"
            },
            row,
        )
    });
    let gone = old
        .into_iter()
        .filter(|row| !new_rows.contains(&after.identity(row)) && !has_key(&new_keys, row));
    let rows = fresh
        .map(|(change, row)| (row, change))
        .chain(gone.map(|row| (row, "removed")))
        .collect();
    Ok((rows, key))
}

fn given_key(name: &str, harvest: &Harvest, tables: [&[Row]; 2]) -> Result<Key> {
    let column = harvest
        .columns
        .iter()
        .find(|column| column.to_lowercase() == name.trim().to_lowercase());
    let key = match column {
        Some(column) => Key::Field(column.clone()),
        None if name == "url" => Key::Page,
        None => {
            let columns = Vec::from_iter(harvest.columns.iter().map(String::as_str)).join(", ");
            return Err(Error::option(
                "key",
                format!("--key: there is no field `{name}`; the fields are {columns}"),
            ));
        }
    };
    for rows in tables {
        let mut seen = HashSet::new();
        if let Some(twice) = rows
            .iter()
            .filter_map(|row| key.of(harvest, row))
            .find(|value| !seen.insert(value.clone()))
        {
            return Err(Error::input(format!(
                "--key {name} cannot tell the records apart: two of them have {:?}",
                twice.to_string()
            )));
        }
    }
    Ok(key)
}
