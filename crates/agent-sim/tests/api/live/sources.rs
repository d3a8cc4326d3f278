//! Agents that read their site from a folder, a WARC file or a server behind it.

use std::fs;
use std::time::SystemTime;

use agent_sim::live::Source;
use page_features::WarcWriter;
use serde_json::{Value, json};

use super::support::*;

/// The site's own address, at which nothing is to be asked.
fn unused() -> Server {
    Server::start(|_| response(500, "", ""))
}

fn assert_serves_the_garden(site: &Server, source: Source) {
    let agent = agent_for(site).source(source).start().unwrap();
    let found = records(crawler(site, through(agent.url(), site).connect().unwrap()));
    // robots.txt keeps the crawl from one bed.
    assert_eq!((found.len(), relevant(&found)), (GARDEN_PAGES - 11, 9));
    assert!(site.log().is_empty());
}

fn guarded_garden() -> Vec<(String, String)> {
    let robots = (
        "/robots.txt".to_owned(),
        "User-agent: *\nDisallow: /bed3\n".to_owned(),
    );
    garden()
        .lock()
        .unwrap()
        .clone()
        .into_iter()
        .chain([robots])
        .collect()
}

#[test]
fn a_folder_is_a_site() {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in guarded_garden() {
        fs::write(
            folder.path().join(if path == "/" {
                "index.html"
            } else {
                &path[1..]
            }),
            text,
        )
        .unwrap();
    }
    assert_serves_the_garden(&unused(), Source::folder(folder.path()).unwrap());
}

#[test]
fn nothing_hidden_or_outside_the_folder_is_served() {
    let (outer, site) = (tempfile::tempdir().unwrap(), unused());
    let root = outer.path().join("site");
    fs::create_dir_all(root.join("a b")).unwrap();
    for file in [
        "outside.html",
        "site/.hidden.html",
        "site/a b/index.html",
        "site/photo.jpg",
    ] {
        fs::write(outer.path().join(file), "<title>Text</title>").unwrap();
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(outer.path().join("outside.html"), root.join("link.html")).unwrap();
    let agent = agent_for(&site)
        .source(Source::folder(&root).unwrap())
        .start()
        .unwrap();
    let paths = [
        "..%2Foutside.html",
        "%2e%2e/outside.html",
        ".hidden.html",
        "link.html",
        "a%00",
        "a%20b",
        "a%20b/",
        "photo.jpg",
    ];
    let (_, reply) = visit(&agent, &paths.map(|path| format!("{}{path}", site.url)));
    let told = |key| {
        reply["reports"]
            .as_array()
            .unwrap()
            .iter()
            .map(|report| report[key].clone())
            .collect::<Value>()
    };
    assert_eq!(
        told("status"),
        json!([404, 404, 404, 404, 404, 301, 200, 200])
    );
    assert_eq!(
        told("length"),
        json!([null, null, null, null, null, null, 19, null])
    );

    let etag = &reply["reports"][6]["headers"][1][1];
    let again = json!({ "urls": [{ "url": site.at("a%20b/"), "etag": etag }] }).to_string();
    assert_eq!(
        ask(&agent, "POST /v1/visits", &bearer(), again.as_bytes()).1["reports"][0]["status"],
        304
    );
}

#[test]
fn a_warc_file_is_a_site() {
    let (file, site) = (tempfile::NamedTempFile::new().unwrap(), unused());
    let mut warc = WarcWriter::gzip(file.as_file());
    for (path, text) in guarded_garden() {
        let headers = [(
            "content-type",
            if path.ends_with(".txt") {
                "text/plain"
            } else {
                "text/html"
            },
        )];
        warc.write_response(
            &site.at(&path).parse().unwrap(),
            SystemTime::now(),
            200,
            headers,
            text.as_bytes(),
        )
        .unwrap();
    }
    warc.finish().unwrap();
    assert_serves_the_garden(&site, Source::warc(file.path(), &site.site()).unwrap());
    let refusal = Source::warc(file.path(), &"other.example".parse().unwrap())
        .unwrap_err()
        .to_string();
    assert!(
        refusal.ends_with(&format!(
            "no page of other.example; it has pages of {}",
            site.site()
        )),
        "{refusal}"
    );
}

#[test]
fn a_server_behind_the_site_is_asked_by_the_sites_name() {
    let pages = garden();
    pages.lock().unwrap().extend(guarded_garden());
    let (site, backend) = (unused(), Server::of(&pages));
    assert_serves_the_garden(&site, Source::backend(backend.url.clone()).unwrap());
    assert!(
        backend
            .log()
            .iter()
            .all(|seen| seen.head.contains(&format!("host: {}", site.site())))
    );
}
