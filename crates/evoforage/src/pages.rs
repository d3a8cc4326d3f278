//! Reads pages from files, folders, WARC files and crawls.

use std::fs;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, SyncSender};

use focused_crawler::store::{Detail, Record, sorted_urls};
use page_features::{Folder, Page, RawPage, Url, WarcReader};
use rayon::prelude::*;

use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::{files, paths, stored};

/// Pages are parsed in batches of this many pages or bytes, so memory stays flat.
const BATCH_PAGES: usize = 128;
const BATCH_BYTES: usize = 4 << 20;

/// A parsed page.
#[derive(Debug)]
#[non_exhaustive]
pub struct Input {
    /// Its text, links and forms.
    pub page: Page,
    /// The name of the sub-folder that the page was in.
    pub label: Option<String>,
}

/// Parses the pages and calls `work` on each, on all cores; then `take` on the results, in order.
///
/// An unreadable page gets a warning and is left out.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let folder = folder.path();
/// std::fs::write(folder.join("a.html"), "<title>Mosses</title>")?;
/// let mut titles = Vec::new();
/// evoforage::pages::for_each(
///     &[folder.to_owned()],
///     &evoforage::Context::new(),
///     |input| input.page.title().to_owned(),
///     |title| Ok(titles.push(title)),
/// )?;
/// assert_eq!(titles, ["Mosses"]);
/// # Ok::<(), evoforage::Error>(())
/// ```
///
/// # Errors
///
/// If `take` fails, a path is not there, or there is no page at all. A file that breaks off is an
/// error once all else has been read.
pub fn for_each<T: Send>(
    paths: &[PathBuf],
    context: &Context,
    work: impl Fn(Input) -> T + Sync,
    take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    for_each_on(0, paths, context, work, take)
}

/// As [`for_each`], on this many threads; 0 means all cores.
///
/// # Errors
///
/// As [`for_each`].
pub fn for_each_on<T: Send>(
    threads: usize,
    paths: &[PathBuf],
    context: &Context,
    work: impl Fn(Input) -> T + Sync,
    take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    for_each_unless(threads, paths, context, |_| None, work, take)
}

/// As [`for_each_on`], but a page for which `shortcut` gives the result is not parsed.
pub(crate) fn for_each_unless<T: Send>(
    threads: usize,
    paths: &[PathBuf],
    context: &Context,
    shortcut: impl Fn(&RawPage) -> Option<T> + Sync,
    work: impl Fn(Input) -> T + Sync,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    for path in paths
        .iter()
        .filter(|path| !paths::is_stdin(path) && !stored::is_crawl(path))
    {
        fs::metadata(path).map_err(|error| Error::reading(path, error))?;
    }
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .map_err(|error| Error::caused_by(ErrorKind::Io, error))?;
    let (sender, batches) = mpsc::sync_channel(1);
    let owned = paths.to_vec();
    // Not joined on failure: it may be waiting on standard input.
    let reader = std::thread::spawn(move || send_batches(&owned, &sender));

    let task = context.task("reading");
    let (mut pages, mut broken) = (0_u64, None);
    let (mut garbled, mut first_garbled) = (0, None);
    for batch in batches {
        context.check_cancelled()?;
        let parse = |stored: Result<Stored>| {
            let stored = stored?;
            if let Some(result) = shortcut(&stored.page) {
                return Ok((None, result));
            }
            let input = stored.parse()?;
            let page = Some(&input.page).filter(|page| page.has_undecodable_bytes());
            Ok((
                page.map(|page| (name_of(page.url()), page.charset())),
                work(input),
            ))
        };
        let results: Vec<Result<_>> = pool.install(|| batch.into_par_iter().map(parse).collect());
        for result in results {
            match result {
                Ok((undecodable, result)) => {
                    garbled += u64::from(undecodable.is_some());
                    first_garbled = first_garbled.or(undecodable);
                    pages += 1;
                    take(result)?;
                }
                Err(error) if is_about_one_page(&error) => {
                    context.warn(format_args!("skipped {error}"))
                }
                Err(error) => broken
                    .replace(error)
                    .into_iter()
                    .for_each(|e| context.warn(e)),
            }
        }
        task.update(pages, None, || format!("{pages} pages"));
    }
    if let Some((name, charset)) = first_garbled {
        let others = match garbled {
            1 => String::new(),
            _ => format!(" (one of {garbled} such pages)"),
        };
        context.warn(format_args!(
            "{name}{others} has bytes that are not {charset}, which read as \u{fffd}; save it as UTF-8, or name its charset in a <meta>"
        ));
    }
    if reader.join().is_err() {
        return Err(Error::input(format!("reading stopped after {pages} pages")));
    }
    if pages == 0 && broken.is_none() {
        let names: Vec<String> = paths.iter().map(|path| paths::name(path)).collect();
        return Err(Error::input(format!(
            "found no readable web page in {}",
            names.join(", ")
        )));
    }
    broken.map_or(Ok(()), Err)
}

