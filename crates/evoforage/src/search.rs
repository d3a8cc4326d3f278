//! The flags that every search takes.

use std::num::NonZeroUsize;
use std::time::Duration;

const MAX_THREADS: i64 = 1024;

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Search", about = None, long_about = None)]
pub struct SearchArgs {
    /// The random seed; one seed gives one result at any thread count
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,

    /// How many threads to use [default: all cores]
    #[arg(long, value_name = "N", value_parser = threads_parser())]
    threads: Option<u16>,

    /// Stop the search after this long and keep the best so far; the result then varies by run
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub time_limit: Option<Duration>,
}

impl SearchArgs {
    pub fn threads(&self) -> usize {
        self.threads.map_or_else(
            || std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
            usize::from,
        )
    }
}

pub fn threads_parser() -> clap::builder::RangedI64ValueParser<u16> {
    clap::value_parser!(u16).range(1..=MAX_THREADS)
}

/// Parses the value of a flag that is given in seconds.
pub fn seconds(text: &str) -> Result<Duration, String> {
    const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
    text.trim()
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .filter(|&duration| duration <= YEAR)
        .ok_or_else(|| "expected a number of seconds from 0 up to a year, such as 30 or 0.5".into())
}
