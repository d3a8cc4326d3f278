//! After a refresh that spoils a field, learns the wrapper again, with the stored records as its examples.

use std::collections::BTreeSet;

use focused_crawler::Store;
use focused_crawler::store::{self, Detail};
use page_features::{Page, Url};
use page_wrapper::regex_compose::fold::{find, fold};
use page_wrapper::{Example, Field, Learner, Record, Value, Wrapper};

use super::relearn::evenly;
use super::site::{self, Site};
use super::state::State;
use super::{Options, first, start};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::examples::Copied;
use crate::harvest::{Harvest, drift};

/// The most pages that give examples, examples in all, and pages that must give no record.
const MAX_PAGES: usize = 28;
const MAX_EXAMPLES: usize = 56;
const MAX_REFUSED: usize = 12;
/// How often it learns; and of each kind, how many pages check the result, and how many are added.
const ROUNDS: usize = 3;
const MAX_CHECKED: usize = 400;
const MAX_ADDED: usize = 6;

/// Looks at the last refresh, unless that has been done. If it cannot be repaired, it is taken back.
pub fn check(options: &Options, state: &mut State, context: &Context) -> Result<()> {
    let refresh = options.refreshes()?;
    if refresh <= state.checked_refresh {
        return Ok(());
    }
    let mut store = options.open()?;
    let mut drifts = drift::find(&mut store)?;
    drifts.iter().for_each(|drift| context.warn(drift));
    if !drifts.is_empty() {
        let mut repaired = state.clone();
        let before = Harvest::read(&mut store)?.before_refresh(&mut store)?;
        for site in &mut repaired.sites {
            repair(options, site, &before, &drifts, &mut store, context)?;
        }
        let is_replaced = |part: &site::Part| {
            !repaired
                .sites
                .iter()
                .flat_map(|site| &site.parts)
                .any(|new| new.wrapper == part.wrapper)
        };
        state.keep_files(&format!("before-refresh-{refresh}"), is_replaced, context)?;
        repaired.apply(&mut store, context)?;
        let left = drift::find(&mut store)?;
        if left.is_empty() || (options.trust_answers && left.len() < drifts.len()) {
            context.note("repaired the wrapper from the stored records:");
            let parts = |state: &State| {
                state
                    .sites
                    .iter()
                    .flat_map(|site| site.parts.clone())
                    .collect::<Vec<_>>()
            };
            parts(state)
                .iter()
                .zip(parts(&repaired))
                .for_each(|(old, new)| {
                    first::describe_changes(&old.wrapper, &new.wrapper, context)
                });
            (*state, drifts) = (repaired, left);
        } else {
            let changes = store::changes(&mut store)?;
            store::revert(
                &mut store,
                if options.trust_answers { &[] } else { &changes },
            )?;
            state.apply(&mut store, context)?;
        }
    }
    state.checked_refresh = refresh;
    state.save(&mut store)?;
    if drifts.is_empty() || options.trust_answers {
        return Ok(());
    }
    let fields: Vec<&str> = drifts.iter().map(|drift| drift.field.as_str()).collect();
    Err(Error::input(format!(
        "cannot repair {}, so the old records are kept. Copy new rows off the site; or if it is right as it is, refresh with --trust-answers",
        fields.join(", ")
    )))
}

fn repair(
    options: &Options,
    site: &mut Site,
    before: &Harvest,
    drifts: &[drift::Drift],
    store: &mut dyn Store,
    context: &Context,
) -> Result<()> {
    let stored = store::sorted_urls(store, |page| {
        page.is_page() && Url::parse(&page.url).is_ok_and(|url| site.takes(&url))
    })?;
    let added = store::changes(store)?
        .into_iter()
        .filter(|change| change.kind == store::ChangeKind::Added);
    let added: BTreeSet<String> = added.map(|change| change.url).collect();
    for part in &mut site.parts {
        let columns = part.wrapper.columns();
        if !drifts.iter().any(|drift| columns.contains(&drift.field)) {
            continue;
        }
        let had_records = |url: &&String| {
            before
                .pages
                .get(*url)
                .into_iter()
                .flatten()
                .any(|record| columns.iter().any(|column| record.get(column).is_some()))
        };
        let (fitting, others): (Vec<&String>, Vec<&String>) = stored
            .iter()
            .filter(|url| !added.contains(*url))
            .partition(had_records);
        let others = others
            .into_iter()
            .filter(|_| part.wrapper.container().is_none())
            .collect();
        if let Some(wrapper) = learn(options, &part.wrapper, [fitting, others], store, context)? {
            part.is_learned &= wrapper == part.wrapper;
            part.wrapper = wrapper;
        }
    }
    Ok(())
}

