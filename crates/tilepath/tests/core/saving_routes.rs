//! Saved routes come back whole, and damaged ones are refused or are safe to walk.

use tilepath::*;

use crate::{
    ascii::{EIGHT_WAY, Map},
    given_routes::any_route,
    random::Scene,
    saving::damaged,
    seeds::for_seeds,
};

const RON_V2: &str = include_str!("../fixtures/route-v2.ron");
const BYTES_V2: &[u8] = include_bytes!("../fixtures/route-v2.bin");
const STEPS_RON_V2: &str = include_str!("../fixtures/route-steps-v2.ron");
const STEPS_BYTES_V2: &[u8] = include_bytes!("../fixtures/route-steps-v2.bin");

/// The route that the fixtures hold, and its grid. It uses every part of the format but those below.
fn sample() -> (Grid, Route) {
    let mut map = Map::new("#3a#b......../####........./####........G", EIGHT_WAY);
    map.grid.add_link(Link::one_way(map.at('a'), map.at('b'), 7)).unwrap();
    let query = RouteQuery::new(Cell::new(0, 0), map.at('G')).escape().any_angle(0.25);
    let turns = map.find(query.dearer([map.at('G')], 2)).unwrap().turns(14.0).unwrap();
    (map.grid, turns[0].followed_by(&turns[1]).unwrap())
}

/// A route over a seam, up a slope, round a corner, and by a link through a door, under a rule of the game's.
fn sample_with_rules() -> (Grid, Route) {
    let mut map = Map::new("h#G#S/a####", EIGHT_WAY);
    let mut door = Tile::OPEN;
    door.door = true;
    map.grid.set_tile(map.at('G'), door).unwrap();
    map.grid.set_wrap(Wrap::X).unwrap();
    map.grid.set_alternating_diagonals(true);
    map.grid.set_height(map.at('h'), 2).unwrap();
    map.grid.add_link(Link::one_way(map.at('a'), map.at('G'), 7)).unwrap();
    let tank = map.grid.add_profile(Profile::new().slope_cost(3, 0).turn_cost(2)).unwrap();
    let query = map.query().profile(tank).with_rule(std::sync::Arc::new(|_, _| Some(1)));
    let route = map.find(query).unwrap();
    assert_eq!(route.cost(), 8.0 + 6.0 + 8.0);
    (map.grid, route)
}

#[test]
fn version_2_keeps_opening() {
    let (_, route) = sample();
    assert_eq!(Route::from_ron(RON_V2).as_ref(), Ok(&route));
    assert_eq!(Route::from_bytes(BYTES_V2), Ok(route));
    let (_, route) = sample_with_rules();
    assert_eq!(Route::from_ron(STEPS_RON_V2).as_ref(), Ok(&route));
    assert_eq!(Route::from_bytes(STEPS_BYTES_V2), Ok(route));
}

#[test]
fn any_route_and_any_part_of_one_comes_back_whole() {
    for_seeds(300, |random| {
        let Some((_, whole)) = any_route(&mut Scene::either(random, 16)) else { return };
        for route in whole.turns(4.0).unwrap().into_iter().chain([whole]) {
            assert_eq!(Route::from_ron(&route.to_ron().unwrap()).as_ref(), Ok(&route));
            assert_eq!(Route::from_bytes(&route.to_bytes().unwrap()), Ok(route));
        }
    });
}

#[test]
fn a_turn_takes_a_few_bytes() {
    let grid = Grid::new(200, 100, EIGHT_WAY).unwrap();
    let stairs = (0..200).map(|at| Cell::new((at + 1) / 2, at / 2));
    let route = Route::from_cells(&grid, ProfileId::default(), stairs).unwrap();
    assert!(route.to_bytes().unwrap().len() < 40 + 4 * route.step_count());
}

#[test]
fn each_fault_names_its_cause() {
    for (old, new, cause) in [
        ("Run(0, 1, 1)", "Run(8, 1, 1)", "no line of steps"),
        ("Run(0, 1, 1)", "Run(0, 0, 1)", "no line of steps"),
        ("Run(0, 1, 1)", "Run(0, 1, 0)", "no line of steps"),
        ("dirs: (0, 1)", "dirs: (0, 4)", "no line of steps"),
        ("trim: (0, ", "trim: (65535, ", "no line of steps"),
        ("Square(BothSidesOpen)", "Hex(Row)", "no line of steps"),
        ("Some(0.25)", "Some(NaN)", "clearance"),
        (" x: 0", " x: 2147483647", "leaves the cells"),
        ("x: 4", "x: 16777216", "leaves the cells"),
        ("Run(0, 1, 1)", &"Run(0, 65535, 1), Run(4, 65535, 1),".repeat(600), "too long"),
    ] {
        assert!(RON_V2.contains(old), "{old}");
        let error =
            Route::from_ron(&RON_V2.replacen(old, new.trim_end_matches(','), 1)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error} for {new}");
    }
}

#[test]
fn a_damaged_route_that_loads_can_be_read_and_walked() {
    let (grid, original) = sample();
    let query = RouteQuery::new(original.start(), original.end()).escape();
    let loaded = std::cell::Cell::new(0);
    for_seeds(4000, |mut random| {
        let (text, bytes) =
            if random.u8(..4) > 0 { (RON_V2, BYTES_V2) } else { (STEPS_RON_V2, STEPS_BYTES_V2) };
        let text = String::from_utf8_lossy(&damaged(text.as_bytes(), &mut random)).into_owned();
        let routes = [Route::from_ron(&text), Route::from_bytes(&damaged(bytes, &mut random))];
        for route in routes.into_iter().flatten() {
            loaded.set(loaded.get() + 1);
            assert!(route.cells().eq(route.steps().map(|step| step.cell())));
            assert!(route.steps().is_sorted_by_key(|step| step.cost()) && route.length() >= 0.0);
            assert_eq!(route.waypoints().last().map(|step| step.cell()), Some(route.end()));
            assert_eq!(Route::from_bytes(&route.to_bytes().unwrap()).as_ref(), Ok(&route));
            internal::RouteWatch::new(&route);
            if let Ok(rest) = route.rest_for(&grid, &query, 0) {
                assert!(rest.cells().eq(route.cells()));
            }
            let doors = route.steps().filter_map(|step| step.door()).count();
            let mut position = Point::ZERO;
            let mut follower = Follower::new(&grid, route.clone(), position);
            follower.check(&grid);
            let mut follower = Follower::new(&grid, route, position);
            follower.walk(&mut position, 1e12, Pace::new(1.0), |_| {});
            for _ in 0..doors {
                follower.open_door();
                follower.walk(&mut position, 1e12, Pace::new(1.0), |_| {});
            }
            assert!(follower.is_finished());
        }
    });
    assert!(loaded.get() > 200, "only {} loaded", loaded.get());
}
