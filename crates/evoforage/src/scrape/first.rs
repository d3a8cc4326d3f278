//! Learns each site's wrappers from the rows' own pages, before any crawl.

use indexmap::{IndexMap, IndexSet};
use page_features::{Page, Url};
use page_wrapper::{Learner, Wrapper};

use super::site::{self, Part, Site};
use super::start::{self, Start};
use super::{Options, join};
use crate::context::Context;
use crate::error::Result;
use crate::examples::{Copied, Row};
use crate::learn::selectors;
use crate::{fetch, review, wrappers};

/// Rows with their pages.
pub type Rows = Vec<(Page, Row)>;

pub fn learn(options: &Options, start: &Start, context: &Context) -> Result<Vec<Site>> {
    let urls: IndexSet<&Url> = start.rows.iter().map(|(url, _)| url).collect();
    let fetched = start.fetch(
        options,
        &Vec::from_iter(urls.iter().copied().cloned()),
        context,
    )?;
    let mut pages = IndexMap::new();
    for (url, page) in urls.into_iter().zip(fetched) {
        let line = start
            .rows
            .iter()
            .find(|(own, _)| own == url)
            .map_or(0, |(_, row)| row.line);
        pages.insert(url, page.map_err(|error| error.at(&start.path, line))?);
    }
    let mut hosts: IndexMap<&str, Rows> = IndexMap::new();
    for (url, row) in &start.rows {
        hosts
            .entry(pages[url].url().authority())
            .or_default()
            .push((pages[url].clone(), row.clone()));
    }
    let is_alone = hosts.len() == 1;
    let mut sites = Vec::new();
    for (host, mut rows) in hosts {
        if !is_alone {
            context.note(format_args!("{host}:"));
            drop_empty_fields(&mut rows);
        }
        let linked = join::split(options, start, &mut rows, context)?;
        let mut site = Site {
            host: if is_alone { "" } else { host }.to_owned(),
            examples: Vec::new(),
            parts: Vec::new(),
            link: None,
        };
        for rows in [Some(&rows), linked.as_ref().map(|(_, rows)| rows)]
            .into_iter()
            .flatten()
        {
            let copied = start::copied(rows.iter().map(|(page, row)| (page, row.clone())));
            let outcome = selectors::evolve(
                Learner::new().seed(options.seed),
                &copied,
                &start.path,
                context,
            )?;
            context.check_cancelled()?;
            describe(outcome.wrapper(), context);
            review::warn(outcome.review(), &copied, &start.path, context);
            site.examples.extend(
                copied
                    .pages
                    .iter()
                    .map(|page| fetch::without_login(page.url())),
            );
            let rows = rows
                .iter()
                .map(|(page, row)| (page.url().clone(), row.clone()))
                .collect();
            site.parts.push(Part {
                wrapper: outcome.into_wrapper(),
                rows,
                is_learned: true,
            });
        }
        site.link = linked.map(|(link, _)| link);
        sites.push(site);
    }
    Ok(sites)
}

/// One of several sites may lack a field that the others have.
fn drop_empty_fields(rows: &mut Rows) {
    let values = rows.iter().flat_map(|(_, row)| &row.values);
    let given: IndexSet<String> = values
        .filter(|(_, value)| !value.to_string().is_empty())
        .map(|(field, _)| field.clone())
        .collect();
    rows.iter_mut()
        .for_each(|(_, row)| row.values.retain(|(field, _)| given.contains(field)));
}

fn describe(wrapper: &Wrapper, context: &Context) {
    lines(wrapper)
        .iter()
        .for_each(|(name, places)| context.note(format_args!("  {name}: {places}")));
}

fn lines(wrapper: &Wrapper) -> IndexMap<String, String> {
    let mut lines = IndexMap::<String, Vec<String>>::new();
    for (key, selector) in wrappers::frame(wrapper)
        .into_iter()
        .filter(|(key, _)| *key != "landmark")
    {
        lines.entry(format!("({key})")).or_default().push(selector);
    }
    let fields = wrapper
        .fields()
        .iter()
        .map(|field| (field.name().to_owned(), field.to_string()));
    lines
        .into_iter()
        .map(|(key, selectors)| (key, selectors.join(", ")))
        .chain(fields)
        .collect()
}

/// Says how a wrapper has changed.
pub fn describe_changes(old: &Wrapper, new: &Wrapper, context: &Context) {
    let old = lines(old);
    for (name, places) in lines(new) {
        match old.get(&name) {
            Some(was) if *was == places => {}
            Some(was) => context.note(format_args!("  {name}: {places}, in place of {was}")),
            None => context.note(format_args!("  {name}: {places}")),
        }
    }
}

/// Learns a wrapper in place of `old`, whose types it keeps. `None` if the examples do not fit their pages.
pub fn learn_again(
    old: &Wrapper,
    learner: Learner<'static>,
    copied: &Copied,
    context: &Context,
) -> Result<Option<(Wrapper, usize)>> {
    let outcome = selectors::evolve(learner, copied, "".as_ref(), context);
    context.check_cancelled()?;
    let Ok(outcome) = outcome else {
        return Ok(None);
    };
    let typed = |field: page_wrapper::Field| {
        let was = old.fields().iter().find(|was| was.name() == field.name());
        match was.and_then(|was| was.conversion()?.name().parse().ok()) {
            Some(kind) => field.typed(kind),
            None => field,
        }
    };
    Ok(Some((
        site::map_fields(outcome.wrapper(), typed)?,
        outcome.review().mistakes().len(),
    )))
}
