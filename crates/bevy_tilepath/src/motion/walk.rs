//! A full look at a walker: at a link or the end of its path, and whenever something has changed.

use bevy::{ecs::query::QueryData, prelude::*};
use tilepath::{Point, Stride};

use super::glide::Due;
use crate::{
    agent::*,
    grids::{NavGrid, NavGrids},
    map::OnFloor,
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Walking {
    entity: Entity,
    transform: &'static mut Transform,
    walker: &'static mut Walker,
    agent: &'static mut Agent,
    glide: &'static mut Glide,
    motion: &'static mut Motion,
    status: &'static mut PathStatus,
    floor: &'static mut OnFloor,
    parent: Option<&'static ChildOf>,
}

struct Scene<'a> {
    nav: &'a NavGrid,
    parents: &'a Parents,
    seconds: f64,
}

pub(super) fn walk(
    grids: Res<NavGrids>,
    parents: Res<Parents>,
    mut due: ResMut<Due>,
    mut queue: ResMut<Queue>,
    mut outbox: ResMut<Outbox>,
    mut walkers: Query<(Walking, Option<&mut Path>)>,
) {
    let (queue, outbox) = (&mut *queue, &mut *outbox);
    for (entity, seconds) in due.0.drain(..) {
        let Some((mut walking, path)) =
            walkers.get_mut(entity).ok().filter(|(walking, _)| parents.is_known(walking.parent))
        else {
            continue;
        };
        let nav = path
            .as_ref()
            .map(|path| path.grid)
            .or(walking.agent.grid)
            .and_then(|grid| grids.get(grid));
        let scene = nav.map(|nav| Scene { nav, parents: &parents, seconds });
        walking.glide.rest();
        let velocity = match (scene, path) {
            (Some(scene), Some(mut path)) => {
                walking.follow(&scene, &mut path, outbox).unwrap_or_else(|| {
                    // It is not where its path left it.
                    (walking.agent.cell, walking.agent.retreat) = (None, None);
                    walking.agent.ask_for_plan(entity, queue);
                    outbox.post(entity, &walking.agent, Notice::Halted(PathStatus::Planning));
                    Vec3::ZERO
                })
            }
            (Some(scene), None) => walking.retreat(&scene).unwrap_or_default(),
            (None, _) => Vec3::ZERO,
        };
        walking.agent.is_under_way = velocity != Vec3::ZERO;
        walking.motion.set_if_neq(walking.motion.with_velocity(velocity));
    }
}

