//! Many who move as one.

use std::collections::BTreeSet;

use tilepath::*;

use crate::{
    ascii::{EIGHT_WAY, Map},
    random::Scene,
    seeds::for_seeds,
};

const TICK: f64 = 1.0 / 30.0;
const SHAPES: [Formation; 4] = [Formation::Keep, Formation::Line, Formation::Box, Formation::Wedge];

fn center(cell: Cell) -> Point {
    Point::new(cell.x.into(), cell.y.into())
}

/// The cells of a block of so many, so many wide.
fn block(corner: Cell, width: i32, count: i32) -> Vec<Cell> {
    (0..count).map(|at| corner.offset(at % width, at / width)).collect()
}

fn on_cells(cells: &[Cell]) -> Vec<SquadMember> {
    cells.iter().map(|&cell| SquadMember::new(center(cell), cell.floor, 4.0)).collect()
}

fn bodies(cells: &[Cell]) -> Vec<SquadMember> {
    on_cells(cells).into_iter().map(|member| member.radius(0.4)).collect()
}

fn plan_with(
    grid: &Grid,
    members: &[SquadMember],
    formation: Formation,
    query: RouteQuery,
    work: &mut Budget,
) -> Option<(Squad, Vec<SquadOrder>)> {
    let (start, profile) = Squad::leader(grid, members).unwrap();
    let query = query.starting_at(start).profile(profile).straightened();
    let route = Pathfinder::new().find(grid, &query).ok()?;
    Some(Squad::plan(grid, members, formation, &query, &route, work).unwrap())
}

fn plan(
    grid: &Grid,
    members: &[SquadMember],
    formation: Formation,
    goal: Cell,
) -> (Squad, Vec<SquadOrder>) {
    plan_with(grid, members, formation, RouteQuery::new(goal, goal), &mut Budget::unlimited())
        .unwrap()
}

fn ends(orders: &[SquadOrder]) -> Vec<Cell> {
    orders.iter().map(|order| order.route.as_ref().unwrap().end()).collect()
}

fn field() -> Grid {
    Grid::new(70, 41, EIGHT_WAY).unwrap()
}

/// The same with a wall down x = 30, and a door 2 wide in the middle of it.
fn walled_field() -> Grid {
    let tile =
        |cell: Cell| if cell.x == 30 && cell.y / 2 != 10 { Tile::BLOCKED } else { Tile::OPEN };
    Grid::from_fn(field().area(), EIGHT_WAY, tile).unwrap()
}

#[test]
fn each_formation_has_its_shape() {
    let members = on_cells(&block(Cell::new(3, 19), 3, 9));
    let shape = |formation| {
        let ends = ends(&plan(&field(), &members, formation, Cell::new(50, 20)).1);
        let row = |y| {
            (48..53)
                .map(|x| if ends.contains(&Cell::new(x, y)) { 'o' } else { '.' })
                .collect::<String>()
        };
        (16..25).map(row).filter(|row| row.contains('o')).collect::<Vec<_>>().join("/")
    };
    assert_eq!(shape(Formation::Box), ".ooo./.ooo./.ooo.");
    assert_eq!(shape(Formation::Line), ["..o.."; 9].join("/"));
    assert_eq!(shape(Formation::Wedge), ".o.../.oo../.ooo./.oo../.o...");
}

#[test]
fn a_squad_that_keeps_its_shape_ends_as_it_stood_whichever_way_it_went() {
    let cells = [(3, 3), (7, 4), (4, 8), (5, 5), (6, 5)].map(|(x, y)| Cell::new(x, y));
    for goal in [Cell::new(50, 5), Cell::new(40, 35), Cell::new(6, 6)] {
        let (_, orders) = plan(&walled_field(), &on_cells(&cells), Formation::Keep, goal);
        assert_eq!(ends(&orders), cells.map(|cell| cell.offset(goal.x - 5, goal.y - 5)));
    }
}

