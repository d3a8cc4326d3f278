//! Scores a wrapper on examples that list every record of their pages.

use page_wrapper::{Example, Record, Review, Wrapper};
use regex_compose::regex_evolve::Score;

use super::wrapper::Scored;
use crate::error::{Error, Result};
use crate::examples::Copied;
use crate::review::{describe_mistake, page_name};

/// A line for each field, and if the examples `are_records`, one for whole records.
pub fn score(wrapper: &Wrapper, copied: &Copied, are_records: bool) -> Result<Vec<Scored>> {
    let (fields, columns) = (copied.fields(), wrapper.columns());
    if !fields.iter().any(|field| columns.contains(field)) {
        return Err(Error::input(format!(
            "the examples have the fields {}, and the wrapper {}",
            fields.join(", "),
            columns.join(", ")
        )));
    }
    let review = Review::new(wrapper, copied.named_pages(), &copied.examples)?;
    let mut results: Vec<Scored> = fields
        .iter()
        .filter(|field| columns.contains(field))
        .map(|field| of_field(field, &review, copied))
        .collect();
    if are_records {
        let wanted = copied
            .examples
            .iter()
            .filter(|example| !example.is_excluded())
            .count();
        let wrong = review
            .mistakes()
            .iter()
            .filter(|mistake| !copied.examples[mistake.example].is_excluded())
            .count();
        let mut mistakes: Vec<String> = (review.mistakes().iter())
            .map(|mistake| {
                format!(
                    "line {}: {}",
                    copied.lines[mistake.example],
                    describe_mistake(mistake, copied)
                )
            })
            .collect();
        for row in review.rows().iter().filter(|row| row.example().is_none()) {
            let record = serde_json::to_string(row.record()).map_err(std::io::Error::from)?;
            mistakes.push(format!(
                "{}: wrongly took {record}",
                page_name(copied.pages[row.page()].url())
            ));
        }
        results.push(Scored {
            field: None,
            score: Score::new(wanted - wrong, review.rows().len(), wanted),
            mistakes,
        });
    }
    Ok(results)
}

/// A value is right if its page has it, in whichever record.
fn of_field(field: &str, review: &Review, copied: &Copied) -> Scored {
    let items = |record: &Record| -> Vec<String> {
        record
            .get(field)
            .iter()
            .flat_map(|value| value.items())
            .map(str::to_owned)
            .collect()
    };
    let mut found: Vec<Vec<String>> = vec![Vec::new(); copied.pages.len()];
    review
        .rows()
        .iter()
        .for_each(|row| found[row.page()].extend(items(row.record())));
    let (total, mut wanted, mut mistakes) = (found.iter().map(Vec::len).sum(), 0, Vec::new());
    for (example, line) in copied
        .examples
        .iter()
        .zip(&copied.lines)
        .filter(|(example, _)| !example.is_excluded())
    {
        let on_page = &mut found[example.page()];
        let position = |on_page: &[String], text: &str| {
            let copy = Example::new(0).with(field, text);
            let is_same = |own: &String| {
                copy.differences(&Record::new().with(field, own.as_str()))
                    .next()
                    .is_none()
            };
            on_page
                .iter()
                .position(|own| own == text)
                .or_else(|| on_page.iter().position(is_same))
        };
        let mut texts = items(example.record());
        if let [cell] = texts.as_slice()
            && position(on_page, cell).is_none()
        {
            texts = example.items(field).map(str::to_owned).collect();
        }
        for text in texts.iter().filter(|text| !text.is_empty()) {
            wanted += 1;
            match position(on_page, text) {
                Some(index) => drop(on_page.remove(index)),
                None => mistakes.push(format!("line {line}: missed «{text}»")),
            }
        }
    }
    let correct = wanted - mistakes.len();
    for (page, left) in copied.pages.iter().zip(found) {
        mistakes.extend(
            left.iter()
                .map(|text| format!("{}: wrongly took «{text}»", page_name(page.url()))),
        );
    }
    Scored {
        field: Some(field.to_owned()),
        score: Score::new(correct, total, wanted),
        mistakes,
    }
}
