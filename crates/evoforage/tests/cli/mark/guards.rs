//! Whom the server answers, and what it will load for a page.

use serde_json::json;

use super::{Mark, shop};
use crate::site::Site;
use crate::support::Sandbox;

#[test]
fn a_request_needs_the_token_a_local_host_and_our_origin() {
    let sandbox = Sandbox::new();
    sandbox.write("list.html", shop());
    let mark = Mark::start(&sandbox, &["list.html"]);
    let (host, token) = mark.parts();
    assert!(host.starts_with("127.0.0.1:"));
    let action = json!({"revision": 0, "action": {"type": "mark", "page": 0, "value": "Salt Roads", "field": "title"}}).to_string();
    for (path, headers) in [
        ("/", format!("Host: {host}")),
        (
            "/0123456789abcdef0123456789abcdef/",
            format!("Host: {host}"),
        ),
        (token, "Host: shop.example".to_owned()),
        (token, "Host: 127.0.0.1.shop.example:80".to_owned()),
        (
            token,
            format!("Host: {host}\r\nOrigin: http://shop.example"),
        ),
        (token, format!("Host: {host}\r\nOrigin: http://127.0.0.1:1")),
        (token, format!("Host: {host}\r\nOrigin: null")),
    ] {
        for (method, route, body) in [
            ("GET", "", ""),
            ("GET", "page/0", ""),
            ("POST", "change", &*action),
        ] {
            let reply = mark.send(
                &format!("{method} {path}{route} HTTP/1.1\r\n{headers}"),
                body,
            );
            assert_eq!(reply.status, 403, "{path}{route} {headers}");
        }
    }
    assert_eq!(mark.state()["revision"], 0);
    mark.send(
        &format!("POST {token}change HTTP/1.1\r\nHost: {host}\r\nOrigin: http://{host}"),
        &action,
    );
    assert_eq!(mark.state()["revision"], 1);

    let stale = mark.ask("POST", "change", &action).body;
    assert!(stale.contains("changed in another window"), "{stale}");
    assert!(
        mark.get("page/0")
            .head
            .contains("content-security-policy: sandbox allow-same-origin; default-src 'none'")
    );
    assert_eq!(
        (
            mark.get("page/1").status,
            mark.ask("POST", "change", "{").status
        ),
        (400, 400)
    );
    sandbox
        .run(&["mark", "list.html", "-o", "out"])
        .fails(1, &["in use by another"]);
}

/// The content of every asset that the first page leads to.
fn assets(mark: &Mark) -> Vec<String> {
    mark.get("page/0");
    let replies = (0..20).map(|number| mark.get(&format!("asset/{number}")));
    replies
        .filter(|reply| reply.status == 200)
        .map(|reply| reply.body)
        .collect()
}

#[test]
fn only_styles_and_images_inside_the_saved_folder_are_served() {
    let sandbox = Sandbox::new();
    let outside = sandbox.write("outside.png", "outside");
    let sources = [
        "../../outside.png",
        "/../outside.png",
        "%2e%2e/%2e%2e/outside.png",
        "link.png",
        "notes.json",
        &format!("file://{}", outside.display()),
    ];
    let images: String = sources
        .iter()
        .map(|source| format!("<img src='{source}'>"))
        .collect();
    sandbox.write(
        "saved/books/list.html",
        format!("<link rel=stylesheet href='/style.css?v=2'>{images}"),
    );
    sandbox.write("saved/books/notes.json", "notes");
    sandbox.write(
        "saved/style.css",
        "a{b:url(logo.png);c:url(../outside.png)}",
    );
    sandbox.write("saved/logo.png", "logo");
    sandbox.write("saved/unnamed.png", "unnamed");
    std::os::unix::fs::symlink(&outside, sandbox.path("saved/books/link.png")).unwrap();
    let mark = Mark::start(&sandbox, &["saved"]);
    assert_eq!(assets(&mark), ["a{b:url(../asset/1);c:url()}", "logo"]);
    for route in [
        "../outside.png",
        "asset/../../outside.png",
        "saved/logo.png",
    ] {
        assert_eq!(mark.get(route).status, 404, "{route}");
    }
}

#[test]
fn a_fetched_page_gets_its_images_through_the_guarded_fetcher() {
    let site = Site::start(|path| match path {
        "/" => Some("<p>Home<img src=/logo.png>".to_owned()),
        "/logo.png" => Some("logo".to_owned()),
        _ => None,
    });
    let logos = || {
        site.requests()
            .iter()
            .filter(|request| request.contains("/logo.png"))
            .cloned()
            .collect::<Vec<_>>()
    };
    let sandbox = Sandbox::new();
    assert_eq!(
        assets(&Mark::start(
            &sandbox,
            &[&site.url, "--delay=0", "--assets=saved"]
        )),
        [""; 0]
    );

    // A saved page counts as public, so it may not reach a server on this machine.
    sandbox.write("page.html", format!("<img src={}logo.png>", site.url));
    let mark = Mark::start(&sandbox, &["page.html", "--assets=web"]);
    assert!(mark.get("page/0").body.contains("../asset/0"));
    assert_eq!((assets(&mark), logos()), (vec![], vec![]));
    drop(mark);

    let mark = Mark::start(&sandbox, &[&site.url, "--delay=0", "--cookie=seen=1"]);
    assert_eq!(assets(&mark), ["logo"]);
    assert!(logos()[0].contains("seen=1"));
    // The site calls everything HTML.
    assert!(
        mark.get("asset/0")
            .head
            .contains("content-type: application/octet-stream")
    );
}
