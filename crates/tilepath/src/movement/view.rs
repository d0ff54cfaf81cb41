mod copy;
mod draft;
mod update;

use alloc::vec::Vec;
use core::task::Poll;

pub(crate) use self::draft::ViewDraft;
use super::{
    Adjacency, Bans, LinkArc, LinkArcs, Move, Pruning, Rule, StepRules, Way, adjacency::Tally,
};
use crate::{
    budget::Budget,
    collections::{Plane, heap_bytes, memory},
    cost::Cost,
    map::{Profile, Source},
    space::{Area, Cell, Connectivity, Dir, Dirs, Layout, Vertex},
};

/// The map as one profile meets it. It is always up to date.
#[derive(Clone, Debug)]
pub(crate) struct View {
    pub layout: Layout,
    pub rule: Rule,
    pub pruning: &'static Pruning,
    pub arcs: LinkArcs,
    /// Whether a step may be legal one way only.
    pub has_edges: bool,
    pub step_rules: StepRules,
    adjacencies: Vec<Adjacency>,
    /// For a large mover: the bans of all the cells under it.
    footprint_bans: Plane<Dirs>,
    tally: Tally,
}

impl View {
    /// A view in which every cell is closed. It cannot be read until it [has its memory](Self::allocate_some).
    pub fn blank(source: &Source, profile: Profile) -> Self {
        let layout = &source.layout;
        let rule = Rule::new(source, profile);
        Self {
            layout: layout.clone(),
            pruning: Pruning::of(&rule),
            rule,
            arcs: LinkArcs::new(layout),
            has_edges: false,
            step_rules: StepRules::new(layout),
            adjacencies: Vec::new(),
            footprint_bans: Plane::new(layout.len()),
            tally: Tally::all_closed(layout.len()),
        }
    }

    pub fn allocate_some(&mut self, budget: &mut Budget) -> Poll<()> {
        memory::grow_some(&mut self.adjacencies, self.layout.len(), budget)
    }

    /// The cells whose ground or steps an edit within `area` can change. Some may lie off the grid, or
    /// over a seam.
    #[inline]
    pub fn affected_by(&self, area: Area) -> Area {
        area.anchors(self.rule.size()).grown(self.layout.neighbor_span())
    }

    /// The other way round: the cells whose edits can change the ground or the steps of this one.
    #[inline]
    pub fn affecting(&self, cell: Cell) -> Area {
        Area::footprint(cell, self.rule.size()).grown(self.layout.neighbor_span())
    }

    /// The vertices whose moves an edit within `area` can change, by steps or by links. Some come twice.
    #[inline]
    pub fn affected_vertices(&self, area: Area) -> impl Iterator<Item = Vertex> {
        let near = self.layout.wrapped_vertices(self.affected_by(area));
        let ends = near.clone().take_while(|_| !self.arcs.is_empty());
        near.chain(ends.flat_map(|vertex| self.arcs.partners(vertex)))
    }

    #[inline(always)]
    pub fn at(&self, vertex: Vertex) -> Adjacency {
        self.adjacencies[vertex.index()]
    }

    /// The adjacencies of some vertices in a row, unless they run past the end.
    #[inline(always)]
    pub fn row<const N: usize>(&self, first: Vertex) -> Option<&[Adjacency; N]> {
        self.adjacencies.get(first.index()..)?.first_chunk()
    }

    #[inline(always)]
    pub fn is_open(&self, vertex: Vertex) -> bool {
        self.at(vertex).is_open()
    }

    /// The edges that the mover cannot cross from `vertex`, whatever lies beyond them.
    #[inline]
    pub fn bans(&self, source: &Source, vertex: Vertex) -> Dirs {
        if self.rule.size() == 1 {
            source.bans.get(vertex)
        } else {
            self.footprint_bans.get(vertex)
        }
    }

    /// The same with those of its neighbours, as the rule for steps needs them.
    #[inline]
    pub fn bans_around(&self, source: &Source, vertex: Vertex) -> Bans {
        if !self.has_edges {
            return Bans::NONE;
        }
        Bans::around(&self.layout, vertex, |vertex| self.bans(source, vertex))
    }

    /// What [`Adjacency::plain`] is for a cell with nothing but the same ground all round it.
    #[inline(always)]
    pub fn open_ground(&self) -> Dirs {
        if self.rule.connectivity == Connectivity::Six { Dirs::HEX } else { Dirs::ALL }
    }

    pub fn open_cells(&self) -> u32 {
        self.tally.open
    }

    pub fn rough_cells(&self) -> u32 {
        self.tally.rough
    }

