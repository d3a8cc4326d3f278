//! Settles the redirects of stored pages, once it is known where they all lead.

use super::answer::Comparison;
use super::{Reason, Refresh};
use crate::engine::frontier::Frontier;
use crate::engine::journal::Journal;
use crate::policy::UrlId;
use crate::store::{Detail, Outcome, Record, Skip};
use crate::{Error, sign_in};

/// More than any chain of redirects that the crawl follows.
const MAX_STEPS: usize = 20;

enum Destination {
    Gone,
    /// The page, and whether every redirect on the way is permanent.
    Page(Box<Record>, bool),
    Other(Reason),
}

impl Refresh {
    /// Returns the redirects that are true moves, and holds the other pages.
    pub fn settle_moves(
        &mut self,
        frontier: &Frontier,
        journal: &mut Journal,
    ) -> Result<Vec<(UrlId, Record)>, Error> {
        let (mut tally, mut moved) = (self.tally.fresh(), Vec::new());
        for (&id, redirect) in &self.moves {
            let (mut answer, mut reason) = (None, None);
            match self.destination(redirect, frontier, journal)? {
                Destination::Gone => {}
                Destination::Other(other) => reason = Some(other),
                Destination::Page(new, is_permanent) => {
                    let new_page = new.page();
                    if new_page.as_deref().is_some_and(sign_in::is_sign_in_page) {
                        reason = Some(Reason::SignIn);
                    } else if let Some(old) = journal
                        .record(&redirect.url, Detail::Full)?
                        .filter(Record::is_page)
                    {
                        let found = Comparison::new(
                            (&old, old.page().as_deref()),
                            (&new, new_page.as_deref()),
                        );
                        answer = found.answer;
                        if let Some(answer) = answer {
                            tally.add(id, answer);
                        }
                        let is_move = is_permanent || found.is_alike || answer.is_none();
                        reason = (!is_move).then_some(Reason::Redirect);
                    }
                }
            }
            moved.push((id, answer, reason));
        }
        let mut moves = std::mem::take(&mut self.moves);
        for (id, answer, reason) in moved {
            let is_shared = answer
                .is_some_and(|answer| tally.is_shared(answer) || self.tally.is_shared(answer));
            if let Some(reason) = is_shared.then_some(Reason::SharedAnswer).or(reason) {
                self.held.insert(id, reason);
                moves.remove(&id);
            }
        }
        Ok(moves.into_iter().collect())
    }

    fn destination(
        &self,
        redirect: &Record,
        frontier: &Frontier,
        journal: &mut Journal,
    ) -> Result<Destination, Error> {
        let (mut record, mut is_permanent) = (redirect.clone(), true);
        let was_sign_in = sign_in::is_sign_in_key(&redirect.url);
        for _ in 0..MAX_STEPS {
            let next = match record.outcome {
                Outcome::Redirect(target) => {
                    is_permanent &= matches!(record.visit.status, 301 | 308);
                    target
                }
                Outcome::Duplicate(original) => original,
                Outcome::Page | Outcome::NoIndex => {
                    return Ok(Destination::Page(Box::new(record), is_permanent));
                }
                _ if record.is_gone() && is_permanent => return Ok(Destination::Gone),
                _ => break,
            };
            let id = frontier.find(&next);
            let is_skipped = id.is_some_and(|id| frontier[id].skip() == Some(Skip::SignIn));
            if is_skipped || (sign_in::is_sign_in_key(&next) && !was_sign_in) {
                return Ok(Destination::Other(Reason::SignIn));
            }
            record = match id.and_then(|id| self.moves.get(&id)) {
                Some(pending) => pending.clone(),
                None => match journal.record(&next, Detail::Full)? {
                    Some(stored) => stored,
                    None => break,
                },
            };
        }
        Ok(Destination::Other(Reason::Redirect))
    }
}
