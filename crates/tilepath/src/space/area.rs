use super::Cell;

/// A box of cells that includes both corners. It is never empty, and may span floors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "[Cell; 2]", into = "[Cell; 2]"))]
pub struct Area {
    min: Cell,
    max: Cell,
}

impl Area {
    /// The box between two opposite corners, given in any order.
    #[inline]
    pub fn new(a: Cell, b: Cell) -> Self {
        Self { min: zip(a, b, i32::min), max: zip(a, b, i32::max) }
    }

    /// The corner with the lowest `x`, `y` and floor.
    pub fn min_cell(self) -> Cell {
        self.min
    }

    /// The corner with the highest `x`, `y` and floor.
    pub fn max_cell(self) -> Cell {
        self.max
    }

    /// The number of columns.
    pub fn width(self) -> u32 {
        self.max.x.abs_diff(self.min.x).saturating_add(1)
    }

    /// The number of rows.
    pub fn height(self) -> u32 {
        self.max.y.abs_diff(self.min.y).saturating_add(1)
    }

    /// The number of floors.
    pub fn floors(self) -> u32 {
        self.max.floor.abs_diff(self.min.floor).saturating_add(1)
    }

    /// The number of cells, on all floors together.
    pub fn cell_count(self) -> u64 {
        (u64::from(self.width()) * u64::from(self.height())).saturating_mul(self.floors().into())
    }

    /// Whether the cell lies in the box.
    #[inline]
    pub fn contains(self, cell: Cell) -> bool {
        self.clamp_cell(cell) == cell
    }

    /// The smallest box that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: zip(self.min, other.min, i32::min), max: zip(self.max, other.max, i32::max) }
    }

    /// The cells that lie in both, if there are any.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let min = zip(self.min, other.min, i32::max);
        let max = zip(self.max, other.max, i32::min);
        (min.x <= max.x && min.y <= max.y && min.floor <= max.floor).then_some(Self { min, max })
    }

    /// The box with `margin` more cells on each of its four sides, on the same floors.
    #[must_use]
    pub fn grown(self, margin: u32) -> Self {
        let margin = i32::try_from(margin).unwrap_or(i32::MAX);
        Self { min: self.min.offset(-margin, -margin), max: self.max.offset(margin, margin) }
    }

    /// Every cell, in the order of [`Cell`].
    pub fn cells(self) -> impl Iterator<Item = Cell> + Clone + use<> {
        let Self { min, max } = self;
        (min.floor..=max.floor).flat_map(move |floor| {
            (min.y..=max.y).flat_map(move |y| (min.x..=max.x).map(move |x| Cell { floor, y, x }))
        })
    }

    /// The cell of the box that is closest to `cell`.
    #[inline]
    pub(crate) fn clamp_cell(self, cell: Cell) -> Cell {
        zip(zip(cell, self.min, i32::max), self.max, i32::min)
    }

    /// The cells under a mover of `size` that stands on `cell`.
    pub(crate) fn footprint(cell: Cell, size: u32) -> Self {
        Self { min: cell, max: cell.offset(size as i32 - 1, size as i32 - 1) }
    }

    /// The cells on which a mover of `size` covers some of this box.
    pub(crate) fn anchors(self, size: u32) -> Self {
        Self { min: self.min.offset(1 - size as i32, 1 - size as i32), max: self.max }
    }
}

#[inline]
fn zip(a: Cell, b: Cell, pick: impl Fn(i32, i32) -> i32) -> Cell {
    Cell { x: pick(a.x, b.x), y: pick(a.y, b.y), floor: pick(a.floor, b.floor) }
}

impl From<Cell> for Area {
    #[inline]
    fn from(cell: Cell) -> Self {
        Self { min: cell, max: cell }
    }
}

impl From<[Cell; 2]> for Area {
    #[inline]
    fn from([a, b]: [Cell; 2]) -> Self {
        Self::new(a, b)
    }
}

impl From<Area> for [Cell; 2] {
    #[inline]
    fn from(area: Area) -> Self {
        [area.min, area.max]
    }
}
