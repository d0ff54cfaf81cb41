//! What a host asks of a crowd: end points, physics, threads, snapshots and bounded work.

use std::collections::BTreeMap;

use tilepath::*;

use super::run::{End, Run, TICK, point, unit, wide};
use crate::{
    ascii::{EIGHT_WAY, Map},
    random::Scene,
    seeds::for_seeds,
};

#[test]
fn an_order_can_end_on_a_point_as_near_as_the_walls_allow() {
    let map = Map::new("S...../...G#./......", EIGHT_WAY);
    for (wanted, reached) in
        [(point(2.7, 1.3), point(2.7, 1.3)), (point(3.4, 1.0), point(3.1, 1.0))]
    {
        let mut run = Run::default();
        let id = run.start(&map.grid, wide(), map.query());
        run.crowd.set_end_point(&map.grid, id, wanted).unwrap();
        run.finish(&map.grid, |_| {});
        assert!(run.at_goal() == 1 && run.at(id).distance(reached) < 1e-4, "{:?}", run.at(id));
    }
}

#[test]
fn a_new_point_in_the_same_cell_is_a_new_order() {
    let (map, mut run) = (Map::new("S..../...G./.....", EIGHT_WAY), Run::default());
    let id = run.start(&map.grid, wide(), map.query());
    for wanted in [point(2.7, 1.3), point(3.3, 0.8), point(3.3, 0.8)] {
        run.order(&map.grid, id, map.query());
        run.crowd.set_end_point(&map.grid, id, wanted).unwrap();
        run.finish(&map.grid, |_| {});
        assert!(run.at_goal() == 1 && run.at(id).distance(wanted) < 1e-4);
    }
}

#[test]
fn an_end_point_holds_through_a_detour() {
    let (mut map, mut run) = (Map::new("S......G/......../........", EIGHT_WAY), Run::default());
    let id = run.start(&map.grid, wide(), map.query());
    run.crowd.set_end_point(&map.grid, id, point(6.7, 0.3)).unwrap();
    (0..2).for_each(|y| map.grid.set_blocked(Cell::new(4, y), true).unwrap());
    run.finish(&map.grid, |_| {});
    assert!(run.reroutes == 1 && run.at(id).distance(point(6.7, 0.3)) < 1e-4);
}

#[test]
fn an_end_point_outside_the_last_cell_is_refused() {
    let (map, mut run) = (Map::new("S..G", EIGHT_WAY), Run::default());
    let id = run.start(&map.grid, wide(), map.query());
    let is_refused = |run: &mut Run, at| {
        matches!(
            run.crowd.set_end_point(&map.grid, id, at),
            Err(CrowdError::InvalidEndPoint { .. })
        )
    };
    assert!(is_refused(&mut run, point(2.4, 0.0)) && is_refused(&mut run, point(f64::NAN, 0.0)));
    run.crowd.stop(id).unwrap();
    assert!(is_refused(&mut run, point(3.0, 0.0)));
}

/// Bodies that take a while to reach the velocity that they are given, in 32-bit numbers.
#[derive(Default)]
struct Physics(BTreeMap<AgentId, (Point, Point)>);

impl Physics {
    fn step(&mut self, grid: &Grid, run: &mut Run) {
        for &(id, _) in &run.agents {
            let (position, velocity) = self.0.entry(id).or_insert((run.at(id), Point::ZERO));
            assert_eq!(run.at(id), *position, "the crowd does not move it");
            *velocity = *velocity + (run.crowd.velocity(id).unwrap() - *velocity) * 0.6;
            let exact = *position + *velocity * TICK;
            *position = point((exact.x as f32).into(), (exact.y as f32).into());
            run.crowd.observe(grid, id, *position, 0, *velocity).unwrap();
        }
    }

    fn knock(&mut self, id: AgentId, velocity: Point) {
        self.0.get_mut(&id).unwrap().1 = velocity;
    }
}

fn rigid() -> CrowdAgent {
    unit().moved_by_host(true)
}

#[test]
fn bodies_that_the_host_moves_pass_each_other_and_arrive() {
    let (grid, mut run, mut physics) =
        (Grid::new(15, 9, EIGHT_WAY).unwrap(), Run::default(), Physics::default());
    for y in 2..7 {
        run.start(&grid, rigid(), RouteQuery::new(Cell::new(1, y), Cell::new(13, y)));
        run.start(&grid, rigid(), RouteQuery::new(Cell::new(13, y), Cell::new(1, y)));
    }
    let seconds = run.finish(&grid, |run| {
        physics.step(&grid, run);
        assert!(run.worst_overlap() < 0.1);
    });
    assert!(run.at_goal() == 10 && seconds < 6.0, "{seconds} s");
}