    #[inline]
    pub fn cheapest_ground(&self) -> u8 {
        self.tally.cheapest
    }

    /// The cost of the ground at an open vertex. It reads no memory if all ground costs the same.
    #[inline(always)]
    pub fn ground_or_only(&self, vertex: Vertex) -> u8 {
        if self.is_uniform() { self.cheapest_ground() } else { self.at(vertex).ground }
    }

    #[inline]
    pub fn prefetch(&self, vertex: Vertex) {
        crate::intrinsics::prefetch(&self.adjacencies[vertex.index()]);
    }

    #[inline]
    pub fn is_uniform(&self) -> bool {
        self.tally.is_uniform
    }

    /// No step costs more than this.
    pub fn dearest_step(&self) -> Cost {
        Cost::DIAGONAL * if self.is_uniform() { self.cheapest_ground() } else { u8::MAX }.into()
            + self.dearest_surcharge()
    }

    /// Whether a step may cost more than its length times the ground.
    #[inline(always)]
    pub fn has_surcharges(&self) -> bool {
        self.step_rules.in_use.slopes | self.step_rules.in_use.step_costs
    }

    /// Whether some step may have a surcharge, need the game's leave or cross a seam.
    #[inline(always)]
    pub fn has_terms(&self) -> bool {
        self.has_surcharges() | self.step_rules.in_use.doors | self.layout.seams.exist()
    }

    /// Whether the heights of two vertices let the mover step from the one to the other.
    #[inline]
    pub fn can_climb(&self, from: Vertex, to: Vertex) -> bool {
        self.rule.can_climb(self.step_rules.height(from), self.step_rules.height(to))
    }

    /// What a step's own cost and its slope add to it.
    #[inline(always)]
    pub fn surcharge(&self, from: Vertex, dir: Dir, to: Vertex) -> Cost {
        if !self.has_surcharges() {
            return Cost::ZERO;
        }
        Cost::whole(self.step_rules.surcharge(&self.rule, from, dir, to))
    }

    #[inline]
    pub fn dearest_surcharge(&self) -> Cost {
        if !self.has_surcharges() {
            return Cost::ZERO;
        }
        Cost::whole(self.step_rules.dearest_surcharge(&self.rule))
    }

    /// The steps allowed from a cell, given which neighbours the mover can stand on and which lie over a door.
    pub fn steps_among(
        &self,
        source: &Source,
        vertex: Vertex,
        open: Dirs,
        has_door: impl Fn(Vertex) -> bool,
    ) -> Dirs {
        let barriers =
            self.step_rules.barriers(&self.rule, self.layout.offsets(vertex), vertex, has_door);
        self.rule.moves_past(open, self.bans_around(source, vertex), barriers)
    }

    /// The neighbours of `vertex` that pass a test.
    #[inline]
    pub fn around(&self, vertex: Vertex, test: impl Fn(Vertex) -> bool) -> Dirs {
        let offsets = self.layout.offsets(vertex);
        let dirs = self.open_ground();
        dirs.fold(Dirs::NONE, |all, dir| {
            all.with_if(dir, test(vertex.shifted(offsets[dir.index()])))
        })
    }

    /// The neighbours from which a step leads to `vertex`.
    #[inline]
    pub fn steps_in(&self, vertex: Vertex) -> Dirs {
        let adjacency = self.at(vertex);
        if !(self.has_edges && adjacency.is_rough()) {
            return adjacency.moves;
        }
        let leads_here =
            |dir: Dir| self.at(self.layout.step(vertex, dir)).moves.has(dir.opposite());
        self.rule.connectivity.dirs().fold(Dirs::NONE, |all, dir| all.with_if(dir, leads_here(dir)))
    }

    /// The steps by which a mover that is stuck in a closed cell may make its way out.
    pub fn escapes(&self, source: &Source, vertex: Vertex) -> Dirs {
        self.escapes_onto(source, vertex, |cell| source.present(cell).is_some())
    }

    /// The same, given which cells are part of the map.
    pub(super) fn escapes_onto(
        &self,
        source: &Source,
        vertex: Vertex,
        is_present: impl Fn(Cell) -> bool,
    ) -> Dirs {
        let cell = self.layout.cell(vertex);
        let free = self.layout.topology.sides().minus(self.bans(source, vertex));
        let height = |vertex| self.step_rules.height(vertex);
        free.fold(Dirs::NONE, |all, dir| {
            let is_gentle =
                self.rule.can_climb(height(vertex), height(self.layout.step(vertex, dir)));
            all.with_if(dir, is_gentle && is_present(self.layout.seams.step(cell, dir)))
        })
    }

