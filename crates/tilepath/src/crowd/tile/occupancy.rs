//! Who holds each cell. It follows from the members alone.

use alloc::{vec, vec::Vec};

use super::{Member, step::StepKind};
use crate::{
    collections::Slab,
    space::{Area, Layout, Vertex},
};

/// Marks a cell that a maneuver will pass through.
const RESERVED: u32 = 1 << 31;

/// A cell that one is leaving and another is entering is held by the one that enters. If that one turns
/// back, it holds the cell until it is out of it.
#[derive(Clone, Debug, Default)]
pub(super) struct Occupancy {
    layout: Option<Layout>,
    /// A member's index plus one, or 0, and perhaps [`RESERVED`].
    cells: Vec<u32>,
}

impl Occupancy {
    pub fn new(layout: &Layout) -> Self {
        Self { layout: Some(layout.clone()), cells: vec![0; layout.len()] }
    }

    /// Empties it, given all who are in it and the cells that are reserved.
    pub fn vacate<'a>(
        &mut self,
        members: &Slab<Member>,
        reserved: impl Iterator<Item = &'a Vertex>,
    ) {
        for (id, member) in members.iter() {
            member.held().into_iter().for_each(|area| self.release(area, id.index));
        }
        reserved.for_each(|&vertex| self.set_reserved(vertex, false));
        debug_assert!(self.cells.iter().all(|&cell| cell == 0), "only members hold cells");
    }

    pub fn fill(&mut self, members: &Slab<Member>) {
        // A new seam may have laid one over others, who keep their cells.
        let hangs_over = |area| self.layout.as_ref().is_some_and(|layout| is_astride(layout, area));
        let (astride, whole): (Vec<_>, Vec<_>) =
            members.iter().partition(|(_, member)| member.held().into_iter().any(hangs_over));
        for (id, member) in astride {
            member.held().into_iter().for_each(|area| self.claim(area, id.index));
        }
        let retreats =
            |member: &Member| member.step.is_some_and(|step| step.kind == StepKind::Retreat);
        let retreating = whole.iter().filter(|(_, member)| retreats(member));
        for (id, member) in whole.iter().chain(retreating) {
            self.claim(member.held()[0], id.index);
        }
        whole.iter().for_each(|(id, member)| self.claim(member.held()[1], id.index));
    }

    /// There is none before the first member.
    pub fn layout(&self) -> Option<&Layout> {
        self.layout.as_ref()
    }

    /// The index of the member that holds a vertex.
    #[inline]
    pub fn at(&self, vertex: Vertex) -> Option<u32> {
        (self.cells[vertex.index()] & !RESERVED).checked_sub(1)
    }

    /// The holder of each held cell of an area, with repeats.
    #[inline]
    pub fn within(&self, area: Area) -> impl Iterator<Item = u32> {
        vertices(self.layout.as_ref(), area).filter_map(|vertex| self.at(vertex))
    }

    #[inline]
    pub fn claim(&mut self, area: Area, index: u32) {
        for vertex in vertices(self.layout.as_ref(), area) {
            let cell = &mut self.cells[vertex.index()];
            *cell = *cell & RESERVED | (index + 1);
        }
    }

    /// Frees those cells of an area that a member holds.
    #[inline]
    pub fn release(&mut self, area: Area, index: u32) {
        for vertex in vertices(self.layout.as_ref(), area) {
            if self.at(vertex) == Some(index) {
                self.cells[vertex.index()] &= RESERVED;
            }
        }
    }

    #[inline]
    pub fn is_reserved(&self, vertex: Vertex) -> bool {
        self.cells[vertex.index()] & RESERVED != 0
    }

    pub fn set_reserved(&mut self, vertex: Vertex, is_reserved: bool) {
        let cell = &mut self.cells[vertex.index()];
        *cell = *cell & !RESERVED | if is_reserved { RESERVED } else { 0 };
    }

    #[inline]
    pub fn prefetch(&self, vertex: Vertex) {
        crate::intrinsics::prefetch(&self.cells[vertex.index()]);
    }
}

/// The vertices of an area, which may hang over a seam. One that starts off the grid is that of a member
/// whom a resize has left there, and does not wrap.
#[inline]
fn vertices(layout: Option<&Layout>, area: Area) -> impl Iterator<Item = Vertex> + use<> {
    let mut within = layout.map(|layout| layout.vertices(area)).unwrap_or_default();
    let astride = layout.filter(|layout| is_astride(layout, area));
    let mut beyond = astride.map(|layout| beyond_seams(layout, area).into_iter());
    core::iter::from_fn(move || within.next().or_else(|| beyond.as_mut()?.next()))
}

#[inline]
fn is_astride(layout: &Layout, area: Area) -> bool {
    layout.seams.exist()
        && layout.area.contains(area.min_cell())
        && !layout.area.contains(area.max_cell())
}

#[cold]
fn beyond_seams(layout: &Layout, area: Area) -> Vec<Vertex> {
    layout.seams.pieces(area).skip(1).flat_map(|piece| layout.vertices(piece)).collect()
}
