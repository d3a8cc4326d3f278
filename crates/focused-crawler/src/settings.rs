//! What a crawl is made of: its checked settings, and the parts that its user may replace.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::visit::Link;
use crate::{LinkPolicy, Probing, Scope, Store, Target, UrlFilter, Visitor};

#[derive(Debug, Clone)]
pub(crate) struct Settings {
    pub seeds: Vec<Link>,
    pub scope: Scope,
    pub user_agent: String,
    pub max_pages: u64,
    pub max_pages_per_site: u64,
    pub max_depth: Option<u32>,
    pub time_limit: Option<Duration>,
    pub target: Option<Target>,
    pub pace: Pace,
    pub max_segment_repeats: usize,
    pub trap_limit: u32,
    pub sitemaps: bool,
    pub refresh: bool,
    pub trusts_answers: bool,
    pub retries_failures: bool,
    pub probing: Option<Probing>,
    pub keep_bodies: bool,
    pub threads: usize,
    pub cancelled: Arc<AtomicBool>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seeds: Vec::new(),
            scope: Scope::host(),
            user_agent: crate::USER_AGENT.to_owned(),
            max_pages: u64::MAX,
            max_pages_per_site: u64::MAX,
            max_depth: None,
            time_limit: None,
            target: None,
            pace: Pace::default(),
            max_segment_repeats: 10,
            trap_limit: 950,
            sitemaps: true,
            refresh: false,
            trusts_answers: false,
            retries_failures: false,
            probing: None,
            keep_bodies: true,
            threads: 0,
            cancelled: Arc::default(),
        }
    }
}

/// How fast hosts are asked.
#[derive(Debug, Clone)]
pub(crate) struct Pace {
    pub delay: Duration,
    pub host_delays: foldhash::HashMap<String, Duration>,
    pub connections: usize,
    pub connections_per_host: usize,
    pub back_off: Duration,
    pub max_wait: Duration,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            delay: Duration::from_secs(1),
            host_delays: foldhash::HashMap::default(),
            connections: 32,
            connections_per_host: 4,
            back_off: Duration::from_secs(1),
            max_wait: Duration::from_secs(3600),
        }
    }
}

pub(crate) struct Parts {
    pub visitor: Arc<dyn Visitor>,
    pub policy: Box<dyn LinkPolicy>,
    pub filter: Option<Box<dyn UrlFilter>>,
    pub store: Box<dyn Store>,
}
