//! The frame of a report, and the parts that every kind has. `html!` escapes all that it is given.

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// The page runs no script and loads nothing, whatever it quotes.
const CONTENT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

pub fn page(kind: &str, name: &str, body: &Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(CONTENT_POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (kind) " " (name) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { (kind) " " span.name { (name) } }
                (body)
                footer { "Made by evoforage " (env!("CARGO_PKG_VERSION")) }
            }
        }
    }
}

/// A row of headline figures.
pub fn figures(figures: &[(&str, String)]) -> Markup {
    html! {
        dl.figures {
            @for (name, value) in figures { div { dt { (name) } dd { (value) } } }
        }
    }
}

/// A table with a name and then numbers in each row.
pub fn counts<const N: usize>(
    heads: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> Markup {
    html! {
        div.wide { table.counts {
            thead { tr { @for head in heads { th scope="col" { (head) } } } }
            tbody { @for row in rows { tr { @for cell in row { td { (cell) } } } } }
        } }
    }
}

/// Bars to one scale, each with its name and value.
pub fn bars(items: &[(String, f64)]) -> Markup {
    let longest = (items.iter().map(|(_, value)| *value)).fold(f64::MIN_POSITIVE, f64::max);
    html! {
        table.bars {
            @for (name, value) in items {
                tr {
                    th scope="row" { (name) }
                    td { span style=(format!("width:{:.0}%", 100.0 * value.max(0.0) / longest)) {} }
                    td { (format!("{value:.2}")) }
                }
            }
        }
    }
}

/// Says that a list was cut short, if it was.
pub fn rest(shown: usize, all: usize, command: &str) -> Markup {
    html! {
        @if all > shown {
            p.aside { "The first " (shown) " of " (all) ". " code { (command) } " lists them all." }
        }
    }
}

/// The start of a text that may be a whole page.
pub fn clipped(text: &str) -> String {
    const MAX_CHARS: usize = 300;
    match text.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
