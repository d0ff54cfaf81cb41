//! When a scheduler keeps a field for a goal, and what that saves.

use tilepath::*;

use crate::scheduling::*;

/// A trip along a row of open ground, which needs no search.
fn along_row(y: i32) -> RouteQuery {
    RouteQuery::new(Cell::new(30, y), Cell::new(0, y))
}

/// What each such trip costs once the scheduler has its memory.
fn work_along_a_row() -> u64 {
    let (mut grid, mut scheduler) = (open_ground(64, 2), Scheduler::new());
    [0, 1].map(|y| work_of(&mut scheduler, &mut grid, &[along_row(y)]))[1]
}

#[test]
fn a_goal_that_many_share_gets_a_field_for_as_long_as_it_is_used() {
    let (mut grid, mut scheduler) = (rough(64), Scheduler::new());
    let query = |key: usize| RouteQuery::new(Cell::new(63, key as i32 % 64), Cell::new(0, 0));
    (0..200).for_each(|key| scheduler.request(key, query(key)));
    scheduler.request(200, query(0).avoid([Cell::new(1, 1), Cell::new(1, 0)]));
    scheduler.request(201, query(0).cost_limit(5.0));
    scheduler.request(202, query(0).any_angle(0.3));
    for (_, answer) in frames_to_answer(&mut scheduler, &mut grid, 5_000, |_| {}) {
        let alone = Pathfinder::new().find(&grid, &answer.query);
        assert_eq!(answer.result.map(|route| route.cost()), alone.map(|route| route.cost()));
    }
    assert_eq!(scheduler.fields().count(), 1);
    (0..2_000).for_each(|_| _ = scheduler.run(&mut grid, &mut Budget::new(5_000)));
    assert_eq!(scheduler.fields().count(), 0);
}

#[test]
fn a_field_is_kept_once_eight_searches_have_cost_as_much_as_it_would() {
    // Each row has as many cells as a search takes steps of work.
    for (rows, searches) in [(2, 8), (20, 20)] {
        let mut grid = open_ground(work_along_a_row() as u32, rows);
        let mut scheduler = Scheduler::new();
        work_of(&mut scheduler, &mut grid, &vec![along_row(0); searches - 1]);
        assert_eq!(scheduler.fields().count(), 0);
        work_of(&mut scheduler, &mut grid, &[along_row(0)]);
        assert_eq!(scheduler.fields().count(), 1);

        (1..1_800).for_each(|_| _ = work_of(&mut scheduler, &mut grid, &[]));
        assert_eq!(scheduler.fields().count(), 1);
        work_of(&mut scheduler, &mut grid, &[]);
        assert_eq!(scheduler.fields().count(), 0);
    }
}

#[test]
fn a_field_is_paid_for_once_and_each_answer_by_its_length() {
    let (mut grid, mut scheduler) = (settled(rough(64)), Scheduler::new());
    while scheduler.fields().count() == 0 {
        work_of(&mut scheduler, &mut grid, &[across(64)]);
    }
    let mut for_field = Budget::unlimited();
    assert!(Field::toward(Cell::new(63, 63)).update_some(&grid, &mut for_field).is_ready());

    (0..100).for_each(|key| scheduler.request(key, across(64)));
    let mut budget = Budget::new(4 * for_field.spent() + 8_000);
    let answers = scheduler.run(&mut grid, &mut budget);
    assert!(scheduler.is_empty() && scheduler.fields().all(|field| field.is_up_to_date(&grid)));
    let steps = answers.into_iter().map(|answer| answer.result.unwrap().step_count() as u64);
    assert_eq!(budget.spent(), for_field.spent() + steps.map(|it| 40 + it / 2).sum::<u64>());
}

#[test]
fn fields_are_no_more_than_sixteen_and_fit_in_128_mebibytes() {
    for (side, goals, kept) in [(64, 18, 16), (2900, 2, 1), (4100, 1, 0)] {
        let (mut grid, mut scheduler) = (open_ground(side, side), Scheduler::new());
        let searches = grid.area().cell_count().div_ceil(work_along_a_row()) as usize;
        for y in 0..goals {
            for _ in 0..searches {
                work_of(&mut scheduler, &mut grid, &[along_row(y)]);
            }
        }
        assert_eq!(scheduler.fields().count(), kept, "{side}");
    }
}
