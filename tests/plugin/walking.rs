use crate::support::*;

#[test]
fn the_front_door_walks_an_agent_round_a_wall() {
    let mut game = Game::new();
    let level = game.level(".#./...");
    game.insert(level.map, NavLayer::new().blocking([1, 2]));
    let agent = game.spawn((
        Transform::from_xyz(0.0, 0.0, 7.0),
        Walker::new(6.0),
        PathRequest::to(TilePos { x: 2, y: 0 }),
    ));
    assert_eq!(game.finish(agent), End::Arrived(Some(cell(2, 0))));
    assert_eq!(game.entered(agent), cells([(0, 1), (1, 1), (2, 1), (2, 0)]));
    assert_eq!(game.get::<Transform>(agent).translation, Vec3::new(32.0, 0.0, 7.0));
    assert_is!(game.status(agent), PathStatus::Arrived { .. });
    assert!(!game.has::<Path>(agent));
}

#[test]
fn a_long_frame_does_not_overshoot() {
    let (mut game, _, agent) = Game::walking("S..G", Diagonals::Never);
    game.set_frame(0.25);
    for x in [2.5, 3.0, 3.0] {
        game.update();
        assert_near(game.position(agent).x, x);
    }
    assert_eq!(game.ends(agent).len(), 1);
}

#[test]
fn speed_is_even_through_corners_at_any_frame_rate() {
    for frames in [1, 3, 10, 64, 333] {
        let (mut game, _, agent) = Game::walking("S#G/.#./...", Diagonals::Never);
        game.set_frame(0.45 / frames as f64);
        game.frames(frames);
        assert!(
            game.position(agent).distance(Vec2::new(2.0, 1.5)) < 1e-3,
            "{frames}: {}",
            game.position(agent)
        );
        assert_eq!(game.entered(agent), cells([(0, 1), (0, 2), (1, 2), (2, 2)]));
    }
}

#[test]
fn a_new_order_in_mid_step_causes_no_jump() {
    for goal in cells([(0, 0), (4, 2), (1, 2), (2, 0)]) {
        let (mut game, _, agent) = Game::walking("S...G/...../.....", Diagonals::BothSidesOpen);
        game.set_frame(0.01);
        game.frames(14);
        game.insert(agent, PathRequest::to(goal));
        let mut last = game.position(agent);
        game.until(|game| {
            let now = game.position(agent);
            assert!(now.distance(std::mem::replace(&mut last, now)) < 0.1001);
            !game.has::<PathRequest>(agent)
        });
        assert_eq!(game.ends(agent), [End::Arrived(Some(goal))]);
    }
}

#[test]
fn a_new_order_onwards_does_not_turn_back_first() {
    let (mut game, _, agent) = Game::walking("S..G.", Diagonals::Never);
    game.set_frame(0.01);
    game.frames(13);
    game.insert(agent, PathRequest::to(cell(4, 0)));
    game.update();
    assert_near(game.position(agent).x, 1.4);
}

#[test]
fn dear_cells_slow_only_a_walker_that_asks() {
    let (mut game, _, plain) = Game::walking("S4G", Diagonals::Never);
    let slowed = game.spawn((Walker::new(10.0).slowed_by_cost(), PathRequest::to(cell(2, 0))));
    game.frames(4);
    assert_near(game.position(plain).x, 2.0);
    assert_near(game.position(slowed).x, 0.5);
}

#[test]
fn a_paused_walker_keeps_its_order() {
    let (mut game, _, agent) = Game::walking("S...G", Diagonals::Never);
    game.update();
    game.edit::<Walker>(agent).paused = true;
    game.frames(5);
    assert_near(game.position(agent).x, 0.5);
    assert_is!(game.status(agent), PathStatus::Paused { .. });
    assert_eq!(game.get::<Motion>(agent).velocity(), Vec3::ZERO);
    game.edit::<Walker>(agent).paused = false;
    assert_near(game.arrive(agent), 4.0);
}

#[test]
fn the_heading_follows_the_path_and_stays_at_rest() {
    let (mut game, _, agent) = Game::walking("S../##G", Diagonals::Never);
    game.update();
    assert_eq!(game.get::<Motion>(agent).heading(), Vec3::X);
    assert_near(game.get::<Motion>(agent).velocity().x, 160.0);
    game.arrive(agent);
    game.update();
    assert_eq!(
        (game.get::<Motion>(agent).heading(), game.get::<Motion>(agent).velocity()),
        (Vec3::Y, Vec3::ZERO)
    );
}

#[test]
fn a_teleported_walker_plans_from_where_it_is() {
    let (mut game, _, agent) = Game::walking("S....G/#####./......", Diagonals::Never);
    game.frames(3);
    game.insert(agent, at(cell(0, 2)));
    assert_near(game.arrive(agent), 7.0);
    assert!(game.entered(agent).iter().all(|cell| cell.y != 1 || cell.x == 5));
}

