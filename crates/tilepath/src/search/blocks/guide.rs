//! Estimates for a whole side of a block at once.

use wide::{i16x8, i32x4};

use super::lanes::{Factor, SIDE, Slack, transposed};
use crate::{
    cost::Cost,
    intrinsics::{BIAS, higher},
    movement::{LatticeBox, View},
    search::estimate::Estimate,
    space::Lattice,
    tables::{Bounds, Heights},
};

/// The same as an [`Estimate`] that has one place to head for.
pub(super) struct Guide {
    place: LatticeBox,
    /// What a step along the longer axis costs, and what one along the shorter adds, over ground of 1.
    metric: [Factor; 2],
    ground: i32,
    /// Greater distances count as this, which keeps them within a lane.
    furthest: i16x8,
    bounds: Option<(Bounds, Factor)>,
}

impl Guide {
    pub fn new(view: &View, estimate: &Estimate) -> Option<Self> {
        let ground = view.cheapest_ground();
        let furthest = Slack::DEAREST.0 / (Cost::whole(2 * u32::from(ground))).0;
        Some(Self {
            place: estimate.lone_place()?,
            metric: view.rule.metric.on_squares()?.map(Factor::new),
            ground: ground.into(),
            furthest: i16x8::splat(furthest.min(i16::MAX as u64) as i16),
            bounds: estimate.bounds.map(|bounds| (bounds, Factor::new(bounds.half() as i16))),
        })
    }

    /// For the cells from `first` on, which run along `v` if they are `UPRIGHT`, and else along `u`.
    #[inline(always)]
    pub fn along<'a, const UPRIGHT: bool>(
        &self,
        first: Lattice,
        grounds: i16x8,
        heights: impl Fn(usize) -> &'a Heights,
    ) -> [i32x4; 2] {
        let order = i16x8::from_array([0, 1, 2, 3, 4, 5, 6, 7]);
        let [min, max] = self.place.seen_from(first).corners();
        let gaps = |min: i32, max: i32, at: i16x8| {
            let gaps = (i16x8::splat(min as i16) - at).max(at - i16x8::splat(max as i16));
            gaps.max(i16x8::ZERO).min(self.furthest)
        };
        let [u, v] = if UPRIGHT { [i16x8::ZERO, order] } else { [order, i16x8::ZERO] };
        let [u, v] = [gaps(min.u, max.u, u), gaps(min.v, max.v, v)];
        let [long, short] = [self.metric[0].times(u.max(v)), self.metric[1].times(u.min(v))];
        let mut by_geometry = [long[0] + short[0], long[1] + short[1]];
        if self.ground != 1 {
            by_geometry = [by_geometry[0] * self.ground, by_geometry[1] * self.ground];
        }
        let Some((bounds, half)) = &self.bounds else { return by_geometry };
        let tolls = half.times(grounds);
        let mut estimates = by_geometry;
        for half in 0..2 {
            let gaps = |at: usize| bounds.gaps(heights((half + 2 * at) % SIDE));
            let [a, b, c, d] = transposed([gaps(0), gaps(1), gaps(2), gaps(3)]);
            let widest = higher(higher(a, b), higher(c, d));
            estimates[half] = estimates[half].max(widest - tolls[half] + (bounds.toll() - BIAS));
        }
        estimates
    }
}
