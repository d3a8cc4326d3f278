//! Standard error, with its notes, warnings and progress lines; and Ctrl-C.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use evoforage::{Context, Event, Progress, printable};
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// What shells report for a command that Ctrl-C ended.
const INTERRUPTED_STATUS: i32 = 130;

/// Clones share one terminal.
#[derive(Debug, Clone)]
pub struct Console {
    quiet: bool,
    screen: MultiProgress,
    /// The running tasks' lines, by name.
    bars: Arc<Mutex<HashMap<String, ProgressBar>>>,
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
            screen: MultiProgress::with_draw_target(target),
            bars: Arc::default(),
        }
    }

    /// A context whose events are shown here.
    pub fn context(&self) -> Context {
        let console = self.clone();
        Context::new().on_event(move |event| match event {
            Event::Note(text) => console.note(text),
            Event::Warning(text) => console.tell(&format!("warning: {text}")),
            Event::Progress(progress) => console.show(progress),
            Event::Finished(task) => drop(console.bars().remove(*task)),
            _ => {}
        })
    }

    /// The first Ctrl-C cancels a step that has work to keep. Any other ends the process.
    pub fn catch_ctrl_c(&self, context: &Context) {
        let (console, context) = (self.clone(), context.clone());
        let caught = ctrlc::set_handler(move || {
            if context.is_cancelled() || !context.has_work_to_keep() {
                std::process::exit(INTERRUPTED_STATUS);
            }
            context.cancel();
            console.note("stopping; press Ctrl-C again to stop at once");
        });
        if let Err(error) = caught {
            self.tell(&format!("warning: Ctrl-C will stop at once: {error}"));
        }
    }

    /// Writes a line, even with `--quiet`.
    pub fn tell(&self, message: &str) {
        // With standard error closed there is nowhere left to complain.
        let _ = self.suspend(|| writeln!(io::stderr(), "{}", printable(message)));
    }

    /// Takes the progress lines off the screen while something else is written.
    pub fn suspend<T>(&self, action: impl FnOnce() -> T) -> T {
        self.screen.suspend(action)
    }

    fn note(&self, message: &str) {
        if !self.quiet {
            self.tell(message);
        }
    }

    fn show(&self, progress: &Progress<'_>) {
        if self.screen.is_hidden() {
            return;
        }
        let mut bars = self.bars();
        let bar = bars.entry(progress.task.to_owned()).or_insert_with(|| {
            let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::hidden())
                .with_style(style("{spinner} {prefix} {wide_msg}"))
                .with_prefix(printable(progress.task))
                .with_finish(ProgressFinish::AndClear);
            let bar = self.screen.add(bar);
            bar.enable_steady_tick(Duration::from_millis(200));
            bar
        });
        if let Some(total) = progress.total.filter(|&total| bar.length() != Some(total)) {
            bar.set_style(style("{prefix} [{bar:20}] {percent:>3}% {wide_msg}"));
            bar.set_length(total);
        }
        bar.set_position(progress.done);
        bar.set_message(printable(progress.message));
    }

    fn bars(&self) -> MutexGuard<'_, HashMap<String, ProgressBar>> {
        self.bars.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template)
        .unwrap_or_else(|_| ProgressStyle::default_bar())
        .progress_chars("=> ")
}
