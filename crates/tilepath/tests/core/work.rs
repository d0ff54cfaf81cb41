//! The speed-ups do their job, in counted work and never in time.

use std::task::Poll;

use tilepath::*;

use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY},
    random::Scene,
    seeds::for_seeds,
};

pub fn counted(grid: &Grid, query: &RouteQuery) -> (Result<Route, RouteError>, u64) {
    let mut finder = Pathfinder::new();
    let mut budget = Budget::unlimited();
    finder.begin(query);
    let Poll::Ready(result) = finder.resume(grid, &mut budget) else {
        panic!("the budget is unlimited")
    };
    (result, budget.spent())
}

/// Walls that make a route wind from side to side, on ground whose cost may vary from patch to patch.
pub fn switchbacks(topology: Topology, weighted: bool) -> (Grid, RouteQuery) {
    let grid = Grid::from_fn(Area::new(Cell::new(0, 0), Cell::new(199, 199)), topology, |cell| {
        let mut tile = Tile::OPEN;
        tile.blocked =
            cell.y % 40 == 20 && if cell.y % 80 == 20 { cell.x < 190 } else { cell.x > 9 };
        tile.cost = if weighted { 1 + ((cell.x / 50 + cell.y / 10) % 3) as u8 } else { 1 };
        tile
    });
    (grid.unwrap(), RouteQuery::new(Cell::new(0, 0), Cell::new(0, 199)))
}

#[test]
fn each_tier_does_less_work_than_the_one_before() {
    for (topology, weighted, unprepared_gain, prepared_gain) in [
        (EIGHT_WAY, false, 20, 50),
        (FOUR_WAY, false, 20, 50),
        (FOUR_WAY, true, 1, 2),
        (EIGHT_WAY, true, 1, 2),
        (Topology::Hex(HexLayout::RowOdd), false, 10, 30),
    ] {
        let (mut grid, query) = switchbacks(topology, weighted);
        let plain = counted(&grid, &query.clone().method(Method::AStar(Heuristic::Auto))).1;
        let unprepared = counted(&grid, &query).1;
        grid.prepare();
        let prepared = counted(&grid, &query).1;
        assert!(
            unprepared * unprepared_gain < plain && prepared * prepared_gain < plain,
            "{plain}, {unprepared}, {prepared}"
        );
        assert!(prepared < unprepared);
    }
}

#[test]
fn one_thin_wall_does_not_rule_out_jumps() {
    let (mut grid, query) = switchbacks(EIGHT_WAY, false);
    let plain = counted(&grid, &query.clone().method(Method::AStar(Heuristic::Auto))).1;
    grid.set_edge(Cell::new(90, 75), Cell::new(91, 75), Edge::Wall).unwrap();
    // This judges every cell afresh, as loading would.
    grid.resize(grid.area()).unwrap();
    let work = counted(&grid, &query).1;
    assert!(work * 20 < plain, "{plain}, {work}");
}

#[test]
fn a_sealed_room_is_refused_without_a_search() {
    let (mut grid, _) = switchbacks(EIGHT_WAY, true);
    let goal = Cell::new(100, 80);
    let room = Area::from(goal).grown(5);
    let query = RouteQuery::new(Cell::new(0, 0), goal);
    room.grown(1)
        .cells()
        .filter(|&cell| !room.contains(cell))
        .for_each(|cell| grid.set_blocked(cell, true).unwrap());
    assert!(matches!(counted(&grid, &query), (Err(RouteError::Unreachable { .. }), 0)));
    grid.set_blocked(goal.offset(6, 0), false).unwrap();
    assert!(counted(&grid, &query).0.is_ok());
}

#[test]
fn the_nearest_cell_to_a_sealed_room_is_found_without_a_flood() {
    let mut grid = Grid::new(200, 200, EIGHT_WAY).unwrap();
    let goal = Cell::new(100, 80);
    let walls = Area::from(goal).grown(1).cells().filter(|&cell| cell != goal);
    grid.set_tiles(walls.map(|cell| (cell, Tile::BLOCKED))).unwrap();
    grid.prepare();
    let (route, work) = counted(&grid, &RouteQuery::new(Cell::new(0, 80), goal).or_nearest());
    assert_eq!(route.unwrap().end(), goal.offset(-2, 0));
    assert!(work < grid.area().cell_count() / 10, "{work} steps");
}

