//! Where the search starts, and how it makes one genome from another.

use ga_core::Random;
use ga_core::rand::{IndexedRandom, RngExt};

use super::genome::{Gene, Genome, Kind, Space, is_name};
use crate::selector::syntax::Test;

impl Genome {
    fn insert(&mut self, gene: usize) {
        if let Err(place) = self.genes.binary_search(&gene) {
            self.genes.insert(place, gene);
        }
    }
}

impl Space {
    /// The plain paths to each marked element: by tags, with names, and with positions near the end.
    pub(super) fn paths(&self) -> Vec<Genome> {
        let mut paths = Vec::new();
        for (anchor, each) in self.anchors.iter().enumerate() {
            for (names, positions) in [
                (false, 0),
                (true, 0),
                (false, 1),
                (true, 2),
                (false, 3),
                (false, usize::MAX),
            ] {
                let is_taken = |gene: &Gene| match gene.kind {
                    Kind::Tag | Kind::Child => true,
                    Kind::Test(test) => match &self.tests[test] {
                        Test::Position(place) => {
                            gene.level < positions
                                && place.period == 0
                                && place.of_type
                                && !place.from_end
                        }
                        other => names && gene.cost < 0.8 && is_name(other),
                    },
                    Kind::After(..) => false,
                };
                let genes = (0..each.genes.len()).filter(|&index| is_taken(&each.genes[index]));
                paths.push(Genome {
                    anchor,
                    genes: genes.collect(),
                });
            }
        }
        paths
    }

    pub(super) fn random(&self, rng: &mut Random) -> Genome {
        let mut genome = Genome {
            anchor: rng.random_range(0..self.anchors.len()),
            genes: Vec::new(),
        };
        for _ in 0..rng.random_range(1..=4) {
            self.add(&mut genome, rng);
        }
        genome
    }

    /// Adds a gene, more likely a cheap one near the marked element.
    fn add(&self, genome: &mut Genome, rng: &mut Random) {
        let genes = &self.anchors[genome.anchor].genes;
        let weight = |gene: &Gene| (gene.cost + 0.3) * (gene.level + 1) as f64;
        let drawn = (0..3).map(|_| rng.random_range(0..genes.len()));
        let best = drawn.min_by(|&a, &b| weight(&genes[a]).total_cmp(&weight(&genes[b])));
        best.into_iter().for_each(|gene| genome.insert(gene));
    }

    pub(super) fn mutate(&self, genome: &mut Genome, rng: &mut Random) {
        let genes = &self.anchors[genome.anchor].genes;
        let chosen = genome.genes.choose(rng).copied();
        match (rng.random_range(0..10), chosen) {
            (0..=2, Some(_)) => {
                // A long path has much to lose.
                let share = if genome.genes.len() > 6 { 0.5 } else { 0.0 };
                genome
                    .genes
                    .retain(|&gene| Some(gene) != chosen && !rng.random_bool(share));
            }
            (3..=5, Some(old)) => {
                genome.genes.retain(|&gene| gene != old);
                self.add(genome, rng);
            }
            (6, Some(old)) => {
                let level = genes[old].level;
                let start = genes.partition_point(|gene| gene.level > level);
                let end = genes.partition_point(|gene| gene.level >= level);
                genome.insert(rng.random_range(start..end));
            }
            (7, _) => *genome = self.moved(genome, rng.random_range(0..self.anchors.len())),
            _ => self.add(genome, rng),
        }
    }

    /// Exchanges the outer steps of two selectors.
    pub(super) fn cross(&self, a: &mut Genome, b: &mut Genome, rng: &mut Random) {
        let level = rng.random_range(1..5);
        let gifts = [self.moved(b, a.anchor), self.moved(a, b.anchor)];
        for (child, gift) in [a, b].into_iter().zip(gifts) {
            let is_outer = |gene: &usize| self.anchors[gift.anchor].genes[*gene].level >= level;
            child.genes.retain(|gene| !is_outer(gene));
            child
                .genes
                .splice(..0, gift.genes.iter().copied().filter(is_outer));
        }
    }

    /// The genes that also hold for another marked element.
    fn moved(&self, genome: &Genome, anchor: usize) -> Genome {
        if genome.anchor == anchor {
            return genome.clone();
        }
        let mut moved = Genome {
            anchor,
            genes: Vec::new(),
        };
        for own in genome
            .genes
            .iter()
            .map(|&gene| &self.anchors[genome.anchor].genes[gene])
        {
            let theirs = self.anchors[anchor].genes.iter().enumerate();
            let twin = theirs
                .filter(|(_, gene)| gene.kind == own.kind)
                .min_by_key(|(_, gene)| gene.level.abs_diff(own.level));
            twin.into_iter().for_each(|(gene, _)| moved.insert(gene));
        }
        moved
    }

    /// Every genome with one gene more, less or other.
    pub(super) fn neighbours(&self, genome: &Genome) -> impl Iterator<Item = Genome> {
        let fewer = (0..genome.genes.len()).map(|index| {
            let mut fewer = genome.clone();
            fewer.genes.remove(index);
            fewer
        });
        let count = self.anchors[genome.anchor].genes.len();
        let more = (fewer.clone().chain([genome.clone()])).flat_map(move |base| {
            (0..count).map(move |gene| {
                let mut more = base.clone();
                more.insert(gene);
                more
            })
        });
        fewer.chain(more)
    }
}
