//! Tables and lists as spreadsheets and people save them.
//!
//! The header tells the separator: it is the one under which some early row holds the wanted
//! column names. Rows above the header, empty rows and further columns are passed over.

mod header;

use std::path::Path;

use self::header::{Header, SEPARATORS};
use crate::error::{Error, Result};
use crate::files;

/// The wanted cells of one row, trimmed, in the order in which they were asked for.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row<const N: usize> {
    /// The line on which the row begins, counted from 1.
    pub line: usize,
    /// One for each column that was asked for.
    pub cells: [String; N],
}

/// One entry of a list.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Item {
    /// Its line, counted from 1.
    pub line: usize,
    /// The entry, trimmed and unquoted.
    pub text: String,
}

/// Reads the named columns of a table. A cell may be empty; a row of empty cells is left out.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let folder = folder.path();
/// let path = folder.join("labels.csv");
/// std::fs::write(&path, "Our pages\nLabel;URL\nstaff;https://example.edu/ada\n")?;
/// let rows = evoforage::table::read_table(&path, ["url", "label"])?;
/// assert_eq!(rows[0].cells, ["https://example.edu/ada", "staff"]);
/// assert_eq!(rows[0].line, 3);
/// # Ok::<(), evoforage::Error>(())
/// ```
///
/// # Errors
///
/// If the file cannot be read, no row names the columns, or a row could be read in two ways.
pub fn read_table<const N: usize>(path: &Path, columns: [&str; N]) -> Result<Vec<Row<N>>> {
    parse_table(path, &files::read_text(path)?, columns)
}

/// Whether the text is a table with these columns.
pub(crate) fn has_columns(text: &str, columns: &[&str]) -> bool {
    Header::find(text, columns).is_some()
}

/// As [`read_table`], for text that [`files::read_text`] has read from `path`.
pub(crate) fn parse_table<const N: usize>(
    path: &Path,
    text: &str,
    columns: [&str; N],
) -> Result<Vec<Row<N>>> {
    let Some(header) = Header::find(text, &columns) else {
        let wanted = columns.join(", ");
        match text.lines().map(str::trim).find(|line| !line.is_empty()) {
            None => {
                return Err(Error::file_that(
                    path,
                    format!("is empty; expected a table with the columns {wanted}"),
                ));
            }
            Some(first) => {
                return Err(Error::input(format!(
                    "no header row names the columns {wanted}; the file starts with {:?}",
                    first.chars().take(60).collect::<String>()
                ))
                .in_file(path));
            }
        }
    };
    let mut positions = [0; N];
    for (position, column) in positions.iter_mut().zip(columns) {
        let mut found = header.positions(column);
        *position = found.next().unwrap_or_default();
        if found.next().is_some() {
            return Err(
                Error::input(format!("two columns are named {column}")).at(path, header.line)
            );
        }
    }

    let mut rows = Vec::new();
    for (line, record) in header.rows(path, text)? {
        let cells = positions.map(|position| record.get(position).cloned().unwrap_or_default());
        let repeats_header = cells
            .iter()
            .zip(columns)
            .all(|(cell, name)| cell.eq_ignore_ascii_case(name));
        if !repeats_header && cells.iter().any(|cell| !cell.is_empty()) {
            rows.push(Row { line, cells });
        }
    }
    Ok(rows)
}

/// A table whose columns the user chose.
#[derive(Debug)]
pub(crate) struct Table {
    /// The header's line.
    pub line: usize,
    pub names: Vec<String>,
    /// Each row's line, and a cell for each name.
    pub rows: Vec<(usize, Vec<String>)>,
}

/// Reads all the columns. The header is the row that names one of the `known` columns, or else the
/// first under which the rest is a table.
pub(crate) fn parse_whole(path: &Path, text: &str, known: &[&str]) -> Result<Table> {
    let named = known.iter().filter_map(|name| {
        Header::all(text)
            .find(|header| header.width() > 1 && header.positions(name).next().is_some())
    });
    let header = (named.min_by_key(|header| header.line))
        .or_else(|| Header::guess(path, text))
        .ok_or_else(|| Error::file_that(path, "is empty"))?;
    let is_header = |cells: &[String]| {
        cells
            .iter()
            .zip(&header.names)
            .all(|(cell, name)| cell.eq_ignore_ascii_case(name))
    };
    let mut rows = header.rows(path, text)?;
    rows.retain(|(_, cells)| !is_header(cells) && cells.iter().any(|cell| !cell.is_empty()));
    Ok(Table {
        line: header.line,
        names: header.names,
        rows,
    })
}

/// Reads a list: one entry a line, or the column of a table that has one of the `headers`.
/// Entries are trimmed. Empty lines are left out, and so are lines that start with `# `.
///
/// # Errors
///
/// If the file cannot be read, or is a malformed table.
pub fn read_list(path: &Path, headers: &[&str]) -> Result<Vec<Item>> {
    parse_list(path, &files::read_text(path)?, headers)
}

