//! The agent, spoken to by hand as the protocol's page describes.

use std::io::Write;
use std::sync::{Arc, Barrier, Mutex};
use std::time::Duration;

use agent_sim::Bytes;
use agent_sim::live::Agent;
use serde_json::json;

use super::support::*;

#[test]
fn it_listens_on_loopback_and_answers_only_to_its_token() {
    let (server, log) = (Server::of(&garden()), Arc::<Mutex<String>>::default());
    let kept = Arc::clone(&log);
    let agent = agent_for(&server)
        .on_activity(move |activity| kept.lock().unwrap().push_str(&format!("{activity:?}")))
        .start()
        .unwrap();
    assert_eq!(agent.url().host_str(), Some("127.0.0.1"));
    for shown in [
        "",
        "Authorization: Bearer correct-horse\r\n",
        "Authorization: Basic correct-horse-battery\r\n",
    ] {
        for line in ["GET /", "POST /v1/visits", "POST /v1/topics", "GET /other"] {
            let (status, answer) = ask(&agent, line, shown, b"");
            assert_eq!((status, &answer["error"]), (401, &json!("wrong_token")));
        }
    }
    let hello =
        json!({ "protocol": "evoforage-agent", "versions": [1], "site": server.site().as_str() });
    assert_eq!(ask(&agent, "GET /", &bearer(), b""), (200, hello));
    let log = format!(
        "{} {:?} {:?}",
        log.lock().unwrap(),
        token(),
        agent_for(&server)
    );
    assert!(
        log.contains("token is wrong") && !log.contains("horse"),
        "{log}"
    );
}

#[test]
fn a_short_token_will_not_do_beyond_loopback() {
    let agent = Agent::builder("127.0.0.1:1".parse().unwrap(), "short".parse().unwrap())
        .listen("0.0.0.0:0".parse().unwrap());
    assert!(
        agent
            .start()
            .unwrap_err()
            .to_string()
            .contains("at least 16 characters")
    );
}

#[test]
fn a_topic_is_sent_once_and_then_named() {
    let server = Server::of(&garden());
    let agent = agent_for(&server).start().unwrap();
    let batch = |topic| {
        json!({ "topic": topic, "urls": [{ "url": server.at("plant00.html") }, { "url": server.at("plant01.html") }] }).to_string()
    };
    assert_eq!(
        ask(
            &agent,
            "POST /v1/visits",
            &bearer(),
            batch(json!("none")).as_bytes()
        )
        .0,
        409
    );
    let (_, receipt) = ask(
        &agent,
        "POST /v1/topics",
        &bearer(),
        br#"{"kind": "keywords", "keywords": ["moss"]}"#,
    );
    let (_, reply) = ask(
        &agent,
        "POST /v1/visits",
        &bearer(),
        batch(receipt["topic"].clone()).as_bytes(),
    );
    let [moss, rose] = [0, 1].map(|index| &reply["reports"][index]);
    assert!(
        moss["verdict"]["relevant"] == true && moss["length"].is_u64(),
        "{moss}"
    );
    assert!(
        rose["verdict"]["relevant"] == false && rose["length"].is_null(),
        "{rose}"
    );
    assert_eq!(rose["links"][0]["url"], server.at("/"));
}

#[test]
fn malformed_and_oversized_requests_are_refused() {
    let server = Server::of(&garden());
    let agent = agent_for(&server)
        .max_topic_size(Bytes::new(100_000))
        .start()
        .unwrap();
    let mut bomb = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    bomb.write_all(&vec![b' '; 2_000_000]).unwrap();
    let bomb = bomb.finish().unwrap();
    for (line, header, body, status, code) in [
        ("POST /v2/visits", "", &b""[..], 400, "protocol_mismatch"),
        ("GET /v1/visits", "", b"", 404, "not_found"),
        ("POST /v1/visits", "", b"{", 400, "bad_request"),
        (
            "POST /v1/visits",
            "Content-Encoding: gzip\r\n",
            b"{}",
            400,
            "bad_request",
        ),
        (
            "POST /v1/visits",
            "Content-Length: 1048577\r\n",
            b"",
            413,
            "too_large",
        ),
        (
            "POST /v1/visits",
            "Content-Encoding: gzip\r\n",
            &bomb,
            413,
            "too_large",
        ),
        (
            "POST /v1/topics",
            "Content-Length: 100001\r\n",
            b"",
            413,
            "too_large",
        ),
        (
            "POST /v1/topics",
            "",
            br#"{"kind": "script"}"#,
            422,
            "bad_topic",
        ),
        (
            "POST /v1/topics",
            "",
            b"{\"kind\": \"model\", \"label\": \"a\"}\n{}",
            422,
            "bad_topic",
        ),
    ] {
        let (found, answer) = ask(&agent, line, &(bearer() + header), body);
        assert_eq!(
            (found, &answer["error"]),
            (status, &json!(code)),
            "{line} {header}"
        );
    }
    assert_eq!(visit(&agent, &vec![server.at("/"); 257]).0, 413);
    assert!(server.log().is_empty());
}

