//! Takes a snapshot to another world.

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet, MapEntities},
    prelude::*,
};
use tilepath::{Save, internal::StableHasher, limits::MAX_FILE_BYTES};

use super::{NavSnapshot, SnapshotError, State};

/// Raise it with any change to a type that a snapshot holds, so that older bytes are refused.
const LAYOUT: u32 = 2;

impl Save for State {
    const KIND: &'static str = "NavSnapshot";
}

/// Working state is too intricate to check part by part, so it is read only if it is just as it was written.
fn seal_of(body: &[u8]) -> [u8; 8] {
    StableHasher::of((env!("CARGO_PKG_VERSION"), LAYOUT, body)).to_le_bytes()
}

impl NavSnapshot {
    /// Writes it for a peer that joins late, or for a save that resumes exactly.
    ///
    /// The bytes hold working state, so only the same release of this plugin reads them. Beside a save that must
    /// last, keep one by Bevy's world serialization.
    ///
    /// # Errors
    /// If an order has a [`StepRule`](crate::StepRule), or there would be too many bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SnapshotError> {
        let mut bytes = self.state.to_bytes().map_err(|_| SnapshotError::Unwritable)?;
        bytes.extend(seal_of(&bytes));
        Ok(bytes)
    }

    /// Reads what [`Self::to_bytes`] wrote. It finds accidents and not forgeries, so trust the sender.
    ///
    /// # Errors
    /// If the bytes are damaged, or another release wrote them.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SnapshotError> {
        let sealed = bytes.split_last_chunk().filter(|(body, _)| body.len() <= MAX_FILE_BYTES);
        let whole = sealed.filter(|(body, seal)| seal_of(body) == **seal);
        let state = whole.and_then(|(body, _)| State::from_bytes(body).ok());
        Ok(Self { origin: None, state: state.ok_or(SnapshotError::Unreadable)? })
    }
}

/// Lists the entities that it is asked to map.
#[derive(Default)]
struct Census(Vec<Entity>);

impl EntityMapper for Census {
    fn get_mapped(&mut self, source: Entity) -> Entity {
        self.0.push(source);
        source
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

impl State {
    /// Maps each entity that it only names to one that is gone, since its id may mean something else here.
    pub(super) fn disown_strangers(&self, world: &mut World, entities: &mut EntityHashMap<Entity>) {
        let Self { mut rows, mut due, mut squads, mut sheets, mut grids, .. } = self.clone();
        let mut named = Census::default();
        rows.map_entities(&mut named);
        due.map_entities(&mut named);
        squads.map_entities(&mut named);
        sheets.map_entities(&mut named);
        grids.map_entities(&mut named);
        let own: EntityHashSet = rows.iter().map(|row| row.entity).collect();
        let empty_grids: EntityHashSet = grids.iter().map(|grid| grid.entity).collect();
        for stranger in named.0.into_iter().filter(|entity| !own.contains(entity)) {
            entities.entry(stranger).or_insert_with(|| {
                let stand_in = world.spawn_empty().id();
                // The entity of a grid need have no component.
                if !empty_grids.contains(&stranger) {
                    world.despawn(stand_in);
                }
                stand_in
            });
        }
    }
}
