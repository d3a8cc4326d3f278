//! What a refresh may do to stored pages, and what it says of it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use focused_crawler::store::{
    ChangeKind, Detail, MemoryStore, Outcome, changes, refresh_count, revert,
};
use focused_crawler::{Store, WarningKind};

use crate::server::{Reply, Server};
use crate::support::{Crawled, crawl, mock, quick, records, resume, url};

type Site = fn(&str) -> Reply;

const SIGN_IN: &str =
    "<title>Welcome</title><form><input name=user><input type=password name=word></form>";

fn shop(path: &str) -> Reply {
    match path {
        "/" => Reply::page(path, (0..12).map(|number| format!("/p{number}"))),
        _ => Reply::html(format!(
            "<title>Item {0}</title><p>Item {0} costs 5 pounds",
            &path[2..]
        )),
    }
}

fn bodies(store: &MemoryStore) -> Vec<(String, Vec<u8>)> {
    let pages = records(&mut store.clone())
        .into_iter()
        .filter(|record| record.is_page());
    pages
        .map(|page| (page.url, page.visit.body.unwrap().into()))
        .collect()
}

fn refreshed(site: impl Fn(&str) -> Reply + Send + Sync + 'static) -> Crawled {
    resume(mock(site).refresh(true), &crawl(mock(shop)).store)
}

pub fn changed(store: &mut dyn Store) -> Vec<(String, ChangeKind)> {
    let changes = changes(store).unwrap().into_iter();
    changes
        .map(|change| (url(&change.url).path().to_owned(), change.kind))
        .collect()
}

#[test]
fn nothing_but_a_404_or_410_costs_a_stored_page() {
    static REQUEST: AtomicUsize = AtomicUsize::new(0);
    let sites: [(&str, Site); 14] = [
        ("401", |_| Reply::status(401)),
        ("403", |_| Reply::status(403)),
        ("451", |_| Reply::status(451)),
        ("500", |_| Reply::status(500)),
        ("json", |_| Reply::of("application/json", "{}")),
        ("empty", |_| Reply::html("")),
        ("form in place", |path| {
            Reply::html(format!("{SIGN_IN}<input type=hidden value={path}>"))
        }),
        ("to /login", |path| match path.starts_with("/login") {
            true => Reply::leaf(path),
            false => Reply::redirect(format!("/login?next={path}")),
        }),
        ("to a form", |path| match path {
            "/gate" => Reply::html(SIGN_IN),
            _ => Reply::status(301).header("Location", "/gate"),
        }),
        ("to another host", |_| {
            Reply::redirect("http://id.other.test/")
        }),
        ("to a notice", |path| match path.starts_with("/down") {
            true => Reply::html("Back soon"),
            false => Reply::status(301).header("Location", &format!("/down?from={path}")),
        }),
        ("notice", |_| {
            Reply::html("<title>Down</title>Back in 5 minutes")
        }),
        ("hidden notice", |_| {
            Reply::html("<meta name=robots content=noindex>Back soon")
        }),
        ("dated notice", |path| {
            let number = REQUEST.fetch_add(1, Ordering::SeqCst);
            Reply::html(format!(
                "<title>Down</title>Back in 5 minutes. Request r{number} for http://mock.test{path}"
            ))
        }),
    ];
    for (name, site) in sites {
        for connections in [1, 4] {
            let first = crawl(mock(shop));
            let before = bodies(&first.store);
            let again = resume(
                mock(site).refresh(true).connections(connections),
                &first.store,
            );
            let after = bodies(&again.store);
            let lost = Vec::from_iter(
                before
                    .iter()
                    .filter(|page| !after.contains(page))
                    .map(|page| &page.0),
            );
            assert!(lost.is_empty(), "{name}: {lost:?}");
            let left = again
                .warnings()
                .into_iter()
                .filter(|&(kind, _, fails)| kind == WarningKind::NotRefreshed && fails);
            assert_eq!(left.map(|warning| warning.1).sum::<u64>(), 13, "{name}");
            assert!(
                changed(&mut again.store.clone())
                    .iter()
                    .all(|change| change.1 == ChangeKind::Added),
                "{name}"
            );
            assert!(
                after.len() <= 13 + usize::from(name == "to a notice"),
                "{name}"
            );

            let last = resume(mock(shop).refresh(true), &first.store);
            assert_eq!(
                (last.warnings(), bodies(&last.store)[..13].to_vec()),
                (vec![], before),
                "{name}"
            );
        }
    }
}

