//! The examples, with each value found on its page.

use foldhash::HashMap;
use page_features::Url;
use selector_evolve::Tree;

use super::locate::{Hit, Holder, Index};
use crate::example::split_cell;
use crate::reading::{collapse, lines};
use crate::{Error, Example, Value};
use regex_compose::fold::fold;

#[derive(Debug)]
pub(super) struct Column {
    pub(super) name: String,
    pub(super) is_list: bool,
}

#[derive(Debug)]
pub(super) struct Row<'t> {
    /// The root of its page.
    pub(super) page: usize,
    pub(super) is_excluded: bool,
    /// A cell for each column, unless nothing is said of it.
    pub(super) cells: Vec<Option<Vec<Item<'t>>>>,
}

/// A value, or one item of a list.
#[derive(Debug)]
pub(super) struct Item<'t> {
    pub(super) text: String,
    pub(super) hits: Vec<Hit<'t>>,
}

impl<'t> Row<'t> {
    /// Its values, each with its column.
    pub(super) fn items(&self) -> impl Iterator<Item = (usize, &Item<'t>)> + Clone {
        let cells = self.cells.iter().enumerate();
        cells.flat_map(|(column, cell)| cell.iter().flatten().map(move |item| (column, item)))
    }
}

#[derive(Debug)]
pub(super) struct Table<'t> {
    pub(super) columns: Vec<Column>,
    pub(super) rows: Vec<Row<'t>>,
}

impl<'t> Table<'t> {
    /// `examples` have their indices and their pages' roots. If `is_tolerant`, a value that is not on
    /// its page counts as unknown.
    pub(super) fn locate<'e>(
        examples: impl Iterator<Item = (usize, usize, &'e Example)> + Clone,
        pages: &'t Tree,
        bases: &[Option<Url>],
        is_tolerant: bool,
    ) -> Result<Self, Error> {
        let mut columns: Vec<Column> = Vec::new();
        let wanted = examples
            .clone()
            .filter(|(.., example)| !example.is_excluded);
        for (name, _) in wanted.flat_map(|(.., example)| example.record.iter()) {
            if !columns.iter().any(|column| column.name == name) {
                columns.push(Column {
                    name: name.to_owned(),
                    is_list: false,
                });
            }
        }
        let mut indices = HashMap::default();
        let mut rows = Vec::new();
        for (number, page, example) in examples {
            let Some(root) = pages.root(page) else {
                continue;
            };
            let index = indices
                .entry(page)
                .or_insert_with(|| Index::new(root, bases[page].clone()));
            let mut cells = Vec::new();
            for column in &mut columns {
                let value = example.record.get(&column.name);
                let items = value.map(|value| items(value, example.is_from_table, index));
                let is_array = matches!(value, Some(Value::List(_)));
                column.is_list |= is_array || items.as_ref().is_some_and(|items| items.len() > 1);
                match items.iter().flatten().find(|item| item.hits.is_empty()) {
                    None => cells.push(items),
                    // An excluded row may be one that a wrong wrapper made up.
                    Some(_) if is_tolerant || example.is_excluded => cells.push(None),
                    Some(item) => {
                        let nearest = index.nearest(&item.text);
                        return Err(Error::NotOnPage {
                            example: number,
                            field: column.name.clone(),
                            value: item.text.clone(),
                            nearest,
                        });
                    }
                }
            }
            rows.push(Row {
                page,
                is_excluded: example.is_excluded,
                cells,
            });
        }
        rows.retain(|row| row.is_excluded || row.items().next().is_some());
        let is_shown = |column: usize| {
            rows.iter()
                .any(|row| !row.is_excluded && row.items().any(|(own, _)| own == column))
        };
        match (0..columns.len()).find(|&column| !is_shown(column)) {
            Some(column) if is_tolerant => Err(Error::Examples(format!(
                "no value of `{}` is on its page",
                columns[column].name
            ))),
            Some(column) => Err(Error::Examples(format!(
                "no row has a value for `{}`: copy one, or remove the column",
                columns[column].name
            ))),
            None if columns.is_empty() => Err(Error::Examples(
                "there is no copied value to learn from".into(),
            )),
            None => Ok(Self { columns, rows }),
        }
    }

    pub(super) fn wanted(&self) -> impl Iterator<Item = &Row<'t>> + Clone {
        self.rows.iter().filter(|row| !row.is_excluded)
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &str> {
        self.wanted()
            .flat_map(Row::items)
            .map(|(_, item)| item.text.as_str())
    }
}

pub(super) fn items<'t>(value: &Value, is_from_table: bool, index: &Index<'t>) -> Vec<Item<'t>> {
    let item = |text: &str| Item {
        text: collapse(text),
        hits: index.hits(text.trim()),
    };
    let whole: Vec<Item<'t>> = value
        .items()
        .filter(|text| !fold(text).is_empty())
        .map(item)
        .collect();
    let parts: Vec<&str> = value
        .as_str()
        .filter(|_| is_from_table)
        .into_iter()
        .flat_map(split_cell)
        .collect();
    if parts.len() < 2 {
        return whole;
    }
    let parts: Vec<Item<'t>> = parts.into_iter().map(item).collect();
    // Lines that were copied off a list are on the page whole too, since a list is made of lines. So
    // are items that stand side by side, if the user gave each a line.
    let is_entry = |hit: &Hit<'_>| {
        hit.element
            .path()
            .take(2)
            .any(|around| matches!(around.name(), "li" | "a" | "dd"))
    };
    let is_text = |hit: &&Hit<'_>| hit.is_whole && matches!(hit.holder, Holder::Text(_));
    let mut wholes = whole.iter().flat_map(|whole| &whole.hits).peekable();
    let is_held = wholes.peek().is_some();
    let is_one_line = wholes.all(|hit| is_text(&hit) && !lines(hit.element).contains('\n'));
    let is_listed = |part: &Item<'_>| {
        part.hits
            .iter()
            .filter(is_text)
            .any(|hit| is_one_line || is_entry(hit))
    };
    let is_lines = value.as_str().is_some_and(|cell| cell.contains('\n'));
    match is_held && !(is_lines && parts.iter().all(is_listed)) {
        true => whole,
        false => parts,
    }
}
