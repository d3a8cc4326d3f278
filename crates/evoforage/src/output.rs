//! Where a step writes its results.

use std::io::{self, BufWriter, Write};

/// The caller's writer, buffered. Flush it at the end, or a full disk goes unreported.
pub struct Output<'a>(BufWriter<&'a mut dyn Write>);

impl<'a> Output<'a> {
    pub fn new(writer: &'a mut dyn Write) -> Self {
        Self(BufWriter::new(writer))
    }

    pub fn json_line(&mut self, value: &impl serde::Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.0, value)?;
        self.0.write_all(b"\n")
    }
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Escapes control characters but for tabs and line ends, so that a page's text cannot send
/// commands to a terminal.
///
/// ```
/// assert_eq!(evoforage::printable("é\x1b[2J\tb\n"), "é\\u{1b}[2J\tb\n");
/// ```
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
