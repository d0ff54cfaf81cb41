//! The components that describe a map.

mod connections;
mod layers;
mod marks;
mod problem;

pub use connections::{NavEdge, NavLink};
pub use layers::{CellOffset, NavArea, NavLayer, NavSettings, OnFloor, OnGrid};
pub use marks::{Footprint, Obstacle, TileCost, TileRule};
pub(crate) use problem::report;
pub use problem::{MapError, MapProblem};
