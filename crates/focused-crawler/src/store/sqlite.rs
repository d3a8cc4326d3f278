//! A crawl in a folder: one SQLite database, and a lock.

use std::fs::{self, File, TryLockError};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, Row, params};

use super::packed::{Fallible, Packer, columns, unpack};
use super::{Batch, Detail, Discovery, Record, Store};
use crate::Error;

const DATABASE: &str = "crawl.sqlite";
const LOCK: &str = "crawl.lock";
/// "evof", by which the file is told from other databases.
const APPLICATION_ID: u32 = 0x6576_6f66;
const VERSION: u32 = 1;

/// Discoveries are only appended and have no index, so a commit costs the same however many there are.
const SCHEMA: &str = "
    CREATE TABLE discoveries (discovery TEXT NOT NULL);
    CREATE TABLE records (url TEXT NOT NULL UNIQUE, record TEXT NOT NULL, links BLOB, body BLOB);
    CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;";

/// The cache holds the index of a few hundred thousand URLs, and rare checkpoints write each of its
/// pages once for many changes. Without them a crawl slows down as the index grows.
const WRITER_SETTINGS: &str = "
    PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    PRAGMA cache_size = -24000; PRAGMA wal_autocheckpoint = 8000";

/// Keeps a crawl in `crawl.sqlite` in a folder. A commit survives the death of the process.
#[derive(Debug)]
pub struct SqliteStore {
    connection: Connection,
    folder: PathBuf,
    packer: Packer,
    /// The system releases it when the process ends, however that happens.
    _lock: Option<File>,
}

impl SqliteStore {
    /// Opens a folder to crawl into, and creates it if need be.
    ///
    /// # Errors
    ///
    /// [`Error::Busy`] if another crawl has it open, [`Error::NewerFormat`], or [`Error::Store`] if
    /// it cannot be written or holds some other database.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        let failed = |error| Error::store(folder.display(), error);
        fs::create_dir_all(folder).map_err(failed)?;
        let lock = File::create(folder.join(LOCK)).map_err(failed)?;
        // `is_busy` holds the lock for an instant.
        let once_more = |_| {
            std::thread::sleep(Duration::from_millis(100));
            lock.try_lock()
        };
        lock.try_lock()
            .or_else(once_more)
            .map_err(|error| match error {
                TryLockError::WouldBlock => Error::Busy(folder.display().to_string()),
                TryLockError::Error(error) => failed(error),
            })?;
        let mut store = Self::connect(folder, OpenFlags::SQLITE_OPEN_CREATE, Some(lock))?;
        let is_new = store.version()?.is_none();
        store.attempt(|store| {
            store.connection.execute_batch(WRITER_SETTINGS)?;
            if is_new {
                let stamp = format!(
                    "PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION}"
                );
                store
                    .connection
                    .execute_batch(&format!("BEGIN; {SCHEMA} {stamp}; COMMIT"))?;
            }
            Ok(())
        })?;
        Ok(store)
    }

    /// Opens a crawl to read it, even while it runs.
    ///
    /// # Errors
    ///
    /// [`Error::NoCrawl`] if the folder holds none, [`Error::NewerFormat`], or [`Error::Store`] if it
    /// cannot be read.
    pub fn open_read_only(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        let no_crawl = || Error::NoCrawl(folder.display().to_string());
        if !Self::exists(folder) {
            return Err(no_crawl());
        }
        let mut store = Self::connect(folder, OpenFlags::empty(), None)?;
        store.version()?.ok_or_else(no_crawl)?;
        store.attempt(|store| Ok(store.connection.execute_batch("PRAGMA query_only = ON")?))?;
        Ok(store)
    }

    /// Whether a folder holds a crawl.
    pub fn exists(folder: impl AsRef<Path>) -> bool {
        folder.as_ref().join(DATABASE).is_file()
    }

    /// Whether a crawl has the folder open.
    pub fn is_busy(folder: impl AsRef<Path>) -> bool {
        let lock = File::open(folder.as_ref().join(LOCK));
        lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    fn connect(folder: &Path, flags: OpenFlags, lock: Option<File>) -> Result<Self, Error> {
        let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let failed = |error| Error::store(folder.display(), error);
        let connection =
            Connection::open_with_flags(folder.join(DATABASE), flags).map_err(failed)?;
        connection
            .busy_timeout(Duration::from_secs(30))
            .map_err(failed)?;
        Ok(Self {
            connection,
            folder: folder.to_owned(),
            packer: Packer::default(),
            _lock: lock,
        })
    }

    /// `None` for an empty database.
    fn version(&mut self) -> Result<Option<u32>, Error> {
        let version = self.attempt(|store| {
            let number = |query| {
                store
                    .connection
                    .query_row(query, [], |row| row.get::<_, u32>(0))
            };
            if number("PRAGMA application_id")? == APPLICATION_ID {
                Ok(Some(number("PRAGMA user_version")?))
            } else if number("SELECT count(*) FROM sqlite_schema")? == 0 {
                Ok(None)
            } else {
                Err(format!("{DATABASE} is some other database").into())
            }
        })?;
        match version {
            Some(found) if found > VERSION => Err(Error::NewerFormat {
                place: self.folder.display().to_string(),
                found,
            }),
            _ => Ok(version),
        }
    }

    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Fallible<T>) -> Result<T, Error> {
        work(self).map_err(|error| {
            // The database's own errors repeat themselves as their cause.
            Error::store(self.folder.display(), error.to_string())
        })
    }

    fn write(&mut self, batch: Batch) -> Fallible<()> {
        let transaction = self.connection.transaction()?;
        {
            let mut insert = transaction.prepare_cached("INSERT INTO discoveries VALUES (?1)")?;
            for discovery in &batch.discoveries {
                insert.execute([serde_json::to_string(discovery)?])?;
            }
            let mut insert = transaction.prepare_cached(
                "INSERT INTO records VALUES (?1, ?2, ?3, ?4)
                 ON CONFLICT (url) DO UPDATE SET record = ?2, links = ?3, body = ?4",
            )?;
            for mut record in batch.records {
                let row = self.packer.pack(&mut record)?;
                insert.execute(params![record.url, row.record, row.links, row.body])?;
            }
            let mut insert =
                transaction.prepare_cached("INSERT OR REPLACE INTO notes VALUES (?1, ?2)")?;
            for (key, value) in &batch.notes {
                insert.execute([key, value])?;
            }
        }
        Ok(transaction.commit()?)
    }

    fn scan<T>(
        &mut self,
        query: &str,
        parameters: impl rusqlite::Params,
        read: impl Fn(&Row<'_>) -> Fallible<T>,
        each: &mut dyn FnMut(T) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.attempt(|store| {
            let mut statement = store.connection.prepare_cached(query)?;
            let mut rows = statement.query(parameters)?;
            while let Some(row) = rows.next()? {
                if each(read(row)?).is_break() {
                    break;
                }
            }
            Ok(())
        })
    }
}

