//! What is derived from a view to make searches faster. No result's cost depends on any of it.
//!
//! Each table is a [`Tier`]. To add one, give it a field, a line in [`Tables::pass`], and a rule in
//! [`Tables::choose_tiers`] for when it earns its memory.

mod corners;
mod hierarchy;
mod jumps;
mod landmarks;
mod ration;
mod regions;
mod skips;
mod tier;

use alloc::{boxed::Box, vec::Vec};
use core::task::{Poll, ready};

pub(crate) use self::{
    corners::{Corner, Corners},
    hierarchy::{
        Cluster, FLOOR, Flow, GateId, GatePotentials, Hierarchy, Hop, LANES, MOST_GATES, PEAK,
        Partition, Pos, Role, Tree,
    },
    jumps::{Jump, JumpRows},
    landmarks::{Bounds, Landmarks, Potentials},
    regions::{RegionMap, Regions, Split, SplitCheck},
    skips::SkipPlanes,
};
use self::{
    ration::{Need, Rationed},
    skips::Skips,
    tier::{Cause, Damage, Pass, Tier},
};
use crate::{
    budget::{Budget, to_the_end},
    collections::memory,
    intrinsics::prefetch,
    map::{Edit, Profile, Source},
    movement::{Adjacency, Change, Rule, View, ViewDraft},
    space::Cell,
};

/// The corner graph or the hierarchy is left out where it would take a profile's tables past this many
/// bytes a cell. For the hierarchy that is where most of the map is open ground, on which it gains least.
const BYTES_PER_CELL: usize = 128;
/// A map with fewer open cells would be a cluster or two.
const FEWEST_CELLS_FOR_CLUSTERS: u32 = 2048;
/// The hierarchy beats the corner graph where there are fewer open cells than this for each jump point. It is
/// half as many on hexagons, whose straight walls are ragged. It is twice as many among more than a few
/// short cuts, which leave the estimate so weak that a search meets most of the corners.
const CLUTTERED_SPACING: u32 = 18;
const FEW_SHORT_CUTS: usize = 8;
/// The graph of a small map may always take this much.
const SMALL_GRAPH_BYTES: usize = 1 << 16;
/// Jumping pays while no more than one open cell in this many is rough.
const PLAIN_PER_ROUGH: u32 = 24;

/// One profile's view, and the tables kept on it.
#[derive(Clone, Debug)]
pub(crate) struct Tables {
    pub view: View,
    pub regions: Regions,
    jumps: Option<JumpRows>,
    corners: Option<Box<Corners>>,
    hierarchy: Option<Box<Rationed<Hierarchy>>>,
    landmarks: Option<Box<Rationed<Landmarks>>>,
    skips: Option<Box<Skips>>,
    changes: Vec<Change>,
}

impl Tables {
    /// Derives a view and its basic tables, all at once.
    pub fn new(source: &Source, profile: Profile) -> Self {
        let mut draft = ViewDraft::new(source, profile);
        to_the_end(|budget| draft.advance(source, &source.links, None, budget));
        let mut tables = Self::over(draft.finish());
        to_the_end(|budget| tables.build_basics(budget));
        tables
    }

    /// Tables that have yet to be built.
    pub fn over(view: View) -> Self {
        Self {
            regions: Regions::new(&view),
            jumps: JumpRows::new(&view),
            view,
            corners: None,
            hierarchy: None,
            landmarks: None,
            skips: None,
            changes: Vec::new(),
        }
    }

    /// The bytes that [`Self::new`] takes on a map with no links and no edges.
    pub fn bytes_for(source: &Source, profile: &Profile) -> usize {
        let rule = Rule::new(source, profile.clone());
        let layout = &source.layout;
        View::bytes_for(layout) + Regions::bytes_for(layout) + JumpRows::bytes_for(layout, &rule)
    }

