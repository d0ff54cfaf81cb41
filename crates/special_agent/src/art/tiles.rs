use bevy_tilepath::tilepath::Cell;

use super::{Canvas, canvas::Picture};

/// A tile of the tileset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Texture {
    /// Floor.
    Floor,
    /// Floor of the other shade.
    LightFloor,
    /// Slow ground.
    Water,
    /// A crate.
    Crate,
    /// A pane of glass.
    Glass,
    /// A wall with cracks.
    Cracked,
    /// What a blast leaves.
    Rubble,
    /// A grille in the floor.
    Vent,
    /// Where reinforcements come in.
    Barracks,
    /// A wall that joins others: a bit each for north, east, south and west.
    Wall(u8),
}

impl Texture {
    const PLAIN: [Self; 9] = [
        Self::Floor,
        Self::LightFloor,
        Self::Water,
        Self::Crate,
        Self::Glass,
        Self::Cracked,
        Self::Rubble,
        Self::Vent,
        Self::Barracks,
    ];

    /// Every way that a wall can join.
    pub fn walls() -> impl Iterator<Item = Self> {
        (0..16).map(Self::Wall)
    }

    fn all() -> impl Iterator<Item = Self> {
        Self::PLAIN.into_iter().chain(Self::walls())
    }

    /// The floor of a cell, in a checked pattern.
    pub fn floor(cell: Cell) -> Self {
        if (cell.x + cell.y) % 2 == 0 { Self::Floor } else { Self::LightFloor }
    }

    /// Its place in the tileset.
    pub fn index(self) -> u32 {
        Self::all().take_while(|&other| other != self).count() as u32
    }

    fn picture(self) -> Picture {
        let floor = |shade| Picture::filled(shade).rect(0, 19, 20, 1, 'd').rect(19, 0, 1, 20, 'd');
        match self {
            Self::Floor => floor('f'),
            Self::LightFloor => floor('m'),
            Self::Water => Picture::filled('S').stamp(2, 3, ".bbb. b...b").stamp(11, 9, ".bib. b...b").stamp(4, 15, ".bbb. b...b"),
            Self::Crate => {
                let sides = floor('d').rect(1, 1, 18, 18, 'k').rect(2, 2, 16, 12, 'a').rect(2, 14, 16, 4, 'B').rect(4, 4, 12, 8, 'o');
                sides.rect(7, 4, 1, 8, 'B').rect(12, 4, 1, 8, 'B').rect(2, 14, 2, 4, 'o').rect(16, 14, 2, 4, 'o')
            }
            Self::Glass => {
                let pane = Picture::filled('l').rect(1, 1, 18, 18, 'i').rect(1, 17, 18, 2, 'e');
                pane.stamp(3, 3, "....w..w ...w..w. ..w..w.. .w..w... w.......").stamp(12, 11, "...w ..w. .w..")
            }
            Self::Cracked => wall(0b0101).stamp(4, 1, "....a...... ....a...... ...aa...... ...a.....a. ..aaa...a.. aa...a.a... ......a.... .....aa.... ....a..a... ...a....aaa ...a....... ..a.a...... .a...a..... .....a..... ......a.... ......a.... .....a....."),
            Self::Rubble => floor('d').stamp(2, 2, ".ll lNN .N.").stamp(13, 4, "lll NNN").stamp(7, 10, "l N").stamp(3, 14, "ll. NNl .NN").stamp(14, 14, ".l lN"),
            Self::Vent => floor('f').rect(2, 2, 16, 16, 'k').rect(3, 3, 14, 14, 'e').with(|x, y| ((5..15).contains(&x) && (5..16).contains(&y) && y % 3 != 1).then_some('n')),
            Self::Barracks => Picture::filled('k').with(|x, y| ((x + y) % 10 < 5).then_some('y')).rect(3, 3, 14, 14, 'R').rect(9, 5, 2, 7, 'w').rect(9, 13, 2, 2, 'w'),
            Self::Wall(joins) => wall(joins),
        }
    }
}

/// A dark top with a rim on each open side, and a brick face to the south.
fn wall(joins: u8) -> Picture {
    let is_open = |side: u8| joins >> side & 1 == 0;
    let foot = if is_open(2) { 13 } else { 20 };
    let rims = [(0, 0, 20, 1), (19, 0, 1, foot), (0, foot - 1, 20, 1), (0, 0, 1, foot)];
    let face = Picture::filled('n').with(|x, y| {
        (y >= foot).then_some(if y % 3 == 1 || (x + (y - 1) / 3 * 5) % 10 == 0 { 'N' } else { 'l' })
    });
    (0..)
        .zip(rims)
        .filter(|&(side, _)| is_open(side))
        .fold(face, |wall, (_, (x, y, width, height))| wall.rect(x, y, width, height, 'l'))
}

/// Every tile, five to a row.
pub fn tileset() -> Canvas {
    Canvas::of(&Texture::all().map(Texture::picture).collect::<Vec<_>>(), 5)
}
