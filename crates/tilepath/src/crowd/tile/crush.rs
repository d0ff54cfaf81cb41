//! Tells a crush, which clears as its agents move on, from a blockage that will last.

use super::{TileCrowd, mover::Mover, task::Rank};
use crate::{collections::Handle, cost::Cost, space::Vertex};

/// It is a crush where others on their way hold a third of the cells that are fewest steps from a member.
/// A square round the member would miss a crush in a passage, since walls fill most of it.
const NEAREST_CELLS: usize = 49;
const CRUSH_CELLS: usize = NEAREST_CELLS / 3;

impl TileCrowd {
    /// Whether a member with an order is among many who are going somewhere.
    pub(super) fn is_in_a_crush(&mut self, mover: &Mover, id: Handle, here: Vertex) -> bool {
        if !self.members[id].has_order() {
            return false;
        }
        let mut held = 0;
        self.scout.start([here]);
        while let Some(visit) = self.scout.next_within(NEAREST_CELLS) {
            let other = self.holder(visit.vertex).filter(|&other| other != id);
            held += usize::from(other.is_some_and(|it| self.members[it].rank() != Rank::IDLE));
            for step in mover.moves_out(visit.vertex) {
                self.scout.add(&visit, step.other, Cost::STRAIGHT);
            }
        }
        held >= CRUSH_CELLS
    }
}
