//! The search for one more place of a field: a selector for each way to read it, or a JSON path.

use std::sync::Mutex;

use foldhash::HashMap;
use regex_compose::fold::fold;
use selector_evolve::{Candidate, Marks, Part, Selector};

use super::cells::{Cells, Model};
use super::json;
use super::judge::{Cell, Judge, MISSED, Verdict};
use super::locate::{Hit, Holder};
use super::task::{Copied, Site, Task};
use super::trim::{self, Piece};
use super::ways::{self, Way};
use crate::field::Links;
use crate::json::Path;
use crate::place::{Source, json_in};
use crate::reading::Reading;
use crate::shape::{Shapes, hash};
use crate::{Error, Place};

/// The most ways that are searched for one place, and occurrences of a value that suggest them.
const MAX_WAYS: usize = 12;
const MAX_HITS: usize = 24;
/// The least that any selector costs.
const LEAST_COST: f64 = 0.3;
/// Places that score within this of the best are its rivals.
const RIVALRY: f64 = 2.0;

#[derive(Debug)]
pub(super) struct Attempt {
    pub(super) place: Place,
    pub(super) links: Links,
    pub(super) score: f64,
    pub(super) verdict: Verdict,
    pub(super) cells: Vec<Vec<Cell>>,
}

/// The search for one more place.
pub(super) struct Round<'a, 'c> {
    pub(super) site: &'a Site<'c>,
    pub(super) task: &'a Task<'c>,
    pub(super) judge: &'a Judge,
    pub(super) may_trim: bool,
    /// For each set of values that a place right on the copies gave: its best score, and the values.
    pub(super) rivals: Mutex<HashMap<u64, (f64, Vec<u64>)>>,
}

