//! All the ways side by side, over a range of one setting.

use std::ops::RangeInclusive;

use super::{Outcome, Simulation, Way};
use crate::error::check_range;
use crate::formulas::Costs;
use crate::sites::Generator;
use crate::{Bytes, Error, Network, Share, Sites};

const MAX_POINTS: usize = 100;

/// One of a crawl's [`Costs`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Measure {
    /// The traffic.
    Traffic,
    /// The transmission time.
    Transmission,
    /// The execution time.
    Execution,
}

impl Measure {
    /// Its value, in bytes or seconds.
    pub fn of(self, costs: Costs) -> f64 {
        match self {
            Self::Traffic => costs.traffic.get() as f64,
            Self::Transmission => costs.transmission.as_secs_f64(),
            Self::Execution => costs.execution.as_secs_f64(),
        }
    }
}

/// Each way of crawling the same sites, simulated and by the formulas.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Comparison([(Outcome, Costs); 3]);

impl Comparison {
    /// What the simulator found.
    pub fn simulated(&self, way: Way) -> &Outcome {
        &self.0[way as usize].0
    }

    /// What the [formulas](Simulation::formula) say.
    pub fn formula(&self, way: Way) -> Costs {
        self.0[way as usize].1
    }

    /// How many times as much the other way costs as the agents do. Above 1, agents pay.
    pub fn gain(&self, measure: Measure, against: Way) -> f64 {
        let [other, agents] =
            [against, Way::Agents].map(|way| measure.of(self.simulated(way).costs));
        if other == agents { 1.0 } else { other / agents }
    }
}

/// Comparisons at rising values of one setting: a count, bytes, or a share from 0 to 1.
///
/// ```
/// use agent_sim::{Measure, Simulation, UniformNetwork, sites::Generated};
///
/// let sites = Generated::builder().count(5).pages(20).build()?;
/// let curve = Simulation::new().sweep_agents(&[1, 4], &sites, &UniformNetwork::new())?;
/// let (fastest_count, _) = curve.cheapest(Measure::Execution).unwrap();
/// assert_eq!(*fastest_count, 4.0);
/// # Ok::<(), agent_sim::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Curve(Vec<(f64, Comparison)>);

impl Curve {
    /// Each value with its comparison.
    pub fn points(&self) -> &[(f64, Comparison)] {
        &self.0
    }

    /// The stretches over which agents cost less than the other way. An end that lies between two
    /// points is where the straight lines between them cross.
    pub fn paying(&self, measure: Measure, against: Way) -> Vec<RangeInclusive<f64>> {
        let saving = |at: &Comparison| {
            measure.of(at.simulated(against).costs) - measure.of(at.simulated(Way::Agents).costs)
        };
        let (mut stretches, mut start, mut before) = (Vec::new(), None, None::<(f64, f64)>);
        for (value, saved) in self.0.iter().map(|(value, at)| (*value, saving(at))) {
            let crossing = || {
                before.map_or(value, |(from, had)| {
                    from + (value - from) * had / (had - saved)
                })
            };
            if saved > 0.0 {
                start.get_or_insert_with(crossing);
            } else if let Some(start) = start.take() {
                stretches.push(start..=crossing());
            }
            before = Some((value, saved));
        }
        stretches.extend(start.zip(before).map(|(start, (end, _))| start..=end));
        stretches
    }

    /// The point at which agents cost least.
    pub fn cheapest(&self, measure: Measure) -> Option<&(f64, Comparison)> {
        let cost = |(_, at): &(f64, Comparison)| measure.of(at.simulated(Way::Agents).costs);
        self.0.iter().min_by(|a, b| cost(a).total_cmp(&cost(b)))
    }

    fn over<T: Copy>(
        values: &[T],
        number: impl Fn(T) -> f64,
        mut compare: impl FnMut(T) -> Result<Comparison, Error>,
    ) -> Result<Self, Error> {
        check_range(
            "the count of values in a sweep",
            values.len(),
            1,
            MAX_POINTS,
        )?;
        let mut values: Vec<(f64, T)> =
            values.iter().map(|&value| (number(value), value)).collect();
        values.sort_by(|a, b| a.0.total_cmp(&b.0));
        values.dedup_by_key(|(number, _)| *number);
        let points = values
            .into_iter()
            .map(|(number, value)| Ok((number, compare(value)?)));
        points.collect::<Result<_, _>>().map(Self)
    }
}

impl Simulation {
    /// Simulates each [`Way`], on a thread of its own.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run).
    pub fn compare(&self, sites: &dyn Sites, network: &dyn Network) -> Result<Comparison, Error> {
        let [direct, gzip, agents] = std::thread::scope(|scope| {
            let runs = [Way::Direct, Way::Gzip, Way::Agents]
                .map(|way| scope.spawn(move || self.both(way, sites, network)));
            runs.map(|run| {
                run.join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        });
        Ok(Comparison([direct?, gzip?, agents?]))
    }

    /// Compares the ways at up to 100 counts of agents.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run), and if there are no values or too many.
    pub fn sweep_agents(
        &self,
        counts: &[usize],
        sites: &dyn Sites,
        network: &dyn Network,
    ) -> Result<Curve, Error> {
        let mut last: Option<Comparison> = None;
        Curve::over(
            counts,
            |count| count as f64,
            |count| {
                let varied = self.clone().fleet(self.fleet.clone().count(count));
                let comparison = match last.take() {
                    Some(Comparison([direct, gzip, _])) => {
                        Comparison([direct, gzip, varied.both(Way::Agents, sites, network)?])
                    }
                    None => varied.compare(sites, network)?,
                };
                Ok(last.insert(comparison).clone())
            },
        )
    }

    /// Compares the ways at up to 100 mean sizes of a page.
    ///
    /// # Errors
    ///
    /// As for [`sweep_agents`](Self::sweep_agents) and [`Generator::build`].
    pub fn sweep_page_size(
        &self,
        sizes: &[Bytes],
        sites: &Generator,
        network: &dyn Network,
    ) -> Result<Curve, Error> {
        Curve::over(
            sizes,
            |size| size.get() as f64,
            |size| self.compare(&sites.clone().page_size(size).build()?, network),
        )
    }

    /// Compares the ways at up to 100 shares of relevant pages.
    ///
    /// # Errors
    ///
    /// As for [`sweep_agents`](Self::sweep_agents) and [`Generator::build`].
    pub fn sweep_relevant(
        &self,
        shares: &[Share],
        sites: &Generator,
        network: &dyn Network,
    ) -> Result<Curve, Error> {
        Curve::over(shares, Share::get, |share| {
            self.compare(&sites.clone().relevant(share).build()?, network)
        })
    }

    fn both(
        &self,
        way: Way,
        sites: &dyn Sites,
        network: &dyn Network,
    ) -> Result<(Outcome, Costs), Error> {
        Ok((
            self.run(way, sites, network)?,
            self.formula(way, sites, network)?,
        ))
    }
}
