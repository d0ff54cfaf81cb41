//! The lab's map, with its start and goal.

use std::path::Path;

use bevy::prelude::Resource;
use bevy_tilepath::tilepath::{Area, Cell, Diagonals, Grid, Profile, ProfileId, Tile, Topology};

use crate::{
    FileError, file,
    mission::{Mission, Symbol},
};

/// The board is drawn as one texture, and this is the largest that every renderer takes.
const LONGEST_SIDE: u32 = 2048;

/// What a stroke of the mouse paints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Brush {
    /// Obstacles.
    Wall,
    /// Open ground of this cost.
    Cost(u8),
}

impl Brush {
    pub(super) fn tile(self) -> Tile {
        let mut tile = Tile::OPEN;
        match self {
            Self::Wall => tile.blocked = true,
            Self::Cost(cost) => tile.cost = cost.max(1),
        }
        tile
    }
}

/// A map to search.
#[derive(Resource, Clone, Debug)]
pub struct Board {
    pub(super) grid: Grid,
    pub(super) start: Cell,
    pub(super) goal: Cell,
    /// Four ways, then eight.
    pub(super) movers: [ProfileId; 2],
}

impl Default for Board {
    fn default() -> Self {
        let is_wall = |Cell { x, y, .. }| {
            x == 9 && (3..13).contains(&y)
                || (6..9).contains(&x) && (y == 3 || y == 12)
                || x == 15 && y > 6
        };
        let area = Area::new(Cell::new(0, 0), Cell::new(21, 15));
        let grid = Grid::from_fn(area, Topology::default(), |cell| {
            if is_wall(cell) { Brush::Wall.tile() } else { Tile::OPEN }
        });
        Self::new(grid.expect("the board is small"), Cell::new(3, 8), Cell::new(18, 10))
    }
}

impl Board {
    fn new(mut grid: Grid, start: Cell, goal: Cell) -> Self {
        let four_way = grid
            .add_profile(Profile::new().diagonals(Diagonals::Never))
            .expect("the board has room for two profiles");
        Self { grid, start, goal, movers: [four_way, ProfileId::default()] }
    }

    /// Reads a Moving AI map, or the floor of a mission on which it starts.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let (name, text) = (path.display().to_string(), file::read(path)?);
        if !text.trim_start().starts_with("type")
            && !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("map"))
        {
            return Ok(Self::of_mission(&Mission::parse(&name, &text)?));
        }
        let read = Grid::from_moving_ai(&text, Topology::default()).map_err(|error| FileError {
            line: Some(error.line),
            ..FileError::new(&name, error.cause)
        })?;
        let area = read.area();
        if area.width().max(area.height()) > LONGEST_SIDE {
            return Err(FileError::new(
                name,
                format!(
                    "the map is {} by {}, and the lab's limit is {LONGEST_SIDE} a side",
                    area.width(),
                    area.height()
                ),
            ));
        }
        // The file's rows run down the screen, and ours up.
        let upright = Grid::from_fn(area, Topology::default(), |cell| {
            read.tile(Cell::new(cell.x, area.max_cell().y - cell.y))
        });
        let mut board = Self::new(
            upright.map_err(|error| FileError::new(name, error))?,
            area.min_cell(),
            area.max_cell(),
        );
        board.free_markers();
        Ok(board)
    }

    fn of_mission(mission: &Mission) -> Self {
        let start = mission.find(Symbol::Start).next().unwrap_or_default();
        let (area, dossier) = (
            Area::new(Cell::new(0, 0), mission.area.max_cell().on_floor(0)),
            mission.find(Symbol::Dossier).next().unwrap_or(start),
        );
        let whole = mission.grid(mission.area);
        let floor =
            Grid::from_fn(area, Topology::default(), |cell| whole.tile(cell.on_floor(start.floor)));
        let mut board = Self::new(
            floor.expect("a mission is within the grid's limits"),
            start.on_floor(0),
            dossier.on_floor(0),
        );
        board.free_markers();
        board
    }

    /// Moves the markers to the nearest open cells.
    pub(super) fn free_markers(&mut self) {
        [self.start, self.goal] = [self.start, self.goal]
            .map(|cell| self.grid.nearest_open(ProfileId::default(), cell).unwrap_or(cell));
    }

    /// Its cells.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Its start and its goal.
    pub fn markers(&self) -> [Cell; 2] {
        [self.start, self.goal]
    }
}
