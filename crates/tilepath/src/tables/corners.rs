//! The corner graph: for each jump point, the jumps that leave it in each direction, so that a search
//! reads them and scans nothing (Harabor, Uras, Stuckey and Koenig, IJCAI 2019).
//!
//! It is usable at every moment. A corner whose jumps are not stored, because the graph is half built or
//! an edit fell within its sweeps, is swept by the search as if there were no graph.

use alloc::vec::Vec;

use super::JumpRows;
use crate::{
    budget::Budget,
    collections::{HashMap, heap_bytes},
    cost::Cost,
    movement::{Change, Footing, View},
    space::{Dir, Dirs, Slot, Spot},
};

/// The graph is dropped if it would take more than this for each cell, since jumps are then short anyway.
const BYTES_PER_CELL: usize = 8;
/// Small maps get this much whatever their size.
const FREE_BYTES: usize = 1 << 16;
/// Corners are tested against an edit in groups of this many.
const GROUP: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Corner {
    pub slot: Slot,
    first_edge: u32,
    /// Where the edges of each direction start, counted from the first, and where the last ones end.
    starts: [u8; 9],
    pub footing: Footing,
    pub is_stored: bool,
    /// The steps taken by the sweep in each primary direction.
    reach: [u16; 4],
}

impl Corner {
    #[inline(always)]
    pub fn reach(&self, primary: Dir) -> u32 {
        self.reach[primary.index() / 2].into()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    corner_and_arrival: u32,
    cost: u32,
    pub to: Slot,
}

impl Edge {
    #[inline(always)]
    pub fn corner(self) -> u32 {
        self.corner_and_arrival >> 3
    }

    #[inline(always)]
    pub fn arrival(self) -> Dir {
        Dir::new(self.corner_and_arrival as u8)
    }

    #[inline(always)]
    pub fn cost(self) -> Cost {
        Cost(self.cost.into())
    }
}

/// A box of spots. Rows saturate, so the boxes of very high floors merely overlap more than they need to.
#[derive(Clone, Copy, Debug)]
struct Extent {
    min: [u16; 2],
    max: [u16; 2],
}

impl Extent {
    const NONE: Self = Self { min: [u16::MAX; 2], max: [0; 2] };

    fn with(self, spot: Spot) -> Self {
        let at =
            [spot.column, spot.row].map(|value| (value as i32).clamp(0, u16::MAX.into()) as u16);
        self.union(Self { min: at, max: at })
    }

    fn union(self, other: Self) -> Self {
        Self {
            min: [0, 1].map(|axis| self.min[axis].min(other.min[axis])),
            max: [0, 1].map(|axis| self.max[axis].max(other.max[axis])),
        }
    }

