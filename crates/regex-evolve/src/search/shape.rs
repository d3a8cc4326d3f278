//! Common shapes of value, such as times and addresses.
//!
//! Ten examples show few of the ways to write a phone number. A shape brings the others with it.

use std::sync::LazyLock;

use super::item::{Atom, Item, items_of};
use super::token;
use crate::{Corpus, Evaluator, Pattern, Span};

const SOURCES: [&str; 16] = [
    // Times of day.
    r"\d+:\d\d(?::\d\d)?",
    r"\d+[.:]\d\d(?: *[AaPp]\.?[Mm])?",
    r"\d+[.:]\d\d(?: *[AaPp](?:\.[Mm]\.|[Mm]))?",
    r"\d+(?:[.:]\d\d(?: *[AaPp]\.?[Mm])?| *[AaPp]\.?[Mm])",
    // Dates.
    r"\d+[./-]\d+[./-]\d+",
    r"\d+[ -][A-Z][a-z]+[ -]\d+",
    r"MONTH[ .]+\d+(?:, \d{4})?",
    r"(?:MONTH[ ,.]+(?:\d+,? )?)?(?:19|20)\d\d",
    // Numbers, and ranges of them.
    r"\d+(?:[,.]\d+)*",
    r"\d+ ?-+ ?\d+",
    // Phone numbers.
    r"\(?\d{3}[ ).-]+\d+[ .-]\d{4}",
    r"\+\d[\d ()./-]+\d",
    // Addresses of machines, mailboxes and pages.
    r"\d+(?:\.\d+){3}",
    r"\d+(?:\.\d+){3}(?::\d+)?",
    r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    r#"://[^\s"<>]+"#,
];

const MONTH: &str = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*";

static PATTERNS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    let parse =
        |source: &str| Pattern::parse(&source.replace("MONTH", MONTH)).expect("a valid regex");
    SOURCES.into_iter().map(parse).collect()
});

/// A shape, and a stretch of a marked span that has it.
#[derive(Debug)]
pub(super) struct Sighting {
    pub(super) item: Item,
    pub(super) stretch: Span,
}

/// For each marked span, the shapes that make up at least half of it, as whole tokens.
pub(super) fn sightings(corpus: &Corpus, adapt: impl Fn(Item) -> Item) -> Vec<Vec<Sighting>> {
    let (text, marked) = (corpus.characters(), corpus.marked());
    let mut sightings: Vec<Vec<Sighting>> = marked.iter().map(|_| Vec::new()).collect();
    let mut evaluator = Evaluator::new();
    for pattern in PATTERNS.iter() {
        let items = items_of(pattern.node()).into_iter().map(&adapt);
        let item = Item::once(Atom::Shape(items.collect()));
        evaluator.scan(corpus, [pattern.node()], |found| {
            let stretch = found.value;
            let index = marked.partition_point(|span| span.end < stretch.end);
            let is_in =
                |span: &Span| span.start <= stretch.start && span.len() <= 2 * stretch.len();
            if marked.get(index).is_some_and(is_in)
                && [stretch.start, stretch.end]
                    .iter()
                    .all(|&edge| token::is_edge(text, edge))
                && token::tokens(text, stretch.clone()).len() > 1
            {
                let item = item.clone();
                sightings[index].push(Sighting { item, stretch });
            }
            std::ops::ControlFlow::Continue(())
        });
    }
    sightings
}
