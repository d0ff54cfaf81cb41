//! A* from cell to cell, which works on every grid and for every query.

mod runs;

use core::task::{Poll, ready};

use self::runs::Runs;
use crate::{
    budget::Budget,
    cost::Cost,
    movement::Pruning,
    route::RouteBuilder,
    search::{
        Arrival,
        engine::{Engine, Found, Outcome, Problem, Workspace},
        nearest::Nearness,
        trail::Trail,
        watch::Watch,
    },
    space::Vertex,
};

/// The work of an expansion with pruning and buckets, and of one with neither.
const STEPS_IF_PRUNED: u64 = 2;
const STEPS_IF_NOT: u64 = 4;
/// What a cell adds if its steps must be judged afresh, from an overlay.
const STEPS_UNDER_AN_OVERLAY: u64 = 2;

/// Which steps are tried from a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::search) enum Expansion {
    /// All of them, as in a textbook.
    #[default]
    Every,
    /// Those that no other cell makes needless.
    Pruned,
    /// The same, and they run on over open ground. It reads no overlay, no surcharge and no seam, and keeps no nearest cell.
    Runs,
}

#[derive(Clone, Debug, Default)]
pub(in crate::search) struct Cells {
    expansion: Expansion,
    trail: Trail,
    runs: Runs,
    /// The nearest cell closed so far, when the search is to fall back on it.
    nearest: Option<(Nearness, Cost, Vertex)>,
}

impl Engine for Cells {
    type Settings = Expansion;

    fn start(
        &mut self,
        expansion: Expansion,
        problem: &Problem,
        work: &mut Workspace,
        watch: &mut impl Watch,
    ) {
        self.expansion = expansion;
        self.trail.links.clear();
        self.runs = Runs::default();
        self.nearest = None;
        work.labels
            .reset(problem.nodes(), problem.dearest_route(problem.map.view.arcs.total_cost()));
        for &(vertex, cost) in problem.seeds {
            open(problem, work, vertex, None, cost, Arrival::START, watch);
        }
    }

    fn advance(
        &mut self,
        problem: &Problem,
        work: &mut Workspace,
        budget: &mut Budget,
        watch: &mut impl Watch,
    ) -> Poll<Outcome> {
        let trail = &mut self.trail;
        ready!(match self.expansion {
            Expansion::Every =>
                self.search(Pruning::none(), STEPS_IF_NOT, problem, work, budget, watch),
            Expansion::Pruned =>
                self.search(problem.map.view.pruning, STEPS_IF_PRUNED, problem, work, budget, watch),
            Expansion::Runs =>
                self.runs.search(problem, work, budget, watch, |work, vertex, cost, watch| {
                    take_links(problem, work, trail, vertex, cost, watch);
                }),
        });
        let outcome = match (work.best.outcome(), self.nearest) {
            (Outcome::Exhausted, Some((_, _, vertex))) => Outcome::Nearest(vertex),
            (outcome, _) => outcome,
        };
        if let Outcome::Reached(end) | Outcome::Nearest(end) = outcome {
            self.trail.here = end;
        }
        Poll::Ready(outcome)
    }

    fn trace(
        &mut self,
        problem: &Problem,
        work: &Workspace,
        route: &mut RouteBuilder,
        budget: &mut Budget,
    ) -> Poll<Vertex> {
        self.trail.trace(problem.map, &work.labels, route, budget)
    }
}

impl Cells {
    fn search(
        &mut self,
        pruning: &Pruning,
        steps_each: u64,
        problem: &Problem,
        work: &mut Workspace,
        budget: &mut Budget,
        watch: &mut impl Watch,
    ) -> Poll<()> {
        let map = problem.map;
        let view = map.view;
        while !budget.is_spent() {
            let Some(entry) = work.frontier.pop() else { return Poll::Ready(()) };
            let vertex = Vertex(entry.node);
            if entry.label != work.labels.label(vertex.0) {
                continue;
            }
            if entry.key >= work.best.bound {
                work.best.hit_limit = true;
                if work.frontier.has_passed(work.best.bound) {
                    return Poll::Ready(());
                }
                continue;
            }
            let cost = work.labels.cost(entry.label);
            budget.spend(steps_each + work.frontier.steps_for_depth() + work.labels.take_debt());
            watch.closed(vertex);
            if entry.key == cost && problem.targets.binary_search(&vertex).is_ok() {
                work.best.offer(Found { cost, vertex, via: 0 });
                if work.frontier.has_passed(work.best.bound) {
                    return Poll::Ready(());
                }
            }
            // Pruning rests on the view's neighbours, so it does not hold where an overlay changes them.
            let is_touched = map.overlay.touches(vertex);
            let dirs = if is_touched {
                budget.spend(STEPS_UNDER_AN_OVERLAY);
                map.steps(vertex)
            } else {
                pruning
                    .kept(Arrival::of(entry.label).code(), view.at(vertex).plain)
                    .and(view.at(vertex).moves)
            };
            for dir in dirs {
                let next = view.layout.step(vertex, dir);
                let price = if is_touched { map.price(next) } else { view.at(next).ground.into() };
                let cost =
                    cost + view.rule.step_cost(dir, price) + view.surcharge(vertex, dir, next);
                // Most steps lose without their toll, which is slow to look up.
                if work.labels.is_improved_by(next.0, cost) {
                    let cost = cost + problem.toll(next, dir);
                    open(problem, work, next, Some(vertex), cost, Arrival::step(dir), watch);
                }
            }
            if view.arcs.touch(vertex) {
                take_links(problem, work, &mut self.trail, vertex, cost, watch);
            }
            if let Some(index) = problem.nearest.filter(|_| map.may_stop(vertex)) {
                let furthest = self.nearest.map_or(Nearness::FURTHEST, |nearest| nearest.0);
                let nearness =
                    index.nearness(view, problem.goal, view.layout.cell(vertex), furthest, budget);
                self.nearest = nearness
                    .map(|nearness| (nearness, cost, vertex))
                    .into_iter()
                    .chain(self.nearest)
                    .min();
            }
        }
        Poll::Pending
    }
}

/// Queues a cell if this is the cheapest way to it so far, and says whether it was.
#[inline(always)]
fn open(
    problem: &Problem,
    work: &mut Workspace,
    vertex: Vertex,
    parent: Option<Vertex>,
    cost: Cost,
    arrival: Arrival,
    watch: &mut impl Watch,
) -> bool {
    let Some(label) = work.labels.improve(vertex.0, cost, arrival) else { return false };
    let estimate =
        problem.estimate.of_vertex(problem.map.view, problem.tables.potentials(), vertex);
    work.frontier.push(cost + estimate, vertex.0, label);
    watch.opened(vertex, parent, cost, estimate);
    true
}

#[inline(never)]
fn take_links(
    problem: &Problem,
    work: &mut Workspace,
    trail: &mut Trail,
    vertex: Vertex,
    cost: Cost,
    watch: &mut impl Watch,
) {
    for arc in problem.map.arcs_out(vertex) {
        if open(problem, work, arc.to, Some(vertex), cost + arc.cost, Arrival::LINK, watch) {
            trail.links.insert(arc.to, *arc);
        }
    }
}
