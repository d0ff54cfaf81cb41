//! Routes that are given, cut, joined and split into turns.

use tilepath::*;

use crate::{
    ascii::{EIGHT_WAY, FOUR_WAY, Map, cells},
    oracle::close,
    question::Question,
    random::Scene,
    seeds::for_seeds,
};

/// A random query, perhaps at any angle, and its route if it has one.
pub fn any_route(scene: &mut Scene) -> Option<(Question, Route)> {
    let mut question = Question::random(scene);
    if scene.random.bool() {
        question.query = question.query.any_angle(scene.random.f64() / 2.0);
    }
    let route = Pathfinder::new().find(&scene.grid, &question.query).ok()?;
    Some((question, route))
}

/// Holds a route to be the steps of another from one on, with the same points, links and costs.
fn assert_part_of(whole: &Route, from: usize, part: &Route) {
    let before = whole.step(from).unwrap();
    assert_eq!(part.start(), before.cell());
    assert!(part.cells().eq(whole.cells().skip(from).take(part.step_count() + 1)));
    for step in part.steps().skip(1) {
        let own = whole.step(from + step.index()).unwrap();
        assert_eq!((step.cell(), step.point(), step.link()), (own.cell(), own.point(), own.link()));
        assert!(close(own.cost(), before.cost() + step.cost()));
    }
    let last = part.step(part.step_count()).unwrap();
    assert_eq!((last.cell(), last.cost()), (part.end(), part.cost()));
}

#[test]
fn cells_make_a_route_exactly_when_the_oracle_has_each_move() {
    for_seeds(400, |random| {
        let mut scene = Scene::either(random, 10);
        let mover = scene.mover();
        let mut walk = vec![scene.open_cell(&mover)];
        for _ in 0..scene.random.u8(..12) {
            let here = walk[walk.len() - 1];
            let stray = here.offset(scene.random.i32(-1..=1), scene.random.i32(-2..=2));
            let legal = scene.random.choice(scene.world.moves(&mover, here));
            walk.push(legal.filter(|_| scene.random.u8(..9) > 0).map_or(stray, |step| step.0));
        }
        let cost_of = |pair: &[Cell]| {
            let moves = scene.world.moves(&mover, pair[0]).into_iter();
            moves.filter(|step| step.0 == pair[1]).map(|step| step.1).reduce(f64::min)
        };
        let costs: Vec<_> = walk.windows(2).map(cost_of).collect();
        let made = Route::from_cells(&scene.grid, mover.id, walk.clone());
        if scene.world.tile(walk[0]).void {
            assert!(matches!(made, Err(RouteError::StartOutside { .. })));
        } else if scene.world.ground(&mover, walk[0]).is_none() {
            assert!(matches!(made, Err(RouteError::StartBlocked { .. })));
        } else if let Some(at) = costs.iter().position(Option::is_none) {
            let Err(RouteError::IllegalStep { step, cell, .. }) = made else { panic!("{made:?}") };
            assert_eq!((step, cell), (at + 1, walk[at + 1]));
        } else {
            let route = made.unwrap();
            scene.world.assert_legal(&mover, &route);
            assert!(route.cells().eq(walk));
            if !scene.world.minds_bearing(&mover) {
                assert!(close(route.cost(), costs.iter().flatten().sum()));
            }
            assert_eq!((route.goal(), route.profile()), (Some(route.end()), mover.id));
        }
    });
}

#[test]
fn cells_that_make_no_route_say_why() {
    let mut map = Map::new("S#G", FOUR_WAY);
    let ends = [map.at('S'), map.at('G')];
    map.grid.add_link(Link::two_way(ends[0], ends[1], u32::MAX)).unwrap();
    let removed = map.grid.add_profile(Profile::new().key(Key(1))).unwrap();
    map.grid.remove_profile(removed).unwrap();
    let error = |cells: &mut dyn Iterator<Item = Cell>| {
        Route::from_cells(&map.grid, ProfileId::default(), cells).unwrap_err()
    };
    assert!(matches!(error(&mut [].into_iter()), RouteError::NoGoal { .. }));
    assert!(matches!(error(&mut ends.into_iter().cycle()), RouteError::TooLong { .. }));
    let far = [ends[0], Cell::new(i32::MAX, i32::MIN)];
    assert!(matches!(error(&mut far.into_iter()), RouteError::IllegalStep { step: 1, .. }));
    let unknown = Route::from_cells(&map.grid, removed, ends);
    assert!(matches!(unknown, Err(RouteError::UnknownProfile { .. })));

    let to_and_fro = ends.into_iter().cycle().take(12_001);
    let dear = Route::from_cells(&map.grid, ProfileId::default(), to_and_fro).unwrap();
    assert!(matches!(dear.followed_by(&dear), Err(RouteError::TooLong { .. })));
}

