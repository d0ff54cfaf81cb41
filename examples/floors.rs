//! Two floors of one grid, drawn side by side. The game plays out each climb itself.

mod common;

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::{LinkReached, prelude::*, tilepath::Cell};
use common::*;

const GROUND: [&str; 9] = [
    "......#......",
    "......#......",
    "..##..#..##..",
    "......#......",
    "......#......",
    "###...#......",
    "......#..####",
    "......#......",
    "......#......",
];
const UPSTAIRS: [&str; 9] = [
    ".............",
    "......#......",
    "......#......",
    "...#######...",
    "......#......",
    "......#......",
    "......#......",
    "......#......",
    "......#......",
];

#[derive(Component)]
struct Climbing(Timer);

fn main() {
    let mut app = app(
        "Click on either floor. The way across the ground floor is by the stairs. O: overlay",
        at(13, 4) + Vec2::X * 20.0,
        true,
    );
    app.add_systems(Startup, setup)
        .add_systems(Update, (send_on_click, climb))
        .add_observer(begin_climb)
        .run();
}

fn setup(mut stage: Stage) {
    let rules = NavLayer::new().blocking([WALL]);
    let grid = stage.tilemap(&GROUND, TilemapType::Square).insert(rules.clone()).id();
    let beside = Transform::from_translation(at(15, 0).extend(0.0));
    stage.tilemap(&UPSTAIRS, TilemapType::Square).insert((rules, OnGrid(grid), OnFloor(1), beside));
    for stairs in [Cell::new(1, 7), Cell::new(11, 4)] {
        stage.commands.spawn(NavLink::two_way(stairs, stairs.on_floor(1), 3));
    }
    stage.commands.spawn(NavEdge::wall(Cell::new(3, 3), Cell::new(3, 4)));
    stage.commands.spawn(NavEdge::one_way(Cell::new(7, 2), Cell::new(7, 1)));
    stage
        .unit(at(1, 1), 0.7, GOLD)
        .insert((Walker::new(6.0).stops_at_links(), PathRequest::to(Cell::new(11, 0))));
}

fn begin_climb(reached: On<LinkReached>, mut commands: Commands) {
    commands.entity(reached.entity).insert(Climbing(Timer::from_seconds(0.6, TimerMode::Once)));
}

fn climb(
    mut commands: Commands,
    time: Res<Time>,
    mut climbers: Query<(Entity, &mut Climbing, &mut Walker, &mut Transform)>,
) {
    for (entity, mut climbing, mut walker, mut transform) in &mut climbers {
        transform.scale = Vec3::splat(climbing.0.tick(time.delta()).fraction_remaining());
        if climbing.0.is_finished() {
            transform.scale = Vec3::ONE;
            walker.finish_link();
            commands.entity(entity).remove::<Climbing>();
        }
    }
}
