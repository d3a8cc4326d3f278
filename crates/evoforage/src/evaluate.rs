//! Measures a model or a wrapper on labelled input.

mod model;
mod records;
mod wrapper;

use std::io::Write;
use std::path::PathBuf;

use regex_compose::Document;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::examples::{Form, Source};
use crate::fetch::FetchOptions;
use crate::options::{Keys, options};
use crate::{examples, files, paths, wrappers};

options! {
    /// Measure precision, recall and F-measure on labelled input, and list the mistakes
    #[command(after_help = "Examples:
  evoforage evaluate model.json site.warc.gz --labels labels.csv
  evoforage evaluate wrapper.json held-out.jsonl
  evoforage evaluate wrapper.json all-rows.csv --pages saved-pages/")]
    pub struct Options {
        /// A model from `evoforage train`, or a wrapper from `evoforage learn`
        #[arg(value_name = "MODEL|WRAPPER")]
        #[required = true]
        file: PathBuf,

        /// For a model: WARC files, folders of saved pages, or crawl folders. For a wrapper: one file of examples, as for `learn`
        #[arg(value_name = "INPUT")]
        #[required_unless(r#match)]
        #[excludes(r#match, reject)]
        inputs: Vec<PathBuf>,

        /// A table with the columns url and label; repeatable [default: the names of the sub-folders]
        #[arg(long, value_name = "CSV", help_heading = "Model")]
        #[excludes(r#match, pages)]
        labels: Vec<PathBuf>,

        /// Whole strings that the wrapper must match, one a line
        #[arg(long, value_name = "FILE", help_heading = "Wrapper")]
        r#match: Option<PathBuf>,

        /// Whole strings that it must not match
        #[arg(long, value_name = "FILE", help_heading = "Wrapper")]
        #[needs(r#match)]
        reject: Option<PathBuf>,

        /// The pages of the records, or of a page,field,value table; the examples list all that their pages hold
        #[arg(long, num_args = 1.., help_heading = "Wrapper")]
        #[excludes(r#match)]
        pages: Vec<PathBuf>,

        /// The form of the examples [default: told by their header]
        #[arg(long, value_name = "FORM", ignore_case = true, help_heading = "Wrapper")]
        #[excludes(r#match)]
        examples_as: Option<Form>,
    }
}

impl Options {
    /// Writes the figures and the mistakes, for a person to read.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, the labels do not fit, or writing fails.
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<()> {
        self.check_rules()?;
        let has_wrapper_flags = self.r#match.is_some() || !self.pages.is_empty();
        if paths::is_stdin(&self.file) && !self.labels.is_empty() {
            return model::run(&self.file, &self.inputs, &self.labels, context, out);
        }
        let json = files::read_text(&self.file)?;
        if !wrappers::is_wrapper(&json) && !has_wrapper_flags {
            return model::run(&self.file, &self.inputs, &self.labels, context, out);
        }
        let wrapper = wrappers::parse(&self.file, &json)?;
        let regexes = || wrappers::regexes_of(&wrapper, &self.file);
        let results = match (self.inputs.as_slice(), &self.r#match) {
            _ if !self.labels.is_empty() => {
                return Err(Error::option(
                    "labels",
                    "--labels is for a model, and this is a wrapper",
                ));
            }
            ([], Some(accept)) => wrapper::scored(
                regexes()?.evaluate(&examples::read_lists(accept, self.reject.as_deref())?)?,
            ),
            ([path], _) => {
                let text = files::read_text(path)?;
                let form = self
                    .examples_as
                    .unwrap_or_else(|| Form::for_wrapper(&wrapper, &text, !self.pages.is_empty()));
                if form.is_text() || (form == Form::Values && self.pages.is_empty()) {
                    wrapper::scored(wrappers::evaluate(
                        &wrapper,
                        &self.file,
                        &examples::parse_texts(path, &text, form, context)?,
                    )?)
                } else {
                    let source = Source::parse(path, &text, form, context)?;
                    let copied =
                        source.with_pages(&self.pages, &FetchOptions::default(), context)?;
                    match wrapper.as_regexes().filter(|_| form == Form::Values) {
                        Some(regexes) => {
                            let documents: Vec<_> = copied
                                .named_pages()
                                .iter()
                                .map(Document::from_page)
                                .collect();
                            wrapper::scored(regexes.evaluate_on_pages(&documents, &copied.values)?)
                        }
                        None => records::score(&wrapper, &copied, form == Form::Records)?,
                    }
                }
            }
            _ => {
                return Err(Error::usage(
                    "a wrapper is evaluated on one file of examples",
                ));
            }
        };
        wrapper::print(&wrapper, &results, context, out)
    }
}
