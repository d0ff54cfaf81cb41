//! Landmark bounds (Goldberg and Harrelson, SODA 2005), kept for every cell.
//!
//! Each landmark is a *height* over the map that falls away from one far cell of each large region. All
//! that the bound needs is that a height never changes by more than a move's weight along that move. So
//! closing a cell or making it dearer breaks nothing, and an opening is mended by raising the heights
//! beyond it.
//!
//! Weights are the same both ways, so that one height bounds routes towards a landmark and away from it.
//! To lose little by that, half of each cell's cost is counted on leaving it and taken off again later.

use alloc::{vec, vec::Vec};

use super::RegionLabels;
use crate::{
    budget::Budget,
    collections::{BitPlane, Frontier, heap_bytes},
    cost::Cost,
    movement::{Change, View},
    space::{Dir, Slot},
};

const LANES: usize = 8;
const PEAK: i32 = i32::MAX;
/// Landmarks are chosen among every so many slots. It is prime, so that the sample covers all columns.
const SAMPLE: u32 = 13;
/// A region with fewer samples than this gets no landmark.
const FEWEST_SAMPLES: u32 = 8;
/// The repair steps that an edit takes at once, enough for one that opens no short cut.
const STEPS_PER_EDIT: u64 = 48;
/// In a queue entry's label, marks a cell that was not reached by a step.
const NO_ARRIVAL: u64 = 8;

type Heights = [i32; LANES];

/// The range of heights over a set of targets.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bounds {
    low: Heights,
    high: Heights,
    /// The least half-cost among the targets.
    toll: i64,
}

/// A lane being made afresh.
#[derive(Clone, Debug)]
struct Survey {
    lane: usize,
    cursor: u32,
    /// For each region: its samples so far, and the one that is furthest from the other landmarks.
    furthest: Vec<(u32, i32, Slot)>,
    flood: Option<Frontier>,
    /// Pruning assumes that the map stands still.
    prunes: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Landmarks {
    heights: Vec<Heights>,
    /// Half a step, or 0 once there are links: a free link onto a dear cell would weigh less than nothing.
    half: i64,
    /// Lanes below this have been made.
    made: usize,
    /// Lanes from this one on are due to be made.
    due: usize,
    survey: Option<Survey>,
    /// Cells whose neighbours may be too low. The bounds are void while there are any.
    raised: BitPlane,
    raised_count: u32,
    repairs: Frontier,
    /// Edits since the lanes were last due. They leave the bounds valid, but looser.
    wear: u32,
}

impl Landmarks {
    pub fn new(view: &View) -> Self {
        Self {
            heights: vec![[0; LANES]; view.layout.len()],
            half: if view.hops.all().is_empty() { Cost::STRAIGHT.0 as i64 / 2 } else { 0 },
            made: 0,
            due: 0,
            survey: None,
            raised: BitPlane::new(view.layout.len()),
            raised_count: 0,
            repairs: Frontier::default(),
            wear: 0,
        }
    }

    pub fn bytes_for(view: &View) -> usize {
        view.layout.len() * size_of::<Heights>() + view.layout.len() / 8 + Frontier::EMPTY_BYTES
    }

    pub fn bytes(&self) -> usize {
        heap_bytes(&self.heights) + self.raised.bytes() + self.repairs.bytes()
    }

    fn is_sound(&self, lane: usize) -> bool {
        lane < self.made && self.survey.as_ref().is_none_or(|survey| survey.lane != lane)
    }

    /// What [`Self::estimate`] needs to know of the targets, or `None` while the bounds are void.
    pub fn bounds(&self, view: &View, targets: &[Slot]) -> Option<Bounds> {
        if self.raised_count > 0 || self.made == 0 {
            return None;
        }
        let mut bounds = Bounds { low: [PEAK; LANES], high: [0; LANES], toll: i32::MAX.into() };
        for &target in targets {
            for (lane, &height) in self.heights[target.index()].iter().enumerate() {
                bounds.low[lane] = bounds.low[lane].min(height);
                bounds.high[lane] = bounds.high[lane].max(height);
            }
            bounds.toll = bounds.toll.min(self.half * i64::from(view.at(target).ground));
        }
        for lane in (0..LANES).filter(|&lane| !self.is_sound(lane)) {
            (bounds.low[lane], bounds.high[lane]) = (0, PEAK);
        }
        Some(bounds)
    }

