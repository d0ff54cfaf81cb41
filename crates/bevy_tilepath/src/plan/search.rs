//! Gives the grids' schedulers their queries, runs them, and hands out their answers.

use bevy::{
    diagnostic::Diagnostics,
    ecs::query::QueryData,
    prelude::*,
    tasks::{ComputeTaskPool, TaskPool},
};
use tilepath::{Answer, Budget, Cell, Follower, Point, Route, RouteQuery, SearchTask};

use super::{
    gauges,
    resolve::{Location, Mover, Places, Setback},
    watch::{Doubts, HORIZON},
    work::Work,
};
use crate::{
    agent::*,
    grids::{Asker, NavGrid, NavGrids, Resize},
    replay::{Mode, Precedence},
};

/// The work of making a query, beside a step for each place or cell that it lists.
const SUBMISSION: u64 = 5;
/// An agent that was last seen no further off than this many cells has walked to where it is.
const WALKED_IN: u32 = 2;

/// What came of a query.
struct Outcome {
    grid: Entity,
    query: RouteQuery,
    result: Result<Route, PathFailure>,
    /// Whether it is known to hold on the grid as that is now.
    is_current: bool,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Seeker {
    mover: Mover,
    agent: &'static mut Agent,
    request: Option<&'static PathRequest>,
    path: Option<&'static Path>,
    member: Option<&'static Member>,
    motion: Option<&'static Motion>,
}

pub(super) fn submit(
    mut grids: ResMut<NavGrids>,
    mut due: ResMut<Due>,
    precedence: Precedence,
    mut inbox: ResMut<Inbox>,
    mut work: ResMut<Work>,
    squads: Res<Squads>,
    places: Places,
    mut seekers: Query<Seeker>,
) {
    let Due { arrivals, queue, .. } = &mut *due;
    precedence.sort(arrivals, |&entity| entity);
    queue.extend(arrivals.drain(..));
    let mut retries = due.held.len();
    // The first of each queue always has its turn, so that neither can starve the other.
    for is_first in [true].into_iter().chain(std::iter::repeat(false)) {
        let retry = (retries > 0 && (is_first || due.queue.is_empty()))
            .then(|| due.held.pop_front())
            .flatten();
        retries -= usize::from(retry.is_some());
        let turn = [retry, due.queue.pop_front()];
        for entity in turn.into_iter().flatten() {
            work.submitting.spend(SUBMISSION);
            let seeker = seekers.get_mut(entity).ok();
            let Some(mut seeker) = seeker.filter(|seeker| seeker.agent.state.wants_route()) else {
                due.dismiss(entity);
                continue;
            };
            let state = seeker.agent.state;
            let result = seeker.submit(&mut grids, &places, &squads, &mut work, &mut inbox);
            let was_waiting = state == OrderState::WaitingForMap;
            let news = match result {
                Ok(()) => None,
                Err(Setback::Failed(reason)) => Some(News::SearchFailed(reason)),
                Err(Setback::NoMap) => (!was_waiting).then_some(News::MapMissing),
                Err(Setback::NotReady) => None,
            };
            news.into_iter().for_each(|news| inbox.post(entity, &seeker.agent, news));
            if let Err(Setback::NoMap | Setback::NotReady) = result {
                due.held.push_back(entity);
            } else {
                due.dismiss(entity);
            }
        }
        if turn == [None; 2] || work.submitting.is_spent() {
            break;
        }
    }
}

impl SeekerItem<'_, '_> {
    fn submit(
        &mut self,
        grids: &mut NavGrids,
        places: &Places,
        squads: &Squads,
        work: &mut Work,
        inbox: &mut Inbox,
    ) -> Result<(), Setback> {
        let Some(request) = self.request else { return Ok(()) };
        let key = Asker::Agent(self.mover.entity);
        let location = places.locate_derived(grids, &self.mover, self.agent.grid, work);
        if let Some(vigil) = &mut self.agent.vigil {
            vigil.whereabouts = location.ok().map(Location::whereabouts);
        }
        let location = location?;
        let old_grid = self.agent.grid.replace(location.grid).filter(|&old| old != location.grid);
        if let Some(old) = old_grid.and_then(|old| grids.grids.get_mut(&old)) {
            old.scheduler.cancel(&key);
        }
        let nav = &grids.grids[&location.grid];
        // Its goal or its start may lie on the chunk that is coming.
        if !matches!(nav.resize, Resize::Done) || squads.holds_back(&self.agent) {
            return Err(Setback::NotReady);
        }
        if let Some(member) = self.member
            && member.place.is_none_or(|place| place.is_pending)
        {
            return Err(member.refusal.map_or(Setback::NotReady, Setback::Failed));
        }
        let entity = self.mover.entity;
        let (goal, targets) = places.targets.goal(nav, &request.goal)?;
        if self.agent.state == OrderState::WaitingForMap {
            inbox.post(entity, &self.agent, News::MapCame);
        }
        if self.agent.searched_in == self.agent.epoch && nav.scheduler.has_begun(&key) {
            return Ok(());
        }
        let listed = if self.agent.query.is_none() { request.listed_cells() } else { 0 };
        work.submitting.spend((listed + targets.len()) as u64);
        self.agent.searched_in = self.agent.epoch;
        let start = location.origin(nav, self.mover.entity, &self.agent, self.path, self.member);
        let query = match &self.agent.query {
            Some(last) => tilepath::internal::redirect((**last).clone(), goal).starting_at(start),
            None => request.query(start, goal),
        };
        if listed > 0 {
            self.agent.query = Some(Box::new(query.clone()));
        }
        let query = self.avoiding_blockers(nav, query);
        let rule = places.rule(request)?;
        let query = rule.iter().cloned().fold(query, RouteQuery::with_rule);
        let query = self.facing(nav, request, start).into_iter().fold(query, RouteQuery::facing);
        let units = places.units(grids, nav, entity);
        work.submitting.spend(units.as_ref().map_or(0, |_| places.targets.unit_count() as u64));
        let query = units.iter().fold(query, RouteQuery::among);
        let query = places.fit(query, nav, entity, location.profile, &mut work.submitting);
        if let Some(vigil) = &mut self.agent.vigil {
            let outlook = Outlook::on(nav);
            vigil.premises = Some(Premises {
                query: query.clone(),
                targets,
                units,
                outlook,
                rule: rule.map(KnownRule),
            });
        }
        let lane = self.agent.posting.as_mut().and_then(|posting| posting.lane.take());
        if let Some(Ok((_, rest))) = lane.map(|lane| GivenRoute(lane).joined(nav.grid(), &query, 0))
        {
            work.submitting.spend(rest.step_count() as u64);
            let outcome =
                Outcome { grid: location.grid, query, result: Ok(rest), is_current: true };
            self.take(grids, places, outcome, inbox);
            return Ok(());
        }
        let Some(given) = &request.route else {
            grids.edit(location.grid).scheduler.request(key, query);
            return Ok(());
        };
        work.submitting.spend(given.0.step_count() as u64);
        let walked =
            self.path.filter(|_| !self.is_steered()).map_or(0, |path| path.reached().index());
        let vigil = self.agent.vigil.get_or_insert_default();
        let result =
            given.joined(nav.grid(), &query, vigil.joined_at + walked).map(|(step, rest)| {
                vigil.joined_at = step;
                rest
            });
        let outcome = Outcome { grid: location.grid, query, result, is_current: true };
        self.take(grids, places, outcome, inbox);
        Ok(())
    }

