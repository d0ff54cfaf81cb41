//! Four kinds of mover on one grid.

mod common;

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::{
    prelude::*,
    tilepath::{Profile, Terrain},
};
use common::*;

const MAP: [&str; 14] = [
    "..........#.....~~~.........",
    "..........#.................",
    "................~~~.........",
    "..........#.....~~~.........",
    "..........#.....~~~~........",
    "...,,,....#......~~~~~~~~...",
    "..,,,,,...#......~~~~~~~~...",
    "..,,,,,...#.....~~~~........",
    "...,,,....#.....~~~.........",
    "..........#.....~~~...##....",
    "......................##....",
    "............................",
    "~~~~~~~~~~~~~~~~~~~.........",
    "~~~~~~~~~~~~~~~~~~~.........",
];
const SEA: Terrain = Terrain(1);
const SWAMP: Terrain = Terrain(2);

fn main() {
    let mut app = app(
        "Click to send all: infantry (gold), a large tank (mint), a boat (white) and a flyer (rose). O: overlay",
        at(27, 13) / 2.0,
        true,
    );
    app.add_systems(Startup, setup).add_systems(Update, send_on_click).run();
}

fn setup(mut stage: Stage) {
    let rules = NavLayer::new()
        .blocking([WALL])
        .rule([WATER], TileRule::new().terrain(SEA))
        .rule([MUD], TileRule::new().terrain(SWAMP));
    stage.tilemap(&MAP, TilemapType::Square).insert(rules);
    let on_land = Profile::new().forbid_terrain(SEA);
    let units = [
        (at(1, 11), 0.6, GOLD, on_land.clone().terrain_cost(SWAMP, 2)),
        (at(1, 10) - TILE / 2.0, 1.8, MINT, on_land.size(2).forbid_terrain(SWAMP)),
        (at(1, 0), 0.8, Color::WHITE, Profile::new().only_terrain([SEA])),
        (at(1, 6), 0.6, ROSE, Profile::new().ignore_costs()),
    ];
    for (position, width, color, profile) in units {
        stage
            .unit(position, width, color)
            .insert((Walker::new(4.0).slowed_by_cost(), NavProfile(profile)));
    }
}
