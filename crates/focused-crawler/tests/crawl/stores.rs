//! One suite for every store.

use std::ops::ControlFlow;

use focused_crawler::status::Status;
use focused_crawler::store::{
    Batch, Detail, Discovery, MemoryStore, Outcome, Provenance, Skip, Source, Trap,
};
use focused_crawler::visit::{Link, Visit};
use focused_crawler::{Ending, Record, Store};

use crate::server::Reply;
use crate::support::{mock, records, url};

type Case = fn(&dyn Fn() -> Box<dyn Store>);

/// `open` gives one and the same crawl each time; every case starts from a new `place`.
fn suite<P, S: Store + 'static>(place: impl Fn() -> P, open: impl Fn(&P) -> S) {
    let cases: [Case; 7] = [
        nul_bytes_and_very_long_urls_are_kept,
        long_scans_keep_the_order_of_arrival,
        rows_come_back_as_they_went_in,
        later_commits_replace_earlier_ones,
        scans_stop_when_told,
        a_crawl_resumes,
        crate::refresh::changes_are_listed_with_the_previous_versions,
    ];
    for case in cases {
        let place = place();
        case(&|| Box::new(open(&place)));
    }
}

#[test]
fn memory() {
    suite(MemoryStore::new, MemoryStore::clone);
}

#[cfg(feature = "postgres")]
#[test]
fn postgres() {
    use crate::postgres::Schema;

    if Schema::new().is_some() {
        suite(|| Schema::new().unwrap(), Schema::open);
    }
}

pub fn page(address: &str, title: &str) -> Record {
    let mut visit = Visit::default();
    (visit.status, visit.title, visit.body) =
        (200, title.to_owned(), Some(vec![0, 159, 255].into()));
    visit.links.push(Link::new(url("http://a.test/next")));
    Record::new(address, Outcome::Page, visit)
}

pub fn batch(records: Vec<Record>, notes: &[(&str, &str)]) -> Batch {
    let mut batch = Batch::default();
    batch.discoveries = records
        .iter()
        .map(|record| Discovery::new(&record.url, Source::Link))
        .collect();
    batch.records = records;
    batch.notes = notes
        .iter()
        .map(|&(key, value)| (key.to_owned(), value.to_owned()))
        .collect();
    batch
}

fn rows_come_back_as_they_went_in(open: &dyn Fn() -> Box<dyn Store>) {
    let mut given = batch(
        vec![page("http://a.test/", "it's \0 é")],
        &[("a%/1", "x"), ("ab/1", "y"), ("a%/0", "z")],
    );
    given.discoveries[0].skip = Some(Skip::Trap(Trap::Chain));
    given.discoveries[0].provenance = Some(Provenance::new("http://a.test/search", "moss"));
    open().commit(given.clone()).unwrap();

    let mut store = open();
    assert_eq!(
        format!("{:?}", records(&mut store)),
        format!("{:?}", given.records)
    );
    let mut found = Vec::new();
    let mut keep = |discovery| {
        found.push(discovery);
        ControlFlow::Continue(())
    };
    store.discoveries(&mut keep).unwrap();
    assert_eq!(found, given.discoveries);
    assert_eq!(
        store.notes("a%").unwrap(),
        [("a%/0".into(), "z".into()), ("a%/1".into(), "x".into())]
    );
    assert_eq!(store.note("a%").unwrap(), None);
    for (detail, links, has_body) in [
        (Detail::Summary, 0, false),
        (Detail::Links, 1, false),
        (Detail::Full, 1, true),
    ] {
        let visit = store
            .record("http://a.test/", detail)
            .unwrap()
            .unwrap()
            .visit;
        assert_eq!((visit.links.len(), visit.body.is_some()), (links, has_body));
    }
    assert!(
        store
            .record("http://a.test/other", Detail::Full)
            .unwrap()
            .is_none()
    );
}

