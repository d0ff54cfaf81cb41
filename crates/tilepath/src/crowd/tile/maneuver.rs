//! Joint plans for the few that pushing leaves stuck.
//!
//! The moves of a plan are granted in order, each as soon as it can be, so those that do not depend on each
//! other are made together. Others keep off its cells. It is dropped if anything comes between.

use alloc::vec::Vec;
use core::ops::ControlFlow::{Break, Continue};

use super::{
    TileCrowd,
    knot::Knot,
    mover::Mover,
    patience::MOST_ATTEMPTS,
    pebbles::{MOST_CELLS, Solution},
    step::swept,
    turn::Turn,
};
use crate::{
    budget::Budget, collections::Handle, cost::Cost, grid::Grid, movement::Move, space::Vertex,
};

/// For each attempt, how many steps further the stalled agent is to get, and the most states to look at.
/// Most knots are small. A long way shows what a short one would leave behind in a dead end, and a short one
/// is all that a dense crowd allows.
const ATTEMPTS: [(usize, u64); MOST_ATTEMPTS as usize] =
    [(6, 4_000), (12, 16_000), (3, 32_000), (24, 64_000)];
/// The first puzzle has this many cells beside the agent's way. That doubles for as long as it is impossible.
const FEWEST_SPARE_CELLS: usize = 4;
/// Setting up a puzzle is about as much work for each of its cells as looking at this many states.
const WORK_PER_CELL: u64 = 16;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Maneuver {
    /// Who moves where, last first.
    moves: Vec<(Handle, Vertex)>,
    members: Vec<Handle>,
    pub reserved: Vec<Vertex>,
}

impl TileCrowd {
    /// Looks for a maneuver that gets a stalled member on, or gives up if that was its last attempt.
    pub(super) fn attempt_maneuver(
        &mut self,
        grid: &Grid,
        mover: &Mover,
        id: Handle,
        here: Vertex,
        attempt: u8,
    ) -> Turn {
        let Some(&(steps, states)) = ATTEMPTS.get(usize::from(attempt)) else {
            if self.is_in_a_crush(mover, id, here) && self.task_mut(id).patience.reprieve() {
                return Continue(());
            }
            return self.give_up(mover, id, here);
        };
        if !self.quota.is_left() {
            return self.wait_beats(id, 1);
        }
        self.task_mut(id).patience.count_attempt();
        self.local_move(mover, id, here);
        let task = self.task(id);
        let plan = task.guide.plan(&task.trip.route, mover).take(steps);
        let is_in_play = |&it: &Vertex| {
            self.immovable_on(mover, id, it).is_none() && !self.is_reserved(mover, it)
        };
        let way: Vec<_> = [here].into_iter().chain(plan.take_while(is_in_play)).collect();
        let mut budget = Budget::new(states);
        let maneuver = self.find_maneuver(grid, id, &way, &mut budget);
        self.quota.spend(budget.spent());
        let Some(maneuver) = maneuver else { return Continue(()) };
        maneuver.reserved.iter().for_each(|&vertex| self.occupancy.set_reserved(vertex, true));
        let handle = self.maneuvers.insert(maneuver);
        for &member in &self.maneuvers[handle].members {
            self.members[member].maneuver = Some(handle);
        }
        self.advance_maneuver(grid, handle);
        Break(())
    }

    fn find_maneuver(
        &self,
        grid: &Grid,
        id: Handle,
        way: &[Vertex],
        budget: &mut Budget,
    ) -> Option<Maneuver> {
        let mut spare_cells = FEWEST_SPARE_CELLS;
        while way.len() > 1 {
            let knot = self.knot(grid, id, way, spare_cells)?;
            budget.spend(knot.vertices.len() as u64 * WORK_PER_CELL);
            match knot.puzzle.solve(budget) {
                Solution::Moves(moves) => return self.maneuver_of(grid, &knot, &moves),
                Solution::Impossible
                    if !knot.is_whole
                        && knot.vertices.len() < MOST_CELLS
                        && spare_cells < MOST_CELLS =>
                {
                    spare_cells *= 2
                }
                Solution::Impossible | Solution::OutOfBudget => break,
            }
        }
        None
    }

