//! The policy that trusts a link as far as the page it stands on.

use std::io;

use super::{Candidate, LinkPolicy, Observation, Rescore};
use crate::saved;

/// Fetches first the links of the pages with the highest scores.
///
/// It suits a topic whose pages link to each other. Where they hang off hubs that are not relevant
/// themselves, it does worse than [`BreadthFirst`](super::BreadthFirst).
#[derive(Debug, Clone, Default)]
pub struct BestFirst {
    /// For each URL, the highest score of a page that links to it.
    scores: Vec<f32>,
}

impl BestFirst {
    /// A policy that has seen no page yet.
    pub fn new() -> Self {
        Self::default()
    }
}

impl LinkPolicy for BestFirst {
    fn observe(&mut self, page: &Observation<'_>, _: &mut Rescore) {
        let score = page.verdict.map_or(0.0, |verdict| verdict.score);
        for (id, _) in page.links {
            if self.scores.len() <= id.index() {
                self.scores.resize(id.index() + 1, 0.0);
            }
            self.scores[id.index()] = self.scores[id.index()].max(score);
        }
    }

    fn priority(&self, link: Candidate) -> f32 {
        self.scores.get(link.id.index()).copied().unwrap_or(0.0)
    }

    fn saved_format(&self) -> Option<String> {
        Some("best-first 1".to_owned())
    }

    fn save(&self, out: &mut dyn io::Write) -> io::Result<()> {
        saved::write_list(out, &self.scores)
    }

    fn load(&mut self, input: &mut dyn io::Read) -> io::Result<()> {
        self.scores = saved::read_list(input, |score: f32| score)?;
        Ok(())
    }
}
