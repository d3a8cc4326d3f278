//! CSV rows whose cells a spreadsheet reads as text.

use std::borrow::Cow;
use std::io::{self, Write};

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
    let is_formula = |part: &str| {
        part.trim_start()
            .trim_start_matches('"')
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    };
    let parts = || cell.split_inclusive([';', '\t', '\n', '\r']);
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
