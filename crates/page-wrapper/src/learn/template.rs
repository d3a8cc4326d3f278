//! Learns a whole wrapper: the container, then each field, then what keeps other rows and pages out.

use regex_compose::regex_evolve;
use regex_compose::{Matcher, View};
use selector_evolve::{Element, Selector, Tree};

use super::field::{self, Learned};
use super::judge::Cell;
use super::layout::place_rows;
use super::locate::{Holder, Index};
use super::records::{self, Records};
use super::rows::{Item, Row, Table};
use super::search::Search;
use super::task::{Copied, Site, Task};
use super::{filters, landmarks};
use crate::container::{Container, Cuts, Stretch};
use crate::json::Step;
use crate::place::Source;
use crate::template::Template;
use crate::{Error, Extent, Field, Html, Place};
use regex_compose::fold::{find, fold};

/// The most records that fields are learned on, beside the copied ones.
const MAX_RECORDS: usize = 400;

/// A record on which good places for a field disagree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Doubt {
    /// The root of its page, and its [start](Stretch::start) counted from there.
    pub(crate) page: usize,
    pub(crate) start: usize,
    pub(crate) field: usize,
    pub(crate) strength: f64,
}

pub(super) struct Job<'t> {
    pub(super) pages: &'t Tree,
    pub(super) sources: &'t [Html<'t>],
    pub(super) bases: &'t [Option<page_features::Url>],
    pub(super) table: &'t Table<'t>,
    pub(super) search: &'t Search,
    pub(super) is_tolerant: bool,
}