#[test]
fn a_redesign_and_new_prices_are_taken_in() {
    let sites: [fn(&str) -> String; 3] = [
        |number| format!("<title>Item {number}</title><p>Item {number} costs 6 pounds"),
        |number| format!("<title>Shop</title><h1>Article {number}</h1><b>Price:</b> 5"),
        |number| format!("<title>Item {number} | Shop</title><nav>Home, basket</nav>Sold out"),
    ];
    for page in sites {
        let again = refreshed(move |path| {
            if path == "/" {
                shop(path)
            } else {
                Reply::html(page(&path[2..]))
            }
        });
        assert_eq!(again.warnings(), []);
        let changes = changed(&mut again.store.clone());
        assert!(
            changes.len() == 12 && changes.iter().all(|change| change.1 == ChangeKind::Changed)
        );
    }
}

pub fn second_edition(path: &str) -> Reply {
    match path {
        "/p1" => Reply::page("Item 1", ["/new"]),
        "/p2" => Reply::status(404),
        "/p3" => Reply::status(301).header("Location", "/q3"),
        "/p4" => Reply::redirect("/q4"),
        "/new" => Reply::leaf(path),
        _ => shop(path),
    }
}

/// Runs on every kind of store.
pub fn changes_are_listed_with_the_previous_versions(open: &dyn Fn() -> Box<dyn Store>) {
    use ChangeKind::{Added, Changed, Removed};
    let run = |site: fn(&str) -> Reply, refresh| {
        mock(site)
            .refresh(refresh)
            .store(open())
            .build()
            .unwrap()
            .run()
            .unwrap()
    };
    run(shop, false);
    assert_eq!(changed(&mut open()), []);
    let summary = run(second_edition, true);
    assert_eq!(
        (summary.warnings(), summary.progress().pages),
        (&[][..], 13)
    );
    let mut store = open();
    let wanted = [
        ("/new", Added),
        ("/p1", Changed),
        ("/p2", Removed),
        ("/p3", Removed),
        ("/p4", Removed),
        ("/q3", Added),
        ("/q4", Added),
    ];
    assert_eq!(
        changed(&mut store),
        wanted.map(|(path, kind)| (path.to_owned(), kind))
    );
    let listed = changes(&mut store).unwrap();
    for change in &listed {
        let before = change.before(&mut store, Detail::Full).unwrap();
        let old = (change.kind != Added).then(|| shop(url(&change.url).path()).body);
        assert_eq!(before.map(|page| page.visit.body.unwrap().to_vec()), old);
        assert_eq!(
            change.after(&mut store, Detail::Summary).unwrap().is_some(),
            change.kind != Removed
        );
    }
    revert(&mut store, &listed[1..2]).unwrap();
    drop(store);

    run(second_edition, true);
    let mut store = open();
    assert_eq!(
        (changed(&mut store), refresh_count(&mut store).unwrap()),
        (vec![("/p1".to_owned(), Changed)], 2)
    );
    assert!(
        store
            .previous("http://mock.test/p2", Detail::Full)
            .unwrap()
            .is_some()
    );
}

#[test]
fn pages_that_are_titled_by_their_paths_may_all_change_alike() {
    let site = |word: &'static str| {
        move |path: &str| {
            Reply::html(format!(
                "<title>{path}</title>{path} is {word} <a href=/a></a><a href=/b></a><a href=/c></a>"
            ))
        }
    };
    let mut again = resume(
        mock(site("new")).refresh(true),
        &crawl(mock(site("old"))).store,
    );
    assert_eq!(
        (again.warnings(), changed(&mut again.store).len()),
        (vec![], 4)
    );
}

