//! Runs searches side by side. Each lane has its own pathfinder, its own jobs and a quota fixed in
//! advance, so what it gets done does not depend on the threads that run it.

use std::{collections::VecDeque, task::Poll};

use bevy::tasks::{ComputeTaskPool, TaskPool};
use tilepath::{Budget, Follower, Pathfinder, RouteError};

use super::{index::Shelf, resolve::Job};
use crate::{agent::Path, grids::NavGrids};

/// The work of setting up a search and delivering its path.
const OVERHEAD: u64 = 40;
/// Getting a pathfinder its memory takes about one step for this many cells.
const CELLS_PER_STEP: u64 = 32;
/// Less work than this is not worth waking threads for.
const LEAST_TO_SHARE: u64 = 8_000;

pub(super) struct Answer {
    pub result: Result<Box<Path>, RouteError>,
    pub work: u64,
    pub used_field: bool,
}

#[derive(Default)]
pub(super) struct Lane {
    finder: Pathfinder,
    /// The cells of the largest grid that it has searched.
    room: u64,
    /// In the order of the queue. They stay here until their answers are delivered.
    pub jobs: VecDeque<Job>,
    /// Those to the first few jobs.
    pub answers: VecDeque<Answer>,
    /// The work done on the job after those, if it has been begun.
    pub suspended: Option<u64>,
    pub spent: u64,
}

impl Lane {
    fn run(&mut self, grids: &NavGrids, shelf: &mut Shelf, quota: u64) {
        let mut budget = Budget::new(quota);
        while !budget.is_spent()
            && let Some(job) = self.jobs.get(self.answers.len())
            && let Some(nav) = grids.get(job.grid)
        {
            let (grid, cells) = (nav.grid(), nav.grid().area().cell_count());
            if cells > self.room {
                self.room = cells;
                budget.spend((cells / CELLS_PER_STEP).min(budget.left() / 4 * 3));
            }
            let before = budget.spent();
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
                Box::new(shelf.path(job.entity, job.grid, Follower::new(grid, route, job.position)))
            });
            budget.spend(OVERHEAD);
            let work = self.suspended.take().unwrap_or(0) + budget.spent() - before;
            self.answers.push_back(Answer { result, work, used_field });
        }
        self.spent = budget.spent();
    }
}

/// Shares `work` evenly among the lanes that have jobs. `expected` is what those jobs are likely to take.
pub(super) fn run(
    lanes: &mut [Lane],
    shelves: &mut [Shelf],
    grids: &NavGrids,
    work: u64,
    expected: u64,
) {
    lanes.iter_mut().for_each(|lane| lane.spent = 0);
    let mut busy: Vec<_> =
        lanes.iter_mut().zip(shelves).filter(|(lane, _)| !lane.jobs.is_empty()).collect();
    let quota = work.div_ceil(busy.len().max(1) as u64);
    if busy.len() < 2 || expected.min(work) < LEAST_TO_SHARE {
        return busy.iter_mut().for_each(|(lane, shelf)| lane.run(grids, shelf, quota));
    }
    ComputeTaskPool::get_or_init(TaskPool::default).scope(|scope| {
        for (lane, shelf) in busy {
            scope.spawn(async move { lane.run(grids, shelf, quota) });
        }
    });
}
