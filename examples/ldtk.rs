//! Two adjoining levels from LDtk, which form one grid.

mod common;

use bevy::prelude::*;
use bevy_ecs_ldtk::prelude::*;
use bevy_tilepath::prelude::*;
use common::*;

fn main() {
    let level_spawn_behavior =
        LevelSpawnBehavior::UseWorldTranslation { load_level_neighbors: true };
    let mut app = app("Click to walk. O: overlay", Vec2::new(480.0, -200.0), true);
    app.add_plugins(LdtkPlugin).insert_resource(LevelSelection::index(0)).insert_resource(
        LdtkSettings { level_spawn_behavior, set_clear_color: SetClearColor::No, ..default() },
    );
    app.add_systems(Startup, setup).add_systems(Update, send_on_click).run();
}

fn setup(mut stage: Stage, assets: Res<AssetServer>) {
    let rules = LdtkNav::new()
        .blocking(LdtkMatch::named("wall"))
        .rule(LdtkMatch::tag("Water"), TileRule::new().cost(3));
    stage.commands.spawn((
        LdtkWorldBundle { ldtk_handle: assets.load("editors/cellar.ldtk").into(), ..default() },
        rules,
    ));
    stage.unit(Vec2::new(60.0, -340.0), 0.7, GOLD).insert(Walker::new(4.0));
}
