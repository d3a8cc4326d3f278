//! The options that every search takes.

use std::num::NonZeroUsize;
use std::time::Duration;

use crate::options::{Threads, options};

options! {
    /// The seed, the threads and the time of an evolutionary search.
    #[command(next_help_heading = "Search", about = None, long_about = None)]
    pub struct SearchOptions {
        /// The random seed; one seed gives one result at any thread count
        #[arg(long, value_name = "N")]
        seed: u64 = "1",

        /// How many threads to use [default: all cores]
        #[arg(long, value_name = "N")]
        threads: Option<Threads>,

        /// Stop the search after this long and keep the best so far; the result then varies by run
        #[arg(long, value_name = "SECONDS", value_parser = crate::options::seconds)]
        time_limit: Option<Duration>,
    }
}

impl SearchOptions {
    pub(crate) fn threads(&self) -> usize {
        self.threads.map_or_else(
            || std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
            Threads::get,
        )
    }
}
