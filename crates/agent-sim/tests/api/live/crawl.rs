//! Crawls through a working agent.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use agent_sim::live::{Activity, RemoteVisitor};
use agent_sim::sites::Replay;
use agent_sim::{Fleet, LinksOf, Simulation, Topic, UniformNetwork, Way};
use focused_crawler::store::{Batch, MemoryStore};
use focused_crawler::visit::Extraction;
use focused_crawler::{Record, Store};
use page_features::Page;

use super::support::*;

fn store_of(records: impl IntoIterator<Item = Record>) -> MemoryStore {
    let (mut store, mut batch) = (MemoryStore::new(), Batch::default());
    batch.records.extend(records);
    store.commit(batch).unwrap();
    store
}

#[test]
fn the_same_pages_come_for_a_fifth_of_the_bytes_as_the_simulator_predicts() {
    let (server, topics) = (Server::of(&garden()), Arc::new(Mutex::new(0)));
    let direct = records(crawler(&server, local().relevance(moss())));
    let counted = Arc::clone(&topics);
    let count = move |activity: &Activity| {
        *counted.lock().unwrap() += u32::from(matches!(activity, Activity::Topic { .. }))
    };
    let agent = agent_for(&server).on_activity(count).start().unwrap();
    let visitor = through(agent.url(), &server).connect().unwrap();
    let remote = records(crawler(&server, visitor.clone()));

    assert_eq!(
        (remote.len(), relevant(&remote), *topics.lock().unwrap()),
        (GARDEN_PAGES, 10, 1)
    );
    for (near, far) in direct.values().zip(remote.values()) {
        let facts = |record: &Record| {
            (
                record.url.clone(),
                record.visit.title.clone(),
                record.visit.verdict,
                record.visit.links.len(),
            )
        };
        assert_eq!(facts(near), facts(far));
        assert_eq!(
            far.visit.body,
            near.visit.body.clone().filter(|_| near.is_relevant())
        );
    }
    let usage = &visitor.usage()[0];
    assert!(
        usage.received.get() * 5 < direct.values().map(|record| record.visit.wire_bytes).sum(),
        "{usage:?}"
    );

    let mut replay = Replay::builder().seeds([server.url.clone()]);
    assert!(
        replay
            .add_crawl(&mut store_of(remote.into_values()))
            .unwrap_err()
            .to_string()
            .contains("without agents")
    );
    replay
        .add_crawl(&mut store_of(direct.into_values()))
        .unwrap();
    let simulation = Simulation::new().fleet(Fleet::new().knowledge(moss().size()));
    let predicted = simulation
        .run(
            Way::Agents,
            &replay.build().unwrap(),
            &UniformNetwork::new(),
        )
        .unwrap()
        .received();
    assert!(
        predicted.get().abs_diff(usage.received.get()) * 100 < usage.received.get() * 15,
        "{predicted} against {usage:?}"
    );
}

#[test]
fn a_repeated_crawl_recomputes_only_what_changed_even_after_a_restart() {
    let (pages, index) = (garden(), tempfile::tempdir().unwrap());
    let server = Server::of(&pages);
    let start = || agent_for(&server).index(index.path()).start().unwrap();
    let crawl = |agent: &agent_sim::live::Agent, topic: Topic| {
        let visitor = through(agent.url(), &server)
            .topic(topic)
            .connect()
            .unwrap();
        let found = records(crawler(&server, visitor.clone()));
        assert!(
            found
                .values()
                .all(|record| record.is_relevant() == record.visit.body.is_some())
        );
        (
            visitor.usage()[0].computed,
            visitor.usage()[0].reused,
            relevant(&found),
        )
    };
    let agent = start();
    assert_eq!(crawl(&agent, moss()), (111, 0, 10));
    pages.lock().unwrap().insert(
        "/plant33.html".into(),
        "<title>Moss</title>Moss has taken over.".into(),
    );
    assert_eq!(crawl(&agent, moss()), (1, 110, 11));
    assert_eq!(
        crawl(&agent, Topic::keywords(["rose"]).unwrap()),
        (111, 0, 89)
    );
    drop(agent);
    assert_eq!(crawl(&start(), moss()), (0, 111, 11));
}

#[test]
fn an_unchanged_page_is_not_downloaded_again() {
    let server = Server::start(|seen| match seen.head.contains("if-none-match: \"1\"") {
        true => response(304, "", ""),
        false => response(200, "ETag: \"1\"\r\n", "<title>Roses</title>"),
    });
    let agent = agent_for(&server).start().unwrap();
    for _ in 0..2 {
        let found = records(crawler(
            &server,
            through(agent.url(), &server).connect().unwrap(),
        ));
        assert_eq!(found[server.url.as_str()].visit.title, "Roses");
    }
    assert!(server.log().last().unwrap().head.contains("if-none-match"));
}

#[test]
fn pages_that_come_home_meet_the_extractor() {
    let server = Server::of(&garden());
    let agent = agent_for(&server).start().unwrap();
    let title = |page: &Page| {
        let mut extraction = Extraction::default();
        extraction
            .fields
            .insert("title".into(), vec![page.title().into()]);
        extraction
    };
    let visitor = RemoteVisitor::builder(local().extractor(title))
        .topic(moss())
        .agent(server.site(), agent.url().clone(), token());
    let found = records(crawler(&server, visitor.connect().unwrap()));
    assert_eq!(
        found[&server.at("plant40.html")].visit.extraction.fields["title"],
        ["Moss 4"]
    );
}

#[test]
fn the_classic_method_follows_only_relevant_pages_with_an_agent_or_without() {
    let pages = garden();
    pages
        .lock()
        .unwrap()
        .get_mut("/")
        .unwrap()
        .insert_str(0, "<title>Moss</title><h1>Moss</h1>");
    let server = Server::of(&pages);
    let agent = agent_for(&server).start().unwrap();
    for visitor in [
        through(agent.url(), &server),
        RemoteVisitor::builder(local()).topic(moss()),
    ] {
        let found = records(crawler(
            &server,
            visitor.links_of(LinksOf::RelevantPages).connect().unwrap(),
        ));
        assert_eq!(found.len(), 11);
    }
}

#[test]
fn the_agent_keeps_the_crawls_delay() {
    let (server, delay) = (Server::of(&garden()), Duration::from_millis(60));
    let agent = agent_for(&server).start().unwrap();
    records(
        crawler(
            &server,
            through(agent.url(), &server)
                .delay(delay)
                .connect()
                .unwrap(),
        )
        .max_pages(5),
    );
    let log = server.log();
    assert!(
        log.len() == 6 && log.windows(2).all(|pair| pair[1].at - pair[0].at >= delay),
        "{log:?}"
    );
}
