//! The tags of a page's source, read just well enough to tell one place from another.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

/// The longest entity is `&CounterClockwiseContourIntegral;`.
const MAX_ENTITY_BYTES: usize = 33;

pub(super) struct Markup<'a> {
    pub source: &'a str,
    /// Tags, comments, and whole scripts and styles.
    pub tags: Vec<Range<usize>>,
}

impl<'a> Markup<'a> {
    pub fn new(source: &'a str) -> Self {
        static TAG: LazyLock<Regex> = LazyLock::new(|| {
            let hidden = r"<!--.*?(?:-->|\z)|<script.*?(?:</script>|\z)|<style.*?(?:</style>|\z)";
            let tag = r#"</?[a-z!?](?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*>"#;
            Regex::new(&format!("(?is){hidden}|{tag}")).expect("a valid regex")
        });
        Self {
            source,
            tags: TAG.find_iter(source).map(|tag| tag.range()).collect(),
        }
    }

    /// The stretches between the tags, each with the tag that ends it.
    pub fn runs(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let end = self.source.len();
        let tags = self.tags.iter().cloned().chain(std::iter::once(end..end));
        tags.scan(0, |start, tag| {
            Some((std::mem::replace(start, tag.end)..tag.start, tag))
        })
    }

    /// The tags that start in `range`, last first.
    pub fn tags_back(&self, range: Range<usize>) -> impl Iterator<Item = &'a str> {
        let before = &self.tags[..self.tags.partition_point(|tag| tag.start < range.end)];
        let within = before
            .iter()
            .rev()
            .take_while(move |tag| tag.start >= range.start);
        within.map(|tag| &self.source[tag.clone()])
    }

    /// The tag that holds `offset`.
    pub fn tag_at(&self, offset: usize) -> Option<&'a str> {
        let tag = self
            .tags
            .get(self.tags.partition_point(|tag| tag.end <= offset))?;
        tag.contains(&offset).then(|| &self.source[tag.clone()])
    }

    /// The characters of `range` with entities decoded, each with its bytes in the source.
    pub fn characters(&self, range: Range<usize>) -> Vec<(char, Range<usize>)> {
        let mut characters = Vec::new();
        let mut at = range.start;
        while let Some(first) = self.source[at..range.end].chars().next() {
            let rest = &self.source[at..range.end];
            let name = rest.bytes().skip(1).take(MAX_ENTITY_BYTES);
            let name = name
                .take_while(|&byte| first == '&' && (byte.is_ascii_alphanumeric() || byte == b'#'));
            let length = first.len_utf8() + name.count();
            let entity =
                &rest[..length + usize::from(first == '&' && rest[length..].starts_with(';'))];
            let decoded = htmlize::unescape_attribute(entity);
            let length = if decoded == entity {
                first.len_utf8()
            } else {
                entity.len()
            };
            let shown = if decoded == entity {
                &rest[..length]
            } else {
                &decoded
            };
            characters.extend(shown.chars().map(|character| (character, at..at + length)));
            at += length;
        }
        characters
    }
}

/// `<td` of `<TD class="a">`, and `</td` of `</td>`.
pub(super) fn name(tag: &str) -> String {
    let end = tag
        .find(|c: char| c.is_whitespace() || c == '>')
        .unwrap_or(tag.len());
    tag[..end].trim_end_matches('/').to_ascii_lowercase()
}

/// What a template puts in a tag's attributes whatever the data: their names, and the class.
pub(super) fn attributes(tag: &str) -> String {
    static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\s([a-zA-Z-]+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]*)"#).expect("a valid regex")
    });
    let mut fixed = String::new();
    for found in ATTRIBUTE.captures_iter(&tag[..tag.floor_char_boundary(500)]) {
        fixed += &found[1];
        if ["class", "itemprop", "data-label", "headers"].contains(&&found[1]) {
            fixed.extend(found[2].chars().filter(|c| c.is_alphabetic()));
        }
    }
    fixed
}
