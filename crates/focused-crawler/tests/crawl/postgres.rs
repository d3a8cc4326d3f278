//! What only the PostgreSQL store does. `EVOFORAGE_TEST_POSTGRES` is the URL of a database, without
//! options, in which the tests may make schemas.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::Duration;

use focused_crawler::status::Status;
use focused_crawler::store::{
    Batch, Detail, Discovery, Handover, Leases, Outcome, PostgresStore, Report, Skip, Source,
};
use focused_crawler::{Ending, Error, Store};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::https::{acceptor, certify, listen, runtime};
use crate::server::Reply;
use crate::stores::{batch, page};
use crate::support::{mock, records, url};

/// A name for a crawl, whose tables are dropped with it.
pub struct Schema {
    database: String,
    name: String,
}

impl Schema {
    pub fn new() -> Option<Self> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let Ok(database) = std::env::var("EVOFORAGE_TEST_POSTGRES") else {
            let may_skip = std::env::var("EVOFORAGE_TEST_ALL").as_deref() != Ok("1");
            assert!(may_skip, "EVOFORAGE_TEST_POSTGRES names no database");
            return None;
        };
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        let name = format!("test_{}_{number}", std::process::id());
        Some(Self { database, name })
    }

    fn url(&self) -> String {
        format!("{}?schema={}", self.database, self.name)
    }

    pub fn open(&self) -> PostgresStore {
        PostgresStore::open(&self.url()).unwrap()
    }

    /// Runs statements in which `evoforage.` stands for this schema.
    fn run(&self, statements: &str) -> Result<(), tokio_postgres::Error> {
        let statements = statements
            .replace("evoforage.", &format!("{}.", self.name))
            .replace("SCHEMA evoforage", &format!("SCHEMA {}", self.name));
        runtime().block_on(async {
            let (client, connection) =
                tokio_postgres::connect(&self.database, tokio_postgres::NoTls).await?;
            tokio::spawn(connection);
            client.batch_execute(&statements).await
        })
    }
}

impl Drop for Schema {
    fn drop(&mut self) {
        let _ = self.run("DROP SCHEMA evoforage CASCADE");
    }
}

fn ask(store: &mut PostgresStore, hosts_wanted: usize) -> Handover {
    let mut report = Report::default();
    (report.hosts_wanted, report.is_idle) = (hosts_wanted, true);
    store.exchange(&report).unwrap()
}

fn found(rows: impl IntoIterator<Item = (String, u32, Option<Skip>)>) -> Batch {
    let mut batch = Batch::default();
    for (address, depth, skip) in rows {
        let mut discovery = Discovery::new(address, Source::Link);
        (discovery.depth, discovery.skip) = (depth, skip);
        batch.discoveries.push(discovery);
    }
    batch
}

fn home(depth: u32, skip: Option<Skip>) -> Batch {
    found([("http://a.test/".to_owned(), depth, skip)])
}

#[test]
fn workers_that_start_and_write_at_once_get_different_hosts() {
    let Some(schema) = Schema::new() else { return };
    let work = |worker: u32| {
        let (mut store, mut gained) = (schema.open(), Vec::new());
        for round in 0..20 {
            // The same URLs in another order and ever less deep, so that every commit meets the others.
            let row = |n| {
                (
                    format!("http://{}.test/", (n + 17 * worker) % 100),
                    20 - round,
                    None,
                )
            };
            let mut batch = found((0..100).map(row));
            batch
                .records
                .push(page(&format!("http://{round}.test/"), ""));
            store.commit(batch).unwrap();
            gained.extend(ask(&mut store, 2).gained);
        }
        (store, gained)
    };
    let workers = std::thread::scope(|scope| {
        [0, 1, 2, 3]
            .map(|worker| scope.spawn(move || work(worker)))
            .map(|worker| worker.join().unwrap())
    });
    let mut gained = Vec::from_iter(workers.iter().flat_map(|(_, hosts)| hosts));
    assert_eq!(gained.len(), 100);
    gained.sort();
    gained.dedup();
    assert_eq!(gained.len(), 100);
    assert_eq!(ask(&mut schema.open(), 0).pages, 20);
}

