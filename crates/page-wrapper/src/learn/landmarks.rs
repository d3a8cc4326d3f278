//! Chooses the landmarks that tell a wrapper's pages from those of another kind.

use foldhash::HashSet;
use selector_evolve::{Element, Evaluator, Selector, Tree};

use super::locate::{Holder, Turn};
use super::rows::{Row, Table};
use crate::json::{Json, Step};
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

/// Selectors for the classes that a program made up. They go with the site's next build.
fn generated_names(element: Element<'_>) -> impl Iterator<Item = Selector> {
    let is_plain = |class: &&str| {
        !is_word(class)
            && class.len() > 2
            && class
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
    };
    let classes = element.classes().filter(is_plain).take(2);
    classes.filter_map(move |class| Selector::parse(&format!("{}.{class}", element.name())).ok())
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
        groups.push(names(own).chain(generated_names(own)).collect());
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
                // One page cannot show that a name with digits is its template's, and not its own.
                let is_word = !selector
                    .to_string()
                    .trim_start_matches(|c: char| c.is_ascii_alphanumeric())
                    .contains(|c: char| c.is_ascii_digit());
                let is_worth = is_word || (wanted.len() > 2 && !others.iter().all(has));
                (is_worth && wanted.iter().all(has))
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
                own.classes()
                    .next()
                    .map(|class| class.replace(|c: char| c.is_ascii_digit(), "")),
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
    // A page with another template may still say the same things in its JSON-LD.
    let stated: Vec<HashSet<u64>> = pages.roots().map(statements).collect();
    let mut keys = vec![HashSet::default(); table.columns.len()];
    for (column, item) in table.wanted().flat_map(Row::items) {
        let ways = item
            .hits
            .iter()
            .filter(|hit| hit.is_whole)
            .filter_map(|hit| match &hit.holder {
                Holder::Json(_, turns) => turns.iter().rev().find_map(statement_of),
                _ => None,
            });
        keys[column].extend(ways);
    }
    let columns: Vec<_> = columns
        .into_iter()
        .zip(keys)
        .filter(|(settings, keys)| !settings.is_empty() || !keys.is_empty())
        .collect();
    let is_like = |number: usize| {
        let share = |(own, keys): &(HashSet<u64>, HashSet<u64>)| match keys
            .is_disjoint(&stated[number])
        {
            true => own.intersection(&settings[number]).count() as f64 / own.len().max(1) as f64,
            false => 1.0,
        };
        let is_copied = table.wanted().any(|row| row.page == number);
        is_copied || columns.iter().map(share).sum::<f64>() >= 0.5 * columns.len() as f64
    };
    (0..settings.len()).map(is_like).collect()
}

/// The types that pages of every kind describe.
const COMMON_TYPES: [&str; 7] = [
    "BreadcrumbList",
    "ImageObject",
    "ListItem",
    "Organization",
    "Person",
    "WebPage",
    "WebSite",
];

fn statement(kind: &str, key: &str) -> Option<u64> {
    (!COMMON_TYPES.contains(&kind)).then(|| hash((kind, key)))
}

/// The type and key of a step towards a value.
fn statement_of(turn: &Turn) -> Option<u64> {
    match (
        &turn.step,
        turn.beside.iter().find(|(key, _)| key == "@type"),
    ) {
        (Step::Key(key), Some((_, kind))) => statement(kind, key),
        _ => None,
    }
}

/// Each type and key of the things that a page's JSON-LD is about.
fn statements(root: Element<'_>) -> HashSet<u64> {
    let scripts = root.descendants().filter(|script| {
        script
            .attribute("type")
            .is_some_and(|kind| kind.contains("ld+json"))
    });
    let mut found = HashSet::default();
    for json in scripts.flat_map(|script| Json::all_in(script.text())) {
        for thing in json
            .items()
            .iter()
            .flat_map(|top| top.get("@graph").unwrap_or(top).items())
        {
            if let (Json::Object(members), Some(kind)) = (
                thing,
                thing
                    .get("@type")
                    .and_then(|kind| kind.items().first()?.text()),
            ) {
                found.extend(members.iter().filter_map(|(key, _)| statement(&kind, key)));
            }
        }
    }
    found
}
