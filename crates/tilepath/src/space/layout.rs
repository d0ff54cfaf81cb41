use super::{
    Area, Cell, Dir, HexLayout, Lattice, Spot, Topology,
    sheet::{PAD, Sheet, split_rows},
};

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

/// Maps cells to slots. Padding gives every cell eight neighbouring slots, so loops need no edge cases.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub area: Area,
    pub topology: Topology,
    pub stride: u32,
    pub sheet: Sheet,
    rows: u32,
    floor_rows: u32,
    /// Slot offsets by direction, for even and for odd lines of an offset hex grid.
    offsets: [[i32; 8]; 2],
    /// 1 along the axis whose lines alternate between them.
    parity: Lattice,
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
        let parity = Lattice {
            u: matches!(topology, Topology::Hex(HexLayout::ColumnOdd | HexLayout::ColumnEven))
                .into(),
            v: matches!(topology, Topology::Hex(HexLayout::RowOdd | HexLayout::RowEven)).into(),
        };
        let rows = floor_rows * area.floors() + PAD + 1;
        Self {
            sheet: Sheet::new(area, topology),
            area,
            topology,
            stride,
            rows,
            floor_rows,
            offsets,
            parity,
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
    #[inline]
    pub fn slots(&self, area: Area) -> Slots {
        let Some(area) = self.area.intersection(area) else { return Slots::default() };
        let (next, width, height) =
            (self.slot_inside(area.min_cell()).0, area.width(), area.height());
        Slots {
            next,
            row_end: next + width,
            rows_left: height - 1,
            floors_left: area.floors() - 1,
            width,
            height,
            stride: self.stride,
            floor_gap: (self.floor_rows - height) * self.stride,
        }
    }

    #[inline(always)]
    pub fn spot(&self, slot: Slot) -> Spot {
        match self.topology {
            Topology::Square(_) => Spot { column: slot.0 % self.stride, row: slot.0 / self.stride },
            _ => self.sheared_spot(slot),
        }
    }

    /// The spot must be that of a cell.
    #[inline(always)]
    pub fn slot_at(&self, spot: Spot) -> Slot {
        match self.topology {
            Topology::Square(_) => Slot(spot.row * self.stride + spot.column),
            _ => self.sheared_slot_at(spot),
        }
    }

    #[inline(never)]
    fn sheared_spot(&self, slot: Slot) -> Spot {
        self.sheet.spot(self.lattice(slot), self.cell(slot).floor)
    }

    #[inline(never)]
    fn sheared_slot_at(&self, spot: Spot) -> Slot {
        let (at, floor) = self.sheet.place(spot);
        self.slot_inside(self.topology.cell(at, floor))
    }

    #[inline]
    pub fn cell(&self, slot: Slot) -> Cell {
        let (min, row) = (self.area.min_cell(), (slot.0 / self.stride).wrapping_sub(PAD));
        let (floor, y) = split_rows(row, self.floor_rows);
        Cell {
            floor: min.floor.wrapping_add(floor as i32),
            y: min.y + y as i32,
            x: min.x + (slot.0 % self.stride) as i32 - 1,
        }
    }

    #[inline]
    pub fn lattice(&self, slot: Slot) -> Lattice {
        self.topology.lattice(self.cell(slot))
    }

    /// What to add to a slot to step in each direction.
    #[inline(always)]
    pub fn offsets(&self, slot: Slot) -> &[i32; 8] {
        if self.parity == Lattice::default() {
            &self.offsets[0]
        } else {
            self.staggered_offsets(slot)
        }
    }

    #[inline(never)]
    fn staggered_offsets(&self, slot: Slot) -> &[i32; 8] {
        self.offsets_at(self.lattice(slot))
    }

    #[inline(always)]
    pub fn offsets_at(&self, at: Lattice) -> &[i32; 8] {
        &self.offsets[((at.u & self.parity.u | at.v & self.parity.v) & 1) as usize]
    }

    /// The offsets of the steps that follow one from `at`. They alternate on offset hex grids.
    #[inline(always)]
    pub fn run_offsets(&self, at: Lattice, dir: Dir) -> [i32; 2] {
        [self.offsets_at(at + dir.delta())[dir.index()], self.offsets_at(at)[dir.index()]]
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

/// The slots of a box, from [`Layout::slots`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Slots {
    next: u32,
    row_end: u32,
    rows_left: u32,
    floors_left: u32,
    width: u32,
    height: u32,
    stride: u32,
    floor_gap: u32,
}

impl Iterator for Slots {
    type Item = Slot;

    #[inline]
    fn next(&mut self) -> Option<Slot> {
        if self.next == self.row_end {
            if self.rows_left == 0 {
                self.floors_left = self.floors_left.checked_sub(1)?;
                self.rows_left = self.height;
                self.row_end += self.floor_gap;
            }
            self.rows_left -= 1;
            self.row_end += self.stride;
            self.next = self.row_end - self.width;
        }
        self.next += 1;
        Some(Slot(self.next - 1))
    }
}
