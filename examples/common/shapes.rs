//! Draws plain tiles of each layout.

use bevy::{
    asset::RenderAssetUsages,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_ecs_tilemap::prelude::*;

const FLOOR_WALL_MUD_WATER: [[u8; 3]; 4] =
    [[84, 98, 126], [28, 33, 52], [122, 92, 58], [47, 106, 168]];

/// One shape in each colour. `distance` is 0 in the middle of a shape, and 1 at its edge.
fn draw(size: UVec2, colors: &[[u8; 3]], rim: f32, distance: impl Fn(Vec2) -> f32) -> Image {
    let width = size.x * colors.len() as u32;
    let pixels =
        (0..size.y).flat_map(|y| (0..width).map(move |x| UVec2::new(x, y))).flat_map(|pixel| {
            let distance =
                distance((((pixel % size).as_vec2() + 0.5) / size.as_vec2() * 2.0 - 1.0).abs());
            let [r, g, b] = colors[(pixel.x / size.x) as usize]
                .map(|part| if distance > rim { part / 4 * 3 } else { part });
            [r, g, b, if distance > 1.02 { 0 } else { 255 }]
        });
    let extent = Extent3d { width, height: size.y, depth_or_array_layers: 1 };
    Image::new(
        extent,
        TextureDimension::D2,
        pixels.collect(),
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::default(),
    )
}

pub fn tileset(layout: TilemapType) -> (Image, TilemapTileSize) {
    let (size, distance): (_, fn(Vec2) -> f32) = match layout {
        TilemapType::Square => (UVec2::splat(super::TILE as u32), Vec2::max_element),
        TilemapType::Isometric(_) => (UVec2::new(80, 40), Vec2::element_sum),
        TilemapType::Hexagon(
            HexCoordSystem::Row | HexCoordSystem::RowOdd | HexCoordSystem::RowEven,
        ) => (UVec2::new(52, 60), |at| at.x.max(at.y + at.x / 2.0)),
        TilemapType::Hexagon(_) => (UVec2::new(60, 52), |at| at.y.max(at.x + at.y / 2.0)),
    };
    (draw(size, &FLOOR_WALL_MUD_WATER, 0.94, distance), size.as_vec2().into())
}

pub fn disc() -> Image {
    draw(UVec2::splat(48), &[[255; 3]], 0.75, Vec2::length)
}
