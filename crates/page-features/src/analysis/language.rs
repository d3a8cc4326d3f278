//! The languages that have a stemmer.

use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use foldhash::HashSet;
use rust_stemmers::{Algorithm, Stemmer};
use serde::{Deserialize, Serialize};

use crate::Error;

macro_rules! languages {
    ($($variant:ident $name:literal $code:literal,)*) => {
        /// The language whose stemmer (Snowball) and stop words (NLTK) an
        /// [`Analyzer`](crate::Analyzer) applies. It parses from an English name or an ISO 639-1
        /// code, in any letter case.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        #[non_exhaustive]
        pub enum Language {
            /// English.
            #[default]
            English,
            $(#[doc = concat!(stringify!($variant), ".")] $variant,)*
            /// No stemming and no stop words: for any other language, or a mix.
            None,
        }

        const TABLE: &[(Language, &str, &str, Option<Algorithm>)] = &[
            (Language::English, "english", "en", Some(Algorithm::English)),
            $((Language::$variant, $name, $code, Some(Algorithm::$variant)),)*
            (Language::None, "none", "none", None),
        ];
    };
}

languages! {
    Arabic "arabic" "ar",
    Danish "danish" "da",
    Dutch "dutch" "nl",
    Finnish "finnish" "fi",
    French "french" "fr",
    German "german" "de",
    Greek "greek" "el",
    Hungarian "hungarian" "hu",
    Italian "italian" "it",
    Norwegian "norwegian" "no",
    Portuguese "portuguese" "pt",
    Romanian "romanian" "ro",
    Russian "russian" "ru",
    Spanish "spanish" "es",
    Swedish "swedish" "sv",
    Tamil "tamil" "ta",
    Turkish "turkish" "tr",
}

impl Language {
    pub(crate) fn names() -> String {
        TABLE.iter().map(|row| row.1).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn stemmer(self) -> Option<Stemmer> {
        TABLE[self as usize].3.map(Stemmer::create)
    }

    pub(super) fn is_stop_word(self, word: &str) -> bool {
        static LISTS: [OnceLock<HashSet<&str>>; TABLE.len()] =
            [const { OnceLock::new() }; TABLE.len()];
        let read = || {
            let words = stop_words::lookup(TABLE[self as usize].2).unwrap_or_default();
            words.iter().copied().collect()
        };
        LISTS[self as usize].get_or_init(read).contains(word)
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(TABLE[*self as usize].1)
    }
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let wanted = text.trim().to_lowercase();
        let row = TABLE.iter().find(|row| row.1 == wanted || row.2 == wanted);
        row.map(|row| row.0)
            .ok_or_else(|| Error::UnknownLanguage(text.to_owned()))
    }
}
