/// What an island's operators carry from one generation to the next, such as rates that adapt.
///
/// [`Replacement::survivors_with_memory`](crate::Replacement::survivors_with_memory) writes it,
/// and the next generation's selection and breeding read it from
/// [`Population::memory`](crate::Population::memory). It starts empty. Checkpoints hold it, so an
/// operator that keeps its state here resumes exactly.
#[derive(Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Memory<G> {
    /// Numbers, in a layout of the operator's choice.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored::exact"))]
    pub numbers: Vec<f64>,
    /// Genomes.
    pub genomes: Vec<G>,
}

impl<G> Memory<G> {
    pub(crate) fn is_empty(&self) -> bool {
        self.numbers.is_empty() && self.genomes.is_empty()
    }
}

impl<G> Default for Memory<G> {
    fn default() -> Self {
        Self {
            numbers: Vec::new(),
            genomes: Vec::new(),
        }
    }
}

impl<G: Clone> Clone for Memory<G> {
    fn clone(&self) -> Self {
        Self {
            numbers: self.numbers.clone(),
            genomes: self.genomes.clone(),
        }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.numbers.clone_from(&source.numbers);
        self.genomes.clone_from(&source.genomes);
    }
}
