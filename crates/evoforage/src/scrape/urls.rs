//! What the addresses of the examples' pages say about other addresses.

use page_features::Url;

/// The folders of an address, whatever their numbers, and the names in its query.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Pattern {
    folders: Vec<String>,
    keys: Vec<String>,
}

fn without_numbers(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "")
}

fn segments(url: &Url) -> Vec<&str> {
    let segments = url.path_segments().into_iter().flatten();
    segments
        .filter(|segment| !segment.is_empty() && !segment.starts_with("index."))
        .collect()
}

fn first_word(url: &Url) -> Option<&str> {
    segments(url)
        .last()?
        .split(|c: char| !c.is_alphabetic())
        .next()
}

impl Pattern {
    pub fn of(url: &Url) -> Self {
        let folders = segments(url)
            .into_iter()
            .rev()
            .skip(1)
            .rev()
            .map(without_numbers)
            .collect();
        Self {
            folders,
            keys: url.query_pairs().map(|(key, _)| key.into_owned()).collect(),
        }
    }
}

/// How likely a link leads to a page like one of the examples.
pub fn likeness(url: &Url, examples: &[Url]) -> f32 {
    let own = Pattern::of(url);
    let to = |example: &Url| match Pattern::of(example) {
        other if other == own && first_word(url) == first_word(example) => 0.7,
        other if other == own => 0.3,
        other
            if other.folders.len() == own.folders.len()
                && other.folders.first() == own.folders.first() =>
        {
            0.15
        }
        _ => 0.05,
    };
    examples.iter().map(to).fold(0.05, f32::max)
}

/// Whether it is the address of a folder around an example.
pub fn is_above(url: &Url, examples: &[Url]) -> bool {
    examples
        .iter()
        .any(|example| url.query().is_none() && segments(example).starts_with(&segments(url)))
}

/// Whether a link with this text leads to another page of a list.
pub fn turns_page(text: &str, url: &Url) -> bool {
    const WORDS: [&str; 16] = [
        "next",
        "older",
        "more",
        "previous",
        "prev",
        "newer",
        "weiter",
        "nächste",
        "suivant",
        "suivante",
        "siguiente",
        "successiva",
        "próxima",
        "volgende",
        "далее",
        "次へ",
    ];
    const KEYS: [&str; 7] = ["page", "paged", "p", "pg", "offset", "start", "seite"];
    let text = text.trim().to_lowercase();
    let words: Vec<&str> = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let is_number = |word: &str| word.len() < 5 && word.parse::<u16>().is_ok();
    let says_so = match words.as_slice() {
        [] => text.contains(['›', '»', '→', '>']),
        [word] if is_number(word) => true,
        [first, rest @ ..] => rest.len() < 2 && WORDS.contains(first),
    };
    let address: Vec<&str> = url[url::Position::BeforePath..]
        .split(|c: char| !c.is_alphanumeric())
        .collect();
    let is_paged = address
        .windows(2)
        .any(|pair| KEYS.contains(&pair[0]) && is_number(pair[1]))
        || address
            .iter()
            .any(|word| word.strip_prefix("page").is_some_and(is_number));
    is_paged
        || (says_so
            && url
                .query()
                .unwrap_or(url.path())
                .contains(|c: char| c.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(path: &str) -> Url {
        Url::parse("http://shop.example/")
            .unwrap()
            .join(path)
            .unwrap()
    }

    #[test]
    fn pagination_is_told_from_other_links() {
        for (text, path) in [
            ("Next ›", "list-2.html"),
            ("3", "?n=3"),
            ("Plants", "/page/2/"),
            ("»", "a?after=x91"),
            ("", "page7.html"),
        ] {
            assert!(turns_page(text, &url(path)), "{path}");
        }
        for (text, path) in [
            ("Next", "moss.html"),
            ("Moss 2", "moss-2.html"),
            ("More about our 2 shops", "about-2"),
        ] {
            assert!(!turns_page(text, &url(path)), "{path}");
        }
    }

    #[test]
    fn an_address_is_like_an_example_in_its_folders() {
        let examples = [url("/posts/2021/moss/index.html")];
        let weights = [
            "/posts/2024/moss-2/",
            "/posts/2024/fern/",
            "/posts/old/fern",
            "/tags/moss/",
        ]
        .map(|path| likeness(&url(path), &examples));
        assert!(weights.is_sorted_by(|a, b| a > b), "{weights:?}");
        assert!(is_above(&url("/posts/"), &examples) && !is_above(&url("/tags/"), &examples));
    }
}
