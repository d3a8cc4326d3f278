//! Classifying a site's pages together.

use std::borrow::{Borrow, Cow};

use page_features::Page;

use super::Model;
use crate::Prediction;
use crate::neighbours::{NeighbourModel, Position};

/// A page's own scores and its links, from [`Model::linked_page`]. It is far smaller than the page.
#[derive(Clone, Debug)]
pub struct LinkedPage<'m> {
    prediction: Prediction<'m>,
    position: Position,
}

impl<'m> LinkedPage<'m> {
    /// What the model says of the page alone.
    pub fn prediction(&self) -> &Prediction<'m> {
        &self.prediction
    }
}

impl Model {
    /// Classifies pages together, in their order, which is more often right than one by one.
    ///
    /// Each page's probabilities are revised by those of its neighbours: the pages in the same
    /// lists, in the same folder or behind the same anchor words, those above and below it, and
    /// those that link to it or from it. So give all of a site that you have, its index pages too.
    /// Several sites may be mixed. A page with no neighbours gets what [`classify`](Self::classify) gives.
    ///
    /// ```
    /// use ga_classifier::{Trainer, TrainingSet, page_features::Page};
    ///
    /// let page = |name: &str, html: &str| {
    ///     Page::from_html(format!("https://example.org/{name}").parse().unwrap(), html).unwrap()
    /// };
    /// let mut set = TrainingSet::default();
    /// for name in ["a", "b", "c", "d"] {
    ///     set.add(&page(name, "Professor. My publications."), "person");
    ///     set.add(&page(name, "Homework and exams."), "course");
    /// }
    /// let model = Trainer::new().train(&set)?;
    ///
    /// // A list of eight people, of whom the first has written nothing yet.
    /// let mut site = vec![page("0", "")];
    /// site.extend((1..8).map(|number| page(&number.to_string(), "Professor. My publications.")));
    /// site.push(page("list", &(0..8).map(|number| format!("<li><a href={number}>Who</a>")).collect::<String>()));
    /// assert!(model.classify(&site[0]).probability("person") < Some(0.7));
    /// assert!(model.classify_with_links(&site)[0].probability("person") > Some(0.8));
    /// # Ok::<(), ga_classifier::Error>(())
    /// ```
    pub fn classify_with_links(
        &self,
        pages: impl IntoIterator<Item = impl Borrow<Page>>,
    ) -> Vec<Prediction<'_>> {
        let pages: Vec<_> = pages
            .into_iter()
            .map(|page| self.linked_page(page.borrow()))
            .collect();
        self.classify_linked(&pages)
    }

    /// Reads what [`classify_linked`](Self::classify_linked) needs off a page, which can then be
    /// dropped. This is the costly step, and can run on any thread.
    pub fn linked_page(&self, page: &Page) -> LinkedPage<'_> {
        LinkedPage {
            prediction: self.classify(page),
            position: Position::of(page),
        }
    }

    /// As [`classify_with_links`](Self::classify_with_links), for pages that this model has read.
    pub fn classify_linked<'m>(&'m self, pages: &[LinkedPage<'m>]) -> Vec<Prediction<'m>> {
        let labels = self.labels.len();
        let mut probabilities = Vec::with_capacity(pages.len() * labels);
        for (number, page) in pages.iter().enumerate() {
            probabilities.extend(
                page.prediction
                    .probabilities()
                    .iter()
                    .map(|&probability| probability as f32),
            );
            // Another model's page may have another number of labels.
            probabilities.resize((number + 1) * labels, 0.0);
        }
        let positions: Vec<&Position> = pages.iter().map(|page| &page.position).collect();
        let usual = || Cow::Owned(NeighbourModel::usual(labels));
        let revised = self
            .neighbours
            .as_ref()
            .map_or_else(usual, Cow::Borrowed)
            .revise(&positions, &probabilities);
        let predict = |(page, logits): (&LinkedPage<'m>, Option<Vec<f32>>)| match logits {
            Some(logits) => {
                Prediction::from_logits(&self.labels, logits.into_iter().map(f64::from).collect())
            }
            None => page.prediction.clone(),
        };
        pages.iter().zip(revised).map(predict).collect()
    }

    /// Whether enough of its training pages had neighbours to learn from. If not,
    /// [`classify_with_links`](Self::classify_with_links) knows only that a list's pages are often alike.
    pub fn has_learnt_from_links(&self) -> bool {
        self.neighbours.is_some()
    }
}
