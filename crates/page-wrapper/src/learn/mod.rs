//! From copied rows to a wrapper.

mod cells;
mod field;
mod filters;
mod json;
mod judge;
mod labels;
mod landmarks;
mod layout;
mod links;
mod locate;
mod records;
mod round;
mod rows;
mod search;
mod seeds;
mod task;
mod template;
mod trim;
mod units;
mod ways;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use selector_evolve::Tree;

use crate::{Error, Example, Html, Review, Wrapper};
use rows::Table;
use search::Search;
pub(crate) use template::Doubt;
use template::Job;

const DEFAULT_EVALUATIONS: u64 = 8000;
/// The search reads the examples' pages, and others up to this many pages and bytes.
const MAX_PAGES: usize = 40;
const MAX_BYTES: usize = 8 << 20;

type Observer<'a> = Box<dyn FnMut(Progress<'_>) + Send + 'a>;

/// Learns a [`Wrapper`] from a site's pages and a few rows that were copied off them.
///
/// Pages that no row names still teach it: a good selector gives each of them values like the copied
/// ones. One seed gives one wrapper.
///
/// ```
/// use page_wrapper::{Example, Learner};
///
/// let pages = [
///     "<h1>Moss Gardens</h1><dl><dt>Pages<dd>96<dt>Code<dd>A-17</dl>",
///     "<h1>A Light Meal</h1><dl><dt>Code<dd>B-40</dl>",
/// ];
/// let row = Example::new(0).with("title", "Moss Gardens").with("code", "A-17");
/// let outcome = Learner::new().seed(7).learn(pages, &[row])?;
///
/// assert_eq!(outcome.wrapper().fields()[1].to_string(), r#"dt:contains("Code") + dd"#);
/// assert_eq!(outcome.review().rows()[1].record().text("code"), Some("B-40"));
/// # Ok::<(), page_wrapper::Error>(())
/// ```
pub struct Learner<'a> {
    seed: u64,
    evaluations: u64,
    time_limit: Option<Duration>,
    cancel: Option<Arc<AtomicBool>>,
    is_tolerant: bool,
    observer: Option<Observer<'a>>,
}

/// How far a [`Learner`] is.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The field that it starts on.
    pub field: &'a str,
    /// How many fields are learned.
    pub done: usize,
    /// How many there are.
    pub total: usize,
}

/// A learned wrapper, and what it makes of the pages.
#[derive(Clone, Debug)]
pub struct Outcome {
    wrapper: Wrapper,
    review: Review,
    was_interrupted: bool,
}

impl Outcome {
    /// The wrapper. It may get a copied row wrong, which the [review](Self::review) then says.
    pub fn wrapper(&self) -> &Wrapper {
        &self.wrapper
    }

    /// Takes the wrapper.
    pub fn into_wrapper(self) -> Wrapper {
        self.wrapper
    }

    /// Its rows from all the pages, and which of them to check.
    pub fn review(&self) -> &Review {
        &self.review
    }

    /// Whether the time limit or the cancel flag cut the search short.
    pub fn was_interrupted(&self) -> bool {
        self.was_interrupted
    }
}

impl<'a> Learner<'a> {
    /// A learner with the default settings.
    pub fn new() -> Self {
        Self {
            seed: 0,
            evaluations: DEFAULT_EVALUATIONS,
            time_limit: None,
            cancel: None,
            is_tolerant: false,
            observer: None,
        }
    }

    /// Seeds the search. The default is 0.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets about how many candidates the search for one selector may score; the default is 8,000.
    /// With 0 nothing evolves, and the best plain paths win.
    #[must_use]
    pub fn evaluations(self, evaluations: u64) -> Self {
        Self {
            evaluations,
            ..self
        }
    }

    /// Ends the search after this time. What is left to learn then gets a plain path.
    #[must_use]
    pub fn time_limit(self, limit: Duration) -> Self {
        Self {
            time_limit: Some(limit),
            ..self
        }
    }

    /// Ends the search in the same way once the flag is set.
    #[must_use]
    pub fn cancel_flag(self, flag: Arc<AtomicBool>) -> Self {
        Self {
            cancel: Some(flag),
            ..self
        }
    }

    /// Takes many examples of which some are out of date, such as the records from before a redesign.
    /// A value that is not on its page is then no error, and no place is added for a stray one.
    #[must_use]
    pub fn tolerant(self) -> Self {
        Self {
            is_tolerant: true,
            ..self
        }
    }

