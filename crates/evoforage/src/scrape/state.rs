//! What a scrape keeps between runs: a note in its crawl, and a file for each wrapper.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use focused_crawler::store::{Batch, Detail, refresh_count, sorted_urls};
use focused_crawler::{LocalVisitor, Record, Store};
use indexmap::{IndexMap, IndexSet};
use page_features::Page;
use page_wrapper::selector_evolve::Part;
use page_wrapper::{Field, Type};
use serde::{Deserialize, Serialize};

use super::site::{self, Site};
use super::start::Start;
use super::visitor::{self, SiteVisitor};
use super::{Options, first};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::harvest::{Layout, read_note, write_note};
use crate::types::{self, FieldType, Unconverted};
use crate::{paths, wrappers};

const NOTE: &str = "scrape";
const PAGES_PER_COMMIT: usize = 64;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub sites: Vec<Site>,
    /// The rows' fields, in their order.
    fields: Vec<String>,
    /// That of the rows that the sites were learned from.
    digest: u64,
    /// How many pages the crawl had when they were last learned from it.
    pub learned_from: u64,
    /// The last refresh that was checked for drift.
    pub checked_refresh: u32,
    #[serde(skip)]
    folder: PathBuf,
}

impl State {
    /// The state that the folder holds, or if the rows are new, one that is learned from them.
    pub fn open(options: &Options, start: &Start, context: &Context) -> Result<Self> {
        let mut store = options.open()?;
        let kept: Option<Self> = read_note(&mut store, NOTE)?;
        if kept.is_none() && !sorted_urls(&mut store, Record::is_page)?.is_empty() {
            return Err(Error::input(format!(
                "{} holds a crawl that is no scrape; choose another --out",
                paths::name(&options.folder())
            )));
        }
        let mut state = Self {
            folder: options.folder(),
            ..kept.unwrap_or_default()
        };
        let is_edited = state.read_files(context)?;
        if state.digest != start.digest {
            let sites = first::learn(options, start, context)?;
            state.keep_files("before-new-rows", |part| !part.is_learned, context)?;
            (state.sites, state.fields, state.digest) = (sites, start.fields(), start.digest);
            (state.learned_from, state.checked_refresh) = (0, refresh_count(&mut store)?);
        } else if !is_edited
            && Layout::read(&mut store)?.is_some_and(|layout| !layout.columns.is_empty())
        {
            return Ok(state);
        }
        state.apply(&mut store, context)?;
        Ok(state)
    }

    /// Takes the wrappers that the user has edited, and says whether there is any.
    fn read_files(&mut self, context: &Context) -> Result<bool> {
        let mut is_edited = false;
        for site in &mut self.sites {
            for index in 0..site.parts.len() {
                let (path, part) = (site.file(&self.folder, index), &mut site.parts[index]);
                match path.is_file().then(|| wrappers::load(&path)).transpose()? {
                    Some(wrapper) if wrapper != part.wrapper => {
                        context.note(format_args!("using {} as it was edited", path.display()));
                        (part.wrapper, part.is_learned, is_edited) = (wrapper, false, true);
                    }
                    Some(_) => {}
                    None => part.wrapper.save(path)?,
                }
            }
        }
        Ok(is_edited)
    }

    /// Copies the wrappers that are about to be replaced.
    pub fn keep_files(
        &self,
        label: &str,
        is_kept: impl Fn(&site::Part) -> bool,
        context: &Context,
    ) -> Result<()> {
        for (path, part) in self.files().filter(|(_, part)| is_kept(part)) {
            let copy = path.with_extension(format!("{label}.json"));
            part.wrapper.save(&copy)?;
            context.note(format_args!(
                "the old wrapper is kept as {}",
                copy.display()
            ));
        }
        Ok(())
    }

    fn files(&self) -> impl Iterator<Item = (PathBuf, &site::Part)> {
        let folder: &Path = &self.folder;
        self.sites.iter().flat_map(move |site| {
            site.parts
                .iter()
                .enumerate()
                .map(move |(index, part)| (site.file(folder, index), part))
        })
    }

    pub fn save(&self, store: &mut dyn Store) -> Result<()> {
        write_note(store, NOTE, self)
    }

