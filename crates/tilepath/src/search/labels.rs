use alloc::{vec, vec::Vec};

use crate::{cost::Cost, space::Dir};

/// How a node was reached: by a step in one of eight directions, by a link, or not at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Arrival(u8);

impl Arrival {
    pub const LINK: Self = Self(8);
    pub const START: Self = Self(9);

    #[inline(always)]
    pub fn step(dir: Dir) -> Self {
        Self(dir.index() as u8)
    }

    #[inline(always)]
    pub fn of(label: u64) -> Self {
        Self(label as u8 & 15)
    }

    #[inline(always)]
    pub fn code(self) -> u8 {
        self.0
    }

    #[inline(always)]
    pub fn dir(self) -> Option<Dir> {
        (self.0 < 8).then(|| Dir::new(self.0))
    }
}

/// The best known cost of each node and how it was reached, in one word.
///
/// A word holds how far the cost lies below a ceiling, and each search raises the ceiling above all that
/// the last one could write. So old words lose to new ones, and nothing needs clearing between searches.
#[derive(Clone, Debug, Default)]
pub(crate) struct Labels {
    words: Vec<u64>,
    floor: u64,
    ceiling: u64,
}

impl Labels {
    /// Forgets every node. No cost in the coming search will pass `dearest`.
    #[inline]
    pub fn reset(&mut self, nodes: usize, dearest: Cost) {
        if nodes > self.words.len() || self.ceiling + dearest.0 >= Cost::NEVER.0 {
            // A zeroed allocation takes memory only where it is touched.
            self.words = vec![0; nodes.max(self.words.len())];
            self.ceiling = 0;
        }
        self.floor = self.ceiling;
        self.ceiling += dearest.0 + 1;
    }

    /// Records a cost if it beats the node's best, and returns the new label.
    #[inline(always)]
    pub fn improve(&mut self, node: u32, cost: Cost, arrival: Arrival) -> Option<u64> {
        let (word, label) =
            (&mut self.words[node as usize], self.ceiling.saturating_sub(cost.0) << 4);
        (label > *word).then(|| {
            *word = label | u64::from(arrival.0);
            *word
        })
    }

    /// A label that is recorded nowhere.
    #[inline(always)]
    pub fn make(&self, cost: Cost, arrival: Arrival) -> u64 {
        self.ceiling.saturating_sub(cost.0) << 4 | u64::from(arrival.0)
    }

    #[inline(always)]
    pub fn label(&self, node: u32) -> u64 {
        self.words[node as usize]
    }

    #[inline(always)]
    pub fn cost(&self, label: u64) -> Cost {
        Cost(self.ceiling - (label >> 4))
    }

    pub fn forget(&mut self, node: u32) {
        self.words[node as usize] = 0;
    }

    pub fn bytes(&self) -> usize {
        crate::collections::heap_bytes(&self.words)
    }

    #[inline]
    pub fn is_reached(&self, node: u32) -> bool {
        self.label(node) >> 4 > self.floor
    }
}
