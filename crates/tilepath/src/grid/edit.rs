use alloc::vec::Vec;

use super::{Grid, LazyTables};
use crate::{
    map::{Edge, Edit, GridError, Journal, Opening, Source, Terrain, Tile},
    space::{Area, Cell, Dir, Vertex},
    tables::Tables,
};

/// Past one change in this many cells, and a few more, it is quicker to derive everything again.
const CELLS_PER_CHANGE: u64 = 16;
const SPARE_CHANGES: u64 = 64;

/// Edits. Each costs about the same on a map of any size, once for each profile.
impl Grid {
    /// Blocks a cell or opens it. Its cost and terrain are kept.
    ///
    /// # Errors
    /// If the cell is outside the grid.
    pub fn set_blocked(&mut self, cell: Cell, blocked: bool) -> Result<(), GridError> {
        self.set_tile(cell, Tile { blocked, ..self.tile(cell) })
    }

    /// Sets what a straight step onto a cell costs, from 1 to 255.
    ///
    /// # Errors
    /// If the cell is outside the grid, or the cost is 0.
    pub fn set_cost(&mut self, cell: Cell, cost: u8) -> Result<(), GridError> {
        self.set_tile(cell, Tile { cost, ..self.tile(cell) })
    }

    /// Sets a cell's kind of ground.
    ///
    /// # Errors
    /// If the cell is outside the grid.
    pub fn set_terrain(&mut self, cell: Cell, terrain: Terrain) -> Result<(), GridError> {
        self.set_tile(cell, Tile { terrain, ..self.tile(cell) })
    }

    /// Replaces the tile of a cell. Its height, its edges and its step costs are kept.
    ///
    /// # Errors
    /// If the cell is outside the grid, or the tile costs 0 or names a zone past the limit.
    pub fn set_tile(&mut self, cell: Cell, tile: Tile) -> Result<(), GridError> {
        let vertex = self.source.vertex(cell)?;
        let old = self.source.tile(vertex);
        if old != Source::check_tile(tile)? {
            self.source.set_tile(vertex, tile);
            let opens = tile.shows_more_than(old)
                || self.profiles().any(|(_, profile)| profile.prefers(tile, old));
            self.journal.record(&self.source.layout, vertex, opens.then_some(Opening::Tile(old)));
            self.spread(Edit::Cells(cell.into()));
        }
        Ok(())
    }

    /// Replaces many tiles. If they are a large share of the map, it rebuilds the grid once instead.
    ///
    /// # Errors
    /// If any cell is outside the grid or any tile costs 0. Nothing is changed then.
    pub fn set_tiles(
        &mut self,
        tiles: impl IntoIterator<Item = (Cell, Tile)>,
    ) -> Result<(), GridError> {
        let tiles = tiles
            .into_iter()
            .map(|(cell, tile)| Ok((self.source.vertex(cell)?, Source::check_tile(tile)?)));
        let tiles = tiles.collect::<Result<Vec<_>, _>>()?;
        let changes =
            tiles.iter().filter(|&&(vertex, tile)| self.source.tile(vertex) != tile).count() as u64;
        if self.is_quicker_one_by_one(changes) {
            return tiles.into_iter().try_for_each(|(vertex, tile)| {
                self.set_tile(self.source.layout.cell(vertex), tile)
            });
        }
        tiles.into_iter().for_each(|(vertex, tile)| self.source.set_tile(vertex, tile));
        self.rebuild();
        Ok(())
    }

    pub(super) fn is_quicker_one_by_one(&self, changes: u64) -> bool {
        changes <= SPARE_CHANGES + self.area().cell_count() / CELLS_PER_CHANGE
    }

    /// Puts a thin wall, a one-way ledge or a door between two cells that share an edge, or takes it away.
    ///
    /// A diagonal step is judged by the two ways round it. [`Diagonals::BothSidesOpen`] needs both to be
    /// free of walls and ledges, and the other rules need one. Under every rule, both must be free of doors.
    ///
    /// # Errors
    /// If a cell is outside the grid, or the two share no edge.
    ///
    /// [`Diagonals::BothSidesOpen`]: crate::Diagonals::BothSidesOpen
    pub fn set_edge(&mut self, from: Cell, to: Cell, edge: Edge) -> Result<(), GridError> {
        let (near, dir, far) = self.side(from, to)?;
        if self.edge(from, to) != Some(edge) {
            let is_wall = edge == Edge::Wall;
            for (vertex, dir, is_banned) in
                [(near, dir, is_wall), (far, dir.opposite(), is_wall || edge == Edge::OneWay)]
            {
                let Source { layout, bans, door_edges, .. } = &mut self.source;
                let mut opens = false;
                for (plane, has) in [(bans, is_banned), (door_edges, edge == Edge::Door)] {
                    opens |= plane.get(vertex).has(dir) && !has;
                    plane.set(vertex, plane.get(vertex).without(dir).with_if(dir, has));
                }
                self.journal.record(layout, vertex, opens.then_some(Opening::Steps));
            }
            if self.source.layout.seams.are_crossed(from, dir) {
                [from, to].into_iter().for_each(|cell| self.spread(Edit::Cells(cell.into())));
            } else {
                self.spread(Edit::Cells(Area::new(from, to)));
            }
        }
        Ok(())
    }

    /// Makes a diagonal step cost the same as a straight one, as in many roguelikes, and not the square
    /// root of 2 times as much. A change rebuilds the grid.
    pub fn set_equal_diagonals(&mut self, equal: bool) {
        if core::mem::replace(&mut self.source.settings.equal_diagonals, equal) != equal {
            self.rebuild();
        }
    }

    /// The vertices on either side of an edge, and the direction across it.
    pub(super) fn side(&self, from: Cell, to: Cell) -> Result<(Vertex, Dir, Vertex), GridError> {
        let step = self.step_between(from, to)?;
        if self.topology().sides().has(step.1) {
            Ok(step)
        } else {
            Err(GridError::NotNeighbors { from, to })
        }
    }

    /// The same for two cells that may share only a corner.
    pub(super) fn step_between(
        &self,
        from: Cell,
        to: Cell,
    ) -> Result<(Vertex, Dir, Vertex), GridError> {
        let near = self.source.vertex(from)?;
        let far = self.source.vertex(to)?;
        let dir = self.source.layout.seams.direction(from, to);
        Ok((near, dir.ok_or(GridError::NotNeighbors { from, to })?, far))
    }

    /// Tells all that is derived from the map of an edit.
    pub(super) fn spread(&mut self, edit: Edit) {
        self.profiles.iter_mut().for_each(|(_, tables)| tables.edited(&self.source, edit));
        self.review_sharing(edit);
        if let Some(resizing) = &mut self.resizing {
            resizing.edited(&self.source, edit);
        }
    }

    /// Derives afresh each profile that was derived.
    pub(super) fn rebuild(&mut self) {
        self.journal = Journal::default();
        for (_, tables) in self.profiles.iter_mut() {
            if tables.take().is_some() {
                *tables = LazyTables::derived(Tables::new(&self.source, tables.profile.clone()));
            }
        }
        if let Some(resizing) = &mut self.resizing {
            resizing.rebuilt(&self.source);
        }
    }
}
