//! A crawl in a folder: one SQLite database, and a lock.

mod snapshot;

use std::fs::{self, File, TryLockError};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, Row, params};

use super::packed::{Fallible, Packer, columns, unpack};
use super::{Batch, Detail, Discovery, Record, Snapshots, Store};
use crate::Error;

const DATABASE: &str = "crawl.sqlite";
const LOCK: &str = "crawl.lock";
/// "evof", by which the file is told from other databases.
const APPLICATION_ID: u32 = 0x6576_6f66;

const VERSION: u32 = MIGRATIONS.len() as u32;

/// What leads to each version from the one before.
///
/// Discoveries are only appended and have no index, so a commit costs the same however many there
/// are. `rewritten` lists the records that have been replaced since the snapshot.
const MIGRATIONS: [&str; 2] = [
    "
    CREATE TABLE discoveries (discovery TEXT NOT NULL);
    CREATE TABLE records (url TEXT NOT NULL UNIQUE, record TEXT NOT NULL, links BLOB, body BLOB);
    CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;",
    "
    CREATE TABLE previous (url TEXT NOT NULL UNIQUE, record TEXT NOT NULL, links BLOB, body BLOB);
    CREATE TABLE rewritten (record INTEGER PRIMARY KEY);
    CREATE TRIGGER note_rewrite AFTER UPDATE ON records
    BEGIN INSERT INTO rewritten VALUES (old.rowid) ON CONFLICT DO NOTHING; END;",
];

/// The cache holds the index of a few hundred thousand URLs, and rare checkpoints write each of its
/// pages once for many changes. Without them a crawl slows down as the index grows.
const WRITER_SETTINGS: &str = "
    PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 8000";

/// Keeps a crawl in `crawl.sqlite` in a folder. A commit survives the death of the process.
///
/// ```
/// use focused_crawler::status::Status;
/// use focused_crawler::store::SqliteStore;
///
/// # let folder = tempfile::tempdir()?;
/// let writer = SqliteStore::open(&folder)?; // for `CrawlerBuilder::store`
/// let mut reader = SqliteStore::open_read_only(&folder)?;
/// assert!(Status::read(&mut reader)?.hosts.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct SqliteStore {
    connection: Connection,
    folder: PathBuf,
    packer: Packer,
    /// A reader leaves an older store as it is.
    version: u32,
    /// The system releases it when the process ends, however that happens.
    _lock: Option<File>,
}

