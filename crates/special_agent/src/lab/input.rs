//! The lab's keys and mouse.

use bevy::prelude::*;
use bevy_tilepath::tilepath::Cell;

use super::{Action, Brush, Lab, panel};
use crate::{
    play::{TILE, center},
    ui::{Controls, Cursor, Lens, Screen},
};

const KEYS: &[(KeyCode, Action)] = &[
    (KeyCode::Space, Action::Start),
    (KeyCode::KeyN, Action::Step),
    (KeyCode::KeyR, Action::Reset),
    (KeyCode::Equal, Action::Faster),
    (KeyCode::NumpadAdd, Action::Faster),
    (KeyCode::Minus, Action::Slower),
    (KeyCode::NumpadSubtract, Action::Slower),
    (KeyCode::KeyD, Action::NextMoves),
    (KeyCode::KeyH, Action::NextMethod),
    (KeyCode::KeyB, Action::NextBrush),
    (KeyCode::KeyC, Action::Clear),
    (KeyCode::KeyM, Action::Maze),
    (KeyCode::KeyS, Action::Scatter),
    (KeyCode::Escape, Action::Leave),
];
const PAN_PIXELS_A_SECOND: f32 = 700.0;

pub(super) fn cell_at(position: Vec2) -> Cell {
    let at = (position / TILE).round().as_ivec2();
    Cell::new(at.x, at.y)
}

pub(super) fn press(mut commands: Commands, controls: Controls<Action>, mut lab: ResMut<Lab>) {
    for action in controls.asked(KEYS) {
        if action == Action::Leave { commands.set_state(Screen::Menu) } else { lab.act(action) }
    }
}

/// What the held button is doing.
#[derive(Clone, Copy)]
pub(super) enum Drag {
    Marker(usize),
    /// With where the cursor last was.
    Paint(Brush, Vec2),
}

pub(super) fn paint(
    cursor: Cursor,
    lens: Lens,
    mut lab: ResMut<Lab>,
    mut drag: Local<Option<Drag>>,
) {
    if let Some(position) = cursor.in_world() {
        if cursor.buttons.just_pressed(MouseButton::Right) {
            *drag = Some(Drag::Paint(Brush::Cost(1), position));
        } else if cursor.buttons.just_pressed(MouseButton::Left) {
            let is_grabbed = |&cell: &Cell| {
                cell == cell_at(position) || center(cell).distance(position) < 10.0 * lens.scale()
            };
            let brush = if lab.board.grid.tile(cell_at(position)) == lab.brush.tile() {
                Brush::Cost(1)
            } else {
                lab.brush
            };
            *drag = Some(
                lab.board
                    .markers()
                    .iter()
                    .rposition(is_grabbed)
                    .map_or(Drag::Paint(brush, position), Drag::Marker),
            );
        }
        match &mut *drag {
            Some(Drag::Marker(index)) => {
                let mut markers = lab.board.markers();
                markers[*index] = cell_at(position);
                lab.set_markers(markers);
            }
            Some(Drag::Paint(brush, last)) => {
                // A quick stroke leaves no gaps.
                let from = std::mem::replace(last, position);
                let steps = (from.distance(position) / TILE * 2.0).ceil().max(1.0);
                (0..=steps as u32).for_each(|step| {
                    lab.paint(cell_at(from.lerp(position, step as f32 / steps)), *brush)
                });
            }
            None => {}
        }
    }
    if !cursor.buttons.any_pressed([MouseButton::Left, MouseButton::Right]) {
        *drag = None;
    }
}

/// Shows the whole board beside the panel, with cells no larger than a tile.
pub(super) fn fit(lab: Res<Lab>, mut lens: Lens) {
    let size = center(lab.board.grid.area().max_cell()) + TILE;
    let scale = (size
        / (lens.window_size() - Vec2::new(panel::WIDTH + 20.0, 20.0)).max(Vec2::splat(100.0)))
    .max_element()
    .max(1.0);
    lens.set((size - TILE) / 2.0 + Vec2::X * panel::WIDTH / 2.0 * scale, scale);
}

pub(super) fn pan_and_zoom(
    time: Res<Time<Real>>,
    keys: Res<ButtonInput<KeyCode>>,
    cursor: Cursor,
    lab: Res<Lab>,
    mut lens: Lens,
    mut last: Local<Option<Vec2>>,
) {
    let arrows = [
        (KeyCode::ArrowLeft, Vec2::NEG_X),
        (KeyCode::ArrowRight, Vec2::X),
        (KeyCode::ArrowDown, Vec2::NEG_Y),
        (KeyCode::ArrowUp, Vec2::Y),
    ];
    let mut pixels =
        arrows.into_iter().filter(|(key, _)| keys.pressed(*key)).map(|(_, way)| way).sum::<Vec2>()
            * PAN_PIXELS_A_SECOND
            * time.delta_secs();
    let held = cursor.on_screen().filter(|_| cursor.buttons.pressed(MouseButton::Middle));
    if let Some((from, to)) = std::mem::replace(&mut *last, held).zip(held) {
        pixels += (from - to) * Vec2::new(1.0, -1.0);
    }
    let (scale, middle) =
        ((lens.scale() * 0.8_f32.powf(cursor.wheel())).clamp(0.25, 200.0), lens.center());
    let pivot = cursor.in_world().unwrap_or(middle);
    let margin = lens.window_size() / 2.0 * scale;
    let moved = pivot + (middle - pivot) * scale / lens.scale() + pixels * scale;
    lens.set(moved.clamp(-margin, center(lab.board.grid.area().max_cell()) + margin), scale);
}
