//! The subcommands, one file each.

pub mod agent;
pub mod classify;
pub mod completions;
pub mod compose;
pub mod crawl;
pub mod evaluate;
pub mod evaluate_model;
pub mod evaluate_wrapper;
pub mod export;
pub mod extract;
pub mod forms;
pub mod learn;
pub mod report;
pub mod run;
pub mod show;
pub mod simulate;
pub mod status;
pub mod text;
pub mod train;

use crate::console::Console;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    Run(run::Args),
    Learn(learn::Args),
    Show(show::Args),
    Text(text::Args),
    Compose(compose::Args),
    Extract(extract::Args),
    Train(train::Args),
    Classify(classify::Args),
    Evaluate(evaluate::Args),
    Forms(forms::Args),
    Crawl(Box<crawl::Args>),
    Export(export::Args),
    Status(status::Args),
    Report(report::Args),
    Agent(agent::Args),
    Simulate(simulate::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(&self, console: &Console) -> anyhow::Result<()> {
        match self {
            Self::Run(args) => run::run(args, console),
            Self::Learn(args) => learn::run(args, console),
            Self::Show(args) => show::run(args, console),
            Self::Text(args) => text::run(args, console),
            Self::Compose(args) => compose::run(args, console),
            Self::Extract(args) => extract::run(args, console),
            Self::Train(args) => train::run(args, console),
            Self::Classify(args) => classify::run(args, console),
            Self::Evaluate(args) => evaluate::run(args, console),
            Self::Forms(args) => forms::run(args, console),
            Self::Crawl(args) => crawl::run(args, console),
            Self::Export(args) => export::run(args, console),
            Self::Status(args) => status::run(args, console),
            Self::Report(args) => report::run(args, console),
            Self::Agent(args) => agent::run(args, console),
            Self::Simulate(args) => simulate::run(args, console),
            Self::Completions(args) => completions::run(args, console),
        }
    }
}

/// Wrong usage that the argument parser cannot see. It ends the command with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);
