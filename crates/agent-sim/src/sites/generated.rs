//! Invented sites.

use std::time::Duration;

use focused_crawler::visit::Link;
use focused_crawler::{Url, Verdict};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;

use super::{SitePage, Sites};
use crate::error::check_range;
use crate::{Bytes, Error, Share, units};

const MAX_SITES: usize = 1_000_000;
const MAX_PAGES: usize = 20_000_000;
const MAX_LINKS: usize = 200_000_000;
const MAX_PAGE_SIZE: Bytes = Bytes::new(1_000_000_000);
/// A report's title, verdict and digest, compressed.
const BARE_REPORT: Bytes = Bytes::new(50);
const CHANCE_OF_OTHER_SITE: f64 = 0.1;
/// The chance that a relevant page's link is meant for another relevant page.
const CHANCE_OF_KIN: f64 = 0.5;
/// How much heavier a link to a relevant page is. The rest of its weight is noise.
const SCENT: f32 = 0.4;

/// The settings of [`Generated`] sites.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct Generator {
    count: usize,
    pages: usize,
    page_size: Bytes,
    relevant: Share,
    links: usize,
    link_size: Bytes,
    compression: Share,
    #[serde(deserialize_with = "units::time")]
    processing: Duration,
    #[serde(skip)]
    seed: u64,
}

impl Default for Generator {
    fn default() -> Self {
        Self {
            count: 20,
            pages: 100,
            page_size: Bytes::new(20_000),
            relevant: Share(0.1),
            links: 8,
            link_size: Bytes::new(25),
            compression: Share(0.35),
            processing: Duration::from_millis(2),
            seed: 1,
        }
    }
}

impl Generator {
    /// How many sites there are, up to a million. The default is 20.
    pub fn count(self, count: usize) -> Self {
        Self { count, ..self }
    }

    /// How many pages each site has, up to 20 million in all. The default is 100.
    pub fn pages(self, pages: usize) -> Self {
        Self { pages, ..self }
    }

    /// The mean size of a page; each lies within half of it. The default is 20 kB.
    pub fn page_size(self, page_size: Bytes) -> Self {
        Self { page_size, ..self }
    }

    /// The share of pages that are relevant. The default is 10%.
    pub fn relevant(self, relevant: Share) -> Self {
        Self { relevant, ..self }
    }

    /// How many links a page has, up to 1,000. The default is 8.
    pub fn links(self, links: usize) -> Self {
        Self { links, ..self }
    }

    /// The compressed size of a weighted link. The default is 25 bytes.
    pub fn link_size(self, link_size: Bytes) -> Self {
        Self { link_size, ..self }
    }

    /// What is left of a page when it is compressed. The default is 35%.
    pub fn compression(self, compression: Share) -> Self {
        Self {
            compression,
            ..self
        }
    }

    /// The time to parse and judge a page. The default is 2 ms.
    pub fn processing(self, processing: Duration) -> Self {
        Self { processing, ..self }
    }

    /// The random seed. The default is 1.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Generates the sites.
    ///
    /// # Errors
    ///
    /// If there would be no pages or no links, or more than the limits allow.
    pub fn build(&self) -> Result<Generated, Error> {
        check_range("the count of sites", self.count, 1, MAX_SITES)?;
        check_range("pages per site", self.pages, 1, MAX_PAGES / self.count)?;
        let total = self.count * self.pages;
        check_range(
            "links per page",
            self.links,
            1,
            (MAX_LINKS / total).min(1000),
        )?;
        check_range("page size", self.page_size, Bytes::new(1), MAX_PAGE_SIZE)?;
        check_range("link size", self.link_size, Bytes::ZERO, MAX_PAGE_SIZE)?;

        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let scales = (0..total).map(|_| random.random_range(0.5..1.5)).collect();
        let mut is_relevant = vec![false; total];
        let wanted = (total as f64 * self.relevant.get()).round() as usize;
        self.in_order_of_relevance(&mut random)
            .take(wanted)
            .for_each(|page| is_relevant[page] = true);
        let relevant = (0..total).filter(|&page| is_relevant[page]).collect();
        Ok(Generated {
            settings: self.clone(),
            scales,
            is_relevant,
            relevant,
            random,
        })
    }

