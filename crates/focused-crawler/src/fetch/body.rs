//! Reads as much of a response as its purpose calls for, within the limits.

use std::io::Read;

use bytes::Bytes;
use flate2::read::{MultiGzDecoder, ZlibDecoder};

use super::{FetchError, Purpose, Response};
use crate::sitemap;

const MAX_ROBOTS_BYTES: usize = 512 << 10;
/// An unwanted body up to this size is cheaper to read than a new connection is to open.
const MAX_DRAINED_BYTES: u64 = 16 << 10;

#[derive(Debug, Clone, Copy)]
pub(super) struct Limits {
    pub body: usize,
    pub decompressed: usize,
}

/// Fills in the body of `response`, whose status and headers are set.
pub(super) async fn read(
    mut source: reqwest::Response,
    response: &mut Response,
    purpose: Purpose,
    limits: Limits,
) -> Result<(), FetchError> {
    let media_type = response.headers.get("content-type").unwrap_or_default();
    let is_wanted = match purpose {
        Purpose::Resource => true,
        Purpose::Page => source.status().is_success() && may_be_page(media_type),
        Purpose::Robots | Purpose::Sitemap => source.status().is_success(),
    };
    if !is_wanted {
        if source
            .content_length()
            .is_some_and(|length| length <= MAX_DRAINED_BYTES)
        {
            response.wire_bytes += source.bytes().await.map_or(0, |body| body.len() as u64);
        }
        return Ok(());
    }

    let limits = match purpose {
        Purpose::Robots => Limits {
            body: MAX_ROBOTS_BYTES,
            decompressed: MAX_ROBOTS_BYTES,
        },
        Purpose::Sitemap => Limits {
            body: sitemap::MAX_BYTES,
            decompressed: sitemap::MAX_BYTES,
        },
        Purpose::Page | Purpose::Resource => limits,
    };
    let may_cut = purpose == Purpose::Robots;
    let too_large = |limit: usize| FetchError::TooLarge(limit as u64);
    let announced = usize::try_from(source.content_length().unwrap_or(0)).unwrap_or(usize::MAX);
    if announced > limits.body && !may_cut {
        return Err(too_large(limits.body));
    }
    let encoding = response
        .headers
        .get("content-encoding")
        .unwrap_or_default()
        .trim()
        .to_ascii_lowercase();
    let must_be_text = purpose == Purpose::Page && media_type.is_empty() && encoding.is_empty();

    let mut body = Vec::with_capacity(announced.min(1 << 20));
    while let Some(chunk) = source.chunk().await.map_err(|error| explain(&error))? {
        response.wire_bytes += chunk.len() as u64;
        if must_be_text && body.is_empty() && chunk.iter().take(1024).any(|&byte| byte == 0) {
            return Ok(());
        }
        body.extend_from_slice(&chunk);
        if body.len() > limits.body {
            if may_cut {
                break;
            }
            return Err(too_large(limits.body));
        }
    }

    if let Some(plain) = decompress(&encoding, &body, limits.decompressed + 1)? {
        if plain.len() > limits.decompressed && !may_cut {
            return Err(too_large(limits.decompressed));
        }
        body = plain;
        response.headers.remove("content-encoding");
        response.headers.remove("content-length");
    }
    response.headers.remove("transfer-encoding");
    body.shrink_to_fit();
    response.body = Some(Bytes::from(body));
    Ok(())
}

/// Whether a `Content-Type` is that of a page, or missing.
pub(crate) fn may_be_page(content_type: &str) -> bool {
    let media_type = content_type
        .split([';', ','])
        .next()
        .unwrap_or_default()
        .trim();
    ["text/html", "application/xhtml+xml", "text/plain", ""]
        .iter()
        .any(|page| media_type.eq_ignore_ascii_case(page))
}

/// At most `limit` bytes of the plain body, or `None` if it is not compressed.
fn decompress(encoding: &str, body: &[u8], limit: usize) -> Result<Option<Vec<u8>>, FetchError> {
    let decoder: Box<dyn Read> = match encoding {
        _ if body.is_empty() => return Ok(None),
        "gzip" | "x-gzip" => Box::new(MultiGzDecoder::new(body)),
        "deflate" => Box::new(ZlibDecoder::new(body)),
        "br" | "zstd" | "compress" => {
            return Err(FetchError::Other(format!(
                "the body is in {encoding}, which was not asked for"
            )));
        }
        _ => return Ok(None),
    };
    let mut plain = Vec::new();
    let outcome = decoder.take(limit as u64).read_to_end(&mut plain);
    outcome
        .map_err(|error| FetchError::Other(format!("the compressed body is damaged: {error}")))?;
    Ok(Some(plain))
}

/// Names the innermost cause, which unlike the outer ones quotes no URL or proxy.
pub(super) fn explain(error: &reqwest::Error) -> FetchError {
    let mut cause: &(dyn std::error::Error + 'static) = error;
    while let Some(inner) = cause.source() {
        cause = inner;
    }
    match cause.downcast_ref::<FetchError>() {
        Some(own) => own.clone(),
        None if error.is_timeout() => FetchError::Timeout,
        None if error.is_builder() => FetchError::Other(cause.to_string()),
        None => FetchError::Connection(cause.to_string()),
    }
}
