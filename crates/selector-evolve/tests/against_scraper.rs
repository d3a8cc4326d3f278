//! The tree and the matches are those of `scraper`, on random pages and selectors.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use selector_evolve::{Element, Learner, Marks, Selector, Tree};

/// Tag soup, so that the tree builder has something to mend.
fn page() -> impl Strategy<Value = String> {
    let tags = || {
        select(
            &[
                "div",
                "p",
                "b",
                "ul",
                "li",
                "table",
                "tr",
                "td",
                "a",
                "br",
                "font",
                "svg",
                "title",
                "script",
                "input",
                "select",
                "option",
                "body",
                "pre",
                "foreignObject",
            ][..],
        )
    };
    let attributes = select(
        &[
            "",
            "",
            " class=x",
            " class='x y'",
            " id=k",
            " href=/a/b.pdf",
            " lang=en-GB title=''",
            " title='Big Cat'",
            " color=red TITLE=\"é&amp;\" title=b checked",
            " type=hidden /",
        ][..],
    );
    let start = (tags(), attributes).prop_map(|(tag, attributes)| format!("<{tag}{attributes}>"));
    let part = prop_oneof![4 => start, 2 => tags().prop_map(|tag| format!("</{tag}>")), 2 => select(&["moss", " ", "\r\né&lt;\0", "<!-- -->", "<![CDATA[x]]>"][..]).prop_map(str::to_owned)];
    prop::collection::vec(part, 1..90)
        .prop_map(|parts| format!("<!DOCTYPE html>{}", parts.concat()))
}

fn chain(test: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    let tag = select(&["*", "*", "div", "p", "b", "li", "td", "a"][..]);
    let step = (
        select(&[" ", " > ", " + ", " ~ "][..]),
        tag,
        prop::collection::vec(test, 0..2),
    );
    prop::collection::vec(step, 1..4).prop_map(|steps| {
        let steps = steps.iter().map(|(way, tag, tests)| {
            // As in `parsel`, a position among a type needs the type.
            let tag = if *tag == "*" && tests.concat().contains("-of-type") {
                "div"
            } else {
                tag
            };
            format!("{way}{tag}{}", tests.concat())
        });
        steps
            .collect::<String>()
            .trim_start_matches([' ', '>', '+', '~'])
            .to_owned()
    })
}

fn plain_test() -> impl Strategy<Value = String> {
    let names = [
        ".x",
        ".y",
        "#k",
        "[href]",
        "[href^='/a']",
        "[href$='.pdf']",
        "[href*='']",
        "[class~=y]",
        "[lang|=en]",
        "[title='']",
        "[title*=cat i]",
    ];
    let places = [
        ":first-child",
        ":last-of-type",
        ":only-child",
        ":only-of-type",
        ":empty",
        ":root",
    ];
    let nth = (
        select(&["child", "of-type", "last-child", "last-of-type"][..]),
        -2..3_i32,
        -2..4_i32,
    );
    prop_oneof![
        2 => select([&names[..], &places].concat()).prop_map(str::to_owned),
        1 => nth.prop_map(|(among, period, offset)| format!(":nth-{among}({period}n{offset:+})")),
    ]
}

fn selector() -> impl Strategy<Value = String> {
    let nested = (
        select(&[":not(", ":is(", ":has(", ":has(> ", ":has(+ ", ":has(~ "][..]),
        chain(plain_test()),
    );
    let test = prop_oneof![3 => plain_test(), 1 => nested.prop_map(|(open, inner)| format!("{open}{inner})"))];
    prop::collection::vec(chain(test), 1..3).prop_map(|chains| chains.join(", "))
}

/// The numbers of the matches, in document order.
fn stock_matches(html: &str, css: &str) -> Vec<usize> {
    let (page, selector) = (
        scraper::Html::parse_document(html),
        scraper::Selector::parse(css).unwrap(),
    );
    let elements = page.root_element().descendent_elements().enumerate();
    elements
        .filter(|(_, element)| selector.matches(element))
        .map(|(id, _)| id)
        .collect()
}

