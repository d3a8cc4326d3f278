//! A column of the table.

use std::fmt;
use std::sync::Arc;

use page_features::Url;

use crate::{Conversion, Place};

/// A named column, and the places that fill it.
///
/// ```
/// use page_wrapper::{Field, Place, Wrapper};
///
/// let price = Field::new("price", Place::select(".sale")?).or(Place::select(".price")?);
/// assert_eq!(price.to_string(), ".sale, or else .price");
///
/// let found = Wrapper::new([price])?.extract("<p class=price>£8.00")?;
/// assert_eq!(found.records()[0].text("price"), Some("£8.00"));
/// # Ok::<(), page_wrapper::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Field {
    pub(crate) name: String,
    pub(crate) places: Vec<Place>,
    pub(crate) is_list: bool,
    pub(crate) is_required: bool,
    pub(crate) links: Links,
    pub(crate) conversion: Option<Arc<dyn Conversion>>,
}

/// Whether values are made absolute URLs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Links {
    #[default]
    AsWritten,
    Resolved,
    /// Resolved, and against this where the page is a saved file that does not know its address.
    ResolvedAt(Url),
}

impl Links {
    pub(crate) fn apply(&self, text: String, base: Option<&Url>) -> String {
        let base = match self {
            Self::AsWritten => return text,
            Self::ResolvedAt(site) if !base.is_some_and(is_on_the_web) => Some(site),
            _ => base,
        };
        Url::options()
            .base_url(base)
            .parse(&text)
            .map_or(text, String::from)
    }
}

pub(crate) fn is_on_the_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

impl Field {
    /// A field that takes the first value at `place`.
    pub fn new(name: impl Into<String>, place: Place) -> Self {
        Self {
            name: name.into(),
            places: vec![place],
            is_list: false,
            is_required: false,
            links: Links::AsWritten,
            conversion: None,
        }
    }

    /// Adds a place, which is tried where the earlier ones give nothing. A list gathers from all its
    /// places in the page's order, without the values that an earlier place gave.
    #[must_use]
    pub fn or(mut self, place: Place) -> Self {
        self.places.push(place);
        self
    }

    /// Takes every value, as a list.
    #[must_use]
    pub fn list(self) -> Self {
        Self {
            is_list: true,
            ..self
        }
    }

    /// Drops a record that has no value for this field, such as a table's heading row.
    #[must_use]
    pub fn required(self) -> Self {
        Self {
            is_required: true,
            ..self
        }
    }

    /// Resolves the values as links, against the page's URL or `<base>`.
    #[must_use]
    pub fn resolved(mut self) -> Self {
        if self.links == Links::AsWritten {
            self.links = Links::Resolved;
        }
        self
    }

    /// Converts each value, with a [`Type`](crate::Type) or a conversion of your own.
    #[must_use]
    pub fn convert(self, conversion: impl Conversion + 'static) -> Self {
        Self {
            conversion: Some(Arc::new(conversion)),
            ..self
        }
    }

    /// Leaves the values as text again.
    #[must_use]
    pub fn unconverted(self) -> Self {
        Self {
            conversion: None,
            ..self
        }
    }

    /// The name under which its value stands in a record.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its places, in the order in which they are tried.
    pub fn places(&self) -> &[Place] {
        &self.places
    }

    /// Whether it gives a list.
    pub fn is_list(&self) -> bool {
        self.is_list
    }

    /// Its conversion, if it has one.
    pub fn conversion(&self) -> Option<&dyn Conversion> {
        self.conversion.as_deref()
    }

    /// The name of the column for its values' units, such as `price_currency`.
    pub(crate) fn unit_column(&self) -> Option<String> {
        Some(format!(
            "{}_{}",
            self.name,
            self.conversion()?.unit_column()?
        ))
    }
}

/// Its places on one line, for a person.
impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places: Vec<String> = self.places.iter().map(Place::to_string).collect();
        f.write_str(&places.join(if self.is_list { ", and " } else { ", or else " }))?;
        let remarks = [
            self.is_list.then_some("list"),
            (self.links != Links::AsWritten).then_some("resolved"),
            self.is_required.then_some("required"),
            self.conversion().map(Conversion::name),
        ];
        remarks
            .into_iter()
            .flatten()
            .try_for_each(|remark| write!(f, " ({remark})"))
    }
}
