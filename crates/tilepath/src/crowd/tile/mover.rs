//! The moves that one agent may take: the movement rule's, less what its request rules out.

use crate::{
    cost::Cost,
    grid::Grid,
    map::{Door, ProfileId},
    movement::{Ground, Hazards, Move, View, Way},
    search::RouteQuery,
    space::{Area, Cell, Vertex},
};

#[derive(Clone)]
pub(super) struct Mover<'a> {
    pub map: Ground<'a>,
    /// The request's hazards if it has any, and the cells under the mover at its start, which are exempt.
    hazards: Option<(Hazards, Area)>,
}

impl<'a> Mover<'a> {
    #[inline]
    pub fn new(grid: &'a Grid, profile: ProfileId, query: Option<&RouteQuery>) -> Option<Self> {
        let map = grid.ground(profile)?;
        let hazards = query.filter(|query| !query.hazards.is_empty()).map(|query| {
            (query.hazards.clone(), Area::footprint(query.start, map.view.rule.size()))
        });
        Some(Self { map, hazards })
    }

    #[inline]
    pub fn view(&self) -> &'a View {
        self.map.view
    }

    #[inline]
    pub fn cell(&self, vertex: Vertex) -> Cell {
        self.view().layout.cell(vertex)
    }

    #[inline]
    pub fn footprint(&self, vertex: Vertex) -> Area {
        Area::footprint(self.cell(vertex), self.view().rule.size())
    }

    /// What a straight step over the ground of a vertex costs, which is what waiting is weighed against.
    #[inline]
    pub fn unit(&self, vertex: Vertex) -> Cost {
        Cost::whole(self.view().at(vertex).ground.max(1).into())
    }

    #[inline]
    pub fn moves_out(&self, from: Vertex) -> impl Iterator<Item = Move> {
        self.view().moves_out(from).filter_map(move |step| self.priced(from, step.other, step))
    }

    #[inline(always)]
    pub fn for_each_move_in(&self, to: Vertex, mut visit: impl FnMut(Move)) {
        let view = self.view();
        match &self.hazards {
            None => view.moves_in(to).for_each(visit),
            Some((hazards, _)) => {
                let priced = |step: Move| self.priced_with(hazards, step.other, to, step);
                view.moves_in(to).filter_map(priced).for_each(&mut visit);
            }
        }
    }

    /// The cheapest move from one vertex to another, if there is any.
    #[inline]
    pub fn move_between(&self, from: Vertex, to: Vertex) -> Option<Move> {
        self.priced(from, to, self.plain_move(from, to)?)
    }

    /// The same for a mover with no request.
    #[inline]
    pub fn plain_move(&self, from: Vertex, to: Vertex) -> Option<Move> {
        let view = self.view();
        if view.arcs.touch(from) {
            view.move_between(from, to)
        } else {
            view.step_between(from, to)
        }
    }

    /// What it costs to undo a move from a vertex, if one move can.
    #[inline]
    pub fn cost_back(&self, step: Move, from: Vertex) -> Option<Cost> {
        let back = self.plain_move(step.other, from)?;
        self.ruling(step.other, from)?;
        Some(self.priced(step.other, from, back).unwrap_or(back).cost)
    }

    /// Why a move needs the game's leave, if it does.
    #[inline]
    pub fn door(&self, from: Vertex, step: Move) -> Option<Door> {
        match step.way {
            _ if !self.view().step_rules.in_use.doors => None,
            Way::Step(_) => self.map.door_of_step(from, step.other),
            Way::Link(_) => self.map.door_of_link(from, step.other),
        }
    }

    /// The steps by which it may make its way out of a closed cell.
    pub fn escapes(&self, from: Vertex) -> impl Iterator<Item = Move> {
        let view = self.view();
        view.escapes(self.map.source, from).map(move |dir| {
            let other = view.layout.step(from, dir);
            Move { other, cost: self.unit(other), way: Way::Step(dir) }
        })
    }

    /// A move from an open cell, or an escape from a closed one.
    #[inline]
    pub fn move_or_escape(&self, from: Vertex, to: Vertex) -> Option<Move> {
        if self.view().is_open(from) {
            self.move_between(from, to)
        } else {
            self.escapes(from).find(|step| step.other == to)
        }
    }

    pub fn has_hazards(&self) -> bool {
        self.hazards.is_some()
    }

    fn avoids(&self, vertex: Vertex) -> bool {
        let seams = &self.view().layout.seams;
        self.hazards.as_ref().is_some_and(|(hazards, exempt)| {
            self.cells_under(vertex)
                .any(|cell| hazards.avoids(cell) && !seams.covers(*exempt, cell))
        })
    }

    fn cells_under(&self, vertex: Vertex) -> impl Iterator<Item = Cell> {
        self.view().layout.seams.pieces(self.footprint(vertex)).flat_map(Area::cells)
    }

    /// What the request's own rule adds to a move, unless it forbids it.
    #[inline]
    fn ruling(&self, from: Vertex, to: Vertex) -> Option<Cost> {
        let rule = self.hazards.as_ref().and_then(|(hazards, _)| hazards.rule());
        rule.map_or(Some(0), |rule| rule(self.cell(from), self.cell(to))).map(Cost::whole)
    }

    #[inline]
    fn priced(&self, from: Vertex, to: Vertex, step: Move) -> Option<Move> {
        match &self.hazards {
            None => Some(step),
            Some((hazards, _)) => self.priced_with(hazards, from, to, step),
        }
    }

    #[inline(never)]
    fn priced_with(&self, hazards: &Hazards, from: Vertex, to: Vertex, step: Move) -> Option<Move> {
        if self.avoids(to) {
            return None;
        }
        let step = Move { cost: step.cost + self.ruling(from, to)?, ..step };
        let Way::Step(dir) = step.way else { return Some(step) };
        let view = self.view();
        // An avoided cell has corners, as a wall does.
        let is_side_avoided = |turn| self.avoids(view.layout.step(from, dir.turned(turn)));
        if dir.is_diagonal() && [1, -1].into_iter().any(is_side_avoided) {
            let open = view.around(from, |other| view.is_open(other) && !self.avoids(other));
            if !view.steps_among(self.map.source, from, open, |it| self.map.has_door(it)).has(dir) {
                return None;
            }
        }
        let extra = self.cells_under(to).map(|cell| hazards.extra(cell)).max().unwrap_or(0);
        Some(Move { cost: step.cost + view.rule.step_cost(dir, extra), ..step })
    }
}
