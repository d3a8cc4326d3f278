//! Learns again from the rows and the crawled pages, which show where a selector is too narrow or too wide.

use std::collections::{HashMap, HashSet};

use focused_crawler::Store;
use focused_crawler::store::{Detail, sorted_urls};
use page_features::{Page, Url};
use page_wrapper::{Learner, Record, Review, Value, Wrapper};

use super::site::{self, Part, Site};
use super::start::{self, Start};
use super::state::State;
use super::urls::Pattern;
use super::{Options, first};
use crate::context::Context;
use crate::error::Result;
use crate::examples::Copied;
use crate::{fetch, review};

/// The most stored pages of each kind that are looked at: with records, with gaps in them, and with none.
const PAGES_OF_A_KIND: usize = 100;
const MAX_BYTES: usize = 64 << 20;
/// How many of each kind the learner gets, and how many it is told to keep out.
const TAUGHT_OF_A_KIND: usize = 9;
const MAX_REFUSED: usize = 6;

/// Does nothing unless the crawl has grown by a quarter, to `pages`.
pub fn from_crawl(
    options: &Options,
    start: &Start,
    state: &mut State,
    pages: u64,
    context: &Context,
) -> Result<()> {
    if 4 * pages <= 5 * state.learned_from {
        return Ok(());
    }
    let (mut store, mut is_changed) = (options.open()?, false);
    for site in &mut state.sites {
        let sample = sample(site, &mut store)?;
        for part in site.parts.iter_mut().filter(|part| part.is_learned) {
            let Some(wrapper) = improve(options, part, &sample, &mut store, context)? else {
                continue;
            };
            let results = |wrapper: &Wrapper| {
                sample
                    .iter()
                    .map(|page| site::records(wrapper, page))
                    .collect::<Vec<_>>()
            };
            let differing = results(&part.wrapper)
                .into_iter()
                .zip(results(&wrapper))
                .filter(|(old, new)| old != new)
                .count();
            if differing > 0 {
                context.note(format_args!("learned again from {} and the new pages, which changes the records of {differing} of {}", start.path.display(), review::plural(sample.len(), "page")));
                first::describe_changes(&part.wrapper, &wrapper, context);
                (part.wrapper, is_changed) = (wrapper, true);
            }
        }
    }
    state.learned_from = pages;
    if is_changed {
        state.apply(&mut store, context)
    } else {
        state.save(&mut store)
    }
}

pub fn evenly<T>(items: Vec<T>, most: usize) -> impl Iterator<Item = T> {
    let step = items.len().div_ceil(most.max(1)).max(1);
    items.into_iter().step_by(step)
}

/// Some of a site's stored pages, of each kind.
fn sample(site: &Site, store: &mut dyn Store) -> Result<Vec<Page>> {
    let fewest = site
        .parts
        .iter()
        .map(|part| part.wrapper.fields().len())
        .min()
        .unwrap_or(0);
    let (mut pages, mut bytes) = (Vec::new(), 0);
    for kind in [Some(true), Some(false), None] {
        let urls = sorted_urls(store, |page| {
            let records = &page.visit.extraction.records;
            let own =
                (!records.is_empty()).then(|| records.iter().any(|record| record.len() < fewest));
            own == kind && page.is_page() && Url::parse(&page.url).is_ok_and(|url| site.takes(&url))
        })?;
        let budget = bytes + MAX_BYTES / 3;
        for url in evenly(urls, PAGES_OF_A_KIND) {
            let page = store
                .record(&url, Detail::Full)?
                .and_then(|page| page.parse())
                .filter(|_| bytes < budget);
            bytes += page.as_ref().map_or(0, |page| page.source().len());
            pages.extend(page);
        }
    }
    Ok(pages)
}