/// Learns from some of the pages that had records and some that had none. Those that the result gets
/// wrong are then added, and it learns again.
fn learn(
    options: &Options,
    old: &Wrapper,
    kinds: [Vec<&String>; 2],
    store: &mut dyn Store,
    context: &Context,
) -> Result<Option<Wrapper>> {
    let plain = site::map_fields(old, Field::unconverted)?;
    let mut taught = [(0, MAX_PAGES), (1, MAX_REFUSED)]
        .map(|(kind, most)| Vec::from_iter(evenly(kinds[kind].clone(), most)));
    let mut best: Option<(usize, Wrapper)> = None;
    for _ in 0..ROUNDS {
        let mut versions = Vec::new();
        for url in &taught[0] {
            let before = store
                .previous(url, Detail::Full)?
                .and_then(|page| page.parse());
            versions.extend(
                page_at(url, store)?.map(|now| (before.unwrap_or_else(|| now.clone()), now)),
            );
        }
        let mut copied = examples(&plain, &versions);
        for url in &taught[1] {
            page_at(url, store)?.inspect(|page| start::refuse(&mut copied, page));
        }
        let learner = Learner::new().seed(options.seed).tolerant();
        let Some((mut wrapper, _)) = first::learn_again(old, learner, &copied, context)? else {
            break;
        };
        // The rows that a user refused are in no stored record.
        for exclusion in old
            .exclusions()
            .iter()
            .filter(|_| old.container().is_some())
        {
            wrapper = wrapper.unless(&exclusion.to_string())?;
        }
        let mut errors = 0;
        for (kind, taught) in taught.iter_mut().enumerate() {
            let mut wrong = Vec::new();
            for url in evenly(kinds[kind].clone(), MAX_CHECKED) {
                let has_records = page_at(url, store)?
                    .is_some_and(|page| !site::records(&wrapper, &page).is_empty());
                wrong.extend((has_records != (kind == 0)).then_some(url));
            }
            errors += wrong.len();
            wrong.retain(|url| !taught.contains(url));
            taught.extend(evenly(wrong, MAX_ADDED));
        }
        if best.as_ref().is_none_or(|(fewest, _)| errors < *fewest) {
            best = Some((errors, wrapper));
        }
        if errors == 0 {
            break;
        }
    }
    Ok(best.map(|(_, wrapper)| wrapper))
}

fn page_at(url: &str, store: &mut dyn Store) -> Result<Option<Page>> {
    Ok(store
        .record(url, Detail::Full)?
        .and_then(|page| page.parse()))
}

/// The old records, as examples on the new pages.
///
/// A value that has grown is still found inside its new self, and would teach a trim. So where most of
/// a field's values have the same words beside them as before, the others are left out.
fn examples(wrapper: &Wrapper, versions: &[(Page, Page)]) -> Copied {
    let mut copied = Copied::default();
    let mut rows: Vec<(&(Page, Page), Record)> = Vec::new();
    for version in versions {
        let records = evenly(
            site::records(wrapper, &version.0),
            MAX_EXAMPLES.div_ceil(versions.len()),
        );
        rows.extend(records.map(|record| (version, record)));
    }
    for field in wrapper.fields().iter().map(Field::name) {
        let sides = |((old, new), record): &(&(Page, Page), Record)| {
            [old, new].map(|page| {
                record
                    .get(field)
                    .map(|value| neighbours(page, value))
                    .unwrap_or_default()
            })
        };
        let sides: Vec<[Neighbours; 2]> = rows.iter().map(sides).collect();
        let tests: [fn(&[Neighbours; 2]) -> bool; 2] = [
            |[old, new]| old == new,
            |[old, new]| old.is_empty() || !old.is_disjoint(new),
        ];
        if let Some(is_same) = tests
            .into_iter()
            .find(|is_same| 5 * sides.iter().filter(|own| is_same(own)).count() >= 2 * sides.len())
        {
            rows.iter_mut()
                .zip(&sides)
                .filter(|(_, own)| !is_same(own))
                .for_each(|((_, record), _)| drop(record.remove(field)));
        }
    }
    for ((_, page), record) in rows {
        let index = copied.add_page(page);
        copied.examples.push(Example::of(index, record));
        copied.lines.push(0);
    }
    // The fields keep their order, whichever the first example lacks.
    let ordered = |example: &Example| std::cmp::Reverse(example.record().iter().count());
    copied.examples.sort_by_key(ordered);
    copied
}

/// The words before and after each occurrence of a value, within its line.
type Neighbours = BTreeSet<[String; 2]>;

fn neighbours(page: &Page, value: &Value) -> Neighbours {
    let text = page.text();
    let beside = |span: std::ops::Range<usize>| {
        let before = text[..span.start]
            .rsplit('\n')
            .next()
            .and_then(|line| line.split_whitespace().next_back());
        let after = text[span.end..]
            .split('\n')
            .next()
            .and_then(|line| line.split_whitespace().next());
        [before, after].map(|word| word.unwrap_or_default().to_owned())
    };
    value
        .items()
        .take(3)
        .flat_map(|item| find(text, &fold(item)))
        .map(beside)
        .collect()
}
