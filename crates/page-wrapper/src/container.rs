//! Cuts records out of pages.

use std::borrow::Cow;

use selector_evolve::{Child, Element, Matches, Selector, Tree};
use serde::{Deserialize, Serialize};

/// How much of a page makes one record, given an element that the record selector matches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Extent {
    /// The element, without any record that is nested in it.
    #[default]
    Element,
    /// The element and what follows it among its siblings, up to the next match: a `dt` and its `dd`s.
    Siblings,
    /// Each stretch of the element between two `<br>`s.
    Lines,
    /// Each stretch of the element between two empty lines or `<hr>`s.
    Paragraphs,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Container {
    pub(crate) selector: Selector,
    pub(crate) extent: Extent,
}

/// A record on its page, before it is cut out.
#[derive(Clone, Debug)]
pub(crate) struct Stretch<'t> {
    /// The element that the record selector matched.
    pub(crate) matched: Element<'t>,
    /// The elements with lower numbers stand above the record.
    pub(crate) start: usize,
    /// The siblings that make the record, unless it is all of `matched`.
    pub(crate) run: Option<Vec<Child<'t>>>,
}

impl Extent {
    /// The records of `matched`, which are in document order and all pass `is_matched`.
    pub(crate) fn stretches<'t>(
        self,
        matched: impl Iterator<Item = Element<'t>>,
        is_matched: impl Fn(Element<'_>) -> bool,
    ) -> Vec<Stretch<'t>> {
        let mut stretches = Vec::new();
        for matched in matched {
            match (self, matched.parent()) {
                (Self::Lines, _) => split(matched, 1, &mut stretches),
                (Self::Paragraphs, _) => split(matched, 2, &mut stretches),
                // The first match among its siblings makes the runs of them all.
                (Self::Siblings, Some(_)) if matched.earlier().any(&is_matched) => {}
                (Self::Siblings, Some(parent)) => runs(parent, &is_matched, &mut stretches),
                _ => stretches.push(Stretch {
                    matched,
                    start: matched.id(),
                    run: None,
                }),
            }
        }
        stretches.sort_by_key(|stretch| stretch.start);
        stretches
    }
}

fn runs<'t>(
    parent: Element<'t>,
    is_start: impl Fn(Element<'_>) -> bool,
    stretches: &mut Vec<Stretch<'t>>,
) {
    let before = stretches.len();
    for child in parent.nodes() {
        if let Child::Element(matched) = child
            && is_start(matched)
        {
            stretches.push(Stretch {
                matched,
                start: matched.id(),
                run: Some(Vec::new()),
            });
        }
        if let Some(Stretch { run: Some(run), .. }) = stretches[before..].last_mut() {
            run.push(child);
        }
    }
}

/// Splits an element's contents wherever `breaks` line breaks stand together.
fn split<'t>(matched: Element<'t>, breaks: usize, stretches: &mut Vec<Stretch<'t>>) {
    let (mut start, mut seen) = (matched.id() + 1, breaks);
    for child in matched.nodes() {
        match child {
            Child::Element(element) if matches!(element.name(), "br" | "hr") => {
                seen += if element.name() == "hr" { 2 } else { 1 };
                start = element.id() + 1;
            }
            Child::Text(text) if text.trim().is_empty() => {}
            _ => {
                if std::mem::take(&mut seen) >= breaks {
                    stretches.push(Stretch {
                        matched,
                        start,
                        run: Some(Vec::new()),
                    });
                }
            }
        }
        if seen < breaks
            && let Some(Stretch { run: Some(run), .. }) = stretches.last_mut()
        {
            run.push(child);
        }
    }
}

/// Records, each as a root of its own, so that no field's selector reaches into another record.
#[derive(Debug)]
pub(crate) struct Cuts<'t> {
    pub(crate) pages: &'t Tree,
    pub(crate) tree: Cow<'t, Tree>,
    /// Each record's page, and its [`Stretch::start`] there.
    pub(crate) starts: Vec<(Element<'t>, usize)>,
}

impl<'t> Cuts<'t> {
    /// Each page is one record.
    pub(crate) fn whole(pages: &'t Tree) -> Self {
        let starts = pages.roots().map(|root| (root, root.id())).collect();
        Self {
            pages,
            tree: Cow::Borrowed(pages),
            starts,
        }
    }

    pub(crate) fn of_matches(pages: &'t Tree, matches: &Matches<'t>, extent: Extent) -> Self {
        let is_matched = |element: Element<'_>| matches.contains(element);
        Self::new(
            pages,
            &extent.stretches(matches.iter(), is_matched),
            is_matched,
        )
    }

    /// Copies the stretches, without the records that are nested in them.
    pub(crate) fn new<'s>(
        pages: &'t Tree,
        stretches: impl IntoIterator<Item = &'s Stretch<'t>>,
        is_record: impl Fn(Element<'_>) -> bool,
    ) -> Self
    where
        't: 's,
    {
        let (mut tree, mut starts) = (Tree::new(), Vec::new());
        for Stretch {
            matched,
            start,
            run,
        } in stretches
        {
            let keep = |element: Element<'_>| element == *matched || !is_record(element);
            match run {
                Some(run) => tree.push_run(*matched, run.iter().copied(), keep),
                None => tree.push(*matched, keep),
            }
            starts.extend(pages.root(matched.root()).map(|page| (page, *start)));
        }
        Self {
            pages,
            tree: Cow::Owned(tree),
            starts,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len()
    }

    /// Those of `matched`, which are elements of the pages in order, that stand above a record; the nearest first.
    pub(crate) fn above<'m>(
        &self,
        record: usize,
        matched: &'m [Element<'t>],
    ) -> impl Iterator<Item = Element<'t>> + use<'m, 't> {
        let (page, start) = self.starts[record];
        let before = |id: usize| matched.partition_point(|element| element.id() < id);
        matched[before(page.id())..before(start)]
            .iter()
            .rev()
            .copied()
    }
}
