//! The scheduler against scripted hosts, on simulated time.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::health::{MAX_FAILURES, MAX_STRIKES, REFUSALS_BEFORE_CHECK};
use super::*;
use crate::visit::Visit;

const BACK_OFF: Duration = Duration::from_secs(1);

/// A status, a `Retry-After` in seconds, and how many milliseconds the answer takes.
type Answer = (u16, Option<u64>, u64);

#[derive(Debug, Clone, Copy)]
struct Asked {
    host: usize,
    url: UrlId,
    is_check: bool,
    answer: Answer,
    left: SystemTime,
    ended: SystemTime,
}

struct Simulation {
    scheduler: Scheduler,
    now: SystemTime,
    /// Each host's URLs, the next one last.
    queues: Vec<Vec<UrlId>>,
    attempts: foldhash::HashMap<(usize, UrlId), u8>,
    log: Vec<Asked>,
}

fn pace(delay: u64, connections: usize, connections_per_host: usize) -> Pace {
    Pace {
        delay: Duration::from_millis(delay),
        connections,
        connections_per_host,
        back_off: BACK_OFF,
        ..Pace::default()
    }
}

fn workload(queues: &[Vec<UrlId>]) -> impl Fn(usize) -> Option<Work> {
    |host| {
        queues[host].last().map(|_| Work {
            priority: 0.0,
            is_free: false,
            goes_alone: false,
        })
    }
}

impl Simulation {
    fn new(pace: Pace, max_pages: u64, sizes: &[u32]) -> Self {
        let mut scheduler = Scheduler::new(pace, max_pages, u64::MAX);
        (0..sizes.len()).for_each(|host| scheduler.add_host("", host));
        Self {
            scheduler,
            now: SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000),
            queues: sizes
                .iter()
                .map(|&size| (0..size).rev().map(UrlId::new).collect())
                .collect(),
            attempts: Default::default(),
            log: Vec::new(),
        }
    }

    /// `site` answers a URL, knowing how many requests came before.
    fn run(mut self, site: impl Fn(UrlId, usize) -> Answer) -> Self {
        let mut open = Vec::<Asked>::new();
        self.scheduler
            .divide_budget(false, &workload(&self.queues), self.now);
        (0..self.queues.len()).for_each(|host| self.schedule(host));
        loop {
            self.scheduler
                .update_shares(&workload(&self.queues), self.now);
            while let Some(host) = self.next_host() {
                let check = self.scheduler.health(host).due_check();
                let url = check.or_else(|| self.queues[host].pop()).unwrap();
                let answer = site(url, self.log.len());
                let (left, ended) = (self.now, self.now + Duration::from_millis(answer.2));
                let asked = Asked {
                    host,
                    url,
                    is_check: check.is_some(),
                    answer,
                    left,
                    ended,
                };
                self.scheduler.begin(host, asked.is_check);
                if !asked.is_check {
                    self.scheduler.budget.reserve(host);
                }
                open.push(asked);
                self.log.push(asked);
                self.schedule(host);
            }
            assert!(self.log.len() < 20_000, "it does not end");
            let ends = open.iter().map(|asked| asked.ended);
            match ends.chain(self.scheduler.next_wake()).min() {
                Some(next) => self.now = next,
                None if self
                    .scheduler
                    .share_leftovers(&workload(&self.queues), self.now) => {}
                None => return self,
            }
            let now = self.now;
            open.extract_if(.., |asked| asked.ended <= now)
                .for_each(|asked| self.take(asked));
        }
    }

    fn next_host(&mut self) -> Option<usize> {
        self.scheduler.next_host(&workload(&self.queues), self.now)
    }

    fn schedule(&mut self, host: usize) {
        self.scheduler
            .schedule(host, &workload(&self.queues), self.now);
    }

    fn take(
        &mut self,
        Asked {
            host,
            url,
            is_check,
            answer: (status, wait, _),
            left,
            ..
        }: Asked,
    ) {
        let headers = wait
            .map(|wait| ("retry-after", wait.to_string()))
            .into_iter()
            .collect();
        let visit = Visit {
            status,
            headers,
            is_page: status == 200,
            ..Visit::default()
        };
        let (reply, scheduler) = (Reply::of(&Ok(visit), self.now), &mut self.scheduler);
        scheduler.end(host, is_check, true, self.now);
        if is_check {
            scheduler.health_mut(host).checked(&reply, self.now);
        } else {
            scheduler.budget.release(host);
            let attempt = self.attempts.entry((host, url)).or_default();
            *attempt += 1;
            scheduler.watch(host, url, &reply, left, self.now);
            if scheduler.answered(host, &reply, *attempt, self.now) {
                self.queues[host].insert(0, url);
            } else if status == 200 {
                scheduler.budget.count_page(host);
            }
        }
        let returned = scheduler.health_mut(host).take_returned().into_iter();
        self.queues[host].extend(returned.filter(|&url| self.attempts[&(host, url)] < 3));
        self.schedule(host);
    }

    fn fetched(&self) -> usize {
        self.log
            .iter()
            .filter(|asked| asked.answer.0 == 200 && !asked.is_check)
            .count()
    }
}

