//! The JSON that pages hold in scripts and attributes.

mod path;

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

pub(crate) use path::{Path, Step};

use crate::reading::collapse;

/// The scripts that a JSON path reads unless it is given others.
pub(crate) const LINKED_DATA: &str = r#"script[type*="ld+json"]"#;

/// JSON whose keys keep the page's order, which decides what a path finds first.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Json {
    /// A string, a number or a truth value; `null` is an empty one.
    Text(String),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    /// The objects and arrays that stand at the start of a script, or after a `=` or `(` in it.
    pub(crate) fn all_in(script: &str) -> Vec<Self> {
        // Sites write line breaks into their strings, which JSON forbids.
        let script = script.replace(|c: char| c < ' ', " ");
        let (mut found, mut from) = (Vec::new(), 0);
        while let Some(start) = script[from..].find(['{', '[']).map(|offset| from + offset) {
            let before = script[from..start].trim_end();
            let is_value = before.ends_with(['=', '(']) || (from == 0 && before.is_empty());
            from = start + 1;
            let mut values = serde_json::Deserializer::from_str(&script[start..]).into_iter();
            if is_value && let Some(Ok(json)) = values.next() {
                found.push(json);
                from = start + values.byte_offset();
            }
        }
        found
    }

    pub(crate) fn children(&self) -> impl DoubleEndedIterator<Item = &Self> {
        let (items, members) = match self {
            Self::Array(items) => (&items[..], &[][..]),
            Self::Object(members) => (&[][..], &members[..]),
            Self::Text(_) => (&[][..], &[][..]),
        };
        items.iter().chain(members.iter().map(|(_, value)| value))
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        let Self::Object(members) = self else {
            return None;
        };
        members
            .iter()
            .rfind(|(own, _)| own == key)
            .map(|(_, value)| value)
    }

    /// An array's items, or else the value itself: JSON-LD writes a list of one either way.
    pub(crate) fn items(&self) -> &[Self] {
        match self {
            Self::Array(items) => items,
            other => std::slice::from_ref(other),
        }
    }

    /// A string as a reader would see it.
    pub(crate) fn text(&self) -> Option<String> {
        let Self::Text(text) = self else {
            return None;
        };
        Some(collapse(&htmlize::unescape_attribute(text))).filter(|text| !text.is_empty())
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

macro_rules! as_text {
    ($($visit:ident $type:ty),*) => {$(
        fn $visit<E>(self, value: $type) -> Result<Json, E> {
            Ok(Json::Text(value.to_string()))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    as_text!(visit_bool bool, visit_i64 i64, visit_u64 u64, visit_f64 f64, visit_str &str);

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Text(String::new()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Json, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.collect::<Result<_, _>>().map(Json::Array)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Json, A::Error> {
        let members = std::iter::from_fn(|| members.next_entry().transpose());
        members.collect::<Result<_, _>>().map(Json::Object)
    }
}
