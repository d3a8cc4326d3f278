//! The evaluator matches what `scraper`'s engine does, on random pages and selectors.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use selector_evolve::{Learner, Marks, Selector, Tree};

/// Tag soup, so that the tree builder has something to mend.
fn page() -> impl Strategy<Value = String> {
    let tags = || select(&["div", "p", "b", "ul", "li", "table", "tr", "td", "a", "br"][..]);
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
        ][..],
    );
    let start = (tags(), attributes).prop_map(|(tag, attributes)| format!("<{tag}{attributes}>"));
    let part = prop_oneof![4 => start, 2 => tags().prop_map(|tag| format!("</{tag}>")), 1 => Just("moss".to_owned()), 1 => Just("<!-- -->".to_owned())];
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
