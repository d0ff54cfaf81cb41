//! Profiles that the map cannot tell apart use one set of tables.

use std::task::Poll;

use tilepath::*;

use crate::{
    ascii::EIGHT_WAY,
    question::Question,
    random::{Mix, Scene, StepMix, any_topology},
    seeds::for_seeds,
    tiers::{Engines, in_slices},
    work::switchbacks,
};

const WATER: Terrain = Terrain(1);

/// The gap at the end of the first wall of the switchbacks.
fn gap() -> impl Iterator<Item = Cell> {
    (190..200).map(|x| Cell::new(x, 20))
}

fn change(grid: &mut Grid, cells: impl IntoIterator<Item = Cell>, how: impl Fn(&mut Tile)) {
    for cell in cells {
        let mut tile = grid.tile(cell);
        how(&mut tile);
        grid.set_tile(cell, tile).unwrap();
    }
}

/// Each profile, and an edit after which its route costs something else than the default profile's.
fn differences() -> [(Profile, fn(&mut Grid)); 7] {
    [
        (Profile::new().key(Key(0)), |grid| change(grid, gap(), |it| it.lock = Some(Key(0)))),
        (Profile::new().forbid_terrain(WATER), |grid| change(grid, gap(), |it| it.terrain = WATER)),
        (Profile::new().ignore_costs(), |grid| change(grid, gap(), |it| it.cost = 9)),
        (Profile::new().dig(WATER, 1), |grid| {
            change(grid, [Cell::new(0, 20)], |it| it.terrain = WATER);
        }),
        (Profile::new().climb(1, 1), |grid| gap().for_each(|it| grid.set_height(it, 5).unwrap())),
        (Profile::new().slope_cost(1, 0), |grid| {
            gap().for_each(|it| grid.set_height(it, 5).unwrap());
        }),
        (Profile::new().forbid_link(LinkKind::default()), |grid| {
            grid.add_link(Link::one_way(Cell::new(1, 1), Cell::new(1, 198), 1)).unwrap();
        }),
    ]
}

fn cost(grid: &Grid, query: &RouteQuery) -> Option<f64> {
    Pathfinder::new().find(grid, query).ok().map(|route| route.cost())
}

/// It reads no table.
fn plain_cost(grid: &Grid, query: &RouteQuery) -> Option<f64> {
    cost(grid, &query.clone().method(Method::AStar(Heuristic::Auto)))
}

/// The bytes for each cell that preparing one more profile takes.
fn add_prepared(grid: &mut Grid, profile: Profile) -> (ProfileId, usize) {
    grid.prepare();
    let before = grid.memory_usage();
    let id = grid.add_profile(profile).unwrap();
    while grid.prepare_some(id, &mut Budget::new(5_000)).is_pending() {}
    (id, (grid.memory_usage() - before) / (200 * 200))
}

#[test]
fn a_profile_borrows_until_an_edit_tells_it_apart() {
    for (profile, tell_apart) in differences() {
        let (mut grid, default) = switchbacks(EIGHT_WAY, false);
        let (id, bytes) = add_prepared(&mut grid, profile.clone());
        assert!(bytes < 10, "{profile:?} takes {bytes} bytes a cell");
        let query = default.clone().profile(id);
        let mut finder = Pathfinder::new();
        assert_eq!(finder.find(&grid, &query).unwrap().profile(), id);
        assert_eq!(finder.last_engine(), Some("corners"));

        tell_apart(&mut grid);
        let cheapest = plain_cost(&grid, &query);
        assert_ne!(cheapest, plain_cost(&grid, &default), "{profile:?}");
        assert_eq!(cost(&grid, &query), cheapest, "{profile:?}");
        let shared = grid.memory_usage();
        grid.prepare();
        assert_eq!(cost(&grid, &query), cheapest, "{profile:?}");
        assert!(grid.memory_usage() > shared + 20 * 200 * 200, "{profile:?} gets its own");
    }
}

