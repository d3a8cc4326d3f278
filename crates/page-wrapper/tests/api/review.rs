use page_wrapper::{Example, Extent, Field, Place, Review, Warning, Wrapper};

const PAGE: &str = "<ul><li><b>Moss</b> <i>£8.00</i> <u>&lt;p&gt;soft</u><li><b>Fern</b> <i>£6.50</i><li><b>Ivy</b> <i>£4.00</i></ul>";

fn review(record: &str, fields: &[(&str, &str)], examples: &[Example]) -> Review {
    let fields = fields
        .iter()
        .map(|(name, css)| Field::new(*name, Place::select(css).unwrap()));
    let wrapper = Wrapper::new(fields)
        .unwrap()
        .record(record, Extent::Element)
        .unwrap();
    Review::new(&wrapper, [PAGE, "<p>Closed"], examples).unwrap()
}

#[test]
fn a_right_wrapper_has_counts_and_no_warning() {
    let review = review(
        "li",
        &[("name", "b"), ("price", "i")],
        &[Example::new(0).with("name", "Moss").with("price", "£8.00")],
    );
    assert_eq!(
        (review.mistakes(), review.warnings(), review.empty_pages()),
        (&[][..], &[][..], &[1][..])
    );
    assert_eq!(
        review.filled().collect::<Vec<_>>(),
        [("name", 3), ("price", 3)]
    );
}

#[test]
fn a_copied_row_that_comes_back_wrong_is_named_with_its_field() {
    let rows = [
        Example::new(0).with("name", "Moss").with("price", "£8.00"),
        Example::new(0).with("name", "Oak"),
    ];
    let review = review("li", &[("name", "b"), ("price", "b")], &rows);
    let mistakes: Vec<_> = review
        .mistakes()
        .iter()
        .map(|mistake| {
            (
                mistake.example,
                mistake.found.is_some(),
                mistake.fields.join(","),
            )
        })
        .collect();
    assert_eq!(
        mistakes,
        [(0, true, "price".into()), (1, false, String::new())]
    );
    assert!(matches!(
        review.warnings(),
        [Warning::SharedPlace { rows: 3, .. }]
    ));
}

#[test]
fn markup_and_records_that_fall_apart_are_warned_of() {
    assert!(matches!(
        review("li", &[("remark", "u")], &[]).warnings(),
        [Warning::Markup { .. }]
    ));
    assert_eq!(
        review("b, i", &[("name", "b"), ("price", "i")], &[]).warnings(),
        [Warning::FallingApart { rows: 6 }]
    );
}
