//! Pages over TLS, from a server whose authority the test makes up.

use std::net::SocketAddr;
use std::sync::Arc;

use focused_crawler::fetch::HttpFetcherBuilder;
use focused_crawler::{Error, HttpFetcher};
use hyper::server::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

use crate::server::{Reply, Server};
use crate::support::{Crawled, Names, crawl, quick, resume, url};

/// An authority's certificate as PEM, and a server's side of TLS with one that it signed for `name`.
pub fn certify(name: &str, protocol: Option<&str>) -> (String, TlsAcceptor) {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority
        .distinguished_name
        .push(DnType::CommonName, "A test's authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let certificate = CertificateParams::new([name.to_owned()]).unwrap();
    let certificate = certificate.signed_by(&key, &authority).unwrap();
    (authority.pem(), acceptor(certificate, key, protocol))
}

pub fn acceptor(
    certificate: rcgen::Certificate,
    key: KeyPair,
    protocol: Option<&str>,
) -> TlsAcceptor {
    #[allow(deprecated, reason = "the crate itself uses ring")]
    let provider = rustls::crypto::ring::default_provider();
    let mut settings = rustls::ServerConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate.into()], key.into())
        .unwrap();
    settings.alpn_protocols.extend(protocol.map(Into::into));
    Arc::new(settings).into()
}

/// Hands each connection to a loopback port to `serve`, until the tests end.
pub fn listen<F>(serve: impl Fn(TcpStream) -> F + Send + 'static) -> SocketAddr
where
    F: Future<Output = Option<()>> + Send + 'static,
{
    let runtime = runtime();
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        runtime.block_on(async {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(serve(stream));
            }
        });
    });
    address
}

pub fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap()
}

/// Each page's title is the version of HTTP in which it was asked for.
async fn answer<B>(request: hyper::Request<B>) -> hyper::http::Result<hyper::Response<String>> {
    let (version, path) = (request.version(), request.uri().path());
    hyper::Response::builder().body(match path {
        "/robots.txt" => "User-agent: *\nDisallow: /private".to_owned(),
        _ => format!(
            "<html><title>{version:?}</title>{path} <a href=/a>a</a> <a href=/private>b</a>"
        ),
    })
}

fn site(name: &str, protocol: &'static str) -> (String, SocketAddr) {
    let (authority, acceptor) = certify(name, Some(protocol));
    let address = listen(move |stream| {
        let handshake = acceptor.accept(stream);
        async move {
            let stream = TokioIo::new(handshake.await.ok()?);
            let service = hyper::service::service_fn(answer);
            match protocol {
                "h2" => {
                    http2::Builder::new(TokioExecutor::new())
                        .serve_connection(stream, service)
                        .await
                }
                _ => {
                    http1::Builder::new()
                        .serve_connection(stream, service)
                        .await
                }
            }
            .ok()
        }
    });
    (authority, address)
}

fn visit(address: SocketAddr, fetcher: HttpFetcherBuilder) -> Crawled {
    let names = Names {
        addresses: [("secure.test", address)].into(),
        public: None,
    };
    crawl(quick([url("https://secure.test/")]).fetcher(fetcher.resolver(names).build().unwrap()))
}

#[test]
fn a_site_is_crawled_over_tls_in_either_version_of_http() {
    for (protocol, version) in [("http/1.1", "HTTP/1.1"), ("h2", "HTTP/2.0")] {
        let (authority, address) = site("secure.test", protocol);
        let crawled = visit(address, HttpFetcher::builder().root_certificates(authority));
        assert_eq!(crawled.pages(), ["/", "/a"]);
        assert_eq!(
            crawled.record(&url("https://secure.test/a")).visit.title,
            version
        );
    }
}

#[test]
fn a_certificate_from_an_unknown_authority_or_for_another_name_is_refused() {
    let (_, unknown) = site("secure.test", "http/1.1");
    let (authority, misnamed) = site("other.test", "http/1.1");
    for crawled in [
        visit(unknown, HttpFetcher::builder()),
        visit(
            unknown,
            HttpFetcher::builder().root_certificates(&*authority),
        ),
        visit(
            misnamed,
            HttpFetcher::builder().root_certificates(authority),
        ),
    ] {
        assert_eq!(crawled.summary.progress().pages, 0);
        let reason = &crawled.summary.failed_seeds()[0].reason;
        assert!(reason.contains("certificate"), "{reason}");
    }
}

#[test]
fn roots_that_are_no_certificates_are_refused() {
    for pem in [
        "",
        "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n",
    ] {
        let built = HttpFetcher::builder().root_certificates(pem).build();
        assert!(matches!(built, Err(Error::Setting { .. })));
    }
}

#[test]
fn a_cookie_follows_its_seed_to_https_on_the_same_name_only_and_after_a_resume_too() {
    let (authority, acceptor) = certify("secure.test", Some("http/1.1"));
    let secure = listen(move |stream| {
        let handshake = acceptor.accept(stream);
        async move {
            let service = hyper::service::service_fn(|request: hyper::Request<_>| async move {
                let (cookie, path) = (
                    request.headers().contains_key("cookie"),
                    request.uri().path(),
                );
                hyper::Response::builder().body(format!(
                    "<html><title>{cookie}</title>{path} <a href=/a>a</a>"
                ))
            });
            http1::Builder::new()
                .serve_connection(TokioIo::new(handshake.await.ok()?), service)
                .await
                .ok()
        }
    });
    let home = url(&format!("https://secure.test:{}/", secure.port()));
    let target = home.clone();
    let plain = Server::start(move |asked| match asked.path.as_str() {
        "/" => Reply::redirect(&target),
        _ => Reply::status(404),
    });
    for (name, is_sent) in [("secure.test", true), ("www.secure.test", false)] {
        let seed = url(&format!("http://{name}:{}/", plain.address.port()));
        let builder = || {
            let addresses = [("secure.test", secure), ("www.secure.test", secure)].into();
            let http = HttpFetcher::builder().resolver(Names {
                addresses,
                public: None,
            });
            let http = http
                .root_certificates(&*authority)
                .header_for(&seed, "Cookie", "s=1");
            quick([seed.clone()]).fetcher(http.build().unwrap())
        };
        let crawled = resume(builder(), &crawl(builder().max_pages(1)).store);
        for path in ["/", "/a"] {
            assert_eq!(
                crawled.record(&home.join(path).unwrap()).visit.title,
                is_sent.to_string()
            );
        }
        assert_eq!(crawled.warnings().is_empty(), is_sent);
    }
}
