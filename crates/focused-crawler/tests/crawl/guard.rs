//! The "public" site here is the test's own server, on a loopback address that the mock resolver
//! calls public. Every private address is that of another of the test's servers.

use std::net::{IpAddr, SocketAddr};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use focused_crawler::fetch::{Network, Resolver};
use focused_crawler::store::Skip;
use focused_crawler::{BoxFuture, HttpFetcher, Scope};

use crate::server::{Asked, Reply, Server};
use crate::support::{Names, crawl, quick, url};

const PLAYS_PUBLIC: IpAddr = IpAddr::V4(std::net::Ipv4Addr::new(127, 0, 0, 2));

/// Only Linux and Windows answer on every address in 127.0.0.0/8.
fn public_server(answer: impl Fn(&Asked) -> Reply + Send + Sync + 'static) -> Server {
    Server::start_on(PLAYS_PUBLIC, answer)
}

fn names(public: &Server, private: &Server) -> Names {
    Names {
        addresses: [
            ("public.test", public.address),
            ("inside.test", private.address),
        ]
        .into(),
        public: Some(PLAYS_PUBLIC),
    }
}

#[test]
fn links_redirects_and_sitemaps_of_a_public_site_do_not_reach_a_private_one() {
    let private = Server::with_pages(0, "");
    let inside = private.url("/");
    let public = public_server(move |asked| match asked.path.as_str() {
        "/robots.txt" => Reply::text(format!(
            "Sitemap: {inside}map\nSitemap: http://public.test/map"
        )),
        "/map" => Reply::text(format!("{inside}listed\nhttp://inside.test/listed")),
        "/" => Reply::page(
            "/",
            [
                inside.as_str(),
                "http://inside.test/",
                "/to-address",
                "/to-name",
            ],
        ),
        "/to-address" => Reply::redirect(format!("{inside}moved")),
        _ => Reply::redirect("http://inside.test/moved"),
    });
    let fetcher = HttpFetcher::builder()
        .resolver(names(&public, &private))
        .build()
        .unwrap();
    let crawled = crawl(
        quick([url("http://public.test/")])
            .scope(Scope::any())
            .fetcher(fetcher),
    );
    assert!(private.log().is_empty());
    for path in ["/", "/moved", "/listed"] {
        assert_eq!(crawled.skip(&private.url(path)), Some(Skip::PrivateAddress));
        assert_eq!(
            crawled.skip(&url(&format!("http://inside.test{path}"))),
            Some(Skip::PrivateAddress)
        );
    }
}

#[test]
fn a_private_seed_works_and_opens_no_door_for_a_public_one() {
    let private = Server::with_pages(1, "");
    let public = public_server(|asked| match asked.path.as_str() {
        "/robots.txt" => Reply::redirect("http://inside.test/by-robots"),
        path => Reply::page(path, ["http://inside.test/by-link", "http://inside.test/0"]),
    });
    let fetcher = HttpFetcher::builder()
        .resolver(names(&public, &private))
        .build()
        .unwrap();
    crawl(quick([url("http://public.test/"), url("http://inside.test/")]).fetcher(fetcher));
    assert_eq!(private.paths(), ["/", "/0"]);
}

#[test]
fn a_private_pages_link_holds_while_a_public_ones_is_being_refused() {
    struct Slow(Names);
    impl Resolver for Slow {
        fn resolve<'a>(&'a self, host: &'a str) -> BoxFuture<'a, std::io::Result<Vec<SocketAddr>>> {
            Box::pin(async move {
                if host == "inside.test" {
                    tokio::time::sleep(Duration::from_millis(400)).await;
                }
                self.0.resolve(host).await
            })
        }

        fn network(&self, address: IpAddr) -> Network {
            self.0.network(address)
        }
    }
    let private = Server::start(|asked| {
        std::thread::sleep(Duration::from_millis(100));
        Reply::page(&asked.path, ["/shared"])
    });
    let public = public_server(|asked| Reply::page(&asked.path, ["http://inside.test/shared"]));
    let fetcher = HttpFetcher::builder().resolver(Slow(names(&public, &private)));
    let seeds = [url("http://public.test/"), url("http://inside.test/")];
    crawl(quick(seeds).fetcher(fetcher.build().unwrap()));
    assert_eq!(private.paths(), ["/", "/shared"]);
}

#[test]
fn a_name_that_turns_private_is_not_followed_there() {
    struct Turncoat(AtomicUsize, [SocketAddr; 2]);
    impl Resolver for Turncoat {
        fn resolve<'a>(&'a self, _: &'a str) -> BoxFuture<'a, std::io::Result<Vec<SocketAddr>>> {
            Box::pin(async {
                Ok(vec![
                    self.1[usize::from(self.0.fetch_add(1, Ordering::SeqCst) >= 2)],
                ])
            })
        }

        fn network(&self, address: IpAddr) -> Network {
            if address == PLAYS_PUBLIC {
                Network::Public
            } else {
                Network::of(address)
            }
        }
    }
    let private = Server::with_pages(0, "");
    let public =
        public_server(|asked| Reply::page(&asked.path, ["/next"]).header("Connection", "close"));
    let fetcher = HttpFetcher::builder()
        .resolver(Turncoat(0.into(), [public.address, private.address]))
        .build()
        .unwrap();
    let crawled = crawl(quick([url("http://public.test/")]).fetcher(fetcher));
    assert!(private.log().is_empty());
    assert_eq!(
        crawled.skip(&url("http://public.test/next")),
        Some(Skip::PrivateAddress)
    );
}

#[test]
fn a_proxy_gets_every_request_but_those_for_private_addresses() {
    let private = Server::with_pages(0, "");
    let public = public_server(|_| Reply::status(500));
    let proxy = Server::start(|asked| Reply::page(&asked.path, ["http://inside.test/", "/next"]));
    let fetcher = HttpFetcher::builder()
        .resolver(names(&public, &private))
        .proxy(proxy.url("/"))
        .build()
        .unwrap();
    crawl(
        quick([url("http://public.test/")])
            .scope(Scope::any())
            .fetcher(fetcher),
    );
    assert_eq!(
        proxy.paths(),
        [
            "http://public.test/",
            "http://public.test/next",
            "http://public.test/robots.txt"
        ]
    );
    assert!(public.log().is_empty());
}
