//! The subcommands, one file each.

pub mod completions;
pub mod forms;

use crate::console::Console;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    Forms(forms::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(&self, console: &Console) -> anyhow::Result<()> {
        match self {
            Self::Forms(args) => forms::run(args, console),
            Self::Completions(args) => completions::run(args, console),
        }
    }
}

/// Wrong usage that the argument parser cannot see. It ends the command with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);
