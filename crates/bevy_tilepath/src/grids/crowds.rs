use bevy::{
    ecs::entity::{EntityHashMap, MapEntities},
    platform::collections::{HashMap, HashSet},
    prelude::*,
    tasks::{ComputeTaskPool, TaskPool},
};
use tilepath::*;

/// Names an agent of one of a grid's two crowds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum CrowdId {
    OnTiles(AgentId),
    Free(AgentId),
}

/// The two crowds of a grid behind one face, and the entity of each of their agents.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Crowds<Tiles = TileCrowd> {
    pub on_tiles: Tiles,
    pub free: FreeCrowd,
    entities: HashMap<CrowdId, Entity>,
    ids: EntityHashMap<CrowdId>,
    stand_ins: Vec<StandIn>,
}

/// An occupant that never moves, and keeps the others off a cell for a body that the game moves.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
struct StandIn {
    id: AgentId,
    cell: Cell,
    body: Entity,
}

/// Makes the same call on whichever crowd has the agent.
macro_rules! either {
    ($crowds:ident, $id:ident.$call:ident($($before:expr),*; $($after:expr),*)) => {
        match $id {
            CrowdId::OnTiles(id) => $crowds.on_tiles.$call($($before,)* id, $($after),*),
            CrowdId::Free(id) => $crowds.free.$call($($before,)* id, $($after),*),
        }
    };
}

impl Crowds {
    pub fn entity(&self, id: CrowdId) -> Option<Entity> {
        let stand_in = || self.stand_ins.iter().find(|it| CrowdId::OnTiles(it.id) == id);
        self.entities.get(&id).copied().or_else(|| Some(stand_in()?.body))
    }

    /// Keeps occupants off those of these cells that are free, and off no others.
    pub fn hold_cells(&mut self, grid: &Grid, held: &[(Cell, Entity)]) {
        let Self { on_tiles, stand_ins, entities, .. } = self;
        let is_needed = |_: &_| entities.keys().any(|id| matches!(id, CrowdId::OnTiles(_)));
        let held = held.first().filter(is_needed).map_or(&[][..], |_| held);
        let wanted: HashSet<_> = held.iter().copied().collect();
        for gone in stand_ins.extract_if(.., |it| !wanted.contains(&(it.cell, it.body))) {
            _ = on_tiles.remove(gone.id);
        }
        for &(cell, body) in held {
            if on_tiles.occupant(cell).is_none() && grid.is_open(ProfileId::default(), cell) {
                stand_ins.extend(on_tiles.add(grid, cell, cell_holder()).map(|id| StandIn {
                    id,
                    cell,
                    body,
                }));
            }
        }
    }

    pub fn id(&self, entity: Entity) -> Option<CrowdId> {
        self.ids.get(&entity).copied()
    }

    #[cfg(feature = "rollback")]
    pub fn members(&self) -> impl Iterator<Item = Entity> {
        self.ids.keys().copied()
    }

    pub fn add(
        &mut self,
        grid: &Grid,
        entity: Entity,
        on_tiles: bool,
        (point, cell): (Point, Cell),
        agent: CrowdAgent,
    ) -> Result<CrowdId, CrowdError> {
        self.remove(entity);
        let id = if on_tiles {
            CrowdId::OnTiles(self.on_tiles.add(grid, cell, agent)?)
        } else {
            CrowdId::Free(self.free.add(grid, point, cell.floor, agent)?)
        };
        self.entities.insert(id, entity);
        self.ids.insert(entity, id);
        Ok(id)
    }

    pub fn remove(&mut self, entity: Entity) {
        if let Some(id) = self.ids.remove(&entity) {
            self.entities.remove(&id);
            _ = either!(self, id.remove(;));
        }
    }

    pub fn configure(
        &mut self,
        grid: &Grid,
        id: CrowdId,
        agent: CrowdAgent,
    ) -> Result<(), CrowdError> {
        either!(self, id.configure(grid; agent))
    }

    pub fn teleport(
        &mut self,
        grid: &Grid,
        id: CrowdId,
        (point, cell): (Point, Cell),
    ) -> Result<(), CrowdError> {
        match id {
            CrowdId::OnTiles(id) => self.on_tiles.teleport(grid, id, cell),
            CrowdId::Free(id) => self.free.teleport(grid, id, point, cell.floor),
        }
    }

    /// Traffic never changes a route that the game has given.
    pub fn send(
        &mut self,
        grid: &Grid,
        entity: Entity,
        query: &RouteQuery,
        route: Route,
        is_given: bool,
        end_point: Option<Point>,
    ) {
        _ = match self.id(entity) {
            Some(CrowdId::OnTiles(id)) if is_given => self.on_tiles.send_along(id, query, route),
            Some(CrowdId::OnTiles(id)) => self.on_tiles.send(id, query, route),
            Some(CrowdId::Free(id)) => self.free.send(id, query, route).and_then(|()| {
                end_point.map_or(Ok(()), |point| self.free.set_end_point(grid, id, point))
            }),
            None => Ok(()),
        };
    }