#[test]
fn on_open_ground_nobody_has_to_pass_anybody() {
    for_seeds(100, |mut random| {
        let count = random.usize(2..60);
        let cells: BTreeSet<_> =
            (0..count).map(|_| Cell::new(random.i32(2..14), random.i32(94..106))).collect();
        let cells = Vec::from_iter(cells);
        let (grid, formation) =
            (Grid::new(200, 200, EIGHT_WAY).unwrap(), SHAPES[random.usize(..4)]);
        let (start, _) = Squad::leader(&grid, &bodies(&cells)).unwrap();
        let far = random.i32(60..70);
        let goal = if random.bool() { start.offset(far, 0) } else { start.offset(far, -far) };
        let (_, orders) = plan(&grid, &bodies(&cells), formation, goal);
        let trips: Vec<_> = cells
            .iter()
            .zip(&orders)
            .map(|(&cell, order)| (center(cell), order.end_point))
            .collect();
        for (at, first) in trips.iter().enumerate() {
            for second in &trips[..at] {
                let (before, after) = (first.0 - second.0, first.1 - second.1);
                assert!(before.x * after.x + before.y * after.y > -1e-6 && after.length() > 0.99);
            }
        }
    });
}

#[test]
fn lanes_narrow_at_a_door_and_spread_again() {
    let members = on_cells(&block(Cell::new(2, 18), 5, 25));
    let (_, orders) = plan(&walled_field(), &members, Formation::Box, Cell::new(60, 20));
    let lanes_at = |x| {
        let routes = orders.iter().map(|order| order.route.as_ref().unwrap());
        routes
            .map(|route| route.cells().find(|cell| cell.x == x).unwrap().y)
            .collect::<BTreeSet<_>>()
            .len()
    };
    assert_eq!([15, 30, 45].map(lanes_at), [5, 2, 5]);
}

#[test]
fn lanes_pass_a_pillar_on_both_sides() {
    let mut grid = field();
    (20..40).step_by(3).for_each(|x| grid.set_blocked(Cell::new(x, 22), true).unwrap());
    let (_, orders) =
        plan(&grid, &on_cells(&block(Cell::new(3, 16), 1, 9)), Formation::Line, Cell::new(60, 20));
    assert!(orders[8].route.as_ref().unwrap().cells().all(|cell| cell.y == 24));
}

#[test]
fn a_squad_that_ends_in_a_corridor_fills_it() {
    let map = Map::new(".....###############/....................", EIGHT_WAY);
    let (_, orders) =
        plan(&map.grid, &on_cells(&block(Cell::new(0, 0), 4, 8)), Formation::Box, Cell::new(14, 1));
    let ends = BTreeSet::from_iter(ends(&orders));
    assert!(ends.len() == 8 && ends.iter().all(|end| (10..19).contains(&end.x)), "{ends:?}");
}

#[test]
fn a_member_that_cannot_join_the_route_nearby_says_so() {
    let mut grid = field();
    (0..60).for_each(|x| grid.set_blocked(Cell::new(x, 22), true).unwrap());
    let cells = [Cell::new(2, 20), Cell::new(3, 20), Cell::new(3, 19), Cell::new(3, 23)];
    let (_, orders) = plan(&grid, &on_cells(&cells), Formation::Box, Cell::new(20, 10));
    assert_eq!(
        orders.iter().map(|order| order.route.is_some()).collect::<Vec<_>>(),
        [true, true, true, false]
    );
    let route = Pathfinder::new().find(&grid, &orders[3].query).unwrap();
    assert_eq!((route.start(), center(route.end())), (cells[3], orders[3].end_point));
}

#[test]
fn two_hundred_cost_about_one_search() {
    let mut random = fastrand::Rng::with_seed(5);
    let walls: Vec<_> = (0..16 * 16).map(|at| at > 34 && at < 220 && random.u8(..4) == 0).collect();
    let tile = |cell: Cell| {
        if walls[(cell.y / 16 * 16 + cell.x / 16) as usize] { Tile::BLOCKED } else { Tile::OPEN }
    };
    let grid =
        Grid::from_fn(Area::new(Cell::new(0, 0), Cell::new(255, 255)), EIGHT_WAY, tile).unwrap();
    let members = bodies(&block(Cell::new(4, 4), 20, 200));
    let query = RouteQuery::new(Cell::new(14, 9), Cell::new(240, 240));
    let (mut finder, mut search) = (Pathfinder::new(), Budget::unlimited());
    finder.begin(&query.clone().method(Method::AStar(Heuristic::Auto)));
    assert!(finder.resume(&grid, &mut search).is_ready());
    for formation in SHAPES {
        let mut work = Budget::unlimited();
        let (_, orders) = plan_with(&grid, &members, formation, query.clone(), &mut work).unwrap();
        assert!(
            orders.iter().all(|order| order.route.is_some()),
            "nobody needs a search of its own"
        );
        assert!(
            work.spent() < 2 * search.spent(),
            "{formation:?}: {} beside {}",
            work.spent(),
            search.spent()
        );
    }
}

