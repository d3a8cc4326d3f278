//! A crawl in a PostgreSQL schema, which several workers may share.
//!
//! Transactions cannot deadlock. Each locks its own row of `workers` first and the row of `crawl`
//! last. In between, a commit goes through the tables in one order and through each by key, and an
//! exchange skips the rows that are locked.

mod address;
mod commit;
mod environment;
mod exchange;
mod tls;
mod wait;

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use foldhash::HashSet;
use sha2::{Digest, Sha256};
use tokio_postgres::error::DbError;
use tokio_postgres::types::Type;
use tokio_postgres::{Client, Row};

use self::address::{Address, Connection};
use self::wait::Timeout;
use super::packed::{Fallible, Packer, columns, unpack};
use super::{Batch, Detail, Discovery, Handover, Leases, Record, Report, Store};
use crate::Error;

const VERSION: u32 = 2;
/// "evof": the advisory lock under which the tables are made.
const CREATION_LOCK: u32 = 0x6576_6f66;
const DEFAULT_LEASE: Duration = Duration::from_secs(30);

/// Of a row of `workers`. One whose connection is gone ends at its next report, well within 2 s.
const IS_DEAD: &str = "(seen + lease < clock_timestamp()
    OR (seen + interval '2 s' < transaction_timestamp()
        AND backend NOT IN (SELECT pid FROM pg_stat_activity)))";

/// As with SQLite, a crash of the server may lose the last commits, but never a part of one.
const SESSION: &str = "
    SET synchronous_commit = off; SET jit = off;
    SET default_transaction_isolation = 'read committed'";

/// Keeps a crawl in PostgreSQL, where any number of [workers](Leases) can share it.
///
/// Give each worker a store of its own with the same URL, and the same seeds and settings.
///
/// ```no_run
/// use focused_crawler::Crawler;
/// use focused_crawler::store::PostgresStore;
///
/// let store = PostgresStore::open("postgres://kim@db.example/web?schema=mosses")?;
/// let seeds = ["https://a.example/".parse()?, "https://b.example/".parse()?];
/// Crawler::builder().seeds(seeds).store(store).build()?.run()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// The URL is `postgres://user:password@host:port/database?option=value`. What it leaves out is taken
/// from `psql`'s variables, such as `PGHOST`, `PGPASSWORD` and `PGSSLMODE`, and from its password
/// file. No error and no `Debug` output shows the password.
///
/// | option | meaning |
/// |---|---|
/// | `schema` | The schema that holds the crawl, one crawl each. The default is `evoforage`. |
/// | `sslmode` | `disable`, the default; `allow` or `prefer`, which check no certificate; `require`, `verify-ca` or `verify-full`, which all check the certificate and its name. |
/// | `sslrootcert` | A PEM file of the authorities to trust in place of the system's, or the server's own certificate. It turns TLS on. |
/// | `sslcert`, `sslkey` | PEM files with which to identify to the server. |
/// | `answer_timeout` | How many seconds the server may stay silent. The default is 30. |
/// | others | As [tokio-postgres] reads them, such as `connect_timeout`. |
///
/// [tokio-postgres]: https://docs.rs/tokio-postgres/0.7/tokio_postgres/config/struct.Config.html
pub struct PostgresStore {
    client: Client,
    /// `None` once a wait has been given up, since its answer may still come.
    connection: Option<Connection>,
    timeout: Timeout,
    /// A reader leaves an older store as it is.
    version: u32,
    place: String,
    packer: Packer,
    seat: Seat,
}

/// This store as one worker among others.
#[derive(Debug)]
struct Seat {
    /// Its row of `workers`, from its first report to its last.
    id: Option<i64>,
    /// These are its own for as long as that row exists.
    hosts: HashSet<String>,
    lease: Duration,
}

impl PostgresStore {
    /// Opens a crawl to work on it, and creates its schema and tables if need be. An older format is
    /// brought up to date.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] for a malformed URL, [`Error::NewerFormat`], or [`Error::Store`] if the
    /// database cannot be reached, refuses the login, or has other tables of the same names.
    pub fn open(url: &str) -> Result<Self, Error> {
        let address = Address::parse(url)?;
        let mut store = Self::connect(&address)?;
        store.attempt(async |store| create(&mut store.client, &address.schema).await)?;
        store.check_version()?;
        Ok(store)
    }

    /// Opens a crawl to read it, even while it runs.
    ///
    /// # Errors
    ///
    /// [`Error::NoCrawl`] if the schema holds none, and otherwise as [`open`](Self::open).
    pub fn open_read_only(url: &str) -> Result<Self, Error> {
        let mut store = Self::connect(&Address::parse(url)?)?;
        let has_crawl = store.attempt(async |store| {
            let read_only = "SET default_transaction_read_only = on";
            store.client.batch_execute(read_only).await?;
            has_crawl(&store.client).await
        })?;
        if !has_crawl {
            return Err(Error::NoCrawl(store.place));
        }
        store.check_version()?;
        Ok(store)
    }

