//! Sitemaps: XML lists and indexes, RSS and Atom feeds, or one URL a line; any may be gzipped.

use std::io::{BufRead, BufReader, Read};

use flate2::read::MultiGzDecoder;
use quick_xml::events::{BytesStart, Event};
use url::Url;

use crate::normalize::is_web;

/// The limits of the sitemaps.org protocol. What lies beyond them is left unread.
pub(crate) const MAX_BYTES: usize = 50 << 20;
const MAX_URLS: usize = 50_000;
/// How much of a file is looked at to tell whether it is a sitemap.
const START_BYTES: u64 = 8 << 10;
const ROOTS: [&str; 5] = ["urlset", "sitemapindex", "rss", "feed", "RDF"];

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Sitemap {
    pub pages: Vec<Url>,
    pub sitemaps: Vec<Url>,
}

/// Whether a sitemap that is no page may have this `Content-Type`.
pub(crate) fn may_have_type(content_type: Option<&str>) -> bool {
    let name = content_type.unwrap_or("octet-stream").to_ascii_lowercase();
    let name = name.split(';').next().unwrap_or_default().trim();
    ["xml", "gzip", "octet-stream"]
        .iter()
        .any(|end| name.ends_with(end))
        && !name.starts_with("image/")
}

/// Whether a file begins as a sitemap does.
pub(crate) fn is_sitemap(bytes: &[u8]) -> bool {
    let mut start = Vec::new();
    let _ = unpacked(bytes).take(START_BYTES).read_to_end(&mut start);
    let start = String::from_utf8_lossy(&start);
    if !start.contains('<') {
        // The last line may be cut.
        let whole = start.rsplit_once('\n').map_or(&*start, |(whole, _)| whole);
        let mut lines = whole
            .trim_start_matches('\u{feff}')
            .split_whitespace()
            .peekable();
        return lines.peek().is_some()
            && lines.all(|line| line.parse().is_ok_and(|url| is_web(&url)));
    }
    let mut reader = quick_xml::Reader::from_str(&start);
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => {
                return ROOTS.contains(&tag.local_name().into_inner());
            }
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

fn unpacked(bytes: &[u8]) -> Box<dyn BufRead + '_> {
    match bytes {
        [0x1f, 0x8b, ..] => Box::new(BufReader::new(
            MultiGzDecoder::new(bytes).take(MAX_BYTES as u64),
        )),
        _ => Box::new(bytes),
    }
}

/// Where an entry's address stands. Deeper down or under other names, it is that of an image, a
/// video or the feed itself.
#[derive(Default)]
struct Place {
    depth: usize,
    is_index: bool,
    /// The depth of the `url`, `sitemap`, `item` or `entry` that is open.
    entry: Option<usize>,
}

impl Place {
    fn is_in_entry(&self) -> bool {
        self.entry == Some(self.depth)
    }
}

impl Sitemap {
    /// A damaged file yields the entries before the damage.
    pub fn parse(bytes: &[u8], address: &Url) -> Self {
        let mut input = unpacked(bytes);
        if input.fill_buf().is_ok_and(|start| start.contains(&b'<')) {
            return Self::read_xml(input, address);
        }
        let lines = input.lines().map_while(Result::ok);
        let pages = lines.filter_map(|line| match line.trim_start_matches('\u{feff}').trim() {
            path if path.starts_with('/') => address.join(path).ok(),
            url => url.parse().ok(),
        });
        Self {
            pages: pages.take(MAX_URLS).collect(),
            sitemaps: Vec::new(),
        }
    }

