use crate::support::*;

#[test]
fn a_request_waits_for_its_map() {
    let mut game = Game::new();
    let agent = game.walker(cell(0, 0), PathRequest::to(cell(2, 0)));
    game.frames(3);
    assert_is!(game.status(agent), PathStatus::WaitingForMap { .. });
    game.level("...");
    assert_near(game.arrive(agent), 2.0);
}

#[test]
fn a_request_may_come_before_its_map_in_one_frame() {
    let mut game = Game::new();
    let agent = game.walker(cell(0, 0), PathRequest::to(cell(2, 0)));
    game.level("...");
    assert_near(game.arrive(agent), 2.0);
}

#[test]
fn a_tilemap_may_get_its_bundle_last() {
    let (mut game, level, agent) = Game::walking("S.G", Diagonals::Never);
    game.remove::<TilemapSize>(level.map);
    game.frames(3);
    assert_is!(game.status(agent), PathStatus::WaitingForMap { .. });
    game.insert(level.map, TilemapSize::new(3, 1));
    assert_near(game.arrive(agent), 2.0);
}

#[test]
fn an_equal_request_keeps_its_progress() {
    let (mut game, level, agent) = Game::walking("S....G", Diagonals::Never);
    for _ in 0..9 {
        game.insert(agent, PathRequest::to(level.find('G')));
        game.update();
    }
    assert_near(game.position(agent).x, 4.5);
    assert_eq!(game.costs(agent).len(), 1);
}

#[test]
fn removing_a_request_cancels_it_without_an_event() {
    let (mut game, _, agent) = Game::walking("S....G", Diagonals::Never);
    game.frames(2);
    game.remove::<PathRequest>(agent);
    game.frames(20);
    assert_near(game.position(agent).x, 1.0);
    assert_is!(game.status(agent), PathStatus::Idle { .. });
    assert!(game.ends(agent).is_empty() && !game.has::<Path>(agent));
}

#[test]
fn an_observer_can_give_the_next_order() {
    let (mut game, _, agent) = Game::walking("S.G", Diagonals::Never);
    game.add_observer(|event: On<Arrived>, mut commands: Commands| {
        commands.entity(event.entity).insert(PathRequest::to(cell(2 - event.goal.unwrap().x, 0)));
    });
    game.frames(12);
    assert_eq!(game.ends(agent), [2, 0, 2].map(|x| End::Arrived(Some(cell(x, 0)))));
}

#[test]
fn an_observer_can_despawn_the_agent_at_any_event() {
    fn despawn<E: EntityEvent>(event: On<E>, mut commands: Commands) {
        commands.entity(event.event_target()).despawn();
    }
    for (kind, ends) in [(0, 0), (1, 0), (2, 1)] {
        let (mut game, _, agent) = Game::walking("S.G", Diagonals::Never);
        match kind {
            0 => game.add_observer(despawn::<PathFound>),
            1 => game.add_observer(despawn::<CellEntered>),
            _ => game.add_observer(despawn::<Arrived>),
        };
        game.set_frame(1.0);
        game.frames(2);
        assert_eq!((game.has::<Walker>(agent), game.ends(agent).len()), (false, ends));
    }
}

#[test]
fn each_way_of_ending_has_its_own_status() {
    let mut game = Game::new();
    game.level("..#.");
    let [there, nearest, on_wall, sealed, wall, outside] = [
        PathRequest::to(cell(0, 0)),
        PathRequest::to(cell(3, 0)).or_nearest(),
        PathRequest::to(cell(2, 0)).or_nearest(),
        PathRequest::to(cell(3, 0)),
        PathRequest::to(cell(2, 0)),
        PathRequest::to(cell(9, 0)),
    ]
    .map(|request| game.walker(cell(0, 0), request));
    game.frames(10);
    assert_is!(game.status(there), PathStatus::AlreadyThere { .. });
    for agent in [nearest, on_wall] {
        assert_is!(game.status(agent), PathStatus::ArrivedNearest { .. });
        assert_eq!((game.position(agent), game.ends(agent)), (Vec2::X, vec![End::Arrived(None)]));
    }
    assert_is!(
        game.status(sealed),
        PathStatus::Failed { reason: PathFailure::Unreachable { .. }, .. }
    );
    assert_is!(game.finish(wall), End::Failed(PathFailure::GoalBlocked { .. }));
    assert_is!(game.finish(outside), End::Failed(PathFailure::GoalOutside { .. }));
}

#[test]
fn an_agent_in_a_wall_walks_out_unless_told_not_to() {
    let mut game = Game::new();
    game.level("#..");
    let [free, stuck] = [PathRequest::to(cell(2, 0)), PathRequest::to(cell(2, 0)).without_escape()]
        .map(|request| game.walker(cell(0, 0), request));
    assert_near(game.arrive(free), 2.0);
    assert_is!(game.finish(stuck), End::Failed(PathFailure::StartBlocked { .. }));
}

#[test]
fn the_default_never_squeezes_between_walls() {
    let (mut game, level, agent) = Game::walking("S.#/.#./#.G", Diagonals::Always);
    assert_near(game.arrive(agent), 3.414);
    game.remove::<NavSettings>(level.map);
    game.insert(agent, PathRequest::to(cell(0, 0)));
    assert_is!(game.finish(agent), End::Failed(PathFailure::Unreachable { .. }));
}

#[test]
fn diagonals_can_cost_the_same_as_straight_steps() {
    let (mut game, level, agent) = Game::walking("S../.../..G", Diagonals::BothSidesOpen);
    game.insert(level.map, NavSettings::default().equal_diagonals());
    assert_near(game.arrive(agent), 2.0);
}
