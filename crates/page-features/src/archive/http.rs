//! The HTTP response in a WARC record.

use std::io;

use fastwarc::warc::header::HeaderMap;
use httparse::Status;

use crate::codings::GZIP_MAGIC;
use crate::{Decompressed, Page, html};

/// A body with no declared type is given the benefit of the doubt.
pub(super) fn is_html(content_type: Option<&str>) -> bool {
    let media_type = html::media_type(content_type.unwrap_or_default());
    let types = ["", "text/html", "application/xhtml+xml"];
    types
        .iter()
        .any(|each| media_type.eq_ignore_ascii_case(each))
}

/// Undoes chunking and compression. Archivers undo either and keep its header, or drop the header
/// alone, so the bytes have the last word.
pub(super) fn decode(body: Vec<u8>, headers: &HeaderMap) -> io::Result<Vec<u8>> {
    let mut named = headers.get_multiple("Content-Encoding");
    named.extend(headers.get_multiple("Transfer-Encoding"));
    let codings = named.join(",").to_ascii_lowercase();
    let begins_with_chunk = body.first().is_some_and(u8::is_ascii_hexdigit)
        && matches!(httparse::parse_chunk_size(&body), Ok(Status::Complete(_)));
    let body = match begins_with_chunk.then(|| join_chunks(&body)) {
        Some(Ok(joined)) if codings.contains("chunked") || ends_with_last_chunk(&body) => joined,
        Some(Err(cause)) if codings.contains("chunked") => {
            let problem = format!("its chunked body is damaged: {cause}");
            return Err(io::Error::other(problem));
        }
        _ => body,
    };
    let body = decompress(body, &codings)?;
    if body.starts_with(GZIP_MAGIC) && is_html(headers.get("Content-Type").as_deref()) {
        decompress(body, "gzip")
    } else {
        Ok(body)
    }
}

fn decompress(body: Vec<u8>, codings: &str) -> io::Result<Vec<u8>> {
    let plain = Decompressed::new(body, codings, Page::MAX_BYTES)?;
    if plain.is_cut_off {
        return Err(io::Error::other("its compressed body is cut off"));
    }
    Ok(plain.bytes)
}

fn ends_with_last_chunk(body: &[u8]) -> bool {
    body.trim_ascii_end().ends_with(b"\n0")
}

fn join_chunks(mut rest: &[u8]) -> io::Result<Vec<u8>> {
    let mut body = Vec::with_capacity(rest.len());
    loop {
        let Ok(Status::Complete((start, size))) = httparse::parse_chunk_size(rest) else {
            return Err(io::Error::other("a chunk has no valid size"));
        };
        if size == 0 {
            return Ok(body);
        }
        let chunk = usize::try_from(size)
            .ok()
            .and_then(|size| rest[start..].split_at_checked(size));
        let (chunk, after) = chunk.ok_or_else(|| io::Error::other("a chunk is cut short"))?;
        body.extend_from_slice(chunk);
        rest = after.trim_ascii_start();
    }
}
