//! A page's article without its menus, as plain text or as Markdown.

mod blocks;
mod clutter;
mod escape;
mod lines;
mod locate;
mod paragraph;
mod readability;
mod sizes;
mod table;
#[cfg(test)]
mod tests;

use page_features::{Page, Url};
use selector_evolve::Tree;

use self::blocks::Blocks;
use self::locate::Selection;

/// The part of a page that a reader came for: no menus, sidebars, comments or photo captions.
///
/// A page that has no article, such as a table of contents, gives all its text but for those.
///
/// ```
/// use evoforage::article::Article;
/// use evoforage::page_features::Page;
///
/// let page = Page::from_html(
///     "https://garden.example/notes/moss".parse()?,
///     "<title>Moss | Garden notes</title><nav><a href=/>Home</a></nav>
///      <h1>Moss</h1><p>It likes <a href=shade>shade</a>.<ul><li>Mist it<li>Wait</ul>",
/// )?;
/// let article = Article::find(&page);
/// assert_eq!(article.text(), "It likes shade.\n\nMist it\nWait");
/// assert_eq!(
///     article.markdown(),
///     "# Moss\n\nIt likes [shade](https://garden.example/notes/shade).\n\n- Mist it\n- Wait"
/// );
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Article {
    tree: Tree,
    selection: Selection,
    url: Url,
    base: Url,
    title: String,
}

impl Article {
    /// Finds the article of a page.
    pub fn find(page: &Page) -> Self {
        let tree = Tree::parse(page.source());
        Self {
            selection: locate::select(&tree, page.title()),
            tree,
            url: page.url().clone(),
            base: page.base().clone(),
            title: page.title().to_owned(),
        }
    }

    /// The page's URL.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// The page's title.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The article's body, without a headline that only repeats the [title](Self::title).
    ///
    /// Empty lines part the paragraphs, and tabs a table's cells. Code keeps its indentation.
    pub fn text(&self) -> String {
        Blocks::plain(&self.selection).write(&self.tree)
    }

    /// The article as GitHub's Markdown, with its headline, and with absolute links.
    ///
    /// Whatever in the page's text would read as Markdown or HTML is escaped.
    pub fn markdown(&self) -> String {
        Blocks::markdown(&self.selection, &self.base).write(&self.tree)
    }

    /// The [Markdown](Self::markdown) as a file's content, under YAML front matter with `url` and
    /// `title`.
    pub fn markdown_file(&self) -> String {
        self.under_front_matter(&self.markdown())
    }

    pub(crate) fn under_front_matter(&self, markdown: &str) -> String {
        let (url, title) = (escape::yaml(self.url.as_str()), escape::yaml(&self.title));
        format!("---\nurl: {url}\ntitle: {title}\n---\n\n{markdown}\n")
    }

    /// A name for that file, such as `garden-example-notes-moss-1f0c9a7e5b3d2468.md`.
    ///
    /// It holds the start of the URL's ASCII letters and digits, and a hash of the whole URL. So it
    /// is valid on every file system, differs between pages, and stays the same from run to run.
    pub fn file_name(&self) -> String {
        const MAX_WORDS_BYTES: usize = 80;
        let place = self.url[url::Position::BeforeHost..].as_bytes();
        let place = percent_encoding::percent_decode(place).decode_utf8_lossy();
        let words = place.split(|letter: char| !letter.is_ascii_alphanumeric());
        let words = words.filter(|word| !word.is_empty());
        let mut name: String = words.flat_map(|word| [word, "-"]).collect();
        if name.len() > MAX_WORDS_BYTES {
            name.truncate(MAX_WORDS_BYTES);
            name = format!("{}-", name.trim_end_matches('-'));
        }
        let hash = xxhash_rust::xxh3::xxh3_64(self.url.as_str().as_bytes());
        format!("{}{hash:016x}.md", name.to_ascii_lowercase())
    }

    /// The Markdown or the plain text.
    pub(crate) fn written(&self, as_markdown: bool) -> String {
        if as_markdown {
            self.markdown()
        } else {
            self.text()
        }
    }
}
