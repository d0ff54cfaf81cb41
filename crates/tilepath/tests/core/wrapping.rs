//! Maps whose far edge adjoins the near one, and movers that cross their seams.

use tilepath::*;

use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY, Map},
    question::Question,
    random::{HEXES, Scene},
    seeds::for_seeds,
};

fn wrapped(width: u32, height: u32, topology: Topology, wrap: Wrap) -> Result<Grid, GridError> {
    let mut grid = Grid::new(width, height, topology)?;
    grid.set_wrap(wrap).map(|()| grid)
}

/// A ring of ten cells, and a follower that sets out from its last for its second.
fn eastward() -> (Grid, Follower, Point) {
    let grid = wrapped(10, 1, FOUR_WAY, Wrap::X).unwrap();
    let route =
        Pathfinder::new().find(&grid, &RouteQuery::new(Cell::new(9, 0), Cell::new(1, 0))).unwrap();
    let position = Point::new(9.0, 0.0);
    let follower = Follower::new(&grid, route, position);
    (grid, follower, position)
}

#[test]
fn opposite_corners_of_a_torus_are_one_diagonal_apart() {
    let grid = wrapped(5, 5, EIGHT_WAY, Wrap::Both).unwrap();
    let route =
        Pathfinder::new().find(&grid, &RouteQuery::new(Cell::new(0, 0), Cell::new(4, 4))).unwrap();
    assert_eq!(route.step_count(), 1);
    assert!([route.cost(), route.length()].iter().all(|it| (it - 2f64.sqrt()).abs() < 1e-6));
}

#[test]
fn hexagons_wrap_only_at_sizes_at_which_they_interlock() {
    let fits = |width, height, wrap| {
        HEXES.map(|hex| wrapped(width, height, Topology::Hex(hex), wrap).is_ok())
    };
    assert_eq!(fits(5, 5, Wrap::X), [true, true, true, true, false, false]);
    assert_eq!(fits(5, 5, Wrap::Y), [true, false, false, true, true, true]);
    assert_eq!((fits(4, 6, Wrap::Both), fits(2, 6, Wrap::X)), ([true; 6], [false; 6]));

    let mut grid = wrapped(4, 4, Topology::Hex(HexLayout::RowOdd), Wrap::Y).unwrap();
    let odd = Area::new(Cell::new(0, 0), Cell::new(3, 4));
    assert!(matches!(grid.resize(odd), Err(GridError::WrapSize { height: 5, .. })));
    assert_eq!((grid.area().height(), grid.wrap()), (4, Wrap::Y));
    let staggered = wrapped(4, 4, Topology::Staggered(Diagonals::Never), Wrap::X);
    assert!(matches!(staggered, Err(GridError::WrapTopology { .. })));
}

#[test]
fn a_route_may_wind_round_a_torus_in_one_long_line() {
    let (width, height) = (900, 303);
    let area = Area::new(Cell::new(0, 0), Cell::new(width - 1, height - 1));
    // The open cells form one diagonal corridor, which covers a third of the map.
    let tile = |cell: Cell| if (cell.x - cell.y) % 3 == 0 { Tile::OPEN } else { Tile::BLOCKED };
    let mut grid = Grid::from_fn(area, Topology::Square(Diagonals::Always), tile).unwrap();
    grid.set_wrap(Wrap::Both).unwrap();
    grid.set_blocked(area.max_cell(), true).unwrap();
    let goal = Cell::new(70_000 % width, 70_000 % height);
    let route = Pathfinder::new().find(&grid, &RouteQuery::new(Cell::new(0, 0), goal)).unwrap();
    assert_eq!((route.step_count(), route.cells().last()), (70_000, Some(goal)));
}

#[test]
fn a_wall_on_a_seam_goes_with_the_seam() {
    let mut map = Map::new("S..G", FOUR_WAY);
    map.grid.set_wrap(Wrap::X).unwrap();
    let across = map.find(map.query()).unwrap();
    map.grid.set_edge(map.at('S'), map.at('G'), Edge::Wall).unwrap();
    assert_eq!((across.cost(), map.cost(map.query())), (1.0, 3.0));
    map.grid.set_wrap(Wrap::None).unwrap();
    assert!(matches!(across.change(&map.grid, 0), Some(RouteChange::Cut { step: 1, .. })));
    map.grid.set_wrap(Wrap::X).unwrap();
    assert_eq!((across.change(&map.grid, 0), map.cost(map.query())), (None, 1.0));
}

