//! Detours round what has closed since a route was found.

use super::{
    question::Question,
    random::{Mix, Scene, any_topology},
    seeds::for_seeds,
};
use crate::*;

/// Returns whether the route had been cut, and was mended.
fn edit_and_mend(scene: &mut Scene) -> bool {
    let mut question = Question::random(scene);
    let start = question.query.start();
    let is_any_angle = scene.random.u8(..4) == 0;
    let assumed = if scene.random.u8(..4) == 0 { scene.assumption(&[start]).0 } else { Vec::new() };
    question.query = question.query.assuming(assumed.clone().into());
    if is_any_angle {
        question.query = question.query.any_angle(0.3);
    }
    let mut finder = Pathfinder::new();
    let Ok(route) = finder.find(&scene.grid, &question.query) else { return false };
    let cells: Vec<_> = route.cells().collect();
    for _ in 0..scene.random.u8(1..4) {
        scene.edit();
        let near = scene.random.choice(&cells).unwrap().offset(scene.random.i32(0..2), 0);
        if scene.world.area.contains(near) {
            scene.set_tile(
                near,
                Tile { blocked: scene.random.clone().u8(..4) > 0, cost: 3, ..Tile::OPEN },
            );
        }
    }
    let mut world = scene.world.clone();
    world.tiles.extend(assumed.iter().filter(|tile| scene.world.area.contains(tile.0)).copied());
    if scene.random.bool() {
        finder = Pathfinder::new();
    }
    let from = scene.random.usize(..cells.len()) / 2;
    let mover = &question.mover;
    let mended =
        finder.bypass_cuts(&scene.grid, &question.query, &route, from, &mut Budget::unlimited());
    let Some(mended) = mended else { return false };
    assert!(world.ground(mover, cells[from]).is_some());
    assert_eq!((mended.start(), mended.is_partial()), (cells[from], route.is_partial()));
    assert!(route.step(from).unwrap().cost() + mended.cost() <= question.limit + 1e-6);
    let is_legal = |(a, b): (Step, Step)| {
        world.moves(mover, a.cell()).iter().any(|step| (step.0, step.2) == (b.cell(), b.link()))
    };
    if let Some(cut) = mended.steps().zip(mended.steps().skip(1)).position(|pair| !is_legal(pair)) {
        let rest: Vec<_> = mended.cells().skip(cut).collect();
        assert!(cut > 0 && cells.ends_with(&rest), "what cannot be mended is kept as it was");
        return false;
    }
    assert_eq!(mended.change_within(&scene.grid, 0..usize::MAX, &assumed), None);
    assert!(mended.is_partial() || question.aim.is_met(&world, mover, mended.end()));
    assert!(mended.goal().is_none_or(|goal| question.aim.focus().contains(&goal)));
    if !is_any_angle {
        world.assert_legal(mover, &mended);
    }
    matches!(
        route.change_within(&scene.grid, from..usize::MAX, &assumed),
        Some(RouteChange::Cut { .. })
    )
}

#[test]
fn a_mended_route_is_legal_and_obeys_its_query() {
    let mended = std::cell::Cell::new(0);
    for_seeds(200, |mut random| {
        let topology = any_topology(&mut random);
        let mut scene = match random.bool() {
            true => Scene::mixed(random, 16),
            false => Scene::new(random, topology, Mix { walls: 60, ..Mix::default() }, 30, 1),
        };
        (0..8).for_each(|_| mended.set(mended.get() + u32::from(edit_and_mend(&mut scene))));
    });
    assert!(mended.get() > 200, "only {} cut routes were mended", mended.get());
}

