use bevy_tilepath::tilepath::LinkKind;

use crate::support::*;

#[test]
fn a_link_is_taken_until_it_is_switched_off_or_despawned() {
    let (mut game, level, agent) = Game::walking("P.S.....G", Diagonals::Never);
    let link = game.spawn(NavLink::one_way(level.find('P'), level.find('G'), 1));
    assert_near(game.arrive(agent), 3.0);
    assert_eq!(game.entered(agent), cells([(1, 0), (0, 0), (8, 0)]));
    assert_near(game.go(agent, PathRequest::to(level.find('S'))), 6.0);
    game.insert(agent, PathRequest::to(level.find('G')));
    game.frames(2);
    game.edit::<NavLink>(link).enabled = false;
    assert_near(game.arrive(agent), 7.0);
    game.edit::<NavLink>(link).enabled = true;
    game.update();
    game.despawn(link);
    game.insert(agent, at(cell(0, 0)));
    assert_near(game.go(agent, PathRequest::to(level.find('G'))), 8.0);
}

/// The upper floor is drawn ten cells above the lower.
fn two_floors(game: &mut Game) -> Entity {
    let (ground, upper) = (game.level("...#.").map, game.level(".....").map);
    game.insert(upper, (OnGrid(ground), OnFloor(1), at(cell(0, 10))));
    game.spawn(NavLink::two_way(cell(2, 0), cell(2, 0).on_floor(1), 2).kind(LinkKind(1)))
}

#[test]
fn stairs_join_floors_for_walkers_and_crowds() {
    for kind in 0..3 {
        let mut game = Game::new();
        two_floors(&mut game);
        let agent = game.walker(cell(0, 0), ());
        match kind {
            0 => game.insert(agent, Occupant::default()),
            1 => game.insert(agent, Avoidance::new(0.3)),
            _ => {}
        }
        assert_near(game.go(agent, PathRequest::to(Place::on_floor(TilePos::new(4, 0), 1))), 6.0);
        assert_eq!(
            (game.position(agent).round(), *game.get(agent)),
            (Vec2::new(4.0, 10.0), OnFloor(1))
        );
        assert_near(game.go(agent, PathRequest::to(cell(0, 0))), 6.0);
        assert_eq!((game.position(agent).round(), *game.get(agent)), (Vec2::ZERO, OnFloor(0)));
    }
}

#[test]
fn a_walker_can_hand_a_link_over_to_the_game() {
    for is_occupant in [false, true] {
        let mut game = Game::new();
        let stairs = two_floors(&mut game);
        let agent = game
            .spawn((Walker::new(10.0).stops_at_links(), PathRequest::to(cell(4, 0).on_floor(1))));
        if is_occupant {
            game.insert(agent, Occupant::default());
        }
        game.add_observer(move |event: On<LinkReached>, mut commands: Commands| {
            assert_eq!((event.link, event.to), (stairs, cell(2, 0).on_floor(1)));
            commands.entity(event.entity).insert(at(cell(2, 5)));
        });
        game.frames(20);
        assert_is!(game.status(agent), PathStatus::AtLink { .. });
        assert_eq!(game.position(agent), Vec2::new(2.0, 5.0));
        game.edit::<Walker>(agent).finish_link();
        game.arrive(agent);
        assert_eq!((game.position(agent), game.costs(agent).len()), (Vec2::new(4.0, 10.0), 1));
    }
}

#[test]
fn a_profile_can_forbid_a_kind_of_link() {
    let mut game = Game::new();
    two_floors(&mut game);
    let cart = game.walker(
        cell(0, 0),
        (
            NavProfile(Profile::new().forbid_link(LinkKind(1))),
            PathRequest::to(cell(0, 0).on_floor(1)),
        ),
    );
    assert_is!(game.finish(cart), End::Failed(PathFailure::Unreachable { .. }));
}

#[test]
fn fences_and_ledges_rule_their_edges() {
    let (mut game, _, agent) = Game::walking("SG/..", Diagonals::BothSidesOpen);
    let (start, goal) = (cell(0, 0), cell(1, 0));
    let fence = game.spawn(NavEdge::wall(start, goal));
    game.spawn(NavEdge::one_way(start, goal));
    assert_near(game.arrive(agent), 3.0);
    game.despawn(fence);
    assert_near(game.go(agent, PathRequest::to(start)), 3.0);
    assert_near(game.go(agent, PathRequest::to(goal)), 1.0);
}

#[test]
fn a_link_among_several_grids_must_name_one() {
    let mut game = Game::new();
    let [first, _] = [(); 2].map(|()| game.level(".#.").map);
    let link = game.spawn(NavLink::two_way(cell(0, 0), cell(2, 0), 1));
    game.update();
    assert_is!(&game.log().problems[..], [MapError::AmbiguousGrid { .. }]);
    game.insert(link, OnGrid(first));
    let agent = game.walker(cell(0, 0), OnGrid(first));
    assert_near(game.go(agent, PathRequest::to(cell(2, 0))), 1.0);
}
