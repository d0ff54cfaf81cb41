//! Priority inheritance with backtracking (Okumura, Machida, Défago and Tamura, IJCAI 2019), in continuous time.
//!
//! An agent tries its moves in order, and takes the first for which a chain of pushes can make room. Those
//! who are in mid-step or of a higher rank cannot be pushed, so waiting for them is one more choice.

use super::{
    TileCrowd,
    agenda::Time,
    chain::{Chain, Chains, Intent},
    choices::Choice,
    motion::Access,
    mover::Mover,
    patience::{Patience, Setback},
};
use crate::{collections::Handle, grid::Grid, movement::Move, space::Vertex};

/// What a beat of waiting for a better move counts as. It is under 1 because a step aside seldom goes as planned.
const WAIT_LOSS: f32 = 0.7;
/// What it counts as to stand when no chain can make room.
const STUCK_LOSS: f32 = 0.4;
/// Each turn that it has stood adds this to both, so that in the end it tries something else.
const IMPATIENCE: f32 = 0.05;
/// An agent that waits for a slow one thinks again after this many beats of its own.
const LONGEST_WAIT: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    Granted,
    Waiting(Time),
    Stuck,
}

impl TileCrowd {
    /// Moves a member whose `wish` is not clear, and any who are in its way, or else makes it wait.
    pub(super) fn push_on(
        &mut self,
        grid: &Grid,
        mover: &Mover,
        id: Handle,
        here: Vertex,
        wish: Move,
    ) {
        self.trade_with_next(mover, id);
        let blocker = match self.access(mover, id, here, wish) {
            Access::Held(other) | Access::Behind(other) => Some(other),
            Access::Free => None,
        };
        let partner = blocker.filter(|&other| self.is_swap_due(mover, id, here, other));
        let before = self.task(id).guide.remaining();
        let beat = self.local_beat(mover, id, here);

        let mut chains = core::mem::take(&mut self.chains);
        let Patience { waits, attempts, .. } = self.task(id).patience;
        chains.begin(id, beat, IMPATIENCE * f32::from(waits), attempts);
        let outcome = self.take_best_choice(grid, mover, id, here, partner.is_some(), &mut chains);
        let is_outranked = chains.is_outranked;
        self.chains = chains;

        let now = self.agenda.now();
        let setback = match outcome {
            Outcome::Granted => {
                partner.and_then(|partner| self.pull(grid, partner, id, here));
                let has_a_point = partner.is_some() || self.task(id).guide.remaining() < before;
                if has_a_point { Setback::Slight } else { Setback::Fruitless }
            }
            Outcome::Waiting(until) => {
                self.agenda.set(id.index, until.min(now + LONGEST_WAIT * beat));
                Setback::Slight
            }
            Outcome::Stuck => {
                self.agenda.set(id.index, now + beat);
                Setback::Fruitless
            }
        };
        let patience = &mut self.task_mut(id).patience;
        patience.suffer(if is_outranked { Setback::Outranked } else { setback });
        patience.blocker = blocker.or(patience.blocker);
        patience.waits = patience.waits.saturating_add((outcome != Outcome::Granted).into());
    }

    /// One that is backing out for a swap tries the worst of its moves first.
    fn take_best_choice(
        &mut self,
        grid: &Grid,
        mover: &Mover,
        id: Handle,
        here: Vertex,
        is_backing_out: bool,
        chains: &mut Chains,
    ) -> Outcome {
        let mut choices = core::mem::take(&mut self.choices);
        self.list_choices(grid, mover, id, here, None, &mut choices);
        choices.sort_by(|a, b| a.loss.total_cmp(&b.loss));
        if is_backing_out {
            choices.reverse();
            choices.iter_mut().for_each(|choice| choice.loss = 0.0);
        }
        let mut least = f32::INFINITY;
        let mut best = None;
        for &Choice { step, loss } in &choices {
            if loss >= least {
                break;
            }
            let chain = self.find_chain(grid, Intent { id, from: here, step }, chains);
            let delay = match chain {
                Some(Chain::Ready(_)) => 0.0,
                Some(Chain::Later(time)) => {
                    WAIT_LOSS * chains.beats(time - self.agenda.now()) + chains.impatience
                }
                None if is_backing_out => continue,
                None => STUCK_LOSS + chains.impatience,
            };
            if loss + delay < least {
                least = loss + delay;
                best = chain;
            }
        }
        self.choices = choices;
        match best {
            Some(Chain::Ready(last)) => self
                .grant_chain(grid, last, chains)
                .map_or_else(Outcome::Waiting, |()| Outcome::Granted),
            Some(Chain::Later(time)) => Outcome::Waiting(time),
            None => Outcome::Stuck,
        }
    }
}
