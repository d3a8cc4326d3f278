//! The responses of a site that has no server.

use focused_crawler::fetch::{Headers, Request, Response};
use xxhash_rust::xxh3::xxh3_64;

/// Answers with a stored page as a server would, so that a crawl can ask whether it has changed.
pub fn stored_page(request: &Request, content_type: Option<&str>, body: Vec<u8>) -> Response {
    let etag = format!("\"{:016x}\"", xxh3_64(&body));
    if request.headers().get("if-none-match") == Some(&etag) {
        return empty_response(304, [("etag", etag.as_str())]);
    }
    let headers = content_type
        .map(|value| ("content-type", value))
        .into_iter()
        .chain([("etag", etag.as_str())]);
    Response::new(200, headers.collect(), body)
}

/// A response with no body.
pub fn empty_response<const N: usize>(status: u16, headers: [(&str, &str); N]) -> Response {
    let mut response = Response::default();
    (response.status, response.headers) = (status, Headers::from_iter(headers));
    response
}
