//! Orders that wait, keep up, take shortcuts or have waypoints.

use crate::support::*;

fn searches_in(game: &mut Game, frames: usize) -> f64 {
    let searches = (0..frames).map(|_| {
        game.update();
        game.gauge(&PathfindingPlugin::SEARCHES_FINISHED)
    });
    searches.sum()
}

#[test]
fn an_agent_that_waits_goes_on_when_a_door_opens_again() {
    for kind in KINDS {
        let (mut game, level) = Game::on(".........");
        let request = PathRequest::to(cell(8, 0)).wait_if_unreachable();
        let agent = game.agent_of(kind, cell(0, 0), request);
        game.frames(15);
        game.insert(level.tile(cell(5, 0)), Obstacle::default());
        game.frames(50);
        assert_is!(game.status(agent), PathStatus::WaitingForWay { .. });
        assert!(game.status(agent).has_order() && !game.status(agent).is_moving());
        game.remove::<Obstacle>(level.tile(cell(5, 0)));
        game.finish(agent);
        assert_eq!(game.ends(agent), [End::Arrived(Some(cell(8, 0)))], "{kind:?}");
    }
}

#[test]
fn waiting_costs_no_search_until_an_edit_could_help() {
    let (mut game, level) = Game::on("...#.#.../...#.#.../...#.#...");
    let agent = game.agent(cell(0, 0), PathRequest::to(cell(8, 0)).wait_if_unreachable());
    assert_eq!(searches_in(&mut game, 30), 1.0);
    game.insert(level.tile(cell(1, 2)), Obstacle::default());
    game.insert(level.tile(cell(7, 1)), TileCost::new(5));
    assert_eq!(searches_in(&mut game, 30), 0.0);
    game.edit::<TileTextureIndex>(level.tile(cell(5, 1))).0 = 0;
    assert_eq!(searches_in(&mut game, 30), 0.0);
    game.edit::<TileTextureIndex>(level.tile(cell(3, 1))).0 = 0;
    assert_eq!(searches_in(&mut game, 5), 1.0);
    assert_eq!(game.finish(agent), End::Arrived(Some(cell(8, 0))));
}

#[test]
fn an_agent_that_waits_goes_on_when_it_gets_a_key_or_its_target_comes_out() {
    let (mut game, level) = Game::on(".......");
    game.insert(level.tile(cell(3, 0)), TileRule::new().lock(Key(1)));
    let target = game.spawn(at(cell(6, 0)));
    let keyed = game.agent(cell(0, 0), PathRequest::to(cell(5, 0)).wait_if_unreachable());
    let chaser = game.agent(cell(0, 0), PathRequest::to(target).wait_if_unreachable());
    game.frames(10);
    game.insert(keyed, NavProfile(Profile::new().key(Key(1))));
    assert_eq!(game.finish(keyed), End::Arrived(Some(cell(5, 0))));
    game.insert(target, at(cell(2, 0)));
    assert_eq!(game.finish(chaser), End::Arrived(Some(cell(2, 0))));
}

#[test]
fn a_wait_that_is_too_long_ends_as_the_order_would_have() {
    let (mut game, _) = Game::on("...#.");
    let request = PathRequest::to(cell(4, 0)).wait_at_most(1.0);
    let strict = game.agent(cell(0, 0), request.clone());
    let lenient = game.agent(cell(2, 0), request.or_nearest());
    game.frames(48);
    assert_eq!(game.log().ends, []);
    game.frames(6);
    assert_is!(game.ends(strict).as_slice(), [End::Failed(PathFailure::Unreachable { .. })]);
    assert_eq!(game.ends(lenient), [End::Arrived(None)]);
}

fn frames_until_it_waits(game: &mut Game, agent: Entity) -> usize {
    let mut frames = 0;
    game.until(|game| {
        frames += 1;
        matches!(game.status(agent), PathStatus::WaitingForWay { .. })
    });
    frames
}

#[test]
fn a_wait_behind_one_who_never_moves_ends() {
    for kind in [Kind::OnTiles, Kind::Free] {
        let (mut game, _) = Game::on(".......");
        game.spawn((at(cell(3, 0)), NavBody::new(0.45)));
        let agent = game.agent_of(kind, cell(0, 0), PathRequest::to(cell(6, 0)).wait_at_most(5.0));
        let one_try = frames_until_it_waits(&mut game, agent);
        game.frames(245);
        assert_eq!(game.ends(agent), [], "{kind:?}");
        game.frames(if kind == Kind::OnTiles { one_try + 50 } else { 5 * one_try });
        assert_is!(game.ends(agent).as_slice(), [End::Failed(PathFailure::Blocked { .. })]);
    }
}

