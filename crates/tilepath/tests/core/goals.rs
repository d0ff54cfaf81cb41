//! Goals that are made of parts: unions, rings and sight.

use std::task::Poll;

use tilepath::*;

use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY, Map},
    oracle::close,
    parts::Part,
    question::Question,
    random::{Aim, Scene},
    seeds::for_seeds,
    work::counted,
};

#[test]
fn a_goal_is_met_on_the_cells_that_the_oracle_names() {
    for_seeds(250, |random| {
        let mut scene = Scene::either(random, 12);
        let mover = scene.mover();
        let aim = scene.parts();
        let goal = aim.goal();
        let mut field = Field::toward(goal.clone()).profile(mover.id);
        for _ in 0..3 {
            while field.update_some(&scene.grid, &mut Budget::new(9)).is_pending() {}
            for cell in scene.world.area.grown(1).cells() {
                let is_met = scene.world.area.contains(cell)
                    && scene.world.ground(&mover, cell).is_some()
                    && aim.is_met(&scene.world, &mover, cell);
                let is_seed = field.cost(cell).is_some() && field.next(cell).is_none();
                let found = (goal.is_met_at(&scene.grid, mover.id, cell), is_seed);
                assert_eq!(found, (is_met, is_met), "{cell} for {aim:?} and {mover:?}");
            }
            (0..4).for_each(|_| scene.edit());
        }
    });
}

#[test]
fn a_route_to_parts_equals_dijkstra_and_names_the_part_that_it_met() {
    for_seeds(250, |random| {
        let mut scene = Scene::either(random, 14);
        let mut finder = Pathfinder::new();
        for _ in 0..4 {
            let aim = scene.parts();
            let question = Question::aimed(&mut scene, |_, _| aim.clone());
            finder.begin(&question.query);
            let answer = loop {
                match finder.resume(&scene.grid, &mut Budget::new(scene.random.u64(1..80))) {
                    Poll::Ready(answer) => break answer,
                    Poll::Pending => scene.edit(),
                }
            };
            question.assert_answered_by(&scene.world, &answer);
            let Aim::Parts(parts) = &aim else { unreachable!() };
            if let Some((end, goal)) = answer.ok().and_then(|it| Some((it.end(), it.goal()?))) {
                let is_met = |part: &Part| part.is_met(&scene.world, &question.mover, end);
                assert!(parts.iter().any(|part| part.target.contains(goal) && is_met(part)));
            }
            scene.upkeep();
        }
    });
}

#[test]
fn beside_a_building_is_the_cheapest_cell_that_touches_it() {
    let map = Map::new("......./...###./S..###./...###./.......", EIGHT_WAY);
    let building = Area::new(Cell::new(3, 1), Cell::new(5, 3));
    let route = map.find(RouteQuery::new(map.at('S'), Goal::beside_area(building))).unwrap();
    assert_eq!((route.cost(), route.goal()), (2.0, Some(Cell::new(3, 2))));
}

#[test]
fn a_target_does_not_hide_itself() {
    // A pillar hides the near cell of the wall, and the line to the far one passes through the near one.
    let map = Map::new("S..../..###", FOUR_WAY);
    let wall = Area::new(Cell::new(3, 1), Cell::new(4, 1));
    let is_seen = |target: Area| {
        let goal = Goal::within_area(target, 9.0).in_sight();
        goal.is_met_at(&map.grid, ProfileId::default(), map.at('S'))
    };
    assert!(is_seen(wall) && wall.cells().all(|cell| !is_seen(cell.into())));
}

#[test]
fn a_union_takes_the_simplest_form_whatever_the_order() {
    let cells: Vec<_> = (0..40).map(|at| Cell::new(at * 7 % 11, at % 5)).collect();
    let beside = cells.iter().map(|&cell| Goal::beside(cell));
    assert_eq!(Goal::union(beside.clone()), Goal::union(beside.clone().rev().chain(beside)));
    assert_eq!(Goal::union(cells.iter().map(|&cell| cell.into())), Goal::any_of(cells.clone()));
    assert_eq!(Goal::union([Goal::beside(cells[0]), Goal::any_of([])]), Goal::beside(cells[0]));
    let ranges = cells.iter().map(|&cell| Goal::within(cell, 4.0));
    assert_eq!(
        Goal::union(ranges.clone()).at_least(2.0).in_sight(),
        Goal::union(ranges.map(|goal| goal.in_sight().at_least(2.0)))
    );
}

