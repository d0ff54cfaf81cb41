use bevy::{
    asset::RenderAssetUsages,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

use super::palette;

/// A picture is this many dots wide and high, and each dot is drawn as a square of pixels.
pub(super) const DOTS: i32 = 20;
const PIXELS_A_DOT: i32 = 2;
pub(super) const SIDE: u32 = (DOTS * PIXELS_A_DOT) as u32;

/// One picture, as letters of the palette. `y` counts down.
#[derive(Clone)]
pub(super) struct Picture([[char; DOTS as usize]; DOTS as usize]);

impl Picture {
    pub const EMPTY: Self = Self::filled('.');

    pub const fn filled(letter: char) -> Self {
        Self([[letter; DOTS as usize]; DOTS as usize])
    }

    fn get(&self, x: i32, y: i32) -> char {
        self.0.get(y as usize).and_then(|row| row.get(x as usize)).copied().unwrap_or('.')
    }

    /// Sets each dot for which `letter` gives one.
    pub fn with(mut self, letter: impl Fn(i32, i32) -> Option<char>) -> Self {
        for (y, row) in (0..).zip(&mut self.0) {
            (0..).zip(row).for_each(|(x, dot)| *dot = letter(x, y).unwrap_or(*dot));
        }
        self
    }

    pub fn rect(self, left: i32, top: i32, width: i32, height: i32, letter: char) -> Self {
        self.with(|x, y| {
            ((left..left + width).contains(&x) && (top..top + height).contains(&y))
                .then_some(letter)
        })
    }

    /// Rows of letters with spaces between them. A full stop is clear.
    pub fn stamp(self, left: i32, top: i32, rows: &str) -> Self {
        let rows: Vec<_> = rows.split_whitespace().map(str::as_bytes).collect();
        self.with(|x, y| {
            Some(char::from(*rows.get((y - top) as usize)?.get((x - left) as usize)?))
                .filter(|&letter| letter != '.')
        })
    }

    /// The dots between two distances from the middle.
    pub fn ring(self, inner: f32, outer: f32, letter: char) -> Self {
        self.with(|x, y| {
            (inner..outer).contains(&(x as f32 - 9.5).hypot(y as f32 - 9.5)).then_some(letter)
        })
    }

    pub fn swap(&self, pairs: &[(char, char)]) -> Self {
        self.clone()
            .with(|x, y| pairs.iter().find(|pair| pair.0 == self.get(x, y)).map(|pair| pair.1))
    }

    pub fn outlined(&self) -> Self {
        let is_edge = |x, y| {
            self.get(x, y) == '.'
                && [(1, 0), (-1, 0), (0, 1), (0, -1)]
                    .iter()
                    .any(|(dx, dy)| self.get(x + dx, y + dy) != '.')
        };
        self.clone().with(|x, y| is_edge(x, y).then_some('k'))
    }
}

/// Pictures in rows, as pixels.
pub struct Canvas {
    size: UVec2,
    rgba: Vec<u8>,
}

impl Canvas {
    pub(super) fn of(pictures: &[Picture], columns: u32) -> Self {
        let size = UVec2::new(columns, (pictures.len() as u32).div_ceil(columns)) * SIDE;
        let pixels =
            (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y))).flat_map(|(x, y)| {
                let picture = pictures.get((y / SIDE * columns + x / SIDE) as usize);
                let letter = picture.map(|picture| {
                    picture.get((x % SIDE) as i32 / PIXELS_A_DOT, (y % SIDE) as i32 / PIXELS_A_DOT)
                });
                letter.and_then(palette::of).unwrap_or(Color::NONE).to_srgba().to_u8_array()
            });
        Self { size, rgba: pixels.collect() }
    }

    /// Its width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Four bytes a pixel, from the top left.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    pub(super) fn image(self) -> Image {
        let size = Extent3d { width: self.size.x, height: self.size.y, depth_or_array_layers: 1 };
        Image::new(
            size,
            TextureDimension::D2,
            self.rgba,
            TextureFormat::Rgba8UnormSrgb,
            RenderAssetUsages::default(),
        )
    }
}
