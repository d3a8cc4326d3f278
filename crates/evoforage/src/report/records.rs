//! The report on a wrapper's selectors, and on its records from some pages.

use maud::{Markup, html};
use page_wrapper::{Review, Row, Value, Wrapper};

use super::layout::{clipped, figures, rest};
use crate::error::Result;
use crate::examples::Copied;
use crate::{review, wrappers};

const MAX_ROWS: usize = 200;
const ROWS_TO_CHECK: usize = 10;

pub fn describe_selectors(wrapper: &Wrapper, has_pages: bool) -> Markup {
    html! {
        h2 { "Selectors" }
        div.wide { table.list {
            @for (key, selector) in wrappers::frame(wrapper) { tr { td.aside { (key) } td { code { (selector) } } } }
            @for field in wrapper.fields() { tr { td { (field.name()) } td { code { (field) } } } }
        } }
        @if !has_pages { p.aside { "To see its records, give some pages with " code { "--pages" } "." } }
    }
}

pub fn describe(wrapper: &Wrapper, copied: &Copied) -> Result<Markup> {
    let review = Review::new(wrapper, &copied.pages, &copied.examples)?;
    let (columns, rows) = (wrapper.columns(), review.rows());
    let filled: Vec<(&str, String)> = review
        .filled()
        .map(|(column, count)| (column, format!("{}%", review::percent(count, rows.len()))))
        .collect();
    let table = |rows: &mut dyn Iterator<Item = &Row>| {
        html! {
            div.wide { table.list {
                thead { tr { th scope="col" { "page" } @for column in &columns { th scope="col" { (column) } } } }
                @for row in rows { tr {
                    td.aside { (review::page_name(copied.pages[row.page()].url())) }
                    @for column in &columns { td { (clipped(&row.record().get(column).map(Value::to_string).unwrap_or_default())) } }
                } }
            } }
        }
    };
    Ok(html! {
        h2 { "Records" }
        p { (review::counts(&review, copied)) ". The share of them that have each field:" }
        (figures(&filled))
        @if !review.mistakes().is_empty() || !review.warnings().is_empty() {
            h2 { "Warnings" }
            ul {
                @for mistake in review.mistakes() { li { "line " (copied.lines[mistake.example]) ": " (review::describe_mistake(mistake, copied)) } }
                @for warning in review.warnings() { li { (warning) } }
            }
        }
        @if review.to_check().next().is_some() {
            h2 { "Least like the examples" }
            (table(&mut review.to_check().take(ROWS_TO_CHECK)))
        }
        h2 { "Rows" }
        (table(&mut rows.iter().take(MAX_ROWS)))
        (rest(rows.len().min(MAX_ROWS), rows.len(), "evoforage extract"))
    })
}