impl<'c> Round<'_, 'c> {
    /// The copied values to grow places from: those still to be found, or if there is none, all.
    fn sources(&self, only_open: bool) -> impl Iterator<Item = (usize, &Copied<'c>)> {
        let each = self
            .task
            .copied
            .iter()
            .enumerate()
            .flat_map(|(record, copied)| copied.iter().flatten().map(move |each| (record, each)));
        each.filter(move |(record, copied)| {
            !only_open || self.judge.is_open(*record, hash(fold(copied.text)))
        })
    }

    /// The best place that scores under `bound`.
    pub(super) fn best(&self, mut bound: f64, only_open: bool) -> Result<Option<Attempt>, Error> {
        let mut ways: Vec<(Way, Vec<Model<'c>>, usize)> = Vec::new();
        let sources: Vec<_> = self.sources(only_open).take(200).collect();
        for &(record, copied) in &sources {
            let key = fold(copied.text);
            let hits = [(&copied.inside, false), (&copied.above, true)].map(|(hits, is_above)| {
                hits.iter()
                    .filter(|hit| !matches!(hit.holder, Holder::Json(..)))
                    .take(MAX_HITS)
                    .map(move |hit| (hit, is_above))
            });
            for (way, element) in hits
                .into_iter()
                .flatten()
                .flat_map(|(hit, is_above)| ways::of(hit, &key, self.task.is_list, is_above))
            {
                let index = ways
                    .iter()
                    .position(|(own, ..)| *own == way)
                    .unwrap_or_else(|| {
                        ways.push((way, Vec::new(), 0));
                        ways.len() - 1
                    });
                let (_, models, covered) = &mut ways[index];
                *covered += usize::from(
                    models
                        .last()
                        .is_none_or(|last| !std::ptr::eq(last.value, copied.text)),
                );
                models.push(Model {
                    element,
                    value: copied.text,
                    record,
                });
            }
        }
        // A trim or a resolved link also takes the values that need neither.
        let records = self.task.copied.iter().flatten().count() as f64;
        let least = |(way, _, covered): &(Way, Vec<Model<'c>>, usize)| {
            let share = 1.0 - *covered as f64 / sources.len() as f64;
            let doubt = if way.needs_trim || way.links != Links::AsWritten || !only_open {
                0.1
            } else {
                0.8
            };
            way.cost()
                + LEAST_COST
                + doubt * share * MISSED * records * self.judge.weight * f64::from(only_open)
        };
        ways.retain(|(way, ..)| self.may_trim || !way.needs_trim);
        ways.sort_by(|a, b| least(a).total_cmp(&least(b)));
        let mut best = None;
        let mut offer = |attempt: Option<Attempt>, bound: &mut f64| {
            if let Some(attempt) = attempt.filter(|attempt| {
                attempt.score < best.as_ref().map_or(*bound, |best: &Attempt| best.score)
            }) {
                *bound = attempt.score - attempt.verdict.noise;
                best = Some(attempt);
            }
        };
        offer(self.in_json(&sources), &mut bound);
        for way in ways.iter().take(MAX_WAYS) {
            if least(way) < bound {
                offer(self.by_selector(&way.0, &way.1)?, &mut bound);
            }
        }
        Ok(best)
    }

    fn by_selector(&self, way: &Way, models: &[Model<'c>]) -> Result<Option<Attempt>, Error> {
        let place = Place {
            reading: way.reading.clone(),
            is_above: way.is_above,
            ..Place::of(Source::Select(Selector::root()))
        };
        let cells = |place, awaits_trim| {
            Cells::new(
                self.site,
                place,
                &way.links,
                self.task.is_list,
                models,
                awaits_trim,
            )
        };
        let first = cells(place, way.needs_trim);
        let found = self.evolve(&first, way, models, way.cost())?;
        if !way.needs_trim {
            return Ok(Some(found));
        }
        let Some(selector) = found.place.elements() else {
            return Ok(None);
        };
        let matches = selector.select(self.site.tree(way.is_above).0);
        let sources = first.sources(&matches);
        let pieces = |record: usize| {
            let mut pieces = Vec::new();
            sources(record, &mut |element, cells| {
                let piece = |text| Piece {
                    text,
                    penalty: 0.5 * cells[0].penalty,
                    element: cells[0].element,
                };
                pieces.extend(
                    first
                        .place
                        .read(element, self.task.is_list)
                        .into_iter()
                        .map(piece),
                );
                pieces.len() < 64
            });
            pieces
        };
        let Some(trim) = self.trim(&(0..self.task.copied.len()).map(pieces).collect::<Vec<_>>())
        else {
            return Ok(None);
        };
        // With its trim, the place may do with a simpler selector.
        let trimmed = cells(
            Place {
                trim: Some(trim.matcher),
                ..found.place.clone()
            },
            false,
        );
        self.evolve(&trimmed, way, models, way.cost() + trim.cost)
            .map(Some)
    }

    fn trim(&self, pieces: &[Vec<Piece>]) -> Option<trim::Trim> {
        let values: Vec<Vec<&str>> = self
            .task
            .copied
            .iter()
            .map(|copied| copied.iter().flatten().map(|each| each.text).collect())
            .collect();
        trim::learn(pieces, &values, self.judge, self.site.search)
    }

    fn evolve(
        &self,
        cells: &Cells<'_, 'c>,
        way: &Way,
        models: &[Model<'c>],
        cost: f64,
    ) -> Result<Attempt, Error> {
        let tree = self.site.tree(way.is_above).0;
        let mut marks = Marks::new(tree).name(self.task.name);
        marks = self.site.values.iter().copied().fold(marks, Marks::value);
        for group in models.chunk_by(|a, b| std::ptr::eq(a.value, b.value)) {
            marks = marks.want_any(group.iter().map(|model| model.element));
        }
        let is_final = way.needs_trim == cells.place.trim.is_some();
        let expected = cells.expected_items(&self.judge.wanted);
        let fitness = |candidate: &Candidate<'_, '_>| {
            let reader = cells.reader(candidate.matches());
            let verdict = self.judge.verdict(&reader);
            let score =
                verdict.total + self.judge.shortfall(&expected, &reader) + cost + candidate.cost();
            if is_final {
                self.remember(verdict, score, &reader);
            }
            score
        };
        let outcome = self.site.search.selector(&marks, &fitness)?;
        let matches = outcome.selector().select(tree);
        let reader = cells.reader(&matches);
        let place = Place {
            source: Source::Select(outcome.selector().clone()),
            ..cells.place.clone()
        };
        Ok(Attempt {
            place,
            links: way.links.clone(),
            score: outcome.score(),
            verdict: self.judge.verdict(&reader),
            cells: self.all(&reader),
        })
    }

    fn all(&self, reader: impl Fn(usize, &mut Vec<Cell>)) -> Vec<Vec<Cell>> {
        let mut cells = vec![Vec::new(); self.task.copied.len()];
        cells
            .iter_mut()
            .enumerate()
            .for_each(|(record, cells)| reader(record, cells));
        cells
    }

    fn in_json(&self, sources: &[(usize, &Copied<'c>)]) -> Option<Attempt> {
        let mut drafts: Vec<(Selector, &Part, Path, f64, bool)> = Vec::new();
        let is_json = |hit: &&Hit<'_>| {
            matches!(hit.holder, Holder::Json(..)) && (hit.is_whole || self.may_trim)
        };
        for hit in sources
            .iter()
            .step_by(sources.len().div_ceil(6).max(1))
            .flat_map(|(_, copied)| copied.inside.iter().filter(is_json).take(8))
        {
            let Holder::Json(part, turns) = &hit.holder else {
                continue;
            };
            let Some((selector, base)) = json::holders(hit.element, part, turns) else {
                continue;
            };
            for (path, cost) in json::paths(turns, self.task.is_list) {
                if !drafts
                    .iter()
                    .any(|draft| (&draft.0, &draft.2, draft.4) == (&selector, &path, !hit.is_whole))
                {
                    drafts.push((
                        selector.clone(),
                        part,
                        path,
                        base + cost + 1.5 * f64::from(!hit.is_whole),
                        !hit.is_whole,
                    ));
                }
            }
        }
        drafts.sort_by(|a, b| a.3.total_cmp(&b.3));
        let shapes = Shapes::of(sources.iter().map(|(_, copied)| copied.text));
        let mut documents = self.site.json.lock().ok()?;
        let mut evaluator = selector_evolve::Evaluator::new(&self.site.cuts.tree);
        let (mut best, mut trims): (Option<Attempt>, _) = (None, 0);
        for (selector, part, path, mut cost, needs_trim) in drafts.into_iter().take(96) {
            trims += usize::from(needs_trim);
            if best
                .as_ref()
                .is_some_and(|best| cost >= best.score - best.verdict.noise)
                || (needs_trim && trims > 4)
            {
                continue;
            }
            let mut pieces = vec![Vec::new(); self.task.copied.len()];
            for element in evaluator.select(&selector).iter() {
                let documents = documents
                    .entry((element.id(), part.clone()))
                    .or_insert_with(|| json_in(element, part));
                let texts = documents.iter().flat_map(|json| path.texts(json));
                pieces[element.root()].extend(texts.take(512).map(|text| Piece {
                    text,
                    penalty: 0.0,
                    element: element.origin(),
                }));
            }
            let mut place = Place {
                reading: Reading::of(part.clone()),
                ..Place::of(Source::Json(selector, path))
            };
            let cell = |piece: &Piece| {
                Cell::new(
                    &piece.text,
                    0.6 * (shapes.oddness(&piece.text) - 0.1).max(0.0),
                    piece.element,
                )
            };
            let mut cells: Vec<Vec<Cell>> = pieces
                .iter()
                .map(|pieces| pieces.iter().map(cell).collect())
                .collect();
            if needs_trim {
                let Some(trim) = self.trim(&pieces) else {
                    continue;
                };
                (place.trim, cells, cost) = (Some(trim.matcher), trim.cells, cost + trim.cost);
            }
            let reader = |record: usize, own: &mut Vec<Cell>| own.extend(&cells[record]);
            let verdict = self.judge.verdict(reader);
            let score = verdict.total + cost;
            self.remember(verdict, score, reader);
            if best.as_ref().is_none_or(|best| score < best.score) {
                best = Some(Attempt {
                    place,
                    links: Links::AsWritten,
                    score,
                    verdict,
                    cells,
                });
            }
        }
        best
    }

    fn remember(&self, verdict: Verdict, score: f64, reader: impl Fn(usize, &mut Vec<Cell>)) {
        if verdict.mistakes < 2.0
            && let Ok(mut rivals) = self.rivals.lock()
        {
            let keys = || {
                self.all(reader)
                    .iter()
                    .map(|cells| self.judge.key(cells))
                    .collect()
            };
            let (best, _) = rivals
                .entry(verdict.outcome)
                .or_insert_with(|| (score, keys()));
            *best = best.min(score);
        }
    }

    pub(super) fn doubts(&self, best: &Attempt) -> Vec<f64> {
        let mut doubts = vec![0.0_f64; best.cells.len()];
        for (score, keys) in self.rivals.lock().iter().flat_map(|rivals| rivals.values()) {
            let strength = (-(score - best.score).max(0.0) / RIVALRY).exp();
            for ((doubt, cells), key) in doubts.iter_mut().zip(&best.cells).zip(keys) {
                *doubt = doubt.max(strength * f64::from(self.judge.key(cells) != *key));
            }
        }
        doubts
    }
}
