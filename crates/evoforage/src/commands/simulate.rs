//! `evoforage simulate`.

mod plot;
mod replay;
mod scenario;
mod series;
mod tables;

use std::io::Write;
use std::path::PathBuf;

use agent_sim::Assumptions;
use anyhow::{Context, Result};

use crate::console::Console;
use crate::files;
use scenario::{Method, Scenario};

/// Tells whether agents at the sites would pay: simulates a crawl with them and without
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  \
    evoforage simulate\n  \
    evoforage simulate --example > scenario.toml; evoforage simulate scenario.toml --csv costs.csv --plots plots\n  \
    evoforage simulate --replay site.warc.gz --model model.json --topic faculty")]
pub struct Args {
    /// A TOML file of sites, network, agents and sweeps [default: a built-in one]
    scenario: Option<PathBuf>,

    /// Print the built-in scenario, as a start for your own
    #[arg(long, conflicts_with_all = ["scenario", "replay", "csv", "plots"])]
    example: bool,

    /// Make the published formulas' assumptions, to check them against the simulator
    #[arg(long)]
    formulas: bool,

    /// `classic` sends home only relevant pages' links
    #[arg(long, value_enum)]
    method: Option<Method>,

    /// The random seed [default: the scenario's, or 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Also write the figures as a table; `-` prints it in place of the report
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,

    /// Also draw each sweep as SVG files in this folder
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,

    #[command(flatten)]
    sites: replay::ReplayArgs,
}

pub fn run(args: &Args, console: &Console) -> Result<()> {
    let mut output = console.output();
    if args.example {
        output.write_all(scenario::BUILT_IN.as_bytes())?;
        return Ok(output.flush()?);
    }
    let mut scenario = match &args.scenario {
        Some(path) => Scenario::read(path)?,
        None if args.sites.is_given() => Scenario::default(),
        None => toml::from_str(scenario::BUILT_IN)?,
    };
    scenario.replay = args.sites.over(scenario.replay.take());
    scenario.seed = args.seed.or(scenario.seed);
    scenario.method = args.method.unwrap_or(scenario.method);
    if args.formulas {
        scenario.assumptions = Assumptions::Formulas;
    }

    let progress = console.progress("simulating", None);
    let study = scenario
        .study(console)
        .map_err(|error| match &args.scenario {
            Some(path) => error.context(files::name(path)),
            None => error,
        })?;
    drop(progress);

    let prints_csv = args.csv.as_deref().is_some_and(files::is_stdin);
    if let Some(path) = args.csv.as_ref().filter(|_| !prints_csv) {
        let written = std::fs::write(path, tables::csv(&study)?);
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    if let Some(folder) = &args.plots {
        if study.sweeps.is_empty() {
            console.warn("there is nothing to plot: the scenario has no [sweep]");
        }
        plot::draw_all(&study.sweeps, folder)?;
    }
    output.write_all(&if prints_csv {
        tables::csv(&study)?
    } else {
        tables::report(&study).into_bytes()
    })?;
    Ok(output.flush()?)
}
