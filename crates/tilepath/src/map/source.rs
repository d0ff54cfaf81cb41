use super::{GridError, Key, Link, Sight, Terrain, Tile};
use crate::{
    collections::{BitPlane, Plane, Slab},
    limits::{MAX_CELLS, MAX_COORDINATE, MAX_FLOORS, MAX_SIDE},
    space::{Area, Cell, Dirs, Layout, Slot, Topology},
};

/// The map as the user gave it. A plane that the map does not use takes no memory.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub layout: Layout,
    pub equal_diagonals: bool,
    pub links: Slab<Link>,
    /// Counts the links ever added, so that a search can tell when there is a new one.
    pub links_added: u64,
    /// The edges that cannot be crossed out of each cell.
    pub bans: Plane<Dirs>,
    void: BitPlane,
    blocked: BitPlane,
    clear: BitPlane,
    opaque: BitPlane,
    locked: BitPlane,
    key: Plane<u8>,
    terrain: Plane<u8>,
    cost_above_one: Plane<u8>,
}

impl Source {
    /// Refuses an area that passes a limit.
    pub fn check(area: Area) -> Result<(), GridError> {
        let (width, height, floors) = (area.width(), area.height(), area.floors());
        if width.max(height) > MAX_SIDE || floors > MAX_FLOORS || area.cell_count() > MAX_CELLS {
            return Err(GridError::TooLarge { width, height, floors });
        }
        let corner = |reach| Cell::new(reach, reach).on_floor(reach);
        let allowed = Area::new(corner(-MAX_COORDINATE), corner(MAX_COORDINATE));
        match <[Cell; 2]>::from(area).into_iter().find(|&cell| !allowed.contains(cell)) {
            Some(cell) => Err(GridError::TooFar { cell }),
            None => Ok(()),
        }
    }

    /// A map of open cells.
    pub fn new(area: Area, topology: Topology) -> Result<Self, GridError> {
        Self::check(area)?;
        let layout = Layout::new(area, topology);
        let len = layout.len();
        Ok(Self {
            layout,
            equal_diagonals: false,
            links: Slab::default(),
            links_added: 0,
            bans: Plane::new(len),
            void: BitPlane::new(len),
            blocked: BitPlane::new(len),
            clear: BitPlane::new(len),
            opaque: BitPlane::new(len),
            locked: BitPlane::new(len),
            key: Plane::new(len),
            terrain: Plane::new(len),
            cost_above_one: Plane::new(len),
        })
    }

    pub fn slot(&self, cell: Cell) -> Result<Slot, GridError> {
        self.layout.slot(cell).ok_or(GridError::Outside { cell })
    }

    /// The slot of a cell that is on the grid and not void.
    #[inline]
    pub fn present(&self, cell: Cell) -> Option<Slot> {
        self.layout.slot(cell).filter(|&slot| !self.void.get(slot))
    }

    #[inline]
    pub fn tile(&self, slot: Slot) -> Tile {
        Tile {
            void: self.void.get(slot),
            blocked: self.blocked.get(slot),
            cost: self.cost_above_one.get(slot) + 1,
            terrain: Terrain(self.terrain.get(slot)),
            lock: self.locked.get(slot).then(|| Key(self.key.get(slot))),
            sight: match (self.clear.get(slot), self.opaque.get(slot)) {
                (true, _) => Sight::Clear,
                (_, true) => Sight::Opaque,
                _ => Sight::Auto,
            },
        }
    }

    /// The tile's cost must not be 0.
    pub fn set_tile(&mut self, slot: Slot, tile: Tile) {
        self.void.set(slot, tile.void);
        self.blocked.set(slot, tile.blocked);
        self.cost_above_one.set(slot, tile.cost - 1);
        self.terrain.set(slot, tile.terrain.0);
        self.locked.set(slot, tile.lock.is_some());
        self.key.set(slot, tile.lock.unwrap_or_default().0);
        self.clear.set(slot, tile.sight == Sight::Clear);
        self.opaque.set(slot, tile.sight == Sight::Opaque);
    }

    pub fn bytes(&self) -> usize {
        let bits = [&self.void, &self.blocked, &self.clear, &self.opaque, &self.locked];
        let bytes = [&self.key, &self.terrain, &self.cost_above_one];
        bits.map(BitPlane::bytes).into_iter().chain(bytes.map(Plane::bytes)).sum::<usize>()
            + self.bans.bytes()
            + self.links.len() * size_of::<Link>()
    }
}
