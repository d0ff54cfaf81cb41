//! Small maps for each rule on steps, with the answers worked out by hand.

use std::{collections::BTreeSet, sync::Arc};

use tilepath::*;

use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY, Map, cells},
    random::{RULES, Scene},
    seeds::for_seeds,
};

fn find(grid: &Grid, query: RouteQuery) -> Result<Route, RouteError> {
    Pathfinder::new().find(grid, &query)
}

fn trip(from: (i32, i32), to: (i32, i32)) -> RouteQuery {
    RouteQuery::new(Cell::new(from.0, from.1), Cell::new(to.0, to.1))
}

fn hill() -> Grid {
    let mut grid = Grid::new(3, 1, FOUR_WAY).unwrap();
    grid.set_height(Cell::new(1, 0), 2).unwrap();
    grid
}

#[test]
fn the_fewest_turns_across_open_ground_are_one() {
    let route = find(
        &Grid::new(6, 6, FOUR_WAY).unwrap(),
        trip((0, 0), (5, 5)).fewest_turns().straightened(),
    )
    .unwrap();
    assert_eq!((route.cost(), route.waypoints().count() - 2), (10.0, 1));
}

#[test]
fn a_right_angle_costs_two_turns() {
    let mut grid = Grid::new(3, 3, FOUR_WAY).unwrap();
    let tank = grid.add_profile(Profile::new().turn_cost(1)).unwrap();
    let cost = |ahead: (i32, i32)| {
        find(&grid, trip((0, 0), (2, 2)).profile(tank).facing(Cell::new(ahead.0, ahead.1)))
            .unwrap()
            .cost()
    };
    assert_eq!([(1, 0), (1, 1), (-1, 0), (-1, -1)].map(cost), [6.0, 7.0, 8.0, 9.0]);
}

#[test]
fn a_range_pays_for_turns_and_keeps_to_the_games_rule() {
    let mut grid = Grid::new(5, 1, FOUR_WAY).unwrap();
    let tank = grid.add_profile(Profile::new().turn_cost(1)).unwrap();
    let mut range = MoveRange::new(Cell::new(1, 0), 5.0)
        .profile(tank)
        .facing(Cell::new(2, 0))
        .with_rule(Arc::new(|_, to: Cell| (to.x < 4).then_some(u32::from(to.x == 3))));
    range.update(&grid).unwrap();
    let costs: Vec<_> = range.cells().map(|(cell, cost)| (cell.x, cost)).collect();
    assert_eq!(costs, [(1, 0.0), (2, 1.0), (3, 3.0), (0, 5.0)]);
    let refused = range.facing(Cell::new(4, 0)).update(&grid);
    assert!(matches!(refused, Err(RouteError::InvalidFacing { .. })));
}

#[test]
fn a_turn_on_hexagons_is_sixty_degrees() {
    let mut grid = Grid::new(3, 1, Topology::Hex(HexLayout::Row)).unwrap();
    let tank = grid.add_profile(Profile::new().turn_cost(10)).unwrap();
    let about_face = trip((1, 0), (2, 0)).profile(tank).facing(Cell::new(0, 0));
    assert_eq!(find(&grid, about_face).unwrap().cost(), 31.0);
}

#[test]
fn a_mover_can_face_only_a_cell_that_it_touches() {
    let grid = Grid::new(4, 4, EIGHT_WAY).unwrap();
    for cell in [
        Cell::new(0, 0),
        Cell::new(2, 0),
        Cell::new(1, 0).on_floor(1),
        Cell::new(i32::MAX, i32::MIN),
    ] {
        let query = trip((0, 0), (3, 3)).facing(cell);
        assert!(
            matches!(find(&grid, query.clone()), Err(RouteError::InvalidFacing { cell: named, .. }) if named == cell)
        );
        assert!(!Pathfinder::new().is_reachable(&grid, &query));
        assert!(find(&grid, query.starting_at(Cell::new(3, 0))).is_ok());
    }
}

#[test]
fn a_hill_too_steep_to_climb_can_be_left() {
    let mut grid = hill();
    let goat = grid.add_profile(Profile::new().climb(1, 3)).unwrap();
    let over = find(&grid, trip((0, 0), (2, 0)).profile(goat));
    assert!(matches!(over, Err(RouteError::Unreachable { .. })));
    assert_eq!(find(&grid, trip((1, 0), (2, 0)).profile(goat)).unwrap().cost(), 1.0);
}

#[test]
fn a_slope_costs_for_each_unit_of_height() {
    let mut grid = hill();
    let hiker = grid.add_profile(Profile::new().slope_cost(2, 0)).unwrap();
    assert_eq!(find(&grid, trip((0, 0), (2, 0)).profile(hiker)).unwrap().cost(), 6.0);
    assert_eq!(find(&grid, trip((0, 0), (2, 0))).unwrap().cost(), 2.0);
}

