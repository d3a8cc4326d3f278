//! How far a crawl has come, and why it fetched or skipped a URL.

use std::io::Write;
use std::path::PathBuf;

use focused_crawler::Url;
use focused_crawler::status::{Explanation, HostStatus, Status};
use focused_crawler::store::Source;

use crate::error::{Error, Result};
use crate::harvest::Harvest;
use crate::options::{Keys, options};
use crate::output::{Output, printable};
use crate::review;
use crate::stored::Place;

const COUNTS: [&str; 7] = [
    "pages",
    "relevant",
    "duplicates",
    "others",
    "errors",
    "queued",
    "skipped",
];

options! {
    /// Says how far a crawl has come and why it ended, or why a URL was fetched or skipped
    #[command(
    after_help = "Examples:\n  evoforage status crawl\n  evoforage status crawl https://www.example.edu/people/"
)]
    pub struct Options {
        /// The crawl's folder
        #[arg(value_name = "DIR")]
        #[required_unless(store)]
        dir: Option<PathBuf>,

        /// The URL to explain
        url: Option<Url>,

        /// Read the crawl from PostgreSQL instead, and leave out DIR: postgres://user@host/database
        #[arg(long, value_name = "URL")]
        store: Option<String>,
    }
}

impl Options {
    /// Writes the overview, or the URL's story, for a person to read.
    ///
    /// # Errors
    ///
    /// If the crawl cannot be read, it never met the URL, or writing fails.
    pub fn run(&self, out: &mut dyn Write) -> Result<()> {
        self.check_rules()?;
        let first = self.dir.clone().unwrap_or_default();
        let place = Place::new(&first, self.store.as_deref());
        // With no folder before it, the URL is the first argument.
        let moved_up = match (&self.store, &self.dir, &self.url) {
            (Some(_), Some(url), None) => Some(url.to_string_lossy().parse().map_err(|_| {
                Error::usage(
                    "with --store, leave out the folder: give only the URL to explain, if any",
                )
            })?),
            _ => None,
        };
        let mut store = place.read()?;
        let lines = match self.url.as_ref().or(moved_up.as_ref()) {
            None => [
                overview(&Status::read(&mut store)?, place.workers()?),
                fill_rates(&Harvest::read(&mut store)?),
            ]
            .concat(),
            Some(url) => match Explanation::read(&mut store, url)? {
                Some(explanation) => explain(&explanation),
                None => {
                    return Err(Error::input(format!(
                        "the crawl never met {}: nothing that it fetched links there",
                        focused_crawler::normalize(url.clone())
                    )));
                }
            },
        };
        let mut output = Output::new(out);
        lines
            .iter()
            .try_for_each(|line| writeln!(output, "{}", printable(line)))?;
        Ok(output.flush()?)
    }
}

fn counts(host: &HostStatus) -> [u64; 7] {
    [
        host.pages,
        host.relevant,
        host.duplicates,
        host.others,
        host.errors,
        host.queued,
        host.skipped,
    ]
}

