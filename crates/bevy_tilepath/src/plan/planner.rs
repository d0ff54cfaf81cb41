//! Spends a frame's budget: first on tables, then on the queue, then on tables again.

use bevy::{diagnostic::Diagnostics, ecs::system::SystemParam, prelude::*};
use tilepath::{Budget, ProfileId, RouteError};

use super::{
    PathIndex,
    fields::{self, Demand},
    gauges,
    lanes::{self, Lane},
    resolve::{Job, Mover, Places, Setback},
};
use crate::{agent::*, grids::NavGrids};

/// What a search is first taken to cost.
const FIRST_GUESS: u64 = 500;
/// No job is put behind a search that has had this many times the mean work.
const LONG: u64 = 8;
/// The work of looking at a request that needs no search.
const REFUSAL: u64 = 60;

#[derive(Resource)]
pub(crate) struct Planner {
    budget: u64,
    lanes: Vec<Lane>,
    /// The mean work of recent searches, which says how many to set up at a time.
    mean_work: u64,
    places_given: u64,
    demand: Demand,
    /// Agents whose map has yet to come.
    mapless: Vec<Entity>,
    /// The grids that were loading when those last tried.
    loading: Vec<Entity>,
}

impl Planner {
    pub fn new(budget: u64, lanes: usize) -> Self {
        let lanes = std::iter::repeat_with(Lane::default).take(lanes).collect();
        Self {
            budget,
            lanes,
            mean_work: FIRST_GUESS,
            places_given: 0,
            demand: default(),
            mapless: default(),
            loading: default(),
        }
    }
}

#[derive(SystemParam)]
pub(super) struct Desk<'w, 's> {
    grids: ResMut<'w, NavGrids>,
    queue: ResMut<'w, Queue>,
    outbox: ResMut<'w, Outbox>,
    index: ResMut<'w, PathIndex>,
    places: Places<'w, 's>,
    agents: Query<
        'w,
        's,
        (
            Mover,
            &'static mut Agent,
            Option<&'static PathRequest>,
            Option<&'static Path>,
            Option<&'static mut Member>,
        ),
    >,
}

pub(super) fn plan(mut planner: ResMut<Planner>, mut desk: Desk, mut diagnostics: Diagnostics) {
    let planner = &mut *planner;
    let (mut budget, mut finished) = (Budget::new(planner.budget), 0);
    planner.recall(&mut desk);
    fields::age(&mut desk.grids);
    prepare(&mut desk.grids, &mut budget, planner.budget / 3);
    let mut for_fields = Budget::new(planner.budget / 3);
    while !budget.is_spent() && planner.fill_lanes(&mut desk, &mut budget, &mut for_fields) {
        let jobs = planner.lanes.iter().map(|lane| lane.jobs.len() as u64).sum::<u64>();
        let is_long = planner.lanes.iter().any(|lane| lane.suspended.is_some());
        // Even a budget that is too small for anything else moves the searches on.
        lanes::run(
            &mut planner.lanes,
            desk.index.for_lanes(),
            &desk.grids,
            budget.left().max(1),
            if is_long { u64::MAX } else { jobs * planner.mean_work },
        );
        budget.spend(planner.lanes.iter().map(|lane| lane.spent).sum());
        finished += planner.collect(&mut desk);
    }
    let left = budget.left();
    prepare(&mut desk.grids, &mut budget, left);
    planner.halt_the_suspended(&mut desk);
    let waiting =
        desk.queue.0.len() + planner.lanes.iter().map(|lane| lane.jobs.len()).sum::<usize>();
    diagnostics.add_measurement(&gauges::REQUESTS_WAITING, || waiting as f64);
    diagnostics.add_measurement(&gauges::SEARCHES_FINISHED, || finished as f64);
    diagnostics.add_measurement(&gauges::WORK_DONE, || budget.spent() as f64);
}

/// Builds and mends the tables of the profiles in use, with this much of the budget at most.
fn prepare(grids: &mut NavGrids, budget: &mut Budget, share: u64) {
    let mut share = Budget::new(share);
    for nav in grids.grids.values_mut() {
        // A grid that nobody has asked anything of yet is most likely for the default mover.
        let unasked =
            (nav.in_use.is_empty() && nav.grid.profiles().count() == 1).then(ProfileId::default);
        nav.in_use
            .iter()
            .copied()
            .chain(unasked)
            .for_each(|profile| _ = nav.grid.prepare_some(profile, &mut share));
    }
    budget.spend(share.spent());
}

