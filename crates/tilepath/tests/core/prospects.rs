//! Whether edits could help a query: never wrongly no, and no wherever that is cheap to know.

use tilepath::{
    internal::{Prospect, least_cost},
    *,
};

use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY, Map},
    question::Question,
    random::Scene,
    seeds::for_seeds,
};

/// Whether some edits could gain, and the work that asking took.
fn weigh(
    grid: &mut Grid,
    query: &RouteQuery,
    to_beat: Option<f64>,
    edit: impl FnOnce(&mut Grid),
) -> (bool, u64) {
    let mut prospect = Prospect::new(grid);
    let mut budget = Budget::unlimited();
    edit(grid);
    assert!(!prospect.is_up_to_date(grid), "the edit must change something");
    let could_gain = prospect.could_gain(grid, query, to_beat, &mut budget);
    assert!(prospect.is_up_to_date(grid));
    assert!(!prospect.could_gain(grid, query, to_beat, &mut Budget::unlimited()));
    (could_gain, budget.spent())
}

fn set_blocked(cells: impl Into<Area>, blocked: bool) -> impl FnOnce(&mut Grid) {
    move |grid| cells.into().cells().for_each(|cell| grid.set_blocked(cell, blocked).unwrap())
}

#[test]
fn it_never_says_no_to_edits_that_help() {
    let noes = std::cell::Cell::new(0);
    for_seeds(400, |random| {
        let mut scene = Scene::either(random, 14);
        let mut finder = Pathfinder::new();
        let Question { mut query, mover, aim, .. } = Question::random(&mut scene);
        if scene.random.u8(..5) == 0 {
            query = query.clone().assuming(scene.assumption(&[query.start()]).0.into());
        }
        let focus = aim.focus();
        // A whole route beats a partial one, and of two partial ones the nearer wins.
        let mut merit = |scene: &Scene| {
            let route = finder.find(&scene.grid, &query).ok()?;
            let world = &scene.world;
            let apart = |a: Cell, b: &Cell| {
                let squared = world.center(a).distance(world.center(*b)).powi(2).round();
                f64::from(a.floor.abs_diff(b.floor)) * 1e6 + squared
            };
            let pairs =
                mover.footprint(route.end()).flat_map(|a| focus.iter().map(move |b| apart(a, b)));
            let nearness = pairs.fold(f64::INFINITY, f64::min);
            Some((route.is_partial(), if route.is_partial() { nearness } else { route.cost() }))
        };
        let mut best = merit(&scene);
        let mut prospect = Prospect::new(&scene.grid);
        for _ in 0..20 {
            (0..1 << scene.random.u8(..3)).for_each(|_| scene.edit());
            scene.upkeep();
            let to_beat = best.filter(|best| !best.0).map(|best| best.1);
            let could_gain = prospect.could_gain(&scene.grid, &query, to_beat, &mut Budget::new(0));
            let now = merit(&scene);
            let has_gained = now.is_some_and(|now| best.is_none_or(|best| now < best));
            assert!(could_gain || !has_gained, "from {best:?} to {now:?} for {query:?}");
            noes.set(noes.get() + u32::from(!could_gain));
            best = now;
        }
    });
    assert!(noes.get() > 5000, "it said no only {} times of 8000", noes.get());
}

#[test]
fn the_least_cost_is_no_more_than_that_of_any_route() {
    for_seeds(400, |random| {
        let mut scene = Scene::either(random, 14);
        let mover = scene.mover();
        let (start, aim) = (scene.open_cell(&mover), scene.aim(&mover));
        let world = &scene.world;
        let seeds = world
            .ground(&mover, start)
            .map_or_else(|| world.ways_out(&mover, start), |_| vec![(start, 0.0)]);
        let least = least_cost(&scene.grid, mover.id, start, &aim.goal());
        for (cell, cost) in world.dijkstra(&mover, seeds) {
            assert!(least <= cost + 1e-6 || !aim.is_met(world, &mover, cell), "{aim:?}");
        }
        scene.grid.prepare();
        assert_eq!(least_cost(&scene.grid, mover.id, start, &aim.goal()), least);
    });
    let mut grid = Grid::new(50, 50, FOUR_WAY).unwrap();
    let goal = Goal::within_steps(Cell::new(40, 0), 2);
    let least = |grid: &Grid| least_cost(grid, ProfileId::default(), Cell::new(0, 0), &goal);
    assert_eq!(least(&grid), 38.0);
    grid.add_link(Link::one_way(Cell::new(0, 3), Cell::new(30, 0), 1)).unwrap();
    assert_eq!(least(&grid), 12.0);
}

