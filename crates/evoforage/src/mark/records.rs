//! Marks values on pages, and learns selectors from them.

mod actions;
mod edits;
mod pointing;
mod view;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use page_features::Page;
use page_wrapper::{Example, Learner, Origin, Record, Review, Value, Wrapper};
use serde::Serialize;

use self::edits::Edits;
use super::Options;
use super::session::{self, EDITED, Files, Opened, WRAPPER, Work};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::examples::{Copied, Form, Source};
use crate::{files, spreadsheet};

const EXAMPLES: &str = "examples.jsonl";

/// What stays the same while the user marks.
struct Site {
    pages: Arc<[Page]>,
    /// How many pages there are, of which `pages` may be a sample.
    page_count: usize,
    options: Options,
}

/// All that the user has said.
#[derive(Clone, Default)]
struct Marks {
    /// Each field, and whether it is a list.
    fields: IndexMap<String, bool>,
    rows: Vec<Marked>,
    edits: Edits,
}

/// A row that the user marked, confirmed or refused.
#[derive(Clone, Default)]
struct Marked {
    page: usize,
    /// A cell with no item says that the row has no such value. Of a missing one, nothing is said.
    cells: BTreeMap<String, Cell>,
    is_refused: bool,
}

#[derive(Clone, Default)]
struct Cell {
    items: Vec<String>,
    /// The elements that were pointed at. They only steer later clicks, and are not saved.
    pointed: Vec<usize>,
}

/// A row of the table: one that the wrapper gives, or a marked one that it does not.
struct Row {
    page: usize,
    record: Record,
    origin: Option<Origin>,
    marked: Option<usize>,
}

struct Records {
    site: Arc<Site>,
    marks: Marks,
    learned: Option<Learned>,
    /// Why nothing is learned from marks that were read from the folder.
    problem: Option<String>,
    rows: Vec<Row>,
}

struct Learned {
    wrapper: Wrapper,
    review: Review,
    /// The index of each page that the learner was given.
    order: Vec<usize>,
}

pub fn open(options: &Options, context: &Context) -> Result<Opened> {
    let path = options.out.join(EXAMPLES);
    let copied = match path.exists() {
        true => Source::parse(&path, &files::read_text(&path)?, Form::Records, context)?
            .with_pages(&options.inputs, &options.fetching, context)?,
        false => Copied::of_pages(&options.inputs, &options.fetching, context)?,
    };
    let mut pages: Vec<(usize, Page)> = copied.pages.into_iter().enumerate().collect();
    if !copied.examples.is_empty() {
        // The reader puts the examples' pages first.
        pages.sort_by_cached_key(|(_, page)| (input_of(page, &options.inputs), page.url().clone()));
    }
    let mut marks = Marks::default();
    for example in &copied.examples {
        let page = pages.iter().position(|(index, _)| *index == example.page());
        marks.add(example, page.unwrap_or_default());
    }
    marks.edits = Edits::read(&options.out.join(EDITED), &marks.fields)?;
    let pages: Arc<[Page]> = pages.into_iter().map(|(_, page)| page).collect();
    let site = Site {
        pages: Arc::clone(&pages),
        page_count: copied.page_count,
        options: options.clone(),
    };
    Ok((Box::new(Records::new(Arc::new(site), marks)), pages))
}

/// The index of the input that is the page itself, if one is.
fn input_of(page: &Page, inputs: &[PathBuf]) -> Option<usize> {
    let file = page.url().to_file_path().ok();
    inputs.iter().position(|input| {
        input.as_os_str() == page.url().as_str()
            || (file.is_some() && input.canonicalize().ok() == file)
    })
}

impl Cell {
    fn of(value: Option<&Value>) -> Self {
        let items = value.into_iter().flat_map(Value::items);
        Self {
            items: items
                .filter(|item| !item.trim().is_empty())
                .map(str::to_owned)
                .collect(),
            pointed: Vec::new(),
        }
    }
}

