//! The frontier: links in a policy's order.

use std::fmt;

use super::{Candidate, LinkPolicy, Observation, Rescore, UrlId};

/// How many links may be scored anew for each visit, on average, when a policy asks for all.
const RESCORES_PER_VISIT: usize = 256;
/// Enough that a crawl of a few thousand pages never waits for its new scores.
const FIRST_RESCORES: usize = 4_000_000;
const NOT_QUEUED: u32 = u32::MAX;

/// Links in the order that a [`LinkPolicy`] gives them, in numbered lanes: one for each host.
///
/// The crawl's own frontier, with no I/O in it. Use it to drive a policy through a simulated or
/// recorded crawl.
///
/// ```
/// use focused_crawler::policy::{BreadthFirst, Candidate, LinkQueue, UrlId};
///
/// let mut queue = LinkQueue::new(BreadthFirst);
/// queue.push(0, Candidate::new(UrlId::new(0), 2));
/// queue.push(0, Candidate::new(UrlId::new(1), 1));
/// assert_eq!(queue.pop(0).map(|(id, _priority)| id), Some(UrlId::new(1)));
/// ```
pub struct LinkQueue {
    policy: Box<dyn LinkPolicy>,
    /// Binary heaps, with the best link first.
    lanes: Vec<Vec<Queued>>,
    places: Vec<Place>,
    /// By id. In the heaps, padding would make each flag four bytes.
    is_pinned: Vec<bool>,
    len: usize,
    rescore: Rescore,
    rescores_left: usize,
}

#[derive(Debug, Clone, Copy)]
struct Queued {
    priority: f32,
    link: Candidate,
}

impl Queued {
    fn precedes(&self, other: &Self) -> bool {
        self.priority > other.priority
            || (self.priority == other.priority && self.link.id < other.link.id)
    }
}

#[derive(Debug, Clone, Copy)]
struct Place {
    lane: u32,
    index: u32,
}

impl LinkQueue {
    /// An empty queue.
    pub fn new(policy: impl LinkPolicy + 'static) -> Self {
        Self::with_boxed(Box::new(policy))
    }

    pub(crate) fn with_boxed(policy: Box<dyn LinkPolicy>) -> Self {
        Self {
            policy,
            lanes: Vec::new(),
            places: Vec::new(),
            is_pinned: Vec::new(),
            len: 0,
            rescore: Rescore::default(),
            rescores_left: FIRST_RESCORES,
        }
    }

    pub(crate) fn policy(&self) -> &dyn LinkPolicy {
        &*self.policy
    }

    pub(crate) fn policy_mut(&mut self) -> &mut dyn LinkPolicy {
        &mut *self.policy
    }

    /// Shows a visit to the policy, and scores queued links anew as it asks. Push the visit's new
    /// links after this.
    pub fn observe(&mut self, page: &Observation<'_>) {
        self.policy.observe(page, &mut self.rescore);
        self.rescores_left = self.rescores_left.saturating_add(RESCORES_PER_VISIT);
        let mut named = std::mem::take(&mut self.rescore.links);
        if self.rescore.all && self.rescores_left >= self.len + self.lanes.len() {
            self.rescores_left -= self.len + self.lanes.len();
            self.rescore.all = false;
            (0..self.lanes.len()).for_each(|lane| self.rescore_lane(lane));
        } else {
            named
                .iter()
                .chain(page.links.iter().map(|(id, _)| id))
                .for_each(|&id| self.rescore_link(id));
        }
        named.clear();
        self.rescore.links = named;
    }

    /// Tells the policy the URL of a link that is about to be queued.
    pub fn see_url(&mut self, link: Candidate, url: &str) {
        self.policy.see_url(link, url);
    }

    /// Queues a link at the policy's priority. One that is queued already stays in its lane, and
    /// takes the new depth.
    pub fn push(&mut self, lane: usize, link: Candidate) {
        let priority = score(&*self.policy, link);
        self.put(lane, Queued { priority, link }, false);
    }

    /// Queues a link at a priority that the policy cannot change, such as infinity for a seed.
    pub fn pin(&mut self, lane: usize, link: Candidate, priority: f32) {
        let priority = if priority.is_nan() { 0.0 } else { priority };
        self.put(lane, Queued { priority, link }, true);
    }

    /// The best link of a lane, with its priority.
    pub fn peek(&self, lane: usize) -> Option<(UrlId, f32)> {
        self.lanes
            .get(lane)?
            .first()
            .map(|best| (best.link.id, best.priority))
    }

    /// Takes the best link of a lane, with its priority.
    pub fn pop(&mut self, lane: usize) -> Option<(UrlId, f32)> {
        self.peek(lane).inspect(|&(id, _)| {
            self.remove(id);
        })
    }

    /// Takes a link out, and says whether it was queued.
    pub fn remove(&mut self, id: UrlId) -> bool {
        let Some((lane, index)) = self.find(id) else {
            return false;
        };
        self.lanes[lane].swap_remove(index);
        self.places[id.index()].index = NOT_QUEUED;
        self.len -= 1;
        if index < self.lanes[lane].len() {
            self.settle(lane, index);
        }
        true
    }

