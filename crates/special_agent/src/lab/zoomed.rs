//! What is drawn over the board: markers always, and dots, arrows and numbers when cells are large enough.

use bevy::prelude::*;
use bevy_tilepath::tilepath::{Area, SearchNode};

use super::{Lab, colors, input::cell_at};
use crate::{
    art::{Art, Costume, Icon},
    play::{TILE, center},
    ui::{Cursor, Lens, Marks, Screen},
};

/// The least width of a cell on screen, in pixels, for each kind of detail.
const FOR_DOTS: f32 = 22.0;
const FOR_NUMBERS: f32 = 60.0;
const FOR_MARKERS: f32 = 16.0;
const FOR_PATH: f32 = 4.0;
const MOST_PATH_MARKS: usize = 1_000;
/// The width of the hovered cell, while others are too small for numbers.
const MAGNIFIED: f32 = 76.0;

#[derive(Component)]
pub(super) struct Agent;

pub(super) fn draw(
    mut commands: Commands,
    lab: Res<Lab>,
    art: Res<Art>,
    cursor: Cursor,
    lens: Lens,
    mut marks: ResMut<Marks>,
    mut gizmos: Gizmos,
    agent: Option<Single<(&mut Sprite, &mut Transform), (With<Agent>, Without<Camera>)>>,
) {
    let (grid, pixels) = (&lab.board.grid, TILE / lens.scale());
    let marker_scale = (FOR_MARKERS / pixels).max(1.0);
    marks.scaled(Icon::Square, center(lab.board.goal), 1.0, colors::GOAL, marker_scale);
    marks.scaled(Icon::Ring, center(lab.board.goal), 3.0, Color::WHITE, marker_scale);
    marks.scaled(Icon::Brackets, center(lab.board.start), 3.0, colors::WALL, marker_scale);
    if let Some(current) =
        lab.stepper().closed().next_back().filter(|_| lab.stepper().result().is_none())
    {
        marks.scaled(
            Icon::Square,
            center(current.cell()),
            1.5,
            colors::CURRENT,
            (marker_scale / 2.0).max(1.0),
        );
    }
    let position = Vec2::new(lab.agent().x as f32, lab.agent().y as f32) * TILE;
    if let Some((mut sprite, mut transform)) = agent.map(Single::into_inner) {
        let way = position - transform.translation.xy();
        *sprite = art.person(
            Costume::Spy,
            way,
            (way != Vec2::ZERO).then_some(position.element_sum().abs() / TILE),
        );
        *transform =
            Transform::from_translation(position.extend(5.0)).with_scale(Vec3::splat(marker_scale));
    } else {
        commands.spawn((
            Agent,
            Sprite::sized(Vec2::ZERO),
            Transform::from_translation(position.extend(5.0)),
            DespawnOnExit(Screen::Lab),
        ));
    }
    // A path one cell wide would vanish between the pixels.
    if let Some(route) = lab.route().filter(|_| pixels < FOR_PATH) {
        let stride = (FOR_PATH / pixels / 2.0).ceil() as usize;
        for (z, color, width) in [(1.2, colors::WALL, 1.6), (1.3, colors::PATH, 1.0)] {
            let cells = route.cells().step_by(stride.max(route.step_count() / MOST_PATH_MARKS));
            cells.for_each(|cell| {
                marks.scaled(Icon::Square, center(cell), z, color, width * FOR_PATH / pixels)
            });
        }
    }
    let reach = lens.window_size() / 2.0 * lens.scale();
    let view = Area::new(cell_at(lens.center() - reach), cell_at(lens.center() + reach))
        .intersection(grid.area());
    let Some(view) = view.filter(|_| pixels >= FOR_DOTS) else { return };
    let [first, last] = <[_; 2]>::from(view).map(center);
    gizmos.grid_2d(
        first.midpoint(last),
        UVec2::new(view.width(), view.height()),
        Vec2::splat(TILE),
        Color::BLACK.with_alpha(0.3),
    );
    let hovered = cursor.in_world().map(cell_at);
    for cell in view.cells() {
        let (tile, node) = (grid.tile(cell), lab.stepper().node(cell));
        if let Some(node) = node.filter(|_| pixels >= FOR_NUMBERS) {
            describe(&mut gizmos, node, 1.0);
        } else if let Some(node) = node.filter(|_| hovered == Some(cell)) {
            let scale = MAGNIFIED / pixels;
            marks.scaled(Icon::Square, center(cell), 6.0, Color::WHITE, scale);
            describe(&mut gizmos, node, scale);
        } else if tile.cost > 1 && !tile.blocked {
            gizmos.text_2d(
                center(cell) + Vec2::new(12.0, 9.0),
                &tile.cost.to_string(),
                9.0,
                Vec2::ZERO,
                colors::WALL,
            );
        }
        marks.scaled(
            Icon::Dot,
            center(cell),
            2.0,
            if tile.blocked { colors::OBSTACLE_DOT } else { colors::WALKABLE_DOT },
            if tile.blocked { 1.5 } else { 1.0 },
        );
    }
}

/// G and H above, F below, and an arrow towards the parent.
fn describe(gizmos: &mut Gizmos, node: SearchNode, scale: f32) {
    let middle = center(node.cell());
    for (value, side, rise, size) in
        [(node.g(), -1.0, 13.0, 5.0), (node.h(), 1.0, 13.0, 5.0), (node.f(), 0.0, -14.0, 6.5)]
    {
        let (place, text) = (
            middle + Vec2::new(side * 17.5, rise) * scale,
            ((value * 10.0).round() / 10.0).to_string(),
        );
        gizmos.text_2d(place, &text, size * scale, Vec2::new(side / 2.0, 0.0), Color::BLACK);
    }
    if let Some(way) = node.parent().and_then(|parent| (center(parent) - middle).try_normalize()) {
        gizmos
            .arrow_2d(middle, middle + way * 9.0 * scale, Color::BLACK)
            .with_tip_length(4.0 * scale);
    }
}
