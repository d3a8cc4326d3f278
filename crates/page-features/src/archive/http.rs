//! The HTTP response in a WARC record.

use std::io::{self, Cursor};

use fastwarc::stream_io::brotli::BrotliReader;
use fastwarc::stream_io::zstd::ZstdReader;
use fastwarc::warc::header::HeaderMap;
use flate2::read::{DeflateDecoder, GzDecoder, ZlibDecoder};
use httparse::Status;

use super::read_body;
use crate::{Error, Page, html};

/// A body with no declared type is given the benefit of the doubt.
pub(super) fn is_html(content_type: Option<&str>) -> bool {
    let media_type = html::media_type(content_type.unwrap_or_default());
    let types = ["", "text/html", "application/xhtml+xml"];
    types
        .iter()
        .any(|each| media_type.eq_ignore_ascii_case(each))
}

/// Undoes the transfer and content codings that the headers name.
pub(super) fn decode(mut body: Vec<u8>, headers: &HeaderMap) -> io::Result<Vec<u8>> {
    let mut named = headers.get_multiple("Content-Encoding");
    named.extend(headers.get_multiple("Transfer-Encoding"));
    let codings: Vec<&str> = named.iter().flat_map(|value| value.split(',')).collect();
    if codings.len() > 4 {
        return Err(io::Error::other("its body is encoded more than four times"));
    }
    for coding in codings.into_iter().rev() {
        if body.len() > Page::MAX_BYTES {
            return Err(io::Error::other(Error::TooLarge));
        }
        let coding = coding.trim().to_ascii_lowercase();
        body = undo(&coding, body)
            .map_err(|cause| io::Error::other(format!("its {coding} body is damaged: {cause}")))?;
    }
    Ok(body)
}

fn undo(coding: &str, body: Vec<u8>) -> io::Result<Vec<u8>> {
    // Some archivers store the decoded body under the original headers.
    if body.trim_ascii_start().starts_with(b"<") && coding != "br" {
        return Ok(body);
    }
    match coding {
        "chunked" => join_chunks(&body),
        "gzip" | "x-gzip" => read_body(GzDecoder::new(&body[..])),
        // Servers send "deflate" both with and without its zlib wrapper.
        "deflate" => read_body(ZlibDecoder::new(&body[..]))
            .or_else(|_| read_body(DeflateDecoder::new(&body[..]))),
        "br" => read_body(BrotliReader::new(Cursor::new(body))),
        "zstd" => read_body(ZstdReader::new(Cursor::new(body))),
        _ => Ok(body),
    }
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
