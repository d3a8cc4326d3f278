//! These need Chromium. Without it they pass untried, unless `EVOFORAGE_TEST_ALL` is set.

use std::time::Duration;

use focused_crawler::fetch::FetchError;
use focused_crawler::render::{ChromiumFetcher, ChromiumFetcherBuilder, Rendering};
use focused_crawler::store::{Outcome, Skip};
use focused_crawler::{Error, HttpFetcher};

use crate::server::{Reply, Server};
use crate::support::{Crawled, Names, crawl, quick, url};

fn builder() -> ChromiumFetcherBuilder {
    ChromiumFetcher::builder(HttpFetcher::builder().build().unwrap())
}

fn found(builder: ChromiumFetcherBuilder) -> Option<ChromiumFetcher> {
    match builder.build() {
        Err(Error::NoBrowser(_)) if std::env::var_os("EVOFORAGE_TEST_ALL").is_none() => None,
        fetcher => Some(fetcher.unwrap()),
    }
}

fn scripted(script: &str) -> Reply {
    Reply::html(format!("<body><ul id=list></ul><script>{script}</script>"))
}

fn text(crawled: &Crawled, server: &Server, path: &str) -> String {
    let record = crawled.record(&server.url(path));
    let page = record.parse().unwrap_or_else(|| panic!("{record:?}"));
    page.text().trim().to_owned()
}

#[test]
fn a_directory_built_by_fetch_is_read_whole_and_its_links_are_followed() {
    let Some(fetcher) = found(builder()) else {
        return;
    };
    let server = Server::start(|asked| match asked.path.as_str() {
        "/" | "/again" => Reply::html(
            "<link rel=stylesheet href=/style.css><img src=/logo.png><iframe src=/frame></iframe>
             <style>@font-face{font-family:f;src:url(/font.woff)} *{font-family:f}</style>
             <ul id=list></ul><script src=/app.js></script>",
        )
        .header("ETag", "\"shell\""),
        "/app.js" => Reply::of(
            "text/javascript",
            "setTimeout(async () => {
               const names = await (await fetch('/moved')).json();
               const more = await fetch('/more', {method: 'POST', body: 'after=é'});
               list.innerHTML = [...names, await more.text()]
                 .map(name => `<li><a href=/again>${name}</a>`).join('');
             }, 600)",
        ),
        "/moved" => Reply::redirect("/names"),
        "/names" => Reply::of("application/json", r#"["Ada", "Zoë"]"#),
        "/more" => Reply::text(asked.body.clone().unwrap()),
        _ => Reply::status(404),
    });
    let crawled = crawl(quick([server.url("/")]).fetcher(fetcher.clone()));
    assert_eq!(text(&crawled, &server, "/"), "Ada\nZoë\nafter=é");
    assert_eq!(
        crawled.record(&server.url("/")).visit.headers.get("etag"),
        None
    );
    assert_eq!(fetcher.rendered_pages(), 2);

    let paths = server.paths();
    let count = |path: &str| paths.iter().filter(|asked| *asked == path).count();
    assert_eq!(["/", "/again", "/app.js"].map(count), [1; 3]);
    assert_eq!(["/logo.png", "/font.woff", "/style.css"].map(count), [0; 3]);
    let is_ours = |agent: Option<&str>| agent == Some(focused_crawler::USER_AGENT);
    assert!((server.log().iter()).all(|asked| is_ours(asked.header("user-agent"))));
}

#[test]
fn auto_leaves_static_pages_alone_and_always_does_not() {
    let server = Server::start(|_| {
        let prose = "<p>A page with plenty of its own to say.".repeat(60);
        Reply::html(format!("{prose}<script>document.title = 'Ran'</script>"))
    });
    for (rendering, title) in [(Rendering::Auto, ""), (Rendering::Always, "Ran")] {
        let Some(fetcher) = found(builder().rendering(rendering)) else {
            return;
        };
        let crawled = crawl(quick([server.url("/")]).fetcher(fetcher));
        assert_eq!(crawled.record(&server.url("/")).visit.title, title);
    }
}

#[test]
fn a_script_navigates_only_where_the_crawl_may_and_submits_no_form() {
    let Some(fetcher) = found(builder().rendering(Rendering::Always)) else {
        return;
    };
    let other = Server::with_pages(0, "");
    let away = format!("http://localhost:{}/", other.address.port());
    let outside = url(&away);
    let server = Server::start(move |asked| {
        match asked.path.as_str() {
        "/robots.txt" => Reply::text("User-agent: *\nDisallow: /closed"),
        "/" => Reply::page("/", ["/a", "/b", "/c", "/d"]),
        "/a" => scripted("location = '/open'"),
        "/b" => scripted("location = '/closed'"),
        "/c" => scripted(&format!("location = '{away}'")),
        "/d" => Reply::html(
            "<form action=/sent></form>
             <script>alert(1); open('/popup'); document.forms[0].submit(); document.write('Stayed')</script>",
        ),
        path => Reply::leaf(path),
    }
    });
    let crawled = crawl(quick([server.url("/")]).fetcher(fetcher));
    assert_eq!(server.paths(), ["/", "/a", "/b", "/c", "/d", "/open"]);
    assert_eq!(crawled.skip(&server.url("/closed")), Some(Skip::Robots));
    assert_eq!(crawled.skip(&outside), Some(Skip::OutOfScope));
    assert_eq!(text(&crawled, &server, "/d"), "Stayed");
    assert!(other.log().is_empty());
}

