//! Whatever an agent is sent, nothing panics.

use focused_crawler::{Page, Relevance, Url};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Site, Token};
use crate::Topic;

const TOPIC: &str = r#"{"kind":"keywords","keywords":["moss","peat bog"],"language":"english"}"#;

/// The sample with a few bytes cut out, and noise in their place.
pub fn damaged(sample: &'static str) -> impl Strategy<Value = Vec<u8>> {
    let noise = prop::collection::vec(
        prop::sample::select(&b"09e\"{}[]:,\n-\\ \xc3\xff"[..]),
        0..6,
    );
    (0..sample.len(), 0..6_usize, noise).prop_map(move |(at, cut, noise)| {
        let sample = sample.as_bytes();
        [
            &sample[..at],
            &noise,
            &sample[(at + cut).min(sample.len())..],
        ]
        .concat()
    })
}

pub fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_damaged_topic_is_refused_or_judges(document in damaged(TOPIC)) {
        if let Ok(topic) = Topic::from_document(&document) {
            let page = Page::from_html("http://a.test/".parse().unwrap(), "<p>Moss in a peat bog");
            prop_assert!((0.0..=1.0).contains(&topic.judge(&page.unwrap()).score));
        }
    }

    #[test]
    fn a_site_is_refused_or_contains_its_own_pages(text in "(https?://|a\\.test|::1|80|[:/@?#%é. \\[\\]]){0,6}") {
        if let Ok(site) = text.parse::<Site>() {
            let home = |scheme: &str| Url::parse(&format!("{scheme}://{site}/")).unwrap();
            prop_assert!(site.contains(&home("http")) || site.contains(&home("https")));
        }
    }

    #[test]
    fn only_its_own_header_opens_a_token(text in "[ab é\n]{0,4}", header in "(Bearer |[ab é]){0,4}") {
        if let Ok(token) = text.parse::<Token>() {
            prop_assert!(token.opens(token.header().as_bytes()));
            prop_assert_eq!(token.opens(header.as_bytes()), header == token.header());
        }
    }
}
