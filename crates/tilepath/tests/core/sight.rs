//! Sight is mutual, and a field of view is exactly the cells that can be seen.

use std::collections::BTreeSet;

use tilepath::*;

use crate::{
    ascii::{FOUR_WAY, Map},
    random::Scene,
    seeds::for_seeds,
};

#[test]
fn sight_is_mutual_round_a_pillar() {
    let map = Map::new("...../..#../.....", FOUR_WAY);
    let grid = &map.grid;
    let cells = map.grid.area().cells();
    assert!(cells.clone().all(|a| cells.clone().all(|b| grid.can_see(a, b) == grid.can_see(b, a))));
    assert!(
        !grid.can_see(Cell::new(0, 1), Cell::new(4, 1))
            && !grid.can_see(Cell::new(0, 0), Cell::new(4, 2))
    );
    assert!(
        grid.can_see(Cell::new(0, 0), Cell::new(4, 0))
            && grid.can_see(Cell::new(0, 1), map.at('#'))
    );
}

#[test]
fn sight_and_movement_are_blocked_separately() {
    let mut map = Map::new("SXG", FOUR_WAY);
    for (mut tile, sight, sees, walks) in
        [(Tile::BLOCKED, Sight::Clear, true, false), (Tile::OPEN, Sight::Opaque, false, true)]
    {
        tile.sight = sight;
        map.grid.set_tile(map.at('X'), tile).unwrap();
        assert_eq!(
            (map.grid.can_see(map.at('S'), map.at('G')), map.find(map.query()).is_ok()),
            (sees, walks)
        );
    }
}

#[test]
fn sight_agrees_with_geometry_where_that_is_clear() {
    for_seeds(100, |random| {
        let mut scene = Scene::mixed(random, 12);
        for _ in 0..20 {
            let from = scene.cell();
            let to = scene.cell();
            let world = &scene.world;
            let to = to.on_floor(from.floor);
            let a = world.center(from);
            let b = world.center(to);
            let walls = world.area.cells().filter(|&cell| {
                cell.floor == from.floor && cell != from && cell != to && world.tile(cell).blocked
            });
            let gap = |wall| {
                (0..=200)
                    .map(|at| world.center(wall).distance(a + (b - a) * (f64::from(at) / 200.0)))
                    .fold(9.0, f64::min)
            };
            let nearest = walls.map(gap).fold(9.0, f64::min);
            assert_eq!(scene.grid.can_see(from, to), scene.grid.can_see(to, from));
            assert!(
                if scene.grid.can_see(from, to) { nearest > 0.35 } else { nearest < 0.51 },
                "{from} to {to} passes {nearest} from a wall"
            );
        }
    });
}

#[test]
fn a_field_of_view_is_what_can_be_seen_within_its_range_and_cone() {
    for_seeds(200, |random| {
        let mut scene = Scene::mixed(random, 18);
        let origin = scene.cell();
        let range = [0.0, 2.5, 6.0, f64::INFINITY][scene.random.usize(..4)];
        let heading = scene.random.f64() * 6.0;
        let angle = [0.7, 2.0, 5.0, 7.0][scene.random.usize(..4)];
        let mut view = FieldOfView::new(origin, range)
            .cone(Point::new(heading.cos(), heading.sin()) * 3.0, angle);
        for _ in 0..3 {
            _ = view.update_some(&scene.grid, &mut Budget::new(30));
            scene.edit();
            view.update(&scene.grid);
            let is_covered = |cell: Cell| {
                let offset = scene.world.center(cell) - scene.world.center(origin);
                let turn = (offset.y.atan2(offset.x) - heading).cos().acos();
                cell == origin || offset.length() <= range + 1e-9 && turn <= angle / 2.0
            };
            let expected: BTreeSet<_> = scene
                .world
                .area
                .cells()
                .filter(|&cell| is_covered(cell) && scene.grid.can_see(origin, cell))
                .collect();
            assert_eq!(
                (view.cells().collect(), view.cells().len()),
                (expected.clone(), expected.len())
            );
            assert!(
                expected.iter().all(|&cell| view.contains(cell))
                    && view.walls().all(|cell| scene.world.tile(cell).blocked)
            );
        }
    });
}

#[test]
fn the_walls_of_a_corridor_are_lit_without_gaps() {
    let map = Map::new("########/S......./########", FOUR_WAY);
    let mut view = FieldOfView::new(map.at('S'), 20.0);
    view.update(&map.grid);
    assert_eq!(view.walls().len(), 16);
}