#[test]
fn a_body_that_is_knocked_back_keeps_its_order_and_then_its_post() {
    let (grid, mut run, mut physics) =
        (Grid::new(30, 30, EIGHT_WAY).unwrap(), Run::default(), Physics::default());
    let id = run.start(
        &grid,
        rigid().holds_ground(true),
        RouteQuery::new(Cell::new(10, 10), Cell::new(20, 10)),
    );
    for _ in 0..5 {
        let mut furthest = 0.0f64;
        for tick in 0..150 {
            run.tick(&grid, TICK);
            if tick == 20 {
                physics.knock(id, point(-100.0, 200.0));
            }
            physics.step(&grid, &mut run);
            furthest = furthest.max(run.at(id).y);
        }
        assert!(
            furthest > 14.0 && run.at_goal() == 1 && run.at(id).distance(point(20.0, 10.0)) < 0.15
        );
        assert_eq!(run.crowd.velocity(id).map(|velocity| velocity.length() < 1e-6), Some(true));
    }
}

#[test]
fn a_body_that_something_unseen_holds_back_is_blocked_in_seconds() {
    let (map, mut run) = (Map::new("S......G", EIGHT_WAY), Run::default());
    let id = run.start(&map.grid, rigid(), map.query());
    let mut x = 0.0;
    let seconds = run.finish(&map.grid, |run| {
        // It bounces off a crate again and again.
        x = if x > 3.0 { 2.9 } else { x + run.crowd.velocity(id).unwrap().x * TICK };
        run.crowd.observe(&map.grid, id, point(x, 0.0), 0, Point::ZERO).unwrap();
    });
    assert!(run.ends[&id] == End::Blocked(None) && seconds < 5.0, "{seconds} s");
}

#[test]
fn what_the_host_says_of_a_body_is_checked() {
    let (grid, mut run) = (Grid::new(3, 3, EIGHT_WAY).unwrap(), Run::default());
    let id = run.put(&grid, Point::ZERO, rigid());
    let mut observe = |at, velocity| run.crowd.observe(&grid, id, at, 0, velocity).unwrap_err();
    assert!(matches!(observe(point(9.0, 0.0), Point::ZERO), CrowdError::Outside { .. }));
    assert!(matches!(
        observe(point(1.0, 0.0), point(f64::INFINITY, 0.0)),
        CrowdError::InvalidVelocity { .. }
    ));
    assert_eq!(run.at(id), Point::ZERO);
}

/// Enough units of all kinds for several tasks, on their way through a wall with doors.
fn throng() -> (Grid, Run) {
    let area = Area::new(Cell::new(0, 0), Cell::new(79, 59));
    let tile = |cell: Cell| if cell.x == 40 && cell.y % 6 > 1 { Tile::BLOCKED } else { Tile::OPEN };
    let (grid, mut run) = (Grid::from_fn(area, EIGHT_WAY, tile).unwrap(), Run::default());
    for (at, cell) in
        area.cells().filter(|cell| (25..56).contains(&cell.x) && cell.x != 40).enumerate()
    {
        let agent =
            CrowdAgent::new(Pace::new([3.0, 4.0, 5.0, 12.0][at % 4])).holds_ground(at % 7 == 0);
        let goal = Goal::within(Cell::new(80 - cell.x, cell.y / 10 * 10), 2.0);
        run.start(&grid, agent.radius(0.3), RouteQuery::new(cell, goal));
    }
    (grid, run)
}

#[test]
fn threads_change_nothing() {
    let (grid, mut run) = throng();
    let [mut backward, mut threaded] = [run.crowd.clone(), run.crowd.clone()];
    let mut most_tasks = 0;
    for _ in 0..90 {
        let events = run.crowd.tick(&grid, TICK);
        let last_first = |tasks: &mut [CrowdTask]| {
            most_tasks = tasks.len().max(most_tasks);
            tasks.iter_mut().rev().for_each(CrowdTask::run);
        };
        let side_by_side = |tasks: &mut [CrowdTask]| {
            std::thread::scope(|scope| {
                tasks.iter_mut().for_each(|task| _ = scope.spawn(|| task.run()))
            });
        };
        assert_eq!(backward.tick_with(&grid, TICK, last_first), events);
        assert_eq!(threaded.tick_with(&grid, TICK, side_by_side), events);
    }
    for crowd in [backward, threaded] {
        assert!(run.agents.iter().all(|&(id, _)| crowd.position(id) == run.crowd.position(id)));
    }
    assert!(most_tasks > 2);
}

