use std::collections::HashSet;

use proptest::prelude::*;
use regex_compose::regex_evolve::{Example, Learner, Pattern};
use regex_compose::{CopiedValue, Document, Error, View, WrapperLearner};

use crate::directory::{Directory, FIELDS, TEMPLATES};
use crate::page;

fn quick<'a>() -> WrapperLearner<'a> {
    WrapperLearner::new().search(|_, examples| {
        Ok(Learner::new()
            .evaluations(3_000)
            .learn(examples)?
            .pattern()
            .clone())
    })
}

/// The first example that the search gets for each field.
fn marked(page: &Document<'_>, values: &[CopiedValue]) -> Result<Vec<Example>, Error> {
    let mut seen: Vec<(String, Example)> = Vec::new();
    let keep = |field: &str, examples: &[Example]| {
        seen.push((field.to_owned(), examples[0].clone()));
        Pattern::parse("x")
    };
    WrapperLearner::new()
        .search(keep)
        .learn_from_pages(std::slice::from_ref(page), values)?;
    seen.dedup_by(|later, earlier| later.0 == earlier.0);
    Ok(seen.into_iter().map(|(_, example)| example).collect())
}

#[test]
fn five_people_show_where_the_others_are() {
    for (number, template) in TEMPLATES.iter().enumerate() {
        let directory = Directory::new(template, 100, number as u64);
        let examples = marked(
            &Document::from_page(&directory.page),
            &directory.copy_five((number % 2 == 0).then_some(1)),
        )
        .unwrap();
        for (index, example) in examples.iter().enumerate() {
            let wanted: HashSet<&str> = directory
                .people
                .iter()
                .filter_map(|person| person[index].as_deref())
                .collect();
            let found: HashSet<&str> = example.values().collect();
            let wrong: Vec<_> = found.symmetric_difference(&wanted).collect();
            assert!(
                10 * wrong.len() <= wanted.len(),
                "{} {number}, {}: {wrong:?}",
                template.layout,
                FIELDS[index]
            );
        }
    }
}

#[test]
fn five_people_give_the_records_of_another_page() {
    let [own, other] = [1, 2].map(|seed| Directory::new(&TEMPLATES[4], 60, seed));
    let wrapper = quick()
        .learn_from_pages(&[Document::from_page(&own.page)], &own.copy_five(None))
        .unwrap();
    assert_eq!(wrapper.fields()[1].matcher().view(), View::Html);
    assert!(
        other
            .score(wrapper.extract(&Document::from_page(&other.page)).records())
            .f1()
            >= 0.95,
        "{}",
        wrapper.to_json()
    );
}

#[test]
fn what_was_not_copied_is_not_negative() {
    let page = page(
        "https://example.edu/",
        "<p>Ring 555-0101 today.</p><ul><li>or 555-0102</li></ul><h2>555-0103</h2>",
    );
    let examples = marked(
        &Document::from_page(&page),
        &[CopiedValue::new(0, "phone", "555-0101")],
    )
    .unwrap();
    assert_eq!(
        Pattern::parse(r"\d+-\d+").unwrap().score(&examples).f1(),
        1.0
    );
}

#[test]
fn hosts_that_disagree_get_their_own_patterns() {
    let rows = |classes: [&str; 2]| -> String {
        let row = |n| {
            format!(
                "<p><b class={}>{}</b> <b class={}>{}</b></p>",
                classes[0],
                100 + n,
                classes[1],
                300 + n
            )
        };
        (0..9).map(row).collect()
    };
    let pages = [
        page("https://a.example/", &rows(["x", "y"])),
        page("https://b.example/", &(rows(["x", "y"]) + "<p>end")),
    ];
    let values = [(0, "101"), (0, "102"), (1, "301"), (1, "302")]
        .map(|(page, value)| CopiedValue::new(page, "id", value));
    let documents = pages.each_ref().map(Document::from_page);
    let wrapper = quick().learn_from_pages(&documents, &values).unwrap();
    for (document, first) in documents.iter().zip([100, 300]) {
        let found = wrapper.extract(document);
        let ids: Vec<u32> = found
            .values()
            .iter()
            .map(|value| value.text().parse().unwrap())
            .collect();
        assert_eq!(
            ids,
            Vec::from_iter(first..first + 9),
            "{}",
            wrapper.to_json()
        );
    }
}

