//! Hands each step of a job what the earlier ones will make, and checks all before any work.

use std::path::{Path, PathBuf};

use super::origin::{OUTPUTS, Origin};
use crate::error::{Error, Result};
use crate::options::{Keys, Value};
use crate::{crawl, evaluate, export, files, learn, paths, scrape, train};

/// The steps, in the order in which they run.
pub struct Plan {
    pub out: PathBuf,
    pub scrape: Option<scrape::Options>,
    pub learn: Option<learn::Options>,
    pub collect: Option<crawl::Options>,
    pub train: Option<train::Options>,
    pub crawl: Option<crawl::Options>,
    pub export: Option<export::Options>,
    pub evaluate: Option<evaluate::Options>,
}

impl Plan {
    pub fn connect(mut self, origin: &Origin) -> Result<Self> {
        let has_steps = self.learn.is_some() || self.train.is_some() || self.crawl.is_some();
        if let Some(scrape) = &mut self.scrape {
            if has_steps || self.collect.is_some() {
                let problem = "[scrape] learns and crawls by itself; only [export] and [evaluate] can stand beside it";
                return Err(origin.place("scrape", Error::usage(problem)));
            }
            check_inputs("scrape", scrape, origin)?;
            scrape.out = Some(self.out.clone());
            origin.locate("scrape", scrape.check_rules())?;
        } else if !has_steps {
            let problem = "the job asks for nothing: it needs a [scrape], [learn], [train] or [crawl] section";
            return Err(match origin.file() {
                Some(file) => Error::usage(problem).in_file(file),
                None => Error::usage(problem),
            });
        }
        let (mut wrapper, mut model, mut collected, mut crawled) = (None, None, None, None);
        if let Some(learn) = &mut self.learn {
            check_inputs("learn", learn, origin)?;
            let output = (learn.output).get_or_insert_with(|| self.out.join("wrapper.json"));
            wrapper = Some(output.clone());
            origin.locate("learn", learn.check_rules())?;
        }
        if let Some(collect) = &mut self.collect {
            check_inputs("collect", collect, origin)?;
            (collect.out).get_or_insert_with(|| self.out.join("collected"));
            collected = Some(place_of(collect));
            (collect.check()).map_err(|error| origin.place("collect", error))?;
        }
        if let Some(train) = &mut self.train {
            check_inputs("train", train, origin)?;
            if !train.output.is_given() {
                train.output = self.out.join("model.json");
            }
            if train.pages.is_empty() {
                train.pages.extend(collected);
            }
            model = Some(train.output.clone());
            origin.locate("train", train.check())?;
        }
        if let Some(crawl) = &mut self.crawl {
            check_inputs("crawl", crawl, origin)?;
            crawl.out = Some(self.out.clone());
            crawl.wrapper = crawl.wrapper.take().or(wrapper);
            if crawl.focus.model.is_none()
                && crawl.focus.keywords.is_empty()
                && crawl.like.is_empty()
            {
                crawl.focus.model.clone_from(&model);
            }
            model = crawl.focus.model.clone().or(model);
            crawled = Some(place_of(crawl));
            (crawl.check()).map_err(|error| origin.place("crawl", error))?;
            self.export.get_or_insert_default();
        }
        if let Some(export) = &mut self.export {
            let store = match (&self.scrape, &self.crawl) {
                (Some(scrape), _) => &scrape.store,
                (_, Some(crawl)) => &crawl.store,
                _ => return Err(origin.place("export", Error::usage("[export] needs a [crawl]"))),
            };
            check_inputs("export", export, origin)?;
            *export = export_of(Some(export.clone()), store.clone(), &self.out);
            origin.locate("export", export.check())?;
        }
        if let Some(evaluate) = &mut self.evaluate {
            check_inputs("evaluate", evaluate, origin)?;
            if !evaluate.file.is_given() {
                evaluate.file = model.unwrap_or_default();
            }
            if evaluate.inputs.is_empty() && evaluate.r#match.is_none() {
                evaluate.inputs.extend(crawled);
            }
            origin.locate("evaluate", evaluate.check_rules())?;
        }
        Ok(self)
    }

    /// Makes the job's folders, and fails now if a later step could not save its result.
    pub fn check_outputs(&self, origin: &Origin) -> Result<()> {
        files::make_folder(&self.out)?;
        let collect = (self.collect.as_ref()).filter(|collect| collect.store.is_none());
        if let Some(folder) = collect.and_then(|collect| collect.out.as_deref())
            && !paths::is_database(folder)
        {
            files::make_folder(folder)
                .map_err(|error| origin.place("collect", error.of_key("out")))?;
        }
        let wrapper = (self.learn.as_ref()).and_then(|learn| learn.output.as_ref());
        let model = self.train.as_ref().map(|train| &train.output);
        for (section, product) in [("learn", wrapper), ("train", model)] {
            // One that is there may be kept as it is. If not, its own step checks it.
            if let Some(product) = product.filter(|product| !product.is_file()) {
                files::check_saved_output(product, origin.file())
                    .map_err(|error| origin.place(section, error.of_key("output")))?;
            }
        }
        Ok(())
    }
}

/// The export of a job's crawl.
pub fn export_of(
    export: Option<export::Options>,
    store: Option<String>,
    out: &Path,
) -> export::Options {
    let mut export = export.unwrap_or_default();
    match store {
        Some(store) => export.store = Some(store),
        None => export.dir = Some(out.to_owned()),
    }
    export
}

/// The crawl's database or folder.
fn place_of(crawl: &crawl::Options) -> PathBuf {
    let store = crawl.store.as_ref().map(PathBuf::from);
    store.or_else(|| crawl.out.clone()).unwrap_or_default()
}

fn check_inputs(section: &str, options: &mut dyn Keys, origin: &Origin) -> Result<()> {
    for key in options.keys() {
        if OUTPUTS.contains(&key.name.as_str()) {
            continue;
        }
        for (_, path) in key.value.paths() {
            if let (false, Err(error)) = (
                paths::is_database(path) || paths::as_url(path).is_some(),
                path.metadata(),
            ) {
                let error = Error::reading(path, error).of_key(&key.name);
                return Err(origin.place(section, error));
            }
        }
    }
    Ok(())
}
