//! Prints the data that pages publish for machines.

use std::io::Write;
use std::path::PathBuf;

use page_wrapper::structured::Structured;

use super::{Format, Kind, Line, Options};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::fetch;
use crate::output::Output;
use crate::pages::Input;

/// A page's further warnings are only counted.
const MAX_WARNINGS: usize = 3;

pub fn print(options: &Options, context: &Context, out: &mut dyn Write) -> Result<()> {
    let sources = sources(options)?;
    let mut output = Output::new(out);
    let mut has_data = false;
    let read = |Input { page, .. }| (page.url().to_string(), Structured::read(&page));
    let outcome = fetch::for_each_page(
        &sources,
        &options.fetching,
        context,
        |_| None,
        read,
        |(url, found)| {
            let found = found?;
            has_data |= !found.is_empty();
            for omission in found.omissions().iter().take(MAX_WARNINGS) {
                context.warn(format_args!("{url}: {omission}"));
            }
            if let more @ 1.. = found.omissions().len().saturating_sub(MAX_WARNINGS) {
                context.warn(format_args!("{url}: and {more} more such faults"));
            }
            Ok(output.json_line(&Line {
                url: &url,
                line: None,
                found,
            })?)
        },
    );
    output.flush()?;
    outcome?;
    if !has_data {
        context.note("found no JSON-LD, microdata or Open Graph data");
    }
    Ok(())
}

fn sources(options: &Options) -> Result<Vec<PathBuf>> {
    if options.format != Format::Jsonl {
        return Err(Error::option(
            "format",
            "--structured prints nested data, so only as jsonl",
        ));
    }
    if options.r#as == Some(Kind::Text) {
        return Err(Error::option("as", "--structured reads only pages"));
    }
    // On the command line, the first page stands where a wrapper would.
    let sources: Vec<_> = options
        .wrapper
        .iter()
        .chain(&options.inputs)
        .cloned()
        .collect();
    match sources.first() {
        None => Err(Error::option("inputs", "--structured needs pages to read")),
        Some(first)
            if first.is_file() && first.extension().is_some_and(|ending| ending == "json") =>
        {
            Err(Error::usage(format!(
                "--structured takes pages and no wrapper, but got {}",
                first.display()
            )))
        }
        Some(_) => Ok(sources),
    }
}
