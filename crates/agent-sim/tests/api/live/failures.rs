//! Crawls whose agent is set up wrongly, dies or lies.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use agent_sim::Error;
use agent_sim::live::{Agent, RemoteVisitor, RemoteVisitorBuilder};
use serde_json::json;

use super::support::*;

/// Greets as an agent for the site does, and leaves the batches to a closure.
fn impostor(site: &Server, answer: impl Fn() -> String + Send + Sync + 'static) -> Server {
    let hello =
        json!({ "protocol": "evoforage-agent", "versions": [1], "site": site.site().as_str() })
            .to_string();
    Server::start(move |seen| {
        if seen.path == "/" {
            response(200, "", &hello)
        } else {
            answer()
        }
    })
}

/// Crawls the garden whole, and gives the warnings and the count of pages fetched directly.
fn survives(server: &Server, visitor: RemoteVisitorBuilder) -> (Vec<String>, u64) {
    let warnings = Arc::<Mutex<Vec<String>>>::default();
    let kept = Arc::clone(&warnings);
    let visitor = visitor
        .on_failure(move |_, cause| kept.lock().unwrap().push(cause.to_owned()))
        .connect()
        .unwrap();
    let found = records(crawler(server, visitor.clone()));
    assert_eq!(
        (
            found.values().filter(|record| record.is_page()).count(),
            relevant(&found)
        ),
        (GARDEN_PAGES, 10)
    );
    (warnings.lock().unwrap().clone(), visitor.usage()[0].fetched)
}

#[test]
fn a_wrong_token_site_or_protocol_stops_the_crawl_before_it_starts() {
    let (server, other) = (Server::of(&garden()), Server::of(&garden()));
    let agent = agent_for(&server).start().unwrap();
    let wrong_token = RemoteVisitor::builder(local()).agent(
        server.site(),
        agent.url().clone(),
        "guess".parse().unwrap(),
    );
    assert!(matches!(
        wrong_token.connect(),
        Err(Error::WrongToken { .. })
    ));
    assert!(matches!(
        through(agent.url(), &other).connect(),
        Err(Error::WrongSite { .. })
    ));

    let newer = Server::start(|_| {
        response(
            200,
            "",
            r#"{"protocol": "evoforage-agent", "versions": [2]}"#,
        )
    });
    let refusal = |agent: &Server| {
        through(&agent.url, &server)
            .connect()
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(&newer).contains("the agent speaks version 2, and this crawl version 1"));
    assert!(refusal(&other).contains("is not an evoforage agent"));
    assert!(server.log().is_empty());
}

#[test]
fn the_site_of_an_agent_that_is_down_is_fetched_directly() {
    let (server, hangs_up) = (Server::of(&garden()), Server::start(|_| String::new()));
    let (warnings, fetched) = survives(&server, through(&hangs_up.url, &server));
    assert_eq!((warnings.len(), fetched), (1, 111));
}

#[test]
fn an_agent_that_dies_within_a_batch_loses_nothing() {
    let (pages, running) = (garden(), Arc::<Mutex<Option<Agent>>>::default());
    let victim = Arc::clone(&running);
    let server = Server::start(move |seen| {
        if seen.path == "/plant55.html" {
            drop(victim.lock().unwrap().take());
        }
        pages
            .lock()
            .unwrap()
            .get(&seen.path)
            .map_or(response(404, "", ""), |html| response(200, "", html))
    });
    let url = running
        .lock()
        .unwrap()
        .insert(agent_for(&server).start().unwrap())
        .url()
        .clone();
    let (warnings, fetched) = survives(&server, through(&url, &server));
    assert!(
        warnings.len() == 1 && (1..=100).contains(&fetched),
        "{fetched} {warnings:?}"
    );
}

#[test]
fn an_agent_that_talks_nonsense_or_hangs_is_dropped_and_its_words_hold_no_token() {
    let server = Server::of(&garden());
    let echo = json!({ "error": "broken", "message": format!("you sent {SECRET}") }).to_string();
    for (answer, warning) in [
        (response(200, "", "<html>"), "its reply is malformed"),
        (response(200, "", "{\"reports\": []}\n"), "none of the URLs"),
        (
            response(200, "", "{\"reports\": [{}, {}]}\n"),
            "2 reports for 1 URLs",
        ),
        (response(500, "", &echo), "you sent [token]"),
    ] {
        let agent = impostor(&server, move || answer.clone());
        // On a loaded machine an empty reply can be late enough to pass for a wait, and is asked again.
        let (warnings, fetched) = survives(&server, through(&agent.url, &server));
        assert!(
            fetched == 111 && warnings[0].contains(warning),
            "{warnings:?}"
        );
    }
    let agent = impostor(&server, || {
        std::thread::sleep(Duration::from_secs(30));
        String::new()
    });
    let (warnings, _) = survives(
        &server,
        through(&agent.url, &server).timeout(Duration::from_millis(300)),
    );
    assert!(warnings[0].contains("time limit"), "{warnings:?}");
}

#[test]
fn an_agent_that_comes_back_is_used_again() {
    let server = Server::of(&garden());
    let first = agent_for(&server).start().unwrap();
    let (url, address) = (
        first.url().clone(),
        first.url().socket_addrs(|| None).unwrap()[0],
    );
    let (second, running) = (
        Mutex::new(Some(agent_for(&server).listen(address))),
        Mutex::new(None),
    );
    let restart = move |_: &_, _: &str| {
        *running.lock().unwrap() = second
            .lock()
            .unwrap()
            .take()
            .map(|agent| agent.start().unwrap())
    };
    let visitor = through(&url, &server)
        .retry_after(Duration::ZERO)
        .on_failure(restart)
        .connect()
        .unwrap();
    drop(first);
    assert_eq!(relevant(&records(crawler(&server, visitor.clone()))), 10);
    assert_eq!(visitor.usage()[0].computed, 111);
}

#[test]
fn what_an_agent_says_cannot_lead_the_crawl_out_of_scope() {
    let (server, other) = (Server::of(&garden()), Server::of(&garden()));
    let links = json!([{ "url": other.at("/"), "weight": 1e30 }, { "url": "file:///pages/a.html" }, { "url": server.at("next#part") }]);
    let forged = json!({ "fields": { "name": ["forged"] }, "records": [] });
    let replies = Mutex::new(vec![
        json!({ "status": 302, "headers": [["location", other.at("moved")]] }),
        json!({ "status": 200, "is_page": true, "links": links, "canonical": other.at("own"), "network": "private", "extraction": forged }),
        json!({ "status": 404 }),
    ]);
    let agent = impostor(&server, move || {
        response(
            200,
            "",
            &format!(
                "{}\n",
                json!({ "reports": [replies.lock().unwrap().pop()] })
            ),
        )
    });
    let found = records(crawler(
        &server,
        through(&agent.url, &server).connect().unwrap(),
    ));
    assert_eq!(
        found.keys().collect::<Vec<_>>(),
        [&server.at("/"), &server.at("next")]
    );
    let home = &found[server.url.as_str()].visit;
    assert!(home.extraction.fields.is_empty() && home.links.iter().all(|link| link.weight <= 1.0));
    assert_eq!(home.network, focused_crawler::fetch::Network::Loopback);
    assert!(other.log().is_empty());
}