#[test]
fn only_better_ways_to_a_url_reach_its_holder() {
    let Some(schema) = Schema::new() else { return };
    let (mut holder, mut other) = (schema.open(), schema.open());
    other.commit(home(5, None)).unwrap();
    assert_eq!(ask(&mut holder, 1).discoveries.len(), 1);
    for (depth, skip, is_news) in [
        (5, None, false),
        (1, Some(Skip::TooDeep), false),
        (4, None, true),
    ] {
        other.commit(home(depth, skip)).unwrap();
        assert_eq!(ask(&mut holder, 0).discoveries.len(), usize::from(is_news));
    }
    holder.commit(home(4, Some(Skip::Robots))).unwrap();
    other.commit(home(0, None)).unwrap();
    let handover = ask(&mut holder, 0);
    assert!(handover.discoveries.is_empty() && handover.is_over);
}

#[test]
fn a_silent_workers_lease_expires_and_it_is_told() {
    let Some(schema) = Schema::new() else { return };
    let (mut silent, mut other) = (
        schema.open().with_lease(Duration::from_secs(600)),
        schema.open(),
    );
    silent.commit(home(0, None)).unwrap();
    assert_eq!(ask(&mut silent, 1).gained, ["a.test"]);
    let age = "UPDATE evoforage.workers SET seen = seen - interval '400 s'";
    schema.run(age).unwrap();
    assert!(ask(&mut other, 1).gained.is_empty());
    assert_eq!(other.workers().unwrap(), 2);

    schema.run(age).unwrap();
    assert_eq!(ask(&mut other, 1).gained, ["a.test"]);
    silent.commit(home(9, Some(Skip::Robots))).unwrap();
    assert_eq!(Status::read(&mut other).unwrap().hosts["a.test"].queued, 1);
    let handover = ask(&mut silent, 1);
    assert_eq!(
        (handover.lost, handover.gained),
        (vec!["a.test".to_owned()], vec![])
    );
}

#[test]
fn the_counts_follow_a_record_that_is_replaced() {
    let Some(schema) = Schema::new() else { return };
    let mut store = schema.open();
    for (outcome, pages) in [
        (Outcome::Page, 1),
        (Outcome::NoIndex, 1),
        (Outcome::HttpError, 0),
    ] {
        let mut record = page("http://a.test/", "");
        record.outcome = outcome;
        store.commit(batch(vec![record], &[])).unwrap();
        assert_eq!(ask(&mut store, 0).pages, pages);
    }
}

#[test]
fn absent_newer_and_foreign_crawls_are_refused() {
    let Some(schema) = Schema::new() else { return };
    let read = || PostgresStore::open_read_only(&schema.url());
    assert!(matches!(read(), Err(Error::NoCrawl(_))));
    schema
        .run("CREATE SCHEMA evoforage; CREATE TABLE evoforage.notes (text text)")
        .unwrap();
    assert!(matches!(
        PostgresStore::open(&schema.url()),
        Err(Error::Store { .. })
    ));
    schema.run("DROP TABLE evoforage.notes").unwrap();
    schema.open();
    assert!(read().unwrap().commit(home(0, None)).is_err());
    schema
        .run("UPDATE evoforage.crawl SET evoforage_version = 3")
        .unwrap();
    assert!(matches!(read(), Err(Error::NewerFormat { found: 3, .. })));
}

#[tokio::test]
async fn it_may_be_used_within_a_runtime() {
    let Some(schema) = Schema::new() else { return };
    let crawler = mock(Reply::leaf).store(schema.open()).build().unwrap();
    let summary = crawler.start().unwrap().finish().await.unwrap();
    assert_eq!(summary.progress().pages, 1);
    std::thread::spawn(|| drop(schema)).join().unwrap();
}

