//! Pages' labels: from `url,label` tables, or else from the names of sub-folders.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use page_features::Url;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::pages::Input;
use crate::{paths, table};

#[derive(Debug)]
struct Row {
    url: String,
    label: String,
    table: Arc<Path>,
    line: usize,
}

impl Row {
    fn place(&self) -> String {
        paths::place(&self.table, self.line)
    }
}

/// The labels of pages, as a user gave them.
///
/// ```
/// use evoforage::{Context, labels::Labels, pages};
///
/// # let folder = tempfile::tempdir()?;
/// # let folder = folder.path();
/// let (page, table) = (folder.join("ada.html"), folder.join("labels.csv"));
/// std::fs::write(&page, "<h1>Ada Quill</h1>")?;
/// std::fs::write(&table, "url,label\nada.html,staff")?;
///
/// let context = Context::new();
/// let labels = Labels::read(&[table], &context)?;
/// let mut found = Vec::new();
/// pages::for_each(&[page], &context, |input| labels.of(&input).label, |label| Ok(found.extend(label)))?;
/// assert_eq!(found, ["staff"]);
/// # Ok::<(), evoforage::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Labels {
    rows: Vec<Row>,
    /// Each table, with the end of its rows.
    tables: Vec<(PathBuf, usize)>,
    by_url: HashMap<Url, usize>,
    /// For what people type: no scheme, no last slash, or only the end of a file's path.
    by_loose_name: HashMap<String, usize>,
}

/// What [`Labels::of`] found for a page.
#[derive(Debug)]
pub struct Found {
    /// The page's label, if it has one.
    pub label: Option<String>,
    row: Option<usize>,
    url: Url,
}

impl Labels {
    /// Reads tables with the columns url and label. With none, a page's label is its folder's name.
    ///
    /// # Errors
    ///
    /// If a table is malformed or empty, or gives one URL two labels.
    pub fn read(tables: &[PathBuf], context: &Context) -> Result<Self> {
        let mut labels = Self::default();
        for path in tables {
            let (start, table) = (labels.rows.len(), Arc::<Path>::from(path.as_path()));
            for row in table::read_table(path, ["url", "label"])? {
                let (table, line) = (Arc::clone(&table), row.line);
                match row.cells {
                    [_, label] if label.is_empty() => {}
                    [url, _] if url.is_empty() => {
                        return Err(Error::input("the label has no URL").at(path, line));
                    }
                    [url, label] => labels.rows.push(Row {
                        url,
                        label,
                        table,
                        line,
                    }),
                }
            }
            if labels.rows.len() == start {
                return Err(Error::file_that(
                    path,
                    "has no labels; fill in its label column",
                ));
            }
            labels.tables.push((path.clone(), labels.rows.len()));
        }
        labels.unify_letter_case();
        labels.index(context)?;
        Ok(labels)
    }

    /// One label for the pages at these URLs, and none for any other. `flag` names where they were given.
    pub(crate) fn for_urls(
        urls: &[String],
        label: &str,
        flag: &str,
        context: &Context,
    ) -> Result<Self> {
        let table = Arc::<Path>::from(Path::new(flag));
        let row = |(url, line): (&String, usize)| Row {
            url: url.clone(),
            label: label.to_owned(),
            table: Arc::clone(&table),
            line,
        };
        let mut labels = Self {
            rows: urls.iter().zip(1..).map(row).collect(),
            tables: vec![(flag.into(), urls.len())],
            ..Self::default()
        };
        labels.index(context)?;
        Ok(labels)
    }

    /// `Faculty` and `faculty` are one label, spelled in lower case if any row does so.
    fn unify_letter_case(&mut self) {
        let mut spellings: HashMap<String, String> = HashMap::new();
        for row in &self.rows {
            let lower = row.label.to_lowercase();
            if lower == row.label || !spellings.contains_key(&lower) {
                spellings.insert(lower, row.label.clone());
            }
        }
        for row in &mut self.rows {
            row.label.clone_from(&spellings[&row.label.to_lowercase()]);
        }
    }

    fn index(&mut self, context: &Context) -> Result<()> {
        let mut written: HashMap<&str, &Row> = HashMap::new();
        let mut overruled = Vec::new();
        for (index, row) in self.rows.iter().enumerate() {
            let first = *written.entry(&row.url).or_insert(row);
            if first.label != row.label {
                let (url, label, there) = (&row.url, &row.label, first.place());
                let problem = format!(
                    "{url} is labelled {label:?} here, but {:?} at {there}",
                    first.label
                );
                return Err(Error::input(problem).at(&row.table, row.line));
            }
            let Some(url) = Url::parse(&row.url)
                .ok()
                .filter(|_| row.url.contains("://"))
            else {
                self.by_loose_name
                    .entry(typed_name(&row.url))
                    .or_insert(index);
                continue;
            };
            self.by_loose_name.entry(loose_name(&url)).or_insert(index);
            match self.by_url.entry(without_fragment(&url)) {
                Entry::Vacant(slot) => drop(slot.insert(index)),
                Entry::Occupied(slot) if self.rows[*slot.get()].label != row.label => {
                    overruled.push(row)
                }
                Entry::Occupied(_) => {}
            }
        }
        if let Some(first) = overruled.first() {
            context.note(format_args!(
                "{}: an earlier row spells this URL differently and gives another label, which stands ({} such in all)",
                first.place(),
                overruled.len()
            ));
        }
        Ok(())
    }

