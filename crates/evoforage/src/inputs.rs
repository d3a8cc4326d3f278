//! The PAGES arguments: saved pages, folders of them, WARC files and crawl folders.

use std::fs;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, SyncSender};

use anyhow::{Context, Result, bail};
use focused_crawler::store::{Detail, Record, sorted_urls};
use page_features::{Error, Folder, Page, RawPage, Url, WarcReader};
use rayon::prelude::*;

use crate::console::Console;
use crate::{files, stored};

/// Pages are parsed in batches of this many pages or bytes, so memory stays flat.
const BATCH_PAGES: usize = 128;
const BATCH_BYTES: usize = 4 << 20;

#[derive(Debug)]
pub struct Input {
    pub page: Page,
    /// The name of the sub-folder that the page was in.
    pub label: Option<String>,
}

/// Parses the pages and calls `work` on each, on all cores; then `take` on the results, in order.
///
/// An unreadable page is reported and left out. A file that breaks off fails the command, once
/// all else has been read; so does finding no page at all.
pub fn for_each<T: Send>(
    paths: &[PathBuf],
    console: &Console,
    work: impl Fn(Input) -> T + Sync,
    take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    for_each_on(0, paths, console, work, take)
}

/// As [`for_each`], on this many threads; 0 means all cores.
pub fn for_each_on<T: Send>(
    threads: usize,
    paths: &[PathBuf],
    console: &Console,
    work: impl Fn(Input) -> T + Sync,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    for path in paths
        .iter()
        .filter(|path| !files::is_stdin(path) && !stored::is_crawl(path))
    {
        fs::metadata(path).with_context(|| format!("cannot read {}", files::name(path)))?;
    }
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()?;
    let (sender, batches) = mpsc::sync_channel(1);
    let owned = paths.to_vec();
    // Not joined on failure: it may be waiting on standard input.
    let reader = std::thread::spawn(move || send_batches(&owned, &sender));

    let progress = console.progress("reading", None);
    let (mut pages, mut broken) = (0_u64, None);
    for batch in batches {
        let parse = |stored: Result<Stored>| stored.and_then(Stored::parse).map(&work);
        let results: Vec<_> = pool.install(|| batch.into_par_iter().map(parse).collect());
        for result in results {
            match result {
                Ok(result) => {
                    pages += 1;
                    take(result)?;
                }
                Err(error) if is_about_one_page(&error) => {
                    console.warn(format_args!("skipped {error}"))
                }
                Err(error) => broken
                    .replace(error)
                    .into_iter()
                    .for_each(|e| console.warn(e)),
            }
        }
        progress.set_message(format!("{pages} pages"));
    }
    if reader.join().is_err() {
        bail!("reading stopped after {pages} pages");
    }
    if pages == 0 && broken.is_none() {
        let names: Vec<String> = paths.iter().map(|path| files::name(path)).collect();
        bail!("found no readable web page in {}", names.join(", "));
    }
    broken.map_or(Ok(()), Err)
}

fn is_about_one_page(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Error::Unreadable { .. }))
}

struct Stored {
    page: RawPage,
    label: Option<String>,
}

impl Stored {
    fn parse(self) -> Result<Input> {
        let page = self.page.parse().map_err(|cause| {
            let url = self.page.url();
            let path = url.to_file_path().ok().filter(|_| url.scheme() == "file");
            Error::Unreadable {
                place: path.map_or_else(|| url.to_string(), |path| files::name(&path)),
                source: std::io::Error::other(cause),
            }
        })?;
        let label = self.label;
        Ok(Input { page, label })
    }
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
    if !files::is_stdin(path) && path.is_dir() {
        return Ok(Box::new(Folder::open(path)?.map(|page| Ok(page?))));
    }
    let unreadable = |source| Error::Unreadable {
        place: files::name(path),
        source,
    };
    let is_file = !files::is_stdin(path) && path.is_file();
    let mut stream = files::open(path)
        .map_err(|e| unreadable(std::io::Error::other(e.root_cause().to_string())))?;
    let mut head = Vec::new();
    stream
        .by_ref()
        .take(5)
        .read_to_end(&mut head)
        .map_err(unreadable)?;
    if WarcReader::recognizes(&head) || files::name(path).trim_end_matches(".gz").ends_with(".warc")
    {
        let warc = WarcReader::new(Cursor::new(head).chain(stream), files::name(path))?;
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
