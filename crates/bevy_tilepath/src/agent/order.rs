//! The life of an order, as the plugin keeps track of it.

use std::collections::VecDeque;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use tilepath::{Cell, LinkId, ProfileId};

use super::{Glide, Path, PathRequest, PathStatus};
use crate::map::OnFloor;

/// What the plugin remembers of an agent. None of it is saved: a loaded request plans afresh.
#[derive(Component, Debug, Default)]
#[require(Transform, OnFloor, PathStatus)]
pub(crate) struct Agent {
    /// Rises whenever an order begins or ends, so that news of an earlier one is dropped.
    pub order: u32,
    /// It is in the queue, or will go back into it once its search has ended.
    pub wants_plan: bool,
    pub is_searching: bool,
    pub grid: Option<Entity>,
    /// The last cell that it was said to enter, or that it set out from.
    pub cell: Option<Cell>,
    /// The goal that it last planned for, if that follows an entity.
    pub followed: Option<tilepath::Goal>,
    /// Whether this order has had a path with a step in it.
    pub has_travelled: bool,
    /// The link that it waits at for the game.
    pub at_link: Option<LinkId>,
    /// The cell that it goes to if it has no path, so as not to stop in mid-step or in a new wall.
    pub retreat: Option<(Cell, ProfileId)>,
    /// Whether its walker was moving at the last look.
    pub is_under_way: bool,
    /// The request that is being replaced.
    replaced: Option<Box<PathRequest>>,
}

/// The agents that want a plan, longest waiting first.
#[derive(Resource, Debug, Default)]
pub(crate) struct Queue(pub VecDeque<Entity>);

/// An agent further than this many cells from a cell's centre is not on a step to or from it.
pub(crate) const RETREAT_REACH: f64 = 1.5;

/// Marks an agent whose goal follows an entity, so that only those are looked at on every frame.
#[derive(Component, Debug)]
#[component(storage = "SparseSet")]
pub(crate) struct Pursuer;

impl Agent {
    pub fn is_replanning(&self) -> bool {
        self.wants_plan || self.is_searching
    }

    pub fn ask_for_plan(&mut self, entity: Entity, queue: &mut Queue) {
        if !std::mem::replace(&mut self.wants_plan, true) && !self.is_searching {
            queue.0.push_back(entity);
        }
    }
}

pub(super) fn on_discard(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let replaced = world.get::<PathRequest>(entity).cloned().map(Box::new);
    if let Some(mut agent) = world.get_mut::<Agent>(entity) {
        agent.replaced = replaced;
    }
}

pub(super) fn on_insert(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let replaced = world.get_mut::<Agent>(entity).and_then(|mut agent| agent.replaced.take());
    if replaced.as_deref() == world.get::<PathRequest>(entity) {
        return;
    }
    end_order(&mut world, entity, PathStatus::Planning);
    if world.get::<PathRequest>(entity).is_some_and(|request| request.goal.follows_entity(entity)) {
        world.commands().entity(entity).try_insert(Pursuer);
    }
    let needs_place = world.get_mut::<Agent>(entity).is_some_and(|mut agent| {
        !std::mem::replace(&mut agent.wants_plan, true) && !agent.is_searching
    });
    if needs_place && let Some(mut queue) = world.get_resource_mut::<Queue>() {
        queue.0.push_back(entity);
    }
}

pub(super) fn on_remove(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    end_order(&mut world, entity, PathStatus::Idle);
}

fn end_order(world: &mut DeferredWorld, entity: Entity, status: PathStatus) {
    if let Some(mut agent) = world.get_mut::<Agent>(entity) {
        agent.order = agent.order.wrapping_add(1);
        (agent.followed, agent.has_travelled, agent.at_link, agent.replaced) = default();
    }
    if let Some(mut old) = world.get_mut::<PathStatus>(entity) {
        *old = status;
    }
    if let Some(mut glide) = world.get_mut::<Glide>(entity) {
        glide.wake();
    }
    if world.get::<Path>(entity).is_some() {
        world.commands().entity(entity).try_remove::<Path>();
    }
}
