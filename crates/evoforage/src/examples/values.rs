//! Reads a `page,field,value` table, and sorts its values into rows.

use std::path::Path;

use indexmap::IndexMap;
use page_wrapper::Value;

use super::records::Row;
use crate::error::{Error, Result};
use crate::table;

/// A row for each value.
pub fn parse(path: &Path, text: &str) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for table::Row {
        line,
        cells: [page, field, value],
    } in table::parse_table(path, text, ["page", "field", "value"])?
    {
        if let Some((column, _)) = [("page", &page), ("field", &field)]
            .iter()
            .find(|(_, cell)| cell.is_empty())
        {
            return Err(Error::input(format!("the {column} is empty")).at(path, line));
        }
        // A person with no phone leaves an empty cell.
        if !value.is_empty() {
            rows.push(Row {
                line,
                page,
                values: vec![(field, value.into())],
                ..Row::default()
            });
        }
    }
    Ok(rows)
}

/// Puts the single values of one page together.
///
/// If they were written record by record, a field that comes back starts a new record, and one that
/// repeats at once is a list. If they were written field by field, the nth values belong together,
/// unless some field has one value only: the page is then one record with lists.
pub fn group(values: &[&Row]) -> Vec<Row> {
    let field = |row: &Row| {
        row.values
            .first()
            .map(|(field, _)| field.clone())
            .unwrap_or_default()
    };
    let runs: Vec<&[&Row]> = values.chunk_by(|a, b| field(a) == field(b)).collect();
    let mut groups: Vec<IndexMap<String, &[&Row]>> = Vec::new();
    for &run in &runs {
        match groups
            .last_mut()
            .filter(|group| !group.contains_key(&field(run[0])))
        {
            Some(group) => group.extend([(field(run[0]), run)]),
            None => groups.push([(field(run[0]), run)].into()),
        }
    }
    if groups.len() == 1 && runs.iter().all(|run| run.len() > 1) {
        let nth = |n: usize| {
            runs.iter()
                .filter_map(|run| Some((field(run[0]), run.get(n..=n)?)))
                .collect()
        };
        groups = (0..runs.iter().map(|run| run.len()).max().unwrap_or(0))
            .map(nth)
            .collect();
    }
    let value = |run: &[&Row]| {
        let mut items: Vec<Value> = run
            .iter()
            .flat_map(|row| &row.values)
            .map(|(_, value)| value.clone())
            .collect();
        if items.len() == 1 {
            items.remove(0)
        } else {
            Value::List(items)
        }
    };
    let row = |group: IndexMap<String, &[&Row]>| Row {
        values: group
            .iter()
            .map(|(field, run)| (field.clone(), value(run)))
            .collect(),
        ..group[0][0].clone()
    };
    groups.into_iter().map(row).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grouped(fields: &str) -> Vec<String> {
        let row = |(line, field): (usize, char)| Row {
            line,
            values: vec![(field.into(), line.to_string().into())],
            ..Row::default()
        };
        let rows: Vec<Row> = fields.chars().enumerate().map(row).collect();
        let cells = |row: Row| {
            row.values
                .iter()
                .map(|(field, value)| format!("{field}={value}"))
                .collect::<Vec<_>>()
                .join(" ")
        };
        group(&rows.iter().collect::<Vec<_>>())
            .into_iter()
            .map(cells)
            .collect()
    }

    #[test]
    fn values_are_grouped_in_whichever_order_they_were_written() {
        assert_eq!(grouped("abab"), ["a=0 b=1", "a=2 b=3"]);
        assert_eq!(grouped("aabb"), ["a=0 b=2", "a=1 b=3"]);
        assert_eq!(grouped("abb"), ["a=0 b=1 | 2"]);
        assert_eq!(grouped("abbab"), ["a=0 b=1 | 2", "a=3 b=4"]);
        assert_eq!(grouped("aa"), ["a=0", "a=1"]);
    }
}
