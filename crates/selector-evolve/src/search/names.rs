//! What the names that pages give their elements are worth.

/// First words of the classes that frameworks use for looks.
const STYLING: [&str; 58] = [
    "active",
    "align",
    "alt",
    "bg",
    "block",
    "bold",
    "border",
    "btn",
    "center",
    "clear",
    "clearfix",
    "col",
    "container",
    "d",
    "even",
    "fa",
    "far",
    "fas",
    "first",
    "flex",
    "float",
    "font",
    "fs",
    "fw",
    "gap",
    "grid",
    "h",
    "has",
    "hidden",
    "inline",
    "is",
    "items",
    "justify",
    "last",
    "left",
    "m",
    "mb",
    "me",
    "ml",
    "mr",
    "ms",
    "mt",
    "mx",
    "my",
    "odd",
    "p",
    "pb",
    "pl",
    "pr",
    "pt",
    "px",
    "py",
    "right",
    "rounded",
    "selected",
    "shadow",
    "span",
    "w",
];

/// What a class or id costs: little for a word, more for styling, most if a program made it up.
pub(super) fn cost(name: &str) -> f64 {
    let first = name.split(['-', '_']).next().unwrap_or_default();
    let first = first.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_utility = first == "text" && name.len() > first.len();
    let base = if is_generated(name) {
        1.6
    } else if is_utility || STYLING.contains(&first) || name.contains([':', '[', '/']) {
        0.9
    } else if name.len() < 3 || name.contains(|c: char| c.is_ascii_digit()) {
        0.55
    } else {
        0.3
    };
    base + name.len() as f64 / 400.0
}

/// Whether a name holds a serial number or a hash, and so changes with the item or the site's build.
pub(super) fn is_generated(name: &str) -> bool {
    let is_hashed_family = ["css-", "sc-", "jsx-"]
        .iter()
        .any(|start| name.starts_with(start));
    is_hashed_family || name.split(['-', '_']).any(is_hash)
}

fn is_hash(word: &str) -> bool {
    let kind = |c: u8| (c.is_ascii_digit(), c.is_ascii_uppercase());
    let changes = |pair: &&[u8]| kind(pair[0]) != kind(pair[1]);
    let changes = word.as_bytes().windows(2).filter(changes).count();
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    digits >= 3
        || (digits > 0 && changes >= 2 && word.len() >= 5 && 3 * changes >= word.len())
        || (changes >= 4 && 3 * changes >= 2 * word.len())
}

/// The longest stretch of a generated name that a person wrote: `Price_root` of `Price_root__x7Yz2`.
pub(super) fn stem(name: &str) -> Option<&str> {
    let (mut best, mut start, mut end) = ("", 0, 0);
    for word in name.split_inclusive(['-', '_', '$']) {
        end += word.len();
        if is_hash(word) || word.contains(|c: char| c.is_ascii_digit()) {
            start = end;
        } else if end - start > best.len() {
            best = &name[start..end];
        }
    }
    Some(best.trim_matches(['-', '_', '$']))
        .filter(|stem| stem.len() >= 4 && stem.len() < name.len())
}

#[cfg(test)]
mod tests {
    use super::{cost, stem};

    #[test]
    fn a_word_beats_styling_which_beats_a_hash() {
        for word in ["price", "product_main", "lblCaseTitle", "text"] {
            for styling in ["col-md-4", "mt-3", "text-center", "odd"] {
                for hash in ["css-1x2y3z", "post-48213", "dcr-n4qeq9", "kXvBqZ"] {
                    assert!(cost(word) < cost(styling), "{word} {styling}");
                    assert!(cost(styling) < cost(hash), "{styling} {hash}");
                }
            }
        }
    }

    #[test]
    fn a_generated_name_keeps_its_written_part() {
        assert_eq!(stem("Price_root__x7Yz2"), Some("Price_root"));
        assert_eq!(stem("ctl00_rows_lblTitle_12"), Some("rows_lblTitle"));
        assert_eq!(stem("price"), None);
    }
}
