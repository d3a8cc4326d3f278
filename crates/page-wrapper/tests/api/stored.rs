use page_wrapper::Wrapper;

use crate::{fixture, table};

#[test]
fn the_sample_of_version_2_opens_whole() {
    let json = fixture("formats/wrapper-v2.json");
    let wrapper = Wrapper::from_json(&json).unwrap();
    assert_eq!(wrapper.to_json(), json);
    assert_eq!(
        table(&wrapper, &fixture("shop/site/page-1.html"))[0],
        "A Light Meal/Catalogue/Three/12.50/GBP/food | short/https://shop.example/books/a-light-meal.html/"
    );
}

#[test]
fn the_sample_of_version_1_stays_version_1() {
    let json = fixture("formats/wrapper-v1.json");
    let old = page_wrapper::regex_compose::Wrapper::from_json(&json).unwrap();
    assert_eq!(Wrapper::from_json(&json).unwrap().to_json(), old.to_json());
}

#[test]
fn a_fault_is_named_with_its_field() {
    for (field, parts) in [
        (r#""select": "td >""#, ["field `price`", "td >"]),
        (
            r#""json": "price""#,
            ["field `price`", "must start with `$`"],
        ),
        (r#""select": "td", "pattern": "(""#, ["field `price`", "("]),
        (
            r#""select": "td", "type": "money""#,
            ["field `price`", "`money` is no type"],
        ),
        (
            r#""selector": "td""#,
            ["unknown field `selector`", "line 1"],
        ),
    ] {
        let json = format!(
            r#"{{"format": "evoforage-wrapper", "version": 2, "fields": [{{"name": "price", {field}}}]}}"#
        );
        let message = Wrapper::from_json(&json).unwrap_err().to_string();
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }
}