impl Store for SqliteStore {
    fn commit(&mut self, batch: Batch) -> Result<(), Error> {
        self.attempt(|store| store.write(batch))
    }

    fn notes(&mut self, prefix: &str) -> Result<Vec<(String, String)>, Error> {
        let mut notes = Vec::new();
        let query = "SELECT key, value FROM notes WHERE key >= ?1 ORDER BY key";
        self.scan(
            query,
            [prefix],
            |row| Ok((row.get::<_, String>(0)?, row.get(1)?)),
            &mut |(key, value): (String, String)| {
                if !key.starts_with(prefix) {
                    return ControlFlow::Break(());
                }
                notes.push((key, value));
                ControlFlow::Continue(())
            },
        )?;
        Ok(notes)
    }

    fn discoveries(
        &mut self,
        each: &mut dyn FnMut(Discovery) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let read = |row: &Row<'_>| Ok(serde_json::from_str(row.get_ref(0)?.as_str()?)?);
        self.scan(
            "SELECT discovery FROM discoveries ORDER BY rowid",
            [],
            read,
            each,
        )
    }

    fn records(
        &mut self,
        detail: Detail,
        each: &mut dyn FnMut(Record) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.scan(
            &format!("SELECT {} FROM records ORDER BY rowid", columns(detail)),
            [],
            read_record,
            each,
        )
    }

    fn record(&mut self, url: &str, detail: Detail) -> Result<Option<Record>, Error> {
        let mut found = None;
        let query = format!("SELECT {} FROM records WHERE url = ?1", columns(detail));
        self.scan(&query, [url], read_record, &mut |record| {
            found = Some(record);
            ControlFlow::Break(())
        })?;
        Ok(found)
    }
}

fn read_record(row: &Row<'_>) -> Fallible<Record> {
    unpack(
        row.get_ref(0)?.as_str()?,
        row.get_ref(1)?.as_blob_or_null()?,
        row.get_ref(2)?.as_blob_or_null()?,
    )
}
