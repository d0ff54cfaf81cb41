//! Takes a query through its phases, and keeps it right across edits.

use core::task::{Poll, ready};

use super::{
    Method, Refusal, RingScan, RouteError, RouteQuery, Toll,
    ends::{Call, Ends},
    engine::Outcome,
    plan::{Aim, Attempt},
    run::{Inputs, Run, Runner},
    select::line_to_try,
    watch::Watch,
};
use crate::{
    budget::{Budget, with_at_least},
    grid::Grid,
    map::{ProfileId, Revision},
    movement::{GameRule, Ground, Overlay},
    route::{Finisher, Order, Outline, Route, RouteBuilder},
    space::Cell,
};

/// The phases before and after the search get this much work even from a budget that is spent. An ordinary
/// query is then refused in its first slice, and has its route in the slice in which the search ends.
const LEAST_SHARE: u64 = 256;
/// After this many restarts a query changes to an engine that takes edits in. That one is slower, and after
/// one edit most maps hold still for long enough.
const MOST_RESTARTS: u32 = 2;
/// A goal of up to this many cells is looked at after every edit, to see whether it is still worth a search.
const SMALL_GOAL: u64 = 1024;

#[derive(Clone, Debug, Default)]
enum Phase {
    #[default]
    Unstarted,
    /// It lays the query's own cells over the view.
    Laying,
    /// It lists the cells on which the mover has reached the goal.
    Listing,
    /// There are none, and it finds out why.
    Refusing(Refusal),
    /// It looks for the cells nearest to the goal that seem reachable.
    Scanning(RingScan),
    /// It sorts the goal's cells, for a run of [`Aim::Anything`].
    Indexing,
    Running(Run),
    Tracing(Run, Outline),
    Finishing(Outline),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Driver {
    phase: Phase,
    ends: Ends,
    runner: Runner,
    route: RouteBuilder,
    finisher: Finisher,
    revision: Revision,
    /// Whose tables the last slice read.
    lender: ProfileId,
    restarts: u32,
    /// Whether a run used up its frontier without finding a target.
    pub ran_dry: bool,
    /// What made the latest run of this query, if it has had one.
    pub engine: Option<&'static str>,
}

impl Driver {
    #[inline]
    pub fn reset(&mut self) {
        self.phase = Phase::Unstarted;
        self.restarts = 0;
        self.ran_dry = false;
        self.engine = None;
    }

    /// The overlay of the latest query, and memory to build a route in. No query may be in progress.
    pub fn spare_parts(&mut self) -> (&mut Overlay, &mut RouteBuilder) {
        (&mut self.ends.overlay, &mut self.route)
    }

    pub fn resume(
        &mut self,
        grid: &Grid,
        query: &RouteQuery,
        toll: Option<&dyn Toll>,
        lent_rule: Option<&GameRule>,
        budget: &mut Budget,
        watch: &mut impl Watch,
    ) -> Poll<Result<Route, RouteError>> {
        let tables = grid.tables(query.profile).ok_or(RouteError::UnknownProfile)?;
        let aids = grid.borrowed_tables(query.profile).unwrap_or(tables);
        let call = Call { grid, tables, aids, query, toll, lent_rule };
        let mut debt = 0;
        if matches!(self.phase, Phase::Unstarted) {
            self.begin(call)?;
        } else {
            self.wake(call, &mut debt)?;
        }
        self.revision = grid.revision();
        self.lender = grid.lender_of(query.profile);
        let result = self.go_on(call, budget, watch);
        // Waking is paid for last, so that it cannot use up every slice of a small budget.
        budget.spend(debt);
        if result.is_pending() {
            self.runner.grow_ahead();
            self.ends.targets.grow_ahead();
            self.route.grow_ahead();
        }
        result
    }

    #[inline]
    fn begin(&mut self, call: Call) -> Result<(), RouteError> {
        let Call { tables, aids, query, .. } = call;
        let goal = query.goal.first_cell()?;
        query.check(&tables.view)?;
        [query.start, goal].into_iter().for_each(|end| aids.prefetch(end));
        self.ends.begin(call);
        self.phase = Phase::Laying;
        Ok(())
    }

    /// Takes in what happened to the grid since the last call, or starts again.
    fn wake(&mut self, call: Call, debt: &mut u64) -> Result<(), RouteError> {
        let Call { grid, tables, query, .. } = call;
        let is_edited = grid.revision() != self.revision;
        let can_go_on = match &mut self.phase {
            Phase::Running(run) | Phase::Tracing(run, ..) => {
                self.lender == grid.lender_of(query.profile)
                    && self.runner.wake(run, &self.ends.inputs(call), is_edited, debt)
            }
            _ => !is_edited,
        };
        if !grid.journal.has_been_at(self.revision) {
            query.check(&tables.view)?;
            self.ends.begin(call);
        }
        if !can_go_on {
            self.phase = Phase::Laying;
            self.restarts = self.restarts.saturating_add(1);
        } else if is_edited {
            *debt += self.ends.find_starts(call)?;
            *debt += self.ends.refuse_at_once(call, SMALL_GOAL)?;
        }
        Ok(())
    }

