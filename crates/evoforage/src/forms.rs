//! Tells what each of the pages' forms is for.

use std::io::Write;
use std::path::PathBuf;

use page_features::{Form, Method, Page};
use serde::Serialize;

use crate::context::Context;
use crate::error::Result;
use crate::options::{Keys, options};
use crate::output::Output;
use crate::pages;

options! {
    /// Tell search forms from login, contact, order and other forms
    ///
    /// Prints a JSON line per form: whether it is a search form, its query field, its kind, and
    /// whether `crawl --probe-forms` would submit it. Nothing is submitted.
    #[command(after_help = "Example:\n  evoforage forms saved-pages/ site.warc.gz")]
    pub struct Options {
        /// Saved pages, folders of them, WARC files or crawl folders; - is standard input
        #[arg(value_name = "PAGES")]
        #[required = true]
        pages: Vec<PathBuf>,
    }
}

#[derive(Serialize)]
struct Line {
    url: String,
    search: bool,
    query_field: Option<String>,
    kind: &'static str,
    search_probability: f64,
    may_submit: bool,
    method: &'static str,
    action: Option<String>,
}

impl Options {
    /// Writes a JSON line for each form.
    ///
    /// # Errors
    ///
    /// If the pages cannot be read, or writing fails.
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<()> {
        self.check_rules()?;
        let mut output = Output::new(out);
        let (mut forms, mut search_forms) = (0, 0);
        let judge = |input: pages::Input| -> Vec<Line> {
            let forms = input.page.forms();
            forms.iter().map(|form| line(&input.page, form)).collect()
        };
        let outcome = pages::for_each(&self.pages, context, judge, |lines| {
            forms += lines.len();
            search_forms += lines.iter().filter(|line| line.search).count();
            Ok(lines.iter().try_for_each(|line| output.json_line(line))?)
        });
        output.flush()?;
        outcome?;
        context.note(format_args!("search forms: {search_forms} of {forms}"));
        Ok(())
    }
}

fn line(page: &Page, form: &Form) -> Line {
    let verdict = form.verdict();
    Line {
        url: page.url().to_string(),
        search: verdict.is_search(),
        query_field: (verdict.query_field()).map(|index| form.fields()[index].name().to_owned()),
        kind: verdict.kind().name(),
        search_probability: (f64::from(verdict.search_probability()) * 1e3).round() / 1e3,
        may_submit: verdict.may_submit(),
        method: match form.method() {
            Method::Get => "get",
            Method::Post => "post",
            _ => "dialog",
        },
        action: form.action().map(ToString::to_string),
    }
}
