//! Doors, digging and zones, and followers that wait for the game's leave.

use tilepath::*;

use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY, Map},
    question::Question,
    random::{RULES, Scene},
    seeds::for_seeds,
};

const ROCK: Terrain = Terrain(4);

fn put_door(map: &mut Map, cell: Cell) {
    let mut tile = map.grid.tile(cell);
    tile.door = true;
    map.grid.set_tile(cell, tile).unwrap();
}

fn doors_of(route: &Route) -> Vec<(usize, Door)> {
    route.steps().filter_map(|step| Some((step.index(), step.door()?))).collect()
}

#[test]
fn a_door_costs_what_its_tile_does_and_may_be_locked() {
    let mut map = Map::new("S3G/.#./...", FOUR_WAY);
    let door = map.at('3');
    put_door(&mut map, door);
    let through = map.find(map.query()).unwrap();
    assert_eq!((through.cost(), doors_of(&through)), (4.0, vec![(1, Door::Cell)]));
    let mut tile = map.grid.tile(door);
    tile.lock = Some(Key(1));
    map.grid.set_tile(door, tile).unwrap();
    let holder = map.grid.add_profile(Profile::new().key(Key(1))).unwrap();
    assert_eq!((map.cost(map.query()), map.cost(map.query().profile(holder))), (6.0, 4.0));
}

#[test]
fn no_diagonal_passes_a_door_or_a_cell_to_dig() {
    for rule in RULES {
        let fresh = || Map::new("SX/.G", Topology::Square(rule));
        let [start, corner] = [fresh().at('S'), fresh().at('X')];
        let [mut cell, mut edge, mut rock] = [(); 3].map(|()| fresh());
        put_door(&mut cell, corner);
        edge.grid.set_edge(start, corner, Edge::Door).unwrap();
        rock.grid.set_blocked(corner, true).unwrap();
        for mut map in [cell, edge, rock] {
            let miner = map.grid.add_profile(Profile::new().dig(Terrain(0), 5)).unwrap();
            assert_eq!(map.cost(map.query().profile(miner).any_angle(0.0)), 2.0);
        }
    }
}

#[test]
fn a_door_on_an_edge_is_priced_by_step_costs() {
    let mut map = Map::new("SG", FOUR_WAY);
    let [inside, outside] = [map.at('S'), map.at('G')];
    map.grid.set_edge(inside, outside, Edge::Door).unwrap();
    map.grid.set_step_cost(inside, outside, 2).unwrap();
    assert_eq!(
        [map.grid.edge(inside, outside), map.grid.edge(outside, inside)],
        [Some(Edge::Door); 2]
    );
    let [out, back] =
        [map.query(), RouteQuery::new(outside, inside)].map(|query| map.find(query).unwrap());
    assert_eq!((out.cost(), back.cost(), doors_of(&back)), (3.0, 1.0, vec![(1, Door::Edge)]));
}

#[test]
fn a_miner_digs_only_its_own_terrain_and_only_where_that_pays() {
    let mut map = Map::new("S##G/.##./....", FOUR_WAY);
    map.grid.set_terrain(Cell::new(1, 0), ROCK).unwrap();
    let [quick, slow] =
        [2, 4].map(|cost| map.grid.add_profile(Profile::new().dig(ROCK, cost)).unwrap());
    assert_eq!(map.cost(map.query().profile(quick)), 7.0);
    map.grid.set_terrain(Cell::new(2, 0), ROCK).unwrap();
    let tunnel = map.find(map.query().profile(quick)).unwrap();
    assert_eq!((tunnel.cost(), doors_of(&tunnel)), (5.0, vec![(1, Door::Dig), (2, Door::Dig)]));
    assert_eq!(map.cost(map.query().profile(slow)), 7.0);
    let free = map.grid.add_profile(Profile::new().dig(ROCK, 0));
    assert!(matches!(free, Err(GridError::ZeroCost { .. })));
}

#[test]
fn a_tower_that_can_be_dug_through_blocks_no_miner() {
    let mut map = Map::new("S.G", FOUR_WAY);
    let miner = map.grid.add_profile(Profile::new().dig(Terrain(0), 9)).unwrap();
    let blocks = |query| Pathfinder::new().would_block(&map.grid, &[Cell::new(1, 0)], &[query]);
    assert_eq!((blocks(map.query()), blocks(map.query().profile(miner))), (true, false));
}

