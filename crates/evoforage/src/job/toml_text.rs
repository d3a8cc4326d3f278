//! Splits a job file's text into sections of keys, each with its line.

use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::{Error, Result};
use crate::files;
use crate::options::Given;

pub const SECTIONS: [&str; 7] = [
    "scrape", "learn", "collect", "train", "crawl", "evaluate", "export",
];
/// Above the first section, these hold for every section that has them.
const SHARED_KEYS: [&str; 2] = ["seed", "threads"];

#[derive(Debug)]
pub struct Sections {
    pub shared: Vec<Entry>,
    sections: Vec<Section>,
}

#[derive(Debug)]
pub struct Section {
    pub name: String,
    pub line: usize,
    pub entries: Vec<Entry>,
}

#[derive(Debug, Clone)]
pub struct Entry {
    /// In lower case, with hyphens.
    pub key: String,
    pub line: usize,
    pub value: Given,
}

impl Sections {
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let source = Source { path, text };
        let table = DeTable::parse(text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            source.error(offset, error.message())
        })?;
        let mut job = Self {
            shared: Vec::new(),
            sections: Vec::new(),
        };
        for (name, offset, value) in source.keys(table.get_ref())? {
            match value.get_ref() {
                DeValue::Table(table) if SECTIONS.contains(&name.as_str()) => {
                    job.sections.push(source.section(name, offset, table)?);
                }
                _ if SHARED_KEYS.contains(&name.as_str()) => {
                    job.shared.push(source.entry(name, offset, value)?);
                }
                DeValue::Table(_) => {
                    let hint = suggest(&name, SECTIONS)
                        .unwrap_or_else(|| format!("; the sections are {}", SECTIONS.join(", ")));
                    return Err(source.error(offset, format!("unknown section [{name}]{hint}")));
                }
                _ if SECTIONS.contains(&name.as_str()) => {
                    return Err(
                        source.error(offset, format!("write this as one section, [{name}]"))
                    );
                }
                _ => {
                    return Err(source.error(
                        offset,
                        format!(
                            "unknown key `{name}`; only {} stand above the first section",
                            SHARED_KEYS.join(" and ")
                        ),
                    ));
                }
            }
        }
        Ok(job)
    }

    pub fn section(&self, name: &str) -> Option<&Section> {
        self.sections.iter().find(|section| section.name == name)
    }
}

/// The end of a message that offers the nearest known word, if one is near.
pub fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let scored = known
        .into_iter()
        .map(|known| (strsim::jaro(word, known), known));
    let (likeness, nearest) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (likeness > 0.8).then(|| format!("; did you mean `{nearest}`?"))
}

struct Source<'a> {
    path: &'a Path,
    text: &'a str,
}

type Keyed<'t, 'a> = (String, usize, &'t Spanned<DeValue<'a>>);

impl Source<'_> {
    fn error(&self, offset: usize, problem: impl std::fmt::Display) -> Error {
        let line = files::line_at(self.text, offset);
        Error::usage(problem).at(self.path, line)
    }

    /// A table's keys in the file's order, in their one spelling, with their offsets.
    fn keys<'t, 'a>(&self, table: &'t DeTable<'a>) -> Result<Vec<Keyed<'t, 'a>>> {
        let mut keys: Vec<Keyed<'t, 'a>> = table
            .iter()
            .map(|(key, value)| {
                let name = key.get_ref().to_lowercase().replace('_', "-");
                (name, key.span().start, value)
            })
            .collect();
        keys.sort_by_key(|(_, offset, _)| *offset);
        let mut seen = std::collections::HashSet::new();
        if let Some((name, offset, _)) = keys.iter().find(|(name, ..)| !seen.insert(name)) {
            return Err(self.error(*offset, format!("`{name}` is given twice")));
        }
        Ok(keys)
    }

    fn section(&self, name: String, offset: usize, table: &DeTable<'_>) -> Result<Section> {
        let keys = self.keys(table)?.into_iter();
        Ok(Section {
            name,
            line: files::line_at(self.text, offset),
            entries: keys
                .map(|(key, offset, value)| self.entry(key, offset, value))
                .collect::<Result<_>>()?,
        })
    }

    fn entry(&self, key: String, offset: usize, value: &Spanned<DeValue<'_>>) -> Result<Entry> {
        let word = |value: &Spanned<DeValue<'_>>| match value.get_ref() {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
                .map(|number| number.to_string())
                .map_err(|error| self.error(value.span().start, format!("`{key}`: {error}"))),
            DeValue::Float(number) => Ok(number.as_str().to_owned()),
            _ => Err(self.error(
                value.span().start,
                format!("`{key}`: expected a number, or text in quotes"),
            )),
        };
        let value = match value.get_ref() {
            DeValue::Boolean(is_on) => Given::Switch(*is_on),
            DeValue::Array(items) if items.len() == 1 => Given::One(word(&items[0])?),
            DeValue::Array(items) => Given::Many(items.iter().map(word).collect::<Result<_>>()?),
            DeValue::Table(table) => {
                let between = if key == "header" { ": " } else { "=" };
                let mut pairs: Vec<_> = table.iter().collect();
                pairs.sort_by_key(|(name, _)| name.span().start);
                let pairs = pairs.into_iter().map(|(name, value)| {
                    Ok(format!("{}{between}{}", name.get_ref(), word(value)?))
                });
                Given::Many(pairs.collect::<Result<_>>()?)
            }
            _ => Given::One(word(value)?),
        };
        Ok(Entry {
            key,
            line: files::line_at(self.text, offset),
            value,
        })
    }
}