#[test]
fn the_rest_of_a_route_is_the_same_steps_until_an_edit_cuts_one() {
    for_seeds(500, |random| {
        let mut scene = Scene::either(random, 16);
        let Some((Question { query, mover, .. }, route)) = any_route(&mut scene) else { return };
        let from = scene.random.usize(..=route.step_count());
        let rest = route.rest_for(&scene.grid, &query, from).unwrap();
        assert_part_of(&route, from, &rest);
        assert_eq!((rest.end(), rest.goal()), (route.end(), route.goal().or(Some(route.end()))));
        assert_eq!(rest.change(&scene.grid, 0), None);

        let Ok(route) = Route::from_cells(&scene.grid, mover.id, route.cells()) else { return };
        (0..9).for_each(|_| scene.edit());
        let world = &scene.world;
        let is_cut = |step: &Step| {
            let moves = world.moves(&mover, route.step(step.index() - 1).unwrap().cell());
            !moves.iter().any(|it| it.0 == step.cell() && it.2.is_some() == step.link().is_some())
        };
        match (
            route.rest_for(&scene.grid, &query.cost_limit(1e18), 0),
            route.steps().skip(1).find(is_cut),
        ) {
            (Err(RouteError::StartBlocked { .. } | RouteError::StartOutside { .. }), _) => {
                assert_eq!(world.ground(&mover, route.start()), None);
            }
            (Err(RouteError::IllegalStep { step, cell, .. }), Some(cut)) => {
                assert_eq!((step, cell), (cut.index(), cut.cell()));
            }
            (Ok(rest), None) => {
                assert!(rest.cells().eq(route.cells()));
                world.assert_legal(&mover, &rest);
            }
            other => panic!("{other:?}"),
        }
    });
}

#[test]
fn a_client_finds_links_and_profiles_under_its_own_ids() {
    let [mut server, mut client] = [(); 2].map(|()| Map::new("S.#3G", FOUR_WAY));
    let bridge = Link::one_way(Cell::new(1, 0), Cell::new(3, 0), 2);
    let flyer = Profile::new().ignore_costs();
    client.grid.add_link(Link::one_way(Cell::new(1, 0), Cell::new(0, 0), 0)).unwrap();
    client.grid.add_profile(Profile::new().key(Key(0))).unwrap();
    client.grid.set_cost(Cell::new(1, 0), 5).unwrap();
    let [sent, own] = [&mut server, &mut client].map(|map| {
        (map.grid.add_link(bridge).unwrap(), map.grid.add_profile(flyer.clone()).unwrap())
    });
    let route = server.find(server.query().profile(sent.1)).unwrap();
    let rest = |query: RouteQuery, from| route.rest_for(&client.grid, &query, from);
    let walked = rest(client.query().profile(own.1), 0).unwrap();
    assert_eq!((walked.step(2).unwrap().link(), walked.profile()), (Some(own.0), own.1));
    assert_eq!([walked.cost(), rest(client.query(), 0).unwrap().cost()], [4.0, 8.0]);

    assert!(matches!(rest(client.query().cost_limit(7.0), 0), Err(RouteError::OverLimit { .. })));
    assert!(matches!(rest(client.query(), 4), Err(RouteError::IllegalStep { step: 4, .. })));
    let on_the_goal = Units::new().ally(client.at('G'));
    for query in [client.query().among(&on_the_goal), client.query().avoid([client.at('G')])] {
        assert!(matches!(rest(query, 1), Err(RouteError::IllegalStep { step: 3, .. })));
    }
    let hexagons = Grid::new(5, 1, Topology::Hex(HexLayout::Row)).unwrap();
    let elsewhere = route.rest_for(&hexagons, &client.query(), 0);
    assert!(matches!(elsewhere, Err(RouteError::IllegalStep { step: 1, .. })));
}

#[test]
fn a_line_at_any_angle_is_cut_by_a_wall_that_it_grazes_and_repriced_by_mud() {
    let mut grid = Grid::new(12, 4, EIGHT_WAY).unwrap();
    let query = RouteQuery::new(Cell::new(0, 0), Cell::new(11, 1)).any_angle(0.45);
    let route = Pathfinder::new().find(&grid, &query).unwrap();
    grid.set_cost(Cell::new(2, 0), 4).unwrap();
    let muddy = route.rest_for(&grid, &query, 0).unwrap();
    assert!(muddy.cells().eq(route.cells()) && close(muddy.cost(), 13.0 + 2f64.sqrt()));

    grid.set_blocked(Cell::new(3, 1), true).unwrap();
    assert!(Route::from_cells(&grid, ProfileId::default(), route.cells()).is_ok());
    let refused = route.rest_for(&grid, &query, 1);
    assert!(matches!(refused, Err(RouteError::IllegalStep { step: 3, .. })), "{refused:?}");
}

