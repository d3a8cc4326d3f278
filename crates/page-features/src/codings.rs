//! Undoes HTTP's content codings, as leniently as a browser does.

use std::io::{self, ErrorKind, Read};

use flate2::bufread::{DeflateDecoder, GzDecoder};

pub(crate) const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const GZIP_TRAILER_BYTES: usize = 8;
/// Each one may multiply the work.
const MAX_CODINGS: usize = 4;

/// A response's body with its `Content-Encoding` undone: gzip, deflate, Brotli or zstd.
///
/// As in a browser, a missing or wrong checksum and stray bytes after the data do no harm, and
/// deflate may come without its zlib wrapper. A body that is already plain is left as it is.
///
/// ```
/// use page_features::Decompressed;
///
/// let raw_deflate = b"\x01\x05\x00\xfa\xffhello".to_vec();
/// let body = Decompressed::new(raw_deflate, "deflate", 1 << 20)?;
/// assert_eq!(body.bytes, b"hello");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decompressed {
    /// The plain bytes. If there are more than the limit, the rest was left out.
    pub bytes: Vec<u8>,
    /// Whether the compressed data stopped before its end, so that some bytes may be missing.
    pub is_cut_off: bool,
}

impl Decompressed {
    /// Undoes `codings`, the header's value, and stops one byte past `limit`. Names that stand for
    /// no compression, such as `identity` or `utf-8`, are passed over.
    ///
    /// # Errors
    ///
    /// If the data is damaged before its end, or is encoded more than four times.
    pub fn new(body: Vec<u8>, codings: &str, limit: usize) -> io::Result<Self> {
        if codings.split(',').count() > MAX_CODINGS {
            return Err(io::Error::other("its body is encoded more than four times"));
        }
        let mut body = Self {
            bytes: body,
            is_cut_off: false,
        };
        for coding in codings.rsplit(',') {
            let coding = coding.trim().to_ascii_lowercase();
            let mut output = Output {
                bytes: Vec::new(),
                limit,
            };
            match output.decode(&coding, &body.bytes) {
                None => continue,
                Some(Ok(())) => {}
                Some(Err(_)) if is_plain(&body.bytes) => continue,
                Some(Err(cause))
                    if cause.kind() == ErrorKind::UnexpectedEof && !output.bytes.is_empty() =>
                {
                    body.is_cut_off = true;
                }
                Some(Err(cause)) => {
                    let problem = format!("its {coding} body is damaged: {cause}");
                    return Err(io::Error::other(problem));
                }
            }
            // Text can happen to begin as an empty stream does.
            if output.bytes.is_empty() && body.bytes.len() > 2 && is_plain(&body.bytes) {
                continue;
            }
            body.bytes = output.bytes;
            if body.bytes.len() > limit {
                break;
            }
        }
        Ok(body)
    }
}

/// Some servers and archivers keep the header and hand on the decoded body.
fn is_plain(body: &[u8]) -> bool {
    let is_control = |&byte: &u8| byte < b' ' && !byte.is_ascii_whitespace() && byte != 0x1b;
    !body.iter().take(1024).any(is_control)
        || [&b"\xff\xfe"[..], b"\xfe\xff", b"<!", b"<html"]
            .iter()
            .any(|start| body.starts_with(start))
}

struct Output {
    bytes: Vec<u8>,
    limit: usize,
}

impl Output {
    /// `None` if the name is that of no compression.
    fn decode(&mut self, coding: &str, input: &[u8]) -> Option<io::Result<()>> {
        Some(match coding {
            "gzip" | "x-gzip" => self.gunzip(input),
            "deflate" => self.read(DeflateDecoder::new(without_zlib_header(input))),
            "br" => self.read(brotli_decompressor::Decompressor::new(input, 8 << 10)),
            "zstd" => zstd::Decoder::with_buffer(input).and_then(|decoder| self.read(decoder)),
            "compress" | "x-compress" => Err(io::Error::other("no browser reads this coding")),
            _ => return None,
        })
    }

    fn read(&mut self, decoder: impl Read) -> io::Result<()> {
        let room = (self.limit.saturating_add(1)).saturating_sub(self.bytes.len());
        let mut decoder = decoder.take(room as u64);
        decoder.read_to_end(&mut self.bytes).map(drop)
    }

    /// Reads each member's header and data, and passes over its trailer.
    fn gunzip(&mut self, mut input: &[u8]) -> io::Result<()> {
        loop {
            if GzDecoder::new(&mut input).header().is_none() {
                return Err(io::Error::other("it has no gzip header"));
            }
            self.read(DeflateDecoder::new(&mut input))?;
            input = input.get(GZIP_TRAILER_BYTES..).unwrap_or_default();
            if !input.starts_with(GZIP_MAGIC) || self.bytes.len() > self.limit {
                return Ok(());
            }
        }
    }
}

/// RFC 1950: the method is 8, and the first two bytes are a multiple of 31.
fn without_zlib_header(input: &[u8]) -> &[u8] {
    match input {
        [method, flags, data @ ..]
            if method & 0x8f == 8 && u16::from_be_bytes([*method, *flags]).is_multiple_of(31) =>
        {
            data
        }
        _ => input,
    }
}