#[test]
fn on_any_map_routes_are_legal_and_places_are_apart() {
    for_seeds(800, |random| {
        let mut scene = Scene::either(random, 24);
        let kinds = [scene.mover(), scene.mover()];
        let mut movers: Vec<_> = (0..scene.random.u8(1..12))
            .map(|_| kinds[usize::from(scene.random.u8(..4) == 0)].clone())
            .collect();
        let cells: Vec<_> = movers.iter().map(|mover| scene.open_cell(mover)).collect();
        let member = |(cell, mover): (&Cell, &crate::oracle::Mover)| {
            SquadMember::new(scene.world.center(*cell), cell.floor, 3.0).profile(mover.id)
        };
        let members: Vec<_> = cells.iter().zip(&movers).map(member).collect();
        let (start, _) = Squad::leader(&scene.grid, &members).unwrap();
        let avoided: Vec<_> = (0..scene.random.u8(..2) * 9).map(|_| scene.cell()).collect();
        let limit = [30.0, 1e12][scene.random.usize(..2)];
        let query = RouteQuery::new(start, scene.cell())
            .avoid(avoided.clone())
            .cost_limit(limit)
            .or_nearest();
        let query = if scene.random.bool() { query.any_angle(0.4) } else { query };
        let formation = SHAPES[scene.random.usize(..4)];
        let Some((_, orders)) =
            plan_with(&scene.grid, &members, formation, query, &mut Budget::unlimited())
        else {
            return;
        };
        let mut covered = Vec::<(Cell, Vec<Cell>)>::new();
        for ((order, mover), &cell) in orders.iter().zip(&mut movers).zip(&cells) {
            let Some(route) = &order.route else { continue };
            let exempt: Vec<_> =
                mover.footprint(start).map(|cell| scene.world.wrapped(cell)).collect();
            mover.avoided = avoided.iter().copied().filter(|cell| !exempt.contains(cell)).collect();
            assert_eq!(
                (route.start(), route.profile(), route.change(&scene.grid, 0)),
                (cell, mover.id, None)
            );
            assert!(
                route.cost() <= limit
                    && route.cells().all(|cell| scene.world.ground(mover, cell).is_some())
            );
            assert!(order.end_point.distance(scene.world.center(route.end())) < 1e-9);
            covered.push((route.end(), mover.footprint(route.end()).collect()));
        }
        // Those for whom there is no room all get the end of the squad's route.
        let shared = covered.iter().enumerate().flat_map(|(at, first)| {
            let overlapping = covered[..at]
                .iter()
                .filter(|second| second.1.iter().any(|cell| first.1.contains(cell)));
            overlapping.map(|second| [first.0, second.0])
        });
        let shared: Vec<_> = shared.collect();
        assert!(shared.first().is_none_or(|pair| {
            pair.iter().any(|end| shared.iter().all(|pair| pair.contains(end)))
        }));
    });
}

