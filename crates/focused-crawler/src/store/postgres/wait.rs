//! Waits for the server, but not for ever.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

/// After a cancellation, a server that is well still has the time to take the last commit.
const LIMIT_ONCE_CANCELLED: Duration = Duration::from_secs(2);
/// How often the flag is looked at.
const TICK: Duration = Duration::from_millis(100);

/// When to give up on a silent server.
#[derive(Debug, Clone)]
pub(super) struct Timeout {
    pub limit: Duration,
    pub cancelled: Arc<AtomicBool>,
}

struct Signal {
    thread: Thread,
    is_raised: AtomicBool,
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        self.is_raised.store(true, Ordering::Release);
        self.thread.unpark();
    }
}

impl Timeout {
    /// Blocks until `work` is done. The limit holds for each silence, so a long scan may take as
    /// long as it needs.
    pub fn block_on<T>(&self, work: impl Future<Output = T>) -> Result<T, String> {
        let signal = Arc::new(Signal {
            thread: thread::current(),
            is_raised: AtomicBool::new(false),
        });
        let (waker, mut work) = (Waker::from(Arc::clone(&signal)), pin!(work));
        loop {
            if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(&waker)) {
                return Ok(result);
            }
            let began = Instant::now();
            while !signal.is_raised.swap(false, Ordering::Acquire) {
                let waited = began.elapsed();
                if waited >= self.limit {
                    return Err(format!(
                        "the server gave no answer within {} s",
                        self.limit.as_secs()
                    ));
                }
                if waited >= LIMIT_ONCE_CANCELLED && self.cancelled.load(Ordering::Relaxed) {
                    return Err("interrupted while the server gave no answer".to_owned());
                }
                thread::park_timeout(TICK);
            }
        }
    }
}
