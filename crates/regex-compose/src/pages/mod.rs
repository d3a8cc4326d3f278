//! Learns a wrapper from a few values that a user copied off their own pages.

mod candidates;
mod inference;
mod locate;
mod location;
mod mapped_text;
mod marking;
mod markup;
mod shape;

use std::collections::{BTreeSet, HashSet};

use regex_evolve::{Example, Pattern};

use self::{marking::Marking, shape::Shape};
use crate::{
    CopiedValue, Document, Error, Evaluation, Field, FieldNames, Matcher, View, Wrapper,
    WrapperLearner,
};

/// A difference in F-measure that outweighs a pattern's length.
const CLEARLY_BETTER: f64 = 0.004;
/// A faultless pattern on the visible text that is this short leaves the source no chance.
const SHORT_PATTERN: usize = 32;
/// A value of this many words is a phrase.
const PHRASE_WORDS: usize = 4;

/// A field's example on one page, in one view.
#[derive(Clone, Copy)]
struct Case<'a> {
    host: Option<&'a str>,
    view: View,
    example: &'a Example,
}

/// The F-measure of `matcher` on these pages. Values that are not in its view count as missed.
fn quality(matcher: &Matcher, cases: &[Case<'_>]) -> f64 {
    let score_in = |view: View| -> regex_evolve::Score {
        let examples = cases.iter().filter(|case| case.view == view);
        examples
            .map(|case| matcher.pattern().score(std::slice::from_ref(case.example)))
            .sum()
    };
    let wanted_in = |view| {
        cases
            .iter()
            .filter(|case| case.view == view)
            .map(|case| case.example.spans().len())
            .sum()
    };
    let wanted = [View::Text, View::Html]
        .map(wanted_in)
        .into_iter()
        .max()
        .unwrap_or(0);
    let score = score_in(matcher.view());
    regex_evolve::Score::new(score.correct(), score.found(), wanted).f1()
}

/// A few phrases do not show all the characters that phrases hold. So where the values are phrases,
/// and their context alone finds them as well, the pattern takes whatever stands in that context.
fn loosen(pattern: Pattern, examples: &[Example], view: View) -> Result<Pattern, Error> {
    let values = || examples.iter().flat_map(Example::values);
    let phrases = values().filter(|value| value.split_whitespace().count() >= PHRASE_WORDS);
    if 2 * phrases.count() <= values().count() {
        return Ok(pattern);
    }
    let anything = Pattern::parse(if view == View::Html { "[^<]+" } else { ".+" })?;
    let loose = pattern.with_value(&anything).filter(|loose| {
        !loose.is_ambiguous() && loose.score(examples).f1() >= pattern.score(examples).f1()
    });
    Ok(loose.unwrap_or(pattern))
}

impl WrapperLearner<'_> {
    /// Learns from a sample of the values on some pages; the rest of a page is unknown.
    ///
    /// On a list, the page's repeated blocks show where the other values probably are, so that five
    /// people are enough for a directory. Each field reads the visible text or the HTML source,
    /// whichever learns better, and a host gets a pattern of its own if that does better there.
    /// A field's [`training`](Field::training) counts the probable values with the copied ones.
    ///
    /// # Errors
    ///
    /// [`Error::NotOnPage`], inside [`Error::Line`] if the value has a line; [`Error::Fields`] if
    /// there is no value or a field has no name; and the errors of the search.
    pub fn learn_from_pages(
        &mut self,
        pages: &[Document<'_>],
        values: &[CopiedValue],
    ) -> Result<Wrapper, Error> {
        let mut spellings = FieldNames::default();
        let renamed = |value: &CopiedValue| CopiedValue {
            field: spellings.resolve(&value.field),
            ..value.clone()
        };
        let values: &[CopiedValue] = &values.iter().map(renamed).collect::<Vec<_>>();
        let mut names: Vec<&str> = values.iter().map(|value| value.field.as_str()).collect();
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(*name));
        let shape_of = |name: &&str| {
            let own = values.iter().filter(|value| value.field == *name);
            Shape::of(&own.map(|value| value.text.trim()).collect::<Vec<_>>())
        };
        let shapes: Vec<Shape> = names.iter().map(shape_of).collect();

        let mut by_page = vec![vec![Vec::new(); names.len()]; pages.len()];
        for value in values {
            let fields = by_page
                .get_mut(value.page)
                .ok_or_else(|| value.not_on_page(None))?;
            fields[names
                .iter()
                .take_while(|name| **name != value.field)
                .count()]
            .push(value);
        }
        let mut markings: Vec<(Option<&str>, Marking)> = Vec::new();
        for (page, values) in pages
            .iter()
            .zip(&by_page)
            .filter(|(_, values)| values.iter().any(|own| !own.is_empty()))
        {
            let marked = marking::mark(page, values, &shapes, self.view)?;
            markings.extend(marked.into_iter().map(|marking| (page.host, marking)));
        }
        // One page under two names would contradict itself where the two are marked differently.
        let mut seen = HashSet::new();
        let distinct = markings
            .iter()
            .filter(|(_, each)| seen.insert((each.field, each.view, each.example.text())));
        let mut cases = vec![Vec::new(); names.len()];
        for (
            host,
            Marking {
                field,
                view,
                example,
            },
        ) in distinct
        {
            cases[*field].push(Case {
                host: *host,
                view: *view,
                example,
            });
        }
        let fields = names
            .iter()
            .zip(&cases)
            .map(|(name, cases)| self.field(name, cases));
        Wrapper::new(fields.collect::<Result<Vec<_>, _>>()?)
    }

    fn field(&mut self, name: &str, cases: &[Case<'_>]) -> Result<Field, Error> {
        let mut field = Field::new(name, self.matcher(name, cases)?);
        for host in cases
            .iter()
            .filter_map(|case| case.host)
            .collect::<BTreeSet<_>>()
        {
            let own: Vec<_> = cases
                .iter()
                .filter(|case| case.host == Some(host))
                .copied()
                .collect();
            let to_beat = quality(field.matcher_for(Some(host)), &own) + CLEARLY_BETTER;
            if own.len() < cases.len() && to_beat < 1.0 {
                let matcher = self.matcher(name, &own)?;
                if quality(&matcher, &own) > to_beat {
                    field = field.host(host, matcher);
                }
            }
        }
        let runs = cases.iter().filter_map(|case| {
            let matcher = field.matcher_for(case.host);
            (matcher.view() == case.view).then_some((matcher.pattern(), case.example, None))
        });
        field.training = Some(Evaluation::of_training(runs));
        Ok(field)
    }

    /// The better of the patterns learned in each view.
    fn matcher(&mut self, name: &str, cases: &[Case<'_>]) -> Result<Matcher, Error> {
        let mut best: Option<(f64, Matcher)> = None;
        for view in [View::Text, View::Html] {
            let examples: Vec<Example> = cases
                .iter()
                .filter(|case| case.view == view)
                .map(|case| case.example.clone())
                .collect();
            let is_settled = best.as_ref().is_some_and(|(quality, best)| {
                *quality == 1.0 && best.as_str().len() <= SHORT_PATTERN
            });
            if examples.is_empty() || is_settled {
                continue;
            }
            let pattern: Pattern = (self.search)(name, &examples)?;
            let matcher = Matcher::from_pattern(loosen(pattern, &examples, view)?, view);
            let own = quality(&matcher, cases);
            let wins = |(other, best): &(f64, Matcher)| {
                own > other + CLEARLY_BETTER
                    || (own >= *other && matcher.as_str().len() < best.as_str().len())
            };
            if best.as_ref().is_none_or(wins) {
                best = Some((own, matcher));
            }
        }
        best.map(|(_, matcher)| matcher)
            .ok_or(Error::Evolve(regex_evolve::Error::NoSpans))
    }
}
