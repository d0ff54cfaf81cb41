//! The plugin through its public API, in a headless `App` with a hand-set clock.

mod bad_input;
mod budget;
mod crowds;
mod determinism;
mod editors;
mod goals;
mod layers;
mod layouts;
mod links;
mod movers;
mod obstacles;
mod orders;
mod patrols;
mod preludes;
mod replanning;
mod saving;
mod soak;
mod support;
mod walking;
