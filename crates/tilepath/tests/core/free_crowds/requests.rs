//! All that a request says holds for the whole trip.

use tilepath::*;

use super::run::{End, Run, point, unit, wide};
use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY, Map},
    random::Scene,
    seeds::for_seeds,
};

/// The cells on both sides of a bridge 2 wide.
fn river() -> Vec<Cell> {
    let area = Area::new(Cell::new(7, 0), Cell::new(12, 9));
    area.cells().filter(|cell| !(4..6).contains(&cell.y)).collect()
}

fn cross_the_bridge(grid: &Grid, query: impl Fn(RouteQuery) -> RouteQuery) {
    let (mut run, river) = (Run::default(), river());
    for y in 1..8 {
        run.start(grid, unit(), query(RouteQuery::new(Cell::new(2, y), Cell::new(18, y))));
        run.start(grid, unit(), query(RouteQuery::new(Cell::new(17, y), Cell::new(1, y))));
    }
    run.finish(grid, |run| {
        assert!(run.agents.iter().all(|&(id, _)| !river.contains(&run.crowd.cell(id).unwrap())));
    });
    assert_eq!(run.at_goal(), 14);
}

#[test]
fn dodging_keeps_off_cells_that_the_request_avoids() {
    cross_the_bridge(&Grid::new(20, 10, EIGHT_WAY).unwrap(), |query| query.avoid(river()));
}

#[test]
fn dodging_keeps_off_much_dearer_ground() {
    let mut grid = Grid::new(20, 10, EIGHT_WAY).unwrap();
    cross_the_bridge(&grid, |query| query.dearer(river(), 20));
    river().into_iter().for_each(|cell| grid.set_cost(cell, 20).unwrap());
    cross_the_bridge(&grid, |query| query);
}

#[test]
fn a_detour_keeps_to_the_cost_limit() {
    let map = Map::new("S..H..G/.#####./.#####./.......", FOUR_WAY);
    // It has walked 2 steps when it meets the holder, and the way round from there takes 14.
    for (limit, arrives) in [(7.0, false), (15.0, false), (16.0, true)] {
        let mut run = Run::default();
        let holder =
            run.add(&map.grid, map.at('H'), ProfileId::default(), wide().holds_ground(true));
        let id = run.start(&map.grid, wide(), map.query().cost_limit(limit));
        run.finish(&map.grid, |_| {});
        let end =
            if arrives { End::Arrived(Some(map.at('G'))) } else { End::Blocked(Some(holder)) };
        assert_eq!(run.ends[&id], end, "with a limit of {limit}");
    }
}

/// A ledge between columns 2 and 3 that can only be dropped from, westward, except in these rows.
fn ledge(ramps: &[i32]) -> Grid {
    let mut grid = Grid::new(9, 7, EIGHT_WAY).unwrap();
    for y in (0..7).filter(|y| !ramps.contains(y)) {
        grid.set_edge(Cell::new(3, y), Cell::new(2, y), Edge::OneWay).unwrap();
    }
    grid
}

/// A heavy unit drives a light one down a corridor and over the ledge.
fn end_of_one_pushed_over(mut grid: Grid) -> End {
    (3..8)
        .flat_map(|x| [1, 3].map(|y| Cell::new(x, y)))
        .for_each(|cell| grid.set_blocked(cell, true).unwrap());
    let mut run = Run::default();
    run.start(&grid, wide().priority(9), RouteQuery::new(Cell::new(7, 2), Cell::new(0, 2)));
    let id = run.start(&grid, wide(), RouteQuery::new(Cell::new(3, 2), Cell::new(8, 2)));
    let seconds = run.finish(&grid, |_| {});
    assert!(seconds < 10.0, "{seconds} s");
    run.ends[&id]
}

#[test]
fn a_unit_that_is_pushed_across_a_one_way_edge_plans_again() {
    assert_eq!(end_of_one_pushed_over(ledge(&[6])), End::Arrived(Some(Cell::new(8, 2))));
    assert!(matches!(
        end_of_one_pushed_over(ledge(&[])),
        End::Failed(RouteError::Unreachable { .. })
    ));
}

#[test]
fn one_that_drops_off_the_side_of_its_route_plans_again() {
    let (grid, mut run) = (ledge(&[0]), Run::default());
    let id = run.start(&grid, wide(), RouteQuery::new(Cell::new(3, 2), Cell::new(3, 6)));
    run.wait(&grid, 0.5);
    run.crowd.teleport(&grid, id, point(2.4, 4.0), 0).unwrap();
    run.finish(&grid, |_| {});
    assert_eq!((run.ends[&id], run.reroutes), (End::Arrived(Some(Cell::new(3, 6))), 1));
}

#[test]
fn on_any_map_nobody_enters_an_avoided_cell_even_after_arriving() {
    for_seeds(80, |random| {
        let (mut scene, mut run) = (Scene::mixed(random, 12), Run::default());
        let mover = scene.mover();
        let avoided: Vec<_> = (0..12).map(|_| scene.cell()).collect();
        let is_clear = |cell| mover.footprint(cell).all(|under| !avoided.contains(&under));
        for _ in 0..10 {
            let (cell, goal) = (scene.open_cell(&mover), scene.open_cell(&mover));
            let query = RouteQuery::new(cell, goal).profile(mover.id).avoid(avoided.clone());
            if is_clear(cell) && run.finder.find(&scene.grid, &query).is_ok() {
                let id = run.add(&scene.grid, cell, mover.id, unit());
                run.order(&scene.grid, id, query);
            }
        }
        run.finish(&scene.grid, |run| {
            assert!(run.agents.iter().all(|&(id, _)| is_clear(run.crowd.cell(id).unwrap())));
        });
    });
}
