//! Estimates are tight where they can be and never too high. Few routes show a small fault in one.

use std::task::Poll;

use fastrand::Rng;
use tilepath::*;

use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY},
    oracle::close,
    seeds::for_seeds,
};

const TOPOLOGIES: [Topology; 4] = [
    FOUR_WAY,
    EIGHT_WAY,
    Topology::Staggered(Diagonals::BothSidesOpen),
    Topology::Hex(HexLayout::RowOdd),
];
const SIDE: i32 = 48;

/// Ground of one cost, with a wall on about one cell in `sparseness`.
fn scattered(random: &mut Rng, topology: Topology, sparseness: u8) -> Grid {
    let area = Area::new(Cell::new(0, 0), Cell::new(SIDE - 1, SIDE - 1));
    let tile = |_| if random.u8(..sparseness) == 0 { Tile::BLOCKED } else { Tile::OPEN };
    Grid::from_fn(area, topology, tile).unwrap()
}

fn any_cell(random: &mut Rng) -> Cell {
    Cell::new(random.i32(0..SIDE), random.i32(0..SIDE))
}

fn open_cell(random: &mut Rng, grid: &Grid) -> Cell {
    std::iter::repeat_with(|| any_cell(random)).find(|&cell| !grid.tile(cell).blocked).unwrap()
}

/// The cost, or the error, by a search that uses no estimate and no table.
fn unguided(grid: &Grid, query: &RouteQuery) -> Result<f64, RouteError> {
    let query = query.clone().method(Method::AStar(Heuristic::None));
    Pathfinder::new().find(grid, &query).map(|route| route.cost())
}

#[test]
fn the_estimate_over_open_ground_is_the_cost() {
    let start = Cell::new(0, 0);
    let mut tile = Tile::OPEN;
    tile.cost = 3;
    for topology in TOPOLOGIES {
        let grid = Grid::from_fn(Area::from(start).grown(12), topology, |_| tile).unwrap();
        for goal in Area::from(start).grown(4).cells().filter(|&goal| goal != start) {
            let query = RouteQuery::new(start, goal);
            let cost = unguided(&grid, &query).unwrap();
            let mut stepper = Stepper::new(&query.clone().method(Method::AStar(Heuristic::Auto)));
            stepper.step(&grid);
            assert!(close(stepper.node(start).unwrap().h(), cost), "{goal} on {topology:?}");
            let short = Pathfinder::new().find(&grid, &query.cost_limit(cost - 0.5));
            assert!(matches!(short, Err(RouteError::OverLimit { .. })), "{goal} on {topology:?}");
        }
    }
}

#[test]
fn no_estimate_from_prepared_tables_is_too_high() {
    let checked = std::cell::Cell::new(0);
    for_seeds(24, |mut random| {
        let topology = TOPOLOGIES[random.usize(..4)];
        let mut grid = scattered(&mut random, topology, 20);
        grid.prepare();
        for _ in 0..6 {
            let goal = open_cell(&mut random, &grid);
            let query = RouteQuery::new(open_cell(&mut random, &grid), goal);
            let mut stepper = Stepper::new(&query);
            while stepper.result().is_none() {
                stepper.step(&grid);
            }
            assert_eq!(stepper.result().unwrap().map(Route::cost), unguided(&grid, &query));
            // There is the least slack near the goal.
            let nodes = stepper.closed().chain(stepper.open());
            for node in nodes.filter(|node| Area::from(goal).grown(8).contains(node.cell())) {
                let left = unguided(&grid, &RouteQuery::new(node.cell(), goal)).unwrap();
                assert!(node.h() <= left + 1e-3, "{node:?}, {left:?}");
                checked.set(checked.get() + 1);
            }
        }
    });
    assert!(checked.get() > 200, "only {} estimates were checked", checked.get());
}

#[test]
fn tables_that_are_mended_during_a_search_do_not_mislead_it() {
    for_seeds(60, |mut random| {
        let topology = TOPOLOGIES[random.usize(..4)];
        let mut grid = scattered(&mut random, topology, 4);
        let mut finder = Pathfinder::new();
        for _ in 0..4 {
            grid.prepare();
            (0..40).for_each(|_| grid.set_blocked(any_cell(&mut random), false).unwrap());
            let query =
                RouteQuery::new(open_cell(&mut random, &grid), open_cell(&mut random, &grid));
            let head_start = random.u64(..20_000);
            let mending = 1 << random.u32(6..14);
            _ = grid.prepare_some(ProfileId::default(), &mut Budget::new(head_start));
            finder.begin(&query);
            let answer = (0..20_000).find_map(|_| {
                _ = grid.prepare_some(ProfileId::default(), &mut Budget::new(mending));
                let Poll::Ready(answer) = finder.resume(&grid, &mut Budget::new(40)) else {
                    return None;
                };
                Some(answer.map(|route| route.cost()))
            });
            assert_eq!(answer, Some(unguided(&grid, &query)));
        }
    });
}

#[test]
fn any_number_of_short_cuts_is_reckoned_with() {
    for_seeds(3, |mut random| {
        for (topology, links) in TOPOLOGIES
            .into_iter()
            .flat_map(|topology| [20, 64, 65, 150].map(|links| (topology, links)))
        {
            let mut grid = Grid::new(SIDE as u32, SIDE as u32, topology).unwrap();
            for _ in 0..links {
                let from = any_cell(&mut random);
                let to = Cell::new((from.x + random.i32(8..SIDE - 8)) % SIDE, random.i32(0..SIDE));
                grid.add_link(Link::one_way(from, to, random.u32(..6))).unwrap();
            }
            for _ in 0..5 {
                let query = RouteQuery::new(any_cell(&mut random), any_cell(&mut random));
                let cost = Pathfinder::new().find(&grid, &query).unwrap().cost();
                assert_eq!(Ok(cost), unguided(&grid, &query));
            }
        }
    });
}

#[test]
fn a_road_laid_after_any_number_of_restarts_is_taken() {
    let area = Area::new(Cell::new(0, 0), Cell::new(SIDE - 1, SIDE - 1));
    let mut tile = Tile::OPEN;
    tile.cost = 9;
    let query = RouteQuery::new(Cell::new(0, 20), Cell::new(SIDE - 1, 20))
        .method(Method::AStar(Heuristic::Auto));
    for restarts in 0..4 {
        let mut grid = Grid::from_fn(area, FOUR_WAY, |_| tile).unwrap();
        let mut finder = Pathfinder::new();
        finder.begin(&query);
        for x in 0..=restarts {
            grid.set_blocked(Cell::new(x, 0), true).unwrap();
            assert!(finder.resume(&grid, &mut Budget::new(10)).is_pending());
        }
        (0..SIDE).for_each(|x| grid.set_cost(Cell::new(x, 25), 1).unwrap());
        let cost = finder.resume(&grid, &mut Budget::unlimited()).map_ok(|route| route.cost());
        assert_eq!(cost, Poll::Ready(Ok(unguided(&grid, &query).unwrap())), "{restarts} restarts");
        assert_eq!(cost, Poll::Ready(Ok(2.0 * 4.0 * 9.0 + 9.0 + f64::from(SIDE))));
        assert_eq!(finder.last_engine(), Some(if restarts == 0 { "cells" } else { "incremental" }));
    }
}
