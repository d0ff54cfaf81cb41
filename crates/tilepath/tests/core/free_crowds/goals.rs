//! Many are sent to one goal.

use std::collections::BTreeSet;

use tilepath::*;

use super::run::{End, Run, point, wide};
use crate::{
    ascii::{EIGHT_WAY, Map},
    random::Scene,
    seeds::for_seeds,
};

const TARGET: Cell = Cell::new(20, 7);

fn field() -> Grid {
    Grid::new(30, 15, EIGHT_WAY).unwrap()
}

/// Sends a group from the west, and waits until it is at rest.
fn gather(grid: &Grid, count: i32, agent: CrowdAgent, goal: &Goal) -> Run {
    let mut run = Run::default();
    for at in 0..count {
        run.start(
            grid,
            agent,
            RouteQuery::new(Cell::new(at % 4, 3 + at / 4), goal.clone()).or_nearest(),
        );
    }
    let seconds = run.finish(grid, |_| {});
    assert!(seconds < 15.0 && run.arrived() == count as usize, "{:?} in {seconds} s", run.ends);
    run.come_to_rest(grid, 8.0);
    run
}

fn cells_of_those_at_goal(run: &Run) -> BTreeSet<Cell> {
    let at_goal = run.ends.iter().filter(|(_, end)| matches!(end, End::Arrived(Some(_))));
    at_goal.map(|(&id, _)| run.crowd.cell(id).unwrap()).collect()
}

#[test]
fn twenty_who_are_sent_within_range_all_get_there() {
    for holds in [false, true] {
        let run = gather(&field(), 20, wide().holds_ground(holds), &Goal::within(TARGET, 3.0));
        assert_eq!(run.at_goal(), 20);
        let cells = cells_of_those_at_goal(&run);
        let is_in_range =
            |cell: &Cell| (cell.x - TARGET.x).pow(2) + (cell.y - TARGET.y).pow(2) <= 9;
        assert!(cells.len() == 20 && cells.iter().all(is_in_range), "{cells:?}");
    }
}

#[test]
fn a_group_surrounds_a_target_and_those_without_a_place_say_so() {
    let mut grid = field();
    grid.set_blocked(TARGET, true).unwrap();
    let ring: BTreeSet<_> =
        Area::from(TARGET).grown(1).cells().filter(|&cell| cell != TARGET).collect();
    for (count, holds) in [(8, false), (8, true), (14, false)] {
        let run = gather(&grid, count, wide().holds_ground(holds), &Goal::beside(TARGET));
        assert_eq!((cells_of_those_at_goal(&run), run.at_goal()), (ring.clone(), 8));
    }
}

#[test]
fn only_the_one_on_a_single_cell_says_that_it_is_at_its_goal() {
    let run = gather(&field(), 30, wide(), &TARGET.into());
    assert_eq!((cells_of_those_at_goal(&run), run.at_goal()), ([TARGET].into(), 1));
    assert!(run.positions().iter().all(|at| at.distance(point(20.0, 7.0)) < 4.5));
}

#[test]
fn a_goal_that_a_holder_stands_on_is_full() {
    let (grid, mut run) = (field(), Run::default());
    run.add(&grid, TARGET, ProfileId::default(), wide().holds_ground(true));
    let id = run.start(&grid, wide(), RouteQuery::new(Cell::new(12, 7), TARGET));
    let seconds = run.finish(&grid, |_| {});
    assert!(run.ends[&id] == End::Arrived(None) && seconds < 2.5, "{seconds} s");
}

#[test]
fn an_idle_stranger_gives_up_the_cell_that_another_is_sent_to() {
    let (grid, mut run) = (field(), Run::default());
    run.add(&grid, TARGET, ProfileId::default(), wide());
    let id = run.start(&grid, wide(), RouteQuery::new(Cell::new(12, 7), TARGET));
    run.finish(&grid, |_| {});
    run.come_to_rest(&grid, 2.0);
    assert_eq!((run.ends[&id], run.crowd.cell(id)), (End::Arrived(Some(TARGET)), Some(TARGET)));
}

