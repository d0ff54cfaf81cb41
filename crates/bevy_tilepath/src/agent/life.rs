//! Carries out the state machine of an order. Nothing else changes an agent's state.
//!
//! An observer may replace an order or despawn an agent, so each letter is checked as it is delivered.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use tilepath::{Cell, Door, RouteQuery, internal::order::Effect};

use super::{inbox::Letter, *};
use crate::{
    grids::{Asker, NavGrids},
    replay::{Restoring, sort_by_identity},
    sync::find_door,
};

/// The request that is being replaced, between the two hooks of an insertion.
#[derive(Resource, Debug, Default)]
struct Replaced(Option<PathRequest>);

pub(crate) fn watch_requests(app: &mut App) {
    app.init_resource::<Replaced>()
        .init_resource::<Inbox>()
        .init_resource::<Due>()
        .init_resource::<Squads>();
}

pub(super) fn on_discard(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let request = world.get::<PathRequest>(entity).cloned();
    if let Some(mut replaced) = world.get_resource_mut::<Replaced>() {
        replaced.0 = request;
    }
}

pub(super) fn on_insert(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let replaced = world.get_resource_mut::<Replaced>().and_then(|mut replaced| replaced.0.take());
    if world.contains_resource::<Restoring>() {
        return;
    }
    let agent = world.get_mut::<Agent>(entity);
    let is_next_leg = agent.is_some_and(|mut agent| std::mem::take(&mut agent.is_between_legs));
    let request = world.get::<PathRequest>(entity);
    if replaced.as_ref() == request && !is_next_leg {
        return;
    }
    let state = world.get::<Agent>(entity).map(|agent| agent.state);
    let is_extended = state != Some(OrderState::Standing)
        && replaced.as_ref().zip(request).is_some_and(|(old, new)| new.begins_as(old));
    if is_next_leg || is_extended {
        keep_vigil(&mut world, entity);
    } else {
        apply(&mut world, entity, News::Ordered);
    }
}

pub(super) fn on_remove(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(mut replaced) = world.get_resource_mut::<Replaced>() {
        replaced.0 = None;
    }
    if !world.contains_resource::<Restoring>() {
        apply(&mut world, entity, News::Cancelled);
    }
}

pub(crate) fn deliver(world: &mut World) {
    let mut inbox = world.resource_mut::<Inbox>();
    let mut entered = std::mem::take(&mut inbox.entered);
    let mut letters = std::mem::take(&mut inbox.letters);
    sort_by_identity(world, &mut letters, |letter| letter.agent);
    if is_observed::<CellEntered>(world) {
        sort_by_identity(world, &mut entered, |event| event.entity);
        for event in entered {
            if world.get_entity(event.entity).is_ok() {
                world.trigger(event);
                world.flush();
            }
        }
    }
    for Letter { agent, epoch, news } in letters {
        if world.get::<Agent>(agent).is_some_and(|agent| agent.epoch == epoch) {
            apply(&mut world.into(), agent, news);
            world.flush();
        }
    }
}

fn is_observed<E: Event>(world: &World) -> bool {
    let observers = world.event_key::<E>().and_then(|key| world.observers().try_get_observers(key));
    observers
        .is_some_and(|all| !all.global_observers().is_empty() || !all.entity_observers().is_empty())
}