#[test]
fn requests_beyond_the_cap_are_told_to_come_back() {
    let gate = Arc::new(Barrier::new(2));
    let held = Arc::clone(&gate);
    let server = Server::start(move |seen| {
        if seen.path == "/slow" {
            held.wait();
            held.wait();
        }
        response(404, "", "")
    });
    let agent = agent_for(&server).max_requests(1).start().unwrap();
    std::thread::scope(|scope| {
        let first = scope.spawn(|| visit(&agent, &[server.at("slow")]).0);
        gate.wait();
        let second = visit(&agent, &[server.at("/")]).0;
        gate.wait();
        assert_eq!((first.join().unwrap(), second), (200, 429));
    });
}

#[test]
fn it_visits_only_its_own_site_and_what_robots_txt_allows() {
    let other = Server::of(&garden());
    let away = format!("Location: {}\r\n", other.url);
    let server = Server::start(move |seen| match seen.path.as_str() {
        "/robots.txt" => response(200, "", "User-agent: *\nDisallow: /private\n"),
        _ => response(302, &away, ""),
    });
    let agent = agent_for(&server).start().unwrap();
    let disguised = format!("http://{}@{}/", server.site(), other.site());
    let (_, reply) = visit(
        &agent,
        &[
            other.at("/"),
            disguised,
            server.at("private/a"),
            server.at("/%70rivate"),
            server.at("away"),
        ],
    );
    let reports = reply["reports"].as_array().unwrap();
    assert!(reports[..2].iter().all(|report| {
        report["error"]["other"]
            .as_str()
            .unwrap()
            .contains("visits only")
    }));
    assert!(
        reports[2..4]
            .iter()
            .all(|report| report["error"] == "disallowed")
    );
    assert_eq!(reports[4]["status"], 302);

    let as_file =
        |file| json!({ "urls": [{ "url": server.at("private/a"), "file": file }] }).to_string();
    for file in ["sitemap", "robots"] {
        assert_eq!(
            ask(
                &agent,
                "POST /v1/visits",
                &bearer(),
                as_file(file).as_bytes()
            )
            .0,
            200
        );
    }
    assert_eq!(server.paths(), ["/robots.txt", "/away", "/robots.txt"]);
    assert!(other.log().is_empty());
}

#[test]
fn without_a_readable_robots_txt_it_fetches_nothing() {
    let other = Server::of(&garden());
    for answer in [
        response(500, "", ""),
        response(
            301,
            &format!("Location: {}\r\n", other.at("robots.txt")),
            "",
        ),
    ] {
        let server = Server::start(move |_| answer.clone());
        let (status, refusal) = visit(&agent_for(&server).start().unwrap(), &[server.at("/")]);
        assert_eq!(
            (status, &refusal["error"]),
            (503, &json!("site_unavailable"))
        );
        assert_eq!(server.paths(), ["/robots.txt"]);
    }
    assert!(other.log().is_empty());
}

#[test]
fn the_crawl_delay_holds_across_batches_that_run_at_once() {
    let server = Server::start(|_| response(200, "", "User-agent: *\nCrawl-delay: 0.1\n"));
    let agent = agent_for(&server).start().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| visit(&agent, &[server.at("a"), server.at("b")]));
        }
    });
    let log = server.log();
    assert!(
        log.len() >= 3
            && log
                .windows(2)
                .all(|pair| pair[1].at - pair[0].at >= Duration::from_millis(100)),
        "{log:?}"
    );
}

#[test]
fn a_batch_ends_where_the_site_asks_for_a_pause() {
    let server = Server::start(|seen| {
        if seen.path == "/busy" {
            response(429, "Retry-After: 7\r\n", "")
        } else {
            response(404, "", "")
        }
    });
    let (_, reply) = visit(
        &agent_for(&server).start().unwrap(),
        &[server.at("busy"), server.at("next")],
    );
    assert_eq!(
        reply["reports"],
        json!([{ "status": 429, "headers": [["retry-after", "7"]] }])
    );
}
