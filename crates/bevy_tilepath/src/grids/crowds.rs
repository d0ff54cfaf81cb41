use bevy::{platform::collections::HashMap, prelude::*};
use tilepath::*;

/// An agent's place in one of a grid's two crowds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Seat {
    OnTiles(AgentId),
    Free(AgentId),
}

/// The two crowds of a grid behind one face, and the entity in each seat.
#[derive(Debug, Default)]
pub(crate) struct Crowds {
    pub on_tiles: TileCrowd,
    free: FreeCrowd,
    entities: HashMap<Seat, Entity>,
}

/// Makes the same call on whichever crowd has the seat.
macro_rules! either {
    ($crowds:ident, $seat:ident.$call:ident($($before:expr),*; $($after:expr),*)) => {
        match $seat {
            Seat::OnTiles(id) => $crowds.on_tiles.$call($($before,)* id, $($after),*),
            Seat::Free(id) => $crowds.free.$call($($before,)* id, $($after),*),
        }
    };
}

impl Crowds {
    pub fn entity(&self, seat: Seat) -> Option<Entity> {
        self.entities.get(&seat).copied()
    }

    pub fn add(
        &mut self,
        grid: &Grid,
        entity: Entity,
        on_tiles: bool,
        (point, cell): (Point, Cell),
        agent: CrowdAgent,
    ) -> Result<Seat, CrowdError> {
        let seat = if on_tiles {
            Seat::OnTiles(self.on_tiles.add(grid, cell, agent)?)
        } else {
            Seat::Free(self.free.add(grid, point, cell.floor, agent)?)
        };
        self.entities.insert(seat, entity);
        Ok(seat)
    }

    pub fn remove(&mut self, seat: Seat) {
        self.entities.remove(&seat);
        _ = either!(self, seat.remove(;));
    }

    pub fn configure(
        &mut self,
        grid: &Grid,
        seat: Seat,
        agent: CrowdAgent,
    ) -> Result<(), CrowdError> {
        either!(self, seat.configure(grid; agent))
    }

    pub fn teleport(
        &mut self,
        grid: &Grid,
        seat: Seat,
        (point, cell): (Point, Cell),
    ) -> Result<(), CrowdError> {
        match seat {
            Seat::OnTiles(id) => self.on_tiles.teleport(grid, id, cell),
            Seat::Free(id) => self.free.teleport(grid, id, point, cell.floor),
        }
    }

    pub fn send(&mut self, seat: Seat, query: &RouteQuery, route: Route) {
        _ = either!(self, seat.send(; query, route));
    }

    pub fn stop(&mut self, seat: Seat) {
        _ = either!(self, seat.stop(;));
    }

    pub fn finish_link(&mut self, seat: Seat) {
        _ = either!(self, seat.finish_link(;));
    }

    pub fn cell(&self, seat: Seat) -> Option<Cell> {
        either!(self, seat.cell(;))
    }

    pub fn route(&self, seat: Seat) -> Option<(&Route, usize)> {
        either!(self, seat.route(;))
    }

    pub fn position(&self, grid: &Grid, seat: Seat) -> Option<(Point, i32)> {
        match seat {
            Seat::OnTiles(id) => self.on_tiles.position(grid, id),
            Seat::Free(id) => self.free.position(id),
        }
    }

    pub fn waiting_for(&self, seat: Seat) -> Option<Entity> {
        let Seat::OnTiles(id) = seat else { return None };
        self.entity(Seat::OnTiles(self.on_tiles.waiting_for(id)?))
    }

    /// Moves both crowds, and lists each event with its agent and the one that it blames.
    pub fn tick(
        &mut self,
        grid: &Grid,
        seconds: f64,
        events: &mut Vec<(Entity, CrowdEvent, Option<Entity>)>,
    ) {
        if self.entities.is_empty() {
            return;
        }
        let Self { on_tiles, free, entities } = self;
        let ticked: [(fn(AgentId) -> Seat, _); 2] =
            [(Seat::OnTiles, on_tiles.tick(grid, seconds)), (Seat::Free, free.tick(grid, seconds))];
        for (seat, event) in ticked
            .into_iter()
            .flat_map(|(seat, events)| events.iter().map(move |event| (seat, *event)))
        {
            let blamed = if let CrowdEvent::Blocked { by: Some(by), .. } = event {
                entities.get(&seat(by)).copied()
            } else {
                None
            };
            events
                .extend(entities.get(&seat(event.agent())).map(|&entity| (entity, event, blamed)));
        }
    }
}
