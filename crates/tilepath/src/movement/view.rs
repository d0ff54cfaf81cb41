use alloc::{boxed::Box, vec, vec::Vec};

use super::{Hop, Hops, Pruning, Rule};
use crate::{
    collections::heap_bytes,
    cost::Cost,
    map::{LinkId, Profile, Source},
    space::{Area, Dir, Dirs, Fan, Layout, Slot},
};

/// What the rule says of one cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Footing {
    /// The cost of the ground, or 0 if the mover cannot stand here.
    pub ground: u8,
    pub moves: Dirs,
    /// The open neighbours of a *plain* cell. It is empty for a *rough* one: the end of a link, or a cell
    /// with another cost or an edge rule among its neighbours. Searches take no short cut through those.
    pub plain: Dirs,
}

impl Footing {
    pub const CLOSED: Self = Self { ground: 0, moves: Dirs::NONE, plain: Dirs::NONE };

    #[inline]
    pub fn is_open(self) -> bool {
        self.ground != 0
    }

    #[inline]
    pub fn is_rough(self) -> bool {
        self.plain.is_empty()
    }
}

/// How a move is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Way {
    Step(Dir),
    Link(LinkId),
}

/// A legal move between a cell and the `other` one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Move {
    pub other: Slot,
    pub cost: Cost,
    pub way: Way,
}

/// A cell whose footing an edit changed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub slot: Slot,
    pub old: Footing,
}

/// The map as one profile meets it. It is always up to date.
#[derive(Clone, Debug)]
pub(crate) struct View {
    pub layout: Layout,
    pub rule: Rule,
    pub pruning: &'static Pruning,
    pub hops: Hops,
    /// Whether a step may be legal one way only.
    pub has_edges: bool,
    footings: Vec<Footing>,
    /// How many open cells have each cost.
    grounds: Box<[u32; 256]>,
    open: u32,
    rough: u32,
    cheapest: u8,
    is_uniform: bool,
}

impl View {
    pub fn new(source: &Source, profile: Profile) -> Self {
        let layout = &source.layout;
        let rule = Rule::new(source, profile);
        let mut view = Self {
            layout: layout.clone(),
            pruning: Pruning::of(&rule),
            rule,
            hops: Hops::default(),
            has_edges: !source.bans.is_untouched(),
            footings: vec![Footing::default(); layout.len()],
            grounds: Box::new([0; 256]),
            open: 0,
            rough: 0,
            cheapest: 1,
            is_uniform: true,
        };
        for (id, link) in source.links.iter().filter(|(_, link)| view.rule.profile.may_take(link)) {
            view.hops.add(layout, LinkId(id), link);
        }
        layout.slots(layout.area).for_each(|slot| {
            view.footings[slot.index()].ground = view.rule.ground(source, slot);
        });
        layout.slots(layout.area).for_each(|slot| {
            let footing = view.judge(source, slot);
            view.count(footing, 1);
            view.footings[slot.index()] = footing;
        });
        view.sum_up();
        view
    }

    /// Judges again every cell that an edit within `area` can affect, and lists those that changed.
    pub fn refresh(&mut self, source: &Source, area: Area, changes: &mut Vec<Change>) {
        let layout = &source.layout;
        let anchors = area.anchors(self.rule.size());
        self.has_edges = !source.bans.is_untouched();
        changes.clear();
        layout.slots(anchors.grown(layout.neighbor_span())).for_each(|slot| {
            changes.push(Change { slot, old: self.at(slot) });
        });
        layout.slots(anchors).for_each(|slot| {
            self.footings[slot.index()].ground = self.rule.ground(source, slot);
        });
        changes.retain(|change| {
            let footing = self.judge(source, change.slot);
            self.count(change.old, -1);
            self.count(footing, 1);
            self.footings[change.slot.index()] = footing;
            footing != change.old
        });
        self.sum_up();
    }

