use super::{AgentId, CrowdEvent};
use crate::{
    budget::{Budget, to_the_end},
    grid::Grid,
    route::Route,
    search::{Pathfinder, RouteError, RouteQuery},
    space::Cell,
};

/// The work of new routes after which the rest wait for the next tick.
const WORK_PER_TICK: u64 = 40_000;
/// A tick moves agents for no more than this many slices, so that absurd speeds cannot hang it.
const MOST_SLICES: f64 = 128.0;

/// What an agent was asked to do, and the route in hand.
#[derive(Clone, Debug)]
pub(super) struct Order {
    pub query: RouteQuery,
    pub route: Route,
    /// The index of the last step of the route that lies behind it.
    pub progress: usize,
}

impl Order {
    pub fn arrival(&self, agent: AgentId) -> CrowdEvent {
        CrowdEvent::Arrived { agent, goal: self.route.goal() }
    }
}

/// Finds new routes for agents that have lost theirs, within a budget.
#[derive(Clone, Debug)]
pub(super) struct Replanner {
    finder: Pathfinder,
    budget: Budget,
}

impl Default for Replanner {
    fn default() -> Self {
        Self { finder: Pathfinder::new(), budget: Budget::new(WORK_PER_TICK) }
    }
}

impl Replanner {
    pub fn new_tick(&mut self) {
        self.budget = Budget::new(WORK_PER_TICK);
    }

    /// `None` means to ask again on the next tick.
    pub fn plan(
        &mut self,
        grid: &Grid,
        query: RouteQuery,
        from: Cell,
    ) -> Option<Result<Route, RouteError>> {
        (!self.budget.is_spent()).then(|| {
            self.finder.begin(&query.starting_at(from).escape());
            let (result, work) = to_the_end(|budget| self.finder.resume(grid, budget));
            self.budget.spend(work + 20);
            result
        })
    }
}

/// Cuts a tick into equal slices in which the fastest agent covers `cells` at most.
pub(super) fn slices(seconds: f64, fastest: f64, cells: f64) -> impl Iterator<Item = f64> {
    let seconds =
        if seconds > 0.0 { seconds.min(cells * MOST_SLICES / fastest).min(3600.0) } else { 0.0 };
    let count = libm::ceil(seconds * fastest / cells).max(1.0);
    core::iter::repeat_n(seconds / count, if seconds > 0.0 { count as usize } else { 0 })
}
