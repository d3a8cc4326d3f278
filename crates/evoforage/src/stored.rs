//! Where a crawl is kept.

use std::path::Path;

use focused_crawler::Store;
use focused_crawler::store::{PostgresStore, SqliteStore};

use crate::error::Result;
use crate::paths;

/// A folder, or a database if its URL is given in place of one. It may hold a password, so only the
/// stores' own errors show it.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Place<'a> {
    /// A folder, with an SQLite file in it.
    Folder(&'a Path),
    /// A `postgres://` URL.
    Database(&'a str),
}

impl std::fmt::Debug for Place<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Folder(folder) => f.debug_tuple("Folder").field(folder).finish(),
            Self::Database(_) => f.write_str("Database"),
        }
    }
}

impl<'a> Place<'a> {
    /// `store` is the value of `--store`, which goes before the folder.
    pub fn new(folder: &'a Path, store: Option<&'a str>) -> Self {
        store
            .or(folder.to_str().filter(|_| paths::is_database(folder)))
            .map_or(Self::Folder(folder), Self::Database)
    }

    /// Opens a crawl to carry it on, or begins one.
    ///
    /// # Errors
    ///
    /// If the store cannot be reached or written, or a folder is in use.
    pub fn open(self) -> Result<Box<dyn Store>> {
        Ok(match self {
            Self::Folder(folder) => Box::new(SqliteStore::open(folder)?),
            Self::Database(url) => Box::new(PostgresStore::open(url)?),
        })
    }

    /// Opens a crawl to read it, even while it runs.
    ///
    /// # Errors
    ///
    /// If the store cannot be reached, or holds no crawl.
    pub fn read(self) -> Result<Box<dyn Store>> {
        Ok(match self {
            Self::Folder(folder) => Box::new(SqliteStore::open_read_only(folder)?),
            Self::Database(url) => Box::new(PostgresStore::open_read_only(url)?),
        })
    }

    /// How many processes are crawling into it.
    ///
    /// # Errors
    ///
    /// If the store cannot be reached, or holds no crawl.
    pub fn workers(self) -> Result<u64> {
        Ok(match self {
            Self::Folder(folder) => SqliteStore::is_busy(folder).into(),
            Self::Database(url) => PostgresStore::open_read_only(url)?.workers()?,
        })
    }
}

/// Opens the crawl in a folder or at a database's URL to read it.
///
/// # Errors
///
/// If the store cannot be reached, or holds no crawl.
pub fn read(path: &Path) -> Result<Box<dyn Store>> {
    Place::new(path, None).read()
}

/// Whether it is a crawl's folder or a database's URL.
pub fn is_crawl(path: &Path) -> bool {
    paths::is_database(path) || SqliteStore::exists(path)
}