    /// How long this worker may be silent before others take its hosts: 30 s by default, and from
    /// 1 s to a day. If the server sees its connection close, they do so after 2 s.
    #[must_use]
    pub fn with_lease(mut self, lease: Duration) -> Self {
        self.seat.lease = lease.clamp(Duration::from_secs(1), Duration::from_secs(24 * 3600));
        self
    }

    /// How many workers are on the crawl now.
    ///
    /// # Errors
    ///
    /// If the database cannot be reached.
    pub fn workers(&mut self) -> Result<u64, Error> {
        let query = format!("SELECT count(*) FROM workers WHERE NOT {IS_DEAD}");
        self.attempt(async |store| {
            let row = store.client.query_typed_one(&query, &[]).await?;
            Ok(row.try_get::<_, i64>(0)?.try_into()?)
        })
    }

    fn connect(address: &Address) -> Result<Self, Error> {
        let connected = address.connect();
        let (client, connection) =
            connected.map_err(|error| Error::store(address, explain(&*error)))?;
        let mut store = Self {
            client,
            connection: Some(connection),
            timeout: Timeout {
                limit: address.answer_timeout,
                cancelled: Arc::default(),
            },
            version: VERSION,
            place: address.to_string(),
            packer: Packer::default(),
            seat: Seat {
                id: None,
                hosts: HashSet::default(),
                lease: DEFAULT_LEASE,
            },
        };
        let session = format!("SET search_path = \"{}\"; {SESSION}", address.schema);
        store.attempt(async |store| Ok(store.client.batch_execute(&session).await?))?;
        Ok(store)
    }

    fn check_version(&mut self) -> Result<(), Error> {
        let found = self.attempt(async |store| {
            let query = "SELECT evoforage_version FROM crawl";
            let row = store.client.query_typed_one(query, &[]).await?;
            Ok(row.try_get::<_, i32>(0)?.try_into()?)
        })?;
        if found > VERSION {
            let place = self.place.clone();
            return Err(Error::NewerFormat { place, found });
        }
        self.version = found;
        Ok(())
    }

    fn attempt<T>(&mut self, work: impl AsyncFnOnce(&mut Self) -> Fallible<T>) -> Result<T, Error> {
        if self.connection.is_none() {
            return Err(Error::store(
                &self.place,
                "the server has stopped answering",
            ));
        }
        let outcome = self.timeout.clone().block_on(work(self));
        let outcome = outcome.unwrap_or_else(|silence| {
            self.connection = None;
            Err(silence.into())
        });
        outcome.map_err(|error| Error::store(&self.place, explain(&*error)))
    }

    /// Reads a few rows at a time, so that neither memory nor a transaction waits on `each`.
    fn scan<T>(
        &mut self,
        (table, columns, step): (&str, &str, usize),
        read: fn(&Row) -> Fallible<T>,
        each: &mut dyn FnMut(T) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let query = format!(
            "SELECT {columns}, place FROM {table} WHERE place > $1 ORDER BY place LIMIT {step}"
        );
        self.attempt(async |store| {
            let mut place = 0_i64;
            loop {
                let rows = store
                    .client
                    .query_typed(&query, &[(&place, Type::INT8)])
                    .await?;
                for row in &rows {
                    place = row.try_get("place")?;
                    if each(read(row)?).is_break() {
                        return Ok(());
                    }
                }
                if rows.len() < step {
                    return Ok(());
                }
            }
        })
    }

    fn find<T>(
        &mut self,
        query: &str,
        name: &str,
        read: fn(&Row) -> Fallible<T>,
    ) -> Result<Option<T>, Error> {
        self.attempt(async |store| {
            let key = key(name);
            let row = store
                .client
                .query_typed_opt(query, &[(&key, Type::BYTEA)])
                .await?;
            row.as_ref().map(read).transpose()
        })
    }
}

impl Store for PostgresStore {
    fn commit(&mut self, batch: Batch) -> Result<(), Error> {
        self.attempt(async |store| commit::write(store, batch).await)
    }

    fn notes(&mut self, prefix: &str) -> Result<Vec<(String, String)>, Error> {
        let query =
            "SELECT name, value FROM notes WHERE substr(name, 1, length($1)) = $1 ORDER BY name";
        self.attempt(async |store| {
            let prefix = prefix.as_bytes();
            let rows = store
                .client
                .query_typed(query, &[(&prefix, Type::BYTEA)])
                .await?;
            let read = |row| Ok((read_text(row, 0)?, read_text(row, 1)?));
            rows.iter().map(read).collect()
        })
    }

