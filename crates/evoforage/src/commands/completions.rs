use std::io::Write;

use clap::CommandFactory;

use crate::Cli;
use crate::console::Console;

/// Print a completion script for a shell
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  evoforage completions bash > ~/.local/share/bash-completion/completions/evoforage"
)]
pub struct Args {
    /// The shell that will read the script
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn run(args: &Args, console: &Console) -> anyhow::Result<()> {
    // The generator panics on a failed write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "evoforage", &mut script);
    let mut output = console.output();
    output.write_all(&script)?;
    Ok(output.flush()?)
}
