//! A crawl for pages like some examples. It goes in rounds, and learns from its pages after each.

use std::time::Instant;

use focused_crawler::store::judge_anew;
use focused_crawler::{Ending, Like, Relevance, Summary};

use crate::context::Context;
use crate::error::{Error, Result};
use crate::models::KeptModel;
use crate::stored::Place;

/// The first round ends at this many pages, and each later one at twice as many as the last.
const FIRST_ROUND: u64 = 40;
/// A model that was learnt from this many is kept to the end.
const ENOUGH_PAGES: u64 = 1_280;

/// What one round may do.
pub(super) struct Round<'a> {
    pub like: &'a Like,
    /// A limit before the user's own.
    pub max_pages: Option<u64>,
    /// When the first round began; `None` in that one.
    pub started: Option<Instant>,
}

/// Calls `crawl` for each round, and returns the last one's summary.
pub(super) fn in_rounds(
    mut like: Like,
    place: Place<'_>,
    max_pages: Option<u64>,
    context: &Context,
    mut crawl: impl FnMut(Round<'_>) -> Result<Summary>,
) -> Result<Summary> {
    let mut learnt_from = 0;
    let kept = KeptModel::read(&mut *place.open()?)?;
    if let Some(kept) = kept.filter(|kept| kept.fingerprint == like.fingerprint()) {
        learnt_from = kept.pages;
        like = like.with_model(kept.model()?)?;
    }
    let (clock, mut started) = (Instant::now(), None);
    loop {
        let next = FIRST_ROUND.max(2 * learnt_from);
        let limit = Some(next)
            .filter(|_| learnt_from < ENOUGH_PAGES && max_pages.is_none_or(|most| next < most));
        let summary = crawl(Round {
            like: &like,
            max_pages: limit,
            started,
        })?;
        let pages = summary.progress().pages;
        let is_due = match summary.ending() {
            Ending::Cancelled => false,
            Ending::PageLimit if limit.is_some() => true,
            _ => like.topic().is_none(),
        };
        if !is_due || pages <= learnt_from {
            return Ok(summary);
        }
        let has_learnt = learn(&mut like, place, pages, context)?;
        if !has_learnt && summary.ending() != Ending::PageLimit {
            return Ok(summary);
        }
        // Even at the end there is one more round, so that the summary counts the new verdicts.
        (learnt_from, started) = (pages, Some(clock));
    }
}

/// Says whether there were enough pages.
fn learn(like: &mut Like, place: Place<'_>, pages: u64, context: &Context) -> Result<bool> {
    let store = &mut *place.open()?;
    if like.topic().is_none() {
        let missing = like.missing(store)?;
        for example in &missing {
            context.warn(format_args!(
                "the example {example} gave no page; see `evoforage status`"
            ));
        }
        if missing.len() == like.examples().len() {
            return Err(Error::crawl("none of the examples of --like gave a page"));
        }
    }
    if !like.learn(store)? {
        context.warn(format_args!(
            "{pages} pages are too few to learn from, so only the examples count as relevant"
        ));
        return Ok(false);
    }
    judge_anew(store, like)?;
    if let Some(topic) = like.topic() {
        KeptModel {
            pages,
            ..KeptModel::new(topic, like.fingerprint())
        }
        .write(store)?;
        let alike = topic.model().summary().found_alike().unwrap_or(0);
        context.note(format_args!(
            "learnt from {pages} pages, of which {alike} are like the examples"
        ));
    }
    Ok(true)
}
