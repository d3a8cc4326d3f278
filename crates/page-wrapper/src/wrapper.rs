//! A wrapper of either version.

use regex_compose::{Document, LineWrapper};
use selector_evolve::Selector;
use serde::de::DeserializeOwned;

use crate::container::Container;
use crate::template::Template;
use crate::{Error, Extent, Extraction, Field, Html, Value};

/// Turns a site's pages into records.
///
/// A [`Learner`](crate::Learner) makes one from copied rows, [`load`](Self::load) reads one of
/// either version from its file, and you can build one from selectors of your own:
///
/// ```
/// use page_wrapper::{Extent, Field, Place, Wrapper};
///
/// let wrapper = Wrapper::new([
///     Field::new("term", Place::select("dt")?),
///     Field::new("meanings", Place::select("dd")?).list(),
/// ])?
/// .record("dt", Extent::Siblings)?;
///
/// let found = wrapper.extract("<dl><dt>bark<dd>of a tree<dd>of a dog<dt>moss<dd>a plant</dl>")?;
/// assert_eq!(found.records().len(), 2);
/// assert_eq!(found.records()[0].get("meanings").unwrap().to_string(), "of a tree | of a dog");
/// # Ok::<(), page_wrapper::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Wrapper(pub(crate) Kind);

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    /// Version 1.
    Regexes(regex_compose::Wrapper),
    /// Version 2.
    Template(Template),
    /// Version 2, for logs.
    Line(LineWrapper),
}

impl Wrapper {
    /// A wrapper of these fields, in this order, which gives a page one record at most.
    ///
    /// # Errors
    ///
    /// [`Error::Format`] if there is no field, a name is blank, or two columns have the same name.
    pub fn new(fields: impl IntoIterator<Item = Field>) -> Result<Self, Error> {
        Self::checked(Template {
            fields: fields.into_iter().collect(),
            ..Template::default()
        })
    }

    pub(crate) fn checked(template: Template) -> Result<Self, Error> {
        let columns = template.columns();
        let mut seen = foldhash::HashSet::default();
        let fault = if columns.is_empty() {
            "a wrapper needs at least one field".into()
        } else if columns.iter().any(|name| name.trim().is_empty()) {
            "a field has no name".into()
        } else if let Some(name) = columns.iter().find(|name| !seen.insert(*name)) {
            format!("two fields are named `{name}`")
        } else {
            return Ok(Self(Kind::Template(template)));
        };
        Err(Error::Format(fault))
    }

    /// Changes a version 2 wrapper.
    pub(crate) fn edit(
        self,
        change: impl FnOnce(&mut Template) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let Kind::Template(mut template) = self.0 else {
            return Err(Error::Format(
                "this wrapper has regexes alone; learn one from records".into(),
            ));
        };
        change(&mut template)?;
        Self::checked(template)
    }

    /// Makes a record of each match of `css`. The fields' selectors then look inside each record.
    ///
    /// # Errors
    ///
    /// [`Error::Selector`] if it does not parse, and [`Error::Format`] for a version 1 wrapper.
    pub fn record(self, css: &str, extent: Extent) -> Result<Self, Error> {
        self.edit(|template| {
            template.container = Some(Container {
                selector: Selector::parse(css)?,
                extent,
            });
            Ok(())
        })
    }

    /// Adds a landmark. A page gives records only if it has more than half of the landmarks; where
    /// a page is one record, a landmark counts only if it matches once.
    ///
    /// # Errors
    ///
    /// As for [`record`](Self::record).
    pub fn landmark(self, css: &str) -> Result<Self, Error> {
        self.edit(|template| {
            template.landmarks.push(Selector::parse(css)?);
            Ok(())
        })
    }

    /// Takes the landmarks away, so that any page may give records.
    #[must_use]
    pub fn without_landmarks(mut self) -> Self {
        if let Kind::Template(template) = &mut self.0 {
            template.landmarks.clear();
        }
        self
    }

    /// Drops the records in which `css` matches, such as advertisements.
    ///
    /// # Errors
    ///
    /// As for [`record`](Self::record).
    pub fn unless(self, css: &str) -> Result<Self, Error> {
        self.edit(|template| {
            template.unless.push(Selector::parse(css)?);
            Ok(())
        })
    }

