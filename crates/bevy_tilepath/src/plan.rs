//! Answers requests within a budget, and notices when a path needs planning again.

mod enroll;
mod fields;
pub(crate) mod gauges;
mod index;
mod lanes;
mod planner;
mod preview;
mod resolve;
mod watch;

use bevy::{
    ecs::{schedule::ScheduleConfigs, system::ScheduleSystem},
    prelude::*,
};

pub use self::preview::PathPreview;
pub(crate) use self::{index::PathIndex, planner::Planner};
use crate::agent::{deliver, patrol};

pub(crate) fn systems() -> ScheduleConfigs<ScheduleSystem> {
    (patrol, enroll::enroll, watch::edits, watch::movers, watch::targets, planner::plan, deliver)
        .chain()
}

pub(crate) fn plugin(app: &mut App) {
    enroll::observe(app);
    watch::observe(app);
}
