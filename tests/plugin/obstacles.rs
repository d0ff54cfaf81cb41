use crate::support::*;

fn field() -> (Game, Entity) {
    let mut game = Game::new();
    let area = game.spawn(NavArea::new(Rect::new(-8.0, -8.0, 72.0, 24.0), TILE));
    (game, area)
}

#[test]
fn obstacles_may_overlap_move_and_despawn() {
    let (mut game, _) = field();
    let wide = game.spawn((
        Obstacle::default(),
        Footprint(UVec2::new(2, 2)),
        Transform::from_xyz(24.0, 8.0, 0.0),
    ));
    let small = game.spawn((Obstacle::default(), at(cell(2, 0))));
    assert_eq!(game.picture(), ".##../.##..");
    game.despawn(wide);
    assert_eq!(game.picture(), "..#../.....");
    game.edit::<Transform>(small).translation = at(cell(4, 1)).translation;
    game.spawn((TileCost::new(4), Footprint(UVec2::new(3, 1)), at(cell(4, 1))));
    assert_eq!(game.picture(), "...../...4#");
    game.remove::<Obstacle>(small);
    assert_eq!(game.picture(), "...../...44");
}

#[test]
fn obstacles_follow_their_parents_and_the_grid() {
    let (mut game, area) = field();
    let cart = game.spawn(at(cell(1, 0)));
    game.spawn((Obstacle::default(), at(cell(1, 0)), ChildOf(cart)));
    assert_eq!(game.picture(), "..#../.....");
    game.insert(cart, at(cell(2, 1)));
    assert_eq!(game.picture(), "...../...#.");
    game.insert(area, at(cell(3, 0)));
    assert_eq!(game.picture(), "...../#....");
}

#[test]
fn an_obstacle_may_come_before_its_grid() {
    let mut game = Game::new();
    game.spawn((Obstacle::default(), at(cell(1, 0))));
    game.update();
    game.level("...");
    assert_eq!(game.picture(), ".#.");
}

#[test]
fn odd_obstacles_do_no_harm() {
    let (mut game, _) = field();
    game.spawn((Obstacle::default(), Transform::from_xyz(f32::NAN, 0.0, 0.0)));
    game.spawn((Obstacle::default(), Transform::from_xyz(1e30, 0.0, 0.0)));
    game.spawn((Obstacle::default(), Footprint(UVec2::ZERO), at(cell(0, 0))));
    game.spawn((Obstacle::default(), OnFloor(3), at(cell(0, 0))));
    game.spawn((Obstacle::default(), Footprint(UVec2::new(u32::MAX, 1)), at(cell(0, 1))));
    assert_eq!(game.picture(), "...../#####");
}

#[test]
fn sight_is_blocked_apart_from_movement() {
    use bevy_tilepath::tilepath::Sight;
    let (mut game, _) = field();
    game.spawn((TileRule::new().blocked().sight(Sight::Clear), at(cell(2, 0))));
    game.spawn((TileRule::new().sight(Sight::Opaque), at(cell(2, 1))));
    assert_eq!(game.picture(), "..#../.....");
    assert_eq!([0, 1].map(|y| game.nav().grid().can_see(cell(0, y), cell(4, y))), [true, false]);
}
