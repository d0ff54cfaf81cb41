//! Special Agent: a small stealth game and a search lab, built on the public API of `bevy_tilepath`.

pub mod art;
mod cli;
mod file;
pub mod lab;
pub mod mission;
pub mod play;
mod ui;
mod view;
mod window;

pub use self::{
    cli::{Command, CommandError, USAGE},
    file::FileError,
    window::{Start, app},
};