#[test]
fn a_value_that_is_not_there_is_named_with_its_line() {
    let page = page(
        "https://example.edu/",
        "<p><b>Ada</b> Lund <a href='mailto:ada@example.edu'>mail</a>",
    );
    for (value, view, cause) in [
        ("Bo", None, "not on its page"),
        (
            "ada@example.edu",
            Some(View::Text),
            "only in the HTML source",
        ),
        ("Ada Lund", Some(View::Html), "only in the visible text"),
    ] {
        let error = quick()
            .view(view)
            .learn_from_pages(
                &[Document::from_page(&page)],
                &[CopiedValue::new(0, "x", value).line(7)],
            )
            .unwrap_err();
        assert!(
            error.to_string().starts_with("line 7: ") && error.to_string().contains(cause),
            "{error}"
        );
    }
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn a_copied_value_is_marked_on_any_damaged_page(
        around in ["(<p>|<br>|</?b>|<a href=\"|\">|<!--|&amp;?|&#x|é|Ada|[ ,:<>1-]){0,25}", "(<li>|<br>|</?b>|<script>|&lt;|&nbsp;|é|Bo|[ ,:<>1-]){0,25}"],
    ) {
        let page = page("https://example.edu/", &format!("{}<p>Zoë 12</p>{}", around[0], around[1]));
        let examples = marked(&Document::from_page(&page), &[CopiedValue::new(0, "name", "Zoë"), CopiedValue::new(0, "id", "12")]).unwrap();
        prop_assert!(examples[0].values().any(|value| value == "Zoë"));
    }
}

#[test]
fn a_phrase_may_hold_marks_that_the_copied_ones_lack() {
    let manual = |name: &str, summary: &str| {
        let html = format!("<h2>NAME</h2><p>{name} - {summary}<h2>USAGE</h2><p>{name} FILE");
        page("http://a.test/", &html)
    };
    let summaries = ["Sort the lines of a file", "Count the words in a file"];
    let pages = [manual("order", summaries[0]), manual("tally", summaries[1])];
    let values = [0, 1].map(|page| CopiedValue::new(page, "summary", summaries[page]));
    let narrow = |_: &str, _: &[Example]| Pattern::parse(r" - ([A-Za-z ]+)\nUSAGE");
    let wrapper = WrapperLearner::new()
        .search(narrow)
        .learn_from_pages(&pages.each_ref().map(Document::from_page), &values)
        .unwrap();
    let unseen = manual("pick", "Print a file's n-th line (fast)");
    let values: Vec<_> = wrapper.fields()[0]
        .matcher()
        .pattern()
        .values(unseen.text())
        .collect();
    assert_eq!(values, ["Print a file's n-th line (fast)"]);
}

#[test]
fn a_remark_in_another_column_is_no_value() {
    let name = |row: usize| format!("module{}", char::from(b'a' + row as u8));
    let about = |row: usize| format!("Reads and writes {} files.", name(row));
    let row = |row: usize| {
        let remark = if row % 4 == 3 {
            " <em>(Unix only)</em>"
        } else {
            ""
        };
        format!(
            "<tr><td><code>{}</code>{remark}</td><td><em>{}</em></td></tr>\n",
            name(row),
            about(row)
        )
    };
    let page = page(
        "http://a.test/",
        &format!("<table>{}</table>", (0..24).map(row).collect::<String>()),
    );
    let copy = |row| {
        [
            CopiedValue::new(0, "name", name(row)),
            CopiedValue::new(0, "about", about(row)),
        ]
    };
    let examples = marked(&Document::from_page(&page), &[0, 1, 2].map(copy).concat()).unwrap();
    let remarks = Pattern::parse(r"\(Unix only\)").unwrap();
    assert_eq!(examples[1].values().count(), 24);
    assert_eq!(remarks.score(&examples[1..]).found(), 6);
}
