use crate::support::*;

#[test]
fn tiles_that_are_changed_moved_added_or_despawned_count() {
    let mut game = Game::new();
    let level = game.level(".#3 /....");
    assert_eq!(game.picture(), ".#3 /....");
    game.edit::<TileTextureIndex>(level.tile(cell(0, 0))).0 = 7;
    game.edit::<TilePos>(level.tile(cell(1, 0))).x = 3;
    game.despawn(level.tile(cell(0, 1)));
    assert_eq!(game.picture(), "7 3#/ ...");
    game.spawn((TilePos::new(1, 0), TilemapId(level.map), TileTextureIndex(5)));
    game.insert(level.tile(cell(1, 1)), Obstacle::default());
    game.insert(level.tile(cell(2, 0)), TileCost::new(2));
    assert_eq!(game.picture(), "752#/ #..");
    game.remove::<Obstacle>(level.tile(cell(1, 1)));
    *game.edit::<TileCost>(level.tile(cell(2, 0))) = TileCost::new(4);
    assert_eq!(game.picture(), "754#/ ...");
    game.insert(level.map, NavLayer::new().blocking([7]));
    assert_eq!(game.picture(), "#.4./ ...");
}

#[test]
fn marked_tiles_are_followed_without_any_rule() {
    let mut game = Game::new();
    let level = game.level(".. ");
    game.insert(level.map, NavLayer::new());
    game.insert(level.tile(cell(0, 0)), Obstacle::default());
    assert_eq!(game.picture(), "#. ");
    game.edit::<TilePos>(level.tile(cell(0, 0))).x = 2;
    assert_eq!(game.picture(), " .#");
    game.insert(level.map, NavLayer::new().watch_tiles());
    game.update();
    game.edit::<TilePos>(level.tile(cell(1, 0))).x = 0;
    assert_eq!(game.picture(), ". #");
}

#[test]
fn layers_combine_by_the_stated_rule() {
    let mut game = Game::new();
    let ground = game.level(".3#5 ~ ").map;
    let props = game.level("#5.2.  ").map;
    game.insert(
        props,
        (
            OnGrid(ground),
            NavLayer::overlay()
                .blocking([WALL])
                .rule([5], TileRule::new().cost(5))
                .rule([2], TileRule::new().cost(2)),
        ),
    );
    assert_eq!(game.picture(), "#5#5 ~ ");
    let bridges = game.level("  .  ..").map;
    game.insert(bridges, (OnGrid(props), NavLayer::overlay().every_tile(TileRule::new().bridge())));
    assert_eq!(game.picture(), "#5.5 ..");
    game.despawn(bridges);
    game.despawn(props);
    assert_eq!(game.picture(), ".3#5 ~ ");
}

fn chunk(game: &mut Game, grid: Entity, x: i32, text: &str) -> Entity {
    let map = game.level(text).map;
    game.insert(map, (OnGrid(grid), CellOffset(IVec2::new(x, 0)), at(cell(x, 0))));
    map
}

#[test]
fn chunks_stream_in_and_out_under_a_walking_agent() {
    let mut game = Game::new();
    let grid = game.spawn(());
    let [first, _] = [-8, -4].map(|x| chunk(&mut game, grid, x, "..../...."));
    let agent = game.walker(cell(-8, 0), PathRequest::to(cell(7, 0)).or_nearest());
    game.frames(10);
    chunk(&mut game, grid, 4, "..../....");
    assert_eq!(game.picture(), "........    ..../........    ....");
    game.despawn(first);
    chunk(&mut game, grid, 0, ".#../....");
    assert_eq!(game.finish(agent), End::Arrived(Some(cell(7, 0))));
    assert_eq!((game.entered(agent).len(), game.position(agent)), (15, Vec2::new(7.0, 0.0)));
}

#[test]
fn a_far_chunk_is_refused_until_it_fits() {
    let mut game = Game::new();
    let grid = game.spawn(());
    let near = chunk(&mut game, grid, 0, "..");
    game.update();
    chunk(&mut game, grid, 1_000_000, "#.");
    assert_eq!(game.picture(), "..");
    assert_is!(&game.log().problems[..], [MapError::Grid { .. }]);
    game.despawn(near);
    assert_eq!(
        (game.picture(), game.nav().grid().area().min_cell()),
        ("#.".into(), cell(1_000_000, 0))
    );
}

#[test]
fn hex_chunks_keep_their_drawn_neighbours_at_odd_offsets() {
    let mut game = Game::new();
    let grid = game.spawn(());
    let map = game.level(&open_ground(4, 4)).map;
    game.insert(
        map,
        (
            OnGrid(grid),
            TilemapType::Hexagon(HexCoordSystem::RowOdd),
            CellOffset(IVec2::new(-3, -3)),
        ),
    );
    game.update();
    assert!(game.nav().center(cell(-3, -2)).unwrap().distance(Vec3::new(8.0, 12.0, 0.0)) < 1e-3);
    assert_eq!(game.nav().grid().moves(default(), cell(-3, -3)).count(), 2);
}

#[test]
fn a_layer_of_another_layout_is_left_out() {
    let mut game = Game::new();
    let (ground, other) = (game.level("..").map, game.level("##").map);
    game.insert(other, (OnGrid(ground), TilemapType::Hexagon(HexCoordSystem::Row)));
    assert_eq!(game.picture(), "..");
    assert_is!(&game.log().problems[..], [MapError::LayoutMismatch { .. }]);
}

#[test]
fn among_several_grids_an_agent_takes_the_one_under_it_or_names_one() {
    let mut game = Game::new();
    let (plain, dear, apart) =
        (game.level("...").map, game.level(".5.").map, game.level(".9.").map);
    game.insert(apart, at(cell(0, 10)));
    let request = || PathRequest::to(TilePos::new(2, 0));
    let agents = [
        game.walker(cell(0, 0), (request(), OnGrid(plain))),
        game.walker(cell(0, 0), (request(), OnGrid(dear))),
        game.walker(cell(0, 10), request()),
    ];
    let unsure = game.walker(cell(0, 0), request());
    assert_eq!(agents.map(|agent| game.arrive(agent)), [2.0, 6.0, 10.0]);
    assert_is!(game.finish(unsure), End::Failed(PathFailure::AmbiguousGrid { .. }));
}
