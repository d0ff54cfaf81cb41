//! Inputs that crowds have got wrong.

use tilepath::*;

use super::run::*;
use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY, Map, cells},
    seeds::for_seeds,
};

#[test]
fn two_groups_pass_in_one_door() {
    for_seeds(5, |mut random| {
        for (width, height, each) in [(15, 7, 8), (21, 9, 20)] {
            let is_wall = |cell: Cell| cell.x == width / 2 && cell.y != height / 2;
            let grid = walled(width, height, EIGHT_WAY, is_wall);
            let mut run = Run::default();
            for sign in [-1, 1] {
                let mut side = |sign: i32| {
                    let cells = open_cells(&grid, &mut random).into_iter();
                    cells.filter(move |cell| (cell.x - width / 2).signum() == sign)
                };
                for (from, to) in side(sign).zip(side(-sign)).take(each) {
                    run.walker(&grid, from, to, pace(5.0));
                }
            }
            assert_eq!(run.finish(&grid), 2 * each);
        }
    });
}

#[test]
fn a_knot_of_diagonals_comes_undone() {
    let grid = Grid::new(8, 8, EIGHT_WAY).unwrap();
    let starts = cells([(6, 1), (2, 4), (2, 1), (5, 3), (5, 4)]);
    let goals = cells([(4, 3), (3, 2), (4, 2), (2, 3), (4, 3)]);
    let mut run = Run::default();
    for (from, to) in starts.into_iter().zip(goals) {
        run.walker(&grid, from, to, pace(5.0));
    }
    assert_eq!(run.finish(&grid), 5);
}

#[test]
fn everyone_gets_through_crowded_rooms_and_ends_on_its_goal() {
    for_seeds(1, |mut random| {
        for topology in TOPOLOGIES {
            let grid = rooms(17, topology);
            let starts = open_cells(&grid, &mut random);
            let goals = open_cells(&grid, &mut random);
            let mut run = Run::default();
            let mut trips = Vec::new();
            for (&from, &to) in starts.iter().zip(&goals).take(starts.len() * 2 / 5) {
                trips.push((run.walker(&grid, from, to, pace(2.0 + 3.0 * random.f64())), to));
            }
            assert_eq!(run.finish(&grid), trips.len(), "{topology:?}");
            run.rest(&grid);
            for (id, goal) in trips {
                assert_eq!((run.arrival(id), run.cell(id)), (Some(goal), goal), "{topology:?}");
            }
        }
    });
}

#[test]
fn every_order_ends_in_a_crush_with_diagonals() {
    for_seeds(6, |mut random| {
        let walls: Vec<_> = (0..100).map(|_| random.u8(..4) == 0).collect();
        let grid = walled(10, 10, EIGHT_WAY, |cell| walls[(cell.y * 10 + cell.x) as usize]);
        let starts = open_cells(&grid, &mut random);
        let goals = open_cells(&grid, &mut random);
        let mut run = Run::default();
        for (&from, &to) in starts.iter().zip(&goals).take(starts.len() * 4 / 5) {
            let id = run.add(&grid, from, pace(5.0));
            run.send(&grid, id, to);
        }
        run.finish(&grid);
        run.rest(&grid);
    });
}

#[test]
fn a_group_from_one_side_surrounds_its_target() {
    let target = Cell::new(10, 4);
    for (topology, places) in [(FOUR_WAY, 4), (HEX, 6), (EIGHT_WAY, 8)] {
        let grid = walled(15, 9, topology, |cell| cell == target);
        let mut run = Run::default();
        let ids: Vec<_> = (0..8)
            .map(|y| run.walker(&grid, Cell::new(0, y), Goal::beside(target), pace(5.0)))
            .collect();
        assert_eq!(run.finish(&grid), 8);
        run.rest(&grid);
        let is_beside = |id| {
            topology.center(run.cell(id)).distance(topology.center(target)) < 1.5
                && (topology != FOUR_WAY || topology.neighbors(target).any(|it| it == run.cell(id)))
        };
        assert_eq!(ids.iter().filter(|&&id| is_beside(id)).count(), places, "{topology:?}");
        assert!(ids.iter().all(|&id| run.arrival(id).is_some() == is_beside(id)), "{topology:?}");
    }
}

#[test]
fn a_chaser_arrives_beside_slower_prey() {
    for (topology, delay) in TOPOLOGIES.into_iter().flat_map(|it| [(it, 0), (it, 2)]) {
        let grid = Grid::new(60, 5, topology).unwrap();
        let mut run = Run::default();
        let prey = run.walker(&grid, Cell::new(6, 2), Cell::new(59, 2), pace(3.0));
        let chaser = run.walker(&grid, Cell::new(0, 2), Goal::beside(run.cell(prey)), pace(5.0));
        // A host sees where the prey is some frames late.
        let mut seen = vec![run.cell(prey); delay + 1];
        while run.under_orders.contains(&chaser) {
            seen.push(run.cell(prey));
            if seen.remove(0) != seen[0] {
                run.send(&grid, chaser, Goal::beside(seen[0]));
            }
            run.tick(&grid, 0.02);
        }
        assert!(run.arrival(chaser).is_some() && run.cell(chaser).x <= 20, "{topology:?}");
    }
}