#[test]
fn a_goal_that_cannot_be_met_says_why() {
    let map = Map::new("S.#G", FOUR_WAY);
    let error = |goal| map.find(RouteQuery::new(map.at('S'), goal)).unwrap_err();
    let near = || Goal::within(map.at('S'), 1.0);
    assert!(matches!(error(Goal::union([])), RouteError::NoGoal { .. }));
    for bad in [-1.0, f64::NAN] {
        let area = map.grid.area();
        let in_a_union = Goal::union([near(), Goal::within(map.at('G'), bad)]);
        for goal in [Goal::within_area(area, bad), near().at_least(bad), in_a_union.in_sight()] {
            assert!(!goal.is_met_at(&map.grid, ProfileId::default(), map.at('S')));
            assert!(matches!(error(goal), RouteError::InvalidLimit { .. }));
        }
    }
    assert!(matches!(error(near().at_least(f64::INFINITY)), RouteError::Unreachable { .. }));
    let off_the_map = Goal::from(Area::new(Cell::new(9, 0), Cell::new(9, 9)));
    let outside = Goal::union([off_the_map.clone(), Goal::beside(Cell::new(-9, 0))]);
    assert!(matches!(error(outside), RouteError::GoalOutside { .. }));
    let walled = Goal::union([off_the_map, map.at('#').into()]);
    assert!(matches!(error(walled), RouteError::GoalBlocked { .. }));
}

#[test]
fn the_largest_numbers_are_safe() {
    let corner = |at| Cell::new(at, at).on_floor(at);
    let all = Area::new(corner(i32::MIN), corner(i32::MAX));
    let far = Area::new(Cell::new(i32::MAX, i32::MIN), Cell::new(i32::MAX - 3, i32::MAX));
    for topology in
        [EIGHT_WAY, Topology::Staggered(Diagonals::Never), Topology::Hex(HexLayout::RowOdd)]
    {
        let grid = Grid::new(5, 5, topology).unwrap();
        let find = |goal| {
            Pathfinder::new().find(&grid, &RouteQuery::new(Cell::new(1, 1), goal).or_nearest())
        };
        for area in [all, far] {
            let parts =
                [Goal::within_area(area, f64::INFINITY), Goal::within_steps(area, u32::MAX)];
            for goal in parts.clone().into_iter().chain([Goal::union(parts)]) {
                assert!(!find(goal.clone()).unwrap().is_partial());
                assert_eq!(find(goal.in_sight()).unwrap().is_partial(), area == far);
            }
            assert!(find(Goal::beside_area(area)).unwrap().is_partial());
        }
    }
}

#[test]
fn five_hundred_parts_cost_about_what_a_list_of_their_cells_does() {
    let mut random = fastrand::Rng::with_seed(3);
    let grid = Grid::new(512, 512, EIGHT_WAY).unwrap();
    let items: Vec<_> =
        (0..500).map(|_| Cell::new(random.i32(99..511), random.i32(1..511))).collect();
    let round = |&item| Area::from(item).grown(1).cells().filter(move |&cell| cell != item);
    let goals = [
        Goal::any_of(items.iter().flat_map(round)),
        Goal::union(items.iter().copied().map(Goal::beside)),
    ];
    let [list, union] = goals.map(|goal| counted(&grid, &RouteQuery::new(Cell::new(0, 0), goal)));
    assert_eq!(list.0.unwrap().cost(), union.0.unwrap().cost());
    assert!(2 * union.1 < 3 * list.1, "{} steps against {}", union.1, list.1);

    // Parts that overlap cost what their cells do, and not that for each of them. Measuring one takes over a step.
    let wide = Goal::union(items.iter().map(|&item| Goal::within(item, 90.0)));
    let work = counted(&grid, &RouteQuery::new(Cell::new(0, 0), wide)).1;
    assert!(work < 2 * grid.area().cell_count(), "{work} steps");
}