impl SqliteStore {
    /// Opens a folder to crawl into, and creates it if need be. An older format is brought up to date.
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
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
        let mut store = Self::connect(folder, &folder.join(DATABASE), flags, Some(lock))?;
        let version = store.read_version()?;
        store.attempt(|store| {
            store.connection.execute_batch(WRITER_SETTINGS)?;
            if version < VERSION {
                let steps = MIGRATIONS[version as usize..].concat();
                store.connection.execute_batch(&format!(
                    "BEGIN; {steps}
                     PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION}; COMMIT"
                ))?;
            }
            Ok(())
        })?;
        Ok(store)
    }

    /// Opens a crawl to read it, even while it runs, and even from a read-only folder or a full disk.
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
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE;
        let shared = Self::connect(folder, &folder.join(DATABASE), flags, None);
        let store = match shared.and_then(Self::into_reader) {
            Err(error @ Error::Store { .. }) => Self::open_without_writing(folder).ok_or(error),
            outcome => outcome,
        }?;
        (store.version > 0).then_some(store).ok_or_else(no_crawl)
    }

    /// Readers of a write-ahead log share an index in a file, which cannot always be made. This one
    /// does without, and so keeps writers out while it reads.
    fn open_without_writing(folder: &Path) -> Option<Self> {
        let lock = File::open(folder.join(LOCK)).ok();
        if let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock_shared) {
            return None;
        }
        let log = fs::metadata(folder.join(format!("{DATABASE}-wal")));
        let mut address =
            url::Url::from_file_path(folder.join(DATABASE).canonicalize().ok()?).ok()?;
        // An immutable database's log is not read, and a killed crawl has its last commits there.
        address.set_query(Some(match log {
            Ok(log) if log.len() > 0 => "vfs=unix-none",
            _ => "immutable=1",
        }));
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let store = Self::connect(folder, address.as_str().as_ref(), flags, lock).ok()?;
        let private_index = "PRAGMA locking_mode = EXCLUSIVE";
        store.connection.execute_batch(private_index).ok()?;
        store.into_reader().ok()
    }

    fn into_reader(mut self) -> Result<Self, Error> {
        self.version = self.read_version()?;
        self.attempt(|store| Ok(store.connection.execute_batch("PRAGMA query_only = ON")?))?;
        Ok(self)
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

    fn connect(
        folder: &Path,
        file: &Path,
        flags: OpenFlags,
        lock: Option<File>,
    ) -> Result<Self, Error> {
        let flags = flags | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let failed = |error| Error::store(folder.display(), error);
        let connection = Connection::open_with_flags(file, flags).map_err(failed)?;
        connection
            .busy_timeout(Duration::from_secs(30))
            .map_err(failed)?;
        Ok(Self {
            connection,
            folder: folder.to_owned(),
            packer: Packer::default(),
            version: VERSION,
            _lock: lock,
        })
    }

    /// 0 for an empty database.
    fn read_version(&mut self) -> Result<u32, Error> {
        let version = self.attempt(|store| {
            let number = |query| {
                store
                    .connection
                    .query_row(query, [], |row| row.get::<_, u32>(0))
            };
            if number("PRAGMA application_id")? == APPLICATION_ID {
                Ok(number("PRAGMA user_version")?)
            } else if number("SELECT count(*) FROM sqlite_schema")? == 0 {
                Ok(0)
            } else {
                Err(format!("{DATABASE} is some other database").into())
            }
        })?;
        match version {
            found if found > VERSION => Err(Error::NewerFormat {
                place: self.folder.display().to_string(),
                found,
            }),
            _ => Ok(version),
        }
    }

    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Fallible<T>) -> Result<T, Error> {
        work(self).map_err(|error| Error::store(self.folder.display(), error))
    }

    fn write(&mut self, batch: Batch) -> Fallible<()> {
        let transaction = self.connection.transaction()?;
        {
            let mut insert = transaction.prepare_cached("INSERT INTO discoveries VALUES (?1)")?;
            for discovery in &batch.discoveries {
                insert.execute([serde_json::to_string(discovery)?])?;
            }
            for (table, records) in [("previous", batch.previous), ("records", batch.records)] {
                let mut insert = transaction.prepare_cached(&format!(
                    "INSERT INTO {table} VALUES (?1, ?2, ?3, ?4)
                     ON CONFLICT (url) DO UPDATE SET record = ?2, links = ?3, body = ?4"
                ))?;
                for mut record in records {
                    let row = self.packer.pack(&mut record)?;
                    insert.execute(params![record.url, row.record, row.links, row.body])?;
                }
            }
            let mut insert =
                transaction.prepare_cached("INSERT OR REPLACE INTO notes VALUES (?1, ?2)")?;
            for (key, value) in &batch.notes {
                insert.execute([key, value])?;
            }
        }
        Ok(transaction.commit()?)
    }

    fn find(&mut self, table: &str, url: &str, detail: Detail) -> Result<Option<Record>, Error> {
        let mut found = None;
        let query = format!("SELECT {} FROM {table} WHERE url = ?1", columns(detail));
        self.scan(&query, [url], read_record, &mut |record| {
            found = Some(record);
            ControlFlow::Break(())
        })?;
        Ok(found)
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
        self.scan(
            "SELECT discovery FROM discoveries ORDER BY rowid",
            [],
            read_discovery,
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
        self.find("records", url, detail)
    }

    fn previous(&mut self, url: &str, detail: Detail) -> Result<Option<Record>, Error> {
        if self.version < 2 {
            return Ok(None);
        }
        self.find("previous", url, detail)
    }

    fn snapshots(&mut self) -> Option<&mut dyn Snapshots> {
        Some(self)
    }
}

fn read_discovery(row: &Row<'_>) -> Fallible<Discovery> {
    Ok(serde_json::from_str(row.get_ref(0)?.as_str()?)?)
}

fn read_record(row: &Row<'_>) -> Fallible<Record> {
    unpack(
        row.get_ref(0)?.as_str()?,
        row.get_ref(1)?.as_blob_or_null()?,
        row.get_ref(2)?.as_blob_or_null()?,
    )
}
