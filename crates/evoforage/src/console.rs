//! The terminal: results on standard output, notes and progress on standard error, and Ctrl-C.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Once};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// What shells report for a command that Ctrl-C ended.
const INTERRUPTED_STATUS: i32 = 130;

/// Clones share one terminal.
#[derive(Debug, Clone)]
pub struct Console {
    quiet: bool,
    results_are_notes: bool,
    bars: MultiProgress,
    reader_has_left: Arc<AtomicBool>,
    interrupted: Arc<AtomicBool>,
    interrupt_guards: Arc<AtomicUsize>,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        let target = if quiet {
            ProgressDrawTarget::hidden()
        } else {
            ProgressDrawTarget::stderr()
        };
        Self {
            quiet,
            results_are_notes: false,
            bars: MultiProgress::with_draw_target(target),
            reader_has_left: Arc::default(),
            interrupted: Arc::default(),
            interrupt_guards: Arc::default(),
        }
    }

    /// Buffered standard output. Flush it at the end, or a full disk goes unreported.
    pub fn output(&self) -> Output {
        Output(BufWriter::new(Pipe(self.clone())))
    }

    /// The same terminal, for a step whose results are only notes on a larger job.
    pub fn aside(&self) -> Self {
        Self {
            results_are_notes: true,
            ..self.clone()
        }
    }

    /// Whether a write failed because the other end of the pipe was closed, as `head` does.
    pub fn reader_has_left(&self) -> bool {
        self.reader_has_left.load(Ordering::Relaxed)
    }

    /// A line on standard error, unless `--quiet`.
    pub fn note(&self, message: impl Display) {
        if !self.quiet {
            self.tell(&message.to_string());
        }
    }

    /// A problem that does not stop the command.
    pub fn warn(&self, message: impl Display) {
        self.tell(&format!("warning: {message}"));
    }

    /// The error with its causes, less those that an outer message already quotes.
    pub fn error(&self, error: &anyhow::Error) {
        let mut message = String::from("error");
        for cause in error.chain().map(ToString::to_string) {
            if !message.ends_with(&cause) {
                message = format!("{message}: {cause}");
            }
        }
        self.tell(&message);
    }

    fn tell(&self, message: &str) {
        // With standard error closed there is nowhere left to complain.
        let _ = self
            .bars
            .suspend(|| writeln!(io::stderr(), "{}", printable(message)));
    }

    /// A progress line, drawn only on a terminal and cleared when dropped.
    pub fn progress(&self, label: &str, total: Option<u64>) -> ProgressBar {
        let template = match total {
            Some(_) => "{prefix} [{bar:20}] {percent:>3}% {wide_msg}",
            None => "{spinner} {prefix} {wide_msg}",
        };
        let style = ProgressStyle::with_template(template)
            .unwrap_or_else(|_| ProgressStyle::default_bar())
            .progress_chars("=> ");
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
            .with_style(style)
            .with_prefix(printable(label))
            .with_finish(ProgressFinish::AndClear);
        let bar = self.bars.add(bar);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        bar
    }

    /// While the guard lives, the first Ctrl-C only raises its flag, so that the work can stop
    /// and keep what it has. A second one ends the process.
    pub fn catch_interrupt(&self) -> InterruptGuard {
        static HANDLER: Once = Once::new();
        self.interrupt_guards.fetch_add(1, Ordering::SeqCst);
        HANDLER.call_once(|| {
            let console = self.clone();
            if let Err(error) = ctrlc::set_handler(move || console.on_interrupt()) {
                self.warn(format_args!("Ctrl-C will stop at once: {error}"));
            }
        });
        InterruptGuard(self.clone())
    }

    fn on_interrupt(&self) {
        let nobody_listens = self.interrupt_guards.load(Ordering::SeqCst) == 0;
        if self.interrupted.swap(true, Ordering::SeqCst) || nobody_listens {
            std::process::exit(INTERRUPTED_STATUS);
        }
        self.note("stopping; press Ctrl-C again to stop at once");
    }

    pub fn was_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::SeqCst)
    }
}

/// Escapes control characters, so that a page's text cannot send commands to the terminal.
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

#[derive(Debug)]
pub struct InterruptGuard(Console);

impl InterruptGuard {
    /// Turns true at the first Ctrl-C.
    pub fn flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.0.interrupted)
    }
}

impl Drop for InterruptGuard {
    fn drop(&mut self) {
        self.0.interrupt_guards.fetch_sub(1, Ordering::SeqCst);
    }
}

#[derive(Debug)]
pub struct Output(BufWriter<Pipe>);

impl Output {
    pub fn json_line(&mut self, value: &impl serde::Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.0, value)?;
        self.0.write_all(b"\n")
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Standard output that notices when its reader leaves, and keeps progress lines out of its way.
#[derive(Debug)]
struct Pipe(Console);

impl Pipe {
    fn watch<T>(&mut self, action: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> io::Result<T> {
        let Self(console) = self;
        match (console.results_are_notes, console.quiet) {
            (true, true) => return action(&mut io::sink()),
            (true, false) => return console.bars.suspend(|| action(&mut io::stderr())),
            (false, _) => {}
        }
        let outcome = console.bars.suspend(|| action(&mut io::stdout()));
        outcome.inspect_err(|error| {
            if error.kind() == io::ErrorKind::BrokenPipe {
                console.reader_has_left.store(true, Ordering::Relaxed);
            }
        })
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.watch(|stdout| stdout.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.watch(|stdout| stdout.flush())
    }
}

#[cfg(test)]
mod tests {
    use super::printable;

    #[test]
    fn terminal_commands_are_shown_as_text() {
        assert_eq!(printable("é\x1b[2J\tb\n"), "é\\u{1b}[2J\tb\n");
    }
}
