//! Learns a wrapper from examples.

mod line;
mod regexes;
pub(crate) mod selectors;

use std::io::Write;
use std::num::NonZeroU64;
use std::path::PathBuf;

use page_wrapper::Wrapper;
use regex_compose::regex_evolve::Dialect;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::examples::{self, Form, Source};
use crate::fetch::FetchOptions;
use crate::options::{Keys, choices, options};
use crate::output::Output;
use crate::search::SearchOptions;
use crate::types::FieldType;
use crate::{files, wrappers};

options! {
    /// Evolve selectors from copied records, or regexes from marked text
    ///
    /// For records, prints a line for each field: its name, a tab and its selector. For other examples,
    /// prints one pattern a line, in the order in which the labels first appear; with --line, one for all.
    /// What the wrapper finds and gets wrong goes to standard error. Ctrl-C keeps the best so far.
    #[command(after_help = "Examples:
  evoforage learn rows.csv --pages saved-pages/ -o wrapper.json
  evoforage learn marked.jsonl -o wrapper.json
  evoforage learn log-lines.jsonl --line --unmarked server.log -o wrapper.json
  evoforage learn --match good.txt --reject bad.txt --dialect python")]
    pub struct Options {
        /// Rows of the table that you want, as CSV or JSON lines; or doccano JSON lines, a text,value table or a page,field,value table
        #[required_unless(r#match)]
        #[excludes(r#match, reject)]
        examples: Option<PathBuf>,

        /// The form of the examples [default: told by their header]
        #[arg(long, value_name = "FORM", ignore_case = true)]
        #[excludes(r#match)]
        examples_as: Option<Form>,

        /// Whole strings that the pattern must match, one a line
        #[arg(long, value_name = "FILE")]
        r#match: Option<PathBuf>,

        /// Whole strings that it must not match
        #[arg(long, value_name = "FILE")]
        #[needs(r#match)]
        reject: Option<PathBuf>,

        /// The pages that the values were copied off: files, folders, WARC files, crawl folders or URLs
        #[arg(long, num_args = 1..)]
        #[excludes(r#match)]
        pages: Vec<PathBuf>,

        /// Learn selectors from a page,field,value table, as from records
        #[arg(long)]
        #[excludes(r#match)]
        selectors: bool,

        /// Learn one pattern for the whole line of a log, with a named group for each field
        #[arg(long)]
        #[excludes(r#match, pages, from, alphabet)]
        line: bool,

        /// Text like the examples' that you did not mark, to widen the patterns and find look-alikes; repeatable
        #[arg(long, value_name = "FILE")]
        #[excludes(r#match, pages)]
        unmarked: Vec<PathBuf>,

        /// Convert a field of records: number, price, date or url; repeatable
        #[arg(long, value_name = "FIELD=TYPE")]
        #[excludes(r#match)]
        r#type: Vec<FieldType>,

        /// What of a page the regexes read [default: whichever suits each]
        #[arg(long, value_name = "VIEW", ignore_case = true)]
        from: Option<ViewName>,

        /// Save the wrapper, for extract and crawl
        #[arg(long, short, value_name = "WRAPPER")]
        output: Option<PathBuf>,

        /// The regex syntax to print
        #[arg(long, ignore_case = true, value_parser = crate::options::dialect_parser())]
        dialect: Dialect = "rust",

        /// How to search
        #[arg(long, ignore_case = true)]
        method: Method = "default",

        /// Regex atoms to build patterns of, one a line
        #[arg(long, value_name = "FILE")]
        alphabet: Option<PathBuf>,

        /// How many candidates each search may try
        #[arg(long, value_name = "N")]
        evaluations: Option<NonZeroU64>,

        /// Take the best plain paths to the copied values, and evolve no selector
        #[arg(long)]
        #[excludes(evaluations, r#match)]
        no_search: bool,

        /// The search's seed, threads and time.
        #[command(flatten)]
        search: SearchOptions,

        /// How pages that are given by their URLs are fetched.
        #[command(flatten)]
        fetching: FetchOptions,
    }
}

choices! {
    /// What of a page a regex reads.
    pub enum ViewName {
        /// The visible text
        Text = "text",
        /// The HTML source
        Html = "html",
    }
}

choices! {
    /// The default method, or a published one.
    pub enum Method {
        /// Evolve trees over the whole grammar
        Default = "default",
        /// The published ladder: islands of ever longer strings of atoms
        Classic = "classic",
    }
}

