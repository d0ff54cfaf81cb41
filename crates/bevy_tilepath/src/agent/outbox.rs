//! Systems leave their news here, and one exclusive system delivers it in order.
//!
//! An observer may replace an order or despawn an agent, so each piece of news is checked as it is delivered.

use bevy::prelude::*;
use tilepath::Cell;

use super::*;

#[derive(Debug)]
pub(crate) enum Notice {
    Found(Box<Path>),
    /// Its path is gone, and it waits with this status.
    Halted(PathStatus),
    AtLink {
        link: Entity,
        to: Cell,
    },
    Arrived {
        goal: Option<Cell>,
    },
    Failed(PathFailure),
}

#[derive(Resource, Debug, Default)]
pub(crate) struct Outbox {
    pub entered: Vec<CellEntered>,
    /// Each with its agent, and the order that it is about.
    notices: Vec<(Entity, u32, Notice)>,
}

impl Outbox {
    pub fn post(&mut self, entity: Entity, agent: &Agent, notice: Notice) {
        self.notices.push((entity, agent.order, notice));
    }

    #[inline]
    pub fn enter(&mut self, entity: Entity, agent: &mut Agent, cell: Cell) {
        if agent.cell.replace(cell) != Some(cell) {
            self.entered.push(CellEntered { entity, cell });
        }
    }
}

pub(crate) fn deliver(world: &mut World) {
    let Outbox { mut entered, mut notices } = std::mem::take(&mut *world.resource_mut::<Outbox>());
    let observers =
        world.event_key::<CellEntered>().and_then(|key| world.observers().try_get_observers(key));
    if observers
        .is_some_and(|all| !all.global_observers().is_empty() || !all.entity_observers().is_empty())
    {
        for event in entered.iter() {
            if world.get_entity(event.entity).is_ok() {
                world.trigger(*event);
                world.flush();
            }
        }
    }
    entered.clear();
    for (entity, order, notice) in notices.drain(..) {
        let Ok(mut agent) = world.get_entity_mut(entity) else { continue };
        if agent.get::<Agent>().is_some_and(|agent| agent.order == order)
            && agent.contains::<PathRequest>()
        {
            deliver_one(&mut agent, notice);
            world.flush();
        }
    }
    *world.resource_mut::<Outbox>() = Outbox { entered, notices };
}

fn deliver_one(agent: &mut EntityWorldMut, notice: Notice) {
    match notice {
        Notice::Found(path) => {
            set_status(agent, PathStatus::Following);
            if !agent.insert(*path).is_despawned() {
                agent.trigger(|entity| PathFound { entity });
            }
        }
        Notice::Halted(status) => {
            set_status(agent, status);
            agent.remove::<Path>();
        }
        Notice::AtLink { link, to } => _ = agent.trigger(|entity| LinkReached { entity, link, to }),
        Notice::Arrived { goal } => {
            let status = match (goal, agent.get::<Agent>().is_some_and(|agent| agent.has_travelled))
            {
                (None, _) => PathStatus::ArrivedNearest,
                (_, true) => PathStatus::Arrived,
                (_, false) => PathStatus::AlreadyThere,
            };
            if end(agent, status) {
                agent.trigger(|entity| Arrived { entity, goal });
            }
        }
        Notice::Failed(reason) => {
            if end(agent, PathStatus::Failed { reason }) {
                agent.trigger(|entity| PathFailed { entity, reason });
            }
        }
    }
}

fn set_status(agent: &mut EntityWorldMut, status: PathStatus) {
    agent.get_mut::<PathStatus>().map(|mut old| old.set_if_neq(status));
    agent.get_mut::<Glide>().into_iter().for_each(|mut glide| glide.wake());
}

/// Returns whether the agent is still there.
fn end(agent: &mut EntityWorldMut, status: PathStatus) -> bool {
    let is_patrols = agent
        .get::<Patrol>()
        .zip(agent.get::<PathRequest>())
        .is_some_and(|(patrol, request)| patrol.request() == Some(request));
    if let Some(mut patrol) = agent.get_mut::<Patrol>().filter(|_| is_patrols) {
        patrol.leave_stop(matches!(status, PathStatus::Failed { .. }));
    }
    if !agent.remove::<(PathRequest, Path)>().is_despawned() && !agent.contains::<PathRequest>() {
        set_status(agent, status);
    }
    !agent.is_despawned()
}
