//! Measures how long an agent has been getting nowhere, so that every order ends.
//!
//! A turn that brings it no nearer than it has been adds to its stall, unless it is the fault of someone of
//! a higher rank. So the first in rank gets nearer or gives up, and then it is the turn of the next.

use alloc::{boxed::Box, vec::Vec};

use super::agenda::Time;
use crate::{collections::Handle, cost::Cost, crowd::reroutes::Purpose, space::Cell};

/// The stall at which it first looks for a maneuver, which is four fruitless turns, and the stall between
/// later attempts.
const FIRST_ATTEMPT: u16 = 4 * Setback::Fruitless as u16;
const BETWEEN_ATTEMPTS: u16 = 6 * Setback::Fruitless as u16;
/// It gives up when another attempt is due after this many.
pub(super) const MOST_ATTEMPTS: u8 = 4;
/// In a crush it may start its attempts again this many times. There is seldom room for a maneuver there, and
/// room comes by itself as the others move on.
const MOST_REPRIEVES: u8 = 4;

/// What a turn adds to the stall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Setback {
    Outranked = 0,
    /// It waited for one who moves, backed out of a dead end, or made up lost ground.
    Slight = 1,
    Fruitless = 8,
}

/// An agent that will not move, and that no route leads round.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Barrier {
    pub by: Handle,
    pub at: Cell,
    /// When the one that it bars gives up.
    pub until: Time,
}

/// What has come of meeting agents that will not move.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Detours {
    /// Their cells, which new routes go round, and how many routes that has taken.
    pub shunned: Vec<Cell>,
    pub count: u32,
    pub barrier: Option<Barrier>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Patience {
    /// The least cost that it has had left.
    best: Cost,
    stall: u16,
    pub attempts: u8,
    reprieves: u8,
    /// The turns for which it has stood still.
    pub waits: u8,
    /// How often others on their way back have pushed it off its place.
    pub displacements: u8,
    pub blocker: Option<Handle>,
    /// The search that it has asked for.
    pub search: Option<Purpose>,
    pub detours: Option<Box<Detours>>,
}

impl Default for Patience {
    fn default() -> Self {
        Self {
            best: Cost::NEVER,
            stall: 0,
            attempts: 0,
            reprieves: 0,
            waits: 0,
            displacements: 0,
            blocker: None,
            search: None,
            detours: None,
        }
    }
}

impl Patience {
    #[inline]
    pub fn moved(&mut self, remaining: Option<Cost>) {
        self.waits = 0;
        if let Some(remaining) = remaining.filter(|&remaining| remaining < self.best) {
            self.renew();
            self.best = remaining;
            self.blocker = None;
        }
    }

    #[inline]
    pub fn suffer(&mut self, setback: Setback) {
        self.stall = self.stall.saturating_add(setback as u16);
    }

    /// Forgets the stall, for what was no fault of its own.
    #[inline]
    pub fn renew(&mut self) {
        self.stall = 0;
        self.attempts = 0;
        self.reprieves = 0;
        self.measure_afresh();
    }

    /// Starts its attempts again, unless it has done so too often.
    pub fn reprieve(&mut self) -> bool {
        let is_granted = self.reprieves < MOST_REPRIEVES;
        if is_granted {
            (self.stall, self.attempts) = (0, 0);
            self.reprieves += 1;
        }
        is_granted
    }

    /// Forgets all but how often it has been displaced.
    pub fn rest(&mut self) {
        *self = Self { displacements: self.displacements, ..Self::default() };
    }

    /// Forgets how near it has been, for a new way or a new target. Its next move counts as progress.
    #[inline]
    pub fn measure_afresh(&mut self) {
        self.best = Cost::NEVER;
    }

    /// Allows for a change of route, which has changed the cost that is left from one figure to another.
    pub fn rebase(&mut self, before: Cost, after: Cost) {
        if self.best != Cost::NEVER {
            self.best = Cost((self.best + after).0.saturating_sub(before.0));
        }
    }

    /// The number of the attempt at a maneuver that is due, if one is.
    #[inline]
    pub fn attempt_due(&self) -> Option<u8> {
        let due_at = FIRST_ATTEMPT + BETWEEN_ATTEMPTS * u16::from(self.attempts);
        (self.stall >= due_at).then_some(self.attempts)
    }

    pub fn count_attempt(&mut self) {
        self.attempts += 1;
    }

    #[inline]
    pub fn is_barred(&self) -> bool {
        self.detours.as_ref().is_some_and(|detours| detours.barrier.is_some())
    }
}