    /// There is none if it would take anyone past its cost limit.
    fn maneuver_of(&self, grid: &Grid, knot: &Knot, moves: &[(u8, u8)]) -> Option<Maneuver> {
        let layout = &grid.source.layout;
        let real = |&(pebble, to): &(u8, u8)| {
            (knot.members[usize::from(pebble)], knot.vertices[usize::from(to)])
        };
        let moves: Vec<_> = moves.iter().rev().map(real).collect();
        let mut members: Vec<_> = moves.iter().map(|step| step.0).collect();
        members.sort_unstable();
        members.dedup();
        let mut reserved = Vec::new();
        for &id in &members {
            let (member, mover) = (&self.members[id], self.mover(grid, id)?);
            let mut from = layout.vertex(member.cell)?;
            let mut there = member.step.map_or(Cost::ZERO, |step| step.cost);
            let mut back = Cost::ZERO;
            for &(_, to) in moves.iter().rev().filter(|step| step.0 == id) {
                let step = mover.move_between(from, to)?;
                let areas = swept(mover.cell(from), mover.cell(to), step.way, member.size);
                reserved.extend(areas.into_iter().flat_map(|area| layout.wrapped_vertices(area)));
                there += step.cost;
                back += mover.move_between(to, from).map_or(step.cost, |back| back.cost);
                from = to;
            }
            if let Some(task) = member.task.as_ref().filter(|task| task.allowance.is_some()) {
                let rest = task
                    .guide
                    .cost_from(from)
                    .or(task.guide.remaining().map(|rest| back + rest))?;
                task.can_afford(there + rest).then_some(())?;
            }
        }
        reserved.sort_unstable();
        reserved.dedup();
        Some(Maneuver { moves, members, reserved })
    }

    /// Grants as many of a maneuver's moves as can be now.
    pub(super) fn advance_maneuver(&mut self, grid: &Grid, handle: Handle) {
        while let Some(&(id, to)) = self.maneuvers[handle].moves.last() {
            let member = &self.members[id];
            if member.is_immovable() {
                break;
            } else if member.step.is_some() {
                return;
            }
            let Some(mover) = self.mover(grid, id) else { break };
            let from = mover.view().layout.vertex_inside(member.cell);
            let is_allowed = |step: &Move| !self.is_shut_out(&mover, id, from, *step);
            let Some(step) = mover.move_between(from, to).filter(is_allowed) else { break };
            if let Err(other) = self.try_move(&mover, id, from, step) {
                match self.members[other].step.filter(|step| !step.is_halted()) {
                    Some(step) => return self.agenda.set(id.index, step.end),
                    None => break,
                }
            }
            self.maneuvers[handle].moves.pop();
        }
        self.end_maneuver(handle);
    }

    pub(super) fn end_maneuver(&mut self, handle: Handle) {
        let Some(maneuver) = self.maneuvers.remove(handle) else { return };
        maneuver.reserved.iter().for_each(|&vertex| self.occupancy.set_reserved(vertex, false));
        for id in maneuver.members {
            let member = &mut self.members[id];
            member.maneuver = None;
            if member.step.is_none() {
                self.agenda.set(id.index, self.agenda.now());
            }
        }
    }

    /// Drops the maneuver that a member has a part in, if any.
    pub(super) fn leave_maneuver(&mut self, id: Handle) {
        if let Some(handle) = self.members[id].maneuver {
            self.end_maneuver(handle);
        }
    }

    /// Whether a maneuver needs any cell that a mover would cover on a vertex.
    #[inline]
    pub(super) fn is_reserved(&self, mover: &Mover, vertex: Vertex) -> bool {
        let is_any = || {
            mover
                .view()
                .layout
                .wrapped_vertices(mover.footprint(vertex))
                .any(|it| self.occupancy.is_reserved(it))
        };
        self.maneuvers.len() > 0 && is_any()
    }
}
