use std::convert::Infallible;
use std::num::NonZeroUsize;

use crate::{Batch, Random, Score};

/// Scores genomes.
///
/// A closure from `&G` to a number, a [`Score`], an array or `Vec` of objectives, or a `Result`
/// of these is a fitness. Implement the trait for scratch space, random numbers or whole batches.
///
/// ```
/// use ga_core::{Fitness, Random, Score};
///
/// struct Median;
///
/// impl Fitness<Vec<f64>> for Median {
///     type Scratch = Vec<f64>;
///     type Error = &'static str;
///
///     fn evaluate(&self, genome: &Vec<f64>, sorted: &mut Vec<f64>, _: &mut Random) -> Result<Score, Self::Error> {
///         sorted.clone_from(genome);
///         sorted.sort_by(f64::total_cmp);
///         sorted.get(sorted.len() / 2).map(|&median| Score::new(median)).ok_or("no genes")
///     }
/// }
/// ```
pub trait Fitness<G>: Sync {
    /// Working space. Each thread keeps its own for a whole run; scores must not depend on it.
    type Scratch: Default + Send;
    /// Why an evaluation can fail; [`Infallible`] if it cannot.
    type Error: Send;

    /// Scores one genome. A fitness that draws from `rng` should be declared
    /// [noisy](crate::EvolutionBuilder::noisy).
    ///
    /// # Errors
    ///
    /// An error ends the run with [`Error::Fitness`](crate::Error::Fitness). To reject only this
    /// genome, score it NaN.
    fn evaluate(
        &self,
        genome: &G,
        scratch: &mut Self::Scratch,
        rng: &mut Random,
    ) -> Result<Score, Self::Error>;

    /// Scores several genomes, each into its place in `scores`, which is as long as the batch.
    ///
    /// # Errors
    ///
    /// As for [`evaluate`](Self::evaluate).
    fn evaluate_batch(
        &self,
        batch: Batch<'_, G>,
        scores: &mut [Score],
        scratch: &mut Self::Scratch,
    ) -> Result<(), Self::Error> {
        for (score, (genome, mut rng)) in scores.iter_mut().zip(batch.iter().zip(batch.rngs())) {
            *score = self.evaluate(genome, scratch, &mut rng)?;
        }
        Ok(())
    }

    /// How many genomes [`evaluate_batch`](Self::evaluate_batch) gets at a time; a generation's
    /// last batch may be shorter. With `None` the runner chooses by the clock, so a genome's score
    /// must not depend on the rest of its batch.
    fn batch_size(&self) -> Option<NonZeroUsize> {
        None
    }
}

impl<G, S: IntoScore, F: Fn(&G) -> S + Sync> Fitness<G> for F {
    type Scratch = ();
    type Error = S::Error;

    #[inline]
    fn evaluate(&self, genome: &G, (): &mut (), _: &mut Random) -> Result<Score, S::Error> {
        self(genome).into_score()
    }
}

/// What a fitness closure may return.
pub trait IntoScore {
    /// The error that it may hold instead of a score.
    type Error: Send;

    /// Converts it.
    ///
    /// # Errors
    ///
    /// The error that it holds.
    fn into_score(self) -> Result<Score, Self::Error>;
}

impl<S: Into<Score>> IntoScore for S {
    type Error = Infallible;

    #[inline]
    fn into_score(self) -> Result<Score, Infallible> {
        Ok(self.into())
    }
}

impl<S: Into<Score>, E: Send> IntoScore for Result<S, E> {
    type Error = E;

    #[inline]
    fn into_score(self) -> Result<Score, E> {
        self.map(Into::into)
    }
}

macro_rules! scores_from {
    ($($number:ty),*) => {$(
        impl From<$number> for Score {
            #[inline]
            fn from(value: $number) -> Self {
                Self::new(value as f64)
            }
        }
    )*};
}

scores_from!(f64, f32, i32, i64, isize, u32, u64, usize);
