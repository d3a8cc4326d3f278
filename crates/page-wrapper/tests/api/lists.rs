//! Lists whose later rows differ from the copied ones.

use crate::{PEOPLE, examples, learn, people, table};

/// Learns from the first `copied` of the wanted rows, and expects them all.
#[track_caller]
fn check(page: &str, fields: &str, copied: usize, wanted: &[impl AsRef<str>]) {
    let wanted: Vec<&str> = wanted.iter().map(AsRef::as_ref).collect();
    let rows: Vec<_> = wanted[..copied].iter().map(|row| (0, *row)).collect();
    let wrapper = learn(&[page], &examples(fields, &rows));
    assert_eq!(table(&wrapper, page), wanted, "{}", wrapper.to_json());
}

fn phones() -> Vec<String> {
    let row = |(name, phone, _): &(&str, &str, &str)| format!("{name}/{phone}");
    PEOPLE.iter().map(row).collect()
}

#[test]
fn a_stripe_does_not_tell_rows_apart() {
    let row = |(index, (name, phone, _)): (usize, &(&str, &str, &str))| {
        let stripe = [" class=odd", ""][index % 2];
        format!(
            "<tr{stripe}><td><a href=/>{name}</a><td>Staff<tr{stripe}><td colspan=2 class=tel>{phone}"
        )
    };
    let rows: String = PEOPLE.iter().enumerate().map(row).collect();
    check(&format!("<table>{rows}"), "name/phone", 1, &phones());
}

#[test]
fn records_are_found_in_sections_of_any_depth() {
    let entry = |(index, (name, phone, topic)): (usize, &(&str, &str, &str))| {
        let open = format!("<section id='{topic}'><h2>{topic}</h2>").repeat(index / 2);
        format!("{open}<dl class=person><dt><b>{name}</b><dd><p>{phone}</dl>")
    };
    let entries: String = PEOPLE.iter().enumerate().map(entry).collect();
    let frame = "<div class=site><div class=frame><div class=page><div class=body>";
    let page = format!("{frame}<section id=people>{entries}");
    check(&page, "name/phone", 2, &phones());
}

#[test]
fn a_row_of_one_cell_heads_the_rows_below_it() {
    let (mut page, mut wanted) = (String::from("<table>"), Vec::new());
    for (group, members) in [("North wing", 0..1), ("Old mill", 1..4), ("Annex", 4..6)] {
        page += &format!("<tr><td colspan=2><b>{group}</b>");
        for (name, phone, _) in &PEOPLE[members] {
            page += &format!("<tr><td><tt>{name}</tt><td><tt>{phone}</tt>");
            wanted.push(format!("{name}/{phone}/{group}"));
        }
    }
    check(&page, "name/phone/group", 3, &wanted);
}

#[test]
fn an_empty_cell_is_not_filled_from_the_next_column() {
    let page = format!(
        "<table>{}<tr><td>Gil Tarn<td><td>Algae</table>",
        people("<tr><td>NAME<td>TOPIC<td>Botany")
    );
    let row = |(name, _, topic): &(&str, &str, &str)| format!("{name}/{topic}");
    let mut wanted: Vec<String> = PEOPLE.iter().map(row).collect();
    wanted.push("Gil Tarn/".into());
    check(&page, "name/topic", 3, &wanted);
}

#[test]
fn a_dash_between_spaces_is_not_the_hyphen_in_a_word() {
    let page = format!(
        "<ul>{}<li><span>Jo Ash-Tarn - Salt-marsh birds</span></ul>",
        people("<li><span>NAME - TOPIC</span>")
    );
    let mut wanted: Vec<&str> = PEOPLE.iter().map(|(.., topic)| *topic).collect();
    wanted.push("Salt-marsh birds");
    check(&page, "topic", 3, &wanted);
}
