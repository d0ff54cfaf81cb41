//! Maps that are large enough, and of the right kind, for one way of searching to be put to the test.

use std::{cell::RefCell, collections::BTreeMap, task::Poll};

use tilepath::*;

use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY},
    oracle::close,
    question::Question,
    random::{Mix, RULES, Scene, StepMix},
    seeds::for_seeds,
    work::switchbacks,
};

/// How many queries each engine has answered.
#[derive(Default)]
pub struct Engines(RefCell<BTreeMap<&'static str, u32>>);

impl Engines {
    pub fn count(&self, finder: &Pathfinder) {
        if let Some(engine) = finder.last_engine() {
            *self.0.borrow_mut().entry(engine).or_default() += 1;
        }
    }

    #[track_caller]
    pub fn assert_ran(&self, engine: &str, least: u32) {
        let counts = self.0.borrow();
        assert!(counts.get(engine) >= Some(&least), "{engine} hardly ran: {counts:?}");
    }
}

#[test]
fn each_kind_of_query_gets_its_engine() {
    let engine = |grid: &Grid, query: &RouteQuery| {
        let mut finder = Pathfinder::new();
        finder.find(grid, query).unwrap();
        finder.last_engine().unwrap()
    };
    let hex = Topology::Hex(HexLayout::RowOdd);
    for (topology, weighted, unprepared, prepared) in [
        (EIGHT_WAY, false, "jumps", "corners"),
        (FOUR_WAY, false, "jumps", "corners"),
        (hex, false, "jumps", "corners"),
        (EIGHT_WAY, true, "blocks", "blocks"),
        (hex, true, "cells", "hierarchy"),
    ] {
        let (mut grid, query) = switchbacks(topology, weighted);
        assert_eq!(engine(&grid, &query), unprepared);
        assert_eq!(
            engine(&grid, &RouteQuery::new(Cell::new(187, 19), Cell::new(187, 21))),
            "cells"
        );
        grid.prepare();
        assert_eq!(engine(&grid, &query), prepared);
        assert_eq!(engine(&grid, &RouteQuery::new(Cell::new(0, 0), Cell::new(9, 4))), "line");
        assert_eq!(engine(&grid, &query.clone().avoid([Cell::new(5, 5)])), "cells");
        assert_eq!(engine(&grid, &query.clone().method(Method::AStar(Heuristic::Auto))), "cells");
        assert_eq!(engine(&grid, &query.method(Method::JumpPoint)), "jumps");
    }
}

/// Holds the routes from one start to many goals to a single Dijkstra.
fn ask_from_one_start(scene: &mut Scene, finder: &mut Pathfinder, engines: &Engines) {
    let mover = scene.movers[0].clone();
    let start = scene.open_cell(&mover);
    if scene.world.ground(&mover, start).is_none() {
        return;
    }
    let costs = scene.world.costs_from(&mover, start);
    for _ in 0..150 {
        let goal = scene.open_cell(&mover);
        let found =
            finder.find(&scene.grid, &RouteQuery::new(start, goal)).map(|route| route.cost());
        engines.count(finder);
        let cheapest = costs.get(&goal).copied();
        assert!(close(found.unwrap_or(-1.0), cheapest.unwrap_or(-1.0)), "{found:?}, {cheapest:?}");
    }
}

/// Long walls come and go on open ground. Each has a door, which may be dear or lead one way.
#[test]
fn mended_jump_tables_on_open_ground() {
    let engines = Engines::default();
    for_seeds(30, |mut random| {
        let topology = Topology::Square(RULES[random.usize(..4)]);
        let door = random.u8(..3);
        let mut scene = Scene::new(random, topology, Mix::default(), 80, 1);
        let mut finder = Pathfinder::new();
        let mut walls = Vec::new();
        for round in 0..10 {
            if round < 6 {
                walls.push(raise_wall(&mut scene, door));
            } else {
                walls.swap_remove(0).into_iter().for_each(|cell| scene.set_tile(cell, Tile::OPEN));
            }
            if round >= 5 {
                scene.grid.prepare();
                ask_from_one_start(&mut scene, &mut finder, &engines);
            }
        }
    });
    engines.assert_ran("corners", 5000);
}

fn raise_wall(scene: &mut Scene, door: u8) -> Vec<Cell> {
    let middle = scene.cell();
    let area = scene.world.area;
    let reach = scene.random.i32(2..16);
    let (dx, dy) = if scene.random.bool() { (1, 0) } else { (0, 1) };
    let wall = (-reach..=reach).map(|along| middle.offset(along * dx, along * dy));
    let wall: Vec<_> = wall.filter(|&cell| cell != middle && area.contains(cell)).collect();
    wall.iter().for_each(|&cell| scene.set_tile(cell, Tile::BLOCKED));
    let beyond = middle.offset(dy, dx);
    let mut dear = Tile::OPEN;
    dear.cost = 4;
    match door {
        0 => scene.set_tile(middle, dear),
        1 if area.contains(beyond) => scene.set_edge(middle, beyond, Edge::OneWay),
        _ => {}
    }
    wall
}

#[test]
fn blocks_among_many_thin_walls() {
    let engines = Engines::default();
    for_seeds(16, |mut random| {
        let topology = Topology::Square(RULES[random.usize(..4)]);
        let mut scene = Scene::new(random, topology, Mix::default(), 50, 1);
        for cell in scene.world.area.cells() {
            for next in [cell.offset(1, 0), cell.offset(0, 1)] {
                if scene.world.area.contains(next) && scene.random.u8(..3) == 0 {
                    scene.set_edge(cell, next, Edge::Wall);
                }
            }
        }
        ask_from_one_start(&mut scene, &mut Pathfinder::new(), &engines);
        scene.grid.prepare();
        ask_from_one_start(&mut scene, &mut Pathfinder::new(), &engines);
    });
    engines.assert_ran("blocks", 1000);
}

/// Squares whose ground varies, over several blocks each way, with searches that stop and resume.
#[test]
fn blocks_on_any_ground() {
    let engines = Engines::default();
    for_seeds(75, |mut random| {
        let mut rate = |rates: &[u32]| rates[random.usize(..rates.len())];
        let mix = Mix {
            walls: rate(&[0, 100, 300]),
            costs: rate(&[0, 100, 700]),
            edges: rate(&[0, 0, 150]),
            links: rate(&[0, 0, 2]),
            oddities: 0,
        };
        let topology = Topology::Square(RULES[random.usize(..4)]);
        let mut scene = Scene::new(random, topology, mix, 60, 1 + mix.links as i32 / 2);
        let mut finder = Pathfinder::new();
        for _ in 0..10 {
            let question = Question::random(&mut scene);
            let answer = in_slices(&mut finder, &mut scene, &question.query);
            engines.count(&finder);
            question.assert_answered_by(&scene.world, &answer);
            scene.edit();
        }
    });
    engines.assert_ran("blocks", 80);
}

/// Tables are mended between the slices.
pub fn in_slices(
    finder: &mut Pathfinder,
    scene: &mut Scene,
    query: &RouteQuery,
) -> Result<Route, RouteError> {
    let slice = scene.random.u64(20..400);
    finder.begin(query);
    loop {
        scene.upkeep();
        if let Poll::Ready(answer) = finder.resume(&scene.grid, &mut Budget::new(slice)) {
            return answer;
        }
    }
}

#[test]
fn a_route_too_dear_for_vector_lanes_is_still_the_cheapest() {
    let area = Area::new(Cell::new(0, 0), Cell::new(59, 40));
    let mut grid = Grid::from_fn(area, Topology::Square(Diagonals::Never), |cell| {
        let mut tile = Tile::OPEN;
        tile.blocked = cell.y % 2 == 1 && cell.x != if cell.y % 4 == 1 { 59 } else { 0 };
        tile.cost = if cell.x == 30 { 1 } else { 255 };
        tile
    })
    .unwrap();
    let ends = [area.min_cell(), area.max_cell()];
    for _ in ["unprepared", "prepared"] {
        for [start, goal] in [ends, [ends[1], ends[0]]] {
            let mut finder = Pathfinder::new();
            finder.begin(&RouteQuery::new(start, goal));
            assert!(finder.resume(&grid, &mut Budget::new(50)).is_pending());
            assert_eq!(finder.last_engine(), Some("blocks"));
            let route = finder.find(&grid, &RouteQuery::new(start, goal)).unwrap();
            assert_eq!(finder.last_engine(), Some("cells"), "it hands over");
            assert_eq!((route.end(), route.cost()), (goal, f64::from((21 * 58 + 40) * 255 + 21)));
        }
        grid.prepare();
    }
}

#[test]
fn landmarks_that_are_made_afresh_during_a_search_do_not_mislead_it() {
    let engines = Engines::default();
    for_seeds(12, |random| {
        let mix = Mix { walls: 200, costs: 400, ..Mix::default() };
        let mut scene = Scene::new(random, Topology::default(), mix, 70, 1);
        let mover = scene.movers[0].clone();
        let mut finder = Pathfinder::new();
        for _ in 0..4 {
            scene.grid.prepare();
            // Enough to wear the landmarks out.
            (0..150).for_each(|_| scene.edit());
            let [start, goal] = [(); 2].map(|()| scene.open_cell(&mover));
            let upkeep = |grid: &mut Grid| _ = grid.prepare_some(mover.id, &mut Budget::new(1500));
            upkeep(&mut scene.grid);
            finder.begin(&RouteQuery::new(start, goal));
            let found = loop {
                if let Poll::Ready(answer) = finder.resume(&scene.grid, &mut Budget::new(30)) {
                    break answer.ok().map(|route| route.cost());
                }
                upkeep(&mut scene.grid);
            };
            engines.count(&finder);
            let is_open = scene.world.ground(&mover, start).is_some();
            let cheapest =
                is_open.then(|| scene.world.costs_from(&mover, start).remove(&goal)).flatten();
            assert!(
                close(found.unwrap_or(-1.0), cheapest.unwrap_or(-1.0)),
                "{found:?}, {cheapest:?}"
            );
        }
    });
    engines.assert_ran("blocks", 20);
}

/// Only a thin wall makes it worth stepping back the way that one came.
#[test]
fn a_block_is_swept_back_behind_a_thin_wall() {
    for length in 50..58 {
        let end = Cell::new(2, length);
        let area = Area::new(Cell::new(0, 0), Cell::new(4, 60));
        let goal = end.offset(1, 0);
        let corner = end.offset(1, 1);
        let tile = |cell: Cell| {
            let is_open = cell.x == 2 && cell.y <= length || cell == goal || cell == corner;
            let mut tile = if is_open { Tile::OPEN } else { Tile::BLOCKED };
            tile.cost = if cell.y < 20 { 1 + cell.y as u8 % 2 } else { 1 };
            tile
        };
        let mut grid = Grid::from_fn(area, Topology::Square(Diagonals::Always), tile).unwrap();
        grid.set_edge(end, goal, Edge::Wall).unwrap();
        grid.set_edge(end.offset(1, -1), goal, Edge::Wall).unwrap();
        let mut finder = Pathfinder::new();
        let route = finder.find(&grid, &RouteQuery::new(Cell::new(2, 0), goal)).unwrap();
        assert_eq!(finder.last_engine(), Some("blocks"));
        assert!(close(route.cost(), f64::from(length + 11) + 2f64.sqrt()), "{}", route.cost());
    }
}

/// Movers whose turns cost, under any other rule, in searches that stop and resume.
#[test]
fn headings_under_any_rule() {
    let engines = Engines::default();
    for_seeds(60, |random| {
        let mut scene = Scene::ruled(random, 30);
        scene.step_mix = scene.step_mix.map(|mix| StepMix { turners: 1000, rules: 0, ..mix });
        scene.movers.clear();
        (0..2).for_each(|_| scene.add_mover());
        let mut finder = Pathfinder::new();
        for _ in 0..15 {
            let question = Question::random(&mut scene);
            let answer = in_slices(&mut finder, &mut scene, &question.query);
            engines.count(&finder);
            question.assert_answered_by(&scene.world, &answer);
            scene.edit();
        }
    });
    engines.assert_ran("headings", 100);
}

#[test]
fn a_turning_mover_takes_a_link_too_dear_for_vector_lanes() {
    let mut grid = Grid::new(9, 1, EIGHT_WAY).unwrap();
    grid.set_blocked(Cell::new(4, 0), true).unwrap();
    grid.add_link(Link::one_way(Cell::new(3, 0), Cell::new(5, 0), 1_000_000)).unwrap();
    let tank = grid.add_profile(Profile::new().turn_cost(2)).unwrap();
    let mut finder = Pathfinder::new();
    let query = RouteQuery::new(Cell::new(0, 0), Cell::new(8, 0)).profile(tank);
    assert_eq!(finder.find(&grid, &query).unwrap().cost(), 1_000_006.0);
    assert_eq!(finder.last_engine(), Some("bearings"), "it hands over");
}
