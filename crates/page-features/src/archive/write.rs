//! Writes pages as WARC.

use std::io::{self, Write};
use std::time::SystemTime;

use fastwarc::warc::record::{AutoDecode, WarcRecord, WarcRecordType};
use flate2::Compression;
use flate2::write::GzEncoder;
use url::Url;

/// Headers about how the body travelled, which no longer hold for the decoded body.
const TRANSPORT_HEADERS: &[&str] = &["content-encoding", "content-length", "transfer-encoding"];

/// Writes HTTP responses as WARC 1.1 records, with digests.
///
/// ```
/// use page_features::{Url, WarcReader, WarcWriter};
///
/// let url = Url::parse("https://example.org/")?;
/// let mut writer = WarcWriter::gzip(Vec::new());
/// let headers = [("Content-Type", "text/html")];
/// writer.write_response(&url, std::time::SystemTime::now(), 200, headers, b"<title>Home</title>")?;
///
/// let mut reader = WarcReader::new(std::io::Cursor::new(writer.finish()?), "memory")?;
/// assert_eq!(reader.next().unwrap()?.parse()?.title(), "Home");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct WarcWriter<W> {
    output: W,
    gzip: bool,
}

impl<W: Write> WarcWriter<W> {
    /// Writes plain WARC.
    pub fn new(output: W) -> Self {
        Self {
            output,
            gzip: false,
        }
    }

    /// Writes each record as a gzip member of its own, as indexing tools need.
    pub fn gzip(output: W) -> Self {
        Self { output, gzip: true }
    }

    /// Writes one response. `body` is the decoded body: its length and coding headers are
    /// replaced, and a line end in a header becomes a space.
    ///
    /// # Errors
    ///
    /// If the output cannot be written.
    pub fn write_response(
        &mut self,
        url: &Url,
        fetched: SystemTime,
        status: u16,
        headers: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
        body: &[u8],
    ) -> io::Result<()> {
        let reason = if status == 200 { "OK" } else { "" };
        let mut block = format!("HTTP/1.1 {status} {reason}\r\n").into_bytes();
        for (name, value) in headers {
            let (name, value) = (name.as_ref(), value.as_ref());
            if !TRANSPORT_HEADERS
                .iter()
                .any(|each| name.eq_ignore_ascii_case(each))
            {
                let line = format!("{name}: {value}").replace(['\r', '\n'], " ");
                write!(block, "{line}\r\n")?;
            }
        }
        write!(block, "Content-Length: {}\r\n\r\n", body.len())?;
        block.extend_from_slice(body);

        let mut record = WarcRecord::new();
        record.init_headers(WarcRecordType::Response, None);
        record.set_record_date(fetched.into());
        record.headers_mut().set("WARC-Target-URI", url);
        record.set_is_http(true);
        record.set_bytes_payload(block);
        record.parse_http_with_opts(AutoDecode::None, usize::MAX, false)?;
        let mut bytes = Vec::new();
        record.write_with_checksum(&mut bytes)?;
        if self.gzip {
            let mut member = GzEncoder::new(&mut self.output, Compression::default());
            member.write_all(&bytes)?;
            member.try_finish()
        } else {
            self.output.write_all(&bytes)
        }
    }

    /// Flushes the output and gives it back.
    ///
    /// # Errors
    ///
    /// If the output cannot be written.
    pub fn finish(mut self) -> io::Result<W> {
        self.output.flush()?;
        Ok(self.output)
    }
}