impl Planner {
    /// Takes back what the last frame left over and is no longer as it was, and lets the mapless try again.
    fn recall(&mut self, desk: &mut Desk) {
        let mut returned = Vec::new();
        for lane in &mut self.lanes {
            let is_wanted = |job: &Job| {
                let has_profile = desk
                    .grids
                    .get(job.grid)
                    .is_some_and(|nav| nav.grid().profile(job.profile).is_some());
                has_profile
                    && desk
                        .agents
                        .get(job.entity)
                        .is_ok_and(|(_, agent, ..)| agent.order == job.order)
            };
            lane.suspended = lane.suspended.filter(|_| lane.jobs.front().is_some_and(is_wanted));
            // A job that was not begun is set up again, since its agent may have moved.
            returned.extend(
                lane.jobs
                    .drain(usize::from(lane.suspended.is_some())..)
                    .map(|job| (job.place, job.entity)),
            );
        }
        returned.sort_unstable();
        for &(_, entity) in returned.iter().rev() {
            if let Ok((_, mut agent, ..)) = desk.agents.get_mut(entity) {
                (agent.is_searching, agent.wants_plan) = (false, true);
                desk.queue.0.push_front(entity);
            }
        }
        let grids = &desk.grids;
        let has_news =
            grids.were_moved || !grids.failed.is_empty() || self.loading != grids.loading;
        self.loading.clone_from(&grids.loading);
        self.mapless.retain(|&entity| {
            let Ok((mover, mut agent, request, ..)) = desk.agents.get_mut(entity) else {
                return false;
            };
            let stays = request.is_some()
                && !agent.wants_plan
                && !has_news
                && mover.named.is_none_or(|named| desk.places.exists(named.0));
            if !stays && request.is_some() {
                agent.ask_for_plan(entity, &mut desk.queue);
            }
            stays
        });
    }

    /// Deals out about as many jobs as the budget has room for. Returns whether any lane has one.
    fn fill_lanes(
        &mut self,
        desk: &mut Desk,
        budget: &mut Budget,
        for_fields: &mut Budget,
    ) -> bool {
        // With a few to spare, every lane uses up its quota, and all end together.
        let expected = budget.left() / self.mean_work / self.lanes.len() as u64;
        let wanted = (expected + expected / 4).clamp(1, 1 << 16) as usize;
        let long = LONG * self.mean_work;
        let has_room =
            |lane: &Lane| lane.jobs.len() < wanted && lane.suspended.is_none_or(|work| work < long);
        let mut turn = 0;
        while !budget.is_spent() && self.lanes.iter().any(has_room) {
            turn = (turn + 1) % self.lanes.len();
            let lane = (turn + self.lanes.len() - 1) % self.lanes.len();
            if !has_room(&self.lanes[lane]) {
                continue;
            }
            let Some(entity) = desk.queue.0.pop_front() else { break };
            let Some(job) = desk.job(entity, self.places_given, &mut self.mapless) else {
                budget.spend(REFUSAL);
                continue;
            };
            let before = for_fields.spent();
            fields::freshen(&mut desk.grids, &job, for_fields);
            budget.spend(for_fields.spent() - before);
            self.places_given += 1;
            self.lanes[lane].jobs.push_back(job);
        }
        self.lanes.iter().any(|lane| !lane.jobs.is_empty())
    }

    /// Delivers the lanes' answers in the order of the queue, and returns how many there were.
    fn collect(&mut self, desk: &mut Desk) -> usize {
        let mut count = 0;
        let first_place = |lane: &&mut Lane| lane.jobs.front().map(|job| job.place);
        while let Some(lane) =
            self.lanes.iter_mut().filter(|lane| !lane.answers.is_empty()).min_by_key(first_place)
            && let (Some(job), Some(answer)) = (lane.jobs.front(), lane.answers.pop_front())
        {
            self.mean_work = (self.mean_work * 31 + answer.work.min(self.budget)).div_ceil(32);
            self.demand.count(&mut desk.grids, job, &answer);
            desk.deliver(job, answer.result);
            lane.jobs.pop_front();
            count += 1;
        }
        count
    }