fn overview(status: &Status, workers: u64) -> Vec<String> {
    let mut lines = vec![match status.ending {
        _ if workers > 1 => format!("The crawl is running, with {workers} workers."),
        _ if workers == 1 => "The crawl is running.".to_owned(),
        Some(ending) => format!("The crawl ended because {ending}."),
        None => "The crawl stopped without notice: it was killed, or could not write. The same command carries on.".to_owned(),
    }];
    lines.extend(
        status
            .relevance
            .iter()
            .map(|relevance| format!("Its pages are judged by {relevance}.")),
    );

    let width = status
        .hosts
        .keys()
        .map(String::len)
        .fold("total".len(), usize::max);
    let row = |name: &str, cells: [String; 7]| {
        let cells = cells
            .iter()
            .zip(COUNTS)
            .map(|(cell, title)| format!("  {cell:>0$}", title.len().max(7)));
        format!("{name:width$}{}", cells.collect::<String>())
    };
    lines.extend([String::new(), row("site", COUNTS.map(String::from))]);
    lines.extend(
        status
            .hosts
            .iter()
            .map(|(name, host)| row(name, counts(host).map(|count| count.to_string()))),
    );
    if status.hosts.len() > 1 {
        let total = |column| {
            status
                .hosts
                .values()
                .map(|host| counts(host)[column])
                .sum::<u64>()
                .to_string()
        };
        lines.push(row("total", std::array::from_fn(total)));
    }

    let troubles = status
        .hosts
        .iter()
        .filter(|(_, host)| host.queued + host.errors > 0 || host.not_before.is_some())
        .filter_map(|(name, host)| {
            let wait = host
                .not_before
                .and_then(|time| time.duration_since(std::time::SystemTime::now()).ok());
            let wait = wait.map(|wait| format!("; not to be asked for {} s", wait.as_secs() + 1));
            Some(format!(
                "  {name}: {}{}",
                host.trouble.as_ref()?,
                wait.unwrap_or_default()
            ))
        });
    let forms = status.forms.iter().map(|form| {
        let ending = form
            .ending
            .map_or("not finished".to_owned(), |ending| ending.to_string());
        let (queries, results) = (form.queries.len(), form.results);
        format!(
            "  {}: {results} results from {queries} queries; {ending}",
            form.form
        )
    });
    let sections: [(&str, Vec<String>); 4] = [
        ("Search forms:", forms.collect()),
        (
            "Skipped:",
            status
                .skipped
                .iter()
                .map(|(skip, count)| format!("{count:>9}  {skip}"))
                .collect(),
        ),
        (
            "Errors:",
            status
                .errors
                .iter()
                .map(|(error, count)| format!("{count:>9}  {error}"))
                .collect(),
        ),
        ("Unavailable:", troubles.collect()),
    ];
    for (title, section) in sections
        .into_iter()
        .filter(|(_, section)| !section.is_empty())
    {
        lines.extend([String::new(), title.to_owned()].into_iter().chain(section));
    }
    lines
}

fn fill_rates(harvest: &Harvest) -> Vec<String> {
    if harvest.columns.is_empty() {
        return Vec::new();
    }
    let rows = harvest.table();
    let title = format!(
        "Fields filled, of {}:",
        review::plural(rows.len(), "distinct record")
    );
    let rates = harvest
        .filled(&rows)
        .map(|(column, count)| format!("{:>8}%  {column}", review::percent(count, rows.len())));
    [String::new(), title].into_iter().chain(rates).collect()
}

fn explain(
    Explanation {
        discovery, record, ..
    }: &Explanation,
) -> Vec<String> {
    let parent = discovery.parent.as_deref().unwrap_or("robots.txt");
    let found = match discovery.source {
        Source::Seed => "as a seed".to_owned(),
        Source::SeedRedirect | Source::Redirect => format!("by a redirect from {parent}"),
        Source::Canonical => format!("as the canonical URL of {parent}"),
        Source::Sitemap => format!("in the sitemap {parent}"),
        Source::SitemapFile => format!("as a sitemap, in {parent}"),
        Source::Search => format!("by submitting a form on {parent}"),
        Source::Form => "by a search".to_owned(),
        _ => format!("by a link on {parent}"),
    };
    let mut lines = vec![
        discovery.url.clone(),
        format!("  found:    {found}, at depth {}", discovery.depth),
    ];
    lines.extend(
        discovery
            .written
            .iter()
            .map(|url| format!("  written:  {url}")),
    );
    lines.extend(
        discovery
            .provenance
            .iter()
            .map(|search| format!("  search:   {:?} in the form {}", search.query, search.form)),
    );
    let Some(record) = record else {
        lines.push(match discovery.skip {
            Some(skip) => format!("  skipped:  {skip}"),
            None => "  queued:   the crawl has not come to it".to_owned(),
        });
        return lines;
    };
    let turn = match record.priority {
        Some(priority) => format!("as its host's best link, with priority {priority:.3}"),
        None => "ahead of the queue".to_owned(),
    };
    lines.push(format!(
        "  fetched:  {}, {turn}",
        httpdate::fmt_http_date(record.fetched_at())
    ));
    let status = (!record.is_failure()).then(|| format!("HTTP status {}, ", record.visit.status));
    let score = record
        .visit
        .verdict
        .filter(|_| record.is_page())
        .map(|verdict| format!(", with score {:.3}", verdict.score));
    lines.push(format!(
        "  outcome:  {}{}{}",
        status.unwrap_or_default(),
        record.describe(),
        score.unwrap_or_default()
    ));
    lines
}
