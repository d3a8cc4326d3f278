//! The `evoforage` command: the library's options as arguments, and its events on a terminal.

mod completions;
mod console;
mod run;
mod stdout;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use evoforage::{
    Context, ErrorKind, Result, agent, classify, compose, crawl, evaluate, export, extract, forms,
    learn, mark, report, scrape, show, simulate, status, text, train,
};

use crate::console::Console;
use crate::stdout::Stdout;

/// Turns a few examples into a web harvester.
///
/// From copied rows it evolves readable selectors, from marked strings regexes, and from labelled pages
/// a page classifier. A polite, resumable crawler uses them to find the right pages and return records.
#[derive(Debug, Parser)]
#[command(
    name = "evoforage",
    version,
    after_help = "Example:\n  evoforage scrape rows.csv --out results --format csv\n\nExit status: 0 success, 1 a failed job, 2 wrong usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Print no progress or notes, only results, warnings and errors
    #[arg(long, short, global = true, display_order = 900)]
    quiet: bool,
}

#[derive(Debug, Subcommand)]
enum Command {
    Scrape(Box<scrape::Options>),
    Run(run::Args),
    Learn(learn::Options),
    Mark(mark::Options),
    Show(show::Options),
    Text(text::Options),
    Compose(compose::Options),
    Extract(extract::Options),
    Train(train::Options),
    Classify(classify::Options),
    Evaluate(evaluate::Options),
    Forms(forms::Options),
    Crawl(Box<crawl::Options>),
    Export(export::Options),
    Status(status::Options),
    Report(report::Options),
    Agent(agent::Options),
    Simulate(simulate::Options),
    Completions(completions::Args),
}

impl Command {
    fn run(&self, context: &Context, out: &mut dyn Write) -> Result<()> {
        match self {
            Self::Scrape(options) => options.run(context, out).map(drop),
            Self::Run(args) => args.run(context, out),
            Self::Learn(options) => options.run(context, out).map(drop),
            Self::Mark(options) => options.run(context, out),
            Self::Show(options) => options.run(context, out),
            Self::Text(options) => options.run(context, out),
            Self::Compose(options) => options.run(context, out),
            Self::Extract(options) => options.run(context, out),
            Self::Train(options) => options.run(context).map(drop),
            Self::Classify(options) => options.run(context, out),
            Self::Evaluate(options) => options.run(context, out),
            Self::Forms(options) => options.run(context, out),
            Self::Crawl(options) => options.run(context).map(drop),
            Self::Export(options) => options.run(context, out),
            Self::Status(options) => options.run(out),
            Self::Report(options) => options.run(context, out),
            Self::Agent(options) => options.run(context, out),
            Self::Simulate(options) => options.run(context, out),
            Self::Completions(args) => Ok(args.run(Cli::command(), out)?),
        }
    }

    /// Whether Ctrl-C may find it with work to keep. The others leave the signal as it is.
    fn catches_ctrl_c(&self) -> bool {
        matches!(
            self,
            Self::Scrape(_)
                | Self::Run(_)
                | Self::Learn(_)
                | Self::Mark(_)
                | Self::Crawl(_)
                | Self::Agent(_)
        )
    }
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let console = Console::new(cli.quiet);
    let context = console.context();
    if cli.command.catches_ctrl_c() {
        console.catch_ctrl_c(&context);
    }
    let mut stdout = Stdout::new(console.clone());
    match cli.command.run(&context, &mut stdout) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) if stdout.reader_has_left() => ExitCode::SUCCESS,
        Err(error) => {
            console.tell(&format!("error: {error}"));
            // Wrong options in a file are a failed job.
            let is_wrong_usage = error.kind() == ErrorKind::Options && error.file().is_none();
            ExitCode::from(if is_wrong_usage { 2 } else { 1 })
        }
    }
}