    /// Phases only ever follow each other in this order, so each part below leads into the next.
    #[inline]
    fn go_on(
        &mut self,
        call: Call,
        budget: &mut Budget,
        watch: &mut impl Watch,
    ) -> Poll<Result<Route, RouteError>> {
        if let Phase::Laying = self.phase {
            ready!(self.ends.overlay.lay_some(&call.tables.view, budget));
            self.locate(call, budget, watch)?;
        }
        if let Phase::Listing = self.phase {
            ready!(with_at_least(LEAST_SHARE, budget, |budget| self.ends.list_some(call, budget)));
            if self.ends.is_joined {
                self.set_out(call, budget, watch);
            } else {
                self.phase = self.without_a_target(call.query)?;
            }
        }
        loop {
            if let Phase::Finishing(outline) = &self.phase {
                let map = self.ends.map(call);
                let least = self.last_share(call.query);
                return with_at_least(least, budget, |budget| {
                    self.finisher.run(&mut self.route, map, outline, budget)
                })
                .map(Ok);
            }
            ready!(self.search_some(call, budget, watch))?;
        }
    }

    /// Finds the seeds, and sets up the phase that comes after laying.
    #[inline]
    fn locate(
        &mut self,
        call: Call,
        budget: &mut Budget,
        watch: &mut impl Watch,
    ) -> Result<(), RouteError> {
        budget.spend(self.ends.find_starts(call)?);
        if !self.lists_no_targets(call.query) {
            self.ends.begin_listing(call);
            self.phase = Phase::Listing;
            return Ok(());
        }
        // A list of targets would be stale after the next edit, so such a search asks the goal itself.
        budget.spend(self.ends.refuse_at_once(call, SMALL_GOAL)?);
        if call.query.nearest {
            self.phase = Phase::Indexing;
        } else {
            self.launch(Aim::Goal, Attempt::Interrupted, call, budget, watch);
        }
        Ok(())
    }

    /// Ready when one of the phases between listing and finishing has led to the next.
    #[inline(never)]
    fn search_some(
        &mut self,
        call: Call,
        budget: &mut Budget,
        watch: &mut impl Watch,
    ) -> Poll<Result<(), RouteError>> {
        let query = call.query;
        let last_share = self.last_share(call.query);
        match &mut self.phase {
            Phase::Refusing(refusal) => {
                let map = self.ends.map(call);
                return with_at_least(LEAST_SHARE, budget, |budget| {
                    refusal.run(&query.goal, map, query.start, budget)
                })
                .map(Err);
            }
            Phase::Scanning(scan) => {
                ready!(self.ends.scan_some(call, scan, budget));
                if self.ends.targets.vertices().is_empty() {
                    // Units stand on every cell that it can reach, its start included.
                    return Poll::Ready(Err(call.query.unreachable()));
                }
                self.launch(Aim::Nearest, Attempt::First, call, budget, watch);
            }
            Phase::Indexing => {
                ready!(self.ends.index.build_some(&query.goal, call.grid.topology(), budget));
                self.launch(Aim::Anything, Attempt::First, call, budget, watch);
            }
            Phase::Running(run) => {
                let result =
                    ready!(self.runner.advance(run, &self.ends.inputs(call), budget, watch));
                let run = *run;
                match result {
                    Ok(outcome) => self.conclude(run, outcome, call, budget)?,
                    Err(attempt) => self.launch(run.aim, attempt, call, budget, watch),
                }
            }
            Phase::Tracing(run, outline) => {
                let inputs = self.ends.inputs(call);
                let seed = ready!(with_at_least(last_share, budget, |budget| self.runner.trace(
                    run,
                    &inputs,
                    &mut self.route,
                    budget
                )));
                if run.plan.is_backward {
                    self.finisher.begin(Order::FromTheStart);
                } else {
                    self.ends.starts.trace_back(inputs.map, seed, &mut self.route);
                    self.finisher.begin(Order::FromTheEnd);
                }
                self.phase = Phase::Finishing(*outline);
            }
            Phase::Unstarted | Phase::Laying | Phase::Listing | Phase::Finishing(_) => {
                unreachable!("the caller does these")
            }
        }
        Poll::Ready(Ok(()))
    }

