//! Features of a link: all that is known of a page before it is fetched.

use super::address::Address;
use super::layout::abbreviates;
use super::shape::{magnitude, push_masked};
use super::term_hits::TermIndex;
use super::words::{Previous, add_line_shape, add_text};
use super::{Group, Sink, TermExtractor};
use crate::{Analysis, Link, Page};

const ANCHOR: Group = Group::new("link-anchor");
const SHAPES: Group = Group::new("link-shapes");
const BEFORE: Group = Group::new("link-before");
const AFTER: Group = Group::new("link-after");
const HEADING: Group = Group::new("link-heading");
const TITLE: Group = Group::new("link-title");
const PLACE: Group = Group::new("link-place");

/// How much of an anchor, a heading or a title is read, since every link reads it again.
const MAX_TEXT_BYTES: usize = 200;

pub(super) fn add(
    page: &Page,
    link: &Link<'_>,
    analysis: &impl Analysis,
    terms: &TermIndex,
    sink: &mut Sink<'_>,
) {
    let anchor = head(link.anchor());
    let mut previous = Previous::default();
    let mut scan = terms.scan();
    analysis.for_each_word(anchor, |word| {
        previous.add_word(ANCHOR, &word, sink);
        previous.add_pair(ANCHOR, &word, sink);
        previous.set(&word);
        sink.build(ANCHOR, |name| push_masked(word.stem(), name));
        scan.push(&word, 0, |list, _| {
            sink.join(TermExtractor::GROUP, &["anchor-", terms.list_name(list)]);
        });
    });
    add_line_shape(SHAPES, "anchor", anchor, sink);
    add_text(BEFORE, link.before(), analysis, sink);
    add_text(AFTER, link.after(), analysis, sink);
    add_text(HEADING, head(link.heading()), analysis, sink);
    add_text(TITLE, head(page.title()), analysis, sink);
    for zone in link.zones().iter() {
        sink.join(PLACE, &["in ", zone.name()]);
    }
    sink.join(PLACE, &["one of ", magnitude(page.links().len())]);

    let Some(target) = Address::of(link.url()) else {
        return;
    };
    target.add_features(link.url(), sink);
    if target
        .name(0)
        .is_some_and(|name| abbreviates(name, &anchor.to_lowercase()))
    {
        sink.join(SHAPES, &["name in anchor"]);
    }
    if link.url().host_str() != page.url().host_str() {
        sink.join(PLACE, &["to other host"]);
    } else if let Some(here) = Address::of(page.url()) {
        sink.join(PLACE, &["to ", here.way_to(&target)]);
    }
}

fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]
}