    /// Puts a field in the place of the one with its name, or else at the end.
    ///
    /// # Errors
    ///
    /// [`Error::Format`] for a version 1 wrapper, or a blank name.
    pub fn with_field(self, field: Field) -> Result<Self, Error> {
        self.edit(|template| {
            match template
                .fields
                .iter_mut()
                .find(|old| old.name == field.name)
            {
                Some(old) => *old = field,
                None => template.fields.push(field),
            }
            Ok(())
        })
    }

    /// The names of its records' values, in order.
    pub fn columns(&self) -> Vec<String> {
        match &self.0 {
            Kind::Regexes(regexes) => regexes
                .fields()
                .iter()
                .map(|field| field.name().to_owned())
                .collect(),
            Kind::Template(template) => template.columns(),
            Kind::Line(line) => line.fields().map(|(name, _)| name.to_owned()).collect(),
        }
    }

    /// Its fields. Those of a version 1 wrapper are in [`as_regexes`](Self::as_regexes) instead.
    pub fn fields(&self) -> &[Field] {
        self.template().map_or(&[], |template| &template.fields)
    }

    /// What makes a record, unless a page is one.
    pub fn container(&self) -> Option<(&Selector, Extent)> {
        let container = self.template()?.container.as_ref()?;
        Some((&container.selector, container.extent))
    }

    /// Its [landmarks](Self::landmark).
    pub fn landmarks(&self) -> &[Selector] {
        self.template().map_or(&[], |template| &template.landmarks)
    }

    /// What a record [must not hold](Self::unless).
    pub fn exclusions(&self) -> &[Selector] {
        self.template().map_or(&[], |template| &template.unless)
    }

    /// The regexes, if it is a version 1 wrapper. They also read plain text and logs.
    pub fn as_regexes(&self) -> Option<&regex_compose::Wrapper> {
        match &self.0 {
            Kind::Regexes(regexes) => Some(regexes),
            _ => None,
        }
    }

    /// The pattern, if it is one for a whole line. It reads logs, and a page's visible text line by line.
    pub fn as_line(&self) -> Option<&LineWrapper> {
        match &self.0 {
            Kind::Line(line) => Some(line),
            _ => None,
        }
    }

    pub(crate) fn template(&self) -> Option<&Template> {
        match &self.0 {
            Kind::Template(template) => Some(template),
            _ => None,
        }
    }

    /// Finds a page's records. A page of another kind gives none.
    ///
    /// # Errors
    ///
    /// [`Error::Page`] if the page is too large.
    pub fn extract<'a>(&self, html: impl Into<Html<'a>>) -> Result<Extraction, Error> {
        let html = html.into();
        match &self.0 {
            Kind::Regexes(regexes) => {
                Ok((&regexes.extract(&Document::from_page(&*html.page()?))).into())
            }
            Kind::Template(template) => template.extract(html),
            Kind::Line(line) => Ok(crate::line::extract(line, html.page()?.text())),
        }
    }

    /// A page's records, each [read into](crate::Record::deserialize) a type of yours. A list with no
    /// item is an empty `Vec`.
    ///
    /// # Errors
    ///
    /// As for [`extract`](Self::extract), and [`Error::Deserialize`] if a record does not fit.
    pub fn records<'a, T: DeserializeOwned>(
        &self,
        html: impl Into<Html<'a>>,
    ) -> Result<Vec<T>, Error> {
        let typed = self
            .extract(html)?
            .into_records()
            .into_iter()
            .map(|mut record| {
                for field in self.fields().iter().filter(|field| field.is_list) {
                    if record.get(&field.name).is_none() {
                        record.0.push((field.name.clone(), Value::List(Vec::new())));
                    }
                }
                record.deserialize()
            });
        typed.collect()
    }
}

impl From<regex_compose::Wrapper> for Wrapper {
    fn from(regexes: regex_compose::Wrapper) -> Self {
        Self(Kind::Regexes(regexes))
    }
}

impl From<LineWrapper> for Wrapper {
    fn from(line: LineWrapper) -> Self {
        Self(Kind::Line(line))
    }
}

/// Wrappers are equal if their files would be.
impl PartialEq for Wrapper {
    fn eq(&self, other: &Self) -> bool {
        self.to_json() == other.to_json()
    }
}