    /// Does one thing to every tier. Those that give the most for the least work come first, and each comes
    /// after those that it is spoiled by way of. `limit` is the bytes that the corner graph or the hierarchy may take.
    fn pass(&mut self, mut pass: Pass, limit: usize) -> Poll<()> {
        let Self { view, regions, jumps, corners, hierarchy, landmarks, skips, .. } = self;
        ready!(pass.over(jumps.as_mut(), view, ()));
        let basis = hierarchy::Basis { regions: regions.map(), limit };
        // The hierarchy is quicker than the landmarks to mend, and slower to build.
        let is_mending = matches!(pass, Pass::Mend(_));
        ready!(pass.over(hierarchy.as_deref_mut().filter(|_| is_mending), view, basis));
        ready!(pass.over(landmarks.as_deref_mut(), view, regions.map()));
        ready!(pass.over(hierarchy.as_deref_mut().filter(|_| !is_mending), view, basis));
        if let Some(rows) = jumps {
            let landmarks = landmarks.as_deref().map(|landmarks| &**landmarks);
            ready!(pass.over(
                corners.as_deref_mut(),
                view,
                corners::Basis { rows, landmarks, limit }
            ));
            ready!(pass.over(skips.as_deref_mut(), view, rows));
        }
        pass.over(Some(regions), view, ())
    }

    /// Catches up with an edit.
    pub fn edited(&mut self, source: &Source, edit: Edit) {
        let mut changes = core::mem::take(&mut self.changes);
        match edit {
            Edit::Cells(area) => {
                let is_repriced = self.view.refresh(source, area, &mut changes);
                self.spoil(Damage { cause: Cause::Cells(area), changes: &changes, is_repriced });
            }
            Edit::Link { id, old, new } => {
                if let Some(link) = self.view.relink(source, id, old, new) {
                    // To the tiers, each end is a cell that has just opened, with moves that they do not know.
                    let ends: Vec<_> = link.ends.into_iter().flatten().collect();
                    changes.clear();
                    changes.extend(
                        ends.iter().map(|&vertex| Change { vertex, old: Adjacency::CLOSED }),
                    );
                    let cause = if link.is_gained { Cause::LinkGained } else { Cause::LinkLost };
                    self.spoil(Damage {
                        cause: cause(&ends),
                        changes: &changes,
                        is_repriced: false,
                    });
                }
            }
        }
        self.changes = changes;
    }

    fn spoil(&mut self, damage: Damage) {
        if !damage.changes.is_empty() {
            _ = self.pass(Pass::Spoil(damage), usize::MAX);
        }
    }

    /// Builds what even an unprepared grid has: the jump rows, and room for regions.
    pub fn build_basics(&mut self, budget: &mut Budget) -> Poll<()> {
        ready!(Pass::Mend(budget).over(self.jumps.as_mut(), &self.view, ()));
        self.regions.allocate_some(&self.view, budget)
    }

    /// Brings those up to date and builds no others, for a profile that borrows the rest.
    pub fn prepare_basics(&mut self, budget: &mut Budget) -> Poll<()> {
        ready!(self.pass(Pass::Mend(budget), 0));
        self.pass(Pass::Improve(budget), 0)
    }

    /// Builds and mends tables, taking no more than `room` new bytes.
    pub fn prepare(&mut self, room: usize, budget: &mut Budget) -> Poll<()> {
        ready!(self.build_basics(budget));
        let limit = ready!(self.choose_tiers(room, budget));
        let is_served =
            self.has_hierarchy() && self.hierarchy.iter().all(|tier| !tier.is_resting());
        let need = if is_served { Need::Spare } else { Need::Main };
        if let Some(landmarks) = &mut self.landmarks {
            landmarks.review(&self.view, need, budget.left());
        }
        if let Some(hierarchy) = &mut self.hierarchy {
            hierarchy.review(&self.view, Need::Main, budget.left());
        }
        let had_hierarchy = self.has_hierarchy();
        ready!(self.pass(Pass::Mend(budget), limit));
        ready!(self.pass(Pass::Improve(budget), limit));
        if had_hierarchy && !self.has_hierarchy() {
            // It did not fit, so the corner graph may take its place.
            return self.prepare(room, budget);
        }
        Poll::Ready(())
    }