    fn is_steered(&self) -> bool {
        self.member.is_some_and(Member::is_steered)
    }

    /// Has a query go round those who stood in its way, and still do.
    fn avoiding_blockers(&mut self, nav: &NavGrid, query: RouteQuery) -> RouteQuery {
        let entity = self.mover.entity;
        let blockers = &mut self.agent.blockers;
        blockers.retain(|&cell| nav.occupant(cell).is_some_and(|other| other != entity));
        if blockers.is_empty() { query } else { query.avoid(blockers.iter().copied()) }
    }

    /// The cell that it faces as it sets out from a start: the way that it came, or else what it was told.
    fn facing(&self, nav: &NavGrid, request: &PathRequest, start: Cell) -> Option<Cell> {
        let topology = nav.grid().topology();
        let came = self.path.and_then(|path| {
            let index = path.reached().index() + usize::from(path.reached().cell() != start);
            path.route()
                .step(index)
                .filter(|step| step.cell() == start && step.link().is_none())?;
            Some(
                topology.center(start)
                    - topology.center(path.route().step(index.checked_sub(1)?)?.cell()),
            )
        });
        // A step across a seam looks long, and says nothing.
        let ahead = came
            .filter(|way| way.length() < 1.5)
            .and_then(|way| topology.cell_at(topology.center(start) + way));
        let has_moved =
            self.agent.has_travelled && self.path.is_none_or(|path| path.route().start() != start);
        let told = request.facing.map(Cell::from).filter(|_| !has_moved);
        let cares = request.has_fewest_turns
            || self.mover.profile.is_some_and(|it| tilepath::internal::turns_cost(&it.0));
        ahead.filter(|_| cares).map(|cell| cell.on_floor(start.floor)).or(told)
    }

