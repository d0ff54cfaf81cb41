//! Large jobs are sliced, and the work of a job does not grow with what lies outside it.

use std::task::Poll;

use tilepath::*;

use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY},
    oracle::close,
    question::Question,
    random::{Aim, Mix, Scene, any_topology},
    seeds::for_seeds,
    work::counted,
};

fn square(side: i32) -> Area {
    Area::new(Cell::new(0, 0), Cell::new(side - 1, side - 1))
}

/// Runs some work in slices, none of which may overdraw by more than its own size. Gives its result and
/// all that it spent.
#[track_caller]
fn in_slices<T>(slice: u64, mut work: impl FnMut(&mut Budget) -> Poll<T>) -> (T, u64) {
    let mut spent = 0;
    loop {
        let mut budget = Budget::new(slice);
        let progress = work(&mut budget);
        assert!(budget.spent() <= 2 * slice, "a slice of {slice} steps took {}", budget.spent());
        spent += budget.spent();
        if let Poll::Ready(result) = progress {
            return (result, spent);
        }
    }
}

/// The answer in slices, which must be the one that a single call gives, and the work that it took.
#[track_caller]
fn sliced(grid: &Grid, query: &RouteQuery, slice: u64) -> (Result<Route, RouteError>, u64) {
    let mut finder = Pathfinder::new();
    finder.begin(query);
    let (answer, spent) = in_slices(slice, |budget| finder.resume(grid, budget));
    assert_eq!(answer, Pathfinder::new().find(grid, query));
    (answer, spent)
}

/// A corridor that winds over a whole map, between walls that are `pitch` rows apart.
fn winding(
    side: i32,
    pitch: i32,
    topology: Topology,
    cost: impl Fn(Cell) -> u8,
) -> (Grid, RouteQuery) {
    let tile = |cell: Cell| {
        let gap = if cell.y / pitch % 2 == 0 { side - 1 } else { 0 };
        let mut tile =
            if cell.y % pitch == pitch - 1 && cell.x != gap { Tile::BLOCKED } else { Tile::OPEN };
        tile.cost = cost(cell);
        tile
    };
    (
        Grid::from_fn(square(side), topology, tile).unwrap(),
        RouteQuery::new(Cell::new(0, 0), Cell::new(side / 2, side - 2)),
    )
}

#[test]
fn a_long_route_is_pulled_taut_in_slices() {
    let (grid, query) = winding(400, 8, EIGHT_WAY, |_| 1);
    let (stepped, searching) = sliced(&grid, &query, 2000);
    let (taut, work) = sliced(&grid, &query.any_angle(0.4), 2000);
    assert!(taut.unwrap().cost() < stepped.as_ref().unwrap().cost());
    assert!(work - searching > stepped.unwrap().step_count() as u64, "pulling is counted");
}

#[test]
fn a_route_of_many_turns_is_traced_and_straightened_in_slices() {
    for (topology, method) in [
        (EIGHT_WAY, Method::Fastest),
        (FOUR_WAY, Method::JumpPoint),
        (Topology::Hex(HexLayout::RowOdd), Method::Fastest),
    ] {
        let (grid, query) = winding(200, 2, topology, |cell| 1 + cell.x as u8 % 2);
        let (route, work) = sliced(&grid, &query.method(method).straightened(), 1000);
        assert!(work > 2 * route.unwrap().step_count() as u64, "each leg is counted");
    }
}

#[test]
fn a_huge_goal_is_listed_in_slices_or_not_at_all() {
    let mut grid = Grid::new(600, 600, EIGHT_WAY).unwrap();
    let big = grid.add_profile(Profile::new().size(3)).unwrap();
    let start = Cell::new(0, 0);
    for goal in [Goal::within(Cell::new(300, 300), 1e9), square(100_000).into()] {
        let (route, work) = sliced(&grid, &RouteQuery::new(start, goal), 2000);
        assert_eq!((route.unwrap().step_count(), work), (0, 0));
    }
    let far = Area::new(Cell::new(50, 0), Cell::new(599, 599));
    for (goal, cost) in [
        (Goal::within(Cell::new(599, 0), 549.0), 50.0),
        (far.into(), 50.0),
        (Goal::any_of(far.cells().step_by(2)), 50.0),
    ] {
        for (profile, reach) in [(ProfileId::default(), 0.0), (big, 2.0)] {
            let (route, work) =
                sliced(&grid, &RouteQuery::new(start, goal.clone()).profile(profile), 2000);
            assert_eq!(route.unwrap().cost(), cost - reach);
            assert!(work > 20_000, "listing is counted");
        }
    }
}

