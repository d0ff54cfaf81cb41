//! A* from cell to cell, which works on every grid and for every query.

use super::{
    Goal,
    labels::Arrival,
    nearest::Nearness,
    state::{Found, State, Watch},
};
use crate::{
    budget::Budget,
    cost::Cost,
    movement::Hop,
    route::{Ground, RouteBuilder},
    space::Slot,
    tables::Landmarks,
};

pub(super) struct ByCells<'a> {
    pub map: Ground<'a>,
    pub landmarks: Option<&'a Landmarks>,
    /// Whether to skip steps that another cell makes needless.
    pub prunes: bool,
    /// The goal to keep track of the nearest cell to.
    pub nearest_to: Option<&'a Goal>,
}

impl ByCells<'_> {
    pub fn open(
        &self,
        state: &mut State,
        slot: Slot,
        parent: Option<Slot>,
        cost: Cost,
        arrival: Arrival,
        watch: &mut impl Watch,
    ) -> bool {
        let Some(label) = state.labels.improve(slot.0, cost, arrival) else { return false };
        let estimate = state.estimate.or_named(self.map.view, self.landmarks, slot);
        state.frontier.push(cost + estimate, slot.0, label);
        watch.opened(slot, parent, cost, estimate);
        true
    }

    /// Returns whether the search has ended.
    pub fn run(&self, state: &mut State, budget: &mut Budget, watch: &mut impl Watch) -> bool {
        let (allowed, mut steps) = (budget.left(), 0);
        let ended = loop {
            if steps >= allowed {
                break false;
            }
            let Some(entry) = state.frontier.pop() else { break true };
            let slot = Slot(entry.node);
            if entry.label != state.labels.label(slot.0) {
                continue;
            }
            if entry.key >= state.bound {
                state.hit_limit = true;
                if state.frontier.floor() >= state.bound {
                    break true;
                }
                continue;
            }
            let cost = state.labels.cost(entry.label);
            steps += 1;
            watch.closed(slot);
            if entry.key == cost && state.targets.binary_search(&slot).is_ok() {
                state.offer(Found { cost, slot, seen_from: 0 });
                if state.frontier.floor() >= state.bound {
                    break true;
                }
            }
            if self.prunes && !self.map.overlay.touches(slot) {
                self.expand_quickly(state, slot, cost, Arrival::of(entry.label), watch);
            } else {
                steps += u64::from(self.prunes) * 4;
                self.expand_fully(state, slot, cost, watch);
            }
            if let Some(goal) = self.nearest_to {
                let view = self.map.view;
                let here = (Nearness::to_goal(view, view.layout.cell(slot), goal), cost, slot);
                state.nearest = Some(state.nearest.map_or(here, |nearest| nearest.min(here)));
            }
        };
        budget.spend(steps);
        ended
    }

    #[inline(always)]
    fn expand_quickly(
        &self,
        state: &mut State,
        slot: Slot,
        cost: Cost,
        arrival: Arrival,
        watch: &mut impl Watch,
    ) {
        let view = self.map.view;
        let (footing, offsets, at) =
            (view.at(slot), view.layout.offsets(slot), view.layout.lattice(slot));
        let dirs = arrival
            .dir()
            .map_or(footing.moves, |dir| view.pruning.kept(dir, footing.plain).and(footing.moves));
        for dir in dirs {
            let next = slot.shifted(offsets[dir.index()]);
            let ground = view.at(next).ground;
            let cost = cost + view.rule.step_cost(dir, ground);
            if let Some(label) = state.labels.improve(next.0, cost, Arrival::step(dir)) {
                let estimate = state.estimate.of(self.landmarks, at + dir.delta(), next, ground);
                state.frontier.push(cost + estimate, next.0, label);
                watch.opened(next, Some(slot), cost, estimate);
            }
        }
        if !view.hops.all().is_empty() && footing.is_rough() {
            self.take_links(state, slot, cost, watch);
        }
    }

    #[inline(never)]
    fn expand_fully(&self, state: &mut State, slot: Slot, cost: Cost, watch: &mut impl Watch) {
        let Ground { source, view, overlay } = self.map;
        for dir in overlay.steps(source, view, slot) {
            let next = view.layout.step(slot, dir);
            let cost = cost + view.rule.step_cost(dir, overlay.ground(view, next));
            self.open(state, next, Some(slot), cost, Arrival::step(dir), watch);
        }
        self.take_links(state, slot, cost, watch);
    }

    #[inline(never)]
    fn take_links(&self, state: &mut State, slot: Slot, cost: Cost, watch: &mut impl Watch) {
        let Ground { view, overlay, .. } = self.map;
        for hop in view.hops_out(slot).filter(|hop| overlay.is_open(view, hop.to)) {
            if self.open(state, hop.to, Some(slot), cost + hop.cost, Arrival::LINK, watch) {
                state.hops.insert(hop.to, *hop);
            }
        }
    }

    /// Adds the moves from `slot` back to a seed, and returns that seed.
    pub fn trace_back(&self, state: &State, mut slot: Slot, route: &mut RouteBuilder) -> Slot {
        let Ground { view, overlay, .. } = self.map;
        loop {
            let arrival = Arrival::of(state.labels.label(slot.0));
            if let Some(dir) = arrival.dir() {
                route.walk(dir, 1, view.at(slot).ground, overlay.extra(slot));
                slot = view.layout.step(slot, dir.opposite());
            } else if arrival == Arrival::LINK {
                let Hop { from, cost, id, .. } = state.hops[&slot];
                route.link(id, view.layout.cell(slot), cost);
                slot = from;
            } else {
                return slot;
            }
        }
    }
}
