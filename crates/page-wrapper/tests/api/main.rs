//! The public API, on invented pages.

mod code;
mod learn;
mod review;
mod stored;

use page_wrapper::{Record, Wrapper};

fn fixture(path: &str) -> String {
    std::fs::read_to_string(format!(
        "{}/../../fixtures/{path}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

/// Each record as its cells between slashes.
fn table(wrapper: &Wrapper, html: &str) -> Vec<String> {
    let line = |record: &Record| {
        let cells = wrapper.columns().into_iter().map(|column| {
            record
                .get(&column)
                .map(ToString::to_string)
                .unwrap_or_default()
        });
        cells.collect::<Vec<_>>().join("/")
    };
    wrapper
        .extract(html)
        .unwrap()
        .records()
        .iter()
        .map(line)
        .collect()
}