    /// Adds the tiers that earn their memory on this map, and drops those that no longer do. Gives the bytes
    /// that the corner graph or the hierarchy may take. No map has both.
    fn choose_tiers(&mut self, mut room: usize, budget: &mut Budget) -> Poll<usize> {
        let view = &self.view;
        let needed = Landmarks::bytes_for(view);
        if self.landmarks.is_none() && Landmarks::suit(view) && needed <= room {
            let landmarks = Rationed::new(Landmarks::new(view), Landmarks::STEPS_PER_CELL);
            self.landmarks = Some(Box::new(landmarks));
            room -= needed;
        }
        if !self.hierarchy_pays() {
            ready!(self.drop_hierarchy(budget));
        } else if self.hierarchy.is_none() && Hierarchy::least_bytes(&self.view) <= room {
            let hierarchy = Rationed::new(Hierarchy::new(&self.view), Hierarchy::STEPS_PER_CELL);
            self.hierarchy = Some(Box::new(hierarchy));
        }
        let view = &self.view;
        let skip_bytes = Skips::bytes_for(view);
        match self.jumps.as_ref().filter(|_| jumping_pays(view) && !self.has_hierarchy()) {
            None => {
                self.corners = None;
                self.skips = None;
            }
            Some(jumps) => {
                // The gap between sparse and dense keeps a door from having them made again and again.
                if jumps.is_dense(view) {
                    self.skips = None;
                } else if self.skips.is_none() && jumps.is_sparse(view) && skip_bytes <= room {
                    self.skips = Some(Box::new(Skips::new(view)));
                    room -= skip_bytes;
                }
                self.corners.get_or_insert_default();
            }
        }
        let cells = view.layout.area.cell_count() as usize;
        // Leaving out what landmarks take only while they are placed keeps the limit from changing.
        let others = self.skips.as_ref().map_or(0, |_| skip_bytes)
            + view.layout.len() * size_of::<Potentials>()
            + Landmarks::repair_bytes_for(view);
        let held = bytes(self.corners.as_deref()) + bytes(self.hierarchy.as_deref());
        let working = if self.has_hierarchy() { Hierarchy::WORKING_BYTES } else { 0 };
        let limit =
            cells.saturating_mul(BYTES_PER_CELL).saturating_sub(others).saturating_add(working);
        Poll::Ready(limit.max(SMALL_GRAPH_BYTES).min(held.saturating_add(room)))
    }

    /// Whether the map is one on which jumps are short or badly guided. A hierarchy that is there already is
    /// judged a quarter more kindly, so that a door cannot have it made again and again.
    fn hierarchy_pays(&self) -> bool {
        let view = &self.view;
        let margin = 4 + u32::from(self.hierarchy.is_some());
        let has_short_cuts =
            view.arcs.short_cuts(view.cheapest_ground()).nth(FEW_SHORT_CUTS).is_some();
        let clutter = CLUTTERED_SPACING << u32::from(has_short_cuts)
            >> u32::from(view.layout.topology.is_hex());
        // It knows the cost of a move, and nothing of the moves before it.
        !view.rule.minds_bearing()
            && view.open_cells() >= FEWEST_CELLS_FOR_CLUSTERS * 4 / margin
            && self
                .worthwhile_jumps()
                .is_none_or(|jumps| jumps.spacing(view) < clutter * margin / 4)
    }

    /// Whether there is a hierarchy, or will be once it is built or mended.
    fn has_hierarchy(&self) -> bool {
        self.hierarchy.as_ref().is_some_and(|hierarchy| !hierarchy.is_refused())
    }

    fn drop_hierarchy(&mut self, budget: &mut Budget) -> Poll<()> {
        if let Some(hierarchy) = &mut self.hierarchy {
            hierarchy.tier_mut().drop_all(0);
            ready!(hierarchy.tier_mut().release_some(&self.view, budget));
        }
        self.hierarchy = None;
        Poll::Ready(())
    }