    fn note(&mut self, key: &str) -> Result<Option<String>, Error> {
        self.find("SELECT value FROM notes WHERE key = $1", key, |row| {
            read_text(row, 0)
        })
    }

    fn discoveries(
        &mut self,
        each: &mut dyn FnMut(Discovery) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.scan(("urls", "discovery", 5000), read_discovery, each)
    }

    fn records(
        &mut self,
        detail: Detail,
        each: &mut dyn FnMut(Record) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let step = if detail == Detail::Full { 64 } else { 1000 };
        self.scan(("records", columns(detail), step), read_record, each)
    }

    fn record(&mut self, url: &str, detail: Detail) -> Result<Option<Record>, Error> {
        let query = format!("SELECT {} FROM records WHERE key = $1", columns(detail));
        self.find(&query, url, read_record)
    }

    fn previous(&mut self, url: &str, detail: Detail) -> Result<Option<Record>, Error> {
        if self.version < 2 {
            return Ok(None);
        }
        let query = format!("SELECT {} FROM previous WHERE key = $1", columns(detail));
        self.find(&query, url, read_record)
    }

    fn set_cancel_flag(&mut self, flag: Arc<AtomicBool>) {
        self.timeout.cancelled = flag;
    }

    fn leases(&mut self) -> Option<&mut dyn Leases> {
        Some(self)
    }
}

impl Leases for PostgresStore {
    fn exchange(&mut self, report: &Report) -> Result<Handover, Error> {
        self.attempt(async |store| exchange::trade(store, report).await)
    }
}

impl fmt::Debug for PostgresStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PostgresStore")
            .field("place", &self.place)
            .finish_non_exhaustive()
    }
}

async fn has_crawl(client: &Client) -> Fallible<bool> {
    let query = "SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema AND tablename = 'crawl')";
    Ok(client.query_typed_one(query, &[]).await?.try_get(0)?)
}

async fn create(client: &mut Client, schema: &str) -> Fallible<()> {
    // The lock is taken outside the transaction, which then sees what another worker has just made.
    let lock = format!("SELECT pg_advisory_lock({CREATION_LOCK})");
    client.batch_execute(&lock).await?;
    if !has_crawl(client).await? {
        let query = "SELECT current_schema IS NOT NULL, current_setting('server_encoding')";
        let row = client.query_typed_one(query, &[]).await?;
        let (has_schema, encoding): (bool, &str) = (row.try_get(0)?, row.try_get(1)?);
        if !matches!(encoding, "UTF8" | "SQL_ASCII") {
            return Err(
                format!("the database's encoding is {encoding}, and pages need UTF8").into(),
            );
        }
        let transaction = client.transaction().await?;
        // Even `IF NOT EXISTS` would need the right to create one.
        if !has_schema {
            let create = format!("CREATE SCHEMA \"{schema}\"");
            transaction.batch_execute(&create).await?;
        }
        let tables = include_str!("schema.sql");
        let tables = format!("{tables} INSERT INTO crawl VALUES (1)");
        transaction.batch_execute(&tables).await?;
        transaction.commit().await?;
    }
    let is_first_version = "SELECT evoforage_version = 1 FROM crawl";
    if client
        .query_typed_one(is_first_version, &[])
        .await?
        .try_get(0)?
    {
        // The statements of one query are one transaction.
        client.batch_execute(include_str!("version2.sql")).await?;
    }
    let unlock = format!("SELECT pg_advisory_unlock({CREATION_LOCK})");
    Ok(client.batch_execute(&unlock).await?)
}

fn key(text: &str) -> Vec<u8> {
    Sha256::digest(text)[..16].to_vec()
}

fn read_text(row: &Row, column: usize) -> Fallible<String> {
    Ok(String::from_utf8(row.try_get(column)?)?)
}

fn read_discovery(row: &Row) -> Fallible<Discovery> {
    Ok(serde_json::from_str(row.try_get(0)?)?)
}

fn read_record(row: &Row) -> Fallible<Record> {
    unpack(row.try_get(0)?, row.try_get(1)?, row.try_get(2)?)
}

/// One line. The client's errors keep what happened in their causes.
fn explain(error: &(dyn std::error::Error + 'static)) -> String {
    let chain = || std::iter::successors(Some(error), |error| error.source());
    match chain().find_map(|cause| cause.downcast_ref::<DbError>()) {
        Some(refusal) => refusal.message().to_owned(),
        None => Vec::from_iter(chain().map(ToString::to_string)).join(": "),
    }
}