#[test]
fn a_server_that_hangs_up_or_keeps_silent_is_named_without_the_password() {
    let hangs_up = listen(|_| async { None });
    let keeps_silent =
        listen(
            |mut stream| async move { stream.read_to_end(&mut Vec::new()).await.ok().map(drop) },
        );
    for address in [hangs_up, keeps_silent] {
        let error = PostgresStore::open(&format!(
            "postgres://kim:hush@{address}/web?connect_timeout=1"
        ))
        .unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("cannot use the crawl in postgres://{address}/web")
        );
        assert!(!format!("{error:?}").contains("hush"));
    }
}

#[test]
fn tls_is_used_and_verified_if_the_url_asks() {
    let Some(schema) = Schema::new() else { return };
    let mut address = url(&schema.url());
    let server = address.socket_addrs(|| Some(5432)).unwrap()[0];
    let (authority, acceptor) = certify("127.0.0.1", None);
    // Takes the server's part in TLS, so that the server needs no certificate.
    let front = listen(move |mut near| {
        let acceptor = acceptor.clone();
        async move {
            near.read_u64().await.ok()?;
            near.write_all(b"S").await.ok()?;
            let mut near = acceptor.accept(near).await.ok()?;
            let mut far = tokio::net::TcpStream::connect(server).await.ok()?;
            tokio::io::copy_bidirectional(&mut near, &mut far)
                .await
                .ok()
                .map(drop)
        }
    });
    address.set_host(Some("127.0.0.1")).unwrap();
    address.set_port(Some(front.port())).unwrap();
    let roots = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&roots, authority).unwrap();

    let trusting = format!(
        "{address}&sslmode=verify-full&sslrootcert={}",
        roots.path().display()
    );
    assert_eq!(
        PostgresStore::open(&trusting).unwrap().workers().unwrap(),
        0
    );
    let error = PostgresStore::open(&format!("{address}&sslmode=require")).unwrap_err();
    assert!(format!("{error:?}").contains("certificate"), "{error:?}");
}

#[test]
fn a_crawl_of_the_first_format_opens_and_resumes() {
    let Some(schema) = Schema::new() else { return };
    let dump = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../fixtures/formats/crawl-postgres-v1.sql"
    );
    schema.run(&std::fs::read_to_string(dump).unwrap()).unwrap();
    let mut store = PostgresStore::open_read_only(&schema.url()).unwrap();
    assert_eq!(
        Status::read(&mut store).unwrap().ending,
        Some(Ending::PageLimit)
    );
    let home = store
        .record("http://site.localhost/", Detail::Full)
        .unwrap()
        .unwrap();
    assert!(!home.visit.links.is_empty() && home.parse().is_some());

    let resumed = mock(Reply::leaf)
        .seeds([url(&home.url)])
        .store(schema.open());
    resumed.max_pages(6).build().unwrap().run().unwrap();
    assert_eq!(records(&mut store).len(), 6);

    let refreshed = mock(|_| Reply::status(410))
        .refresh(true)
        .store(schema.open());
    refreshed.max_pages(6).build().unwrap().run().unwrap();
    let previous = schema.open().previous(&home.url, Detail::Full).unwrap();
    assert_eq!(previous.unwrap().visit.body, home.visit.body);
}

#[test]
fn a_crawl_of_the_second_format_opens_with_its_changes() {
    let Some(schema) = Schema::new() else { return };
    let dump = crate::stores::sample("crawl-postgres-v2.sql");
    schema.run(&std::fs::read_to_string(dump).unwrap()).unwrap();
    crate::stores::is_the_second_sample(&mut schema.open());
}

