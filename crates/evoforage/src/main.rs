//! The `evoforage` command: arguments, files, progress and reports around the libraries.

mod commands;
mod console;
mod examples;
mod files;
mod inputs;
mod job;
mod labels;
mod search;
mod spreadsheet;
mod stored;
mod table;
mod wrappers;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::{Command, UsageError};
use crate::console::Console;

/// Turns a few examples into a web harvester.
///
/// From marked strings it evolves readable regexes, and from labelled pages a page classifier. A
/// polite, resumable crawler uses both to find the right pages in few fetches and return records.
#[derive(Debug, Parser)]
#[command(
    version,
    after_help = "Example:\n  evoforage run job.toml\n\nExit status: 0 success, 1 a failed job, 2 wrong usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Print no progress or notes, only results, warnings and errors
    #[arg(long, short, global = true, display_order = 900)]
    quiet: bool,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let console = Console::new(cli.quiet);
    match cli.command.run(&console) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) if console.reader_has_left() => ExitCode::SUCCESS,
        Err(error) => {
            console.error(&error);
            ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
        }
    }
}