impl WalkingItem<'_, '_> {
    /// Returns its velocity, or `None` if it is off its path.
    fn follow(&mut self, scene: &Scene, path: &mut Path, outbox: &mut Outbox) -> Option<Vec3> {
        let (nav, walker, entity) = (scene.nav, *self.walker, self.entity);
        let has_finished_link =
            std::mem::take(&mut self.walker.bypass_change_detection().has_finished_link);
        let is_at_link =
            self.agent.at_link.is_some() && walker.stops_at_links && !has_finished_link;
        let hindrance = is_at_link.then_some(PathStatus::AtLink).or(walker.hindrance());
        self.status.set_if_neq(hindrance.unwrap_or(PathStatus::Following));
        if hindrance.is_some() {
            self.walker.bypass_change_detection().has_finished_link =
                has_finished_link && self.agent.at_link.is_some();
            return Some(Vec3::ZERO);
        }
        let (bulk, follower) = (nav.bulk(path.route().profile()), &mut path.follower);
        let mut frame = scene.parents.frame(nav, self.floor.0, self.parent)?;
        let mut position = frame.point(self.transform.translation.as_dvec3()) - bulk;
        let mut has_jumped = self.agent.at_link.take().is_some();
        if has_jumped {
            follower.advance().inspect(|step| outbox.enter(entity, &mut self.agent, step.cell()));
            position = follower.reached().point();
        } else if follower.reached().cell().floor != self.floor.0
            || !follower.is_on_course(nav.grid(), position)
        {
            return None;
        }
        let (pace, agent, before) = (walker.pace(), &mut *self.agent, position);
        let mut heading = Point::ZERO;
        let mut velocity = Point::ZERO;
        let mut stride;
        if walker.by_velocity {
            let (wanted, steered) = follower.steer(position, scene.seconds, pace, |step| {
                outbox.enter(entity, agent, step.cell())
            });
            (velocity, stride) = (wanted, Some(steered));
            if matches!(steered, Stride::AtLink { .. }) && !walker.stops_at_links {
                follower.advance().inspect(|step| outbox.enter(entity, agent, step.cell()));
                (position, has_jumped, stride) = (follower.reached().point(), true, None);
            }
        } else {
            let mut last = position;
            stride = Some(follower.walk(&mut position, scene.seconds, pace, |step| {
                heading = if step.link().is_none() { step.point() - last } else { heading };
                last = step.point();
                outbox.enter(entity, agent, step.cell());
            }));
        }
        let floor = follower.reached().cell().floor;
        if floor != self.floor.0 {
            (self.floor.0, has_jumped) = (floor, true);
            frame = scene.parents.frame(nav, floor, self.parent)?;
        }
        if has_jumped || position != before {
            self.transform.translation = frame.moved(self.transform.translation, position + bulk);
        }
        path.announced = path.reached().index();
        match stride {
            Some(Stride::Walking { to, seconds, .. }) if !walker.by_velocity => {
                velocity = (to - position) * (1.0 / seconds);
                let is_a_step = path
                    .next_step()
                    .is_some_and(|next| next.link().is_none() && next.point() == to);
                let glide =
                    Glide::new(&frame, to + bulk, velocity, seconds, is_a_step.then_some(&walker));
                glide.inspect(|glide| glide.place(&mut self.transform.translation));
                *self.glide = glide.unwrap_or_default();
                self.glide.stamp = path.stamp();
            }
            Some(Stride::AtLink { link, .. }) => {
                (self.agent.at_link, *self.status) = (Some(link), PathStatus::AtLink);
                let (link, to) = (nav.link_entity(link)?, path.next_step()?.cell());
                outbox.post(entity, &self.agent, Notice::AtLink { link, to });
            }
            // Its target may have moved on, and then the new path says whether it has arrived.
            Some(Stride::Finished { .. }) if !self.agent.is_replanning() => {
                outbox.post(entity, &self.agent, Notice::Arrived { goal: path.route().goal() });
            }
            _ => self.glide.wake(),
        }
        let world = nav.frame(floor)?;
        // A last step that began and ended within the frame still turns it.
        *self.motion.bypass_change_detection() =
            self.motion.facing(world.vector(heading).as_vec3());
        Some(world.vector(velocity).as_vec3())
    }

    /// Takes a walker that has no path back to the centre of a cell. Returns its velocity.
    fn retreat(&mut self, scene: &Scene) -> Option<Vec3> {
        let (cell, profile) = self.agent.retreat.filter(|_| self.walker.hindrance().is_none())?;
        self.agent.retreat = None;
        let frame = scene
            .parents
            .frame(scene.nav, self.floor.0, self.parent)
            .filter(|_| cell.floor == self.floor.0)?;
        let center = scene.nav.grid().topology().center(cell) + scene.nav.bulk(profile);
        let way = center - frame.point(self.transform.translation.as_dvec3());
        let (speed, is_near) = (f64::from(self.walker.speed), way.length() < RETREAT_REACH);
        let share = Some((speed * scene.seconds / way.length()).min(1.0))
            .filter(|_| is_near && !self.walker.by_velocity)?;
        self.transform.translation =
            frame.moved(self.transform.translation, center - way * (1.0 - share));
        if share == 1.0 {
            return None;
        }
        self.agent.retreat = Some((cell, profile));
        self.glide.wake();
        Some(scene.nav.frame(cell.floor)?.vector(way * (speed / way.length())).as_vec3())
    }
}