#[test]
fn a_walker_stays_on_the_map_and_takes_as_long_as_the_route_is() {
    const SECONDS: f64 = 0.07;
    for_seeds(200, |random| {
        let mut scene = Scene::ruled(random, 10);
        scene.try_wrap(Wrap::Both);
        let query = Question::random(&mut scene).query.any_angle(0.2);
        let (grid, world) = (&scene.grid, &scene.world);
        let Ok(route) = Pathfinder::new().find(grid, &query) else { return };
        let mut position = world.center(route.start());
        let mut follower = Follower::new(grid, route.clone(), position);
        let mut entered = vec![route.start()];
        let mut calls = 0;
        while !follower.is_finished() {
            match follower
                .walk(&mut position, SECONDS, Pace::new(1.0), |step| entered.push(step.cell()))
            {
                Stride::Walking { to, .. } => {
                    assert!(to.distance(position) < 1.5, "{position:?} to {to:?}")
                }
                _ => follower.open_door(),
            }
            let floor = follower.reached().cell().floor;
            let under = world.topology.cell_at(position).unwrap().on_floor(floor);
            assert_eq!(world.wrapped(under), under);
            assert!(follower.is_on_course(grid, position));
            assert!(world.vector(follower.origin(grid, position), under).length() < 1.5);
            calls += 1;
        }
        assert!(route.cells().eq(entered));
        let stops = route.steps().filter(|step| step.door().is_some()).count() as f64;
        let spare = f64::from(calls) * SECONDS - route.length();
        assert!((-0.05..=(stops + 1.0) * SECONDS + 1e-9).contains(&spare), "{spare}");
    });
}

#[test]
fn a_walker_turns_back_over_the_seam_when_its_step_is_cut() {
    let (mut grid, mut follower, mut position) = eastward();
    follower.walk(&mut position, 0.7, Pace::new(1.0), drop);
    assert!((position.x + 0.3).abs() < 0.01);
    grid.set_blocked(Cell::new(0, 0), true).unwrap();
    assert!(matches!(follower.check(&grid), Some(RouteChange::Cut { step: 1, .. })));
    assert_eq!(follower.origin(&grid, position), Cell::new(9, 0));

    let detour =
        Pathfinder::new().find(&grid, &RouteQuery::new(Cell::new(9, 0), Cell::new(1, 0))).unwrap();
    for mut follower in [follower, Follower::new(&grid, detour, position)] {
        let mut position = position;
        assert!(follower.is_on_course(&grid, position));
        follower.walk(&mut position, 0.5, Pace::new(1.0), drop);
        assert!((position.x - 9.2).abs() < 0.01, "{position:?}");
    }
}

#[test]
fn a_walker_past_a_seam_that_is_gone_plans_from_where_it_is() {
    let (mut grid, mut follower, mut position) = eastward();
    follower.walk(&mut position, 0.7, Pace::new(1.0), drop);
    grid.set_wrap(Wrap::None).unwrap();
    follower.check(&grid);
    assert_eq!(follower.origin(&grid, position), Cell::new(0, 0));
}

#[test]
fn the_middle_of_the_map_is_off_the_course_of_a_step_over_the_seam() {
    let (grid, follower, _) = eastward();
    let on_course = [9.4, 9.6, -0.4, 5.0].map(|x| follower.is_on_course(&grid, Point::new(x, 0.0)));
    assert_eq!(on_course, [true, true, true, false]);
}

#[test]
fn a_body_that_steers_is_told_where_to_reappear() {
    let (_, mut follower, mut position) = eastward();
    let mut jumps = Vec::new();
    for _ in 0..60 {
        let (velocity, stride) = follower.steer(position, 0.05, Pace::new(1.0), drop);
        assert!(velocity.x >= 0.0);
        position = position + velocity * 0.05;
        if let Stride::AtSeam { to, .. } = stride {
            jumps.push(to.x.round());
            position = to;
        }
    }
    assert!(follower.is_finished() && jumps == [0.0]);
}
