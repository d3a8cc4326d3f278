//! The fields whose selectors the user wrote, each as it stands in a wrapper's file.

use std::path::Path;

use indexmap::IndexMap;
use page_wrapper::Wrapper;
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::wrappers;

#[derive(Clone, Default)]
pub struct Edits(IndexMap<String, Value>);

/// A wrapper's fields as its file has them.
pub fn stored_fields(wrapper: &Wrapper) -> Vec<Value> {
    let mut file: Value = serde_json::from_str(&wrapper.to_json()).unwrap_or_default();
    serde_json::from_value(file["fields"].take()).unwrap_or_default()
}

/// The selector or the JSON path of a stored field's first place.
pub fn locator(field: &Value) -> &str {
    field["json"]
        .as_str()
        .or(field["select"].as_str())
        .unwrap_or_default()
}

impl Edits {
    /// Those in a file, if it is there, that are of known fields.
    pub fn read(path: &Path, fields: &IndexMap<String, bool>) -> Result<Self> {
        let wrapper = path.exists().then(|| wrappers::load(path)).transpose()?;
        let stored = wrapper
            .iter()
            .filter(|wrapper| wrapper.as_regexes().is_none())
            .flat_map(stored_fields);
        let named = stored.filter_map(|field| Some((field["name"].as_str()?.to_owned(), field)));
        Ok(Self(
            named
                .filter(|(name, _)| fields.contains_key(name))
                .collect(),
        ))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, field: &str) -> bool {
        self.0.contains_key(field)
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.0.retain(|field, _| keep(field));
    }

    /// Gives a field one place: a selector or a JSON path, a pattern, or both.
    pub fn set(
        &mut self,
        wrapper: Option<&Wrapper>,
        name: &str,
        select: &str,
        pattern: &str,
    ) -> Result<()> {
        let old = wrapper
            .into_iter()
            .flat_map(stored_fields)
            .find(|field| field["name"] == name);
        let mut field = old.unwrap_or_else(|| json!({"name": name}));
        // How the old place was read says nothing about another.
        let is_same_place = locator(&field) == select;
        if let Some(keys) = field.as_object_mut() {
            let is_of_field =
                |key: &str| matches!(key, "name" | "list" | "required" | "resolve" | "above");
            keys.retain(|key, _| {
                is_of_field(key) || (is_same_place && key != "or" && key != "pattern")
            });
        }
        let key = if select.starts_with('$') {
            "json"
        } else {
            "select"
        };
        for (key, text) in [(key, select), ("pattern", pattern)] {
            if !text.is_empty() {
                field[key] = text.into();
            }
        }
        if select.is_empty() && pattern.is_empty() {
            return Err(Error::input(
                "type a selector, or a pattern to find in the text",
            ));
        }
        self.0.insert(name.to_owned(), field);
        self.to_wrapper().map(drop)
    }

    pub fn rename(&mut self, old: &str, new: &str) {
        if let Some(mut field) = self.0.shift_remove(old) {
            field["name"] = new.into();
            self.0.insert(new.to_owned(), field);
        }
    }

    pub fn set_list(&mut self, name: &str, is_list: bool) {
        if let Some(field) = self.0.get_mut(name) {
            field["list"] = is_list.into();
        }
    }

    pub fn to_wrapper(&self) -> Result<Option<Wrapper>> {
        let fields: Vec<&Value> = self.0.values().collect();
        let file = json!({"format": "evoforage-wrapper", "version": 2, "fields": fields});
        Ok((!self.is_empty())
            .then(|| Wrapper::from_json(&file.to_string()))
            .transpose()?)
    }

    /// Puts them in the place of the learned ones.
    pub fn apply(&self, learned: Wrapper) -> Result<Wrapper> {
        let edited = self.to_wrapper()?;
        let mut fields = edited.iter().flat_map(Wrapper::fields).cloned();
        Ok(fields.try_fold(learned, Wrapper::with_field)?)
    }
}
