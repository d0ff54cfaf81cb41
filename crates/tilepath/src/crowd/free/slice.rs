//! One slice of time for a whole free crowd.

use super::{Disc, FreeCrowd, Unit, walls::LONGEST_MOVE};
use crate::{
    collections::Handle,
    crowd::{AgentId, CrowdEvent},
    grid::Grid,
    space::{Cell, Point},
};

/// How far ahead agents look for collisions, in cells at their own speed.
const HORIZON: f64 = 1.0;
/// The gap between two bodies within which they may be neighbours, in cells.
const REACH: f64 = 1.2;
const SEPARATION_PASSES: usize = 3;
/// Overlap below this is left alone, so that a settled crowd comes to rest.
const SLOP: f64 = 0.01;
/// How much more readily an idle agent gives way than one with an order.
const IDLE_YIELDING: f64 = 4.0;
/// After this many cells' worth of time without progress, an agent starts to press on regardless.
const IMPATIENT_AFTER: f64 = 3.0;
/// After this many it gives up.
const PATIENCE: f64 = 160.0;
/// The share of the ground that a settled group covers.
const PACKING: f64 = 0.55;

/// What the others need to know of an agent, kept side by side for speed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Body {
    id: Handle,
    disc: Disc,
    floor: i32,
    wanted: Point,
    /// The goal that it is going to, or that it has settled at.
    goal: Option<Cell>,
    has_order: bool,
    /// Where the slice found it.
    start: Point,
    cell: Cell,
    /// The move to make next.
    shift: Point,
}

impl Unit {
    fn center(&self) -> Point {
        self.position + Point::new(self.bulk, self.bulk)
    }

    fn yielding(&self) -> f64 {
        // Those who have waited longest come to have the right of way.
        let eagerness =
            self.task.as_ref().map_or(1.0 / IDLE_YIELDING, |task| 1.0 + task.stalled / 8.0);
        if self.is_immovable() {
            0.0
        } else {
            1.0 / (eagerness * (1.0 + 3.0 * f64::from(self.agent.priority)))
        }
    }
}

impl FreeCrowd {
    pub(super) fn slice(&mut self, grid: &Grid, seconds: f64) {
        self.bodies.clear();
        let mut widest = 0.0;
        for (id, unit) in self.units.iter_mut() {
            let wanted =
                unit.steer(grid, AgentId(id), seconds, &mut self.replanner, &mut self.events);
            // One that is stuck in a wall moves only by its own route out.
            let yielding =
                if grid.is_open(unit.agent.profile, unit.cell) { unit.yielding() } else { 0.0 };
            let disc =
                Disc { yielding, ..Disc::new(unit.center(), unit.velocity, unit.agent.radius) };
            let goal = unit.task.as_ref().map(|task| task.order.route.end()).or(unit.settled_at);
            let (has_order, cell) = (unit.task.is_some(), unit.cell);
            self.bodies.push(Body {
                id,
                disc,
                floor: cell.floor,
                wanted,
                goal,
                has_order,
                start: disc.position,
                cell,
                shift: Point::ZERO,
            });
            widest = disc.radius.max(widest);
        }
        self.neighbors.find(
            self.bodies.iter().map(|body| (body.disc.position, body.floor)),
            2.0 * widest + REACH,
        );
        self.move_all(grid, |crowd, at| crowd.avoid(at) * seconds);
        for body in &self.bodies {
            self.units[body.id].velocity = (body.disc.position - body.start) * (1.0 / seconds);
        }
        for _ in 0..SEPARATION_PASSES {
            self.move_all(grid, |crowd, at| crowd.separate(at, seconds));
        }
        (0..self.bodies.len()).for_each(|at| self.take_stock(at, seconds));
    }

    /// Works out every move from where all stand, and only then makes them, so that order does not matter.
    fn move_all(&mut self, grid: &Grid, shift: impl Fn(&Self, usize) -> Point) {
        for at in 0..self.bodies.len() {
            self.bodies[at].shift = shift(self, at);
        }
        for body in self.bodies.iter_mut().filter(|body| body.shift != Point::ZERO) {
            let unit = &mut self.units[body.id];
            if let Some(tables) = grid.tables(unit.agent.profile) {
                unit.slide(&tables.view, body.shift);
                body.disc.position = unit.center();
            }
        }
    }

