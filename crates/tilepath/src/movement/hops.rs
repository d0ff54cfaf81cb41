use alloc::vec::Vec;

use crate::{
    collections::heap_bytes,
    cost::Cost,
    map::{Link, LinkId},
    space::{Layout, Slot},
};

/// One direction of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hop {
    pub from: Slot,
    pub to: Slot,
    pub cost: Cost,
    pub id: LinkId,
}

/// The links that one profile may take, found by either end. Their ends may be closed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hops {
    by_start: Vec<Hop>,
    by_end: Vec<Hop>,
}

impl Hops {
    /// A link with an end outside the layout leads nowhere until the grid grows to hold it.
    pub fn add(&mut self, layout: &Layout, id: LinkId, link: &Link) {
        for [from, to] in link.ways() {
            let (Some(from), Some(to)) = (layout.slot(from), layout.slot(to)) else { return };
            let hop = Hop { from, to, cost: Cost::whole(link.cost), id };
            let at = self.by_start.partition_point(|other| (other.from, other.id) < (from, id));
            self.by_start.insert(at, hop);
            let at = self.by_end.partition_point(|other| (other.to, other.id) < (to, id));
            self.by_end.insert(at, hop);
        }
    }

    pub fn remove(&mut self, id: LinkId) {
        self.by_start.retain(|hop| hop.id != id);
        self.by_end.retain(|hop| hop.id != id);
    }

    #[inline]
    pub fn all(&self) -> &[Hop] {
        &self.by_start
    }

    #[inline]
    pub fn from(&self, slot: Slot) -> &[Hop] {
        let rest = &self.by_start[self.by_start.partition_point(|hop| hop.from < slot)..];
        &rest[..rest.iter().take_while(|hop| hop.from == slot).count()]
    }

    #[inline]
    pub fn to(&self, slot: Slot) -> &[Hop] {
        let rest = &self.by_end[self.by_end.partition_point(|hop| hop.to < slot)..];
        &rest[..rest.iter().take_while(|hop| hop.to == slot).count()]
    }

    #[inline]
    pub fn touch(&self, slot: Slot) -> bool {
        !(self.by_start.is_empty() || self.from(slot).is_empty() && self.to(slot).is_empty())
    }

    pub fn bytes(&self) -> usize {
        heap_bytes(&self.by_start) + heap_bytes(&self.by_end)
    }
}
