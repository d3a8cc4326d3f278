//! Simulates a crawl with agents at the sites and without.

mod plot;
mod replay;
mod scenario;
mod series;
mod tables;

use std::io::Write;
use std::path::PathBuf;

use agent_sim::Assumptions;

pub use self::replay::ReplayOptions;
pub use self::scenario::Method;
use self::scenario::Scenario;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::options::{Keys, options};
use crate::output::Output;
use crate::{files, paths};

options! {
    /// Tells whether agents at the sites would pay: simulates a crawl with them and without
    #[command(after_help = "Examples:\n  \
    evoforage simulate\n  \
    evoforage simulate --example > scenario.toml; evoforage simulate scenario.toml --csv costs.csv --plots plots\n  \
    evoforage simulate --replay site.warc.gz --model model.json --topic faculty")]
    pub struct Options {
        /// A TOML file of sites, network, agents and sweeps [default: a built-in one]
        scenario: Option<PathBuf>,

        /// Print the built-in scenario, as a start for your own
        #[arg(long, conflicts_with = "replay")]
        #[excludes(scenario, csv, plots)]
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

        /// Real sites to replay.
        #[command(flatten)]
        sites: replay::ReplayOptions,
    }
}

impl Options {
    /// Runs the scenario, writes the report, and saves the table and the plots that are asked for.
    ///
    /// # Errors
    ///
    /// If the scenario or its sites are unusable, or writing fails.
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<()> {
        self.check_rules()?;
        let mut output = Output::new(out);
        if self.example {
            output.write_all(scenario::BUILT_IN.as_bytes())?;
            return Ok(output.flush()?);
        }
        let mut scenario = match &self.scenario {
            Some(path) => Scenario::read(path)?,
            None if self.sites.is_given() => Scenario::default(),
            None => toml::from_str(scenario::BUILT_IN).map_err(Error::input)?,
        };
        scenario.replay = self.sites.over(scenario.replay.take());
        scenario.seed = self.seed.or(scenario.seed);
        scenario.method = self.method.unwrap_or(scenario.method);
        if self.formulas {
            scenario.assumptions = Assumptions::Formulas;
        }

        let prints_csv = self.csv.as_deref().is_some_and(paths::is_stdin);
        let csv = self.csv.as_ref().filter(|_| !prints_csv);
        // The table may go into the plots' folder.
        if let Some(folder) = self.plots.as_ref().filter(|_| scenario.has_sweeps()) {
            files::make_folder(folder)?;
        }
        if let Some(path) = csv {
            let replayed = scenario.replay.iter().flat_map(ReplayOptions::files);
            files::check_output(path, replayed.chain(&self.scenario))?;
        }

        let task = context.task("simulating");
        let study = scenario
            .study(context)
            .map_err(|error| match &self.scenario {
                Some(path) => error.in_file(path),
                None => error,
            })?;
        drop(task);

        if let Some(path) = csv {
            files::write(path, tables::csv(&study)?)?;
        }
        if let Some(folder) = &self.plots {
            if study.sweeps.is_empty() {
                context.warn("there is nothing to plot: the scenario has no [sweep]");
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
}
