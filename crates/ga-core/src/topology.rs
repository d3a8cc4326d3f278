/// Which islands send migrants to which. Islands are numbered from 0, in the order they were added.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topology {
    /// Each to the next, and the last to the first.
    Ring,
    /// Each to the next; the last sends none.
    Chain,
    /// Each to every other.
    Full,
    /// Along these `(from, to)` pairs.
    Custom(Vec<(usize, usize)>),
}

impl Topology {
    pub(crate) fn routes(&self, islands: usize) -> Vec<Route> {
        let pairs: Vec<(usize, usize)> = match self {
            Self::Ring => (0..islands)
                .map(|from| (from, (from + 1) % islands))
                .collect(),
            Self::Chain => (1..islands).map(|to| (to - 1, to)).collect(),
            Self::Full => (0..islands)
                .flat_map(|from| (0..islands).map(move |to| (from, to)))
                .collect(),
            Self::Custom(pairs) => pairs.clone(),
        };
        let between_two = pairs.into_iter().filter(|(from, to)| from != to);
        between_two.map(|(from, to)| Route { from, to }).collect()
    }
}

/// The two islands that a migrant travels between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Route {
    pub(crate) from: usize,
    pub(crate) to: usize,
}

impl Route {
    /// The number of the island that it leaves.
    pub fn from(self) -> usize {
        self.from
    }

    /// The number of the island that it joins.
    pub fn to(self) -> usize {
        self.to
    }
}
