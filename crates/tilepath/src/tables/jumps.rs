//! Jump point search on bit rows (Harabor and Grastien, ICAPS 2014). The cells at which a straight run
//! must stop are kept as bits, so a run costs one read for each 64 cells.

use alloc::{vec, vec::Vec};

use crate::{
    collections::heap_bytes,
    cost::Cost,
    movement::{Footing, View},
    space::{Dir, Dirs, Fan, Slot, Spot},
};

/// 64 cells along one direction.
#[derive(Clone, Copy, Debug, Default)]
struct Word {
    /// A run ends here.
    stops: u64,
    /// It ends because a route may turn here, not merely for want of room.
    turns: u64,
}

/// A move to a jump point: primary steps, then secondary ones.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Jump {
    pub to: Spot,
    pub arrival: Dir,
    pub cost: Cost,
}

/// How far a sweep went.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sweep {
    /// The steps taken in its own direction.
    pub steps: u32,
    /// The furthest that it looked along each axis.
    pub across: u32,
    pub up: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct JumpRows {
    /// East, north, west and south. Bits are numbered so that every run goes upward.
    planes: [Vec<Word>; 4],
    /// The bit of a cell in each plane: a base, plus its column and its row times a factor each.
    axes: [[u32; 3]; 4],
}

impl JumpRows {
    pub fn new(view: &View) -> Self {
        let layout = &view.layout;
        let words =
            |dir: Dir| if view.pruning.primary.has(dir) { 0 } else { layout.len() / 64 + 2 };
        let (last, back) = (layout.len() as u32 - 1, u32::wrapping_neg);
        let (stride, rows) = (layout.stride, layout.rows);
        let mut jumps = Self {
            planes: [0, 2, 4, 6].map(|dir| vec![Word::default(); words(Dir::new(dir))]),
            axes: [
                [0, 1, stride],
                [0, rows, 1],
                [last, back(1), back(stride)],
                [last, back(rows), back(1)],
            ],
        };
        let open_ground = |footing: Footing| footing.plain == Dirs::ALL || !footing.is_open();
        layout.slots(layout.area).filter(|&slot| !open_ground(view.at(slot))).for_each(|slot| {
            jumps.update(view, slot);
        });
        jumps
    }

    pub fn update(&mut self, view: &View, slot: Slot) {
        let (footing, spot) = (view.at(slot), view.layout.spot(slot));
        for dir in Dirs::STRAIGHT.minus(view.pruning.primary) {
            let turns = footing.is_open() && Self::may_turn(view, footing, dir);
            let stops = turns || footing.is_open() && !footing.moves.has(dir);
            let bit = self.bit(spot, dir);
            let (word, shift) = (&mut self.planes[dir.index() / 2][bit / 64], bit % 64);
            word.stops = word.stops & !(1 << shift) | u64::from(stops) << shift;
            word.turns = word.turns & !(1 << shift) | u64::from(turns) << shift;
        }
    }

    /// Whether a cell is a jump point for a route that arrives this way.
    #[inline(always)]
    pub fn may_turn(view: &View, footing: Footing, arrival: Dir) -> bool {
        let kept = view.pruning.kept(arrival, footing.plain).and(footing.moves);
        footing.is_rough() | !kept.minus(view.pruning.natural[arrival.index()]).is_empty()
    }

    #[inline(always)]
    fn bit(&self, from: Spot, dir: Dir) -> usize {
        let [base, per_column, per_row] = self.axes[dir.index() / 2];
        base.wrapping_add(from.column.wrapping_mul(per_column))
            .wrapping_add(from.row.wrapping_mul(per_row)) as usize
    }

    /// The length of a run in a secondary direction, and whether it ends at a jump point.
    /// The first step must be legal.
    #[inline(always)]
    pub fn run(&self, from: Spot, dir: Dir) -> (u32, bool) {
        run(&self.planes[dir.index() / 2], self.bit(from, dir))
    }

    /// Finds the jump points that lie in one direction, whose first step must be legal. A primary sweep
    /// that is still going after `limit` steps reports the cell that it has reached as one.
    #[inline(always)]
    pub fn sweep(
        &self,
        view: &View,
        from: Spot,
        dir: Dir,
        limit: u32,
        mut found: impl FnMut(Jump),
    ) -> Sweep {
        let (mut slot, offset) =
            (view.layout.slot_at(from), view.layout.offsets(Slot(0))[dir.index()]);
        // Only plain cells are passed through, so the ground is the same all the way.
        let ground = view.at(slot.shifted(offset)).ground;
        let (step, side_step) =
            (view.rule.step_cost(dir, ground), view.rule.step_cost(Dir::EAST, ground));
        if !view.pruning.primary.has(dir) {
            let (steps, turns) = self.run(from, dir);
            if turns {
                found(Jump { to: from.moved(dir, steps), arrival: dir, cost: step * steps.into() });
            }
            return Sweep { steps, across: steps, up: steps };
        }
        let turn = if view.rule.fan == Fan::Four { 2 } else { 1 };
        let mut sides = [dir.turned(turn), dir.turned(-turn)].map(|side| {
            let (bit, next) = (self.bit(from, side), self.bit(from.moved(dir, 1), side));
            Side {
                dir: side,
                plane: &self.planes[side.index() / 2],
                bit,
                stride: next.wrapping_sub(bit),
                far: 0,
            }
        });
        let mut steps = 0;
        loop {
            steps += 1;
            slot = slot.shifted(offset);
            let footing = view.at(slot);
            if Self::may_turn(view, footing, dir) || steps == limit {
                found(Jump { to: from.moved(dir, steps), arrival: dir, cost: step * steps.into() });
                break;
            }
            for side in &mut sides {
                side.bit = side.bit.wrapping_add(side.stride);
                if footing.moves.has(side.dir) {
                    let (length, turns) = run(side.plane, side.bit);
                    side.far = side.far.max(steps + length);
                    if turns {
                        let to = from.moved(dir, steps).moved(side.dir, length);
                        let cost = step * steps.into() + side_step * length.into();
                        found(Jump { to, arrival: side.dir, cost });
                    }
                }
            }
            if !footing.moves.has(dir) {
                break;
            }
        }
        let far = |horizontal: bool| {
            let along = sides.iter().filter(|side| (side.dir.delta().v == 0) == horizontal);
            along.fold(steps, |far, side| far.max(side.far))
        };
        Sweep { steps, across: far(true), up: far(false) }
    }

    pub fn bytes(&self) -> usize {
        self.planes.iter().map(heap_bytes).sum()
    }
}

/// The runs that branch off one side of a primary sweep.
struct Side<'a> {
    dir: Dir,
    plane: &'a [Word],
    bit: usize,
    stride: usize,
    far: u32,
}

#[inline(always)]
fn run(plane: &[Word], from: usize) -> (u32, bool) {
    let mut at = (from + 1) / 64;
    let mut stops = plane[at].stops & (u64::MAX << ((from + 1) % 64));
    while stops == 0 {
        at += 1;
        stops = plane[at].stops;
    }
    let bit = stops.trailing_zeros();
    ((at * 64 + bit as usize - from) as u32, plane[at].turns >> bit & 1 == 1)
}
