//! Looks after the orders that depend on more than their paths: those that follow, wait or have waypoints.

use std::cmp::Reverse;

use bevy::{ecs::query::QueryData, prelude::*};
use tilepath::{Cell, internal::least_cost};

use super::{
    resolve::{Location, Mover, Places},
    work::Work,
};
use crate::{
    agent::*,
    grids::{NavGrid, NavGrids},
};

/// Of a goal's parts, this many are looked at on each frame, beside the one that the path leads to.
const PARTS_PER_FRAME: usize = 16;
/// No edit shows that other agents or the game's own rule have opened a way, so those are tried this often.
const RETRY_SECONDS: f32 = 1.0;
/// A leader that has not moved for this long stands. It spans the steps of a slow fixed timestep.
const STANDSTILL_SECONDS: f32 = 0.1;
/// A companion takes its last step at this share of its leader's speed, so that it never has to stop.
const TRAILING: f32 = 0.9;

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Watched {
    mover: Mover,
    agent: &'static mut Agent,
    request: Option<&'static PathRequest>,
    path: Option<&'static Path>,
    status: Option<&'static PathStatus>,
    member: Option<&'static Member>,
    walker: Option<&'static mut Walker>,
}

/// One agent, on one frame.
struct Look<'a> {
    places: &'a Places<'a, 'a>,
    grids: &'a NavGrids,
    entity: Entity,
    request: &'a PathRequest,
    state: OrderState,
    path: Option<&'a Path>,
    status: Option<&'a PathStatus>,
    /// Its grid, and the cell that it would plan from.
    at: Option<(&'a NavGrid, Location, Cell)>,
    vigil: &'a mut Vigil,
}

pub(super) fn keep(
    mut commands: Commands,
    time: Res<Time>,
    grids: Res<NavGrids>,
    places: Places,
    mut inbox: ResMut<Inbox>,
    mut work: ResMut<Work>,
    mut watched: Query<Watched, With<Vigilant>>,
) {
    let mut hopeful = Vec::new();
    for mut item in &mut watched {
        let entity = item.mover.entity;
        let looked = item.look(&places, &grids, |mut look| {
            let news = look.news(time.delta_secs());
            if news.is_none() && look.has_edits_to_weigh() {
                hopeful.push((Reverse(look.vigil.unweighed_frames), hopeful.len(), entity));
            }
            (news, look.top_speed(time.delta_secs()))
        });
        let Some((news, top_speed)) = looked else {
            commands.entity(entity).try_remove::<Vigilant>();
            continue;
        };
        news.into_iter().for_each(|news| inbox.post(entity, &item.agent, news));
        if let Some(walker) = item.walker.as_mut().filter(|walker| walker.top_speed != top_speed)
            && item.agent.posting.is_none()
        {
            walker.top_speed = top_speed;
        }
    }
    // Those that have waited longest for the budget come first.
    hopeful.sort_unstable();
    for (.., entity) in hopeful {
        if let Ok(mut item) = watched.get_mut(entity)
            && item.look(&places, &grids, |mut look| look.could_gain(&mut work)) == Some(true)
        {
            inbox.replan(entity, &item.agent, Reason::WayOpened);
        }
    }
}

impl WatchedItem<'_, '_> {
    /// There is nothing to look at once its order has ended.
    fn look<T>(
        &mut self,
        places: &Places,
        grids: &NavGrids,
        look: impl FnOnce(Look) -> T,
    ) -> Option<T> {
        let entity = self.mover.entity;
        let location = places.locate(grids, &self.mover, self.agent.grid).ok();
        let at = location.and_then(|location| {
            let nav = grids.get(location.grid)?;
            Some((nav, location, location.origin(nav, entity, &self.agent, self.path, self.member)))
        });
        let agent = self.agent.bypass_change_detection();
        let path = self.path.filter(|path| Some(path.serial) == agent.path);
        let (request, state, status) = (self.request?, agent.state, self.status);
        let vigil = agent.vigil.as_deref_mut()?;
        Some(look(Look { places, grids, entity, request, state, path, status, at, vigil }))
    }
}