    #[inline]
    fn overlaps(self, other: Self) -> bool {
        (0..2).fold(true, |all, axis| {
            all & (self.min[axis] <= other.max[axis]) & (other.min[axis] <= self.max[axis])
        })
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Corners {
    corners: Vec<Corner>,
    edges: Vec<Edge>,
    ids: HashMap<Slot, u32>,
    /// What the sweeps of each stored corner looked at, and the same for each group.
    extents: Vec<Extent>,
    groups: Vec<Extent>,
    /// Slots below this have been searched for corners.
    scanned: u32,
    /// Corners below this have been swept once.
    swept: u32,
    /// Corners to sweep again.
    stale: Vec<u32>,
    /// Edges that no corner refers to any more.
    garbage: usize,
    /// If the graph was dropped for its size: the edits still to come before it is tried again.
    refused: Option<u32>,
    /// Rises when the corners are numbered afresh.
    pub numbering: u32,
}

impl Corners {
    #[inline]
    pub fn len(&self) -> usize {
        self.corners.len()
    }

    #[inline(always)]
    pub fn id(&self, slot: Slot) -> Option<u32> {
        self.ids.get(&slot).copied()
    }

    #[inline(always)]
    pub fn corner(&self, id: u32) -> &Corner {
        &self.corners[id as usize]
    }

    #[inline(always)]
    pub fn edges(&self, corner: &Corner, dir: Dir) -> &[Edge] {
        let at = |dir: usize| corner.first_edge as usize + usize::from(corner.starts[dir]);
        &self.edges[at(dir.index())..at(dir.index() + 1)]
    }

    pub fn edited(&mut self, view: &View, changes: &[Change]) {
        if let Some(edits) = &mut self.refused {
            *edits = edits.saturating_sub(1);
            return;
        }
        let area = changes
            .iter()
            .fold(Extent::NONE, |area, change| area.with(view.layout.spot(change.slot)));
        for group in (0..self.groups.len()).filter(|&group| self.groups[group].overlaps(area)) {
            for (id, extent) in self.extents.iter_mut().enumerate().skip(group * GROUP).take(GROUP)
            {
                if extent.overlaps(area) {
                    *extent = Extent::NONE;
                    let corner = &mut self.corners[id];
                    corner.is_stored = false;
                    self.garbage += usize::from(core::mem::take(&mut corner.starts)[8]) + 1;
                    self.stale.push(id as u32);
                }
            }
        }
        for change in changes {
            if change.slot.0 < self.scanned {
                self.add_if_corner(view, change.slot);
            }
        }
    }

    #[inline]
    fn add_if_corner(&mut self, view: &View, slot: Slot) {
        let footing = view.at(slot);
        if !footing.is_open() || footing.plain == Dirs::ALL {
            return;
        }
        if view.steps_in(slot).any(|back| JumpRows::may_turn(view, footing, back.opposite())) {
            self.ids.entry(slot).or_insert_with(|| {
                let corner = Corner {
                    slot,
                    first_edge: 0,
                    starts: [0; 9],
                    footing,
                    is_stored: false,
                    reach: [0; 4],
                };
                self.corners.push(corner);
                self.extents.push(Extent::NONE);
                self.groups.resize(self.corners.len().div_ceil(GROUP), Extent::NONE);
                self.corners.len() as u32 - 1
            });
        }
    }

    /// Returns whether it finished. It may grow by `room` bytes.
    pub fn prepare(
        &mut self,
        view: &View,
        jumps: &JumpRows,
        room: usize,
        budget: &mut Budget,
    ) -> bool {
        let slots = view.layout.len();
        let limit = (slots * BYTES_PER_CELL + FREE_BYTES).min(self.bytes().saturating_add(room));
        let littered = self.garbage > self.edges.len() / 2 + 4096;
        if littered && self.used_bytes() > limit / 2 || self.refused == Some(0) {
            self.start_again(None);
        }
        let building = self.swept == 0;
        while self.refused.is_none() && self.has_work(slots) {
            if budget.is_spent() {
                return false;
            }
            if (self.scanned as usize) < slots {
                let end = (self.scanned + 256).min(slots as u32);
                (self.scanned..end).for_each(|slot| self.add_if_corner(view, Slot(slot)));
                self.scanned = end;
                budget.spend(32);
            } else {
                let id = self.stale.pop().unwrap_or_else(|| {
                    self.swept += 1;
                    self.swept - 1
                });
                self.store(view, jumps, id, budget);
            }
            if self.used_bytes() > limit {
                self.start_again((self.garbage == 0).then_some(slots as u32 / 16 + 1));
            }
        }
        if building {
            self.corners.shrink_to_fit();
            self.extents.shrink_to_fit();
            self.edges.shrink_to_fit();
        }
        true
    }

    fn has_work(&self, slots: usize) -> bool {
        (self.scanned as usize) < slots
            || (self.swept as usize) < self.len()
            || !self.stale.is_empty()
    }

    fn start_again(&mut self, refused: Option<u32>) {
        *self = Self { refused, numbering: self.numbering.wrapping_add(1), ..Self::default() };
    }

    /// Sweeps from a corner and stores what it finds, unless that overflows the compact fields.
    fn store(&mut self, view: &View, jumps: &JumpRows, id: u32, budget: &mut Budget) {
        let Self { corners, edges, ids, .. } = self;
        let corner = &mut corners[id as usize];
        let (from, first) = (view.layout.spot(corner.slot), edges.len());
        if edges.capacity() - first < 256 {
            edges.reserve_exact(first / 16 + 256);
        }
        corner.footing = view.at(corner.slot);
        let (mut extent, mut fits) = (Extent::NONE.with(from), true);
        for dir in (0..8).map(Dir::new) {
            if corner.footing.moves.has(dir) {
                let sweep = jumps.sweep(view, from, dir, u32::MAX, |jump| {
                    let to = view.layout.slot_at(jump.to);
                    match (ids.get(&to), u32::try_from(jump.cost.0)) {
                        (Some(id), Ok(cost)) => {
                            edges.push(Edge {
                                corner_and_arrival: id << 3 | jump.arrival.index() as u32,
                                cost,
                                to,
                            });
                        }
                        _ => fits = false,
                    }
                });
                let primary = view.pruning.primary.has(dir);
                for side in view.pruning.natural[dir.index()].filter(|side| !side.is_diagonal()) {
                    extent = extent.with(
                        from.moved(side, if side.delta().v == 0 { sweep.across } else { sweep.up }),
                    );
                }
                if primary {
                    corner.reach[dir.index() / 2] = sweep.steps as u16;
                }
                budget.spend(1 + if primary { u64::from(sweep.steps) / 2 } else { 0 });
            }
            corner.starts[dir.index() + 1] = (edges.len() - first) as u8;
        }
        corner.first_edge = first as u32;
        corner.is_stored = fits && edges.len() - first <= u8::MAX.into();
        if !corner.is_stored {
            edges.truncate(first);
            corner.starts = [0; 9];
        }
        self.extents[id as usize] = extent;
        let group = &mut self.groups[id as usize / GROUP];
        *group = group.union(extent);
    }

    fn used_bytes(&self) -> usize {
        self.len() * (size_of::<Corner>() + size_of::<Extent>())
            + self.edges.len() * size_of::<Edge>()
            + self.ids.allocation_size()
    }

    pub fn bytes(&self) -> usize {
        heap_bytes(&self.corners)
            + heap_bytes(&self.edges)
            + heap_bytes(&self.extents)
            + heap_bytes(&self.groups)
            + self.ids.allocation_size()
    }
}
