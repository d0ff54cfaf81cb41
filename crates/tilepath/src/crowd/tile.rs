//! Agents that never share a tile.
//!
//! Time is continuous, and an agent acts only when its step or its wait ends. `turn` says what it does then.

mod agenda;
mod bulk;
mod chain;
mod choices;
mod congestion;
mod convoy;
mod crush;
mod detour;
mod escape;
mod field;
mod gate;
mod group;
mod guide;
mod host;
mod knot;
mod maneuver;
mod member;
mod motion;
mod mover;
mod occupancy;
mod patience;
mod pebbles;
mod places;
mod push;
mod quota;
mod scout;
mod snapshot;
mod spawn;
mod step;
mod swap;
mod task;
mod tick;
mod turn;

use alloc::vec::Vec;

pub use self::snapshot::TileCrowdSnapshot;
use self::{
    agenda::{Agenda, NEVER},
    chain::Chains,
    choices::Choice,
    congestion::Congestion,
    maneuver::Maneuver,
    member::Member,
    motion::Access,
    mover::Mover,
    occupancy::Occupancy,
    quota::Quota,
    scout::Scout,
    spawn::Floods,
    step::Gate,
    task::{Phase, Task},
};
use super::{AgentId, CrowdAgent, CrowdError, CrowdEvent, Reroutes};
use crate::{
    collections::{Handle, HashMap, Slab},
    grid::Grid,
    map::{Lineage, Revision},
    route::Route,
    schedule::Traffic,
    search::RouteQuery,
    space::{Cell, Point},
};

/// Agents that move from cell to cell and never share one, pass through each other or cross on a diagonal.
///
/// They step round each other, pass in corridors, and push idle agents aside. Every order ends: the agent
/// arrives, or reports that it is blocked. A moving agent holds both the cell it leaves and the one it enters,
/// but another may follow it into the first, so that queues have no gaps.
///
/// ```
/// use tilepath::*;
///
/// let grid = Grid::new(8, 2, Topology::default())?;
/// let (mut crowd, mut finder) = (TileCrowd::new(), Pathfinder::new());
/// for (from, to) in [(0, 7), (7, 0)] {
///     let agent = crowd.add(&grid, Cell::new(from, 0), CrowdAgent::new(Pace::new(4.0)))?;
///     let query = RouteQuery::new(Cell::new(from, 0), Cell::new(to, 0));
///     crowd.send(agent, &query, finder.find(&grid, &query)?)?;
/// }
/// let mut arrived = 0;
/// for _ in 0..180 {
///     let events = crowd.tick(&grid, 1.0 / 60.0);
///     arrived += events.iter().filter(|event| matches!(event, CrowdEvent::Arrived { .. })).count();
/// }
/// assert_eq!(arrived, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub struct TileCrowd {
    // What decides the future. None of it grows with the map.
    members: Slab<Member>,
    agenda: Agenda,
    maneuvers: Slab<Maneuver>,
    quota: Quota,
    congestion: Congestion,
    reroutes: Reroutes,
    tasks_begun: u64,
    /// The first `reported` were returned by the last tick.
    events: Vec<CrowdEvent>,
    reported: usize,

    // What follows from that and the grid.
    #[cfg_attr(feature = "snapshots", serde(skip))]
    lineage: Option<Lineage>,
    #[cfg_attr(feature = "snapshots", serde(skip))]
    revision: Revision,
    #[cfg_attr(feature = "snapshots", serde(skip))]
    occupancy: Occupancy,
    #[cfg_attr(feature = "snapshots", serde(skip))]
    traffic: Traffic,
    /// Who has claimed each cell as its place.
    #[cfg_attr(feature = "snapshots", serde(skip))]
    places: HashMap<Cell, Handle>,

    // Memory to work in.
    #[cfg_attr(feature = "snapshots", serde(skip))]
    scout: Scout,
    #[cfg_attr(feature = "snapshots", serde(skip))]
    chains: Chains,
    #[cfg_attr(feature = "snapshots", serde(skip))]
    choices: Vec<Choice>,
    #[cfg_attr(feature = "snapshots", serde(skip))]
    floods: Floods,
}

impl TileCrowd {
    /// A crowd of nobody. Use it with one grid, which may be edited and resized.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether routes through a congested part of the crowd are planned again, so that they spread over other
    /// doors and keep to lanes. It is on by default. An agent that is not in congestion keeps the route that
    /// it was given, and no route goes past its cost limit.
    pub fn set_traffic(&mut self, is_on: bool) {
        self.congestion.is_ignored = !is_on;
    }

    /// Adds an agent on a cell. If that is taken, it goes on the free cell that is fewest steps away.
    ///
    /// # Errors
    /// If the cell is outside the map, the profile is unknown, or there is no room.
    pub fn add(
        &mut self,
        grid: &Grid,
        cell: Cell,
        agent: CrowdAgent,
    ) -> Result<AgentId, CrowdError> {
        self.adopt(grid)?;
        let (cell, size) = self.find_room(grid, cell, agent, None)?;
        let id = self.members.insert(Member::new(agent, cell, size));
        self.put_down(id);
        Ok(AgentId(id))
    }

