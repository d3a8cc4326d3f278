//! Reads the pages of a WARC file as a stream.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use fastwarc::warc::header::{HeaderEncoding, HeaderMap};
use fastwarc::warc::record::{WarcRecord, WarcRecordType};
use flate2::read::MultiGzDecoder;
use url::Url;

use super::{RawPage, http, read_body, unreadable};
use crate::Error;
use crate::codings::GZIP_MAGIC;

const MAX_HTTP_HEADER_BYTES: usize = 256 << 10;

/// The HTML pages of a WARC file, plain or gzipped, one in memory at a time.
///
/// A page is a `response` with a 2xx status, or a `resource`, whose type is HTML or not given.
/// Every other record is passed over. After [`Error::Unreadable`] the pages go on;
/// [`Error::CutOff`] and [`Error::BadWarc`] end them.
///
/// ```no_run
/// for stored in page_features::WarcReader::open("site.warc.gz")? {
///     println!("{}", stored?.parse()?.title());
/// }
/// # Ok::<(), page_features::Error>(())
/// ```
pub struct WarcReader {
    name: String,
    /// The current record, which owns the stream. `None` once that has ended.
    record: Option<WarcRecord>,
    records: u64,
    any_type: bool,
    at_end: Arc<AtomicBool>,
}

impl WarcReader {
    /// Opens a file.
    ///
    /// # Errors
    ///
    /// [`Error::Unreadable`] if the file cannot be read.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().display().to_string();
        let file = File::open(path).map_err(|source| unreadable(&name, source))?;
        Self::new(file, name)
    }

    /// Reads any stream, such as a pipe. Errors call it `name`.
    ///
    /// # Errors
    ///
    /// [`Error::Unreadable`] if its first bytes cannot be read.
    pub fn new(
        mut reader: impl Read + Send + 'static,
        name: impl Into<String>,
    ) -> Result<Self, Error> {
        let name = name.into();
        let mut head = Vec::new();
        let read = reader.by_ref().take(2).read_to_end(&mut head);
        read.map_err(|source| unreadable(&name, source))?;
        let is_gzip = head == GZIP_MAGIC;
        let whole = Cursor::new(head).chain(reader);
        let at_end = Arc::<AtomicBool>::default();
        let stream = Stream {
            // Unlike `fastwarc`'s own decoder, this one notices a member that is cut off.
            inner: if is_gzip {
                Box::new(MultiGzDecoder::new(whole))
            } else {
                Box::new(whole)
            },
            position: 0,
            at_end: Arc::clone(&at_end),
        };
        let mut record = WarcRecord::new();
        record.attach_reader(BufReader::with_capacity(64 << 10, stream));
        Ok(Self {
            name,
            record: Some(record),
            records: 0,
            any_type: false,
            at_end,
        })
    }

    /// Also gives the 2xx responses that are not HTML, such as robots.txt.
    #[must_use]
    pub fn any_type(self, any_type: bool) -> Self {
        Self { any_type, ..self }
    }

    /// Whether a file that starts with these bytes, five or more, is one for this reader.
    pub fn recognizes(head: &[u8]) -> bool {
        head.starts_with(GZIP_MAGIC) || head.starts_with(b"WARC/")
    }

    fn broken(&mut self, source: io::Error) -> Error {
        self.record = None;
        let (file, records) = (self.name.clone(), self.records);
        if source.kind() == io::ErrorKind::UnexpectedEof || self.at_end.load(Ordering::Relaxed) {
            Error::CutOff { file, records }
        } else {
            Error::BadWarc {
                file,
                records,
                source,
            }
        }
    }
}

impl Iterator for WarcReader {
    type Item = Result<RawPage, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let record = self.record.as_mut()?;
            let Some(started) = record.next_inplace() else {
                self.record = None;
                return None;
            };
            let stored = match started.and_then(|()| read_record(record)) {
                Ok(stored) => stored,
                Err(source) => return Some(Err(self.broken(source))),
            };
            self.records += 1;
            if let Some(page) =
                stored.and_then(|stored| stored.into_page(self.any_type).transpose())
            {
                let place = format_args!("{}, record {}", self.name, self.records);
                return Some(page.map_err(|source| unreadable(place, source)));
            }
        }
    }
}