#[test]
fn a_map_cut_in_half_costs_one_search_at_most() {
    let (mut grid, query) = switchbacks(EIGHT_WAY, true);
    (190..200).for_each(|x| grid.set_blocked(Cell::new(x, 100), true).unwrap());
    assert!(Pathfinder::new().find(&grid, &query).is_err());
    assert!(matches!(counted(&grid, &query), (Err(RouteError::Unreachable { .. }), 0)));
}

#[test]
fn prepared_regions_are_exact() {
    for_seeds(100, |random| {
        let mut scene = Scene::either(random, 14);
        let mover = scene.mover();
        for _ in 0..6 {
            (0..4).for_each(|_| scene.edit());
            scene.upkeep();
        }
        scene.grid.prepare();
        let is_symmetric =
            scene.world.bans.is_empty() && scene.world.links.values().all(|link| link.two_way);
        let query =
            RouteQuery::new(scene.open_cell(&mover), scene.open_cell(&mover)).profile(mover.id);
        let (result, work) = counted(&scene.grid, &query);
        assert!(result.is_ok() || !is_symmetric || work <= 2, "{work} steps");
    });
}

#[test]
fn mending_after_a_small_edit_is_a_small_part_of_preparing() {
    let (mut grid, _) = switchbacks(EIGHT_WAY, false);
    let prepare = |grid: &mut Grid| {
        let mut budget = Budget::unlimited();
        assert!(grid.prepare_some(ProfileId::default(), &mut budget).is_ready());
        budget.spent()
    };
    let first = prepare(&mut grid);
    assert_eq!(prepare(&mut grid), 0);
    for blocked in [true, false] {
        grid.set_blocked(Cell::new(90, 75), blocked).unwrap();
        assert!(prepare(&mut grid) * 100 < first);
    }
}

#[test]
fn a_slice_of_preparing_keeps_to_its_budget() {
    let (mut grid, _) = switchbacks(EIGHT_WAY, false);
    let mut budget = Budget::new(1000);
    while grid.prepare_some(ProfileId::default(), &mut budget).is_pending() {
        assert!((1000..1500).contains(&budget.spent()));
        budget = Budget::new(1000);
    }
}

#[test]
fn an_edit_on_every_slice_does_not_starve_a_long_search() {
    let (mut grid, query) = switchbacks(EIGHT_WAY, true);
    let cost = counted(&grid, &query).0.unwrap().cost();
    let mut finder = Pathfinder::new();
    finder.begin(&query);
    let answer = (0..100).find_map(|frame| {
        grid.set_blocked(Cell::new(2, 18), frame % 2 == 0).unwrap();
        let Poll::Ready(answer) = finder.resume(&grid, &mut Budget::new(1000)) else { return None };
        Some(answer)
    });
    assert_eq!(answer.expect("the search ends").unwrap().cost(), cost);
}

#[test]
fn tables_keep_under_their_limit() {
    let (mut grid, query) = switchbacks(EIGHT_WAY, false);
    grid.add_profile(Profile::new().size(2)).unwrap();
    let bare = grid.memory_usage();
    let cost = counted(&grid, &query).0.unwrap().cost();
    for limit in [100_000, 1_700_000, 0] {
        grid.set_table_limit(limit);
        grid.prepare();
        assert!(
            (bare + limit * 7 / 10 * usize::from(limit > 1_000_000)..=bare + limit + 1000)
                .contains(&grid.memory_usage())
        );
        assert_eq!(counted(&grid, &query).0.unwrap().cost(), cost);
    }
}

#[test]
fn mending_after_many_openings_takes_no_more_than_preparing_a_few_times() {
    let area = Area::new(Cell::new(0, 0), Cell::new(255, 255));
    let is_wall = |cell: &Cell| {
        cell.x % 8 == 7 && cell.y % 64 != cell.x / 8 || cell.y % 8 == 7 && cell.x % 64 != cell.y / 8
    };
    let mut grid =
        Grid::from_fn(
            area,
            EIGHT_WAY,
            |cell| if is_wall(&cell) { Tile::BLOCKED } else { Tile::OPEN },
        )
        .unwrap();
    // Such a mover gets no hierarchy, which the others would start to build once the walls are ragged.
    let tank = grid.add_profile(Profile::new().turn_cost(1)).unwrap();
    assert!(grid.derive_some(tank, &mut Budget::unlimited()).is_ready());
    let mut first = Budget::unlimited();
    assert!(grid.prepare_some(tank, &mut first).is_ready());
    let mut walls: Vec<_> = area.cells().filter(is_wall).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut walls);
    for &cell in &walls[..3000] {
        grid.set_blocked(cell, false).unwrap();
    }
    assert!(grid.prepare_some(tank, &mut Budget::new(3 * first.spent())).is_ready());
}
