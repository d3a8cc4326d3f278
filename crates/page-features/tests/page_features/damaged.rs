use std::ops::Range;

use page_features::{Outline, Page, Zone};
use proptest::prelude::*;

use crate::{seeded, url};

const TAGS: &str = "a b p div li ul dl dd table tr td h1 h2 br hr pre form input select option \
    button label textarea script title template svg img x-y frame base meta plaintext datalist";
const ATTRIBUTES: &[&str] = &[
    "",
    "",
    "/",
    " href=é",
    " href='//['",
    " id=f form=f for=f name=n",
];
const TEXTS: &[&str] = &[
    "word",
    " ",
    "\r\n",
    "\n",
    "\r",
    "é日",
    "&amp;",
    "&#10;",
    "&no",
    "&#x",
    "<",
    "</",
    "<!--",
    "-->",
    "<![CDATA[",
    "<?",
    "\"",
    "\u{ad}",
    "\u{a0}",
    "<a",
    "</>",
];

fn soup() -> impl Strategy<Value = String> {
    let tag = || prop::sample::select(TAGS.split_whitespace().collect::<Vec<_>>());
    let piece = prop_oneof![
        3 => (tag(), prop::sample::select(ATTRIBUTES)).prop_map(|(tag, rest)| format!("<{tag}{rest}>")),
        2 => tag().prop_map(|tag| format!("</{tag}>")),
        3 => prop::sample::select(TEXTS).prop_map(str::to_owned),
    ];
    prop::collection::vec(piece, 0..60).prop_map(|pieces| pieces.concat())
}

fn holds(outer: Range<usize>, inner: Range<usize>) -> bool {
    outer.start <= inner.start && inner.start <= inner.end && inner.end <= outer.end
}

fn check(bytes: &[u8]) {
    let Ok(page) = Page::parse(url(), bytes, None) else {
        return assert!(Outline::scan(&url(), bytes, None).is_err());
    };
    assert_eq!(&Outline::scan(&url(), bytes, None).unwrap(), page.outline());
    let text = page.text();
    assert!(
        text == text.trim()
            && ["  ", " \n", "\n ", "\n\n\n"]
                .iter()
                .all(|s| !text.contains(s))
    );
    assert_eq!(
        page.zone_runs()
            .map(|(run, _)| &text[run])
            .collect::<String>(),
        text
    );
    assert!(page.zone_text(Zone::Bold).all(|bold| text.contains(bold)));

    let blocks = page.blocks();
    let mut ends = vec![(0, 0); blocks.len()];
    for block in &blocks[1..] {
        let parent = block.parent().unwrap();
        assert!(holds(blocks[parent].text(), block.text()), "{block:?}");
        assert!(holds(blocks[parent].source(), block.source()), "{block:?}");
        assert!(text.get(block.text()).is_some() && page.source().get(block.source()).is_some());
        let (text_end, source_end) = ends[parent];
        assert!(
            text_end <= block.text().start && source_end <= block.source().start,
            "{block:?}"
        );
        ends[parent] = (block.text().end, block.source().end);
    }
    assert!(
        page.elements()
            .all(|e| e.source().starts_with('<') && !e.name().is_empty())
    );
    assert_eq!(page.links().len(), page.outline().targets().len());
    for link in page.links() {
        assert!(
            [link.before(), link.after(), link.heading()]
                .iter()
                .all(|s| text.contains(s))
        );
    }
    for form in page.forms() {
        assert!(form.verdict().search_probability() <= 1.0);
        assert!(
            form.submission(&[("n", "v")], None)
                .is_none_or(|s| s.url().has_host())
        );
    }
    assert!(!page.needs_rendering() || page.source().contains("<script"));
}

proptest! {
    #![proptest_config(seeded(4_000))]

    #[test]
    fn tag_soup_gives_a_consistent_page(html in soup()) {
        check(html.as_bytes());
    }

    #[test]
    fn so_do_damaged_bytes(html in soup(), damage in prop::collection::vec(any::<(usize, u8)>(), 1..5)) {
        let mut bytes = html.into_bytes();
        for (at, byte) in damage {
            bytes.insert(at % (bytes.len() + 1), byte);
        }
        check(&bytes);
    }
}