impl fmt::Debug for WarcReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WarcReader")
            .field("name", &self.name)
            .field("records", &self.records)
            .finish_non_exhaustive()
    }
}

/// A record that may hold a page.
struct Stored {
    address: String,
    /// The record's own type: that of the page, unless it is `application/http`.
    content_type: Option<String>,
    is_http: bool,
    block: Vec<u8>,
    is_whole: bool,
}

/// Reads a record to its end, and keeps it if it may be a page. An error here ends the file.
fn read_record(record: &mut WarcRecord) -> io::Result<Option<Stored>> {
    let header = |name| record.headers().get(name).map(String::from);
    let length = header("Content-Length").and_then(|length| length.parse::<u64>().ok());
    let length = length.ok_or_else(|| io::Error::other("a record has no Content-Length"))?;
    // wget puts the address in angle brackets.
    let address = header("WARC-Target-URI").unwrap_or_default();
    let address = address.trim_matches(['<', '>']).to_owned();
    let content_type = header("Content-Type");
    let is_http = record.is_http();
    let wanted = match record.record_type() {
        WarcRecordType::Response if is_http => true,
        WarcRecordType::Response | WarcRecordType::Resource => {
            content_type.is_some() && http::is_html(content_type.as_deref())
        }
        _ => false,
    };
    let reader = record.reader_mut().ok_or(io::ErrorKind::UnexpectedEof)?;
    let block = if wanted {
        read_body(&mut *reader)?
    } else {
        Vec::new()
    };
    let passed_over = io::copy(reader, &mut io::sink())?;
    if block.len() as u64 + passed_over < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(wanted.then_some(Stored {
        address,
        content_type,
        is_http,
        block,
        is_whole: passed_over == 0,
    }))
}

impl Stored {
    fn into_page(self, any_type: bool) -> io::Result<Option<RawPage>> {
        let address = self.address;
        let about = |cause: &dyn fmt::Display| io::Error::other(format!("{address}: {cause}"));
        let mut headers = HeaderMap::new(HeaderEncoding::Latin1);
        let mut content_type = self.content_type;
        let mut block = Cursor::new(self.block);
        if self.is_http {
            let parsed = headers.parse_with_opts(&mut block, true, MAX_HTTP_HEADER_BYTES, true);
            parsed.map_err(|cause| about(&cause))?;
            let status = headers
                .status_code()
                .ok_or_else(|| about(&"it has no HTTP status"))?;
            content_type = headers.get("Content-Type").map(String::from);
            let is_wanted = any_type || http::is_html(content_type.as_deref());
            if !(200..300).contains(&status) || !is_wanted {
                return Ok(None);
            }
        }
        if !self.is_whole {
            return Err(about(&Error::TooLarge));
        }
        let url = Url::parse(&address).map_err(|cause| about(&cause))?;
        let header_bytes = block.position() as usize;
        let mut body = block.into_inner();
        body.drain(..header_bytes);
        let body = http::decode(body, &headers).map_err(|cause| about(&cause))?;
        Ok(Some(RawPage::new(url, body, content_type.as_deref())))
    }
}

/// Lets `fastwarc`, which wants to seek but only asks where it is, read a pipe.
struct Stream {
    inner: Box<dyn Read + Send>,
    position: u64,
    at_end: Arc<AtomicBool>,
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.position += count as u64;
        self.at_end.store(count == 0, Ordering::Relaxed);
        Ok(count)
    }
}

impl Seek for Stream {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match to {
            SeekFrom::Current(0) => Ok(self.position),
            _ => Err(io::ErrorKind::Unsupported.into()),
        }
    }
}
