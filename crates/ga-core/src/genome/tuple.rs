//! A tuple of operators works on a tuple of genomes, each on its own part.

use crate::{Crossover, Error, Initializer, Mutation, Random};

macro_rules! tuple {
    ($($part:tt $genome:ident $operator:ident),+) => {
        impl<$($genome, $operator: Initializer<$genome>),+> Initializer<($($genome,)+)> for ($($operator,)+) {
            fn generate(&self, rng: &mut Random) -> ($($genome,)+) {
                ($(self.$part.generate(rng),)+)
            }

            fn admits(&self, genome: &($($genome,)+)) -> bool {
                $(self.$part.admits(&genome.$part))&&+
            }

            tuple!(@validate $($part)+);
        }

        impl<$($genome, $operator: Crossover<$genome>),+> Crossover<($($genome,)+)> for ($($operator,)+) {
            fn cross(&self, a: &mut ($($genome,)+), b: &mut ($($genome,)+), rng: &mut Random) {
                $(self.$part.cross(&mut a.$part, &mut b.$part, rng);)+
            }

            tuple!(@validate $($part)+);
        }

        impl<$($genome, $operator: Mutation<$genome>),+> Mutation<($($genome,)+)> for ($($operator,)+) {
            fn mutate(&self, genome: &mut ($($genome,)+), rng: &mut Random) {
                $(self.$part.mutate(&mut genome.$part, rng);)+
            }

            tuple!(@validate $($part)+);
        }
    };
    (@validate $($part:tt)+) => {
        fn validate(&self) -> Result<(), Error> {
            $(self.$part.validate().map_err(|error| error.within(stringify!($part)))?;)+
            Ok(())
        }
    };
}

tuple!(0 G0 O0, 1 G1 O1);
tuple!(0 G0 O0, 1 G1 O1, 2 G2 O2);
tuple!(0 G0 O0, 1 G1 O1, 2 G2 O2, 3 G3 O3);
tuple!(0 G0 O0, 1 G1 O1, 2 G2 O2, 3 G3 O3, 4 G4 O4);
tuple!(0 G0 O0, 1 G1 O1, 2 G2 O2, 3 G3 O3, 4 G4 O4, 5 G5 O5);
