//! What a program can add to wrappers: other ways to find a value, and to convert it.

use std::fmt::{self, Debug};
use std::sync::Arc;

use selector_evolve::Element;

use crate::Value;

/// A way of your own to find values in a record.
///
/// ```
/// use page_wrapper::selector_evolve::Element;
/// use page_wrapper::{Locator, Plugins, Wrapper};
///
/// #[derive(Debug)]
/// struct Stars;
///
/// impl Locator for Stars {
///     fn name(&self) -> &str {
///         "stars"
///     }
///
///     fn locate(&self, record: Element<'_>) -> Vec<String> {
///         let lit = record.descendants().filter(|icon| icon.classes().any(|class| class == "lit"));
///         vec![lit.count().to_string()]
///     }
/// }
///
/// let json = r#"{"format": "evoforage-wrapper", "version": 2, "fields": [{"name": "rating", "locator": "stars"}]}"#;
/// let wrapper = Wrapper::from_json_with(json, &Plugins::new().locator(Stars))?;
/// let found = wrapper.extract("<i class=lit></i><i class=lit></i><i></i>")?;
/// assert_eq!(found.records()[0].text("rating"), Some("2"));
/// # Ok::<(), page_wrapper::Error>(())
/// ```
pub trait Locator: Debug + Send + Sync {
    /// What a wrapper's file calls it, under the key `locator`.
    fn name(&self) -> &str;

    /// The values in a record, the best first.
    fn locate(&self, record: Element<'_>) -> Vec<String>;
}

/// A change of your own to each of a field's values.
///
/// ```
/// use page_wrapper::{Conversion, Field, Place, Value, Wrapper};
///
/// #[derive(Debug)]
/// struct Numeral;
///
/// impl Conversion for Numeral {
///     fn name(&self) -> &str {
///         "numeral"
///     }
///
///     fn convert(&self, text: &str) -> Option<Value> {
///         let index = ["Zero", "One", "Two", "Three"].iter().position(|word| *word == text)?;
///         Some(Value::Number(index.to_string()))
///     }
/// }
///
/// let wrapper = Wrapper::new([Field::new("rating", Place::select("p::attr(class)")?).convert(Numeral)])?;
/// let found = wrapper.extract("<p class=Three>")?;
/// assert_eq!(serde_json::to_string(found.records())?, r#"[{"rating":3}]"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Conversion: Debug + Send + Sync {
    /// What a wrapper's file calls it, under the key `type`.
    fn name(&self) -> &str;

    /// The converted value. With `None` it stays text, and counts as
    /// [unconverted](crate::Extraction::unconverted).
    fn convert(&self, text: &str) -> Option<Value>;

    /// What the value is counted in, such as a price's currency. It goes in a column of its own.
    fn unit(&self, _text: &str) -> Option<String> {
        None
    }

    /// The end of that column's name, which starts with the field's name and `_`.
    fn unit_column(&self) -> Option<&str> {
        None
    }
}

/// The locators and conversions that a wrapper's file may name; see [`Locator`].
#[derive(Clone, Default)]
pub struct Plugins {
    pub(crate) locators: Vec<Arc<dyn Locator>>,
    pub(crate) conversions: Vec<Arc<dyn Conversion>>,
}

impl Plugins {
    /// None but the built-in [types](crate::Type).
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a locator.
    #[must_use]
    pub fn locator(mut self, locator: impl Locator + 'static) -> Self {
        self.locators.push(Arc::new(locator));
        self
    }

    /// Adds a conversion.
    #[must_use]
    pub fn conversion(mut self, conversion: impl Conversion + 'static) -> Self {
        self.conversions.push(Arc::new(conversion));
        self
    }
}

impl Debug for Plugins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(&self.locators)
            .entries(&self.conversions)
            .finish()
    }
}
