//! The probing of one form, as a machine that names a request and takes its answer.

use foldhash::HashSet;
use indexmap::IndexMap;
use page_features::{Form, FormVerdict, Method, Page};
use url::Url;

use super::identity::{has_token, identity};
use super::listing::{Frame, Listing};
use super::log::{Asked, FormEnding, Log};
use super::plan::Plan;
use super::step::Step;
use super::vocabulary::{Vocabulary, for_each_query_word};
use super::{Probing, digest, paging};
use crate::normalize;
use crate::store::Provenance;

/// A query's pages are left after this many in a row with nothing new.
const STALE_PAGES: u32 = 3;
/// A form is left after this many failed queries in a row.
const FAILED_QUERIES: usize = 3;
const PAGE_WORDS: usize = 30;

/// What the crawl should do with a page of results.
#[derive(Debug, Default)]
pub(crate) struct Harvest {
    /// The results that no query listed before.
    pub links: Vec<Url>,
    /// Links that belong to the search, and that the crawl must not follow outside its budget.
    pub controls: HashSet<Url>,
    pub is_empty: bool,
}

/// The latest copy of the form.
#[derive(Debug)]
struct Loaded {
    form: Form,
    verdict: FormVerdict,
    frame: Frame,
    page_words: Vec<String>,
    /// No other request has gone to the site since it was loaded.
    is_fresh: bool,
}

#[derive(Debug)]
pub(crate) struct Probe {
    pub log: Log,
    loaded: Option<Loaded>,
    vocabulary: Vocabulary,
    /// The request that comes next in the current query.
    step: Option<Step>,
    needs_token: bool,
    /// The current query has had its second try.
    was_repeated: bool,
    /// The digests of the current query's pages, and how many in a row held nothing new.
    pages: HashSet<u64>,
    stale_pages: u32,
}

impl Probe {
    /// Takes up a form, new or from an earlier run.
    pub fn new(log: Log, settings: &Probing) -> Self {
        let mut probe = Self {
            log,
            loaded: None,
            vocabulary: Vocabulary::default(),
            step: None,
            needs_token: false,
            was_repeated: false,
            pages: HashSet::default(),
            stale_pages: 0,
        };
        probe.reopen(settings);
        probe
    }

    /// Lifts an ending that this run's settings may not share.
    fn reopen(&mut self, settings: &Probing) {
        let terms = digest(&settings.terms.join("\n"));
        let has_new_terms = !settings.terms.is_empty() && terms != self.log.terms;
        if has_new_terms {
            (self.log.terms, self.log.terms_given_at) = (terms, self.log.asked.len());
        }
        let has_more = has_new_terms || self.log.ending != Some(FormEnding::Exhausted);
        if has_more && self.log.asked.len() < settings.max_queries {
            self.log.ending = None;
        }
    }

    pub fn has_ended(&self) -> bool {
        self.log.ending.is_some()
    }

    pub fn is_between_queries(&self) -> bool {
        self.step.is_none() && self.log.unfinished.is_none()
    }

    pub fn end(&mut self, ending: FormEnding) {
        (self.log.ending, self.step, self.loaded) = (Some(ending), None, None);
        self.vocabulary = Vocabulary::default();
    }

    /// Reads the form off its page.
    pub fn load(&mut self, page: &Page, is_fresh: bool) {
        let is_ours =
            |form: &Form| identity(form) == Some(self.log.identity) && form.verdict().may_submit();
        let Some(form) = page.forms().into_iter().find(is_ours) else {
            return self.end(FormEnding::Failing);
        };
        let mut counts = IndexMap::<String, usize>::new();
        for_each_query_word(page.text(), |word| *counts.entry(word).or_default() += 1);
        counts.sort_by(|_, a, _, b| b.cmp(a));
        let mut frame = Frame::of(page);
        frame.links.extend(&self.log.frame);
        self.needs_token |= has_token(&form);
        self.step = None;
        self.loaded = Some(Loaded {
            verdict: form.verdict(),
            form,
            frame,
            page_words: counts.into_keys().take(PAGE_WORDS).collect(),
            is_fresh,
        });
    }

    /// The next request; `None` once the form has ended.
    pub fn step(&mut self, settings: &Probing) -> Option<&Step> {
        if self.step.is_none() && !self.has_ended() {
            match self.begin(settings) {
                Ok(step) => self.step = Some(step),
                Err(ending) => self.end(ending),
            }
        }
        self.step.as_ref()
    }

