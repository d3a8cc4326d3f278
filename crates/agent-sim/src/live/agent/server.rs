//! An agent's HTTP side: the token, the limits and the routes.

use std::convert::Infallible;
use std::io::Read;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use flate2::read::MultiGzDecoder;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::sync::Semaphore;

use super::activity::{Activity, Observer};
use super::resident::{Failure, Resident};
use crate::live::protocol::{
    self, Batch, Hello, MAX_BATCH_BYTES, MAX_URLS, Refusal, TOPICS_PATH, TopicReceipt, VISITS_PATH,
};
use crate::live::{PROTOCOL_VERSION, Token};
use crate::report::json;
use crate::{Bytes, Topic};

const MAX_CONNECTIONS: usize = 512;
const MAX_HEAD_BYTES: usize = 16 << 10;
/// Also how long a connection may stay idle.
const HEAD_TIME: Duration = Duration::from_secs(15);
const BODY_TIME: Duration = Duration::from_secs(60);

type Response = hyper::Response<Full<bytes::Bytes>>;

struct Refused(StatusCode, &'static str, String);

pub struct Server {
    resident: Resident,
    token: Token,
    requests: Semaphore,
    max_topic_bytes: usize,
    observer: Observer,
}

impl Server {
    pub fn new(
        resident: Resident,
        token: Token,
        max_requests: usize,
        max_topic: Bytes,
        observer: Observer,
    ) -> Self {
        Self {
            resident,
            token,
            requests: Semaphore::new(max_requests),
            max_topic_bytes: max_topic.get() as usize,
            observer,
        }
    }

    pub async fn serve(self, listener: std::net::TcpListener) -> std::io::Result<()> {
        let (server, listener) = (Arc::new(self), tokio::net::TcpListener::from_std(listener)?);
        let connections = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        while let Ok(permit) = Arc::clone(&connections).acquire_owned().await {
            let Ok((stream, peer)) = listener.accept().await else {
                // Out of file descriptors, most likely; some will be freed.
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            let server = Arc::clone(&server);
            tokio::spawn(async move {
                let service = hyper::service::service_fn(|request| server.answer(request, peer));
                let mut http = hyper::server::conn::http1::Builder::new();
                http.timer(TokioTimer::new())
                    .header_read_timeout(HEAD_TIME)
                    .max_buf_size(MAX_HEAD_BYTES)
                    .auto_date_header(false);
                // A connection that breaks concerns only its own client.
                let _ = stream.set_nodelay(true);
                let _ = http.serve_connection(TokioIo::new(stream), service).await;
                drop(permit);
            });
        }
        Ok(())
    }

    async fn answer(
        &self,
        request: Request<Incoming>,
        peer: SocketAddr,
    ) -> Result<Response, Infallible> {
        Ok(self
            .route(request)
            .await
            .unwrap_or_else(|Refused(status, code, message)| {
                let message = self.token.hide_in(&message);
                // An unknown topic is how every first crawl begins.
                if status != StatusCode::CONFLICT {
                    (self.observer)(&Activity::Refused {
                        peer,
                        reason: message.clone(),
                    });
                }
                let mut response = json_response(&Refusal {
                    error: code.to_owned(),
                    message,
                });
                *response.status_mut() = status;
                let advice = match status {
                    StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
                    StatusCode::TOO_MANY_REQUESTS => Some((header::RETRY_AFTER, "1")),
                    _ => None,
                };
                response
                    .headers_mut()
                    .extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
                response
            }))
    }

    async fn route(&self, request: Request<Incoming>) -> Result<Response, Refused> {
        let shown = request.headers().get(header::AUTHORIZATION);
        if !shown.is_some_and(|header| self.token.opens(header.as_bytes())) {
            return Err(Refused(
                StatusCode::UNAUTHORIZED,
                "wrong_token",
                "the token is wrong or missing".to_owned(),
            ));
        }
        let path = request.uri().path().trim_start_matches('/');
        let is_topic = match (request.method(), path) {
            (&Method::GET, "") => {
                let (protocol, site) =
                    (protocol::NAME.to_owned(), self.resident.site().to_string());
                return Ok(json_response(&Hello {
                    protocol,
                    versions: vec![PROTOCOL_VERSION],
                    site,
                }));
            }
            (&Method::POST, TOPICS_PATH) => true,
            (&Method::POST, VISITS_PATH) => false,
            _ => return Err(unknown_route(path)),
        };
        let busy = |_| {
            Refused(
                StatusCode::TOO_MANY_REQUESTS,
                "busy",
                "too many requests are under way".to_owned(),
            )
        };
        let _permit = self.requests.try_acquire().map_err(busy)?;
        if is_topic {
            self.take_topic(&read_body(request, self.max_topic_bytes).await?)
        } else {
            self.take_batch(&read_body(request, MAX_BATCH_BYTES).await?)
                .await
        }
    }

    fn take_topic(&self, document: &[u8]) -> Result<Response, Refused> {
        let topic = Topic::from_document(document);
        let topic = topic.map_err(|error| {
            Refused(
                StatusCode::UNPROCESSABLE_ENTITY,
                "bad_topic",
                error.to_string(),
            )
        })?;
        let receipt = TopicReceipt {
            topic: topic.id().to_owned(),
        };
        self.resident.learn(topic);
        Ok(json_response(&receipt))
    }

    async fn take_batch(&self, body: &[u8]) -> Result<Response, Refused> {
        let batch: Batch = serde_json::from_slice(body)
            .map_err(|error| bad_request(format!("the batch is malformed: {error}")))?;
        if batch.urls.len() > MAX_URLS {
            return Err(too_large(format!("a batch may have {MAX_URLS} URLs")));
        }
        let reply = self
            .resident
            .visit(batch)
            .await
            .map_err(|failure| match failure {
                Failure::UnknownTopic => Refused(
                    StatusCode::CONFLICT,
                    "unknown_topic",
                    "send the topic first".to_owned(),
                ),
                Failure::NoRobots(cause) => Refused(
                    StatusCode::SERVICE_UNAVAILABLE,
                    "site_unavailable",
                    format!("cannot read the site's robots.txt: {cause}"),
                ),
            })?;
        let body = reply.encode();
        let (urls, sent) = (reply.reports.len(), Bytes::of(&body));
        (self.observer)(&Activity::Batch {
            urls,
            computed: reply.computed,
            reused: reply.reused,
            sent,
        });
        let mut response = typed_response("application/octet-stream", body);
        response
            .headers_mut()
            .insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
        Ok(response)
    }
}

/// The body, if it is within the limit both as sent and decompressed.
async fn read_body(request: Request<Incoming>, limit: usize) -> Result<Vec<u8>, Refused> {
    let over = || too_large(format!("this request may have {limit} bytes"));
    let is_gzip = match request.headers().get(header::CONTENT_ENCODING) {
        Some(encoding) if encoding.as_bytes().eq_ignore_ascii_case(b"gzip") => true,
        Some(_) => return Err(bad_request("the only content encoding is gzip".to_owned())),
        None => false,
    };
    if request.body().size_hint().lower() > limit as u64 {
        return Err(over());
    }
    let body = match tokio::time::timeout(
        BODY_TIME,
        Limited::new(request.into_body(), limit).collect(),
    )
    .await
    {
        Ok(Ok(body)) => body.to_bytes(),
        Ok(Err(error)) if error.is::<LengthLimitError>() => return Err(over()),
        _ => return Err(bad_request("the body did not arrive whole".to_owned())),
    };
    if !is_gzip {
        return Ok(body.into());
    }
    let mut plain = Vec::new();
    let read = MultiGzDecoder::new(&*body)
        .take(limit as u64 + 1)
        .read_to_end(&mut plain);
    read.map_err(|error| bad_request(format!("the compressed body is damaged: {error}")))?;
    if plain.len() > limit {
        Err(over())
    } else {
        Ok(plain)
    }
}

fn unknown_route(path: &str) -> Refused {
    let version = path
        .strip_prefix('v')
        .and_then(|rest| rest.split('/').next()?.parse::<u32>().ok());
    match version.filter(|&version| version != PROTOCOL_VERSION) {
        Some(version) => {
            let message = format!(
                "this agent speaks version {PROTOCOL_VERSION} of the protocol, not {version}"
            );
            Refused(StatusCode::BAD_REQUEST, "protocol_mismatch", message)
        }
        None => Refused(
            StatusCode::NOT_FOUND,
            "not_found",
            "there is no such method and path".to_owned(),
        ),
    }
}

fn bad_request(message: String) -> Refused {
    Refused(StatusCode::BAD_REQUEST, "bad_request", message)
}

fn too_large(message: String) -> Refused {
    Refused(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message)
}

fn json_response(message: &impl serde::Serialize) -> Response {
    typed_response("application/json", json(message))
}

fn typed_response(content_type: &'static str, body: Vec<u8>) -> Response {
    let mut response = Response::new(Full::new(body.into()));
    response
        .headers_mut()
        .insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
