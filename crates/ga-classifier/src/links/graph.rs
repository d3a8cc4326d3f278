//! The links among the training pages, and which pages are hubs.

use foldhash::HashMap;

use super::sample::LinkSample;
use crate::address::Address;

/// How much of a hub's worth passes to a page that links to it.
const ONWARD: f32 = 0.5;
/// A page that is the only way to so many pages of a label is 63% of a hub.
const HUB_SIZE: f32 = 2.0;

pub(super) struct Graph {
    numbers: HashMap<Address, usize>,
    targets: Vec<Vec<usize>>,
    citations: Vec<u32>,
}

impl Graph {
    pub fn new(pages: &[(&LinkSample, usize)]) -> Self {
        let numbers: HashMap<_, _> = pages
            .iter()
            .enumerate()
            .map(|(number, (page, _))| (page.address, number))
            .collect();
        let known = |page: &LinkSample| {
            page.targets
                .iter()
                .filter_map(|target| numbers.get(target).copied())
                .collect()
        };
        let targets: Vec<Vec<usize>> = pages.iter().map(|(page, _)| known(page)).collect();
        let mut citations = vec![0; pages.len()];
        targets
            .iter()
            .flatten()
            .for_each(|&target| citations[target] += 1);
        Self {
            numbers,
            targets,
            citations,
        }
    }

    pub fn number(&self, address: Address) -> Option<usize> {
        self.numbers.get(&address).copied()
    }

    /// How many training pages link to this one.
    pub fn citations(&self, page: usize) -> u32 {
        self.citations[page]
    }

    /// For each page, from 0 to 1, how far it is a hub of the wanted pages, or leads to one.
    ///
    /// The pages that link to a page share the credit for it, so a menu on every page makes no hubs.
    pub fn hubs(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<f32> {
        let share = |target: usize| (self.citations[target] as f32).recip();
        let direct = |targets: &Vec<usize>| {
            let credit: f32 = targets
                .iter()
                .filter(|&&target| is_wanted(target))
                .map(|&target| share(target))
                .sum();
            1.0 - (-credit / HUB_SIZE).exp()
        };
        let direct: Vec<f32> = self.targets.iter().map(direct).collect();
        let with_onward = |(targets, &own): (&Vec<usize>, &f32)| {
            let onward = targets
                .iter()
                .map(|&target| ONWARD * direct[target] * share(target).sqrt());
            onward.fold(own, f32::max)
        };
        self.targets.iter().zip(&direct).map(with_onward).collect()
    }
}
