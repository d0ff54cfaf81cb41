//! A* from jump point to jump point, for square grids whose ground is mostly of one cost.
//!
//! A node is a corner of the graph if there is one on its cell, and otherwise the cell itself.

use super::{
    labels::Arrival,
    state::{Footprint, Found, State, Watch},
};
use crate::{
    budget::Budget,
    cost::Cost,
    limits::MAX_SIDE,
    movement::View,
    route::RouteBuilder,
    space::{Dir, Dirs, Lattice, Line, Slot, Spot},
    tables::{Corners, Jump, JumpRows, Landmarks},
};

/// Each node looks for a clear line to each target, so there must not be many.
pub(super) const MOST_TARGETS: usize = 16;
/// A sweep pauses after this many steps, and goes on only if the search still leads that way.
const SWEEP_LIMIT: u32 = 24;
const NO_PARENT: u32 = u32::MAX;

pub(super) struct ByJumps<'a> {
    pub view: &'a View,
    pub rows: &'a JumpRows,
    pub landmarks: Option<&'a Landmarks>,
    /// The graph, and how many of its corners there were when the search began.
    pub corners: Option<(&'a Corners, u32)>,
    pub only_ground: Option<u8>,
}

impl ByJumps<'_> {
    #[inline(always)]
    fn node(&self, slot: Slot) -> u32 {
        let id =
            self.corners.and_then(|(corners, count)| corners.id(slot).filter(|&id| id < count));
        id.unwrap_or(slot.0 + self.corner_count())
    }

    #[inline(always)]
    fn corner_count(&self) -> u32 {
        self.corners.map_or(0, |(_, count)| count)
    }

    pub fn seed(&self, state: &mut State, slot: Slot, cost: Cost, watch: &mut impl Watch) {
        let reached =
            Footprint { node: self.node(slot), slot, parent: NO_PARENT, arrival: Arrival::START };
        self.open(state, reached, cost, watch);
    }

    #[inline(always)]
    fn open(&self, state: &mut State, reached: Footprint, cost: Cost, watch: &mut impl Watch) {
        if let Some(label) = state.labels.improve(reached.node, cost, reached.arrival) {
            let slot = reached.slot;
            let ground = self.only_ground.unwrap_or_else(|| self.view.at(slot).ground);
            let cell = self.view.layout.cell(slot);
            let estimate =
                state.estimate.of(self.landmarks, Lattice { u: cell.x, v: cell.y }, slot, ground);
            state.frontier.push(cost + estimate, state.trail.len() as u32, label);
            watch.opened(
                slot,
                state.trail.get(reached.parent as usize).map(|parent| parent.slot),
                cost,
                estimate,
            );
            state.trail.push(reached);
        }
    }

    /// Returns whether the search has ended.
    pub fn run(&self, state: &mut State, budget: &mut Budget, watch: &mut impl Watch) -> bool {
        while !budget.is_spent() {
            let Some(entry) = state.frontier.pop() else { return true };
            if entry.key >= state.bound {
                state.hit_limit = true;
                if state.frontier.floor() >= state.bound {
                    return true;
                }
                continue;
            }
            let here = state.trail[entry.node as usize];
            if entry.label == state.labels.label(here.node) {
                watch.closed(here.slot);
                let cost = state.labels.cost(entry.label);
                budget.spend(self.expand(state, here, entry.node, cost, watch));
            }
        }
        false
    }

    /// Returns the work that it took.
    #[inline(always)]
    fn expand(
        &self,
        state: &mut State,
        here: Footprint,
        parent: u32,
        cost: Cost,
        watch: &mut impl Watch,
    ) -> u64 {
        let view = self.view;
        let stored = self
            .corners
            .filter(|(_, count)| here.node < *count)
            .map(|(graph, _)| (graph, graph.corner(here.node)));
        let stored = stored.filter(|(_, corner)| corner.is_stored);
        let footing = stored.map_or_else(|| view.at(here.slot), |(_, corner)| corner.footing);
        let dirs = here
            .arrival
            .dir()
            .map_or(footing.moves, |dir| view.pruning.kept(dir, footing.plain).and(footing.moves));
        let (from, opened) = (view.layout.spot(here.slot), state.trail.len());
        let mut work = 2;
        if let Some((graph, corner)) = stored {
            self.look_for_targets(state, from, parent, cost, dirs, |dir| corner.reach(dir));
            for dir in dirs {
                for edge in graph.edges(corner, dir) {
                    let node = if edge.corner() < self.corner_count() {
                        edge.corner()
                    } else {
                        self.node(edge.to)
                    };
                    let reached = Footprint {
                        node,
                        slot: edge.to,
                        parent,
                        arrival: Arrival::step(edge.arrival()),
                    };
                    self.open(state, reached, cost + edge.cost(), watch);
                }
            }
        } else {
            let mut reach = [0; 8];
            for dir in dirs {
                let sweep = self.rows.sweep(view, from, dir, SWEEP_LIMIT, |jump: Jump| {
                    let slot = view.layout.slot_at(jump.to);
                    let reached = Footprint {
                        node: self.node(slot),
                        slot,
                        parent,
                        arrival: Arrival::step(jump.arrival),
                    };
                    self.open(state, reached, cost + jump.cost, watch);
                });
                reach[dir.index()] = sweep.steps;
                work += if view.pruning.primary.has(dir) { u64::from(sweep.steps) / 2 } else { 0 };
            }
            self.look_for_targets(state, from, parent, cost, dirs, |dir| reach[dir.index()]);
        }
        if footing.is_rough() {
            for hop in view.hops_out(here.slot) {
                let reached = Footprint {
                    node: self.node(hop.to),
                    slot: hop.to,
                    parent,
                    arrival: Arrival::LINK,
                };
                self.open(state, reached, cost + hop.cost, watch);
            }
        }
        work + (state.trail.len() - opened) as u64
    }

    /// Offers each target that lies some primary steps and then some secondary ones away.
    #[inline(always)]
    fn look_for_targets(
        &self,
        state: &mut State,
        from: Spot,
        seen_from: u32,
        cost: Cost,
        dirs: Dirs,
        reach: impl Fn(Dir) -> u32,
    ) {
        let view = self.view;
        for at in 0..state.targets.len() {
            let slot = state.targets[at];
            let delta = from.to(view.layout.spot(slot));
            if delta.v.unsigned_abs() >= MAX_SIDE {
                continue;
            }
            let line = Line::along(delta, view.rule.fan);
            let [(primary, first), (secondary, second)] = line.runs(view.pruning.primary);
            if first > 0 && !(dirs.has(primary) & (reach(primary) >= first)) {
                continue;
            }
            let turn = from.moved(primary, first);
            let footing = view.at(view.layout.slot_at(turn));
            if second == 0
                || footing.moves.has(secondary) && self.rows.run(turn, secondary).0 >= second
            {
                let [ground, last_ground] =
                    [footing, view.at(slot)].map(|footing| u64::from(footing.ground));
                let walk = view.rule.step_cost(primary, ground * u64::from(first))
                    + view.rule.step_cost(secondary, last_ground * u64::from(second));
                state.offer(Found { cost: cost + walk, slot, seen_from });
            }
        }
    }

    /// Adds the moves from a target back to a seed, and returns that seed.
    pub fn trace_back(&self, state: &State, found: Found, route: &mut RouteBuilder) -> Slot {
        let view = self.view;
        let (mut slot, mut parent, mut arrival) = (found.slot, found.seen_from, Arrival::START);
        let mut to = view.layout.spot(slot);
        while let Some(before) = state.trail.get(parent as usize) {
            let from = view.layout.spot(before.slot);
            if arrival == Arrival::LINK {
                let hop = view
                    .hops_out(before.slot)
                    .filter(|hop| hop.to == slot)
                    .min_by_key(|hop| hop.cost);
                let hop = hop.expect("the grid has not changed since the search took the link");
                route.link(hop.id, view.layout.cell(slot), hop.cost);
            } else {
                let [first, second] =
                    Line::along(from.to(to), view.rule.fan).runs(view.pruning.primary);
                for ((dir, steps), end) in [(second, to), (first, from.moved(first.0, first.1))] {
                    if steps > 0 {
                        let ground = self
                            .only_ground
                            .unwrap_or_else(|| view.at(view.layout.slot_at(end)).ground);
                        route.walk(dir, steps as u16, ground, 0);
                    }
                }
            }
            (slot, to, parent, arrival) = (before.slot, from, before.parent, before.arrival);
        }
        slot
    }
}