fn nul_bytes_and_very_long_urls_are_kept(open: &dyn Fn() -> Box<dyn Store>) {
    // Digits that hardly compress, as an index would otherwise shrink them to fit.
    let noise: String = (1..3000_u64)
        .map(|n| n.wrapping_mul(0x9e37_79b9_7f4a_7c15).to_string())
        .collect();
    let address = format!("http://{noise}.test/{noise}");
    let key = format!("\0{noise}");
    let mut store = open();
    store
        .commit(batch(vec![page(&address, "\0")], &[(&key, "a\0b")]))
        .unwrap();
    let record = store.record(&address, Detail::Full).unwrap().unwrap();
    assert_eq!((record.url, &*record.visit.title), (address, "\0"));
    assert_eq!(store.note(&key).unwrap().as_deref(), Some("a\0b"));
    assert_eq!(store.notes("\0").unwrap(), [(key, "a\0b".to_owned())]);
}

fn long_scans_keep_the_order_of_arrival(open: &dyn Fn() -> Box<dyn Store>) {
    let addresses = Vec::from_iter((0..150).map(|n| format!("http://a.test/{n}")));
    let mut store = open();
    for chunk in addresses.chunks(100) {
        let pages = chunk.iter().map(|address| page(address, ""));
        store.commit(batch(pages.collect(), &[])).unwrap();
    }
    let found = records(&mut store).into_iter().map(|record| record.url);
    assert_eq!(Vec::from_iter(found), addresses);
}

fn later_commits_replace_earlier_ones(open: &dyn Fn() -> Box<dyn Store>) {
    let mut store = open();
    store
        .commit(batch(
            vec![
                page("http://b.test/", "old"),
                page("http://a.test/", "other"),
            ],
            &[("key", "old")],
        ))
        .unwrap();
    store
        .commit(batch(
            vec![
                page("http://b.test/", "newer"),
                page("http://b.test/", "newest"),
            ],
            &[("key", "new")],
        ))
        .unwrap();
    let titles: Vec<_> = records(&mut store)
        .into_iter()
        .map(|record| record.visit.title)
        .collect();
    assert_eq!(titles, ["newest", "other"]);
    assert_eq!(store.note("key").unwrap().as_deref(), Some("new"));
}

fn scans_stop_when_told(open: &dyn Fn() -> Box<dyn Store>) {
    let (mut store, mut calls) = (open(), 0);
    store
        .commit(batch(
            vec![page("http://a.test/", ""), page("http://b.test/", "")],
            &[],
        ))
        .unwrap();
    let mut stop = || {
        calls += 1;
        ControlFlow::Break(())
    };
    store.records(Detail::Summary, &mut |_| stop()).unwrap();
    store.discoveries(&mut |_| stop()).unwrap();
    assert_eq!(calls, 2);
}

fn a_crawl_resumes(open: &dyn Fn() -> Box<dyn Store>) {
    let site = |path: &str| match path {
        "/gone" => Reply::status(404),
        _ => Reply::page(path, ["/a", "/b", "/c", "/gone", "http://other.test/"]),
    };
    mock(site)
        .store(open())
        .max_pages(2)
        .build()
        .unwrap()
        .run()
        .unwrap();
    let status = Status::read(&mut open()).unwrap();
    assert_eq!(
        (status.ending, status.hosts["mock.test"].queued),
        (Some(Ending::PageLimit), 3)
    );

    let summary = mock(site).store(open()).build().unwrap().run().unwrap();
    assert_eq!(
        (summary.progress().pages, summary.progress().requests),
        (4, 1 + 3)
    );
    let status = Status::read(&mut open()).unwrap();
    assert_eq!(
        (status.hosts.len(), status.hosts["mock.test"].pages),
        (1, 4)
    );
    assert_eq!(
        (status.skipped, status.errors),
        (
            vec![(Skip::OutOfScope, 1)],
            vec![("HTTP status 404".to_owned(), 1)]
        )
    );
}

#[cfg(any(feature = "postgres", feature = "sqlite"))]
pub fn sample(name: &str) -> std::path::PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../fixtures/formats", name]
        .iter()
        .collect()
}

#[cfg(any(feature = "postgres", feature = "sqlite"))]
pub fn is_the_second_sample(store: &mut dyn Store) {
    use focused_crawler::store::ChangeKind::{Added, Changed, Removed};

    let wanted = [
        ("/", Changed),
        ("/ferns.html", Removed),
        ("/lichens.html", Added),
    ];
    assert_eq!(
        crate::refresh::changed(store),
        wanted.map(|(path, kind)| (path.to_owned(), kind))
    );
    let gone = store
        .previous("http://site.localhost/ferns.html", Detail::Full)
        .unwrap()
        .unwrap();
    assert_eq!(gone.parse().unwrap().title(), "Ferns");
    assert_eq!(
        gone.visit.extraction.typed_records[0]["tags"],
        serde_json::json!(["green", "tall"])
    );
}