impl Options {
    /// Learns the wrapper, saves it if `output` is set, and writes its selectors or patterns. If the
    /// context is cancelled, the wrapper is the best so far.
    ///
    /// # Errors
    ///
    /// If the examples are unreadable or contradict each other, or saving or writing fails.
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<Wrapper> {
        self.check_rules()?;
        if let Some(output) = &self.output {
            let inputs = [&self.examples, &self.r#match, &self.reject, &self.alphabet];
            files::check_saved_output(output, inputs.into_iter().flatten().chain(&self.unmarked))?;
        }
        let wrapper = self.learn(context)?;
        // Each is tried even if the other fails, so that the search is not lost.
        let saved = self.output.iter().try_for_each(|path| wrapper.save(path));
        let printed = self.print(&wrapper, &mut Output::new(out));
        saved?;
        printed?;
        Ok(wrapper)
    }

    fn learn(&self, context: &Context) -> Result<Wrapper> {
        let Some(path) = &self.examples else {
            let accept = self
                .r#match
                .as_deref()
                .ok_or_else(|| Error::input("no examples were given"))?;
            return regexes::from_marks(
                self,
                &examples::read_lists(accept, self.reject.as_deref())?,
                context,
            );
        };
        let text = files::read_text(path)?;
        let form = self.examples_as.unwrap_or_else(|| {
            if self.line {
                Form::of_lines(&text)
            } else {
                Form::of(&text, !self.pages.is_empty())
            }
        });
        let has_selectors = form == Form::Records || (form == Form::Values && self.selectors);
        self.check_fits(form, has_selectors)?;
        if form == Form::Lines || self.line {
            return line::learn(
                self,
                &examples::parse_texts(path, &text, form, context)?,
                path,
                context,
            );
        }
        if form == Form::Marked || (form == Form::Values && self.pages.is_empty() && !has_selectors)
        {
            return regexes::from_marks(
                self,
                &examples::parse_marked(path, &text, context)?,
                context,
            );
        }
        let copied = Source::parse(path, &text, form, context)?.with_pages(
            &self.pages,
            &self.fetching,
            context,
        )?;
        match has_selectors {
            true => selectors::learn(self, &copied, path, context),
            false => regexes::from_pages(self, copied, path, context),
        }
    }

    fn unmarked_texts(&self) -> Result<Vec<String>> {
        let files = self
            .unmarked
            .iter()
            .map(|path| examples::read_unmarked(path));
        Ok(files
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect())
    }

    /// Refuses an option that would do nothing for these examples.
    fn check_fits(&self, form: Form, has_selectors: bool) -> Result<()> {
        let is_line = self.line || form == Form::Lines;
        let is_classic = self.method != Method::Default;
        let (for_marks, for_search) = (
            "needs marked texts or a table of lines",
            "is for one pattern a label, and these examples give one for the whole line",
        );
        let misfits = [
            ("line", self.line && !form.is_text(), for_marks),
            (
                "unmarked",
                !self.unmarked.is_empty() && !form.is_text(),
                for_marks,
            ),
            (
                "unmarked",
                !self.unmarked.is_empty() && is_classic,
                "is for the default method",
            ),
            ("method", is_line && is_classic, for_search),
            ("alphabet", is_line && self.alphabet.is_some(), for_search),
            ("from", is_line && self.from.is_some(), for_search),
        ];
        if let Some((key, _, reason)) = misfits.into_iter().find(|misfit| misfit.1) {
            return Err(Error::option(key, format!("--{key} {reason}")));
        }
        let for_regexes = [
            ("from", self.from.is_some()),
            ("alphabet", self.alphabet.is_some()),
            ("method", is_classic),
        ];
        let for_selectors = [
            ("selectors", self.selectors),
            ("type", !self.r#type.is_empty()),
            ("no-search", self.no_search),
        ];
        let (unfit, reason) = match has_selectors {
            true => (
                for_regexes,
                "is for regexes, and these examples give selectors",
            ),
            false => (
                for_selectors,
                "needs examples that are records, or a page,field,value table with --selectors",
            ),
        };
        match unfit.into_iter().find(|(_, is_given)| *is_given) {
            Some((key, _)) => Err(Error::option(key, format!("--{key} {reason}"))),
            None if form.is_text() && !self.pages.is_empty() => Err(Error::option(
                "pages",
                "marked examples hold their own text, and take no --pages",
            )),
            None => Ok(()),
        }
    }

    fn print(&self, wrapper: &Wrapper, output: &mut Output<'_>) -> std::io::Result<()> {
        wrappers::write_fields(wrapper, output)?;
        if let Some(line) = wrapper.as_line() {
            writeln!(output, "{}", line.pattern().to_dialect(self.dialect))?;
        }
        for field in wrapper
            .as_regexes()
            .iter()
            .flat_map(|regexes| regexes.fields())
        {
            writeln!(
                output,
                "{}",
                field.matcher().pattern().to_dialect(self.dialect)
            )?;
        }
        output.flush()
    }
}