    /// How many links are queued in all lanes.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether no link is queued.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    fn find(&self, id: UrlId) -> Option<(usize, usize)> {
        let place = self
            .places
            .get(id.index())
            .filter(|place| place.index != NOT_QUEUED)?;
        Some((place.lane as usize, place.index as usize))
    }

    fn put(&mut self, lane: usize, queued: Queued, is_pinned: bool) {
        let id = queued.link.id;
        if self.places.len() <= id.index() {
            let nowhere = Place {
                lane: 0,
                index: NOT_QUEUED,
            };
            self.places.resize(id.index() + 1, nowhere);
            self.is_pinned.resize(id.index() + 1, false);
        }
        self.is_pinned[id.index()] = is_pinned;
        if let Some((lane, index)) = self.find(id) {
            self.lanes[lane][index] = queued;
            return self.settle(lane, index);
        }
        if self.lanes.len() <= lane {
            self.lanes.resize_with(lane + 1, Vec::new);
        }
        self.places[id.index()].lane = lane as u32;
        self.lanes[lane].push(queued);
        self.len += 1;
        self.settle(lane, self.lanes[lane].len() - 1);
    }

    fn rescore_link(&mut self, id: UrlId) {
        if let Some((lane, index)) = self.find(id)
            && !self.is_pinned[id.index()]
        {
            let queued = &mut self.lanes[lane][index];
            queued.priority = score(&*self.policy, queued.link);
            self.settle(lane, index);
        }
    }

    fn rescore_lane(&mut self, lane: usize) {
        for queued in self.lanes[lane]
            .iter_mut()
            .filter(|queued| !self.is_pinned[queued.link.id.index()])
        {
            queued.priority = score(&*self.policy, queued.link);
        }
        for index in (0..self.lanes[lane].len() / 2).rev() {
            self.sink(lane, index);
        }
    }

    /// Moves the link at `index` up or down to where it belongs.
    fn settle(&mut self, lane: usize, mut index: usize) {
        let heap = &mut self.lanes[lane];
        while index > 0 && heap[index].precedes(&heap[(index - 1) / 2]) {
            heap.swap(index, (index - 1) / 2);
            self.places[heap[index].link.id.index()].index = index as u32;
            index = (index - 1) / 2;
        }
        self.sink(lane, index);
    }

    fn sink(&mut self, lane: usize, mut index: usize) {
        let heap = &mut self.lanes[lane];
        loop {
            let mut best = index;
            for child in [2 * index + 1, 2 * index + 2] {
                if child < heap.len() && heap[child].precedes(&heap[best]) {
                    best = child;
                }
            }
            heap.swap(index, best);
            self.places[heap[index].link.id.index()].index = index as u32;
            if best == index {
                return;
            }
            index = best;
        }
    }
}

/// Infinite priorities are left to pinned links.
fn score(policy: &dyn LinkPolicy, link: Candidate) -> f32 {
    let priority = policy.priority(link);
    if priority.is_nan() {
        f32::MIN
    } else {
        priority.clamp(f32::MIN, f32::MAX)
    }
}

impl fmt::Debug for LinkQueue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LinkQueue")
            .field("len", &self.len)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Changes its mind about every link at each visit.
    struct Fickle(usize, bool);

    fn priority(visits: usize, id: UrlId) -> f32 {
        ((id.index() + 1) * (visits + 3) % 11) as f32
    }

    impl LinkPolicy for Fickle {
        fn observe(&mut self, _: &Observation<'_>, rescore: &mut Rescore) {
            self.0 += 1;
            if self.1 {
                rescore.all();
            } else {
                (0..40).for_each(|number| rescore.link(UrlId::new(number)));
            }
        }

        fn priority(&self, link: Candidate) -> f32 {
            priority(self.0, link.id)
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_best_link_by_the_latest_scores_comes_first(steps in prop::collection::vec((0..6, 0..40_u32), 0..200), all: bool) {
            let mut queue = LinkQueue::new(Fickle(0, all));
            let (mut plain, mut visits) = (std::collections::BTreeSet::new(), 0);
            for (step, number) in steps {
                let link = Candidate::new(UrlId::new(number), 0);
                match step {
                    0 => prop_assert_eq!(queue.remove(link.id), plain.remove(&link.id)),
                    1 => {
                        queue.observe(&Observation::new(link, "", None, &[]));
                        visits += 1;
                    }
                    2 => {
                        let best = plain.iter().copied().min_by_key(|&id| -priority(visits, id) as i32);
                        prop_assert_eq!(queue.pop(0).map(|(id, _)| id), best);
                        plain.retain(|&id| Some(id) != best);
                    }
                    _ => {
                        queue.push(0, link);
                        plain.insert(link.id);
                    }
                }
                prop_assert_eq!(queue.len(), plain.len());
            }
        }
    }
}
