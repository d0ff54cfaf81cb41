use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
};

use bevy::{platform::collections::HashMap, prelude::*};
use tilepath::*;

use super::{Crowds, Frame, Seat};

/// One grid: the core's [`Grid`], where it lies in the world, and who is on it.
#[derive(Debug)]
pub struct NavGrid {
    entity: Entity,
    pub(crate) grid: Grid,
    /// By floor.
    pub(crate) frames: BTreeMap<i32, Frame>,
    pub(crate) links: HashMap<LinkId, Entity>,
    /// The profiles that get speed-up tables.
    pub(crate) in_use: Vec<ProfileId>,
    pub(crate) fields: Vec<SharedField>,
    pub(crate) crowds: Crowds,
    /// Whether the last sync added a layer, which may let a partial path go further.
    pub(crate) has_grown: bool,
    finders: Mutex<Vec<Pathfinder>>,
}

/// A field that the planner keeps for a goal that many agents have.
#[derive(Debug)]
pub(crate) struct SharedField {
    pub profile: ProfileId,
    pub goal: Goal,
    pub field: Field,
    /// The frames since it was last wanted.
    pub unused: u32,
}

impl NavGrid {
    pub(crate) fn new(entity: Entity, mut grid: Grid) -> Self {
        // This tells the grid that its tables are kept within a budget, so that a game's own searches
        // cannot change what the planner does.
        _ = grid.prepare_some(ProfileId::default(), &mut Budget::new(0));
        let (frames, links, in_use, fields, crowds, finders) = default();
        Self { entity, grid, frames, links, in_use, fields, crowds, has_grown: true, finders }
    }

    /// The grid's entity.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// The grid itself, for every question of the core: ranges, fields, sight and more.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The cell of a floor under a world position, if that lies within the grid's area. A position on the
    /// border between two squares belongs to the higher one.
    pub fn cell_at(&self, position: Vec3, floor: i32) -> Option<Cell> {
        self.cell_under(position, floor).filter(|&cell| self.grid.area().contains(cell))
    }

    /// The same, on the grid or off it.
    pub(crate) fn cell_under(&self, position: Vec3, floor: i32) -> Option<Cell> {
        Some(self.grid.topology().cell_at(self.point_at(position, floor)?)?.on_floor(floor))
    }

    /// The cell of a floor that a ray meets, such as the one under the cursor from
    /// `Camera::viewport_to_world`. It works in 2D and in 3D.
    pub fn cell_on_ray(&self, ray: Ray3d, floor: i32) -> Option<Cell> {
        self.cell_at(self.frame(floor)?.hit(ray)?.as_vec3(), floor)
    }

    /// The world position of a cell's centre, if its floor has a layer.
    pub fn center(&self, cell: Cell) -> Option<Vec3> {
        self.position(self.grid.topology().center(cell), cell.floor)
    }

    /// The point of a floor under a world position, in cells.
    pub fn point_at(&self, position: Vec3, floor: i32) -> Option<Point> {
        Some(self.frame(floor)?.point(position.as_dvec3()))
    }

    /// The world position of a point on a floor, such as [`Step::point`].
    pub fn position(&self, point: Point, floor: i32) -> Option<Vec3> {
        Some(self.frame(floor)?.position(point).as_vec3())
    }

    /// Runs a search now, outside the frame's budget, with a pathfinder that is kept warm for the purpose.
    ///
    /// ```
    /// # use bevy_tilepath::{NavGrid, tilepath::*};
    /// fn cost(nav: &NavGrid, query: &RouteQuery) -> Option<f64> {
    ///     Some(nav.search(|finder, grid| finder.find(grid, query)).ok()?.cost())
    /// }
    /// ```
    pub fn search<T>(&self, search: impl FnOnce(&mut Pathfinder, &Grid) -> T) -> T {
        let finders = || self.finders.lock().unwrap_or_else(PoisonError::into_inner);
        let mut finder = finders().pop().unwrap_or_default();
        let result = search(&mut finder, &self.grid);
        finders().push(finder);
        result
    }

    /// The [`Occupant`](crate::Occupant) that stands on a cell, or is stepping off or onto it.
    pub fn occupant(&self, cell: Cell) -> Option<Entity> {
        self.crowds.entity(Seat::OnTiles(self.crowds.on_tiles.occupant(cell)?))
    }

    /// The [`NavLink`](crate::NavLink) entity of a link, such as [`Step::link`].
    pub fn link_entity(&self, link: LinkId) -> Option<Entity> {
        self.links.get(&link).copied()
    }

    /// The fields that the plugin keeps because many agents share their goals.
    pub fn shared_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().map(|shared| &shared.field)
    }

    #[inline]
    pub(crate) fn frame(&self, floor: i32) -> Option<&Frame> {
        self.frames.get(&floor)
    }

    /// How far a mover's `Transform` lies from the centre of its cell.
    #[inline]
    pub(crate) fn bulk(&self, profile: ProfileId) -> Point {
        let half = self
            .grid
            .profile(profile)
            .map_or(0.0, |profile| f64::from(profile.footprint() - 1) / 2.0);
        Point::new(half, half)
    }
}
