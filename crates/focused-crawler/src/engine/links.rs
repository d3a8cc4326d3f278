//! Follows the links of a page or a sitemap.

use url::Url;

use super::Engine;
use super::urls::{Entry, State};
use crate::Error;
use crate::policy::{Observation, UrlId};
use crate::store::{Detail, Outcome, Record, Skip, Source, Trail, Trap};
use crate::traps::{self, Parent};

impl Engine<'_> {
    /// An entry for a URL that `parent` leads to.
    pub(super) fn child(&self, parent: UrlId, record: &Record, source: Source) -> Entry {
        let Entry { depth, trail, .. } = self.urls[parent];
        let reach = record.visit.network.into();
        match source {
            Source::Link | Source::Form => Entry::new(
                source,
                Some(parent),
                depth.saturating_add(1),
                Trail {
                    reach,
                    ..Trail::default()
                },
            ),
            Source::Sitemap => Entry::new(
                source,
                Some(parent),
                1,
                Trail {
                    reach,
                    ..Trail::default()
                },
            ),
            _ => Entry::new(
                source,
                Some(parent),
                depth,
                Trail {
                    reach,
                    hops: trail.hops.saturating_add(1),
                    suspect: None,
                    ..trail
                },
            ),
        }
    }

    /// Remembers a record's links, shows the visit to the policy, and queues the new links.
    pub(super) fn follow_links(
        &mut self,
        id: UrlId,
        record: &Record,
        page: Option<Parent<'_>>,
    ) -> Result<(), Error> {
        let mut shorter = Vec::new();
        let waiting = self.remember_links(id, record, page, &mut shorter);
        self.observe(id, record);
        waiting
            .into_iter()
            .for_each(|link| self.enqueue(link, None));

        // A shorter way to a visited page may bring its links within the depth limit.
        while let Some(id) = shorter.pop() {
            let Some(record) = self.record_of(id, Detail::Links)? else {
                continue;
            };
            if let Outcome::Redirect(target) = &record.outcome
                && let Ok(target) = target.parse::<Url>()
                && let Some(known) = self.urls.find(target.as_str())
            {
                let found = self.child(id, &record, Source::Redirect);
                shorter.extend(self.improve(known, &found).then_some(known));
            }
            let waiting = self.remember_links(id, &record, None, &mut shorter);
            waiting
                .into_iter()
                .for_each(|link| self.enqueue(link, None));
        }
        Ok(())
    }

    /// Returns the links to queue, and adds to `shorter` the visited ones that are now less deep.
    fn remember_links(
        &mut self,
        id: UrlId,
        record: &Record,
        page: Option<Parent<'_>>,
        shorter: &mut Vec<UrlId>,
    ) -> Vec<UrlId> {
        let source = if record.outcome == Outcome::Sitemap {
            Source::Sitemap
        } else {
            Source::Link
        };
        let mut found = self.child(id, record, source);
        let (mut waiting, mut fresh) = (Vec::new(), Vec::new());
        for link in &record.visit.links {
            match self.urls.find(link.url.as_str()) {
                Some(known) if !self.reopens(known, &found) => {
                    if self.improve(known, &found) {
                        if self.urls[known].state == State::Queued {
                            &mut waiting
                        } else {
                            &mut *shorter
                        }
                        .push(known);
                    }
                }
                known => fresh.push((&link.url, known, self.judge(&link.url, &found))),
            }
        }
        if page.is_some() && fresh.iter().filter(|(_, _, skip)| skip.is_none()).count() == 1 {
            found.trail.chain = self.urls[id].trail.chain.saturating_add(1);
        }

        let (host, limit) = (self.host_of(id), self.settings.trap_limit);
        for (url, known, mut skip) in fresh {
            found.trail.suspect = page
                .filter(|_| skip.is_none())
                .and_then(|page| traps::suspect(page, url));
            if skip.is_none() && found.trail.chain > limit {
                skip = Some(Skip::Trap(Trap::Chain));
            } else if skip.is_none()
                && page.is_some_and(|page| traps::leaves_the_present(page.url, url))
            {
                skip = Some(Skip::Trap(Trap::Calendar));
            } else if let Some(trap) = found
                .trail
                .suspect
                .filter(|&trap| !self.suspects.take(host, trap, limit))
            {
                skip = Some(Skip::Trap(trap));
            }
            found.state = skip.map_or(State::Queued, State::Skipped);
            // A visitor of the user's own may have listed the link twice.
            let link = self.remember(url, known.or_else(|| self.urls.find(url.as_str())), found);
            waiting.extend(skip.is_none().then_some(link));
        }
        for url in &record.visit.nofollow {
            if self.urls.find(url.as_str()).is_none() {
                let state = State::Skipped(Skip::NoFollow);
                self.remember(
                    url,
                    None,
                    Entry {
                        state,
                        ..self.child(id, record, source)
                    },
                );
            }
        }
        waiting
    }

    /// Shows a visit to the policy, live or from the store.
    pub(super) fn observe(&mut self, id: UrlId, record: &Record) {
        let wanted = |url: &str| {
            self.urls
                .find(url)
                .filter(|&link| self.urls[link].skip().is_none())
        };
        let links: Vec<_> = record
            .visit
            .links
            .iter()
            .filter_map(|link| Some((wanted(link.url.as_str())?, link)))
            .collect();
        let verdict = record.own_verdict();
        let mut observation =
            Observation::new(self.urls.candidate(id), &record.url, verdict, &links);
        if let Outcome::Redirect(target) = &record.outcome {
            observation.redirect = wanted(target);
        }
        self.queue.observe(&observation);
    }
}