#[test]
fn a_large_mover_needs_leave_once_for_a_door_that_it_passes_over() {
    for is_on_an_edge in [false, true] {
        let mut map = Map::new("S....G/......", EIGHT_WAY);
        if is_on_an_edge {
            map.grid.set_edge(Cell::new(2, 1), Cell::new(3, 1), Edge::Door).unwrap();
        } else {
            put_door(&mut map, Cell::new(3, 1));
        }
        let cart = map.grid.add_profile(Profile::new().size(2)).unwrap();
        let door = if is_on_an_edge { Door::Edge } else { Door::Cell };
        assert_eq!(doors_of(&map.find(map.query().profile(cart)).unwrap()), [(2, door)]);
    }
}

#[test]
fn a_mover_keeps_to_its_zones_and_a_cell_may_be_in_several() {
    let (home, farm) = (Zone(0), Zone(15));
    let zones = [Zones::from(home), [home, farm].into_iter().collect(), farm.into(), Zones::NONE];
    let mut grid = Grid::new(4, 1, FOUR_WAY).unwrap();
    for (cell, zones) in grid.area().cells().zip(zones) {
        let mut tile = Tile::OPEN;
        tile.zones = zones;
        grid.set_tile(cell, tile).unwrap();
        assert_eq!(grid.tile(cell).zones, zones);
    }
    let mut open = |zones: &[Zone]| {
        let mover = grid.add_profile(Profile::new().only_zones(zones.iter().copied())).unwrap();
        [0, 1, 2, 3].map(|x| grid.is_open(mover, Cell::new(x, 0)))
    };
    assert_eq!(open(&[home]), [true, true, false, false]);
    assert_eq!(open(&[farm]), [false, true, true, false]);
    assert_eq!(open(&[home, farm]), [true, true, true, false]);
    assert_eq!(open(&[]), [false; 4]);
}

#[test]
fn a_zone_past_the_limit_is_refused() {
    let mut grid = Grid::new(1, 1, FOUR_WAY).unwrap();
    for zone in [limits::MAX_ZONES, u8::MAX].map(Zone) {
        let mut tile = Tile::OPEN;
        tile.zones = zone.into();
        assert!(matches!(grid.set_tile(Cell::new(0, 0), tile), Err(GridError::UnknownZone { .. })));
        let profile = grid.add_profile(Profile::new().only_zones([zone]));
        assert!(matches!(profile, Err(GridError::UnknownZone { .. })));
    }
}

#[test]
fn a_follower_stops_before_each_door_until_it_is_opened() {
    for_seeds(250, |random| {
        let mut scene = Scene::ruled(random, 10);
        let query = Question::random(&mut scene).query.any_angle(0.2);
        let Ok(route) = Pathfinder::new().find(&scene.grid, &query) else { return };
        let is_steered = scene.random.bool();
        let mut position = scene.world.center(route.start());
        let mut follower = Follower::new(&scene.grid, route.clone(), position);
        let go_on = |follower: &mut Follower, position: &mut Point| {
            if !is_steered {
                return follower.walk(position, 0.3, Pace::new(4.0), drop);
            }
            let (velocity, stride) = follower.steer(*position, 0.02, Pace::new(4.0), drop);
            *position = match stride {
                Stride::AtSeam { to, .. } => to,
                Stride::AtLink { .. } => follower.advance().unwrap().point(),
                _ => *position + velocity * 0.02,
            };
            stride
        };
        let mut stops = Vec::new();
        while !follower.is_finished() {
            if let stride @ Stride::AtDoor { door, .. } = go_on(&mut follower, &mut position) {
                assert_eq!(go_on(&mut follower, &mut position), stride);
                assert!(position.distance(follower.reached().point()) <= 0.2);
                assert_eq!(follower.clone().pass(Pace::new(1.0)), None);
                stops.push((follower.steps_taken() + 1, door));
                follower.open_door();
            }
        }
        assert_eq!(stops, doors_of(&route));
    });
}

#[test]
fn a_follower_halts_before_a_door_that_has_appeared() {
    let mut map = Map::new("S..G", FOUR_WAY);
    let mut position = Point::ZERO;
    let mut follower = Follower::new(&map.grid, map.find(map.query()).unwrap(), position);
    put_door(&mut map, Cell::new(2, 0));
    assert!(matches!(follower.check(&map.grid), Some(RouteChange::Cut { step: 2, .. })));
    assert!(matches!(
        follower.walk(&mut position, 9.0, Pace::new(1.0), drop),
        Stride::Halted { .. }
    ));
    assert_eq!(position.x, 1.0);

    let through = map.find(map.query()).unwrap();
    map.grid.set_tile(Cell::new(2, 0), Tile::OPEN).unwrap();
    assert!(matches!(through.change(&map.grid, 0), Some(RouteChange::Repriced { .. })));
}
