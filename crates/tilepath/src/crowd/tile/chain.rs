//! Finds a chain of pushes that makes room for a move, and grants all its moves at once.
//!
//! The search is best first, by the beats that those in the chain lose. One who is going somewhere gains by
//! any move forward, so the search runs along queues, and a whole queue or a ring moves off together.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::cmp::Reverse;

use super::{
    TileCrowd,
    agenda::{NEVER, Time},
    choices::Choice,
    motion::{Access, sides_of},
    mover::Mover,
    step::may_follow,
    task::Rank,
};
use crate::{
    collections::Handle,
    grid::Grid,
    movement::Move,
    space::{Layout, Vertex},
};

/// The most agents that one agent's turn tries to push. That doubles with each attempt of a stalled one, since
/// in a large crush the nearest free cell is further off.
const MOST_TRIED: usize = 64;
/// What one who is going somewhere gains by being in a chain that moves: its own beat, and one for those behind.
const GAIN: f32 = 2.0;
/// One who is not loses this much by being disturbed, even if the move costs it nothing.
const DISTURBANCE: f32 = 0.1;
/// Where one cannot follow at once, all behind it stand for a beat, which takes away the gain.
const CORNER_LOSS: f32 = 2.2;
/// The loss for each beat by which a step of the one ahead is longer.
const SLOWER_LOSS: f32 = 0.5;
/// The loss for each beat that the whole chain would wait. It is high, since a crowd that waits soon jams.
const WAIT_LOSS: f32 = 3.5;
/// Losses are ordered as whole numbers of this many to a beat.
const PARTS_OF_A_BEAT: f32 = 1024.0;

/// A move that a member of a chain will make if the way is cleared.
#[derive(Clone, Copy, Debug)]
pub(super) struct Intent {
    pub id: Handle,
    pub from: Vertex,
    pub step: Move,
}

/// An intent, the node of the one that it makes room for, and the loss of the chain up to it.
#[derive(Clone, Copy, Debug)]
struct Node {
    intent: Intent,
    parent: Option<u32>,
    loss: f32,
    /// When its cell may come free, once it is known to be taken.
    wait: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Chain {
    /// It can move now. This is the node of its last.
    Ready(u32),
    Later(Time),
}

/// What the last of a chain finds in the cell that it wants.
enum Obstacle {
    None,
    /// One who can be pushed.
    Standing(Handle),
    Until(Time),
    Final,
}

/// The searches of one agent's turn.
#[derive(Clone, Debug, Default)]
pub(super) struct Chains {
    nodes: Vec<Node>,
    open: BinaryHeap<Reverse<(i32, u32)>>,
    choices: Vec<Choice>,
    /// The agent, and then all who have been tried.
    tried: Vec<Handle>,
    most_tried: usize,
    beat: Time,
    /// What is added to the loss of any wait.
    pub impatience: f32,
    /// Whether one of a higher rank, or a maneuver, was in anyone's way.
    pub is_outranked: bool,
}

impl Chains {
    pub fn begin(&mut self, id: Handle, beat: Time, impatience: f32, attempts: u8) {
        self.nodes.clear();
        self.tried.clear();
        self.tried.push(id);
        self.most_tried = MOST_TRIED << attempts;
        self.beat = beat;
        self.impatience = impatience;
        self.is_outranked = false;
    }

    pub fn beats(&self, time: Time) -> f32 {
        time as f32 / self.beat as f32
    }

    fn add(&mut self, node: Node) {
        self.open.push(Reverse(((node.loss * PARTS_OF_A_BEAT) as i32, self.nodes.len() as u32)));
        self.nodes.push(node);
    }

    /// The intents from a node back to the first.
    fn intents(&self, last: u32) -> impl Iterator<Item = Intent> + Clone {
        let indices =
            core::iter::successors(Some(last), |&index| self.nodes[index as usize].parent);
        indices.map(|index| self.nodes[index as usize].intent)
    }

