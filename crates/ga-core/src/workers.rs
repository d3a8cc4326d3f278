//! Sharing a slice of work among threads, when it is long enough to be worth waking them.
//!
//! The clock decides only who does which item, never what the result is.

use std::time::Instant;

/// Pieces of work aim to be no longer than this, so that a run can be interrupted promptly.
const LONGEST_PIECE_NANOS: f64 = 5e6;

/// What one unit of some kind of work has lately cost.
#[derive(Debug, Default)]
pub(crate) struct UnitCost {
    nanos: Option<f64>,
}

impl UnitCost {
    fn record(&mut self, started: Instant, units: usize) {
        let measured = (started.elapsed().as_nanos() as f64 / units as f64).max(1.0);
        // Rising by steps keeps one pre-empted piece from passing for slow work.
        self.nanos = Some(self.nanos.map_or(measured, |last| measured.min(2.0 * last)));
    }

    /// How many units take this long; 1 while that is unknown.
    fn units_in(&self, nanos: f64) -> usize {
        self.nanos
            .map_or(1, |unit| ((nanos / unit) as usize).max(1))
    }
}

/// One thread's scratch space, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Padded<S>(S);

pub(crate) struct Workers {
    #[cfg(feature = "parallel")]
    helpers: parallel::Helpers,
}

impl Workers {
    #[cfg_attr(not(feature = "parallel"), expect(unused_variables))]
    pub fn new(threads: usize) -> Self {
        Self {
            #[cfg(feature = "parallel")]
            helpers: parallel::Helpers::new(threads),
        }
    }

    /// Calls `work(start, piece, scratch)` on pieces of `items` that start at multiples of `unit`.
    /// Of several errors it returns the earliest item's, as one thread would.
    pub fn share<T: Send, S: Default + Send, E: Send>(
        &self,
        cost: &mut UnitCost,
        mut items: &mut [T],
        unit: usize,
        scratch: &mut Vec<Padded<S>>,
        work: impl Fn(usize, &mut [T], &mut S) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        if scratch.is_empty() {
            scratch.push(Padded::default());
        }
        let mut start = 0;
        while !items.is_empty() {
            let left = items.len().div_ceil(unit);
            #[cfg(feature = "parallel")]
            if let Some(pool) = self.helpers.worth_waking(cost, left) {
                let queue = parallel::Queue { items, start, unit };
                return parallel::share(pool, cost, queue, scratch, &work);
            }
            let units = cost.units_in(LONGEST_PIECE_NANOS).min(left);
            let (piece, rest) = items.split_at_mut(units.saturating_mul(unit).min(items.len()));
            let started = Instant::now();
            work(start, piece, &mut scratch[0].0)?;
            cost.record(started, units);
            start += piece.len();
            items = rest;
        }
        Ok(())
    }
}

#[cfg(feature = "parallel")]
mod parallel {
    use std::num::NonZeroUsize;
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
    use std::time::{Duration, Instant};

    use rayon::{ThreadPool, ThreadPoolBuilder};

    use super::{LONGEST_PIECE_NANOS, Padded, UnitCost};

    /// Shorter work is done before a sleeping thread could have helped with it.
    const WORTH_SHARING_NANOS: f64 = 200e3;
    /// Shorter pieces would spend their time on the queue's lock.
    const SHORTEST_PIECE_NANOS: f64 = 10e3;
    /// How long the caller stays awake for the helpers' last pieces: about what a sleep costs.
    const LINGER: Duration = Duration::from_micros(100);

    /// The threads beside the caller's, started when first needed.
    pub(super) struct Helpers {
        count: usize,
        pool: OnceLock<Option<ThreadPool>>,
    }

    impl Helpers {
        pub fn new(threads: usize) -> Self {
            let threads =
                NonZeroUsize::new(threads).or_else(|| std::thread::available_parallelism().ok());
            Self {
                count: threads.map_or(0, |threads| threads.get() - 1),
                pool: OnceLock::new(),
            }
        }

        /// `None` also if the system refuses threads: the caller then does all the work.
        pub fn worth_waking(&self, cost: &UnitCost, units: usize) -> Option<&ThreadPool> {
            if self.count == 0 || units < 2 || cost.nanos? * (units as f64) < WORTH_SHARING_NANOS {
                return None;
            }
            let start = || {
                let builder = ThreadPoolBuilder::new().num_threads(self.count);
                // Work that fits on the main thread's stack must fit on a helper's.
                builder
                    .stack_size(8 << 20)
                    .thread_name(|index| format!("ga-core-{index}"))
                    .build()
                    .ok()
            };
            self.pool.get_or_init(start).as_ref()
        }
    }

    pub(super) struct Queue<'a, T> {
        pub items: &'a mut [T],
        pub start: usize,
        pub unit: usize,
    }

    impl<'a, T> Queue<'a, T> {
        /// Pieces shrink as the queue empties, so that the threads finish together.
        fn take(
            &mut self,
            threads: usize,
            fewest: usize,
            most: usize,
        ) -> Option<(usize, &'a mut [T])> {
            let units = (self.items.len() / self.unit / (4 * threads)).clamp(fewest, most);
            let len = units.saturating_mul(self.unit).min(self.items.len());
            let piece = self
                .items
                .split_off_mut(..len)
                .filter(|piece| !piece.is_empty())?;
            self.start += len;
            Some((self.start - len, piece))
        }
    }

    fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
        mutex.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn share<T: Send, S: Default + Send, E: Send>(
        pool: &ThreadPool,
        cost: &mut UnitCost,
        queue: Queue<'_, T>,
        scratch: &mut Vec<Padded<S>>,
        work: &(impl Fn(usize, &mut [T], &mut S) -> Result<(), E> + Sync),
    ) -> Result<(), E> {
        let unit = queue.unit;
        let fewest = cost.units_in(SHORTEST_PIECE_NANOS);
        let most = cost.units_in(LONGEST_PIECE_NANOS);
        let threads = (pool.current_num_threads() + 1).min(queue.items.len().div_ceil(unit));
        scratch.resize_with(scratch.len().max(threads), Padded::default);
        let queue = Mutex::new(queue);
        let failure: Mutex<Option<(usize, E)>> = Mutex::new(None);
        let helping = AtomicUsize::new(threads - 1);

        let drain = |scratch: &mut S| {
            let mut done = 0;
            loop {
                let next = lock(&queue).take(threads, fewest, most);
                let Some((start, piece)) = next else {
                    return done;
                };
                done += piece.len().div_ceil(unit);
                if let Err(error) = work(start, piece, scratch) {
                    lock(&queue).items = &mut [];
                    let mut failure = lock(&failure);
                    if failure
                        .as_ref()
                        .is_none_or(|(earliest, _)| start < *earliest)
                    {
                        *failure = Some((start, error));
                    }
                }
            }
        };
        let (own, others) = scratch[..threads].split_at_mut(1);
        pool.in_place_scope(|scope| {
            for other in others {
                scope.spawn(|_| {
                    drain(&mut other.0);
                    helping.fetch_sub(1, Ordering::Relaxed);
                });
            }
            let started = Instant::now();
            let done = drain(&mut own[0].0);
            if done > 0 {
                cost.record(started, done);
            }
            let finished = Instant::now();
            while helping.load(Ordering::Relaxed) > 0 && finished.elapsed() < LINGER {
                std::hint::spin_loop();
            }
        });
        lock(&failure)
            .take()
            .map_or(Ok(()), |(_, error)| Err(error))
    }
}
