//! Where the commands keep and find a crawl.

use std::path::Path;

use anyhow::Result;
use focused_crawler::Store;
use focused_crawler::store::{PostgresStore, SqliteStore};

/// A folder, or a database if its URL is given in place of one. It may hold a password, so only the
/// stores' own errors show it.
#[derive(Clone, Copy)]
pub enum Place<'a> {
    Folder(&'a Path),
    Database(&'a str),
}

impl<'a> Place<'a> {
    /// `store` is the value of `--store`, which goes before the folder.
    pub fn new(folder: &'a Path, store: Option<&'a str>) -> Self {
        store
            .or(folder.to_str().filter(|_| is_database(folder)))
            .map_or(Self::Folder(folder), Self::Database)
    }

    /// Opens a crawl to carry it on, or begins one.
    pub fn open(self) -> Result<Box<dyn Store>> {
        Ok(match self {
            Self::Folder(folder) => Box::new(SqliteStore::open(folder)?),
            Self::Database(url) => Box::new(PostgresStore::open(url)?),
        })
    }

    /// Opens a crawl to read it, even while it runs.
    pub fn read(self) -> Result<Box<dyn Store>> {
        Ok(match self {
            Self::Folder(folder) => Box::new(SqliteStore::open_read_only(folder)?),
            Self::Database(url) => Box::new(PostgresStore::open_read_only(url)?),
        })
    }

    /// How many processes are crawling into it.
    pub fn workers(self) -> Result<u64> {
        Ok(match self {
            Self::Folder(folder) => SqliteStore::is_busy(folder).into(),
            Self::Database(url) => PostgresStore::open_read_only(url)?.workers()?,
        })
    }
}

/// Opens the crawl in a folder or at a database's URL to read it.
pub fn read(path: &Path) -> Result<Box<dyn Store>> {
    Place::new(path, None).read()
}

pub fn is_crawl(path: &Path) -> bool {
    is_database(path) || SqliteStore::exists(path)
}

/// Whether it is a database's URL, which no message may quote.
pub fn is_database(path: &Path) -> bool {
    let text = path.to_string_lossy();
    text.starts_with("postgres://") || text.starts_with("postgresql://")
}
