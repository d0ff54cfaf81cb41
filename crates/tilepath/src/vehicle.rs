//! Movers that take time to speed up, slow down and turn.
//!
//! A vehicle drives straight lines and circular arcs. Each corner of its route is rounded by an arc that
//! lies within the corner's own cell, and so comes no nearer to a wall than the route does.

mod course;
mod handling;
mod join;
mod speed;

pub use self::handling::Handling;
use self::{
    course::{Corner, Course, Shape},
    speed::Stretch,
};
use crate::{
    grid::Grid,
    route::{Follower, Pace, Step, Stride},
    space::Point,
};

/// The direction of a way of fewer cells than this is mostly rounding.
const SHORTEST_WAY: f64 = 0.01;

/// The speed and heading of a mover that follows a route within the limits of its [`Handling`].
///
/// It brakes in time for corners, for slow ground, and to stop exactly at the end and before links and doors. It goes
/// the same way at any frame rate. It brakes harder than it should only when it is paused, or when an edit
/// or a new route leaves it no room.
///
/// A route by cells bends at many of them, so plan with [`any_angle`](crate::RouteQuery::any_angle).
///
/// ```
/// use tilepath::*;
///
/// let grid = Grid::new(12, 12, Topology::default())?;
/// let query = RouteQuery::new(Cell::new(0, 0), Cell::new(0, 9)).any_angle(0.5);
/// let mut position = Point::ZERO;
/// let mut follower = Follower::new(&grid, Pathfinder::new().find(&grid, &query)?, position);
/// let mut tank = Vehicle::new(Handling::new().acceleration(2.0).braking(4.0).turn_rate(1.5));
/// while !follower.is_finished() {
///     tank.drive(&grid, &mut follower, &mut position, 1.0 / 60.0, Pace::new(3.0), |_| {});
/// }
/// assert_eq!((position, tank.speed()), (Point::new(0.0, 9.0), 0.0));
/// assert!(tank.heading().y > 0.999);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub struct Vehicle {
    handling: Handling,
    speed: f64,
    heading: Point,
    course: Option<Course>,
    /// Where it last knew itself to be.
    left_at: Point,
}

impl Vehicle {
    /// One that stands, and faces along the first axis.
    pub const fn new(handling: Handling) -> Self {
        Self {
            handling,
            speed: 0.0,
            heading: Point::new(1.0, 0.0),
            course: None,
            left_at: Point::ZERO,
        }
    }

    /// Changes its limits. It keeps its speed.
    pub fn set_handling(&mut self, handling: Handling) {
        self.handling = handling;
    }

    /// Turns it at once to face along a vector. One that has no direction is ignored.
    pub fn set_heading(&mut self, heading: Point) {
        if let Some(heading) = heading.direction() {
            self.heading = heading;
            self.course = None;
        }
    }

    /// Stops it at once, as when its order is cancelled.
    pub fn stop(&mut self) {
        self.speed = 0.0;
        self.course = None;
    }

    /// Cells a second.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// The way that it faces and goes, as a vector of length 1.
    pub fn heading(&self) -> Point {
        self.heading
    }

    /// Whether it has left the cells of its route, to [swing round](Self::take_up) onto it. Meanwhile
    /// [`Follower::is_on_course`] does not apply, and a new route should start from the cell under it.
    pub fn is_joining(&self) -> bool {
        self.course.is_some_and(|course| course.joins_at.is_some())
    }

    /// Moves `position` along the route for some seconds, as [`Follower::walk`] does. `entered` gets each step
    /// that is reached. [`Stride::Walking`] holds only a guess at the time, so call this on every frame.
    ///
    /// If an edit closes its way while it [joins](Self::is_joining) the route, it stands and returns
    /// [`Stride::Halted`] for as long as that way is closed. If you move it meanwhile, it does so until it has a
    /// new route.
    pub fn drive(
        &mut self,
        grid: &Grid,
        follower: &mut Follower,
        position: &mut Point,
        seconds: f64,
        pace: Pace,
        mut entered: impl FnMut(Step),
    ) -> Stride {
        if !position.is_finite() || !self.can_go_on(grid, follower, *position) {
            self.speed = 0.0;
            return Stride::Halted;
        }
        let mut seconds = if seconds > 0.0 { seconds.min(f64::from(f32::MAX)) } else { 0.0 };
        loop {
            let holds =
                |course: &Course| course.joins_at.is_some() || course.target(follower).is_some();
            let course = match self.course.filter(holds) {
                Some(course) => course,
                None => match self.look_ahead(follower, position, pace, &mut entered) {
                    Stride::Walking { to, .. } => {
                        self.course_to(*position, follower.point_ahead(*position).unwrap_or(to))
                    }
                    standing => {
                        self.stop();
                        return standing;
                    }
                },
            };
            self.course = Some(course);
            if pace.over(1) == 0.0 {
                self.speed = 0.0;
            } else if seconds > 0.0 {
                seconds -= self.follow(course, follower, position, seconds, pace, &mut entered);
                if let Some((inside, shift)) = grid.source.layout.seams.bring_in(*position) {
                    *position = inside;
                    self.course.iter_mut().for_each(|course| course.aim = course.aim + shift);
                }
                self.left_at = *position;
                continue;
            }
            let seconds = position.distance(course.aim) / pace.over(1);
            return Stride::Walking { to: course.aim, seconds };
        }
    }