    /// Saves the wrappers, and brings the stored pages in line with them.
    pub fn apply(&self, store: &mut dyn Store, context: &Context) -> Result<()> {
        // With no columns, the next run knows that this was cut off.
        Layout::default().write(store)?;
        self.files()
            .try_for_each(|(path, part)| part.wrapper.save(path))?;
        self.save(store)?;
        for urls in sorted_urls(store, Record::is_page)?.chunks(PAGES_PER_COMMIT) {
            context.check_cancelled()?;
            let mut batch = Batch::default();
            for url in urls {
                let Some(mut record) = store.record(url, Detail::Full)? else {
                    continue;
                };
                let old = (record.visit.verdict, record.visit.extraction.clone());
                record
                    .parse()
                    .inspect(|page| drop(visitor::judge(&self.sites, page, &mut record.visit)));
                if old != (record.visit.verdict, record.visit.extraction.clone()) {
                    batch.records.push(record);
                }
            }
            store.commit(batch)?;
        }
        self.layout().write(store)
    }

    fn layout(&self) -> Layout {
        let fields = || self.sites.iter().flat_map(Site::fields);
        let is_link = |field: &&Field| {
            let mut parts = field
                .places()
                .iter()
                .filter_map(|place| Some(place.selector()?.part().clone()));
            parts.any(|part| matches!(part, Part::Attribute(name) if name == "href" || name.ends_with("src")))
        };
        let own: IndexSet<String> = self
            .files()
            .flat_map(|(_, part)| part.wrapper.columns())
            .collect();
        let is_hidden = |column: &String| {
            !self.fields.contains(column)
                && self
                    .sites
                    .iter()
                    .any(|site| site.link.as_ref() == Some(column))
        };
        let mut columns: Vec<String> = own
            .into_iter()
            .filter(|column| !is_hidden(column))
            .collect();
        // A price's currency stays beside it.
        let place = |column: &str| self.fields.iter().position(|field| field == column);
        columns.sort_by_key(|column| {
            place(column)
                .or_else(|| place(column.rsplit_once('_')?.0))
                .unwrap_or(usize::MAX)
        });
        Layout {
            columns,
            links: fields()
                .filter(is_link)
                .map(|field| field.name().to_owned())
                .collect(),
            joins: self
                .sites
                .iter()
                .filter_map(|site| Some((site.host.clone(), site.join()?)))
                .collect(),
        }
    }

    /// Gives fields the `given` types, settles each by all of its values, and warns of those that stay text.
    pub fn settle_types(
        &mut self,
        given: &[FieldType],
        store: &mut dyn Store,
        context: &Context,
    ) -> Result<()> {
        let mut is_changed = false;
        for site in &mut self.sites {
            for index in 0..site.parts.len() {
                let wrapper = site.parts[index].wrapper.clone();
                let kept = |field: &Field| {
                    Some(FieldType {
                        field: field.name().to_owned(),
                        r#type: field.conversion()?.name().parse::<Type>().ok()?,
                    })
                };
                let wanted: Vec<FieldType> = wrapper
                    .fields()
                    .iter()
                    .filter_map(kept)
                    .chain(given.iter().cloned())
                    .collect();
                if wanted.is_empty() {
                    continue;
                }
                let plain = site::map_fields(&wrapper, Field::unconverted)?;
                let mut values = IndexMap::new();
                each_relevant(store, |page| match site.takes(page.url()) {
                    true => types::add_values(&mut values, &plain, page),
                    false => Ok(()),
                })?;
                let typed = types::apply(plain, &wanted, &values)?;
                Unconverted::of(&typed, &values).warn(&typed, context);
                is_changed |= typed != wrapper;
                site.parts[index].wrapper = typed;
            }
        }
        if is_changed {
            self.apply(store, context)
        } else {
            Ok(())
        }
    }

    pub fn visitor(&self, inner: LocalVisitor) -> SiteVisitor {
        SiteVisitor::new(inner, Arc::from(self.sites.clone()))
    }

    pub fn example_count(&self) -> usize {
        self.sites.iter().map(|site| site.examples.len()).sum()
    }

    pub fn has_crawled(&self) -> bool {
        self.learned_from > 0
    }

    pub fn has_learned_from(&self, pages: u64) -> bool {
        self.learned_from >= pages
    }
}

fn each_relevant(store: &mut dyn Store, mut take: impl FnMut(&Page) -> Result<()>) -> Result<()> {
    for url in sorted_urls(store, Record::is_relevant)? {
        store
            .record(&url, Detail::Full)?
            .and_then(|record| record.parse())
            .iter()
            .try_for_each(&mut take)?;
    }
    Ok(())
}