    /// Each of a ring, with the one whose cell it wants.
    fn pairs(&self, last: u32) -> impl Iterator<Item = (Intent, Intent)> + Clone {
        self.intents(last).cycle().skip(1).zip(self.intents(last))
    }
}

impl TileCrowd {
    /// The best chain that begins with an intent. It leaves out those whom earlier searches of the turn tried.
    pub(super) fn find_chain(
        &mut self,
        grid: &Grid,
        first: Intent,
        chains: &mut Chains,
    ) -> Option<Chain> {
        chains.open.clear();
        chains.add(Node { intent: first, parent: None, loss: 0.0, wait: None });
        while let Some(Reverse((_, index))) = chains.open.pop() {
            let node = chains.nodes[index as usize];
            if let Some(time) = node.wait {
                return Some(Chain::Later(time));
            }
            match self.obstacle(grid, &self.mover(grid, node.intent.id)?, index, chains) {
                Obstacle::None => return Some(Chain::Ready(index)),
                Obstacle::Standing(other) => _ = self.extend_chain(grid, other, index, chains),
                Obstacle::Until(time) => {
                    let loss =
                        WAIT_LOSS * chains.beats(time - self.agenda.now()) + chains.impatience;
                    chains.add(Node { wait: Some(time), loss: node.loss + loss, ..node });
                }
                Obstacle::Final => {}
            }
        }
        None
    }

    fn obstacle(&self, grid: &Grid, mover: &Mover, last: u32, chains: &mut Chains) -> Obstacle {
        let intent @ Intent { id, from, step } = chains.nodes[last as usize].intent;
        let (layout, now) = (&mover.view().layout, self.agenda.now());
        if self.hinders(layout, intent, chains.intents(last).skip(1))
            || self.squeezed_by(mover, id, from, step.way).is_some()
        {
            return Obstacle::Final;
        }
        if self.is_reserved(mover, step.other) {
            chains.is_outranked = true;
            return Obstacle::Until(now + chains.beat);
        }
        let Access::Held(other) = self.access(mover, id, from, step) else {
            return Obstacle::None;
        };
        // A large mover sets all who stand in its way moving before it waits for any.
        let standing =
            || self.blockers(layout, id, step).find(|&it| self.members[it].step.is_none());
        let other = if self.members[id].size > 1 { standing().unwrap_or(other) } else { other };
        let (member, root) = (&self.members[other], chains.tried[0]);
        let is_senior =
            member.maneuver.is_some() || member.resistance() < self.members[root].rank();
        if member.is_immovable() {
            Obstacle::Final
        } else if let Some(step) = member.step {
            chains.is_outranked |= is_senior;
            Obstacle::Until(step.end)
        } else if other == root && self.can_rotate(grid, chains.pairs(last)) {
            Obstacle::None
        } else if chains.tried.len() > chains.most_tried
            || chains.tried.contains(&other)
            || self.is_spared(root, other)
        {
            Obstacle::Final
        } else if is_senior {
            chains.is_outranked = true;
            let time =
                Some(self.agenda.time_of(other.index)).filter(|&time| now < time && time != NEVER);
            Obstacle::Until(time.unwrap_or(now + chains.beat))
        } else {
            Obstacle::Standing(other)
        }
    }

    /// Opens a node for each move by which a member could make room for the last of a chain.
    fn extend_chain(
        &mut self,
        grid: &Grid,
        id: Handle,
        parent: u32,
        chains: &mut Chains,
    ) -> Option<()> {
        chains.tried.push(id);
        let mover = self.mover(grid, id)?;
        let from = mover.view().layout.vertex(self.members[id].cell)?;
        if self.members[id].task.as_ref().is_some_and(|task| !task.guide.is_located()) {
            self.locate(&mover, id);
        }
        self.trade_with_next(&mover, id);
        let Node { intent: pusher, loss, .. } = chains.nodes[parent as usize];
        let mut choices = core::mem::take(&mut chains.choices);
        self.list_choices(grid, &mover, id, from, Some(pusher), &mut choices);

        let (member, follower) = (&self.members[id], &self.members[pusher.id]);
        let least = choices.iter().map(|choice| choice.loss).fold(0.0, f32::min);
        let loss = loss - least + if member.rank() == Rank::IDLE { DISTURBANCE } else { -GAIN };
        let slower = (member.beat() as f32 / follower.beat() as f32 - 1.0).max(0.0);
        for &Choice { step, loss: own } in &choices {
            let is_close = follower.agent.follows_closely;
            let follows = may_follow(pusher.step.way, step.way, is_close, grid.topology());
            let delay = if follows { SLOWER_LOSS * slower } else { CORNER_LOSS };
            let intent = Intent { id, from, step };
            chains.add(Node { intent, parent: Some(parent), loss: loss + own + delay, wait: None });
        }
        chains.choices = choices;
        Some(())
    }

