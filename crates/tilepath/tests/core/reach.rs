//! Reachability, the nearest open cell, and whether closing cells would block.

use tilepath::*;

use crate::{
    ascii::{FOUR_WAY, Map, cells},
    random::Scene,
    seeds::for_seeds,
    work::counted,
};

/// How often the answer was no and yes, so that a test cannot pass on one kind of case alone.
#[derive(Default)]
struct Outcomes([std::cell::Cell<u32>; 2]);

impl Outcomes {
    fn count(&self, answer: bool) {
        self.0[usize::from(answer)].update(|count| count + 1);
    }

    fn assert_both_were_common(&self) {
        assert!(self.0.iter().all(|count| count.get() >= 100), "{:?}", self.0);
    }
}

#[test]
fn reachability_equals_dijkstra() {
    let outcomes = Outcomes::default();
    for_seeds(150, |random| {
        let mut scene = Scene::either(random, 14);
        let mut finder = Pathfinder::new();
        for _ in 0..6 {
            let mover = scene.mover();
            let start = scene.open_cell(&mover);
            let aim = scene.aim(&mover);
            let exists = scene
                .world
                .costs_from(&mover, start)
                .into_keys()
                .any(|cell| aim.is_met(&scene.world, &mover, cell));
            let query = RouteQuery::new(start, aim.goal()).profile(mover.id).or_nearest();
            assert_eq!(finder.is_reachable(&scene.grid, &query), exists);
            outcomes.count(exists);
            (0..3).for_each(|_| scene.edit());
            scene.upkeep();
        }
    });
    outcomes.assert_both_were_common();
}

#[test]
fn the_nearest_open_cell_is_the_first_of_the_nearest() {
    for_seeds(150, |random| {
        let mut scene = Scene::either(random, 12);
        let mover = scene.movers[0].clone();
        let from = scene.cell().offset(scene.random.i32(-6..6), scene.random.i32(-6..6));
        let world = &scene.world;
        let nearness = |cell: &Cell| {
            (
                cell.floor.abs_diff(from.floor),
                world.vector(*cell, from).length().powi(2).round() as u64,
            )
        };
        let expected = world
            .area
            .cells()
            .filter(|&cell| world.ground(&mover, cell).is_some())
            .min_by_key(nearness);
        assert_eq!(scene.grid.nearest_open(mover.id, from), expected);
    });
}

#[test]
fn would_block_equals_editing_and_searching() {
    let outcomes = Outcomes::default();
    for_seeds(300, |random| {
        let mut scene = Scene::either(random, 9);
        let mut finder = Pathfinder::new();
        for _ in 0..5 {
            let movers = [scene.mover(), scene.mover()];
            let closing = Vec::from_iter((0..scene.random.u8(1..4)).map(|_| scene.cell()));
            let trips = movers.map(|mover| (scene.open_cell(&mover), scene.aim(&mover), mover));
            let mut edited = scene.world.clone();
            closing.iter().for_each(|cell| edited.tiles.get_mut(cell).unwrap().blocked = true);
            let expected = trips.iter().any(|(start, aim, mover)| {
                let [before, after] = [&scene.world, &edited].map(|world| {
                    world
                        .costs_from(mover, *start)
                        .into_keys()
                        .any(|cell| aim.is_met(world, mover, cell))
                });
                before && !after
            });
            let queries = trips
                .each_ref()
                .map(|(start, aim, mover)| RouteQuery::new(*start, aim.goal()).profile(mover.id));
            assert_eq!(
                finder.would_block(&scene.grid, &closing, &queries),
                expected,
                "{closing:?} {trips:?}"
            );
            outcomes.count(expected);
        }
    });
    outcomes.assert_both_were_common();
}

#[test]
fn asking_about_a_tower_changes_nothing() {
    let map = Map::new("S.#.G/...../..#..", FOUR_WAY);
    let before = map.grid.revision();
    let blocks = |tower| Pathfinder::new().would_block(&map.grid, &cells([tower]), &[map.query()]);
    assert!(blocks((2, 1)) && !blocks((0, 2)));
    assert_eq!((map.grid.revision(), map.cost(map.query())), (before, 6.0));
}

#[test]
fn a_ring_of_one_way_links_does_not_lead_back_to_its_entrance() {
    let mut map = Map::new("G#S#b#c", FOUR_WAY);
    for (from, to) in [('G', 'S'), ('S', 'b'), ('b', 'c'), ('c', 'S')] {
        map.grid.add_link(Link::one_way(map.at(from), map.at(to), 1)).unwrap();
    }
    map.grid.prepare();
    let is_reachable = |from, to| {
        Pathfinder::new().is_reachable(&map.grid, &RouteQuery::new(map.at(from), map.at(to)))
    };
    assert_eq!(
        [('S', 'G'), ('G', 'S'), ('c', 'b')].map(|(from, to)| is_reachable(from, to)),
        [false, true, true]
    );
}

#[test]
fn sealed_rooms_are_regions_of_their_own_before_any_search() {
    let rooms = [Cell::new(0, 0), Cell::new(199, 0)];
    let wall =
        |blocked| (0..200).map(move |y| (Cell::new(99, y), [Tile::OPEN, Tile::BLOCKED][blocked]));
    for is_derived_in_slices in [false, true] {
        let mut grid = Grid::new(200, 200, FOUR_WAY).unwrap();
        grid.set_tiles(wall(1)).unwrap();
        let profile = grid.add_profile(Profile::new().key(Key(1))).unwrap();
        if is_derived_in_slices {
            assert!(grid.derive_some(profile, &mut Budget::unlimited()).is_ready());
        }
        for blocked in [1, 0, 1] {
            grid.set_tiles(wall(blocked)).unwrap();
            let [left, right] = rooms.map(|cell| grid.region(profile, cell).unwrap());
            assert_eq!(left != right, blocked == 1);
        }
    }
}

#[test]
fn asking_for_a_region_changes_no_search() {
    let [asked, quiet] = [(); 2].map(|()| Map::new("S..#..G/...#...", FOUR_WAY));
    assert!(asked.grid.region(ProfileId::default(), asked.at('S')).is_some());
    assert_eq!(counted(&asked.grid, &asked.query()), counted(&quiet.grid, &quiet.query()));
}

#[test]
fn a_tower_can_block_by_closing_the_corner_that_a_goal_is_reached_round() {
    let map = Map::new("ST/#G", Topology::Square(Diagonals::OneSideOpen));
    let beside = RouteQuery::new(map.at('S'), Goal::beside(map.at('G')));
    assert!(Pathfinder::new().would_block(&map.grid, &[map.at('T')], [&beside]));
}
