//! Fields and movement ranges equal Dijkstra, however they were sliced or mended.

use tilepath::*;

use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY, Map},
    oracle::{Mover, close},
    random::{Aim, Mix, Scene, any_topology},
    seeds::for_seeds,
};

fn assert_field_is_right(scene: &mut Scene, mover: &Mover, aim: &Aim, field: &Field) {
    let mut fresh = Field::toward(aim.goal()).profile(mover.id);
    fresh.update(&scene.grid).unwrap();
    assert!(
        scene.world.area.cells().all(|cell| field.cost(cell) == fresh.cost(cell)),
        "a mended field equals a fresh one"
    );
    for _ in 0..2 {
        let start = scene.open_cell(mover);
        let world = &scene.world;
        let ends = world
            .costs_from(mover, start)
            .into_iter()
            .filter(|&(cell, _)| aim.is_met(world, mover, cell));
        match (ends.map(|(_, cost)| cost).min_by(f64::total_cmp), field.route(&scene.grid, start)) {
            (Some(cost), Ok(route)) => {
                assert!(close(cost, route.cost()) && field.cost(start) == Some(route.cost()));
                assert!(aim.is_met(world, mover, route.end()) && !route.is_partial());
                // Where bearings matter, `next` is only the first step of a way.
                let steps = if world.minds_bearing(mover) { 1 } else { usize::MAX };
                let way = std::iter::successors(field.next(start), |&cell| field.next(cell));
                assert_eq!(way.take(steps).last(), route.cells().skip(1).take(steps).last());
                world.assert_legal(mover, &route);
            }
            (cost, route) => assert_eq!((cost, route.ok(), field.cost(start)), (None, None, None)),
        }
    }
}

fn mend_between_edits(mut scene: Scene) {
    let mover = scene.mover();
    let aim = scene.aim(&mover);
    let mut field = Field::toward(aim.goal()).profile(mover.id);
    for _ in 0..8 {
        for _ in 0..scene.random.u8(..4) {
            _ = field.update_some(&scene.grid, &mut Budget::new(scene.random.u64(..80)));
            scene.edit();
        }
        field.update(&scene.grid).unwrap();
        assert_field_is_right(&mut scene, &mover, &aim, &field);
    }
}

#[test]
fn a_field_equals_dijkstra_through_any_edits() {
    for_seeds(120, |random| mend_between_edits(Scene::either(random, 14)));
    for_seeds(12, |mut random| {
        let topology = any_topology(&mut random);
        mend_between_edits(Scene::new(
            random,
            topology,
            Mix { walls: 30, costs: 2, ..Mix::default() },
            44,
            1,
        ));
    });
}

#[test]
fn a_field_has_many_goals() {
    let map = Map::new(".......", FOUR_WAY);
    let mut field = Field::toward(Goal::any_of([Cell::new(0, 0), Cell::new(4, 0)]));
    field.update(&map.grid).unwrap();
    let costs: Vec<_> = map.grid.area().cells().map(|cell| field.cost(cell).unwrap()).collect();
    assert_eq!(costs, [0.0, 1.0, 2.0, 1.0, 0.0, 1.0, 2.0]);
}

#[test]
fn a_stale_field_gives_no_route_and_mends_with_little_work() {
    let mut grid = Grid::new(200, 200, EIGHT_WAY).unwrap();
    let mut field = Field::toward(Cell::new(0, 0));
    let mut work = |grid: &Grid| {
        assert!(matches!(field.route(grid, Cell::new(9, 9)), Err(RouteError::OutOfDate { .. })));
        let mut budget = Budget::unlimited();
        assert!(field.update_some(grid, &mut budget).is_ready());
        budget.spent()
    };
    let fresh = work(&grid);
    grid.set_blocked(Cell::new(170, 60), true).unwrap();
    assert!(work(&grid) * 20 < fresh);
}

