//! Which corner lies on a slot.

use alloc::vec::Vec;

use crate::{
    collections::{HashMap, heap_bytes},
    space::Slot,
};

const SPAN: usize = u32::BITS as usize;

/// The corners among [`SPAN`] slots, whose numbers follow on from the first.
#[derive(Clone, Copy, Debug, Default)]
struct Span {
    corners: u32,
    first: u32,
}

/// A scan finds corners in the order of their slots, so counting bits gives their numbers. That takes a
/// quarter of a byte a cell, and stays in the cache.
#[derive(Clone, Debug, Default)]
pub(super) struct Numbers {
    spans: Vec<Span>,
    /// Those that came out of order.
    late: HashMap<Slot, u32>,
}

impl Numbers {
    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Option<u32> {
        let Span { corners, first } = *self.spans.get(slot.index() / SPAN)?;
        let bit = 1 << (slot.index() % SPAN);
        if corners & bit == 0 {
            return self.late.get(&slot).copied();
        }
        Some(first + (corners & (bit - 1)).count_ones())
    }

    /// Numbers a slot that has no number yet.
    pub fn insert(&mut self, slot: Slot, number: u32, slots: usize) {
        self.spans.resize(slots.div_ceil(SPAN), Span::default());
        let (span, bit) = (&mut self.spans[slot.index() / SPAN], 1 << (slot.index() % SPAN));
        if span.corners == 0 {
            span.first = number;
        }
        if span.corners < bit && span.first + span.corners.count_ones() == number {
            span.corners |= bit;
        } else {
            self.late.insert(slot, number);
        }
    }

    pub fn bytes(&self) -> usize {
        heap_bytes(&self.spans) + self.late.allocation_size()
    }
}
