//! Where a field's values stand in a record.

use std::fmt;
use std::sync::Arc;

use regex_compose::{Matcher, View};
use selector_evolve::{Element, Part, Selector};

use crate::json::{Json, LINKED_DATA, Path};
use crate::reading::{Pick, Reading};
use crate::{Error, Locator};

/// Where a field's values stand: a selector or a JSON path, and perhaps a regex that trims them.
///
/// ```
/// use page_wrapper::{Field, Place, Wrapper};
///
/// let wrapper = Wrapper::new([
///     Field::new("stock", Place::select(".stock")?.trim(r"\((\d+) left\)")?),
///     Field::new("town", Place::select("address")?.lines().nth(-1)),
/// ])?;
/// let found = wrapper.extract("<p class=stock>In stock (4 left)<address>1 Mill Lane<br>Ashby")?;
/// assert_eq!(found.records()[0].text("stock"), Some("4"));
/// assert_eq!(found.records()[0].text("town"), Some("Ashby"));
/// # Ok::<(), page_wrapper::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Place {
    pub(crate) source: Source,
    pub(crate) reading: Reading,
    pub(crate) trim: Option<Matcher>,
    pub(crate) is_above: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    /// The selector asks for whole elements; its part is in the reading.
    Select(Selector),
    Json(Selector, Path),
    /// A regex alone, over all the text.
    Regex(regex_compose::Field),
    Locator(Arc<dyn Locator>),
}

impl Place {
    pub(crate) fn of(source: Source) -> Self {
        Self {
            source,
            reading: Reading::default(),
            trim: None,
            is_above: false,
        }
    }

    /// The text of the elements that a [`Selector`] matches, or what its `::text` or `::attr()` asks for.
    ///
    /// # Errors
    ///
    /// [`Error::Selector`] if it does not parse.
    pub fn select(css: &str) -> Result<Self, Error> {
        let selector = Selector::parse(css)?;
        let reading = Reading::of(selector.part().clone());
        Ok(Self {
            reading,
            ..Self::of(Source::Select(selector.with_part(Part::Element)))
        })
    }

    /// The strings and numbers at a path in the page's JSON-LD, such as `$..recipeIngredient[*]`.
    ///
    /// # Errors
    ///
    /// [`Error::JsonPath`] if it does not parse.
    pub fn json(path: &str) -> Result<Self, Error> {
        Self::json_in(LINKED_DATA, path)
    }

    /// The same, in the JSON of the scripts or attributes that `css` selects.
    ///
    /// # Errors
    ///
    /// [`Error::Selector`] or [`Error::JsonPath`].
    pub fn json_in(css: &str, path: &str) -> Result<Self, Error> {
        let selector = Selector::parse(css)?;
        let reading = Reading::of(selector.part().clone());
        let source = Source::Json(selector.with_part(Part::Element), Path::parse(path)?);
        Ok(Self {
            reading,
            ..Self::of(source)
        })
    }

    /// What a regex finds in all the visible text. It suits pages that share no template.
    ///
    /// # Errors
    ///
    /// [`Error::Regex`] if it does not parse.
    pub fn regex(regex: &str) -> Result<Self, Error> {
        let field = regex_compose::Field::new("value", Matcher::new(regex, View::Text)?);
        Ok(Self::of(Source::Regex(field)))
    }

    /// What a locator of your own finds.
    pub fn locator(locator: impl Locator + 'static) -> Self {
        Self::of(Source::Locator(Arc::new(locator)))
    }

    /// Keeps only what a regex captures, or matches if it has no group. A text that it does not
    /// match gives no value.
    ///
    /// # Errors
    ///
    /// [`Error::Regex`] if it does not parse.
    pub fn trim(self, regex: &str) -> Result<Self, Error> {
        Ok(Self {
            trim: Some(Matcher::new(regex, View::Text)?),
            ..self
        })
    }

    /// Reads each line of an element by itself.
    #[must_use]
    pub fn lines(mut self) -> Self {
        self.reading.by_lines = true;
        self
    }

    /// Takes one of each element's lines or text nodes: 1 is the first, and -1 the last.
    #[must_use]
    pub fn nth(mut self, n: i32) -> Self {
        self.reading.pick = Pick::Nth(n);
        self
    }