    fn take(&mut self, grids: &NavGrids, places: &Places, outcome: Outcome, inbox: &mut Inbox) {
        if let Err(reason) = self.try_to_take(grids, places, outcome, inbox) {
            inbox.replan(self.mover.entity, &self.agent, reason);
        }
    }

    /// The agent may have moved or changed since it asked.
    fn try_to_take(
        &mut self,
        grids: &NavGrids,
        places: &Places,
        answer: Outcome,
        inbox: &mut Inbox,
    ) -> Result<(), Reason> {
        let grid = answer.grid;
        let entity = self.mover.entity;
        let location =
            places.locate(grids, &self.mover, Some(grid)).map_err(|_| Reason::OffCourse)?;
        let nav = grids.get(grid).filter(|_| location.grid == grid).ok_or(Reason::MoverChanged)?;
        if tilepath::internal::profile_of(&answer.query) != location.profile {
            return Err(Reason::MoverChanged);
        }
        let origin = location.origin(nav, entity, &self.agent, self.path, self.member);
        let route = match answer.result {
            Ok(route) => route,
            Err(_) if origin != answer.query.start() && self.path.is_none() => {
                return Err(Reason::OffCourse);
            }
            Err(reason) => {
                if self.motion.is_some_and(|motion| motion.velocity() != Vec3::ZERO) {
                    self.agent.anchor = Some(Anchor { cell: origin, profile: location.profile });
                }
                let blocker = self.agent.blockers.last().filter(|_| reason.may_pass());
                let reason =
                    blocker.map_or(reason, |&cell| PathFailure::Blocked { by: nav.occupant(cell) });
                inbox.post(entity, &self.agent, News::SearchFailed(reason));
                return Ok(());
            }
        };
        let end_point = self.request.and_then(|request| request.end_point(nav, &route));
        let follower =
            self.follower(nav, route, location.position, origin).ok_or(Reason::OffCourse)?;
        if let Some(vehicle) = &mut self.agent.vehicle {
            vehicle.take_up(nav.grid(), &answer.query, &follower, location.position);
        }
        let mut path = Path { end_point, ..Path::new(grid, follower) };
        if answer.is_current {
            path.watch.confirm(nav.grid());
        } else {
            path.follower.check_ahead(nav.grid(), HORIZON, nav.under(entity));
        }
        let first = path.reached().cell();
        let has_target_moved = self.choose_target(nav, places, path.route());
        inbox.post(entity, &self.agent, News::RouteFound(Box::new((path, answer.query))));
        self.set_out_from(first, inbox);
        if has_target_moved { Err(Reason::TargetMoved) } else { Ok(()) }
    }

    /// There is none if it has moved off the route since the search began.
    fn follower(
        &self,
        nav: &NavGrid,
        route: Route,
        position: Point,
        origin: Cell,
    ) -> Option<Follower> {
        // A crowd or a vehicle finds its own way onto the route.
        if self.is_steered() || self.agent.vehicle.is_some() && route.start() == origin {
            return Some(Follower::new(nav.grid(), route, position));
        }
        // The game may show an occupant anywhere between two cells.
        let position = self.member.map_or(position, |_| nav.grid().topology().center(origin));
        let behind = self.path.map_or(origin, |path| path.reached().cell());
        Follower::joining(nav.grid(), route, position, [origin, behind])
    }

    /// Notes which part of its goal a route leads to, and returns whether that has moved since the search began.
    fn choose_target(&mut self, nav: &NavGrid, places: &Places, route: &Route) -> bool {
        let Some((vigil, request)) = self.agent.vigil.as_mut().zip(self.request) else {
            return false;
        };
        let Some(premises) = &vigil.premises else { return false };
        let mut parts = request.goal.parts().zip(&premises.targets).enumerate();
        let chosen = parts.find(|(_, (part, area))| {
            area.is_some_and(|area| {
                route.goal().is_some_and(|goal| area.contains(goal))
                    && part.around(area).is_met_at(nav.grid(), route.profile(), route.end())
            })
        });
        let has_moved = chosen.is_some_and(|(_, (part, area))| {
            part.entity() != Some(self.mover.entity) && places.targets.area(nav, part).ok() != *area
        });
        vigil.chosen = chosen.map(|(index, _)| index);
        has_moved
    }

