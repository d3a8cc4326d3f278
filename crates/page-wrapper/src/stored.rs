//! The wrapper file: JSON that a person can read and edit.

use std::collections::BTreeMap;
use std::ops::Not;
use std::path::Path;
use std::sync::Arc;

use regex_compose::{Matcher, View};
use selector_evolve::Selector;
use serde::{Deserialize, Serialize};

use crate::container::Container;
use crate::field::Links;
use crate::json::LINKED_DATA;
use crate::line::StoredLine;
use crate::place::Source;
use crate::reading::Pick;
use crate::template::Template;
use crate::wrapper::Kind;
use crate::{Error, Extent, Field, Place, Plugins, Type, Wrapper};

const FORMAT: &str = "evoforage-wrapper";
const VERSION: u64 = 2;

#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u64>,
    line: Option<serde::de::IgnoredAny>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredWrapper {
    format: String,
    version: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    record: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extent: Option<Extent>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    landmarks: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unless: Vec<String>,
    fields: Vec<StoredField>,
}

/// A field with its first place, or under `or`, a further place.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct StoredField {
    #[serde(skip_serializing_if = "String::is_empty")]
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    select: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    json: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    locator: Option<String>,
    #[serde(skip_serializing_if = "Not::not")]
    lines: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    nth: Option<std::num::NonZeroI32>,
    #[serde(skip_serializing_if = "Not::not")]
    join: bool,
    #[serde(skip_serializing_if = "Not::not")]
    above: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<View>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pattern: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    hosts: BTreeMap<String, StoredHost>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    or: Vec<StoredField>,
    #[serde(skip_serializing_if = "Not::not")]
    list: bool,
    #[serde(skip_serializing_if = "Not::not")]
    required: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    resolve: Option<Resolve>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#type: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredHost {
    from: Option<View>,
    pattern: String,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "`resolve` is true, false or an absolute URL")]
enum Resolve {
    Flag(bool),
    At(page_features::Url),
}

fn pretty(stored: &impl Serialize) -> String {
    serde_json::to_string_pretty(stored).expect("all keys are strings") + "\n"
}

fn fault<T>(message: impl Into<String>) -> Result<T, Error> {
    Err(Error::Format(message.into()))
}

fn matcher(pattern: &str, view: View) -> Result<Matcher, Error> {
    if pattern.contains('\u{8}') {
        return fault(r"in JSON, \b is a backspace: write \\b");
    }
    Ok(Matcher::new(pattern, view)?)
}

impl StoredField {
    fn of_place(place: &Place) -> Self {
        let mut stored = Self {
            select: place.selector().map(|selector| selector.to_string()),
            lines: place.reading.by_lines,
            join: place.reading.pick == Pick::Joined,
            above: place.is_above,
            pattern: place.trim.as_ref().map(|trim| trim.as_str().to_owned()),
            ..Self::default()
        };
        if let Pick::Nth(n) = place.reading.pick {
            stored.nth = std::num::NonZeroI32::new(n).or(std::num::NonZeroI32::new(1));
        }
        match &place.source {
            Source::Select(_) => {}
            Source::Json(_, path) => {
                stored.select.take_if(|select| select == LINKED_DATA);
                stored.json = Some(path.to_string());
            }
            Source::Locator(locator) => stored.locator = Some(locator.name().to_owned()),
            Source::Regex(field) => {
                let host = |(host, own): (&str, &Matcher)| {
                    (
                        host.to_owned(),
                        StoredHost {
                            from: Some(own.view()),
                            pattern: own.as_str().to_owned(),
                        },
                    )
                };
                stored = Self {
                    from: Some(field.matcher().view()),
                    pattern: Some(field.matcher().as_str().to_owned()),
                    hosts: field.hosts().map(host).collect(),
                    ..Self::default()
                };
            }
        }
        stored
    }