    fn begin(&mut self, settings: &Probing) -> Result<Step, FormEnding> {
        let log = &mut self.log;
        if log.unfinished.is_none() && log.asked.len() >= settings.max_queries {
            return Err(FormEnding::Budget);
        }
        let reload = Step {
            loads_form: true,
            ..Step::get(log.page.clone(), None)
        };
        let Some(loaded) = &mut self.loaded else {
            return Ok(reload);
        };
        let field = loaded
            .verdict
            .query_field()
            .map(|index| loaded.form.fields()[index].name());
        if log.unfinished.is_none() {
            let plan = Plan {
                settings,
                log,
                form: &loaded.form,
                takes_words: field.is_some(),
                vocabulary: &self.vocabulary,
                page_words: &loaded.page_words,
            };
            let query = plan.next().ok_or(FormEnding::Exhausted)?;
            log.unfinished = Some((
                Asked {
                    query,
                    ..Asked::default()
                },
                None,
            ));
        }
        let (asked, next) = log.unfinished.as_mut().ok_or(FormEnding::Exhausted)?;
        if let Some(next) = next.take() {
            return Ok(Step::get(next, Some(&log.page)));
        }
        if self.needs_token && !std::mem::take(&mut loaded.is_fresh) {
            return Ok(reload);
        }
        self.stale_pages = 0;
        self.pages.clear();
        (asked.pages, asked.listed) = (0, 0);
        let words = field.map(|name| (name, asked.query.words.as_str()));
        let choice = asked
            .query
            .choice
            .as_ref()
            .map(|(name, value)| (name.as_str(), value.as_str()));
        let values: Vec<_> = words.into_iter().chain(choice).collect();
        let submission = loaded.form.submission(&values, loaded.verdict.button());
        Ok(Step::submit(
            &submission.ok_or(FormEnding::Forbidden)?,
            &log.page,
        ))
    }

    /// The form and the current query, and the number of the page that is being asked for.
    pub fn provenance(&self) -> (Provenance, u32) {
        let asked = self.log.unfinished.as_ref().map(|(asked, _)| asked);
        let query = asked
            .map(|asked| asked.query.to_string())
            .unwrap_or_default();
        (
            Provenance::new(self.log.action.as_str(), query),
            asked.map_or(0, |asked| asked.pages) + 1,
        )
    }

    /// Only 307 and 308 ask for a POST again, and it goes to no other host.
    pub fn redirect(&mut self, status: u16, target: Url) {
        if let Some(step) = &mut self.step {
            let keeps_body = matches!(status, 307 | 308) && target.host() == step.url.host();
            step.body = step.body.take().filter(|_| keeps_body);
            (step.url, step.redirects) = (target, step.redirects + 1);
        }
    }

    /// Starts the current query over, with a fresh token if the form has one.
    pub fn start_over(&mut self) {
        self.step = None;
        if let Some((_, next)) = &mut self.log.unfinished {
            *next = None;
        }
    }

    /// The request may not be made.
    pub fn forbidden(&mut self) {
        let is_first =
            self.provenance().1 == 1 && self.step.as_ref().is_some_and(|s| s.redirects == 0);
        if is_first && self.log.asked.is_empty() {
            self.log.unfinished = None;
            self.end(FormEnding::Forbidden);
        } else {
            self.was_repeated = true;
            self.failed(None);
        }
    }

    /// The request brought no page.
    pub fn failed(&mut self, status: Option<u16>) {
        if self.step.as_ref().is_none_or(|step| step.loads_form) {
            return self.end(FormEnding::Failing);
        }
        // Some sites say "no results" with a 404.
        let is_empty = matches!(status, Some(204 | 404));
        let may_want_token = !is_empty && status.is_some_and(|status| (400..429).contains(&status));
        if may_want_token && !std::mem::replace(&mut self.was_repeated, true) {
            self.needs_token = true;
            return self.start_over();
        }
        if let Some((asked, _)) = &mut self.log.unfinished {
            asked.failed = !is_empty && asked.pages == 0;
        }
        self.finish_query();
        let recent = self.log.asked.iter().rev();
        if recent.take_while(|asked| asked.failed).count() >= FAILED_QUERIES {
            self.end(FormEnding::Failing);
        }
    }

