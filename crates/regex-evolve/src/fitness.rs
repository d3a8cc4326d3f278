use crate::{Corpus, Evaluator, Example, Pattern};

/// Says how good a pattern is, in place of the F-measure.
///
/// A closure of a pattern and the examples is a fitness. Implement the trait to use the
/// [`Evaluator`], which is much faster than compiling each pattern.
///
/// ```
/// use regex_evolve::{Corpus, Evaluator, Pattern, PatternFitness};
///
/// /// Prefers missing a value to extracting a wrong one.
/// struct Cautious;
///
/// impl PatternFitness for Cautious {
///     fn fitness(&self, pattern: &Pattern, corpus: &Corpus, evaluator: &mut Evaluator) -> f64 {
///         evaluator.score(corpus, pattern).f_beta(0.25)
///     }
/// }
/// ```
pub trait PatternFitness: Sync {
    /// Higher is better. Keep to about 0 for useless and 1 for ideal, because the default search
    /// weighs the result against the pattern's complexity. NaN rejects the pattern.
    fn fitness(&self, pattern: &Pattern, corpus: &Corpus, evaluator: &mut Evaluator) -> f64;
}

impl<F: Fn(&Pattern, &[Example]) -> f64 + Sync> PatternFitness for F {
    fn fitness(&self, pattern: &Pattern, corpus: &Corpus, _: &mut Evaluator) -> f64 {
        self(pattern, corpus.examples())
    }
}