#[cfg(feature = "sqlite")]
mod sqlite {
    use focused_crawler::store::{Detail, SqliteStore};
    use focused_crawler::{Error, Store};

    use crate::server::Reply;
    use crate::support::{mock, records};

    fn copy_of(sample: &str) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        std::fs::copy(
            super::sample(sample).join("crawl.sqlite"),
            folder.path().join("crawl.sqlite"),
        )
        .unwrap();
        folder
    }

    #[test]
    fn the_first_format_is_read_as_it_is_and_migrated_for_a_crawl() {
        let (folder, home) = (copy_of("crawl-v1"), "http://site.localhost/");
        let mut reader = SqliteStore::open_read_only(&folder).unwrap();
        let (before, old) = (
            records(&mut reader),
            reader.record(home, Detail::Full).unwrap().unwrap(),
        );
        assert!(reader.previous(home, Detail::Full).unwrap().is_none());
        drop(reader);
        let mut store = SqliteStore::open(&folder).unwrap();
        assert_eq!(format!("{:?}", records(&mut store)), format!("{before:?}"));
        mock(|_| Reply::status(410))
            .refresh(true)
            .store(store)
            .build()
            .unwrap()
            .run()
            .unwrap();
        let previous = SqliteStore::open_read_only(&folder)
            .unwrap()
            .previous(home, Detail::Full);
        assert_eq!(previous.unwrap().unwrap().visit.body, old.visit.body);
    }

    #[test]
    fn the_second_format_opens_with_its_changes() {
        let folder = copy_of("crawl-v2");
        super::is_the_second_sample(&mut SqliteStore::open(&folder).unwrap());
    }

    /// Not even root can write where a link leads nowhere.
    #[cfg(unix)]
    #[test]
    fn a_crawl_is_read_where_no_file_can_be_made_beside_it() {
        let folder = tempfile::tempdir().unwrap();
        let mut writer = SqliteStore::open(&folder).unwrap();
        writer
            .commit(super::batch(vec![super::page("http://a.test/", "A")], &[]))
            .unwrap();
        let killed = tempfile::tempdir().unwrap();
        for name in ["crawl.sqlite", "crawl.sqlite-wal"] {
            std::fs::copy(folder.path().join(name), killed.path().join(name)).unwrap();
        }
        drop(writer);
        for place in [&folder, &killed] {
            std::os::unix::fs::symlink("absent/file", place.path().join("crawl.sqlite-shm"))
                .unwrap();
            assert_eq!(
                records(&mut SqliteStore::open_read_only(place).unwrap()).len(),
                1
            );
        }
    }

    #[test]
    fn suite() {
        super::suite(
            || tempfile::tempdir().unwrap(),
            |folder| SqliteStore::open(folder).unwrap(),
        );
    }

    #[test]
    fn one_crawl_at_a_time_but_any_number_of_readers() {
        let folder = tempfile::tempdir().unwrap();
        assert!(matches!(
            SqliteStore::open_read_only(&folder),
            Err(Error::NoCrawl(_))
        ));
        let first = SqliteStore::open(&folder).unwrap();
        assert!(matches!(SqliteStore::open(&folder), Err(Error::Busy(_))));
        assert!(SqliteStore::open_read_only(&folder).is_ok() && SqliteStore::is_busy(&folder));
        drop(first);
        assert!(SqliteStore::open(&folder).is_ok());
    }

    #[test]
    fn newer_and_foreign_files_are_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("crawl.sqlite");
        drop(SqliteStore::open(&folder).unwrap());
        rusqlite::Connection::open(&file)
            .unwrap()
            .execute_batch("PRAGMA user_version = 3")
            .unwrap();
        assert!(matches!(
            SqliteStore::open(&folder),
            Err(Error::NewerFormat { found: 3, .. })
        ));
        std::fs::write(&file, "someone's notes").unwrap();
        assert!(matches!(
            SqliteStore::open(&folder),
            Err(Error::Store { .. })
        ));
        assert_eq!(std::fs::read_to_string(&file).unwrap(), "someone's notes");
    }
}
