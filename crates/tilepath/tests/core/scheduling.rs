//! The scheduler answers every query truly, in fair order, and within its budget.

use fastrand::Rng;
use tilepath::*;

use crate::{oracle::close, random::Scene, seeds::for_seeds};

/// Ground of mixed costs, on which every search takes real work.
pub fn rough(side: i32) -> Grid {
    let mut random = Rng::with_seed(1);
    let tile = |_| {
        let mut tile = Tile::OPEN;
        tile.cost = [1, 1, 3, 9][random.usize(..4)];
        tile
    };
    let area = Area::new(Cell::new(0, 0), Cell::new(side - 1, side - 1));
    let mut grid = Grid::from_fn(area, Topology::default(), tile).unwrap();
    grid.set_table_limit(0);
    grid
}

pub fn across(side: i32) -> RouteQuery {
    RouteQuery::new(Cell::new(0, 0), Cell::new(side - 1, side - 1))
}

/// The same by a search that looks at every cell, and that no field answers.
pub fn flood(side: i32) -> RouteQuery {
    across(side).method(Method::AStar(Heuristic::None))
}

/// The frame on which each key is answered.
pub fn frames_to_answer(
    scheduler: &mut Scheduler<usize>,
    grid: &mut Grid,
    budget: u64,
    mut edit: impl FnMut(&mut Grid),
) -> Vec<(usize, Answer<usize>)> {
    let mut answers = Vec::new();
    for frame in 1..5_000 {
        edit(grid);
        answers.extend(
            scheduler.run(grid, &mut Budget::new(budget)).into_iter().map(|answer| (frame, answer)),
        );
        if scheduler.is_empty() {
            return answers;
        }
    }
    panic!("{} queries were never answered", scheduler.len())
}

/// What it charges to answer some queries in one frame.
pub fn work_of(scheduler: &mut Scheduler<usize>, grid: &mut Grid, queries: &[RouteQuery]) -> u64 {
    let mut budget = Budget::new(1 << 30);
    queries.iter().enumerate().for_each(|(key, query)| scheduler.request(key, query.clone()));
    assert_eq!(scheduler.run(grid, &mut budget).len(), queries.len());
    budget.spent()
}

/// A grid on which no more work goes to upkeep.
pub fn settled(mut grid: Grid) -> Grid {
    grid.set_table_limit(0);
    grid.prepare();
    grid
}

pub fn open_ground(width: u32, height: u32) -> Grid {
    settled(Grid::new(width, height, Topology::default()).unwrap())
}

#[test]
fn answers_cost_what_dijkstra_says_under_edits() {
    for_seeds(150, |mut random| {
        let (lanes, budget) = (random.usize(1..5), [1, 30, 400, 50_000][random.usize(..4)]);
        let mut scene = Scene::either(random.fork(), 16);
        let mut scheduler = Scheduler::with_lanes(lanes);
        let mut asked = Vec::new();
        // The cheapest cost of each query on each frame that it has waited.
        let mut costs = Vec::<Vec<Option<f64>>>::new();
        let mut answered = 0;
        for frame in 0..20_000 {
            if frame < 12 {
                let mover = scene.mover();
                let ends = [(); 2].map(|()| scene.open_cell(&mover));
                scheduler.request(asked.len(), RouteQuery::new(ends[0], ends[1]).profile(mover.id));
                asked.push(Some((mover, ends)));
                costs.push(Vec::new());
            }
            if frame < 24 {
                scene.edit();
                for (history, asked) in costs.iter_mut().zip(&asked) {
                    history.extend(asked.as_ref().map(|(mover, [start, goal])| {
                        let from_start = scene
                            .world
                            .ground(mover, *start)
                            .map(|_| scene.world.costs_from(mover, *start));
                        let ends = from_start.into_iter().flatten().filter(|(cell, _)| {
                            scene.world.under(mover, *cell).any(|under| under == *goal)
                        });
                        ends.map(|(_, cost)| cost).min_by(f64::total_cmp)
                    }));
                }
            }
            for answer in scheduler.run(&mut scene.grid, &mut Budget::new(budget)) {
                let (mover, _) = asked[answer.key].take().expect("a query is answered once");
                let found = answer.result.as_ref().ok();
                let cheapest = *costs[answer.key].last().unwrap();
                answered += 1;
                if answer.is_current {
                    assert!(
                        close(found.map_or(-1.0, Route::cost), cheapest.unwrap_or(-1.0)),
                        "{answer:?}"
                    );
                    found.into_iter().for_each(|route| scene.world.assert_legal(&mover, route));
                } else {
                    let was_so =
                        costs[answer.key].iter().any(|cost| cost.is_some() == found.is_some());
                    assert!(was_so, "{answer:?}");
                }
            }
            if answered == 12 {
                break;
            }
        }
        assert_eq!((answered, scheduler.len()), (12, 0));
    });
}

