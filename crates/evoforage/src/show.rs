//! A wrapper's selectors or patterns, or a program that runs them.

use std::io::Write;
use std::path::PathBuf;

use page_wrapper::Wrapper;
use regex_compose::regex_evolve::{Dialect, Pattern};
use regex_compose::{LineWrapper, Matcher, View};

use crate::context::Context;
use crate::error::{Error, Result};
use crate::options::{Keys, options};
use crate::output::Output;
use crate::wrappers;

options! {
    /// Print a wrapper's selectors or patterns, or a program that runs them
    ///
    /// Prints a line per field: its name, a tab and its selector or pattern. A host's own pattern is named FIELD@HOST.
    /// A pattern for a whole line is printed alone.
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

        /// Lay each regex out with a comment on each part
        #[arg(long)]
        #[excludes(code)]
        explain: bool,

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
        match (wrapper.as_regexes(), wrapper.as_line()) {
            (Some(regexes), _) => self.regexes(regexes, context, &mut output)?,
            (_, Some(line)) => self.line(line, context, &mut output)?,
            _ => self.selectors(&wrapper, &mut output)?,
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
        wrappers::write_fields(wrapper, output)?;
        for field in wrapper.fields().iter().filter(|_| self.explain) {
            for pattern in field.places().iter().filter_map(|place| place.pattern()) {
                writeln!(output)?;
                self.write_explained(&wrappers::column(field.name()), pattern, output)?;
            }
        }
        Ok(())
    }

    fn line(&self, line: &LineWrapper, context: &Context, output: &mut Output<'_>) -> Result<()> {
        let pattern = line.pattern();
        self.warn_if_slow("the pattern", pattern.is_ambiguous(), context);
        if self.code {
            return Ok(output.write_all(line.to_code(self.dialect).as_bytes())?);
        }
        wrappers::note_groups(line, context);
        let text = match self.explain {
            true => pattern.explain(self.dialect),
            false => pattern.to_dialect(self.dialect),
        };
        Ok(writeln!(output, "{text}")?)
    }

    fn warn_if_slow(&self, name: &str, is_ambiguous: bool, context: &Context) {
        if self.dialect != Dialect::Rust && is_ambiguous {
            context.warn(format_args!("{name} may take exponential time in {}: a repeated group can match one text in two ways", self.dialect));
        }
    }

    fn write_explained(
        &self,
        name: &str,
        pattern: &Pattern,
        output: &mut Output<'_>,
    ) -> Result<()> {
        Ok(writeln!(
            output,
            "{name}\n{}",
            pattern.explain(self.dialect)
        )?)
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
            self.warn_if_slow(name, matcher.pattern().is_ambiguous(), context);
            if matcher.view() == View::Html {
                context.note(format_args!("{name} reads HTML source"));
            }
        }
        if self.code {
            output.write_all(wrapper.to_code(self.dialect, host).as_bytes())?;
        } else if self.explain {
            for (index, (name, matcher)) in patterns.iter().enumerate() {
                if index > 0 {
                    writeln!(output)?;
                }
                self.write_explained(name, matcher.pattern(), output)?;
            }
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
