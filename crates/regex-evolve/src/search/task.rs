use foldhash::{HashMap, HashSet};

use super::item::{Atom, Item, items_of};
use super::part::Part;
use super::prior::{Leaning, Prior};
use super::shape::{self, Sighting};
use super::token::{self, Kind, Text};
use crate::pattern::charset::{CharSet, DIGIT, LOWER, NEWLINE, SPACE, UPPER};
use crate::{Alphabet, Corpus, Example, Span};

/// How far from a span a word counts as its context.
const NEARBY: usize = 40;

/// The examples, and what the search knows of them before it starts.
#[derive(Debug)]
pub(super) struct Task {
    pub(super) corpus: Corpus,
    pub(super) prior: Prior,
    /// Whether all examples are whole strings, so that rules are anchored and have no other context.
    pub(super) whole_strings: bool,
    pub(super) alphabet: Vec<Item>,
    /// The common shapes in each marked span.
    pub(super) shapes: Vec<Vec<Sighting>>,
    /// What no class may hold: the line break, if no example has one.
    barred: u128,
    /// The accented letters that go with `a-z` here.
    accents: CharSet,
    /// For each part of a rule, how many different spans have each word there.
    support: [HashMap<String, u32>; 3],
}

impl Task {
    pub(super) fn new(
        examples: &[Example],
        unmarked: &[Example],
        alphabet: Option<&Alphabet>,
        leaning: Leaning,
    ) -> Self {
        let corpus = Corpus::new(examples);
        let text = corpus.characters();
        let whole_strings = examples.iter().all(Example::is_whole_string);
        let accents = accents(examples, unmarked);
        let barred = if text.contains(&Some('\n')) {
            0
        } else {
            NEWLINE
        };
        let atoms = alphabet
            .iter()
            .flat_map(|alphabet| alphabet.atoms())
            .filter(|atom| !atom.is_empty());
        let mut task = Self {
            shapes: Vec::new(),
            prior: Prior::new(&corpus, whole_strings, accents.clone(), leaning),
            alphabet: atoms
                .map(|atom| Item::once(Atom::Given(items_of(atom.node()).into())))
                .collect(),
            support: Part::ALL.map(|part| support(text, corpus.marked(), part)),
            corpus,
            whole_strings,
            barred,
            accents,
        };
        task.shapes = shape::sightings(&task.corpus, |item| task.adapt_item(item));
        task
    }

    fn adapt_item(&self, mut item: Item) -> Item {
        match &mut item.atom {
            Atom::Class(set) => *set = self.adapt(set),
            Atom::Group(branches) => (branches.iter_mut().flatten())
                .for_each(|item| *item = self.adapt_item(item.clone())),
            _ => {}
        }
        item
    }

    pub(super) fn text(&self) -> &Text {
        self.corpus.characters()
    }

    pub(super) fn support(&self, word: &str, part: Part) -> u32 {
        self.support[part as usize].get(word).copied().unwrap_or(0)
    }

    /// A class as this task allows it: within lines if its examples are, and with its accents.
    pub(super) fn adapt(&self, set: &CharSet) -> CharSet {
        let set = set.with_ascii(set.ascii() & !self.barred);
        let has_letters = set.ascii() & LOWER == LOWER || set.ascii() & UPPER == UPPER;
        if has_letters {
            set.union(&self.accents)
        } else {
            set
        }
    }

    pub(super) fn class(&self, ascii: u128) -> CharSet {
        self.adapt(&CharSet::of_ascii(ascii))
    }

    pub(super) fn all_but(&self, ascii: u128) -> CharSet {
        CharSet::all_but(ascii | self.barred)
    }

    pub(super) fn blanks(&self) -> CharSet {
        CharSet::of_ascii(if self.barred == 0 {
            SPACE
        } else {
            1 << b' ' | 1 << b'\t'
        })
    }

    /// Each class with one member, or one kind of member, fewer between its brackets.
    pub(super) fn with_one_less(&self, set: &CharSet) -> Vec<CharSet> {
        let negated = set.contains(char::MAX);
        let mut rest = if negated { !set.ascii() } else { set.ascii() };
        let mut choices = Vec::new();
        if rest & SPACE == SPACE {
            choices.push(SPACE & !if negated { NEWLINE } else { 1 << b' ' });
        }
        for group in [DIGIT, UPPER, LOWER, SPACE] {
            if rest & group == group {
                choices.push(group);
                rest &= !group;
            }
        }
        choices.extend(
            CharSet::of_ascii(rest)
                .ascii_members()
                .map(|member| 1 << member as u32),
        );
        let less = |choice: u128| self.adapt(&set.with_ascii(set.ascii() ^ choice));
        choices
            .into_iter()
            .map(less)
            .filter(|less| less != set && !less.is_empty())
            .collect()
    }

    /// The narrowest natural class that holds all the characters.
    pub(super) fn kin(&self, characters: impl Iterator<Item = char>) -> CharSet {
        let add = |set: CharSet, character| {
            if set.contains(character) {
                set
            } else {
                set.union(&token::kin(character))
            }
        };
        self.adapt(&characters.fold(CharSet::of_ascii(0), add))
    }
}

/// The accented Latin letters' blocks, from the values and from text that may hold more values.
fn accents(examples: &[Example], unmarked: &[Example]) -> CharSet {
    let texts = examples.iter().flat_map(|example| {
        example
            .spans()
            .iter()
            .chain(example.unknown())
            .map(|range| &example.text()[range.clone()])
    });
    let mut accents = CharSet::of_ascii(0);
    for letter in texts
        .chain(unmarked.iter().map(Example::text))
        .flat_map(str::chars)
        .filter(|letter| !letter.is_ascii())
    {
        if token::kind(letter) == Kind::Letters(0) && !accents.contains(letter) {
            accents = accents.union(&token::kin(letter));
        }
    }
    accents
}

fn support(text: &Text, marked: &[Span], part: Part) -> HashMap<String, u32> {
    let mut support = HashMap::default();
    let mut seen = HashSet::default();
    for span in marked {
        if part == Part::Value && !seen.insert(&text[span.clone()]) {
            continue;
        }
        let range = part.around(text, span, NEARBY);
        let words: HashSet<String> = token::tokens(text, range)
            .into_iter()
            .filter(|token| matches!(text[token.start].map(token::kind), Some(Kind::Letters(_))))
            .map(|token| token::characters(text, token).collect())
            .collect();
        for word in words {
            *support.entry(word).or_default() += 1;
        }
    }
    support
}
