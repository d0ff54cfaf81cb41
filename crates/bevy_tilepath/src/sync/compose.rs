//! Combines the sheets and stamps over each changed cell into its tile.

use bevy::prelude::*;
use tilepath::{Area, Cell, Tile};

use super::{Role, Sheets, build::Resizes, sheets::Sheet, stamps::Stamps, tiles::Tiles};
use crate::{grids::NavGrids, map::TileRule};

/// What has been said of one cell so far.
#[derive(Clone, Copy, Default)]
struct Pile {
    exists: bool,
    tiles: TileRule,
    stamps: TileRule,
}

impl Pile {
    fn add_tile(&mut self, rule: TileRule) {
        self.exists |= rule.bridge;
        self.tiles = match (self.tiles.bridge, rule.bridge) {
            (true, false) => self.tiles,
            (false, true) => rule,
            _ => self.tiles.beside(rule),
        };
    }

    fn add_stamp(&mut self, rule: TileRule) {
        if rule.bridge { self.add_tile(rule) } else { self.stamps = self.stamps.beside(rule) }
    }

    fn tile(self) -> Tile {
        if self.exists { self.tiles.beside(self.stamps).tile() } else { Tile::VOID }
    }
}

/// Composes an area a row at a time, for cells that are asked for in order.
struct Composer<'a> {
    grid: Entity,
    sheets: Vec<(Area, &'a Sheet)>,
    tiles: &'a Tiles,
    stamps: &'a Stamps,
    row: Vec<Pile>,
}

impl Composer<'_> {
    fn tile(&mut self, area: Area, cell: Cell) -> Tile {
        let left = area.min_cell().x;
        if cell.x == left {
            self.compose(Area::new(cell, cell.offset(area.width() as i32 - 1, 0)));
        }
        self.row[(cell.x - left) as usize].tile()
    }

    fn compose(&mut self, row: Area) {
        let place = |cell: Cell| (cell.x - row.min_cell().x) as usize;
        self.row.clear();
        self.row.resize(row.width() as usize, Pile::default());
        for (part, sheet) in
            self.sheets.iter().filter_map(|&(area, sheet)| Some((area.intersection(row)?, sheet)))
        {
            for cell in part.cells() {
                let pile = &mut self.row[place(cell)];
                pile.exists |= sheet.placement.role == Role::Solid;
                for rule in sheet
                    .placement
                    .tile_at(cell)
                    .into_iter()
                    .flat_map(|index| self.tiles.rules(sheet, index))
                {
                    pile.exists |= sheet.placement.role == Role::Ground;
                    pile.add_tile(rule);
                }
            }
        }
        for (part, rule) in self.stamps.within(self.grid, row) {
            self.row[place(part.min_cell())..=place(part.max_cell())]
                .iter_mut()
                .for_each(|pile| pile.add_stamp(rule));
        }
    }
}

pub(super) fn paint(
    mut sheets: ResMut<Sheets>,
    mut resizes: ResMut<Resizes>,
    mut grids: ResMut<NavGrids>,
    tiles: Res<Tiles>,
    stamps: Res<Stamps>,
) {
    let (mut dirty, resizes) = (std::mem::take(&mut sheets.dirty), std::mem::take(&mut resizes.0));
    dirty.extend(resizes.iter().map(|(&grid, area)| (grid, area.min_cell().into())));
    dirty.sort_unstable();
    dirty.dedup();
    for areas in dirty.chunk_by(|a, b| a.0 == b.0) {
        let entity = areas[0].0;
        let Some(grid) = grids.grids.get_mut(&entity).map(|nav| &mut nav.grid) else { continue };
        let own = sheets
            .accepted()
            .filter(|(_, sheet)| sheet.placement.grid == entity)
            .map(|(_, sheet)| (sheet.placement.area(), sheet));
        let mut composer = Composer {
            grid: entity,
            sheets: own.collect(),
            tiles: &tiles,
            stamps: &stamps,
            row: Vec::new(),
        };
        let whole = resizes.get(&entity).copied().unwrap_or(grid.area());
        let done = if whole == grid.area() {
            let cells = areas
                .iter()
                .filter_map(|(_, area)| area.intersection(whole))
                .flat_map(|area| area.cells().map(move |cell| (area, cell)));
            grid.set_tiles(cells.map(|(area, cell)| (cell, composer.tile(area, cell))))
        } else {
            grid.resize_with(whole, |cell, _| composer.tile(whole, cell))
        };
        done.expect("the area was checked, and no composed tile costs 0");
    }
}
