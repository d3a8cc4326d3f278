//! A wrapper's selectors or patterns, or a program that runs them.

use std::io::Write;
use std::path::PathBuf;

use page_wrapper::Wrapper;
use regex_compose::regex_evolve::Dialect;
use regex_compose::{Matcher, View};

use crate::context::Context;
use crate::error::{Error, Result};
use crate::options::{Keys, options};
use crate::output::Output;
use crate::wrappers;

options! {
    /// Print a wrapper's selectors or patterns, or a program that runs them
    ///
    /// Prints a line per field: its name, a tab and its selector or pattern. A host's own pattern is named FIELD@HOST.
    #[command(after_help = "Examples:
  evoforage show wrapper.json --dialect javascript
  evoforage show wrapper.json --dialect python --code > find.py")]
    pub struct Options {
        /// The wrapper's file
        #[required = true]
        wrapper: PathBuf,

        /// The regex syntax to print, and the language of --code
        #[arg(long, ignore_case = true, value_parser = crate::options::dialect_parser())]
        dialect: Dialect = "rust",

        /// Print a program that does the same: with parsel for python, for a browser for javascript, in PHP for pcre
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
        let (wrapper, mut output) = (wrappers::load(&self.wrapper)?, Output::new(out));
        match wrapper.as_regexes() {
            Some(regexes) => self.regexes(regexes, context, &mut output)?,
            None => self.selectors(&wrapper, &mut output)?,
        }
        Ok(output.flush()?)
    }

    fn selectors(&self, wrapper: &Wrapper, output: &mut Output<'_>) -> Result<()> {
        if self.code {
            let code = wrapper
                .to_code(self.dialect)
                .map_err(|error| Error::from(error).in_file(&self.wrapper))?;
            return Ok(output.write_all(code.as_bytes())?);
        }
        for (key, selector) in wrappers::frame(wrapper) {
            writeln!(output, "({key})\t{}", wrappers::column(&selector))?;
        }
        Ok(wrappers::write_fields(wrapper, output)?)
    }

    fn regexes(
        &self,
        wrapper: &regex_compose::Wrapper,
        context: &Context,
        output: &mut Output<'_>,
    ) -> Result<()> {
        let host = self.host.as_deref();
        let mut patterns: Vec<(String, &Matcher)> = Vec::new();
        for field in wrapper.fields() {
            let name = wrappers::column(field.name());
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
        Ok(())
    }
}