fn answers() -> impl Strategy<Value = Vec<Answer>> {
    let status = prop_oneof![6 => Just(200), 4 => prop::sample::select(&[404_u16, 403, 408, 429, 500, 503][..])];
    prop::collection::vec(
        (status, prop::option::weighted(0.2, 0..90_u64), 1..3000_u64),
        1..60,
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_script_of_answers_makes_the_crawl_impolite(
        answers in answers(),
        sizes in prop::collection::vec(0..25_u32, 1..5),
        delay in prop_oneof![Just(0), 1..5000_u64],
        connections in 1..8_usize,
        per_host in 1..5_usize,
        max_pages in 1..120_u64,
    ) {
        let run = Simulation::new(pace(delay, connections, per_host), max_pages, &sizes)
            .run(|_, count| answers[count % answers.len()]);
        for (index, asked) in run.log.iter().enumerate() {
            let earlier = || run.log[..index].iter();
            let own = || earlier().filter(|other| other.host == asked.host);
            let is_open = |other: &&Asked| other.ended > asked.left;
            prop_assert!(earlier().filter(is_open).count() < connections);
            let most = if delay == 0 { per_host } else { 1 };
            prop_assert!(own().filter(is_open).count() < most);
            for other in own().filter(|other| !is_open(other)) {
                let asked_for = Duration::from_secs(other.answer.1.unwrap_or(0));
                let wait = match other.answer {
                    (408 | 429 | 500.., _, _) | (403, Some(_), _) => asked_for.max(BACK_OFF),
                    _ => Duration::ZERO,
                };
                let wait = wait.max(Duration::from_millis(delay));
                prop_assert!(asked.left >= other.ended + wait, "{:?} then {:?}", other, asked);
            }
        }
        prop_assert!(run.fetched() as u64 <= max_pages);
        // No link is left behind without a reason.
        for (host, queue) in run.queues.iter().enumerate() {
            prop_assert!(queue.is_empty() || run.scheduler.budget.is_spent() || run.scheduler.health(host).is_set_aside());
        }
    }

    #[test]
    fn waits_double_until_a_failing_host_is_left(good in 0..20_usize, delay in 0..3000_u64) {
        let run = Simulation::new(pace(delay, 4, 1), u64::MAX, &[100])
            .run(|_, count| (if count < good { 200 } else { 503 }, None, 10));
        prop_assert_eq!(run.log.len(), good + MAX_FAILURES as usize);
        for (doublings, pair) in run.log[good..].windows(2).enumerate() {
            let first = BACK_OFF.max(Duration::from_millis(delay));
            prop_assert_eq!(pair[1].left, pair[0].ended + first * (1 << doublings.min(6)));
        }
        prop_assert_eq!(run.queues[0].len(), 100 - good);
    }

    #[test]
    fn a_block_costs_few_requests_and_no_link(
        good in 0..30_usize,
        length in prop_oneof![Just(usize::MAX), 7..8_usize],
        wait in prop::option::of(0..100_u64),
        per_host in 1..5_usize,
        times in prop::collection::vec(1..50_u64, 7),
    ) {
        let is_blocked = |count: usize| count >= good && count - good < length;
        let run = Simulation::new(pace(0, 8, per_host), u64::MAX, &[100]).run(|_, count| match is_blocked(count) {
            true => (403, wait, times[count % 7]),
            false => (200, None, times[count % 7]),
        });
        let refused = run.log.iter().filter(|asked| asked.answer.0 == 403).count();
        prop_assert!(refused <= REFUSALS_BEFORE_CHECK + per_host + MAX_STRIKES as usize);
        if length == usize::MAX || per_host == 1 {
            prop_assert_eq!(run.fetched() + run.queues[0].len(), 100);
        }
        prop_assert!(length < usize::MAX || run.scheduler.health(0).is_blocked());
    }

    #[test]
    fn forbidden_pages_alone_are_no_block(forbidden in 1..60_usize, length in 0..200_usize, per_host in 1..5_usize) {
        let is_forbidden = |url: UrlId| (forbidden..forbidden + length).contains(&url.index());
        let mut run = Simulation::new(pace(0, 8, per_host), u64::MAX, &[300]);
        run.scheduler.health_mut(0).suggest_good_page(UrlId::new(0));
        let run = run.run(|url, _| (if is_forbidden(url) { 403 } else { 200 }, None, 10));
        prop_assert_eq!(run.fetched(), 300 - length);
        prop_assert!(run.log.iter().filter(|asked| asked.is_check).count() <= 3 + length / 40);
        prop_assert!(run.log.windows(2).all(|pair| pair[1].left <= pair[0].ended), "it paused");
    }

    #[test]
    fn a_wait_outlasts_a_restart(wait in 0..7200_u64, downtime in 0..7200_u64) {
        let first = Simulation::new(Pace { max_wait: Duration::ZERO, ..pace(0, 1, 1) }, u64::MAX, &[1])
            .run(|_, _| (429, Some(wait), 10));
        let mut second = Simulation::new(pace(0, 1, 1), u64::MAX, &[1]);
        second.now = first.now + Duration::from_secs(downtime);
        second.scheduler.load_note(0, &first.scheduler.health(0).note(), second.now);
        let second = second.run(|_, _| (200, None, 10));
        match second.log.first() {
            Some(asked) => prop_assert!(asked.left >= first.now + Duration::from_secs(wait)),
            None => prop_assert!(wait >= downtime + 3600),
        }
    }
}