impl Marks {
    fn add(&mut self, example: &Example, page: usize) {
        let mut row = Marked {
            page,
            is_refused: example.is_excluded(),
            ..Marked::default()
        };
        for (field, value) in example.record().iter() {
            *self.fields.entry(field.to_owned()).or_default() |= matches!(value, Value::List(_));
            row.cells.insert(field.to_owned(), Cell::of(Some(value)));
        }
        self.rows.push(row);
    }

    /// Drops what a change has left with no value: fields, wanted rows, and refused rows that would
    /// come to stand for their whole pages.
    fn tidy(&mut self) {
        let rows = &self.rows;
        self.fields.retain(|field, _| {
            let mut wanted = rows.iter().filter(|row| !row.is_refused);
            wanted.any(|row| {
                row.cells
                    .get(field)
                    .is_some_and(|cell| !cell.items.is_empty())
            })
        });
        self.rows.retain_mut(|row| {
            let is_page = row.is_refused && row.cells.is_empty();
            row.cells.retain(|field, _| self.fields.contains_key(field));
            (is_page && !self.fields.is_empty())
                || row.cells.values().any(|cell| !cell.items.is_empty())
        });
        self.edits.retain(|field| self.fields.contains_key(field));
    }

    fn record(&self, row: &Marked) -> Record {
        let value = |(field, is_list): (&String, &bool)| {
            let items = row.cells.get(field)?.items.clone();
            let value = match is_list {
                true => Value::from(items),
                false => Value::from(items.into_iter().next().unwrap_or_default()),
            };
            Some((field.clone(), value))
        };
        self.fields.iter().filter_map(value).collect()
    }
}

impl Learned {
    fn new(site: &Site, marks: &Marks) -> Result<Self> {
        // The order in which `learn` reads the pages, so that it finds the same wrapper and doubts.
        let mut order: IndexSet<usize> = marks.rows.iter().map(|row| row.page).collect();
        order.sort_unstable();
        order.extend(0..site.pages.len());
        let pages = || order.iter().map(|&page| &site.pages[page]);
        let example = |row: &Marked| {
            let example = Example::of(
                order.get_index_of(&row.page).unwrap_or_default(),
                marks.record(row),
            );
            if row.is_refused {
                example.excluded()
            } else {
                example
            }
        };
        let examples: Vec<Example> = marks.rows.iter().map(example).collect();
        let outcome = Learner::new()
            .seed(site.options.seed)
            .learn(pages(), &examples)?;
        let (wrapper, review) = match marks.edits.is_empty() {
            true => (outcome.wrapper().clone(), outcome.review().clone()),
            false => {
                let wrapper = marks.edits.apply(outcome.into_wrapper())?;
                let review = Review::new(&wrapper, pages(), &examples)?;
                (wrapper, review)
            }
        };
        Ok(Self {
            wrapper,
            review,
            order: order.into_iter().collect(),
        })
    }
}

impl Records {
    fn new(site: Arc<Site>, marks: Marks) -> Self {
        let (learned, problem) = match (!marks.rows.is_empty())
            .then(|| Learned::new(&site, &marks))
            .transpose()
        {
            Ok(learned) => (learned, None),
            Err(error) => (None, Some(error.to_string())),
        };
        let mut rows = Vec::new();
        if let Some(Learned { review, order, .. }) = &learned {
            rows.extend(review.rows().iter().map(|row| Row {
                page: order[row.page()],
                record: row.record().clone(),
                origin: row.origin().cloned(),
                marked: row.example(),
            }));
        }
        let answered: IndexSet<usize> = rows.iter().filter_map(|row| row.marked).collect();
        let lost = marks
            .rows
            .iter()
            .enumerate()
            .filter(|(index, row)| !row.is_refused && !answered.contains(index));
        rows.extend(lost.map(|(index, row)| Row {
            page: row.page,
            record: Record::new(),
            origin: None,
            marked: Some(index),
        }));
        rows.sort_by_key(|row| row.page);
        Self {
            site,
            marks,
            learned,
            problem,
            rows,
        }
    }

