//! A frozen copy equals its original at the moment that it is ready.

use std::task::Poll;

use super::{
    question::Question,
    random::{Mix, Scene, any_topology},
    seeds::for_seeds,
    views::assert_as_if_fresh,
};
use crate::{grid::GridCopy, *};

fn copy_between_edits(mut scene: Scene) {
    let mut copy = GridCopy::default();
    let mut finder = Pathfinder::new();
    for _ in 0..5 {
        let question = Question::random(&mut scene);
        let profile = question.mover.id;
        while copy
            .update_some(&scene.grid, profile, &mut Budget::new(scene.random.u64(1..60)))
            .is_pending()
        {
            assert!(copy.grid().is_none());
            (0..scene.random.u8(..30)).for_each(|_| scene.edit());
            scene.upkeep();
        }
        let frozen = copy.grid().unwrap();
        assert_as_if_fresh(frozen, profile, &scene.grid);
        assert!(frozen.links().eq(scene.grid.links()));
        assert!(frozen.area().cells().all(|cell| frozen.tile(cell) == scene.grid.tile(cell)));
        question.assert_answered_by(&scene.world, &finder.find(frozen, &question.query));
        (0..scene.random.u8(..4)).for_each(|_| scene.edit());
    }
}

#[test]
fn a_copy_equals_the_original_whatever_was_edited_meanwhile() {
    for_seeds(80, |random| copy_between_edits(Scene::mixed(random, 16)));
    // These take several pieces to copy.
    for_seeds(6, |mut random| {
        let topology = any_topology(&mut random);
        let mix = Mix { walls: 150, costs: 5, edges: 2, links: 1, oddities: 2 };
        copy_between_edits(Scene::new(random, topology, mix, 110, 2));
    });
}

fn update(copy: &mut GridCopy, grid: &Grid) -> u64 {
    budget::to_the_end(|budget| copy.update_some(grid, ProfileId::default(), budget)).1
}

#[test]
fn a_copy_ends_on_the_busiest_map_and_then_catches_up_cheaply() {
    let mut grid = Grid::new(1024, 1024, Topology::default()).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut toggle = |grid: &mut Grid| {
        let cell = Cell::new(random.i32(0..1024), random.i32(0..1024));
        grid.set_blocked(cell, !grid.tile(cell).blocked).unwrap();
    };
    let mut copy = GridCopy::default();
    let slices = (1..=20).find(|_| {
        (0..10_000).for_each(|_| toggle(&mut grid));
        let mut budget = Budget::new(12_500);
        let is_ready = copy.update_some(&grid, ProfileId::default(), &mut budget).is_ready();
        assert!(budget.spent() < 13 * 10_000, "{budget:?}");
        is_ready
    });
    assert!(slices.is_some_and(|slices| slices > 1), "{slices:?}");
    assert_as_if_fresh(copy.grid().unwrap(), ProfileId::default(), &grid);

    assert_eq!(update(&mut copy, &grid), 0);
    (0..100).for_each(|_| toggle(&mut grid));
    assert!(update(&mut copy, &grid) < 2000);
    // Past some number of edits, and past what the journal holds, it copies everything into the same memory.
    for edits in [20_000, 70_000] {
        (0..edits).for_each(|_| toggle(&mut grid));
        assert!(update(&mut copy, &grid) < 25_000);
        assert_as_if_fresh(copy.grid().unwrap(), ProfileId::default(), &grid);
    }
}

#[test]
fn a_copy_follows_a_rebuild_and_a_resize() {
    let mut grid = Grid::new(30, 30, Topology::default()).unwrap();
    let mut copy = GridCopy::default();
    grid.set_cost(Cell::new(3, 3), 7).unwrap();
    update(&mut copy, &grid);
    grid.set_equal_diagonals(true);
    update(&mut copy, &grid);
    let query = RouteQuery::new(Cell::new(0, 9), Cell::new(9, 18));
    assert_eq!(Pathfinder::new().find(copy.grid().unwrap(), &query).unwrap().cost(), 9.0);
    grid.resize(grid.area().grown(3)).unwrap();
    update(&mut copy, &grid);
    assert_as_if_fresh(copy.grid().unwrap(), ProfileId::default(), &grid);
}

#[test]
fn a_copy_for_an_unknown_profile_refuses_its_queries() {
    let mut grid = Grid::new(9, 9, Topology::default()).unwrap();
    let gone = grid.add_profile(Profile::new().size(2)).unwrap();
    grid.remove_profile(gone).unwrap();
    let mut copy = GridCopy::default();
    assert!(copy.update_some(&grid, gone, &mut Budget::new(1)).is_ready());
    let query = RouteQuery::new(Cell::new(0, 0), Cell::new(5, 5)).profile(gone);
    assert_eq!(
        Pathfinder::new().find(copy.grid().unwrap(), &query),
        Err(RouteError::UnknownProfile)
    );
    update(&mut copy, &grid);
    assert_as_if_fresh(copy.grid().unwrap(), ProfileId::default(), &grid);
}

#[test]
fn a_search_goes_on_with_the_clone_of_its_copy() {
    let tile =
        |cell: Cell| Tile { cost: 1 + ((cell.x * cell.y + cell.x / 3) % 5) as u8, ..Tile::OPEN };
    let grid =
        Grid::from_fn(Area::new(Cell::new(0, 0), Cell::new(99, 99)), Topology::default(), tile)
            .unwrap();
    let mut copy = GridCopy::default();
    update(&mut copy, &grid);
    let mut finder = Pathfinder::new();
    finder.begin(&RouteQuery::new(Cell::new(0, 0), Cell::new(99, 99)));
    assert_eq!(finder.resume(copy.grid().unwrap(), &mut Budget::new(500)), Poll::Pending);
    let rest = |mut finder: Pathfinder, copy: &GridCopy| {
        budget::to_the_end(|budget| finder.resume(copy.grid().unwrap(), budget))
    };
    assert_eq!(rest(finder.clone(), &copy.clone()), rest(finder, &copy));
}
