//! Searches size their labels by the dearest toll.

use crate::{schedule::Traffic, search::Toll, space::Dir, *};

#[test]
fn heavy_traffic_costs_the_dearest_toll_and_no_more() {
    let grid = Grid::new(4, 4, Topology::default()).unwrap();
    let mut traffic = Traffic::new(&grid.source.layout);
    let vertex = grid.source.layout.vertex_inside(Cell::new(1, 1));
    traffic.count(vertex, Dir::WEST, 1_000);
    assert_eq!(traffic.on(vertex, Dir::EAST), traffic.dearest());
}
