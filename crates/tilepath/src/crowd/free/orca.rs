//! Optimal reciprocal collision avoidance (van den Berg, Guy, Lin and Manocha, ISRR 2009).
//!
//! Each neighbour rules out a half-plane of velocities, and the answer is the allowed one nearest to the
//! wanted one. Where none is allowed, the paper spreads the fault evenly. Here the furthest neighbours
//! are dropped instead, which is cheaper and keeps a crush flowing.

use core::hint::select_unpredictable as select;

use crate::space::Point;

/// The most neighbours that are heeded.
const MOST: usize = 16;

/// A round body, for steering without a [`FreeCrowd`](super::FreeCrowd): with a physics engine, say.
/// Any one unit of length will do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Disc {
    /// Its centre.
    pub position: Point,
    /// Its velocity now.
    pub velocity: Point,
    /// Its radius.
    pub radius: f64,
    /// How readily it gives way. Two that meet share the swerve in this ratio, so 0 never gives way.
    pub yielding: f64,
}

/// The velocities `v` for which `v · normal` is at least `offset`.
#[derive(Clone, Copy, Default)]
struct HalfPlane {
    normal: Point,
    offset: f64,
}

impl Disc {
    /// A disc whose `yielding` is 1.
    pub const fn new(position: Point, velocity: Point, radius: f64) -> Self {
        Self { position, velocity, radius, yielding: 1.0 }
    }

    /// The velocity nearest to `wanted`, and no faster than `speed`, that meets no neighbour within
    /// `horizon` seconds if they all steer likewise.
    ///
    /// List the nearest first. The first 16 are heeded, and later ones are ignored if not all can be
    /// avoided. It allocates nothing. If an input is not finite, the answer is to stand still.
    #[inline]
    pub fn steer(
        &self,
        wanted: Point,
        speed: f64,
        horizon: f64,
        neighbors: impl IntoIterator<Item = Disc>,
    ) -> Point {
        let (mut planes, mut count, rate) = ([HalfPlane::default(); MOST], 0, 1.0 / horizon);
        for (plane, other) in planes.iter_mut().zip(neighbors) {
            *plane = self.half_plane(&other, rate);
            count += 1;
        }
        let too_fast = wanted.dot(wanted) > speed * speed;
        let wanted = if too_fast { wanted * (speed / wanted.length()) } else { wanted };
        let mut best = wanted;
        for (at, plane) in planes[..count].iter().enumerate() {
            if best.dot(plane.normal) < plane.offset {
                let Some(better) = best_on_edge(plane, &planes[..at], wanted, speed) else { break };
                best = better;
            }
        }
        if best.is_finite() { best } else { Point::ZERO }
    }

    #[inline(always)]
    fn half_plane(&self, other: &Self, rate: f64) -> HalfPlane {
        let (to, closing) = (other.position - self.position, self.velocity - other.velocity);
        let (reach, squared) = (self.radius + other.radius, to.dot(to));
        // The velocities that collide form a cone with a round tip. This is the way out from the tip's centre.
        let from_tip = closing - to * rate;
        let (along, tip_squared) = (from_tip.dot(to), from_tip.dot(from_tip));
        let is_at_tip = (squared <= reach * reach)
            | (along < 0.0) & (along * along > reach * reach * tip_squared);
        let root = libm::sqrt(select(is_at_tip, tip_squared, squared - reach * reach));
        // A dead heat passes on the right, so that two who meet head-on agree.
        let side = select(to.cross(from_tip) > 0.0, root, -root);
        let from_side = to.left() * side - to * reach;
        let (direction, length) = (
            Point::new(
                select(is_at_tip, from_tip.x, from_side.x),
                select(is_at_tip, from_tip.y, from_side.y),
            ),
            select(is_at_tip, root, squared),
        );
        let total = self.yielding + other.yielding;
        // One division serves both the normal and the share.
        let inverse = 1.0 / (length * total).max(f64::MIN_POSITIVE);
        let (normal, share) = (direction * (inverse * total), self.yielding * length * inverse);
        let needed = select(is_at_tip, reach * rate - root, -closing.dot(normal));
        HalfPlane { normal, offset: self.velocity.dot(normal) + needed * share }
    }
}

/// The velocity on a half-plane's edge that is nearest to the wanted one and keeps to the earlier ones.
#[inline]
fn best_on_edge(
    plane: &HalfPlane,
    earlier: &[HalfPlane],
    wanted: Point,
    speed: f64,
) -> Option<Point> {
    let (foot, along) = (plane.normal * plane.offset, plane.normal.left());
    let half_chord = libm::sqrt(
        Some(speed * speed - plane.offset * plane.offset).filter(|&squared| squared >= 0.0)?,
    );
    let (mut least, mut most) = (-half_chord, half_chord);
    for other in earlier {
        let slope = along.dot(other.normal);
        let limit = (other.offset - foot.dot(other.normal)) / slope;
        least = select((slope >= 0.0) & (limit > least), limit, least);
        most = select((slope < 0.0) & (limit < most), limit, most);
    }
    let at = along.dot(wanted);
    (least <= most).then(|| foot + along * select(at < least, least, select(at > most, most, at)))
}