    pub fn step(&mut self, grid: &Grid, id: CrowdId, to: Cell) -> Result<(), CrowdError> {
        let CrowdId::OnTiles(id) = id else { return Ok(()) };
        self.on_tiles.step(grid, id, to)
    }

    pub fn open_door(&mut self, id: CrowdId) {
        _ = either!(self, id.open_door(;));
    }

    pub fn is_at_door(&self, id: CrowdId) -> bool {
        either!(self, id.is_at_door(;))
    }

    pub fn stop(&mut self, entity: Entity) {
        _ = self.id(entity).map(|id| either!(self, id.stop(;)));
    }

    pub fn finish_link(&mut self, id: CrowdId) {
        _ = either!(self, id.finish_link(;));
    }

    pub fn cell(&self, id: CrowdId) -> Option<Cell> {
        either!(self, id.cell(;))
    }

    pub fn route(&self, id: CrowdId) -> Option<(&Route, usize)> {
        either!(self, id.route(;))
    }

    pub fn position(&self, grid: &Grid, id: CrowdId) -> Option<(Point, i32)> {
        match id {
            CrowdId::OnTiles(id) => self.on_tiles.position(grid, id),
            CrowdId::Free(id) => self.free.position(id),
        }
    }

    pub fn waiting_for(&self, id: CrowdId) -> Option<Entity> {
        let CrowdId::OnTiles(id) = id else { return None };
        self.entity(CrowdId::OnTiles(self.on_tiles.waiting_for(id)?))
    }

    /// Gives a scheduler the searches that the crowds want.
    pub fn submit<K: Clone + Eq + std::hash::Hash>(
        &mut self,
        scheduler: &mut Scheduler<K>,
        key: fn(CrowdId) -> K,
    ) {
        self.on_tiles.reroutes().submit(scheduler, |id| key(CrowdId::OnTiles(id)));
        self.free.reroutes().submit(scheduler, |id| key(CrowdId::Free(id)));
    }

    pub fn answer(&mut self, id: CrowdId, result: Result<Route, RouteError>) {
        match id {
            CrowdId::OnTiles(id) => self.on_tiles.reroutes().answer(id, result),
            CrowdId::Free(id) => self.free.reroutes().answer(id, result),
        }
    }

    /// Moves both crowds, and lists each event with its agent and the one that it blames.
    pub fn tick(&mut self, grid: &Grid, seconds: f64) -> Vec<(Entity, CrowdEvent, Option<Entity>)> {
        if self.entities.is_empty() {
            return Vec::new();
        }
        let on_tiles = self.on_tiles.tick_hosted(grid, seconds).iter().map(|&event| (true, event));
        let free = self.free.tick_hosted_with(grid, seconds, on_threads).iter();
        let events: Vec<_> = on_tiles.chain(free.map(|&event| (false, event))).collect();
        let named = events.into_iter().filter_map(|(is_on_tiles, event)| {
            let id = if is_on_tiles { CrowdId::OnTiles } else { CrowdId::Free };
            let blamed = if let CrowdEvent::Blocked { by, .. } = event { by } else { None };
            let agent = *self.entities.get(&id(event.agent()))?;
            Some((agent, event, blamed.and_then(|by| self.entity(id(by)))))
        });
        named.collect()
    }

    #[cfg(feature = "rollback")]
    pub fn snapshot(&self) -> Crowds<internal::TileCrowdSnapshot> {
        Crowds {
            on_tiles: self.on_tiles.snapshot(),
            free: self.free.clone(),
            entities: self.entities.clone(),
            ids: self.ids.clone(),
            stand_ins: self.stand_ins.clone(),
        }
    }

    #[cfg(feature = "rollback")]
    pub fn restore(&mut self, snapshot: Crowds<internal::TileCrowdSnapshot>, grid: &Grid) {
        let Crowds { on_tiles, free, entities, ids, stand_ins } = snapshot;
        self.on_tiles.restore(on_tiles, grid);
        self.free = free;
        self.entities = entities;
        self.ids = ids;
        self.stand_ins = stand_ins;
    }
}

fn on_threads(tasks: &mut [CrowdTask]) {
    ComputeTaskPool::get_or_init(TaskPool::default).scope(|scope| {
        for task in tasks {
            scope.spawn(async { task.run() });
        }
    });
}

impl<Tiles> MapEntities for Crowds<Tiles> {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.entities.values_mut().for_each(|entity| entity.map_entities(mapper));
        self.ids = self.entities.iter().map(|(&id, &entity)| (entity, id)).collect();
        self.stand_ins.iter_mut().for_each(|stand_in| stand_in.body.map_entities(mapper));
    }
}

/// An occupant that only keeps others off a cell, whatever its tile is.
pub(crate) fn cell_holder() -> CrowdAgent {
    CrowdAgent::new(Pace::new(0.0)).holds_ground(true).marks_its_cell(true)
}