    /// The least that tracing and finishing get. The route of a search that takes edits in is right only
    /// until the next one, so it cannot wait.
    fn last_share(&self, query: &RouteQuery) -> u64 {
        if self.lists_no_targets(query) { u64::MAX } else { LEAST_SHARE }
    }

    /// Whether it runs the engine that takes edits in, which tests each cell that it comes to for the goal.
    #[inline]
    fn lists_no_targets(&self, query: &RouteQuery) -> bool {
        self.restarts >= MOST_RESTARTS
            || query.goal.0.is_dear_to_list() && query.method == Method::Fastest
    }

    /// Takes the straight line to the goal if that is free, and otherwise starts a search.
    #[inline]
    fn set_out(&mut self, call: Call, budget: &mut Budget, watch: &mut impl Watch) {
        let Inputs { query, map, seeds, targets, .. } = self.ends.inputs(call);
        if let Some(end) = targets.lone_cell().filter(|_| call.toll.is_none())
            && let Some(line) = line_to_try(query, map, seeds, end)
        {
            let mut work = 0;
            let is_free = map.is_walkable(seeds[0].0, line, map.cheapest_ground(), &mut work);
            budget.spend(work / Ground::LINE_CELLS_PER_STEP);
            if is_free {
                self.route.only(line, map.cheapest_ground());
                self.finisher.begin(Order::FromTheStart);
                self.engine = Some("line");
                self.phase = Phase::Finishing(outline(map, query, Some(end)));
                return;
            }
        }
        self.launch(Aim::Goal, Attempt::First, call, budget, watch);
    }

    /// The phase that follows when no target is worth a search, unless the query has failed.
    #[inline]
    fn without_a_target(&self, query: &RouteQuery) -> Result<Phase, RouteError> {
        if query.nearest {
            let scan = query.goal.0.lone_focus().map(RingScan::new);
            Ok(scan.map_or(Phase::Indexing, Phase::Scanning))
        } else if self.ends.targets.vertices().is_empty() {
            Ok(Phase::Refusing(Refusal::default()))
        } else {
            Err(query.unreachable())
        }
    }

    #[inline(never)]
    fn launch(
        &mut self,
        aim: Aim,
        attempt: Attempt,
        call: Call,
        budget: &mut Budget,
        watch: &mut impl Watch,
    ) {
        let attempt =
            if self.lists_no_targets(call.query) { Attempt::Interrupted } else { attempt };
        let run = self.runner.launch(&self.ends.inputs(call), aim, attempt, budget, watch);
        self.engine = Some(run.plan.engine.name());
        self.phase = Phase::Running(run);
    }

    /// Sets up the phase that follows a run, unless the query has failed.
    #[inline]
    fn conclude(
        &mut self,
        run: Run,
        outcome: Outcome,
        call: Call,
        budget: &mut Budget,
    ) -> Result<(), RouteError> {
        let query = call.query;
        self.ran_dry |= !matches!(outcome, Outcome::Reached(_)) && !self.runner.hit_limit();
        let (Outcome::Reached(vertex) | Outcome::Nearest(vertex)) = outcome else {
            if query.nearest && run.aim != Aim::Anything {
                // The cells that seemed nearest could not be reached, and are no goal to head for.
                if run.aim == Aim::Nearest {
                    self.ends.targets.clear();
                }
                self.phase = Phase::Indexing;
                return Ok(());
            }
            if self.lists_no_targets(query) && !query.goal.0.is_dear_to_list() {
                budget.spend(self.ends.refuse_at_once(call, u64::MAX)?);
            }
            return Err(if self.runner.hit_limit() {
                RouteError::OverLimit
            } else {
                query.unreachable()
            });
        };
        self.route.clear();
        let mut end = vertex;
        if run.plan.is_backward {
            // Such a run ends on the start, and traces its moves from there on.
            self.ends.starts.trace_back(self.ends.map(call), vertex, &mut self.route);
            self.route.reverse();
            end = self.ends.targets.vertices()[0];
        }
        let is_goal = matches!(outcome, Outcome::Reached(_)) && run.aim != Aim::Nearest;
        self.phase = Phase::Tracing(
            run,
            outline(self.ends.map(call), query, is_goal.then(|| call.tables.view.layout.cell(end))),
        );
        Ok(())
    }
}

/// `target` is where the route ends, if it has reached the goal there.
#[inline(always)]
fn outline(map: Ground, query: &RouteQuery, target: Option<Cell>) -> Outline {
    let view = map.view;
    let goal = target.and_then(|target| query.goal.reached(map, target));
    Outline {
        profile: query.profile,
        start: query.start,
        facing: query.heading(view),
        goal,
        smoothing: query.smoothing(view),
    }
}
