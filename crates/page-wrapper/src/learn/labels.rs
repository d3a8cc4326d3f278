//! The words that stand just before a value, such as `ISBN:`.

use selector_evolve::{Element, Tree};

const MAX_BYTES: usize = 48;

/// Where a tree's text nodes start and end.
#[derive(Debug)]
pub(super) struct Labels(Vec<usize>);

impl Labels {
    pub(super) fn new(tree: &Tree) -> Self {
        let mut edges: Vec<usize> = tree
            .elements()
            .flat_map(|element| [element.text_range().start, element.text_range().end])
            .collect();
        edges.sort_unstable();
        edges.dedup();
        Self(edges)
    }

    /// The text before `value` in `element`, or before the element, if it is short.
    pub(super) fn before<'t>(&self, element: Element<'t>, value: &str) -> Option<&'t str> {
        let root = element.path().last()?;
        let (text, start) = (root.text(), root.text_range().start);
        let word = value.split_whitespace().next()?;
        let mut end = element.text_range().start - start + element.text().find(word).unwrap_or(0);
        end = text[..end].trim_end().len();
        // A colon may stand outside its label's element.
        let last_letter = text[..end]
            .trim_end_matches(|c: char| !c.is_alphanumeric())
            .len();
        let node = self.0[..self.0.partition_point(|edge| *edge < start + last_letter)].last()?;
        Some(text.get(node.checked_sub(start)?..end)?.trim())
            .filter(|label| label.len() <= MAX_BYTES)
    }
}

/// A copied value's label, if it belongs to the template.
#[derive(Clone, Copy, Debug)]
pub(super) struct Label<'t> {
    text: &'t str,
    is_strong: bool,
}

impl<'t> Label<'t> {
    pub(super) fn of(
        labels: &Labels,
        tree: &Tree,
        element: Element<'t>,
        value: &str,
    ) -> Option<Self> {
        let text = labels
            .before(element, value)
            .filter(|text| text.contains(char::is_alphabetic))?;
        let sample = || tree.roots().take(40);
        let holders = sample().filter(|root| root.text().contains(text)).count();
        let root = element.path().last()?;
        let holder = root.descendants().find(|own| {
            own.text()
                .as_bytes()
                .as_ptr_range()
                .contains(&text.as_ptr())
                && own.text().trim() == text
                && is_heading(*own)
        });
        // A heading that several records share is no value of theirs.
        let is_term =
            |holder: Element<'_>| matches!(holder.name(), "th" | "dt" | "label") || holders >= 3;
        let is_strong = text.ends_with([':', '：']) || holder.is_some_and(is_term);
        (is_strong || (holders >= 2 && 5 * holders >= 3 * sample().len()))
            .then_some(Self { text, is_strong })
    }

    /// The penalty for a value that has `other` before it.
    pub(super) fn mismatch(self, other: Option<&str>) -> f64 {
        let stem = |label: &str| {
            label
                .trim_end_matches(|c: char| !c.is_alphanumeric())
                .trim_end_matches("(s")
                .trim_end_matches('s')
                .to_lowercase()
        };
        match other {
            Some(other) if other == self.text || stem(other) == stem(self.text) => 0.0,
            _ if self.is_strong => 1.0,
            _ => 0.3,
        }
    }
}

fn is_heading(element: Element<'_>) -> bool {
    matches!(
        element.name(),
        "th" | "dt" | "label" | "b" | "strong" | "h2" | "h3" | "h4" | "h5" | "h6"
    )
}
