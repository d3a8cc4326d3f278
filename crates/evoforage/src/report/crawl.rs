//! The report on a crawl: its harvest, hosts, errors and records.

use std::ops::ControlFlow;

use focused_crawler::status::Status;
use focused_crawler::store::{Detail, Outcome};
use focused_crawler::{Record, Store};
use indexmap::{IndexMap, IndexSet};
use maud::{Markup, html};

use super::chart::Chart;
use super::layout::{clipped, counts, figures, rest};
use crate::error::Result;
use crate::review;

const MAX_ROWS: usize = 500;
const MAX_HOSTS: usize = 100;
const MAX_FAILURES: usize = 100;

/// What one pass over the records keeps.
#[derive(Default)]
struct Harvest {
    /// How many pages were relevant after each fetch.
    curve: Vec<f64>,
    fields: IndexSet<String>,
    rows: Vec<Row>,
    all_rows: usize,
    records: usize,
    failures: Vec<(String, String)>,
}

/// A record, or a relevant page that has none.
struct Row {
    url: String,
    title: String,
    score: f32,
    values: IndexMap<String, String>,
}

impl Harvest {
    fn add(&mut self, record: &Record) {
        if record.outcome.counts_as_page() {
            let before = self.curve.last().copied().unwrap_or(0.0);
            self.curve
                .push(before + f64::from(u8::from(record.is_relevant())));
        }
        let has_failed = matches!(record.outcome, Outcome::HttpError | Outcome::Failed(_));
        if has_failed && self.failures.len() < MAX_FAILURES {
            self.failures.push((record.url.clone(), record.describe()));
        }
        if !record.is_relevant() {
            return;
        }
        let (visit, none) = (&record.visit, IndexMap::new());
        let records = &visit.extraction.records;
        self.records += records.len();
        self.all_rows += records.len().max(1);
        self.fields.extend(visit.extraction.fields.keys().cloned());
        let rows = records.iter().chain(records.is_empty().then_some(&none));
        let rows = rows.take(MAX_ROWS - self.rows.len()).map(|values| Row {
            url: record.url.clone(),
            title: visit.title.clone(),
            score: visit.verdict.map_or(0.0, |verdict| verdict.score),
            values: values.clone(),
        });
        self.rows.extend(rows);
    }
}

pub fn describe(store: &mut dyn Store) -> Result<Markup> {
    let status = Status::read(store)?;
    let mut harvest = Harvest::default();
    harvest.curve.push(0.0);
    store.records(Detail::Summary, &mut |record| {
        harvest.add(&record);
        ControlFlow::Continue(())
    })?;
    let hosts = || status.hosts.values();
    let errors: u64 = hosts().map(|host| host.errors).sum();
    let headline = [
        ("pages", hosts().map(|host| host.pages).sum::<u64>()),
        ("relevant", hosts().map(|host| host.relevant).sum()),
        ("records", harvest.records as u64),
        ("errors", errors),
        ("queued", hosts().map(|host| host.queued).sum()),
    ];
    let chart = Chart {
        across: "pages fetched",
        up: "relevant pages",
        is_count: true,
        lines: vec![("this crawl", std::mem::take(&mut harvest.curve))],
    };
    Ok(html! {
        p {
            @match status.ending {
                Some(ending) => { "The crawl ended because " (ending) "." },
                None => "The crawl is running, or was cut off.",
            }
            @if let Some(relevance) = &status.relevance { " Its pages are judged by " (relevance) "." }
        }
        (figures(&headline.map(|(name, count)| (name, count.to_string()))))
        h2 { "Harvest" }
        (chart.draw()?)
        (describe_hosts(&status))
        h2 { "Errors" }
        @if errors == 0 { p { "None." } } @else {
            (counts(["error", "URLs"], (status.errors.iter().take(MAX_FAILURES))
                .map(|(error, count)| [error.clone(), count.to_string()])))
            div.wide { table.list {
                @for (url, problem) in &harvest.failures { tr { td { (link(url, url)) } td { (problem) } } }
            } }
            @if errors > MAX_FAILURES as u64 { p.aside { "The first " (MAX_FAILURES) " of " (errors) "." } }
        }
        (describe_fields(&crate::harvest::Harvest::read(store)?))
        (describe_rows(&harvest))
    })
}

fn describe_fields(harvest: &crate::harvest::Harvest) -> Markup {
    let rows = harvest.table();
    let rate = |(column, count): (&str, usize)| {
        [
            column.to_owned(),
            count.to_string(),
            format!("{}%", review::percent(count, rows.len())),
        ]
    };
    html! {
        @if !harvest.columns.is_empty() {
            h2 { "Fields" }
            p { "Of " (review::plural(rows.len(), "distinct record")) ":" }
            (counts(["field", "filled", "share"], harvest.filled(&rows).map(rate)))
        }
    }
}

fn describe_hosts(status: &Status) -> Markup {
    let mut hosts: Vec<_> = status.hosts.iter().collect();
    hosts.sort_by_key(|(_, host)| std::cmp::Reverse((host.relevant, host.pages)));
    let rows = hosts.iter().take(MAX_HOSTS).map(|(name, host)| {
        let [pages, relevant, duplicates, errors, queued, skipped] = [
            host.pages,
            host.relevant,
            host.duplicates,
            host.errors,
            host.queued,
            host.skipped,
        ]
        .map(|count| count.to_string());
        [
            (*name).clone(),
            pages,
            relevant,
            duplicates,
            errors,
            queued,
            skipped,
        ]
    });
    let forms = status.forms.iter().take(MAX_HOSTS).map(|form| {
        [
            clipped(&form.form),
            form.queries.len().to_string(),
            form.results.to_string(),
        ]
    });
    let skipped = status.skipped.iter();
    html! {
        h2 { "Hosts" }
        (counts(["host", "pages", "relevant", "duplicates", "errors", "queued", "skipped"], rows))
        (rest(MAX_HOSTS, hosts.len(), "evoforage status"))
        @if !status.forms.is_empty() {
            h2 { "Search forms" }
            (counts(["form", "queries", "results"], forms))
            (rest(MAX_HOSTS, status.forms.len(), "evoforage status"))
        }
        @if !status.skipped.is_empty() {
            h2 { "Skipped" }
            (counts(["reason", "URLs"], skipped.map(|(why, count)| [why.to_string(), count.to_string()])))
        }
    }
}

fn describe_rows(harvest: &Harvest) -> Markup {
    html! {
        h2 { @if harvest.fields.is_empty() { "Relevant pages" } @else { "Records" } }
        @if harvest.rows.is_empty() { p { "None." } } @else {
            div.wide { table.list {
                thead { tr {
                    th scope="col" { "page" }
                    @for field in &harvest.fields { th scope="col" { (field) } }
                    th scope="col" { "score" }
                } }
                tbody { @for row in &harvest.rows { tr {
                    td { (link(&row.url, if row.title.is_empty() { &row.url } else { &row.title })) }
                    @for field in &harvest.fields { td { (clipped(row.values.get(field).map_or("", String::as_str))) } }
                    td { (format!("{:.2}", row.score)) }
                } } }
            } }
            (rest(MAX_ROWS, harvest.all_rows, "evoforage export"))
        }
    }
}

fn link(url: &str, text: &str) -> Markup {
    let is_web = url.starts_with("http://") || url.starts_with("https://");
    html! { a href=[is_web.then_some(url)] rel="noreferrer" { (clipped(text)) } }
}
