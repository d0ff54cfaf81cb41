//! Colonists who never share a tile, in corridors one tile wide.

mod common;

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::{prelude::*, tilepath::MoveRange};
use common::*;

const MAP: [&str; 15] = [
    "#############################",
    "#.....#####.......#####.....#",
    "#...........................#",
    "#.....#####.......#####.....#",
    "###.##########.##########.###",
    "###.##########.##########..##",
    "##..#####...........#####.###",
    "###.......................###",
    "###.#####...........#####.###",
    "###.##########.##########.###",
    "###.##########..#########.###",
    "#.....########.########.....#",
    "#...........................#",
    "#.....#####.###########.....#",
    "#############################",
];

/// How many errands have arrived, and how many were given up.
#[derive(Resource, Default)]
struct Tally([u32; 2]);

fn main() {
    let mut app = app("", at(28, 15) / 2.0, false);
    app.init_resource::<Tally>()
        .add_systems(Startup, setup)
        .add_systems(Update, (find_errands, send_on_click).chain())
        .add_observer(|_: On<Arrived>, mut tally: ResMut<Tally>| tally.0[0] += 1)
        .add_observer(|_: On<PathFailed>, mut tally: ResMut<Tally>| tally.0[1] += 1)
        .run();
}

fn setup(mut stage: Stage) {
    stage.tilemap(&MAP, TilemapType::Square).insert(NavLayer::new().blocking([WALL]));
    // Those that are spawned on one tile spread out from it.
    for n in 0..30 {
        let color = Color::hsl(n as f32 * 12.0, 0.8, 0.7);
        stage
            .unit(at(14, 7), 0.8, color)
            .insert((Walker::new(3.0 + (n % 3) as f32), Occupant::default()));
    }
}

fn find_errands(
    mut commands: Commands,
    grids: Res<NavGrids>,
    tally: Res<Tally>,
    idle: Query<(Entity, &Transform), (With<Walker>, Without<PathRequest>)>,
    mut caption: Single<&mut Text, With<Caption>>,
    mut seed: Local<u64>,
) {
    caption.0 = format!(
        "Click to call everyone. {} errands done, {} given up. O: overlay",
        tally.0[0], tally.0[1]
    );
    let Some(nav) = grids.single() else { return };
    for (colonist, start) in
        idle.iter().filter_map(|(colonist, at)| Some((colonist, nav.cell_at(at.translation, 0)?)))
    {
        let mut range = MoveRange::new(start, 40.0);
        *seed += 1;
        if let Some(goal) = range.update(nav.grid()).ok().and_then(|()| range.random_cell(*seed)) {
            commands.entity(colonist).insert(PathRequest::to(goal));
        }
    }
}
