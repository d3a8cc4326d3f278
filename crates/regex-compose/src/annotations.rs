//! Texts with labelled spans, however they were given.

use std::collections::HashMap;

use regex_evolve::{Example, Span};

use crate::{Error, FieldNames, fold};

/// The label of spans that were given without one.
pub(crate) const DEFAULT_LABEL: &str = "value";
/// Each label keeps its own copy of the texts, and gets a search of its own.
const MAX_LABELS: usize = 100;

/// Texts in which every wanted value is marked and labelled. Each text knows the line that it
/// came from, for messages.
///
/// A text that lacks a label is a negative example of that label.
///
/// ```
/// use regex_compose::Annotations;
///
/// // A mark is a start, an end and a label. Offsets count characters.
/// let marked = Annotations::from_doccano(r#"{"text": "Room 12", "label": [[5, 7, "room"]]}"#)?;
/// let (label, examples) = marked.labels().next().unwrap();
/// assert_eq!((label, examples[0].values().next()), ("room", Some("12")));
/// # Ok::<(), regex_compose::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Annotations {
    lines: Vec<usize>,
    labels: Vec<(String, Vec<Example>)>,
    pub(crate) warning: Option<String>,
    pub(crate) notes: Vec<String>,
}

/// One text, and what is marked in it by label.
pub(crate) struct Marked<T> {
    pub line: usize,
    pub text: String,
    pub marks: Vec<(String, T)>,
}

impl Annotations {
    /// Examples of one label. Their lines are their places in the list, from 1.
    ///
    /// # Errors
    ///
    /// If nothing is marked, or two examples contradict each other.
    pub fn new(label: &str, examples: impl IntoIterator<Item = Example>) -> Result<Self, Error> {
        let examples: Vec<Example> = examples.into_iter().collect();
        Self::checked(
            (1..=examples.len()).collect(),
            vec![(label.to_owned(), examples)],
        )
    }

    /// Reads the rows of a table, each `(line, [text, value, label])`.
    ///
    /// Every occurrence of the value in the text is marked. Rows with one text are merged, an
    /// empty value says that the text has none, and an empty label stands for `value`. A value
    /// that is not there letter for letter may differ in its spaces, case, accents and quotes.
    ///
    /// # Errors
    ///
    /// [`Error::Line`] if a value is not in its text, overlaps another, or contradicts an empty
    /// one; and if there is no value at all.
    pub fn from_values(
        rows: impl IntoIterator<Item = (usize, [String; 3])>,
    ) -> Result<Self, Error> {
        let mut texts: Vec<Marked<String>> = Vec::new();
        let mut by_text = HashMap::new();
        let mut first_rows = HashMap::new();
        let mut names = FieldNames::default();
        for (line, [text, value, label]) in rows {
            let label = if label.is_empty() {
                DEFAULT_LABEL.to_owned()
            } else {
                names.resolve(&label)
            };
            let index = *by_text.entry(text).or_insert_with_key(|text: &String| {
                texts.push(Marked {
                    line,
                    text: text.clone(),
                    marks: Vec::new(),
                });
                texts.len() - 1
            });
            let first = first_rows.entry((index, label.clone()));
            let &mut (other_line, was_empty) = first.or_insert((line, value.is_empty()));
            if was_empty != value.is_empty() {
                return Err(Error::at(line, Error::Contradiction { label, other_line }));
            }
            if !value.is_empty() {
                let spellings = spellings(&texts[index].text, &value)
                    .map_err(|error| Error::at(line, error))?;
                let marks = spellings.into_iter().map(|value| (label.clone(), value));
                texts[index].marks.extend(marks);
            }
        }
        let mut annotations =
            Self::of_marks(&texts, |text, values| Example::from_values(text, values))?;
        annotations.notes = names.notes().to_vec();
        Ok(annotations)
    }

    /// Whole strings to match and to reject, each with its line. The label is `value`.
    ///
    /// # Errors
    ///
    /// If there is nothing to match, or a string is empty. A string in both lists gives
    /// [`Error::Line`] with its line in `reject`, around an [`Error::Contradiction`].
    pub fn from_lists(
        accept: impl IntoIterator<Item = (usize, String)>,
        reject: impl IntoIterator<Item = (usize, String)>,
    ) -> Result<Self, Error> {
        let (mut lines, mut examples) = (Vec::new(), Vec::new());
        for (line, text) in accept {
            lines.push(line);
            examples.push(Example::matching(text).map_err(|error| Error::at(line, error))?);
        }
        for (line, text) in reject {
            lines.push(line);
            examples.push(Example::rejecting(text));
        }
        Self::checked(lines, vec![(DEFAULT_LABEL.to_owned(), examples)])
    }

