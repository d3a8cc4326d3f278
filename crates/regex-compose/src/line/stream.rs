//! Applies a line's pattern to a stream, in bounded memory.

use std::io::{self, BufRead};

use super::{LineWrapper, text};
use crate::lines::{MAX_LINE_BYTES, too_long};
use crate::{Error, Extraction};

/// One line of a stream, and its record.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// Its number, from 1.
    pub number: usize,
    /// The line, without its line break.
    pub text: String,
    /// Its record, or `None` if it does not fit the pattern.
    pub found: Option<Extraction>,
}

/// The lines of a stream: see [`LineWrapper::extract_lines`].
#[derive(Debug)]
pub struct LineReader<'a, R> {
    wrapper: &'a LineWrapper,
    reader: R,
    number: usize,
    is_ready: bool,
    ended: bool,
}

impl LineWrapper {
    /// Streams UTF-8 text, and yields each line that is not blank as soon as it has been read.
    ///
    /// Bytes that are not UTF-8 read as U+FFFD, and CRLF as a newline. A line over 64 MiB, or a
    /// failed read, yields an error and ends the stream.
    ///
    /// ```
    /// let wrapper = regex_compose::LineWrapper::new(r"^(?P<level>[A-Z]+) (?P<message>.*)")?;
    /// let log = "INFO up\n  at main\nWARN slow\n".as_bytes();
    /// let lines = wrapper.extract_lines(log).collect::<Result<Vec<_>, _>>()?;
    /// assert_eq!(lines.iter().filter(|line| line.found.is_none()).count(), 1);
    /// # Ok::<(), regex_compose::Error>(())
    /// ```
    pub fn extract_lines<R: BufRead>(&self, reader: R) -> LineReader<'_, R> {
        LineReader {
            wrapper: self,
            reader,
            number: 0,
            is_ready: false,
            ended: false,
        }
    }
}

impl<R: BufRead> LineReader<'_, R> {
    /// Whether the next item is at hand. If not, asking for it may wait for the reader.
    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    fn read_line(&mut self) -> Result<Vec<u8>, Error> {
        self.number += 1;
        let mut line = Vec::new();
        while !self.ended && !line.ends_with(b"\n") {
            let bytes = match self.reader.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                other => other.map_err(Error::Io)?,
            };
            let end = bytes.iter().position(|&byte| byte == b'\n');
            let (own, rest) = bytes.split_at(end.map_or(bytes.len(), |at| at + 1));
            if line.len() + own.len() > MAX_LINE_BYTES {
                return Err(too_long(self.number));
            }
            line.extend_from_slice(own);
            self.is_ready = rest.first().is_some_and(u8::is_ascii_graphic) && rest.contains(&b'\n');
            self.ended = bytes.is_empty();
            let taken = own.len();
            self.reader.consume(taken);
        }
        Ok(line)
    }
}

impl<R: BufRead> Iterator for LineReader<'_, R> {
    type Item = Result<Line, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.ended {
            let bytes = match self.read_line() {
                Ok(bytes) => bytes,
                Err(error) => {
                    self.ended = true;
                    return Some(Err(error));
                }
            };
            let line = String::from_utf8_lossy(&bytes);
            let unmarked = line.strip_prefix('\u{feff}').filter(|_| self.number == 1);
            let text = text::without_break(unmarked.unwrap_or(&line));
            if !text.trim().is_empty() {
                return Some(Ok(Line {
                    number: self.number,
                    found: self.wrapper.extract(text),
                    text: text.to_owned(),
                }));
            }
        }
        None
    }
}