pub(super) fn apply(world: &mut DeferredWorld, entity: Entity, news: News) -> Option<()> {
    let input = news.input(world.get(entity));
    let path = matches!(news, News::Stuck(_)).then(|| world.get::<Path>(entity));
    let cost_left = path.flatten().map(Path::cost_left);
    let mut agent = world.get_mut::<Agent>(entity)?;
    let before = agent.state;
    let (state, effects) = before.after(input);
    agent.state = state;
    if effects.contains(&Effect::HandOver) {
        agent.halt = if let News::DoorReached { .. } = news { Halt::Door } else { Halt::Link };
    }
    if let Some(vigil) = agent.vigil.as_mut().filter(|_| state == OrderState::Waiting) {
        match news {
            News::SearchFailed(reason) => vigil.hindrance = Some(reason),
            News::Stuck(reason) => vigil.hold_up(reason, cost_left),
            News::EndReached { .. } => vigil.hindrance = None,
            _ => {}
        }
    }
    if let News::Ordered = news {
        forget_order(world, entity);
        keep_vigil(world, entity);
    }
    if state != before || !effects.is_empty() {
        show_state(world, entity, before, state);
    }
    let mut news = Some(news);
    for effect in effects {
        match (effect, news.take_if(|_| needs_news(*effect))) {
            (Effect::DropPath, _) => _ = drop_path(world, entity, state),
            (Effect::Search, _) => _ = ask_for_search(world, entity),
            (Effect::CancelSearch, _) => _ = cancel_search(world, entity),
            (Effect::NextLeg, _) => _ = begin_next_leg(world, entity),
            (Effect::AttachPath, Some(News::RouteFound(found))) => {
                attach_path(world, entity, found.0, Some(&found.1));
            }
            (Effect::AttachPath, Some(News::Rerouted(path))) => {
                attach_path(world, entity, *path, None);
            }
            (Effect::HandOver, Some(News::LinkReached { link, to })) => {
                world.commands().trigger(LinkReached { entity, link, to });
            }
            (Effect::HandOver, Some(News::DoorReached { step, kind })) => {
                _ = tell_of_door(world, entity, step, kind);
            }
            (Effect::Finish, Some(News::EndReached { goal })) => finish(world, entity, Ok(goal)),
            (Effect::Finish, Some(News::SearchFailed(reason) | News::Stuck(reason))) => {
                finish(world, entity, Err(reason));
            }
            (Effect::Finish, Some(News::WaitedTooLong(reason))) => {
                finish(world, entity, reason.map_or(Ok(None), Err))
            }
            (effect, news) => unreachable!("{news:?} never leads to {effect:?}"),
        }
    }
    if state == OrderState::Idle && before != state {
        forget_order(world, entity);
    }
    Some(())
}

fn tell_of_door(
    world: &mut DeferredWorld,
    entity: Entity,
    step: [Cell; 2],
    kind: Door,
) -> Option<()> {
    let path = world.get::<Path>(entity)?;
    let nav = world.resource::<NavGrids>().get(path.grid)?;
    let (cell, door) = find_door(world, nav, path.route().profile(), step, kind);
    world.commands().trigger(DoorReached { entity, cell, kind, door });
    Some(())
}

fn needs_news(effect: Effect) -> bool {
    matches!(effect, Effect::AttachPath | Effect::HandOver | Effect::Finish)
}

fn forget_order(world: &mut DeferredWorld, entity: Entity) {
    if let Some(mut agent) = world.get_mut::<Agent>(entity) {
        agent.has_travelled = false;
        agent.is_between_legs = false;
        agent.leave = None;
        agent.vigil = None;
        agent.query = None;
        agent.posting = None;
        agent.blockers.clear();
    }
    if let Some(mut walker) = world.get_mut::<Walker>(entity).filter(|it| it.top_speed.is_some()) {
        walker.top_speed = None;
    }
}

fn keep_vigil(world: &mut DeferredWorld, entity: Entity) -> Option<()> {
    if world.get::<PathRequest>(entity)?.needs_vigil(entity) || world.get::<Team>(entity).is_some()
    {
        world.get_mut::<Agent>(entity)?.vigil.get_or_insert_default();
        world.commands().entity(entity).try_insert(Vigilant);
    }
    Some(())
}

fn begin_next_leg(world: &mut DeferredWorld, entity: Entity) -> Option<()> {
    let request = world.get::<PathRequest>(entity)?.next_leg()?;
    let mut agent = world.get_mut::<Agent>(entity)?;
    agent.is_between_legs = true;
    agent.vigil = None;
    world.commands().entity(entity).try_insert(request);
    Some(())
}

/// What hinders an agent that has a path is for its mover to say, so that status stays while the path does.
fn show_state(world: &mut DeferredWorld, entity: Entity, before: OrderState, state: OrderState) {
    let is_moving = |state| matches!(state, OrderState::Following | OrderState::Replanning);
    let waiting = world.get::<Agent>(entity).and_then(Agent::waiting_status);
    if let Some(mut status) = world.get_mut::<PathStatus>(entity)
        && !(is_moving(before) && is_moving(state))
    {
        status.set_if_neq(waiting.unwrap_or(PathStatus::of(state)));
    }
    if let Some(mut segment) = world.get_mut::<Segment>(entity) {
        segment.wake();
    }
}

