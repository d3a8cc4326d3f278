//! Finds a row's values behind its links, where its own page does not hold them.

use indexmap::{IndexMap, IndexSet};
use page_features::{Page, Url};
use page_wrapper::selector_evolve::Tree;
use page_wrapper::{Error as WrapperError, Learner, Origin, Value};

use super::Options;
use super::first::Rows;
use super::start::{self, Start};
use crate::context::Context;
use crate::error::Result;
use crate::examples::Row;

/// How many of a row's links are tried.
const MAX_LINKS: usize = 6;

/// Moves the fields that stand behind a link out of `rows`. Returns the name of the field that holds
/// that link, which is added if no row has it, and the linked pages' rows.
///
/// Without such a link, nothing changes, and the learner names the value that is missing.
pub fn split(
    options: &Options,
    start: &Start,
    rows: &mut Rows,
    context: &Context,
) -> Result<Option<(String, Rows)>> {
    let mut absent = IndexSet::new();
    for (page, row) in rows.iter().filter(|(_, row)| !row.is_excluded) {
        absent.extend(
            row.to_example(0)
                .missing_from(page)?
                .into_iter()
                .map(str::to_owned),
        );
    }
    let Some((origins, strays)) = locate(options, rows, &absent) else {
        return Ok(None);
    };
    let links: Vec<Vec<(String, Url)>> = rows
        .iter()
        .zip(&origins)
        .map(|((page, row), origin)| candidates(page, row, origin.as_ref()))
        .collect();
    let mut fetched = IndexMap::new();
    let with_strays: IndexSet<String> = absent.union(&strays).cloned().collect();
    for fields in IndexSet::from([Vec::from_iter(with_strays), Vec::from_iter(absent)])
        .iter()
        .filter(|fields| !fields.is_empty())
    {
        let parts: Vec<Row> = rows
            .iter()
            .map(|(_, row)| with_fields(row, |field| fields.contains(field)))
            .collect();
        let Some(found) = follow(&parts, &links, &mut fetched, |urls| {
            start.fetch(options, urls, context)
        })?
        else {
            continue;
        };
        let name = link_field(rows, &found);
        let mut linked = Rows::new();
        for (((_, row), part), found) in rows.iter_mut().zip(parts).zip(found) {
            row.values.retain(|(field, _)| !fields.contains(field));
            if let Some((written, page)) = found {
                if !row.values.iter().any(|(field, _)| *field == name) {
                    row.values.push((name.clone(), written.into()));
                }
                linked.push((page, part));
            }
        }
        context.note(format_args!(
            "{} will come from the page that each row links to",
            fields.join(", ")
        ));
        return Ok(Some((name, linked)));
    }
    Ok(None)
}

fn with_fields(row: &Row, is_kept: impl Fn(&String) -> bool) -> Row {
    Row {
        values: row
            .values
            .iter()
            .filter(|(field, _)| is_kept(field))
            .cloned()
            .collect(),
        ..row.clone()
    }
}

/// Where each row stands on its page, and the fields that are there only by chance, as a category is
/// in a menu.
fn locate(
    options: &Options,
    rows: &Rows,
    absent: &IndexSet<String>,
) -> Option<(Vec<Option<Origin>>, IndexSet<String>)> {
    let mut strays = IndexSet::new();
    loop {
        let own = |row: &Row| {
            with_fields(row, |field| {
                !absent.contains(field) && !strays.contains(field)
            })
        };
        let copied = start::copied(rows.iter().map(|(page, row)| (page, own(row))));
        match Learner::new()
            .seed(options.seed)
            .learn(&copied.pages, &copied.examples)
        {
            Err(WrapperError::NotInRecord { field, .. }) if strays.insert(field.clone()) => {}
            Err(_) => return None,
            Ok(outcome) => {
                let review = outcome.review();
                strays.extend(
                    review
                        .mistakes()
                        .iter()
                        .flat_map(|mistake| mistake.fields.clone()),
                );
                // Each value in a place of its own, outside the rows.
                let is_scattered = |field: &&page_wrapper::Field| {
                    field.places().len() > 1
                        && field.places().iter().all(page_wrapper::Place::is_above)
                };
                strays.extend(
                    outcome
                        .wrapper()
                        .fields()
                        .iter()
                        .filter(is_scattered)
                        .map(|field| field.name().to_owned()),
                );
                let origin = |example| {
                    review
                        .rows()
                        .iter()
                        .find(|row| row.example() == Some(example))?
                        .origin()
                        .cloned()
                };
                return Some(((0..rows.len()).map(origin).collect(), strays));
            }
        }
    }
}

