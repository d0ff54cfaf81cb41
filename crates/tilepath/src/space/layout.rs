use super::{Area, Cell, Dir, HexLayout, Lattice, Topology};

/// Rows of padding around each floor. A staggered diagonal reaches two rows away.
const PAD: u32 = 2;

/// The index of a cell in the flat arrays of its grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Slot(pub u32);

impl Slot {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn shifted(self, offset: i32) -> Self {
        Self(self.0.wrapping_add_signed(offset))
    }
}

/// The column and row of a slot in storage, where floors lie one after another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Spot {
    pub column: u32,
    pub row: u32,
}

impl Spot {
    /// The spot some steps away. Only a square grid's directions are those of storage.
    #[inline(always)]
    pub fn moved(self, dir: Dir, steps: u32) -> Self {
        let Lattice { u, v } = dir.delta() * steps as i32;
        Self { column: self.column.wrapping_add_signed(u), row: self.row.wrapping_add_signed(v) }
    }

    #[inline(always)]
    pub fn to(self, other: Self) -> Lattice {
        Lattice {
            u: other.column as i32 - self.column as i32,
            v: other.row as i32 - self.row as i32,
        }
    }
}

/// Maps cells to slots. Padding gives every cell eight neighbouring slots, so loops need no edge cases.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub area: Area,
    pub topology: Topology,
    pub stride: u32,
    pub rows: u32,
    floor_rows: u32,
    /// Slot offsets by direction, for even and for odd lines of an offset hex grid.
    offsets: [[i32; 8]; 2],
    staggers: bool,
}

impl Layout {
    pub fn new(area: Area, topology: Topology) -> Self {
        // An odd stride keeps the cells of a column out of each other's cache sets.
        let stride = (area.width() + 1) | 1;
        let floor_rows = area.height() + PAD;
        let offsets = [0, 1].map(|parity| {
            core::array::from_fn(|dir| {
                let to = topology.step(Cell::new(parity, parity), Dir::new(dir as u8));
                (to.y - parity) * stride as i32 + to.x - parity
            })
        });
        let rows = floor_rows * area.floors() + PAD + 1;
        Self {
            area,
            topology,
            stride,
            rows,
            floor_rows,
            offsets,
            staggers: offsets[0] != offsets[1],
        }
    }

    /// The number of slots, padding included.
    #[inline]
    pub fn len(&self) -> usize {
        self.stride as usize * self.rows as usize
    }

    #[inline]
    pub fn slot(&self, cell: Cell) -> Option<Slot> {
        self.area.contains(cell).then(|| self.slot_inside(cell))
    }

    #[inline]
    pub fn slot_inside(&self, cell: Cell) -> Slot {
        let min = self.area.min_cell();
        let row = (cell.floor - min.floor) as u32 * self.floor_rows + PAD + (cell.y - min.y) as u32;
        Slot(row * self.stride + (cell.x - min.x) as u32 + 1)
    }

    /// The slots of the part of `area` that lies on the grid, in order.
    pub fn slots(&self, area: Area) -> impl Iterator<Item = Slot> + Clone {
        self.area.intersection(area).into_iter().flat_map(move |area| {
            let (min, max) = (area.min_cell(), area.max_cell());
            Area::new(min, Cell { x: min.x, ..max }).cells().flat_map(move |first| {
                let first = self.slot_inside(first).0;
                (first..first + area.width()).map(Slot)
            })
        })
    }

    #[inline]
    pub fn spot(&self, slot: Slot) -> Spot {
        Spot { column: slot.0 % self.stride, row: slot.0 / self.stride }
    }

    #[inline]
    pub fn slot_at(&self, spot: Spot) -> Slot {
        Slot(spot.row * self.stride + spot.column)
    }

    #[inline]
    pub fn cell(&self, slot: Slot) -> Cell {
        self.cell_at(self.spot(slot))
    }

    #[inline]
    pub fn cell_at(&self, spot: Spot) -> Cell {
        let min = self.area.min_cell();
        let row = spot.row.wrapping_sub(PAD);
        let (floor, y) = if row < self.floor_rows {
            (0, row)
        } else {
            (row / self.floor_rows, row % self.floor_rows)
        };
        Cell {
            floor: min.floor.wrapping_add(floor as i32),
            y: min.y + y as i32,
            x: min.x + spot.column as i32 - 1,
        }
    }

    #[inline]
    pub fn lattice(&self, slot: Slot) -> Lattice {
        self.topology.lattice(self.cell(slot))
    }

    /// What to add to a slot to step in each direction.
    #[inline]
    pub fn offsets(&self, slot: Slot) -> &[i32; 8] {
        if !self.staggers {
            return &self.offsets[0];
        }
        let cell = self.cell(slot);
        let by_rows =
            matches!(self.topology, Topology::Hex(HexLayout::RowOdd | HexLayout::RowEven));
        &self.offsets[(if by_rows { cell.y } else { cell.x } & 1) as usize]
    }

    #[inline]
    pub fn step(&self, slot: Slot, dir: Dir) -> Slot {
        slot.shifted(self.offsets(slot)[dir.index()])
    }

    /// How many rows or columns away a neighbour can be.
    pub fn neighbor_span(&self) -> u32 {
        if matches!(self.topology, Topology::Staggered(_)) { 2 } else { 1 }
    }
}