#[test]
fn a_way_out_leads_through_walls_only_for_a_mover_that_is_shut_in() {
    let mut map = Map::new("##.G", FOUR_WAY);
    let query = RouteQuery::new(Cell::new(0, 0), map.at('G'));
    let route = map.find(query.clone().escape()).unwrap();
    assert_eq!(route.rest_for(&map.grid, &query.clone().escape(), 0).as_ref(), Ok(&route));
    assert!(matches!(route.rest_for(&map.grid, &query, 0), Err(RouteError::StartBlocked { .. })));
    map.grid.set_blocked(Cell::new(0, 0), false).unwrap();
    let refused = route.rest_for(&map.grid, &query.escape(), 0);
    assert!(matches!(refused, Err(RouteError::IllegalStep { step: 1, .. })));
}

#[test]
fn turns_are_as_long_as_their_points_allow_and_join_up_again() {
    for_seeds(500, |random| {
        let mut scene = Scene::either(random, 16);
        let Some((_, route)) = any_route(&mut scene) else { return };
        let [first, points] = [(); 2].map(|()| f64::from(scene.random.u8(..7)));
        let turns = route.turns_with_first(first, points).unwrap();
        let mut from = 0;
        for (number, turn) in turns.iter().enumerate() {
            assert_part_of(&route, from, turn);
            let left = if number == 0 { first } else { points };
            let spent = route.step(from).unwrap().cost();
            let fits =
                route.steps().skip(from + 1).take_while(|it| it.cost() - spent <= left + 1e-5);
            assert_eq!(turn.step_count(), fits.count().max(usize::from(left >= points)));
            from += turn.step_count();
            assert_eq!(turn.goal(), route.goal().filter(|_| from == route.step_count()));

            let mut follower = Follower::new(&scene.grid, turn.clone(), Point::ZERO);
            assert!(std::iter::from_fn(|| follower.advance()).eq(turn.steps().skip(1)));
        }
        assert_eq!(from, route.step_count());
        if let Some(whole) =
            turns.into_iter().reduce(|so_far, next| so_far.followed_by(&next).unwrap())
        {
            assert!(whole.steps().eq(route.steps()) && whole.cells().eq(route.cells()));
            assert_eq!(
                (whole.goal(), whole.change(&scene.grid, 0)),
                (route.goal(), route.change(&scene.grid, 0))
            );
        }
    });
}

#[test]
fn a_step_that_is_dearer_than_a_turn_takes_one_of_its_own() {
    let map = Map::new("S9..G", FOUR_WAY);
    let route = map.find(map.query()).unwrap();
    let steps = |turns: Vec<Route>| turns.iter().map(Route::step_count).collect::<Vec<_>>();
    assert_eq!(route.turns(2.0).map(steps), Ok(vec![1, 2, 1]));
    assert_eq!(route.turns_with_first(1.0, 2.0).map(steps), Ok(vec![0, 1, 2, 1]));
    assert!(matches!(route.turns(f64::NAN), Err(RouteError::InvalidLimit { .. })));
    assert!(matches!(route.turns_with_first(-1.0, 2.0), Err(RouteError::InvalidLimit { .. })));
}

#[test]
fn routes_join_only_end_to_start_and_for_one_profile() {
    let mut grid = Grid::new(3, 1, FOUR_WAY).unwrap();
    let flyer = grid.add_profile(Profile::new().ignore_costs()).unwrap();
    let along = |profile, places| Route::from_cells(&grid, profile, cells(places)).unwrap();
    let first = along(ProfileId::default(), [(0, 0), (1, 0)]);
    for next in [first.clone(), along(flyer, [(1, 0), (2, 0)])] {
        assert!(matches!(first.followed_by(&next), Err(RouteError::NotJoined { .. })));
    }
}

#[test]
fn a_cost_that_was_rounded_to_f32_buys_its_route() {
    let grid = Grid::new(40, 40, EIGHT_WAY).unwrap();
    let mut finder = Pathfinder::new();
    let start = Cell::new(0, 0);
    for goal in (1..20).map(|at| Cell::new(2 * at, at)) {
        let query = RouteQuery::new(start, goal);
        let route = finder.find(&grid, &query).unwrap();
        let rounded = route.cost() as f32;
        for (limit, buys) in [(rounded, true), (rounded.next_down().next_down(), false)] {
            let limit = f64::from(limit);
            let mut range = MoveRange::new(start, limit);
            range.update(&grid).unwrap();
            let mut costs = CostMatrix::new([start], [goal]).cost_limit(limit);
            costs.update(&grid).unwrap();
            let bought = [
                finder.find(&grid, &query.clone().cost_limit(limit)).is_ok(),
                range.cost(goal).is_some(),
                !route.cut_at(limit).is_partial(),
                route.turns(limit).unwrap().len() == 1,
                costs.cost(0, 0).is_some(),
            ];
            assert_eq!(bought, [buys; 5], "to {goal} for {limit}");
        }
    }
}
