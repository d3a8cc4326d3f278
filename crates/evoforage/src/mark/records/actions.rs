//! What each of the page's actions does to the marks.

use page_wrapper::Extent;
use page_wrapper::selector_evolve::{Element, Tree};
use serde::Deserialize;

use super::pointing::{element_at, list_around};
use super::{Cell, Marked, Marks, Records, Row};
use crate::error::{Error, Result};
use crate::mark::session::item;
use crate::mark::spelled;

/// A `row` is an index into the table.
#[derive(Deserialize)]
#[serde(
    tag = "type",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Action {
    Mark(Mark),
    /// The row has no such value, or its list no such item.
    Clear {
        row: usize,
        field: String,
        item: Option<String>,
    },
    Confirm {
        row: usize,
    },
    Refuse {
        row: usize,
    },
    /// The page has no row.
    RefusePage {
        page: usize,
    },
    /// Takes back all that was said of a row, given by its index among the marked ones.
    Forget {
        marked: usize,
    },
    Rename {
        field: String,
        name: String,
    },
    Remove {
        field: String,
    },
    SetList {
        field: String,
        is_list: bool,
    },
    Edit {
        field: String,
        select: String,
        pattern: String,
    },
    /// Leaves an edited field to the learner again.
    Relearn {
        field: String,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Mark {
    page: usize,
    /// None for a value that was typed.
    element: Option<usize>,
    value: String,
    field: String,
    /// Whether a new field is a list.
    #[serde(default)]
    is_list: bool,
    /// None begins a row.
    row: Option<usize>,
}

pub fn apply(records: &Records, action: Action) -> Result<Marks> {
    let mut change = Change {
        records,
        marks: records.marks.clone(),
    };
    change.apply(action)?;
    Ok(change.marks)
}

struct Change<'a> {
    records: &'a Records,
    marks: Marks,
}

impl<'a> Change<'a> {
    fn apply(&mut self, action: Action) -> Result<()> {
        match action {
            Action::Mark(mark) => self.mark(mark)?,
            Action::Clear { row, field, item } => {
                self.clear(self.row(row)?, &field, item.as_deref())?
            }
            Action::Confirm { row } => self.marked(self.row(row)?, true).is_refused = false,
            Action::Refuse { row } => self.refuse(self.row(row)?)?,
            Action::RefusePage { page } => {
                item(&self.records.site.pages, page, "page")?;
                self.marks.rows.retain(|row| row.page != page);
                self.marks.rows.push(Marked {
                    page,
                    is_refused: true,
                    ..Marked::default()
                });
            }
            Action::Forget { marked } => {
                item(&self.marks.rows, marked, "marked row")?;
                self.marks.rows.remove(marked);
            }
            Action::Rename { field, name } => self.rename(&field, &name)?,
            Action::Remove { field } => {
                drop(self.marks.fields.shift_remove_index(self.field(&field)?))
            }
            Action::SetList { field, is_list } => self.set_list(&field, is_list)?,
            Action::Edit {
                field,
                select,
                pattern,
            } => {
                self.field(&field)?;
                self.marks
                    .edits
                    .set(self.records.wrapper(), &field, select.trim(), &pattern)?;
            }
            Action::Relearn { field } => self.marks.edits.retain(|own| own != field),
        }
        Ok(())
    }

    fn row(&self, index: usize) -> Result<&'a Row> {
        item(&self.records.rows, index, "row")
    }

    fn field(&self, name: &str) -> Result<usize> {
        (self.marks.fields.get_index_of(name))
            .ok_or_else(|| Error::usage(format_args!("there is no field {name}")))
    }

    /// A row's marks, which begin here if it has none. Examples name no elements, so among other
    /// rows one is known only by its values, and takes those that it shows. With `is_whole`, so does
    /// any row, and its empty cells are meant too.
    fn marked(&mut self, row: &Row, is_whole: bool) -> &mut Marked {
        let index = row.marked.unwrap_or_else(|| {
            self.marks.rows.push(Marked {
                page: row.page,
                ..Marked::default()
            });
            self.marks.rows.len() - 1
        });
        let marked = &mut self.marks.rows[index];
        let is_copied = row.marked.is_none() && self.records.is_list_site();
        for field in self.records.marks.fields.keys() {
            let shown = row.record.get(field);
            if is_whole || (is_copied && shown.is_some()) {
                marked
                    .cells
                    .entry(field.clone())
                    .or_insert_with(|| Cell::of(shown));
            }
        }
        marked
    }

    fn mark(&mut self, mark: Mark) -> Result<()> {
        let value = mark.value.trim();
        if value.is_empty() {
            return Err(Error::input("the value is empty"));
        }
        let field = spelled(&mark.field, self.marks.fields.keys().map(String::as_str))?;
        let is_list = *self
            .marks
            .fields
            .entry(field.clone())
            .or_insert(mark.is_list);
        let page = item(&self.records.site.pages, mark.page, "page")?;
        let row = mark.row.map(|row| self.row(row)).transpose()?;
        if row.is_some_and(|row| row.page != mark.page) {
            return Err(Error::input("that row is on another page"));
        }
        let tree = Tree::parse(page.source());
        let element = mark
            .element
            .map(|number| element_at(&tree, number))
            .transpose()?;
        let record = row.and_then(|row| self.record_of(row, &tree));
        // A selector that was typed would ignore the mark.
        self.marks.edits.retain(|own| own != field);
        let marked = match row {
            Some(row) => self.marked(row, false),
            None => self.marks.rows.push_mut(Marked {
                page: mark.page,
                ..Marked::default()
            }),
        };
        marked.is_refused = false;
        let cell = marked.cells.entry(field).or_default();
        if !is_list {
            *cell = Cell {
                items: vec![value.to_owned()],
                pointed: mark.element.into_iter().collect(),
            };
        } else if let Some(element) = element.filter(|_| cell.pointed.is_empty()) {
            (cell.items, cell.pointed) = list_around(element, value, record).into_iter().unzip();
        } else if !cell.items.iter().any(|item| item == value) {
            cell.items.push(value.to_owned());
            cell.pointed.extend(mark.element);
        }
        // A page that was refused has a row after all.
        self.marks
            .rows
            .retain(|row| row.page != mark.page || !row.cells.is_empty());
        Ok(())
    }

    /// The element that holds a row among others, and nothing of theirs.
    fn record_of<'t>(&self, row: &Row, tree: &'t Tree) -> Option<Element<'t>> {
        let (_, extent) = self.records.wrapper()?.container()?;
        // One field alone does not show how far a record reaches.
        let is_known = extent == Extent::Element && self.marks.fields.len() > 1;
        tree.get(row.origin.as_ref()?.record).filter(|_| is_known)
    }

    fn clear(&mut self, row: &Row, field: &str, only: Option<&str>) -> Result<()> {
        self.field(field)?;
        let said = self.records.marked_cell(row, field).cloned();
        let mut cell = said.unwrap_or_else(|| Cell::of(row.record.get(field)));
        cell.items
            .retain(|item| only.is_some_and(|only| item != only));
        cell.pointed.clear();
        let is_all = row.record.iter().all(|(other, _)| other == field);
        if cell.items.is_empty() && is_all {
            return self.refuse(row);
        }
        // An example needs some value to be found by.
        let marked = self.marked(row, false);
        for (other, value) in row.record.iter() {
            marked
                .cells
                .entry(other.to_owned())
                .or_insert_with(|| Cell::of(Some(value)));
        }
        marked.cells.insert(field.to_owned(), cell);
        let has_value = |row: &Marked| {
            !row.is_refused
                && row
                    .cells
                    .get(field)
                    .is_some_and(|cell| !cell.items.is_empty())
        };
        match self.marks.rows.iter().any(has_value) {
            true => Ok(()),
            false => Err(Error::input(format_args!(
                "this is the only {field} that you marked; point at the right value, or remove the field"
            ))),
        }
    }

    fn refuse(&mut self, row: &Row) -> Result<()> {
        let mut others = self
            .marks
            .rows
            .iter()
            .enumerate()
            .filter(|(index, _)| Some(*index) != row.marked);
        if !others.any(|(_, other)| !other.is_refused) {
            return Err(Error::input(
                "this is the only row that you marked; mark another first, or forget this one",
            ));
        }
        let marked = self.marked(row, true);
        marked.cells.retain(|_, cell| !cell.items.is_empty());
        marked.is_refused = true;
        Ok(())
    }

    fn rename(&mut self, old: &str, typed: &str) -> Result<()> {
        let index = self.field(old)?;
        let others = self
            .marks
            .fields
            .keys()
            .map(String::as_str)
            .filter(|other| *other != old);
        let name = spelled(typed, others)?;
        if self
            .marks
            .fields
            .replace_index(index, name.clone())
            .is_err()
        {
            return Err(Error::input(format_args!("another field is named {name}")));
        }
        for row in &mut self.marks.rows {
            let cell = row.cells.remove(old);
            row.cells.extend(cell.map(|cell| (name.clone(), cell)));
        }
        self.marks.edits.rename(old, &name);
        Ok(())
    }

    /// A marked value becomes the list that it stands in, or else the learner would keep the rest out.
    fn set_list(&mut self, field: &str, is_list: bool) -> Result<()> {
        let index = self.field(field)?;
        self.marks.fields[index] = is_list;
        self.marks.edits.set_list(field, is_list);
        for row in &self.records.rows {
            let (Some(marked), Some(old)) = (row.marked, self.records.marked_cell(row, field))
            else {
                continue;
            };
            let mut cell = old.clone();
            cell.items.truncate(1);
            cell.pointed.truncate(1);
            if is_list && let Some(value) = old.items.first() {
                let tree = Tree::parse(self.records.site.pages[row.page].source());
                if let Some(element) = self
                    .records
                    .elements(row, field)
                    .first()
                    .and_then(|own| tree.get(*own))
                {
                    (cell.items, cell.pointed) =
                        list_around(element, value, self.record_of(row, &tree))
                            .into_iter()
                            .unzip();
                }
            }
            self.marks.rows[marked].cells.insert(field.to_owned(), cell);
        }
        Ok(())
    }
}