#[test]
fn a_physics_engine_can_do_the_moving() {
    let (mut game, _, agent) = Game::walking("S#G/.#./...", Diagonals::BothSidesOpen);
    game.insert(agent, Walker::new(4.0).by_velocity());
    game.frames(3);
    assert_eq!(game.position(agent), Vec2::ZERO);
    game.until(|game| {
        let velocity = game.get::<Motion>(agent).velocity();
        game.edit::<Transform>(agent).translation += velocity * 0.05;
        assert!(game.position(agent).round().x != 1.0 || game.position(agent).y > 1.5);
        !game.has::<PathRequest>(agent)
    });
    assert_eq!(game.ends(agent), [End::Arrived(Some(cell(2, 0)))]);
    assert!(game.position(agent).distance(Vec2::new(2.0, 0.0)) < 0.3);
}

#[test]
fn a_game_can_move_agents_itself_and_gets_the_same_events() {
    let mut game = Game::new();
    game.level("S3/.G/..");
    let agent = game.spawn(PathRequest::to(cell(1, 2)));
    game.update();
    let running: Vec<_> = game.get::<Path>(agent).remaining().map(|step| step.cost()).collect();
    assert_near(running[1], 2.414);
    let mut taken = Vec::new();
    while game.has::<Path>(agent) {
        let step = game.edit::<Path>(agent).advance().unwrap();
        game.insert(agent, at(step.cell()));
        taken.push(step.cell());
        game.update();
    }
    assert_eq!(
        (game.entered(agent), game.ends(agent)),
        (taken, vec![End::Arrived(Some(cell(1, 2)))])
    );
}

#[test]
fn an_any_angle_path_is_walked_straight_and_noticed_when_cut() {
    let mut game = Game::new();
    let level = game.level(&open_ground(9, 4));
    let agent = game.walker(cell(0, 0), PathRequest::to(cell(8, 3)).any_angle(0.3));
    game.frames(4);
    assert!(game.position(agent).distance(Vec2::new(8.0, 3.0).normalize() * 2.0) < 1e-3);
    game.insert(level.tile(cell(5, 2)), Obstacle::default());
    game.until(|game| {
        assert_ne!(game.position(agent).round(), Vec2::new(5.0, 2.0));
        !game.has::<PathRequest>(agent)
    });
    assert_eq!((game.costs(agent).len(), game.position(agent)), (2, Vec2::new(8.0, 3.0)));
}

#[test]
fn each_of_many_walkers_keeps_its_own_pace_and_news() {
    let mut game = Game::new();
    let level = game.level(".........../##########./##########./##########.");
    game.insert(level.map, NavSettings::new(Diagonals::Never));
    let speed = |number: usize| 2.0 + (number % 37) as f32 / 4.0;
    let mut spawn = |number| {
        game.spawn((at(cell(0, 0)), Walker::new(speed(number)), PathRequest::to(cell(10, 3))))
    };
    let agents: Vec<_> = (0..300).map(&mut spawn).collect();
    game.set_frame(0.0);
    game.until(|game| game.log().found.len() == agents.len());
    game.set_frame(0.02);
    game.frames(53);
    for (number, &agent) in agents.iter().enumerate() {
        let gone = speed(number) * 1.06;
        let (place, heading) = if gone < 10.0 {
            (Vec2::X * gone, Vec3::X)
        } else {
            (Vec2::new(10.0, gone - 10.0), Vec3::Y)
        };
        assert!(game.position(agent).distance(place) < 1e-3, "{number}: {}", game.position(agent));
        assert!(game.get::<Motion>(agent).heading().abs_diff_eq(heading, 1e-6));
        let path = game.get::<Path>(agent);
        assert_eq!(path.reached().index(), gone as usize);
        assert!(
            game.entered(agent).into_iter().eq(path.route().cells().skip(1).take(gone as usize))
        );
    }
}

#[test]
fn only_what_a_walker_changes_counts_as_changed() {
    let (mut game, _, agent) = Game::walking("S.../###./G...", Diagonals::Never);
    let idler = game.walker(cell(0, 0), ());
    game.set_frame(0.03);
    game.frames(2);
    let state =
        |game: &Game| (game.get::<Path>(agent).reached().index(), *game.get::<Motion>(agent));
    for _ in 0..20 {
        let (before, since) = (state(&game), game.world_mut().increment_change_tick());
        game.update();
        let [agent, idler] = [agent, idler].map(|entity| game.world().entity(entity));
        let now = game.world().read_change_tick();
        let is_new = |ticks: Option<bevy::ecs::change_detection::ComponentTicks>| {
            ticks.unwrap().is_changed(since, now)
        };
        assert!(
            is_new(agent.get_change_ticks::<Transform>())
                && !is_new(idler.get_change_ticks::<Transform>())
        );
        assert_eq!(is_new(agent.get_change_ticks::<Path>()), state(&game).0 != before.0);
        assert_eq!(is_new(agent.get_change_ticks::<Motion>()), state(&game).1 != before.1);
    }
}

#[test]
fn a_walker_whose_path_the_game_swaps_does_not_jump_onto_it() {
    let (mut game, _, agent) = Game::walking("S......G/########/........", Diagonals::Never);
    let other = game.walker(cell(0, 2), PathRequest::to(cell(7, 2)));
    game.set_frame(0.03);
    game.frames(5);
    *game.edit::<Path>(agent) = game.get::<Path>(other).clone();
    game.until(|game| {
        assert_eq!(game.position(agent).y, 0.0);
        !game.has::<PathRequest>(agent)
    });
    assert_eq!(game.ends(agent), [End::Arrived(Some(cell(7, 0)))]);
}
