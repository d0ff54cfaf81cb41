//! Positions and neighbours, against bevy_ecs_tilemap's own helpers.

use bevy_ecs_tilemap::helpers::{
    hex_grid::neighbors::HexNeighbors, square_grid::neighbors::Neighbors,
};

use crate::support::*;

const SIZE: TilemapSize = TilemapSize::new(7, 4);

fn layouts() -> impl Iterator<Item = TilemapType> {
    use HexCoordSystem::*;
    let squares = [
        TilemapType::Square,
        TilemapType::Isometric(IsoCoordSystem::Diamond),
        TilemapType::Isometric(IsoCoordSystem::Staggered),
    ];
    squares
        .into_iter()
        .chain([Row, RowOdd, RowEven, Column, ColumnOdd, ColumnEven].map(TilemapType::Hexagon))
}

fn tiles() -> impl Iterator<Item = (TilePos, Cell)> {
    (0..SIZE.y)
        .flat_map(|y| (0..SIZE.x).map(move |x| (TilePos::new(x, y), cell(x as i32, y as i32))))
}

#[test]
fn neighbours_are_those_of_the_tilemap_crate() {
    for (kind, diagonals) in layouts().flat_map(|kind| [(kind, false), (kind, true)]) {
        let mut game = Game::new();
        let map = game.level(&open_ground(7, 4)).map;
        game.insert(
            map,
            (kind, NavSettings::new(if diagonals { Diagonals::Always } else { Diagonals::Never })),
        );
        game.update();
        for (tile, from) in tiles() {
            let theirs: Vec<_> = match kind {
                TilemapType::Hexagon(system) => {
                    HexNeighbors::get_neighboring_positions(&tile, &SIZE, &system)
                        .iter()
                        .copied()
                        .collect()
                }
                TilemapType::Isometric(IsoCoordSystem::Staggered) => {
                    Neighbors::get_staggered_neighboring_positions(&tile, &SIZE, diagonals)
                        .iter()
                        .copied()
                        .collect()
                }
                _ => Neighbors::get_square_neighboring_positions(&tile, &SIZE, diagonals)
                    .iter()
                    .copied()
                    .collect(),
            };
            let mut theirs: Vec<_> =
                theirs.into_iter().map(|tile| cell(tile.x as i32, tile.y as i32)).collect();
            let mut ours: Vec<_> =
                game.nav().grid().moves(default(), from).map(|(cell, _)| cell).collect();
            theirs.sort();
            ours.sort();
            assert_eq!(ours, theirs, "{kind:?} at {from}");
        }
    }
}