    /// Looks a page up by its URL, or by the end of its file's path.
    pub fn of(&self, input: &Input) -> Found {
        let url = without_fragment(input.page.url());
        if self.tables.is_empty() {
            return Found {
                label: input.label.clone(),
                row: None,
                url,
            };
        }
        let row = self.by_url.get(&url).or_else(|| {
            let name = loose_name(&url);
            let tails = name.match_indices('/').map(|(at, _)| &name[at + 1..]);
            let tails = tails.filter(|_| url.scheme() == "file");
            let mut names = std::iter::once(name.as_str()).chain(tails);
            names.find_map(|name| self.by_loose_name.get(name))
        });
        let label = row.map(|&row| self.rows[row].label.clone());
        Found {
            label,
            row: row.copied(),
            url,
        }
    }

    /// Begins to count which rows meet a page.
    pub fn tally(&self) -> Tally<'_> {
        Tally {
            labels: self,
            is_used: vec![false; self.rows.len()],
            labelled: 0,
            unlabelled: 0,
            example: None,
        }
    }
}

/// Which rows have met a page, and how many pages have met none.
#[derive(Debug)]
pub struct Tally<'a> {
    labels: &'a Labels,
    is_used: Vec<bool>,
    labelled: usize,
    unlabelled: usize,
    example: Option<Url>,
}

impl Tally<'_> {
    /// Counts one page.
    pub fn add(&mut self, found: &Found) {
        if let Some(row) = found.row {
            self.is_used[row] = true;
        }
        if found.label.is_some() {
            self.labelled += 1;
        } else {
            self.unlabelled += 1;
            self.example.get_or_insert_with(|| found.url.clone());
        }
    }

    /// The URLs of the rows that have met no page.
    pub(crate) fn unmatched(&self) -> impl Iterator<Item = &str> {
        let rows = self.labels.rows.iter().enumerate();
        rows.filter(|&(index, _)| !self.matches_a_page(index))
            .map(|(_, row)| row.url.as_str())
    }

    fn matches_a_page(&self, index: usize) -> bool {
        let url = Url::parse(&self.labels.rows[index].url).ok();
        let first = url.and_then(|url| self.labels.by_url.get(&without_fragment(&url)));
        self.is_used[first.map_or(index, |&first| first)]
    }

    /// As [`check`](Self::check), with no note.
    pub(crate) fn check_matches(&self) -> Result<()> {
        let mut start = 0;
        for (path, end) in &self.labels.tables {
            let row = &self.labels.rows[start];
            if !(start..*end).any(|index| self.matches_a_page(index)) {
                let page = self
                    .example
                    .iter()
                    .map(|url| format!(", and a page without a label has {url}"));
                return Err(Error::input(format!(
                    "the label table {} matches no page: its first URL is {}{}",
                    paths::name(path),
                    row.url,
                    page.collect::<String>()
                )));
            }
            start = *end;
        }
        if self.labelled == 0 {
            return Err(Error::input(
                "no page has a label: give --labels a table with the columns url and label, or put the pages in one sub-folder for each label",
            ));
        }
        Ok(())
    }

    /// Notes how many pages have no label.
    ///
    /// # Errors
    ///
    /// If a table matched no page, or no page has a label.
    pub fn check(&self, context: &Context) -> Result<()> {
        self.check_matches()?;
        let all = self.labelled + self.unlabelled;
        match self.unlabelled {
            0 => {}
            1 => context.note(format_args!(
                "1 of {all} pages has no label and is left out"
            )),
            count => context.note(format_args!(
                "{count} of {all} pages have no label and are left out"
            )),
        }
        Ok(())
    }
}

fn without_fragment(url: &Url) -> Url {
    let mut url = url.clone();
    url.set_fragment(None);
    url
}

fn loose_name(url: &Url) -> String {
    match url.to_file_path().ok().filter(|_| url.scheme() == "file") {
        Some(path) => typed_name(&path.to_string_lossy()),
        None => {
            let url = without_fragment(url);
            typed_name(
                url.as_str()
                    .split_once("://")
                    .map_or(url.as_str(), |(_, rest)| rest),
            )
        }
    }
}

fn typed_name(text: &str) -> String {
    let parts = text
        .split(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "." | ".."));
    parts.collect::<Vec<_>>().join("/")
}
