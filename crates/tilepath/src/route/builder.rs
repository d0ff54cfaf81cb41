use alloc::vec::Vec;

use super::{Leg, LegKind, Route, Style};
use crate::{
    cost::Cost,
    map::{LinkId, ProfileId},
    movement::View,
    space::{Cell, Dir, Line},
};

/// A leg that does not know its place in the route yet.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub kind: LegKind,
    /// For a link: where it ends and what it costs.
    pub to: Cell,
    pub cost: Cost,
}

impl Piece {
    #[inline]
    pub fn walk(line: Line, ground: u8, extra: u8, style: Style) -> Self {
        Self {
            kind: LegKind::Walk { line, ground, extra, style },
            to: Cell::new(0, 0),
            cost: Cost::ZERO,
        }
    }
}

/// Collects moves, in either order, and makes a [`Route`] of them with one allocation.
#[derive(Clone, Debug, Default)]
pub(crate) struct RouteBuilder {
    pub(super) pieces: Vec<Piece>,
    pub(super) spare: Vec<Piece>,
    pub(super) clearance: f64,
}

impl RouteBuilder {
    #[inline]
    pub fn clear(&mut self) {
        self.pieces.clear();
        self.clearance = 0.0;
    }

    #[inline]
    pub fn walk(&mut self, dir: Dir, steps: u16, ground: u8, extra: u8) {
        if let Some(LegKind::Walk {
            line,
            ground: last_ground,
            extra: last_extra,
            style: Style::Steps,
        }) = self.pieces.last_mut().map(|piece| &mut piece.kind)
            && (line.main, *last_ground, *last_extra) == (dir, ground, extra)
        {
            line.steps += steps;
        } else {
            self.pieces.push(Piece::walk(Line::straight(dir, steps), ground, extra, Style::Steps));
        }
    }

    pub fn escape(&mut self, dir: Dir, ground: u8, extra: u8) {
        self.pieces.push(Piece::walk(Line::straight(dir, 1), ground, extra, Style::Escape));
    }

    pub fn link(&mut self, id: LinkId, to: Cell, cost: Cost) {
        self.pieces.push(Piece { kind: LegKind::Link(id), to, cost });
    }

    /// For moves that were added from the end to the start.
    #[inline]
    pub fn reverse(&mut self) {
        self.pieces.reverse();
    }

    pub fn finish(
        &self,
        view: &View,
        profile: ProfileId,
        start: Cell,
        goal: Option<Cell>,
    ) -> Route {
        let (topology, diagonal) = (view.layout.topology, view.rule.step_cost(Dir::new(1), 1u8));
        let (mut end, mut steps, mut cost) = (start, 0, Cost::ZERO);
        let legs = self.pieces.iter().map(|piece| {
            let leg = Leg { from: end, first: steps, before: cost, kind: piece.kind };
            steps += piece.kind.steps();
            cost += piece.cost + piece.kind.cost(piece.kind.steps() as u16, diagonal, topology);
            end = piece.end(view, end);
            leg
        });
        Route {
            legs: legs.collect(),
            end,
            steps,
            cost,
            goal,
            profile,
            topology,
            diagonal,
            clearance: self.clearance,
        }
    }
}

impl Piece {
    #[inline]
    pub fn end(&self, view: &View, from: Cell) -> Cell {
        let topology = view.layout.topology;
        match self.kind {
            LegKind::Walk { line, .. } => {
                topology.cell(topology.lattice(from) + line.after(line.steps), from.floor)
            }
            LegKind::Link(_) => self.to,
        }
    }

    /// The line and ground of a piece that may be reshaped.
    #[inline]
    pub fn plain(&self) -> Option<(Line, u8)> {
        match self.kind {
            LegKind::Walk { line, ground, extra: 0, style: Style::Steps } => Some((line, ground)),
            _ => None,
        }
    }
}
