//! Serves a page on which a user points at values, and watches the table fill.

mod assets;
mod css;
mod frame;
mod labels;
mod records;
mod server;
mod session;
mod text;

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use page_features::Language;

use self::assets::Assets;
pub use self::server::Server;
use self::session::{Folder, Session};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::fetch::FetchOptions;
use crate::options::{Keys, choices, options};
use crate::{extract, paths, stored};

options! {
    /// Point at values in a browser, and watch the table fill
    ///
    /// Prints an address on this machine, and serves it until Ctrl-C. The examples and the wrapper are
    /// saved after every change, and the same command again carries on.
    #[command(after_help = "Examples:
  evoforage mark https://shop.example/books/ -o books
  evoforage mark saved-pages/ -o books
  evoforage mark server.log -o patterns
  evoforage mark evoforage-out -o labels")]
    pub struct Options {
        /// URLs, saved pages, folders of them or WARC files; a log or marked text; or a crawl
        #[arg(value_name = "PAGES_OR_URL")]
        #[required = true]
        inputs: Vec<PathBuf>,

        /// The folder that keeps the examples and the wrapper, or the labels
        #[arg(long, short, value_name = "DIR")]
        #[required = true]
        #[alias("output")]
        out: PathBuf,

        /// What to mark [default: labels in a crawl, records in other pages, text in other files]
        #[arg(long, value_name = "KIND", ignore_case = true)]
        r#as: Option<Kind>,

        /// Where pages' styles, images and fonts may come from
        #[arg(long, value_name = "SOURCE", ignore_case = true)]
        assets: AssetSource = "auto",

        /// The port on 127.0.0.1 [default: a free one]
        #[arg(long, value_name = "N")]
        port: Option<u16>,

        /// The random seed, as for learn
        #[arg(long, value_name = "N")]
        seed: u64 = "1",

        /// The language of pages that are labelled, as for train
        #[arg(long, value_name = "NAME")]
        language: Language = "english",

        /// How pages that are given by their URLs are fetched.
        #[command(flatten)]
        fetching: FetchOptions,
    }
}

choices! {
    /// What is marked.
    pub enum Kind {
        /// Values on pages, for selectors
        Records = "records",
        /// Spans in lines of text, for regexes
        Text = "text",
        /// Whole pages, for a classifier
        Labels = "labels",
    }
}

choices! {
    /// Where pages' styles, images and fonts may come from.
    pub enum AssetSource {
        /// The saved folder; and the web, for pages that are given by their URLs
        Auto = "auto",
        /// The saved folder alone
        Saved = "saved",
        /// The saved folder and the web, for every page
        Web = "web",
    }
}

impl Options {
    /// Writes the address, and serves it until the context is cancelled.
    ///
    /// # Errors
    ///
    /// As for [`start`](Self::start), and if writing fails.
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<()> {
        let server = self.start(context)?;
        let _graceful = context.stop_gracefully();
        writeln!(out, "{}", server.address())?;
        out.flush()?;
        context.note(format_args!(
            "open that address in a browser; every change is saved in {}, and Ctrl-C stops",
            paths::name(&self.out)
        ));
        while !context.is_cancelled() {
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }

    /// Reads the inputs and the earlier marks, and serves them until the server is dropped.
    ///
    /// ```
    /// use evoforage::{Context, mark};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let folder = folder.path();
    /// std::fs::write(folder.join("list.html"), "<li><b>Moss</b> £8.00<li><b>Fern</b> £6.50")?;
    /// let mut options = mark::Options::default();
    /// options.inputs = vec![folder.join("list.html")];
    /// options.out = folder.join("marks");
    /// let server = options.start(&Context::new())?;
    /// assert!(server.address().starts_with("http://127.0.0.1:"));
    /// # Ok::<(), evoforage::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an input or a file of earlier marks cannot be read, the folder cannot be written or is in
    /// use, or the port is taken.
    pub fn start(&self, context: &Context) -> Result<Server> {
        self.check_rules()?;
        let kind = self.kind()?;
        let listener = server::listen(self.port)?;
        let folder = Folder::open(&self.out)?;
        let (work, pages) = match kind {
            Kind::Records => records::open(self, context)?,
            Kind::Labels => labels::open(self, context)?,
            Kind::Text => (text::open(self, context)?, Arc::default()),
        };
        let session = Session::new(work, folder)?;
        Server::start(listener, session, pages, Assets::new(self, context)?)
    }

    fn kind(&self) -> Result<Kind> {
        if let Some(kind) = self.r#as {
            return Ok(kind);
        }
        let mut kinds = Vec::new();
        for input in &self.inputs {
            kinds.push(if stored::is_crawl(input) {
                Kind::Labels
            } else if extract::kind_of(input, None)? == extract::Kind::Text {
                Kind::Text
            } else {
                Kind::Records
            });
        }
        kinds.dedup();
        match kinds[..] {
            [kind] => Ok(kind),
            _ => Err(Error::option(
                "as",
                "the inputs are of several kinds; say what to mark with --as records, text or labels",
            )),
        }
    }

    /// The inputs, as words of a shell's command.
    fn quoted_inputs(&self) -> String {
        let word = |input: &PathBuf| match paths::as_url(input) {
            Some(url) => quoted(crate::fetch::without_login(&url).as_str()),
            None if paths::is_database(input) => "\"$DATABASE_URL\"".to_owned(),
            None => quoted(&input.to_string_lossy()),
        };
        self.inputs.iter().map(word).collect::<Vec<_>>().join(" ")
    }

    /// A file in the folder, as a word of a shell's command.
    fn quoted_file(&self, name: &str) -> String {
        quoted(&self.out.join(name).to_string_lossy())
    }
}

/// A path or a URL as one word for a POSIX shell, which no command takes for a flag.
fn quoted(word: &str) -> String {
    let start = if word.starts_with('-') && word != "-" {
        "./"
    } else {
        ""
    };
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-:+,@%".contains(c);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => format!("{start}{word}"),
        false => format!("'{start}{}'", word.replace('\'', r"'\''")),
    }
}

/// A field's name or a label as it was typed, in the spelling of a known one that differs only in case.
fn spelled<'a>(typed: &str, mut known: impl Iterator<Item = &'a str>) -> Result<String> {
    let typed = typed.split_whitespace().collect::<Vec<_>>().join(" ");
    if typed.is_empty() {
        return Err(Error::input("type a name first"));
    }
    let same = known.find(|name| name.to_lowercase() == typed.to_lowercase());
    Ok(same.map_or(typed, str::to_owned))
}

#[cfg(test)]
mod tests {
    use super::quoted;

    #[test]
    fn a_word_stays_one_word_in_a_shell() {
        for (word, written) in [
            ("saved/a.html", "saved/a.html"),
            (
                "https://a.example/?x=1&y=$(z)",
                "'https://a.example/?x=1&y=$(z)'",
            ),
            ("Ada's pages", r"'Ada'\''s pages'"),
            ("-o", "./-o"),
        ] {
            assert_eq!(quoted(word), written);
        }
    }
}
