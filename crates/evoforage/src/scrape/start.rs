//! The rows that a scrape starts from, each with the address of its page.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use page_features::{Page, Url};
use page_wrapper::Example;
use xxhash_rust::xxh3::xxh3_64;

use super::Options;
use super::state::State;
use crate::context::Context;
use crate::crawl;
use crate::error::{Error, Result};
use crate::examples::{Copied, Form, PageName, Row, Source};
use crate::{fetch, files, paths, types};

#[derive(Debug)]
pub struct Start {
    pub path: PathBuf,
    pub rows: Vec<(Url, Row)>,
    /// Differs whenever the learned wrappers would.
    pub digest: u64,
    /// The local folders that are served as sites.
    folders: Vec<PathBuf>,
    further: Vec<String>,
}

impl Start {
    pub fn read(options: &Options, context: &Context) -> Result<Self> {
        let (path, text) = (&options.rows, files::read_text(&options.rows)?);
        if Form::of(&text, true) == Form::Values {
            return Err(Error::file_that(
                path,
                "is a page,field,value table; scrape takes records: a column `url`, and one for each field",
            ));
        }
        let source = Source::parse(path, &text, Form::Records, context)?;
        let (folders, further): (Vec<&String>, Vec<&String>) = options
            .urls
            .iter()
            .partition(|seed| Path::new(seed).is_dir());
        let folders = folders.into_iter().map(PathBuf::from).collect();
        let mut start = Self {
            path: path.clone(),
            rows: Vec::new(),
            digest: 0,
            folders,
            further: further.into_iter().cloned().collect(),
        };
        for row in source.rows {
            let url = start
                .address(&row.page)
                .map_err(|error| error.at(path, row.line))?;
            start.rows.push((url, row));
        }
        types::check(&options.r#type, &start.fields())?;
        let said = |(url, row): &(Url, Row)| {
            (
                fetch::without_login(url).to_string(),
                row.values.clone(),
                row.is_excluded,
            )
        };
        let said: Vec<_> = start.rows.iter().map(said).collect();
        start.digest =
            xxh3_64(&serde_json::to_vec(&(said, options.seed)).map_err(std::io::Error::from)?);
        Ok(start)
    }

    /// A URL, a saved page, or a path under the first of the further URLs.
    fn address(&mut self, written: &str) -> Result<Url> {
        let name = PageName::new(written, &self.path, &self.folders);
        let first = self
            .further
            .first()
            .and_then(|seed| paths::as_url(seed.as_ref()));
        match (name.address(), name.file(), first) {
            (Some(url), ..) => Ok(url.clone()),
            (None, Some(file), _) => self.serve(&file),
            (None, None, Some(first)) => Ok(first.join(written)?),
            _ if written.is_empty() => Err(Error::input(
                "the row names no page; give its address in a column `url`",
            )),
            _ => Err(Error::input(format!(
                "the page {written:?} is neither a file nor a URL that starts with http:// or https://"
            ))),
        }
    }

    /// The address of a saved page. Its site is a given folder, or else the one beside the rows' file.
    fn serve(&mut self, file: &Path) -> Result<Url> {
        let inside = |folder: &Path| {
            Some(
                file.strip_prefix(folder.canonicalize().ok()?)
                    .ok()?
                    .to_owned(),
            )
        };
        if !self.folders.iter().any(|folder| inside(folder).is_some()) {
            let beside = self.path.canonicalize().ok();
            let mut around = file.ancestors().skip(1);
            let site =
                around.find(|folder| folder.parent() == beside.as_deref().and_then(Path::parent));
            self.folders
                .extend(site.or(file.parent()).map(Path::to_owned));
        }
        let roots = crawl::folder_urls(&self.folders)?;
        let found = self
            .folders
            .iter()
            .zip(roots)
            .find_map(|(folder, root)| Some((inside(folder)?, root)));
        let (rest, mut url) =
            found.ok_or_else(|| Error::file_that(file, "is in no folder that can be served"))?;
        if let Ok(mut segments) = url.path_segments_mut() {
            segments
                .pop_if_empty()
                .extend(rest.iter().map(|part| part.to_string_lossy()));
        }
        Ok(url)
    }

    pub fn fields(&self) -> Vec<String> {
        let names = self
            .rows
            .iter()
            .flat_map(|(_, row)| &row.values)
            .map(|(name, _)| name.clone());
        names.collect::<IndexSet<_>>().into_iter().collect()
    }

    fn served(&self) -> Vec<String> {
        self.folders
            .iter()
            .map(|folder| folder.to_string_lossy().into_owned())
            .collect()
    }

    /// The folders, the rows' pages, their sites' roots and the further URLs.
    pub fn seeds(&self, state: &State, has_roots: bool) -> Vec<String> {
        let pages = self
            .rows
            .iter()
            .map(|(url, _)| url)
            .chain(state.sites.iter().flat_map(|site| site.examples.iter()));
        let urls = pages
            .clone()
            .cloned()
            .chain(
                pages
                    .filter(|_| has_roots)
                    .filter_map(|url| url.join("/").ok()),
            )
            .map(String::from);
        let seeds: IndexSet<String> = self
            .served()
            .into_iter()
            .chain(urls)
            .chain(self.further.iter().cloned())
            .collect();
        seeds.into_iter().collect()
    }

    /// Each URL's page, or why it gave none.
    pub fn fetch(
        &self,
        options: &Options,
        urls: &[Url],
        context: &Context,
    ) -> Result<Vec<Result<Page>>> {
        fetch::fetch_as(&options.crawl_options(self.served()), urls, context)
    }
}

/// Examples with their pages and lines. A page that comes twice is kept once.
pub fn copied<'a>(rows: impl IntoIterator<Item = (&'a Page, Row)>) -> Copied {
    let mut copied = Copied::default();
    for (page, row) in rows {
        let index = copied.add_page(page);
        copied.examples.push(row.to_example(index));
        copied.lines.push(row.line);
    }
    copied
}

/// Adds a page that must give no record.
pub fn refuse(copied: &mut Copied, page: &Page) {
    let index = copied.add_page(page);
    copied.examples.push(Example::new(index).excluded());
    copied.lines.push(0);
}
