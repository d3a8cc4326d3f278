//! Applies a wrapper to a stream of text, in bounded memory.

use std::{
    collections::VecDeque,
    io::{self, BufRead},
};

use crate::{Document, Error, Extraction, Value, Wrapper};

pub(crate) const MAX_LINE_BYTES: usize = 64 << 20;
/// How far a match may reach into the lines before and after its value.
const REACH: usize = 64 << 10;
/// How much is scanned at once when matches can cross lines.
const WINDOW: usize = 16 * REACH;

/// The lines of a stream in which a wrapper finds something: see [`Wrapper::extract_lines`].
#[derive(Debug)]
pub struct Lines<'a, R> {
    wrapper: &'a Wrapper,
    reader: R,
    crosses_lines: bool,
    /// Whole lines, of which the first `reported` bytes are kept only as context.
    window: String,
    reported: usize,
    /// The number of the line that starts at `reported`.
    line: usize,
    unfinished_line: Vec<u8>,
    ready: VecDeque<(usize, Extraction)>,
    ended: bool,
}

impl Wrapper {
    /// Streams UTF-8 text, and yields the number (from 1) and findings of each line on which a
    /// value starts. Spans count from the start of that line.
    ///
    /// Bytes that are not UTF-8 read as U+FFFD, and CRLF as a newline. A match may cross lines, up
    /// to 64 KiB on each side. If no pattern can, a line is yielded as soon as it has been read.
    /// A line over 64 MiB, or a failed read, yields an error and ends the stream.
    pub fn extract_lines<R: BufRead>(&self, reader: R) -> Lines<'_, R> {
        Lines {
            wrapper: self,
            reader,
            crosses_lines: self
                .fields()
                .iter()
                .any(|field| field.matcher().pattern().can_match_newline()),
            window: String::new(),
            reported: 0,
            line: 1,
            unfinished_line: Vec::new(),
            ready: VecDeque::new(),
            ended: false,
        }
    }
}

impl<R: BufRead> Lines<'_, R> {
    /// Whether the next item is at hand. If not, asking for it may wait for the reader.
    pub fn is_ready(&self) -> bool {
        !self.ready.is_empty()
    }

    /// Adds the whole lines of one read to the window.
    fn read(&mut self) -> Result<(), Error> {
        let bytes = match self.reader.fill_buf() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(()),
            other => other.map_err(Error::Io)?,
        };
        let bytes = &bytes[..bytes.len().min(WINDOW)];
        self.ended = bytes.is_empty();
        let whole = bytes
            .iter()
            .rposition(|&byte| byte == b'\n')
            .map_or(0, |at| at + 1);
        if whole > 0 || self.ended {
            self.unfinished_line.extend_from_slice(&bytes[..whole]);
            let text = String::from_utf8_lossy(&self.unfinished_line).replace("\r\n", "\n");
            let is_first = self.line == 1 && self.window.is_empty();
            self.window += text
                .strip_prefix('\u{feff}')
                .filter(|_| is_first)
                .unwrap_or(&text);
            self.unfinished_line.clear();
        }
        self.unfinished_line.extend_from_slice(&bytes[whole..]);
        let taken = bytes.len();
        self.reader.consume(taken);
        if self.unfinished_line.len() > MAX_LINE_BYTES {
            let line = self.line + newlines(&self.window[self.reported..]);
            return Err(too_long(line));
        }
        Ok(())
    }

    /// The start of the line that holds `offset`.
    fn line_start(&self, offset: usize) -> usize {
        let before = &self.window[..self.window.floor_char_boundary(offset)];
        before.rfind('\n').map_or(0, |at| at + 1)
    }

    /// Reports the lines whose matches no later input can change.
    fn scan(&mut self) {
        let waits = self.crosses_lines && !self.ended;
        if waits && self.window.len() - self.reported < WINDOW {
            return;
        }
        let settled = if waits {
            self.line_start(self.window.len() - REACH)
        } else {
            self.window.len()
        };
        if settled <= self.reported {
            return;
        }
        let mut values = self.wrapper.values(&Document::from_text(&self.window));
        values.retain(|value| (self.reported..settled).contains(&value.span.start));
        values.sort_by_key(|value| value.span.start);
        let mut values = values.into_iter().peekable();
        let mut start = self.reported;
        for line in self.window[self.reported..settled].split_inclusive('\n') {
            let end = start + line.len();
            let mut own: Vec<Value> =
                std::iter::from_fn(|| values.next_if(|value| value.span.start < end)).collect();
            if !own.is_empty() {
                own.sort_by_key(|value| value.field);
                own.iter_mut().for_each(|value| {
                    value.span = value.span.start - start..value.span.end - start
                });
                let document = Document::from_text(&self.window[start..]);
                self.ready
                    .push_back((self.line, self.wrapper.extraction(&document, own)));
            }
            self.line += 1;
            start = end;
        }
        let kept = if waits {
            self.line_start(settled.saturating_sub(REACH))
        } else {
            settled
        };
        self.window.drain(..kept);
        self.reported = settled - kept;
    }
}

pub(crate) fn too_long(line: usize) -> Error {
    let message = format!("the line is over the limit of {} MiB", MAX_LINE_BYTES >> 20);
    Error::at(line, Error::Format(message))
}

fn newlines(text: &str) -> usize {
    text.matches('\n').count()
}

impl<R: BufRead> Iterator for Lines<'_, R> {
    type Item = Result<(usize, Extraction), Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() && !self.ended {
            if let Err(error) = self.read() {
                self.ended = true;
                return Some(Err(error));
            }
            self.scan();
        }
        self.ready.pop_front().map(Ok)
    }
}
