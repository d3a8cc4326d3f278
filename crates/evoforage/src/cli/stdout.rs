//! Standard output: exact for a file or a pipe, and with no control characters for a terminal.

use std::io::{self, IsTerminal, Write};

use crate::console::Console;

/// Notices when its reader leaves, and keeps the progress lines out of its way.
#[derive(Debug)]
pub struct Stdout {
    console: Console,
    terminal: Option<Escaper>,
    reader_has_left: bool,
}

impl Stdout {
    pub fn new(console: Console) -> Self {
        Self {
            console,
            terminal: io::stdout().is_terminal().then(Escaper::default),
            reader_has_left: false,
        }
    }

    /// Whether a write failed because the other end of the pipe was closed, as `head` does.
    pub fn reader_has_left(&self) -> bool {
        self.reader_has_left
    }

    fn watch<T>(&mut self, action: impl FnOnce(io::Stdout) -> io::Result<T>) -> io::Result<T> {
        let outcome = self.console.suspend(|| action(io::stdout()));
        outcome.inspect_err(|error| {
            self.reader_has_left |= error.kind() == io::ErrorKind::BrokenPipe;
        })
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(terminal) = &mut self.terminal else {
            return self.watch(|mut stdout| stdout.write(bytes));
        };
        let text = terminal.escape(bytes);
        self.watch(|mut stdout| stdout.write_all(text.as_bytes()))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.watch(|mut stdout| stdout.flush())
    }
}

/// Turns a stream of bytes into harmless text. Its escapes are JSON's, so JSON keeps its meaning.
#[derive(Debug, Default)]
struct Escaper {
    /// The start of a character that the last write cut in two.
    pending: Vec<u8>,
}

impl Escaper {
    fn escape(&mut self, bytes: &[u8]) -> String {
        let bytes = [&std::mem::take(&mut self.pending), bytes].concat();
        let mut text = String::with_capacity(bytes.len());
        let mut chunks = bytes.utf8_chunks().peekable();
        while let Some(chunk) = chunks.next() {
            for character in chunk.valid().chars() {
                if character.is_control() && !matches!(character, '\n' | '\t') {
                    text += &format!("\\u{:04x}", u32::from(character));
                } else {
                    text.push(character);
                }
            }
            match chunks.peek() {
                Some(_) => text.push(char::REPLACEMENT_CHARACTER),
                None => self.pending = chunk.invalid().to_vec(),
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::Escaper;

    #[test]
    fn no_control_character_passes_wherever_the_writes_are_cut() {
        let bytes = b"\xc3\xa9\x1b[2J\r\xc2\x9b1m\x9b\x7f\ta\n";
        for cut in 0..=bytes.len() {
            let mut escaper = Escaper::default();
            let text = escaper.escape(&bytes[..cut]) + &escaper.escape(&bytes[cut..]);
            assert_eq!(text, "é\\u001b[2J\\u000d\\u009b1m\u{fffd}\\u007f\ta\n");
        }
    }
}
