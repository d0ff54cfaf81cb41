//! Spawns a mission.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::{
    prelude::*,
    tilepath::{Cell, LinkKind, Profile, Repeat, Sight},
};

use super::{Guard, Play, Watched, orders::Errand, walls};
use crate::{
    art::Texture,
    mission::{Mission, Symbol, WATER_COST},
};

/// The side of a tile, in pixels.
pub const TILE: f32 = 40.0;
pub(super) const VENT: LinkKind = LinkKind(1);
const SPY_SPEED: f32 = 5.5;
const PATROL_WAIT: f32 = 1.4;

/// It is despawned when the mission is left.
#[derive(Component, Default)]
pub struct InLevel;

/// The player's agent.
#[derive(Component)]
#[require(InLevel, Errand)]
pub struct Spy;

/// Something that lies or stands on a cell.
#[derive(Component)]
#[require(InLevel)]
pub struct Prop {
    /// What it is.
    pub symbol: Symbol,
    /// Where.
    pub cell: Cell,
}

/// The world position of a cell. All floors lie on top of each other.
pub fn center(cell: Cell) -> Vec2 {
    Vec2::new(cell.x as f32, cell.y as f32) * TILE
}

pub(super) fn place(cell: Cell) -> impl Bundle {
    (Transform::from_translation(center(cell).extend(0.0)), OnFloor(cell.floor))
}

/// Ends the mission in play, if there is one.
pub fn leave(world: &mut World) {
    let spawned: Vec<_> = world.query_filtered::<Entity, With<InLevel>>().iter(world).collect();
    spawned.into_iter().for_each(|entity| _ = world.despawn(entity));
    world.remove_resource::<Play>();
    world.insert_resource(Watched::default());
}

/// Begins a mission.
pub fn start(world: &mut World, mission: Mission) {
    leave(world);
    let grid = world.spawn(InLevel).id();
    (0..mission.area.floors() as i32).for_each(|floor| spawn_floor(world, &mission, grid, floor));
    for (cell, symbol) in mission.symbols() {
        let prop = (Prop { symbol, cell }, place(cell));
        match symbol {
            Symbol::Start => {
                _ = world.spawn((
                    Spy,
                    place(cell),
                    Walker::new(SPY_SPEED).slowed_by_cost(),
                    NavProfile(Profile::new()),
                ))
            }
            Symbol::Door(card) => {
                _ = world.spawn((prop, TileRule::new().lock(card.key()).sight(Sight::Opaque)))
            }
            Symbol::Dossier | Symbol::Keycard(_) | Symbol::Charge | Symbol::Exit => {
                _ = world.spawn(prop)
            }
            _ => {}
        }
        if let Some(above) = mission.vent_from(cell).filter(|other| other.floor > cell.floor) {
            world.spawn((InLevel, NavLink::two_way(cell, above, 2).kind(VENT)));
        }
    }
    for stops in &mission.patrols {
        let patrol = stops.iter().fold(Patrol::new(Repeat::Loop), |patrol, &stop| {
            patrol.stop(PathRequest::to(stop), PATROL_WAIT)
        });
        world.spawn((Guard::posted(stops[0], stops.get(1).copied()), patrol));
    }
    world.insert_resource(Play::new(mission));
}

fn spawn_floor(world: &mut World, mission: &Mission, grid: Entity, floor: i32) {
    let size = TilemapSize::new(mission.area.width(), mission.area.height());
    let (map, mut storage) = (world.spawn(InLevel).id(), TileStorage::empty(size));
    for (cell, symbol) in mission.symbols().filter(|(cell, _)| cell.floor == floor) {
        let texture = match symbol {
            Symbol::Wall => {
                walls::joined(cell, |other| mission.symbol(other) == Some(Symbol::Wall))
            }
            Symbol::CrackedWall => Texture::Cracked,
            Symbol::Glass => Texture::Glass,
            Symbol::Crate => Texture::Crate,
            Symbol::Water => Texture::Water,
            Symbol::Vent => Texture::Vent,
            Symbol::Barracks => Texture::Barracks,
            _ => Texture::floor(cell),
        };
        let position = TilePos::new(cell.x as u32, cell.y as u32);
        let tile = TileBundle {
            position,
            tilemap_id: TilemapId(map),
            texture_index: TileTextureIndex(texture.index()),
            ..default()
        };
        storage.set(&position, world.spawn((tile, ChildOf(map))).id());
    }
    let rules = NavLayer::new()
        .blocking(Texture::walls().chain([Texture::Cracked, Texture::Crate]).map(Texture::index))
        .rule([Texture::Glass.index()], TileRule::new().blocked().sight(Sight::Clear))
        .rule([Texture::Water.index()], TileRule::new().cost(WATER_COST));
    let shape = (
        size,
        TilemapGridSize::new(TILE, TILE),
        TilemapTileSize::new(TILE, TILE),
        TilemapType::Square,
    );
    world.entity_mut(map).insert((
        shape,
        storage,
        Transform::default(),
        rules,
        OnGrid(grid),
        OnFloor(floor),
    ));
}
