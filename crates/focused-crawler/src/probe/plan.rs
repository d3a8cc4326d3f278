//! Decides what to ask a form next. It reads only the log, so a resumed crawl decides alike.

use foldhash::HashSet;
use page_features::{Field, FieldKind, Form};

use super::Probing;
use super::log::{Asked, Log, Query};
use super::vocabulary::Vocabulary;

/// After this many barren queries in a row, every other one is of another sort.
const DOUBT: usize = 3;
/// How many words make a query, where the engine takes any of them.
const COMBINED_WORDS: usize = 3;
/// A select whose name holds one of these changes how results are shown, not which.
const VIEW_NAMES: [&str; 9] = [
    "sort", "order", "limit", "page", "rows", "display", "format", "layout", "locale",
];

pub(super) struct Plan<'a> {
    pub settings: &'a Probing,
    pub log: &'a Log,
    pub form: &'a Form,
    pub takes_words: bool,
    pub vocabulary: &'a Vocabulary,
    /// The words on the form's page, the most frequent first.
    pub page_words: &'a [String],
}

impl Plan<'_> {
    /// Words and options take turns by what they have lately brought.
    pub fn next(&self) -> Option<Query> {
        let promise = |has_choice: bool| {
            let asked = self.log.asked.iter().rev();
            let last: Vec<&Asked> = asked
                .filter(|a| a.query.choice.is_some() == has_choice)
                .take(DOUBT)
                .collect();
            let new: usize = last.iter().map(|asked| asked.new).sum();
            if last.len() < DOUBT {
                usize::MAX - last.len()
            } else {
                new
            }
        };
        if promise(true) > promise(false) {
            self.next_option()
                .or_else(|| self.next_words())
                .or_else(|| self.next_pair())
        } else {
            self.next_words()
                .or_else(|| self.next_option())
                .or_else(|| self.next_pair())
        }
    }

    fn is_new(&self, query: &Query) -> bool {
        self.log.asked.iter().all(|asked| asked.query != *query)
    }

    fn of_sort(&self, sort: fn(&Query) -> bool) -> impl DoubleEndedIterator<Item = &Asked> {
        self.log
            .asked
            .iter()
            .filter(move |asked| sort(&asked.query))
    }

    fn barren_streak(&self, sort: fn(&Query) -> bool) -> usize {
        let lately = self.log.asked.iter().skip(self.log.terms_given_at);
        let lately = lately.filter(|asked| sort(&asked.query));
        lately.rev().take_while(|asked| asked.new == 0).count()
    }

    fn next_words(&self) -> Option<Query> {
        let streak = self.barren_streak(is_words);
        let (mut asked, width) = (HashSet::default(), self.width());
        for Asked { query, .. } in self.of_sort(is_words) {
            asked.insert(query.words.to_lowercase());
            // An engine that wants all of a query's words has not been asked for each.
            if width > 1 && self.is_combined(query) {
                asked.extend(query.words.split(' ').map(str::to_lowercase));
            }
        }
        let is_new = |words: &str| !asked.contains(&words.to_lowercase());
        let first_of = |terms: &[String]| terms.iter().find(|term| is_new(term)).cloned();
        // Many directories list everything for an empty query.
        let blank = || is_new("").then(String::new);
        let Probing {
            terms,
            topic_terms,
            feedback,
            patience,
            ..
        } = self.settings;
        let chosen = || {
            let times_listed = |key| self.log.links.get(&key).copied().unwrap_or(1);
            let best = self
                .vocabulary
                .best(topic_terms, self.log.cap(), times_listed, is_new);
            let words: Vec<&str> = best.take(width).collect();
            (!words.is_empty()).then(|| words.join(" "))
        };
        let has_results = self.log.asked.iter().any(|asked| asked.listed > 0);
        let other_sort = || {
            if has_results {
                blank().or_else(chosen)
            } else {
                blank().or_else(|| first_of(self.page_words))
            }
        };
        let words = if !self.takes_words {
            blank().filter(|_| self.options().is_empty())
        } else if streak >= *patience {
            None
        } else if !feedback {
            first_of(if terms.is_empty() { topic_terms } else { terms })
        } else {
            (streak >= DOUBT && streak % 2 == 1)
                .then(other_sort)
                .flatten()
                .or_else(|| first_of(terms))
                .or_else(chosen)
                .or_else(other_sort)
        };
        words.map(|words| Query {
            words,
            choice: None,
        })
    }

    /// Whether the query is several chosen words, and not a phrase that was given.
    fn is_combined(&self, query: &Query) -> bool {
        let mut given = self.settings.terms.iter().chain(&self.settings.topic_terms);
        query.words.contains(' ') && !given.any(|term| *term == query.words)
    }

    /// How many words go into one query. An engine that ranks pages by any of the words fills its
    /// cap best from several. One that wants all of them shows it by listing little.
    fn width(&self) -> usize {
        let combined = || {
            self.of_sort(is_words)
                .filter(|asked| self.is_combined(&asked.query))
        };
        let fills = |cap: usize| {
            2 * combined().map(|asked| asked.listed).sum::<usize>() >= cap * combined().count()
        };
        if self.log.cap().is_some_and(fills) {
            COMBINED_WORDS
        } else {
            1
        }
    }

    fn next_option(&self) -> Option<Query> {
        // An empty department says little about the next one; the same results again do.
        let barren = self
            .of_sort(is_option)
            .rev()
            .take_while(|asked| asked.new == 0);
        let weariness: usize = barren
            .map(|asked| if asked.listed == 0 { 1 } else { 3 })
            .sum();
        if self.needs_words() || weariness >= 3 * self.settings.patience {
            return None;
        }
        let mut queries = self.options().into_iter().map(|choice| Query {
            words: String::new(),
            choice: Some(choice),
        });
        queries.find(|query| self.is_new(query))
    }

    /// Whether options alone have shown that they list nothing.
    fn needs_words(&self) -> bool {
        let enough = DOUBT.min(self.options().len());
        self.takes_words
            && self.of_sort(is_option).count() >= enough
            && self.of_sort(is_option).all(|asked| asked.listed == 0)
    }

    /// Words with each option: where options need words, or a cap cuts the results short.
    fn next_pair(&self) -> Option<Query> {
        let options = self.options();
        let patience = self.settings.patience.max(options.len());
        if !(self.needs_words() || self.log.cap().is_some())
            || self.barren_streak(is_pair) >= patience
        {
            return None;
        }
        let mut words: Vec<&Asked> = self
            .of_sort(is_words)
            .filter(|a| !a.query.words.is_empty())
            .collect();
        words.sort_by_key(|asked| std::cmp::Reverse(asked.listed));
        let mut pairs = words.into_iter().flat_map(|asked| {
            options.iter().map(|choice| Query {
                words: asked.query.words.clone(),
                choice: Some(choice.clone()),
            })
        });
        pairs.find(|query| self.is_new(query))
    }

    /// Each option of each select, less the blank one that words are sent with anyway.
    fn options(&self) -> Vec<(String, String)> {
        let selects = self.form.fields().iter().filter(|field| is_walked(field));
        let options = selects.flat_map(|select| {
            let choices = select
                .choices()
                .iter()
                .filter(|choice| !choice.is_disabled());
            let choices = choices.filter(|choice| {
                !(self.takes_words && choice.is_selected() && choice.value().is_empty())
            });
            choices.map(|choice| (select.name().to_owned(), choice.value().to_owned()))
        });
        options.take(self.settings.max_queries).collect()
    }
}

fn is_walked(field: &Field) -> bool {
    let name = field.name().to_lowercase();
    field.kind() == FieldKind::Select
        && !field.is_disabled()
        && !name.is_empty()
        && !VIEW_NAMES.iter().any(|view| name.contains(view))
}

fn is_words(query: &Query) -> bool {
    query.choice.is_none()
}

fn is_option(query: &Query) -> bool {
    query.choice.is_some() && query.words.is_empty()
}

fn is_pair(query: &Query) -> bool {
    query.choice.is_some() && !query.words.is_empty()
}