#[test]
fn bad_members_are_refused() {
    let (mut grid, member) = (field(), SquadMember::new(Point::ZERO, 0, 1.0));
    let gone = grid.add_profile(Profile::new().size(2)).unwrap();
    grid.remove_profile(gone).unwrap();
    let error = |members: &[SquadMember]| Squad::leader(&grid, members).unwrap_err();
    assert!(matches!(error(&[]), SquadError::NoMembers { .. }));
    assert!(matches!(
        error(&[member; limits::MAX_SQUAD_MEMBERS + 1]),
        SquadError::TooManyMembers { .. }
    ));
    let lost = SquadMember::new(Point::new(f64::NAN, 0.0), 0, 1.0);
    assert!(matches!(error(&[member, lost]), SquadError::Outside { member: 1, .. }));
    assert!(matches!(error(&[member.radius(0.6)]), SquadError::InvalidRadius { member: 0, .. }));
    assert!(matches!(error(&[member.profile(gone)]), SquadError::UnknownProfile { member: 0, .. }));
    let query = RouteQuery::new(Cell::new(0, 0), Cell::new(60, 0));
    let route = Pathfinder::new().find(&grid, &query).unwrap();
    let small = Grid::new(9, 9, EIGHT_WAY).unwrap();
    let planned =
        Squad::plan(&small, &[member], Formation::Box, &query, &route, &mut Budget::unlimited());
    assert!(matches!(planned, Err(SquadError::InvalidRoute { .. })));
}

/// How far any member is from its place in the final shape, wherever that shape has got to.
fn disorder(positions: &[Point], orders: &[SquadOrder]) -> f64 {
    let left: Vec<_> =
        positions.iter().zip(orders).map(|(&at, order)| order.end_point - at).collect();
    let mean = left.iter().fold(Point::ZERO, |sum, &way| sum + way) * (1.0 / left.len() as f64);
    left.iter().map(|way| way.distance(mean)).fold(0.0, f64::max)
}

#[test]
fn plain_walkers_of_mixed_speeds_hold_their_shape_and_to_the_slowest() {
    let (grid, cells) = (field(), block(Cell::new(3, 10), 3, 9));
    let member = |(at, &cell)| SquadMember::new(center(cell), 0, if at == 4 { 2.0 } else { 6.0 });
    let members: Vec<_> = cells.iter().enumerate().map(member).collect();
    let (mut squad, orders) = plan(&grid, &members, Formation::Wedge, Cell::new(60, 11));
    let mut positions: Vec<_> = cells.iter().copied().map(center).collect();
    let follower = |(order, &at): (&SquadOrder, &Point)| {
        Follower::new(&grid, order.route.clone().unwrap(), at)
    };
    let mut followers: Vec<_> = orders.iter().zip(&positions).map(follower).collect();
    let mut seconds = 0.0;
    while !followers.iter().all(Follower::is_finished) {
        let speeds = squad.speeds(|at| (!followers[at].is_finished()).then_some(positions[at]));
        for ((follower, position), speed) in followers.iter_mut().zip(&mut positions).zip(speeds) {
            assert!((0.5..=2.0).contains(&speed));
            follower.walk(position, TICK, Pace::new(speed), |_| {});
        }
        seconds += TICK;
        assert!(seconds < 6.0 || disorder(&positions, &orders) < 0.5, "at {seconds} s");
        assert!(seconds < 30.0);
    }
}

#[test]
fn free_units_pass_a_door_form_again_and_end_on_their_places() {
    for formation in SHAPES {
        let (grid, cells) = (walled_field(), block(Cell::new(2, 18), 5, 25));
        let (mut squad, orders) = plan(&grid, &bodies(&cells), formation, Cell::new(62, 20));
        let mut crowd = FreeCrowd::new();
        let add = |(&cell, order): (&Cell, &SquadOrder)| {
            let id = crowd.add(&grid, center(cell), 0, CrowdAgent::new(Pace::new(4.0))).unwrap();
            crowd.send(id, &order.query, order.route.clone().unwrap()).unwrap();
            crowd.set_end_point(&grid, id, order.end_point).unwrap();
            id
        };
        let ids: Vec<_> = cells.iter().zip(&orders).map(add).collect();
        let positions = |crowd: &FreeCrowd| {
            ids.iter().map(|&id| crowd.position(id).unwrap().0).collect::<Vec<_>>()
        };
        let (mut arrived, mut least_disorder) = (0, f64::INFINITY);
        for _ in 0..900 {
            let speeds =
                squad.speeds(|at| crowd.route(ids[at]).and(crowd.position(ids[at])).map(|at| at.0));
            for (&id, speed) in ids.iter().zip(speeds) {
                crowd.configure(&grid, id, CrowdAgent::new(Pace::new(speed))).unwrap();
            }
            let events = crowd.tick(&grid, TICK).iter();
            arrived += events
                .filter(|event| matches!(event, CrowdEvent::Arrived { goal: Some(_), .. }))
                .count();
            if positions(&crowd).iter().all(|at| (35.0..57.0).contains(&at.x)) {
                least_disorder = least_disorder.min(disorder(&positions(&crowd), &orders));
            }
        }
        assert!(
            arrived == 25 && least_disorder < 1.5,
            "{formation:?}: {arrived}, {least_disorder}"
        );
        assert!(
            positions(&crowd)
                .iter()
                .zip(&orders)
                .all(|(at, order)| at.distance(order.end_point) <= 0.1)
        );
    }
}

