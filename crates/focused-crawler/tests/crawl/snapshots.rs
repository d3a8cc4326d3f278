//! A large crawl resumes from its snapshot as it would from its log.

use std::path::Path;
use std::sync::{Arc, Mutex};

use focused_crawler::policy::{Adaptive, Candidate, Observation, Rescore};
use focused_crawler::store::SqliteStore;
use focused_crawler::{CrawlerBuilder, LinkPolicy, Page, Progress, Scope, Verdict};

use crate::server::Reply;
use crate::support::{mock, records};

fn site(path: &str) -> Reply {
    let number: usize = path
        .trim_matches(|sign: char| !sign.is_ascii_digit())
        .parse()
        .unwrap_or(0);
    let link = |step| match number * 100 + step {
        child if step % 7 == 0 => format!("/people/{child}?z&utm_source=a"),
        child => format!("/news/{child}"),
    };
    match number % 50 {
        13 => Reply::status(404),
        17 | 18 => Reply::leaf("a copy"),
        _ => Reply::page(path, (1..=100).map(link)),
    }
}

/// Counts the visits that it is shown.
#[derive(Default)]
struct Counting(Adaptive, usize);

impl LinkPolicy for Counting {
    fn observe(&mut self, page: &Observation<'_>, _: &mut Rescore) {
        self.1 += 1;
        // Scoring the whole queue anew would take most of the test's time.
        self.0.observe(page, &mut Rescore::default());
    }

    fn priority(&self, link: Candidate) -> f32 {
        self.0.priority(link)
    }

    fn saved_format(&self) -> Option<String> {
        self.0.saved_format()
    }

    fn save(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
        self.0.save(out)
    }

    fn load(&mut self, saved: &mut dyn std::io::Read) -> std::io::Result<()> {
        self.0.load(saved)
    }
}

/// Returns the counts, and how many visits the policy was shown.
fn run(folder: &Path, change: impl Fn(CrawlerBuilder) -> CrawlerBuilder) -> (Progress, usize) {
    let policy = Arc::new(Mutex::new(Counting::default()));
    let judge = |page: &Page| Verdict::new(page.title().contains("people"), 0.5);
    let builder = mock(site)
        .relevance(judge)
        .policy(Arc::clone(&policy))
        .connections(1);
    let crawler = change(builder)
        .store(SqliteStore::open(folder).unwrap())
        .build();
    (
        crawler.unwrap().run().unwrap().progress(),
        policy.lock().unwrap().1,
    )
}

#[test]
fn a_snapshot_spares_the_log_and_changes_nothing() {
    let [with, without, damaged] = [(); 3].map(|()| tempfile::tempdir().unwrap());
    run(with.path(), |builder| builder.max_pages(120));
    let mut snapshot = std::fs::read(with.path().join("crawl.snapshot")).unwrap();
    for copy in [&without, &damaged] {
        std::fs::copy(
            with.path().join("crawl.sqlite"),
            copy.path().join("crawl.sqlite"),
        )
        .unwrap();
    }
    snapshot[1000] ^= 1;
    std::fs::write(damaged.path().join("crawl.snapshot"), snapshot).unwrap();

    let outcomes = [&with, &without, &damaged].map(|folder| {
        let (progress, shown) = run(folder.path(), |builder| builder.max_pages(140));
        let narrower = Scope::host().exclude("/news/").unwrap();
        let (narrowed, _) = run(folder.path(), |builder| {
            builder.max_pages(145).scope(narrower.clone())
        });
        let (widened, _) = run(folder.path(), |builder| {
            builder.max_pages(150).retry_failed(true)
        });
        let stored = records(&mut SqliteStore::open(folder).unwrap()).into_iter();
        let order =
            Vec::from_iter(stored.map(|record| (record.url, record.outcome, record.visit.title)));
        (shown, ([progress, narrowed, widened], order))
    });
    assert!(
        outcomes[0].0 + 80 < outcomes[1].0,
        "{} and {}",
        outcomes[0].0,
        outcomes[1].0
    );
    assert_eq!(outcomes[0].1, outcomes[1].1);
    assert_eq!(outcomes[1], outcomes[2]);
}