/// Each element with its depth, attributes and text.
fn stock_outline(html: &str) -> Vec<String> {
    let line = |element: scraper::ElementRef<'_>| {
        let attributes: BTreeMap<_, _> = element.value().attrs().collect();
        let (name, text) = (
            element.value().name().to_lowercase(),
            element.text().collect::<String>(),
        );
        format!(
            "{} {name} {attributes:?} {text:?}",
            element.ancestors().count()
        )
    };
    scraper::Html::parse_document(html)
        .root_element()
        .descendent_elements()
        .map(line)
        .collect()
}

fn own_matches(html: &str, selector: &Selector) -> Vec<usize> {
    selector
        .select(&Tree::parse(html))
        .iter()
        .map(|element| element.id())
        .collect()
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn any_selector_matches_the_same_elements_and_prints_as_itself(html in page(), css in selector()) {
        let selector = Selector::parse(&css).unwrap();
        prop_assert_eq!(own_matches(&html, &selector), stock_matches(&html, &css));
        prop_assert_eq!(Selector::parse(&selector.to_string()).unwrap(), selector);
    }

    #[test]
    fn the_tree_is_the_same(html in page(), has_doctype: bool) {
        let html = if has_doctype { &html } else { html.trim_start_matches("<!DOCTYPE html>") };
        let line = |element: Element<'_>| {
            let attributes: BTreeMap<_, _> = element.attributes().collect();
            format!("{} {} {attributes:?} {:?}", element.path().count(), element.name(), element.text())
        };
        prop_assert_eq!(Tree::parse(html).elements().map(line).collect::<Vec<_>>(), stock_outline(html));
    }

    #[test]
    fn no_selector_reaches_into_another_root(first in page(), second in page(), css in selector()) {
        let (selector, both) = (Selector::parse(&css).unwrap(), Tree::parse_all([&first, &second]));
        let (matches, start) = (selector.select(&both), both.root(1).unwrap());
        let in_second: Vec<usize> = matches.within(start).map(|element| element.id() - start.id()).collect();
        prop_assert_eq!(in_second, own_matches(&second, &selector));
    }

    #[test]
    fn damaged_selectors_are_refused_without_a_panic(css in r#"[a-c.#:()\[\]"'\\ >+~,=*^n0-9é-]{0,24}"#) {
        if let Ok(selector) = Selector::parse(&css) {
            prop_assert_eq!(Selector::parse(&selector.to_string()).unwrap(), selector);
        }
    }
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn a_learned_selector_matches_its_mark_in_the_stock_engine(html in page(), mark in any::<prop::sample::Index>()) {
        let tree = Tree::parse(&html);
        let mark = tree.get(mark.index(tree.len())).unwrap();
        let selector = Learner::new().evaluations(300).learn(&Marks::new(&tree).want(mark)).unwrap().into_selector();
        let css = selector.to_string();
        let matches = if css.contains(":contains(") { own_matches(&html, &selector) } else { stock_matches(&html, &css) };
        prop_assert!(matches.contains(&mark.id()), "{}", css);
    }
}

#[test]
fn nesting_and_copied_formatting_tags_are_bounded() {
    let deep = Tree::parse(
        &(0..20_000)
            .map(|n| format!("<div class=c{n}>"))
            .collect::<String>(),
    );
    assert_eq!(
        deep.elements()
            .filter(|element| element.name() == "div")
            .count(),
        20_000
    );
    assert!(
        deep.elements()
            .step_by(97)
            .all(|element| element.path().count() < 600)
    );

    let formats: String = (0..200).map(|n| format!("<b id={n}>")).collect();
    let html = format!("<p>{formats}{}", "<p>x".repeat(5000));
    assert!(Tree::parse(&html).len() < html.len());
}

#[test]
fn a_template_is_left_out_unless_it_is_a_shadow_root() {
    let tree = Tree::parse(
        "<div><template>hidden</template><template shadowrootmode=open>shown</template></div>",
    );
    assert_eq!(tree.root(0).unwrap().text(), "shown");
}
