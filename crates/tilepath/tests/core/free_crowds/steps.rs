//! Heights, seams, the costs of steps and the game's own rule.

use std::sync::Arc;

use tilepath::*;

use super::run::{RADIUS, Run, TICK, point, unit, wide};
use crate::{ascii::EIGHT_WAY, random::Scene, seeds::for_seeds};

/// A ridge 2 cells wide along y = 3 and y = 4, and a profile that can drop from it but not climb it.
fn ridge() -> (Grid, ProfileId) {
    let mut grid = Grid::new(24, 8, EIGHT_WAY).unwrap();
    let top = Area::new(Cell::new(0, 3), Cell::new(23, 4));
    grid.set_heights(top.cells().map(|cell| (cell, 3))).unwrap();
    let profile = grid.add_profile(Profile::new().climb(1, 3)).unwrap();
    (grid, profile)
}

#[test]
fn two_crowds_pass_on_a_ridge_and_nobody_dodges_off_it() {
    let ((grid, profile), mut run) = (ridge(), Run::default());
    for cell in Area::new(Cell::new(0, 3), Cell::new(3, 4)).cells() {
        for [from, to] in [[cell, cell.offset(16, 0)], [cell.offset(20, 0), cell.offset(4, 0)]] {
            let id = run.add(&grid, from, profile, unit());
            run.send(&grid, (id, profile), to);
        }
    }
    run.finish(&grid, |run| {
        assert!(run.agents.iter().all(|&(id, _)| grid.height(run.crowd.cell(id).unwrap()) == 3));
    });
    assert_eq!(run.at_goal(), 16, "{:?}", run.ends);
}

#[test]
fn a_group_takes_a_drop_that_its_routes_take() {
    let ((grid, profile), mut run) = (ridge(), Run::default());
    for cell in Area::new(Cell::new(0, 3), Cell::new(3, 4)).cells() {
        let id = run.add(&grid, cell, profile, unit());
        run.send(&grid, (id, profile), cell.offset(12, 3));
    }
    let seconds = run.finish(&grid, |_| {});
    assert!(run.at_goal() == 8 && seconds < 6.0, "{seconds} s");
}

#[test]
fn a_short_cut_takes_no_step_that_the_route_went_round() {
    let [from, to] = [Cell::new(3, 0), Cell::new(4, 0)];
    let query = RouteQuery::new(Cell::new(0, 0), Cell::new(7, 0));
    let rule = |extra| Arc::new(move |a, b| if [a, b] == [from, to] { extra } else { Some(0) });
    let cases = [
        (3, query.clone()),
        (0, query.clone().with_rule(rule(Some(3)))),
        (0, query.with_rule(rule(None))),
    ];
    for (cost, query) in cases {
        let (mut grid, mut run) = (Grid::new(8, 3, EIGHT_WAY).unwrap(), Run::default());
        grid.set_step_cost(from, to, cost).unwrap();
        let id = run.start(&grid, unit(), query);
        let mut cells = Vec::new();
        run.finish(&grid, |run| cells.push(run.crowd.cell(id).unwrap()));
        assert!(run.at_goal() == 1 && cells.windows(2).all(|step| step != [from, to]), "{cells:?}");
    }
}

fn torus() -> Grid {
    let mut grid = Grid::new(30, 20, EIGHT_WAY).unwrap();
    grid.set_wrap(Wrap::Both).unwrap();
    grid
}

#[test]
fn a_seam_costs_a_unit_no_time() {
    let grid = torus();
    let [within, across] = [Cell::new(5, 5), Cell::new(25, 17)].map(|start| {
        let mut run = Run::default();
        let id = run.walker(&grid, start, Cell::new((start.x + 9) % 30, (start.y + 9) % 20));
        let end = point(f64::from((start.x + 9) % 30) + 0.3, f64::from((start.y + 9) % 20));
        run.crowd.set_end_point(&grid, id, end).unwrap();
        let seconds = run.finish(&grid, |_| {});
        assert!(run.at_goal() == 1 && run.at(id).distance(end) < 1e-4);
        seconds
    });
    assert!((within - across).abs() <= TICK * 1.01, "{within} s and {across} s");
}

#[test]
fn two_crowds_that_meet_on_a_seam_keep_apart() {
    let (grid, mut run) = (torus(), Run::default());
    for cell in Area::new(Cell::new(3, 7), Cell::new(5, 12)).cells() {
        let opposite = Cell::new(29 - cell.x, cell.y);
        run.walker(&grid, cell, opposite);
        run.walker(&grid, opposite, cell);
    }
    let seconds = run.finish(&grid, |run| {
        let (left, right): (Vec<Point>, Vec<Point>) =
            run.positions().iter().partition(|at| at.x < 15.0);
        for (left, right) in left.iter().flat_map(|&a| right.iter().map(move |&b| (a, b))) {
            let gap = (left + point(30.0, 0.0)).distance(right) - 2.0 * RADIUS;
            assert!(gap > -0.1, "{left:?} and {right:?}");
        }
    });
    assert!(run.at_goal() == 36 && seconds < 10.0, "{} in {seconds} s", run.at_goal());
}

#[test]
fn a_body_that_its_host_moves_over_a_seam_is_brought_back_onto_the_map() {
    let (grid, mut run) = (torus(), Run::default());
    let query = RouteQuery::new(Cell::new(27, 5), Cell::new(3, 5));
    let id = run.start(&grid, wide().moved_by_host(true), query);
    let seconds = run.finish(&grid, |run| {
        let velocity = run.crowd.velocity(id).unwrap();
        run.crowd.observe(&grid, id, run.at(id) + velocity * TICK, 0, velocity).unwrap();
    });
    assert!(run.at_goal() == 1 && seconds < 1.7, "{seconds} s");
}

#[test]
fn a_crowd_makes_only_legal_moves_and_passes_no_door_unasked() {
    for_seeds(150, |random| {
        let (mut scene, mut run) = (Scene::ruled(random, 10), Run::default());
        for _ in 0..14 {
            let mover = scene.mover();
            let (cell, goal) = (scene.open_cell(&mover), scene.open_cell(&mover));
            if scene.grid.is_open(mover.id, cell) {
                let id = run.add(&scene.grid, cell, mover.id, unit());
                run.send(&scene.grid, (id, mover.id), goal);
            }
        }
        let grid = &scene.grid;
        let cells = |run: &Run| -> Vec<_> {
            run.agents.iter().map(|&(id, _)| run.crowd.cell(id).unwrap()).collect()
        };
        let mut before = cells(&run);
        run.finish(grid, |run| {
            let after = cells(run);
            for ((&(id, profile), &from), &to) in run.agents.iter().zip(&before).zip(&after) {
                let has_asked = run.knocks.iter().any(|knock| knock.0 == id);
                let onward = |from| {
                    let cells = grid.moves(profile, from).map(|(cell, _)| cell);
                    cells.filter(move |&to| has_asked || grid.door(profile, from, to).is_none())
                };
                // One move may cross a corner, and another may end on a link, which is taken at once.
                let mut reached = vec![from];
                for _ in 0..3 {
                    if !reached.contains(&to) {
                        reached = reached.into_iter().flat_map(onward).collect();
                    }
                }
                assert!(reached.contains(&to), "{id:?} went from {from} to {to}");
            }
            before = after;
        });
    });
}