impl<'t> Job<'t> {
    /// `observer` hears of each field before it is learned.
    pub(super) fn run(
        &self,
        observer: &mut dyn FnMut(usize, &str),
    ) -> Result<(Template, Vec<Doubt>), Error> {
        let records = records::learn(self.pages, self.table, self.search)?;
        let rows: Vec<&Row<'t>> = self.table.rows.iter().collect();
        // Every record, whether it is like the copied ones, and the record of each row.
        let (stretches, is_member, placed): (Vec<Stretch<'t>>, Vec<bool>, Vec<Option<usize>>) =
            match &records {
                Some(Records { units, members, .. }) => (
                    units.stretches.clone(),
                    units
                        .stretches
                        .iter()
                        .map(|unit| members.contains(&unit.start))
                        .collect(),
                    place_rows(units, &rows)
                        .into_iter()
                        .map(|placed| placed.map(|(unit, _)| unit))
                        .collect(),
                ),
                None => (
                    self.pages
                        .roots()
                        .map(|root| Stretch {
                            matched: root,
                            start: root.id(),
                            run: None,
                        })
                        .collect(),
                    landmarks::like_pages(self.pages, self.table),
                    rows.iter().map(|row| Some(row.page)).collect(),
                ),
            };
        let row_at = |unit: usize| {
            rows.iter()
                .zip(&placed)
                .find(|(_, own)| **own == Some(unit))
                .map(|(row, _)| *row)
        };
        let step = is_member
            .iter()
            .filter(|is_member| **is_member)
            .count()
            .div_ceil(MAX_RECORDS)
            .max(1);
        let members = (0..stretches.len())
            .filter(|&unit| is_member[unit])
            .step_by(step);
        let mut sample: Vec<usize> = members.chain(placed.iter().flatten().copied()).collect();
        sample.sort_unstable();
        sample.dedup();
        sample.retain(|&unit| row_at(unit).is_none_or(|row| !row.is_excluded));
        let container = records.as_ref().map(|records| records.container.clone());
        let matches = container
            .as_ref()
            .map(|container| container.selector.select(self.pages));
        let is_record = |element: Element<'_>| {
            matches
                .as_ref()
                .is_some_and(|matches| matches.contains(element))
        };
        let cuts = match container.is_none() && sample.len() == stretches.len() {
            true => Cuts::whole(self.pages),
            false => Cuts::new(
                self.pages,
                sample.iter().map(|&unit| &stretches[unit]),
                is_record,
            ),
        };
        let copied: Vec<Option<&Row<'t>>> = sample.iter().map(|&unit| row_at(unit)).collect();
        let learned = self.fields(&cuts, &copied, container.is_some(), observer)?;
        let mut template = Template {
            container,
            fields: learned.iter().map(|each| each.field.clone()).collect(),
            ..Template::default()
        };
        let has_regexes = template.container.is_none() && self.try_regexes(&mut template.fields)?;
        if !has_regexes {
            template.landmarks = self.landmarks(&template, &cuts, &copied, &learned);
        }
        let is_refused = |row: &&&Row<'t>| row.is_excluded;
        if template.container.is_some() || rows.iter().any(|row| is_refused(&row)) {
            let all = Cuts::new(self.pages, &stretches, is_record);
            let placed = || {
                rows.iter()
                    .zip(&placed)
                    .filter_map(|(row, unit)| Some((*row, (*unit)?)))
            };
            let wanted: Vec<usize> = placed()
                .filter(|(row, _)| !row.is_excluded)
                .map(|(_, unit)| unit)
                .collect();
            let texts =
                |row: &'t Row<'t>| row.items().map(|(_, item)| item.text.as_str()).collect();
            // The landmarks may keep a refused page out already.
            let comes_out = |row: &Row<'_>| {
                template.container.is_some()
                    || template
                        .extract(self.sources[row.page])
                        .is_ok_and(|found| !found.is_empty())
            };
            let refused: Vec<_> = placed()
                .filter(|(row, _)| row.is_excluded && comes_out(row))
                .map(|(row, unit)| (unit, texts(row)))
                .collect();
            template.unless = filters::exclusions(&all, &wanted, &refused);
            if template.container.is_some() {
                let lacks = |column: usize| {
                    self.table
                        .wanted()
                        .any(|row| row.cells[column].as_ref().is_some_and(Vec::is_empty))
                };
                let may_lack: Vec<bool> = (0..template.fields.len()).map(lacks).collect();
                filters::require(&mut template.fields, &all, &is_member, &may_lack)?;
            }
        }
        Ok((template, doubts(&cuts, &learned)))
    }

    fn fields<'c>(
        &self,
        cuts: &'c Cuts<'c>,
        rows: &[Option<&'c Row<'c>>],
        is_list_page: bool,
        observer: &mut dyn FnMut(usize, &str),
    ) -> Result<Vec<Learned>, Error>
    where
        't: 'c,
    {
        let site = Site::new(
            cuts,
            self.bases,
            self.search,
            self.table.values().take(200).collect(),
        );
        let is_cut = !std::ptr::eq(&*cuts.tree, self.pages);
        let index = |(root, row): (Element<'c>, &Option<&Row<'_>>)| {
            row.filter(|_| is_cut)
                .map(|row| Index::new(root, self.bases[row.page].clone()))
        };
        let indices: Vec<Option<Index<'c>>> = cuts.tree.roots().zip(rows).map(index).collect();
        let copied = |record: usize, item: &'c Item<'c>| {
            let inside = indices[record]
                .as_ref()
                .map_or_else(|| item.hits.clone(), |index| index.hits(&item.text));
            let is_above = |hit: &&super::locate::Hit<'c>| {
                hit.element.id() < cuts.starts[record].1 && !matches!(hit.holder, Holder::Json(..))
            };
            let is_needed = is_list_page && !inside.iter().any(|hit| hit.is_whole);
            let mut above: Vec<_> = item
                .hits
                .iter()
                .filter(|_| is_needed)
                .filter(is_above)
                .cloned()
                .collect();
            above.sort_by_key(|hit| (!hit.is_whole, std::cmp::Reverse(hit.element.id())));
            above.truncate(4);
            Copied {
                text: &item.text,
                inside,
                above,
            }
        };
        let task = |(column, each): (usize, &'c super::rows::Column)| {
            let cell = |(record, row): (usize, &Option<&'c Row<'c>>)| {
                Some(
                    (*row)?.cells[column]
                        .as_ref()?
                        .iter()
                        .map(|item| copied(record, item))
                        .collect(),
                )
            };
            Task {
                name: &each.name,
                is_list: each.is_list,
                copied: rows.iter().enumerate().map(cell).collect(),
                is_tolerant: self.is_tolerant,
            }
        };
        let tasks: Vec<Task<'c>> = self.table.columns.iter().enumerate().map(task).collect();
        let mut learned: Vec<Learned> = Vec::new();
        for (column, task) in tasks.iter().enumerate() {
            observer(column, task.name);
            let found = field::learn(&site, task, self.taken(column, &learned, cuts.len()))?;
            learned.push(found.ok_or_else(|| Error::NotInRecord {
                field: task.name.to_owned(),
            })?);
        }
        // A field that was learned early did not know the places of the later ones.
        for (column, task) in tasks.iter().enumerate() {
            let taken = self.taken(column, &learned, cuts.len());
            let is_taken = |(own, taken): (&Vec<Cell>, &Vec<Cell>)| {
                own.iter().any(|own| {
                    taken
                        .iter()
                        .any(|other| (own.element, own.key) == (other.element, other.key))
                })
            };
            if learned[column].cells.iter().zip(&taken).any(is_taken)
                && let Some(again) = field::learn(&site, task, taken)?
            {
                learned[column] = again;
            }
        }
        Ok(learned)
    }

    /// Each record's values of the fields that no copied row shows to be the same as `column`.
    fn taken(&self, column: usize, learned: &[Learned], records: usize) -> Vec<Vec<Cell>> {
        let share = |row: &Row<'_>, other: usize| {
            let of = |column: usize| {
                row.cells[column]
                    .iter()
                    .flatten()
                    .map(|item| item.text.as_str())
            };
            of(column).any(|own| of(other).any(|other| own == other))
        };
        let others: Vec<&Learned> = (0..learned.len())
            .filter(|&other| !self.table.wanted().any(|row| share(row, other)))
            .map(|other| &learned[other])
            .collect();
        (0..records)
            .map(|record| {
                others
                    .iter()
                    .flat_map(|other| other.cells[record].iter().copied())
                    .collect()
            })
            .collect()
    }

    /// Gives a field a regex alone where each copied page needed a place of its own.
    fn try_regexes(&self, fields: &mut [Field]) -> Result<bool, Error> {
        let mut is_any = false;
        for (column, field) in fields.iter_mut().enumerate() {
            let rows: Vec<_> = self
                .table
                .wanted()
                .filter_map(|row| Some((row.page, row.cells[column].as_ref()?)))
                .collect();
            let is_scattered = field.places.len() >= rows.len()
                || field
                    .places
                    .iter()
                    .any(|place| place.trim.is_some() && is_page(place));
            if rows.len() < 2 || field.is_list || !is_scattered {
                continue;
            }
            let mut examples = Vec::new();
            for (page, items) in &rows {
                let text = self.sources[*page].page()?.text().to_owned();
                let spans: Vec<_> = items
                    .iter()
                    .flat_map(|item| find(&text, &fold(&item.text)))
                    .collect();
                examples.extend(
                    (spans.len() >= items.len())
                        .then(|| regex_evolve::Example::new(text, spans).ok())
                        .flatten(),
                );
            }
            let is_right = |pattern: &regex_evolve::Pattern| {
                examples
                    .iter()
                    .all(|example| pattern.values(example.text()).next() == example.values().next())
            };
            if examples.len() == rows.len()
                && let Some(pattern) = self.search.regex(&examples).filter(is_right)
            {
                let regex =
                    regex_compose::Field::new("value", Matcher::from_pattern(pattern, View::Text));
                *field = Field::new(&field.name, Place::of(Source::Regex(regex)));
                is_any = true;
            }
        }
        Ok(is_any)
    }

    fn landmarks(
        &self,
        template: &Template,
        cuts: &Cuts<'_>,
        rows: &[Option<&Row<'_>>],
        learned: &[Learned],
    ) -> Vec<Selector> {
        let Some(first) = rows.iter().position(Option::is_some) else {
            return Vec::new();
        };
        let is_regular = |record: &usize| {
            let is_good = |each: &&Learned| {
                each.cells[*record]
                    .first()
                    .is_some_and(|cell| cell.penalty < 0.6)
            };
            rows[*record].is_some()
                || 3 * learned.iter().filter(is_good).count() > 2 * learned.len()
        };
        let mut wanted: Vec<usize> = (0..cuts.len())
            .filter(is_regular)
            .map(|record| cuts.starts[record].0.root())
            .collect();
        wanted.dedup();
        let others: Vec<usize> = (0..self.pages.roots().len())
            .filter(|page| !wanted.contains(page))
            .collect();
        let is_named = |selector: &Selector| selector.to_string().contains(['.', '#']);
        let anchors = match &template.container {
            // Its names are landmarks enough.
            Some(Container { selector, .. }) if is_named(selector) && others.is_empty() => {
                Vec::new()
            }
            Some(Container { extent, .. }) => {
                let record = cuts
                    .tree
                    .root(first)
                    .and_then(|root| self.pages.get(root.origin()));
                record
                    .and_then(|record| {
                        if *extent == Extent::Element {
                            record.parent()
                        } else {
                            Some(record)
                        }
                    })
                    .map(|around| (around, Vec::new()))
                    .into_iter()
                    .collect()
            }
            None => {
                let anchor = |each: &Learned| {
                    let cell = (0..cuts.len())
                        .filter(|&record| rows[record].is_some())
                        .find_map(|record| each.cells[record].first())?;
                    Some((
                        self.pages.get(cell.element)?,
                        each.field
                            .places
                            .first()
                            .and_then(script_of)
                            .into_iter()
                            .collect(),
                    ))
                };
                learned.iter().filter_map(anchor).collect()
            }
        };
        let values: Vec<&str> = self.table.values().collect();
        landmarks::choose(
            self.pages,
            anchors,
            [&wanted, &others],
            template.container.is_some(),
            &values,
        )
    }
}

fn is_page(place: &Place) -> bool {
    place
        .elements()
        .is_some_and(|selector| matches!(selector.to_string().as_str(), "html" | "body" | ":scope"))
}

/// The script that a JSON place reads, known by the place's keys.
fn script_of(place: &Place) -> Option<Selector> {
    let Source::Json(_, path) = &place.source else {
        return None;
    };
    let words = path.0.iter().filter_map(|step| match step {
        Step::Key(word) | Step::Where(_, word) => Some(word),
        _ => None,
    });
    landmarks::containing("script", words.max_by_key(|word| word.len())?)
}

fn doubts(cuts: &Cuts<'_>, learned: &[Learned]) -> Vec<Doubt> {
    let of_field = |(field, each): (usize, &Learned)| -> Vec<Doubt> {
        let doubt = |(&(page, start), &strength): (&(Element<'_>, usize), &f64)| Doubt {
            page: page.root(),
            start: start - page.id(),
            field,
            strength,
        };
        cuts.starts
            .iter()
            .zip(&each.doubts)
            .map(doubt)
            .filter(|doubt| doubt.strength > 0.0)
            .collect()
    };
    learned.iter().enumerate().flat_map(of_field).collect()
}
