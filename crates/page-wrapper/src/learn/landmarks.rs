//! Chooses the landmarks that tell a wrapper's pages from those of another kind.

use foldhash::HashSet;
use selector_evolve::{Element, Evaluator, Selector, Tree};

use super::locate::Holder;
use super::rows::{Row, Table};
use crate::shape::hash;
use crate::template::is_present;

const MAX_LANDMARKS: usize = 5;
/// How far above a value its landmarks are looked for.
const LEVELS: usize = 6;

fn is_word(name: &str) -> bool {
    name.len() > 2
        && name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name
            .chars()
            .all(|c| c.is_ascii_alphabetic() || "_-".contains(c))
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""))
}

/// A selector for an element that holds `text`, if that can be written on one line.
pub(super) fn containing(tag: &str, text: &str) -> Option<Selector> {
    let text = text
        .trim()
        .split(|c: char| c.is_whitespace() && c != ' ')
        .next()?
        .split("  ")
        .next()?;
    Selector::parse(&format!("{tag}:contains({})", quoted(text)))
        .ok()
        .filter(|_| !text.is_empty())
}

/// The selectors for what the page's author calls an element.
pub(super) fn names(element: Element<'_>) -> impl Iterator<Item = Selector> {
    let tag = element.name();
    let property = element
        .attribute("itemprop")
        .filter(|name| is_word(name))
        .map(|name| format!("[itemprop={name}]"));
    let id = element
        .attribute("id")
        .filter(|id| is_word(id))
        .map(|id| format!("#{id}"));
    let classes = element
        .classes()
        .filter(|class| is_word(class))
        .take(4)
        .map(move |class| format!("{tag}.{class}"));
    property
        .into_iter()
        .chain(id)
        .chain(classes)
        .filter_map(|css| Selector::parse(&css).ok())
}

/// The names and labels around an element, the nearest first, in groups that stand for one element.
fn around<'t>(element: Element<'t>, is_data: &impl Fn(&str) -> bool) -> Vec<Vec<Selector>> {
    let label = |holder: Element<'t>| {
        let text = holder.text().trim();
        let is_label = (3..=40).contains(&text.len())
            && !text.contains(|c: char| c.is_ascii_digit())
            && !is_data(text);
        let is_term = matches!(
            holder.name(),
            "th" | "dt" | "label" | "h2" | "h3" | "h4" | "legend"
        ) || text.ends_with(':');
        containing(holder.name(), text)
            .filter(|_| is_label && is_term)
            .map(|selector| vec![selector])
    };
    let mut groups = Vec::new();
    for (level, own) in element
        .path()
        .take(LEVELS)
        .enumerate()
        .filter(|(_, own)| own.parent().is_some())
    {
        groups.push(names(own).collect());
        groups.extend(
            own.previous()
                .into_iter()
                .chain(own.children().next())
                .filter(|_| level < 3)
                .filter_map(label),
        );
        if own.name() == "table" {
            groups.extend(
                own.descendants()
                    .take(64)
                    .filter(|cell| {
                        cell.name() == "th" && cell.next().is_none_or(|next| next.name() == "th")
                    })
                    .filter_map(label),
            );
        }
    }
    groups
}

/// `anchors` holds for each field an element of its values, and selectors that may stand for it.
/// Landmarks are on each of the `wanted` pages, and preferably not on the `others`.
pub(super) fn choose<'t>(
    pages: &'t Tree,
    anchors: Vec<(Element<'t>, Vec<Selector>)>,
    [wanted, others]: [&[usize]; 2],
    is_list: bool,
    values: &[&str],
) -> Vec<Selector> {
    let mut evaluator = Evaluator::new(pages);
    let is_data = |text: &str| values.iter().any(|value| text.contains(value));
    // Each landmark, the other pages that have it, and how far it is from its value.
    let mut found: Vec<(Selector, Vec<bool>, usize)> = Vec::new();
    for (element, own) in anchors {
        let mut rank = 0;
        for group in std::iter::once(own).chain(around(element, &is_data)) {
            let mut usable = group.into_iter().filter_map(|selector| {
                let matches = evaluator.select(&selector);
                let has = |page: &usize| {
                    pages
                        .root(*page)
                        .is_some_and(|root| is_present(matches.count_in(root), is_list))
                };
                wanted
                    .iter()
                    .all(has)
                    .then(|| (selector, others.iter().map(has).collect::<Vec<_>>()))
            });
            let rarest = usable
                .by_ref()
                .min_by_key(|(_, holders)| holders.iter().filter(|has| **has).count());
            if let Some((selector, holders)) = rarest {
                rank += 1;
                if !found.iter().any(|(known, ..)| *known == selector) {
                    found.push((selector, holders, rank));
                }
            }
        }
    }
    found.sort_by_key(|(_, holders, rank)| {
        (
            4 * holders.iter().filter(|has| **has).count() / (others.len() + 1),
            *rank,
        )
    });
    found.truncate(MAX_LANDMARKS);
    // The most landmarks that keep out the most other pages. Of an even number, one must go to no purpose.
    let admitted = |count: usize| {
        (0..others.len())
            .filter(|&page| {
                2 * found[..count]
                    .iter()
                    .filter(|(_, has, _)| has[page])
                    .count()
                    > count
            })
            .count()
    };
    let count = (1..=found.len())
        .min_by_key(|&count| (admitted(count), count == 4, std::cmp::Reverse(count)));
    found
        .into_iter()
        .take(count.unwrap_or(0))
        .map(|(selector, ..)| selector)
        .collect()
}

/// The pages that have most of the settings in which the copied values stand on theirs.
pub(super) fn like_pages(pages: &Tree, table: &Table<'_>) -> Vec<bool> {
    let setting = |element: Element<'_>| {
        let name = |own: Element<'_>| {
            hash((
                own.name(),
                own.classes().next().filter(|class| is_word(class)),
            ))
        };
        element
            .path()
            .take(3)
            .map(name)
            .fold(0, |all, name| hash((all, name)))
    };
    let settings: Vec<HashSet<u64>> = pages
        .roots()
        .map(|root| root.descendants().map(setting).collect())
        .collect();
    let is_shared = |own: &u64| {
        table
            .wanted()
            .filter(|row| settings[row.page].contains(own))
            .count()
            * 2
            > table.wanted().count()
    };
    let mut columns = vec![HashSet::default(); table.columns.len()];
    for (column, item) in table.wanted().flat_map(Row::items) {
        let best = item
            .hits
            .iter()
            .take_while(|hit| hit.is_whole == item.hits[0].is_whole);
        let shown = best.filter(|hit| {
            !matches!(hit.holder, Holder::Json(..))
                && !hit.element.path().any(|own| own.name() == "head")
        });
        columns[column].extend(
            shown
                .take(16)
                .map(|hit| setting(hit.element))
                .filter(is_shared),
        );
    }
    columns.retain(|column| !column.is_empty());
    let share = |page: &HashSet<u64>, column: &HashSet<u64>| {
        column.intersection(page).count() as f64 / column.len() as f64
    };
    let is_like = |(number, page)| {
        let is_copied = table.wanted().any(|row| row.page == number);
        is_copied
            || columns
                .iter()
                .map(|column| share(page, column))
                .sum::<f64>()
                >= 0.5 * columns.len() as f64
    };
    settings.iter().enumerate().map(is_like).collect()
}
