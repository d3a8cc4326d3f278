//! Fills rules with patterns in every way, and ranks the results.

use std::{collections::HashSet, fmt};

use regex_evolve::{Corpus, Evaluator, Pattern, Score, Span};

use crate::{Annotations, Error, FMeasure, Measure, Rule};

const MAX_COMBINATIONS: usize = 100_000;

/// Ranks the combinations of patterns on annotated documents.
///
/// Only an exact span counts, and the spans of every label are wanted. The rank is by the mean of
/// the measure over the documents, then by the pooled figure, then by length.
///
/// ```
/// use regex_compose::{Annotations, Composer, regex_evolve::Pattern};
///
/// let examples = Annotations::from_doccano(
///     r#"{"text": "555-0101 or www.example.org", "label": [[0, 8, "phone"], [12, 27, "url"]]}"#,
/// )?;
/// let patterns = [Pattern::parse(r"\d+-\d+")?, Pattern::parse(r"www\.\S+")?];
/// let ranking = Composer::new().rank(&patterns, &examples)?;
/// assert_eq!(ranking.best().rule().to_string(), "X|Y");
/// assert_eq!(ranking.best().mean(), 1.0);
/// # Ok::<(), regex_compose::Error>(())
/// ```
pub struct Composer<'a> {
    rules: Vec<Rule>,
    measure: Box<dyn Measure + Send + Sync + 'a>,
}

/// A rule filled with patterns, and its figures.
#[derive(Clone, Debug, PartialEq)]
pub struct Composition {
    rule: Rule,
    operands: Vec<usize>,
    pattern: Pattern,
    figures: Figures,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Figures {
    mean: f64,
    mean_precision: f64,
    mean_recall: f64,
    pooled: f64,
    counts: Score,
}

/// The compositions, best first. There is at least one.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    compositions: Vec<Composition>,
    skipped: usize,
}

impl<'a> Composer<'a> {
    /// A composer with [`Rule::DEFAULTS`] and the F-measure.
    pub fn new() -> Self {
        Self {
            rules: Rule::parse_all(Rule::DEFAULTS).expect("the default rules are valid"),
            measure: Box::new(FMeasure::default()),
        }
    }

    /// Fills these rules, in place of [`Rule::DEFAULTS`].
    #[must_use]
    pub fn rules(mut self, rules: impl IntoIterator<Item = Rule>) -> Self {
        self.rules = rules.into_iter().collect();
        self
    }

    /// Ranks by this measure, in place of F1.
    #[must_use]
    pub fn measure(mut self, measure: impl Measure + Send + Sync + 'a) -> Self {
        self.measure = Box::new(measure);
        self
    }

    /// Fills each rule with every ordered choice of different patterns, and scores the results.
    ///
    /// A rule with more operands than there are patterns is passed over. So is a result that could
    /// match nothing, or take exponential time in a backtracking engine: see [`Ranking::skipped`].
    ///
    /// # Errors
    ///
    /// [`Error::Composition`] if nothing is left to rank or there are over 100,000 combinations,
    /// and [`Error::BadRule`] if a result is too large.
    pub fn rank(&self, patterns: &[Pattern], examples: &Annotations) -> Result<Ranking, Error> {
        self.check_size(patterns.len())?;
        let wanted: Vec<_> = examples.documents().map(|(_, spans)| spans).collect();
        // Every label has all the texts.
        let corpus = Corpus::new(examples.labels().next().map_or(&[], |(_, texts)| texts));
        let mut evaluator = Evaluator::new();
        let mut seen = HashSet::new();
        let (mut compositions, mut skipped) = (Vec::new(), 0);
        for rule in &self.rules {
            for operands in choices(patterns.len(), rule.operands().len()) {
                let chosen: Vec<_> = operands.iter().map(|&index| &patterns[index]).collect();
                let pattern = rule.fill(&chosen)?;
                if pattern.can_match_empty() || pattern.is_ambiguous() {
                    skipped += 1;
                } else if seen.insert(pattern.to_string()) {
                    let figures = self.score(&evaluator.spans(&corpus, &pattern), &wanted);
                    compositions.push(Composition {
                        rule: rule.clone(),
                        operands,
                        pattern,
                        figures,
                    });
                }
            }
        }
        if compositions.is_empty() {
            return Err(Error::Composition(
                "every combination could match nothing, or take exponential time in a backtracking engine".into(),
            ));
        }
        let sign = if self.measure.lower_is_better() {
            1.0
        } else {
            -1.0
        };
        compositions.sort_by_cached_key(|each| each.pattern.to_string().len());
        compositions.sort_by(|a, b| {
            let by =
                |figure: fn(&Composition) -> f64| (sign * figure(a)).total_cmp(&(sign * figure(b)));
            by(Composition::mean).then(by(Composition::pooled))
        });
        Ok(Ranking {
            compositions,
            skipped,
        })
    }

