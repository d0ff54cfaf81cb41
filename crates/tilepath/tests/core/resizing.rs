//! Resizing in slices.

use std::task::Poll;

use tilepath::*;

use crate::{
    ascii::EIGHT_WAY, question::Question, random::Scene, routes::ask_between_edits,
    seeds::for_seeds,
};

fn new_tile(cell: Cell) -> Tile {
    let mut tile = if (cell.x + 2 * cell.y) % 7 == 0 { Tile::BLOCKED } else { Tile::OPEN };
    tile.cost = 1 + u8::from(cell.x % 5 == 0);
    tile
}

#[test]
fn a_grid_is_usable_while_it_is_resized_and_keeps_its_edits() {
    for_seeds(150, |random| {
        let mut scene = Scene::mixed(random, 14);
        let old = scene.world.area;
        let far = scene.cell().offset(scene.random.i32(-6..9), scene.random.i32(-6..9));
        let area = Area::new(scene.cell(), far.on_floor(far.floor + scene.random.i32(0..2)))
            .grown(scene.random.u32(..9));
        let mut asked = Vec::new();
        let mut derived = Vec::new();
        for slice in 0.. {
            derived = scene.movers.iter().map(|mover| scene.grid.is_derived(mover.id)).collect();
            let tile = |cell| {
                asked.push(cell);
                new_tile(cell)
            };
            if let Poll::Ready(result) =
                scene.grid.resize_some(area, &mut Budget::new(scene.random.u64(..150)), tile)
            {
                result.unwrap();
                break;
            }
            assert_eq!(scene.grid.area(), old);
            (0..scene.random.u8(..4)).for_each(|_| scene.edit());
            match scene.random.u8(..8) {
                0 => scene.upkeep(),
                1 if slice < 8 => {
                    scene.world.equal_diagonals ^= true;
                    scene.grid.set_equal_diagonals(scene.world.equal_diagonals);
                }
                2 if slice < 8 => scene.add_mover(),
                3 => {
                    let question = Question::random(&mut scene);
                    question.assert_answered_by(
                        &scene.world,
                        &Pathfinder::new().find(&scene.grid, &question.query),
                    );
                }
                _ => {}
            }
        }
        assert_eq!(asked, area.cells().filter(|&cell| !old.contains(cell)).collect::<Vec<_>>());
        assert!(scene.movers.iter().map(|mover| scene.grid.is_derived(mover.id)).eq(derived));
        scene.world.area = area;
        scene.world.tiles.retain(|cell, _| area.contains(*cell));
        scene.world.tiles.extend(asked.iter().map(|&cell| (cell, new_tile(cell))));
        scene.world.bans.retain(|(from, to)| area.contains(*from) && area.contains(*to));
        assert!(area.cells().all(|cell| scene.grid.tile(cell) == scene.world.tile(cell)));
        scene.movers.iter().for_each(|mover| scene.assert_same_moves(mover));
        ask_between_edits(scene, 3);
    });
}

#[test]
fn another_area_starts_again_and_the_present_one_gives_up() {
    let mut grid = Grid::new(20, 20, EIGHT_WAY).unwrap();
    let old = grid.area();
    let bytes = grid.memory_usage();
    let first_asked = |grid: &mut Grid, area| {
        let mut first = None;
        let tile = |cell| {
            first.get_or_insert(cell);
            Tile::BLOCKED
        };
        assert!(grid.resize_some(area, &mut Budget::new(1), tile).is_pending());
        first.unwrap()
    };
    assert_eq!(first_asked(&mut grid, old.grown(5)), Cell::new(-5, -5));
    assert_eq!(first_asked(&mut grid, old.grown(5)), Cell::new(-5, -4));
    assert_eq!(first_asked(&mut grid, old.grown(6)), Cell::new(-6, -6));
    assert_eq!(grid.resize_some(old, &mut Budget::new(0), |_| unreachable!()), Poll::Ready(Ok(())));
    assert_eq!(grid.memory_usage(), bytes);
    assert_eq!(first_asked(&mut grid, old.grown(6)), Cell::new(-6, -6));
}

#[test]
fn a_bad_area_or_tile_is_an_error_and_changes_nothing() {
    let mut grid = Grid::new(20, 20, EIGHT_WAY).unwrap();
    let old = grid.area();
    let mut free = Tile::OPEN;
    free.cost = 0;
    let mut resize = |area, tile| grid.resize_some(area, &mut Budget::unlimited(), |_| tile);
    assert!(matches!(
        resize(old.grown(20_000), Tile::OPEN),
        Poll::Ready(Err(GridError::TooLarge { .. }))
    ));
    assert!(matches!(resize(old.grown(1), free), Poll::Ready(Err(GridError::ZeroCost { .. }))));
    assert_eq!(grid.area(), old);
}

#[test]
fn resizing_takes_few_slices() {
    for (side, new_side, most) in [(16, 256, 1), (224, 256, 1), (2016, 2048, 14)] {
        let square = |side: i32| Area::new(Cell::new(0, 0), Cell::new(side - 1, side - 1));
        let tile =
            |cell: Cell| if cell.x % 9 == 0 && cell.y % 7 > 1 { Tile::BLOCKED } else { Tile::OPEN };
        let mut grid = Grid::from_fn(square(side), EIGHT_WAY, tile).unwrap();
        let slices = (1..).find(|_| {
            grid.resize_some(square(new_side), &mut Budget::new(50_000), tile).is_ready()
        });
        assert!(slices <= Some(most), "{slices:?} slices for {new_side}");
    }
}

#[test]
fn the_old_tables_are_given_back_in_slices() {
    let mut grid = Grid::new(700, 700, EIGHT_WAY).unwrap();
    grid.prepare();
    let prepared = grid.memory_usage();
    while grid
        .resize_some(Area::new(Cell::new(0, 0), Cell::new(9, 9)), &mut Budget::new(1000), |_| {
            Tile::OPEN
        })
        .is_pending()
    {}
    assert!(grid.memory_usage() > prepared / 2);
    while grid.prepare_some(ProfileId::default(), &mut Budget::new(1000)).is_pending() {}
    assert!(grid.memory_usage() < prepared / 100);
}