#[test]
fn only_the_rule_always_cuts_the_corner_of_a_cliff() {
    let steps = |rule, cliffs: &[Cell]| {
        let mut grid = Grid::new(2, 2, Topology::Square(rule)).unwrap();
        grid.set_heights(cliffs.iter().map(|&cell| (cell, -5))).unwrap();
        let mover = grid.add_profile(Profile::new().climb(1, 9)).unwrap();
        find(&grid, trip((0, 0), (1, 1)).profile(mover)).ok().map(|route| route.step_count())
    };
    assert_eq!(RULES.map(|rule| steps(rule, &cells([(1, 0)]))), [2, 2, 1, 1].map(Some));
    assert_eq!(
        RULES.map(|rule| steps(rule, &cells([(1, 0), (0, 1)]))),
        [None, None, None, Some(1)]
    );
}

#[test]
fn the_greatest_heights_and_costs_add_up_exactly() {
    let mut grid = Grid::new(400, 1, FOUR_WAY).unwrap();
    let height = |cell: Cell| (cell, if cell.x % 2 == 0 { i16::MIN } else { i16::MAX });
    grid.set_heights(grid.area().cells().map(height)).unwrap();
    let query = trip((0, 0), (399, 0))
        .profile(grid.add_profile(Profile::new().slope_cost(255, 255)).unwrap());
    grid.prepare();
    let each = 1.0 + 255.0 * 65_535.0;
    assert_eq!(find(&grid, query.clone()).unwrap().cost(), 399.0 * each);
    let ruled = Pathfinder::new().find_with(&grid, &query, |_, _| Some(u32::MAX));
    assert!(crate::oracle::close(ruled.unwrap().cost(), 399.0 * (each + f64::from(u32::MAX))));
}

#[test]
fn a_route_too_dear_to_count_is_over_the_limit() {
    let text = [
        "....................".repeat(800),
        format!("{}.", "#".repeat(15_999)),
        ".".repeat(16_000),
    ];
    let map = Map::new(&text.join("/"), FOUR_WAY);
    let answer =
        Pathfinder::new().find_with(&map.grid, &trip((0, 0), (0, 2)), |_, _| Some(u32::MAX));
    assert!(matches!(answer, Err(RouteError::OverLimit { .. })));
}

#[test]
fn heights_outlast_tiles_and_resizing() {
    let mut grid = hill();
    let top = Cell::new(1, 0);
    grid.set_tile(top, Tile::VOID).unwrap();
    grid.resize(grid.area().grown(2)).unwrap();
    assert_eq!([top, Cell::new(0, 0), Cell::new(99, 0)].map(|cell| grid.height(cell)), [2, 0, 0]);
    let refused = grid.set_heights([(top, 7), (Cell::new(99, 0), 1)]);
    assert!(matches!(refused, Err(GridError::Outside { .. })) && grid.height(top) == 2);
}

#[test]
fn a_step_cost_holds_one_way_until_it_is_removed() {
    let mut grid = Grid::new(2, 2, FOUR_WAY).unwrap();
    let [near, far] = [Cell::new(0, 0), Cell::new(1, 0)];
    grid.set_step_cost(near, far, 5).unwrap();
    assert_eq!((grid.step_cost(near, far), grid.step_cost(far, near)), (5, 0));
    assert_eq!(find(&grid, RouteQuery::new(near, far)).unwrap().cost(), 3.0);
    assert_eq!(find(&grid, RouteQuery::new(far, near)).unwrap().cost(), 1.0);
    grid.set_step_cost(near, far, 0).unwrap();
    assert_eq!(find(&grid, RouteQuery::new(near, far)).unwrap().cost(), 1.0);
    assert!(matches!(grid.set_step_cost(near, near, 1), Err(GridError::NotNeighbors { .. })));
    assert!(matches!(
        grid.set_step_cost(near, Cell::new(-1, 0), 1),
        Err(GridError::Outside { .. })
    ));
}

#[test]
fn diagonals_alternate_between_one_and_two() {
    let mut map = Map::new("S..../...../...../...../....G", EIGHT_WAY);
    map.grid.set_alternating_diagonals(true);
    let costs: Vec<_> = map.find(map.query()).unwrap().steps().map(|step| step.cost()).collect();
    assert_eq!(costs, [0.0, 1.0, 3.0, 4.0, 6.0]);
}

