//! What a learner was told: its budget, and whom to report to.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::Progress;
use crate::Alphabet;

#[derive(Debug)]
pub(super) struct Settings {
    pub seed: u64,
    pub threads: usize,
    pub evaluations: u64,
    pub time_limit: Option<Duration>,
    pub cancel: Option<Arc<AtomicBool>>,
    pub alphabet: Option<Alphabet>,
    pub unmarked: Vec<String>,
    pub selects: bool,
}

type Callback<'a, T> = Option<Box<dyn FnMut(&Progress) -> T + Send + 'a>>;

#[derive(Default)]
pub(super) struct Callbacks<'a> {
    pub on_progress: Callback<'a, ()>,
    pub stop_when: Callback<'a, bool>,
}

impl Callbacks<'_> {
    /// Passes the progress on, and says whether to stop.
    pub fn report(&mut self, progress: &Progress) -> bool {
        if let Some(observer) = &mut self.on_progress {
            observer(progress);
        }
        self.stop_when.as_mut().is_some_and(|rule| rule(progress))
    }
}
