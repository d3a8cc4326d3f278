//! `evoforage completions`.

use std::io::{self, Write};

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

impl Args {
    pub fn run(&self, mut command: clap::Command, out: &mut dyn Write) -> io::Result<()> {
        // The generator panics on a failed write, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "evoforage", &mut script);
        out.write_all(&script)?;
        out.flush()
    }
}
