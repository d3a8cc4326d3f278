//! Where the commands keep and find a crawl.

use std::path::Path;

use anyhow::Result;
use focused_crawler::Store;
use focused_crawler::store::SqliteStore;

/// Opens a crawl to carry it on, or begins one.
pub fn open(folder: &Path) -> Result<Box<dyn Store>> {
    Ok(Box::new(SqliteStore::open(folder)?))
}

/// Opens a crawl to read it, even while it runs.
pub fn read(folder: &Path) -> Result<Box<dyn Store>> {
    Ok(Box::new(SqliteStore::open_read_only(folder)?))
}

pub fn is_crawl(folder: &Path) -> bool {
    SqliteStore::exists(folder)
}

pub fn is_running(folder: &Path) -> bool {
    SqliteStore::is_busy(folder)
}
