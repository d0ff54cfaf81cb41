//! The charge, its blast, and the guards that it brings.

use bevy::prelude::*;
use bevy_tilepath::tilepath::{Area, Cell};

use super::{Guard, InLevel, Play, level::place, walls::Walls};
use crate::{art::Texture, mission::Symbol};

const FUSE_SECONDS: f32 = 1.5;
const SECONDS_TO_RESPOND: f32 = 1.5;
const SECONDS_BETWEEN_GUARDS: f32 = 0.25;

/// A charge that has been planted.
#[derive(Component)]
#[require(InLevel)]
pub struct Fuse {
    cell: Cell,
    left: f32,
}

impl Fuse {
    pub(super) fn new(cell: Cell) -> Self {
        Self { cell, left: FUSE_SECONDS }
    }
}

/// Where a charge went off.
#[derive(Component)]
#[require(InLevel)]
pub struct Blast {
    cell: Cell,
    /// The seconds since.
    pub age: f32,
    guards_sent: u8,
}

pub(super) fn burn(
    mut commands: Commands,
    time: Res<Time>,
    play: Res<Play>,
    mut walls: Walls,
    mut fuses: Query<(Entity, &mut Fuse)>,
) {
    for (entity, mut fuse) in &mut fuses {
        fuse.left -= time.delta_secs();
        if fuse.left <= 0.0 {
            let cracked = Area::from(fuse.cell)
                .grown(1)
                .cells()
                .filter(|&cell| play.mission.symbol(cell) == Some(Symbol::CrackedWall));
            cracked.for_each(|cell| walls.set(cell, Texture::Rubble));
            commands.entity(entity).despawn();
            commands.spawn((Blast { cell: fuse.cell, age: 0.0, guards_sent: 0 }, place(fuse.cell)));
        }
    }
}

pub(super) fn send_guards(
    mut commands: Commands,
    time: Res<Time>,
    play: Res<Play>,
    mut blasts: Query<&mut Blast>,
) {
    for mut blast in &mut blasts {
        blast.age += time.delta_secs();
        let is_due =
            blast.age > SECONDS_TO_RESPOND + f32::from(blast.guards_sent) * SECONDS_BETWEEN_GUARDS;
        if is_due && blast.guards_sent < play.mission.reinforcements {
            let doors: Vec<_> = play.mission.find(Symbol::Barracks).collect();
            commands.spawn(Guard::reinforcement(
                doors[usize::from(blast.guards_sent) % doors.len()],
                blast.cell,
            ));
            blast.guards_sent += 1;
        }
    }
}
