//! The model and the wrapper that the command crawls with.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;
use crate::measure::run;

/// The longer half of the pages, which holds most of the text that a wrapper could read.
pub const TOPIC: &str = "long";

const EXAMPLES: &str = "text,field,value
See Section 5.4.1 for details.,section,5.4.1
described in Section 20.11.2 below,section,20.11.2
Section 9.7 lists the 12 operators.,section,9.7
as in Section 38.10.,section,38.10
Version 9.4 added it.,section,
The view pg_stat_activity has one row per process.,catalog,pg_stat_activity
Look it up in pg_class.,catalog,pg_class
pg_type stores data types,catalog,pg_type
Set work_mem first.,catalog,
";

pub struct Focus {
    pub model: PathBuf,
    pub wrapper: PathBuf,
}

/// Trains a model on the folder's own pages, and learns a wrapper of two fields.
pub fn prepare(evoforage: &Path, folder: &Path, scratch: &Path) -> Result<Focus> {
    let mut pages = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().display().to_string();
        if name.ends_with(".html") {
            pages.push((entry.metadata()?.len(), name));
        }
    }
    pages.sort();
    let mut table = String::from("url,label\n");
    for (rank, (_, name)) in pages.iter().enumerate() {
        let label = if 2 * rank < pages.len() {
            "other"
        } else {
            TOPIC
        };
        writeln!(table, "\"{}\",{label}", name.replace('"', "\"\""))?;
    }

    let [labels, examples, model, wrapper] =
        ["labels.csv", "examples.csv", "model.json", "wrapper.json"].map(|name| scratch.join(name));
    fs::write(&labels, table)?;
    fs::write(&examples, EXAMPLES)?;
    let mut train = Command::new(evoforage);
    train.arg("train").arg(folder).arg("--labels").arg(labels);
    run(train.arg("-o").arg(&model))?;
    let mut learn = Command::new(evoforage);
    run(learn.arg("learn").arg(examples).arg("-o").arg(&wrapper))?;
    Ok(Focus { model, wrapper })
}
