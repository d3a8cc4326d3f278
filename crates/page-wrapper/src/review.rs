//! What a wrapper makes of some pages, as a person should see it before trusting it.

use std::fmt;

use foldhash::{HashMap, HashSet};

use crate::learn::Doubt;
use crate::shape::Shapes;
use crate::{Error, Example, Html, Origin, Record, Value, Wrapper};

/// A row is worth a look from this much doubt.
const NOTABLE: f64 = 0.25;

/// A wrapper's rows, the copied rows that it gets wrong, and signs that it is wrong elsewhere.
///
/// It claims no precision, since nobody has said what the other rows should be.
///
/// ```
/// use page_wrapper::{Example, Extent, Field, Place, Review, Wrapper};
///
/// let page = "<ul><li><b>Moss</b> <i>£8.00</i><li><b>Fern</b> <i>£6.50</i><li><b>Ivy</b> <i>ask us</i></ul>";
/// let fields = [Field::new("name", Place::select("b")?), Field::new("price", Place::select("i")?)];
/// let wrapper = Wrapper::new(fields)?.record("li", Extent::Element)?;
///
/// let review = Review::new(&wrapper, [page], &[Example::new(0).with("name", "Moss").with("price", "£8.00")])?;
/// assert!(review.mistakes().is_empty());
/// let row = review.to_check().next().unwrap();
/// assert_eq!((row.record().text("name"), row.doubtful_field()), (Some("Ivy"), Some("price")));
/// # Ok::<(), page_wrapper::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Review {
    columns: Vec<String>,
    rows: Vec<Row>,
    mistakes: Vec<Mistake>,
    warnings: Vec<Warning>,
    empty_pages: Vec<usize>,
}

/// A record that the wrapper gave.
#[derive(Clone, Debug)]
pub struct Row {
    page: usize,
    record: Record,
    origin: Option<Origin>,
    example: Option<usize>,
    doubt: (f64, Option<String>),
}

impl Row {
    /// The index of its page.
    pub fn page(&self) -> usize {
        self.page
    }

    /// Its values.
    pub fn record(&self) -> &Record {
        &self.record
    }

    /// Where it stands on its page, unless the wrapper has regexes alone.
    pub fn origin(&self) -> Option<&Origin> {
        self.origin.as_ref()
    }

    /// The index of the example that it answers, rightly or not.
    pub fn example(&self) -> Option<usize> {
        self.example
    }

    /// From 0, how unlike the examples it is, and how far good selectors disagree on it.
    pub fn doubt(&self) -> f64 {
        self.doubt.0
    }

    /// The field that is most in doubt.
    pub fn doubtful_field(&self) -> Option<&str> {
        self.doubt.1.as_deref()
    }
}

/// An example that does not come back as it was copied.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mistake {
    /// The index of the example.
    pub example: usize,
    /// The row that came nearest, if any did. For an excluded example, the row that should not be there.
    pub found: Option<Record>,
    /// The fields in which that row differs.
    pub fields: Vec<String>,
}

/// A sign that a wrapper is wrong beyond its examples.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// A field's values hold HTML tags.
    Markup {
        /// The field.
        field: String,
        /// One such value.
        value: String,
    },
    /// Two fields have the same value in most rows, or in rows where their examples differ.
    SharedPlace {
        /// The two fields.
        fields: [String; 2],
        /// In how many rows.
        rows: usize,
    },
    /// Many rows have at most half of the fields that every example has.
    FallingApart {
        /// How many.
        rows: usize,
    },
    /// A field's selector finds several values in many records, and only the first is taken.
    SeveralValues {
        /// The field.
        field: String,
        /// In how many records.
        rows: usize,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Markup { field, value } => {
                write!(f, "values of {field} hold markup, as in {value:?}")
            }
            Self::SharedPlace {
                fields: [a, b],
                rows,
            } => write!(
                f,
                "{a} and {b} share a place: {rows} of the rows have the same value in both"
            ),
            Self::FallingApart { rows } => write!(
                f,
                "the records fall apart: {rows} of the rows have half of their fields or fewer"
            ),
            Self::SeveralValues { field, rows } => {
                write!(
                    f,
                    "{field} has further values in {rows} of the rows; to get them all, copy a row that has several"
                )
            }
        }
    }
}

