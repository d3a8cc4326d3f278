//! Reads the labelled sites.

use std::path::Path;

use anyhow::{Result, ensure};
use page_features::{Page, RawPage, WarcReader};

pub struct Site {
    pub name: String,
    pub pages: Vec<Labelled>,
}

pub struct Labelled {
    pub raw: RawPage,
    pub page: Page,
    pub label: String,
}

impl Site {
    pub fn is_university(&self) -> bool {
        self.name != "misc"
    }
}

/// Each table lists its file's pages in their order.
pub fn read(folder: &Path) -> Result<Vec<Site>> {
    let mut names = Vec::new();
    for entry in folder.read_dir()? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        names.extend(file.strip_suffix(".warc.gz").map(str::to_owned));
    }
    ensure!(
        names.len() > 1,
        "{} needs at least two .warc.gz files",
        folder.display()
    );
    names.sort();
    names
        .into_iter()
        .map(|name| read_site(folder, name))
        .collect()
}

fn read_site(folder: &Path, name: String) -> Result<Site> {
    let mut table = csv::Reader::from_path(folder.join(format!("{name}.csv")))?;
    let rows: Vec<(String, String)> = table.deserialize().collect::<Result<_, _>>()?;
    let records: Vec<_> = WarcReader::open(folder.join(format!("{name}.warc.gz")))?.collect();
    ensure!(
        rows.len() == records.len(),
        "{name}: the table and the pages differ in number"
    );
    let readable = records
        .into_iter()
        .zip(rows)
        .filter_map(|(raw, (_, label))| {
            let raw = raw.ok()?;
            Some(Labelled {
                page: raw.parse().ok()?,
                raw,
                label,
            })
        });
    Ok(Site {
        name,
        pages: readable.collect(),
    })
}

/// The pages of all sites but one.
pub fn except<'a>(sites: &'a [Site], left_out: &'a Site) -> impl Iterator<Item = &'a Labelled> {
    let others = sites.iter().filter(|site| site.name != left_out.name);
    others.flat_map(|site| &site.pages)
}
