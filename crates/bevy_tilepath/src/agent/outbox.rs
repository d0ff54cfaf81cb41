//! Systems leave their news here, and one exclusive system delivers it in order.
//!
//! An observer may replace an order or despawn an agent, so each piece of news is checked as it is delivered.

use bevy::{
    ecs::{entity_disabling::Disabled, query::Allow},
    prelude::*,
};
use tilepath::Cell;

use super::*;

#[derive(Debug)]
pub(crate) enum Notice {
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

#[derive(Debug)]
enum News {
    Found(Box<Path>),
    Other(Notice),
}

#[derive(Resource, Debug, Default)]
pub(crate) struct Outbox {
    pub entered: Vec<CellEntered>,
    /// Each with its agent, and the order that it is about.
    news: Vec<(Entity, u32, News)>,
}

impl Outbox {
    pub fn post(&mut self, entity: Entity, agent: &Agent, notice: Notice) {
        self.news.push((entity, agent.order, News::Other(notice)));
    }

    pub fn post_path(&mut self, entity: Entity, agent: &Agent, path: Box<Path>) {
        self.news.push((entity, agent.order, News::Found(path)));
    }

    #[inline]
    pub fn enter(&mut self, entity: Entity, agent: &mut Agent, cell: Cell) {
        if agent.cell.replace(cell) != Some(cell) {
            self.entered.push(CellEntered { entity, cell });
        }
    }
}

type Followers = QueryState<
    (&'static Agent, &'static mut PathStatus, Option<&'static mut Glide>),
    (With<PathRequest>, Allow<Disabled>),
>;

pub(crate) fn deliver(world: &mut World, followers: &mut Followers) {
    let Outbox { mut entered, mut news } = std::mem::take(&mut *world.resource_mut::<Outbox>());
    if is_observed::<CellEntered>(world) {
        for event in entered.iter() {
            if world.get_entity(event.entity).is_ok() {
                world.trigger(*event);
                world.flush();
            }
        }
    }
    entered.clear();
    let mut found = Vec::new();
    for (entity, order, news) in news.drain(..) {
        match news {
            News::Found(path) => found.push((entity, order, path)),
            News::Other(notice) => {
                attach(world, followers, &mut found);
                if let Some(mut agent) = with_order(world, entity, order) {
                    deliver_one(&mut agent, notice);
                    world.flush();
                }
            }
        }
    }
    attach(world, followers, &mut found);
    *world.resource_mut::<Outbox>() = Outbox { entered, news };
}

fn is_observed<E: Event>(world: &World) -> bool {
    let observers = world.event_key::<E>().and_then(|key| world.observers().try_get_observers(key));
    observers
        .is_some_and(|all| !all.global_observers().is_empty() || !all.entity_observers().is_empty())
}

/// An agent, if it still has this order.
fn with_order(world: &mut World, entity: Entity, order: u32) -> Option<EntityWorldMut<'_>> {
    world.get_entity_mut(entity).ok().filter(|agent| {
        agent.get::<Agent>().is_some_and(|agent| agent.order == order)
            && agent.contains::<PathRequest>()
    })
}

/// Attaches paths in one batch, which is much quicker than one by one, and then announces each.
fn attach(world: &mut World, followers: &mut Followers, found: &mut Vec<(Entity, u32, Box<Path>)>) {
    if found.is_empty() {
        return;
    }
    let mut agents = followers.query_mut(world);
    found.retain(|&(entity, order, _)| {
        let current = agents.get_mut(entity).ok().filter(|(agent, ..)| agent.order == order);
        current.is_some_and(|(_, mut status, glide)| {
            status.set_if_neq(PathStatus::Following);
            glide.into_iter().for_each(|mut glide| glide.wake());
            true
        })
    });
    let orders: Vec<_> = found.iter().map(|&(entity, order, _)| (entity, order)).collect();
    _ = world.try_insert_batch(found.drain(..).map(|(entity, _, path)| (entity, *path)));
    world.flush();
    if is_observed::<PathFound>(world) {
        for (entity, order) in orders {
            if let Some(mut agent) =
                with_order(world, entity, order).filter(EntityWorldMut::contains::<Path>)
            {
                agent.trigger(|entity| PathFound { entity });
                world.flush();
            }
        }
    }
}

fn deliver_one(agent: &mut EntityWorldMut, notice: Notice) {
    match notice {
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