    /// No route from `slot`, whose cost is `ground`, to a target is cheaper than this.
    #[inline(always)]
    pub fn estimate(&self, bounds: &Bounds, slot: Slot, ground: u8) -> Cost {
        let heights = &self.heights[slot.index()];
        let gap = |lane: usize| {
            bounds.low[lane]
                .wrapping_sub(heights[lane])
                .max(heights[lane].wrapping_sub(bounds.high[lane]))
        };
        let widest = (0..LANES).map(gap).fold(0, i32::max);
        Cost((i64::from(widest) + bounds.toll - self.half * i64::from(ground)).max(0) as u64)
    }

    #[inline(always)]
    fn weight(half: i64, view: &View, dir: Dir, a: u8, b: u8) -> i32 {
        view.rule.step_cost(dir, a.min(b)).0 as i32 + half as i32 * i32::from(a.abs_diff(b))
    }

    /// Visits each cell joined to `slot`, with the weight between them.
    #[inline(always)]
    fn for_each_weight(half: i64, view: &View, slot: Slot, mut visit: impl FnMut(Slot, i32)) {
        let (footing, offsets) = (view.at(slot), view.layout.offsets(slot));
        for dir in footing.moves.or(view.steps_in(slot)) {
            let other = slot.shifted(offsets[dir.index()]);
            visit(other, Self::weight(half, view, dir, footing.ground, view.at(other).ground));
        }
        if !view.hops.all().is_empty() {
            let weight = |cost: Cost| i32::try_from(cost.0).unwrap_or(PEAK);
            view.hops_out(slot).for_each(|hop| visit(hop.to, weight(hop.cost)));
            view.hops_in(slot).for_each(|hop| visit(hop.from, weight(hop.cost)));
        }
    }

    pub fn edited(&mut self, view: &View, changes: &[Change]) {
        if self.half != 0 && !view.hops.all().is_empty() {
            *self = Self::new(view);
        }
        self.wear += 1;
        if self.raised_count == 0 {
            self.repairs.reset(Frontier::STEP_SHIFT);
        }
        let eased = |change: &&Change| {
            let new = view.at(change.slot);
            new.is_open()
                && (new.ground.wrapping_sub(1) < change.old.ground.wrapping_sub(1)
                    || !new.moves.minus(change.old.moves).is_empty())
        };
        let mut seeds = Vec::new();
        for change in changes.iter().filter(eased) {
            seeds.push(change.slot);
            view.for_each_touching(change.slot, |other| seeds.push(other));
        }
        seeds.sort_unstable();
        seeds.dedup();
        if let Some(survey) = &mut self.survey
            && let Some(flood) = &mut survey.flood
        {
            for &seed in &seeds {
                let height = self.heights[seed.index()][survey.lane];
                flood.push(Cost((PEAK - height) as u64), seed.0, NO_ARRIVAL);
            }
            if survey.prunes {
                (survey.cursor, survey.flood, survey.prunes) = (0, None, false);
            }
        }
        seeds.into_iter().for_each(|seed| self.raise(seed, Cost::ZERO));
        self.repair(view, &mut Budget::new(STEPS_PER_EDIT));
    }

    fn raise(&mut self, slot: Slot, key: Cost) {
        if !self.raised.get(slot) {
            self.raised.set(slot, true);
            self.raised_count += 1;
            self.repairs.push(key, slot.0, 0);
        }
    }

    /// Spreads raised heights outward, all lanes at once. Returns whether it finished.
    pub fn repair(&mut self, view: &View, budget: &mut Budget) -> bool {
        let sound: Heights = core::array::from_fn(|lane| -i32::from(self.is_sound(lane)));
        while !budget.is_spent()
            && let Some(entry) = self.repairs.pop()
        {
            let slot = Slot(entry.node);
            self.raised.set(slot, false);
            self.raised_count -= 1;
            let here: Heights =
                core::array::from_fn(|lane| self.heights[slot.index()][lane] & sound[lane]);
            Self::for_each_weight(self.half, view, slot, |other, weight| {
                let there = &mut self.heights[other.index()];
                if (0..LANES)
                    .fold(false, |low, lane| low | (there[lane] < here[lane].wrapping_sub(weight)))
                {
                    *there = core::array::from_fn(|lane| {
                        there[lane].max(here[lane].wrapping_sub(weight))
                    });
                    self.raise(other, entry.key + Cost(weight as u64));
                }
            });
            budget.spend(2);
        }
        self.raised_count == 0
    }

