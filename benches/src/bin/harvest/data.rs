//! The labelled WARC files of a data folder, and the models trained on them.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ga_classifier::{Model, Trainer, TrainingSet};
use page_features::{RawPage, Url, WarcReader};

/// `NAME.warc.gz`, with the labels of `NAME.csv`.
pub struct Archive {
    pub name: String,
    pub pages: Vec<(RawPage, String)>,
}

impl Archive {
    pub fn read_all(folder: &Path) -> Result<Vec<Self>> {
        let mut archives = Vec::new();
        for entry in std::fs::read_dir(folder)
            .with_context(|| format!("cannot read {}", folder.display()))?
        {
            if let Some(name) = entry?
                .file_name()
                .to_string_lossy()
                .strip_suffix(".warc.gz")
            {
                archives
                    .push(Self::read(folder, name).with_context(|| format!("cannot read {name}"))?);
            }
        }
        ensure!(
            archives.len() > 1,
            "{} holds fewer than two .warc.gz files",
            folder.display()
        );
        archives.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(archives)
    }

    fn read(folder: &Path, name: &str) -> Result<Self> {
        let mut labels = HashMap::new();
        for row in csv::Reader::from_path(folder.join(format!("{name}.csv")))?.deserialize() {
            let (url, label): (String, String) = row?;
            labels.insert(Url::parse(&url)?, label);
        }
        let mut pages = Vec::new();
        for page in WarcReader::open(folder.join(format!("{name}.warc.gz")))? {
            let page = page?;
            let label = labels
                .get(page.url())
                .with_context(|| format!("{} has no label", page.url()))?;
            pages.push((page, label.clone()));
        }
        Ok(Self {
            name: name.to_owned(),
            pages,
        })
    }
}

/// The model trained on every archive but this one. It is read from `cache` if it is there.
pub fn model_without(name: &str, archives: &[Archive], cache: Option<&Path>) -> Result<Model> {
    let file = cache.map(|folder| folder.join(format!("{name}.json")));
    if let Some(file) = file.as_ref().filter(|file| file.exists()) {
        return Ok(Model::load(file)?);
    }
    eprintln!("training without {name}");
    let mut set = TrainingSet::default();
    for (page, label) in archives
        .iter()
        .filter(|archive| archive.name != name)
        .flat_map(|archive| &archive.pages)
    {
        if let Ok(page) = page.parse() {
            set.add(&page, label);
        }
    }
    let model = Trainer::new().seed(1).train(&set)?;
    if let (Some(folder), Some(file)) = (cache, file) {
        std::fs::create_dir_all(folder)?;
        model.save(file)?;
    }
    Ok(model)
}