    /// Whether a move would cross one of a chain, or take a cell that a large mover in it is clearing.
    fn hinders(
        &self,
        layout: &Layout,
        intent: Intent,
        mut chain: impl Iterator<Item = Intent>,
    ) -> bool {
        let sides = sides_of(layout, intent.from, intent.step.way);
        let crosses = |other: Intent| {
            sides.is_some_and(|sides| {
                sides.contains(&other.from) && sides.contains(&other.step.other)
            })
        };
        chain.any(|other| crosses(other) || self.gets_in_way(layout, intent, other))
    }

    /// Whether each of a ring can follow the one ahead at once.
    fn can_rotate(&self, grid: &Grid, mut pairs: impl Iterator<Item = (Intent, Intent)>) -> bool {
        pairs.all(|(own, ahead)| {
            let member = &self.members[own.id];
            member.size == 1
                && own.step.other == ahead.from
                && may_follow(
                    own.step.way,
                    ahead.step.way,
                    member.agent.follows_closely,
                    grid.topology(),
                )
                && self.mover(grid, own.id).is_some_and(|mover| {
                    self.access(&mover, own.id, own.from, own.step) == Access::Held(ahead.id)
                        && self.gate(&mover, own.id, own.from, own.step).is_none()
                })
        })
    }

    /// Grants the moves of a chain, from its last. A large mover or a gate may need the way quite clear, and
    /// then this says when the first should try again.
    pub(super) fn grant_chain(
        &mut self,
        grid: &Grid,
        last: u32,
        chains: &Chains,
    ) -> Result<(), Time> {
        let root = chains.tried[0];
        let intent = chains.nodes[last as usize].intent;
        let is_ring = intent.id != root
            && self.members[intent.id].size == 1
            && self.holder(intent.step.other) == Some(root);
        if is_ring {
            self.rotate(grid, chains.pairs(last));
        }
        for Intent { id, from, step } in chains.intents(last) {
            let mover = self.mover(grid, id).expect("it had a choice of moves");
            if !is_ring && let Err(other) = self.try_move(&mover, id, from, step) {
                let step = self.members[other].step.filter(|step| !step.is_halted());
                return Err(step.map_or(self.agenda.now() + 1, |step| step.end));
            }
            self.forgive(id, root);
        }
        Ok(())
    }

    /// All of a ring start together and end together, since each is another's leader.
    fn rotate(&mut self, grid: &Grid, pairs: impl Iterator<Item = (Intent, Intent)> + Clone) {
        let now = self.agenda.now();
        let mover = |crowd: &Self, id| crowd.mover(grid, id).expect("it had a choice of moves");
        let end_of = |(own, _): (Intent, Intent)| {
            self.timing(&mover(self, own.id), own.id, own.step, None)[1]
        };
        let end = pairs.clone().map(end_of).fold(now, Time::max);
        for (own, ahead) in pairs.clone() {
            self.grant(
                &mover(self, own.id),
                own.id,
                own.from,
                own.step,
                Some(ahead.id),
                [now, end],
            );
        }
        for (own, ahead) in pairs {
            self.members[ahead.id].step.iter_mut().for_each(|step| step.follower = Some(own.id));
        }
    }
}