    fn wrapper(&self) -> Option<&Wrapper> {
        self.learned.as_ref().map(|learned| &learned.wrapper)
    }

    /// Whether a page may hold several records.
    fn is_list_site(&self) -> bool {
        self.wrapper()
            .is_some_and(|wrapper| wrapper.container().is_some())
    }

    /// What the user said of a cell, if anything.
    fn marked_cell(&self, row: &Row, field: &str) -> Option<&Cell> {
        self.marks.rows[row.marked?].cells.get(field)
    }

    /// The elements that the wrapper takes a cell from.
    fn taken(&self, row: &Row, field: &str) -> Vec<usize> {
        let fields = self.wrapper().map_or(&[][..], Wrapper::fields);
        let values = row.origin.iter().flat_map(|origin| &origin.values);
        values
            .filter(|(index, _)| fields[*index].name() == field)
            .map(|(_, element)| *element)
            .collect()
    }

    /// The elements that were pointed at for a cell, or else those that it is taken from.
    fn elements(&self, row: &Row, field: &str) -> Vec<usize> {
        match self.marked_cell(row, field) {
            Some(cell) if !cell.pointed.is_empty() => cell.pointed.clone(),
            _ => self.taken(row, field),
        }
    }
}

#[derive(Serialize)]
struct Line<'a> {
    url: &'a str,
    record: Record,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    exclude: bool,
}

impl Work for Records {
    fn view(&self) -> serde_json::Value {
        view::of(self)
    }

    fn after(&self, action: serde_json::Value) -> Result<Box<dyn Work>> {
        let mut marks = actions::apply(self, session::parse(action)?)?;
        marks.tidy();
        let next = Self::new(Arc::clone(&self.site), marks);
        // Marks that no longer fit their pages may take several changes to mend.
        match next.problem {
            Some(problem) if self.problem.is_none() => Err(Error::input(problem)),
            _ => Ok(Box::new(next)),
        }
    }

    fn files(&self) -> Result<Files> {
        let mut lines = String::new();
        for row in &self.marks.rows {
            let line = Line {
                url: self.site.pages[row.page].url().as_str(),
                record: self.marks.record(row),
                exclude: row.is_refused,
            };
            lines += &serde_json::to_string(&line).map_err(Error::input)?;
            lines.push('\n');
        }
        let mut files = vec![
            (EXAMPLES, Some(lines).filter(|lines| !lines.is_empty())),
            (
                EDITED,
                self.marks
                    .edits
                    .to_wrapper()?
                    .as_ref()
                    .map(Wrapper::to_json),
            ),
        ];
        if self.problem.is_none() {
            files.push((WRAPPER, self.wrapper().map(Wrapper::to_json)));
        }
        Ok(files)
    }

    fn table(&self) -> Result<Vec<u8>> {
        let (mut csv, fields) = (Vec::new(), self.marks.fields.keys());
        let names = spreadsheet::column_names(&["url", "exclude"], fields.clone().cloned());
        spreadsheet::write_row(
            &mut csv,
            ["url"].into_iter().chain(names.iter().map(String::as_str)),
        )?;
        for row in self.rows.iter().filter(|row| !row.record.is_empty()) {
            let cell = |field: &String| {
                row.record
                    .get(field)
                    .map(Value::to_string)
                    .unwrap_or_default()
            };
            let cells: Vec<String> = fields.clone().map(cell).collect();
            let url = self.site.pages[row.page].url().as_str();
            spreadsheet::write_row(
                &mut csv,
                [url].into_iter().chain(cells.iter().map(String::as_str)),
            )?;
        }
        Ok(csv)
    }

    fn inspect(&self, place: serde_json::Value) -> Result<serde_json::Value> {
        pointing::inspect(self, &session::parse(place)?)
    }
}
