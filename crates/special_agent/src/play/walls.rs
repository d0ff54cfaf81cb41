//! Raises and removes walls. The pathfinder notices the tiles by itself.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::{prelude::*, tilepath::Cell};

use super::{Order, Play, center};
use crate::{art::Texture, mission::Symbol};

/// North, east, south and west, as the bits of a wall's texture.
const SIDES: [(i32, i32); 4] = [(0, 1), (1, 0), (0, -1), (-1, 0)];

pub(super) fn joined(cell: Cell, is_wall: impl Fn(Cell) -> bool) -> Texture {
    Texture::Wall(
        (0..).zip(SIDES).map(|(bit, (x, y))| u8::from(is_wall(cell.offset(x, y))) << bit).sum(),
    )
}

#[derive(SystemParam)]
pub(super) struct Walls<'w, 's> {
    floors: Query<'w, 's, (&'static TileStorage, &'static OnFloor)>,
    textures: Query<'w, 's, &'static mut TileTextureIndex>,
}

impl Walls<'_, '_> {
    fn tile(&self, cell: Cell) -> Option<Entity> {
        let (storage, _) = self.floors.iter().find(|(_, floor)| floor.0 == cell.floor)?;
        storage.checked_get(&TilePos::new(cell.x.try_into().ok()?, cell.y.try_into().ok()?))
    }

    fn is_wall(&self, cell: Cell) -> bool {
        let index = self.tile(cell).and_then(|tile| self.textures.get(tile).ok());
        index.is_some_and(|index| Texture::walls().any(|wall| wall.index() == index.0))
    }

    fn paint(&mut self, cell: Cell, texture: Texture) {
        if let Some(mut index) = self.tile(cell).and_then(|tile| self.textures.get_mut(tile).ok()) {
            index.0 = texture.index();
        }
    }

    /// Changes a tile, and joins up the walls round it.
    pub fn set(&mut self, cell: Cell, texture: Texture) {
        self.paint(cell, texture);
        for near in SIDES.into_iter().chain([(0, 0)]).map(|(x, y)| cell.offset(x, y)) {
            if self.is_wall(near) {
                self.paint(near, joined(near, |other| self.is_wall(other)));
            }
        }
    }
}

pub(super) fn toggle(
    mut orders: MessageReader<Order>,
    play: Res<Play>,
    mut walls: Walls,
    people: Query<(&Transform, &OnFloor), With<Walker>>,
) {
    for order in orders.read().filter(|_| play.mission.is_sandbox) {
        let &Order::ToggleWall(cell) = order else { continue };
        let is_taken = people.iter().any(|(at, floor)| {
            floor.0 == cell.floor && at.translation.xy().distance(center(cell)) < super::TILE * 0.6
        });
        match play.mission.symbol(cell) {
            Some(Symbol::Water) if walls.is_wall(cell) => walls.set(cell, Texture::Water),
            _ if walls.is_wall(cell) => walls.set(cell, Texture::floor(cell)),
            Some(Symbol::Floor | Symbol::Wall | Symbol::Water | Symbol::Start) if !is_taken => {
                walls.set(cell, Texture::Wall(0))
            }
            _ => {}
        }
    }
}
