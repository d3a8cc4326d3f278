use proptest::prelude::*;
use regex_compose::{Block, Document, Field, Matcher, View, Wrapper};

use crate::{page, wrapper};

fn contacts() -> Wrapper {
    wrapper(&[
        ("name", View::Text, r"\b[A-Z]\b"),
        ("mail", View::Html, r#"mailto:([^"]+)"#),
        ("tel", View::Text, r"\d+"),
    ])
}

/// The records of a page, where `@x` stands for a link to the address x.
fn records(html: &str) -> String {
    let html = regex::Regex::new("@([a-z])")
        .unwrap()
        .replace_all(html, r#"<a href="mailto:$1">mail</a>"#);
    let found = contacts().extract(&Document::from_page(&page("https://example.edu/", &html)));
    let joined = found
        .records()
        .iter()
        .map(|record| record.iter().map(|(_, value)| value).collect::<String>());
    joined.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_missing_value_does_not_shift_the_rest() {
    for html in [
        "<table><tr><td>A<td>@a<td>1<tr><td>B<td><td>2<tr><td>C<td><td><tr><td>D<td>@d<td>4</table>",
        "<table><tr><td>A<tr><td>@a<td>1<tr><td>B<tr><td><td>2<tr><td>C<tr><td>D<tr><td>@d<td>4</table>",
        "<div><div><p>1<h3>A</h3>@a</div><div><p>2<h3>B</h3></div></div><div><div><h3>C</h3></div><div><p>4<h3>D</h3>@d</div></div>",
        "<dl><dt>A<dd>@a<dd>1<dt>B<dd>2<dt>C<dt>D<dd>@d<dd>4</dl>",
        "<ul><li>A<ul><li>@a<li>1</ul><li>B<ul><li>2</ul><li>C<li>D<ul><li>@d<li>4</ul></ul>",
        "A, @a, 1<br>B, 2<br>C<br>D, @d, 4",
        "A<br>@a<br>1<br><br>B<br>2<br><br>C<br><br>D<br>@d<br>4",
        "A @a 1; B 2; C; D @d 4",
    ] {
        assert_eq!(records(html), "Aa1 B2 C Dd4", "{html}");
    }
}

#[test]
fn a_missing_name_does_not_shift_the_rest() {
    for html in [
        "<table><tr><td>A<td>@a<td>1<tr><td>B<td><td><tr><td><td>@c<td>3<tr><td>D<td>@d<td>4</table>",
        "<dl><dt>A<dd>@a<dd>1<dt>B<dt>vacant<dd>@c<dd>3<dt>D<dd>@d<dd>4</dl>",
    ] {
        assert_eq!(records(html), "Aa1 B c3 Dd4", "{html}");
    }
}

#[test]
fn cards_without_closing_tags_give_one_record_each() {
    let cards = [
        "<div class=card><h3>NAME</h3><div>MAIL</div><div>TEL</div>",
        "<div><div>NAME</div><div><div>MAIL</div><div>TEL</div></div>",
        "<div><b>NAME</b><br>MAIL<br>TEL",
        "<div>NAME, MAIL, TEL",
        "<div class=column><div class=card><h3>NAME</h3><p>MAIL<p>TEL",
        "<article><h3>NAME</h3><div class=contact><p>MAIL<p>TEL",
        "<section><p>TEL<h3>NAME</h3><ul><li>MAIL</ul>",
        "<ul><li>NAME<li>MAIL<li>TEL",
    ];
    // The end tags that follow the list close its last cards.
    let frames = [
        "CARDS",
        "<div><h1>Staff</h1><div>CARDS</div><div>Imprint</div></div>",
    ];
    for (card, frame) in cards
        .iter()
        .flat_map(|card| frames.map(|frame| (card, frame)))
    {
        for count in [2, 3, 5, 7, 20, 700] {
            let people = (0..count).map(|index: usize| {
                let letter = char::from(b'a' + (index % 26) as u8);
                let mut values = [
                    letter.to_ascii_uppercase().into(),
                    letter.into(),
                    index.to_string(),
                ];
                if index % 4 == 3 {
                    values[index / 4 % 3] = String::new();
                }
                values
            });
            let fill = |[name, mail, tel]: [String; 3]| {
                let mail = if mail.is_empty() {
                    mail
                } else {
                    format!("@{mail}")
                };
                card.replace("NAME", &name)
                    .replace("MAIL", &mail)
                    .replace("TEL", &tel)
            };
            let html = frame.replace("CARDS", &people.clone().map(fill).collect::<String>());
            let wanted: Vec<_> = people.map(|values| values.concat()).collect();
            assert_eq!(
                records(&html),
                wanted.join(" "),
                "{count} of {card} in {frame}"
            );
        }
    }
}

#[test]
fn a_second_number_in_an_inner_block_opens_no_record() {
    let html = "<div><h3>A</h3>1<div>11</div>@a</div><div><h3>B</h3>2@b</div>";
    assert_eq!(records(html), "Aa1 Bb2");
}

#[test]
fn menus_and_footers_join_no_record() {
    let html = "<nav>X Y</nav><ul><li>A @a 1<li>B @b 2 22<li>C @c 3<li>D</ul><footer>@w 9</footer>";
    assert_eq!(records(html), "Aa1 Bb2 Cc3 D");
}

#[test]
fn a_number_in_the_header_does_not_turn_the_records_round() {
    let html = "<p>9</p><p>A<br>1<br>B<br>2<br>C<br>3<br>D<br>4</p>";
    assert_eq!(records(html), "9 A1 B2 C3 D4");
}

#[test]
fn a_lost_first_name_does_not_turn_the_records_round() {
    let html =
        "<p>@a<br>1<br>B<br>@b<br>C<br>3<br>D<br>@d<br>4<br>E<br>@e<br>5<br>F<br>G<br>@g</p>";
    assert_eq!(records(html), "a1 Bb C3 Dd4 Ee5 F Gg");
    let name_last = "<p>1<br>A<br>2<br>B<br>C<br>4<br>D<br>5<br>E</p>";
    assert!(records(name_last).starts_with("A1 B2"));
}

#[test]
fn a_page_about_one_person_gives_one_record() {
    assert_eq!(
        records("<h1>A</h1><p>tel 1<p>fax 2<p>@a<footer>@w</footer>"),
        "Aa1"
    );
}

#[test]
fn values_from_the_source_are_decoded() {
    let page = page(
        "https://example.edu/",
        r#"<a href="mailto:o&#39;dell&#64;example.edu?a=1&amp;b&copy=2">"#,
    );
    assert_eq!(
        contacts().extract(&Document::from_page(&page)).values()[0].text(),
        "o'dell@example.edu?a=1&b&copy=2"
    );
}

#[test]
fn a_host_and_its_subdomains_get_their_own_pattern() {
    let matcher = |regex| Matcher::new(regex, View::Text).unwrap();
    let wrapper =
        Wrapper::new([Field::new("x", matcher("a")).host("Example.edu", matcher("b"))]).unwrap();
    for (host, value) in [
        (None, "a"),
        (Some("www.example.edu"), "b"),
        (Some("badexample.edu"), "a"),
    ] {
        assert_eq!(
            wrapper
                .extract(&Document::from_text("a b").host(host))
                .records()[0]
                .get("x"),
            Some(value)
        );
    }
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn blocks_that_make_no_sense_lose_no_value(
        text in "([AB12é \n]|mailto:x\"){0,30}",
        ends in prop::collection::vec([0..60_usize, 0..60, 0..60, 0..60], 0..12),
    ) {
        let plain = Document::from_text(&text).source(&text);
        let blocks = ends.iter().map(|&[a, b, c, d]| Block::new(a..b, c..d).kind(["p", "#line"][a % 2]));
        let found = contacts().extract(&plain.clone().blocks(blocks));
        let without_blocks = contacts().extract(&plain);
        prop_assert_eq!(found.values(), without_blocks.values());
        prop_assert_eq!(found.records().is_empty(), found.is_empty());
    }
}
