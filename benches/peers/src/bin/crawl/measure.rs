//! What one crawl costs.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::{ResourceUsage, Wait4};

use crate::Result;
use crate::nginx::Nginx;

pub struct Cost {
    /// As the server counts them.
    pub pages: f64,
    /// User and system time, over all threads.
    pub cpu_seconds: f64,
    pub seconds: f64,
    pub megabytes: f64,
}

impl Cost {
    pub fn median(runs: &[Self]) -> Self {
        let of = |figure: fn(&Self) -> f64| evoforage_peers::median(runs.iter().map(figure));
        Self {
            pages: of(|run| run.pages),
            cpu_seconds: of(|run| run.cpu_seconds),
            seconds: of(|run| run.seconds),
            megabytes: of(|run| run.megabytes),
        }
    }
}

pub fn measure(crawler: &mut Command, server: &Nginx) -> Result<Cost> {
    let started = Instant::now();
    let usage = run(crawler)?;
    Ok(Cost {
        seconds: started.elapsed().as_secs_f64(),
        pages: server.take_pages_served()? as f64,
        cpu_seconds: (usage.utime + usage.stime).as_secs_f64(),
        megabytes: usage.maxrss as f64 / 1e6,
    })
}

/// Runs a program to its end, and shows what it said only if it fails.
pub fn run(command: &mut Command) -> Result<ResourceUsage> {
    let program = command.get_program().display().to_string();
    // The peers would send even loopback requests to a proxy.
    for name in ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"] {
        command.env_remove(name);
    }
    let spawned = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.map_err(|error| format!("cannot run {program}: {error}"))?;
    let mut said = String::new();
    if let Some(mut stderr) = child.stderr.take() {
        stderr.read_to_string(&mut said)?;
    }
    let ended = child.wait4()?;
    if !ended.status.success() {
        return Err(format!("{program} failed:\n{said}").into());
    }
    Ok(ended.rusage)
}
