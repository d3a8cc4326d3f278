//! The page limits, and each site's fair share of them.
//!
//! A fast site stops at its share, so that a slow one keeps its own. When a site runs out of links,
//! the share of the others rises.

#[derive(Debug)]
pub(crate) struct Budget {
    max_pages: u64,
    max_per_site: u64,
    share: u64,
    /// Some site may have run out of links since the share was worked out.
    pub is_stale: bool,
    /// Each site's pages and open requests.
    used: Vec<u64>,
    pages: u64,
    open: u64,
}

impl Budget {
    pub fn new(max_pages: u64, max_per_site: u64) -> Self {
        Self {
            max_pages,
            max_per_site,
            share: u64::MAX,
            is_stale: false,
            used: Vec::new(),
            pages: 0,
            open: 0,
        }
    }

    /// Makes room for the site with this number.
    pub fn add_site(&mut self, site: usize) {
        self.used.resize(self.used.len().max(site + 1), 0);
    }

    pub fn sites(&self) -> usize {
        self.used.len()
    }

    pub fn pages(&self) -> u64 {
        self.pages
    }

    pub fn used(&self, site: usize) -> u64 {
        self.used[site]
    }

    /// Sets the limit to this many pages from now, with those that are open.
    pub fn allow(&mut self, pages: u64) {
        self.max_pages = self.pages.saturating_add(pages);
    }

    pub fn is_spent(&self) -> bool {
        self.pages + self.open >= self.max_pages
    }

    pub fn is_full(&self, site: usize) -> bool {
        self.used[site] >= self.max_per_site
    }

    pub fn allows(&self, site: usize) -> bool {
        !self.is_spent() && self.used[site] < self.share.min(self.max_per_site)
    }

    /// Holds a page for a request that may yield one.
    pub fn reserve(&mut self, site: usize) {
        self.used[site] += 1;
        self.open += 1;
    }

    pub fn release(&mut self, site: usize) {
        self.used[site] -= 1;
        self.open -= 1;
    }

    pub fn count_page(&mut self, site: usize) {
        self.used[site] += 1;
        self.pages += 1;
    }

    pub fn uncount_page(&mut self, site: usize) {
        self.used[site] -= 1;
        self.pages -= 1;
    }

    /// Sets the largest share that every site with links left can have. With `round_up`, the few
    /// pages that do not divide evenly go to whoever comes first.
    pub fn divide(&mut self, has_links: &[bool], round_up: bool) {
        self.is_stale = false;
        if self.max_pages == u64::MAX {
            return;
        }
        let total = |share: u64| {
            let each = self.used.iter().zip(has_links);
            each.map(|(&used, &active)| {
                if active {
                    used.max(share.min(self.max_per_site))
                } else {
                    used
                }
            })
            .fold(0, u64::saturating_add)
        };
        let (mut fits, mut too_large) = (0, self.max_pages + 1);
        while too_large - fits > 1 {
            let middle = fits + (too_large - fits) / 2;
            if total(middle) <= self.max_pages {
                fits = middle;
            } else {
                too_large = middle;
            }
        }
        self.share = fits + u64::from(round_up);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_small_site_leaves_goes_to_the_others() {
        let mut budget = Budget::new(100, u64::MAX);
        budget.add_site(2);
        budget.divide(&[true, true, true], false);
        assert_eq!(budget.share, 33);
        (0..10).for_each(|_| budget.count_page(0));
        budget.divide(&[false, true, true], false);
        assert_eq!(budget.share, 45);
    }
}
