//! Coordinates and geometry. Nothing here knows what a cell holds.

mod area;
mod cell;
mod direction;
mod layout;
mod line;
mod point;
mod sheet;
mod topology;

pub use area::Area;
pub use cell::Cell;
pub(crate) use direction::{Dir, Dirs};
pub(crate) use layout::{Layout, Slot};
pub(crate) use line::{Fan, Line, LineDirs};
pub use point::Point;
pub(crate) use sheet::Spot;
pub(crate) use topology::Lattice;
pub use topology::{Diagonals, HexLayout, Topology};
