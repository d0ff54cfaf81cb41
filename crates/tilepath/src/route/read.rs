use core::iter::FusedIterator;

use super::{Leg, LegKind, Route, Style};
use crate::{
    cost::Cost,
    map::LinkId,
    space::{Cell, Lattice, LineDirs, Point, Topology},
};

/// One cell of a route, and how the route gets there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub(super) cell: Cell,
    pub(super) index: u32,
    pub(super) total: Cost,
    point: Point,
    link: Option<LinkId>,
    ground: u8,
    is_escape: bool,
}

impl Step {
    /// The cell.
    #[inline]
    pub fn cell(&self) -> Cell {
        self.cell
    }

    /// How many steps lead up to it. The start is 0.
    #[inline]
    pub fn index(&self) -> usize {
        self.index as usize
    }

    /// The cost of the route up to here.
    #[inline]
    pub fn cost(&self) -> f64 {
        self.total.to_f64()
    }

    /// Where the route passes: the cell's centre, or a point within the cell on an any-angle route.
    #[inline]
    pub fn point(&self) -> Point {
        self.point
    }

    /// The link that leads here, if one does.
    #[inline]
    pub fn link(&self) -> Option<LinkId> {
        self.link
    }

    /// What the ground costs the mover, without what the query added. It is 1 for the start and for links.
    #[inline]
    pub(crate) fn ground(&self) -> u8 {
        self.ground
    }

    /// Whether it leads out of a closed cell.
    #[inline]
    pub(crate) fn is_escape(&self) -> bool {
        self.is_escape
    }
}

impl Route {
    /// Its cells, from the start to the end inclusive.
    #[inline]
    pub fn cells(&self) -> Cells<'_> {
        let run = Run { cell: self.start(), dx: 0, dy: 0, left: 1 };
        Cells {
            run,
            rest: Rest { route: self, leg: 0, dirs: LineDirs::default(), left: self.steps },
        }
    }

    /// Its cells with their running costs, from the start to the end inclusive.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = Step> + Clone {
        let mut leg = 0;
        (0..self.step_count() + 1).map(move |index| {
            leg += usize::from(
                self.legs.get(leg + 1).is_some_and(|next| (next.first as usize) < index),
            );
            self.step_of(leg, index as u32)
        })
    }

    /// One step by its index, the start being 0. It takes time logarithmic in the number of turns.
    #[inline]
    pub fn step(&self, index: usize) -> Option<Step> {
        (index <= self.step_count())
            .then(|| self.step_of(self.leg_after(index.saturating_sub(1)), index as u32))
    }

    /// The start, each step at which it turns or takes a link, and the end. A line through their
    /// [points](Step::point) draws the route.
    pub fn waypoints(&self) -> impl Iterator<Item = Step> {
        let mut steps = self.steps().peekable();
        let mut before = None::<Step>;
        core::iter::from_fn(move || {
            loop {
                let step = steps.next()?;
                let goes_on =
                    before.replace(step).zip(steps.peek()).is_some_and(|(before, after)| {
                        let bend = (step.point - before.point) - (after.point - step.point);
                        step.link.is_none() && after.link.is_none() && bend.dot(bend) < 1e-12
                    });
                if !goes_on {
                    return Some(step);
                }
            }
        })
    }

    /// The distance walked, in cells, whatever the ground costs. Links have no length.
    pub fn length(&self) -> f64 {
        let walked = self.steps().zip(self.steps().skip(1)).filter(|(_, to)| to.link.is_none());
        walked.fold(0.0, |sum, (from, to)| sum + from.point.distance(to.point))
    }

    /// Step `index`, which must be the start or lie in leg `at`.
    #[inline]
    pub(super) fn step_of(&self, at: usize, index: u32) -> Step {
        let topology = self.topology;
        let plain = |cell, total, link| Step {
            cell,
            index,
            total,
            point: topology.center(cell),
            link,
            ground: 1,
            is_escape: false,
        };
        let Some(&Leg { from, first, before, kind }) = self.legs.get(at).filter(|_| index > 0)
        else {
            return plain(self.start(), Cost::ZERO, None);
        };
        match kind {
            LegKind::Link(id) => plain(
                self.leg_end(at),
                self.legs.get(at + 1).map_or(self.cost, |next| next.before),
                Some(id),
            ),
            LegKind::Walk { line, ground, style, .. } => {
                let (taken, origin) = ((index - first) as u16, topology.lattice(from));
                let here = origin + line.after(taken);
                let point = if style == Style::AnyAngle {
                    let share = f64::from(taken) / f64::from(line.steps);
                    topology.point(origin) + topology.point(line.delta()) * share
                } else {
                    topology.point(here)
                };
                let total = before + kind.cost(taken, self.diagonal, topology);
                let cell = topology.cell(here, from.floor);
                Step {
                    cell,
                    index,
                    total,
                    point,
                    link: None,
                    ground,
                    is_escape: style == Style::Escape,
                }
            }
        }
    }
}

/// The cells of a route, from [`Route::cells`].
#[derive(Clone, Debug)]
pub struct Cells<'a> {
    run: Run,
    rest: Rest<'a>,
}

/// Cells that each lie the same way from the one before, and so need no more than an addition.
#[derive(Clone, Copy, Debug)]
struct Run {
    /// The cell before them.
    cell: Cell,
    dx: i32,
    dy: i32,
    left: u32,
}

#[derive(Clone, Debug)]
struct Rest<'a> {
    route: &'a Route,
    leg: usize,
    dirs: LineDirs,
    left: u32,
}

impl Rest<'_> {
    #[inline(always)]
    fn next_run(&mut self, cell: Cell) -> Option<Run> {
        let (route, topology) = (self.route, self.route.topology);
        self.left = self.left.checked_sub(1)?;
        let dir = match self.dirs.next() {
            Some(dir) => dir,
            None => {
                self.leg += 1;
                let LegKind::Walk { line, .. } = route.legs[self.leg - 1].kind else {
                    return Some(Run { cell: route.leg_end(self.leg - 1), dx: 0, dy: 0, left: 1 });
                };
                if line.others == 0 && matches!(topology, Topology::Square(_)) {
                    let (Lattice { u: dx, v: dy }, more) =
                        (line.main.delta(), self.left.min(u32::from(line.steps) - 1));
                    self.left -= more;
                    return Some(Run { cell, dx, dy, left: more + 1 });
                }
                self.dirs = line.dirs();
                self.dirs.next()?
            }
        };
        Some(Run { cell: topology.step(cell, dir), dx: 0, dy: 0, left: 1 })
    }
}

impl Iterator for Cells<'_> {
    type Item = Cell;

    #[inline(always)]
    fn next(&mut self) -> Option<Cell> {
        if self.run.left == 0 {
            self.run = self.rest.next_run(self.run.cell)?;
        }
        let Run { cell, dx, dy, left } = &mut self.run;
        (cell.x, cell.y, *left) = (cell.x + *dx, cell.y + *dy, *left - 1);
        Some(*cell)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = (self.run.left + self.rest.left) as usize;
        (left, Some(left))
    }
}

impl ExactSizeIterator for Cells<'_> {}
impl FusedIterator for Cells<'_> {}