/// A wrapper that gets the rows at least as right, if they are still on their pages.
fn improve(
    options: &Options,
    part: &Part,
    sample: &[Page],
    store: &mut dyn Store,
    context: &Context,
) -> Result<Option<Wrapper>> {
    let mut rows = Vec::new();
    for (url, row) in &part.rows {
        let Some(page) = fetch::stored_page(store, url)? else {
            return Ok(None);
        };
        rows.push((page, row.clone()));
    }
    let mut copied = start::copied(rows.iter().map(|(page, row)| (page, row.clone())));
    let plain = site::map_fields(&part.wrapper, page_wrapper::Field::unconverted)?;
    let mistakes = Review::new(&plain, &copied.pages, &copied.examples)?
        .mistakes()
        .len();
    let patterns: HashSet<Pattern> = copied
        .pages
        .iter()
        .map(|page| Pattern::of(page.url()))
        .collect();
    add_telling_pages(&mut copied, &plain, sample, &patterns);
    let learn = |copied: &Copied| -> Result<Option<Wrapper>> {
        let learned = first::learn_again(
            &part.wrapper,
            Learner::new().seed(options.seed),
            copied,
            context,
        )?;
        Ok(learned
            .filter(|(_, own)| *own <= mistakes)
            .map(|(wrapper, _)| wrapper))
    };
    let Some(wrapper) = learn(&copied)? else {
        return Ok(None);
    };

    let found: Vec<(&Page, Vec<Record>)> = sample
        .iter()
        .map(|page| (page, site::records(&wrapper, page)))
        .collect();
    let impostors = impostors(&found, &patterns, &wrapper);
    if impostors.is_empty() {
        return Ok(Some(wrapper));
    }
    evenly(impostors.clone(), MAX_REFUSED).for_each(|page| start::refuse(&mut copied, page));
    let is_rightful = |page: &Page| !impostors.iter().any(|other| other.url() == page.url());
    let keeps_the_rest = |stricter: &Wrapper| {
        found.iter().all(|(page, records)| {
            records.is_empty() || !is_rightful(page) || !site::records(stricter, page).is_empty()
        })
    };
    Ok(Some(
        learn(&copied)?.filter(keeps_the_rest).unwrap_or(wrapper),
    ))
}

/// Adds pages of each kind: whole, with gaps, refused by the landmarks alone, and with nothing, at an
/// address like the examples' or at another.
fn add_telling_pages(
    copied: &mut Copied,
    wrapper: &Wrapper,
    sample: &[Page],
    patterns: &HashSet<Pattern>,
) {
    let lenient = wrapper.clone().without_landmarks();
    let mut kinds: [Vec<&Page>; 5] = Default::default();
    for page in sample {
        let records = site::records(wrapper, page);
        let kind = match records.iter().map(|record| record.iter().count()).min() {
            Some(fewest) => usize::from(fewest < wrapper.fields().len()),
            None if !site::records(&lenient, page).is_empty() => 2,
            None => 3 + usize::from(patterns.contains(&Pattern::of(page.url()))),
        };
        kinds[kind].push(page);
    }
    for (kind, pages) in kinds.into_iter().enumerate() {
        for page in evenly(pages, TAUGHT_OF_A_KIND / if kind < 3 { 1 } else { 2 }) {
            copied.add_page(page);
        }
    }
}

/// Where a page is one record: the pages that fit only by chance, as a tag's page does if it lists one
/// post. Their addresses are unlike the examples', and either most pages at such addresses do not fit,
/// or their records repeat values that otherwise belong to one page each.
fn impostors<'p>(
    found: &[(&'p Page, Vec<Record>)],
    patterns: &HashSet<Pattern>,
    wrapper: &Wrapper,
) -> Vec<&'p Page> {
    let mut groups: HashMap<Pattern, Vec<(&Page, Option<&Record>)>> = HashMap::new();
    for (page, records) in found.iter().filter(|_| wrapper.container().is_none()) {
        groups
            .entry(Pattern::of(page.url()))
            .or_default()
            .push((page, records.first()));
    }
    let trusted: Vec<&Record> = patterns
        .iter()
        .filter_map(|pattern| groups.get(pattern))
        .flatten()
        .filter_map(|(_, record)| *record)
        .collect();
    let mut distinctive: HashSet<(&str, &Value)> = HashSet::new();
    for field in wrapper.fields().iter().map(page_wrapper::Field::name) {
        let values: HashSet<&Value> = trusted
            .iter()
            .filter_map(|record| record.get(field))
            .collect();
        if 10 * values.len() >= 9 * trusted.len() {
            distinctive.extend(values.into_iter().map(|value| (field, value)));
        }
    }
    let mut impostors = Vec::new();
    for (_, pages) in groups
        .iter()
        .filter(|(pattern, _)| !patterns.contains(pattern))
    {
        let fitting: Vec<(&Page, &Record)> = pages
            .iter()
            .filter_map(|(page, record)| Some((*page, (*record)?)))
            .collect();
        let repeats = |record: &Record| {
            !trusted.contains(&record) && record.iter().any(|cell| distinctive.contains(&cell))
        };
        if 2 * fitting.len() < pages.len()
            || 2 * fitting.iter().filter(|(_, record)| repeats(record)).count() > fitting.len()
        {
            impostors.extend(fitting.into_iter().map(|(page, _)| page));
        }
    }
    impostors.sort_by_key(|page| page.url());
    impostors
}