#[test]
fn sight_from_any_distance_costs_only_the_way_to_it() {
    let mut grid = Grid::new(1000, 1000, EIGHT_WAY).unwrap();
    (498..503).for_each(|y| grid.set_blocked(Cell::new(11, y), true).unwrap());
    let goal = Goal::within(Cell::new(900, 500), f64::INFINITY).in_sight();
    let (route, work) = counted(&grid, &RouteQuery::new(Cell::new(10, 500), goal));
    assert_eq!(route.unwrap().cost(), 3.0);
    assert!(work < 10_000, "{work} steps");
}

#[test]
fn a_search_in_slices_sees_through_a_wall_that_has_since_gone() {
    let mut map = Map::new("S......#...T/........#.../............", FOUR_WAY);
    for range in [20.0, f64::INFINITY] {
        let wall = Cell::new(7, 0);
        map.grid.set_blocked(wall, true).unwrap();
        let mut finder = Pathfinder::new();
        finder.begin(&RouteQuery::new(map.at('S'), Goal::within(map.at('T'), range).in_sight()));
        for _ in 0..2 {
            assert!(finder.resume(&map.grid, &mut Budget::new(1)).is_pending());
        }
        map.grid.set_blocked(wall, false).unwrap();
        let found = finder.resume(&map.grid, &mut Budget::unlimited());
        assert_eq!(found.map_ok(|route| route.cost()), Poll::Ready(Ok(0.0)));
    }
}

#[test]
fn a_field_of_valued_goals_equals_dijkstra_through_any_edits() {
    for_seeds(120, |random| {
        let mut scene = Scene::either(random, 9);
        let mover = scene.mover();
        let count = scene.random.u8(1..6);
        let mut valued = || (scene.aim(&mover), f64::from(scene.random.u8(..24)) / 2.0);
        let aims: Vec<_> = (0..count).map(|_| valued()).collect();
        let goals = aims.iter().map(|(aim, value)| (aim.goal(), *value));
        let mut field = Field::toward_valued(goals).profile(mover.id);
        for _ in 0..4 {
            _ = field.update_some(&scene.grid, &mut Budget::new(scene.random.u64(..200)));
            (0..3).for_each(|_| scene.edit());
            field.update(&scene.grid).unwrap();
            let world = &scene.world;
            let value_at = |cell| {
                let met = aims.iter().filter(|(aim, _)| aim.is_met(world, &mover, cell));
                met.map(|(_, value)| *value).reduce(f64::min)
            };
            let ends: Vec<_> =
                world.area.cells().filter_map(|cell| Some((cell, value_at(cell)?))).collect();
            for start in world.area.cells().skip(scene.random.usize(..3)).step_by(3) {
                let costs = world.costs_from(&mover, start);
                let sums = ends.iter().filter_map(|(end, value)| Some(costs.get(end)? + value));
                let Some(least) = sums.reduce(f64::min) else {
                    assert_eq!(field.cost(start), None);
                    continue;
                };
                let route = field.route(&scene.grid, start).unwrap();
                world.assert_legal(&mover, &route);
                assert!(close(field.cost(start).unwrap(), least), "from {start} to {aims:?}");
                assert!(close(route.cost() + value_at(route.end()).unwrap(), least));
            }
        }
    });
}

#[test]
fn a_value_must_be_0_or_more_and_may_be_huge() {
    let map = Map::new("S.G", FOUR_WAY);
    let cost = |value| {
        let mut field = Field::toward_valued([(map.at('G'), value)]);
        field.update(&map.grid).map(|()| field.cost(map.at('S')))
    };
    assert!(matches!(cost(-1.0), Err(RouteError::InvalidLimit { .. })));
    assert!(matches!(cost(f64::NAN), Err(RouteError::InvalidLimit { .. })));
    assert_eq!(cost(f64::INFINITY), Ok(Some(f64::from(u32::MAX) + 2.0)));
}