    /// Removes an agent, and frees its cells.
    ///
    /// # Errors
    /// If the crowd has no such agent.
    pub fn remove(&mut self, id: AgentId) -> Result<(), CrowdError> {
        self.member(id)?;
        self.pick_up(id.0);
        self.drop_task(id.0);
        self.members.remove(id.0);
        self.agenda.set(id.0.index, NEVER);
        Ok(())
    }

    /// Puts an agent on a cell at once, as [`Self::add`] would. It keeps its order.
    ///
    /// # Errors
    /// As for [`Self::add`], or if the crowd has no such agent.
    pub fn teleport(&mut self, grid: &Grid, id: AgentId, cell: Cell) -> Result<(), CrowdError> {
        self.place(grid, id.0, cell, self.member(id)?.agent)
    }

    /// Changes how an agent behaves. If it grows, it may be moved to where it fits.
    ///
    /// # Errors
    /// As for [`Self::add`], or if the crowd has no such agent.
    pub fn configure(
        &mut self,
        grid: &Grid,
        id: AgentId,
        agent: CrowdAgent,
    ) -> Result<(), CrowdError> {
        self.member(id)?;
        self.adopt(grid)?;
        let member = &mut self.members[id.0];
        let size = grid.profile(agent.profile).ok_or(CrowdError::UnknownProfile)?.footprint();
        if size != member.size {
            let cell = member.shown_cell(self.agenda.now());
            return self.place(grid, id.0, cell, agent);
        }
        let old = core::mem::replace(&mut member.agent, agent);
        if agent.profile != old.profile {
            member.task.iter_mut().for_each(|task| task.guide.reset());
            self.revision = Revision::default();
        }
        if agent.pace != old.pace {
            self.retime(id.0);
        }
        if (agent.speed() == 0.0) != (old.speed() == 0.0) || agent.profile != old.profile {
            self.members[id.0].task.iter_mut().for_each(|task| task.patience.renew());
            self.leave_maneuver(id.0);
            self.wake(id.0);
        } else if old.marks_its_cell && !agent.marks_its_cell {
            self.wake(id.0);
        }
        Ok(())
    }

    fn place(
        &mut self,
        grid: &Grid,
        id: Handle,
        cell: Cell,
        agent: CrowdAgent,
    ) -> Result<(), CrowdError> {
        self.adopt(grid)?;
        self.floods.forget(&grid.source.layout, self.members[id].held());
        let (cell, size) = self.find_room(grid, cell, agent, Some(id))?;
        self.pick_up(id);
        if self.members[id].has_order() {
            self.withdraw_search(id);
            self.release_place(id);
            self.task_mut(id).start_afresh();
        } else {
            self.drop_task(id);
        }
        let member = &mut self.members[id];
        *member = Member { task: member.task.take(), ..Member::new(agent, cell, size) };
        self.put_down(id);
        Ok(())
    }

    fn pick_up(&mut self, id: Handle) {
        if let Some(layout) = self.occupancy.layout() {
            self.floods.forget(layout, self.members[id].held());
        }
        self.leave_maneuver(id);
        self.lift(id);
    }

    fn put_down(&mut self, id: Handle) {
        self.occupancy.claim(self.members[id].footprint(), id.index);
        self.wake(id);
    }

    /// Gives a member a turn as soon as it can have one.
    fn wake(&mut self, id: Handle) {
        let member = &self.members[id];
        let could_move = member.gate().is_none() && member.agent.speed() > 0.0;
        if member.step.is_none_or(|step| step.is_halted() && could_move) {
            self.agenda.set(id.index, self.agenda.now());
        }
    }

    fn next_age(&mut self) -> u64 {
        self.tasks_begun += 1;
        self.tasks_begun
    }

    /// Gives an agent an order: a query, and a route for it from [`Self::cell`]. The crowd asks the query
    /// again if the route is cut or lost. An order for the goal that the agent already has keeps its age.
    ///
    /// # Errors
    /// If the crowd has no such agent.
    pub fn send(
        &mut self,
        id: AgentId,
        query: &RouteQuery,
        route: Route,
    ) -> Result<(), CrowdError> {
        let member = self.member(id)?;
        let is_same_move = route.step(1).is_some_and(|step| step.cell() == member.cell);
        if member.gate() == Some(Gate::Door) && !is_same_move {
            self.turn_back(id.0);
        }
        let old = self.members[id.0].task.as_ref();
        let old = old.filter(|old| old.trip.query.goal == query.goal);
        let age = old.filter(|old| old.phase == Phase::Ordered).map(|old| old.age);
        let is_alike = |old: &&Task| old.place.is_some() && old.trip.query.hazards == query.hazards;
        let place = old.filter(is_alike).map(|old| (old.guide.target(), old.place));
        let age = age.unwrap_or_else(|| self.next_age());
        let mut task = Task::new(query.clone(), route, Phase::Ordered, age);
        if let Some(old) = &self.members[id.0].task {
            task.flow.take_over(&old.flow);
        }
        if let Some((target, place)) = place {
            // Its claim passes to the new task.
            self.task_mut(id.0).place = None;
            task.place = place;
            task.guide.aim_at(target);
        }
        self.drop_task(id.0);
        self.members[id.0].task = Some(task);
        self.wake(id.0);
        Ok(())
    }

