//! Takes in the links of a page or a sitemap.

use super::{Frontier, State};
use crate::policy::{Observation, UrlId};
use crate::sign_in;
use crate::store::{Outcome, Record, Skip, Source, Trap};
use crate::traps::{self, Parent};
use crate::visit::Link;

impl Frontier {
    /// Remembers a record's links, shows the visit to the policy, and queues the new links.
    ///
    /// Returns the visited URLs that are now less deep. Their links may have come within the depth
    /// limit, so [`shorten`](Self::shorten) them.
    pub fn follow_links(
        &mut self,
        id: UrlId,
        record: &Record,
        page: Option<Parent<'_>>,
    ) -> Vec<UrlId> {
        let (waiting, shorter) = self.remember_links(id, record, page);
        self.observe(id, record);
        waiting
            .into_iter()
            .for_each(|link| self.enqueue(link, None));
        shorter
    }

    /// Passes on a shorter way to a stored record's links, and returns more URLs to shorten.
    pub fn shorten(&mut self, id: UrlId, record: &Record) -> Vec<UrlId> {
        let (waiting, mut shorter) = self.remember_links(id, record, None);
        waiting
            .into_iter()
            .for_each(|link| self.enqueue(link, None));
        if let Outcome::Redirect(target) = &record.outcome
            && let Some(known) = self.urls.find(target)
            && let Some((_, address)) = self.key_and_address(known)
        {
            let found = self.child(id, record, Source::Redirect);
            shorter.extend(
                self.improve(known, &Link::new(address), &found)
                    .then_some(known),
            );
        }
        shorter
    }

    /// Returns the links to queue, and the visited ones that are now less deep.
    fn remember_links(
        &mut self,
        id: UrlId,
        record: &Record,
        page: Option<Parent<'_>>,
    ) -> (Vec<UrlId>, Vec<UrlId>) {
        let source = match record.outcome {
            Outcome::Sitemap => Source::Sitemap,
            _ => Source::Link,
        };
        let mut found = self.child(id, record, source);
        let (mut waiting, mut shorter, mut fresh) = (Vec::new(), Vec::new(), Vec::new());
        for link in &record.visit.links {
            let signs_out = self.rules.is_signed_in && sign_in::is_sign_out_text(&link.text);
            match self.urls.find(link.url.as_str()) {
                Some(known) if !self.reopens(known, link, &found) => {
                    let entry = self.urls[known];
                    let is_queued = entry.state == State::Queued;
                    if signs_out && is_queued && !entry.source.is_seed() {
                        self.skip(known, Skip::SignOut);
                    } else if self.improve(known, link, &found) {
                        if is_queued {
                            &mut waiting
                        } else {
                            &mut shorter
                        }
                        .push(known);
                    }
                }
                known => {
                    let skip = signs_out.then_some(Skip::SignOut);
                    fresh.push((
                        link,
                        known,
                        skip.or_else(|| self.rules.judge(&link.url, &found)),
                    ));
                }
            }
        }
        if page.is_some() && fresh.iter().filter(|(_, _, skip)| skip.is_none()).count() == 1 {
            found.trail.chain = self.urls[id].trail.chain.saturating_add(1);
        }

        let (host, limit, year) = (
            self.host_of(id),
            self.rules.trap_limit,
            self.rules.this_year,
        );
        for (link, known, skip) in fresh {
            let page = page.filter(|_| skip.is_none());
            found.trail.suspect = page.and_then(|page| traps::suspect(page, &link.url));
            let trap = if found.trail.chain > limit {
                Some(Trap::Chain)
            } else if page.is_some_and(|page| traps::leaves_the_present(page.url, &link.url, year))
            {
                Some(Trap::Calendar)
            } else {
                (found.trail.suspect).filter(|&trap| !self.suspects.take(host, trap, limit))
            };
            let skip = skip.or(trap.map(Skip::Trap));
            // A visitor of the user's own may have listed the link twice.
            let known = known.or_else(|| self.urls.find(link.url.as_str()));
            let link = self.remember(link, known, found.with_skip(skip));
            waiting.extend(skip.is_none().then_some(link));
        }
        for url in &record.visit.nofollow {
            if self.urls.find(url.as_str()).is_none() {
                let found = self
                    .child(id, record, source)
                    .with_skip(Some(Skip::NoFollow));
                let id = self.urls.add(url.as_str(), found);
                self.log_discovery(id);
            }
        }
        (waiting, shorter)
    }

    /// Shows a visit to the policy, live or from the store.
    pub fn observe(&mut self, id: UrlId, record: &Record) {
        let wanted = |url: &str| {
            self.urls
                .find(url)
                .filter(|&link| self.urls[link].skip().is_none())
        };
        let links = record.visit.links.iter();
        let links: Vec<_> = links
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
