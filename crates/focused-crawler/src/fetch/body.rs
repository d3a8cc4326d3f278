//! Reads as much of a response as its purpose calls for, within the limits.

use bytes::Bytes;
use page_features::{Decompressed, is_binary};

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
    let codings = response
        .headers
        .iter()
        .filter(|(name, _)| *name == "content-encoding");
    let encoding = Vec::from_iter(codings.map(|(_, coding)| coding)).join(",");
    let must_be_text = purpose == Purpose::Page && media_type.is_empty() && encoding.is_empty();

    let mut body = Vec::with_capacity(announced.min(1 << 20));
    while let Some(chunk) = source.chunk().await.map_err(|error| explain(&error))? {
        response.wire_bytes += chunk.len() as u64;
        if must_be_text && body.is_empty() && is_binary(&chunk) {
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

    if !encoding.is_empty() && !body.is_empty() {
        let plain = Decompressed::new(body, &encoding, limits.decompressed);
        let plain = plain.map_err(|error| FetchError::Other(error.to_string()))?;
        if plain.bytes.len() > limits.decompressed && !may_cut {
            return Err(too_large(limits.decompressed));
        }
        (body, response.is_cut_off) = (plain.bytes, plain.is_cut_off);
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