    /// The jump rows, if they can be used.
    #[inline]
    pub fn jumps(&self) -> Option<&JumpRows> {
        usable(self.jumps.as_ref())
    }

    /// The same, if jumping is the faster way over this map.
    #[inline]
    pub fn worthwhile_jumps(&self) -> Option<&JumpRows> {
        self.jumps().filter(|_| jumping_pays(&self.view))
    }

    #[inline]
    pub fn corners(&self) -> Option<&Corners> {
        usable(self.corners.as_deref())
    }

    #[inline]
    pub fn landmarks(&self) -> Option<&Landmarks> {
        usable(self.landmarks.as_deref()).map(|landmarks| &**landmarks)
    }

    #[inline]
    pub fn hierarchy(&self) -> Option<&Hierarchy> {
        usable(self.hierarchy.as_deref()).map(|hierarchy| &**hierarchy)
    }

    #[inline]
    pub fn skips(&self) -> Option<&SkipPlanes> {
        usable(self.skips.as_deref()).map(Skips::planes)
    }

    /// The potentials of every vertex, or none. They mean nothing without [`Bounds`].
    #[inline]
    pub fn potentials(&self) -> &[Potentials] {
        self.landmarks.as_ref().map_or(&[], |landmarks| landmarks.potentials())
    }

    /// Starts loading what a search first reads of one of its ends.
    #[inline]
    pub fn prefetch(&self, cell: Cell) {
        let Some(vertex) = self.view.layout.vertex(cell) else { return };
        self.view.prefetch(vertex);
        self.regions.map().prefetch(vertex);
        match &self.hierarchy {
            Some(hierarchy) if !hierarchy.is_refused() => hierarchy.partition().prefetch(vertex),
            _ => self.potentials().get(vertex.index()).into_iter().for_each(prefetch),
        }
    }

    /// The place of the jump rows, for a copy that fills them from another's and does not build them.
    pub fn jumps_mut(&mut self) -> &mut Option<JumpRows> {
        &mut self.jumps
    }

    /// Drops the tables that only [`Self::prepare`] builds.
    pub fn unprepare(&mut self) {
        self.hierarchy = None;
        self.corners = None;
        self.landmarks = None;
        self.skips = None;
    }

    /// Does the same a part at a time, since giving memory back takes time.
    pub fn unprepare_some(&mut self, budget: &mut Budget) -> Poll<()> {
        ready!(self.drop_hierarchy(budget));
        while self.corners.is_some() || self.landmarks.is_some() || self.skips.is_some() {
            if budget.is_spent() {
                return Poll::Pending;
            }
            let before = self.prepared_bytes();
            match &mut self.landmarks {
                Some(landmarks) if !landmarks.potentials().is_empty() => {
                    landmarks.tier_mut().release_a_part()
                }
                Some(_) => self.landmarks = None,
                None => self.unprepare(),
            }
            budget.spend(memory::to_free(before - self.prepared_bytes()));
        }
        Poll::Ready(())
    }

    /// The bytes of the tables that only [`Self::prepare`] builds.
    pub fn prepared_bytes(&self) -> usize {
        bytes(self.corners.as_deref())
            + bytes(self.hierarchy.as_deref())
            + bytes(self.landmarks.as_deref())
            + bytes(self.skips.as_deref())
    }

    pub fn bytes(&self) -> usize {
        self.view.bytes()
            + self.regions.bytes()
            + bytes(self.jumps.as_ref())
            + self.prepared_bytes()
    }
}

#[inline]
fn usable<T: Tier>(tier: Option<&T>) -> Option<&T> {
    tier.filter(|tier| tier.is_usable())
}

fn bytes(tier: Option<&impl Tier>) -> usize {
    tier.map_or(0, Tier::bytes)
}

#[inline]
fn jumping_pays(view: &View) -> bool {
    JumpRows::suit(view) && view.rough_cells() <= view.open_cells() / PLAIN_PER_ROUGH
}