impl Review {
    /// Applies a wrapper of either version to `pages`, which `examples` name by their indices.
    ///
    /// # Errors
    ///
    /// [`Error::Page`] if a page is too large.
    pub fn new<'p>(
        wrapper: &Wrapper,
        pages: impl IntoIterator<Item = impl Into<Html<'p>>>,
        examples: &[Example],
    ) -> Result<Self, Error> {
        Self::with_doubts(
            wrapper,
            &pages.into_iter().map(Into::into).collect::<Vec<_>>(),
            examples,
            &[],
        )
    }

    pub(crate) fn with_doubts(
        wrapper: &Wrapper,
        pages: &[Html<'_>],
        examples: &[Example],
        doubts: &[Doubt],
    ) -> Result<Self, Error> {
        let mut review = Self {
            columns: wrapper.columns(),
            rows: Vec::new(),
            mistakes: Vec::new(),
            warnings: Vec::new(),
            empty_pages: Vec::new(),
        };
        let mut crowded = vec![0; wrapper.fields().len()];
        for (page, html) in pages.iter().enumerate() {
            let found = wrapper.extract(*html)?;
            review
                .empty_pages
                .extend(found.records.is_empty().then_some(page));
            found.crowded.iter().for_each(|&field| crowded[field] += 1);
            let mut origins = found.origins.into_iter();
            review
                .rows
                .extend(found.records.into_iter().map(|record| Row {
                    page,
                    record,
                    origin: origins.next(),
                    example: None,
                    doubt: (0.0, None),
                }));
        }
        review.match_examples(examples);
        review.weigh(wrapper, examples, doubts);
        review.warn(examples);
        let is_crowded =
            |(_, rows): &(&crate::Field, usize)| *rows > 1 && 10 * rows >= review.rows.len();
        let several = wrapper.fields().iter().zip(crowded).filter(is_crowded);
        let several: Vec<Warning> = several
            .map(|(field, rows)| Warning::SeveralValues {
                field: field.name.clone(),
                rows,
            })
            .collect();
        review.warnings.extend(several);
        Ok(review)
    }

    fn match_examples(&mut self, examples: &[Example]) {
        let mut open: Vec<usize> = (0..examples.len()).collect();
        // Examples that come back whole choose first, so that a wrong one cannot take their rows.
        for is_strict in [true, false] {
            open.retain(|&number| {
                let example = &examples[number];
                let on_page = self.rows.partition_point(|row| row.page < example.page)
                    ..self.rows.partition_point(|row| row.page <= example.page);
                let mut free = self.rows[on_page]
                    .iter_mut()
                    .filter(|row| row.example.is_none());
                let given = example.record.iter().count();
                let row = match (example.is_excluded, is_strict) {
                    (true, true) => return true,
                    (true, false) => free.find(|row| example.describes(&row.record)),
                    (false, true) => {
                        free.find(|row| example.differences(&row.record).next().is_none())
                    }
                    (false, false) => free
                        .map(|row| (example.differences(&row.record).count(), row))
                        .filter(|(wrong, _)| *wrong < given)
                        .min_by_key(|(wrong, _)| *wrong)
                        .map(|(_, row)| row),
                };
                let found = row.map(|row| {
                    row.example = Some(number);
                    &row.record
                });
                if !is_strict && (found.is_some() || !example.is_excluded) {
                    let fields = found
                        .into_iter()
                        .flat_map(|found| example.differences(found))
                        .map(str::to_owned)
                        .collect();
                    self.mistakes.push(Mistake {
                        example: number,
                        found: found.cloned(),
                        fields,
                    });
                }
                found.is_none()
            });
        }
    }

    fn weigh(&mut self, wrapper: &Wrapper, examples: &[Example], doubts: &[Doubt]) {
        let doubts: HashMap<_, _> = doubts
            .iter()
            .map(|doubt| {
                (
                    (
                        doubt.page,
                        doubt.start,
                        wrapper.fields()[doubt.field].name(),
                    ),
                    doubt.strength,
                )
            })
            .collect();
        for name in &self.columns {
            // The rows that answer the examples have their lists split and their types applied.
            let answers = self.rows.iter().filter(|row| {
                row.example
                    .is_some_and(|number| !examples[number].is_excluded)
            });
            let copied: Vec<Option<&Value>> = match answers.clone().next() {
                Some(_) => answers.map(|row| row.record.get(name)).collect(),
                None => examples
                    .iter()
                    .filter_map(|example| example.record.get(name))
                    .map(Some)
                    .collect(),
            };
            let shapes = Shapes::of(copied.iter().flatten().flat_map(|value| value.items()));
            let if_missing = if copied.iter().all(Option::is_some) && !copied.is_empty() {
                0.6
            } else {
                0.0
            };
            for row in self.rows.iter_mut().filter(|row| row.example.is_none()) {
                let oddness = row.record.get(name).map_or(if_missing, |value| {
                    value
                        .items()
                        .map(|item| shapes.oddness(item))
                        .fold(0.0, f64::max)
                });
                let disagreement = row
                    .origin
                    .as_ref()
                    .and_then(|origin| doubts.get(&(row.page, origin.start, name.as_str())));
                let doubt = 0.6 * oddness + disagreement.copied().unwrap_or(0.0);
                if doubt > row.doubt.0 {
                    row.doubt = (doubt, Some(name.clone()));
                }
            }
        }
    }

    fn warn(&mut self, examples: &[Example]) {
        let wanted = || {
            examples
                .iter()
                .filter(|example| !example.is_excluded)
                .map(Example::record)
        };
        for (index, name) in self.columns.iter().enumerate() {
            let mut values = self
                .rows
                .iter()
                .filter_map(|row| row.record.get(name))
                .flat_map(Value::items);
            if let Some(value) = values.find(|value| has_markup(value)) {
                self.warnings.push(Warning::Markup {
                    field: name.clone(),
                    value: value.chars().take(80).collect(),
                });
            }
            for other in &self.columns[..index] {
                let is_same = |record: &&Record| {
                    record
                        .get(name)
                        .is_some_and(|value| Some(value) == record.get(other))
                };
                let is_one_place = |row: &&Row| {
                    is_same(&&row.record)
                        && row.origin.as_ref().is_none_or(Origin::has_shared_element)
                };
                let rows = self.rows.iter().filter(is_one_place).count();
                let is_expected = wanted().any(|record| is_same(&record));
                if rows > 0
                    && (2 * rows > self.rows.len()
                        || (!is_expected && self.rows[0].origin.is_some()))
                {
                    self.warnings.push(Warning::SharedPlace {
                        fields: [other.clone(), name.clone()],
                        rows,
                    });
                }
            }
        }
        let is_empty = |value: &Value| value.items().all(|item| item.trim().is_empty());
        let steady: Vec<&String> = self
            .columns
            .iter()
            .filter(|name| !wanted().any(|record| record.get(name).is_some_and(is_empty)))
            .collect();
        let is_broken = |row: &&Row| {
            2 * steady
                .iter()
                .filter(|name| row.record.get(name).is_some())
                .count()
                <= steady.len()
        };
        let rows = self.rows.iter().filter(is_broken).count();
        if steady.len() > 1 && 4 * rows > self.rows.len() {
            self.warnings.push(Warning::FallingApart { rows });
        }
    }

    /// Every row, in the order of the pages.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Each column, and the number of rows that have a value in it.
    pub fn filled(&self) -> impl Iterator<Item = (&str, usize)> {
        self.columns.iter().map(|name| {
            (
                name.as_str(),
                self.rows
                    .iter()
                    .filter(|row| row.record.get(name).is_some())
                    .count(),
            )
        })
    }

    /// The indices of the pages that gave no row.
    pub fn empty_pages(&self) -> &[usize] {
        &self.empty_pages
    }

    /// The examples that come back wrong or not at all, and the excluded ones that come back.
    pub fn mistakes(&self) -> &[Mistake] {
        &self.mistakes
    }

    /// The signs that it is wrong beyond the examples.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The rows to check or copy next, the most [doubtful](Row::doubt) first. Of rows with the same
    /// doubt, one stands for all.
    pub fn to_check(&self) -> impl Iterator<Item = &Row> {
        let mut rows: Vec<&Row> = self
            .rows
            .iter()
            .filter(|row| row.doubt() >= NOTABLE)
            .collect();
        rows.sort_by(|a, b| b.doubt().total_cmp(&a.doubt()));
        let mut seen = HashSet::default();
        rows.into_iter()
            .filter(move |row| seen.insert((row.doubtful_field(), (row.doubt() * 50.0) as u32)))
    }

    /// The most doubtful of the rows that are too like the examples for [`to_check`](Self::to_check).
    /// It is probably right, and the best one to look at for someone who wants to be surer.
    pub fn spot_check(&self) -> Option<&Row> {
        (self.rows.iter())
            .filter(|row| row.doubt() > 0.0 && row.doubt() < NOTABLE)
            .max_by(|a, b| a.doubt().total_cmp(&b.doubt()))
    }
}

fn has_markup(value: &str) -> bool {
    let is_tag = |rest: &str| {
        let name = rest.trim_start_matches('/');
        let after = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
        let is_named = name.starts_with(|c: char| c.is_ascii_alphabetic());
        is_named
            && (after.starts_with(['>', '/']) || (after.starts_with(' ') && after.contains("=\"")))
    };
    value.split('<').skip(1).any(is_tag) || value.contains("\">")
}
