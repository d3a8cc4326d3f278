use super::sites::Sites;
use crate::genome::Bits;
use crate::{Error, Mutation, Random};

/// Inverts each bit independently.
#[derive(Clone, Copy, Debug)]
pub struct BitFlip {
    sites: Sites,
}

impl BitFlip {
    /// Inverts each bit with probability `rate`; one over the length is usual.
    pub fn new(rate: f64) -> Self {
        Self {
            sites: Sites::new(rate),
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
