//! Turn-based moves: the range of the unit whose turn it is, and a route that is cut at its allowance.

mod common;

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::{
    prelude::*,
    tilepath::{Cell, MoveRange, RouteQuery},
};
use common::*;

const MAP: [&str; 12] = [
    "......................",
    "...##......~~....##...",
    "...##..,,..~~~...##...",
    ".......,,,..~~........",
    "........,,............",
    "....#.........#..,,...",
    "....#..###....#.,,,,..",
    "....#.........#..,,...",
    "..,,......~~..........",
    ".,,,,....~~~....###...",
    "..,,......~~..........",
    "......................",
];
const ALLOWANCE: f64 = 6.0;

/// The units, with the one whose turn it is first.
#[derive(Resource)]
struct Turns(Vec<Entity>);

fn main() {
    let mut app = app(
        "Click to move the ringed unit. It has 6 points a turn, and mud costs 2.",
        at(21, 11) / 2.0,
        false,
    );
    app.add_systems(Startup, setup)
        .add_systems(Update, take_turn)
        .add_observer(|_: On<Arrived>, mut turns: ResMut<Turns>| turns.0.rotate_left(1))
        .run();
}

fn setup(mut stage: Stage) {
    let rules = NavLayer::new().blocking([WALL, WATER]).rule([MUD], TileRule::new().cost(2));
    stage.tilemap(&MAP, TilemapType::Square).insert((rules, NavSettings::new(Diagonals::Never)));
    let units = [(at(6, 6), GOLD), (at(15, 7), ROSE), (at(6, 3), GOLD), (at(13, 4), ROSE)];
    let units = units
        .map(|(position, color)| stage.unit(position, 0.7, color).insert(Walker::new(8.0)).id());
    stage.commands.insert_resource(Turns(units.into()));
}

fn take_turn(
    mut commands: Commands,
    mut gizmos: Gizmos,
    mouse: Mouse,
    turns: Res<Turns>,
    grids: Res<NavGrids>,
    units: Query<&Transform, Without<PathRequest>>,
) {
    let Some(nav) = grids.single() else { return };
    let cells: Option<Vec<Cell>> =
        turns.0.iter().map(|&unit| nav.cell_at(units.get(unit).ok()?.translation, 0)).collect();
    let Some([start, others @ ..]) = cells.as_deref() else { return };
    let (center, others) = (|cell: Cell| at(cell.x, cell.y), others.iter().copied());
    let mut range = MoveRange::new(*start, ALLOWANCE).avoid(others.clone());
    if range.update(nav.grid()).is_ok() {
        range
            .cells()
            .for_each(|(cell, _)| gizmos.rect_2d(center(cell), Vec2::splat(TILE - 8.0), MINT));
    }
    gizmos.circle_2d(center(*start), TILE / 2.0, Color::WHITE);
    let query =
        mouse.cell().map(|goal| RouteQuery::new(*start, goal).avoid(others.clone()).or_nearest());
    let Some(route) =
        query.and_then(|query| nav.search(|finder, grid| finder.find(grid, &query)).ok())
    else {
        return;
    };
    let this_turn = route.cut_at(ALLOWANCE);
    gizmos.linestrip_2d(route.cells().map(center), Color::BLACK);
    gizmos.linestrip_2d(this_turn.cells().map(center), Color::WHITE);
    if mouse.buttons.just_pressed(MouseButton::Left) {
        commands.entity(turns.0[0]).insert(PathRequest::to(this_turn.end()).avoid(others));
    }
}
