//! Ranges and searches among other units obey one rule.

use std::sync::Arc;

use tilepath::*;

use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY, Map},
    oracle::close,
    random::Scene,
    seeds::for_seeds,
};

#[test]
fn a_range_equals_dijkstra_and_each_single_search() {
    for_seeds(200, |random| {
        let mut scene = Scene::either(random, 11);
        let mut finder = Pathfinder::new();
        let mut mover = scene.mover();
        let start = scene.open_cell(&mover);
        let points = f64::from(scene.random.u8(..12));
        let (avoided, dearer, extra) = scene.hazards(&mut mover, start);
        let units = scene.units(&mut mover, start);
        let assumed: Arc<[_]> =
            if scene.random.bool() { scene.assumption(&[start]).0.into() } else { [].into() };
        let query = RouteQuery::new(start, start).profile(mover.id).avoid(avoided);
        let query = query.dearer(dearer, extra).among(&units).assuming(assumed.clone());
        let mut range = MoveRange::like(&query, points);
        for _ in 0..3 {
            _ = range.update_some(&scene.grid, &mut Budget::new(scene.random.u64(..60)));
            scene.edit();
            scene.upkeep();
            let mut world = scene.world.clone();
            world
                .tiles
                .extend(assumed.iter().filter(|it| scene.world.area.contains(it.0)).copied());
            let mut costs = world.costs_from(&mover, start);
            assert_eq!(range.update(&scene.grid).is_ok(), !costs.is_empty());
            costs.retain(|&cell, cost| *cost <= points + 1e-9 && mover.may_stop(cell));
            assert_eq!(range.cells().len(), costs.len());
            for cell in world.area.cells() {
                let shown = range.route(&scene.grid, cell).ok();
                assert_eq!(shown.as_ref().map(Route::cost), range.cost(cell));
                assert_eq!(shown.is_some(), costs.contains_key(&cell));
                if let Some(shown) = &shown {
                    assert!(close(shown.cost(), costs[&cell]));
                    world.assert_legal(&mover, shown);
                    assert_eq!(shown.rest_for(&scene.grid, &query, 0).as_ref(), Ok(shown));
                }
                // A large mover reaches a goal from every cell on which it covers that.
                let covering = Area::new(cell.offset(-mover.bulk, -mover.bulk), cell).cells();
                let least =
                    covering.filter_map(|cell| range.cost(world.wrapped(cell))).reduce(f64::min);
                let single = internal::redirect(query.clone(), cell.into()).cost_limit(points);
                assert_eq!(finder.find(&scene.grid, &single).ok().map(|it| it.cost()), least);
            }
        }
    });
}

#[test]
fn a_mover_passes_an_ally_and_never_ends_on_one() {
    let mut map = Map::new("S.aG/....", FOUR_WAY);
    let large = map.grid.add_profile(Profile::new().size(2)).unwrap();
    let units = Units::new().ally(map.at('a'));
    assert_eq!(map.cost(map.query().among(&units)), 3.0);
    let to_ally = RouteQuery::new(map.at('S'), map.at('a')).among(&units);
    for query in [to_ally.clone(), to_ally.clone().profile(large)] {
        assert!(matches!(map.find(query), Err(RouteError::GoalBlocked { .. })));
    }
    assert_eq!(map.find(to_ally.clone().or_nearest()).unwrap().end(), Cell::new(1, 0));
    assert_eq!(map.cost(to_ally.clone().starting_at(map.at('a')).or_nearest()), 1.0);
    assert_eq!(map.cost(to_ally.among(&Units::new())), 2.0, "the later units replace the earlier");

    let mut range = MoveRange::new(map.at('a'), 1.0).among(&units);
    range.update(&map.grid).unwrap();
    assert!(matches!(range.route(&map.grid, map.at('a')), Err(RouteError::GoalBlocked { .. })));
    let picked: std::collections::BTreeSet<_> =
        (0..99).map(|seed| range.random_cell(seed)).collect();
    assert_eq!(picked.len(), 3, "each cell in range may be picked");
}

#[test]
fn no_cell_is_nearest_when_allies_stand_on_them_all() {
    let mut map = Map::new("S.#G", FOUR_WAY);
    map.grid.prepare();
    let units = Units::new().ally(Area::new(map.at('S'), Cell::new(1, 0)));
    let found = map.find(map.query().among(&units).or_nearest());
    assert!(matches!(found, Err(RouteError::Unreachable { .. })));
}

#[test]
fn a_zone_stops_a_mover_that_enters_it_and_not_one_that_starts_there() {
    let map = Map::new("..e../S...G", FOUR_WAY);
    let [plain, zoned] =
        [Units::enemy, Units::enemy_with_zone].map(|add| add(Units::new(), map.at('e')));
    let in_zone = Cell::new(2, 1);
    assert_eq!(map.cost(map.query().among(&plain)), 4.0);
    assert!(matches!(map.find(map.query().among(&zoned)), Err(RouteError::Unreachable { .. })));
    assert_eq!(map.find(map.query().among(&zoned).or_nearest()).unwrap().end(), in_zone);
    assert_eq!(map.cost(map.query().among(&zoned).starting_at(in_zone)), 2.0);

    let back_again = [2, 1, 2, 3].map(|x| Cell::new(x, 1));
    let route = Route::from_cells(&map.grid, ProfileId::default(), back_again).unwrap();
    let refused = route.rest_for(&map.grid, &map.query().among(&zoned), 0);
    assert!(matches!(refused, Err(RouteError::IllegalStep { step: 3, .. })));
}

#[test]
fn a_line_at_any_angle_keeps_out_of_a_zone() {
    let grid = Grid::new(21, 9, EIGHT_WAY).unwrap();
    let enemy = Cell::new(10, 4);
    let query = RouteQuery::new(Cell::new(0, 5), Cell::new(20, 5)).any_angle(0.2);
    let units = Units::new().enemy_with_zone(enemy);
    let route = Pathfinder::new().find(&grid, &query.among(&units)).unwrap();
    assert!(route.cells().all(|cell| !Area::from(enemy).grown(1).contains(cell)));
}

#[test]
fn a_unit_of_any_size_is_laid_in_slices() {
    let grid = Grid::new(300, 300, EIGHT_WAY).unwrap();
    let corner = Cell::new(i32::MAX, i32::MAX).on_floor(i32::MAX);
    let units = Units::new().enemy_with_zone(Area::new(Cell::new(3, i32::MIN), corner));
    let mut range = MoveRange::new(Cell::new(0, 0), 2.0).among(&units);
    loop {
        let mut budget = Budget::new(100);
        let progress = range.update_some(&grid, &mut budget);
        assert!(budget.spent() < 5000, "{} steps", budget.spent());
        if progress.is_ready() {
            break;
        }
    }
    assert_eq!(range.cells().len(), 6);
}

#[test]
fn a_shared_field_answers_no_query_among_units() {
    let mut map = Map::new("S...G", FOUR_WAY);
    let mut scheduler = Scheduler::default();
    let mut answer = |query: RouteQuery| {
        scheduler.request(0, query);
        let result = scheduler.run(&mut map.grid, &mut Budget::new(100_000)).remove(0).result;
        (result.map(|route| route.cost()), scheduler.fields().count())
    };
    let query = RouteQuery::new(Cell::new(0, 0), Cell::new(4, 0));
    let last = (0..30).map(|_| answer(query.clone())).last();
    assert_eq!(last, Some((Ok(4.0), 1)));
    let units = Units::new().ally(Cell::new(4, 0));
    assert!(matches!(answer(query.among(&units)).0, Err(RouteError::GoalBlocked { .. })));
}
