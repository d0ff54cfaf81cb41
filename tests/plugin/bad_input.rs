use crate::support::*;

#[test]
fn positions_that_are_no_numbers_fail() {
    for bad in [f32::NAN, f32::INFINITY] {
        let (mut game, _, agent) = Game::walking("S...G", Diagonals::Never);
        let lost = game.walker(cell(0, 0), PathRequest::to(Vec2::new(bad, 0.0)));
        let crowded = game.walker(cell(1, 0), (Occupant::default(), PathRequest::to(cell(4, 0))));
        game.update();
        for agent in [agent, crowded] {
            game.edit::<Transform>(agent).translation.x = bad;
            assert_is!(game.finish(agent), End::Failed(PathFailure::InvalidPosition { .. }));
        }
        assert_is!(game.finish(lost), End::Failed(PathFailure::InvalidRequest { .. }));
    }
}

#[test]
fn an_agent_off_the_map_fails() {
    let mut game = Game::new();
    game.level("...");
    for x in [-100.0, 1e30] {
        let agent = game.spawn((Transform::from_xyz(x, 0.0, 0.0), PathRequest::to(cell(0, 0))));
        assert_is!(game.finish(agent), End::Failed(PathFailure::StartOutside { .. }));
    }
}

#[test]
fn a_walker_without_speed_says_so() {
    for speed in [0.0, -2.0, f32::NAN] {
        let (mut game, _, agent) = Game::walking("S.G", Diagonals::Never);
        game.edit::<Walker>(agent).speed = speed;
        game.frames(3);
        assert_is!(game.status(agent), PathStatus::NoSpeed { .. });
        assert_eq!(game.position(agent), Vec2::ZERO);
        game.edit::<Walker>(agent).speed = f32::INFINITY;
        game.update();
        assert_eq!(game.position(agent), Vec2::new(2.0, 0.0));
    }
}

#[test]
fn a_despawned_target_or_named_map_fails_the_order() {
    let (mut game, level, named) = Game::walking("S.........G", Diagonals::Never);
    game.insert(named, OnGrid(level.map));
    let target = game.spawn(at(cell(9, 0)));
    let hunter = game.walker(cell(0, 0), PathRequest::to(target));
    game.update();
    game.despawn(target);
    assert_is!(game.finish(hunter), End::Failed(PathFailure::TargetGone { .. }));
    game.despawn(level.map);
    assert_is!(game.finish(named), End::Failed(PathFailure::MapGone { .. }));
}

#[test]
fn a_despawned_agent_leaves_the_queue() {
    let mut game = Game::with(PathfindingPlugin::default().budget(1));
    game.level(".9./.9./...");
    let [first, second, third] =
        [(); 3].map(|()| game.walker(cell(0, 0), PathRequest::to(cell(2, 0))));
    game.update();
    game.despawn(first);
    game.despawn(second);
    assert_near(game.arrive(third), 4.828);
    assert_eq!(game.gauge(&PathfindingPlugin::REQUESTS_WAITING), 0.0);
}

#[test]
fn a_map_that_cannot_be_a_grid_is_reported_once_and_fails_its_agents() {
    let rect = |side: f32| Rect::new(0.0, 0.0, side, side);
    let areas = [
        (rect(0.0), 1.0),
        (rect(9.0), 0.0),
        (rect(9.0), -1.0),
        (rect(9.0), f32::NAN),
        (rect(f32::INFINITY), 1.0),
        (rect(1e9), 1.0),
    ];
    for area in areas.map(Some).into_iter().chain([None]) {
        let mut game = Game::new();
        match area {
            Some((rect, cell_size)) => game.spawn(NavArea::new(rect, cell_size)),
            None => game.spawn((
                NavLayer::new(),
                TilemapSize::default(),
                TilemapGridSize::default(),
                TilemapType::Square,
            )),
        };
        let agent = game.walker(cell(0, 0), PathRequest::to(cell(0, 0)));
        assert_is!(game.finish(agent), End::Failed(PathFailure::MapFailed { .. }));
        game.frames(3);
        assert_eq!(game.log().problems.len(), 1, "{area:?}");
    }
}

#[test]
fn a_cost_of_zero_is_reported_and_counts_as_one() {
    let (mut game, level, agent) = Game::walking("S.G", Diagonals::Never);
    game.insert(level.tile(cell(1, 0)), TileCost::new(0));
    assert_near(game.arrive(agent), 2.0);
    assert_is!(&game.log().problems[..], [MapError::ZeroCost { .. }]);
}

#[test]
fn odd_options_name_their_fault() {
    let mut game = Game::new();
    game.level("...");
    let to = || PathRequest::to(cell(2, 0));
    let requests = [
        to().any_angle(f32::NAN),
        to().cost_limit(f32::NAN),
        PathRequest::to(Goal::any_of(cells([]))),
        PathRequest::to(Goal::within(cell(2, 0), -1.0)),
    ];
    for request in requests {
        let agent = game.walker(cell(0, 0), request);
        assert_is!(game.finish(agent), End::Failed(PathFailure::InvalidRequest { .. }));
    }
    let [round, nothing] = [
        game.walker(cell(0, 0), (to(), Avoidance::new(-1.0))),
        game.walker(cell(0, 0), (to(), NavProfile(Profile::new().size(0)))),
    ];
    assert_is!(game.finish(round), End::Failed(PathFailure::InvalidRadius { .. }));
    assert_is!(game.finish(nothing), End::Failed(PathFailure::InvalidProfile { .. }));
}
