//! Pages of a kind hang together: in one list, in one folder, behind like anchor texts. So once
//! each page has been scored alone, a second model reads the scores of its neighbours too.

mod fit;
mod position;
mod relations;
mod weights;

pub(crate) use fit::{NeighbourTask, ScoredPage};
pub(crate) use position::Position;
pub(crate) use relations::Relations;
use weights::Inputs;
pub(crate) use weights::NeighbourModel;

impl NeighbourModel {
    /// New logits for each page that has neighbours. `probabilities` has a row for each page.
    pub fn revise(&self, pages: &[&Position], probabilities: &[f32]) -> Vec<Option<Vec<f32>>> {
        let labels = self.biases.len();
        let evidence = Relations::new(pages).evidence(probabilities, labels);
        let pages = probabilities.chunks(labels).zip(evidence);
        pages
            .map(|(own, evidence)| Some(self.logits(&Inputs::new(own, evidence)?)))
            .collect()
    }
}