#[test]
fn only_an_opening_that_a_cheaper_route_could_pass_beats_a_route() {
    let mut grid = Grid::new(60, 60, FOUR_WAY).unwrap();
    let [near, far] = [Cell::new(5, 0), Cell::new(50, 50)];
    let query = RouteQuery::new(Cell::new(0, 0), Cell::new(10, 0));
    let beside_far = far.offset(1, 0);
    let mut gains = |edit: &dyn Fn(&mut Grid, Cell), cell| {
        weigh(&mut grid, &query, Some(12.0), |grid| edit(grid, cell)).0
    };
    let edits: [(&dyn Fn(&mut Grid, Cell), bool); 8] = [
        (&|grid, cell| grid.set_blocked(cell, true).unwrap(), false),
        (&|grid, cell| grid.set_blocked(cell, false).unwrap(), true),
        (&|grid, cell| grid.set_cost(cell, 9).unwrap(), false),
        (&|grid, cell| grid.set_cost(cell, 2).unwrap(), true),
        (&|grid, cell| grid.set_terrain(cell, Terrain(3)).unwrap(), false),
        (&|grid, cell| grid.set_edge(cell, cell.offset(1, 0), Edge::Wall).unwrap(), false),
        (&|grid, cell| grid.set_edge(cell, cell.offset(1, 0), Edge::OneWay).unwrap(), true),
        (&|grid, cell| _ = grid.add_link(Link::one_way(cell, cell.offset(2, 0), 1)).unwrap(), true),
    ];
    for (number, (edit, opens)) in edits.into_iter().enumerate() {
        assert_eq!([gains(edit, near), gains(edit, far)], [opens, false], "edit {number}");
    }
    let opens_and_shuts = |grid: &mut Grid, cell| {
        [false, true].into_iter().for_each(|blocked| grid.set_blocked(cell, blocked).unwrap());
    };
    assert!(!gains(&|grid, cell| grid.set_blocked(cell, true).unwrap(), near));
    assert!(!gains(&opens_and_shuts, near));

    // Teleporters bring the far corner near.
    for [from, to] in [[query.start(), far], [beside_far, Cell::new(10, 0)]] {
        gains(&|grid, _| _ = grid.add_link(Link::one_way(from, to, 1)).unwrap(), far);
    }
    assert!(gains(&|grid, cell| grid.set_edge(cell, beside_far, Edge::Open).unwrap(), far));
}

#[test]
fn a_route_at_any_angle_is_beaten_by_less_than_its_steps_cost() {
    let mut grid = Grid::new(21, 21, FOUR_WAY).unwrap();
    let middle = Cell::new(10, 10);
    grid.set_blocked(middle, true).unwrap();
    let query = RouteQuery::new(Cell::new(0, 0), Cell::new(20, 20)).any_angle(0.1);
    let cost = |grid: &Grid| Pathfinder::new().find(grid, &query).unwrap().cost();
    let before = cost(&grid);
    assert!(weigh(&mut grid, &query, Some(before), set_blocked(middle, false)).0);
    assert!(cost(&grid) < before);
}

#[test]
fn a_mover_that_waits_stirs_only_when_its_rooms_join() {
    let mut map = Map::new("Sa#b#cG", FOUR_WAY);
    let [a, b, c] = ['a', 'b', 'c'].map(|symbol| map.at(symbol));
    let [query, nearest] = [map.query(), map.query().or_nearest()];
    let mut reopens = |query, cell: Cell| {
        map.grid.set_blocked(cell, true).unwrap();
        map.grid.prepare();
        weigh(&mut map.grid, query, None, set_blocked(cell, false)).0
    };
    assert_eq!([a, b, c].map(|cell| reopens(&query, cell)), [false; 3]);
    assert_eq!([a, b, c].map(|cell| reopens(&nearest, cell)), [true, false, false]);
    assert_eq!([2, 4].map(|x| reopens(&query, Cell::new(x, 0))), [false, true]);
}

#[test]
fn glass_helps_only_a_mover_that_needs_sight() {
    let mut map = Map::new("S.#.G", FOUR_WAY);
    let wall = map.at('#');
    let mut glass = Tile::BLOCKED;
    glass.sight = Sight::Clear;
    let range = Goal::within(map.at('G'), 3.0);
    for (goal, gains) in [(range.clone(), false), (range.in_sight(), true)] {
        map.grid.set_tile(wall, Tile::BLOCKED).unwrap();
        let query = RouteQuery::new(Cell::new(0, 0), goal);
        let glaze = |grid: &mut Grid| grid.set_tile(wall, glass).unwrap();
        assert_eq!(weigh(&mut map.grid, &query, None, glaze).0, gains);
    }
}

#[test]
fn thousands_of_edits_take_little_work() {
    let mut grid = Grid::new(400, 400, EIGHT_WAY).unwrap();
    let query = RouteQuery::new(Cell::new(0, 0), Cell::new(99, 0));
    let [near, far] = [1, 200].map(|y| Area::new(Cell::new(1, y), Cell::new(95, y + 94)));
    // Going round several times wraps the journal's memory.
    for _ in 0..3 {
        for (area, blocked, gains, most) in [
            (near, true, false, 1),
            (far, true, false, 1),
            (far, false, false, 128),
            (near, false, true, 128),
        ] {
            let (could_gain, work) =
                weigh(&mut grid, &query, Some(120.0), set_blocked(area, blocked));
            assert!(could_gain == gains && work <= most, "{could_gain} for {work} steps");
        }
    }
    // No box rules these out, and each is shut again.
    let flicker = |grid: &mut Grid| {
        (0..9001).for_each(|at| grid.set_blocked(Cell::new(50, 1), at % 2 == 0).unwrap());
    };
    assert!(weigh(&mut grid, &query, Some(120.0), flicker).1 < 300);
    assert!(weigh(&mut grid, &query, Some(99.0), |grid| grid.set_equal_diagonals(true)).0);
}
