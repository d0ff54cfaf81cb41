//! What an order that must be looked at on every frame remembers between looks.

use bevy::prelude::*;
use tilepath::{
    Area, Budget, Cell, Point, ProfileId, RouteQuery, Units,
    internal::{Prospect, least_cost, profile_of},
};

use super::PathFailure;
use crate::{grids::NavGrid, plan::rules::SharedRule};

/// Two sums of the same steps differ by less than this.
const ROUNDING: f64 = 1e-6;

/// Marks an agent that has a [`Vigil`], so that no other is looked at.
#[derive(Component, Clone, Debug, Default)]
#[component(storage = "SparseSet")]
pub(crate) struct Vigilant;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Vigil {
    /// Where the agent was when it last tried to plan, if that was on a grid.
    pub whereabouts: Option<Whereabouts>,
    /// What its last search took for granted, if it came as far as one.
    pub premises: Option<Premises>,
    /// The seconds for which it has had no way, and why. Without a failure, it is as near as it can get.
    pub waited: f32,
    pub hindrance: Option<PathFailure>,
    /// The least cost that it has had left when others held it up. Only getting nearer than that ends their
    /// hindrance, since a search finds a route through them every time.
    pub nearest_hold_up: Option<f64>,
    /// The part of its goal that its path leads to.
    pub chosen: Option<usize>,
    /// The next of the other parts to be looked at.
    pub cursor: usize,
    /// The frames for which there has been no budget to weigh the edits.
    pub unweighed_frames: u32,
    /// The step of a given route from which its path goes on.
    pub joined_at: usize,
    pub leader: Option<Sighting>,
}

impl Vigil {
    /// Whether other agents are what it last waited for, and it has yet to get past them.
    pub fn is_blocked(&self) -> bool {
        matches!(self.hindrance, Some(PathFailure::Blocked { .. }))
    }

    pub fn hold_up(&mut self, reason: PathFailure, cost_left: Option<f64>) {
        self.hindrance = Some(reason);
        self.nearest_hold_up = self.nearest_hold_up.into_iter().chain(cost_left).reduce(f64::min);
    }

    /// Ends the wait of one who was blocked, if it has now come nearer than that.
    pub fn note_progress(&mut self, cost_left: f64) {
        if self.is_blocked() && self.nearest_hold_up.is_none_or(|it| cost_left < it - ROUNDING) {
            self.nearest_hold_up = Some(cost_left);
            self.hindrance = None;
            self.waited = 0.0;
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Whereabouts {
    pub grid: Entity,
    pub profile: ProfileId,
    pub cell: Cell,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Premises {
    pub query: RouteQuery,
    /// The cells of each part of the goal, unless its entity was gone.
    pub targets: Vec<Option<Area>>,
    pub units: Option<Units>,
    pub outlook: Outlook,
    /// The state of the game's own rule under which its path was last seen to hold.
    #[cfg_attr(feature = "rollback", serde(with = "tilepath::internal::only_none"))]
    pub rule: Option<KnownRule>,
}

#[derive(Clone)]
pub(crate) struct KnownRule(pub SharedRule);

impl std::fmt::Debug for KnownRule {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("KnownRule")
    }
}

/// The map as an agent last weighed it.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Outlook {
    /// A rewind leaves edits of its own, so a replayable game can only tell that the map differs.
    Fingerprint(u64),
    /// Any other looks at each edit since then.
    #[cfg_attr(feature = "rollback", serde(skip))]
    Edits(Prospect),
}

impl Outlook {
    pub fn on(nav: &NavGrid) -> Self {
        nav.seen.contents.map_or_else(|| Self::Edits(Prospect::new(nav.grid())), Self::Fingerprint)
    }

    pub fn is_up_to_date(&self, nav: &NavGrid) -> bool {
        match self {
            Self::Edits(prospect) => prospect.is_up_to_date(nav.grid()),
            Self::Fingerprint(then) => nav.seen.contents == Some(*then),
        }
    }

    /// Whether searching again could find a way, or one that costs less than `to_beat`.
    pub fn could_gain(
        &mut self,
        nav: &NavGrid,
        query: &RouteQuery,
        to_beat: Option<f64>,
        budget: &mut Budget,
    ) -> bool {
        match self {
            Self::Edits(prospect) => prospect.could_gain(nav.grid(), query, to_beat, budget),
            Self::Fingerprint(_) => {
                *self = Self::on(nav);
                let least =
                    || least_cost(nav.grid(), profile_of(query), query.start(), query.goal());
                to_beat.is_none_or(|to_beat| least() < to_beat - ROUNDING)
            }
        }
    }
}

/// How the entity that an agent keeps up with was last seen to move.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Sighting {
    pub at: Point,
    pub seconds_ago: f32,
    /// In cells a second.
    pub speed: Option<f32>,
}