#[test]
fn the_dear_diagonal_is_saved_for_cheap_ground() {
    let mut map = Map::new("S.9/..9/99G", EIGHT_WAY);
    map.grid.set_cost(map.at('G'), 9).unwrap();
    map.grid.set_alternating_diagonals(true);
    let route = map.find(map.query()).unwrap();
    assert_eq!((route.cost(), route.step_count()), (11.0, 3));
}

#[test]
fn a_change_of_the_rule_for_diagonals_reprices_a_route() {
    let mut grid = Grid::new(3, 3, EIGHT_WAY).unwrap();
    let [slanting, level] = [(2, 2), (2, 0)].map(|goal| find(&grid, trip((0, 0), goal)).unwrap());
    grid.set_alternating_diagonals(true);
    assert!(matches!(slanting.change(&grid, 0), Some(RouteChange::Repriced { .. })));
    assert_eq!(level.change(&grid, 0), None);
}

#[test]
fn a_borrowed_rule_adds_to_the_querys_own_and_may_keep_count() {
    let query = trip((0, 0), (2, 0)).with_rule(Arc::new(|_, _| Some(2)));
    let mut asked = BTreeSet::new();
    let route =
        Pathfinder::new().find_with(&Grid::new(3, 1, FOUR_WAY).unwrap(), &query, |from, to| {
            asked.insert((from.x, to.x));
            Some(10)
        });
    assert_eq!(route.unwrap().cost(), 26.0);
    assert!(asked.contains(&(0, 1)) && asked.contains(&(1, 2)));
}

#[test]
fn queries_with_rules_get_no_shared_field() {
    let mut grid = Grid::new(12, 12, EIGHT_WAY).unwrap();
    let tank = grid.add_profile(Profile::new().turn_cost(1)).unwrap();
    let plain = trip((0, 0), (11, 5));
    let mut scheduler = Scheduler::new();
    for query in [
        plain.clone().with_rule(Arc::new(|_, _| Some(1))),
        plain.clone().fewest_turns(),
        plain.profile(tank),
    ] {
        for key in 0..40 {
            scheduler.request(key, query.clone());
            let answers = scheduler.run(&mut grid, &mut Budget::unlimited());
            assert_eq!(
                answers[0].result.as_ref().unwrap().cost(),
                find(&grid, query.clone()).unwrap().cost()
            );
        }
    }
    assert_eq!(scheduler.fields().count(), 0);
}

#[test]
fn the_game_chooses_whether_sight_passes_a_corner() {
    let mut map = Map::new("S#/#G", EIGHT_WAY);
    let mut view = FieldOfView::new(map.at('S'), 5.0);
    assert!(map.grid.has_sight_through_corners());
    for passes in [true, false, true] {
        map.grid.set_sight_through_corners(passes);
        view.update(&map.grid);
        assert_eq!(
            [map.grid.can_see(map.at('S'), map.at('G')), view.contains(map.at('G'))],
            [passes; 2]
        );
    }
}

#[test]
fn a_hill_hides_what_lies_under_the_line_of_sight() {
    let mut grid = Grid::new(5, 1, FOUR_WAY).unwrap();
    grid.set_heights(grid.area().cells().zip([0, 0, 3, 0, 4])).unwrap();
    let mut seen = |eyes| {
        grid.set_eye_height(eyes);
        [2, 3, 4].map(|x| grid.can_see(Cell::new(0, 0), Cell::new(x, 0)))
    };
    assert_eq!(seen(None), [true, true, true]);
    assert_eq!(seen(Some(0)), [true, false, false]);
    assert_eq!(seen(Some(1)), [true, false, true]);
    assert_eq!(seen(Some(3)), [true, true, true]);
}

#[test]
fn under_any_rules_sight_is_mutual_and_a_field_of_view_is_what_can_be_seen() {
    for_seeds(200, |random| {
        let mut scene = Scene::ruled(random, 14);
        scene.grid.set_sight_through_corners(scene.random.bool());
        scene.grid.set_eye_height(scene.random.bool().then(|| scene.random.u16(..3)));
        let origin = scene.cell();
        let range = [2.5, 6.0, f64::INFINITY][scene.random.usize(..3)];
        let mut view = FieldOfView::new(origin, range);
        for _ in 0..3 {
            _ = view.update_some(&scene.grid, &mut Budget::new(30));
            scene.edit();
            view.update(&scene.grid);
            for cell in scene.world.area.cells() {
                let sees = scene.grid.can_see(origin, cell);
                let is_in_range = scene.world.vector(origin, cell).length() <= range + 1e-9;
                assert_eq!(
                    (scene.grid.can_see(cell, origin), view.contains(cell)),
                    (sees, sees && is_in_range)
                );
            }
        }
    });
}