    /// The home pages, and then whole sections: the children of one page.
    fn in_order_of_relevance(&self, random: &mut ChaCha8Rng) -> impl Iterator<Item = usize> {
        let homes = (0..self.count).map(|site| site * self.pages);
        let sections_of = |home: usize| {
            let end = home + self.pages;
            (home + 1..end)
                .step_by(self.links)
                .map(move |first| first..end.min(first + self.links))
        };
        let mut sections: Vec<_> = homes.clone().flat_map(sections_of).collect();
        sections.shuffle(random);
        homes.chain(sections.into_iter().flatten())
    }
}

/// Invented sites, each a tree under a home page, which is its seed.
///
/// The home pages are the first to be relevant. The other relevant pages come in sections, under
/// hubs that need not be relevant. The leaves link to other pages: one link in ten leads to another
/// site, and relevant pages prefer their kind. A link's weight is a noisy sign of what it leads to.
///
/// ```
/// use agent_sim::{Sites, sites::Generated};
///
/// let sites = Generated::builder().count(3).pages(10).page_size("30 kB".parse()?).build()?;
/// assert_eq!((sites.site_count(), sites.page_count()), (3, 30));
/// # Ok::<(), agent_sim::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Generated {
    settings: Generator,
    scales: Vec<f32>,
    is_relevant: Vec<bool>,
    /// In ascending order.
    relevant: Vec<usize>,
    random: ChaCha8Rng,
}

impl Generated {
    /// Starts from the defaults.
    pub fn builder() -> Generator {
        Generator::default()
    }

    fn pick_target(&self, from: usize, random: &mut ChaCha8Rng) -> usize {
        let pages = self.settings.pages;
        let site = if random.random_bool(CHANCE_OF_OTHER_SITE) {
            random.random_range(0..self.settings.count)
        } else {
            from / pages
        };
        let home = site * pages;
        if self.is_relevant[from] && random.random_bool(CHANCE_OF_KIN) {
            let [first, end] = [home, home + pages]
                .map(|bound| self.relevant.partition_point(|&page| page < bound));
            if first < end {
                return self.relevant[random.random_range(first..end)];
            }
        }
        home + random.random_range(0..pages)
    }
}

impl Sites for Generated {
    fn site_count(&self) -> usize {
        self.settings.count
    }

    fn page_count(&self) -> usize {
        self.scales.len()
    }

    fn seeds(&self) -> Vec<usize> {
        (0..self.page_count())
            .step_by(self.settings.pages)
            .collect()
    }

    fn page(&self, page: usize) -> SitePage {
        let settings = &self.settings;
        let relevant = self.is_relevant[page];
        let size = settings.page_size.scaled(self.scales[page].into());
        SitePage::new(
            page / settings.pages,
            Verdict::new(relevant, if relevant { 0.9 } else { 0.1 }),
            size,
        )
        .with_compressed(size.scaled(settings.compression.get()))
        .with_report(BARE_REPORT + settings.link_size * settings.links as u64)
        .with_processing(settings.processing)
    }

    fn url(&self, page: usize) -> String {
        let (site, number) = (page / self.settings.pages, page % self.settings.pages);
        match number
            .checked_sub(1)
            .map(|before| before / self.settings.links)
        {
            Some(parent) => format!("http://site{site}.example/{parent}/{number}.html"),
            None => format!("http://site{site}.example/"),
        }
    }

    fn links(&self, page: usize) -> Vec<(usize, Link)> {
        let Generator {
            pages,
            links: count,
            ..
        } = self.settings;
        let mut random = self.random.clone();
        random.set_stream(page as u64 + 1);
        let (home, first_child) = (page - page % pages, page % pages * count + 1);
        let mut links: Vec<(usize, Link)> = Vec::with_capacity(count);
        for child in first_child..first_child + count {
            let is_child = child < pages;
            let target = if is_child {
                home + child
            } else {
                self.pick_target(page, &mut random)
            };
            if target != page
                && links.iter().all(|(other, _)| *other != target)
                && let Ok(url) = Url::parse(&self.url(target))
            {
                let mut link = Link::new(url);
                link.group = u32::from(is_child);
                link.weight = random.random_range(0.0..1.0 - SCENT)
                    + if self.is_relevant[target] { SCENT } else { 0.0 };
                links.push((target, link));
            }
        }
        links
    }
}
