/// Where on an island a genome lies.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Slot {
    Member(usize),
    Probe(usize),
    Arrival(usize),
    /// An entry of `repeats`, and a number that no other draw of the generation has.
    Repeat(u32, u32),
}

/// A genome that waits for its score.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pending {
    pub island: usize,
    pub place: Slot,
}
