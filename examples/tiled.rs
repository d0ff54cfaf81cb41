//! A map from Tiled. Its collision shapes block with no rule, and a property gives the cost of water.

mod common;

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::*;
use bevy_tilepath::prelude::*;
use common::*;

fn main() {
    let mut app = app("Click to walk. O: overlay", Vec2::ZERO, true);
    app.add_plugins(TiledPlugin(TiledPluginConfig { tiled_types_export_file: None, ..default() }));
    app.add_systems(Startup, setup).add_systems(Update, send_on_click).run();
}

fn setup(mut stage: Stage, assets: Res<AssetServer>) {
    stage.commands.spawn((
        TiledMap(assets.load("editors/depot.tmx")),
        TilemapAnchor::Center,
        TiledNav::new().cost_from("cost"),
    ));
    stage.unit(Vec2::new(-340.0, -180.0), 0.7, GOLD).insert(Walker::new(4.0));
}
