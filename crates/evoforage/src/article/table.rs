//! Tells a table of data from one that lays a page out, and puts its cells in their columns.

use selector_evolve::Element;

use super::sizes::rank;

/// Cells that span several columns or rows shift others only within this many columns.
const MAX_SPANNED_COLUMNS: usize = 64;

/// A table of data.
pub struct Table<'t> {
    /// A place that a spanning cell covers is empty.
    pub rows: Vec<Vec<Option<Element<'t>>>>,
    has_header: bool,
}

impl<'t> Table<'t> {
    /// The table's grid, unless its cells are better read as paragraphs.
    pub fn read(table: Element<'t>, keeps: impl Fn(Element<'t>) -> bool) -> Option<Self> {
        if matches!(table.attribute("role"), Some("presentation" | "none"))
            || table.descendants().any(|inner| inner.name() == "table")
        {
            return None;
        }
        let mut rows = Vec::new();
        let groups = table.children().filter(|&group| keeps(group));
        for group in groups {
            // For each column, how many more rows a cell above covers.
            let mut covered = [0; MAX_SPANNED_COLUMNS];
            for row in group
                .children()
                .filter(|&row| row.name() == "tr" && keeps(row))
            {
                let cells = row
                    .children()
                    .filter(|&cell| matches!(cell.name(), "td" | "th") && keeps(cell));
                rows.push(place(cells, &mut covered));
            }
        }
        rows.retain(|row| !row.is_empty());

        let is_head = |cell: &Element<'_>| {
            cell.name() == "th"
                || cell.text().trim().is_empty()
                || cell
                    .path()
                    .nth(2)
                    .is_some_and(|group| group.name() == "thead")
        };
        let has_header = rows.first()?.iter().flatten().all(is_head);
        let is_block = |inner: Element<'_>| inner.name() == "pre" || rank(inner).is_some();
        let has_columns = rows.iter().any(|row| row.iter().flatten().count() > 1);
        let is_data = has_header || !table.descendants().any(is_block);
        (has_columns && rows.len() > 1 && is_data).then_some(Self { rows, has_header })
    }

    /// The table in Markdown, given its cells' Markdown. It must have a header, if an empty one.
    pub fn markdown(&self, mut cells: Vec<Vec<String>>) -> String {
        let width = cells.iter().map(Vec::len).max().unwrap_or(0);
        if !self.has_header {
            cells.insert(0, Vec::new());
        }
        cells[0].resize(width, String::new());
        cells.insert(1, vec!["---".to_owned(); width]);
        let line = |row: Vec<String>| {
            // A short row is valid, and filling those of a very wide table would be quadratic.
            let missing = width.min(MAX_SPANNED_COLUMNS).saturating_sub(row.len());
            let row: Vec<_> = row.iter().map(|cell| cell.replace('|', "\\|")).collect();
            format!("| {} |{}", row.join(" | "), "  |".repeat(missing))
        };
        cells.into_iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

fn place<'t>(
    cells: impl Iterator<Item = Element<'t>>,
    covered: &mut [usize; MAX_SPANNED_COLUMNS],
) -> Vec<Option<Element<'t>>> {
    let mut row = Vec::new();
    for cell in cells {
        while covered.get(row.len()).is_some_and(|&rows| rows > 0) {
            row.push(None);
        }
        let span = |name| {
            cell.attribute(name)
                .and_then(|span| span.trim().parse::<usize>().ok())
        };
        let height = match span("rowspan") {
            Some(0) => usize::MAX,
            rows => rows.unwrap_or(1),
        };
        let width = span("colspan").unwrap_or(1).max(1);
        covered
            .iter_mut()
            .skip(row.len())
            .take(width)
            .for_each(|rows| *rows = height);
        row.push(Some(cell));
    }
    covered
        .iter_mut()
        .for_each(|rows| *rows = rows.saturating_sub(1));
    row
}
