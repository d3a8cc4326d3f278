//! Learns one field: further places, until its copied values are covered.

use std::sync::Mutex;

use page_features::Url;
use selector_evolve::Part;

use super::judge::{Cell, Judge, MISSED};
use super::links;
use super::round::Round;
use super::task::{Copied, Site, Task};
use crate::field::{Links, is_on_the_web};
use crate::{Error, Field, Place};

const MAX_PLACES: usize = 6;

#[derive(Debug)]
pub(super) struct Learned {
    pub(super) field: Field,
    /// What it costs on the copied records.
    mistakes: f64,
    /// For each record, its values.
    pub(super) cells: Vec<Vec<Cell>>,
    /// For each record, how strongly good places disagree on it, from 0 to 1.
    pub(super) doubts: Vec<f64>,
}

/// `taken` holds each record's values of the fields that differ from this one.
pub(super) fn learn(
    site: &Site<'_>,
    task: &Task<'_>,
    taken: Vec<Vec<Cell>>,
) -> Result<Option<Learned>, Error> {
    // A regex that happens to cut a few lists rightly would beat any one of the places of their items.
    let is_whole = |copied: &Copied<'_>| copied.inside.iter().any(|hit| hit.is_whole);
    if task.is_list && task.copied.iter().flatten().flatten().all(is_whole) {
        let learned = cover(site, task, taken.clone(), false)?;
        if learned
            .as_ref()
            .is_some_and(|learned| learned.mistakes < MISSED)
        {
            return Ok(learned);
        }
    }
    cover(site, task, taken, true)
}

/// Adds places until the copied values are found.
fn cover(
    site: &Site<'_>,
    task: &Task<'_>,
    taken: Vec<Vec<Cell>>,
    may_trim: bool,
) -> Result<Option<Learned>, Error> {
    let cells = |copied: &Vec<Copied<'_>>| {
        copied
            .iter()
            .map(|each| Cell::new(each.text, 0.0, 0))
            .collect()
    };
    let rows = task.copied.iter().flatten().count() as f64;
    let mut judge = Judge {
        is_list: task.is_list,
        wanted: task
            .copied
            .iter()
            .map(|copied| copied.as_ref().map(cells))
            .collect(),
        given: vec![Vec::new(); task.copied.len()],
        taken,
        weight: if task.is_tolerant {
            (1.0 / rows).max(0.02)
        } else {
            1.0
        },
        missing: if task.copied.iter().flatten().any(Vec::is_empty) {
            0.2
        } else {
            0.85
        },
    };
    let (mut field, mut doubts): (Option<Field>, _) = (None, Vec::new());
    for _ in 0..MAX_PLACES {
        let without = judge.verdict(|_, _| {});
        let is_open =
            |record: usize| judge.wanted[record].is_none() && judge.given[record].is_empty();
        let has_gaps = !task.is_list && judge.missing > 0.5 && (0..task.copied.len()).any(is_open);
        let is_covered = without.mistakes == 0.0 || (task.is_list && judge.has_only_misspellings());
        if field.is_some() && is_covered && !has_gaps {
            break;
        }
        let round = Round {
            site,
            task,
            judge: &judge,
            may_trim,
            rivals: Mutex::default(),
        };
        let bound = if field.is_some() {
            without.total
        } else {
            f64::INFINITY
        };
        let Some(best) = round.best(bound, without.mistakes > 0.0)? else {
            break;
        };
        if field.is_some() && task.is_list && best.verdict.mistakes >= without.mistakes {
            break;
        }
        if field.is_none() {
            doubts = round.doubts(&best);
        }
        judge.accept(best.cells);
        let known = match field.take() {
            Some(known) => known.or(best.place),
            None => Field {
                is_list: task.is_list,
                ..Field::new(task.name, best.place)
            },
        };
        field = Some(if known.links == Links::AsWritten {
            Field {
                links: best.links,
                ..known
            }
        } else {
            known
        });
    }
    Ok(field.map(|field| Learned {
        field: resolving(field, site, task),
        mistakes: judge.verdict(|_, _| {}).mistakes,
        cells: judge.given,
        doubts,
    }))
}

/// Links that were copied whole come back whole, also where a page writes others in short.
fn resolving(field: Field, site: &Site<'_>, task: &Task<'_>) -> Field {
    let is_link = |place: &Place| {
        matches!(&place.reading.part, Part::Attribute(name) if links::is_link(name))
            && place.trim.is_none()
    };
    let is_whole = |copied: &Copied<'_>| {
        Url::parse(copied.text).is_ok_and(|url| is_on_the_web(&url) && url.as_str() == copied.text)
    };
    let is_online = site
        .bases
        .iter()
        .all(|base| base.as_ref().is_some_and(is_on_the_web));
    match is_online
        && field.places.iter().all(is_link)
        && task.copied.iter().flatten().flatten().all(is_whole)
    {
        true => field.resolved(),
        false => field,
    }
}