    /// With no time to spend, a follower only takes links and says what comes next.
    fn look_ahead(
        &mut self,
        follower: &mut Follower,
        position: &mut Point,
        pace: Pace,
        entered: &mut impl FnMut(Step),
    ) -> Stride {
        follower.walk(position, 0.0, pace, |step| {
            if step.link().is_some() {
                self.stop();
            }
            entered(step);
        })
    }

    /// The course in hand if it leads to this point, or else one that turns on the spot and goes there.
    fn course_to(&self, position: Point, aim: Point) -> Course {
        let kept = self.course.filter(|course| course.aim == aim);
        kept.unwrap_or_else(|| Course::new(aim, self.pivot_toward(aim - position)))
    }

    fn pivot_toward(&self, way: Point) -> Shape {
        Shape::bend(0.0, self.heading.angle_to(way))
    }

    /// Goes to the end of one line or arc, or until time runs out. Returns the seconds that it took.
    fn follow(
        &mut self,
        mut course: Course,
        follower: &mut Follower,
        position: &mut Point,
        seconds: f64,
        pace: Pace,
        entered: &mut impl FnMut(Step),
    ) -> f64 {
        let target = course.target(follower);
        let top_speed = pace.over(target.unwrap_or_else(|| follower.reached()).ground());
        let onward = follower
            .walkable()
            .skip_while(|step| Some(step.index()) <= target.map(|it| it.index()));
        let onward = onward.take_while(|_| target.is_some());
        let beyond = onward.clone().next().map(|step| follower.image(step.point(), course.aim));
        let onward = follower.unrolled(onward, course.aim);
        let ahead = speed::Ahead { handling: self.handling, pace, top_speed };
        let taken = match course.shape {
            Shape::Pivot { angle } => {
                let taken = self.pivot(angle, seconds);
                let left = angle - self.handling.turn_within(angle, seconds);
                self.heading = self.heading.turned(angle - left);
                course.shape = Shape::bend(0.0, left);
                taken
            }
            Shape::Arc { radius, angle } => {
                let end = course::along_arc(*position, self.heading, radius, angle);
                let stretch = Stretch {
                    length: radius * angle.abs(),
                    top_speed: top_speed.min(self.handling.speed_round(radius)),
                    exit_speed: ahead.speed_at(course.aim - end, course.aim, onward),
                };
                let run = stretch.run(self.handling, self.speed, seconds);
                let turn = angle * run.share;
                *position = course::along_arc(*position, self.heading, radius, turn);
                self.heading = self.heading.turned(turn);
                self.speed = run.speed;
                course.shape = Shape::bend(radius, angle - turn);
                run.seconds
            }
            Shape::Line => {
                let way = course.aim - *position;
                if way.length() > SHORTEST_WAY {
                    self.heading = way * (1.0 / way.length());
                }
                let before = self.heading * way.length();
                let corner = beyond.map(|beyond| Corner::new(before, beyond - course.aim));
                let setback = corner.map_or(0.0, |corner| corner.setback);

                let end = course.aim - self.heading * setback;
                let stretch = Stretch {
                    length: (way.length() - setback).max(0.0),
                    top_speed,
                    exit_speed: ahead.speed_at(self.heading * setback, course.aim, onward),
                };
                let run = stretch.run(self.handling, self.speed, seconds);
                self.speed = run.speed;
                if run.share == 1.0 {
                    *position = end;
                    self.course = corner.zip(beyond).map(|(it, aim)| Course::new(aim, it.shape));
                    pass(follower, entered, target.map_or(0, |target| target.index()));
                    return run.seconds;
                }
                *position = *position + (end - *position) * run.share;
                if let Some(last) = course.joins_at {
                    let left = position.distance(course.aim);
                    let is_passed = |step: &Step| {
                        let point = follower.image(step.point(), course.aim);
                        step.index() < last && point.distance(course.aim) >= left
                    };
                    let passed = follower.walkable().take_while(is_passed).last();
                    pass(follower, entered, passed.map_or(0, |step| step.index()));
                }
                run.seconds
            }
        };
        self.course = Some(course);
        taken
    }

    /// Loses the speed that a turn on the spot costs, and returns the seconds that it spends turning.
    fn pivot(&mut self, angle: f64, seconds: f64) -> f64 {
        let needed = self.handling.seconds_to_turn(angle);
        self.speed *= if needed > 0.0 { 0.0 } else { libm::cos(angle).max(0.0) };
        needed.min(seconds)
    }
}

/// Counts the steps up to one as taken.
fn pass(follower: &mut Follower, entered: &mut impl FnMut(Step), last: usize) {
    while let Some(step) = follower.next_step().filter(|step| step.index() <= last) {
        follower.advance();
        entered(step);
    }
}
