//! Swings a moving vehicle round onto a new route: an arc and then a line, as in Dubins's shortest paths.

use core::f64::consts::TAU;

use super::{
    Vehicle,
    course::{Course, Shape, along_arc},
};
use crate::{
    grid::Grid,
    local::{Fence, Surroundings},
    route::{Follower, Step},
    search::RouteQuery,
    space::Point,
};

/// The steps of a new route at which it tries to join. The further off, the gentler the bend there.
const STEPS_TRIED: [usize; 4] = [8, 4, 2, 1];
/// The radii that it tries, as shares of the one that keeps all its speed.
const RADII_TRIED: [f64; 4] = [1.0, 0.5, 0.25, 0.125];
/// A wider swing than this many cells would look as if it had not heard the order.
const WIDEST_RADIUS: f64 = 8.0;
/// A tighter one is a turn on the spot.
const LEAST_RADIUS: f64 = 1e-3;
/// A vehicle this many cells from its route's start stands on it, but for rounding.
const ON_THE_CENTER: f64 = 0.01;
/// How far a swing keeps from walls, unless the query says. It is under half a cell, to leave it some room
/// in a corridor.
const CLEARANCE: f64 = 0.45;
/// One that is moved further than this many cells while it joins has lost its way.
const NUDGE: f64 = 0.25;
/// The way is tested at points this many cells apart.
const SPACING: f64 = 0.125;

impl Vehicle {
    /// Lets it keep its speed onto a new route. Call it whenever you give it a new follower, with the query
    /// that the route was found for.
    ///
    /// It swings round in the widest arc that is clear of walls, of dearer ground and of cells that the query
    /// avoids, and joins the route within 8 steps. It counts those steps as it comes abreast of them. If no
    /// arc is clear, it stops and turns on the spot.
    pub fn take_up(
        &mut self,
        grid: &Grid,
        query: &RouteQuery,
        follower: &Follower,
        position: Point,
    ) {
        let Some(around) = Surroundings::new(grid, follower.route().profile(), Some(query)) else {
            return self.stop();
        };
        let bulk = f64::from(around.view().rule.size() - 1) / 2.0;
        let clearance = query.radius.map_or(CLEARANCE, |radius| CLEARANCE.min(radius - bulk));
        let is_clear =
            |course: &Course| self.is_clear(around, follower, position, course, clearance);
        let swing = self.swings(follower, position).find(is_clear);
        let course = swing.or_else(|| {
            let next = follower.image(follower.walkable().next()?.point(), position);
            // In the middle of a corner, the new route may well go on as the old one did.
            let kept = self.course.filter(|old| old.joins_at.is_none() && old.aim == next);
            let direct = Course::new(next, self.pivot_toward(next - position));
            let center = follower.reached().point();
            let by_the_center = Course {
                joins_at: Some(follower.steps_taken()),
                ..Course::new(center, self.pivot_toward(center - position))
            };
            let is_direct = position.distance(center) < ON_THE_CENTER || is_clear(&direct);
            kept.or(Some(if is_direct { direct } else { by_the_center }))
        });
        self.course = course;
        self.left_at = position;
    }

    /// The swings to try, best first. One that stands, or turns in no time, needs none.
    fn swings(&self, follower: &Follower, position: Point) -> impl Iterator<Item = Course> {
        let widest = self.handling.radius_at(self.speed).min(WIDEST_RADIUS);
        let targets = STEPS_TRIED
            .map(|steps| follower.unrolled(follower.walkable(), position).take(steps).last());
        let radii = RADII_TRIED.map(|share| widest * share).into_iter();
        radii.filter(|&radius| radius > LEAST_RADIUS).flat_map(move |radius| {
            targets.into_iter().filter_map(move |target| self.swing(position, radius, target?))
        })
    }

    /// The turn toward a step after which it faces that step, unless the step lies inside its circle.
    fn swing(&self, position: Point, radius: f64, target: Step) -> Option<Course> {
        let way = target.point() - position;
        let (ahead, aside) = (self.heading.dot(way), self.heading.cross(way));
        let from_center = Point::new(ahead, aside.abs() - radius);
        let line = libm::sqrt(from_center.dot(from_center) - radius * radius);
        let angle = Point::new(line, -radius).angle_to(from_center);
        // Rounding may leave a step that is dead ahead a whole circle away.
        let angle = if angle < -1e-6 { angle + TAU } else { angle };
        (line > 0.0).then(|| Course {
            aim: target.point(),
            shape: Shape::bend(radius, angle.copysign(aside)),
            joins_at: Some(target.index()),
        })
    }

    /// Whether the swing in hand, if there is one, still leads to the route.
    pub(super) fn can_go_on(&self, grid: &Grid, follower: &Follower, position: Point) -> bool {
        if self.is_joining() && position.distance(self.left_at) > NUDGE {
            return false;
        }
        let is_swing = |course: &Course| course.joins_at > Some(follower.steps_taken());
        self.course.filter(is_swing).is_none_or(|course| {
            let around = Surroundings::new(grid, follower.route().profile(), None);
            course.target(follower).is_some()
                && around
                    .is_some_and(|around| self.is_clear(around, follower, position, &course, 0.0))
        })
    }

    fn is_clear(
        &self,
        around: Surroundings,
        follower: &Follower,
        position: Point,
        course: &Course,
        clearance: f64,
    ) -> bool {
        let (radius, angle) = match course.shape {
            Shape::Arc { radius, angle } => (radius, angle),
            Shape::Pivot { .. } | Shape::Line => (0.0, 0.0),
        };
        let turned = |share| along_arc(position, self.heading, radius, angle * share);
        let bend = turned(1.0);
        let line =
            shares(bend.distance(course.aim)).map(|share| bend + (course.aim - bend) * share);
        let layout = &around.view().layout;
        let floor = follower.reached().cell().floor;
        let mut last = position;
        shares(radius * angle.abs()).map(turned).chain(line).all(|point| {
            let cell = layout.topology.cell_at(core::mem::replace(&mut last, point));
            let cell = cell.map(|cell| cell.on_floor(floor));
            let vertex = cell.and_then(|cell| layout.vertex(layout.seams.wrapped(cell)));
            cell.zip(vertex).is_some_and(|(cell, vertex)| {
                let fence =
                    Fence::new(around, vertex, clearance, 0).barring(around.pitfalls(vertex));
                around.is_open(vertex) && fence.hold(layout.topology, cell, point) == point
            })
        })
    }
}

/// The shares of a length at which it is tested.
fn shares(length: f64) -> impl Iterator<Item = f64> {
    let count = libm::ceil(length / SPACING) as u32;
    (1..=count).map(move |at| f64::from(at) / f64::from(count))
}
