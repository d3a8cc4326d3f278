//! What a crawl says when it ends.

use focused_crawler::{Ending, Progress, SeedFailure, Summary, Warning, WarningKind};

use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};

const MAX_WARNINGS: usize = 20;

/// Fails if a seed did not answer, a host blocked the crawl, or a refresh left pages behind.
pub(crate) fn check_answers(summary: &Summary) -> Result<()> {
    let failed = |kind| {
        let warnings = summary.warnings().iter();
        warnings
            .filter(|warning| warning.is_failure && warning.kind == kind)
            .map(|warning| warning.count)
            .sum::<u64>()
    };
    let silent = summary
        .failed_seeds()
        .iter()
        .filter(|seed| !seed.answered)
        .count();
    let message = match (
        failed(WarningKind::NotRefreshed),
        failed(WarningKind::Blocked),
        silent,
    ) {
        (0, 0, 0) => return Ok(()),
        (0, 0, 1) => "one seed did not answer; the same command tries it again".to_owned(),
        (0, 0, seeds) => format!("{seeds} seeds did not answer; the same command tries them again"),
        (0, _, _) => "a site has blocked the crawl; the same command carries on later".to_owned(),
        (pages, _, _) => format!(
            "the refresh left {pages} stored page{} unrenewed; check the cookie or login, or try again later. \
             If the site's answers are right, add --trust-answers",
            plural(pages)
        ),
    };
    Err(Error::crawl(message))
}

fn plural(count: u64) -> &'static str {
    if count == 1 { "" } else { "s" }
}

pub(super) fn counts(progress: &Progress) -> String {
    let Progress {
        pages,
        relevant,
        queued,
        failed,
        unchanged,
        ..
    } = *progress;
    let optional = [
        (unchanged, "unchanged"),
        (queued, "queued"),
        (failed, "failed"),
    ];
    let optional = optional.iter().filter(|(count, _)| *count > 0);
    let optional: String = optional
        .map(|(count, name)| format!(", {count} {name}"))
        .collect();
    format!(
        "{pages} page{}, {relevant} relevant{optional}",
        plural(pages)
    )
}

fn advice(warning: &Warning) -> &'static str {
    match warning.kind {
        WarningKind::ScriptShells => {
            "; crawl with --render auto, and add --refresh to fetch these pages again"
        }
        WarningKind::SessionEnded => "; the same command with a new cookie asks for them again",
        WarningKind::CredentialsNotSent => "; give that address as the seed",
        WarningKind::ManyCopies | WarningKind::CutOff => "; --refresh asks again",
        _ => "",
    }
}

fn warn_of(warnings: &[String], more: &str, context: &Context) {
    warnings
        .iter()
        .take(MAX_WARNINGS)
        .for_each(|warning| context.warn(warning));
    if warnings.len() > MAX_WARNINGS {
        context.warn(format_args!(
            "{} more {more}; see `evoforage status`",
            warnings.len() - MAX_WARNINGS
        ));
    }
}

pub(super) fn report(summary: &Summary, context: &Context) -> Result<()> {
    let mut failures: Vec<&SeedFailure> = summary.failed_seeds().iter().collect();
    let fatal = failures.pop_if(|_| summary.progress().pages == 0);
    warn_of(
        &Vec::from_iter(failures.iter().map(ToString::to_string)),
        "seeds gave no page",
        context,
    );
    let warnings = summary
        .warnings()
        .iter()
        .map(|warning| format!("{warning}{}", advice(warning)));
    warn_of(&Vec::from_iter(warnings), "warnings", context);
    if let Some(failure) = fatal {
        return Err(Error::caused_by(ErrorKind::Crawl, failure.clone()));
    }
    let counts = counts(&summary.progress());
    let retry = match summary.progress().failed {
        0 => "",
        _ => "; --retry-failed asks again for what failed",
    };
    match summary.ending() {
        Ending::Cancelled if context.is_cancelled() => {
            return Err(Error::new(
                ErrorKind::Cancelled,
                format!("interrupted at {counts}; the same command carries on"),
            ));
        }
        ending @ Ending::HostsUnavailable => context.warn(format_args!(
            "{counts}: {ending}; the same command tries them again"
        )),
        ending => context.note(format_args!("{counts}: {ending}{retry}")),
    }
    Ok(())
}
