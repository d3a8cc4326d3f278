//! The snapshot, as a file beside the database. Within it, each would be written twice.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::ops::ControlFlow;
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::{SqliteStore, read_discovery, read_record};
use crate::Error;
use crate::store::packed::{Fallible, columns};
use crate::store::{Detail, Discovery, Record, Snapshots, notes};

const FILE: &str = "crawl.snapshot";
const UNFINISHED_FILE: &str = "crawl.snapshot.new";
/// The key of the [`Mark`].
const NOTE: &str = "snapshot";
const BUFFER_BYTES: usize = 256 << 10;

/// Ties the database to one file. So neither needs to be synced: if a power cut loses a part of
/// either, they no longer match.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Mark {
    checksum: u64,
    /// The last rows that the snapshot covers.
    discovery: i64,
    record: i64,
}

/// Hashes what passes through it.
struct Hashing<W>(W, Xxh3Default);

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(bytes)?;
        self.1.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Returns the checksum.
fn write_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<u64> {
    let file = File::create(path)?;
    // It lists the crawl's URLs, so it is as private as the database.
    file.set_permissions(
        path.with_file_name(super::DATABASE)
            .metadata()?
            .permissions(),
    )?;
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, Hashing(file, Xxh3Default::new()));
    write(&mut out)?;
    Ok(out.into_inner()?.1.digest())
}

impl SqliteStore {
    fn mark(&mut self) -> Result<Mark, Error> {
        Ok(notes::read(self, NOTE)?.unwrap_or_default())
    }

    fn set_mark(&mut self, checksum: u64) -> Fallible<()> {
        let transaction = self.connection.transaction()?;
        let last_row = |table| {
            let query = format!("SELECT coalesce(max(rowid), 0) FROM {table}");
            transaction.query_row(&query, [], |row| row.get(0))
        };
        let mark = serde_json::to_string(&Mark {
            checksum,
            discovery: last_row("discoveries")?,
            record: last_row("records")?,
        })?;
        transaction.execute(
            "INSERT OR REPLACE INTO notes VALUES (?1, ?2)",
            [NOTE, &mark],
        )?;
        transaction.execute("DELETE FROM rewritten", [])?;
        Ok(transaction.commit()?)
    }
}

impl Snapshots for SqliteStore {
    fn save(&mut self, write: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let unfinished = self.folder.join(UNFINISHED_FILE);
        let checksum = write_file(&unfinished, write).inspect_err(|_| {
            let _ = fs::remove_file(&unfinished);
        })?;
        // Some file systems first sync a file that is renamed over another.
        let _ = fs::remove_file(self.folder.join(FILE));
        fs::rename(unfinished, self.folder.join(FILE))?;
        self.set_mark(checksum).map_err(io::Error::other)
    }

    fn open(&mut self) -> Option<Box<dyn Read>> {
        let file = File::open(self.folder.join(FILE)).ok()?;
        let mut file = BufReader::with_capacity(BUFFER_BYTES, file);
        let mut hashed = Hashing(io::sink(), Xxh3Default::new());
        io::copy(&mut file, &mut hashed).ok()?;
        file.rewind().ok()?;
        (hashed.1.digest() == self.mark().ok()?.checksum).then(|| Box::new(file) as _)
    }

    fn later_discoveries(
        &mut self,
        each: &mut dyn FnMut(Discovery) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let last = self.mark()?.discovery;
        let query = "SELECT discovery FROM discoveries WHERE rowid > ?1 ORDER BY rowid";
        self.scan(query, [last], read_discovery, each)
    }

    fn later_records(
        &mut self,
        each: &mut dyn FnMut(Record) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let last = self.mark()?.record;
        let replaced = "rowid IN (SELECT record FROM rewritten WHERE record <= ?1)";
        for rows in [replaced, "rowid > ?1"] {
            let columns = columns(Detail::Links);
            let query = format!("SELECT {columns} FROM records WHERE {rows} ORDER BY rowid");
            self.scan(&query, [last], read_record, each)?;
        }
        Ok(())
    }
}