#[test]
fn a_server_that_stops_answering_is_given_up_at_the_limit_or_when_cancelled() {
    let Some(schema) = Schema::new() else { return };
    let mut address = url(&schema.url());
    let server = address.socket_addrs(|| Some(5432)).unwrap()[0];
    let is_stalled = Arc::new(AtomicBool::new(false));
    let stalled = Arc::clone(&is_stalled);
    let front = listen(move |near| {
        let stalled = Arc::clone(&stalled);
        async move {
            let (mut from_near, mut to_near) = near.into_split();
            let (mut from_far, mut to_far) = tokio::net::TcpStream::connect(server)
                .await
                .ok()?
                .into_split();
            tokio::spawn(async move { tokio::io::copy(&mut from_far, &mut to_near).await });
            let mut bytes = [0; 4096];
            loop {
                let length = from_near
                    .read(&mut bytes)
                    .await
                    .ok()
                    .filter(|&length| length > 0)?;
                if !stalled.load(Ordering::SeqCst) {
                    to_far.write_all(&bytes[..length]).await.ok()?;
                }
            }
        }
    });
    address.set_host(Some("127.0.0.1")).unwrap();
    address.set_port(Some(front.port())).unwrap();
    let [mut hasty, mut patient] = [3, 3600].map(|seconds| {
        PostgresStore::open(&format!("{address}&answer_timeout={seconds}")).unwrap()
    });
    patient.set_cancel_flag(Arc::new(true.into()));
    is_stalled.store(true, Ordering::SeqCst);
    for (store, cause) in [
        (&mut hasty, "no answer within 3 s"),
        (&mut patient, "interrupted"),
    ] {
        let error = store.note("any").unwrap_err();
        assert!(format!("{error:?}").contains(cause), "{error:?}");
        assert!(store.commit(Batch::default()).is_err());
    }
}

#[test]
fn a_self_signed_server_is_reached_with_its_certificate_or_under_prefer() {
    // As PostgreSQL's manual makes one: an authority's, with its host as its common name.
    let (mut own, key) = (
        rcgen::CertificateParams::default(),
        rcgen::KeyPair::generate().unwrap(),
    );
    own.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    own.distinguished_name
        .push(rcgen::DnType::CommonName, "db.test");
    let certificate = own.self_signed(&key).unwrap();
    let roots = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&roots, certificate.pem()).unwrap();
    let (acceptor, handshakes) = (
        acceptor(certificate, key, None),
        Arc::new(AtomicU32::new(0)),
    );
    let counted = Arc::clone(&handshakes);
    let server = listen(move |mut stream| {
        let (acceptor, counted) = (acceptor.clone(), Arc::clone(&counted));
        async move {
            stream
                .read_u64()
                .await
                .ok()
                .filter(|&request| request == 0x8_04d2_162f)?;
            stream.write_all(b"S").await.ok()?;
            let mut secure = acceptor.accept(stream).await.ok()?;
            secure.read_u8().await.ok()?;
            counted.fetch_add(1, Ordering::SeqCst);
            None
        }
    });
    let roots = roots.path().display();
    for (host, options, is_accepted) in [
        (
            "db.test",
            format!("sslmode=verify-full&sslrootcert={roots}"),
            true,
        ),
        (
            "other.test",
            format!("sslmode=verify-full&sslrootcert={roots}"),
            false,
        ),
        (
            "other.test",
            format!("sslmode=verify-ca&sslrootcert={roots}"),
            true,
        ),
        ("db.test", "sslmode=prefer".to_owned(), true),
        ("db.test", "sslmode=allow".to_owned(), true),
        ("db.test", "sslmode=require".to_owned(), false),
    ] {
        let address = format!(
            "postgres://kim@{host}:{}/web?hostaddr=127.0.0.1&{options}",
            server.port()
        );
        assert!(PostgresStore::open(&address).is_err());
        assert_eq!(
            handshakes.swap(0, Ordering::SeqCst),
            u32::from(is_accepted),
            "{address}"
        );
    }
}
