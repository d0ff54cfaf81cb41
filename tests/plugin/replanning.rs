use fastrand::Rng;

use crate::support::*;

#[test]
fn a_new_wall_is_walked_round_and_never_entered() {
    let (mut game, level, agent) = Game::walking("S...G/.###./.....", Diagonals::Never);
    game.frames(2);
    game.edit::<TileTextureIndex>(level.tile(cell(2, 0))).0 = WALL;
    assert_near(game.arrive(agent), 9.0);
    assert_eq!(game.entered(agent).len(), 10);
    assert!(!game.entered(agent).contains(&cell(2, 0)));
}

#[test]
fn a_walker_turns_back_when_the_cell_ahead_closes() {
    for (text, is_sealed) in [("S...G/.###./.....", false), ("S...G", true)] {
        for frames in [11, 14, 16, 19] {
            let (mut game, level, agent) = Game::walking(text, Diagonals::Never);
            game.set_frame(0.01);
            game.frames(frames);
            let furthest = game.position(agent).x;
            game.insert(level.tile(cell(2, 0)), Obstacle::default());
            for _ in 0..10 {
                game.update();
                assert!(game.position(agent).x < furthest);
            }
            assert_eq!(
                matches!(game.finish(agent), End::Failed(PathFailure::Unreachable { .. })),
                is_sealed
            );
            assert_eq!(game.position(agent).x, if is_sealed { 1.0 } else { 4.0 });
        }
    }
}

#[test]
fn a_wall_at_the_corner_of_a_diagonal_counts() {
    let (mut game, level, agent) = Game::walking("S.../..../..../...G", Diagonals::BothSidesOpen);
    game.update();
    game.insert(level.tile(cell(3, 2)), Obstacle::default());
    game.arrive(agent);
    assert_eq!(game.entered(agent).iter().rev().nth(1), Some(&cell(2, 3)));
}

#[test]
fn a_dearer_cell_on_the_path_makes_it_plan_again() {
    let (mut game, level, agent) = Game::walking("S...G/.....", Diagonals::Never);
    game.update();
    game.insert(level.tile(cell(3, 0)), TileCost::new(9));
    game.arrive(agent);
    assert!(!game.entered(agent).contains(&cell(3, 0)));
}

#[test]
fn an_edit_looks_only_at_nearby_paths_and_replans_only_those_it_touches() {
    let mut game = Game::new();
    game.spawn(NavArea::new(Rect::new(-8.0, -8.0, 4088.0, 4088.0), TILE));
    let [cut, near, far] =
        [1, 3, 200].map(|y| game.walker(cell(0, y), PathRequest::to(cell(20, y))));
    game.frames(2);
    game.spawn((Obstacle::default(), at(cell(10, 1))));
    game.update();
    assert_eq!(game.gauge(&PathfindingPlugin::PATHS_CHECKED), 2.0);
    assert_eq!([cut, near, far].map(|agent| game.costs(agent).len()), [2, 1, 1]);
}

#[test]
fn an_agent_carries_on_when_its_map_is_respawned() {
    let (mut game, level, agent) = Game::walking("S...G/.....", Diagonals::Never);
    game.frames(2);
    game.despawn(level.map);
    game.frames(3);
    assert_is!(game.status(agent), PathStatus::WaitingForMap { .. });
    game.level("..#../.....");
    game.arrive(agent);
    assert!(game.entered(agent).contains(&cell(2, 1)));
}

#[test]
fn paths_cost_what_dijkstra_says_under_random_edits() {
    for seed in 0..count("TILEPATH_SEEDS", 12) {
        let (mut random, mut game) = (Rng::with_seed(seed), Game::new());
        let (width, height) = (random.i32(5..24), random.i32(5..24));
        let level = game.level(&open_ground(width as usize, height as usize));
        let mut textures = std::collections::BTreeMap::from_iter(
            Area::new(cell(0, 0), cell(width - 1, height - 1)).cells().map(|cell| (cell, 0)),
        );
        for _ in 0..15 {
            for _ in 0..random.usize(1..25) {
                let (place, texture) = (
                    cell(random.i32(0..width), random.i32(0..height)),
                    [0, WALL, WALL, if seed % 2 == 0 { 0 } else { 5 }][random.usize(0..4)],
                );
                game.edit::<TileTextureIndex>(level.tile(place)).0 = texture;
                textures.insert(place, texture);
            }
            let cost = |cell| {
                textures
                    .get(&cell)
                    .filter(|&&texture| texture != WALL)
                    .map(|&texture| texture.max(1) as u8)
            };
            let open: Vec<_> =
                textures.keys().copied().filter(|&cell| cost(cell).is_some()).collect();
            let [start, goal] = [(); 2].map(|()| *random.choice(&open).unwrap());
            let agent = game.spawn((at(start), PathRequest::to(goal)));
            game.update();
            match cheapest(start, goal, cost) {
                Some(best) => assert_near(game.costs(agent)[0], best),
                None => {
                    assert_is!(game.finish(agent), End::Failed(PathFailure::Unreachable { .. }))
                }
            }
            game.despawn(agent);
        }
    }
}
