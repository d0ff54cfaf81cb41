use bevy::prelude::*;
use tilepath::{Pace, Point};

use super::Walker;
use crate::grids::Frame;

/// The rest of the step in hand, as a plain straight move in the space of the walker's parent. Most frames
/// of most walkers need no more than this.
#[derive(Component, Clone, Copy, Debug, Default)]
pub(crate) struct Glide {
    /// Along `x`, and along `z` if the grid is on the ground or else `y`.
    to: Vec2,
    velocity: Vec2,
    /// The seconds to go. It is 0 if the walker needs a full look, and infinite if it is at rest.
    pub left: f32,
    /// The walker's speed if the move ends a step of its path, and otherwise 0.
    speed: f32,
    /// The [stamp](super::Path::stamp) of that path.
    pub stamp: u16,
    is_slowed_by_cost: bool,
    is_on_ground: bool,
}

impl Glide {
    /// A move that reaches a point after some seconds. With a walker, that point is its next step.
    /// There is none on a floor that is not level with the axes.
    #[inline(always)]
    pub fn new(
        frame: &Frame,
        to: Point,
        velocity: Point,
        seconds: f64,
        walker: Option<&Walker>,
    ) -> Option<Self> {
        let upright = frame.upright_axis()?;
        let (speed, is_slowed_by_cost) =
            walker.map_or(default(), |walker| (walker.speed, walker.slowed_by_cost));
        Self { speed, is_slowed_by_cost, is_on_ground: upright == 1, ..default() }
            .redirected(frame, to, velocity, seconds)
    }

    /// Another move of the same walker on the same floor.
    #[inline(always)]
    pub fn redirected(
        self,
        frame: &Frame,
        to: Point,
        velocity: Point,
        seconds: f64,
    ) -> Option<Self> {
        let glide = Self {
            to: self.across(frame.position(to).as_vec3()),
            velocity: self.across(frame.vector(velocity).as_vec3()),
            left: (seconds as f32).min(f32::MAX),
            ..self
        };
        glide.position().is_finite().then_some(glide)
    }

    /// How the walker goes on from the step that this move ends, if it ends one.
    #[inline(always)]
    pub fn pace(&self) -> Option<Pace> {
        (self.speed > 0.0)
            .then(|| Pace::new(self.speed.into()).slowed_by_cost(self.is_slowed_by_cost))
    }

    /// Whether some seconds bring it within a number of cells of its end.
    #[inline(always)]
    pub fn ends_within(&self, seconds: f32, cells: f32) -> bool {
        (self.left - seconds) * self.speed <= cells
    }

    /// The two parts of a vector that lie along the floor.
    #[inline(always)]
    fn across(&self, vector: Vec3) -> Vec2 {
        if self.is_on_ground { vector.xz() } else { vector.xy() }
    }

    #[inline(always)]
    fn position(&self) -> Vec2 {
        self.to - self.velocity * self.left
    }

    /// Moves a translation on by some seconds, unless it is not where this move put it.
    #[inline(always)]
    pub fn carry(&mut self, translation: &mut Vec3, seconds: f32) -> bool {
        // Both positions come from one vector operation.
        let (twice, later) = (|pair: Vec2| Vec4::from((pair, pair)), self.left - seconds);
        let both =
            twice(self.to) - twice(self.velocity) * Vec4::new(self.left, self.left, later, later);
        if self.is_on_ground {
            if !is_same(translation.xz(), both.xy()) {
                return false;
            }
            (translation.x, translation.z) = both.zw().into();
        } else {
            if !is_same(translation.xy(), both.xy()) {
                return false;
            }
            (translation.x, translation.y) = both.zw().into();
        }
        self.left = later;
        true
    }

    /// Whether a translation is where this move has put it.
    #[inline(always)]
    pub fn has_placed(&self, translation: Vec3) -> bool {
        is_same(self.across(translation), self.position())
    }

    /// Moves a translation to where the walker now is, and leaves its height.
    #[inline(always)]
    pub fn place(&self, translation: &mut Vec3) {
        let across = if self.is_on_ground { &mut translation.z } else { &mut translation.y };
        *across = self.position().y;
        translation.x = self.position().x;
    }

    pub fn wake(&mut self) {
        (self.left, self.speed) = (0.0, 0.0);
    }

    pub fn rest(&mut self) {
        (self.left, self.speed) = (f32::INFINITY, 0.0);
    }
}

/// Comparing bits takes one instruction.
#[inline(always)]
fn is_same(a: Vec2, b: Vec2) -> bool {
    let bits = |pair: Vec2| u64::from(pair.x.to_bits()) | u64::from(pair.y.to_bits()) << 32;
    bits(a) == bits(b)
}