#[test]
fn one_failing_page_is_a_warning_and_no_failure() {
    let again = refreshed(|path| {
        if path == "/p3" {
            Reply::status(500)
        } else {
            shop(path)
        }
    });
    assert_eq!(
        (again.pages().len(), again.warnings()),
        (13, vec![(WarningKind::NotRefreshed, 1, false)])
    );
}

#[test]
fn answers_are_stored_as_they_are_on_request() {
    let site = |path: &str| {
        if path == "/" {
            shop(path)
        } else {
            Reply::redirect("/")
        }
    };
    assert_eq!(refreshed(site).pages().len(), 13);
    let mut again = resume(
        mock(site).refresh(true).trust_answers(true),
        &crawl(mock(shop)).store,
    );
    assert_eq!((again.pages().len(), again.warnings()), (1, vec![]));
    assert!(
        again
            .store
            .previous("http://mock.test/p1", Detail::Full)
            .unwrap()
            .is_some()
    );
}

#[test]
fn a_page_may_move_though_the_budget_is_spent() {
    let builder = |site: fn(&str) -> Reply| mock(site).max_pages(13);
    let moved = |path: &str| {
        if path == "/p3" {
            second_edition(path)
        } else {
            shop(path)
        }
    };
    let again = resume(builder(moved).refresh(true), &crawl(builder(shop)).store);
    assert_eq!((again.pages().len(), again.warnings()), (13, vec![]));
    assert!(again.record(&url("http://mock.test/q3")).is_page());
}

#[test]
fn a_copy_does_not_outlast_its_original() {
    let site = |is_first: bool| {
        move |path: &str| match path {
            "/" => Reply::page(path, if is_first { ["/a", "/b"] } else { ["/b", "/a"] }),
            "/a" if is_first => Reply::leaf("once a"),
            "/b" if !is_first => Reply::status(404),
            _ => Reply::leaf("the text"),
        }
    };
    let first = crawl(mock(site(true)));
    let again = resume(mock(site(false)).refresh(true).connections(1), &first.store);
    assert_eq!(
        again.record(&url("http://mock.test/a")).outcome,
        Outcome::Page
    );
}

#[test]
fn a_refresh_that_is_cut_short_counts_as_one_and_still_knows_a_notice() {
    let (first, flag) = (
        crawl(mock(shop)),
        Arc::new(std::sync::atomic::AtomicBool::new(false)),
    );
    let (before, cancel) = (bodies(&first.store), Arc::clone(&flag));
    std::thread::sleep(std::time::Duration::from_millis(2));
    let notice = |_: &str| Reply::html("Back soon");
    let slow_notice = move |path: &str| {
        cancel.store(true, Ordering::SeqCst);
        std::thread::sleep(std::time::Duration::from_millis(2));
        notice(path)
    };
    let mut cut = resume(
        mock(slow_notice).refresh(true).cancel_flag(flag),
        &first.store,
    );
    assert_eq!(changed(&mut cut.store).len(), 1);
    let mut last = resume(mock(notice).refresh(true), &first.store);
    assert_eq!(
        (bodies(&last.store), refresh_count(&mut last.store).unwrap()),
        (before, 1)
    );
}

#[test]
fn a_site_that_first_hands_out_a_guests_cookie_is_refreshed() {
    let edition = Arc::new(Mutex::new(shop as fn(&str) -> Reply));
    let current = Arc::clone(&edition);
    let server = Server::start(move |asked| match asked.path.as_str() {
        "/robots.txt" => Reply::status(404),
        "/auth/guest" => Reply::redirect("/").header("Set-Cookie", "guest=1; Path=/"),
        _ if asked.header("cookie").is_none() => Reply::redirect("/auth/guest"),
        path => current.lock().unwrap()(path),
    });
    let first = crawl(quick([server.url("/")]));
    *edition.lock().unwrap() = second_edition;
    let mut again = resume(quick([server.url("/")]).refresh(true), &first.store);
    assert_eq!(
        (again.warnings(), changed(&mut again.store).len()),
        (vec![], 7)
    );
}
