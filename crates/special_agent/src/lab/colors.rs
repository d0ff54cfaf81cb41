//! The lab's colours, from the set by Okabe and Ito that colour-blind viewers can tell apart. They differ
//! in lightness too.

use bevy::color::Color;

/// Cells that the search has not reached.
pub const GROUND: Color = Color::srgb_u8(236, 236, 230);
/// The dearest of those.
pub const DEAR: Color = Color::srgb_u8(168, 140, 100);
/// Obstacles.
pub const WALL: Color = Color::srgb_u8(24, 28, 44);
/// The dot on a walkable cell.
pub const WALKABLE_DOT: Color = Color::srgb_u8(214, 40, 40);
/// The dot on an obstacle.
pub const OBSTACLE_DOT: Color = Color::srgb_u8(60, 130, 255);
/// Cells on the open list.
pub const FRONTIER: Color = Color::srgb_u8(86, 180, 233);
/// Cells that are done with.
pub const CLOSED: Color = Color::srgb_u8(160, 160, 168);
/// The cell that was closed last.
pub const CURRENT: Color = Color::srgb_u8(213, 94, 0);
/// The goal.
pub const GOAL: Color = Color::srgb_u8(0, 114, 178);
/// The final path.
pub const PATH: Color = Color::srgb_u8(240, 228, 66);
