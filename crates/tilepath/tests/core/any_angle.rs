//! Any-angle routes clear walls by their radius, cost no more, and notice edits.

use tilepath::*;

use crate::{
    ascii::{EIGHT_WAY, Map},
    oracle::{Mover, World},
    question::Question,
    random::{Mix, RULES, Scene},
    seeds::for_seeds,
};

/// How near the centre of the mover comes to a closed cell or a fenced edge, on the way between two points.
fn clearance(world: &World, mover: &Mover, from: Step, to: Step) -> f64 {
    let small = Mover { bulk: 0, ..mover.clone() };
    let bulk = Point::new(0.5, 0.5) * f64::from(mover.bulk);
    let near = Area::new(from.cell(), to.cell()).grown(3 + mover.bulk as u32).cells();
    let walls = near
        .clone()
        .filter(|&cell| world.ground(&small, cell).is_none())
        .map(|cell| (world.center(cell), Point::new(0.5, 0.5)));
    let fences = world
        .bans
        .iter()
        .filter(|(a, b)| a.floor == from.cell().floor && world.bans.contains(&(*b, *a)))
        .map(|&(a, b)| {
            let across = world.center(b) - world.center(a);
            (world.center(a) + across * 0.5, Point::new(across.y.abs(), across.x.abs()) * 0.5)
        });
    let gaps = walls.chain(fences).flat_map(|(center, half)| {
        (0..=20).map(move |at| {
            let offset =
                from.point() + (to.point() - from.point()) * (f64::from(at) / 20.0) + bulk - center;
            Point::new((offset.x.abs() - half.x).max(0.0), (offset.y.abs() - half.y).max(0.0))
                .length()
        })
    });
    gaps.fold(9.0, f64::min)
}

#[test]
fn no_smoothed_line_comes_nearer_a_wall_than_the_radius() {
    for_seeds(200, |mut random| {
        let rule = RULES[random.usize(..4)];
        let topology =
            if random.u8(..4) == 0 { Topology::Staggered(rule) } else { Topology::Square(rule) };
        let mut rare = |rate| if random.u8(..3) == 0 { rate } else { 0 };
        let mix = Mix {
            walls: 30 + rare(90),
            costs: rare(60),
            edges: rare(30),
            links: rare(4),
            oddities: rare(20),
        };
        let mut scene = Scene::new(random, topology, mix, 22, 1);
        let mut finder = Pathfinder::new();
        for _ in 0..4 {
            let Question { query, mover, .. } = Question::random(&mut scene);
            let world = &scene.world;
            let radius = scene.random.f64() * f64::from(mover.bulk + 1) / 2.0;
            let Ok(stepped) = finder.find(&scene.grid, &query) else { continue };
            let taut = finder.find(&scene.grid, &query.any_angle(radius)).unwrap();
            assert!(
                taut.cost() <= stepped.cost()
                    && (taut.start(), taut.end()) == (stepped.start(), stepped.end())
            );
            assert_eq!(taut.change(&scene.grid, 0), None);
            for (from, to) in taut
                .steps()
                .zip(taut.steps().skip(1))
                .filter(|(from, _)| world.ground(&mover, from.cell()).is_some())
            {
                assert!(
                    world
                        .moves(&mover, from.cell())
                        .iter()
                        .any(|step| (step.0, step.2) == (to.cell(), to.link()))
                );
                let off_center = to.point() - world.center(to.cell());
                assert!(off_center.x.abs().max(off_center.y.abs()) <= 0.5 + 1e-9);
                let is_grid_step = off_center.length() < 1e-9
                    && from.point().distance(world.center(from.cell())) < 1e-9;
                assert!(
                    is_grid_step || clearance(world, &mover, from, to) >= radius - 1e-6,
                    "{from:?} {to:?} {radius} {mover:?}"
                );
            }
        }
    });
}

#[test]
fn open_ground_gives_one_line_at_its_true_length() {
    let grid = Grid::new(40, 40, EIGHT_WAY).unwrap();
    let route = Pathfinder::new()
        .find(&grid, &RouteQuery::new(Cell::new(1, 1), Cell::new(25, 8)).any_angle(0.5))
        .unwrap();
    assert_eq!((route.waypoints().count(), route.cost()), (2, 25.0));
    assert!((route.length() - 25.0).abs() < 1e-9);
}

#[test]
fn a_line_keeps_off_dearer_ground() {
    let map = Map::new("S......./..9999../.......G", EIGHT_WAY);
    let route = map.find(map.query().any_angle(0.0)).unwrap();
    assert!(
        route.cells().all(|cell| map.grid.tile(cell).cost == 1)
            && (route.cost() - route.length()).abs() < 1e-3
    );
}

#[test]
fn a_wall_beside_the_cells_but_within_the_radius_cuts_the_line() {
    let mut grid = Grid::new(9, 3, EIGHT_WAY).unwrap();
    let find = |radius| {
        Pathfinder::new()
            .find(&grid, &RouteQuery::new(Cell::new(0, 0), Cell::new(8, 1)).any_angle(radius))
            .unwrap()
    };
    let wide = find(0.45);
    let narrow = find(0.1);
    grid.set_blocked(Cell::new(1, 1), true).unwrap();
    assert!(matches!(wide.change(&grid, 0), Some(RouteChange::Cut { .. })));
    assert_eq!((narrow.change(&grid, 0), wide.change(&grid, 4)), (None, None));
}

#[test]
fn a_large_mover_keeps_no_more_room_than_its_radius() {
    let mut grid = Grid::new(12, 5, EIGHT_WAY).unwrap();
    grid.set_blocked(Cell::new(2, 3), true).unwrap();
    let big = grid.add_profile(Profile::new().size(2)).unwrap();
    let query = RouteQuery::new(Cell::new(0, 0), Cell::new(11, 3)).profile(big).any_angle(0.9);
    assert_eq!(Pathfinder::new().find(&grid, &query).unwrap().waypoints().count(), 2);
}
