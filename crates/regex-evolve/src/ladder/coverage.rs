use std::convert::Infallible;
use std::ops::ControlFlow;

use ga_core::genome::Bits;
use ga_core::{Fitness, Random};

use super::Ladder;
use crate::{Corpus, Error, Evaluator, Example, Pattern, Span};

/// The ladder's published fitness, from -1 to 1: the mean share of each positive's characters that
/// the pattern's first match covers, less the share of negatives in which it matches any character.
///
/// The positives are the examples' spans, each by itself. The negatives are the rejected strings,
/// and each line of the text between the spans, unless it is [unknown](Example::unknown).
///
/// ```
/// use regex_evolve::ladder::Coverage;
/// use regex_evolve::{Evaluator, Example};
///
/// let coverage = Coverage::new(&[Example::matching("(12)345-6789")?, Example::rejecting("1996")])?;
/// let mut evaluator = Evaluator::new();
/// assert_eq!(coverage.of(&r"\(\d+\)".parse()?, &mut evaluator), 4.0 / 12.0);
/// assert_eq!(coverage.of(&r"\d+".parse()?, &mut evaluator), 2.0 / 12.0 - 1.0);
/// # Ok::<(), regex_evolve::Error>(())
/// ```
#[derive(Debug)]
pub struct Coverage {
    /// The positives, then the negatives.
    corpus: Corpus,
    positives: usize,
    /// Each text's characters, as positions in the corpus.
    extents: Vec<Span>,
}

impl Coverage {
    /// Splits the examples into positives and negatives.
    ///
    /// # Errors
    ///
    /// [`Error::NoSpans`] if there is no positive.
    pub fn new(examples: &[Example]) -> Result<Self, Error> {
        let mut texts: Vec<&str> = examples.iter().flat_map(Example::values).collect();
        let positives = texts.len();
        if positives == 0 {
            return Err(Error::NoSpans);
        }
        texts.extend(examples.iter().flat_map(negatives));
        let corpus = Corpus::new(
            &texts
                .into_iter()
                .map(Example::rejecting)
                .collect::<Vec<_>>(),
        );
        let separators = corpus
            .characters()
            .iter()
            .enumerate()
            .filter(|(_, character)| character.is_none());
        let extents = separators
            .scan(0, |start, (end, _)| {
                Some(std::mem::replace(start, end + 1)..end)
            })
            .collect();
        Ok(Self {
            corpus,
            positives,
            extents,
        })
    }

    /// The fitness that the ladder would give this pattern. Higher is better.
    pub fn of(&self, pattern: &Pattern, evaluator: &mut Evaluator) -> f64 {
        let (mut covered, mut hit) = (0.0, 0);
        let mut count = |text: usize, characters: usize| {
            if text < self.positives {
                covered += characters as f64 / self.extents[text].len() as f64;
            } else {
                hit += 1;
            }
        };
        // The first text that has had no match yet.
        let mut text = 0;
        let scanned = evaluator.scan(&self.corpus, [pattern.node()], |found| {
            if found.value.start >= self.extents[text].start {
                while self.extents[text].end <= found.value.start {
                    text += 1;
                }
                count(text, found.value.len());
                text += 1;
            }
            if text < self.extents.len() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        if scanned.is_none() {
            for (text, example) in self.corpus.examples().iter().enumerate() {
                if let Some(value) = pattern.values(example.text()).next() {
                    count(text, value.chars().count());
                }
            }
        }
        let negatives = self.extents.len() - self.positives;
        covered / self.positives as f64 - f64::from(hit) / negatives.max(1) as f64
    }

    /// The same for the genomes of [`Ladder::evolution`].
    pub fn fitness<'a>(
        &'a self,
        ladder: &'a Ladder,
    ) -> impl Fitness<Bits, Error = Infallible> + 'a {
        Decoded {
            coverage: self,
            ladder,
        }
    }
}

fn negatives(example: &Example) -> Vec<&str> {
    let text = example.text();
    if example.is_whole_string() && example.spans().is_empty() {
        return vec![text];
    }
    let mut taken: Vec<&Span> = example.spans().iter().chain(example.unknown()).collect();
    taken.sort_by_key(|range| range.start);
    let (mut negatives, mut free) = (Vec::new(), 0);
    for range in taken.into_iter().chain([&(text.len()..text.len())]) {
        negatives.extend(
            text[free..range.start.max(free)]
                .lines()
                .filter(|line| !line.is_empty()),
        );
        free = free.max(range.end);
    }
    negatives
}

struct Decoded<'a> {
    coverage: &'a Coverage,
    ladder: &'a Ladder,
}

impl Fitness<Bits> for Decoded<'_> {
    type Scratch = Evaluator;
    type Error = Infallible;

    fn evaluate(
        &self,
        genome: &Bits,
        evaluator: &mut Evaluator,
        _: &mut Random,
    ) -> Result<ga_core::Score, Infallible> {
        Ok(self
            .coverage
            .of(&self.ladder.decode(genome), evaluator)
            .into())
    }
}
