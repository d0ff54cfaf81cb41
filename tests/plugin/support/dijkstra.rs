//! A plain Dijkstra that shares nothing with the library.

use std::collections::BTreeMap;

use bevy_tilepath::tilepath::Cell;

/// Eight ways, with no corner cutting. `cost` is `None` for a wall and outside the map.
pub fn cheapest(start: Cell, goal: Cell, cost: impl Fn(Cell) -> Option<u8>) -> Option<f64> {
    let (mut open, mut done) = (BTreeMap::from([(start, 0.0_f64)]), BTreeMap::new());
    while let Some((at, so_far)) =
        open.iter().map(|(&at, &so_far)| (at, so_far)).min_by(|a, b| a.1.total_cmp(&b.1))
    {
        open.remove(&at);
        done.insert(at, so_far);
        for (dx, dy) in [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)] {
            let next = at.offset(dx, dy);
            let is_clear = cost(at.offset(dx, 0)).and(cost(at.offset(0, dy))).is_some();
            if let Some(price) = cost(next).filter(|_| is_clear && !done.contains_key(&next)) {
                let best = open.entry(next).or_insert(f64::INFINITY);
                *best = best.min(so_far + f64::from(price) * f64::from(dx).hypot(dy.into()));
            }
        }
    }
    done.get(&goal).copied()
}
