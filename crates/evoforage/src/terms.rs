//! Reads the lists of terms that `--terms` names.

use std::path::PathBuf;

use page_features::TermList;

use crate::error::{Error, Result};
use crate::table;

pub fn read_term_lists(files: &[(String, PathBuf)]) -> Result<Vec<TermList>> {
    let mut lists: Vec<TermList> = Vec::new();
    for (name, path) in files {
        if lists.iter().any(|list| list.name() == name) {
            let problem = format!("--terms names the list {name:?} twice");
            return Err(Error::option("terms", problem));
        }
        let items = table::read_list(path, &["term", "terms"])?;
        if items.is_empty() {
            return Err(Error::file_that(path, "has no terms"));
        }
        lists.push(TermList::new(name, items.iter().map(|item| &item.text)));
    }
    Ok(lists)
}
