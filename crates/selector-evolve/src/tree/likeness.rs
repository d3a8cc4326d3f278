//! How alike two elements stand, which says whether they play one part in a template.

use super::Element;

/// How much the element, its parent and the next ancestors count.
const WEIGHTS: [f64; 6] = [0.3, 0.25, 0.17, 0.12, 0.09, 0.07];
/// The attributes that name an element, beside its classes.
const NAMING: [&str; 3] = ["id", "itemprop", "property"];

impl Element<'_> {
    /// How differently two elements stand, from 0 to 1, by the tags, classes and table columns of
    /// themselves and of their nearest ancestors. They may be of different trees.
    pub fn distance(self, other: Element<'_>) -> f64 {
        let (mut ours, mut theirs) = (self.path(), other.path());
        let level = |weight: f64| match (ours.next(), theirs.next()) {
            (Some(a), Some(b)) => weight * a.difference(b),
            (None, None) => 0.0,
            _ => weight,
        };
        WEIGHTS.into_iter().map(level).sum()
    }

    /// As [`distance`](Self::distance), by the two elements alone.
    pub fn difference(self, other: Element<'_>) -> f64 {
        if self.node().name != other.node().name {
            return 1.0;
        }
        let column = |cell: Element<'_>| cell.earlier().take(64).count();
        if self.name() == "td" && column(self) != column(other) {
            return 0.8;
        }
        // Most pairs are spelled the same, which is quicker to see.
        let is_same = |name: &str| self.attribute(name) == other.attribute(name);
        if is_same("class") && NAMING.into_iter().all(is_same) {
            return 0.0;
        }
        let (mut shared, mut total) = (0, 0);
        let (ours, theirs) = (self.names(), other.names());
        for (a, b) in [(ours.clone(), theirs.clone()), (theirs, ours)] {
            for name in a {
                total += 1;
                shared += u32::from(b.clone().any(|other| is_same_but_for_digits(name, other)));
            }
        }
        0.7 * f64::from(total - shared) / f64::from(total.max(1))
    }
}

impl<'t> Element<'t> {
    /// What the page's author calls it.
    fn names(self) -> impl Iterator<Item = &'t str> + Clone {
        let named = NAMING.map(|name| self.attribute(name));
        // An id that is numbered names one item, not its kind.
        let named = named.into_iter().flatten();
        let kinds = named.filter(|name| !name.contains(|c: char| c.is_ascii_digit()));
        let classes = self.classes().take(16).filter(|class| !is_stripe(class));
        classes.chain(kinds)
    }
}

/// Whether a class only shades every other row.
fn is_stripe(class: &str) -> bool {
    let is_shade = |word: &str| {
        let mut shades = ["odd", "even", "alt", "alternate", "zebra"].iter();
        shades.any(|shade| shade.eq_ignore_ascii_case(word))
    };
    class.split(['-', '_']).any(is_shade)
}

fn is_same_but_for_digits(a: &str, b: &str) -> bool {
    let is_kept = |byte: &u8| !byte.is_ascii_digit();
    a == b || a.bytes().filter(is_kept).eq(b.bytes().filter(is_kept))
}
