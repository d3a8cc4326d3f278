//! The pages' articles, as a column or as a folder of Markdown files.

use std::path::Path;

use focused_crawler::Record;

use crate::article::Article;
use crate::context::Context;
use crate::error::Result;
use crate::files;
use crate::text::EmptyArticles;

#[derive(Debug, Default)]
pub struct Articles {
    empty: EmptyArticles,
    files: usize,
}

impl Articles {
    pub fn text(&mut self, record: &Record, as_markdown: bool) -> String {
        let article = record.parse().map(|page| Article::find(&page));
        let text = article.map(|article| article.written(as_markdown));
        let text = text.unwrap_or_default();
        self.empty.count(&record.url, &text);
        text
    }

    pub fn save(&mut self, record: &Record, folder: &Path) -> Result<()> {
        let Some(page) = record.parse() else {
            self.empty.count(&record.url, "");
            return Ok(());
        };
        let article = Article::find(&page);
        let markdown = article.markdown();
        self.empty.count(&record.url, &markdown);
        self.files += 1;
        let path = folder.join(article.file_name());
        files::write(&path, article.under_front_matter(&markdown))
    }

    pub fn report(&self, folder: Option<&Path>, context: &Context) {
        self.empty.warn(context);
        if let Some(folder) = folder {
            let noun = if self.files == 1 { "file" } else { "files" };
            context.note(format_args!(
                "wrote {} {noun} to {}",
                self.files,
                folder.display()
            ));
        }
    }
}
