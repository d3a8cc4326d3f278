//! A version 2 wrapper at work: from a page's tree to records.

use std::cell::OnceCell;

use page_features::Url;
use regex_compose::Document;
use selector_evolve::{Element, Evaluator, Matches, Selector, Tree};

use crate::container::{Container, Cuts};
use crate::place::{Source, trimmed};
use crate::{Error, Extraction, Field, Html, Origin, Place, Record, Value};

#[derive(Clone, Debug, Default)]
pub(crate) struct Template {
    pub(crate) container: Option<Container>,
    /// A page must have more than half of these.
    pub(crate) landmarks: Vec<Selector>,
    /// A record must hold none of these.
    pub(crate) unless: Vec<Selector>,
    pub(crate) fields: Vec<Field>,
}

/// A value, and the number of its element on the page.
pub(crate) type Found = (String, Option<usize>);

/// A page about one thing has each landmark once; an index of such things repeats it.
pub(crate) fn is_present(count: usize, is_list_page: bool) -> bool {
    count == 1 || (is_list_page && count > 0)
}

impl Template {
    pub(crate) fn columns(&self) -> Vec<String> {
        let columns = self
            .fields
            .iter()
            .flat_map(|field| [Some(field.name.clone()), field.unit_column()]);
        columns.flatten().collect()
    }

    fn needs_tree(&self) -> bool {
        let mut places = self.fields.iter().flat_map(|field| &field.places);
        self.container.is_some()
            || !(self.landmarks.is_empty() && self.unless.is_empty())
            || places.any(|place| !matches!(place.source, Source::Regex(_)))
    }

    pub(crate) fn extract(&self, html: Html<'_>) -> Result<Extraction, Error> {
        html.check_size()?;
        self.extract_from(
            html,
            &Tree::parse(if self.needs_tree() { html.source } else { "" }),
        )
    }

    /// `tree` holds the page of `html`, and no other.
    pub(crate) fn extract_from(&self, html: Html<'_>, tree: &Tree) -> Result<Extraction, Error> {
        let mut found = Extraction {
            fields: self
                .columns()
                .into_iter()
                .map(|name| (name, Vec::new()))
                .collect(),
            ..Extraction::default()
        };
        let mut on_page = Evaluator::new(tree);
        let is_present = |landmark: &&Selector| {
            is_present(on_page.select(landmark).len(), self.container.is_some())
        };
        let present = self.landmarks.iter().filter(is_present).count();
        if !self.landmarks.is_empty() && 2 * present <= self.landmarks.len() {
            return Ok(found);
        }
        let cuts = match &self.container {
            Some(container) => {
                Cuts::of_matches(tree, &on_page.select(&container.selector), container.extent)
            }
            None => Cuts::whole(tree),
        };
        let mut reader = Reader::new(&cuts, self.container.is_none().then_some(html));
        let mut columns = Vec::new();
        for (index, field) in self.fields.iter().enumerate() {
            columns.push(reader.column(field)?.into_iter());
            found
                .crowded
                .extend(std::iter::repeat_n(index, reader.crowded(field)));
        }
        let refusals: Vec<Matches<'_>> = self
            .unless
            .iter()
            .map(|each| reader.inside.select(each))
            .collect();
        let base = OnceCell::new();
        let base = || base.get_or_init(|| html.base(tree.root(0)?)).as_ref();
        for root in cuts.tree.roots() {
            let row: Vec<Vec<Found>> = columns.iter_mut().filter_map(Iterator::next).collect();
            let is_lacking = (self.fields.iter().zip(&row))
                .any(|(field, values)| field.is_required && values.is_empty());
            let is_refused = refusals.iter().any(|refusal| refusal.count_in(root) > 0);
            if !is_lacking && !is_refused && row.iter().any(|values| !values.is_empty()) {
                self.add_record(&mut found, (root, cuts.starts[root.root()].1), row, base);
            }
        }
        Ok(found)
    }

