//! Sitemaps: XML lists and indexes, or one URL a line; either may be gzipped.

use std::io::{BufRead, BufReader, Read};

use flate2::read::MultiGzDecoder;
use quick_xml::events::Event;
use url::Url;

/// The limits of the sitemaps.org protocol. What lies beyond them is left unread.
pub(crate) const MAX_BYTES: usize = 50 << 20;
const MAX_URLS: usize = 50_000;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Sitemap {
    pub pages: Vec<Url>,
    pub sitemaps: Vec<Url>,
}

impl Sitemap {
    /// A damaged file yields the entries before the damage.
    pub fn parse(bytes: &[u8]) -> Self {
        if bytes.starts_with(&[0x1f, 0x8b]) {
            Self::read(BufReader::new(
                MultiGzDecoder::new(bytes).take(MAX_BYTES as u64),
            ))
        } else {
            Self::read(bytes)
        }
    }

    fn read(mut input: impl BufRead) -> Self {
        if input.fill_buf().is_ok_and(|start| start.contains(&b'<')) {
            return Self::read_xml(input);
        }
        let lines = input.lines().map_while(Result::ok);
        let pages = lines.filter_map(|line| line.trim_start_matches('\u{feff}').parse().ok());
        Self {
            pages: pages.take(MAX_URLS).collect(),
            sitemaps: Vec::new(),
        }
    }

    fn read_xml(input: impl BufRead) -> Self {
        let mut found = Self::default();
        let mut reader = quick_xml::Reader::from_reader(input);
        reader.config_mut().allow_dangling_amp = true;
        let (mut buffer, mut text) = (Vec::new(), String::new());
        let (mut depth, mut is_index) = (0_usize, false);
        while found.pages.len() + found.sitemaps.len() < MAX_URLS {
            buffer.clear();
            match reader.read_event_into(&mut buffer) {
                Ok(Event::Start(tag)) => {
                    is_index |= depth == 0 && tag.local_name().into_inner() == "sitemapindex";
                    depth += 1;
                    text.clear();
                }
                Ok(Event::Text(part)) => text.push_str(&part),
                Ok(Event::CData(part)) => text.push_str(&part),
                Ok(Event::GeneralRef(name)) => match name.resolve_char_ref() {
                    Ok(Some(character)) => text.push(character),
                    _ => text.extend(quick_xml::escape::resolve_xml_entity(&name)),
                },
                Ok(Event::End(tag)) => {
                    // Deeper down, a `loc` is an image or a video.
                    if depth == 3 && tag.local_name().into_inner() == "loc" {
                        let list = if is_index {
                            &mut found.sitemaps
                        } else {
                            &mut found.pages
                        };
                        list.extend(text.trim().parse());
                    }
                    depth = depth.saturating_sub(1);
                }
                Ok(Event::Eof) | Err(_) => break,
                Ok(_) => {}
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const LIST: &str = r#"<?xml version="1.0"?><urlset xmlns:image="i">
        <url><loc> http://a.test/?a=1&amp;b=&#50; </loc><image:image><image:loc>http://a.test/i</image:loc></image:image></url>
        <url><loc><![CDATA[http://a.test/b]]></loc></url></urlset>"#;

    fn pages(text: &str) -> Vec<String> {
        Sitemap::parse(text.as_bytes())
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

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn damage_adds_no_entries(at in 0..LIST.len(), cut in 0..40_usize, junk in prop::collection::vec(any::<u8>(), 0..8)) {
            let mut bytes = LIST.as_bytes().to_vec();
            bytes.splice(at..(at + cut).min(LIST.len()), junk);
            prop_assert!(Sitemap::parse(&bytes).pages.len() <= 3);
        }
    }
}
