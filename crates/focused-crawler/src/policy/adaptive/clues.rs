//! What a link's address and text have in common with other links'.

use serde::{Deserialize, Serialize};
use url::Url;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::beliefs::Clue;

/// What servers and authors call the page that stands for its folder.
const INDEX_NAMES: [&str; 6] = ["index", "home", "homepage", "welcome", "default", "main"];

/// Keeps the hashes of different kinds of clue apart.
#[derive(Debug, Clone, Copy)]
pub(super) enum Kind {
    List,
    Parent,
    Pattern,
    NameShape,
    TextShape,
    Word,
}

/// A clue being put together. The hash is the same in every run, and so is the crawl's order.
#[derive(Debug, Clone, Copy)]
pub(super) struct Key(u64);

impl Key {
    pub fn new(kind: Kind) -> Self {
        Self(kind as u64)
    }

    pub fn text(self, text: &str) -> Self {
        Self(xxh3_64_with_seed(text.as_bytes(), self.0))
    }

    pub fn number(self, number: u32) -> Self {
        Self(xxh3_64_with_seed(&number.to_le_bytes(), self.0))
    }

    pub fn clue(self) -> Clue {
        Clue::from_hash(self.0)
    }

    /// Adds the runs of capitals, small letters, digits and signs: `CS101` and `EE42` are alike.
    fn shape(self, text: &str) -> Self {
        let class = |sign: char| match sign {
            _ if sign.is_uppercase() => 'A',
            _ if sign.is_alphabetic() => 'a',
            _ if sign.is_numeric() => '0',
            _ => sign,
        };
        let mut previous = '\0';
        let runs = text
            .chars()
            .map(class)
            .filter(|&class| std::mem::replace(&mut previous, class) != class);
        runs.take(6)
            .fold(self, |key, class| key.number(class.into()))
    }
}

/// The clues that a URL gives by itself.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct AddressClues {
    /// The path with its last one, two and three segments left open: `/a/b/*`, `/a/*/*`, `/*/*/*`.
    pub patterns: [Clue; 3],
    pub name_shape: Clue,
    pub words: [Clue; 2],
}

impl AddressClues {
    pub fn of(url: &Url) -> Self {
        let mut segments: Vec<&str> = url
            .path()
            .split('/')
            .filter(|segment| !segment.is_empty())
            .collect();
        let stem = |file| str::split(file, '.').next().unwrap_or_default();
        let stands_for_folder = match segments[..] {
            [.., file]
                if INDEX_NAMES
                    .iter()
                    .any(|name| name.eq_ignore_ascii_case(stem(file))) =>
            {
                true
            }
            [.., folder, file] => folder
                .trim_start_matches('~')
                .eq_ignore_ascii_case(stem(file)),
            _ => false,
        };
        if stands_for_folder {
            segments.pop();
        }
        let is_leaf = segments.last().is_some_and(|name| name.contains('.'));
        segments.extend(url.query());
        let name = segments.last().copied().unwrap_or_default();

        let mut patterns = [Clue::NONE; 3];
        let mut prefix = Key::new(Kind::Pattern).text(url.host_str().unwrap_or_default());
        for (index, segment) in segments.iter().enumerate() {
            let open = segments.len() - index;
            if let Some(pattern) = patterns.get_mut(open - 1) {
                let form = u32::from(is_leaf) + 2 * u32::from(segment.starts_with('~'));
                *pattern = prefix.number(open as u32).number(form).clue();
            }
            prefix = prefix.text(segment);
        }
        Self {
            patterns,
            name_shape: Key::new(Kind::NameShape).shape(name).clue(),
            words: first_words(if url.query().is_some() {
                name
            } else {
                stem(name)
            }),
        }
    }
}

/// The clues in a link's text.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct TextClues {
    pub shape: Clue,
    pub words: [Clue; 2],
}

impl TextClues {
    pub fn of(text: &str) -> Self {
        Self {
            shape: Key::new(Kind::TextShape).shape(text).clue(),
            words: first_words(text),
        }
    }
}

fn first_words(text: &str) -> [Clue; 2] {
    let mut words = text
        .split(|sign: char| !sign.is_alphabetic())
        .filter(|word| word.len() > 1);
    [(); 2].map(|()| {
        words.next().map_or(Clue::NONE, |word| {
            Key::new(Kind::Word).text(&word.to_lowercase()).clue()
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patterns(path: &str) -> [Clue; 3] {
        AddressClues::of(&format!("http://a.test{path}").parse().unwrap()).patterns
    }

    #[test]
    fn a_folders_front_page_has_one_pattern_however_it_is_named() {
        for path in [
            "/people/bo",
            "/people/cy/index.html",
            "/people/~di/../di/di.html",
            "/people/ed/Home.htm",
        ] {
            assert_eq!(patterns(path), patterns("/people/al/"), "{path}");
        }
        assert_ne!(
            patterns("/people/al/cv.html")[0],
            patterns("/people/al/")[0]
        );
    }

    #[test]
    fn cousins_share_the_wider_patterns_only() {
        let (one, other) = (
            patterns("/people/al/cv.html"),
            patterns("/people/bo/pets.html"),
        );
        assert_ne!(one[0], other[0]);
        assert_eq!(one[1..], other[1..]);
    }

    #[test]
    fn a_query_is_the_last_segment() {
        assert_eq!(patterns("/item.php?id=1"), patterns("/item.php?id=2"));
        assert_ne!(patterns("/item.php?id=1")[0], patterns("/cart.php?id=1")[0]);
    }
}