    fn of_field(field: &Field) -> Self {
        let mut places = field.places.iter().map(Self::of_place);
        let first = places.next().unwrap_or_default();
        Self {
            name: field.name.clone(),
            or: places.collect(),
            list: field.is_list,
            required: field.is_required,
            resolve: match &field.links {
                Links::AsWritten => None,
                Links::Resolved => Some(Resolve::Flag(true)),
                Links::ResolvedAt(url) => Some(Resolve::At(url.clone())),
            },
            r#type: field
                .conversion()
                .map(|conversion| conversion.name().to_owned()),
            ..first
        }
    }

    fn to_place(&self, plugins: &Plugins) -> Result<Place, Error> {
        let is_plain_select = self.select.is_some() && self.json.is_none();
        if (self.lines || self.join || self.nth.is_some()) && !is_plain_select {
            return fault("`lines`, `nth` and `join` go with `select`, and not with `json`");
        }
        if self.above && self.select.is_none() {
            return fault("`above` goes with `select`");
        }
        let mut place = match (&self.select, &self.json, &self.locator, &self.pattern) {
            (Some(css), None, None, _) => Place::select(css)?,
            (css, Some(path), None, _) => {
                Place::json_in(css.as_deref().unwrap_or(LINKED_DATA), path)?
            }
            (None, None, Some(name), _) => match plugins
                .locators
                .iter()
                .find(|locator| locator.name() == name)
            {
                Some(locator) => Place::of(Source::Locator(Arc::clone(locator))),
                None => {
                    return fault(format!(
                        "the locator `{name}` is not built in; the program that wrote this wrapper has it"
                    ));
                }
            },
            (None, None, None, Some(pattern)) => return self.to_regex(pattern),
            (.., Some(_), _) => return fault("`locator` goes with neither `select` nor `json`"),
            (None, None, None, None) => {
                return fault("it needs a `select`, a `json` or a `pattern`");
            }
        };
        if self.from.is_some() || !self.hosts.is_empty() {
            return fault("`from` and `hosts` go with a `pattern` alone");
        }
        place.trim = self
            .pattern
            .as_deref()
            .map(|pattern| matcher(pattern, View::Text))
            .transpose()?;
        place.is_above = self.above;
        place.reading.by_lines = self.lines;
        place.reading.pick = match (self.nth, self.join) {
            (Some(_), true) => return fault("give `nth` or `join`, not both"),
            (Some(n), false) => Pick::Nth(n.get()),
            (None, true) => Pick::Joined,
            (None, false) => Pick::Each,
        };
        Ok(place)
    }

    fn to_regex(&self, pattern: &str) -> Result<Place, Error> {
        let view = self.from.unwrap_or_default();
        let mut field = regex_compose::Field::new("value", matcher(pattern, view)?);
        for (host, own) in &self.hosts {
            field = field.host(host, matcher(&own.pattern, own.from.unwrap_or(view))?);
        }
        Ok(Place::of(Source::Regex(field)))
    }

    fn to_field(&self, plugins: &Plugins) -> Result<Field, Error> {
        let mut field = Field::new(&self.name, self.to_place(plugins)?);
        for other in &self.or {
            let is_place =
                other.name.is_empty() && other.or.is_empty() && !other.list && !other.required;
            if !is_place || other.resolve.is_some() || other.r#type.is_some() {
                return fault(
                    "`name`, `or`, `list`, `required`, `resolve` and `type` go on the field, not under `or`",
                );
            }
            field.places.push(other.to_place(plugins)?);
        }
        (field.is_list, field.is_required) = (self.list, self.required);
        field.links = match &self.resolve {
            None | Some(Resolve::Flag(false)) => Links::AsWritten,
            Some(Resolve::Flag(true)) => Links::Resolved,
            Some(Resolve::At(url)) => Links::ResolvedAt(url.clone()),
        };
        if let Some(name) = &self.r#type {
            match plugins
                .conversions
                .iter()
                .find(|conversion| conversion.name() == name)
            {
                Some(own) => field.conversion = Some(Arc::clone(own)),
                None => field = field.typed(name.parse::<Type>()?),
            }
        }
        Ok(field)
    }
}

