//! The board as a texture with a pixel for each cell, so that a large one costs little to draw.

use bevy::{
    asset::RenderAssetUsages,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
    sprite::Anchor,
};
use bevy_tilepath::tilepath::{Cell, Route};

use super::{Lab, colors};
use crate::{play::TILE, ui::Screen};

#[derive(Component)]
pub(super) struct Picture {
    shows_route: bool,
}

pub(super) fn spawn(
    mut commands: Commands,
    mut lab: ResMut<Lab>,
    mut images: ResMut<Assets<Image>>,
) {
    let (width, height) = (lab.board.grid.area().width(), lab.board.grid.area().height());
    let size = Extent3d { width, height, depth_or_array_layers: 1 };
    let image = images.add(Image::new_fill(
        size,
        TextureDimension::D2,
        &[0; 4],
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::default(),
    ));
    let sprite = Sprite {
        image,
        flip_y: true,
        custom_size: Some(UVec2::new(width, height).as_vec2() * TILE),
        ..default()
    };
    let corner = Transform::from_xyz(-TILE / 2.0, -TILE / 2.0, 0.0);
    commands.spawn((
        Picture { shows_route: false },
        sprite,
        Anchor::BOTTOM_LEFT,
        corner,
        DespawnOnExit(Screen::Lab),
    ));
    lab.has_all_changed = true;
}

pub(super) fn update(
    mut lab: ResMut<Lab>,
    mut images: ResMut<Assets<Image>>,
    picture: Single<(&Sprite, &mut Picture)>,
) {
    let (sprite, mut picture) = picture.into_inner();
    let (changed, has_all_changed) =
        (std::mem::take(&mut lab.changed), std::mem::take(&mut lab.has_all_changed));
    if std::mem::replace(&mut picture.shows_route, lab.route().is_some()) == lab.route().is_some()
        && changed.is_empty()
        && !has_all_changed
    {
        return;
    }
    let Some(mut image) = images.get_mut(&sprite.image) else { return };
    let (grid, bytes) = (&lab.board.grid, |color: Color| color.to_srgba().to_u8_array());
    let (pixels, width) =
        (image.data.get_or_insert_default().as_chunks_mut().0, grid.area().width() as usize);
    let mut set = |cell: Cell, color| pixels[cell.y as usize * width + cell.x as usize] = color;
    let by_cost = |color: Color, share: f32| {
        std::array::from_fn::<_, 10, _>(|cost| {
            bytes(color.mix(&colors::DEAR, share * (cost.saturating_sub(1) as f32 / 8.0).sqrt()))
        })
    };
    let (wall, ground, frontier, closed) = (
        bytes(colors::WALL),
        by_cost(colors::GROUND, 1.0),
        by_cost(colors::FRONTIER, 0.3),
        by_cost(colors::CLOSED, 0.6),
    );
    for cell in
        grid.area().cells().take(if has_all_changed { usize::MAX } else { 0 }).chain(changed)
    {
        let (tile, shades) = (
            grid.tile(cell),
            lab.stepper()
                .node(cell)
                .map_or(&ground, |node| if node.is_closed() { &closed } else { &frontier }),
        );
        set(cell, if tile.blocked { wall } else { shades[usize::from(tile.cost.min(9))] });
    }
    lab.route().into_iter().flat_map(Route::cells).for_each(|cell| set(cell, bytes(colors::PATH)));
}
