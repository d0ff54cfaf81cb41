//! A hex map. The plugin reads the layout from the tilemap.

mod common;

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::prelude::*;
use common::*;

const MAP: [&str; 12] = [
    "......~~~...........",
    "..##...~~....###....",
    "..###..~~~.....#....",
    "...#....~~..,,.#....",
    ".......,,,.,,,......",
    "....,,,,,,..,,..##..",
    "..#..,,.~~.......#..",
    "..##....~~~..#...#..",
    "...##....~~..##.....",
    "....#....~~...##....",
    ".........~~~........",
    "..........~~........",
];

fn main() {
    let mut app = app("Click to walk. Mud costs 3. O: overlay", Vec2::new(505.0, 255.0), true);
    app.add_systems(Startup, setup).add_systems(Update, send_on_click).run();
}

fn setup(mut stage: Stage) {
    let rules = NavLayer::new().blocking([WALL, WATER]).rule([MUD], TileRule::new().cost(3));
    stage.tilemap(&MAP, TilemapType::Hexagon(HexCoordSystem::RowOdd)).insert(rules);
    stage
        .unit(Vec2::ZERO, 0.7, GOLD)
        .insert((Walker::new(5.0).slowed_by_cost(), PathRequest::to(TilePos::new(18, 2))));
}
