//! A version 2 wrapper that is one pattern for a whole line.

use regex_compose::LineWrapper;
use serde::{Deserialize, Serialize};

use crate::{Error, Extraction};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredLine {
    format: String,
    version: u64,
    line: String,
    /// Without them, each named group is a field.
    #[serde(default)]
    fields: Vec<StoredGroup>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredGroup {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<String>,
}

impl StoredLine {
    pub(crate) fn new(format: &str, version: u64, line: &LineWrapper) -> Self {
        let field = |(name, group): (&str, &str)| StoredGroup {
            name: name.to_owned(),
            group: (group != name).then(|| group.to_owned()),
        };
        Self {
            format: format.to_owned(),
            version,
            line: line.as_str().to_owned(),
            fields: line.fields().map(field).collect(),
        }
    }

    pub(crate) fn to_wrapper(&self) -> Result<LineWrapper, Error> {
        if self.line.contains('\u{8}') {
            return Err(Error::Format(
                r"in JSON, \b is a backspace: write \\b".into(),
            ));
        }
        let line = LineWrapper::new(&self.line)?;
        if self.fields.is_empty() {
            return Ok(line);
        }
        let fields = self.fields.iter();
        Ok(line.with_fields(fields.map(|field| {
            (
                field.name.as_str(),
                field.group.as_deref().unwrap_or(&field.name),
            )
        }))?)
    }
}

/// A record for each line of `text` that fits.
pub(crate) fn extract(wrapper: &LineWrapper, text: &str) -> Extraction {
    let mut all = Extraction {
        fields: wrapper
            .fields()
            .map(|(name, _)| (name.to_owned(), Vec::new()))
            .collect(),
        ..Extraction::default()
    };
    for found in text.lines().filter_map(|line| wrapper.extract(line)) {
        for value in found.values() {
            all.fields[value.field()].1.push(value.text().to_owned());
        }
        all.records.extend(Extraction::from(&found).records);
    }
    all
}