    /// The cheapest move from one vertex to another, if there is any.
    #[inline]
    pub fn move_between(&self, from: Vertex, to: Vertex) -> Option<Move> {
        self.moves_out(from).filter(|step| step.other == to).min_by_key(|step| step.cost)
    }

    /// Whether every move is known to have a way back.
    pub fn is_symmetric(&self) -> bool {
        !self.has_edges && self.arcs.are_all_two_way()
    }

    /// The links that can be taken from `vertex` now.
    #[inline]
    pub fn arcs_out(&self, vertex: Vertex) -> impl Iterator<Item = &LinkArc> {
        self.arcs.from(vertex).filter(|arc| self.is_open(arc.from) && self.is_open(arc.to))
    }

    /// The links that can be taken to `vertex` now.
    #[inline]
    pub fn arcs_in(&self, vertex: Vertex) -> impl Iterator<Item = &LinkArc> {
        self.arcs.to(vertex).filter(|arc| self.is_open(arc.from) && self.is_open(arc.to))
    }

    /// Whether a move into or out of a cell may lead to one that does not lie beside it.
    #[inline]
    pub fn has_far_moves(&self, vertex: Vertex) -> bool {
        let Layout { seams, .. } = &self.layout;
        self.arcs.touch(vertex) || seams.exist() && seams.touch(self.layout.cell(vertex))
    }

    /// Every move out of `vertex`.
    #[inline]
    pub fn moves_out(&self, vertex: Vertex) -> impl Iterator<Item = Move> {
        let offsets = self.layout.offsets(vertex);
        let step = move |dir: Dir| self.step(vertex, dir, vertex.shifted(offsets[dir.index()]));
        let steps = self.at(vertex).moves.map(step);
        let arc = |arc: &LinkArc| Move { other: arc.to, cost: arc.cost, way: Way::Link(arc.id) };
        steps.chain(self.arcs_out(vertex).map(arc))
    }

    /// The step from one vertex to another, if there is one. Links are left out.
    #[inline]
    pub fn step_between(&self, from: Vertex, to: Vertex) -> Option<Move> {
        let offsets = self.layout.offsets(from);
        let mut dirs = self.at(from).moves;
        let dir = dirs.find(|dir| from.shifted(offsets[dir.index()]) == to)?;
        Some(self.step(from, dir, to))
    }

    #[inline(always)]
    fn step(&self, from: Vertex, dir: Dir, to: Vertex) -> Move {
        let cost = self.rule.step_cost(dir, self.at(to).ground) + self.surcharge(from, dir, to);
        Move { other: to, cost, way: Way::Step(dir) }
    }

    /// Every move into `vertex`.
    #[inline]
    pub fn moves_in(&self, vertex: Vertex) -> impl Iterator<Item = Move> {
        let offsets = self.layout.offsets(vertex);
        let ground = self.at(vertex).ground;
        let steps = self.steps_in(vertex).map(move |dir| {
            let other = vertex.shifted(offsets[dir.index()]);
            Move {
                other,
                cost: self.rule.step_cost(dir, ground)
                    + self.surcharge(other, dir.opposite(), vertex),
                way: Way::Step(dir.opposite()),
            }
        });
        let arc = |arc: &LinkArc| Move { other: arc.from, cost: arc.cost, way: Way::Link(arc.id) };
        steps.chain(self.arcs_in(vertex).map(arc))
    }

    /// Visits every cell that one move joins to `vertex`, in either direction.
    #[inline]
    pub fn for_each_touching(&self, vertex: Vertex, mut visit: impl FnMut(Vertex)) {
        let offsets = self.layout.offsets(vertex);
        for dir in self.at(vertex).moves.or(self.steps_in(vertex)) {
            visit(vertex.shifted(offsets[dir.index()]));
        }
        if self.arcs.touch(vertex) {
            self.arcs_out(vertex).for_each(|arc| visit(arc.to));
            self.arcs_in(vertex).for_each(|arc| visit(arc.from));
        }
    }

    /// The bytes of a view with no links and no edges.
    pub fn bytes_for(layout: &Layout) -> usize {
        layout.len() * size_of::<Adjacency>() + Tally::BYTES
    }

    /// The bytes of what it holds for each cell.
    pub fn cell_bytes(&self) -> usize {
        heap_bytes(&self.adjacencies) + self.footprint_bans.bytes() + self.step_rules.bytes()
    }

    pub fn bytes(&self) -> usize {
        self.cell_bytes() + self.arcs.bytes() + Tally::BYTES
    }
}
