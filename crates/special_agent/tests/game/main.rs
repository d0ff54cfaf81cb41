//! The game and the lab, without a window; and one test in a real window.

mod files;
mod lab;
mod missions;
mod window;
