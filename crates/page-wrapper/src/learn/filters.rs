//! Keeps out the rows that are not wanted: those that a user refused, and those that are no records.

use selector_evolve::{Element, Evaluator, Selector};

use super::landmarks::{containing, names};
use crate::container::Cuts;
use crate::template::Reader;
use crate::{Error, Field};

/// Requires a field that every record has and the other rows lack, such as a table's subheadings.
pub(super) fn require(
    fields: &mut [Field],
    cuts: &Cuts<'_>,
    is_member: &[bool],
    may_lack: &[bool],
) -> Result<(), Error> {
    if is_member.iter().all(|is_member| *is_member) {
        return Ok(());
    }
    let mut reader = Reader::new(cuts, None);
    let mut filled: Vec<Vec<bool>> = Vec::new();
    for field in fields.iter() {
        filled.push(
            reader
                .column(field)?
                .iter()
                .map(|values| !values.is_empty())
                .collect(),
        );
    }
    let count = |record: usize| filled.iter().filter(|column| column[record]).count();
    let mut strays: Vec<usize> = (0..cuts.len())
        .filter(|&record| !is_member[record] && count(record) > 0)
        .collect();
    let is_steady = |index: &usize| {
        !may_lack[*index]
            && (0..cuts.len()).all(|record| !is_member[record] || filled[*index][record])
    };
    let steady: Vec<usize> = (0..fields.len()).filter(is_steady).collect();
    while let Some(&index) = steady.iter().min_by_key(|&&index| {
        strays
            .iter()
            .filter(|&&record| filled[index][record])
            .count()
    }) {
        if strays.iter().all(|&record| filled[index][record]) {
            break;
        }
        fields[index].is_required = true;
        strays.retain(|&record| filled[index][record]);
    }
    Ok(())
}

/// Selectors that match in each of the `refused` records and in none of the `wanted`. Each refused
/// record comes with its copied values.
pub(super) fn exclusions(
    cuts: &Cuts<'_>,
    wanted: &[usize],
    refused: &[(usize, Vec<&str>)],
) -> Vec<Selector> {
    let mut evaluator = Evaluator::new(&cuts.tree);
    let mut chosen: Vec<(Selector, Vec<bool>)> = Vec::new();
    for (record, values) in refused {
        let Some(root) = cuts
            .tree
            .root(*record)
            .filter(|_| !chosen.iter().any(|(_, holders)| holders[*record]))
        else {
            continue;
        };
        let elements = || std::iter::once(root).chain(root.descendants()).take(2000);
        let is_short = |element: &Element<'_>| {
            element.children().next().is_none() && element.text().trim().len() <= 24
        };
        let tags = elements().filter_map(|element| Selector::parse(element.name()).ok());
        // A page that is refused as a whole has countless words that the wanted ones happen to lack.
        let words = elements()
            .filter(|_| !values.is_empty())
            .filter(is_short)
            .filter_map(|element| containing(element.name(), element.text()));
        let own = values
            .iter()
            .filter_map(|value| containing(":scope", value));
        let mut best: Option<(_, Selector, Vec<bool>)> = None;
        let kinds: [Vec<Selector>; 4] = [
            elements().flat_map(names).collect(),
            tags.collect(),
            words.collect(),
            own.collect(),
        ];
        for (kind, selector) in kinds
            .into_iter()
            .enumerate()
            .flat_map(|(kind, all)| all.into_iter().map(move |each| (kind, each)))
        {
            let matches = evaluator.select(&selector);
            let holders: Vec<bool> = cuts
                .tree
                .roots()
                .map(|root| matches.count_in(root) > 0)
                .collect();
            let count = holders.iter().filter(|holds| **holds).count();
            // One refusal is too little to throw out a third of the rows for a word or a tag that they share.
            let covered = refused
                .iter()
                .filter(|(record, _)| holders[*record])
                .count();
            let is_rash = kind > 0
                && count > covered
                && (3 * count > holders.len() || (kind == 2 && covered < 2));
            let rank = (
                refused.len() - covered,
                kind == 2,
                kind * holders.len() + count,
            );
            if holders[*record]
                && !is_rash
                && !wanted.iter().any(|record| holders[*record])
                && best.as_ref().is_none_or(|best| rank < best.0)
            {
                best = Some((rank, selector, holders));
            }
        }
        chosen.extend(best.map(|(_, selector, holders)| (selector, holders)));
    }
    chosen.into_iter().map(|(selector, _)| selector).collect()
}
