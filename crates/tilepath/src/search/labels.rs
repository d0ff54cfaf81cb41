use alloc::{vec, vec::Vec};

use crate::{
    collections::{heap_bytes, memory},
    cost::Cost,
    space::Dir,
};

/// The low bits of a label, which hold its arrival.
const ARRIVAL_BITS: u32 = 4;
const LABELS_PER_PAGE: usize = memory::PAGE_BYTES / size_of::<u64>();
/// Touching all of this many labels takes no longer than a slice does, so they are not worth counting.
const FEW_LABELS: usize = 5 << 16;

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
        Self(label as u8 & ((1 << ARRIVAL_BITS) - 1))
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
    /// Whether each page of a large array has yet to be written, which is when the system hands it over.
    is_untouched: Vec<bool>,
    /// The work of getting memory, which no budget has paid for yet.
    debt: u64,
}

impl Labels {
    /// Forgets every node. No cost in the coming search will pass `dearest`.
    #[inline]
    pub fn reset(&mut self, nodes: usize, dearest: Cost) {
        if nodes > self.words.len() || self.ceiling + dearest.0 >= Cost::NEVER.0 {
            self.allocate(nodes.max(self.words.len()));
        }
        self.floor = self.ceiling;
        self.ceiling += dearest.0 + 1;
    }

    #[cold]
    fn allocate(&mut self, nodes: usize) {
        let touched = self.is_untouched.iter().filter(|&&is_untouched| !is_untouched).count();
        self.debt += memory::to_free(touched * memory::PAGE_BYTES);
        // A zeroed allocation takes memory only where it is touched.
        self.words = vec![0; nodes];
        self.is_untouched =
            vec![true; if nodes > FEW_LABELS { nodes.div_ceil(LABELS_PER_PAGE) } else { 0 }];
        self.ceiling = 0;
    }

    /// Whether writing labels may run up a debt.
    #[inline]
    pub fn is_cold(&self) -> bool {
        !self.is_untouched.is_empty()
    }

    /// The work that getting memory has taken since the last call.
    #[inline]
    pub fn take_debt(&mut self) -> u64 {
        core::mem::take(&mut self.debt)
    }

    /// Records a cost if it beats the node's best, and returns the new label.
    #[inline(always)]
    pub fn improve(&mut self, node: u32, cost: Cost, arrival: Arrival) -> Option<u64> {
        if !self.is_improved_by(node, cost) {
            return None;
        }
        let label = self.make(cost, arrival);
        self.words[node as usize] = label;
        if let Some(is_untouched @ true) =
            self.is_untouched.get_mut(node as usize / LABELS_PER_PAGE)
        {
            core::hint::cold_path();
            *is_untouched = false;
            self.debt += memory::to_touch(memory::PAGE_BYTES);
        }
        Some(label)
    }

    /// Whether a cost beats the node's best.
    #[inline(always)]
    pub fn is_improved_by(&self, node: u32, cost: Cost) -> bool {
        self.ceiling.saturating_sub(cost.0) << ARRIVAL_BITS > self.words[node as usize]
    }

    /// A label that is recorded nowhere.
    #[inline(always)]
    pub fn make(&self, cost: Cost, arrival: Arrival) -> u64 {
        self.ceiling.saturating_sub(cost.0) << ARRIVAL_BITS | u64::from(arrival.0)
    }

    #[inline(always)]
    pub fn label(&self, node: u32) -> u64 {
        self.words[node as usize]
    }

    #[inline(always)]
    pub fn cost(&self, label: u64) -> Cost {
        Cost(self.ceiling - (label >> ARRIVAL_BITS))
    }

    pub fn forget(&mut self, node: u32) {
        self.words[node as usize] = 0;
    }

    pub fn bytes(&self) -> usize {
        heap_bytes(&self.words) + heap_bytes(&self.is_untouched)
    }

    #[inline]
    pub fn is_reached(&self, node: u32) -> bool {
        self.label(node) >> ARRIVAL_BITS > self.floor
    }

    /// The best known cost of a node, if it has been reached.
    #[inline]
    pub fn cost_of(&self, node: u32) -> Option<Cost> {
        self.is_reached(node).then(|| self.cost(self.label(node)))
    }
}
