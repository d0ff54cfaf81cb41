//! The heuristic: a lower bound on the cost from any cell to the targets.
//!
//! [`Estimate::at_height`] is its one definition. The forms in `vector` give the same numbers several at a time.

mod links;
mod named;
mod vector;

use alloc::vec::Vec;

pub(super) use self::{
    links::ShortCut,
    vector::{CornerEstimate, SideEstimate},
};
use crate::{
    cost::Cost,
    movement::{LatticeBox, Metric, View},
    space::{Lattice, Seams, Vertex},
    tables::{Bounds, Potentials},
};
pub use named::Heuristic;

/// Up to this many separate goals are aimed at one by one. More are taken as one box.
const MOST_BOXES: usize = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Estimate {
    metric: Metric,
    /// On a grid that wraps, a place lies at each of these from itself, and the nearest counts. Otherwise it is empty.
    shifts: Vec<Lattice>,
    first: LatticeBox,
    /// Further places to head for, each with a bound on the cost from there on.
    others: Vec<(LatticeBox, Cost)>,
    /// No bound by geometry is higher: some link may be near, and leads this close to a target.
    cap: Cost,
    /// What landmarks know of the targets.
    pub bounds: Option<Bounds>,
    named: Option<Heuristic>,
}

impl Estimate {
    /// Aims at some places, which `whole` is the box round. `metric` is over the cheapest ground that the
    /// search may meet. It knows of no links and no landmarks yet.
    #[inline]
    pub fn aim(
        &mut self,
        metric: Metric,
        seams: &Seams,
        whole: LatticeBox,
        mut parts: impl ExactSizeIterator<Item = LatticeBox> + Clone,
    ) {
        self.aim_nowhere();
        self.metric = metric;
        if seams.exist() {
            self.shifts.extend(seams.shifts());
        }
        self.cap = Cost::NEVER;
        self.first = whole;
        // Places that fill half of their box are as good as one.
        if (2..=MOST_BOXES).contains(&parts.len())
            && whole.size() > 2 * parts.clone().map(LatticeBox::size).sum::<u64>() + 1
        {
            self.first = parts.next().unwrap_or(whole);
            self.others.extend(parts.map(|place| (place, Cost::ZERO)));
        }
    }

    /// Makes every estimate 0.
    #[inline]
    pub fn aim_nowhere(&mut self) {
        self.cap = Cost::ZERO;
        self.shifts.clear();
        self.others.clear();
        self.bounds = None;
        self.named = None;
    }

    /// Aims at another place, for a search that runs the other way. There must have been just one.
    #[inline]
    pub fn turn_to(&mut self, place: LatticeBox) {
        debug_assert!(self.lone_place().is_some());
        self.first = place;
    }

    /// Makes it the guess of a heuristic that the query named, which need not be a bound.
    pub fn guess_by(&mut self, named: Heuristic) {
        self.named = Some(named);
    }

    /// The bound for a cell whose ground costs `ground`, on a view that has no slopes.
    #[inline(always)]
    pub fn at<'a>(
        &self,
        place: Lattice,
        potentials: impl FnOnce() -> &'a Potentials,
        ground: u8,
    ) -> Cost {
        self.at_height(place, potentials, ground, 0)
    }

    /// The same on any view.
    #[inline(always)]
    pub fn at_height<'a>(
        &self,
        place: Lattice,
        potentials: impl FnOnce() -> &'a Potentials,
        ground: u8,
        height: i16,
    ) -> Cost {
        debug_assert!(self.named.is_none(), "a named heuristic is read by vertex");
        let by_geometry = self.by_geometry(place);
        self.bounds.as_ref().map_or(by_geometry, |bounds| {
            by_geometry.max(bounds.estimate(potentials(), ground, height))
        })
    }

    /// The same for a vertex, or the guess of the heuristic that the query named.
    #[inline(always)]
    pub fn of_vertex(&self, view: &View, potentials: &[Potentials], vertex: Vertex) -> Cost {
        let at = view.layout.lattice(vertex);
        let Some(named) = self.named else {
            let height = view.step_rules.height(vertex);
            return self.at_height(
                at,
                || &potentials[vertex.index()],
                view.at(vertex).ground,
                height,
            );
        };
        let places = self.others.iter().map(|(place, _)| place).chain([&self.first]);
        let images = || [Lattice::default()].into_iter().chain(self.shifts.iter().copied());
        let vectors =
            places.flat_map(|place| images().map(move |shift| place.reach_from(at + shift)));
        vectors.map(|delta| named.guess(view, delta)).fold(self.cap, Cost::min)
    }

    #[inline(always)]
    fn by_geometry(&self, at: Lattice) -> Cost {
        let direct = self.walk(at, &self.first).min(self.cap);
        self.others
            .iter()
            .fold(direct, |least, (place, onward)| least.min(self.walk(at, place) + *onward))
    }

    /// The least that it can cost to walk to a place.
    #[inline(always)]
    fn walk(&self, from: Lattice, place: &LatticeBox) -> Cost {
        if self.shifts.is_empty() {
            self.metric.of(place.reach_from(from))
        } else {
            self.walk_by_any_seam(from, place)
        }
    }

    #[inline(never)]
    fn walk_by_any_seam(&self, from: Lattice, place: &LatticeBox) -> Cost {
        let walks = self.shifts.iter().map(|&shift| self.metric.of(place.reach_from(from + shift)));
        walks.fold(Cost::NEVER, Cost::min)
    }

    /// The one place to head for, unless there are more, or links or seams lower the bound.
    #[inline]
    fn lone_place(&self) -> Option<LatticeBox> {
        (self.others.is_empty() && self.shifts.is_empty() && self.cap == Cost::NEVER)
            .then_some(self.first)
    }
}
