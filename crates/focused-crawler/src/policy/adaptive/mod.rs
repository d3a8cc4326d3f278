//! The default policy: it scores links before fetching them, and learns as it goes.

mod beliefs;
mod clues;
mod known;
mod levels;

use std::{fmt, io};

use foldhash::HashMap;

use super::{Candidate, LinkPolicy, Observation, Rescore, UrlId};
use crate::saved;
use crate::visit::Verdict;
use beliefs::{Beliefs, Clue, Estimate};
use clues::{Key, Kind};
use known::{Known, LIST_VARIANCE, log_odds};
use levels::Levels;

/// Links are ranked as if their log-odds were this many standard deviations better than expected.
const OPTIMISM: f32 = 0.2;
/// What a hub is worth, against a relevant page.
const HUB_WORTH: f32 = 0.6;
/// How much of a page's outcome is its verdict rather than its score.
const VERDICT_SHARE: f32 = 0.3;
/// Only promise above this makes a hub, or else any long list of poor links would be one.
const LEAST_PROMISE: f32 = 0.07;
/// What a new link to a hub adds to a page's yield, against one to a relevant page.
const ONWARD: f32 = 0.4;
/// How many visited pages of one list count as evidence on the rest.
const MAX_WITNESSES: u32 = 12;
/// The URLs found just before and after another are mostly its siblings. They are scored anew at
/// once, even when the queue is so long that the rest must wait.
const NEIGHBOURS: usize = 16;
/// The summed error of prediction after which the whole queue is scored anew.
const RESCORE_SURPRISE: f32 = 0.1;

/// The default policy when there is a [`Relevance`](crate::Relevance). It scores links before they
/// are fetched, learns during the crawl, and tunnels through hubs that are not relevant themselves.
///
/// A link's priority is the chance that its page is relevant, plus the chance that its page opens
/// the way to new relevant ones. Both start from the link's [weights](crate::visit::Link::weight),
/// if it has any. Each fetch then corrects them for all links that share its list, its page, its
/// URL's pattern or its words. Kinds of link that have not been tried get the benefit of the doubt,
/// and so do the links near a seed, where a site keeps its large hubs.
///
/// It keeps 48 bytes for each URL and 4 MB besides, and draws no random numbers.
pub struct Adaptive {
    urls: Vec<Known>,
    /// Whether a link's page is relevant.
    relevance: Beliefs,
    /// Whether a link's page has promising links that were not known before.
    yields: Beliefs,
    levels: Levels,
    surprise: f32,
}

/// The links of one page that share a group.
#[derive(Default)]
struct List {
    clue: Clue,
    len: u32,
    has_unvisited: bool,
    witnesses: u32,
}

impl Adaptive {
    /// A policy that has learned nothing yet.
    pub fn new() -> Self {
        Self {
            urls: Vec::new(),
            relevance: Beliefs::new(),
            yields: Beliefs::new(),
            levels: Levels::new(),
            surprise: 0.0,
        }
    }

    fn known(&mut self, id: UrlId) -> &mut Known {
        if self.urls.len() <= id.index() {
            self.urls.resize(id.index() + 1, Known::unseen());
        }
        &mut self.urls[id.index()]
    }

    fn relevance(&self, url: &Known) -> Estimate {
        self.relevance.estimate(url.odds, &url.clues(url.odds))
    }

    fn yields(&self, url: &Known) -> Estimate {
        self.yields.estimate(url.hub_odds, &url.clues(url.hub_odds))
    }

    /// A page's lists by group, each judged by those of its links that were visited before.
    fn read_lists(&mut self, page: &Observation<'_>) -> HashMap<u32, List> {
        let key = Key::new(Kind::List).text(page.url);
        let mut lists = HashMap::<u32, List>::default();
        for &(id, link) in page.links {
            let list = lists.entry(link.group).or_default();
            list.len += 1;
            list.has_unvisited |= self.known(id).outcome.is_none();
            if list.len == 2 {
                list.clue = key.number(link.group).clue();
            }
        }
        for &(id, link) in page.links {
            let (list, mut witness) = (lists.entry(link.group).or_default(), self.urls[id.index()]);
            if let Some(outcome) = witness.outcome
                && list.has_unvisited
                && list.witnesses < MAX_WITNESSES
            {
                list.witnesses += 1;
                (witness.lists, witness.parent) = ([list.clue, Clue::NONE], Clue::NONE);
                witness.odds = log_odds(link.weight);
                let (expected, outcome) = (self.relevance(&witness), f32::from(outcome) / 255.0);
                self.relevance
                    .learn(expected, &[(list.clue, LIST_VARIANCE)], outcome);
            }
        }
        lists
    }

