//! Bytes in, [`Page`] out: the title, visible text, text by zone, blocks, links and forms of a web
//! page, from one pass over its HTML.
//!
//! A `Page` is owned and `Send`, so one parse can serve a classifier, a link policy and an
//! extractor on any thread. If you only follow links, [`Outline::scan`] is cheaper still.
//!
//! Choose `scraper` instead when you need CSS selectors or the exact tree that a browser builds
//! from broken markup, and `lol_html` to rewrite HTML.
//!
//! ```
//! use page_features::{Page, Url, Zone};
//!
//! let html = "<title>Staff</title><h1>Our <b>pe</b>ople</h1><a href='ada.html'>Ada</a>";
//! let page = Page::from_html(Url::parse("https://example.org/staff/")?, html)?;
//!
//! assert_eq!(page.title(), "Staff");
//! assert_eq!(page.text(), "Our people\nAda");
//! assert_eq!(page.zone_text(Zone::Header).collect::<Vec<_>>(), ["Our people"]);
//! let link = page.links().next().unwrap();
//! assert_eq!(link.url().as_str(), "https://example.org/staff/ada.html");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! - `archive`: `WarcReader`, `WarcWriter` and `Folder`, for pages that are stored on disk.
//! - `codings`: `Decompressed`, for bodies that come compressed.
#![cfg_attr(docsrs, feature(doc_cfg))]

mod analysis;
#[cfg(feature = "archive")]
mod archive;
#[cfg(feature = "codings")]
mod codings;
mod error;
mod features;
mod form;
mod html;
mod outline;
mod page;
mod terms;
mod zone;

pub use analysis::{Analysis, Analyzer, Language, Word};
#[cfg(feature = "archive")]
pub use archive::{Folder, RawPage, WarcReader, WarcWriter};
#[cfg(feature = "codings")]
pub use codings::Decompressed;
pub use error::Error;
pub use features::{
    Feature, FeatureExtractor, FeatureKey, Features, Group, StandardExtractor, TermExtractor,
};
pub use form::{
    Choice, Field, FieldKind, Form, FormJudge, FormKind, FormVerdict, Method, Submission,
};
pub use html::is_binary;
pub use outline::{Directives, LinkKind, LinkTarget, Outline, refresh_target};
pub use page::{Block, Element, Link, Page};
pub use terms::TermList;
pub use url::Url;
pub use zone::{Zone, ZoneSet};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
