//! From bytes to a stream of tags and text.

mod names;
mod tokens;

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8};

use crate::{Error, Page};
pub(crate) use names::{Layout, Name};
pub(crate) use tokens::{Sink, Tag, tokenize};

/// How many bytes tell binary data from text.
const BINARY_WINDOW: usize = 512;

/// How a page's bytes were turned into text.
#[derive(Clone, Copy)]
pub(crate) struct Decoding {
    pub(crate) encoding: &'static Encoding,
    /// Some bytes are not in that charset, and became U+FFFD.
    pub(crate) has_errors: bool,
}

/// Whether a body that starts with these bytes is binary data, such as an image, and no page.
///
/// That takes a NUL within the first 512 bytes. Stray NULs in markup do not count, nor do those of
/// UTF-16 with its byte-order mark.
///
/// ```
/// assert!(page_features::is_binary(b"\x89PNG\r\n\x1a\n\0\0"));
/// assert!(!page_features::is_binary(b"<html>\0\0<title>Rooms</title>"));
/// ```
pub fn is_binary(start: &[u8]) -> bool {
    if !start.iter().take(BINARY_WINDOW).any(|&byte| byte == 0)
        || Encoding::for_bom(start).is_some_and(|(encoding, _)| encoding != UTF_8)
    {
        return false;
    }
    let is_blank = |&&byte: &&u8| byte == 0 || byte.is_ascii_whitespace();
    let rest = &start[start.iter().take_while(is_blank).count()..];
    let window = &rest[..rest.len().min(BINARY_WINDOW)];
    let opens_tag = |pair: &[u8]| matches!(pair, [b'<', b'!' | b'?' | b'a'..=b'z' | b'A'..=b'Z']);
    let Some(first_tag) = window.windows(2).position(opens_tag) else {
        return true;
    };
    let is_control = |byte: &u8| byte.is_ascii_control() && !is_blank(&byte);
    window[..first_tag].iter().any(is_control)
}

/// Decodes a body by its byte-order mark, else its header's charset, else its `<meta>`, else UTF-8.
pub(crate) fn decode<'a>(
    bytes: &'a [u8],
    content_type: Option<&str>,
) -> Result<(Cow<'a, str>, Decoding), Error> {
    if bytes.len() > Page::MAX_BYTES {
        return Err(Error::TooLarge);
    }
    let from_header = content_type.and_then(header_charset);
    let declared = from_header.unwrap_or_else(|| fhp_encoding::detect(bytes));
    let (mut text, mut encoding, mut has_errors) = declared.decode(bytes);
    if has_errors
        && encoding == UTF_8
        && from_header.is_none()
        && !is_plain_text(content_type)
        && let Some(late) = meta_charset(&text)
    {
        (text, encoding, has_errors) = late.decode(bytes);
    }
    if is_binary(text.as_bytes()) {
        return Err(Error::NotText);
    }
    Ok((
        text,
        Decoding {
            encoding,
            has_errors,
        },
    ))
}

/// The charset of the first `<meta>` that declares one. Scripts often push it past the 1,024 bytes
/// that are searched before decoding.
fn meta_charset(html: &str) -> Option<&'static Encoding> {
    struct First<'a>(&'a str, Option<&'static Encoding>);
    impl Sink for First<'_> {
        fn start(&mut self, tag: &Tag) {
            let declares =
                || tag.get("charset").is_some() || tag.lists("http-equiv", "content-type");
            if self.1.is_none() && tag.name == Name::Meta && declares() {
                self.1 = Some(fhp_encoding::detect(&self.0.as_bytes()[tag.source.clone()]));
            }
        }
        fn end(&mut self, _: &Tag) {}
        fn text(&mut self, _: &str, _: Range<usize>) {}
        fn wants_text(&self) -> bool {
            false
        }
    }
    let mut first = First(html, None);
    tokenize(html, &mut first);
    first.1
}

fn header_charset(content_type: &str) -> Option<&'static Encoding> {
    let mut parameters = content_type.split(';').filter_map(|p| p.split_once('='));
    let (_, label) = parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))?;
    Encoding::for_label(label.trim().trim_matches(['"', '\'']).as_bytes())
}

/// The type and subtype, without parameters.
pub(crate) fn media_type(content_type: &str) -> &str {
    content_type.split(';').next().unwrap_or_default().trim()
}

pub(crate) fn is_plain_text(content_type: Option<&str>) -> bool {
    content_type.is_some_and(|value| media_type(value).eq_ignore_ascii_case("text/plain"))
}

/// Turns every run of white space into one space, and trims the ends.
pub(crate) fn collapse(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    line
}

/// Replaces character references by their characters, as in text, and leaves tags as they are.
pub(crate) fn decode_entities(html: &str) -> Cow<'_, str> {
    struct Text(String);
    impl Sink for Text {
        fn start(&mut self, _: &Tag) {}
        fn end(&mut self, _: &Tag) {}
        fn text(&mut self, text: &str, _: Range<usize>) {
            self.0.push_str(text);
        }
    }
    if !html.contains('&') {
        return Cow::Borrowed(html);
    }
    let mut text = Text(String::new());
    tokenize(&html.replace('<', "&lt;"), &mut text);
    Cow::Owned(text.0)
}

/// Reads again a start tag whose place in the source is known.
pub(crate) fn read_tag(source: &str) -> Tag {
    struct Keep(Tag);
    impl Sink for Keep {
        fn start(&mut self, tag: &Tag) {
            self.0 = tag.clone();
        }
        fn end(&mut self, _: &Tag) {}
        fn text(&mut self, _: &str, _: Range<usize>) {}
    }
    let mut keep = Keep(Tag::default());
    tokenize(source, &mut keep);
    keep.0
}

#[cfg(test)]
mod tests {
    #[test]
    fn entities_are_decoded_and_all_else_kept() {
        assert_eq!(
            super::decode_entities("\"a\" &lt;b&gt; ?x=1&copy=2"),
            "\"a\" <b> ?x=1©=2"
        );
    }
}
