//! The step-by-step view shows the real search.

use std::collections::BTreeMap;

use tilepath::*;

use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY, Map},
    oracle::close,
    random::Scene,
    seeds::for_seeds,
};

const HEURISTICS: [Heuristic; 5] = [
    Heuristic::Auto,
    Heuristic::Manhattan,
    Heuristic::Octile,
    Heuristic::Euclidean,
    Heuristic::None,
];

fn finished(grid: &Grid, query: &RouteQuery) -> Stepper {
    let mut stepper = Stepper::new(query);
    while stepper.result().is_none() {
        stepper.step(grid);
    }
    stepper
}

#[test]
fn stepping_ends_with_the_cost_of_one_call() {
    for_seeds(120, |random| {
        let mut scene = Scene::mixed(random, 16);
        let mover = scene.mover();
        let query =
            RouteQuery::new(scene.open_cell(&mover), scene.open_cell(&mover)).profile(mover.id);
        let at_once = Pathfinder::new().find(&scene.grid, &query).map(|route| route.cost());
        let exact = HEURISTICS
            .into_iter()
            .filter(|heuristic| !heuristic.may_overestimate(&scene.grid, mover.id));
        for method in exact.map(Method::AStar).chain([Method::JumpPoint, Method::Fastest]) {
            let stepper = finished(&scene.grid, &query.clone().method(method));
            assert_eq!(stepper.result().unwrap().map(Route::cost), at_once, "{method:?}");
        }
    });
}

#[test]
fn events_and_nodes_tell_the_same_true_story() {
    for_seeds(60, |random| {
        let mut scene = Scene::mixed(random, 14);
        let mover = scene.movers[0].clone();
        let query = RouteQuery::new(scene.open_cell(&mover), scene.open_cell(&mover));
        let costs = scene.world.costs_from(&mover, query.start());
        let mut stepper = Stepper::new(&query.method(Method::AStar(Heuristic::Auto)));
        let mut told = BTreeMap::new();
        while stepper.result().is_none() {
            let best = stepper.open().next().map(|node| node.cell());
            for event in stepper.step(&scene.grid) {
                match *event {
                    SearchEvent::Opened { node, .. } => {
                        assert_eq!(told.insert(node.cell(), node), None)
                    }
                    SearchEvent::Improved { node, .. } => {
                        assert!(node.g() < told.insert(node.cell(), node).unwrap().g())
                    }
                    SearchEvent::Closed { node, .. } => {
                        assert!(
                            best.is_none_or(|best| best == node.cell()),
                            "the head of the open list is closed next"
                        );
                        assert!(
                            close(node.g(), costs[&node.cell()])
                                && close(node.f(), node.g() + node.h())
                        );
                        assert!(node.parent().is_none_or(|parent| told[&parent].is_closed()));
                        told.insert(node.cell(), node);
                    }
                    _ => told.clear(),
                }
            }
        }
        assert!(told.iter().all(|(&cell, &node)| stepper.node(cell) == Some(node)));
        assert_eq!(stepper.open().len() + stepper.closed().len(), told.len());
    });
}

#[test]
fn a_sealed_goal_ends_once_the_frontier_is_spent() {
    let map = Map::new("S.#G/..#.", FOUR_WAY);
    let stepper = finished(&map.grid, &map.query().method(Method::AStar(Heuristic::Manhattan)));
    assert!(matches!(stepper.result(), Some(Err(RouteError::Unreachable { .. }))));
    assert_eq!((stepper.closed().len(), stepper.open().len()), (4, 0));
}

#[test]
fn an_edit_starts_the_search_again() {
    let mut map = Map::new("S...G/.....", FOUR_WAY);
    let mut stepper = Stepper::new(&map.query().method(Method::AStar(Heuristic::Manhattan)));
    (0..3).for_each(|_| _ = stepper.step(&map.grid));
    map.grid.set_blocked(Cell::new(1, 0), true).unwrap();
    assert!(matches!(stepper.step(&map.grid)[0], SearchEvent::Started { .. }));
    assert_eq!(stepper.closed().len(), 1);
    (0..20).for_each(|_| _ = stepper.step(&map.grid));
    assert_eq!(stepper.result().unwrap().unwrap().cost(), 6.0);
}

#[test]
fn a_heuristic_that_may_overestimate_is_labelled() {
    let risky = |grid: &Grid| {
        HEURISTICS.map(|heuristic| heuristic.may_overestimate(grid, ProfileId::default()))
    };
    assert_eq!(risky(&Grid::new(9, 9, FOUR_WAY).unwrap()), [false; 5]);
    let mut grid = Grid::new(9, 9, EIGHT_WAY).unwrap();
    assert_eq!(risky(&grid), [false, true, false, false, false]);
    grid.add_link(Link::one_way(Cell::new(0, 0), Cell::new(8, 0), 7)).unwrap();
    assert_eq!(risky(&grid), [false, true, true, true, false]);
}