impl Look<'_> {
    fn news(&mut self, seconds: f32) -> Option<News> {
        let waited_before = self.vigil.waited;
        if let Some(path) = self.path {
            self.vigil.note_progress(path.cost_left());
            // Standing behind them again is part of the same wait.
            if self.vigil.is_blocked() && matches!(self.status, Some(PathStatus::WaitingFor { .. }))
            {
                self.vigil.waited += seconds;
            }
        }
        if matches!(self.state, OrderState::Waiting | OrderState::Retrying) {
            self.vigil.waited += seconds;
            if self.request.patience.is_some_and(|patience| self.vigil.waited >= patience) {
                return Some(News::WaitedTooLong(self.vigil.hindrance));
            }
        }
        let reason = match self.state {
            OrderState::Waiting => self.reason_to_retry(waited_before),
            OrderState::Standing => self.reason_to_set_off(),
            OrderState::Following if self.is_at_waypoint() => return Some(News::WaypointReached),
            OrderState::Following => self.broken_premise().or_else(|| self.broken_rule()),
            _ => self.broken_premise(),
        };
        reason.map(News::Replan)
    }

    fn has_moved(&self) -> bool {
        self.vigil.whereabouts != self.at.map(|(_, location, _)| location.whereabouts())
    }

    fn reason_to_retry(&mut self, waited_before: f32) -> Option<Reason> {
        let is_blocked = self.request.rule.is_some() || self.vigil.is_blocked();
        let [before, now] =
            [waited_before, self.vigil.waited].map(|at| (at / RETRY_SECONDS) as u32);
        if self.at.is_some_and(|(nav, ..)| nav.has_grown) || is_blocked && now > before {
            return Some(Reason::WayOpened);
        }
        self.has_moved().then_some(Reason::OffCourse).or_else(|| self.broken_premise())
    }

    /// One that is still at its goal stays, whatever has moved.
    fn reason_to_set_off(&mut self) -> Option<Reason> {
        let reason = self.has_moved().then_some(Reason::OffCourse);
        let reason = reason.or_else(|| self.broken_premise());
        let Some((nav, location, origin)) = self.at else { return reason };
        let is_edited = self.vigil.premises.as_ref().is_some_and(|premises| {
            !premises.outlook.is_up_to_date(nav) && self.vigil.chosen.is_some()
        });
        let reason = reason.or(is_edited.then_some(Reason::PathChanged))?;
        let Ok((goal, targets)) = self.places.targets.goal(nav, &self.request.goal) else {
            return Some(reason);
        };
        if !goal.is_met_at(nav.grid(), location.profile, origin) {
            return Some(reason);
        }
        self.vigil.whereabouts = Some(location.whereabouts());
        let premises = self.vigil.premises.as_mut()?;
        premises.targets = targets;
        premises.outlook = Outlook::on(nav);
        None
    }

    /// It has passed a waypoint once it is in that cell, which leaves half a step for the next search.
    fn is_at_waypoint(&self) -> bool {
        let Some((path, (.., origin))) = self.path.zip(self.at) else { return false };
        let route = path.route();
        !self.request.onward.is_empty()
            && !route.is_partial()
            && origin == route.end()
            && path.reached().index() + 1 >= route.step_count()
    }

    /// Whether a target or a unit is no longer where its last search took it to be.
    fn broken_premise(&mut self) -> Option<Reason> {
        let (nav, location, origin) = self.at?;
        let premises = self.vigil.premises.as_mut()?;
        if premises.units != self.places.units(self.grids, nav, self.entity) {
            return Some(Reason::UnitsMoved);
        }
        let count = premises.targets.len();
        let others = (self.vigil.cursor..).take(count.min(PARTS_PER_FRAME));
        self.vigil.cursor = (self.vigil.cursor + PARTS_PER_FRAME) % count.max(1);
        let chosen = self.vigil.chosen;
        let to_beat = self.path.filter(|_| chosen.is_some()).map(Path::cost_left);
        for index in chosen.into_iter().chain(others.map(|index| index % count)) {
            let part = self.request.goal.part(index)?;
            if part.entity().is_none_or(|entity| entity == self.entity) {
                continue;
            }
            let area = self.places.targets.area(nav, part).ok();
            if area == premises.targets[index] {
                continue;
            }
            let could_win = |to_beat| {
                let least =
                    |area| least_cost(nav.grid(), location.profile, origin, &part.around(area));
                area.is_some_and(|area| least(area) < to_beat)
            };
            if Some(index) == chosen || to_beat.is_none_or(could_win) {
                return Some(Reason::TargetMoved);
            }
            premises.targets[index] = area;
        }
        None
    }

    /// Whether the game's own rule has changed what is left of its path.
    fn broken_rule(&mut self) -> Option<Reason> {
        let Ok(rule) = self.places.rule(self.request) else { return Some(Reason::PathChanged) };
        let (rule, path, (nav, ..)) = (rule?, self.path?, self.at?);
        let premises = self.vigil.premises.as_mut()?;
        if premises.rule.as_ref().is_some_and(|known| std::sync::Arc::ptr_eq(&known.0, &rule)) {
            return None;
        }
        let query = premises.query.clone().with_rule(rule.clone());
        premises.rule = Some(KnownRule(rule));
        let holds = path.route().holds_under(nav.grid(), &query, path.reached().index());
        (!holds).then_some(Reason::PathChanged)
    }

    fn has_edits_to_weigh(&self) -> bool {
        let hopes = match self.state {
            OrderState::Waiting => true,
            OrderState::Following => {
                let is_partial = self.path.is_some_and(|path| path.route().is_partial());
                self.request.takes_shortcuts || is_partial && self.request.patience.is_some()
            }
            _ => false,
        };
        let known = self.vigil.premises.as_ref().zip(self.at);
        hopes && known.is_some_and(|(premises, (nav, ..))| !premises.outlook.is_up_to_date(nav))
    }

    fn could_gain(&mut self, work: &mut Work) -> bool {
        let Some((premises, (nav, _, origin))) = self.vigil.premises.as_mut().zip(self.at) else {
            return false;
        };
        if work.weighing.is_spent() {
            self.vigil.unweighed_frames += 1;
            return false;
        }
        self.vigil.unweighed_frames = 0;
        let to_beat = self.path.filter(|path| !path.route().is_partial()).map(Path::cost_left);
        let from = self.path.map_or(origin, |path| path.reached().cell());
        let query = premises.query.clone().starting_at(from);
        premises.outlook.could_gain(nav, &query, to_beat, &mut work.weighing)
    }

    /// The speed to which a companion is held on its last step.
    fn top_speed(&mut self, seconds: f32) -> Option<f32> {
        let (nav, location, _) = self.at.filter(|_| self.request.keeps_up)?;
        let leader = self.request.goal.part(self.vigil.chosen.unwrap_or(0))?.entity()?;
        let at = nav.point_at(self.places.targets.position(leader), location.cell.floor)?;
        let last = self.vigil.leader.get_or_insert(Sighting { at, seconds_ago: 0.0, speed: None });
        last.seconds_ago += seconds;
        let is_recent = last.seconds_ago <= STANDSTILL_SECONDS.max(seconds);
        if at != last.at {
            let speed = at.distance(last.at) as f32 / last.seconds_ago;
            *last = Sighting { at, seconds_ago: 0.0, speed: is_recent.then_some(speed) };
        } else if !is_recent {
            last.speed = None;
        }
        let is_close = self.path.is_none_or(|path| path.remaining().len() <= 1);
        // Rounding keeps the noise of measuring from changing the walker on every frame.
        last.speed.filter(|_| is_close).map(|speed| (speed * TRAILING * 16.0).ceil() / 16.0)
    }
}