#[test]
fn fleeing_leaves_a_corner_for_the_open() {
    let map = Map::new(
        "S...T.#################/......#################/.......................",
        EIGHT_WAY,
    );
    let mut field = Field::away_from(map.at('T'));
    field.update(&map.grid).unwrap();
    let route = field.route(&map.grid, map.at('S')).unwrap();
    assert_eq!(route.end(), Cell::new(22, 2));
    assert!(
        route.cells().all(|cell| cell.y == 2 || cell.x.abs_diff(4) > 1),
        "it gives the threat a berth"
    );
}

#[test]
fn fleeing_never_passes_through_a_threat_and_always_ends() {
    for_seeds(60, |random| {
        let mut scene = Scene::either(random, 12);
        let mover = scene.movers[0].clone();
        let threats = [scene.cell(), scene.cell()];
        let mut field = Field::away_from(Goal::any_of(threats));
        for _ in 0..3 {
            while field.update_some(&scene.grid, &mut Budget::new(40)).is_pending() {}
            let start = scene.open_cell(&mover);
            let route = field.route(&scene.grid, start);
            assert_eq!(route.is_ok(), scene.grid.is_open(mover.id, start));
            if let Ok(route) = route {
                scene.world.assert_legal(&mover, &route);
                assert!(route.cells().skip(1).all(|cell| !threats.contains(&cell)));
            }
            scene.edit();
        }
    });
}

#[test]
fn a_range_equals_dijkstra_through_any_edits() {
    for_seeds(150, |random| {
        let mut scene = Scene::either(random, 16);
        let mut mover = scene.mover();
        let start = scene.open_cell(&mover);
        let limit = f64::from(scene.random.u8(..9));
        let (avoided, dearer, extra) = scene.hazards(&mut mover, start);
        let mut range =
            MoveRange::new(start, limit).profile(mover.id).avoid(avoided).dearer(dearer, extra);
        for _ in 0..6 {
            _ = range.update_some(&scene.grid, &mut Budget::new(scene.random.u64(..60)));
            scene.edit();
            let mut costs = scene.world.costs_from(&mover, start);
            costs.retain(|_, cost| *cost <= limit + 1e-9);
            assert_eq!(range.update(&scene.grid).is_ok(), !costs.is_empty());
            assert!(
                range.cells().len() == costs.len()
                    && range.cells().is_sorted_by_key(|(_, cost)| cost)
            );
            for (cell, cost) in range.cells() {
                let route = range.route(&scene.grid, cell).unwrap();
                assert!(
                    close(costs[&cell], cost)
                        && range.cost(cell) == Some(cost)
                        && route.cost() == cost
                );
                assert_eq!((route.start(), route.end()), (start, cell));
                scene.world.assert_legal(&mover, &route);
            }
        }
    });
}

#[test]
fn a_range_holds_nothing_past_its_limit() {
    let map = Map::new("S#./.#./2..", FOUR_WAY);
    let mut range = MoveRange::new(map.at('S'), 3.0);
    range.update(&map.grid).unwrap();
    let expected = [(0, 0.0), (1, 1.0), (2, 3.0)].map(|(y, cost)| (Cell::new(0, y), cost));
    assert_eq!(range.cells().collect::<Vec<_>>(), expected);
    assert!(matches!(range.route(&map.grid, Cell::new(1, 2)), Err(RouteError::OverLimit { .. })));
    assert!(matches!(
        MoveRange::new(map.at('S'), f64::NAN).update(&map.grid),
        Err(RouteError::InvalidLimit { .. })
    ));
}

#[test]
fn wandering_picks_evenly_among_reachable_cells() {
    let map = Map::new("S...#.", FOUR_WAY);
    let mut range = MoveRange::new(map.at('S'), f64::INFINITY);
    range.update(&map.grid).unwrap();
    let mut counts = [0; 6];
    (0..3000).for_each(|seed| counts[range.random_cell(seed).unwrap().x as usize] += 1);
    assert!(
        counts[1..4].iter().all(|count| (900..1100).contains(count))
            && counts[1..4].iter().sum::<i32>() == 3000
    );
    // SplitMix64's first output for seed 0 is 0xe220..., in the last third of its range.
    assert_eq!(range.random_cell(0), Some(Cell::new(3, 0)));
}
