//! CSV rows whose cells a spreadsheet reads as text.

use std::borrow::Cow;
use std::io::{self, Write};

const CELL_BREAKS: [char; 4] = [';', '\t', '\n', '\r'];

fn is_formula(part: &str) -> bool {
    part.trim_start()
        .trim_start_matches('"')
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

pub fn write_row<'a>(
    output: &mut impl Write,
    cells: impl Iterator<Item = &'a str>,
) -> io::Result<()> {
    let mut row = csv::WriterBuilder::new()
        .buffer_capacity(256)
        .from_writer(Vec::new());
    row.write_record(cells.map(|cell| as_text(cell).into_owned()))?;
    output.write_all(&row.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

/// Puts an apostrophe before what a spreadsheet would take for a formula: at the start of the cell,
/// and after a semicolon or tab, where some would start a new one.
pub fn as_text(cell: &str) -> Cow<'_, str> {
    let parts = || cell.split_inclusive(CELL_BREAKS);
    let starts_badly = cell.starts_with(['\t', '\r']);
    if !starts_badly && !parts().any(is_formula) {
        return cell.into();
    }
    let guarded = parts().enumerate().flat_map(|(index, part)| {
        [
            if is_formula(part) || (index == 0 && starts_badly) {
                "'"
            } else {
                ""
            },
            part,
        ]
    });
    guarded.collect::<String>().into()
}

/// Takes away the apostrophes that [`as_text`] puts in.
pub fn from_text(cell: &str) -> String {
    let parts = cell.split_inclusive(CELL_BREAKS);
    parts
        .map(|part| {
            part.strip_prefix('\'')
                .filter(|rest| is_formula(rest))
                .unwrap_or(part)
        })
        .collect()
}

/// The names of the fields' columns. One that is `taken` gets `field_` before it.
pub fn column_names(taken: &[&str], fields: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for mut name in fields {
        while taken.contains(&name.as_str()) || names.contains(&name) {
            name.insert_str(0, "field_");
        }
        names.push(name);
    }
    names
}

#[cfg(test)]
mod tests {
    use super::as_text;

    #[test]
    fn no_part_of_a_cell_can_start_a_formula() {
        for (cell, written) in [
            ("=1+1", "'=1+1"),
            (" @x", "' @x"),
            ("\t-2", "'\t'-2"),
            ("a;+b", "a;'+b"),
            ("a-b; c", "a-b; c"),
        ] {
            assert_eq!(as_text(cell), written);
        }
    }
}