#[test]
fn a_gathered_group_stands_still_when_it_gets_the_same_order() {
    let centre = Cell::new(12, 6);
    for goal in [centre.into(), Goal::beside(centre), Goal::within(centre, 2.0)] {
        let grid = Grid::new(20, 13, EIGHT_WAY).unwrap();
        let mut run = Run::default();
        let ids: Vec<_> = (0..20)
            .map(|at| run.walker(&grid, Cell::new(at % 2, at / 2), goal.clone(), pace(5.0)))
            .collect();
        assert_eq!(run.finish(&grid), 20);
        run.rest(&grid);
        let before = run.clone();
        for &id in &ids {
            run.crowd.stop(id).unwrap();
            run.send(&grid, id, goal.clone());
        }
        assert_eq!(run.finish(&grid), 20);
        run.rest(&grid);
        assert!((run.trails, run.endings) == (before.trails, before.endings), "{goal:?}");
    }
}

#[test]
fn a_detour_keeps_to_the_cost_limit() {
    let map = Map::new("S..H..G/.#####./.#####./.......", FOUR_WAY);
    for (limit, arrives) in [(7.0, false), (15.0, false), (16.0, true)] {
        let mut run = Run::default();
        let holder = run.add(&map.grid, map.at('H'), pace(5.0).holds_ground(true));
        let id = run.add(&map.grid, map.at('S'), pace(5.0));
        run.ask(&map.grid, id, map.query().cost_limit(limit));
        assert_eq!(run.finish(&map.grid), usize::from(arrives), "{limit}");
        assert!(arrives || run.blocker(id) == Some(holder));
        assert!(run.trails[&id].len() as f64 <= limit);
    }
}

#[test]
fn a_step_goes_on_when_the_cell_behind_it_closes() {
    let mut grid = Grid::new(4, 4, EIGHT_WAY).unwrap();
    let mut run = Run::default();
    let id = run.walker(&grid, Cell::new(0, 0), Cell::new(3, 3), pace(5.0));
    run.tick(&grid, 0.8 * 2f64.sqrt() / 5.0);
    grid.set_blocked(Cell::new(0, 0), true).unwrap();
    while !run.under_orders.is_empty() {
        run.tick(&grid, 0.02);
        assert!(run.crowd.position(&grid, id).unwrap().0.x > 0.8);
    }
    assert_eq!(run.trails[&id], cells([(1, 1), (2, 2), (3, 3)]));
}

#[test]
fn idle_agents_step_out_of_a_building_that_lands_on_them() {
    let mut grid = Grid::new(9, 9, EIGHT_WAY).unwrap();
    let building = Area::from(Cell::new(4, 4)).grown(1);
    let mut run = Run::default();
    let ids: Vec<_> = building
        .cells()
        .map(|cell| run.add(&grid, cell, pace(5.0).holds_ground(cell.x == 4)))
        .collect();
    run.tick(&grid, 0.02);
    building.cells().for_each(|cell| grid.set_blocked(cell, true).unwrap());
    run.rest(&grid);
    assert!(ids.iter().all(|&id| !building.contains(run.cell(id))));
    assert!(ids.iter().all(|&id| building.grown(2).contains(run.cell(id))));
    assert!(run.endings.is_empty() && run.reroutes == 0, "they had no orders to report on");
}

#[test]
fn ten_thousand_that_are_added_on_one_cell_fill_the_cells_nearest_to_it() {
    let grid = Grid::new(200, 200, FOUR_WAY).unwrap();
    let mut crowd = TileCrowd::new();
    for _ in 0..10_000 {
        crowd.add(&grid, Cell::new(100, 100), pace(5.0)).unwrap();
    }
    // 9,941 cells lie within 70 steps.
    let steps = |cell: Cell| cell.x.abs_diff(100) + cell.y.abs_diff(100);
    for cell in grid.area().cells().filter(|&cell| steps(cell) != 71) {
        assert_eq!(crowd.occupant(cell).is_some(), steps(cell) < 71, "{cell}");
    }
}

#[test]
fn an_absurd_speed_does_not_slow_the_others() {
    let grid = Grid::new(30, 3, FOUR_WAY).unwrap();
    let mut run = Run::default();
    run.walker(&grid, Cell::new(0, 0), Cell::new(29, 0), pace(f64::INFINITY));
    let other = run.walker(&grid, Cell::new(0, 2), Cell::new(29, 2), pace(5.0));
    run.tick(&grid, 1.0);
    assert_eq!(run.crowd.position(&grid, other).unwrap().0, Point::new(5.0, 2.0));
}

#[test]
fn a_second_grid_is_refused() {
    let [own, other] = [20, 3].map(|side| Grid::new(side, side, FOUR_WAY).unwrap());
    let mut run = Run::default();
    let id = run.walker(&own, Cell::new(10, 10), Cell::new(19, 19), pace(5.0));
    run.tick(&own, 0.1);
    assert!(run.crowd.add(&other, Cell::new(0, 0), pace(5.0)).is_err());
    assert!(run.crowd.teleport(&other, id, Cell::new(0, 0)).is_err());
    assert!(run.crowd.configure(&other, id, pace(1.0)).is_err());
    assert_eq!(run.finish(&own.clone()), 1, "a copy of its grid will do");

    run.send(&own, id, Cell::new(0, 0));
    let events = run.crowd.tick(&other, 1.0);
    assert!(matches!(
        events,
        [CrowdEvent::Failed { error: RouteError::UnknownProfile { .. }, .. }]
    ));
    assert_eq!(run.cell(id), Cell::new(19, 19));
}
