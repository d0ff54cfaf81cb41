//! Agents that move freely.

mod blockers;
mod doors;
mod foreign;
mod goals;
mod hosts;
mod requests;
mod rollback;
mod run;
mod steps;
mod vehicles;

use tilepath::*;

use self::run::{End, RADIUS, Run, unit};
use crate::{
    ascii::{EIGHT_WAY, Map},
    random::Scene,
    seeds::for_seeds,
};

#[test]
fn a_lone_agent_ends_on_its_goal_in_its_routes_time() {
    let (map, mut run) = (Map::new("S..#..G/...#.../.......", EIGHT_WAY), Run::default());
    let id = run.walker(&map.grid, map.at('S'), map.at('G'));
    let seconds = run.finish(&map.grid, |run| {
        let from_wall = run.at(id) - Point::new(3.0, 0.5);
        assert!(
            Point::new((from_wall.x.abs() - 0.5).max(0.0), (from_wall.y.abs() - 1.0).max(0.0))
                .length()
                >= RADIUS - 1e-6
        );
    });
    assert!(
        run.at(id).distance(Point::new(6.0, 0.0)) < 1e-6
            && seconds <= map.cost(map.query()) / 4.0 + 0.1
    );
}

#[test]
fn two_who_meet_head_on_pass_without_a_stall() {
    for text in ["........./A.......B/.........", "A.......B/........."] {
        let (map, mut run) = (Map::new(text, EIGHT_WAY), Run::default());
        let (a, b) = (
            run.walker(&map.grid, map.at('A'), map.at('B')),
            run.walker(&map.grid, map.at('B'), map.at('A')),
        );
        let seconds =
            run.finish(&map.grid, |run| assert!(run.at(a).distance(run.at(b)) > 1.8 * RADIUS));
        assert!(run.arrived() == 2 && seconds < 2.6, "{seconds} s");
    }
}

#[test]
fn an_idle_agent_gives_way_unless_it_holds_ground() {
    for holds in [false, true] {
        let (map, mut run) = (Map::new("...#.../S..D..G/...#...", EIGHT_WAY), Run::default());
        let idler =
            run.add(&map.grid, map.at('D'), ProfileId::default(), unit().holds_ground(holds));
        let id = run.walker(&map.grid, map.at('S'), map.at('G'));
        let mut has_moved = false;
        run.finish(&map.grid, |run| has_moved |= run.at(idler) != Point::new(3.0, 1.0));
        let end = if holds { End::Blocked(Some(idler)) } else { End::Arrived(Some(map.at('G'))) };
        assert_eq!((run.ends[&id], has_moved), (end, !holds));
    }
}

#[test]
fn the_lower_priority_swerves_more() {
    let (grid, mut run) = (Grid::new(13, 7, EIGHT_WAY).unwrap(), Run::default());
    let ids = [(0, 5), (12, 0)].map(|(x, priority)| {
        run.add(&grid, Cell::new(x, 3), ProfileId::default(), unit().priority(priority))
    });
    (0..2).for_each(|at| run.send(&grid, run.agents[at], Cell::new(12 - 12 * at as i32, 3)));
    let mut swerves = [0.0f64; 2];
    run.finish(&grid, |run| {
        swerves = [0, 1].map(|at| swerves[at].max((run.at(ids[at]).y - 3.0).abs()))
    });
    assert!(swerves[0] * 4.0 < swerves[1], "{swerves:?}");
}

#[test]
fn two_hundred_pass_a_door_and_come_to_rest_round_their_goal() {
    let area = Area::new(Cell::new(0, 0), Cell::new(49, 29));
    let grid = Grid::from_fn(area, EIGHT_WAY, |cell| {
        if cell.x == 22 && cell.y / 2 != 7 { Tile::BLOCKED } else { Tile::OPEN }
    })
    .unwrap();
    let mut run = Run::default();
    let ids: Vec<_> = (0..200)
        .map(|at| run.walker(&grid, Cell::new(2 + at % 10, 5 + at / 10), Cell::new(38, 15)))
        .collect();
    run.finish(&grid, |run| assert!(run.worst_overlap() < 0.1));
    assert_eq!(run.arrived(), 200);
    run.wait(&grid, 2.0);
    let before: Vec<_> = ids.iter().map(|&id| run.at(id)).collect();
    run.tick(&grid, 1.0);
    assert!(ids.iter().zip(before).all(
        |(&id, before)| run.at(id) == before && before.distance(Point::new(38.0, 15.0)) < 10.0
    ));
}

