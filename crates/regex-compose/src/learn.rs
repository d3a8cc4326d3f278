//! Learns a wrapper: one search per field.

use std::{fmt, sync::LazyLock};

use regex::Regex;
use regex_evolve::{Example, Learner, Pattern};

use crate::{Annotations, Error, Evaluation, Field, Matcher, View, Wrapper};

type Search<'a> = Box<dyn FnMut(&str, &[Example]) -> Result<Pattern, regex_evolve::Error> + 'a>;

/// Learns a [`Wrapper`], with a field for each label.
///
/// It is not `Send`, since its search need not be. To learn on another thread, make it there: the
/// examples and the wrapper can be sent.
///
/// ```
/// use regex_compose::{Annotations, WrapperLearner};
///
/// let marked = Annotations::from_doccano(r#"{"text": "Room 12", "label": [[5, 7, "room"]]}"#)?;
/// let learning = std::thread::spawn(move || WrapperLearner::new().learn(&marked));
/// assert_eq!(learning.join().unwrap()?.fields()[0].name(), "room");
/// # Ok::<(), regex_compose::Error>(())
/// ```
pub struct WrapperLearner<'a> {
    pub(crate) search: Search<'a>,
    pub(crate) view: Option<View>,
}

impl<'a> WrapperLearner<'a> {
    /// A learner that searches with the default [`Learner`].
    pub fn new() -> Self {
        Self {
            search: Box::new(|_, examples| Ok(Learner::new().learn(examples)?.pattern().clone())),
            view: None,
        }
    }

    /// Replaces the search, which gets a field's name and its examples. This is the place for a
    /// seed, a budget, progress reports or another method. It may run several times for a field.
    ///
    /// ```
    /// use regex_compose::{WrapperLearner, regex_evolve::Learner};
    ///
    /// let learner = WrapperLearner::new().search(|_field, examples| {
    ///     Ok(Learner::new().seed(7).learn(examples)?.pattern().clone())
    /// });
    /// ```
    #[must_use]
    pub fn search(
        mut self,
        search: impl FnMut(&str, &[Example]) -> Result<Pattern, regex_evolve::Error> + 'a,
    ) -> Self {
        self.search = Box::new(search);
        self
    }

    /// Makes every field read this view. By default each field takes the one that suits it.
    #[must_use]
    pub fn view(mut self, view: impl Into<Option<View>>) -> Self {
        self.view = view.into();
        self
    }

    /// Learns from marked texts. A field reads HTML source if its examples are HTML.
    ///
    /// # Errors
    ///
    /// Those of the search, and [`Error::Fields`] for a blank label.
    pub fn learn(&mut self, annotations: &Annotations) -> Result<Wrapper, Error> {
        let mut fields = Vec::new();
        for (label, examples) in annotations.labels() {
            let pattern = (self.search)(label, examples)?;
            let runs = examples.iter().zip(annotations.lines());
            let training = Evaluation::of_training(
                runs.map(|(example, &line)| (&pattern, example, Some(line))),
            );
            let view = self.view.unwrap_or_else(|| view_of(examples));
            let mut field = Field::new(label, Matcher::from_pattern(pattern, view));
            field.training = Some(training);
            fields.push(field);
        }
        Wrapper::new(fields)
    }
}

/// HTML if a quarter of the marked texts hold a closing tag or an attribute, as prose hardly does.
fn view_of(examples: &[Example]) -> View {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)</[a-z][a-z0-9]*>|<[a-z]+\s+[a-z-]+\s*=|<(?:br|p|li|td)\s*/?>")
            .expect("a valid regex")
    });
    let marked = || {
        examples
            .iter()
            .filter(|example| !example.spans().is_empty())
    };
    let tagged = marked()
        .filter(|example| TAG.is_match(example.text()))
        .count();
    if 4 * tagged >= marked().count() {
        View::Html
    } else {
        View::Text
    }
}

impl Default for WrapperLearner<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for WrapperLearner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WrapperLearner")
            .field("view", &self.view)
            .finish_non_exhaustive()
    }
}
