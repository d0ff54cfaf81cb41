//! Shares a frame's budget among searches, shared fields and the upkeep of tables.

mod fields;
mod lane;
mod lanes;
mod queue;
mod replay;
mod traffic;

use alloc::vec::Vec;
use core::hash::Hash;

use self::{
    fields::SharedFields,
    lane::Maps,
    lanes::Lanes,
    queue::{Queue, Ticket},
};
pub use self::{lanes::SearchTask, replay::Backlog, traffic::Traffic};
use crate::{
    budget::Budget,
    collections::HashMap,
    grid::Grid,
    map::ProfileId,
    queries::Field,
    route::Route,
    search::{RouteError, RouteQuery},
};

/// While searches wait, tables get one part in this many of a budget, and so do shared fields.
const UPKEEP_SHARE: u64 = 3;

/// Answers many queries on one grid, a frame's budget at a time, and keeps the grid's tables up to date.
///
/// Queries are answered oldest first, except that short searches do not wait for long ones. Goals that many
/// share get a [`Field`]. A search that edits keep interrupting finishes on a copy of the map, so nothing
/// starves: see [`Answer::is_current`]. The same calls give the same answers on the same frames.
///
/// ```
/// use tilepath::{Budget, Cell, Grid, RouteQuery, Scheduler, Topology};
///
/// let mut grid = Grid::new(64, 64, Topology::default())?;
/// let mut scheduler = Scheduler::new();
/// scheduler.request("guard", RouteQuery::new(Cell::new(0, 0), Cell::new(63, 0)));
/// while !scheduler.is_empty() {
///     for answer in scheduler.run(&mut grid, &mut Budget::new(50_000)) {
///         assert_eq!((answer.key, answer.result?.cost()), ("guard", 63.0));
///     }
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scheduler<K> {
    tickets: HashMap<K, Ticket>,
    keys: HashMap<Ticket, K>,
    queue: Queue,
    lanes: Lanes,
    fields: SharedFields,
    /// The profiles that have been asked for, which get tables.
    in_use: Vec<ProfileId>,
    replay: replay::Replay,
}

/// What came of a query that was given to a [`Scheduler`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer<K> {
    /// The key that it was asked under.
    pub key: K,
    /// The query.
    pub query: RouteQuery,
    /// Its route, or why there is none.
    pub result: Result<Route, RouteError>,
    /// Whether the result is exact for the grid as it is now.
    ///
    /// If not, it was exact for the grid as it was some frames ago. A route then has local detours round
    /// what has closed since, as far as a fixed allowance went, so [check](Route::change) it.
    pub is_current: bool,
}

impl<K> Default for Scheduler<K> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K> Scheduler<K> {
    /// A scheduler with one lane. Use it with one grid.
    pub fn new() -> Self {
        Self::with_lanes(1)
    }

    /// A scheduler that splits its searches into this many lanes, from 1 to 64, for [`Self::run_with`].
    /// Each takes the memory of a [`Pathfinder`](crate::Pathfinder), and of another while a search is long.
    pub fn with_lanes(lanes: usize) -> Self {
        Self {
            tickets: HashMap::default(),
            keys: HashMap::default(),
            queue: Queue::default(),
            lanes: Lanes::new(lanes.clamp(1, 64)),
            fields: SharedFields::default(),
            in_use: Vec::new(),
            replay: replay::Replay::default(),
        }
    }

    /// How many queries have yet to be answered.
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Whether every query has been answered.
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// The fields that it keeps because many queries share their goals, the most recently used first.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter()
    }

    /// Stops keeping tables for a profile, until it is asked for again.
    pub fn retire(&mut self, profile: ProfileId) {
        self.in_use.retain(|&other| other != profile);
    }
}

impl<K: Clone + Eq + Hash> Scheduler<K> {
    /// Asks for a route, in place of any query that this key has. It keeps that query's place in the queue,
    /// unless its search has begun.
    pub fn request(&mut self, key: K, query: RouteQuery) {
        if !self.in_use.contains(&query.profile) {
            self.in_use.push(query.profile);
        }
        match self.tickets.get(&key).and_then(|&ticket| self.queue.get_mut(ticket)) {
            Some(waiting) => *waiting = query,
            None => {
                self.cancel(&key);
                let ticket = self.queue.push(query);
                self.tickets.insert(key.clone(), ticket);
                self.keys.insert(ticket, key);
            }
        }
    }

    /// Withdraws a key's query, if it has one.
    pub fn cancel(&mut self, key: &K) {
        if let Some(ticket) = self.tickets.remove(key) {
            self.keys.remove(&ticket);
            self.queue.take(ticket);
            self.lanes.cancel(ticket);
        }
    }

