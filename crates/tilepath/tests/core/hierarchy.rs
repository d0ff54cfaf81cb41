//! The hierarchy gives the cheapest routes under every rule, and keeps to its budget and its memory.

use std::task::Poll;

use fastrand::Rng;
use tilepath::*;

use crate::{
    ascii::EIGHT_WAY,
    oracle::{Mover, close},
    question::Question,
    random::{HEXES, Mix, RULES, Scene, StepMix, any_topology},
    seeds::for_seeds,
    tiers::{Engines, in_slices},
    work::counted,
};

const ROUGH: Mix = Mix { walls: 220, costs: 200, oddities: 0, edges: 0, links: 0 };

/// A scene that is large enough for a hierarchy.
fn large(mut random: Rng, topology: Topology, mix: Mix) -> Scene {
    let floors = if mix.links > 0 { random.i32(1..=2) } else { 1 };
    let mut scenes =
        std::iter::repeat_with(|| Scene::new(random.fork(), topology, mix, 80, floors));
    scenes.find(|scene| scene.world.area.cell_count() > 4200).unwrap()
}

fn any_large(mut random: Rng, mix: Mix) -> Scene {
    let topology = any_topology(&mut random);
    large(random, topology, mix)
}

/// Holds the routes of each scene's last mover to the oracle, as edits come and are mended in slices.
#[track_caller]
fn assert_exact(scene: impl Fn(Rng) -> Scene) {
    let engines = Engines::default();
    for_seeds(6, |random| {
        let mut scene = scene(random);
        let mover = scene.movers.last().unwrap().clone();
        let mut finder = Pathfinder::new();
        for _ in 0..5 {
            for _ in 0..scene.random.u8(1..12) {
                scene.edit();
                let mut slice = Budget::new(1 << scene.random.u32(..14));
                _ = scene.grid.prepare_some(mover.id, &mut slice);
            }
            if scene.random.u8(..5) > 0 {
                assert!(scene.grid.prepare_some(mover.id, &mut Budget::unlimited()).is_ready());
            }
            ask_from_one_start(&mut scene, &mover, &mut finder, &engines);
        }
    });
    engines.assert_ran("hierarchy", 200);
}

fn ask_from_one_start(
    scene: &mut Scene,
    mover: &Mover,
    finder: &mut Pathfinder,
    engines: &Engines,
) {
    let start = scene.open_cell(mover);
    if scene.world.ground(mover, start).is_none() {
        return;
    }
    let costs = scene.world.costs_from(mover, start);
    for _ in 0..60 {
        let goal = scene.open_cell(mover);
        if scene.world.ground(mover, goal).is_none() {
            continue;
        }
        let query = RouteQuery::new(start, goal).profile(mover.id);
        let found = finder.find(&scene.grid, &query);
        engines.count(finder);
        // A large mover has arrived once any of its cells is on the goal.
        let anchors = Area::new(goal.offset(-mover.bulk, -mover.bulk), goal).cells();
        let ends = anchors.filter_map(|anchor| costs.get(&scene.world.wrapped(anchor)).copied());
        let cheapest = ends.min_by(f64::total_cmp).unwrap_or(-1.0);
        assert!(close(found.as_ref().map_or(-1.0, Route::cost), cheapest), "{found:?}, {cheapest}");
        found.iter().for_each(|route| scene.world.assert_legal(mover, route));
    }
}

/// Leaves only the default mover.
fn plain(mut scene: Scene) -> Scene {
    scene.movers.truncate(1);
    scene
}

fn with_rules(mut scene: Scene, mix: StepMix) -> Scene {
    scene.add_step_rules(mix);
    plain(scene)
}

#[test]
fn on_weighted_ground() {
    assert_exact(|random| plain(any_large(random, ROUGH)));
}

#[test]
fn among_dense_walls() {
    assert_exact(|mut random| {
        let topology = Topology::Square(RULES[random.usize(..4)]);
        plain(large(random, topology, Mix { walls: 280, ..Mix::default() }))
    });
}

#[test]
fn on_hexagons() {
    assert_exact(|mut random| {
        let topology = Topology::Hex(HEXES[random.usize(..6)]);
        plain(large(random, topology, ROUGH))
    });
}

#[test]
fn with_links_and_floors() {
    assert_exact(|random| plain(any_large(random, Mix { links: 6, ..ROUGH })));
}

#[test]
fn with_thin_walls_and_ledges() {
    assert_exact(|random| plain(any_large(random, Mix { edges: 150, ..ROUGH })));
}

#[test]
fn for_large_movers() {
    assert_exact(|random| {
        let mut scene = large(random, EIGHT_WAY, Mix { walls: 25, costs: 60, ..ROUGH });
        while scene
            .movers
            .last()
            .is_some_and(|mover| mover.bulk == 0 || mover.flies || mover.priced.is_some())
        {
            scene.add_mover_among(&[1, 2]);
        }
        scene
    });
}

#[test]
fn with_step_costs() {
    let mix = StepMix { step_costs: 700, ..StepMix::default() };
    assert_exact(|random| with_rules(any_large(random, ROUGH), mix));
}

#[test]
fn with_doors() {
    let mix = StepMix { doors: 60, ..StepMix::default() };
    assert_exact(|random| with_rules(any_large(random, ROUGH), mix));
}

#[test]
fn with_slopes_and_cliffs() {
    assert_exact(|random| {
        let mut scene = any_large(random, ROUGH);
        scene.add_step_rules(StepMix { heights: 300, ..StepMix::default() });
        while scene.movers.last().is_some_and(|mover| mover.slope == (0, 0)) {
            scene.add_mover_among(&[0]);
        }
        scene
    });
}

