use super::rate::{Rate, Sites};
use crate::genome::Bits;
use crate::{Error, Mutation, Random};

/// Inverts bits.
#[derive(Clone, Copy, Debug)]
pub struct BitFlip {
    sites: Sites,
}

impl BitFlip {
    /// Inverts bits at this [`Rate`].
    pub fn new(rate: impl Into<Rate>) -> Self {
        Self {
            sites: Sites::new(rate.into()),
        }
    }
}

impl Mutation<Bits> for BitFlip {
    fn mutate(&self, genome: &mut Bits, rng: &mut Random) {
        self.sites
            .visit(genome.len(), rng, |index, _| genome.flip(index));
    }

    fn validate(&self) -> Result<(), Error> {
        self.sites.validate()
    }
}
