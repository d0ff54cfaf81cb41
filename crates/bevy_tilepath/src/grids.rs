//! The grids, and where they lie in the world.

mod bucket;
mod crowds;
mod frame;
mod nav_grid;

use std::collections::BTreeMap;

use bevy::{ecs::entity::EntityHashMap, prelude::*};

pub(crate) use self::bucket::Bucket;
pub(crate) use self::crowds::{CrowdId, Crowds, cell_holder};
pub(crate) use self::frame::{Ancestry, Basis, Frame, local_of, position_of, world_of};
pub use self::nav_grid::NavGrid;
#[cfg(feature = "rollback")]
pub(crate) use self::nav_grid::Seen;
pub(crate) use self::nav_grid::{Asker, GridSettings, Resize};

/// Every grid, by its entity. It is for reading and asking: edits go through components.
///
/// ```
/// use bevy::prelude::*;
/// use bevy_tilepath::{prelude::*, tilepath::*};
///
/// fn can_the_guard_see_the_door(grids: Res<NavGrids>, guard: Single<&GlobalTransform, With<Walker>>) {
///     let Some(nav) = grids.single() else { return };
///     if let Some(cell) = nav.cell_at(guard.translation(), 0) {
///         info!("{}", nav.grid().can_see(cell, Cell::new(4, 9)));
///     }
/// }
/// # bevy::ecs::system::assert_is_system(can_the_guard_see_the_door);
/// ```
#[derive(Resource, Debug, Default)]
pub struct NavGrids {
    pub(crate) grids: BTreeMap<Entity, NavGrid>,
    /// The grid that each layer is part of.
    pub(crate) aliases: EntityHashMap<Entity>,
    /// Grids that will come, or that lack a part that is on its way.
    pub(crate) loading: Vec<Entity>,
    /// Grids that could not be made.
    pub(crate) failed: Vec<Entity>,
    /// Whether the last sync added, removed or reshaped a grid, and whether it found one moved.
    pub(crate) were_reshaped: bool,
    pub(crate) were_moved: bool,
}

/// Why no grid was found for an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NoGrid {
    NotYet,
    Failed,
    Ambiguous,
    Outside,
}

impl NavGrids {
    /// The grid of an entity that is one, or that is a layer of one.
    pub fn get(&self, entity: Entity) -> Option<&NavGrid> {
        self.grids.get(&entity).or_else(|| self.grids.get(self.aliases.get(&entity)?))
    }

    /// The grid, if there is exactly one.
    pub fn single(&self) -> Option<&NavGrid> {
        self.grids.values().next().filter(|_| self.grids.len() == 1)
    }

    /// Every grid.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &NavGrid> + Clone {
        self.grids.values()
    }

    /// A grid that is known to be there.
    pub(crate) fn edit(&mut self, grid: Entity) -> &mut NavGrid {
        self.grids.get_mut(&grid).expect("grids come and go only in a sync")
    }

    /// The grid whose crowd has an entity, and its id there.
    pub(crate) fn crowd_of(&self, entity: Entity) -> Option<(Entity, CrowdId)> {
        self.iter().find_map(|nav| Some((nav.entity(), nav.crowds.id(entity)?)))
    }

    /// The grid of something at a position: the one `named`, or else the only one that it could be on.
    /// One that it was on `before` is kept for as long as it is still over it.
    pub(crate) fn locate(
        &self,
        named: Option<Entity>,
        before: Option<Entity>,
        position: Vec3,
        floor: i32,
    ) -> Result<&NavGrid, NoGrid> {
        let is_under = |nav: &&NavGrid| {
            nav.cell_at(position, floor).is_some_and(|cell| !nav.grid().tile(cell).void)
        };
        let nav = match named {
            Some(named) => self.get(named).ok_or(if self.failed.contains(&named) {
                NoGrid::Failed
            } else {
                NoGrid::NotYet
            })?,
            None if self.grids.len() == 1 && self.loading.is_empty() && self.failed.is_empty() => {
                self.single().ok_or(NoGrid::NotYet)?
            }
            None => {
                let mut under = self.iter().filter(is_under);
                match (
                    before.and_then(|before| self.get(before)).filter(is_under),
                    under.next(),
                    under.next(),
                ) {
                    (Some(nav), ..) | (None, Some(nav), None) => nav,
                    (None, Some(_), Some(_)) => return Err(NoGrid::Ambiguous),
                    _ if !self.loading.is_empty() => return Err(NoGrid::NotYet),
                    _ if !self.failed.is_empty() => return Err(NoGrid::Failed),
                    _ if self.grids.is_empty() => return Err(NoGrid::NotYet),
                    _ => return Err(NoGrid::Outside),
                }
            }
        };
        if self.loading.contains(&nav.entity()) || nav.frames.is_empty() {
            Err(NoGrid::NotYet)
        } else {
            Ok(nav)
        }
    }
}
