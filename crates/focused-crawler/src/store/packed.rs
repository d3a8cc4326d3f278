//! A record as the databases keep it: JSON, with its links and its body deflated beside it.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;

use super::{Detail, Record};

/// A damaged row must not unpack into all of memory.
const MAX_UNPACKED_BYTES: u64 = 1 << 30;
/// The level below it uses fixed codes, which makes a store half as large again.
const LEVEL: Compression = Compression::new(2);

pub(super) type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub(super) struct Packed {
    pub record: String,
    pub links: Vec<u8>,
    pub body: Option<Vec<u8>>,
}

/// Makes its encoder at the first record and reuses it: making one costs more than packing a page.
#[derive(Debug, Default)]
pub(super) struct Packer(Option<DeflateEncoder<Vec<u8>>>);

impl Packer {
    /// Takes the links out of the record.
    pub fn pack(&mut self, record: &mut Record) -> Fallible<Packed> {
        let encoder = self
            .0
            .get_or_insert_with(|| DeflateEncoder::new(Vec::new(), LEVEL));
        let mut deflate = |bytes: &[u8]| {
            encoder.write_all(bytes)?;
            encoder.reset(Vec::new())
        };
        let links = std::mem::take(&mut record.visit.links);
        Ok(Packed {
            record: serde_json::to_string(record)?,
            links: deflate(&serde_json::to_vec(&links)?)?,
            body: record.visit.body.as_deref().map(deflate).transpose()?,
        })
    }
}

/// The three columns that [`unpack`] takes.
pub(super) fn columns(detail: Detail) -> &'static str {
    match detail {
        Detail::Summary => "record, CAST(NULL AS bytea), CAST(NULL AS bytea)",
        Detail::Links => "record, links, CAST(NULL AS bytea)",
        Detail::Full => "record, links, body",
    }
}

pub(super) fn unpack(record: &str, links: Option<&[u8]>, body: Option<&[u8]>) -> Fallible<Record> {
    let inflate = |packed: &[u8]| {
        let mut bytes = Vec::new();
        DeflateDecoder::new(packed)
            .take(MAX_UNPACKED_BYTES)
            .read_to_end(&mut bytes)
            .map(|_| bytes)
    };
    let mut record: Record = serde_json::from_str(record)?;
    if let Some(links) = links {
        record.visit.links = serde_json::from_slice(&inflate(links)?)?;
    }
    record.visit.body = body.map(inflate).transpose()?.map(Into::into);
    Ok(record)
}
