//! Makes maps to search.

use bevy_tilepath::tilepath::{Area, Cell};
use fastrand::Rng;

use super::Brush;

/// A maze by a random depth-first walk, as a brush for each cell in order.
pub(super) fn maze(area: Area, random: &mut Rng) -> Vec<Brush> {
    let index = |cell: Cell| cell.y as usize * area.width() as usize + cell.x as usize;
    let (mut brushes, mut trail) =
        (vec![Brush::Wall; area.cell_count() as usize], vec![Cell::new(0, 0)]);
    while let Some(&room) = trail.last() {
        brushes[index(room)] = Brush::Cost(1);
        let is_new = |&(x, y): &(i32, i32)| {
            area.contains(room.offset(2 * x, 2 * y))
                && brushes[index(room.offset(2 * x, 2 * y))] == Brush::Wall
        };
        let mut ways = [(1, 0), (-1, 0), (0, 1), (0, -1)];
        random.shuffle(&mut ways);
        if let Some((x, y)) = ways.into_iter().find(is_new) {
            brushes[index(room.offset(x, y))] = Brush::Cost(1);
            trail.push(room.offset(2 * x, 2 * y));
        } else {
            trail.pop();
        }
    }
    brushes
}

/// A quarter of the cells are walls.
pub(super) fn scatter(area: Area, random: &mut Rng) -> Vec<Brush> {
    (0..area.cell_count())
        .map(|_| if random.u8(..4) == 0 { Brush::Wall } else { Brush::Cost(1) })
        .collect()
}