#[test]
fn a_wait_starts_afresh_behind_the_next_blocker() {
    let (mut game, _) = Game::on("..........");
    let [first, _] = [3, 7].map(|x| game.spawn((at(cell(x, 0)), NavBody::new(0.45))));
    let request = PathRequest::to(cell(9, 0)).wait_at_most(20.0);
    let agent = game.agent_of(Kind::OnTiles, cell(0, 0), request);
    frames_until_it_waits(&mut game, agent);
    game.frames(900);
    game.despawn(first);
    game.until(|game| game.position(agent).x == 6.0);
    frames_until_it_waits(&mut game, agent);
    game.frames(990);
    assert_eq!(game.ends(agent), []);
    assert_is!(game.finish(agent), End::Failed(PathFailure::Blocked { .. }));
}

#[test]
fn a_failure_that_cannot_pass_is_not_waited_out() {
    let (mut game, _) = Game::on("...#.");
    let target = game.spawn(at(cell(4, 0)));
    let agent = game.agent(cell(0, 0), PathRequest::to(target).wait_if_unreachable());
    game.frames(5);
    game.despawn(target);
    assert_is!(game.finish(agent), End::Failed(PathFailure::TargetGone { .. }));
}

#[test]
fn an_occupant_that_waits_goes_on_when_its_blocker_leaves() {
    let (mut game, _) = Game::on(".......");
    let blocker = game.spawn((at(cell(3, 0)), Occupant::default().holding_ground()));
    let request = PathRequest::to(cell(6, 0)).wait_if_unreachable();
    let agent = game.agent_of(Kind::OnTiles, cell(0, 0), request);
    game.until(|game| matches!(game.status(agent), PathStatus::WaitingForWay { .. }));
    game.despawn(blocker);
    assert_eq!(game.finish(agent), End::Arrived(Some(cell(6, 0))));
}

#[test]
fn an_order_toward_chunks_that_have_yet_to_come_waits_or_goes_as_near_as_it_can() {
    let mut game = Game::new();
    let world = game.spawn(());
    let chunk = |game: &mut Game, x: i32| {
        let tiles = NavArray::from_fn(UVec2::splat(4), TILE, |_| TileRule::new());
        game.spawn((tiles, OnGrid(world), CellOffset(IVec2::new(x, 0)), at(cell(x, 0))));
        game.frames(40);
    };
    let request = PathRequest::to(cell(10, 1)).wait_if_unreachable();
    let patient = game.walker(cell(0, 1), request.clone());
    let eager = game.walker(cell(0, 1), request.or_nearest());
    for x in [0, 4] {
        chunk(&mut game, x);
        assert_eq!(game.position(patient), Vec2::new(0.0, 1.0));
        assert_eq!(game.position(eager), Vec2::new(x as f32 + 3.0, 1.0));
        assert_is!(game.status(eager), PathStatus::WaitingForWay { .. });
    }
    chunk(&mut game, 8);
    for agent in [patient, eager] {
        assert_eq!(game.ends(agent), [End::Arrived(Some(cell(10, 1)))]);
    }
}

#[test]
fn a_companion_follows_for_good_and_neither_stops_nor_turns_back() {
    for kind in KINDS {
        let (mut game, _) = Game::on(&open_ground(40, 3));
        let leader = game.spawn((at(cell(3, 1)), Walker::new(3.0)));
        let request = PathRequest::to(Goal::beside(leader)).keep_up();
        let companion = game.agent_of(kind, cell(0, 1), request);
        game.frames(40);
        assert_is!(game.status(companion), PathStatus::KeepingUp { .. });
        assert_eq!(searches_in(&mut game, 30), 0.0);

        game.insert(leader, PathRequest::to(cell(38, 1)));
        game.frames(50);
        while game.has::<PathRequest>(leader) {
            let before = game.position(companion);
            game.update();
            assert!(game.position(companion).x > before.x, "{kind:?} at {before}");
            assert!(game.position(leader).x - game.position(companion).x < 3.0);
        }
        game.frames(60);
        assert_is!(game.status(companion), PathStatus::KeepingUp { .. });
        assert_eq!(game.position(companion).round(), Vec2::new(37.0, 1.0));
        assert_eq!(game.ends(companion), []);
        game.remove::<PathRequest>(companion);
        assert_eq!(*game.get::<Walker>(companion), Walker::new(5.0));
    }
}