#[test]
fn a_huge_goal_that_is_not_there_is_refused_in_slices() {
    let grid =
        Grid::from_fn(
            square(600),
            EIGHT_WAY,
            |cell| if cell.x < 5 { Tile::OPEN } else { Tile::VOID },
        )
        .unwrap();
    let query = RouteQuery::new(Cell::new(0, 0), Area::new(Cell::new(9, 0), Cell::new(900, 900)));
    assert!(matches!(
        sliced(&grid, &query, 2000),
        (Err(RouteError::GoalOutside { .. }), 100_000..)
    ));
}

#[test]
fn a_field_to_a_huge_goal_starts_in_slices_and_mends_with_little_work() {
    let mut grid = Grid::new(500, 500, EIGHT_WAY).unwrap();
    let mut field = Field::toward(Goal::within(Cell::new(0, 0), 450.0));
    let (_, fresh) = in_slices(2000, |budget| field.update_some(&grid, budget));
    assert!(fresh > 150_000, "seeding is counted");
    for blocked in [true, false] {
        grid.set_blocked(Cell::new(100, 100), blocked).unwrap();
        assert!(in_slices(2000, |budget| field.update_some(&grid, budget)).1 < 200);
        assert_eq!(field.cost(Cell::new(100, 100)), (!blocked).then_some(0.0));
    }
    (0..3000).for_each(|at| grid.set_blocked(Cell::new(at % 400, 7 * (at / 400)), true).unwrap());
    in_slices(2000, |budget| field.update_some(&grid, budget)).0.unwrap();
}

#[test]
fn many_cells_to_avoid_are_laid_in_slices() {
    let grid = Grid::new(500, 500, FOUR_WAY).unwrap();
    let avoided = || Area::new(Cell::new(10, 1), Cell::new(409, 250)).cells();
    let query = RouteQuery::new(Cell::new(5, 5), Cell::new(415, 5));
    for query in [query.clone().avoid(avoided()), query.dearer(avoided(), 9)] {
        let (route, work) = sliced(&grid, &query, 2000);
        assert_eq!(route.unwrap().cost(), 420.0);
        assert!(work > 100_000, "laying is counted");
    }
    let mut range = MoveRange::new(Cell::new(9, 5), 1.0).avoid(avoided());
    assert!(in_slices(2000, |budget| range.update_some(&grid, budget)).1 > 100_000);
    assert_eq!(range.cells().count(), 4);
}

#[test]
fn queries_are_equal_if_they_avoid_the_same_cells() {
    let query = RouteQuery::new(Cell::new(0, 0), Cell::new(1, 1));
    let [a, b] = [Cell::new(i32::MIN, 3), Cell::new(i32::MAX, -70)];
    assert_eq!(query.clone().avoid([a, b]), query.clone().avoid([b]).avoid([a, b]));
    assert_ne!(query.clone().avoid([a, b]), query.avoid([a, b.offset(0, 1)]));
}

#[test]
fn far_off_links_cost_a_short_query_nothing() {
    let tile =
        |cell: Cell| if cell.x == 20 && cell.y % 16 > 1 { Tile::BLOCKED } else { Tile::OPEN };
    let mut grid = Grid::from_fn(square(512), EIGHT_WAY, tile).unwrap();
    let query = RouteQuery::new(Cell::new(14, 200), Cell::new(26, 202));
    let (route, without) = counted(&grid, &query);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..16_000 {
        let [from, to] = [(); 2].map(|()| Cell::new(random.i32(200..512), random.i32(0..512)));
        grid.add_link(Link::two_way(from, to, 1)).unwrap();
    }
    let (linked, work) = counted(&grid, &query);
    assert_eq!(linked.unwrap().cost(), route.unwrap().cost());
    assert!(work < without + 400, "{without}, {work}");
}

