//! An isometric map, walked by cells and at any angle.

mod common;

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::prelude::*;
use common::*;

const MAP: [&str; 14] = [
    "..............",
    "..###.....~~..",
    "..#......~~~..",
    "..#..##..~~...",
    ".....##.......",
    "..............",
    "#####..####...",
    "..........#...",
    "...~~.....#...",
    "..~~~~....#...",
    "...~~...###...",
    "..............",
    "......#.......",
    "......#.......",
];

/// It takes straight lines where it has room.
#[derive(Component)]
struct AnyAngle;

fn main() {
    let mut app = app(
        "Click to walk. Gold goes by cells, and rose at any angle. O: overlay",
        Vec2::new(520.0, 0.0),
        true,
    );
    app.add_systems(Startup, setup).add_systems(Update, send).run();
}

fn setup(mut stage: Stage) {
    stage
        .tilemap(&MAP, TilemapType::Isometric(IsoCoordSystem::Diamond))
        .insert(NavLayer::new().blocking([WALL, WATER]));
    stage.unit(Vec2::ZERO, 0.6, GOLD).insert(Walker::new(4.0));
    stage.unit(Vec2::ZERO, 0.45, ROSE).insert((Walker::new(4.0), AnyAngle));
}

fn send(
    mut commands: Commands,
    mouse: Mouse,
    walkers: Query<(Entity, Has<AnyAngle>), With<Walker>>,
) {
    let Some(cell) = mouse.clicked(MouseButton::Left) else { return };
    for (walker, is_any_angle) in &walkers {
        let request = PathRequest::to(cell).or_nearest();
        commands.entity(walker).insert(if is_any_angle { request.any_angle(0.3) } else { request });
    }
}
