use super::rate::{GenePicker, Rate};
use crate::genome::Bits;
use crate::{Error, Mutation, Random};

/// Inverts bits.
#[derive(Clone, Copy, Debug)]
pub struct BitFlip {
    picker: GenePicker,
}

impl BitFlip {
    /// Inverts bits at this [`Rate`].
    pub fn new(rate: impl Into<Rate>) -> Self {
        Self {
            picker: GenePicker::new(rate.into()),
        }
    }
}

impl Mutation<Bits> for BitFlip {
    fn mutate(&self, genome: &mut Bits, rng: &mut Random) {
        self.picker
            .visit(genome.len(), rng, |index, _| genome.flip(index));
    }

    fn validate(&self) -> Result<(), Error> {
        self.picker.validate()
    }
}
