//! Finds the page that a cell names.

use std::path::{Path, PathBuf};

use page_features::Url;

/// A cell of the page column: a URL, a path from the table or from a folder of pages, or the end of either.
#[derive(Debug)]
pub struct PageName {
    urls: Vec<Url>,
    ending: String,
}

impl PageName {
    pub fn new(written: &str, table: &Path, sources: &[PathBuf]) -> Self {
        let slashed = written.replace('\\', "/");
        let folders = sources.iter().map(PathBuf::as_path).chain(table.parent());
        let paths = folders.filter_map(|folder| folder.join(&slashed).canonicalize().ok());
        let mut urls: Vec<Url> = paths
            .filter_map(|path| Url::from_file_path(path).ok())
            .collect();
        urls.extend(Url::parse(written).ok());
        urls.iter_mut().for_each(|url| url.set_fragment(None));
        let encoded = Url::parse(&format!("file:///{}", slashed.trim_start_matches('/')));
        let ending = encoded.map_or(slashed, |url| url.as_str()["file://".len()..].to_owned());
        Self { urls, ending }
    }

    /// How well the name fits a page; lower is better.
    pub fn fit(&self, url: &Url) -> Option<usize> {
        let exact = self.urls.iter().position(|own| own == url);
        let has_ending = |url: &str| url.ends_with(&self.ending);
        let is_end =
            has_ending(url.as_str()) || url.as_str().strip_suffix(".gz").is_some_and(has_ending);
        exact.or(is_end.then_some(usize::MAX))
    }

    /// The index of the page that fits best, if any fits. The error is two that fit equally well.
    pub fn find<'a>(
        &self,
        urls: impl Iterator<Item = &'a Url> + Clone,
    ) -> Result<Option<usize>, [&'a Url; 2]> {
        let mut fits = urls
            .enumerate()
            .filter_map(|(index, url)| Some((self.fit(url)?, index, url)));
        let Some((best, index, url)) = fits.clone().min() else {
            return Ok(None);
        };
        match fits.find(|&(fit, _, other)| fit == best && other != url) {
            Some((.., other)) => Err([url, other]),
            None => Ok(Some(index)),
        }
    }

    /// The file that it names, if that is there.
    pub fn file(&self) -> Option<PathBuf> {
        let files = self.urls.iter().filter(|url| url.scheme() == "file");
        files
            .filter_map(|url| url.to_file_path().ok())
            .find(|path| path.is_file())
    }

    /// The address that it names, if that is on the web.
    pub fn address(&self) -> Option<&Url> {
        self.urls
            .iter()
            .find(|url| matches!(url.scheme(), "http" | "https"))
    }
}
