//! Crowds so tight that no free cell is near.

use tilepath::*;

use super::run::*;
use crate::ascii::FOUR_WAY;

/// A room with no free cell, in which all are sent to the far side. Its east wall stands before open ground.
fn packed_room() -> (Grid, Run) {
    let grid = walled(12, 5, FOUR_WAY, |cell| cell.x == 5);
    let mut run = Run::default();
    let mut cells: Vec<_> = Area::new(Cell::new(0, 0), Cell::new(4, 4)).cells().collect();
    // The first to be sent is the first in rank, and stands in the thick of it.
    cells.sort_by_key(|cell| (cell.x - 2).abs() + (cell.y - 2).abs());
    for cell in cells {
        run.walker(&grid, cell, Cell::new((cell.x + 2) % 5, (cell.y + 3) % 5), pace(4.0));
    }
    (grid, run)
}

#[test]
fn nobody_gives_up_in_a_crush_that_clears() {
    let (mut grid, mut run) = packed_room();
    (0..200).for_each(|_| _ = run.tick(&grid, 0.1));
    (0..5).for_each(|y| grid.set_blocked(Cell::new(5, y), false).unwrap());
    assert_eq!(run.finish(&grid), 25);
}

#[test]
fn every_order_ends_in_a_crush_that_never_clears() {
    let (grid, mut run) = packed_room();
    assert_eq!(run.finish(&grid), 0);
    assert!(run.endings.values().all(|end| matches!(end, CrowdEvent::Blocked { .. })));
}

#[test]
fn nobody_gives_up_in_a_packed_passage_that_clears() {
    for topology in TOPOLOGIES {
        let mut grid = walled(24, 6, topology, |cell| cell.y > 0);
        let mut run = Run::default();
        let mut xs: Vec<i32> = (0..24).collect();
        xs.sort_by_key(|x| (x - 12).abs());
        for x in xs {
            run.walker(&grid, Cell::new(x, 0), Cell::new((x + 3) % 24, 0), pace(4.0));
        }
        (0..200).for_each(|_| _ = run.tick(&grid, 0.1));
        grid.area().cells().for_each(|cell| grid.set_blocked(cell, false).unwrap());
        assert_eq!(run.finish(&grid), 24, "{topology:?}");
    }
}

#[test]
fn a_push_reaches_a_free_cell_that_is_hundreds_of_agents_away() {
    for topology in TOPOLOGIES {
        let grid = Grid::new(310, 1, topology).unwrap();
        let mut run = Run::default();
        (1..300).for_each(|x| _ = run.add(&grid, Cell::new(x, 0), pace(4.0)));
        let id = run.walker(&grid, Cell::new(0, 0), Cell::new(3, 0), pace(4.0));
        run.finish(&grid);
        assert_eq!(run.arrival(id), Some(Cell::new(3, 0)), "{topology:?}");
    }
}
