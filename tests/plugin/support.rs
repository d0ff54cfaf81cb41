//! A headless game to test with.

mod dijkstra;
mod game;
mod level;

pub use bevy::prelude::*;
pub use bevy_ecs_tilemap::prelude::*;
pub use bevy_tilepath::{
    prelude::*,
    tilepath::{Area, Cell, Key, Profile, Repeat, Terrain},
    *,
};

pub use self::{dijkstra::cheapest, game::*, level::*};

/// Asserts that a value fits a pattern, and shows it if not.
macro_rules! assert_is {
    ($value:expr, $pattern:pat $(if $guard:expr)?) => {
        match $value {
            $pattern $(if $guard)? => {}
            other => panic!("{other:?} is not {}", stringify!($pattern)),
        }
    };
}
pub(crate) use assert_is;

pub fn cell(x: i32, y: i32) -> Cell {
    Cell::new(x, y)
}

pub fn cells<const N: usize>(places: [(i32, i32); N]) -> Vec<Cell> {
    places.into_iter().map(|(x, y)| cell(x, y)).collect()
}

#[track_caller]
pub fn assert_near(actual: impl Into<f64>, expected: f64) {
    let actual = actual.into();
    assert!((actual - expected).abs() < 1e-3, "{actual} is not {expected}");
}

/// A count for a seeded test, which an environment variable may raise.
pub fn count(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().expect("the variable is a number"))
}
