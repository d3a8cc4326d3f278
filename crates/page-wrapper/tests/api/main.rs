//! The public API, on invented pages.

mod code;
mod learn;
mod lists;
mod review;
mod stored;

use page_wrapper::{Example, Learner, Record, Wrapper};

const PEOPLE: [(&str, &str, &str); 6] = [
    ("Ada Fenby", "555-0101", "Mosses"),
    ("Bo Ng", "555-0172", "Tidal pools"),
    ("Cy Oakdale", "555-0133", "Lichens"),
    ("Di Lund", "555-0194", "Peat"),
    ("Eli Marsh", "555-0125", "Seed banks"),
    ("Fay Holt", "555-0166", "Ferns"),
];

/// Rows of cells between slashes, each from the page with its index.
fn examples(fields: &str, rows: &[(usize, &str)]) -> Vec<Example> {
    let example = |&(page, row): &(usize, &str)| {
        Example::of(page, fields.split('/').zip(row.split('/')).collect()).table_row()
    };
    rows.iter().map(example).collect()
}

#[track_caller]
fn learn(pages: &[impl AsRef<str>], examples: &[Example]) -> Wrapper {
    let outcome = Learner::new()
        .learn(pages.iter().map(AsRef::as_ref), examples)
        .unwrap();
    assert_eq!(
        outcome.review().mistakes(),
        [],
        "{}",
        outcome.wrapper().to_json()
    );
    assert_eq!(
        Wrapper::from_json(&outcome.wrapper().to_json()).unwrap(),
        *outcome.wrapper()
    );
    outcome.into_wrapper()
}

fn people(template: &str) -> String {
    let fill = |(name, phone, topic): &(&str, &str, &str)| {
        template
            .replace("NAME", name)
            .replace("PHONE", phone)
            .replace("TOPIC", topic)
    };
    PEOPLE.iter().map(fill).collect()
}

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
