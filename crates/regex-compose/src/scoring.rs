//! Scores a wrapper against examples.

use std::collections::{HashMap, HashSet};

use regex_evolve::Span;

use crate::fold::fold;
use crate::names::is_same_field;
use crate::{Annotations, CopiedValue, Document, Error, Evaluation, Excerpt, Field, Wrapper};

impl Wrapper {
    /// Scores each field against the label of its name, and returns the names with the results.
    ///
    /// Fields with no such label are left out. A wrapper whose only field has none, such as a
    /// composition, is scored against the spans of all labels.
    ///
    /// # Errors
    ///
    /// [`Error::Fields`] if no field can be scored.
    pub fn evaluate(&self, examples: &Annotations) -> Result<Vec<(&str, Evaluation)>, Error> {
        let mut results = Vec::new();
        for field in self.fields() {
            let documents: Vec<(&str, Vec<Span>)> = match examples
                .labels()
                .find(|(label, _)| is_same_field(label, field.name()))
            {
                Some((_, own)) => own
                    .iter()
                    .map(|each| (each.text(), each.spans().to_vec()))
                    .collect(),
                None if self.fields().len() == 1 => examples.documents().collect(),
                None => continue,
            };
            let mut evaluation = Evaluation::default();
            for ((text, wanted), &line) in documents.into_iter().zip(examples.lines()) {
                let found: Vec<_> = field
                    .matcher()
                    .pattern()
                    .spans(text)
                    .map(|span| (span, ()))
                    .collect();
                let wanted: Vec<_> = wanted.into_iter().map(|span| (span, ())).collect();
                evaluation.compare(&found, &wanted, |verdict, (span, ())| {
                    Excerpt::new(verdict, Some(line), text, span)
                });
            }
            results.push((field.name(), evaluation));
        }
        let labels = examples.labels().map(|(label, _)| label);
        unless_empty(results, labels, self.fields().iter().map(Field::name))
    }

    /// Scores each field by the distinct values that it finds on each page, where `values` lists
    /// all that the page holds. Fields that `values` never names are left out.
    ///
    /// # Errors
    ///
    /// [`Error::Fields`] if no field can be scored.
    pub fn evaluate_on_pages(
        &self,
        pages: &[Document<'_>],
        values: &[CopiedValue],
    ) -> Result<Vec<(&str, Evaluation)>, Error> {
        let mut evaluations = vec![Evaluation::default(); self.fields().len()];
        let mut by_page = vec![Vec::new(); pages.len()];
        for value in values {
            by_page
                .get_mut(value.page)
                .ok_or_else(|| value.not_on_page(None))?
                .push(value);
        }
        for (page, values) in pages.iter().zip(by_page) {
            let extraction = self.extract(page);
            for ((name, found), evaluation) in extraction.fields().zip(&mut evaluations) {
                let wanted = values
                    .iter()
                    .filter(|value| is_same_field(&value.field, name));
                // A copy may differ from the page in its spaces, accents and quotes.
                let by_key: HashMap<_, _> = found.iter().map(|text| (fold(text), *text)).collect();
                let exact: HashSet<&str> = found.iter().copied().collect();
                let wanted = distinct(wanted.map(|value| {
                    let text = value.text.as_str();
                    let alike = by_key.get(&fold(text)).filter(|_| !exact.contains(text));
                    (alike.copied().unwrap_or(text), value.line)
                }));
                let found = distinct(found.into_iter().map(|text| (text, None)));
                evaluation.compare(&found, &wanted, |verdict, (text, line)| {
                    Excerpt::new(verdict, *line, text, &(0..text.len()))
                });
            }
        }
        let names = self.fields().iter().map(|field| field.name());
        let is_named = |name: &str| values.iter().any(|value| is_same_field(&value.field, name));
        let results = names
            .zip(evaluations)
            .filter(|(name, _)| is_named(name))
            .collect();
        let labels = values.iter().map(|value| value.field.as_str());
        unless_empty(results, labels, self.fields().iter().map(Field::name))
    }
}

pub(crate) fn unless_empty<'a, T>(
    results: Vec<T>,
    labels: impl Iterator<Item = &'a str>,
    fields: impl Iterator<Item = &'a str>,
) -> Result<Vec<T>, Error> {
    if !results.is_empty() {
        return Ok(results);
    }
    let labels: Vec<_> = distinct(labels.map(|label| (label, ())))
        .into_iter()
        .map(|(label, ())| label)
        .collect();
    let fields: Vec<_> = fields.collect();
    Err(Error::Fields(format!(
        "none of the labels ({}) names a field of the wrapper ({})",
        labels.join(", "),
        fields.join(", ")
    )))
}

fn distinct<'a, T>(items: impl Iterator<Item = (&'a str, T)>) -> Vec<(&'a str, T)> {
    let mut seen = HashSet::new();
    items.filter(|(text, _)| seen.insert(*text)).collect()
}
