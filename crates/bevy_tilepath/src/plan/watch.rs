//! Notices what makes an agent plan again.

use bevy::{diagnostic::Diagnostics, prelude::*};
use tilepath::RouteChange;

use super::{PathIndex, gauges, resolve::Places};
use crate::{agent::*, grids::NavGrids, map::OnGrid};

/// Checks the paths near each edit. An agent whose next step is cut starts back at once.
pub(super) fn edits(
    grids: Res<NavGrids>,
    mut index: ResMut<PathIndex>,
    mut queue: ResMut<Queue>,
    mut outbox: ResMut<Outbox>,
    mut agents: Query<(Entity, &mut Agent, &mut Path, Option<&mut Glide>)>,
    mut diagnostics: Diagnostics,
) {
    let mut checked = 0;
    if grids.were_reshaped {
        for (entity, mut agent, ..) in
            agents.iter_mut().filter(|(_, _, path, _)| !grids.grids.contains_key(&path.grid))
        {
            outbox.post(entity, &agent, Notice::Halted(PathStatus::WaitingForMap));
            agent.ask_for_plan(entity, &mut queue);
        }
    }
    index.tidy(
        agents.iter().len(),
        |grid| grids.grids.contains_key(&grid),
        |serial, entity| agents.get(entity).is_ok_and(|(_, _, path, _)| path.serial == serial),
    );
    for nav in grids.iter() {
        for (serial, entity) in index.near_edits(nav.entity(), nav.grid(), nav.has_grown) {
            let Some((_, mut agent, mut path, glide)) =
                agents.get_mut(entity).ok().filter(|found| found.2.serial == serial)
            else {
                continue;
            };
            let path = path.bypass_change_detection();
            let (change, reached) = (path.follower.check(nav.grid()), path.reached());
            if matches!(change, Some(RouteChange::Cut { step, .. }) if step == reached.index() + 1)
                && nav.grid().is_open(path.route().profile(), reached.cell())
            {
                agent.retreat = Some((reached.cell(), path.route().profile()));
            }
            if change.is_some() || nav.has_grown && path.route().is_partial() {
                agent.ask_for_plan(entity, &mut queue);
                glide.into_iter().for_each(|mut glide| glide.wake());
            }
            checked += 1;
        }
    }
    diagnostics.add_measurement(&gauges::PATHS_CHECKED, || checked.into());
}

pub(super) fn observe(app: &mut App) {
    app.add_observer(
        |event: On<Remove, (NavProfile, OnGrid)>,
         mut agents: Query<&mut Agent, With<PathRequest>>,
         mut queue: ResMut<Queue>| {
            if let Ok(mut agent) = agents.get_mut(event.entity) {
                agent.ask_for_plan(event.entity, &mut queue);
            }
        },
    );
}

/// Plans again for an agent whose profile or grid was changed.
pub(super) fn movers(
    grids: Res<NavGrids>,
    places: Places,
    mut queue: ResMut<Queue>,
    mut outbox: ResMut<Outbox>,
    mut agents: Query<
        (super::resolve::Mover, &mut Agent, Option<&Path>),
        (With<PathRequest>, Or<(Changed<NavProfile>, Changed<OnGrid>)>),
    >,
) {
    for (mover, mut agent, path) in &mut agents {
        let stance = places.stance(&grids, &mover, agent.grid).ok();
        if !path.zip(stance).is_some_and(|(path, stance)| {
            (path.grid, path.route().profile()) == (stance.nav.entity(), stance.profile)
        }) {
            // Its old path may lead where it can no longer go.
            if path.is_some() {
                outbox.post(mover.entity, &agent, Notice::Halted(PathStatus::Planning));
            }
            agent.ask_for_plan(mover.entity, &mut queue);
        }
    }
}

/// Plans again for an agent whose target has moved to another cell, or is gone.
pub(super) fn targets(
    mut commands: Commands,
    grids: Res<NavGrids>,
    places: Places,
    mut queue: ResMut<Queue>,
    mut pursuers: Query<(Entity, &mut Agent, Option<&PathRequest>), With<Pursuer>>,
) {
    for (entity, mut agent, request) in &mut pursuers {
        let Some(request) = request.filter(|request| request.goal.follows_entity(entity)) else {
            commands.entity(entity).try_remove::<Pursuer>();
            continue;
        };
        if let Some((nav, followed)) =
            agent.grid.and_then(|grid| grids.get(grid)).zip(agent.followed.as_ref())
            && places.goal(nav, &request.goal).ok().as_ref() != Some(followed)
        {
            agent.ask_for_plan(entity, &mut queue);
        }
    }
}