    /// Calls `observer` before each field.
    #[must_use]
    pub fn on_progress(self, observer: impl FnMut(Progress<'_>) + Send + 'a) -> Self {
        Self {
            observer: Some(Box::new(observer)),
            ..self
        }
    }

    /// Learns from `examples`, each of which names one of `pages` by its index.
    ///
    /// # Errors
    ///
    /// [`Error::NotOnPage`] for a value that its page does not hold, [`Error::Examples`] if there is no
    /// value or no such page, and [`Error::Page`] if a page is too large.
    pub fn learn<'p>(
        &mut self,
        pages: impl IntoIterator<Item = impl Into<Html<'p>>>,
        examples: &[Example],
    ) -> Result<Outcome, Error> {
        let pages: Vec<Html<'p>> = pages.into_iter().map(Into::into).collect();
        let deadline = self
            .time_limit
            .and_then(|limit| Instant::now().checked_add(limit));
        let search = Search {
            seed: self.seed,
            evaluations: self.evaluations,
            deadline,
            cancel: self.cancel.clone(),
        };
        let sample = sample(&pages, examples)?;
        let sources: Vec<Html<'p>> = sample.iter().map(|&page| pages[page]).collect();
        sources.iter().try_for_each(Html::check_size)?;
        let tree = Tree::parse_all(sources.iter().map(|html| html.source));
        let bases: Vec<_> = sources
            .iter()
            .zip(tree.roots())
            .map(|(html, root)| html.base(root))
            .collect();
        let located = examples.iter().enumerate().map(|(number, example)| {
            (
                number,
                sample.partition_point(|&page| page < example.page),
                example,
            )
        });
        let table = Table::locate(located, &tree, &bases, self.is_tolerant)?;
        let job = Job {
            pages: &tree,
            sources: &sources,
            bases: &bases,
            table: &table,
            search: &search,
            is_tolerant: self.is_tolerant,
        };
        let (template, mut doubts) = job.run(&mut |done, field| {
            self.observer.iter_mut().for_each(|observer| {
                observer(Progress {
                    field,
                    done,
                    total: table.columns.len(),
                })
            });
        })?;
        let was_interrupted = search.is_over();
        doubts
            .iter_mut()
            .for_each(|doubt| doubt.page = sample[doubt.page]);
        let wrapper = Wrapper::checked(template)?;
        let review = Review::with_doubts(&wrapper, &pages, examples, &doubts)?;
        Ok(Outcome {
            wrapper,
            review,
            was_interrupted,
        })
    }
}

/// The indices of the examples' pages, and of others from all over the list, in order.
fn sample(pages: &[Html<'_>], examples: &[Example]) -> Result<Vec<usize>, Error> {
    let mut sample: Vec<usize> = examples.iter().map(Example::page).collect();
    sample.sort_unstable();
    sample.dedup();
    if let Some(page) = sample.last().filter(|page| **page >= pages.len()) {
        return Err(Error::Examples(format!(
            "an example is from page {page}, but there are {} pages, counted from 0",
            pages.len()
        )));
    }
    let others: Vec<usize> = (0..pages.len())
        .filter(|page| sample.binary_search(page).is_err())
        .collect();
    let mean_bytes = others
        .iter()
        .map(|&page| pages[page].source.len())
        .sum::<usize>()
        / others.len().max(1);
    let room = MAX_PAGES
        .saturating_sub(sample.len())
        .min(MAX_BYTES / mean_bytes.max(1))
        .max(4)
        .min(others.len());
    sample.extend((0..room).map(|index| others[index * others.len() / room]));
    sample.sort_unstable();
    Ok(sample)
}

impl Example {
    /// The fields whose values are not on a page, in any of the forms that a [`Learner`] finds.
    ///
    /// # Errors
    ///
    /// [`Error::Page`] if the page is too large.
    pub fn missing_from<'p>(&self, page: impl Into<Html<'p>>) -> Result<Vec<&str>, Error> {
        let html = page.into();
        html.check_size()?;
        let tree = Tree::parse(html.source);
        let index = tree
            .root(0)
            .map(|root| locate::Index::new(root, html.base(root)));
        let is_missing = |value| {
            index
                .iter()
                .flat_map(|index| rows::items(value, self.is_from_table, index))
                .any(|item| item.hits.is_empty())
        };
        Ok(self
            .record
            .iter()
            .filter(|(_, value)| is_missing(value))
            .map(|(field, _)| field)
            .collect())
    }
}

impl Default for Learner<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Learner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Learner")
            .field("seed", &self.seed)
            .field("evaluations", &self.evaluations)
            .finish_non_exhaustive()
    }
}
