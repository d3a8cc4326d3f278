//! `evoforage forms`: what each form is for.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use page_features::{Form, Method, Page};
use serde::Serialize;

use crate::console::Console;
use crate::inputs;

/// Tell search forms from login, contact, order and other forms
///
/// Prints a JSON line per form: whether it is a search form, its query field, its kind, and
/// whether `crawl --probe-forms` would submit it. Nothing is submitted.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  evoforage forms saved-pages/ site.warc.gz")]
pub struct Args {
    /// Saved pages, folders of them, WARC files or crawl folders; - is standard input
    #[arg(required = true, value_name = "PAGES")]
    pages: Vec<PathBuf>,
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

pub fn run(args: &Args, console: &Console) -> Result<()> {
    let mut output = console.output();
    let (mut forms, mut search_forms) = (0, 0);
    let judge = |input: inputs::Input| -> Vec<Line> {
        let forms = input.page.forms();
        forms.iter().map(|form| line(&input.page, form)).collect()
    };
    let outcome = inputs::for_each(&args.pages, console, judge, |lines| {
        forms += lines.len();
        search_forms += lines.iter().filter(|line| line.search).count();
        Ok(lines.iter().try_for_each(|line| output.json_line(line))?)
    });
    output.flush()?;
    outcome?;
    console.note(format_args!("search forms: {search_forms} of {forms}"));
    Ok(())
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