#[test]
fn a_copy_made_on_every_tick_with_a_copy_of_the_grid_goes_the_same_way() {
    for_seeds(30, |random| {
        let (mut scene, mut run) = (Scene::mixed(random, 12), Run::default());
        for _ in 0..12 {
            let mover = scene.mover();
            let (cell, goal) = (scene.open_cell(&mover), scene.aim(&mover).goal());
            if scene.grid.is_open(mover.id, cell) {
                let id =
                    run.add(&scene.grid, cell, mover.id, unit().holds_ground(scene.random.bool()));
                run.send(&scene.grid, (id, mover.id), goal);
            }
        }
        let mut copy = run.crowd.clone();
        let tick = |crowd: &mut FreeCrowd, grid: &Grid| {
            let mut scheduler = Scheduler::new();
            crowd.reroutes().submit(&mut scheduler, |id| id);
            if !scheduler.is_empty() {
                for answer in scheduler.run(&mut scene.grid.clone(), &mut Budget::unlimited()) {
                    crowd.reroutes().answer(answer.key, answer.result);
                }
            }
            crowd.tick_hosted(grid, TICK).to_vec()
        };
        for _ in 0..200 {
            copy = copy.clone();
            assert_eq!(tick(&mut copy, &scene.grid.clone()), tick(&mut run.crowd, &scene.grid));
        }
        assert!(run.agents.iter().all(|&(id, _)| copy.position(id) == run.crowd.position(id)));
    });
}

#[test]
fn a_unit_of_any_speed_takes_the_time_that_it_should() {
    for speed in [0.5, 40.0, 300.0] {
        let (grid, mut run) = (Grid::new(64, 9, EIGHT_WAY).unwrap(), Run::default());
        (0..3).for_each(|x| _ = run.put(&grid, point(x.into(), 8.0), unit()));
        run.start(
            &grid,
            CrowdAgent::new(Pace::new(speed)),
            RouteQuery::new(Cell::new(0, 0), Cell::new(60, 0)),
        );
        let seconds = run.finish(&grid, |_| {});
        assert!((seconds - 60.0 / speed).abs() <= TICK * 1.01, "{seconds} s at {speed}");
    }
}

#[test]
fn a_unit_of_infinite_speed_adds_only_its_own_work() {
    let grid = Grid::new(300, 120, EIGHT_WAY).unwrap();
    let [plain, with_it] = [4.0, f64::INFINITY].map(|speed| {
        let mut run = Run::default();
        for at in 0..3000 {
            let cell = Cell::new(at % 50 * 2, at / 50 * 2);
            run.walker(&grid, cell, cell.offset(100, 0));
        }
        let id = run.start(
            &grid,
            CrowdAgent::new(Pace::new(speed)),
            RouteQuery::new(Cell::new(0, 1), Cell::new(299, 1)),
        );
        run.tick(&grid, TICK);
        (run.crowd.work(), run.at(id).x)
    });
    assert!(with_it.1 > 30.0 && with_it.0 < plain.0 * 3 / 2, "{plain:?} and {with_it:?}");
}

#[test]
fn a_heap_on_one_point_costs_work_in_proportion() {
    let grid = Grid::new(9, 9, EIGHT_WAY).unwrap();
    let [few, many] = [500, 5000].map(|count| {
        let mut run = Run::default();
        (0..count).for_each(|_| _ = run.put(&grid, point(4.0, 4.0), unit()));
        run.tick(&grid, TICK);
        run.crowd.work()
    });
    assert!(many <= 11 * few, "{few} and {many}");
}

#[test]
fn absurd_numbers_neither_hang_a_tick_nor_lose_a_unit() {
    let map = Map::new("S...../#####./G.....", EIGHT_WAY);
    let numbers = [f64::NAN, -1.0, 0.0, 1e-300, 1.0, 1e300, f64::INFINITY];
    for [limit, speed, seconds] in
        numbers.map(|a| numbers.map(|b| numbers.map(|c| [a, b, c]))).concat().concat()
    {
        let mut run = Run::default();
        let handling = Handling::new().acceleration(limit).braking(limit).turn_rate(limit);
        let agent = CrowdAgent::new(Pace::new(speed)).handling(handling);
        for agent in [agent, agent.radius(1e-300), agent.moved_by_host(true)] {
            run.start(&map.grid, agent, map.query());
        }
        (0..3).for_each(|_| run.tick(&map.grid, seconds));
        let is_sound = |id| {
            run.crowd.velocity(id).unwrap().is_finite()
                && run.crowd.heading(id).unwrap().is_finite()
        };
        assert!(run.agents.iter().all(|&(id, _)| is_sound(id)), "{limit} {speed} {seconds}");
    }
}