/// Too many short cuts to reckon with one by one, all far from some goals and near others, on several floors.
#[test]
fn many_short_cuts_leave_every_route_the_cheapest() {
    for_seeds(12, |mut random| {
        let topology = any_topology(&mut random);
        let mut scene = Scene::new(random, topology, Mix { walls: 100, ..Mix::default() }, 70, 2);
        let corner = scene.cell();
        for _ in 0..90 {
            let to = corner.offset(scene.random.i32(0..4), scene.random.i32(0..4));
            let link = Link::one_way(scene.cell(), to, scene.random.u32(..3));
            scene.world.links.extend(scene.grid.add_link(link).map(|id| (id, link)));
        }
        let mover = scene.movers[0].clone();
        let start = scene.open_cell(&mover);
        let costs = scene.world.costs_from(&mover, start);
        let mut finder = Pathfinder::new();
        for (&goal, &cost) in costs.iter().step_by(23) {
            assert!(close(
                finder.find(&scene.grid, &RouteQuery::new(start, goal)).unwrap().cost(),
                cost
            ));
        }
    });
}

#[test]
fn the_nearest_cell_to_many_sealed_goals_costs_cells_plus_goals() {
    for topology in [EIGHT_WAY, Topology::Hex(HexLayout::RowOdd)] {
        let grid = Grid::from_fn(square(300), topology, |cell| {
            if cell.x == 100 { Tile::BLOCKED } else { Tile::OPEN }
        })
        .unwrap();
        let goals = Area::new(Cell::new(200, 0), Cell::new(299, 299)).cells().step_by(3);
        let (route, work) = sliced(
            &grid,
            &RouteQuery::new(Cell::new(0, 0), Goal::any_of(goals)).or_nearest(),
            4000,
        );
        assert_eq!(route.unwrap().end().x, 99);
        assert!(work < 10 * (30_000 + 10_000), "{work} steps");
    }
}

#[test]
fn the_nearest_cell_to_many_goals_or_to_a_wide_area_is_the_oracles() {
    for_seeds(120, |random| {
        let mut scene = Scene::either(random, 12);
        let mut question = Question::random(&mut scene);
        let shift = [-25, 0, 25].map(|by| by * scene.random.i32(-1..=1));
        let mut far = || {
            scene
                .cell()
                .offset(shift[0] + scene.random.i32(-9..9), shift[2] + scene.random.i32(-9..9))
        };
        let cells: Vec<_> = (0..60).map(|_| far()).collect();
        question.aim_nearest_to(if cells[0].x % 2 == 0 {
            Aim::Area(Area::new(cells[0], cells[1]))
        } else {
            Aim::Cells(cells)
        });
        question.assert_answered_by(
            &scene.world,
            &Pathfinder::new().find(&scene.grid, &question.query),
        );
    });
}

#[test]
fn a_grid_one_cell_wide_takes_no_more_memory_than_others_may() {
    for (width, height) in [(1, 16_384), (16_384, 1)] {
        let mut grid = Grid::new(width, height, EIGHT_WAY).unwrap();
        grid.prepare();
        assert!(
            grid.memory_usage() <= 48 * 16_384,
            "{} bytes a cell",
            grid.memory_usage() / 16_384
        );
    }
}

#[test]
fn memory_that_is_touched_for_the_first_time_is_counted() {
    let (grid, query) = winding(1024, 4, EIGHT_WAY, |_| 1);
    let mut finder = Pathfinder::new();
    let [cold, warm] = [(); 2].map(|()| {
        finder.begin(&query);
        in_slices(20_000, |budget| finder.resume(&grid, budget)).1
    });
    assert!(cold > warm + 20_000, "{cold}, {warm}");
}
