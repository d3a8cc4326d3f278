//! Crawls that are signed in.

use std::sync::atomic::{AtomicUsize, Ordering};

use focused_crawler::store::Skip;
use focused_crawler::{CrawlerBuilder, Error, Fetcher, HttpFetcher, WarningKind};

use crate::server::{Reply, Server};
use crate::support::{Names, crawl, quick, resume, url};

fn signed_in(server: &Server, cookie: &str) -> CrawlerBuilder {
    let http = HttpFetcher::builder().header_for(&server.url("/"), "Cookie", cookie);
    quick([server.url("/")]).fetcher(http.build().unwrap())
}

#[test]
fn only_a_signed_in_crawl_keeps_off_sign_out_links() {
    let server = Server::start(|asked| match asked.path.as_str() {
        "/" => Reply::html(
            "<a href=/logout>Go</a> <a href=/do?x=9><img></a> <a href=/do?x=9>Sign out</a>
             <a href=/bye>Bye</a> <a href=/catalog-outlet>Outlet</a>",
        ),
        "/bye" => Reply::redirect("/users/sign_out"),
        path => Reply::leaf(path),
    });
    let crawled = crawl(signed_in(&server, "s=1"));
    resume(
        signed_in(&server, "s=1").refresh(true).retry_failed(true),
        &crawled.store,
    );
    let mut paths = server.paths();
    paths.dedup();
    assert_eq!(paths, ["/", "/bye", "/catalog-outlet"]);
    assert_eq!(crawled.skip(&server.url("/do?x=9")), Some(Skip::SignOut));
    assert_eq!(crawl(quick([server.url("/")])).pages().len(), 5);
}

#[test]
fn a_session_that_ends_gets_a_warning_and_a_new_cookie_gets_the_rest() {
    const FORM: &str =
        "<title>Welcome</title><form><input name=u><input type=password name=p></form>";
    for (size, refusal) in [4, 60].into_iter().flat_map(|size| {
        [
            Reply::redirect("/login"),
            Reply::redirect("/gate"),
            Reply::status(401),
            Reply::html(FORM),
        ]
        .map(|refusal| (size, refusal))
    }) {
        let (served, name) = (AtomicUsize::new(0), format!("{size} {refusal:?}"));
        let server = Server::start(move |asked| match asked.path.as_str() {
            "/robots.txt" => Reply::status(404),
            "/login" | "/gate" => Reply::html(FORM),
            _ if asked.header("cookie") == Some("s=1")
                && served.fetch_add(1, Ordering::SeqCst) >= 3 =>
            {
                refusal.clone()
            }
            path => Reply::page(path, (0..size).map(|number| format!("/p{number}"))),
        });
        let first = crawl(signed_in(&server, "s=1"));
        assert_eq!(first.warnings()[0].0, WarningKind::SessionEnded, "{name}");
        let second = resume(signed_in(&server, "s=2"), &first.store);
        assert_eq!(second.warnings(), [], "{name}");
        let is_own = |number: &i32| {
            let path = format!("/p{number}");
            second.record(&server.url(&path)).visit.title == path
        };
        assert!((0..size).all(|number| is_own(&number)), "{name}");
    }
}

#[test]
fn cookies_from_headers_a_file_and_the_server_add_up() {
    let server = Server::start(|asked| {
        Reply::page(&asked.path, ["/in/a"]).header("Set-Cookie", "b=new; Path=/")
    });
    let file = "# Netscape HTTP Cookie File\r\n\r\n\
        #HttpOnly_.site.test\tTRUE\t/\tFALSE\t0\tc\t3\r\n\
        www.site.test\tFALSE\t/in\tFALSE\t99999999999\td\t4\r\n\
        site.test\tFALSE\t/\tFALSE\t0\tparent\t1\r\n\
        .site.test\tTRUE\t/\tTRUE\t0\tsecure\t1\r\n\
        .site.test\tTRUE\t/\tFALSE\t1\texpired\t1\r\n\
        .other.test\tTRUE\t/\tFALSE\t0\tforeign\t1\r\n";
    let seed = url("http://www.site.test/");
    let names = Names {
        addresses: [("www.site.test", server.address)].into(),
        public: None,
    };
    let http = HttpFetcher::builder()
        .resolver(names)
        .cookie_file(file, std::slice::from_ref(&seed));
    let http = http
        .header_for(&seed, "Cookie", "a=1")
        .header_for(&seed, "cookie", "b=old")
        .build()
        .unwrap();
    assert!(!http.is_signed_in(&url("http://www.other.test/")));
    crawl(quick([seed]).fetcher(http));
    let sent = |index: usize| {
        let mut pairs = Vec::from_iter(
            server.log()[index]
                .header("cookie")
                .unwrap()
                .split("; ")
                .map(String::from),
        );
        pairs.sort();
        pairs
    };
    assert_eq!(sent(0), ["a=1", "b=old", "c=3"]);
    assert_eq!(sent(2), ["a=1", "b=new", "c=3", "d=4"]);
}

#[test]
fn a_malformed_cookie_file_is_refused_without_quoting_it() {
    for (text, cause) in [
        ("# cookies\nsecret=1", "line 2"),
        (r#"[{"value": "secret"}]"#, "JSON"),
    ] {
        let error = HttpFetcher::builder()
            .cookie_file(text, &[])
            .build()
            .unwrap_err();
        let message = error.to_string();
        assert!(
            matches!(error, Error::Setting { .. })
                && message.contains(cause)
                && !message.contains("secret")
        );
    }
}