#[test]
fn the_scripts_of_a_public_page_do_not_reach_a_private_server() {
    let private = Server::with_pages(0, "");
    let inside = private.address;
    let plays_public = [127, 0, 0, 2].into();
    let public = Server::start_on(plays_public, move |asked| match asked.path.as_str() {
        "/" => scripted(&format!(
            "new WebSocket('ws://{inside}/socket');
             navigator.sendBeacon('http://{inside}/beacon');
             const urls = ['http://{inside}/', 'http://inside.test/', '/bounce', '/own'];
             Promise.allSettled(urls.map(url => fetch(url, {{mode: 'no-cors'}})))
               .then(all => list.innerText = all.map(one => one.status).join(' '))"
        )),
        "/bounce" => Reply::redirect(format!("http://{inside}/bounced")),
        _ => Reply::text(""),
    });
    let names = Names {
        addresses: [("inside.test", inside)].into(),
        public: Some(plays_public),
    };
    let http = HttpFetcher::builder().resolver(names).build().unwrap();
    let Some(fetcher) = found(ChromiumFetcher::builder(http)) else {
        return;
    };
    let crawled = crawl(quick([public.url("/")]).fetcher(fetcher));
    assert_eq!(
        text(&crawled, &public, "/"),
        "rejected rejected rejected fulfilled"
    );
    assert!(private.log().is_empty());
}

#[test]
fn a_hung_or_crashed_tab_costs_one_page_and_a_restless_page_is_taken_as_it_stands() {
    let builder = builder().rendering(Rendering::Always).tabs(1);
    let Some(fetcher) = found(builder.settle_limit(Duration::from_secs(2))) else {
        return;
    };
    let server = Server::start(|asked| match asked.path.as_str() {
        "/" => Reply::page("/", ["/hangs", "/crashes", "/restless", "/shadow"]),
        "/hangs" => scripted("for (;;);"),
        "/crashes" => scripted("for (const all = [];;) all.push(new Array(1e7).fill(0.5));"),
        "/restless" => scripted("setInterval(() => list.innerText = 'Tick', 20)"),
        "/shadow" => scripted("document.body.attachShadow({mode: 'open'}).innerHTML = '<p>Inside'"),
        _ => Reply::status(404),
    });
    let crawled = crawl(quick([server.url("/")]).fetcher(fetcher));
    assert_eq!(crawled.pages(), ["/", "/restless", "/shadow"]);
    assert_eq!(text(&crawled, &server, "/restless"), "Tick");
    assert_eq!(text(&crawled, &server, "/shadow"), "Inside");
    for path in ["/hangs", "/crashes"] {
        let outcome = crawled.record(&server.url(path)).outcome;
        assert!(
            matches!(outcome, Outcome::Failed(FetchError::Other(_))),
            "{outcome:?}"
        );
    }
}

#[test]
fn a_missing_browser_is_an_error_that_says_how_to_get_one() {
    let error = builder().program("no-such-browser").build().unwrap_err();
    let message = error.to_string();
    assert!(
        message.contains("no-such-browser") && message.contains("install"),
        "{message}"
    );
}

#[test]
fn scripts_cookies_reach_the_server_and_later_pages_and_a_reload_is_followed() {
    let Some(fetcher) = found(builder().rendering(Rendering::Always).tabs(1)) else {
        return;
    };
    let server = Server::start(|asked| {
        match (
            asked.path.as_str(),
            asked.header("cookie").unwrap_or_default(),
        ) {
            ("/", cookies) if cookies.contains("pass=1") => {
                Reply::page("In", ["/fetches", "/leaves", "/loops"])
            }
            ("/", _) => scripted("document.cookie = 'pass=1'; location.reload()"),
            ("/fetches", _) => scripted(
                "document.cookie = 'campus=north'; fetch('/data').then(r => r.text()).then(t => list.innerText = t)",
            ),
            ("/data", cookies) => Reply::text(cookies.contains("campus=north").to_string()),
            ("/leaves", _) => scripted("document.cookie = 'seen=1'; location = '/next'"),
            ("/next", cookies) => scripted(&format!(
                "list.innerText = [{}, document.cookie.includes('seen=1')]",
                cookies.contains("seen=1")
            )),
            ("/loops", _) => {
                scripted("list.innerText = 'Again'; setTimeout(() => location.reload(), 50)")
            }
            _ => Reply::status(404),
        }
    });
    let crawled = crawl(quick([server.url("/")]).fetcher(fetcher));
    assert_eq!(crawled.record(&server.url("/")).visit.title, "In");
    let texts = ["/fetches", "/next", "/loops"].map(|path| text(&crawled, &server, path));
    assert_eq!(texts, ["true", "true,true", "Again"]);
    assert_eq!(
        server
            .paths()
            .iter()
            .filter(|path| *path == "/loops")
            .count(),
        4
    );
}

#[test]
fn interval_timers_are_awaited_and_routes_are_pages() {
    let Some(fetcher) = found(builder()) else {
        return;
    };
    let server = Server::start(|_| {
        Reply::html(
            "<a href=#/room/1></a><a href=#!room/2></a><a href=#top></a><a href=#/></a><div id=app></div><script>
             if (!location.hash) location.hash = '#/start';
             let ticks = 0;
             const timer = setInterval(() => {
               if (++ticks == 3) { clearInterval(timer); app.innerText = location.hash }
             }, 400)</script>",
        )
    });
    let crawled = crawl(quick([server.url("/")]).fetcher(fetcher));
    assert_eq!(crawled.pages(), ["/", "/#!room/2", "/#/room/1"]);
    let texts = ["/", "/#!room/2", "/#/room/1"].map(|path| text(&crawled, &server, path));
    assert_eq!(texts, ["#/start", "#!room/2", "#/room/1"]);
    assert_eq!(crawl(quick([server.url("/")])).pages(), ["/"]);
}
