use crate::support::*;

#[test]
fn a_large_mover_takes_the_wide_way_and_stands_at_its_centre() {
    let (mut game, level, small) =
        Game::walking("S..#.G./...#.../......./...#.../......./.......", Diagonals::Never);
    let large = game.spawn((
        Transform::from_xyz(8.0, 8.0, 0.0),
        Walker::new(10.0),
        NavProfile(Profile::new().size(2)),
    ));
    assert_eq!([game.arrive(small), game.go(large, PathRequest::to(level.find('G')))], [9.0, 12.0]);
    assert_eq!(game.position(large), Vec2::new(4.5, 0.5));
}

#[test]
fn keys_open_doors_on_one_grid_even_in_mid_walk() {
    let (mut game, level, without) = Game::walking("SDG/.#./...", Diagonals::Never);
    game.insert(level.tile(level.find('D')), TileRule::new().lock(Key(3)));
    let holder = || NavProfile(Profile::new().key(Key(3)));
    let with = game.walker(cell(0, 0), (holder(), PathRequest::to(level.find('G'))));
    let finder = game.walker(cell(0, 0), PathRequest::to(level.find('G')));
    game.frames(2);
    game.insert(finder, holder());
    assert_eq!([without, with, finder].map(|agent| game.arrive(agent)), [6.0, 2.0, 3.0]);
}

#[test]
fn a_mover_that_loses_its_key_does_not_pass() {
    let (mut game, level, agent) = Game::walking("S.DG", Diagonals::Never);
    game.insert(level.tile(level.find('D')), TileRule::new().lock(Key(0)));
    game.insert(agent, NavProfile(Profile::new().key(Key(0))));
    game.frames(2);
    game.remove::<NavProfile>(agent);
    assert_is!(game.finish(agent), End::Failed(PathFailure::Unreachable { .. }));
    assert_eq!(game.entered(agent), [cell(1, 0)]);
}

#[test]
fn terrain_is_priced_or_forbidden_by_profile() {
    let mut game = Game::new();
    let level = game.level(".~9/.~./...");
    game.insert(level.map, NavSettings::new(Diagonals::Never));
    let profiles = [
        Profile::new().forbid_terrain(WATER),
        Profile::new().terrain_cost(WATER, 3),
        Profile::new().ignore_costs(),
    ];
    let agents = profiles
        .map(|profile| game.walker(cell(0, 0), (NavProfile(profile), PathRequest::to(cell(2, 0)))));
    assert_eq!(agents.map(|agent| game.arrive(agent)), [14.0, 12.0, 2.0]);
}

#[test]
fn profiles_that_nobody_holds_make_room_for_others() {
    let mut game = Game::new();
    game.level(".~");
    let agent = game.walker(cell(0, 0), ());
    for cost in 1..200 {
        game.insert(agent, (at(cell(0, 0)), NavProfile(Profile::new().terrain_cost(WATER, cost))));
        assert_near(game.go(agent, PathRequest::to(cell(1, 0))), cost.into());
    }
    assert!(game.nav().grid().profiles().count() < 8);
}

#[test]
fn one_profile_too_many_fails_alone() {
    use bevy_tilepath::tilepath::limits::MAX_PROFILES;
    let mut game = Game::new();
    game.level("..");
    let profiles =
        (1..=MAX_PROFILES as u8).map(|cost| NavProfile(Profile::new().terrain_cost(WATER, cost)));
    let agents: Vec<_> = profiles
        .map(|profile| game.walker(cell(0, 0), (profile, PathRequest::to(cell(1, 0)))))
        .collect();
    let failed: Vec<_> = agents
        .into_iter()
        .map(|agent| game.finish(agent))
        .filter(|end| matches!(end, End::Failed(_)))
        .collect();
    assert_is!(&failed[..], [End::Failed(PathFailure::InvalidProfile { .. })]);
}
