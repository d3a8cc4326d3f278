//! One pattern for a whole line, with a named group for each field.

mod gaps;
mod layout;
mod learn;
mod stream;
mod table;
mod text;
mod values;

use std::collections::HashSet;

use regex_evolve::{LinePattern, Span};

pub use learn::LineLearner;
pub use stream::{Line, LineReader};

use crate::names::is_same_field;
use crate::{Annotations, Error, Evaluation, Excerpt, Extraction, Record, Value, View};

/// Turns each line of a log into one record.
///
/// A [`LineLearner`] makes one from marked lines, and you can write one:
///
/// ```
/// use regex_compose::LineWrapper;
///
/// let wrapper = LineWrapper::new(r"^(?P<program>\w+)(?:\[(?P<pid>\d+)\])?: (?P<message>.*)")?;
/// let found = wrapper.extract("kernel: ready").unwrap();
/// assert!(found.records()[0].iter().eq([("program", "kernel"), ("message", "ready")]));
/// assert_eq!(wrapper.extract("-- restart --"), None);
/// # Ok::<(), regex_compose::Error>(())
/// ```
///
/// Its file is a version 2 wrapper, which the crate `page-wrapper` saves and opens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineWrapper {
    pattern: LinePattern,
    /// Kept so that a user's own regex is saved as it was written.
    written: String,
    /// Each field's name, and the index of its group.
    fields: Vec<(String, usize)>,
}

impl LineWrapper {
    /// Parses a regex, as [`LinePattern::parse`] does. Each named group is a field.
    ///
    /// # Errors
    ///
    /// [`Error::Evolve`] if it is not a valid pattern.
    pub fn new(regex: &str) -> Result<Self, Error> {
        let pattern = LinePattern::parse(regex)?;
        Ok(Self {
            fields: pattern.names().iter().cloned().zip(0..).collect(),
            written: regex.to_owned(),
            pattern,
        })
    }

    /// Chooses the fields and their order, each as `(name, group)`. Unlike a group, a field may
    /// have any name, such as `client address`.
    ///
    /// # Errors
    ///
    /// [`Error::Fields`] if there is none, a name is blank or given twice, or a group does not exist.
    pub fn with_fields<'a>(
        mut self,
        fields: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, Error> {
        let mut seen = HashSet::new();
        let field = |(name, group): (&'a str, &str)| {
            let index = self.pattern.names().iter().position(|own| own == group);
            match index {
                _ if name.trim().is_empty() => Err("a field has no name".to_owned()),
                _ if !seen.insert(name) => Err(format!("two fields are named `{name}`")),
                None => Err(format!("the line's pattern has no group `{group}`")),
                Some(index) => Ok((name.to_owned(), index)),
            }
        };
        let fields: Result<Vec<_>, _> = fields.into_iter().map(field).collect();
        self.fields = fields.map_err(Error::Fields)?;
        if self.fields.is_empty() {
            return Err(Error::Fields("a wrapper needs at least one field".into()));
        }
        Ok(self)
    }

    /// The compiled pattern, which prints itself in each regex dialect.
    pub fn pattern(&self) -> &LinePattern {
        &self.pattern
    }

    /// The pattern as the wrapper's file spells it.
    pub fn as_str(&self) -> &str {
        &self.written
    }

    /// Each field's name and its group's, in the order in which a record lists their values.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        let groups = self.pattern.names();
        (self.fields.iter()).map(|(name, group)| (name.as_str(), groups[*group].as_str()))
    }

    /// The one record of a line, unless the line does not fit or gives no value. A line break at
    /// its end is no part of it.
    pub fn extract(&self, line: &str) -> Option<Extraction> {
        let value = |(field, span): (usize, Option<Span>)| {
            let span = span?;
            Some(Value {
                field,
                view: View::Text,
                text: line[span.clone()].to_owned(),
                span,
            })
        };
        let values: Vec<Value> = self
            .spans(line)?
            .into_iter()
            .enumerate()
            .filter_map(value)
            .collect();
        let names: Vec<String> = self.fields.iter().map(|(name, _)| name.clone()).collect();
        let named = |value: &Value| (names[value.field].clone(), value.text.clone());
        let records = vec![Record(values.iter().map(named).collect())];
        (!values.is_empty()).then_some(Extraction {
            names,
            values,
            records,
        })
    }

    fn spans(&self, line: &str) -> Option<Vec<Option<Span>>> {
        let groups = self.pattern.spans(text::without_break(line))?;
        Some(
            self.fields
                .iter()
                .map(|(_, group)| groups[*group].clone())
                .collect(),
        )
    }

    /// Scores each field against the label of its name. Fields with no such label are left out.
    ///
    /// # Errors
    ///
    /// [`Error::Fields`] if no field can be scored.
    pub fn evaluate(&self, examples: &Annotations) -> Result<Vec<(&str, Evaluation)>, Error> {
        let found: Vec<_> = examples
            .documents()
            .map(|(text, _)| self.spans(text))
            .collect();
        let score = |(field, (name, _)): (usize, (_, _))| {
            let (_, marked) = examples
                .labels()
                .find(|(label, _)| is_same_field(label, name))?;
            let mut evaluation = Evaluation::default();
            for ((example, spans), &line) in marked.iter().zip(&found).zip(examples.lines()) {
                let own = spans.iter().filter_map(|spans| spans[field].clone());
                let own: Vec<_> = own.map(|span| (span, ())).collect();
                let wanted: Vec<_> = example
                    .spans()
                    .iter()
                    .map(|span| (span.clone(), ()))
                    .collect();
                evaluation.compare(&own, &wanted, |verdict, (span, ())| {
                    Excerpt::new(verdict, Some(line), example.text(), span)
                });
            }
            Some((name, evaluation))
        };
        crate::scoring::unless_empty(
            self.fields().enumerate().filter_map(score).collect(),
            examples.labels().map(|(label, _)| label),
            self.fields().map(|(name, _)| name),
        )
    }
}
