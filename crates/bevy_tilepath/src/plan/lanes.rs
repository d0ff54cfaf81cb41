//! Runs searches side by side. Each lane has its own pathfinder, its own jobs and a quota fixed in
//! advance, so what it gets done does not depend on the threads that run it.

use std::{collections::VecDeque, task::Poll};

use bevy::tasks::{ComputeTaskPool, TaskPool};
use tilepath::{Budget, Follower, Pathfinder, RouteError};

use super::{
    index::{Bucket, buckets_of},
    resolve::Job,
};
use crate::grids::NavGrids;

/// The work of setting up a search and delivering its path.
const OVERHEAD: u64 = 120;
/// Less work than this is not worth waking threads for.
const LEAST_TO_SHARE: u64 = 8_000;

pub(super) struct Answer {
    pub job: Job,
    pub result: Result<(Follower, Vec<Bucket>), RouteError>,
    pub work: u64,
    pub used_field: bool,
}

#[derive(Default)]
pub(super) struct Lane {
    finder: Pathfinder,
    /// Each with its place in the queue.
    pub jobs: VecDeque<(u64, Job)>,
    /// The work done on the first job, if it has been begun.
    pub suspended: Option<u64>,
    pub answers: Vec<(u64, Answer)>,
    pub spent: u64,
}

impl Lane {
    fn run(&mut self, grids: &NavGrids, quota: u64) {
        let mut budget = Budget::new(quota);
        while !budget.is_spent()
            && let Some((_, job)) = self.jobs.front()
            && let Some(nav) = grids.get(job.grid)
        {
            let (grid, before) = (nav.grid(), budget.spent());
            let shared = nav.fields.iter().find(|shared| job.can_use(shared));
            // Where a field has no way, a search says why, or finds the nearest cell.
            let along_field =
                shared.and_then(|shared| shared.field.route(grid, job.query.start()).ok());
            let used_field = along_field.is_some();
            let result = if let Some(route) = along_field {
                budget.spend(route.step_count() as u64 / 2);
                Ok(route)
            } else {
                if self.suspended.is_none() {
                    self.finder.begin(&job.query);
                }
                let Poll::Ready(result) = self.finder.resume(grid, &mut budget) else {
                    *self.suspended.get_or_insert(0) += budget.spent() - before;
                    break;
                };
                result
            };
            let result = result.map(|route| {
                let buckets = buckets_of(&route);
                (Follower::new(grid, route, job.position), buckets)
            });
            budget.spend(OVERHEAD);
            let work = self.suspended.take().unwrap_or(0) + budget.spent() - before;
            self.answers.extend(
                self.jobs
                    .pop_front()
                    .map(|(place, job)| (place, Answer { job, result, work, used_field })),
            );
        }
        self.spent = budget.spent();
    }
}

/// Shares `work` evenly among the lanes that have jobs. `expected` is what those jobs are likely to take.
pub(super) fn run(lanes: &mut [Lane], grids: &NavGrids, work: u64, expected: u64) {
    lanes.iter_mut().for_each(|lane| lane.spent = 0);
    let mut busy: Vec<_> = lanes.iter_mut().filter(|lane| !lane.jobs.is_empty()).collect();
    let quota = work.div_ceil(busy.len().max(1) as u64);
    if busy.len() < 2 || expected.min(work) < LEAST_TO_SHARE {
        return busy.iter_mut().for_each(|lane| lane.run(grids, quota));
    }
    ComputeTaskPool::get_or_init(TaskPool::default).scope(|scope| {
        busy.into_iter().for_each(|lane| scope.spawn(async move { lane.run(grids, quota) }));
    });
}
