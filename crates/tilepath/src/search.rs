//! Finding routes.

mod blocks;
mod cells;
mod choice;
mod driver;
mod error;
mod estimate;
mod goal;
mod jumps;
mod labels;
mod launch;
mod nearest;
mod pathfinder;
mod query;
mod runs;
mod starts;
mod state;
mod stepper;

pub use error::RouteError;
pub use goal::Goal;
pub(crate) use goal::Shape;
pub(crate) use labels::{Arrival, Labels};
pub(crate) use nearest::RingScan;
pub use pathfinder::Pathfinder;
pub use query::{Heuristic, Method, RouteQuery};
pub use stepper::{SearchEvent, SearchNode, Stepper};