    #[inline]
    fn judge(&self, source: &Source, slot: Slot) -> Footing {
        let ground = self.at(slot).ground;
        if ground == 0 {
            return Footing::default();
        }
        let offsets = self.layout.offsets(slot);
        let (mut open, mut other_cost) = (Dirs::NONE, Dirs::NONE);
        for (dir, &offset) in (0..8).map(Dir::new).zip(offsets) {
            let beyond = self.at(slot.shifted(offset)).ground;
            open = open.with_if(dir, beyond != 0);
            other_cost = other_cost.with_if(dir, beyond != ground);
        }
        if self.layout.topology.is_hex() {
            open = open.and(Dirs::HEX);
        }
        let has_bans = |offset: &i32| !self.rule.bans(source, slot.shifted(*offset)).is_empty();
        let rough = !other_cost.and(open).is_empty()
            || self.hops.touch(slot)
            || self.has_edges && offsets.iter().chain(&[0]).any(has_bans);
        let plain = if rough { Dirs::NONE } else { open };
        Footing { ground, moves: self.rule.moves(source, slot, open), plain }
    }

    #[inline]
    fn count(&mut self, footing: Footing, sign: i32) {
        if footing.is_open() {
            let rough = footing.is_rough() && !footing.moves.is_empty();
            let tally = &mut self.grounds[usize::from(footing.ground)];
            *tally = tally.wrapping_add_signed(sign);
            self.open = self.open.wrapping_add_signed(sign);
            self.rough = self.rough.wrapping_add_signed(sign * i32::from(rough));
        }
    }

    #[inline(always)]
    pub fn at(&self, slot: Slot) -> Footing {
        self.footings[slot.index()]
    }

    /// The footings of some slots in a row, unless they run past the end.
    #[inline(always)]
    pub fn row<const N: usize>(&self, first: Slot) -> Option<&[Footing; N]> {
        self.footings.get(first.index()..)?.first_chunk()
    }

    #[inline(always)]
    pub fn is_open(&self, slot: Slot) -> bool {
        self.footings[slot.index()].ground != 0
    }

    /// What [`Footing::plain`] is for a cell with nothing but the same ground all round it.
    #[inline(always)]
    pub fn open_ground(&self) -> Dirs {
        if self.rule.fan == Fan::Six { Dirs::HEX } else { Dirs::ALL }
    }

    pub fn open_cells(&self) -> u32 {
        self.open
    }

    pub fn rough_cells(&self) -> u32 {
        self.rough
    }

    #[inline]
    pub fn cheapest_ground(&self) -> u8 {
        self.cheapest
    }

    /// The cost of the ground at an open slot. It reads no memory if all ground costs the same.
    #[inline(always)]
    pub fn ground_or_only(&self, slot: Slot) -> u8 {
        if self.is_uniform { self.cheapest } else { self.at(slot).ground }
    }

    #[inline]
    pub fn prefetch(&self, slot: Slot) {
        crate::intrinsics::prefetch(&self.footings[slot.index()]);
    }

    pub fn is_uniform(&self) -> bool {
        self.is_uniform
    }

    /// No step costs more than this.
    pub fn dearest_step(&self) -> Cost {
        Cost::DIAGONAL * if self.is_uniform { self.cheapest } else { u8::MAX }.into()
    }

    fn sum_up(&mut self) {
        self.cheapest = self.grounds.iter().position(|&count| count > 0).unwrap_or(1) as u8;
        self.is_uniform = self.grounds[usize::from(self.cheapest)] == self.open;
    }

    /// The neighbours of `slot` that pass a test.
    #[inline]
    pub fn around(&self, slot: Slot, test: impl Fn(Slot) -> bool) -> Dirs {
        let offsets = self.layout.offsets(slot);
        let dirs = self.open_ground();
        dirs.fold(Dirs::NONE, |all, dir| all.with_if(dir, test(slot.shifted(offsets[dir.index()]))))
    }

