//! Moves agents along their paths.

mod column;
mod crowds;
mod glide;
mod manual;
mod pass;
mod walk;

use bevy::{
    ecs::{schedule::ScheduleConfigs, system::ScheduleSystem},
    prelude::*,
};

use crate::agent::deliver;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<glide::Due>();
}

pub(crate) fn systems() -> ScheduleConfigs<ScheduleSystem> {
    (glide::glide, walk::walk, crowds::move_crowds, manual::follow, deliver).chain()
}
