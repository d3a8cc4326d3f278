//! The records as the page shows them. `web/types.d.ts` has the shape.

use page_wrapper::{Example, Field, Record};
use serde_json::{Value, json};

use super::{Cell, EXAMPLES, Learned, Records, Row, edits};
use crate::mark::session::WRAPPER;
use crate::review::{ROWS_TO_CHECK, page_name, percent};
use crate::{paths, wrappers};

pub fn of(records: &Records) -> Value {
    let Records { site, marks, .. } = records;
    let pages: Vec<String> = site
        .pages
        .iter()
        .map(|page| page_name(page.url()))
        .collect();
    let rows: Vec<Value> = records.rows.iter().map(|own| row(records, own)).collect();
    let refused = marks
        .rows
        .iter()
        .enumerate()
        .filter(|(_, row)| row.is_refused);
    let refused = refused.map(|(index, row)| {
        let record = marks.record(row);
        let values: Vec<String> = record.iter().map(|(_, value)| value.to_string()).collect();
        json!({"marked": index, "page": row.page, "values": values})
    });
    let frame = records.wrapper().into_iter().flat_map(wrappers::frame);
    json!({
        "kind": "records",
        "pages": pages,
        "pageCount": site.page_count,
        "frame": frame.filter(|(key, _)| *key != "landmark").collect::<Vec<_>>(),
        "fields": fields(records),
        "rows": rows,
        "refused": refused.collect::<Vec<_>>(),
        "questions": records.learned.as_ref().map_or_else(Vec::new, |learned| questions(records, learned)),
        "warnings": warnings(records),
        "command": command(records),
    })
}

fn fields(records: &Records) -> Vec<Value> {
    let stored: Vec<Value> = records
        .wrapper()
        .into_iter()
        .flat_map(edits::stored_fields)
        .collect();
    let found = records.rows.iter().filter(|row| !row.record.is_empty());
    let field = |(name, is_list): (&String, &bool)| {
        let mut learned = records
            .wrapper()
            .into_iter()
            .flat_map(|wrapper| wrapper.fields());
        let stored = stored
            .iter()
            .find(|field| field["name"] == *name)
            .unwrap_or(&Value::Null);
        let filled = found
            .clone()
            .filter(|row| row.record.get(name).is_some())
            .count();
        json!({
            "name": name,
            "isList": is_list,
            "isEdited": records.marks.edits.has(name),
            "description": learned.find(|field| field.name() == name).map(Field::to_string).unwrap_or_default(),
            "select": edits::locator(stored),
            "pattern": stored["pattern"].as_str().unwrap_or_default(),
            "filled": percent(filled, found.clone().count()),
        })
    };
    records.marks.fields.iter().map(field).collect()
}

fn row(records: &Records, row: &Row) -> Value {
    let marked = row.marked.map(|index| &records.marks.rows[index]);
    let wanted = marked.filter(|marked| !marked.is_refused);
    let example = Example::of(
        0,
        wanted.map_or_else(Record::new, |marked| records.marks.record(marked)),
    );
    let wrong: Vec<&str> = example.differences(&row.record).collect();
    let cell = |field: &String| {
        let said = wanted.and_then(|marked| marked.cells.get(field));
        // The wrapper may read a copy of what was clicked, which the page hides.
        let mut elements = records.taken(row, field);
        for pointed in said.iter().flat_map(|cell| &cell.pointed) {
            if !elements.contains(pointed) {
                elements.push(*pointed);
            }
        }
        json!({
            "items": Cell::of(row.record.get(field)).items,
            "elements": elements,
            "isMarked": said.is_some(),
            "wanted": said.filter(|_| wrong.contains(&field.as_str())).map(|cell| &cell.items),
        })
    };
    json!({
        "page": row.page,
        "element": row.origin.as_ref().filter(|_| records.is_list_site()).map(|origin| origin.record),
        "marked": row.marked,
        "isRefused": marked.is_some_and(|marked| marked.is_refused),
        "cells": records.marks.fields.keys().map(cell).collect::<Vec<_>>(),
    })
}

/// The rows that `learn` would name, then the pages that give none, and last a spot check.
fn questions(records: &Records, Learned { review, order, .. }: &Learned) -> Vec<Value> {
    let about_row = |asked: &page_wrapper::Row| {
        let page = order[asked.page()];
        let is_it = |row: &Row| row.page == page && row.origin.as_ref() == asked.origin();
        let field = asked
            .doubtful_field()
            .and_then(|field| records.marks.fields.get_index_of(field));
        json!({"page": page, "row": records.rows.iter().position(is_it), "field": field.unwrap_or(0)})
    };
    let is_open = |page: &usize| records.marks.rows.iter().all(|row| row.page != *page);
    let empty = review
        .empty_pages()
        .iter()
        .map(|&page| order[page])
        .filter(is_open);
    let about_pages = empty
        .take(ROWS_TO_CHECK)
        .map(|page| json!({"page": page, "row": null, "field": 0}));
    let spot_check = review.spot_check().map(|row| {
        let mut question = about_row(row);
        question["isSlight"] = true.into();
        question
    });
    review
        .to_check()
        .take(ROWS_TO_CHECK)
        .map(about_row)
        .chain(about_pages)
        .chain(spot_check)
        .collect()
}

fn warnings(records: &Records) -> Vec<String> {
    let mut warnings: Vec<String> = records
        .problem
        .iter()
        .map(|problem| format!("nothing can be learned: {problem}"))
        .collect();
    if let Some(Learned { review, .. }) = &records.learned {
        let is_refused =
            |mistake: &&page_wrapper::Mistake| records.marks.rows[mistake.example].is_refused;
        let refused = review.mistakes().iter().filter(is_refused).count();
        let wrong = review.mistakes().len() - refused;
        if wrong > 0 {
            warnings.push(format!(
                "the wrapper gets {wrong} of your rows wrong, as shown in red"
            ));
        }
        if refused > 0 {
            warnings.push(format!("the wrapper still gives {refused} of the rows that you refused, as shown struck out"));
        }
        warnings.extend(review.warnings().iter().map(ToString::to_string));
    }
    warnings
}

/// The command that gives the whole site's table.
fn command(records: &Records) -> String {
    let options = &records.site.options;
    let (wrapper, inputs) = (options.quoted_file(WRAPPER), options.quoted_inputs());
    if !options
        .inputs
        .iter()
        .all(|input| paths::as_url(input).is_some())
    {
        return format!("evoforage extract {wrapper} {inputs} --format csv > table.csv");
    }
    let site = options.quoted_file("site");
    match records.marks.edits.is_empty() {
        true => format!(
            "evoforage scrape {} {inputs} --out {site} --format csv > table.csv",
            options.quoted_file(EXAMPLES)
        ),
        // `scrape` would learn the edited selectors anew.
        false => format!(
            "evoforage crawl {inputs} --wrapper {wrapper} --out {site} && evoforage export {site} --records --format csv > table.csv"
        ),
    }
}
