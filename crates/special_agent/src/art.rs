//! Draws all of the game's art, in one palette.

mod canvas;
pub mod palette;
mod people;
mod props;
mod tiles;

use bevy::prelude::*;

pub use self::{
    canvas::Canvas,
    people::Costume,
    props::Icon,
    tiles::{Texture, tileset},
};

/// The art, as assets.
#[derive(Resource)]
pub(crate) struct Art {
    pub tiles: Handle<Image>,
    people: (Handle<Image>, Handle<TextureAtlasLayout>),
    icons: (Handle<Image>, Handle<TextureAtlasLayout>),
}

impl FromWorld for Art {
    fn from_world(world: &mut World) -> Self {
        let mut sheet = |canvas: Canvas| {
            let cells = canvas.size() / canvas::SIDE;
            (
                world.add_asset(canvas.image()),
                world.add_asset(TextureAtlasLayout::from_grid(
                    UVec2::splat(canvas::SIDE),
                    cells.x,
                    cells.y,
                    None,
                    None,
                )),
            )
        };
        Self {
            tiles: sheet(tileset()).0,
            people: sheet(people::sheet()),
            icons: sheet(props::sheet()),
        }
    }
}

impl Art {
    pub fn icon(&self, icon: Icon) -> Sprite {
        Sprite::from_atlas_image(
            self.icons.0.clone(),
            TextureAtlas { layout: self.icons.1.clone(), index: icon as usize },
        )
    }

    /// Someone who faces a way, and has walked this many cells if it is walking.
    pub fn person(&self, costume: Costume, facing: Vec2, walked: Option<f32>) -> Sprite {
        let (index, flip_x) = people::frame(costume, facing, walked);
        Sprite {
            flip_x,
            ..Sprite::from_atlas_image(
                self.people.0.clone(),
                TextureAtlas { layout: self.people.1.clone(), index },
            )
        }
    }
}
