//! One rule out of two.

use std::sync::Arc;

use super::Editor;
use crate::search::item::{Item, Sequence};
use crate::search::part::Part;
use crate::search::rule::Rule;

impl Editor<'_> {
    /// The first rule with a part, or a stretch of a part, from the second.
    pub(in crate::search) fn cross(&mut self, first: &Rule, second: &Rule) -> Option<Arc<Rule>> {
        let mut parts = first.parts.clone();
        let part = self.part() as usize;
        let (items, donor) = (&mut parts[part], &second.parts[part]);
        let (cut, donor_cut) = (self.below(items.len() + 1), self.below(donor.len() + 1));
        match self.below(6) {
            0 => drop(items.splice(cut.., donor[donor_cut..].iter().cloned())),
            1 => drop(items.splice(..cut, donor[..donor_cut].iter().cloned())),
            _ => items.clone_from(donor),
        }
        self.finish(parts)
    }

    /// A rule that matches about what the two do.
    pub(in crate::search) fn unite(&mut self, first: &Rule, second: &Rule) -> Option<Arc<Rule>> {
        let parts = Part::ALL.map(|part| -> Sequence {
            let (ours, theirs) = (&first.parts[part as usize], &second.parts[part as usize]);
            let keep_one = if part == Part::Before { 0.2 } else { 0.5 };
            if ours == theirs || self.chance(keep_one) {
                ours.clone()
            } else if part != Part::Value && (ours.is_empty() || theirs.is_empty()) {
                Vec::new()
            } else {
                vec![Item::either(ours.clone(), theirs.clone())]
            }
        });
        self.finish(parts)
    }
}