    fn read_xml(input: impl BufRead, address: &Url) -> Self {
        let (mut found, mut place) = (Vec::new(), Place::default());
        let mut reader = quick_xml::Reader::from_reader(input);
        reader.config_mut().allow_dangling_amp = true;
        reader.config_mut().expand_empty_elements = true;
        let (mut buffer, mut text) = (Vec::new(), String::new());
        while found.len() < MAX_URLS {
            buffer.clear();
            match reader.read_event_into(&mut buffer) {
                Ok(Event::Start(tag)) => {
                    text.clear();
                    match tag.local_name().into_inner() {
                        "sitemapindex" if place.depth == 0 => place.is_index = true,
                        "url" | "sitemap" if place.depth == 1 => place.entry = Some(2),
                        "item" | "entry" if place.entry.is_none() => {
                            place.entry = Some(place.depth + 1)
                        }
                        "link" if place.is_in_entry() => text.extend(atom_target(&tag)),
                        _ => {}
                    }
                    place.depth += 1;
                }
                Ok(Event::Text(part)) => text.push_str(&part),
                Ok(Event::CData(part)) => text.push_str(&part),
                Ok(Event::GeneralRef(name)) => match name.resolve_char_ref() {
                    Ok(Some(character)) => text.push(character),
                    _ => text.extend(quick_xml::escape::resolve_xml_entity(&name)),
                },
                Ok(Event::End(tag)) => {
                    place.entry.take_if(|entry| *entry == place.depth);
                    place.depth = place.depth.saturating_sub(1);
                    let is_address = matches!(tag.local_name().into_inner(), "loc" | "link");
                    if is_address && place.is_in_entry() && !text.trim().is_empty() {
                        found.extend(address.join(text.trim()));
                    }
                }
                Ok(Event::Eof) | Err(_) => break,
                Ok(_) => {}
            }
        }
        match place.is_index {
            true => Self {
                sitemaps: found,
                ..Self::default()
            },
            false => Self {
                pages: found,
                ..Self::default()
            },
        }
    }
}

/// The page that an Atom `link` leads to. A sitemap's `xhtml:link` leads to a translation instead.
fn atom_target(link: &BytesStart<'_>) -> Option<String> {
    let value = |name: &str| {
        let attribute = link.try_get_attribute(name).ok()??;
        Some(
            quick_xml::escape::unescape(&attribute.value)
                .ok()?
                .into_owned(),
        )
    };
    let is_page = value("rel").is_none_or(|rel| rel == "alternate")
        && link.name().into_inner() != "xhtml:link";
    value("href").filter(|_| is_page)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const LIST: &str = r#"<?xml version="1.0"?><urlset xmlns:image="i">
        <url><loc> http://a.test/?a=1&amp;b=&#50; </loc><image:image><image:loc>http://a.test/i</image:loc></image:image></url>
        <url><loc><![CDATA[http://a.test/b]]></loc></url></urlset>"#;

    fn address() -> Url {
        "http://a.test/maps/all.xml".parse().unwrap()
    }

    fn pages(text: &str) -> Vec<String> {
        Sitemap::parse(text.as_bytes(), &address())
            .pages
            .into_iter()
            .map(String::from)
            .collect()
    }

    #[test]
    fn lists_yield_their_pages_and_not_their_images() {
        assert_eq!(pages(LIST), ["http://a.test/?a=1&b=2", "http://a.test/b"]);
        assert_eq!(
            pages("\u{feff}http://a.test/a\r\n\r\nhttp://a.test/b"),
            ["http://a.test/a", "http://a.test/b"]
        );
    }

    #[test]
    fn feeds_yield_their_items_and_addresses_may_be_relative() {
        for text in [
            "<urlset><url><loc>/a</loc></url><url><loc>../b?c&amp;d</loc></url></urlset>",
            r#"<rss><channel><link>/</link><image><url>/i</url><link>/</link></image>
               <item><link>/a</link><enclosure url="/s"/></item><item><link>/b?c&amp;d</link></item></channel></rss>"#,
            r#"<feed><link href="/self"/><entry><link rel="edit" href="/e"/><link href="/a"/></entry>
               <entry><source><link href="/s"/></source><link rel="alternate" href="/b?c&amp;d"/></entry></feed>"#,
            "<rdf:RDF><channel><link>/</link></channel><item><link>/a</link></item><item><link>/b?c&d</link></item></rdf:RDF>",
        ] {
            assert!(is_sitemap(text.as_bytes()), "{text}");
            assert_eq!(pages(text), ["http://a.test/a", "http://a.test/b?c&d"]);
        }
        for text in [
            "<!doctype html><html><feed>",
            "<svg/>",
            "See http://a.test/",
            "",
        ] {
            assert!(!is_sitemap(text.as_bytes()), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn damage_adds_no_entries(at in 0..LIST.len(), cut in 0..40_usize, junk in prop::collection::vec(any::<u8>(), 0..8)) {
            let mut bytes = LIST.as_bytes().to_vec();
            bytes.splice(at..(at + cut).min(LIST.len()), junk);
            prop_assert!(Sitemap::parse(&bytes, &address()).pages.len() <= 3);
        }
    }
}