    fn avoid(&self, at: usize) -> Point {
        let (me, unit) = (&self.bodies[at], &self.units[self.bodies[at].id]);
        if me.disc.yielding == 0.0 {
            return me.wanted;
        }
        // An idle agent makes way only for those who are passing through. Its own group must come to it.
        let matters = |other: &&Body| me.has_order || other.has_order && other.goal != me.goal;
        let others =
            self.neighbors.of(at).map(|other| &self.bodies[other]).filter(matters).map(|other| {
                let will_move = other.has_order || other.goal != me.goal;
                Disc { yielding: if will_move { other.disc.yielding } else { 0.0 }, ..other.disc }
            });
        let speed = unit.agent.speed();
        let safe = me.disc.steer(
            me.wanted,
            if me.has_order { me.wanted.length() } else { speed },
            HORIZON / speed,
            others,
        );
        let impatience = unit
            .task
            .as_ref()
            .map_or(0.0, |task| ((task.stalled - IMPATIENT_AFTER) / 16.0).clamp(0.0, 0.5));
        // Leaning to the right breaks the balance of two who press on each other.
        let pressing = me.wanted - me.wanted.left() * 0.4;
        safe * (1.0 - impatience) + pressing * (0.92 * impatience)
    }

    fn separate(&self, at: usize, seconds: f64) -> Point {
        let (me, mut shift) = (&self.bodies[at].disc, Point::ZERO);
        for other in self.neighbors.of(at).filter(|_| me.yielding > 0.0) {
            let disc = &self.bodies[other].disc;
            let (away, reach) = (me.position - disc.position, me.radius + disc.radius - SLOP);
            if away.dot(away) < reach * reach - 1e-4 {
                let distance = away.length();
                let direction =
                    if distance > 1e-9 { away * (1.0 / distance) } else { apart(at, other) };
                shift = shift
                    + direction
                        * ((reach - distance) * me.yielding / (me.yielding + disc.yielding));
            }
        }
        if shift == Point::ZERO {
            return shift;
        }
        let most = (self.units[self.bodies[at].id].agent.speed() * seconds / 2.0).min(LONGEST_MOVE);
        shift * (most / shift.length()).min(0.7)
    }

    /// Reports a new cell, and ends an order that is done or hopeless.
    fn take_stock(&mut self, at: usize, seconds: f64) {
        let (body, unit) = (&self.bodies[at], &mut self.units[self.bodies[at].id]);
        let agent = AgentId(body.id);
        if unit.cell != body.cell {
            self.events.push(CrowdEvent::Entered { agent, cell: unit.cell });
        }
        let Some(task) =
            unit.task.as_mut().filter(|task| !task.is_at_link && unit.agent.speed() > 0.0)
        else {
            return;
        };
        let Some((aim, _)) = task.aim else { return };
        let (steps_left, goal) =
            (task.order.route.step_count() - aim.index(), task.order.route.end());
        let left = unit.position.distance(aim.point()) + steps_left as f64;
        task.stalled += seconds * body.wanted.length().max(unit.agent.speed() / 255.0);
        if left < task.best - 0.25 {
            (task.best, task.stalled) = (left, 0.0);
        }
        let gap = |other: &Body| {
            other.disc.position.distance(body.disc.position) - other.disc.radius - body.disc.radius
        };
        let mut touching = self
            .neighbors
            .of(at)
            .map(|other| &self.bodies[other])
            .filter(|other| gap(other) < 0.25);
        let has_arrived = steps_left == 0
            && aim.link().is_none_or(|_| unit.cell == goal)
            && left < 1e-6
            || steps_left == 0
                && left < 2.0 * body.disc.radius + 0.1
                && task.stalled > IMPATIENT_AFTER
            || self.settled.get(&goal).is_some_and(|&count| {
                let spread = body.disc.radius * (libm::sqrt(f64::from(count) / PACKING) + 1.5);
                (left < spread || task.stalled > 2.0 * IMPATIENT_AFTER)
                    && touching.clone().any(|other| !other.has_order && other.goal == Some(goal))
            });
        if has_arrived {
            self.events.push(task.order.arrival(agent));
            *self.settled.entry(goal).or_default() += 1;
            (unit.task, unit.settled_at, unit.velocity) = (None, Some(goal), Point::ZERO);
        } else if task.stalled > PATIENCE {
            self.events.push(CrowdEvent::Blocked {
                agent,
                by: touching.next().map(|other| AgentId(other.id)),
            });
            unit.task = None;
        }
    }
}

/// A way for two that stand on one point to part: opposite for each, and different for each pair.
fn apart(me: usize, other: usize) -> Point {
    let turn = (me.min(other) * 31 + me.max(other) * 17) % 64;
    let way = Point::new(turn as f64 / 16.0 - 2.0, (turn * 7 % 16) as f64 / 8.0 - 0.9375);
    way * (if me < other { 1.0 } else { -1.0 } / way.length())
}