    /// An agent whose search runs on into the next frame stands still, so that its start stays true.
    fn halt_the_suspended(&self, desk: &mut Desk) {
        for job in self
            .lanes
            .iter()
            .filter(|lane| lane.suspended.is_some())
            .filter_map(|lane| lane.jobs.front())
        {
            if let Ok((_, agent, _, Some(_), None)) = desk.agents.get(job.entity) {
                desk.outbox.post(job.entity, agent, Notice::Halted(PathStatus::Planning));
            }
        }
    }
}

impl Desk<'_, '_> {
    /// The search for an agent from the queue. If there is none to run, the agent is told why.
    fn job(&mut self, entity: Entity, place: u64, mapless: &mut Vec<Entity>) -> Option<Job> {
        let (mover, mut agent, request, path, member) = self.agents.get_mut(entity).ok()?;
        agent.wants_plan = false;
        let request = request?;
        let job = self.places.stance(&self.grids, &mover, agent.grid).and_then(|stance| {
            member.as_ref().and_then(|member| member.refusal).map_or(Ok(()), Err)?;
            let (goal, grid, profile) =
                (self.places.goal(stance.nav, &request.goal)?, stance.nav.entity(), stance.profile);
            let start = stance.origin(
                &agent,
                path,
                member.as_ref().and_then(|member| member.place.as_ref()),
            );
            let position = if agent.at_link.is_some() {
                stance.nav.grid().topology().center(start)
            } else {
                stance.position
            };
            agent.followed = request.goal.follows_entity(entity).then(|| goal.clone());
            let query = request.query(start, goal, profile);
            Ok(Job {
                place,
                entity,
                order: agent.order,
                grid,
                profile,
                query,
                position,
                can_share: request.can_share(),
            })
        });
        match &job {
            Ok(job) => {
                (agent.is_searching, agent.grid) = (true, Some(job.grid));
                if let Some(nav) = self
                    .grids
                    .grids
                    .get_mut(&job.grid)
                    .filter(|nav| !nav.in_use.contains(&job.profile))
                {
                    nav.in_use.push(job.profile);
                }
            }
            Err(Setback::Failed(reason)) => {
                self.outbox.post(entity, &agent, Notice::Failed(*reason))
            }
            Err(Setback::NoMapYet) => {
                self.outbox.post(entity, &agent, Notice::Halted(PathStatus::WaitingForMap));
                mapless.push(entity);
            }
        }
        job.ok()
    }

    fn deliver(&mut self, job: &Job, result: Result<Box<Path>, RouteError>) {
        let Ok((_, mut agent, _, _, mut member)) = self.agents.get_mut(job.entity) else { return };
        agent.is_searching = false;
        if agent.wants_plan {
            self.queue.0.push_back(job.entity);
        }
        if agent.order != job.order {
            return;
        }
        let path = match result {
            Ok(path) => path,
            // What it failed at is no longer what the agent wants.
            Err(_) if agent.wants_plan => return,
            Err(error) => {
                let start = (job.query.start(), job.profile);
                agent.retreat = agent.retreat.or(agent.is_under_way.then_some(start));
                return self.outbox.post(
                    job.entity,
                    &agent,
                    Notice::Failed(PathFailure::of_route(error)),
                );
            }
        };
        let route = path.route();
        agent.has_travelled |= route.step_count() > 0;
        agent.at_link = agent
            .at_link
            .filter(|&link| route.step(1).is_some_and(|step| step.link() == Some(link)));
        agent.retreat = None;
        if let Some(place) =
            member.as_mut().and_then(|member| member.bypass_change_detection().place.as_mut())
            && let Some(nav) = self.grids.grids.get_mut(&place.grid)
        {
            nav.crowds.send(place.seat, &job.query, route.clone());
            place.order = Some(agent.order);
        } else if agent.cell.is_none_or(|cell| {
            cell.floor != route.start().floor
                || cell.x.abs_diff(route.start().x).max(cell.y.abs_diff(route.start().y)) > 2
        }) {
            // It was put there, and did not walk in.
            agent.cell = Some(route.start());
        } else {
            self.outbox.enter(job.entity, &mut agent, route.start());
        }
        self.outbox.post_path(job.entity, &agent, path);
    }
}