/// Reads one saved page.
pub(crate) fn read_file(path: &Path) -> Result<Page> {
    let stored = Stored {
        page: RawPage::open(path)?,
        label: None,
    };
    Ok(stored.parse()?.page)
}

fn is_about_one_page(error: &Error) -> bool {
    let source = std::error::Error::source(error);
    matches!(
        source.and_then(|source| source.downcast_ref()),
        Some(page_features::Error::Unreadable { .. })
    )
}

struct Stored {
    page: RawPage,
    label: Option<String>,
}

impl Stored {
    fn parse(self) -> Result<Input> {
        let page = self
            .page
            .parse()
            .map_err(|cause| page_features::Error::Unreadable {
                place: name_of(self.page.url()),
                source: std::io::Error::other(cause),
            })?;
        let label = self.label;
        Ok(Input { page, label })
    }
}

/// A page as messages call it.
fn name_of(url: &Url) -> String {
    let path = url.to_file_path().ok().filter(|_| url.scheme() == "file");
    path.map_or_else(|| url.to_string(), |path| paths::name(&path))
}

fn send_batches(paths: &[PathBuf], sender: &SyncSender<Vec<Result<Stored>>>) {
    let folders_are_labels = paths.len() > 1 && paths.iter().all(|path| is_flat_folder(path));
    let (mut batch, mut bytes) = (Vec::new(), 0);
    for path in paths {
        let own_name = path.file_name().filter(|_| folders_are_labels);
        let own_name = own_name.map(|name| name.to_string_lossy().into_owned());
        let pages = open(path).unwrap_or_else(|error| Box::new(std::iter::once(Err(error))));
        for page in pages {
            bytes += page.as_ref().map_or(0, |page| page.body().len());
            batch.push(page.map(|page| Stored {
                label: page.label().map(str::to_owned).or_else(|| own_name.clone()),
                page,
            }));
            if batch.len() >= BATCH_PAGES || bytes >= BATCH_BYTES {
                bytes = 0;
                if sender.send(std::mem::take(&mut batch)).is_err() {
                    return;
                }
            }
        }
    }
    // The receiver is gone only if the command has already failed.
    let _ = sender.send(batch);
}

/// With `labelled/*`, the shell hands over the sub-folders themselves.
fn is_flat_folder(path: &Path) -> bool {
    !stored::is_crawl(path)
        && fs::read_dir(path)
            .is_ok_and(|entries| !entries.flatten().any(|entry| entry.path().is_dir()))
}

type Pages = Box<dyn Iterator<Item = Result<RawPage>>>;

fn open_crawl(folder: &Path) -> Result<Pages> {
    let mut store = stored::read(folder)?;
    // A page that the crawl's URL filter passed over has no verdict.
    let is_judged = |record: &Record| record.is_page() && record.visit.verdict.is_some();
    let urls = sorted_urls(&mut store, is_judged)?;
    let read = move |url: String| -> Result<Option<RawPage>> {
        let visit = store
            .record(&url, Detail::Full)?
            .map(|record| record.visit)
            .unwrap_or_default();
        let (url, content_type) = (url.parse()?, visit.headers.get("content-type"));
        Ok(visit
            .body
            .map(|body| RawPage::new(url, body.into(), content_type)))
    };
    Ok(Box::new(
        urls.into_iter().map(read).filter_map(Result::transpose),
    ))
}

fn open(path: &Path) -> Result<Pages> {
    if stored::is_crawl(path) {
        return open_crawl(path);
    }
    if !paths::is_stdin(path) && path.is_dir() {
        return Ok(Box::new(Folder::open(path)?.map(|page| Ok(page?))));
    }
    let unreadable = |source| page_features::Error::Unreadable {
        place: paths::name(path),
        source,
    };
    let is_file = !paths::is_stdin(path) && path.is_file();
    let mut stream = if paths::is_stdin(path) {
        files::open(path)?
    } else {
        Box::new(fs::File::open(path).map_err(unreadable)?)
    };
    let mut head = Vec::new();
    stream
        .by_ref()
        .take(5)
        .read_to_end(&mut head)
        .map_err(unreadable)?;
    let name = paths::name(path).to_lowercase();
    let is_named = |ends: &[&str]| {
        ends.iter()
            .any(|end| name.trim_end_matches(".gz").ends_with(end))
    };
    let is_gzipped_page = is_file
        && head.starts_with(b"\x1f\x8b")
        && is_named(&[".html", ".htm", ".xhtml", ".shtml", ".txt"]);
    if (WarcReader::recognizes(&head) && !is_gzipped_page) || is_named(&[".warc"]) {
        let warc = WarcReader::new(Cursor::new(head).chain(stream), paths::name(path))?;
        return Ok(Box::new(warc.map(|page| Ok(page?))));
    }
    let page = if is_file {
        RawPage::open(path)?
    } else {
        let mut rest = stream.take(Page::MAX_BYTES as u64);
        rest.read_to_end(&mut head).map_err(unreadable)?;
        RawPage::new(Url::parse("file:///dev/stdin")?, head, None)
    };
    Ok(Box::new(std::iter::once(Ok(page))))
}
