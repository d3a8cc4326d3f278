//! Saves the crawl's state now and then, so that a large crawl resumes without reading its whole log.

use std::io;

use super::duplicates::Duplicates;
use super::frontier::Frontier;
use super::journal::Journal;
use crate::saved;

/// A snapshot of another format is passed over, so change this with whatever is saved.
const FORMAT: &str = concat!("evoforage ", env!("CARGO_PKG_VERSION"), ", snapshot 1");
/// So few rows are loaded in some 50 ms.
const FEW_ROWS: usize = 20_000;
/// Loading a row takes about as long as saving ten URLs. So snapshots that are this far apart cost
/// a fixed share of the crawl, and the rows since the last cost a kill little more than it does.
const ROWS_PER_TEN_URLS: usize = 2;

/// What must be as it was: the format, the policy's format, and what judged the pages.
type Header = (String, Option<String>, Option<String>);

fn header(frontier: &Frontier, relevance: Option<String>) -> Option<Header> {
    Some((FORMAT.to_owned(), Some(frontier.saved_format()?), relevance))
}

pub(super) fn is_due(journal: &Journal, frontier: &Frontier, is_ending: bool) -> bool {
    let apart = if is_ending {
        0
    } else {
        frontier.known() * ROWS_PER_TEN_URLS / 10
    };
    journal.rows_since_snapshot >= FEW_ROWS.max(apart)
}

/// All must be committed.
pub(super) fn save(
    journal: &mut Journal,
    frontier: &Frontier,
    duplicates: &Duplicates,
    relevance: Option<String>,
) {
    journal.rows_since_snapshot = 0;
    if let Some((snapshots, header)) = journal.store().snapshots().zip(header(frontier, relevance))
    {
        // Without it the crawl only resumes more slowly.
        let _ = snapshots.save(&mut |out| {
            saved::write_list(out, [(&header, &frontier.rules().fingerprint)])?;
            duplicates.save(out)?;
            frontier.save(out)
        });
    }
}

/// Fills an empty frontier, and says whether the URLs were let in by the rules of this run. `None`
/// if there is no snapshot that fits.
pub(super) fn load(
    journal: &mut Journal,
    frontier: &mut Frontier,
    duplicates: &mut Duplicates,
    relevance: Option<String>,
) -> Option<bool> {
    let wanted = header(frontier, relevance)?;
    let input: &mut dyn io::Read = &mut journal.store().snapshots()?.open()?;
    let mut first: Vec<_> =
        saved::read_list(input, |first: (Header, Option<String>)| first).ok()?;
    let (_, rules) = first.pop().filter(|(found, _)| *found == wanted)?;
    let loaded = Duplicates::load(input).ok()?;
    frontier.load(input).ok()?;
    *duplicates = loaded;
    Some(rules.is_some() && rules == frontier.rules().fingerprint)
}
