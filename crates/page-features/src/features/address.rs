//! Features of a URL. The host takes no part: a model must work on sites that it has never seen.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use url::Url;

use super::Sink;
use super::shape::{few, push_masked, push_shape};
use crate::Group;

const TOKENS: Group = Group::new("url");
const PLACES: Group = Group::new("url-place");
const SHAPE: Group = Group::new("url-shape");

/// What servers and authors call the page that stands for its folder.
const INDEX_NAMES: [&str; 6] = ["index", "home", "homepage", "welcome", "default", "main"];
/// How many of a path's last segments are read.
const SEGMENTS: usize = 12;

/// A web URL's path, spelled so that `/a/`, `/a` and `/a/index.html` have the same segments.
pub(super) struct Address {
    /// Decoded, and in lower case.
    path: String,
    /// The part of it that holds the segments.
    span: Range<usize>,
    ending: &'static str,
}

impl Address {
    /// `None` unless the URL is HTTP or HTTPS: a local file's folder may be its label.
    pub fn of(url: &Url) -> Option<Self> {
        if !matches!(url.scheme(), "http" | "https") {
            return None;
        }
        let path = percent_decode_str(url.path())
            .decode_utf8_lossy()
            .to_lowercase();
        let (folders, file) = path.rsplit_once('/').unwrap_or_default();
        // Mirrors and archives put the first host at the head of the path.
        let first = folders
            .split('/')
            .nth(1)
            .filter(|first| is_host_name(first));
        let start = first.map_or(0, |host| host.len() + 1);
        let (stem, extension) = split_extension(file);
        let folder = folders
            .rsplit('/')
            .next()
            .map(|folder| folder.trim_start_matches('~'));
        let (ending, end) = match stem {
            "" => ("folder", folders.len()),
            _ if INDEX_NAMES.contains(&stem) => ("index", folders.len()),
            _ if extension.is_empty() => ("bare name", path.len()),
            _ if folder == Some(stem) => ("folder's name", folders.len()),
            _ => ("file", folders.len() + 1 + stem.len()),
        };
        Some(Self {
            path,
            span: start..end,
            ending,
        })
    }

    fn segments(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.path[self.span.clone()]
            .split('/')
            .filter(|segment| !segment.is_empty())
    }

    /// Whether the page stands for a folder, or is one file among others.
    pub fn role(&self) -> &'static str {
        if self.ending == "file" {
            "leaf"
        } else {
            "front"
        }
    }

    /// The last segment, which names the page, or the one so many places before it.
    pub fn name(&self, back: usize) -> Option<&str> {
        let segment = self.segments().rev().nth(back)?;
        Some(segment.trim_start_matches('~'))
    }

    /// Where another page of the same host lies, seen from this one.
    pub fn way_to(&self, other: &Self) -> &'static str {
        let pairs = self.segments().zip(other.segments());
        let shared = pairs.take_while(|(here, there)| here == there).count();
        let depth = other.segments().count();
        match (self.segments().count() - shared, depth - shared) {
            (0, 0) => "self",
            (0, 1) => "child",
            (0, _) => "descendant",
            _ if depth == 0 => "root",
            (1, 0) => "parent",
            (_, 0) => "ancestor",
            (1, 1) => "sibling",
            (1, _) => "nephew",
            _ => "elsewhere",
        }
    }

    pub fn add_features(&self, url: &Url, sink: &mut Sink<'_>) {
        for (back, segment) in self.segments().rev().take(SEGMENTS).enumerate() {
            for token in tokens(segment) {
                sink.build(TOKENS, |name| push_masked(token, name));
                sink.build(PLACES, |name| {
                    name.extend([few(back), " from end: "]);
                    push_masked(token, name);
                });
            }
            if segment.starts_with('~') {
                sink.join(SHAPE, &["~ ", few(back), " from end"]);
                sink.join(SHAPE, &["~ ", few(back), " from end, ", self.role()]);
            }
        }
        for (key, _) in url.query_pairs().take(SEGMENTS) {
            sink.join(TOKENS, &["?", &key.to_lowercase()]);
        }
        if url.query().is_some() {
            sink.join(SHAPE, &["query"]);
        }
        sink.join(SHAPE, &[self.role()]);
        sink.join(SHAPE, &["ends in ", self.ending]);
        sink.join(
            SHAPE,
            &["depth ", few(self.segments().count()), ", ", self.role()],
        );
        let (_, extension) = split_extension(self.path.rsplit('/').next().unwrap_or_default());
        if !extension.is_empty() {
            sink.join(SHAPE, &[".", extension]);
        }
        for (back, part) in ["name ", "parent "].into_iter().enumerate() {
            if let Some(segment) = self.name(back) {
                sink.build(SHAPE, |name| {
                    name.push_str(part);
                    push_shape(segment, name);
                    name.extend([", ", self.role()]);
                });
            }
        }
    }
}

fn is_host_name(segment: &str) -> bool {
    let host = segment.split(':').next().unwrap_or_default();
    let is_top_level = |last: &str| last.len() > 1 && last.bytes().all(|b| b.is_ascii_lowercase());
    host.matches('.').count() >= 2 && host.rsplit('.').next().is_some_and(is_top_level)
}

fn split_extension(file: &str) -> (&str, &str) {
    let is_extension = |text: &str| text.len() <= 5 && text.starts_with(char::is_alphabetic);
    let split = file
        .rsplit_once('.')
        .filter(|(_, extension)| is_extension(extension));
    split.unwrap_or((file, ""))
}

/// The runs of letters and the runs of digits.
fn tokens(mut segment: &str) -> impl Iterator<Item = &str> {
    let runs = std::iter::from_fn(move || {
        segment = segment.trim_start_matches(|c: char| !c.is_alphanumeric());
        let numeric = segment.chars().next()?.is_numeric();
        let end = segment.find(|c: char| !c.is_alphanumeric() || c.is_numeric() != numeric);
        let (token, rest) = segment.split_at(end.unwrap_or(segment.len()));
        segment = rest;
        Some(token)
    });
    runs.take(32)
}