    pub(crate) fn of_marks<T>(
        texts: &[Marked<T>],
        example: impl Fn(&str, Vec<&T>) -> Result<Example, regex_evolve::Error>,
    ) -> Result<Self, Error> {
        let mut names: Vec<&String> = Vec::new();
        for text in texts {
            for (label, _) in &text.marks {
                if !names.contains(&label) {
                    names.push(label);
                }
                if names.len() > MAX_LABELS {
                    let message = format!("there are more than {MAX_LABELS} labels");
                    return Err(Error::at(text.line, Error::Format(message)));
                }
            }
        }
        let examples_of = |name: &String| {
            let examples = texts.iter().map(|text| {
                let marks = text.marks.iter().filter(|(label, _)| label == name);
                example(&text.text, marks.map(|(_, mark)| mark).collect())
                    .map_err(|error| Error::at(text.line, error))
            });
            Ok((name.clone(), examples.collect::<Result<_, Error>>()?))
        };
        let labels = names
            .into_iter()
            .map(examples_of)
            .collect::<Result<_, Error>>()?;
        Self::checked(texts.iter().map(|text| text.line).collect(), labels)
    }

    fn checked(lines: Vec<usize>, labels: Vec<(String, Vec<Example>)>) -> Result<Self, Error> {
        let no_spans = || match (lines.first(), lines.last()) {
            (Some(&first), Some(&last)) if first < last => {
                let message = format!("no span is marked here or on any line up to line {last}");
                Error::at(first, Error::Format(message))
            }
            (Some(&only), _) => Error::at(only, regex_evolve::Error::NoSpans),
            _ => Error::Format("there are no examples".into()),
        };
        if labels.is_empty() {
            return Err(no_spans());
        }
        for (label, examples) in &labels {
            Example::check_all(examples).map_err(|error| match error {
                regex_evolve::Error::NoSpans => no_spans(),
                regex_evolve::Error::Contradiction { first, second, .. } => {
                    let (label, other_line) = (label.clone(), lines[first]);
                    Error::at(lines[second], Error::Contradiction { label, other_line })
                }
                other => other.into(),
            })?;
        }
        Ok(Self {
            lines,
            labels,
            warning: None,
            notes: Vec::new(),
        })
    }

    /// Why the examples may have been read otherwise than they were meant, to be shown to the user.
    pub fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    /// A sentence for the user on each label that was [taken as another](FieldNames).
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Each label, in order of first use, with every text as an example of it.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = (&str, &[Example])> {
        self.labels
            .iter()
            .map(|(label, examples)| (label.as_str(), examples.as_slice()))
    }

    /// The line of each text.
    pub fn lines(&self) -> &[usize] {
        &self.lines
    }

    /// Each text with the distinct spans of all labels, in order. They may overlap.
    pub fn documents(&self) -> impl ExactSizeIterator<Item = (&str, Vec<Span>)> {
        (0..self.lines.len()).map(|index| {
            let examples = self.labels.iter().map(|(_, examples)| &examples[index]);
            let mut spans: Vec<Span> = examples.flat_map(Example::spans).cloned().collect();
            spans.sort_by_key(|span| (span.start, span.end));
            spans.dedup();
            (self.labels[0].1[index].text(), spans)
        })
    }
}

/// How `text` spells a value that was copied from it.
pub(crate) fn spellings(text: &str, value: &str) -> Result<Vec<String>, Error> {
    if text.contains(value) {
        return Ok(vec![value.to_owned()]);
    }
    let spans = fold::find(text, &fold::fold(value)).into_iter();
    let mut spellings: Vec<String> = spans.map(|span| text[span].to_owned()).collect();
    spellings.sort_unstable();
    spellings.dedup();
    if !spellings.is_empty() {
        return Ok(spellings);
    }
    match fold::nearest(text, value) {
        Some(nearest) => Err(Error::NotInText {
            value: value.chars().take(200).collect(),
            nearest: nearest.to_owned(),
        }),
        // That crate's own error, which only it can make.
        None => Ok(Example::from_values(text, [value]).map(|_| Vec::new())?),
    }
}
