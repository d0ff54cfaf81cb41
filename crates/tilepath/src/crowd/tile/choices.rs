//! The moves that an agent may take, and the beats that each would lose.

use alloc::vec::Vec;

use super::{
    TileCrowd,
    agenda::Time,
    chain::Intent,
    motion::{Access, sides_of},
    mover::Mover,
    pebbles::mix,
    task::Phase,
};
use crate::{
    collections::Handle,
    cost::Cost,
    grid::Grid,
    movement::{Move, Way},
    space::Vertex,
};

/// The next step of the route is liked this much better than another that is as short, so that lanes hold.
const ROUTE_GAIN: f32 = 0.25;
/// The loss for each beat by which the one ahead holds a move up, which those behind lose too.
const DELAY_LOSS: f32 = 1.4;
/// A diagonal takes longer than a beat. That puts an agent out of step with its neighbours, who can then
/// neither push it nor move off with it, so in a crush it is worth two straight steps.
const DIAGONAL_LOSS: f32 = 2.0;
/// The loss in a cell where all the traffic goes the other way. It is a gain where all goes one's own.
const CONTRAFLOW_LOSS: f32 = 0.55;
/// One who is pushed to where the pusher goes next will be pushed again. This is the "hindrance" of Okumura
/// and Nagai (arXiv 2505.12623).
const HINDRANCE_LOSS: f32 = 0.25;
/// If that is into a corridor, the two would have to come all the way out again to swap.
const TRAP_LOSS: f32 = 8.0;
/// The way out of a large mover's plan is better than any step forward.
const ASIDE_GAIN: f32 = 4.0;
/// Ties that always fell the same way would let agents circle.
const NOISE: f32 = 0.02;

#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    pub step: Move,
    pub loss: f32,
}

impl TileCrowd {
    /// Lists the choices of a standing member, which may be making room for a pusher.
    pub(super) fn list_choices(
        &mut self,
        grid: &Grid,
        mover: &Mover,
        id: Handle,
        here: Vertex,
        pusher: Option<Intent>,
        choices: &mut Vec<Choice>,
    ) {
        choices.clear();
        // One that has traded places with the pusher must go on to the other, or they would trade for ever.
        if !mover.view().is_open(here) || pusher.is_some_and(|it| self.has_traded(id, it.id)) {
            let step = self.local_move(mover, id, here);
            let step = step.filter(|&step| !self.is_shut_out(mover, id, here, step));
            return choices.extend(step.map(|step| Choice { step, loss: 0.0 }));
        }
        if let Some(task) =
            self.members[id].task.as_mut().filter(|task| task.phase != Phase::Settled)
        {
            task.guide.ensure_field(&task.trip.route, mover, here, &mut self.scout);
        }
        let aside = pusher.and_then(|pusher| self.way_aside(grid, mover, id, here, pusher));
        let hindering = pusher.and_then(|pusher| self.next_but_one(grid, pusher.id, here));
        let rest = self.members[id]
            .task
            .as_ref()
            .and_then(|it| it.guide.cost_from(here).or(it.guide.remaining()));
        let wish = self.members[id].task.as_ref().and_then(|task| task.guide.wish());
        let heading = match wish.and_then(|wish| mover.plain_move(here, wish)) {
            Some(Move { way: Way::Step(dir), .. }) => Some(dir),
            _ => None,
        };
        mover.moves_out(here).for_each(|step| {
            let Some(mut loss) = self.detour_loss(mover, id, here, step, rest) else { return };
            loss += self.crowd_loss(mover, id, here, step);
            loss +=
                heading.map_or(0.0, |it| CONTRAFLOW_LOSS * self.traffic.contraflow(step.other, it));
            loss += NOISE * noise(id, step.other, self.agenda.now());
            if Some(step.other) == aside {
                loss -= ASIDE_GAIN;
            }
            if let Some(pusher) = pusher.filter(|_| Some(step.other) == hindering) {
                let is_trap = self.must_swap(mover, pusher.id, id, here, step.other);
                loss += if is_trap { TRAP_LOSS } else { HINDRANCE_LOSS };
            }
            choices.push(Choice { step, loss });
        });
    }

    /// How much dearer a move makes a trip that has this much left, unless the member may not take it. It may
    /// take none that breaks its cost limit, or from which it knows no way on and no way back.
    #[inline]
    pub(super) fn detour_loss(
        &self,
        mover: &Mover,
        id: Handle,
        here: Vertex,
        step: Move,
        rest: Option<Cost>,
    ) -> Option<f32> {
        let member = &self.members[id];
        if self.is_shut_out(mover, id, here, step) {
            return None;
        }
        let task = member.task.as_ref();
        let can_afford = |cost: &Cost| {
            task.is_none_or(|task| {
                task.allowance.is_none() || rest.is_some() && task.can_afford(*cost)
            })
        };
        let guide = task.map(|task| &task.guide);
        let by_route =
            guide.filter(|guide| guide.is_on_route() && guide.wish() == Some(step.other));
        if by_route.and_then(|guide| guide.remaining()).filter(can_afford).is_some() {
            return Some(-ROUTE_GAIN);
        }
        let rest = rest.unwrap_or_default();
        let onward = guide.and_then(|guide| guide.cost_from(step.other));
        let onward = onward.or_else(|| Some(mover.cost_back(step, here)? + rest))?;
        let total = Some(step.cost + onward).filter(can_afford)?;
        Some(total.0.saturating_sub(rest.0) as f32 / mover.unit(here).0 as f32)
    }

    /// What a move loses because of others.
    #[inline]
    fn crowd_loss(&self, mover: &Mover, id: Handle, here: Vertex, step: Move) -> f32 {
        let layout = &mover.view().layout;
        let mut loss = sides_of(layout, here, step.way).map_or(0.0, |_| DIAGONAL_LOSS);
        if let Access::Behind(leader) = self.access(mover, id, here, step) {
            let [behind, alone] =
                [Some(leader), None].map(|leader| self.timing(mover, id, step, leader)[1]);
            loss += DELAY_LOSS * (behind - alone) as f32 / self.local_beat(mover, id, here) as f32;
        }
        loss
    }

    /// The time of a straight step over the ground that a member is on.
    #[inline]
    pub(super) fn local_beat(&self, mover: &Mover, id: Handle, here: Vertex) -> Time {
        self.members[id].time_over(1.0, mover.view().at(here).ground)
    }

    /// The cell that a pusher will want after the one that it is pushing for.
    fn next_but_one(&self, grid: &Grid, pusher: Handle, wanted: Vertex) -> Option<Vertex> {
        let task = self.members[pusher].task.as_ref()?;
        task.guide.after(&task.trip.route, &self.mover(grid, pusher)?, wanted)
    }
}

/// A number from 0 to 1 that looks random.
#[inline]
fn noise(id: Handle, vertex: Vertex, now: Time) -> f32 {
    let place = u64::from(id.index) << 32 | u64::from(vertex.0);
    f32::from(mix(mix(now) ^ place) as u16) / f32::from(u16::MAX)
}
