//! The JSON paths that may lead to a copied value and to its like on other pages.

use selector_evolve::{Element, Part, Selector};

use super::locate::Turn;
use crate::json::{LINKED_DATA, Path, Step};

/// Keys that many kinds of thing have.
const VAGUE: [&str; 10] = [
    "@id",
    "description",
    "id",
    "image",
    "label",
    "name",
    "text",
    "title",
    "url",
    "value",
];

fn is_plain(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}

/// A selector for the elements that hold such JSON, and what it costs.
pub(super) fn holders(
    element: Element<'_>,
    part: &Part,
    turns: &[Turn],
) -> Option<(Selector, f64)> {
    let mut keys = turns.iter().rev().filter_map(|turn| match &turn.step {
        Step::Key(key) if is_plain(key) => Some(key),
        _ => None,
    });
    let id = element
        .attribute("id")
        .filter(|id| is_plain(id) && !id.contains(|c: char| c.is_ascii_digit()));
    let (css, cost) = match (part, id) {
        (Part::Attribute(name), _) if is_plain(name) => (format!("[{name}]"), 1.0),
        (Part::Attribute(_), _) => return None,
        _ if element
            .attribute("type")
            .is_some_and(|kind| kind.contains("ld+json")) =>
        {
            (LINKED_DATA.to_owned(), 0.3)
        }
        (_, Some(id)) => (format!("script#{id}"), 0.9),
        (_, None) => (
            keys.next()
                .map_or("script".into(), |key| format!("script:contains(\"{key}\")")),
            1.1,
        ),
    };
    Some((Selector::parse(&css).ok()?, cost))
}

/// Generalisations of the way to one string, each with its cost.
pub(super) fn paths(turns: &[Turn], is_list: bool) -> Vec<(Path, f64)> {
    let is_serial = |key: &str| key.contains(|c: char| c.is_ascii_digit());
    let loose = |turn: &Turn| match &turn.step {
        Step::Index(_) => Step::Items,
        Step::Key(key) if is_serial(key) => Step::Children,
        other => other.clone(),
    };
    let last_index = turns
        .iter()
        .rposition(|turn| matches!(turn.step, Step::Index(_)));
    let mut paths = Vec::new();
    // Which indexes stay: none, all but the last, or all.
    for kept in [0, last_index.unwrap_or(0), turns.len()] {
        let steps: Vec<Step> = turns
            .iter()
            .enumerate()
            .map(|(index, turn)| {
                if index < kept {
                    turn.step.clone()
                } else {
                    loose(turn)
                }
            })
            .collect();
        paths.push(steps.clone());
        for (start, turn) in turns
            .iter()
            .enumerate()
            .filter(|(start, _)| matches!(steps[*start], Step::Key(_)))
        {
            let rest = &steps[start..];
            paths.push([&[Step::Deep], rest].concat());
            paths.extend(turn.beside.iter().map(|(key, text)| {
                [&[Step::Deep, Step::Where(key.clone(), text.clone())], rest].concat()
            }));
            if let [first, _, .., last @ Step::Key(_)] = rest
                && is_list
            {
                paths.push(vec![Step::Deep, first.clone(), Step::Deep, last.clone()]);
            }
        }
    }
    let cost = |steps: &[Step]| {
        let each = |step: &Step| match step {
            Step::Index(0) => 0.1,
            Step::Index(_) => 0.5,
            Step::Key(key) if is_serial(key) => 0.5,
            Step::Where(key, _) if key == "@type" => 0.03,
            Step::Where(..) => 0.25,
            Step::Deep | Step::Items => 0.02,
            _ => 0.06,
        };
        let is_telling = |step: &Step| {
            matches!(step, Step::Where(..))
                || matches!(step, Step::Key(key) if !VAGUE.contains(&key.as_str()) && key != "@graph")
        };
        steps.iter().map(each).sum::<f64>()
            + if steps.iter().any(is_telling) {
                0.0
            } else {
                0.4
            }
    };
    paths
        .into_iter()
        .filter(|steps| !steps.is_empty() && steps.len() <= 32)
        .map(|steps| (cost(&steps), steps))
        .map(|(cost, steps)| (Path(steps), cost))
        .collect()
}
