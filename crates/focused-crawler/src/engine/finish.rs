//! Ends a run, and says how it went.

use super::Engine;
use super::hosts::{Turn, page_lane};
use super::restore::{ENDING_NOTE, REFRESH_NOTE};
use super::urls::State;
use crate::fetch::FetchError;
use crate::normalize::authority_of;
use crate::store::{Detail, Outcome};
use crate::{Ending, Error, SeedFailure, Summary};

/// More than any chain of redirects that the crawl follows.
const MAX_STEPS: usize = 20;

impl Engine<'_> {
    pub(super) fn has_met_target(&self) -> bool {
        self.settings.target.is_some_and(|target| {
            let progress = self.whole_progress();
            let links =
                (progress.pages + progress.queued).saturating_sub(self.settings.seeds.len() as u64);
            target.is_met(progress.relevant, links)
        })
    }

    /// Why no host has anything more to do.
    pub(super) fn natural_ending(&self) -> Ending {
        let is_stuck = |host| {
            self.hosts[host].turn == Turn::SetAside && self.queue.peek(page_lane(host)).is_some()
        };
        if self.queue.is_empty() && !self.has_open_forms() {
            Ending::Exhausted
        } else if self.budget.is_spent() {
            Ending::PageLimit
        } else if !self.hosts.has_parked() || (0..self.hosts.len()).any(is_stuck) {
            Ending::HostsUnavailable
        } else {
            Ending::SiteLimit
        }
    }

    pub(super) fn finish(&mut self, ending: Ending) -> Result<Summary, Error> {
        if !self.others_left_links(ending)? {
            self.note(ENDING_NOTE, &ending);
        }
        let is_cut_short = matches!(ending, Ending::Cancelled | Ending::TimeLimit);
        if !is_cut_short {
            self.note(REFRESH_NOTE, &None::<u64>);
        }
        self.leave(!is_cut_short)?;
        let mut failed_seeds = Vec::new();
        for seed in indexmap::IndexSet::<String>::from_iter(
            self.settings.seeds.iter().map(ToString::to_string),
        ) {
            if let Some((answered, reason)) = self.seed_failure(&seed)? {
                failed_seeds.push(SeedFailure {
                    url: seed,
                    answered,
                    reason,
                });
            }
        }
        Ok(Summary {
            ending,
            progress: self.whole_progress(),
            failed_seeds,
        })
    }

    /// Whether the seed's server answered, and why no page came of it.
    fn seed_failure(&mut self, seed: &str) -> Result<Option<(bool, String)>, Error> {
        let mut url = seed.to_owned();
        for _ in 0..MAX_STEPS {
            let explain = |answered: bool, reason: String| {
                Ok(Some((
                    answered,
                    if url == seed {
                        reason
                    } else {
                        format!("it redirects to {url}: {reason}")
                    },
                )))
            };
            let Some(id) = self.urls.find(&url) else {
                return explain(true, "not a web address".to_owned());
            };
            match self.urls[id].state {
                _ if self.urls[id].is_page => return Ok(None),
                State::Skipped(skip) => return explain(true, skip.to_string()),
                State::Queued | State::Open => {
                    let host = self
                        .hosts
                        .find(authority_of(&url))
                        .map(|host| &self.hosts[host]);
                    return match host.filter(|host| host.turn == Turn::SetAside) {
                        Some(host) => explain(
                            host.has_answered || host.robots_attempts == 0,
                            host.trouble.clone().unwrap_or_default(),
                        ),
                        None => Ok(None),
                    };
                }
                State::Visited | State::Redirected => {}
            }
            let Some(record) = self.record_of(id, Detail::Summary)? else {
                return Ok(None);
            };
            match record.outcome {
                Outcome::Redirect(target) => url = target,
                Outcome::Failed(FetchError::Connection(_) | FetchError::Timeout) => {
                    return explain(false, record.describe());
                }
                _ => return explain(true, record.describe()),
            }
        }
        Ok(Some((true, "its redirects go round in a loop".to_owned())))
    }
}
