#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

mod budget;
mod collections;
mod cost;
mod grid;
pub mod limits;
mod map;
mod movement;
mod moving_ai;
mod route;
mod search;
mod space;
mod tables;

pub use budget::Budget;
pub use grid::Grid;
pub use map::{
    Edge, GridError, Key, Link, LinkId, LinkKind, Profile, ProfileId, Revision, Sight, Terrain,
    Tile,
};
pub use moving_ai::MapTextError;
pub use route::{Cells, Follower, Pace, Route, RouteChange, Step, Stride};
pub use search::{
    Goal, Heuristic, Method, Pathfinder, RouteError, RouteQuery, SearchEvent, SearchNode, Stepper,
};
pub use space::{Area, Cell, Diagonals, HexLayout, Point, Topology};
