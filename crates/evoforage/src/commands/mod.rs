//! The subcommands, one file each.

pub mod completions;

use crate::console::Console;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    Completions(completions::Args),
}

impl Command {
    pub fn run(&self, console: &Console) -> anyhow::Result<()> {
        match self {
            Self::Completions(args) => completions::run(args, console),
        }
    }
}

/// Wrong usage that the argument parser cannot see. It ends the command with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);