#[test]
fn a_profile_that_differs_from_the_start_borrows_only_from_its_like() {
    for (profile, tell_apart) in differences() {
        let (mut grid, query) = switchbacks(EIGHT_WAY, false);
        tell_apart(&mut grid);
        let (lender, bytes) = add_prepared(&mut grid, profile.clone());
        assert!(bytes > 30, "{profile:?} takes {bytes} bytes a cell");
        let (id, bytes) = add_prepared(&mut grid, profile.clone().key(Key(9)));
        assert!(bytes < 12, "the like of {profile:?} takes {bytes} bytes a cell");

        let query = query.profile(id);
        let cheapest = plain_cost(&grid, &query);
        assert_eq!(cost(&grid, &query), cheapest);
        grid.remove_profile(lender).unwrap();
        assert_eq!(cost(&grid, &query), cheapest);
    }
}

#[test]
fn an_edit_behind_the_comparison_is_not_missed() {
    let (mut grid, query) = switchbacks(EIGHT_WAY, false);
    grid.prepare();
    let id = grid.add_profile(Profile::new().key(Key(0))).unwrap();
    assert!(grid.derive_some(id, &mut Budget::unlimited()).is_ready());
    assert!(grid.prepare_some(id, &mut Budget::new(5_000)).is_pending());
    change(&mut grid, gap(), |it| it.lock = Some(Key(0)));
    grid.prepare();
    let query = query.profile(id);
    assert!(cost(&grid, &query).is_some());
    assert_eq!(cost(&grid, &query), plain_cost(&grid, &query));
}

#[test]
fn a_search_outlives_the_lender_of_its_tables() {
    let hex = Topology::Hex(HexLayout::RowOdd);
    for (topology, weighted) in [(EIGHT_WAY, false), (hex, true)] {
        let (mut grid, query) = switchbacks(topology, weighted);
        change(&mut grid, gap(), |it| it.lock = Some(Key(0)));
        let (lender, _) = add_prepared(&mut grid, Profile::new().key(Key(0)));
        let (id, _) = add_prepared(&mut grid, Profile::new().key(Key(0)).key(Key(1)));
        let query = query.profile(id);
        let mut finder = Pathfinder::new();
        finder.begin(&query);
        assert!(finder.resume(&grid, &mut Budget::new(20)).is_pending());
        grid.remove_profile(lender).unwrap();
        grid.prepare();
        let found = finder.resume(&grid, &mut Budget::unlimited()).map(|it| it.unwrap().cost());
        assert_eq!(found, Poll::Ready(plain_cost(&grid, &query).unwrap()));
    }
}

#[test]
fn a_scheduler_prepares_a_lender_that_nobody_asks_for() {
    let (mut grid, query) = switchbacks(EIGHT_WAY, false);
    let query = query.profile(grid.add_profile(Profile::new().key(Key(0))).unwrap());
    let mut scheduler = Scheduler::new();
    scheduler.request((), query.clone());
    (0..200).for_each(|_| _ = scheduler.run(&mut grid, &mut Budget::new(50_000)));
    let mut finder = Pathfinder::new();
    finder.find(&grid, &query).unwrap();
    assert_eq!(finder.last_engine(), Some("corners"));
}

/// The map starts with nothing that tells movers apart, and gains such things one by one.
#[test]
fn borrowed_tables_give_the_cheapest_routes() {
    let engines = Engines::default();
    for_seeds(12, |mut random| {
        let topology = any_topology(&mut random);
        let mix = Mix { walls: [30, 250][random.usize(..2)], ..Mix::default() };
        let mut scene = Scene::new(random, topology, mix, 64, 1);
        scene.step_mix = Some(StepMix::default());
        (0..4).for_each(|_| scene.add_mover_among(&[0]));
        scene.grid.prepare();
        scene.mix = Mix { costs: 200, oddities: 500, links: 1, ..mix };
        scene.step_mix = Some(StepMix { heights: 1, doors: 1, ..StepMix::default() });
        let mut finder = Pathfinder::new();
        for _ in 0..20 {
            let question = Question::random(&mut scene);
            let answer = in_slices(&mut finder, &mut scene, &question.query);
            engines.count(&finder);
            question.assert_answered_by(&scene.world, &answer);
            scene.edit();
        }
    });
    engines.assert_ran("corners", 5);
}
