//! Agents that never share a tile.

mod completeness;
mod crushes;
mod doors;
mod faults;
mod following;
mod groups;
mod meddling;
mod passing;
mod rewinding;
mod rules;
mod run;
mod traffic;
mod turns;
