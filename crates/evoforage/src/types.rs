//! `--type FIELD=TYPE`.

use std::str::FromStr;

use indexmap::IndexMap;
use page_features::Page;
use page_wrapper::{Extraction, Type, Wrapper};

use crate::context::Context;
use crate::error::{Error, Result};
use crate::options::Word;

/// A field's name with its [`Type`], written `price=price` or `filed=date:dmy`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldType {
    /// The field, in any letter case.
    pub field: String,
    /// What its values become.
    pub r#type: Type,
}

impl FromStr for FieldType {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        let (field, name) = word
            .rsplit_once('=')
            .ok_or_else(|| Error::usage("expected FIELD=TYPE, such as filed=date"))?;
        Ok(Self {
            field: field.trim().to_owned(),
            r#type: name.parse().map_err(Error::usage)?,
        })
    }
}

impl Word for FieldType {
    fn parse(word: &str) -> Result<Self, String> {
        word.parse().map_err(|error: Error| error.to_string())
    }
}

impl FieldType {
    pub(crate) fn is_of(&self, field: &str) -> bool {
        self.field.to_lowercase() == field.to_lowercase()
    }
}

/// Fails if a type is given to a field that is not there.
pub fn check(types: &[FieldType], fields: &[String]) -> Result<()> {
    match types
        .iter()
        .find(|each| !fields.iter().any(|field| each.is_of(field)))
    {
        Some(each) => Err(Error::option(
            "type",
            format!(
                "--type: there is no field `{}`; the fields are {}",
                each.field,
                fields.join(", ")
            ),
        )),
        None => Ok(()),
    }
}

/// Gives fields their types, each settled by the field's `values`, which are text.
pub fn apply(
    mut wrapper: Wrapper,
    types: &[FieldType],
    values: &IndexMap<String, Vec<String>>,
) -> Result<Wrapper> {
    for field in wrapper.fields().to_vec() {
        if let Some(each) = types.iter().rfind(|each| each.is_of(field.name())) {
            let values = values
                .get(field.name())
                .into_iter()
                .flatten()
                .map(String::as_str);
            wrapper = wrapper.with_field(field.typed(each.r#type.settled_by(values)))?;
        }
    }
    Ok(wrapper)
}

/// Adds each field's values on a page.
pub fn add_values(
    values: &mut IndexMap<String, Vec<String>>,
    wrapper: &Wrapper,
    page: &Page,
) -> Result<()> {
    for (field, more) in wrapper.extract(page)?.fields() {
        values
            .entry(field.to_owned())
            .or_default()
            .extend_from_slice(more);
    }
    Ok(())
}

/// For each field, how many values did not fit its type, and the first of them.
#[derive(Debug, Default)]
pub struct Unconverted(IndexMap<String, (usize, String)>);

impl Unconverted {
    /// `values` are as the wrapper gives them without its types, so a link may be unresolved.
    pub fn of(wrapper: &Wrapper, values: &IndexMap<String, Vec<String>>) -> Self {
        let mut unconverted = Self::default();
        for field in wrapper.fields() {
            let Some(kind) = field.conversion().filter(|kind| kind.name() != "url") else {
                continue;
            };
            let unfit = values
                .get(field.name())
                .into_iter()
                .flatten()
                .filter(|text| kind.convert(text).is_none());
            unfit.for_each(|text| unconverted.count(field.name(), text));
        }
        unconverted
    }

    pub fn add(&mut self, found: &Extraction) {
        found
            .unconverted()
            .for_each(|(field, text)| self.count(field, text));
    }

    fn count(&mut self, field: &str, text: &str) {
        self.0
            .entry(field.to_owned())
            .or_insert_with(|| (0, text.to_owned()))
            .0 += 1;
    }

    pub fn warn(&self, wrapper: &Wrapper, context: &Context) {
        for (name, (count, first)) in &self.0 {
            let field = wrapper.fields().iter().find(|field| field.name() == name);
            let kind = field
                .and_then(|field| field.conversion())
                .map_or("", |kind| kind.name());
            let is_read_as = |way: &&str| {
                format!("{kind}:{way}")
                    .parse::<Type>()
                    .is_ok_and(|kind| page_wrapper::Conversion::convert(&kind, first).is_some())
            };
            let ways: Vec<String> = ["dmy", "mdy", "point", "comma"]
                .into_iter()
                .filter(is_read_as)
                .map(|way| format!("{kind}:{way}"))
                .collect();
            let reason = match ways.len() {
                0 | 1 => format!("is no {kind}"),
                _ => format!(
                    "can be read two ways; say which with the type {}",
                    ways.join(" or ")
                ),
            };
            context.warn(format_args!(
                "{count} of the values of {name} stay text: {first:?} {reason}"
            ));
        }
    }
}
