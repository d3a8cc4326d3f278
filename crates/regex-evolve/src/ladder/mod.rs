//! The classic ladder of Barrero, Camacho and R-Moreno: regexes from islands of growing length.
//!
//! A genome is a bit string, each gene picks an atom of an [`Alphabet`], and the pattern is their
//! concatenation. Each island's genomes are one gene longer than the last's, and migrants climb
//! from one to the next. It has no alternatives and reads no context, so use it to compare with
//! the published method, and [`Learner::learn`](crate::Learner::learn) to extract.
//!
//! ```
//! use regex_evolve::ladder::Ladder;
//! use regex_evolve::{Alphabet, Example, Learner};
//!
//! let ladder = Ladder::new(&Alphabet::new([r"\d+", "-", "[a-z]+"])?);
//! let examples = [Example::matching("12-ab")?, Example::matching("7-xyz")?, Example::rejecting("1996")];
//! let outcome = Learner::new().learn_ladder(&examples, &ladder)?;
//! assert_eq!(outcome.pattern(), &r"\d+-[a-z]+".parse()?);
//! # Ok::<(), regex_evolve::Error>(())
//! ```

mod coverage;
mod genes;

use std::ops::RangeInclusive;

use ga_core::crossover::OnePoint;
use ga_core::genome::{BitStrings, Bits};
use ga_core::mutation::BitFlip;
use ga_core::replacement::Generational;
use ga_core::selection::Tournament;
use ga_core::{Evolution, EvolutionBuilder, Island, Migration, Topology};

pub use coverage::Coverage;
use genes::Genes;

use crate::{Alphabet, Error, Pattern};

/// The default alphabet; with the empty atom it fills genes of four bits.
const GENERAL_ATOMS: [&str; 15] = [
    r"\d+", r"\w+", "[a-z]+", "[A-Z]", r"\S+", " ", "-", r"\.", ",", ":", "/", "@", r"\(", r"\)",
    "http://",
];
const MAX_GENES: usize = 100;

/// The ladder's settings. The defaults are the published ones, where the method gives any.
///
/// ```
/// use regex_evolve::{Alphabet, Example, Learner, ladder::Ladder};
///
/// let ladder = Ladder::new(&Alphabet::new([r"\d+", "-"])?).lengths(2..=4).population(30);
/// let examples = [Example::matching("555-0134")?, Example::rejecting("1996")];
/// let outcome = Learner::new().learn_ladder(&examples, &ladder)?;
/// assert!(outcome.pattern().values("12-34").eq(["12-34"]));
/// # Ok::<(), regex_evolve::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ladder {
    genes: Genes,
    lengths: RangeInclusive<usize>,
    population: usize,
    tournament: usize,
    crossover_rate: f64,
    mutation_rate: f64,
    migrants: usize,
    elites: usize,
}

impl Ladder {
    /// A ladder over these atoms, and the empty one if they lack it.
    ///
    /// A gene has the fewest bits that can number them all. Spare numbers start over at the first atom.
    pub fn new(alphabet: &Alphabet) -> Self {
        Self::over(alphabet.atoms().to_vec())
    }

    fn over(atoms: Vec<Pattern>) -> Self {
        Self {
            genes: Genes::new(atoms),
            lengths: 2..=7,
            population: 50,
            tournament: 3,
            crossover_rate: 0.9,
            mutation_rate: 0.015,
            migrants: 2,
            elites: 1,
        }
    }

    /// One island for each of these numbers of genes, up to 100. Default: `2..=7`, which with
    /// eight atoms is 6 to 21 bits. A single length gives a plain genetic algorithm.
    #[must_use]
    pub fn lengths(mut self, genes: RangeInclusive<usize>) -> Self {
        self.lengths = genes;
        self
    }

    /// The individuals on each island. Default: 50.
    #[must_use]
    pub fn population(mut self, size: usize) -> Self {
        self.population = size;
        self
    }

    /// The size of the tournaments for parents, migrants and those they replace. Default: 3.
    #[must_use]
    pub fn tournament(mut self, size: usize) -> Self {
        self.tournament = size;
        self
    }

    /// The probability that two parents are crossed at one point. Default: 0.9.
    #[must_use]
    pub fn crossover_rate(mut self, rate: f64) -> Self {
        self.crossover_rate = rate;
        self
    }

    /// The probability that a bit flips. Default: 0.015.
    #[must_use]
    pub fn mutation_rate(mut self, rate: f64) -> Self {
        self.mutation_rate = rate;
        self
    }

    /// How many climb from each island to the next in each generation. Default: 2.
    #[must_use]
    pub fn migrants(mut self, count: usize) -> Self {
        self.migrants = count;
        self
    }

    /// How many of each island's best outlive their generation. Default: 1.
    #[must_use]
    pub fn elites(mut self, count: usize) -> Self {
        self.elites = count;
        self
    }

    /// The pattern that a genome spells.
    pub fn decode(&self, genome: &Bits) -> Pattern {
        self.genes.decode(genome)
    }

    /// The islands and their migration, to run yourself with [`Coverage::fitness`] or a fitness of your own.
    ///
    /// # Errors
    ///
    /// [`Error::Evolution`] if the lengths are out of range. Building checks the other settings.
    pub fn evolution(&self) -> Result<EvolutionBuilder<Bits>, Error> {
        if self.lengths.is_empty() || *self.lengths.start() == 0 || *self.lengths.end() > MAX_GENES
        {
            let problem = format!("must be a range within 1..={MAX_GENES}");
            return Err(ga_core::Error::setting("lengths", problem).into());
        }
        let tournament = Tournament::new(self.tournament);
        let islands = self.lengths.clone().map(|genes| {
            Island::new(BitStrings::new(genes * self.genes.width()))
                .population(self.population)
                .selection(tournament)
                .crossover(OnePoint)
                .crossover_rate(self.crossover_rate)
                .mutation(BitFlip::new(self.mutation_rate))
                .replacement(Generational::new(self.elites))
        });
        let settings = Evolution::builder().islands(islands).maximize();
        if self.migrants == 0 {
            return Ok(settings);
        }
        let genes = self.genes.clone();
        let migration = Migration::new(Topology::Chain)
            .interval(1)
            .migrants(self.migrants)
            .emigrants(tournament)
            .displaced(tournament)
            .transform(move |genome, _, rng| genes.insert_empty(genome, rng));
        Ok(settings.migration(migration))
    }
}

/// A ladder over a general alphabet: runs of digits, letters and non-spaces, common punctuation, and `http://`.
impl Default for Ladder {
    fn default() -> Self {
        let parse = |atom| Pattern::parse(atom).expect("the general atoms are valid");
        Self::over(GENERAL_ATOMS.map(parse).into())
    }
}