    fn add_record<'b>(
        &self,
        found: &mut Extraction,
        (root, start): (Element<'_>, usize),
        row: Vec<Vec<Found>>,
        base: impl Fn() -> Option<&'b Url>,
    ) {
        let mut record = Record::new();
        let mut origin = Origin {
            record: root.origin(),
            values: Vec::new(),
            start,
        };
        let mut columns = found.fields.iter_mut();
        for (index, (field, values)) in self.fields.iter().zip(row).enumerate() {
            let (mut converted, mut units) = (Vec::new(), Vec::new());
            for (mut text, element) in values {
                origin
                    .values
                    .extend(element.map(|element| (index, element)));
                if field.links != crate::field::Links::AsWritten {
                    text = field.links.apply(text, base());
                }
                let value = field
                    .conversion()
                    .and_then(|conversion| conversion.convert(&text));
                match field.conversion() {
                    Some(conversion) if value.is_some() => {
                        units.extend(conversion.unit(&text).map(Value::Text))
                    }
                    Some(_) => found.unconverted.push((field.name.clone(), text.clone())),
                    None => {}
                }
                converted.push(value.unwrap_or(Value::Text(text)));
            }
            let has_units = field
                .conversion()
                .is_some_and(|conversion| conversion.unit_column().is_some());
            for (values, (name, column)) in [converted]
                .into_iter()
                .chain(has_units.then_some(units))
                .zip(&mut columns)
            {
                column.extend(values.iter().flat_map(Value::items).map(str::to_owned));
                let value = match field.is_list && !values.is_empty() {
                    true => Some(Value::List(values)),
                    false => values.into_iter().next(),
                };
                record.0.extend(value.map(|value| (name.clone(), value)));
            }
        }
        found.records.push(record);
        found.origins.push(origin);
    }
}

/// Reads fields from all the records at once, so that each selector runs once.
pub(crate) struct Reader<'c, 't> {
    cuts: &'c Cuts<'t>,
    inside: Evaluator<'c>,
    /// The page, if it is the only record.
    whole: Option<Html<'c>>,
}

impl<'c, 't> Reader<'c, 't> {
    pub(crate) fn new(cuts: &'c Cuts<'t>, whole: Option<Html<'c>>) -> Self {
        Self {
            cuts,
            inside: Evaluator::new(&cuts.tree),
            whole,
        }
    }

    /// Each record's values.
    pub(crate) fn column(&mut self, field: &Field) -> Result<Vec<Vec<Found>>, Error> {
        let mut column = vec![Vec::<Found>::new(); self.cuts.len()];
        for place in &field.places {
            for (values, mut more) in column.iter_mut().zip(self.place(place, field.is_list)?) {
                if values.is_empty() {
                    *values = more;
                } else if field.is_list {
                    let known: foldhash::HashSet<&str> =
                        values.iter().map(|(text, _)| text.as_str()).collect();
                    more.retain(|(text, _)| !known.contains(text.as_str()));
                    values.append(&mut more);
                    values.sort_by_key(|(_, element)| *element);
                }
            }
        }
        Ok(column)
    }

    /// In how many records a field that takes one value has a second in the next element.
    fn crowded(&mut self, field: &Field) -> usize {
        let Some(Place {
            source: Source::Select(selector),
            is_above: false,
            trim: None,
            ..
        }) = field.places.first().filter(|_| !field.is_list)
        else {
            return 0;
        };
        let matches = self.inside.select(selector);
        let is_crowded = |root: &Element<'_>| {
            let mut found = matches.within(*root);
            found
                .next()
                .zip(found.next())
                .is_some_and(|(first, second)| {
                    first.distance(second) == 0.0 && first.text() != second.text()
                })
        };
        self.cuts.tree.roots().filter(is_crowded).count()
    }

    pub(crate) fn place(&mut self, place: &Place, is_list: bool) -> Result<Vec<Vec<Found>>, Error> {
        let cuts = self.cuts;
        let read = |element: Element<'_>| {
            let origin = Some(element.origin());
            place
                .read(element, is_list)
                .into_iter()
                .map(move |text| (text, origin))
        };
        let limit = if is_list { usize::MAX } else { 1 };
        Ok(match (place.elements(), &place.source, self.whole) {
            (Some(selector), ..) if place.is_above => {
                let matches = selector.select(cuts.pages);
                let holders: Vec<_> = matches
                    .iter()
                    .filter(|element| read(*element).next().is_some())
                    .collect();
                let nearest = |record| {
                    cuts.above(record, &holders)
                        .take(1)
                        .flat_map(read)
                        .take(limit)
                        .collect()
                };
                (0..cuts.len()).map(nearest).collect()
            }
            (Some(selector), ..) => {
                let matches = self.inside.select(selector);
                cuts.tree
                    .roots()
                    .map(|root| matches.within(root).flat_map(read).take(limit).collect())
                    .collect()
            }
            // As in version 1, the regex reads the page's text or source, and all its matches are kept.
            (None, Source::Regex(field), Some(html)) => {
                let wrapper = regex_compose::Wrapper::new([field.clone()])?;
                let found = wrapper.extract(&Document::from_page(&*html.page()?));
                let texts = found
                    .values()
                    .iter()
                    .map(|value| value.text().to_owned())
                    .collect();
                vec![
                    trimmed(texts, place.trim.as_ref(), is_list)
                        .into_iter()
                        .map(|text| (text, None))
                        .collect(),
                ]
            }
            (None, ..) => cuts
                .tree
                .roots()
                .map(|root| read(root).take(limit).collect())
                .collect(),
        })
    }
}