    fn check_size(&self, patterns: usize) -> Result<(), Error> {
        let ways = |rule: &Rule| {
            let factors = (0..rule.operands().len()).map(|taken| patterns.saturating_sub(taken));
            factors.fold(1, usize::saturating_mul)
        };
        let fewest = self.rules.iter().map(|rule| rule.operands().len()).min();
        match (self.rules.iter().map(ways).fold(0, usize::saturating_add), fewest) {
            (_, None) => Err("there are no rules".to_owned()),
            (0, Some(fewest)) => Err(format!("the rules need at least {fewest} patterns, but got {patterns}")),
            (1..=MAX_COMBINATIONS, _) => Ok(()),
            (count, _) => Err(format!(
                "{patterns} patterns give {count} combinations, over the limit of {MAX_COMBINATIONS}; use fewer patterns or rules"
            )),
        }
        .map_err(Error::Composition)
    }

    fn score(&self, spans: &[(usize, Span)], documents: &[Vec<Span>]) -> Figures {
        let mut sums = Figures::default();
        let mut spans = spans.iter().peekable();
        for (index, wanted) in documents.iter().enumerate() {
            let (mut correct, mut found) = (0, 0);
            while let Some((_, span)) = spans.next_if(|(document, _)| *document == index) {
                let place =
                    wanted.binary_search_by_key(&(span.start, span.end), |at| (at.start, at.end));
                correct += usize::from(place.is_ok());
                found += 1;
            }
            let score = Score::new(correct, found, wanted.len());
            sums.mean += self.measure.of(score);
            sums.mean_precision += score.precision();
            sums.mean_recall += score.recall();
            sums.counts += score;
        }
        let count = documents.len() as f64;
        Figures {
            mean: sums.mean / count,
            mean_precision: sums.mean_precision / count,
            mean_recall: sums.mean_recall / count,
            pooled: self.measure.of(sums.counts),
            counts: sums.counts,
        }
    }
}

/// Every ordered choice of `length` different numbers below `count`.
fn choices(count: usize, length: usize) -> Vec<Vec<usize>> {
    (0..length).fold(vec![Vec::new()], |shorter, _| {
        let longer = shorter.iter().flat_map(|chosen| {
            let unused = (0..count).filter(|next| !chosen.contains(next));
            unused.map(|next| [chosen.as_slice(), &[next]].concat())
        });
        longer.collect()
    })
}

impl Default for Composer<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Composer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Composer")
            .field("rules", &self.rules)
            .finish_non_exhaustive()
    }
}

impl Composition {
    /// The rule that was filled, such as `X|Y`.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// For each of the rule's operands, the index of the pattern that took its place.
    pub fn operands(&self) -> &[usize] {
        &self.operands
    }

    /// The rule with the patterns in the places of its operands.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// The measure's mean over the documents.
    pub fn mean(&self) -> f64 {
        self.figures.mean
    }

    /// The mean of the documents' precisions.
    pub fn mean_precision(&self) -> f64 {
        self.figures.mean_precision
    }

    /// The mean of the documents' recalls.
    pub fn mean_recall(&self) -> f64 {
        self.figures.mean_recall
    }

    /// The measure of the pooled counts.
    pub fn pooled(&self) -> f64 {
        self.figures.pooled
    }

    /// The counts, pooled over the documents.
    pub fn score(&self) -> Score {
        self.figures.counts
    }
}

impl Ranking {
    /// The composition that the measure ranks first. There is always one.
    pub fn best(&self) -> &Composition {
        &self.compositions[0]
    }

    /// All the distinct compositions, best first.
    pub fn compositions(&self) -> &[Composition] {
        &self.compositions
    }

    /// How many combinations were left out because they could match nothing, or take exponential
    /// time in a backtracking engine, as `X+` does when `X` is `\d+-\d+`.
    pub fn skipped(&self) -> usize {
        self.skipped
    }
}
