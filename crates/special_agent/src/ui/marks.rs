//! Sprites that last for one frame, drawn from a pool.

use bevy::prelude::*;

use crate::art::{Art, Icon};

#[derive(Resource, Default)]
pub(crate) struct Marks(Vec<(Icon, Color, Transform)>);

#[derive(Component)]
pub(super) struct Mark;

impl Marks {
    pub fn add(&mut self, icon: Icon, position: Vec2, z: f32, color: Color) {
        self.scaled(icon, position, z, color, 1.0);
    }

    pub fn scaled(&mut self, icon: Icon, position: Vec2, z: f32, color: Color, scale: f32) {
        self.0.push((
            icon,
            color,
            Transform::from_translation(position.extend(z))
                .with_scale(Vec3::new(scale, scale, 1.0)),
        ));
    }
}

pub(super) fn show(
    mut commands: Commands,
    art: Res<Art>,
    mut marks: ResMut<Marks>,
    mut pool: Query<(Entity, &mut Sprite, &mut Transform), With<Mark>>,
) {
    let mut wanted = marks.0.drain(..);
    for (entity, mut sprite, mut transform) in &mut pool {
        let Some((icon, color, place)) = wanted.next() else {
            commands.entity(entity).despawn();
            continue;
        };
        if sprite.color != color
            || sprite.texture_atlas.as_ref().is_none_or(|atlas| atlas.index != icon as usize)
        {
            *sprite = Sprite { color, ..art.icon(icon) };
        }
        transform.set_if_neq(place);
    }
    wanted.for_each(|(icon, color, place)| {
        _ = commands.spawn((Mark, Sprite { color, ..art.icon(icon) }, place))
    });
}
