//! 5,000 creeps with one goal. The plugin gives them one field, and a tower may not seal their way.

mod common;

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::{
    OverlayCells,
    prelude::*,
    tilepath::{Cell, RouteQuery},
};
use common::*;

const CREEPS: usize = 5_000;
const GATE: Cell = Cell::new(0, 7);
const BASE: Cell = Cell::new(29, 7);

fn main() {
    let mut app = app("", at(29, 15) / 2.0, true);
    app.add_systems(Startup, setup)
        .add_systems(Update, (send_creeps, build))
        .add_observer(remove::<Arrived>)
        .add_observer(remove::<PathFailed>)
        .run();
}

fn setup(mut stage: Stage, mut overlay: ResMut<OverlayLayers>) {
    (overlay.fields, overlay.paths, overlay.goals, overlay.status, overlay.blocked) =
        (true, false, false, false, false);
    let is_wall = |x, y| x % 12 == 6 && y > 1 || x % 12 == 0 && x > 0 && y < 13;
    let rows: Vec<String> =
        (0..15).map(|y| (0..30).map(|x| if is_wall(x, y) { '#' } else { '.' }).collect()).collect();
    stage.tilemap(&rows, TilemapType::Square).insert(NavLayer::new().blocking([WALL]));
    stage.unit(at(BASE.x, BASE.y), 1.0, MINT);
}

fn send_creeps(
    mut stage: Stage,
    time: Res<Time>,
    grids: Res<NavGrids>,
    creeps: Query<(), With<Walker>>,
    mut caption: Single<&mut Text, With<Caption>>,
) {
    let (count, mut random) =
        (creeps.count(), fastrand::Rng::with_seed(time.elapsed().as_nanos() as u64));
    for _ in 0..(CREEPS - count).min((time.delta_secs() * 400.0).ceil() as usize) {
        // The offset spreads their sprites over the lane.
        let offset = bevy::sprite::Anchor(Vec2::new(random.f32() - 0.5, random.f32() - 0.5) * 5.0);
        let orders = (Walker::new(1.5 + 2.0 * random.f32()), PathRequest::to(BASE));
        stage.unit(at(GATE.x, GATE.y), 0.14, ROSE).insert((orders, offset));
    }
    let fields = grids.single().map_or(0, |nav| nav.shared_fields().count());
    caption.0 = format!("Click to build a tower. {count} creeps, {fields} shared field.");
}

fn remove<E: EntityEvent>(event: On<E>, mut commands: Commands) {
    commands.entity(event.event_target()).despawn();
}

fn build(
    mut stage: Stage,
    mouse: Mouse,
    grids: Res<NavGrids>,
    caption: Single<Entity, With<Caption>>,
) {
    let Some((nav, cell)) = grids.single().zip(mouse.cell()) else { return };
    let seals = nav
        .search(|finder, grid| finder.would_block(grid, &[cell], [&RouteQuery::new(GATE, BASE)]));
    let is_allowed = !seals && !nav.grid().tile(cell).blocked;
    stage.commands.entity(*caption).insert(OverlayCells::new(
        [cell],
        if is_allowed { MINT } else { Color::srgb(1.0, 0.1, 0.1) },
    ));
    if is_allowed && mouse.buttons.just_pressed(MouseButton::Left) {
        stage.unit(at(cell.x, cell.y), 0.9, GOLD).insert(Obstacle::default());
    }
}
