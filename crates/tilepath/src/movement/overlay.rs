use alloc::{collections::BTreeMap, collections::BTreeSet, sync::Arc};

use super::{Hop, Move, View, Way};
use crate::{
    collections::HashMap,
    map::Source,
    space::{Area, Cell, Dirs, Slot},
};

/// Cells that one query treats as blocked or as dearer. Copies share their lists.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Hazards(Option<Arc<Lists>>);

#[derive(Clone, Debug, Default, PartialEq)]
struct Lists {
    avoided: BTreeSet<Cell>,
    dearer: BTreeMap<Cell, u8>,
}

impl Hazards {
    fn lists(&mut self) -> &mut Lists {
        Arc::make_mut(self.0.get_or_insert_default())
    }

    pub fn avoid(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.lists().avoided.extend(cells);
    }

    pub fn make_dearer(&mut self, cells: impl IntoIterator<Item = Cell>, extra: u8) {
        let dearer = &mut self.lists().dearer;
        for cell in cells {
            let sum = dearer.entry(cell).or_default();
            *sum = sum.saturating_add(extra);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.as_ref().is_none_or(|lists| lists.avoided.is_empty() && lists.dearer.is_empty())
    }

    /// Whether a cell is avoided or dearer.
    pub fn marks(&self, cell: Cell) -> bool {
        self.0
            .as_ref()
            .is_some_and(|lists| lists.avoided.contains(&cell) || lists.dearer.contains_key(&cell))
    }

    pub fn avoids(&self, cell: Cell) -> bool {
        self.0.as_ref().is_some_and(|lists| lists.avoided.contains(&cell))
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Mark {
    closed: bool,
    extra: u8,
}

/// [`Hazards`] laid over a view. Their neighbours are marked too, since their moves may differ.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overlay {
    marks: HashMap<Slot, Mark>,
}

impl Overlay {
    pub fn none() -> &'static Self {
        static NONE: Overlay = Overlay { marks: HashMap::with_hasher(rustc_hash::FxBuildHasher) };
        &NONE
    }

    /// Cells under the mover at `start` are not avoided: it would block itself.
    pub fn lay(&mut self, view: &View, hazards: &Hazards, start: Option<Cell>) {
        self.marks.clear();
        let Some(lists) = &hazards.0 else { return };
        let own = start.map(|start| Area::footprint(start, view.rule.size()));
        for &cell in
            lists.avoided.iter().filter(|&&cell| !own.is_some_and(|own| own.contains(cell)))
        {
            self.close(view, cell);
        }
        for (&cell, &extra) in &lists.dearer {
            self.mark(view, cell, |mark| mark.extra = mark.extra.max(extra));
        }
    }

    pub fn close(&mut self, view: &View, cell: Cell) {
        self.mark(view, cell, |mark| mark.closed = true);
    }

    fn mark(&mut self, view: &View, cell: Cell, set: impl Fn(&mut Mark)) {
        for anchor in view.layout.slots(Area::from(cell).anchors(view.rule.size())) {
            set(self.marks.entry(anchor).or_default());
            for &offset in view.layout.offsets(anchor) {
                self.marks.entry(anchor.shifted(offset)).or_default();
            }
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.marks.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.marks.is_empty()
    }

    /// Whether the steps from `slot` may differ from the view's.
    #[inline]
    pub fn touches(&self, slot: Slot) -> bool {
        !self.is_empty() && self.marks.contains_key(&slot)
    }

    #[inline]
    pub fn is_open(&self, view: &View, slot: Slot) -> bool {
        view.is_open(slot)
            && (self.is_empty() || !self.marks.get(&slot).is_some_and(|mark| mark.closed))
    }

    #[inline]
    pub fn extra(&self, slot: Slot) -> u8 {
        if self.is_empty() { 0 } else { self.marks.get(&slot).map_or(0, |mark| mark.extra) }
    }

    #[inline]
    pub fn ground(&self, view: &View, slot: Slot) -> u16 {
        u16::from(view.at(slot).ground) + u16::from(self.extra(slot))
    }

    #[inline]
    pub fn steps(&self, source: &Source, view: &View, slot: Slot) -> Dirs {
        if !self.touches(slot) {
            view.at(slot).moves
        } else if self.is_open(view, slot) {
            view.rule.moves(source, slot, view.around(slot, |other| self.is_open(view, other)))
        } else {
            Dirs::NONE
        }
    }

    /// Every move out of `slot`.
    pub fn moves_out(
        &self,
        source: &Source,
        view: &View,
        slot: Slot,
    ) -> impl Iterator<Item = Move> {
        let steps = self.steps(source, view, slot).map(move |dir| {
            let other = view.layout.step(slot, dir);
            Move {
                other,
                cost: view.rule.step_cost(dir, self.ground(view, other)),
                way: Way::Step(dir),
            }
        });
        let hops = view.hops_out(slot).filter(|hop| self.is_open(view, hop.to));
        steps.chain(hops.map(|hop: &Hop| Move {
            other: hop.to,
            cost: hop.cost,
            way: Way::Link(hop.id),
        }))
    }
}
