//! What a replayable scheduler does follows from what the grid holds, and not from how it came to that.

use tilepath::{internal::*, *};

use crate::{
    question::Question,
    random::{Mix, Scene, any_topology},
    seeds::for_seeds,
};

fn answer(
    scheduler: &mut Scheduler<()>,
    grid: &Grid,
    query: &RouteQuery,
) -> (Result<Route, RouteError>, u64) {
    let mut budget = Budget::new(1 << 40);
    scheduler.request((), query.clone());
    (scheduler.run_replayably(grid, &mut budget).remove(0).result, budget.spent())
}

fn kept_within_budgets(grid: &mut Grid) {
    _ = grid.prepare_some(ProfileId::default(), &mut Budget::new(0));
}

fn use_each_rule_and_undo_it(grid: &mut Grid) {
    let cell = grid.area().min_cell();
    let other = grid.topology().neighbors(cell).find(|&other| grid.edge(cell, other).is_some());
    let Some(other) = other else { return };
    let (tile, height) = (grid.tile(cell), grid.height(cell));
    let (edge, cost) = (grid.edge(cell, other).unwrap(), grid.step_cost(cell, other));
    let mut door = tile;
    door.door = true;
    for (tile, height, edge, cost) in [(door, 7, Edge::Wall, 3), (tile, height, edge, cost)] {
        grid.set_tile(cell, tile).unwrap();
        grid.set_height(cell, height).unwrap();
        grid.set_edge(cell, other, edge).unwrap();
        grid.set_step_cost(cell, other, cost).unwrap();
    }
}

#[test]
fn a_grid_with_a_history_answers_as_a_new_one_does_and_with_the_same_work() {
    for_seeds(120, |mut random| {
        let mut rare = || u32::from(random.u8(..3) == 0) * 4;
        let mix = Mix {
            costs: rare(),
            edges: rare(),
            links: rare(),
            walls: 8 + rare() * 50,
            oddities: rare(),
        };
        let topology = any_topology(&mut random);
        let mut scene = if random.bool() {
            Scene::new(random, topology, mix, 48, 1)
        } else {
            Scene::mixed(random, 40)
        };
        kept_within_budgets(&mut scene.grid);
        use_each_rule_and_undo_it(&mut scene.grid);
        let (mut veteran, mut fingerprint) = (Scheduler::new(), Fingerprint::default());
        for _ in 0..6 {
            let saved = scene.grid.to_bytes().unwrap();
            let before = fingerprint.of(&scene.grid);
            (0..scene.random.u8(..30)).for_each(|_| scene.edit());
            let query = Question::random(&mut scene).query;
            let mut fresh = Grid::from_bytes(&scene.grid.to_bytes().unwrap()).unwrap();
            kept_within_budgets(&mut fresh);
            assert_eq!(
                answer(&mut veteran, &scene.grid, &query),
                answer(&mut Scheduler::new(), &fresh, &query)
            );
            let after = fingerprint.of(&scene.grid);
            assert_eq!(after, Fingerprint::default().of(&fresh));
            assert!(after == before || saved != scene.grid.to_bytes().unwrap());
        }
    });
}

#[test]
fn a_search_that_overdraws_a_budget_is_paid_for_later() {
    let mut grid = Grid::new(64, 64, Topology::default()).unwrap();
    kept_within_budgets(&mut grid);
    let query =
        RouteQuery::new(Cell::new(0, 0), Cell::new(63, 40)).method(Method::AStar(Heuristic::None));
    let work = answer(&mut Scheduler::new(), &grid, &query).1;
    let alone = crate::work::counted(&grid, &query).1;
    assert!(work.abs_diff(alone) < 100, "{work} against {alone}");

    let mut scheduler = Scheduler::new();
    (0..2).for_each(|key| scheduler.request(key, query.clone()));
    assert_eq!(scheduler.run_replayably(&grid, &mut Budget::new(100)).len(), 1);

    let mut restored = Scheduler::new();
    restored.set_backlog(scheduler.backlog());
    let frame = (1..).find(|_| !restored.run_replayably(&grid, &mut Budget::new(100)).is_empty());
    assert_eq!(frame, Some(work / 100));
}

#[test]
fn a_fingerprint_changes_with_each_kind_of_edit() {
    let [a, b] = [Cell::new(1, 1), Cell::new(2, 1)];
    let edits: [fn(&mut Grid, Cell, Cell); 9] = [
        |grid, a, _| grid.set_height(a, 2).unwrap(),
        |grid, a, b| grid.set_step_cost(a, b, 2).unwrap(),
        |grid, a, b| grid.set_edge(a, b, Edge::Door).unwrap(),
        |grid, _, _| grid.set_wrap(Wrap::X).unwrap(),
        |grid, _, _| grid.set_eye_height(Some(1)),
        |grid, a, _| grid.set_cost(a, 2).unwrap(),
        |grid, a, b| grid.set_edge(a, b, Edge::OneWay).unwrap(),
        |grid, a, b| _ = grid.add_link(Link::one_way(a, b, 1)).unwrap(),
        |grid, _, _| grid.set_equal_diagonals(true),
    ];
    let (mut grid, mut fingerprint) =
        (Grid::new(4, 4, Topology::default()).unwrap(), Fingerprint::default());
    for edit in edits {
        let before = fingerprint.of(&grid);
        edit(&mut grid, a, b);
        assert_ne!(fingerprint.of(&grid), before);
    }
}

#[test]
fn a_registry_brings_back_links_and_profiles_under_their_ids() {
    let mut grid = Grid::new(9, 1, Topology::default()).unwrap();
    let link = grid.add_link(Link::one_way(Cell::new(0, 0), Cell::new(8, 0), 1)).unwrap();
    let profile = grid.add_profile(Profile::new().ignore_costs()).unwrap();
    let registry = Registry::of(&grid);
    grid.remove_link(link).unwrap();
    grid.remove_profile(profile).unwrap();
    grid.add_link(Link::one_way(Cell::new(0, 0), Cell::new(8, 0), 0)).unwrap();
    grid.add_profile(Profile::new().key(Key(1))).unwrap();

    registry.restore(&mut grid);
    let query = RouteQuery::new(Cell::new(0, 0), Cell::new(8, 0)).profile(profile);
    let route = Pathfinder::new().find(&grid, &query).unwrap();
    assert_eq!((route.cost(), route.step(1).unwrap().link()), (1.0, Some(link)));
    assert_eq!(grid.profiles().count(), 2);
}

#[test]
fn a_thin_wall_that_has_gone_adds_no_work() {
    let (mut grid, query) = crate::work::switchbacks(Topology::default(), true);
    kept_within_budgets(&mut grid);
    let before = answer(&mut Scheduler::new(), &grid, &query);
    for edge in [Edge::Wall, Edge::Open] {
        grid.set_edge(Cell::new(9, 9), Cell::new(9, 10), edge).unwrap();
    }
    assert_eq!(answer(&mut Scheduler::new(), &grid, &query), before);
}