    /// Takes note of a page's links, and returns how many relevant pages the new ones promise.
    fn read_links(&mut self, page: &Observation<'_>) -> f32 {
        let lists = self.read_lists(page);
        let parent = Key::new(Kind::Parent).text(page.url).clue();
        let promise = |estimate: Estimate| (estimate.probability() - LEAST_PROMISE).max(0.0);
        let mut promised = 0.0;
        for &(id, link) in page.links {
            let (list, url) = (&lists[&link.group], &mut self.urls[id.index()]);
            if url.outcome.is_some() {
                continue;
            }
            if !url.is_linked() {
                *url = Known::new(link, list.clue, parent);
                let url = &self.urls[id.index()];
                promised += promise(self.relevance(url));
                promised += ONWARD * promise(self.yields(url));
            } else {
                url.cite(link);
                let is_better =
                    self.relevance.effect(list.clue) >= self.relevance.effect(url.lists[1]);
                if list.clue != Clue::NONE && (is_better || url.lists[1] == Clue::NONE) {
                    url.lists[1] = list.clue;
                }
            }
        }
        promised
    }
}

impl LinkPolicy for Adaptive {
    fn observe(&mut self, page: &Observation<'_>, rescore: &mut Rescore) {
        let url = *self.known(page.id);
        if let Some(target) = page.redirect {
            // The lesson waits for the page at the end of the redirects.
            let target = self.known(target);
            if !target.is_linked() && target.outcome.is_none() {
                *target = url;
            }
            return;
        }
        let outcome = page.verdict.map_or(0.0, outcome);
        self.known(page.id).outcome = Some((outcome * 255.0) as u8);

        // A seed has no clues, and a page that is refreshed has taught its lesson.
        let teaches = url.is_linked() && url.outcome.is_none();
        if teaches {
            self.levels.count(&url, page.depth, outcome);
            self.surprise +=
                self.relevance
                    .learn(self.relevance(&url), &url.clues(url.odds), outcome);
        }
        let promised = self.read_links(page);
        if teaches {
            let (expected, outcome) = (self.yields(&url), 1.0 - (-promised).exp());
            self.surprise += self
                .yields
                .learn(expected, &url.clues(url.hub_odds), outcome);
        }

        let near = page.id.index().saturating_sub(NEIGHBOURS)
            ..self.urls.len().min(page.id.index() + NEIGHBOURS);
        near.for_each(|index| rescore.link(UrlId::new(index as u32)));
        if self.surprise > RESCORE_SURPRISE {
            self.surprise = 0.0;
            rescore.all();
        }
    }

    fn priority(&self, link: Candidate) -> f32 {
        let url = self
            .urls
            .get(link.id.index())
            .copied()
            .unwrap_or_else(Known::unseen);
        self.relevance(&url).hope(OPTIMISM)
            + HUB_WORTH * self.yields(&url).hope(OPTIMISM)
            + self.levels.pull(&url, link.depth)
    }

    fn saved_format(&self) -> Option<String> {
        Some("adaptive 1".to_owned())
    }

    fn save(&self, out: &mut dyn io::Write) -> io::Result<()> {
        saved::write_list(out, &self.urls)?;
        saved::write_list(out, &self.relevance.slots)?;
        saved::write_list(out, &self.yields.slots)?;
        saved::write_list(out, self.levels.fruitless.iter().chain([&self.surprise]))
    }

    fn load(&mut self, input: &mut dyn io::Read) -> io::Result<()> {
        let urls = saved::read_list(input, |url: Known| url)?;
        let mut beliefs =
            || saved::read_list(input, |slot: [f32; 2]| slot).map(|slots| Beliefs { slots });
        let (relevance, yields) = (beliefs()?, beliefs()?);
        let mut fruitless: Vec<f32> = saved::read_list(input, |count: f32| count)?;
        let surprise = fruitless.pop().unwrap_or_default();
        let sizes = |beliefs: [&Beliefs; 2], counts: &[f32]| {
            (beliefs.map(|each| each.slots.len()), counts.len())
        };
        if sizes([&relevance, &yields], &fruitless)
            != sizes([&self.relevance, &self.yields], &self.levels.fruitless)
        {
            return Err(io::ErrorKind::InvalidData.into());
        }
        *self = Self {
            urls,
            relevance,
            yields,
            levels: Levels { fruitless },
            surprise,
        };
        Ok(())
    }
}

fn outcome(verdict: Verdict) -> f32 {
    verdict.score + VERDICT_SHARE * (f32::from(verdict.relevant) - verdict.score)
}

impl Default for Adaptive {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Adaptive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Adaptive")
            .field("urls", &self.urls.len())
            .finish_non_exhaustive()
    }
}
