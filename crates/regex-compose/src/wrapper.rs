//! Named fields, applied together.

use std::collections::HashSet;

use crate::{Document, Error, Extraction, Field, Record, Value, View, document::decode, records};

/// Named fields that extract records from documents.
///
/// ```
/// use regex_compose::{Document, Field, Matcher, View, Wrapper};
///
/// let wrapper = Wrapper::new([
///     Field::new("name", Matcher::new(r"^[A-Z]\w+", View::Text)?),
///     Field::new("phone", Matcher::new(r"tel\. ([0-9-]+)", View::Text)?),
/// ])?;
/// let found = wrapper.extract(&Document::from_text("Ada tel. 555-0101\nBo\nCy tel. 555-0103"));
/// let phones: Vec<_> = found.records().iter().map(|record| record.get("phone")).collect();
/// assert_eq!(phones, [Some("555-0101"), None, Some("555-0103")]);
/// # Ok::<(), regex_compose::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wrapper {
    fields: Vec<Field>,
}

impl Wrapper {
    /// A wrapper of these fields, in this order.
    ///
    /// # Errors
    ///
    /// [`Error::Fields`] if there is none, a name is blank, or two have the same name.
    pub fn new(fields: impl IntoIterator<Item = Field>) -> Result<Self, Error> {
        let fields: Vec<Field> = fields.into_iter().collect();
        if fields.is_empty() {
            return Err(Error::Fields("a wrapper needs at least one field".into()));
        }
        let mut names = HashSet::new();
        for name in fields.iter().map(Field::name) {
            if name.trim().is_empty() {
                return Err(Error::Fields("a field has no name".into()));
            }
            if !names.insert(name) {
                return Err(Error::Fields(format!("two fields are named `{name}`")));
            }
        }
        Ok(Self { fields })
    }

    /// The fields, in the order in which a record lists their values.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// Finds every field's values, and groups them into records.
    ///
    /// A page about one thing gives one record, with each field's first value. On a list, the
    /// document's blocks and the order of the values give a record per item; a missing value leaves a
    /// gap, and strays such as an address in the footer join no record.
    pub fn extract(&self, document: &Document<'_>) -> Extraction {
        self.extraction(document, self.values(document))
    }

    pub(crate) fn extraction(&self, document: &Document<'_>, values: Vec<Value>) -> Extraction {
        let names: Vec<String> = self
            .fields
            .iter()
            .map(|field| field.name().to_owned())
            .collect();
        let named = |value: &Value| (names[value.field].clone(), value.text.clone());
        let records = records::group(document, &values, names.len())
            .into_iter()
            .map(|members| Record(members.into_iter().map(named).collect()))
            .collect();
        Extraction {
            names,
            values,
            records,
        }
    }

    pub(crate) fn values(&self, document: &Document<'_>) -> Vec<Value> {
        let mut values = Vec::new();
        for (index, field) in self.fields.iter().enumerate() {
            let matcher = field.matcher_for(document.host);
            let (view, content) = document.read(matcher.view());
            for span in matcher.pattern().spans(content) {
                let text = match view {
                    View::Text => content[span.clone()].to_owned(),
                    View::Html => decode(&content[span.clone()]),
                };
                if !text.is_empty() {
                    values.push(Value {
                        field: index,
                        view,
                        span,
                        text,
                    });
                }
            }
        }
        values
    }
}
