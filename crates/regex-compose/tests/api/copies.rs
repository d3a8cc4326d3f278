//! Names and values as people copy and type them.

use regex_compose::{Annotations, CopiedValue, Document, WrapperLearner};

use crate::page;

const PEOPLE: &str = "<ul><li><b>Renée O’Hara</b> ro@uni.example<li><b>Bo&nbsp;Ng</b> bng@uni.example\
    <li><b>Al Lund</b> al@uni.example<li><b>Cy Fox</b> cf@uni.example</ul>";

fn rows(rows: &[[&str; 3]]) -> Result<Annotations, regex_compose::Error> {
    Annotations::from_values((2..).zip(rows.iter().map(|row| row.map(str::to_owned))))
}

#[test]
fn names_that_differ_in_case_or_outer_spaces_are_one_field() {
    let doccano = r#"{"text": "room 12", "label": [[5, 7, "Room "]]}
                     {"text": "room 47", "label": [[5, 7, "room"]]}"#;
    let table = rows(&[["room 12", "12", "Room"], ["room 47", "47", " ROOM"]]);
    for marked in [Annotations::from_doccano(doccano).unwrap(), table.unwrap()] {
        let labels: Vec<_> = marked.labels().map(|(label, _)| label).collect();
        assert_eq!(labels, ["Room"]);
        assert_eq!(marked.notes().len(), 1);
    }
}

#[test]
fn a_copy_is_found_on_its_page_whatever_its_typography() {
    let page = page("http://uni.example/", PEOPLE);
    let pages = [Document::from_page(&page)];
    let copied = [("Name", "Rene\u{301}e O'Hara"), ("name", "Bo Ng")]
        .map(|(field, value)| CopiedValue::new(0, field, value));
    let wrapper = WrapperLearner::new()
        .learn_from_pages(&pages, &copied)
        .unwrap();
    let found = wrapper.extract(&pages[0]);
    assert_eq!(found.records().len(), 4);
    assert_eq!(found.records()[0].get("Name"), Some("Renée O’Hara"));
    let scores = wrapper.evaluate_on_pages(&pages, &copied).unwrap();
    assert_eq!(scores[0].1.score().recall(), 1.0);
}

#[test]
fn a_copy_is_marked_as_its_text_spells_it() {
    let marked = rows(&[["by “Rene\u{301}e\u{a0}Oak”.", "\"Renée Oak\"", ""]]).unwrap();
    let (_, examples) = marked.labels().next().unwrap();
    assert!(examples[0].values().eq(["“Rene\u{301}e\u{a0}Oak”"]));
}

#[test]
fn a_mistyped_value_gets_its_line_and_the_nearest_text() {
    let page = page("http://uni.example/", PEOPLE);
    let copied = [CopiedValue::new(0, "name", "Al Lundt").line(2)];
    let on_page = WrapperLearner::new().learn_from_pages(&[Document::from_page(&page)], &copied);
    let in_text = rows(&[["ask Al Lund today", "Al Lundt", ""]]);
    for error in [on_page.unwrap_err(), in_text.unwrap_err()] {
        let message = error.to_string();
        assert!(message.starts_with("line 2: "), "{message}");
        assert!(
            message.ends_with("nearest text there is \"Al Lund\""),
            "{message}"
        );
    }
}
