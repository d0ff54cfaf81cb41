//! Costs from many starts to many goals.

use std::task::Poll;

use tilepath::*;

use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY, Map},
    oracle::close,
    random::Scene,
    seeds::for_seeds,
};

fn work(mut costs: CostMatrix, grid: &Grid) -> u64 {
    let mut budget = Budget::unlimited();
    assert_eq!(costs.update_some(grid, &mut budget), Poll::Ready(Ok(())));
    budget.spent()
}

#[test]
fn every_pair_equals_dijkstra() {
    for_seeds(300, |random| {
        let mut scene = Scene::either(random, 18);
        let mover = scene.mover();
        let starts: Vec<_> = (0..scene.random.u8(..5)).map(|_| scene.open_cell(&mover)).collect();
        let aims: Vec<_> = (0..scene.random.u8(..5)).map(|_| scene.aim(&mover)).collect();
        let limit = if scene.random.bool() { f64::INFINITY } else { scene.random.u8(..20).into() };
        let goals = aims.iter().map(|aim| aim.goal());
        let mut matrix = CostMatrix::new(starts.clone(), goals).profile(mover.id).cost_limit(limit);
        for _ in 0..2 {
            _ = matrix.update_some(&scene.grid, &mut Budget::new(scene.random.u64(..300)));
            scene.edit();
            while matrix.update_some(&scene.grid, &mut Budget::new(40)).is_pending() {
                scene.upkeep();
            }
            for (row, &start) in starts.iter().enumerate() {
                let costs = scene.world.costs_from(&mover, start);
                for (column, aim) in aims.iter().enumerate() {
                    let ends = costs.iter().filter(|end| aim.is_met(&scene.world, &mover, *end.0));
                    let least = ends.map(|end| *end.1).reduce(f64::min);
                    let least = least.filter(|&least| least <= limit + 1e-9).unwrap_or(-1.0);
                    let found = matrix.cost(row, column).unwrap_or(-1.0);
                    assert!(close(found, least), "{found}, not {least}, from {start} to {aim:?}");
                }
            }
            assert_eq!([matrix.cost(starts.len(), 0), matrix.cost(0, aims.len())], [None; 2]);
        }
    });
}

#[test]
fn it_searches_from_the_fewer_ends_and_stops_early() {
    let mut grid = Grid::new(500, 500, EIGHT_WAY).unwrap();
    let few = [Cell::new(250, 250), Cell::new(251, 250)];
    let many: Vec<_> = Area::new(Cell::new(240, 240), Cell::new(259, 259)).cells().collect();
    let whole = work(CostMatrix::new([few[0]], [Cell::new(0, 0)]), &grid);
    for costs in [CostMatrix::new(few, many.clone()), CostMatrix::new(many.clone(), few)] {
        let work = work(costs, &grid);
        assert!(work < whole / 10, "{work} steps, where a whole flood takes {whole}");
    }
    let far = CostMatrix::new(few, [Cell::new(0, 0); 2]);
    assert!(work(far.clone().cost_limit(10.0), &grid) < whole / 10);

    grid.set_tiles([(0, 1), (1, 1), (1, 0)].map(|(x, y)| (Cell::new(x, y), Tile::BLOCKED)))
        .unwrap();
    assert!(work(far, &grid) < 100, "regions show that the corner is sealed");
}

#[test]
fn bad_input_is_a_typed_error_and_leaves_it_empty() {
    let mut map = Map::new("S.G", FOUR_WAY);
    let (start, goal) = (map.at('S'), map.at('G'));
    let flyer = map.grid.add_profile(Profile::new().ignore_costs()).unwrap();
    let mut costs = CostMatrix::new([start], [goal]).profile(flyer);
    costs.update(&map.grid).unwrap();
    assert_eq!(costs.cost(0, 0), Some(2.0));
    map.grid.remove_profile(flyer).unwrap();
    assert!(matches!(costs.update(&map.grid), Err(RouteError::UnknownProfile { .. })));
    assert_eq!(costs.cost(0, 0), None);

    let error = |mut costs: CostMatrix| costs.update(&map.grid).unwrap_err();
    let unlimited = CostMatrix::new([start], [goal]).cost_limit(f64::NAN);
    assert!(matches!(error(unlimited), RouteError::InvalidLimit { .. }));
    assert!(matches!(
        error(CostMatrix::new([start], [Goal::union([])])),
        RouteError::NoGoal { .. }
    ));
    let vast = CostMatrix::new([start; 4097], [goal; 4096]);
    assert!(matches!(error(vast), RouteError::TooManyPairs { .. }));
}