fn parse_list(path: &Path, text: &str, headers: &[&str]) -> Result<Vec<Item>> {
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let is_blank = |line: &str| line.trim_matches(SEPARATORS).trim().is_empty();
    let is_comment = |line: &str| line == "#" || line.starts_with("# ");
    // A lone word deep in a list is an entry. A header comes first, or under a title.
    let heads_the_list = |header: &Header| {
        let mut above = lines.iter().take(header.line - 1);
        let title_lines = above
            .clone()
            .filter(|line| !is_blank(line) && !is_comment(line))
            .count();
        title_lines <= 1 || above.next_back().is_some_and(|line| is_blank(line))
    };
    let mut first_line = 1;
    for &name in headers {
        match Header::find(text, &[name]).filter(heads_the_list) {
            Some(header) if header.names.len() > 1 => {
                let rows = parse_table(path, text, [name])?.into_iter();
                return Ok(rows
                    .map(
                        |Row {
                             line,
                             cells: [text],
                         }| Item { line, text },
                    )
                    .collect());
            }
            Some(header) => first_line = header.line + 1,
            None => {}
        }
    }

    let entries = (1..).zip(lines).skip(first_line - 1);
    let entries: Vec<(usize, &str)> = entries
        .filter(|&(_, line)| !is_blank(line) && !is_comment(line))
        .collect();
    // A spreadsheet that once had a second column ends every line in a separator.
    let padding = SEPARATORS
        .into_iter()
        .find(|&end| entries.iter().all(|(_, line)| line.ends_with(end)));
    let items = entries.into_iter().map(|(line, entry)| Item {
        line,
        text: unquote(entry.trim_end_matches(padding.as_slice()).trim()),
    });
    Ok(items.collect())
}

fn unquote(cell: &str) -> String {
    match cell
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    {
        Some(inside) if !inside.replace("\"\"", "").contains('"') => inside.replace("\"\"", "\""),
        _ => cell.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn table(text: &str) -> Result<Vec<Row<2>>> {
        parse_table(Path::new("labels.csv"), text, ["url", "label"])
    }

    fn list(text: &str) -> Vec<String> {
        let items = parse_list(Path::new("terms.txt"), text, &["term"]).unwrap();
        items.into_iter().map(|item| item.text).collect()
    }

    #[test]
    fn saved_forms_of_a_table_read_alike() {
        for text in [
            "url,label\na,x\nb,\"y,z\"\n",
            "URL;Label\na;x\n;\n\nb;y,z",
            "label\tnote\turl\nx\t\ta\ny,z\tseen\tb\n",
            "My labels\n\nurl , label ,\n a, x,\nb, \"y,z\" ,\n,,\n",
            "sep=;\n\"url\";\"label\"\n\"a\";\"x\"\nurl;label\n\"b\";\"y,z\"\n",
        ] {
            let cells: Vec<_> = table(text)
                .unwrap()
                .into_iter()
                .map(|row| row.cells)
                .collect();
            assert_eq!(cells, [["a", "x"], ["b", "y,z"]], "{text:?}");
        }
    }

    #[test]
    fn rows_know_their_lines() {
        let rows = table("title\nurl,label\n\n\na,\"x\n\"\"y\"\"\"\nb,z\n").unwrap();
        assert_eq!(rows.iter().map(|row| row.line).collect::<Vec<_>>(), [5, 7]);
        assert_eq!(rows[0].cells[1], "x\n\"y\"");
    }

    #[test]
    fn ambiguous_tables_name_the_cause() {
        for (text, cause) in [
            ("", "labels.csv is empty"),
            (
                "address,label\na,x",
                "no header row names the columns url, label",
            ),
            (
                "url,label,Label\na,x,y",
                "line 1: two columns are named label",
            ),
            ("url,label\na,x\nb,y,z", "line 3: the row has more cells"),
            (
                "url,label\na,\"x\nb,y\n",
                "line 2: a cell opens with a quote",
            ),
            (
                "url,label\na,\"x\nb,\"y\"\n",
                "line 2: a cell opens with a quote",
            ),
        ] {
            let message = table(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{text:?} gave {message}");
        }
    }

    #[test]
    fn saved_forms_of_a_list_read_alike() {
        for text in [
            "dean\nreader, senior\n",
            "# titles\n dean \n\n\"reader, senior\"",
            "Titles\n\nTerm\ndean\nreader, senior\n",
            "note;TERM\n;dean\nold;reader, senior\n",
            "dean;\nreader, senior;\n;\n",
        ] {
            assert_eq!(list(text), ["dean", "reader, senior"], "{text:?}");
        }
    }

    #[test]
    fn a_header_word_deep_in_a_list_is_an_entry() {
        assert_eq!(list("week\nyear\nterm\n"), ["week", "year", "term"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn damaged_tables_give_rows_or_name_the_file(body in "[\",;\t\n aé]{0,40}") {
            let text = format!("url,label\n{body}");
            match table(&text) {
                Ok(rows) => prop_assert!(rows.iter().all(|row| row.line <= text.lines().count())),
                Err(error) => prop_assert!(error.to_string().starts_with("labels.csv, line")),
            }
            prop_assert!(list(&body).len() <= body.lines().count());
        }
    }
}
