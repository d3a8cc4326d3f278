//! `evoforage show`: a wrapper's patterns in any dialect.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use regex_compose::regex_evolve::Dialect;
use regex_compose::{Matcher, View};

use crate::console::{Console, printable};
use crate::wrappers;

/// Print a wrapper's patterns, or a program that runs them
///
/// Prints a line per field: its name, a tab and its pattern. A host's own pattern is named FIELD@HOST.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  evoforage show wrapper.json --dialect javascript
  evoforage show wrapper.json --dialect python --code > find.py")]
pub struct Args {
    /// The wrapper's file
    wrapper: PathBuf,

    /// The regex syntax to print
    #[arg(long, default_value = "rust", ignore_case = true, value_parser = wrappers::dialect_parser())]
    dialect: Dialect,

    /// Print a program that runs the patterns on standard input; for pcre, in PHP
    #[arg(long)]
    code: bool,

    /// Print only the patterns that this host gets
    #[arg(long)]
    host: Option<String>,
}

pub fn run(args: &Args, console: &Console) -> Result<()> {
    let wrapper = wrappers::load(&args.wrapper)?;
    let host = args.host.as_deref();
    let mut patterns: Vec<(String, &Matcher)> = Vec::new();
    for field in wrapper.fields() {
        let name = printable(field.name()).replace(['\n', '\t'], " ");
        patterns.push((name.clone(), field.matcher_for(host)));
        let hosts = field.hosts().filter(|_| host.is_none() && !args.code);
        patterns.extend(
            hosts.map(|(host, matcher)| (format!("{name}@{}", host.escape_debug()), matcher)),
        );
    }
    for (name, matcher) in &patterns {
        if args.dialect != Dialect::Rust && matcher.pattern().is_ambiguous() {
            console.warn(format_args!("{name} may take exponential time in {}: a repeated group can match one text in two ways", args.dialect));
        }
        if matcher.view() == View::Html {
            console.note(format_args!("{name} reads HTML source"));
        }
    }
    let mut output = console.output();
    if args.code {
        output.write_all(wrapper.to_code(args.dialect, host).as_bytes())?;
    } else {
        for (name, matcher) in patterns {
            writeln!(
                output,
                "{name}\t{}",
                matcher.pattern().to_dialect(args.dialect)
            )?;
        }
    }
    Ok(output.flush()?)
}