#[test]
fn when_one_part_of_a_goal_is_full_the_rest_go_on_to_another() {
    let goal = Goal::any_of([Cell::new(10, 3), Cell::new(28, 13), Cell::new(28, 1)]);
    assert_eq!(gather(&field(), 4, wide(), &goal).at_goal(), 3);
}

#[test]
fn a_group_that_gets_the_same_order_again_stands() {
    let mut walled = field();
    walled.set_blocked(TARGET, true).unwrap();
    let goals = [TARGET.into(), Goal::within(TARGET, 2.0), Goal::beside(TARGET)];
    for (grid, goal) in
        [field(), walled].iter().flat_map(|grid| goals.iter().map(move |goal| (grid, goal)))
    {
        let mut run = gather(grid, 20, wide(), goal);
        let before = run.positions();
        for (id, _) in run.agents.clone() {
            run.crowd.stop(id).unwrap();
            run.order(grid, id, RouteQuery::new(TARGET, goal.clone()).or_nearest());
        }
        run.finish(grid, |_| {});
        run.wait(grid, 2.0);
        assert_eq!((run.arrived(), run.positions()), (20, before), "{goal:?}");
    }
}

#[test]
fn one_that_had_no_place_takes_it_once_it_is_free() {
    let grid = field();
    let mut run = gather(&grid, 2, wide(), &TARGET.into());
    let [second, first] = [End::Arrived(None), End::Arrived(Some(TARGET))]
        .map(|end| *run.agents.iter().find(|(id, _)| run.ends[id] == end).unwrap());
    run.send(&grid, first, Cell::new(29, 7));
    run.send(&grid, second, TARGET);
    run.finish(&grid, |_| {});
    assert_eq!(run.at_goal(), 2);
}

#[test]
fn large_movers_share_out_a_goal_too() {
    let (mut grid, mut run) = (field(), Run::default());
    let large = grid.add_profile(Profile::new().size(2)).unwrap();
    for at in 0..6 {
        let id = run.add(&grid, Cell::new(at % 2 * 2, 4 + at / 2 * 2), large, wide().radius(0.9));
        run.send(&grid, (id, large), Goal::within(TARGET, 3.0));
    }
    run.finish(&grid, |_| {});
    assert_eq!(run.at_goal(), 6);
}

#[test]
fn an_arrival_names_a_goal_only_for_one_that_is_at_it() {
    for_seeds(80, |random| {
        let (mut scene, mut run) = (Scene::mixed(random, 12), Run::default());
        let mover = scene.mover();
        let aim = scene.aim(&mover);
        for _ in 0..10 {
            let (cell, holds) = (scene.open_cell(&mover), scene.random.u8(..4) == 0);
            if scene.grid.is_open(mover.id, cell) {
                let id = run.add(&scene.grid, cell, mover.id, wide().holds_ground(holds));
                run.order(
                    &scene.grid,
                    id,
                    RouteQuery::new(cell, aim.goal()).profile(mover.id).or_nearest(),
                );
            }
        }
        let mut seen = BTreeSet::new();
        run.finish(&scene.grid, |run| {
            for (&id, end) in run.ends.iter().filter(|(id, _)| seen.insert(**id)) {
                if let End::Arrived(Some(_)) = end {
                    assert!(aim.is_met(&scene.world, &mover, run.crowd.cell(id).unwrap()));
                }
            }
        });
    });
}

#[test]
fn a_cut_short_route_reaches_no_goal() {
    let (map, mut run) = (Map::new("S..#G", EIGHT_WAY), Run::default());
    let id = run.start(&map.grid, wide(), map.query().or_nearest());
    run.finish(&map.grid, |_| {});
    assert_eq!((run.ends[&id], run.crowd.cell(id)), (End::Arrived(None), Some(Cell::new(2, 0))));
}