impl StoredWrapper {
    fn to_template(&self, plugins: &Plugins) -> Result<Template, Error> {
        let parse = |key: &str, css: &String| {
            Selector::parse(css).map_err(|error| Error::from(error).within(format!("`{key}`")))
        };
        let field = |stored: &StoredField| {
            stored
                .to_field(plugins)
                .map_err(|error| error.within(format!("field `{}`", stored.name)))
        };
        let container = match (&self.record, self.extent) {
            (Some(css), extent) => Some(Container {
                selector: parse("record", css)?,
                extent: extent.unwrap_or_default(),
            }),
            (None, Some(_)) => return fault("`extent` goes with `record`"),
            (None, None) => None,
        };
        Ok(Template {
            container,
            landmarks: self
                .landmarks
                .iter()
                .map(|css| parse("landmarks", css))
                .collect::<Result<_, _>>()?,
            unless: self
                .unless
                .iter()
                .map(|css| parse("unless", css))
                .collect::<Result<_, _>>()?,
            fields: self.fields.iter().map(field).collect::<Result<_, _>>()?,
        })
    }
}

impl Wrapper {
    /// Reads a wrapper of either version from its JSON.
    ///
    /// # Errors
    ///
    /// [`Error::Format`] for broken JSON, an unknown key or a newer version, [`Error::In`] for a bad
    /// selector, path or regex, and [`Error::Regex`] for a fault in a version 1 wrapper.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        Self::from_json_with(json, &Plugins::new())
    }

    /// Reads a wrapper that may name locators and conversions of your own.
    ///
    /// # Errors
    ///
    /// As for [`from_json`](Self::from_json).
    pub fn from_json_with(json: &str, plugins: &Plugins) -> Result<Self, Error> {
        let json = json.trim_start_matches('\u{feff}');
        let header = serde_json::from_str::<Header>(json).ok();
        let is_line = header.as_ref().is_some_and(|header| header.line.is_some());
        match header
            .filter(|header| header.format.as_deref() == Some(FORMAT))
            .and_then(|header| header.version)
        {
            Some(VERSION) if is_line => {
                let stored: StoredLine =
                    serde_json::from_str(json).or_else(|error| fault(error.to_string()))?;
                Ok(stored.to_wrapper()?.into())
            }
            Some(VERSION) => {
                let stored: StoredWrapper =
                    serde_json::from_str(json).or_else(|error| fault(error.to_string()))?;
                Self::checked(stored.to_template(plugins)?)
            }
            Some(version) if version > VERSION => fault(format!(
                "this wrapper has format version {version}, from a newer release; this one reads versions 1 and {VERSION}"
            )),
            // That reader also explains what is no wrapper at all.
            _ => Ok(regex_compose::Wrapper::from_json(json)?.into()),
        }
    }

    /// The wrapper as indented JSON, in its own version.
    pub fn to_json(&self) -> String {
        let template = match &self.0 {
            Kind::Regexes(regexes) => return regexes.to_json(),
            Kind::Line(line) => return pretty(&StoredLine::new(FORMAT, VERSION, line)),
            Kind::Template(template) => template,
        };
        let container = template.container.as_ref();
        let stored = StoredWrapper {
            format: FORMAT.to_owned(),
            version: VERSION,
            record: container.map(|container| container.selector.to_string()),
            extent: container
                .map(|container| container.extent)
                .filter(|extent| *extent != Extent::Element),
            landmarks: template.landmarks.iter().map(Selector::to_string).collect(),
            unless: template.unless.iter().map(Selector::to_string).collect(),
            fields: template.fields.iter().map(StoredField::of_field).collect(),
        };
        pretty(&stored)
    }

    /// Reads a wrapper's file.
    ///
    /// # Errors
    ///
    /// [`Error::File`], or [`Error::In`] around an error of [`from_json`](Self::from_json).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let json = std::fs::read_to_string(path).map_err(|cause| Error::File {
            path: path.to_owned(),
            cause,
        })?;
        Self::from_json(&json).map_err(|error| error.within(path.display().to_string()))
    }

    /// Writes a wrapper's file atomically: a failure leaves any earlier file as it was.
    ///
    /// # Errors
    ///
    /// [`Error::File`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        ga_core::save_atomically(path, self.to_json()).map_err(|cause| Error::File {
            path: path.to_owned(),
            cause,
        })
    }
}
