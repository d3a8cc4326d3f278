//! The policy that knows nothing.

use super::{Candidate, LinkPolicy};

/// Fetches links level by level, in the order in which they were found.
#[derive(Debug, Clone, Copy, Default)]
pub struct BreadthFirst;

impl LinkPolicy for BreadthFirst {
    fn priority(&self, link: Candidate) -> f32 {
        -(link.depth as f32)
    }

    fn saved_format(&self) -> Option<String> {
        Some("breadth-first".to_owned())
    }
}