    fn finish_query(&mut self) {
        self.log
            .asked
            .extend(self.log.unfinished.take().map(|(asked, _)| asked));
        (self.step, self.was_repeated) = (None, false);
    }

    /// Takes a page of results, which is stored under `key`.
    pub fn take(
        &mut self,
        key: &str,
        page: &Page,
        may_follow: impl Fn(&Url) -> bool,
        settings: &Probing,
    ) -> Harvest {
        let log = &mut self.log;
        let (Some(loaded), Some((asked, next_link))) = (&mut self.loaded, &mut log.unfinished)
        else {
            return Harvest::default();
        };
        let fields = loaded
            .form
            .fields()
            .iter()
            .enumerate()
            .filter(|(index, field)| {
                Some(*index) == loaded.verdict.query_field() || !field.choices().is_empty()
            });
        let fields: Vec<&str> = fields.map(|(_, field)| field.name()).collect();
        let mut listing = Listing::read(
            page,
            &loaded.frame,
            &log.action,
            &fields,
            &asked.query.words,
        );
        asked.pages += 1;
        let follows = |url: &Url| may_follow(&normalize(url.clone()));
        let link = paging::next_link(page, asked.pages, follows);
        let next = link
            .clone()
            .map(|url| Step::get(url, Some(page.url())))
            .or_else(|| {
                paging::next_button(page, asked.pages, &loaded.form)
                    .map(|press| Step::submit(&press, page.url()))
            });
        if listing.says_nothing_found && (next.is_none() || listing.links.is_empty()) {
            let offered = listing.links.drain(..).map(|url| digest(url.as_str()));
            log.frame
                .extend(offered.filter(|key| !log.links.contains_key(key)));
            loaded.frame.links.extend(&log.frame);
            listing.lines.clear();
        }

        let keys = listing.links.iter().map(|url| digest(url.as_str()));
        let content = keys
            .chain(listing.lines.iter().map(|&(_, key)| key))
            .fold(0, u64::wrapping_add);
        let listed = listing.links.len().max(listing.lines.len());
        let is_repeat = !self.pages.insert(content);
        listing.links.retain(|url| {
            let times = log.links.entry(digest(url.as_str())).or_default();
            *times += u32::from(!is_repeat);
            *times == 1 && !is_repeat && may_follow(url)
        });
        listing.lines.retain(|&(_, key)| log.lines.insert(key));
        if !listing.lines.is_empty() {
            log.listings.insert(digest(key));
        }
        for &(line, _) in &listing.lines {
            self.vocabulary.add(digest(line), line, 1.0);
        }
        let new = listing.links.len().max(listing.lines.len());
        // A query that starts over passes its known pages without counting them as stale.
        let is_catching_up = asked.new > asked.listed;
        self.stale_pages = if new > 0 || is_catching_up {
            0
        } else {
            self.stale_pages + 1
        };
        asked.listed += if is_repeat { 0 } else { listed };
        asked.new += new;

        let goes_on = listed > 0
            && !is_repeat
            && self.stale_pages < STALE_PAGES
            && asked.pages < settings.max_result_pages;
        // A later run has no cookies, so a search that lives in a session must start over.
        *next_link = link.filter(|_| !self.needs_token && loaded.form.method() == Method::Get);
        self.step = next.filter(|_| goes_on);
        if self.step.is_none() {
            self.finish_query();
        }
        Harvest {
            links: listing.links,
            controls: listing.controls,
            is_empty: listed == 0,
        }
    }

    /// Whether a query has listed this URL, or its results stood on it.
    pub fn knows(&self, key: u64) -> bool {
        self.log.links.contains_key(&key) || self.log.listings.contains(&key)
    }

    /// Learns words from a page that it [knows](Self::knows) by `key`.
    pub fn learn(&mut self, key: u64, page: &Page, relevance: f32) {
        if self.has_ended() {
            return;
        }
        if self.log.listings.contains(&key) {
            page.text()
                .lines()
                .for_each(|line| self.vocabulary.add(digest(line), line, 1.0));
        } else {
            self.vocabulary.add(
                key,
                &format!("{}\n{}", page.title(), page.text()),
                relevance,
            );
        }
    }
}