    /// Takes away an agent's order. It finishes the step in hand, but takes no link or door that it waits at.
    ///
    /// # Errors
    /// If the crowd has no such agent.
    pub fn stop(&mut self, id: AgentId) -> Result<(), CrowdError> {
        if self.member(id)?.has_order() {
            self.leave_maneuver(id.0);
            self.drop_task(id.0);
            self.wake(id.0);
        }
        let (member, now) = (&self.members[id.0], self.agenda.now());
        if member.gate().is_some() || member.step.is_some_and(|step| !step.has_begun(now)) {
            self.turn_back(id.0);
        }
        Ok(())
    }

    /// Moves an agent of speed 0 by one step or link, at once. This is how a game that takes turns moves its
    /// pieces. The next tick reports the cell entered, and the agent's arrival if that ends its order.
    /// It does not stop at doors.
    ///
    /// # Errors
    /// If the agent has a speed or is between cells, if no step or link leads there, or if another agent
    /// holds the cell or is on a diagonal that the step would cross.
    pub fn step(&mut self, grid: &Grid, id: AgentId, to: Cell) -> Result<(), CrowdError> {
        self.member(id)?;
        self.adopt(grid)?;
        let member = &self.members[id.0];
        if member.agent.speed() > 0.0 || member.step.is_some() {
            return Err(CrowdError::NotStanding);
        }
        let layout = &grid.source.layout;
        let mover =
            Mover::new(grid, member.agent.profile, None).ok_or(CrowdError::UnknownProfile)?;
        let illegal = CrowdError::IllegalStep { from: member.cell, to };
        let (from, there) = layout.vertex(member.cell).zip(layout.vertex(to)).ok_or(illegal)?;
        let step = mover.move_or_escape(from, there).ok_or(illegal)?;
        if let Access::Held(by) | Access::Behind(by) = self.access(&mover, id.0, from, step) {
            return Err(CrowdError::Occupied { by: AgentId(by) });
        }
        self.pick_up(id.0);
        if !self.members[id.0].has_order() {
            self.drop_task(id.0);
        }
        self.locate(&mover, id.0);
        let member = &mut self.members[id.0];
        member.cell = to;
        if let Some(task) = &mut member.task {
            let cost = task.moved(&mover, step, to);
            task.pay(cost);
        }
        self.put_down(id.0);
        self.events.push(CrowdEvent::Entered { agent: id, cell: to });
        if self.members[id.0].has_order() {
            self.check_arrival(&mover, id.0, there);
        }
        Ok(())
    }

    /// Moves everyone for some seconds, and returns what happened. The same calls give the same result.
    pub fn tick(&mut self, grid: &Grid, seconds: f64) -> &[CrowdEvent] {
        if self.adopt(grid).is_ok() {
            self.reroutes.serve_in_traffic(grid, &self.traffic);
        }
        self.tick_hosted(grid, seconds)
    }

    /// The cell that an agent stands on, or is stepping to.
    pub fn cell(&self, id: AgentId) -> Option<Cell> {
        Some(self.members.get(id.0)?.shown_cell(self.agenda.now()))
    }

    /// Where an agent is between cell centres, and on which floor.
    #[inline]
    pub fn position(&self, grid: &Grid, id: AgentId) -> Option<(Point, i32)> {
        Some(self.members.get(id.0)?.position(grid.topology(), self.agenda.now()))
    }

    /// Who stands on a cell, or is stepping off or onto it. Of two, it is the one who is stepping onto it.
    pub fn occupant(&self, cell: Cell) -> Option<AgentId> {
        let id = self.members.handle_at(self.occupancy.within(cell.into()).next()?);
        let member = &self.members[id];
        let is_queued = member.shown_cell(self.agenda.now()) != member.cell && cell == member.cell;
        Some(AgentId(self.leader_of(id).filter(|_| is_queued).unwrap_or(id)))
    }

    /// The route of an agent that has an order, and the index of the last step that lies behind it.
    #[inline]
    pub fn route(&self, id: AgentId) -> Option<(&Route, usize)> {
        let task = self.members.get(id.0).filter(|member| member.has_order())?.task.as_ref()?;
        Some((&task.trip.route, task.guide.progress()))
    }

    /// Who an agent with an order is standing and waiting for.
    #[inline]
    pub fn waiting_for(&self, id: AgentId) -> Option<AgentId> {
        let member = self.members.get(id.0).filter(|member| member.has_order())?;
        let other = match member.step {
            None => member.task.as_ref()?.patience.blocker?,
            Some(step) if step.is_halted() || !step.has_begun(self.agenda.now()) => {
                self.leader_of(id.0)?
            }
            Some(_) => return None,
        };
        self.members.get(other).map(|_| AgentId(other))
    }

    fn member(&self, id: AgentId) -> Result<&Member, CrowdError> {
        self.members.get(id.0).ok_or(CrowdError::UnknownAgent)
    }
}