#[test]
fn a_companion_stands_while_it_is_in_range_and_returns_when_it_is_moved() {
    let (mut game, _) = Game::on(&open_ground(12, 3));
    let leader = game.spawn(at(cell(5, 1)));
    let companion = game.agent(cell(4, 1), PathRequest::to(Goal::within(leader, 3.0)).keep_up());
    game.frames(5);
    game.insert(leader, at(cell(6, 2)));
    assert_eq!(searches_in(&mut game, 10), 0.0);
    game.insert(companion, at(cell(0, 2)));
    game.frames(60);
    assert_eq!(game.position(companion), Vec2::new(3.0, 2.0));
}

#[test]
fn only_agents_that_could_gain_take_a_shortcut() {
    let (mut game, _) = Game::on(&open_ground(30, 9));
    let tower = game.cover(cell(5, 0), cell(5, 7), Obstacle::default());
    let request = PathRequest::to(cell(29, 0));
    let plain = game.agent(cell(0, 0), request.clone());
    let keen = game.agent(cell(0, 0), request.clone().take_shortcuts());
    let past_it = game.agent(cell(12, 5), request.take_shortcuts());
    game.frames(2);
    game.despawn(tower);
    assert_eq!(searches_in(&mut game, 5), 1.0);
    assert_eq!([plain, keen, past_it].map(|agent| game.costs(agent).len()), [1, 2, 1]);
    assert_near(game.costs(keen)[1], 29.0);

    game.world_mut().commands().entity(plain).replan();
    game.world_mut().flush();
    assert_eq!(searches_in(&mut game, 5), 1.0);
    assert!(game.arrive(plain) < 30.0);
}

#[test]
fn waypoints_are_walked_through_without_a_stop() {
    for kind in KINDS {
        let (mut game, _) = Game::on(&open_ground(9, 6));
        let stops = cells([(5, 0), (5, 4), (1, 4), (8, 4)]);
        let agent = game.agent_of(kind, cell(0, 0), ());
        game.world_mut().entity_mut(agent).then_go_to(stops[0]).then_go_to(stops[1]);
        game.frames(5);
        game.world_mut().entity_mut(agent).then_go_to(stops[2]).then_go_to(stops[3]);
        assert_eq!(game.get::<PathRequest>(agent).onward_goals().len(), 3);
        loop {
            game.update();
            if !game.has::<PathRequest>(agent) {
                break;
            }
            assert!(game.status(agent).is_moving());
            assert_ne!(game.get::<Motion>(agent).velocity(), Vec3::ZERO, "{kind:?}");
        }
        assert_eq!(game.ends(agent), [End::Arrived(Some(stops[3]))]);
        assert_eq!(game.costs(agent).len(), 4);
        let mut entered = game.entered(agent).into_iter();
        assert!(stops.iter().all(|&stop| entered.any(|cell| cell == stop)), "{kind:?}");
    }
}

#[test]
fn a_waypoint_that_cannot_be_reached_fails_the_order_in_its_turn() {
    let (mut game, _) = Game::on("....#.");
    let agent =
        game.agent(cell(0, 0), PathRequest::to(cell(2, 0)).then(cell(5, 0)).then(cell(0, 0)));
    assert_is!(game.finish(agent), End::Failed(PathFailure::Unreachable { .. }));
    game.frames(10);
    assert_eq!(game.position(agent), Vec2::new(2.0, 0.0));
}

#[test]
fn a_patrol_goes_on_after_a_stop_with_waypoints() {
    let (mut game, _) = Game::on(RING);
    let round = Patrol::new(Repeat::Once)
        .stop(PathRequest::to(cell(4, 2)).then(cell(8, 0)), 0.0)
        .stop(PathRequest::to(cell(6, 0)), 0.0);
    let agent = game.agent(cell(0, 0), round);
    game.until(|game| game.get::<Patrol>(agent).due().is_none());
    assert_eq!(game.ends(agent), [cell(8, 0), cell(6, 0)].map(|end| End::Arrived(Some(end))));
}
