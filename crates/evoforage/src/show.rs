//! A wrapper's patterns, in any regex dialect.

use std::io::Write;
use std::path::PathBuf;

use regex_compose::regex_evolve::Dialect;
use regex_compose::{Matcher, View};

use crate::context::Context;
use crate::error::Result;
use crate::options::{Keys, options};
use crate::output::{Output, printable};
use crate::wrappers;

options! {
    /// Print a wrapper's patterns, or a program that runs them
    ///
    /// Prints a line per field: its name, a tab and its pattern. A host's own pattern is named FIELD@HOST.
    #[command(after_help = "Examples:
  evoforage show wrapper.json --dialect javascript
  evoforage show wrapper.json --dialect python --code > find.py")]
    pub struct Options {
        /// The wrapper's file
        #[required = true]
        wrapper: PathBuf,

        /// The regex syntax to print
        #[arg(long, ignore_case = true, value_parser = crate::options::dialect_parser())]
        dialect: Dialect = "rust",

        /// Print a program that runs the patterns on standard input; for pcre, in PHP
        #[arg(long)]
        code: bool,

        /// Print only the patterns that this host gets
        #[arg(long)]
        host: Option<String>,
    }
}

impl Options {
    /// Writes the patterns, or a program that runs them.
    ///
    /// # Errors
    ///
    /// If the wrapper cannot be read, or writing fails.
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<()> {
        self.check_rules()?;
        let wrapper = wrappers::load(&self.wrapper)?;
        let host = self.host.as_deref();
        let mut patterns: Vec<(String, &Matcher)> = Vec::new();
        for field in wrapper.fields() {
            let name = printable(field.name()).replace(['\n', '\t'], " ");
            patterns.push((name.clone(), field.matcher_for(host)));
            let hosts = field.hosts().filter(|_| host.is_none() && !self.code);
            patterns.extend(
                hosts.map(|(host, matcher)| (format!("{name}@{}", host.escape_debug()), matcher)),
            );
        }
        for (name, matcher) in &patterns {
            if self.dialect != Dialect::Rust && matcher.pattern().is_ambiguous() {
                context.warn(format_args!("{name} may take exponential time in {}: a repeated group can match one text in two ways", self.dialect));
            }
            if matcher.view() == View::Html {
                context.note(format_args!("{name} reads HTML source"));
            }
        }
        let mut output = Output::new(out);
        if self.code {
            output.write_all(wrapper.to_code(self.dialect, host).as_bytes())?;
        } else {
            for (name, matcher) in patterns {
                writeln!(
                    output,
                    "{name}\t{}",
                    matcher.pattern().to_dialect(self.dialect)
                )?;
            }
        }
        Ok(output.flush()?)
    }
}
