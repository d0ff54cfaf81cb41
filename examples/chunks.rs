//! An endless world. Chunks stream in and out of one grid while an agent crosses them.

mod common;

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::{CellOffset, prelude::*, tilepath::Cell};
use common::*;

const SIDE: i32 = 8;

#[derive(Component)]
struct Overworld;

fn main() {
    let mut app = app(
        "The agent heads south-west as far as the loaded chunks let it. Click to send it elsewhere.",
        Vec2::ZERO,
        true,
    );
    app.add_systems(Startup, setup)
        .add_systems(
            Update,
            (
                send_on_click,
                stream.before(PathfindingSystems::Sync),
                follow.after(PathfindingSystems::Move),
            ),
        )
        .run();
}

fn setup(mut stage: Stage) {
    let grid = stage.commands.spawn(Overworld).id();
    stage.unit(Vec2::ZERO, 0.7, GOLD).insert((
        Walker::new(5.0),
        OnGrid(grid),
        PathRequest::to(Cell::new(-400, -150)).or_nearest(),
    ));
}

fn stream(
    mut stage: Stage,
    grid: Single<Entity, With<Overworld>>,
    agent: Single<&Transform, With<Walker>>,
    chunks: Query<(Entity, &CellOffset)>,
) {
    let here = (agent.translation.xy() / TILE).round().as_ivec2().div_euclid(IVec2::splat(SIDE));
    let wanted: Vec<_> =
        (-1..=1).flat_map(|x| (-1..=1).map(move |y| (here + IVec2::new(x, y)) * SIDE)).collect();
    for (chunk, _) in chunks.iter().filter(|(_, offset)| !wanted.contains(&offset.0)) {
        stage.commands.entity(chunk).despawn();
    }
    for &corner in
        wanted.iter().filter(|&&corner| chunks.iter().all(|(_, offset)| offset.0 != corner))
    {
        let mut random =
            fastrand::Rng::with_seed(u64::from(corner.x as u32) << 32 | u64::from(corner.y as u32));
        let rows: Vec<String> = (0..SIDE)
            .map(|_| (0..SIDE).map(|_| if random.u8(..6) == 0 { '#' } else { '.' }).collect())
            .collect();
        let place = (
            OnGrid(*grid),
            CellOffset(corner),
            Transform::from_translation(at(corner.x, corner.y).extend(0.0)),
        );
        stage.tilemap(&rows, TilemapType::Square).insert((NavLayer::new().blocking([WALL]), place));
    }
}

fn follow(
    agent: Single<&Transform, With<Walker>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Walker>)>,
) {
    camera.translation = agent.translation.with_z(0.0);
}
