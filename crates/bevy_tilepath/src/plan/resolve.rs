//! Turns an agent and its request into a query on a grid.

use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};
use bevy_ecs_tilemap::prelude::*;
use tilepath::{Cell, Point, ProfileId, RouteQuery};

use crate::{
    agent::*,
    grids::{Ancestry, NavGrid, NavGrids, SharedField, local_of, world_of},
    map::*,
    sync::profile_on,
};

/// Why there is no query.
pub(super) enum Setback {
    NoMapYet,
    Failed(PathFailure),
}

impl From<PathFailure> for Setback {
    fn from(reason: PathFailure) -> Self {
        Self::Failed(reason)
    }
}

/// What an entity says of where it is and how it moves.
#[derive(QueryData)]
pub(super) struct Mover {
    pub entity: Entity,
    pub floor: &'static OnFloor,
    pub named: Option<&'static OnGrid>,
    pub profile: Option<&'static NavProfile>,
    pub is_round: Has<Avoidance>,
}

/// Where an agent stands.
pub(super) struct Stance<'a> {
    pub nav: &'a NavGrid,
    pub profile: ProfileId,
    pub position: Point,
    pub cell: Cell,
}

#[derive(SystemParam)]
pub(super) struct Places<'w, 's> {
    ancestry: Ancestry<'w, 's>,
    targets: Query<
        'w,
        's,
        (Has<Transform>, Option<&'static OnFloor>, Option<(&'static TilePos, &'static TilemapId)>),
    >,
    layers: Query<'w, 's, (Option<&'static CellOffset>, Option<&'static OnFloor>), With<NavLayer>>,
}

impl Places<'_, '_> {
    pub fn exists(&self, entity: Entity) -> bool {
        self.ancestry.contains(entity)
    }

    fn position(&self, entity: Entity) -> Vec3 {
        match self.ancestry.get(entity) {
            Ok((Some(transform), None)) => transform.translation,
            _ => world_of(entity, |entity| local_of(&self.ancestry, entity)).translation.as_vec3(),
        }
    }

    /// `before` is the grid that it was last on.
    pub fn stance<'a>(
        &self,
        grids: &'a NavGrids,
        mover: &MoverItem,
        before: Option<Entity>,
    ) -> Result<Stance<'a>, Setback> {
        let (position, floor, named) =
            (self.position(mover.entity), mover.floor.0, mover.named.map(|named| named.0));
        if !position.is_finite() {
            return Err(PathFailure::InvalidPosition.into());
        }
        let nav = grids.locate(named, before, position, floor).map_err(|miss| {
            let is_gone = named.is_some_and(|named| !self.exists(named));
            PathFailure::of_grid(miss)
                .or(is_gone.then_some(PathFailure::MapGone))
                .map_or(Setback::NoMapYet, Setback::Failed)
        })?;
        let profile = match (mover.profile, mover.is_round) {
            (None, false) => ProfileId::default(),
            (held, is_round) => nav
                .grid()
                .find_profile(&profile_on(nav, held, is_round))
                .ok_or(PathFailure::InvalidProfile)?,
        };
        let position =
            nav.point_at(position, floor).ok_or(PathFailure::StartOutside)? - nav.bulk(profile);
        let cell = nav
            .grid()
            .topology()
            .cell_at(position)
            .ok_or(PathFailure::StartOutside)?
            .on_floor(floor);
        Ok(Stance { nav, profile, position, cell })
    }

    pub fn goal(&self, nav: &NavGrid, goal: &Goal) -> Result<tilepath::Goal, PathFailure> {
        let under = |position: Vec3, floor| {
            let miss = if position.is_finite() {
                PathFailure::GoalOutside
            } else {
                PathFailure::InvalidRequest
            };
            nav.cell_under(position, floor).ok_or(miss)
        };
        goal.resolve(|place| match place {
            PlaceKind::Cell(cell) => Ok(cell.into()),
            PlaceKind::World { position, floor } => under(position, floor),
            PlaceKind::Entity(entity) => match self.targets.get(entity) {
                Ok((true, floor, _)) => {
                    under(self.position(entity), floor.map_or(0, |floor| floor.0))
                }
                Ok((false, _, Some((tile, map)))) => {
                    let (offset, floor) = self.layers.get(map.0).unwrap_or_default();
                    let at = offset
                        .map_or(IVec2::ZERO, |offset| offset.0)
                        .saturating_add_unsigned((*tile).into());
                    Ok(Cell::new(at.x, at.y).on_floor(floor.map_or(0, |floor| floor.0)))
                }
                _ => Err(PathFailure::TargetGone),
            },
        })
    }
}

/// One search to run.
#[derive(Debug)]
pub(super) struct Job {
    /// Its place in the queue.
    pub place: u64,
    pub entity: Entity,
    pub order: u32,
    pub grid: Entity,
    pub profile: ProfileId,
    pub query: RouteQuery,
    pub position: Point,
    pub can_share: bool,
}

impl Job {
    pub fn can_use(&self, shared: &SharedField) -> bool {
        self.can_share && shared.profile == self.profile && shared.goal == *self.query.goal()
    }
}

impl Stance<'_> {
    /// The cell to plan from.
    pub fn origin(&self, agent: &Agent, path: Option<&Path>, member: Option<&Membership>) -> Cell {
        let (nav, grid) = (self.nav, self.nav.grid());
        let in_crowd = member.and_then(|member| nav.crowds.cell(member.seat));
        let follower = path
            .filter(|path| path.grid == nav.entity() && path.route().profile() == self.profile)
            .map(|path| &path.follower);
        let on_path = follower.filter(|follower| {
            agent.at_link.is_some()
                || follower.reached().cell().floor == self.cell.floor
                    && follower.is_on_course(grid, self.position)
        });
        // One whose cell has closed on it in mid-step goes back, and not on through the wall.
        let is_behind = |&cell: &Cell| {
            let is_near = cell.floor == self.cell.floor
                && grid.topology().center(cell).distance(self.position) < RETREAT_REACH;
            is_near && grid.is_open(self.profile, cell)
        };
        let behind = agent.cell.filter(|_| !grid.is_open(self.profile, self.cell));
        let retreat = agent.retreat.map(|(cell, _)| cell).or(behind).filter(is_behind);
        in_crowd
            .or(on_path.map(|follower| follower.origin(grid, self.position)))
            .or(retreat)
            .unwrap_or(self.cell)
    }
}
