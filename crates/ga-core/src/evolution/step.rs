//! Ask and tell.

use super::{Evolution, Stage};
use crate::batch::Pending;
use crate::deme::{Deme, Place};
use crate::score::Standing;
use crate::{Batch, Error, Genome, Individual, Score};

impl<G: Genome> Evolution<G> {
    /// The genomes that need a score next, from all islands. Score them anywhere, then
    /// [`tell`](Self::tell). Until you do, asking again gives the same batch.
    ///
    /// A generation is one batch, or two if a selection has [probes](crate::Selection::probes).
    /// A batch may be empty, and is then told no scores.
    ///
    /// ```
    /// use ga_core::{Evolution, Island, Stop, genome::Bounds, mutation::Gaussian};
    ///
    /// let bounds = Bounds::uniform(2, -1.0..=1.0);
    /// let island = Island::new(bounds.clone()).mutation(Gaussian::new(&bounds, 0.5, 0.05));
    /// let mut evolution = Evolution::builder().island(island).minimize().build()?;
    ///
    /// let stop = Stop::target(1e-4);
    /// while stop.check(&evolution.progress()).is_none() {
    ///     let scores: Vec<f64> = evolution.ask()?.iter().map(|x| x[0] * x[0] + x[1] * x[1]).collect();
    ///     evolution.tell(scores)?;
    /// }
    /// # Ok::<(), ga_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Contract`] if a selection of your own chose the wrong number of individuals or one
    /// that does not exist, or if a migrant does not fit its new island.
    pub fn ask(&mut self) -> Result<Batch<'_, G>, Error> {
        if !self.asked {
            self.pending.clear();
            if self.stage == Stage::Founders {
                self.queue_founders();
            }
            if self.stage == Stage::Probes {
                self.queue_probes();
            }
            if self.stage == Stage::Children {
                self.queue_children()?;
            }
            self.asked = true;
        }
        Ok(self.batch())
    }

    /// Takes the scores of the batch from [`ask`](Self::ask), in its order.
    ///
    /// # Errors
    ///
    /// [`Error::Contract`] if nothing was asked, if the number of scores is not the batch's, or if
    /// a replacement of your own chose impossible survivors. The batch is then still open.
    pub fn tell(
        &mut self,
        scores: impl IntoIterator<Item = impl Into<Score>>,
    ) -> Result<(), Error> {
        if !self.asked {
            return Err(Error::Contract("`tell` was called without `ask`".into()));
        }
        let wanted = self.pending.len();
        let mut scores: Vec<Score> = scores
            .into_iter()
            .take(wanted + 1)
            .map(Into::into)
            .collect();
        if scores.len() != wanted {
            let got = if scores.len() < wanted {
                scores.len().to_string()
            } else {
                "more".into()
            };
            return Err(Error::Contract(format!(
                "`tell` needs {wanted} scores, but got {got}"
            )));
        }
        self.accept(&mut scores).map(drop)
    }

    pub(super) fn batch(&self) -> Batch<'_, G> {
        Batch::new(&self.demes, &self.pending)
    }

    fn queue_founders(&mut self) {
        for (island, settings) in self.islands.iter().enumerate() {
            let places = (0..settings.size).map(Place::Member);
            self.pending
                .extend(places.map(|place| Pending { island, place }));
        }
    }

    fn queue_probes(&mut self) {
        for (island, (settings, deme)) in self.islands.iter().zip(&mut self.demes).enumerate() {
            let probes = settings
                .selection
                .probes(&deme.population(self.counts.generation));
            deme.probes.extend(
                probes
                    .into_iter()
                    .map(|genome| Individual::new(genome, Score::UNSCORED)),
            );
            let places = (0..deme.probes.len()).map(Place::Probe);
            self.pending
                .extend(places.map(|place| Pending { island, place }));
        }
        if self.pending.is_empty() {
            self.stage = Stage::Children;
        }
    }

    fn queue_children(&mut self) -> Result<(), Error> {
        let (generation, inherit) = (self.counts.generation, !self.noisy);
        for (island, (settings, deme)) in self.islands.iter().zip(&mut self.demes).enumerate() {
            deme.arrivals.clear();
            deme.breed(settings, generation, &self.workers)?;
            let unscored = deme.sort_out_children(inherit);
            self.pending
                .extend(unscored.map(|place| Pending { island, place }));
        }
        if let Some(migration) = &self.migration {
            migration.depart(
                &self.islands,
                &mut self.demes,
                generation,
                inherit,
                &mut self.pending,
            )?;
        }
        if let Some(cache) = &self.cache {
            self.pending.retain(|&Pending { island, place }| {
                let deme = &mut self.demes[island];
                let known = cache.get(deme.genome(place));
                known
                    .map(|score| deme.set_score(place, score.clone()))
                    .is_none()
            });
        }
        Ok(())
    }

    /// Takes one score for each pending genome, and says whether that completed a generation.
    pub(super) fn accept(&mut self, scores: &mut Vec<Score>) -> Result<bool, Error> {
        let mut lowest = Standing::MAX;
        for (entry, score) in self.pending.iter().zip(scores.drain(..)) {
            lowest = lowest.min(self.demes[entry.island].set_score(entry.place, score));
        }
        self.demes.iter_mut().for_each(Deme::rank);
        let completed = self.stage != Stage::Probes;
        if self.stage == Stage::Children {
            for (settings, deme) in self.islands.iter().zip(&mut self.demes) {
                deme.choose_survivors(settings, self.counts.generation)?;
            }
        }
        if completed {
            self.record(lowest);
            self.advance();
        }
        self.stage = if completed {
            Stage::Probes
        } else {
            Stage::Children
        };
        self.asked = false;
        Ok(completed)
    }

    /// Shows the newly scored to the hall of fame, the archive, the cache and the counters.
    /// `lowest` is the best of their standings.
    fn record(&mut self, lowest: Standing) {
        let best_standing = |evolution: &Self| {
            evolution
                .best()
                .map(|best| best.score.standing(evolution.direction))
        };
        let before = best_standing(self);
        let scored = self.pending.iter().map(|entry| {
            let deme = &self.demes[entry.island];
            (deme.genome(entry.place), deme.score(entry.place))
        });
        if self.hall_of_fame.has_room_for(lowest) {
            scored
                .clone()
                .for_each(|(genome, score)| self.hall_of_fame.offer(genome, score));
        }
        if let Some(archive) = &mut self.archive {
            scored
                .clone()
                .for_each(|(genome, score)| archive.offer(genome, score));
            archive.prune();
        }
        if let Some(cache) = &mut self.cache {
            scored.for_each(|(genome, score)| cache.insert(genome, score));
        }
        let improved = best_standing(self) != before;
        let probes: usize = self.demes.iter().map(|deme| deme.probes.len()).sum();
        let evaluated = (self.pending.len() + probes) as u64;
        let counts = &mut self.counts;
        counts.evaluations += evaluated;
        counts.stalled = if improved { 0 } else { counts.stalled + 1 };
        counts.idle = if evaluated > 0 { 0 } else { counts.idle + 1 };
    }

    fn advance(&mut self) {
        let bred = self.stage == Stage::Children;
        for deme in &mut self.demes {
            if bred {
                deme.replace();
            }
            if let Some(migration) = &self.migration {
                migration.arrive(deme, self.counts.generation);
            }
            deme.probes.clear();
            deme.stream.advance();
        }
        self.counts.generation += u64::from(bred);
    }
}
