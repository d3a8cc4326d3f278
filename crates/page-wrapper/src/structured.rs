//! The data that a page publishes for machines.

mod linked_data;
mod microdata;

use std::collections::BTreeMap;
use std::fmt;

use selector_evolve::{Element, Tree};
use serde::Serialize;

pub use self::microdata::{Item, Property};
use crate::{Error, Html};

/// The prefixes of the Open Graph protocol's properties, and of its shops' `product`.
const OPEN_GRAPH: [&str; 7] = [
    "og", "article", "book", "music", "product", "profile", "video",
];

/// A page's JSON-LD, microdata and Open Graph data. Reading them needs no wrapper.
///
/// ```
/// use page_wrapper::structured::Structured;
///
/// let data = Structured::read(
///     r#"<meta property="og:type" content="book">
///        <script type="application/ld+json">{"@type": "Book", "numberOfPages": 96}</script>
///        <p itemscope itemtype="https://schema.org/Person">By <b itemprop="name">Ada</b>"#,
/// )?;
/// assert_eq!(data.json_ld()[0]["numberOfPages"], 96);
/// assert_eq!(data.microdata()[0].text("name"), Some("Ada"));
/// assert_eq!(data.open_graph()["og:type"], ["book"]);
/// # Ok::<(), page_wrapper::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Structured {
    json_ld: Vec<serde_json::Value>,
    microdata: Vec<Item>,
    open_graph: BTreeMap<String, Vec<String>>,
    #[serde(skip)]
    omissions: Vec<Omission>,
}

/// Data that the page holds, but that could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Omission {
    /// A JSON-LD script is malformed beyond repair.
    JsonLd {
        /// Which of the page's JSON-LD scripts it is, counted from 1.
        script: usize,
        /// What is wrong with it.
        reason: String,
    },
    /// The microdata nests too deeply, or repeats so much that it would far outgrow the page.
    Microdata,
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::JsonLd { script, reason } => {
                write!(f, "JSON-LD script {script} is malformed: {reason}")
            }
            Self::Microdata => {
                f.write_str("some microdata is left out: it nests or repeats too much")
            }
        }
    }
}

impl Structured {
    /// Reads a page. What cannot be read is left out, and named in [`omissions`](Self::omissions).
    ///
    /// # Errors
    ///
    /// If the page is larger than [`Page::MAX_BYTES`](page_features::Page::MAX_BYTES).
    pub fn read<'a>(html: impl Into<Html<'a>>) -> Result<Self, Error> {
        let html = html.into();
        html.check_size()?;
        let tree = Tree::parse(html.source);
        let mut data = Self::default();
        let Some(root) = tree.root(0) else {
            return Ok(data);
        };
        let scripts = tree
            .elements()
            .filter(|&element| linked_data::is_script(element));
        for (script, element) in (1..).zip(scripts) {
            if let Err(error) = linked_data::read(element.text(), &mut data.json_ld) {
                let reason = error.to_string();
                data.omissions.push(Omission::JsonLd { script, reason });
            }
        }
        let (items, is_whole) = microdata::read(&tree, html.base(root), html.source.len());
        data.microdata = items;
        data.omissions
            .extend((!is_whole).then_some(Omission::Microdata));
        for (name, value) in tree.elements().filter_map(open_graph_property) {
            data.open_graph
                .entry(name)
                .or_default()
                .push(value.to_owned());
        }
        Ok(data)
    }

    /// The objects of the JSON-LD scripts, in the page's order. An `@graph` stays in its object.
    pub fn json_ld(&self) -> &[serde_json::Value] {
        &self.json_ld
    }

    /// The microdata items that are not another's property, in the page's order.
    pub fn microdata(&self) -> &[Item] {
        &self.microdata
    }

    /// The values of each Open Graph property, such as `og:title`, in the page's order.
    pub fn open_graph(&self) -> &BTreeMap<String, Vec<String>> {
        &self.open_graph
    }

    /// What was left out, and why.
    pub fn omissions(&self) -> &[Omission] {
        &self.omissions
    }

    /// Whether the page has none of the three kinds.
    pub fn is_empty(&self) -> bool {
        self.json_ld.is_empty() && self.microdata.is_empty() && self.open_graph.is_empty()
    }
}

fn open_graph_property(meta: Element<'_>) -> Option<(String, &str)> {
    let value = meta
        .attribute("content")
        .filter(|_| meta.name() == "meta")?
        .trim();
    // The protocol asks for `property`, but many sites write `name`.
    let names = ["property", "name"]
        .into_iter()
        .filter_map(|key| meta.attribute(key));
    let name = names.flat_map(str::split_ascii_whitespace).find(|name| {
        (name.split_once(':')).is_some_and(|(prefix, _)| {
            OPEN_GRAPH
                .iter()
                .any(|known| prefix.eq_ignore_ascii_case(known))
        })
    })?;
    (!value.is_empty()).then(|| (name.to_ascii_lowercase(), value))
}