#[test]
fn occupants_end_on_cells_of_their_own() {
    let (grid, cells) = (walled_field(), block(Cell::new(20, 18), 4, 16));
    let (_, orders) = plan(&grid, &on_cells(&cells), Formation::Line, Cell::new(50, 30));
    assert_eq!(BTreeSet::from_iter(ends(&orders)).len(), 16);
    let mut crowd = TileCrowd::new();
    for (&cell, order) in cells.iter().zip(orders) {
        let id = crowd.add(&grid, cell, CrowdAgent::new(Pace::new(4.0))).unwrap();
        crowd.send(id, &order.query, order.route.unwrap()).unwrap();
    }
    let events: Vec<_> = (0..300).flat_map(|_| crowd.tick(&grid, 0.1).to_vec()).collect();
    assert_eq!(
        events
            .iter()
            .filter(|event| matches!(event, CrowdEvent::Arrived { goal: Some(_), .. }))
            .count(),
        16
    );
}

#[test]
fn a_squad_keeps_its_shape_over_a_seam() {
    let mut grid = field();
    grid.set_wrap(Wrap::Both).unwrap();
    // It sets out astride one seam, crosses the other, and ends astride the first.
    let wrapped = |cell: Cell| Cell::new(cell.x, cell.y.rem_euclid(41));
    let cells: Vec<_> = block(Cell::new(50, -1), 3, 9).into_iter().map(wrapped).collect();
    let (mut squad, orders) = plan(&grid, &bodies(&cells), Formation::Keep, Cell::new(11, 0));
    for (order, cell) in orders.iter().zip(&cells) {
        let route = order.route.as_ref().unwrap();
        assert!(order.end_point.distance(center(cell.offset(-40, 0))) < 1e-6);
        assert!(route.cost() == 30.0 && route.change(&grid, 0).is_none());
    }
    for walked in 0..25 {
        // The first gets two cells ahead of the rest.
        let x = |at: usize| (cells[at].x + walked + if at == 0 { 2 } else { 0 }) % 70;
        let speeds = squad.speeds(|at| Some(center(Cell::new(x(at), cells[at].y))));
        assert!(speeds[0] < 2.0 && speeds[1..] == [4.0; 8], "{speeds:?} after {walked}");
    }
}

#[test]
fn every_route_of_a_squad_stops_at_the_door() {
    let mut grid = walled_field();
    (20..22).for_each(|y| grid.set_edge(Cell::new(30, y), Cell::new(31, y), Edge::Door).unwrap());
    let members = on_cells(&block(Cell::new(2, 18), 5, 25));
    for order in plan(&grid, &members, Formation::Box, Cell::new(60, 20)).1 {
        assert_eq!(order.route.unwrap().steps().filter(|step| step.door().is_some()).count(), 1);
    }
}

#[test]
fn no_place_lies_down_a_drop_from_the_goal_while_there_is_room_above() {
    let mut grid = field();
    let below = grid.area().cells().filter(|cell| cell.y > 21);
    grid.set_heights(below.map(|cell| (cell, -2))).unwrap();
    let climber = grid.add_profile(Profile::new().climb(1, 2)).unwrap();
    let members = on_cells(&block(Cell::new(3, 17), 3, 9));
    let members: Vec<_> = members.into_iter().map(|member| member.profile(climber)).collect();
    let ends = ends(&plan(&grid, &members, Formation::Line, Cell::new(50, 20)).1);
    assert!(ends.iter().all(|end| end.y <= 21), "{ends:?}");
}