#[test]
fn two_groups_of_two_hundred_cross() {
    let (grid, mut run) = (Grid::new(50, 26, EIGHT_WAY).unwrap(), Run::default());
    for (at, (from, to)) in (0..200).flat_map(|at| [(at, (2, 38)), (at, (38, 2))]) {
        run.walker(
            &grid,
            Cell::new(from + at % 10, 3 + at / 10),
            Cell::new(to + at % 10, 3 + at / 10),
        );
    }
    run.finish(&grid, |run| assert!(run.worst_overlap() < 0.1));
    assert_eq!(run.at_goal(), 400);
}

#[test]
fn agents_added_on_one_point_drift_apart() {
    let (grid, mut run) = (Grid::new(9, 9, EIGHT_WAY).unwrap(), Run::default());
    let ids: Vec<_> =
        (0..12).map(|_| run.add(&grid, Cell::new(4, 4), ProfileId::default(), unit())).collect();
    run.tick(&grid, 5.0);
    assert!(
        ids.iter()
            .all(|&a| ids.iter().all(|&b| a == b || run.at(a).distance(run.at(b)) > 1.9 * RADIUS))
    );
}

#[test]
fn a_lone_agent_arrives_on_any_map() {
    for_seeds(800, |random| {
        let (mut scene, mut run) = (Scene::either(random, 14), Run::default());
        let mover = scene.mover();
        let (start, goal, grid) = (scene.open_cell(&mover), scene.open_cell(&mover), &scene.grid);
        if grid.is_open(mover.id, start)
            && grid.profile(mover.id).unwrap().diagonals_on(grid.topology()) != Diagonals::Always
        {
            run.add(
                grid,
                start,
                mover.id,
                unit()
                    .radius(f64::from(mover.bulk + 1) * [0.05, 0.3, 0.5][scene.random.usize(..3)]),
            );
            run.send(grid, run.agents[0], goal);
            let sent = run.under_orders.len();
            run.finish(grid, |_| {});
            assert_eq!(run.at_goal(), sent, "{:?}", run.ends);
        }
    });
}

#[test]
fn nothing_pushes_one_into_a_wall_or_makes_an_order_go_on_for_ever() {
    for_seeds(120, |random| {
        let (mut scene, mut run) = (Scene::either(random, 12), Run::default());
        for _ in 0..100 {
            let (mover, agent) = (scene.mover(), scene.random.choice(run.agents.clone()));
            let (cell, grid) = (scene.open_cell(&mover), &scene.grid);
            match (scene.random.u8(..8), agent) {
                (0..2, _) if !grid.tile(cell).void => {
                    _ = run.add(
                        grid,
                        cell,
                        mover.id,
                        unit().holds_ground(scene.random.u8(..8) == 0),
                    )
                }
                (2, Some((id, _))) => {
                    _ = run.crowd.teleport(grid, id, grid.topology().center(cell), cell.floor)
                }
                (3, _) => scene.edit(),
                (_, Some(agent)) => run.send(grid, agent, cell),
                _ => {}
            }
            run.tick(&scene.grid, [0.0, 0.02, 0.1, 0.4][scene.random.usize(..4)]);
        }
        run.finish(&scene.grid, |_| {});
        run.come_to_rest(&scene.grid, 240.0);
    });
}

#[test]
fn steering_keeps_two_discs_apart_for_its_horizon() {
    for_seeds(500, |mut random| {
        let mut point = |scale: f64| Point::new(random.f64() - 0.5, random.f64() - 0.5) * scale;
        let (a, b) =
            (Disc::new(point(6.0), point(2.0), 0.4), Disc::new(point(6.0), point(2.0), 0.3));
        let closing = a.steer(point(4.0), 9.0, 2.0, [b]) - b.steer(point(4.0), 9.0, 2.0, [a]);
        let gap = |seconds: f64| (a.position + closing * seconds).distance(b.position);
        assert!(gap(0.0) < 0.7 || (0..=100).all(|at| gap(f64::from(at) / 50.0) > 0.7 - 1e-4));
        assert_eq!(a.steer(Point::new(3.0, 4.0), 2.5, 1.0, []), Point::new(1.5, 2.0));
        assert_eq!(a.steer(Point::new(f64::NAN, 0.0), 1.0, 0.0, [a, b]), Point::ZERO);
    });
}
