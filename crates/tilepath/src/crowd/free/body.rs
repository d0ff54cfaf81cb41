//! How one body moves among its neighbours.

use super::{Disc, walls::LONGEST_MOVE};
use crate::{
    map::ProfileId,
    space::{Cell, Point},
};

/// How far ahead agents look for collisions, in cells at their own speed.
const HORIZON: f64 = 1.0;
/// Overlap below this is left alone, so that a settled crowd comes to rest.
const SLOP: f64 = 0.01;

/// All that moving an agent for one slice needs to know of it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Body {
    pub disc: Disc,
    pub wanted: Point,
    pub speed: f64,
    pub bulk: f64,
    pub cell: Cell,
    pub profile: ProfileId,
    /// The goal that it is going to, or that it has settled at.
    pub goal: Option<Cell>,
    pub has_order: bool,
    /// The share of its velocity that takes no heed of others.
    pub impatience: f32,
}

impl Body {
    #[inline]
    pub fn avoid<'a>(&self, neighbors: impl Iterator<Item = &'a Self>) -> Point {
        if self.disc.yielding == 0.0 {
            return self.wanted;
        }
        // An idle agent makes way only for those who are passing through. Its own group must come to it.
        let matters = |other: &&Self| self.has_order || other.has_order && other.goal != self.goal;
        let others = neighbors.filter(matters).map(|other| {
            let will_move = other.has_order || other.goal != self.goal;
            Disc { yielding: if will_move { other.disc.yielding } else { 0.0 }, ..other.disc }
        });
        let speed = if self.has_order { self.wanted.length() } else { self.speed };
        let safe = self.disc.steer(self.wanted, speed, HORIZON / self.speed, others);
        // Leaning to the right breaks the balance of two who press on each other.
        let (pressing, impatience) =
            ((self.wanted - self.wanted.left() * 0.4) * 0.92, f64::from(self.impatience));
        safe * (1.0 - impatience) + pressing * impatience
    }

    /// The move that eases its overlap with others. Bodies are numbered, to part two on one point.
    #[inline]
    pub fn separate<'a>(
        &self,
        number: usize,
        neighbors: impl Iterator<Item = (usize, &'a Self)>,
        seconds: f64,
    ) -> Point {
        let (me, mut shift) = (&self.disc, Point::ZERO);
        for (other, Self { disc, .. }) in neighbors {
            let (away, reach) = (me.position - disc.position, me.radius + disc.radius - SLOP);
            if away.dot(away) < reach * reach - 1e-4 && me.yielding > 0.0 {
                let distance = away.length();
                let direction =
                    if distance > 1e-9 { away * (1.0 / distance) } else { apart(number, other) };
                shift = shift
                    + direction
                        * ((reach - distance) * me.yielding / (me.yielding + disc.yielding));
            }
        }
        if shift == Point::ZERO {
            return shift;
        }
        shift * ((self.speed * seconds / 2.0).min(LONGEST_MOVE) / shift.length()).min(0.7)
    }

    pub fn gap_to(&self, other: &Self) -> f64 {
        other.disc.position.distance(self.disc.position) - other.disc.radius - self.disc.radius
    }
}

/// A way for two that stand on one point to part: opposite for each, and different for each pair.
fn apart(me: usize, other: usize) -> Point {
    let turn = (me.min(other) % 64 * 31 + me.max(other) % 64 * 17) % 64;
    let way = Point::new(turn as f64 / 16.0 - 2.0, (turn * 7 % 16) as f64 / 8.0 - 0.9375);
    way * (if me < other { 1.0 } else { -1.0 } / way.length())
}