/// A corridor three cells wide that winds for over 50,000 steps, and the route along it.
fn long_way(costs: u8) -> (Grid, RouteQuery, Route) {
    let area = Area::new(Cell::new(0, 0), Cell::new(499, 410));
    let tile = |cell: Cell| {
        let is_gap = if cell.y % 8 == 3 { cell.x > 496 } else { cell.x < 3 };
        Tile {
            blocked: cell.y % 4 == 3 && !is_gap,
            cost: costs + (cell.x / 40 % 2) as u8 * (costs - 1),
            ..Tile::OPEN
        }
    };
    let grid = Grid::from_fn(area, Topology::default(), tile).unwrap();
    let query = RouteQuery::new(area.min_cell(), area.max_cell()).straightened();
    let route = Pathfinder::new().find(&grid, &query).unwrap();
    assert!(route.step_count() > 50_000);
    (grid, query, route)
}

#[test]
fn three_hundred_cuts_are_mended_in_one_slice() {
    for costs in [1, 4] {
        let (mut grid, query, route) = long_way(costs);
        route
            .cells()
            .skip(80)
            .step_by(166)
            .take(300)
            .for_each(|cell| grid.set_blocked(cell, true).unwrap());
        let mut budget = Budget::new(50_000);
        let mended = Pathfinder::new().bypass_cuts(&grid, &query, &route, 0, &mut budget).unwrap();
        assert_eq!((mended.change(&grid, 0), mended.goal()), (None, route.goal()));
        assert!(budget.spent() <= 55_000, "{budget:?}");
        assert!(mended.cost() <= route.cost() + 300.0 * 2.0 * f64::from(costs));

        let partly = Pathfinder::new()
            .bypass_cuts(&grid, &query, &route, 0, &mut Budget::new(5000))
            .unwrap();
        assert!(
            matches!(partly.change(&grid, 0), Some(RouteChange::Cut { step }) if (4000..20_000).contains(&step))
        );
        assert_eq!(partly.end(), route.end());
    }
}

/// Mends the route of a query across an open map of 9 by 3, after some cells have closed.
fn mended(query: &RouteQuery, closed: &[(i32, i32)]) -> Option<(Route, Option<RouteChange>)> {
    let mut grid = Grid::new(9, 3, Topology::Square(Diagonals::Never)).unwrap();
    let mut finder = Pathfinder::new();
    let route = finder.find(&grid, query).unwrap();
    closed.iter().for_each(|&(x, y)| grid.set_blocked(Cell::new(x, y), true).unwrap());
    let mended = finder.bypass_cuts(&grid, query, &route, 0, &mut Budget::unlimited())?;
    let change = mended.change(&grid, 0);
    Some((mended, change))
}

#[test]
fn each_outcome_of_a_small_case() {
    let [start, end] = [Cell::new(0, 1), Cell::new(8, 1)];
    let query = RouteQuery::new(start, end);
    let cost_and_change = |query: &RouteQuery, closed: &[_]| {
        mended(query, closed).map(|(route, change)| (route.cost(), change))
    };
    let cut = Some(RouteChange::Cut { step: 4 });
    assert_eq!(cost_and_change(&query, &[]), Some((8.0, None)));
    assert_eq!(cost_and_change(&query, &[(4, 1)]), Some((10.0, None)));
    assert_eq!(cost_and_change(&query, &[(4, 0), (4, 1), (4, 2)]), Some((8.0, cut)));
    assert_eq!(cost_and_change(&query.clone().cost_limit(9.0), &[(4, 1)]), Some((8.0, cut)));
    assert_eq!(
        cost_and_change(&query.clone().avoid([Cell::new(4, 0)]), &[(4, 1), (4, 2)]),
        Some((8.0, cut))
    );
    assert_eq!(cost_and_change(&query, &[(0, 1)]), None);
    assert_eq!(cost_and_change(&query, &[(1, 0), (1, 1), (1, 2)]), None);

    let area = RouteQuery::new(start, Area::new(end, Cell::new(8, 2)));
    let (route, change) = mended(&area, &[(8, 1)]).unwrap();
    assert_eq!((route.goal(), route.cost(), change), (Some(Cell::new(8, 2)), 9.0, None));
}
