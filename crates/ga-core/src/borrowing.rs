//! Operators that borrow, and operators in boxes.

use std::marker::PhantomData;

use crate::{
    Breeding, Crossover, Error, Initializer, Memory, Mutation, Population, Random, Replacement,
    Route, Score, Selection,
};

/// Says that the operators of an [`Island`](crate::Island) or an [`Evolution`](crate::Evolution)
/// borrow data for `'a`.
///
/// The compiler infers it. Where you write the type out, `Island<G>` borrows nothing, and
/// `Island<G, Borrowing<'a>>` may. An observer of an evolution that borrows takes `&Evolution<G, _>`.
///
/// ```
/// use ga_core::genome::{BitStrings, Bits};
/// use ga_core::{Borrowing, Evolution, Island, Random, Stop, mutation::BitFlip};
///
/// fn island(banned: &[usize]) -> Island<Bits, Borrowing<'_>> {
///     Island::new(BitStrings::new(8))
///         .mutation(BitFlip::new(0.1))
///         .repair(|bits: &mut Bits, _: &mut Random| banned.iter().for_each(|&bit| bits.set(bit, false)))
/// }
///
/// let banned = vec![0, 7];
/// let mut evolution = Evolution::builder().island(island(&banned)).build()?;
/// let mut watch = |evolution: &Evolution<Bits, _>| println!("{:?}", evolution.best());
/// let outcome = evolution.run_observed(&Bits::count_ones, &Stop::generations(20), &mut watch)?;
/// assert_eq!(outcome.best().genome().to_string(), "01111110");
/// # Ok::<(), ga_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Borrowing<'a>(PhantomData<&'a ()>);

/// A lifetime as a type, so that it can have a default. Only [`Borrowing`] is one.
pub trait Lifetime: sealed::Operators {}

impl Lifetime for Borrowing<'_> {}

mod sealed {
    pub trait Operators {
        type Initializer<G>: ?Sized;
        type Selection<G>: ?Sized;
        type Crossover<G>: ?Sized;
        type Mutation<G>: ?Sized;
        type Breeding<G>: ?Sized;
        type Replacement<G>: ?Sized;
        type Transform<G>: ?Sized;
    }
}

impl<'a> sealed::Operators for Borrowing<'a> {
    type Initializer<G> = dyn Initializer<G> + 'a;
    type Selection<G> = dyn Selection<G> + 'a;
    type Crossover<G> = dyn Crossover<G> + 'a;
    type Mutation<G> = dyn Mutation<G> + 'a;
    type Breeding<G> = dyn Breeding<G> + 'a;
    type Replacement<G> = dyn Replacement<G> + 'a;
    type Transform<G> = dyn Fn(&mut G, Route, &mut Random) + Send + Sync + 'a;
}

/// Implements each trait for a box of itself, by passing every method on.
macro_rules! boxed {
    ($($operator:ident { $(fn $method:ident($($name:ident: $type:ty),*) $(-> $output:ty)?;)* })*) => {$(
        impl<G> $operator<G> for Box<dyn $operator<G> + '_> {$(
            fn $method(&self, $($name: $type),*) $(-> $output)? {
                (**self).$method($($name),*)
            }
        )*}
    )*};
}

boxed! {
    Initializer {
        fn generate(rng: &mut Random) -> G;
        fn admits(genome: &G) -> bool;
        fn validate() -> Result<(), Error>;
    }
    Selection {
        fn select(population: &Population<'_, G>, count: usize, rng: &mut Random, chosen: &mut Vec<usize>);
        fn probes(population: &Population<'_, G>) -> Vec<G>;
        fn validate() -> Result<(), Error>;
    }
    Crossover {
        fn cross(a: &mut G, b: &mut G, rng: &mut Random);
        fn validate() -> Result<(), Error>;
    }
    Mutation {
        fn mutate(genome: &mut G, rng: &mut Random);
        fn validate() -> Result<(), Error>;
    }
    Breeding {
        fn brood_size() -> usize;
        fn breed(brood: &mut [G], population: &Population<'_, G>, rng: &mut Random);
        fn breed_at(place: usize, brood: &mut [G], population: &Population<'_, G>, rng: &mut Random);
        fn validate() -> Result<(), Error>;
    }
    Replacement {
        fn offspring(size: usize) -> usize;
        fn survivors(pool: &Population<'_, G>, size: usize, rng: &mut Random, survivors: &mut Vec<usize>);
        fn survivors_with_memory(
            pool: &Population<'_, G>,
            size: usize,
            memory: &mut Memory<G>,
            rng: &mut Random,
            survivors: &mut Vec<usize>
        );
        fn judges_migrants() -> bool;
        fn is_archive() -> bool;
        fn validate(size: usize) -> Result<(), Error>;
        fn validate_score(score: &Score) -> Result<(), Error>;
    }
}