#[test]
fn a_search_that_edits_keep_interrupting_ends_soon_and_says_so() {
    let [still, edited] = [false, true].map(|is_edited| {
        let (mut grid, mut scheduler, mut random) =
            (rough(256), Scheduler::new(), Rng::with_seed(2));
        scheduler.request(0, across(256));
        let mut walls = Vec::new();
        let (frames, answer) = frames_to_answer(&mut scheduler, &mut grid, 2_000, |grid| {
            walls.drain(..).for_each(|cell| grid.set_blocked(cell, false).unwrap());
            walls.extend(
                (0..300)
                    .map(|_| Cell::new(random.i32(2..254), random.i32(2..254)))
                    .filter(|_| is_edited),
            );
            walls.iter().for_each(|&cell| grid.set_blocked(cell, true).unwrap());
        })
        .remove(0);
        assert_eq!(answer.is_current, !is_edited);
        assert_eq!(answer.result.unwrap().change(&grid, 0), None);
        frames
    });
    assert!(still > 5 && edited <= 3 * still + 5, "{edited} against {still}");
}

#[test]
fn one_edit_leaves_a_long_search_exact() {
    let (mut grid, mut scheduler) = (rough(256), Scheduler::new());
    scheduler.request(0, across(256));
    assert!(scheduler.run(&mut grid, &mut Budget::new(2_000)).is_empty());
    grid.add_link(Link::one_way(Cell::new(0, 0), Cell::new(255, 255), 2)).unwrap();
    let (_, answer) = frames_to_answer(&mut scheduler, &mut grid, 2_000, |_| {}).remove(0);
    assert_eq!((answer.is_current, answer.result.unwrap().cost()), (true, 2.0));
}

#[test]
fn a_short_query_passes_long_ones_which_keep_their_order() {
    let (mut grid, mut scheduler) = (rough(1500), Scheduler::new());
    (0..3).for_each(|key| scheduler.request(key, across(1500 - key as i32)));
    scheduler.request(3, across(5));
    let answers = frames_to_answer(&mut scheduler, &mut grid, 50_000, |_| {});
    assert_eq!(answers.iter().map(|(_, answer)| answer.key).collect::<Vec<_>>(), [3, 0, 1, 2]);
    assert!(3 * answers[0].0 < answers[1].0, "{} and {}", answers[0].0, answers[1].0);
}

#[test]
fn a_long_search_can_be_withdrawn_wherever_it_was_set_aside() {
    let mut grid = rough(200);
    for withdrawn in 0..3 {
        let mut scheduler = Scheduler::new();
        (0..3).for_each(|key| scheduler.request(key, flood(200)));
        scheduler.request(3, across(5));
        while scheduler.contains(&3) {
            scheduler.run(&mut grid, &mut Budget::new(2_000));
        }
        assert!((0..3).all(|key| scheduler.has_begun(&key)));
        scheduler.cancel(&withdrawn);
        let answers = frames_to_answer(&mut scheduler, &mut grid, 50_000, |_| {});
        let keys = answers.iter().map(|(_, answer)| answer.key);
        assert!(keys.eq((0..3).filter(|&key| key != withdrawn)));
    }
}

