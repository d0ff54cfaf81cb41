//! Moves the crowds, and copies what they did to their entities.

use bevy::{ecs::query::QueryData, prelude::*};
use tilepath::{CrowdEvent, Follower};

use crate::{
    agent::*,
    grids::{NavGrid, NavGrids},
    map::OnFloor,
    plan::PathIndex,
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Crowded {
    entity: Entity,
    member: &'static mut Member,
    agent: &'static mut Agent,
    transform: &'static mut Transform,
    floor: &'static mut OnFloor,
    status: &'static mut PathStatus,
    path: Option<&'static mut Path>,
    walker: Option<(&'static mut Walker, &'static mut Motion)>,
    parent: Option<&'static ChildOf>,
}

pub(super) fn move_crowds(
    time: Res<Time>,
    parents: Res<Parents>,
    mut grids: ResMut<NavGrids>,
    mut index: ResMut<PathIndex>,
    mut outbox: ResMut<Outbox>,
    mut members: Query<Crowded>,
    mut events: Local<Vec<(Entity, CrowdEvent, Option<Entity>)>>,
) {
    for mut crowded in &mut members {
        crowded.pass_on_wishes(&mut grids);
    }
    for nav in grids.grids.values_mut() {
        nav.crowds.tick(&nav.grid, time.delta_secs_f64(), &mut events);
        for (entity, event, blamed) in events.drain(..) {
            if let Ok(mut crowded) = members.get_mut(entity) {
                crowded.take_in(nav, event, blamed, &mut index, &mut outbox);
            }
        }
    }
    for mut crowded in &mut members {
        crowded.show(&grids, &parents, time.delta_secs_f64());
    }
}

impl CrowdedItem<'_, '_> {
    fn pass_on_wishes(&mut self, grids: &mut NavGrids) {
        let member = self.member.bypass_change_detection();
        let Some(place) = &mut member.place else { return };
        let is_over =
            place.order.is_some_and(|order| order != self.agent.order || self.path.is_none());
        let walker = self.walker.as_mut().map(|(walker, _)| walker.bypass_change_detection());
        let has_finished_link = walker.is_some_and(|walker| {
            std::mem::take(&mut walker.has_finished_link)
                || member.is_at_link && !walker.stops_at_links
        });
        if (is_over || has_finished_link)
            && let Some(nav) = grids.grids.get_mut(&place.grid)
        {
            if is_over {
                nav.crowds.stop(place.seat);
                place.order = None;
            } else {
                nav.crowds.finish_link(place.seat);
            }
            member.is_at_link = false;
        }
    }

    fn take_in(
        &mut self,
        nav: &NavGrid,
        event: CrowdEvent,
        blamed: Option<Entity>,
        index: &mut PathIndex,
        outbox: &mut Outbox,
    ) {
        let (entity, member) = (self.entity, self.member.bypass_change_detection());
        let notice = match event {
            CrowdEvent::Entered { cell, .. } => {
                member.is_at_link = false;
                return outbox.enter(entity, &mut self.agent, cell);
            }
            CrowdEvent::AtLink { link, to, .. } => {
                member.is_at_link = true;
                nav.link_entity(link).map(|link| Notice::AtLink { link, to })
            }
            CrowdEvent::Rerouted { .. } => {
                let Some((route, _)) = member.place.and_then(|place| nav.crowds.route(place.seat))
                else {
                    return;
                };
                let start = nav.grid().topology().center(route.start());
                let follower = Follower::new(nav.grid(), route.clone(), start);
                (member.is_at_link, self.agent.has_travelled) = (false, true);
                let path = index.for_crowds().path(entity, nav.entity(), follower);
                return outbox.post_path(entity, &self.agent, Box::new(path));
            }
            // A new plan is due, and that decides.
            _ if self.agent.is_replanning() => None,
            CrowdEvent::Arrived { goal, .. } => Some(Notice::Arrived { goal }),
            CrowdEvent::Blocked { .. } => Some(Notice::Failed(PathFailure::Blocked { by: blamed })),
            CrowdEvent::Failed { error, .. } => Some(Notice::Failed(PathFailure::of_route(error))),
            _ => None,
        };
        notice.into_iter().for_each(|notice| outbox.post(entity, &self.agent, notice));
    }

    fn show(&mut self, grids: &NavGrids, parents: &Parents, seconds: f64) -> Option<()> {
        let member = self.member.bypass_change_detection();
        let place = member.place.as_mut()?;
        let nav = grids.grids.get(&place.grid)?;
        if let Some((path, (route, progress))) =
            self.path.as_mut().zip(nav.crowds.route(place.seat))
        {
            if path.reached().index() < progress
                && (path.route().start(), path.route().step_count())
                    == (route.start(), route.step_count())
            {
                (path.reached().index()..progress).for_each(|_| _ = path.advance());
            }
            let hindrance = self
                .walker
                .as_ref()
                .map_or(Some(PathStatus::NoSpeed), |(walker, _)| walker.hindrance());
            let waiting =
                nav.crowds.waiting_for(place.seat).map(|other| PathStatus::WaitingFor { other });
            self.status.set_if_neq(
                member
                    .is_at_link
                    .then_some(PathStatus::AtLink)
                    .or(hindrance)
                    .or(waiting)
                    .unwrap_or(PathStatus::Following),
            );
        }
        let (point, floor) = nav.crowds.position(&nav.grid, place.seat)?;
        let (frame, old, point) = (
            parents.frame(nav, floor, self.parent)?,
            self.transform.translation,
            point + nav.bulk(place.profile),
        );
        // The game has the say while it plays out a link, and if it has moved the agent since the last sync.
        let new = if member.is_at_link || old != place.translation {
            old
        } else {
            frame.moved(old, point)
        };
        if let Some((_, motion)) = self.walker.as_mut().filter(|_| seconds > 0.0) {
            let way = if new == old || floor != place.floor {
                default()
            } else {
                point - frame.point(old.as_dvec3())
            };
            motion.set_if_neq(
                motion.with_velocity(nav.frame(floor)?.vector(way * (1.0 / seconds)).as_vec3()),
            );
        }
        if new != old {
            (self.transform.translation, place.translation) = (new, new);
        }
        if std::mem::replace(&mut place.floor, floor) != floor {
            self.floor.0 = floor;
        }
        Some(())
    }
}