    /// Whether a key has a query that has yet to be answered.
    pub fn contains(&self, key: &K) -> bool {
        self.tickets.contains_key(key)
    }

    /// Whether the search for a key's query has begun. An agent whose goal keeps moving should let it end.
    pub fn has_begun(&self, key: &K) -> bool {
        self.tickets.get(key).is_some_and(|&ticket| self.queue.get(ticket).is_none())
    }

    /// Spends a budget, and returns the answers that are ready. Call it once a frame.
    pub fn run(&mut self, grid: &mut Grid, budget: &mut Budget) -> Vec<Answer<K>> {
        self.run_with(grid, budget, in_turn)
    }

    /// Does [`Self::run`] on threads of your own. `run_all` must run each task that it is given, in any
    /// order or side by side. The answers are the same either way.
    pub fn run_with(
        &mut self,
        grid: &mut Grid,
        budget: &mut Budget,
        run_all: impl FnMut(&mut [SearchTask<'_>]),
    ) -> Vec<Answer<K>> {
        self.run_in_traffic(grid, &Traffic::default(), budget, run_all)
    }

    /// Does [`Self::run_with`] for the host of a [`TileCrowd`](crate::TileCrowd), whose searches read its traffic.
    #[doc(hidden)]
    pub fn run_in_traffic(
        &mut self,
        grid: &mut Grid,
        traffic: &Traffic,
        budget: &mut Budget,
        run_all: impl FnMut(&mut [SearchTask<'_>]),
    ) -> Vec<Answer<K>> {
        self.in_use.retain(|&profile| grid.profile(profile).is_some());
        budget.lend(budget.left().div_ceil(UPKEEP_SHARE), |share| self.keep_tables(grid, share));
        self.derive_views(grid, budget);
        let answers =
            self.search(grid, traffic, budget, &|profile| grid.is_derived(profile), run_all);
        self.keep_tables(grid, budget);
        answers
    }

    /// Runs searches alone, for a caller that may not touch the tables.
    pub(crate) fn answer(
        &mut self,
        grid: &Grid,
        traffic: &Traffic,
        budget: &mut Budget,
    ) -> Vec<Answer<K>> {
        self.search(grid, traffic, budget, &|_| true, in_turn)
    }

    /// A search cannot start without its profile's view, so that comes before other searches, up to a half.
    fn derive_views(&self, grid: &mut Grid, budget: &mut Budget) {
        budget.lend(budget.left() / 2, |share| {
            self.in_use.iter().for_each(|&profile| _ = grid.derive_some(profile, share));
        });
    }

    fn keep_tables(&self, grid: &mut Grid, budget: &mut Budget) {
        // A grid that nobody has asked anything of yet is most likely for the default mover.
        let is_unasked = self.in_use.is_empty() && grid.profiles().count() == 1;
        let default = [ProfileId::default()];
        _ = grid.prepare_some_of(if is_unasked { &default } else { &self.in_use }, budget);
    }

    fn search(
        &mut self,
        grid: &Grid,
        traffic: &Traffic,
        budget: &mut Budget,
        is_derived: &dyn Fn(ProfileId) -> bool,
        mut run_all: impl FnMut(&mut [SearchTask<'_>]),
    ) -> Vec<Answer<K>> {
        let mut for_fields = Budget::new(budget.left() / UPKEEP_SHARE);
        let mut answers = Vec::new();
        // One whose profile is unknown can start, and fails at once.
        let can_start = |profile| is_derived(profile) || grid.profile(profile).is_none();
        self.fields.age(grid);
        // Even a budget that upkeep has used up moves the searches on.
        while self.lanes.deal(&self.queue, budget.left(), can_start) {
            let spent_before = for_fields.spent();
            for query in self.lanes.dealt(&self.queue) {
                self.fields.freshen(grid, query, &mut for_fields);
            }
            budget.spend(for_fields.spent() - spent_before);
            let maps = Maps { grid, fields: &self.fields, traffic };
            for done in self.lanes.run(maps, &mut self.queue, budget, &mut run_all) {
                self.fields.count(grid, &done);
                let key = self.keys.remove(&done.job.ticket).expect("each ticket has a key");
                self.tickets.remove(&key);
                let is_current = done.is_current;
                answers.push(Answer {
                    key,
                    query: done.job.query,
                    result: done.result,
                    is_current,
                });
            }
            if budget.is_spent() {
                break;
            }
        }
        debug_assert_eq!(self.keys.len(), self.tickets.len());
        answers
    }
}

fn in_turn(tasks: &mut [SearchTask<'_>]) {
    tasks.iter_mut().for_each(SearchTask::run);
}