    /// Makes the lanes that are due. Returns whether it finished.
    pub fn survey(&mut self, view: &View, regions: &RegionLabels, budget: &mut Budget) -> bool {
        loop {
            if self.due == LANES && self.wear > 64 + view.open_cells() / 256 {
                (self.due, self.wear) = (0, 0);
            }
            if self.due == LANES {
                return true;
            }
            let fresh = Survey {
                lane: self.due,
                cursor: 0,
                furthest: Vec::new(),
                flood: None,
                prunes: true,
            };
            let mut survey = self.survey.take().unwrap_or(fresh);
            if !(self.choose(&mut survey, view, regions, budget)
                && self.flood(&mut survey, view, budget))
            {
                self.survey = Some(survey);
                return false;
            }
            self.due += 1;
            self.made = self.made.max(self.due);
        }
    }

    /// Clears the lane, and starts a flood from the cell of each region that is furthest from the
    /// landmarks of the lanes before it.
    fn choose(
        &mut self,
        survey: &mut Survey,
        view: &View,
        regions: &RegionLabels,
        budget: &mut Budget,
    ) -> bool {
        if survey.flood.is_some() {
            return true;
        }
        let (lane, slots) = (survey.lane, self.heights.len() as u32);
        let used_before = lane < self.made || !survey.prunes;
        survey.furthest.resize(regions.count().max(survey.furthest.len()), (0, PEAK, Slot(0)));
        while survey.cursor < slots {
            if budget.is_spent() {
                return false;
            }
            let (slot, end) = (Slot(survey.cursor), (survey.cursor + SAMPLE).min(slots));
            if used_before {
                self.heights[slot.index()..end as usize]
                    .iter_mut()
                    .for_each(|heights| heights[lane] = 0);
            }
            if view.is_open(slot) {
                let nearest = self.heights[slot.index()][..lane].iter().copied().fold(0, i32::max);
                let (samples, least, best) =
                    &mut survey.furthest[usize::from(regions.region(slot))];
                *samples += 1;
                if nearest < *least {
                    (*least, *best) = (nearest, slot);
                }
            }
            survey.cursor = end;
            budget.spend(1);
        }
        let flood = survey.flood.insert(Frontier::default());
        for (_, _, slot) in survey.furthest.drain(..).filter(|region| region.0 >= FEWEST_SAMPLES) {
            self.heights[slot.index()][lane] = PEAK;
            flood.push(Cost::ZERO, slot.0, NO_ARRIVAL);
        }
        true
    }

    fn flood(&mut self, survey: &mut Survey, view: &View, budget: &mut Budget) -> bool {
        let Some(flood) = &mut survey.flood else { return false };
        let (lane, half, heights) = (survey.lane % LANES, self.half, &mut self.heights[..]);
        while !budget.is_spent() {
            let Some(entry) = flood.pop() else { return true };
            let (slot, height) = (Slot(entry.node), PEAK - entry.key.0 as i32);
            if heights[slot.index()][lane] != height {
                continue;
            }
            budget.spend(1);
            let mut reach = |other: Slot, weight: i32, arrival: u64| {
                let there = &mut heights[other.index()][lane];
                if *there < height - weight {
                    *there = height - weight;
                    flood.push(entry.key + Cost(weight as u64), other.0, arrival);
                }
            };
            let footing = view.at(slot);
            if footing.is_rough() || !survey.prunes {
                Self::for_each_weight(half, view, slot, |other, weight| {
                    reach(other, weight, NO_ARRIVAL)
                });
                continue;
            }
            let offsets = view.layout.offsets(slot);
            let kept = match entry.label {
                NO_ARRIVAL => footing.moves,
                arrival => {
                    view.pruning.kept(Dir::new(arrival as u8), footing.plain).and(footing.moves)
                }
            };
            for dir in kept {
                let weight = view.rule.step_cost(dir, footing.ground).0 as i32;
                reach(slot.shifted(offsets[dir.index()]), weight, dir.index() as u64);
            }
        }
        false
    }
}