    /// Joins each element's text nodes with spaces.
    #[must_use]
    pub fn joined(mut self) -> Self {
        self.reading.pick = Pick::Joined;
        self
    }

    /// Takes the last match before the record, as a day stands above its events.
    #[must_use]
    pub fn above(self) -> Self {
        Self {
            is_above: true,
            ..self
        }
    }

    /// Whether it stands [above](Self::above) the record.
    pub fn is_above(&self) -> bool {
        self.is_above
    }

    /// Its selector, with `::text` or `::attr()`, unless it is a regex alone or a locator.
    pub fn selector(&self) -> Option<Selector> {
        self.elements()
            .map(|selector| selector.clone().with_part(self.reading.part.clone()))
    }

    /// What it reads from one element, as if its selector had matched that.
    pub fn values_of(&self, element: Element<'_>) -> Vec<String> {
        self.read(element, true)
    }

    /// The regex that finds or trims its values, if it has one.
    pub fn pattern(&self) -> Option<&regex_compose::regex_evolve::Pattern> {
        match &self.source {
            Source::Regex(field) => Some(field.matcher().pattern()),
            _ => self.trim.as_ref().map(Matcher::pattern),
        }
    }

    pub(crate) fn elements(&self) -> Option<&Selector> {
        match &self.source {
            Source::Select(selector) | Source::Json(selector, _) => Some(selector),
            _ => None,
        }
    }

    /// The values of one selected element, or for a place with no selector, of a whole record.
    pub(crate) fn read(&self, element: Element<'_>, is_list: bool) -> Vec<String> {
        let pieces = match &self.source {
            Source::Select(_) => self.reading.pieces(element),
            Source::Json(_, path) => json_in(element, &self.reading.part)
                .iter()
                .flat_map(|json| path.texts(json))
                .collect(),
            Source::Regex(field) => trimmed(
                vec![crate::reading::lines(element)],
                Some(field.matcher()),
                is_list,
            ),
            Source::Locator(locator) => locator.locate(element),
        };
        trimmed(pieces, self.trim.as_ref(), is_list)
    }
}

pub(crate) fn json_in(element: Element<'_>, part: &Part) -> Vec<Json> {
    Json::all_in(match part {
        Part::Attribute(name) => element.attribute(name).unwrap_or_default(),
        _ => element.text(),
    })
}

/// A list takes every match in a piece, and another field the first.
pub(crate) fn trimmed(
    mut pieces: Vec<String>,
    trim: Option<&Matcher>,
    is_list: bool,
) -> Vec<String> {
    let Some(trim) = trim else {
        pieces.retain(|piece| !piece.is_empty());
        return pieces;
    };
    let mut values = Vec::new();
    for piece in &pieces {
        let matches = trim
            .pattern()
            .values(piece)
            .map(str::trim)
            .filter(|value| !value.is_empty());
        values.extend(
            matches
                .take(if is_list { usize::MAX } else { 1 })
                .map(str::to_owned),
        );
    }
    values
}

/// One line for a person, such as `td:nth-child(2) (line 1)`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let selector = self
            .selector()
            .map(|selector| selector.to_string())
            .unwrap_or_default();
        match &self.source {
            Source::Select(_) => f.write_str(&selector)?,
            Source::Json(_, path) if selector == LINKED_DATA => write!(f, "{path}")?,
            Source::Json(_, path) => write!(f, "{path} in {selector}")?,
            Source::Regex(field) => write!(f, "regex {}", field.matcher().as_str())?,
            Source::Locator(locator) => write!(f, "locator {}", locator.name())?,
        }
        match (self.reading.pick, self.reading.by_lines) {
            (Pick::Nth(n), true) => write!(f, " (line {n})")?,
            (Pick::Nth(n), false) => write!(f, " (piece {n})")?,
            (Pick::Joined, _) => f.write_str(" (joined)")?,
            (Pick::Each, true) => f.write_str(" (each line)")?,
            (Pick::Each, false) => {}
        }
        if self.is_above {
            f.write_str(" (above the record)")?;
        }
        self.trim
            .iter()
            .try_for_each(|trim| write!(f, " trimmed by {}", trim.as_str()))
    }
}
