//! Units that steer round each other. Select them with a box, and send them through a gap.

mod common;

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_tilepath::prelude::*;
use common::*;

#[derive(Component)]
struct Selected;

fn main() {
    let mut app =
        app("Drag a box to select, and right-click to move. O: overlay", at(29, 15) / 2.0, false);
    app.add_systems(Startup, setup).add_systems(Update, (select, send)).run();
}

fn setup(mut stage: Stage) {
    let is_wall =
        |x, y| x == 15 && !(6..8).contains(&y) || (21..24).contains(&x) && (9..12).contains(&y);
    let rows: Vec<String> =
        (0..15).map(|y| (0..30).map(|x| if is_wall(x, y) { '#' } else { '.' }).collect()).collect();
    stage.tilemap(&rows, TilemapType::Square).insert(NavLayer::new().blocking([WALL]));
    for n in 0..100 {
        let radius = if n % 9 == 0 { 0.45 } else { 0.3 };
        stage
            .unit(at(1 + n % 10, 2 + n / 10), 2.0 * radius, GOLD)
            .insert((Walker::new(4.0), Avoidance::new(radius)));
    }
}

fn select(
    mut commands: Commands,
    mut gizmos: Gizmos,
    mouse: Mouse,
    mut units: Query<(Entity, &Transform, &mut Sprite), With<Walker>>,
    mut corner: Local<Option<Vec2>>,
) {
    if mouse.buttons.just_pressed(MouseButton::Left) {
        *corner = mouse.position();
    }
    let Some(area) = corner.zip(mouse.position()).map(|(from, to)| Rect::from_corners(from, to))
    else {
        return;
    };
    gizmos.rect_2d(area.center(), area.size(), MINT);
    if corner.take_if(|_| !mouse.buttons.pressed(MouseButton::Left)).is_some() {
        for (unit, transform, mut sprite) in &mut units {
            let is_inside = area.inflate(TILE / 4.0).contains(transform.translation.xy());
            sprite.color = if is_inside { MINT } else { GOLD };
            commands.entity(unit).remove::<Selected>().insert_if(Selected, || is_inside);
        }
    }
}

fn send(mut commands: Commands, mouse: Mouse, selected: Query<Entity, With<Selected>>) {
    if let Some(cell) = mouse.clicked(MouseButton::Right) {
        selected
            .iter()
            .for_each(|unit| _ = commands.entity(unit).insert(PathRequest::to(cell).or_nearest()));
    }
}