    fn set_out_from(&mut self, first: Cell, inbox: &mut Inbox) {
        let is_near = |cell: Cell| {
            cell.floor == first.floor
                && cell.x.abs_diff(first.x).max(cell.y.abs_diff(first.y)) <= WALKED_IN
        };
        match self.agent.cell {
            _ if self.member.is_some() => {}
            Some(last) if is_near(last) => {
                inbox.announce(self.mover.entity, &mut self.agent, first)
            }
            _ => self.agent.cell = Some(first),
        }
    }
}

pub(super) fn run(
    mut grids: ResMut<NavGrids>,
    mut inbox: ResMut<Inbox>,
    mut doubts: ResMut<Doubts>,
    mut squads: ResMut<Squads>,
    work: Res<Work>,
    due: Res<Due>,
    mode: Res<Mode>,
    places: Places,
    mut seekers: Query<Seeker>,
    mut diagnostics: Diagnostics,
) {
    let mut budget = work.for_searches();
    let mut navs: Vec<_> = grids.grids.values_mut().collect();
    navs.iter_mut().for_each(|nav| nav.crowds.submit(&mut nav.scheduler, Asker::Crowd));
    // Grids with searches share the budget, and what they leave goes to the tables of the others.
    navs.sort_by_key(|nav| nav.scheduler.is_empty());
    let busy = navs.iter().filter(|nav| !nav.scheduler.is_empty()).count();
    let mut answers = Vec::new();
    let equal_share = budget.left().div_ceil(navs.len().max(1) as u64);
    for (turn, nav) in navs.into_iter().enumerate() {
        let NavGrid { scheduler, grid, crowds, .. } = nav;
        let traffic = crowds.on_tiles.traffic();
        let own = match *mode {
            Mode::Fastest => {
                let share = budget.left() / busy.saturating_sub(turn).max(1) as u64;
                budget
                    .lend(share, |share| scheduler.run_in_traffic(grid, traffic, share, on_threads))
            }
            // The grids are in the order of their entities, which must not matter.
            Mode::Replayable => {
                let mut share = Budget::new(equal_share);
                let own = scheduler.run_replayably_in_traffic(grid, traffic, &mut share);
                budget.spend(share.spent());
                own
            }
        };
        answers.push((nav.entity(), own));
    }
    let finished: usize = answers.iter().map(|(_, own)| own.len()).sum();
    for (grid, own) in answers {
        for answer in own {
            doubts.0 |= !answer.is_current;
            match answer.key {
                Asker::Crowd(id) => grids.edit(grid).crowds.answer(id, answer.result),
                Asker::Squad(id) => squads.answer(id, grid, answer.query, answer.result.ok()),
                Asker::Agent(entity) => {
                    let seeker = seekers.get_mut(entity).ok();
                    let Answer { query, result, is_current, .. } = answer;
                    let result = result.map_err(PathFailure::of_route);
                    if let Some(mut seeker) =
                        seeker.filter(|it| it.agent.searched_in == it.agent.epoch)
                    {
                        seeker.take(
                            &grids,
                            &places,
                            Outcome { grid, query, result, is_current },
                            &mut inbox,
                        );
                    }
                }
            }
        }
    }
    diagnostics.add_measurement(&gauges::REQUESTS_WAITING, || {
        let has_map = |entity: &&Entity| {
            seekers.get(**entity).is_ok_and(|it| it.agent.state != OrderState::WaitingForMap)
        };
        let scheduled = grids.iter().map(|nav| nav.scheduler.len()).sum::<usize>();
        (scheduled + due.queue.len() + due.held.iter().filter(has_map).count()) as f64
    });
    diagnostics.add_measurement(&gauges::SEARCHES_FINISHED, || finished as f64);
    diagnostics.add_measurement(&gauges::WORK_DONE, || budget.spent() as f64);
}

fn on_threads(tasks: &mut [SearchTask]) {
    ComputeTaskPool::get_or_init(TaskPool::default).scope(|scope| {
        for task in tasks {
            scope.spawn(async { task.run() });
        }
    });
}
