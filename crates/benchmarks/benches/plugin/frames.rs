//! What an ordinary frame costs.

use std::hint::black_box;

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::prelude::*;
use fastrand::Rng;
use tilepath_benchmarks::{maps::Map, report::*, scene::*};

const EDITS: usize = 100;

pub fn walkers() {
    let map = Map::town(512);
    let (walking, adding) = walk(&mut Scene::new(&map, true), &map, 10_000);
    table("A frame of 10,000", "Of | Walking (µs) | Adding a vector (µs) | Ratio");
    row("walkers", &[walking * 1e6, adding * 1e6, walking / adding]);
}

pub fn tilemap() {
    table(
        "Sync, in µs",
        "Tilemap | Idle | One `Changed` scan | An edit, over idle | Paths checked, of 1,000",
    );
    for (side, has_rules) in [true, false]
        .into_iter()
        .flat_map(|has_rules| [128, 512, 1024].map(|side| (side, has_rules)))
    {
        let (map, mut random) = (Map::town(side), Rng::with_seed(3));
        let mut scene = Scene::new(&map, has_rules);
        scene.add_systems(
            Update,
            (|tiles: Query<(), Changed<TileTextureIndex>>| _ = black_box(tiles.iter().count()))
                .in_set(Baseline),
        );
        trips(&map, 1_000).into_iter().for_each(|[start, goal]| {
            _ = scene.world_mut().spawn((at(start), PathRequest::to(goal)))
        });
        scene.until_none(&PathfindingPlugin::REQUESTS_WAITING);
        let (mut idle, mut edited, mut checked) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..EDITS {
            idle.push(scene.frame());
            let cell = map.open_cell(&mut random);
            let tile = scene.tiles[(cell.y * side + cell.x) as usize];
            scene.world_mut().entity_mut(tile).insert(Obstacle::default());
            edited.push(scene.frame());
            checked.push(scene.gauge(&PathfindingPlugin::PATHS_CHECKED));
        }
        let [idle, scan, edited] = [
            middle(&idle, |frame| frame.sync),
            middle(&idle, |frame| frame.baseline),
            middle(&edited, |frame| frame.sync),
        ]
        .map(|seconds| seconds * 1e6);
        row(
            &format!(
                "{side}x{side}, {}",
                if has_rules { "rules by index" } else { "obstacles only" }
            ),
            &[idle, scan, edited - idle, mean(&checked)],
        );
    }
}