/// A row's links to its own site, as written and resolved: those that it holds, and then the nearest
/// to its values.
fn candidates(page: &Page, row: &Row, origin: Option<&Origin>) -> Vec<(String, Url)> {
    let tree = Tree::parse(page.source());
    let Some((origin, record)) = origin.and_then(|origin| Some((origin, tree.get(origin.record)?)))
    else {
        return Vec::new();
    };
    let values = || {
        origin
            .values
            .iter()
            .filter_map(|&(_, element)| tree.get(element))
            .filter(|value| value.id() >= record.id())
    };
    let end = values()
        .chain([record])
        .map(|element| element.id() + element.descendants().len())
        .max()
        .unwrap_or(0);
    let around = record.path().filter(|element| element.name() == "a");
    let mut links: Vec<_> = around
        .chain((record.id()..=end).filter_map(|id| tree.get(id)))
        .filter(|element| element.name() == "a")
        .collect();
    links.sort_by_key(|link| values().map(|value| value.id().abs_diff(link.id())).min());
    let resolve = |written: &str| {
        let mut url = page.base().join(written.trim()).ok()?;
        url.set_fragment(None);
        (url.authority() == page.url().authority() && url != *page.url())
            .then(|| (url, written.trim().to_owned()))
    };
    let mut links: Vec<(Url, String)> = links
        .into_iter()
        .filter_map(|link| resolve(link.attribute("href")?))
        .collect();
    let is_copied = |url: &Url| {
        row.values
            .iter()
            .any(|(_, value)| leads_to(value, page, url))
    };
    links.sort_by_key(|(url, _)| !is_copied(url));
    let mut seen = IndexSet::new();
    links
        .into_iter()
        .filter(|(url, _)| seen.insert(url.clone()))
        .map(|(url, written)| (written, url))
        .take(MAX_LINKS)
        .collect()
}

fn leads_to(value: &Value, page: &Page, url: &Url) -> bool {
    let own = value
        .as_str()
        .filter(|text| !text.is_empty())
        .and_then(|text| page.base().join(text).ok());
    own.is_some_and(|own| own[..url::Position::AfterQuery] == url[..url::Position::AfterQuery])
}

/// A link as its page writes it, and the page that it leads to.
type Found = Option<(String, Page)>;

/// For each row that has values to find, the first of its links whose page holds them all.
fn follow(
    rows: &[Row],
    links: &[Vec<(String, Url)>],
    fetched: &mut IndexMap<Url, Option<Page>>,
    fetch: impl Fn(&[Url]) -> Result<Vec<Result<Page>>>,
) -> Result<Option<Vec<Found>>> {
    let mut found: Vec<Found> = vec![None; rows.len()];
    let has_values = |row: &Row| {
        !row.is_excluded
            && row
                .values
                .iter()
                .any(|(_, value)| !value.to_string().is_empty())
    };
    for turn in 0..=MAX_LINKS {
        let open: Vec<usize> = (0..rows.len())
            .filter(|&row| found[row].is_none() && has_values(&rows[row]))
            .collect();
        if open.is_empty() {
            return Ok(Some(found));
        }
        let Some(tried) = open
            .iter()
            .map(|&row| links[row].get(turn))
            .collect::<Option<Vec<_>>>()
        else {
            break;
        };
        let new: Vec<Url> = tried
            .iter()
            .map(|(_, url)| url.clone())
            .filter(|url| !fetched.contains_key(url))
            .collect();
        fetched.extend(
            new.iter()
                .cloned()
                .zip(fetch(&new)?.into_iter().map(Result::ok)),
        );
        for (row, (written, url)) in open.into_iter().zip(tried) {
            let holds = |page: &&Page| {
                rows[row]
                    .to_example(0)
                    .missing_from(*page)
                    .is_ok_and(|missing| missing.is_empty())
            };
            found[row] = fetched[url]
                .as_ref()
                .filter(holds)
                .map(|page| (written.clone(), page.clone()));
        }
    }
    Ok(None)
}

/// The field that holds each row's link, or else a name that is free.
fn link_field(rows: &Rows, found: &[Found]) -> String {
    let fields: IndexSet<&String> = rows
        .iter()
        .flat_map(|(_, row)| &row.values)
        .map(|(field, _)| field)
        .collect();
    let holds = |field: &String, (page, row): &(Page, Row), written: &str| {
        let url = page.base().join(written);
        row.values.iter().any(|(own, value)| {
            own == field && url.as_ref().is_ok_and(|url| leads_to(value, page, url))
        })
    };
    let is_link = |field: &&&String| {
        rows.iter().zip(found).all(|(row, found)| {
            found
                .as_ref()
                .is_none_or(|(written, _)| holds(field, row, written))
        })
    };
    let taken: Vec<&str> = fields.iter().map(|field| field.as_str()).collect();
    let free = || crate::spreadsheet::column_names(&taken, ["linked_page".to_owned()]).concat();
    fields
        .iter()
        .find(is_link)
        .map_or_else(free, |field| (*field).clone())
}