fn drop_path(world: &mut DeferredWorld, entity: Entity, state: OrderState) -> Option<()> {
    let step_in_hand =
        world.get::<Path>(entity).filter(|_| state == OrderState::Idle).and_then(|path| {
            world.get::<FinishStep>(entity)?;
            let has_begun = world.get::<Segment>(entity)?.is_between_cells;
            let step = path.next_step().filter(|step| has_begun && step.link().is_none());
            Some(Anchor {
                cell: step.unwrap_or(path.reached()).cell(),
                profile: path.route().profile(),
            })
        });
    if world.get::<Path>(entity).is_some() {
        world.commands().entity(entity).try_remove::<Path>();
    }
    let mut agent = world.get_mut::<Agent>(entity)?;
    agent.epoch = agent.epoch.wrapping_add(1);
    agent.path = None;
    agent.anchor = agent.anchor.or(step_in_hand);

    let mut member = world.get_mut::<Member>(entity)?;
    let place = member.bypass_change_detection().place.as_mut()?;
    place.gate = None;
    let grid = place.grid;
    world.get_resource_mut::<NavGrids>()?.grids.get_mut(&grid)?.crowds.stop(entity);
    Some(())
}

fn ask_for_search(world: &mut DeferredWorld, entity: Entity) -> Option<()> {
    world.get_resource_mut::<Due>()?.add(entity);
    Some(())
}

fn cancel_search(world: &mut DeferredWorld, entity: Entity) -> Option<()> {
    let grid = world.get::<Agent>(entity)?.grid?;
    let mut grids = world.get_resource_mut::<NavGrids>()?;
    grids.grids.get_mut(&grid)?.scheduler.cancel(&Asker::Agent(entity));
    Some(())
}

/// With a query, the route is news to the agent's crowd too.
fn attach_path(
    world: &mut DeferredWorld,
    entity: Entity,
    mut path: Path,
    query: Option<&RouteQuery>,
) {
    let mut inbox = world.resource_mut::<Inbox>();
    inbox.paths += 1;
    path.serial = inbox.paths;
    let Some(mut agent) = world.get_mut::<Agent>(entity) else { return };
    agent.path = Some(path.serial);
    agent.anchor = None;
    if let Some(vigil) =
        agent.vigil.as_mut().filter(|_| path.route().step_count() > 0 && query.is_some())
        && !vigil.is_blocked()
    {
        vigil.waited = 0.0;
    }
    agent.has_travelled |= path.route().step_count() > 0;
    let is_given = world.get::<PathRequest>(entity).is_some_and(|request| request.route.is_some());
    if let Some(query) =
        query.filter(|_| world.get::<Member>(entity).is_some_and(Member::is_steered))
        && let Some(nav) = world.resource_mut::<NavGrids>().grids.get_mut(&path.grid)
    {
        nav.crowds.send(&nav.grid, entity, query, path.route().clone(), is_given, path.end_point);
    }
    world.commands().queue(move |world: &mut World| {
        let Ok(mut agent) = world.get_entity_mut(entity) else { return };
        if !agent.insert(path).is_despawned() && agent.contains::<Path>() {
            agent.trigger(|entity| PathFound { entity });
        }
    });
}

fn finish(world: &mut DeferredWorld, entity: Entity, end: Result<Option<Cell>, PathFailure>) {
    let agent = world.get::<Agent>(entity);
    let has_travelled = agent.is_some_and(|agent| agent.has_travelled);
    let falls_short =
        agent.and_then(|agent| agent.posting.as_ref()).is_some_and(|it| it.falls_short);
    let end = end.map(|goal| goal.filter(|_| !falls_short));
    let status = match end {
        Err(reason) => PathStatus::Failed { reason },
        Ok(None) => PathStatus::ArrivedNearest,
        Ok(_) if has_travelled => PathStatus::Arrived,
        Ok(_) => PathStatus::AlreadyThere,
    };
    if let Some(mut shown) = world.get_mut::<PathStatus>(entity) {
        *shown = status;
    }
    let request = world.get::<PathRequest>(entity);
    let chosen = world.get::<Agent>(entity).and_then(|agent| agent.vigil.as_ref()?.chosen);
    let target =
        request.zip(chosen).and_then(|(request, index)| request.goal.part(index)?.entity());
    let stop = world.get::<Patrol>(entity).and_then(Patrol::request);
    if request.zip(stop).is_some_and(|(request, stop)| request.is_rest_of(stop))
        && let Some(mut patrol) = world.get_mut::<Patrol>(entity)
    {
        patrol.leave_stop(end.is_err());
    }
    world.commands().queue(move |world: &mut World| {
        let Ok(mut agent) = world.get_entity_mut(entity) else { return };
        // An observer of the path's removal may have given the next order already.
        if agent.get::<Agent>().is_some_and(|agent| agent.state == OrderState::Idle) {
            agent.remove::<PathRequest>();
        }
        match end {
            _ if agent.is_despawned() => {}
            Ok(goal) => {
                _ = agent.trigger(|entity| Arrived { entity, goal, target: goal.and(target) })
            }
            Err(reason) => _ = agent.trigger(|entity| PathFailed { entity, reason }),
        }
    });
}
