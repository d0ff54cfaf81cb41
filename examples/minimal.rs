//! An agent walks round a row of crates.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, TilemapPlugin, PathfindingPlugin::default()))
        .add_systems(Startup, setup)
        .run();
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn((Camera2d, Transform::from_xyz(460.0, 220.0, 0.0)));
    let tilemap = spawn_tilemap(&mut commands, assets.load("tiles.png"));

    // Mark the map, ask for a path, add a walker.
    commands.entity(tilemap).insert(NavLayer::new().blocking([3]));
    commands
        .spawn((
            Sprite::from_color(Color::WHITE, Vec2::splat(24.0)),
            Transform::from_xyz(80.0, 80.0, 1.0),
            PathRequest::to(TilePos { x: 20, y: 3 }),
            Walker::new(6.0),
        ))
        .observe(|_: On<Arrived>| info!("there"))
        .observe(|failed: On<PathFailed>| warn!("{}", failed.reason));
}

/// An ordinary tilemap. Texture 0 is floor, and 3 is a crate.
fn spawn_tilemap(commands: &mut Commands, texture: Handle<Image>) -> Entity {
    let (size, tile_size) = (TilemapSize::new(24, 12), TilemapTileSize::new(40.0, 40.0));
    let (tilemap, mut storage) = (commands.spawn_empty().id(), TileStorage::empty(size));
    for position in (0..size.x).flat_map(|x| (0..size.y).map(move |y| TilePos { x, y })) {
        let texture_index =
            TileTextureIndex(if position.x == 11 && position.y < 9 { 3 } else { 0 });
        let tile =
            TileBundle { position, texture_index, tilemap_id: TilemapId(tilemap), ..default() };
        storage.set(&position, commands.spawn(tile).id());
    }
    let (texture, grid_size) = (TilemapTexture::Single(texture), tile_size.into());
    commands
        .entity(tilemap)
        .insert(TilemapBundle { size, tile_size, grid_size, storage, texture, ..default() })
        .id()
}