#[test]
fn positions_are_right_for_every_layout_anchor_size_and_transform() {
    use TilemapAnchor::*;
    let (spacing, drawn) = (TilemapGridSize::new(30.0, 18.0), TilemapTileSize::new(34.0, 40.0));
    let parent = Transform::from_xyz(-90.0, 31.0, 2.0)
        .with_rotation(Quat::from_rotation_z(0.7))
        .with_scale(Vec3::new(1.5, 0.5, 1.0));
    let own = Transform::from_xyz(12.0, -400.0, 1.0)
        .with_rotation(Quat::from_rotation_z(-2.0))
        .with_scale(Vec3::splat(2.0));
    let anchors = [
        None,
        Center,
        TopLeft,
        TopCenter,
        TopRight,
        CenterLeft,
        CenterRight,
        BottomLeft,
        BottomCenter,
        BottomRight,
        Custom(Vec2::new(0.2, -0.3)),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for kind in layouts() {
        let mut game = Game::new();
        let (map, holder) = (game.level(&open_ground(7, 4)).map, game.spawn(parent));
        for anchor in anchors {
            game.insert(map, (kind, anchor, spacing, drawn, own, ChildOf(holder)));
            game.update();
            let world =
                |local: Vec2| parent.transform_point(own.transform_point(local.extend(0.0)));
            for (tile, cell) in tiles() {
                let center = tile.center_in_world(&SIZE, &spacing, &drawn, &kind, &anchor);
                assert!(
                    game.nav().center(cell).unwrap().distance(world(center)) < 0.01,
                    "{kind:?} {anchor:?} {cell}"
                );
                let near = center + Vec2::new(random.f32() - 0.5, random.f32() - 0.5) * 40.0;
                let theirs =
                    TilePos::from_world_pos(&near, &SIZE, &spacing, &drawn, &kind, &anchor);
                let ours = game
                    .nav()
                    .cell_at(world(near), 0)
                    .map(|cell| TilePos::new(cell.x as u32, cell.y as u32));
                assert_eq!(ours, theirs, "{kind:?} {anchor:?} {near}");
            }
        }
    }
}

#[test]
fn a_walker_passes_through_the_centres_of_the_drawn_tiles() {
    let spacing = TilemapGridSize::new(32.0, 16.0);
    for kind in layouts() {
        let mut game = Game::new();
        let map = game.level("...#.../...#.../......./.......").map;
        game.insert(map, (kind, spacing, NavSettings::new(Diagonals::Never)));
        let agent = game.walker(cell(0, 0), PathRequest::to(cell(6, 0)));
        game.set_frame(0.1);
        game.until(|game| {
            let last = *game.entered(agent).last().unwrap();
            let drawn = TilePos::new(last.x as u32, last.y as u32).center_in_world(
                &SIZE,
                &spacing,
                &default(),
                &kind,
                &default(),
            );
            assert!((game.position(agent) * TILE).distance(drawn) < 0.01, "{kind:?} {last}");
            last == cell(6, 0)
        });
    }
}

#[test]
fn a_border_belongs_to_one_cell() {
    let mut game = Game::new();
    game.level("../..");
    game.update();
    let under = |x, y| game.nav().cell_at(Vec3::new(x, y, 5.0), 0);
    assert_eq!(
        [under(8.0, 8.0), under(7.999, 8.0), under(-8.0, -8.0)],
        [cell(1, 1), cell(0, 1), cell(0, 0)].map(Some)
    );
    assert_eq!([under(24.0, 0.0), under(-8.001, 0.0), under(f32::NAN, 0.0)], [None; 3]);
}

#[test]
fn an_agent_may_have_a_parent_of_its_own() {
    let (mut game, _, agent) = Game::walking("S#G/...", Diagonals::Never);
    let place = Transform::from_xyz(100.0, 5.0, 0.0)
        .with_rotation(Quat::from_rotation_z(1.0))
        .with_scale(Vec3::splat(3.0));
    let parent = game.spawn(place);
    game.insert(
        agent,
        (
            ChildOf(parent),
            Transform::from_translation(
                place.compute_affine().inverse().transform_point3(Vec3::ZERO),
            ),
        ),
    );
    assert_near(game.arrive(agent), 4.0);
    assert!(
        place.transform_point(game.get::<Transform>(agent).translation).distance(Vec3::X * 32.0)
            < 0.01
    );
}

#[test]
fn an_agent_rides_a_moving_map_that_is_its_parent() {
    let (mut game, level, agent) = Game::walking("S#G/...", Diagonals::Never);
    game.insert(agent, ChildOf(level.map));
    game.until(|game| {
        game.edit::<Transform>(level.map).translation.x += 37.0;
        game.edit::<Transform>(level.map).rotate_z(0.3);
        !game.has::<PathRequest>(agent)
    });
    assert_eq!((game.costs(agent), game.position(agent).round()), (vec![4.0], Vec2::new(2.0, 0.0)));
}

#[test]
fn a_grid_on_the_ground_leaves_height_alone() {
    let mut game = Game::new();
    game.spawn((
        NavArea::new(Rect::new(0.0, 0.0, 3.0, 2.0), 1.0).on_ground_plane(),
        NavSettings::new(Diagonals::Never),
    ));
    game.spawn((Obstacle::default(), Transform::from_xyz(1.5, 9.0, 0.5)));
    let agent = game.spawn((
        Transform::from_xyz(0.5, 1.8, 0.5),
        Walker::new(10.0),
        PathRequest::to(Vec3::new(2.2, 0.0, 0.3)),
    ));
    assert_near(game.arrive(agent), 4.0);
    assert_eq!(game.get::<Transform>(agent).translation, Vec3::new(2.5, 1.8, 0.5));
    let ray = Ray3d::new(Vec3::new(0.5, 2.0, -0.5), Dir3::new(Vec3::new(1.0, -1.0, 1.0)).unwrap());
    assert_eq!(game.nav().cell_on_ray(ray, 0), Some(cell(2, 1)));
}
