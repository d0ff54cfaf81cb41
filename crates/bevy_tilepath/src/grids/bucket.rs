use std::hash::{Hash, Hasher};

use tilepath::{Area, Cell};

/// A square of cells, `BITS` bits wide, through which things are found by place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Bucket<const BITS: u32>(pub Cell);

impl<const BITS: u32> Bucket<BITS> {
    /// The buckets over an area of cells, as an area of their own.
    #[inline]
    pub fn span(area: Area) -> Area {
        <[Cell; 2]>::from(area)
            .map(|cell| Cell::new(cell.x >> BITS, cell.y >> BITS).on_floor(cell.floor))
            .into()
    }

    pub fn over(area: Area) -> impl Iterator<Item = Self> {
        Self::span(area).cells().map(Self)
    }

    pub fn area(self) -> Area {
        let first = Cell::new(self.0.x << BITS, self.0.y << BITS).on_floor(self.0.floor);
        Area::new(first, first.offset((1 << BITS) - 1, (1 << BITS) - 1))
    }
}

/// One word hashes more quickly than three.
impl<const BITS: u32> Hash for Bucket<BITS> {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Cell { x, y, floor, .. } = self.0;
        hasher.write_i64(i64::from(x) ^ i64::from(y) << 24 ^ i64::from(floor) << 48);
    }
}
