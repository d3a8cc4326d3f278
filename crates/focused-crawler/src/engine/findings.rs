//! What a run has to tell its user: its counts and its warnings.

use std::collections::BTreeMap;

use crate::store::Record;
use crate::{Progress, Warning, WarningKind};

/// After this many pages that are all empty script shells, no more are looked at.
const MAX_SHELLS: u64 = 20;

#[derive(Debug)]
pub(super) struct Findings {
    /// Only the counts of this run are kept here.
    pub progress: Progress,
    pub pages: u64,
    /// Whether no page so far has had content of its own.
    only_shells: bool,
    warnings: BTreeMap<(WarningKind, String), Warning>,
}

impl Findings {
    pub fn new(runs_scripts: bool) -> Self {
        Self {
            progress: Progress::default(),
            pages: 0,
            only_shells: !runs_scripts,
            warnings: BTreeMap::new(),
        }
    }

    /// Counts a URL into the warning of this kind and detail. The first is its example.
    pub fn warn(&mut self, kind: WarningKind, detail: &str, url: &str) -> &mut Warning {
        let warning = self.warnings.entry((kind, detail.to_owned()));
        let warning = warning.or_insert_with(|| Warning::new(kind, detail, url));
        warning.count += 1;
        warning
    }

    pub fn look_at(&mut self, record: &Record) {
        if !record.outcome.counts_as_page() {
            return;
        }
        self.pages += 1;
        if record.visit.has_undecodable_bytes {
            self.warn(WarningKind::UndecodableBytes, "", &record.url);
        }
        if record.visit.is_cut_off {
            self.warn(WarningKind::CutOff, "", &record.url);
        }
        if self.only_shells && (self.pages > MAX_SHELLS || is_shell(record)) {
            self.warn(WarningKind::ScriptShells, "", &record.url);
        } else if std::mem::take(&mut self.only_shells) {
            self.warnings
                .remove(&(WarningKind::ScriptShells, String::new()));
        }
    }

    pub fn take_warnings(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.warnings).into_values().collect()
    }
}

fn is_shell(record: &Record) -> bool {
    record.page().is_some_and(|page| page.is_script_shell())
}