    /// The neighbours from which a step leads to `slot`.
    #[inline]
    pub fn steps_in(&self, slot: Slot) -> Dirs {
        let footing = self.at(slot);
        if !(self.has_edges && footing.is_rough()) {
            return footing.moves;
        }
        let leads_here = |dir: Dir| self.at(self.layout.step(slot, dir)).moves.has(dir.opposite());
        self.rule.fan.dirs().fold(Dirs::NONE, |all, dir| all.with_if(dir, leads_here(dir)))
    }

    /// The steps by which a mover that is stuck in a closed cell may make its way out.
    pub fn escapes(&self, source: &Source, slot: Slot) -> Dirs {
        let (topology, cell) = (self.layout.topology, self.layout.cell(slot));
        let free = topology.sides().minus(self.rule.bans(source, slot));
        free.fold(Dirs::NONE, |all, dir| {
            all.with_if(dir, source.present(topology.step(cell, dir)).is_some())
        })
    }

    /// The cheapest move from one slot to another, if there is any.
    #[inline]
    pub fn move_between(&self, from: Slot, to: Slot) -> Option<Move> {
        self.moves_out(from).filter(|step| step.other == to).min_by_key(|step| step.cost)
    }

    /// Whether every move can be undone.
    pub fn is_symmetric(&self) -> bool {
        !self.has_edges
            && self
                .hops
                .all()
                .iter()
                .all(|hop| self.hops.from(hop.to).iter().any(|back| back.to == hop.from))
    }

    /// The links that can be taken from `slot` now.
    #[inline]
    pub fn hops_out(&self, slot: Slot) -> impl Iterator<Item = &Hop> {
        let hops = if self.at(slot).is_rough() { self.hops.from(slot) } else { &[] };
        hops.iter().filter(|hop| self.is_open(hop.from) && self.is_open(hop.to))
    }

    /// The links that can be taken to `slot` now.
    #[inline]
    pub fn hops_in(&self, slot: Slot) -> impl Iterator<Item = &Hop> {
        let hops = if self.at(slot).is_rough() { self.hops.to(slot) } else { &[] };
        hops.iter().filter(|hop| self.is_open(hop.from) && self.is_open(hop.to))
    }

    /// Every move out of `slot`.
    #[inline]
    pub fn moves_out(&self, slot: Slot) -> impl Iterator<Item = Move> {
        let offsets = self.layout.offsets(slot);
        let steps = self.at(slot).moves.map(move |dir| {
            let other = slot.shifted(offsets[dir.index()]);
            Move {
                other,
                cost: self.rule.step_cost(dir, self.at(other).ground),
                way: Way::Step(dir),
            }
        });
        let hop = |hop: &Hop| Move { other: hop.to, cost: hop.cost, way: Way::Link(hop.id) };
        steps.chain(self.hops_out(slot).map(hop))
    }

    /// Every move into `slot`.
    #[inline]
    pub fn moves_in(&self, slot: Slot) -> impl Iterator<Item = Move> {
        let (offsets, ground) = (self.layout.offsets(slot), self.at(slot).ground);
        let steps = self.steps_in(slot).map(move |dir| Move {
            other: slot.shifted(offsets[dir.index()]),
            cost: self.rule.step_cost(dir, ground),
            way: Way::Step(dir.opposite()),
        });
        let hop = |hop: &Hop| Move { other: hop.from, cost: hop.cost, way: Way::Link(hop.id) };
        steps.chain(self.hops_in(slot).map(hop))
    }

    /// Visits every cell that one move joins to `slot`, in either direction.
    #[inline]
    pub fn for_each_touching(&self, slot: Slot, mut visit: impl FnMut(Slot)) {
        let offsets = self.layout.offsets(slot);
        for dir in self.at(slot).moves.or(self.steps_in(slot)) {
            visit(slot.shifted(offsets[dir.index()]));
        }
        if !self.hops.all().is_empty() {
            self.hops_out(slot).for_each(|hop| visit(hop.to));
            self.hops_in(slot).for_each(|hop| visit(hop.from));
        }
    }

    pub fn bytes(&self) -> usize {
        heap_bytes(&self.footings) + self.hops.bytes() + size_of::<[u32; 256]>()
    }
}