#[test]
fn a_query_can_be_replaced_or_withdrawn() {
    let (mut grid, mut scheduler) = (rough(256), Scheduler::new());
    (0..4).for_each(|key| scheduler.request(key, across(256)));
    assert!(scheduler.run(&mut grid, &mut Budget::new(500)).is_empty());
    assert_eq!([0, 1, 9].map(|key| scheduler.has_begun(&key)), [true, false, false]);
    // The first has begun, and so goes to the back.
    [0, 1, 3].into_iter().for_each(|key| scheduler.request(key, across(3)));
    scheduler.cancel(&2);
    assert_eq!(scheduler.len(), 3);
    assert_eq!([0, 1, 2, 9].map(|key| scheduler.contains(&key)), [true, true, false, false]);
    let answers = scheduler.run(&mut grid, &mut Budget::new(50_000));
    assert!(answers.iter().map(|answer| answer.key).eq([1, 3, 0]));
    assert!(answers.iter().all(|answer| answer.query == across(3)));
}

#[test]
fn the_order_in_which_tasks_run_changes_nothing() {
    let [forward, backward] = [false, true].map(|is_reversed| {
        let (mut grid, mut scheduler, mut random) =
            (rough(96), Scheduler::with_lanes(4), Rng::with_seed(3));
        let mut any = || Cell::new(random.i32(0..96), random.i32(0..96));
        (0..200).for_each(|key| scheduler.request(key, RouteQuery::new(any(), any())));
        let (mut frames, mut most_tasks) = (Vec::new(), 0);
        while !scheduler.is_empty() {
            let mut budget = Budget::new(20_000);
            let answers = scheduler.run_with(&mut grid, &mut budget, |tasks| {
                most_tasks = most_tasks.max(tasks.len());
                if is_reversed {
                    tasks.reverse();
                }
                tasks.iter_mut().for_each(SearchTask::run);
            });
            assert!(budget.spent() < 24_000 && (budget.is_spent() || scheduler.is_empty()));
            frames.push(
                answers.into_iter().map(|answer| (answer.key, answer.result)).collect::<Vec<_>>(),
            );
        }
        assert_eq!(most_tasks, 4);
        frames
    });
    assert!(forward.len() > 3 && forward == backward);
}

#[test]
fn a_query_for_a_profile_that_is_gone_fails() {
    let (mut grid, mut scheduler) = (rough(256), Scheduler::new());
    let profile = grid.add_profile(Profile::new().size(2)).unwrap();
    (0..2).for_each(|key| scheduler.request(key, across(250).profile(profile)));
    while !scheduler.has_begun(&0) {
        assert!(scheduler.run(&mut grid, &mut Budget::new(2_000)).is_empty());
    }
    grid.remove_profile(profile).unwrap();
    for (_, answer) in frames_to_answer(&mut scheduler, &mut grid, 2_000, |_| {}) {
        assert!(matches!(answer.result, Err(RouteError::UnknownProfile { .. })));
    }
}

#[test]
fn a_clone_goes_on_as_the_original_does() {
    let (mut grid, mut scheduler) = (rough(128), Scheduler::with_lanes(2));
    (0..6).for_each(|key| scheduler.request(key, across(128 - key as i32)));
    scheduler.run(&mut grid, &mut Budget::new(1_000));
    let [first, second] = [scheduler.clone(), scheduler].map(|mut scheduler| {
        let answers = frames_to_answer(&mut scheduler, &mut grid, 1_000, |_| {}).into_iter();
        answers.map(|(_, answer)| (answer.key, answer.result)).collect::<Vec<_>>()
    });
    assert_eq!(first, second);
}
