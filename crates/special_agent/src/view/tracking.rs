//! Keeps the agent in view.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use super::hud::BAR;
use crate::{
    play::{Play, Spy, TILE, center},
    ui::{Cursor, Lens},
};

/// The floor that is shown.
#[derive(Resource, Default)]
pub(super) struct Viewed(pub i32);

pub(super) fn follow(
    time: Res<Time<Real>>,
    play: Res<Play>,
    cursor: Cursor,
    mut lens: Lens,
    mut viewed: ResMut<Viewed>,
    mut overlay: ResMut<OverlayLayers>,
    spy: Single<(Ref<Spy>, &Transform, Ref<OnFloor>), Without<Camera>>,
) {
    let (is_new, position) = (spy.0.is_added(), spy.1.translation.xy());
    if spy.2.is_changed() {
        viewed.0 = spy.2.0;
    }
    overlay.floor = Some(viewed.0);
    let scale =
        if is_new { 1.0 } else { (lens.scale() * 0.85_f32.powf(cursor.wheel())).clamp(0.35, 3.0) };
    let level =
        Rect::from_corners(Vec2::ZERO, center(play.mission.area.max_cell())).inflate(TILE / 2.0);
    // It stops at the level's edges, and stays in the middle of a level that fits.
    let slack =
        (level.half_size() - (lens.window_size() / 2.0 - Vec2::Y * BAR) * scale).max(Vec2::ZERO);
    let wanted = position.clamp(level.center() - slack, level.center() + slack);
    let share = if is_new { 1.0 } else { 1.0 - (-6.0 * time.delta_secs()).exp() };
    lens.set(lens.center().lerp(wanted, share), scale);
}
