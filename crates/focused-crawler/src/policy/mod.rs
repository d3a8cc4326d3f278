//! Which link is fetched next.

mod adaptive;
mod best_first;
mod breadth_first;
mod queue;
mod replay;

pub use adaptive::Adaptive;
pub use best_first::BestFirst;
pub use breadth_first::BreadthFirst;
pub use queue::LinkQueue;
pub use replay::Replay;

use std::io;

use crate::visit::{Link, Verdict};

/// Orders the queue, and may learn from what the crawl finds.
///
/// A policy needs no code to be resumed. The store keeps every [`Observation`], and a crawl that
/// carries on shows them to its policy again, in order. So a policy should learn from nothing else.
///
/// ```
/// use focused_crawler::policy::{Candidate, LinkPolicy, Observation, Rescore};
///
/// /// Prefers the pages that most others link to.
/// #[derive(Default)]
/// struct MostCited(std::collections::HashMap<usize, f32>);
///
/// impl LinkPolicy for MostCited {
///     fn observe(&mut self, page: &Observation<'_>, _: &mut Rescore) {
///         for (id, _link) in page.links {
///             *self.0.entry(id.index()).or_default() += 1.0;
///         }
///     }
///
///     fn priority(&self, link: Candidate) -> f32 {
///         self.0.get(&link.id.index()).copied().unwrap_or(0.0)
///     }
/// }
/// ```
pub trait LinkPolicy: Send {
    /// Learns from a visit, before its new links are queued. The page's own links are then scored
    /// anew; name any others whose priority has changed in `rescore`.
    fn observe(&mut self, _page: &Observation<'_>, _rescore: &mut Rescore) {}

    /// Is told a link's URL each time that the link is queued, before its priority is asked.
    ///
    /// ```
    /// use focused_crawler::policy::{Candidate, LinkPolicy, UrlId};
    ///
    /// /// Fetches the pages under /people/ first.
    /// #[derive(Default)]
    /// struct PeopleFirst(std::collections::HashSet<UrlId>);
    ///
    /// impl LinkPolicy for PeopleFirst {
    ///     fn see_url(&mut self, link: Candidate, url: &str) {
    ///         self.0.extend(url.contains("/people/").then_some(link.id));
    ///     }
    ///
    ///     fn priority(&self, link: Candidate) -> f32 {
    ///         self.0.contains(&link.id).into()
    ///     }
    /// }
    /// ```
    fn see_url(&mut self, _link: Candidate, _url: &str) {}

    /// How soon a queued link should be fetched: the highest goes first, and of equals the one found
    /// first. The link may be one that no observation has shown.
    fn priority(&self, link: Candidate) -> f32;

    /// Names the form in which [`save`](Self::save) writes, if the policy can be saved. A large
    /// crawl then resumes from a snapshot, and shows the policy only the visits made since.
    fn saved_format(&self) -> Option<String> {
        None
    }

    /// Writes all that it has learned.
    ///
    /// # Errors
    ///
    /// If writing fails.
    fn save(&self, _out: &mut dyn io::Write) -> io::Result<()> {
        Ok(())
    }

    /// Reads what a policy of the same [format](Self::saved_format) has saved. The [`UrlId`]s are
    /// those of that time.
    ///
    /// # Errors
    ///
    /// If reading fails. The policy must then be as it was, and is shown every visit instead.
    fn load(&mut self, _saved: &mut dyn io::Read) -> io::Result<()> {
        Ok(())
    }
}

/// A URL's number in one run of a crawl. Numbers count up from 0, so they can index a `Vec`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UrlId(u32);

impl UrlId {
    /// The id with this number.
    pub fn new(number: u32) -> Self {
        Self(number)
    }

    /// The number, as an index.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A queued link.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Candidate {
    /// The number of its URL, whose text [`LinkPolicy::see_url`] gets.
    pub id: UrlId,
    /// How many links lie between it and a seed.
    pub depth: u32,
}

impl Candidate {
    /// A link at this depth.
    pub fn new(id: UrlId, depth: u32) -> Self {
        Self { id, depth }
    }
}

/// What one visit showed.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Observation<'a> {
    /// The URL's number.
    pub id: UrlId,
    /// The URL.
    pub url: &'a str,
    /// How many links lie between it and a seed.
    pub depth: u32,
    /// The verdict; `None` for a failure, a redirect, a sitemap, a duplicate or a page not judged.
    pub verdict: Option<Verdict>,
    /// Its links that are queued or visited, each once, in the page's order.
    pub links: &'a [(UrlId, &'a Link)],
    /// Where it redirects to. The crawl goes there next, whatever the policy says.
    pub redirect: Option<UrlId>,
}

impl<'a> Observation<'a> {
    /// A visit that was no redirect.
    pub fn new(
        page: Candidate,
        url: &'a str,
        verdict: Option<Verdict>,
        links: &'a [(UrlId, &'a Link)],
    ) -> Self {
        Self {
            id: page.id,
            url,
            depth: page.depth,
            verdict,
            links,
            redirect: None,
        }
    }
}

/// The queued links that a policy wants scored anew.
#[derive(Debug, Default)]
pub struct Rescore {
    links: Vec<UrlId>,
    all: bool,
}

impl Rescore {
    /// Scores this link anew, at once, if it is still queued.
    pub fn link(&mut self, id: UrlId) {
        self.links.push(id);
    }

    /// Scores every queued link anew. In a small crawl that happens at once. A large one spreads
    /// the cost, so that it stays near 256 links a visit however often this is called.
    pub fn all(&mut self) {
        self.all = true;
    }
}
