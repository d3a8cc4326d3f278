//! Ask and tell.

use super::{Evolution, Stage};
use crate::island_state::Pool;
use crate::score::SortKey;
use crate::slot::{Pending, Slot};
use crate::{Batch, Borrowing, Error, Genome, Individual, Score};

impl<G: Genome> Evolution<G, Borrowing<'_>> {
    /// The genomes that need a score next, from all islands. Score them anywhere, then
    /// [`tell`](Self::tell). Until you do, asking again gives the same batch.
    ///
    /// A generation is one batch, or more if a selection has [probes](crate::Selection::probes)
    /// or the evolution [re-evaluates](crate::EvolutionBuilder::reevaluate).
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
        // Repeats are queued as the batch before them is told.
        if !self.asked && self.stage != Stage::Repeats {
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
        }
        self.asked = true;
        Ok(self.batch())
    }

    /// Takes the scores of the batch from [`ask`](Self::ask), in its order.
    ///
    /// # Errors
    ///
    /// [`Error::Contract`] if nothing was asked, if the number of scores is not the batch's, or if
    /// the replacement cannot use the scores or chose impossible survivors. The batch is then still open.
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
        Batch::new(&self.states, &self.pending)
    }

    fn queue_founders(&mut self) {
        let unscored = |genome: &G| Individual::new(genome.clone(), Score::UNSCORED);
        self.states[0].probes = self.to_rescore.iter().map(unscored).collect();
        for (island, state) in self.states.iter().enumerate() {
            let members = (0..state.population(0).size()).map(Slot::Member);
            let places = members.chain((0..state.probes.len()).map(Slot::Probe));
            self.pending
                .extend(places.map(|place| Pending { island, place }));
        }
    }

    fn queue_probes(&mut self) {
        for (island, (settings, state)) in self.islands.iter().zip(&mut self.states).enumerate() {
            let probes = settings
                .selection
                .probes(&state.population(self.counts.generation));
            state.probes.extend(
                probes
                    .into_iter()
                    .map(|genome| Individual::new(genome, Score::UNSCORED)),
            );
            let places = (0..state.probes.len()).map(Slot::Probe);
            self.pending
                .extend(places.map(|place| Pending { island, place }));
        }
        if self.pending.is_empty() {
            self.stage = Stage::Children;
        }
    }

    fn queue_children(&mut self) -> Result<(), Error> {
        let (generation, inherit) = (self.counts.generation, !self.noisy);
        for (island, (settings, state)) in self.islands.iter().zip(&mut self.states).enumerate() {
            state.arrivals.clear();
            state.breed(settings, generation, &self.workers)?;
            let unscored = state.children_to_score(inherit);
            self.pending
                .extend(unscored.map(|place| Pending { island, place }));
        }
        if let Some(migration) = &self.migration {
            migration.depart(
                &self.islands,
                &mut self.states,
                generation,
                inherit,
                &mut self.pending,
            )?;
        }
        if let Some(cache) = &self.cache {
            self.pending.retain(|&Pending { island, place }| {
                let state = &mut self.states[island];
                let known = cache.get(state.genome(place));
                known
                    .map(|score| state.set_score(place, score.clone()))
                    .is_none()
            });
        }
        Ok(())
    }

    /// Takes one score for each pending genome, and says whether that completed a generation.
    pub(super) fn accept(&mut self, scores: &mut [Score]) -> Result<bool, Error> {
        let mut lowest = SortKey::MAX;
        let mut rest = scores;
        for run in self.pending.chunk_by(|a, b| a.island == b.island) {
            let scores = rest.split_off_mut(..run.len()).unwrap_or_default();
            lowest = lowest.min(self.states[run[0].island].set_scores(run, scores));
        }
        if matches!(self.stage, Stage::Founders | Stage::Children) {
            self.choose_survivors()?;
        }
        self.spent += self.pending.len() as u64;
        self.asked = false;
        if self.stage == Stage::Probes {
            self.stage = Stage::Children;
            return Ok(false);
        }
        if let Some(samples) = self.samples
            && self.queue_repeats(samples)
        {
            self.stage = Stage::Repeats;
            return Ok(false);
        }
        self.complete(lowest);
        Ok(true)
    }

    fn choose_survivors(&mut self) -> Result<(), Error> {
        for (island, state) in self.islands.iter().zip(&mut self.states) {
            let pool = match &self.migration {
                _ if self.stage == Stage::Founders => Pool::Founders,
                Some(migration) if migration.is_judged_on(island) => Pool::WithArrivals,
                _ => Pool::Children,
            };
            state.choose_survivors(island, pool, self.counts.generation)?;
        }
        Ok(())
    }

    /// Makes the generation under way the present one. `lowest` is the last batch's best sort key.
    fn complete(&mut self, lowest: SortKey) {
        let bred = self.best().is_some();
        let mut improved = match self.samples {
            None => self.record(lowest),
            Some(samples) => self.record_repeats(samples),
        };
        for (island, state) in self.islands.iter().zip(&mut self.states) {
            improved |=
                island.replacement.is_archive() && state.chosen().any(|(_, is_old)| !is_old);
            state.replace(island);
            match &self.migration {
                Some(migration) if migration.is_judged_on(island) => state.arrivals.clear(),
                Some(migration) => migration.arrive(state, self.counts.generation),
                None => {}
            }
            state.probes.clear();
            state.stream.advance();
        }
        improved |= self.update_front();

        let (counts, spent) = (&mut self.counts, std::mem::take(&mut self.spent));
        counts.generation += u64::from(bred);
        counts.evaluations += spent;
        counts.stalled = if improved { 0 } else { counts.stalled + 1 };
        counts.idle = if spent > 0 { 0 } else { counts.idle + 1 };
        self.to_rescore.clear();
        self.stage = Stage::Probes;
    }

    /// Shows the newly scored to the hall of fame, the archive and the cache, and says whether the
    /// best improved.
    fn record(&mut self, lowest: SortKey) -> bool {
        let scored = self.pending.iter().map(|entry| {
            let state = &self.states[entry.island];
            (state.genome(entry.place), state.score(entry.place))
        });
        let (hall, mut improved) = (&mut self.hall_of_fame, false);
        if hall.has_room_for(lowest) {
            let before = hall.members.first().map(|best| best.score.clone());
            scored
                .clone()
                .for_each(|(genome, score)| hall.offer(genome, score));
            improved = before.is_none_or(|before| {
                hall.members[0]
                    .score
                    .is_better_than(&before, self.direction)
            });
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
        improved
    }

    /// Brings the Pareto front up to date, and says whether it advanced.
    fn update_front(&mut self) -> bool {
        self.present_front.take();
        // An archive of the whole run would fill with lucky draws.
        if let Some(mut archive) = self.archive.take_if(|_| self.samples.is_some()) {
            archive.members.clear();
            self.members()
                .for_each(|(genome, score)| archive.offer(genome, score));
            archive.prune();
            self.archive = Some(archive);
        }
        if !self.has_several_objectives() {
            return false;
        }
        let mut last_advance = std::mem::take(&mut self.last_advance);
        let front: Vec<&Score> = match &self.archive {
            Some(archive) => archive.members.iter().map(Individual::score).collect(),
            None => self
                .front_of_populations()
                .into_iter()
                .map(|(_, score)| score)
                .collect(),
        };
        let advanced = last_advance.advance_to(&front, self.direction);
        self.last_advance = last_advance;
        advanced
    }
}