#[test]
fn round_seams() {
    assert_exact(|mut random| {
        let wrap = [Wrap::X, Wrap::Y, Wrap::Both][random.usize(..3)];
        loop {
            let mut scene = any_large(random.fork(), ROUGH);
            scene.try_wrap(wrap);
            if scene.world.steps.wrap == wrap {
                return plain(scene);
            }
        }
    });
}

/// Limits, several targets and closed starts, in searches that stop and resume.
#[test]
fn any_question_in_slices() {
    let engines = Engines::default();
    for_seeds(10, |mut random| {
        let mix = Mix { links: random.u32(..2), edges: 40 * random.u32(..2), ..ROUGH };
        let mut scene = plain(any_large(random, mix));
        let mut finder = Pathfinder::new();
        for _ in 0..25 {
            scene.edit();
            _ = scene.grid.prepare_some(ProfileId::default(), &mut Budget::unlimited());
            let question = Question::random(&mut scene);
            let answer = in_slices(&mut finder, &mut scene, &question.query);
            engines.count(&finder);
            question.assert_answered_by(&scene.world, &answer);
        }
    });
    engines.assert_ran("hierarchy", 40);
}

/// Rooms with a door in each wall, on ground whose cost varies from patch to patch.
fn rooms() -> (Grid, RouteQuery) {
    let area = Area::new(Cell::new(0, 0), Cell::new(254, 254));
    let grid = Grid::from_fn(area, EIGHT_WAY, |cell| {
        let [x, y] = [cell.x % 16, cell.y % 16];
        let mut tile = Tile::OPEN;
        tile.blocked = x == 15 && y != 3 || y == 15 && x != 9;
        tile.cost = 1 + ((cell.x / 50 + cell.y / 10) % 3) as u8;
        tile
    });
    (grid.unwrap(), RouteQuery::new(area.min_cell(), area.max_cell()))
}

fn engine(grid: &Grid, query: &RouteQuery) -> &'static str {
    let mut finder = Pathfinder::new();
    finder.find(grid, query).unwrap();
    finder.last_engine().unwrap()
}

/// Prepares in slices, and returns all that it spent.
#[track_caller]
fn prepare_in_slices(grid: &mut Grid) -> u64 {
    let mut spent = 0;
    loop {
        let mut budget = Budget::new(2000);
        let progress = grid.prepare_some(ProfileId::default(), &mut budget);
        assert!(budget.spent() <= 4000, "a slice took {}", budget.spent());
        spent += budget.spent();
        if progress == Poll::Ready(()) {
            return spent;
        }
    }
}

#[test]
fn it_is_built_and_mended_in_slices() {
    let (mut grid, query) = rooms();
    let building = prepare_in_slices(&mut grid);
    assert_eq!(engine(&grid, &query), "hierarchy");
    assert_eq!(prepare_in_slices(&mut grid), 0);
    for blocked in [true, false] {
        grid.set_blocked(Cell::new(90, 74), blocked).unwrap();
        assert_eq!(engine(&grid, &query), "blocks");
        let mending = prepare_in_slices(&mut grid);
        assert!(mending * 15 < building, "{mending}, {building}");
        assert_eq!(engine(&grid, &query), "hierarchy");
    }
}

#[test]
fn it_is_left_out_where_it_would_pass_the_limit() {
    let (mut grid, query) = rooms();
    let bare = grid.memory_usage();
    let cost = counted(&grid, &query).0.unwrap().cost();
    for (limit, expected) in [(4_000_000, "hierarchy"), (2_600_000, "blocks"), (300_000, "blocks")]
    {
        grid.set_table_limit(limit);
        // The second call has the memory that placing the landmarks took.
        (0..2).for_each(|_| _ = prepare_in_slices(&mut grid));
        assert!(grid.memory_usage() <= bare + limit + 1000);
        assert_eq!(engine(&grid, &query), expected);
        assert_eq!(counted(&grid, &query).0.unwrap().cost(), cost);
        assert_eq!(prepare_in_slices(&mut grid), 0, "it is not tried again");
    }
}

/// Some frames that each edit more than their budget can mend. Returns the work that they took.
fn churn(grid: &mut Grid, random: &mut Rng, frames: u32) -> u64 {
    let frame = |_| {
        for _ in 0..12 {
            let cell = Cell::new(random.i32(0..255), random.i32(0..255));
            grid.set_cost(cell, grid.tile(cell).cost + 1).unwrap();
        }
        let mut budget = Budget::new(20_000);
        _ = grid.prepare_some(ProfileId::default(), &mut budget);
        budget.spent()
    };
    (0..frames).map(frame).sum()
}

#[test]
fn a_map_that_never_holds_still_stops_paying_for_it() {
    let (mut grid, query) = rooms();
    // The landmarks do not fit, so all the upkeep is the hierarchy's.
    grid.set_table_limit(2_000_000);
    grid.prepare();
    let mut random = Rng::with_seed(1);
    let [early, _, late] = [100, 700, 100].map(|frames| churn(&mut grid, &mut random, frames));
    assert!(late * 5 < early, "{early}, {late}");
    (0..200).for_each(|_| _ = prepare_in_slices(&mut grid));
    assert_eq!(engine(&grid, &query), "hierarchy");
}

#[test]
fn landmarks_stand_in_while_it_rests() {
    let (mut grid, query) = rooms();
    grid.prepare();
    churn(&mut grid, &mut Rng::with_seed(1), 900);
    assert_eq!(engine(&grid, &query), "blocks");
    let bare = Grid::from_fn(grid.area(), EIGHT_WAY, |cell| grid.tile(cell)).unwrap();
    let [guided, unguided] = [&grid, &bare].map(|grid| counted(grid, &query).1);
    assert!(guided * 4 < unguided * 3, "{guided}, {unguided}");
}
