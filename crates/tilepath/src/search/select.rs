//! Chooses how to search: by which engine, with which tables, and from which end. It changes nothing.

use super::{
    Method, RouteQuery,
    engine::Seed,
    engines::{
        EngineChoice, bearings,
        blocks::Blocks,
        cells::Expansion,
        hierarchy::Hierarchy,
        incremental::Guidance,
        jumps::{Aids, MOST_TARGETS},
    },
    plan::{Aim, Attempt, Plan, Queue},
};
use crate::{
    cost::Cost,
    movement::Ground,
    space::{Cell, Connectivity, Line, Topology, Vertex},
    tables::Tables,
};

/// A goal this few steps away is near. Reading tables for it would cost more than it saves.
const NEAR_STEPS: u32 = 23;
/// The first try at a near goal ends after this much work, which is what a search by tables takes to get going.
const NEAR_WORK: u64 = 300;
/// A free line to the goal is looked for up to this far. Longer ones are seldom free, and jumps find them.
const LINE_STEPS: u32 = 2 * NEAR_STEPS;
/// Landmarks are read for each target in one go, so there must not be very many.
const MOST_TARGETS_FOR_LANDMARKS: usize = 4096;

/// All that a choice may depend on.
pub(super) struct Situation<'a> {
    pub query: &'a RouteQuery,
    pub map: Ground<'a>,
    pub tables: &'a Tables,
    pub seeds: &'a [Seed],
    pub targets: &'a [Vertex],
    pub aim: Aim,
    pub attempt: Attempt,
    pub is_watched: bool,
    pub has_toll: bool,
    /// The estimate for the first seed, with no landmarks.
    pub distance: Cost,
}

#[inline]
pub(super) fn select(situation: &Situation) -> Plan {
    let textbook = Plan::bare(EngineChoice::Cells(Expansion::Every), Queue::Exact);
    match situation.query.method {
        _ if situation.query.minds_bearing(situation.map.view) || situation.map.has_rule() => {
            situation.by_bearings()
        }
        _ if situation.attempt == Attempt::Interrupted => {
            Plan::bare(EngineChoice::Incremental(situation.guidance()), Queue::Exact)
        }
        // A toll can make any step the best, so none is pruned.
        _ if situation.has_toll => Plan {
            uses_landmarks: situation.can_use_landmarks(),
            ..Plan::bare(EngineChoice::Cells(Expansion::Every), Queue::Buckets)
        },
        Method::JumpPoint if situation.tables.jumps().is_some() && situation.can_jump() => {
            Plan::bare(EngineChoice::Jumps(Aids::NONE), Queue::Exact)
        }
        Method::JumpPoint | Method::AStar(_) => textbook,
        Method::Fastest => situation.fastest(),
    }
}

/// A search for the nearest cell within a limit must spread evenly, whichever way the goal lies.
#[inline]
pub(super) fn is_guided(query: &RouteQuery, aim: Aim) -> bool {
    aim != Aim::Anything || query.limit == Some(Cost::NEVER)
}

/// The line to a lone target, to try before any search. If it can be walked over the cheapest ground, no route can beat it.
#[inline]
pub(super) fn line_to_try(
    query: &RouteQuery,
    map: Ground,
    seeds: &[Seed],
    to: Cell,
) -> Option<Line> {
    let view = map.view;
    let from = query.start;
    let &[(_, Cost::ZERO)] = seeds else { return None };
    let delta = view.layout.topology.lattice(to) - view.layout.topology.lattice(from);
    let is_worth_it = delta.u.unsigned_abs().max(delta.v.unsigned_abs()) <= LINE_STEPS
        && query.method == Method::Fastest
        && view.arcs.is_empty()
        && !view.layout.seams.exist()
        && !query.fewest_turns
        && from.floor == to.floor
        && Some(view.rule.metric.of(delta) * map.cheapest_ground().into()) <= query.limit;
    is_worth_it.then(|| Line::along(delta, view.rule.connectivity))
}

impl Situation<'_> {
    /// For a search that takes edits in.
    fn guidance(&self) -> Guidance {
        match self.query.named_heuristic() {
            _ if !is_guided(self.query, self.aim) => Guidance::None,
            Some(named) => Guidance::Named(named),
            None => Guidance::Geometry,
        }
    }

    /// Turns and the game's rule only add to costs, so landmarks still bound them.
    fn by_bearings(&self) -> Plan {
        let is_interrupted = self.attempt == Attempt::Interrupted;
        let settings = bearings::Settings {
            facing: self.query.heading(self.map.view),
            counts_turns: self.query.fewest_turns,
            across_edits: is_interrupted.then(|| self.guidance()),
        };
        let uses_landmarks =
            self.query.method == Method::Fastest && !is_interrupted && self.can_use_landmarks();
        let plan = if self.minds_only_turn_costs() {
            Plan::bare(EngineChoice::Headings(settings.facing), Queue::Buckets)
        } else {
            Plan::bare(EngineChoice::Bearings(settings), Queue::Exact)
        };
        Plan { uses_landmarks, ..plan }
    }

    /// Whether a query that minds bearings is otherwise an ordinary one.
    fn minds_only_turn_costs(&self) -> bool {
        let minds_more =
            self.query.fewest_turns || self.map.view.rule.alternates || self.map.has_rule();
        !minds_more
            && self.is_plain()
            && (self.query.method, self.aim, self.attempt)
                == (Method::Fastest, Aim::Goal, Attempt::First)
            && !self.is_watched
    }

    #[inline]
    fn fastest(&self) -> Plan {
        let view = self.map.view;
        let is_seamless = self.is_plain() && !view.layout.seams.exist();
        let can_run = is_seamless && !view.has_surcharges();
        let cells = EngineChoice::Cells(if can_run { Expansion::Runs } else { Expansion::Pruned });
        if self.is_near() {
            return Plan { patience: Some(NEAR_WORK), ..Plan::bare(cells, Queue::Buckets) };
        }
        let uses_landmarks = self.can_use_landmarks();
        let plan = |engine, is_backward| Plan {
            uses_landmarks,
            is_backward,
            ..Plan::bare(engine, Queue::Buckets)
        };
        if !self.is_plain() || self.attempt == Attempt::AfterGivingUp {
            plan(cells, false)
        } else if self.can_cross_clusters() {
            Plan::bare(EngineChoice::Hierarchy(()), Queue::Buckets)
        } else if self.can_jump() && self.jumping_pays(uses_landmarks) {
            let aids = Aids { uses_corners: self.tables.corners().is_some(), uses_skips: true };
            // A jump is the same both ways only where every step is.
            let is_reversible = view.is_uniform() && !view.has_edges && !view.has_surcharges();
            let is_backward = is_reversible && self.is_shorter_backward();
            plan(EngineChoice::Jumps(aids), is_backward)
        } else if is_seamless
            && self.is_on_squares()
            && !self.is_watched
            && Blocks::can_hold(view, self.distance)
        {
            plan(EngineChoice::Blocks(()), self.is_shorter_backward())
        } else {
            plan(cells, false)
        }
    }

    /// Whether the view alone says where the mover can go, and only the targets matter.
    #[inline]
    fn is_plain(&self) -> bool {
        self.map.overlay.is_empty() && self.aim != Aim::Anything
    }

    #[inline]
    fn is_on_squares(&self) -> bool {
        matches!(self.map.view.layout.topology, Topology::Square(_))
    }

    /// With the corner graph, jumps are as quick for near goals as cells are.
    #[inline]
    fn is_near(&self) -> bool {
        self.attempt == Attempt::First
            && self.aim != Aim::Anything
            && self.distance <= Cost::whole(NEAR_STEPS * u32::from(self.map.cheapest_ground()))
            && self.tables.corners().is_none()
    }

    #[inline]
    fn can_use_landmarks(&self) -> bool {
        self.tables.landmarks().is_some()
            && self.map.overlay.cheapened().is_none()
            && (1..=MOST_TARGETS_FOR_LANDMARKS).contains(&self.targets.len())
            && is_guided(self.query, self.aim)
    }

    /// It does not look on for an equally cheap target, as a search for the nearest cell must.
    #[inline]
    fn can_cross_clusters(&self) -> bool {
        self.tables.hierarchy().is_some_and(|table| {
            Hierarchy::suits(table.partition(), self.seeds, self.targets, self.distance)
        }) && self.aim == Aim::Goal
            && !self.is_watched
    }

    #[inline]
    fn can_jump(&self) -> bool {
        self.is_plain() && self.targets.len() <= MOST_TARGETS
    }

    /// Among dense jump points it takes landmarks for jumps to beat cells, and the graph too to beat blocks.
    #[inline]
    fn jumping_pays(&self, uses_landmarks: bool) -> bool {
        let is_helped =
            uses_landmarks && (self.tables.corners().is_some() || !self.is_on_squares());
        self.tables
            .worthwhile_jumps()
            .is_some_and(|rows| is_helped || !rows.is_dense(self.map.view))
    }

    #[inline]
    fn is_shorter_backward(&self) -> bool {
        let view = self.map.view;
        let (&[(start, _)], &[target]) = (self.seeds, self.targets) else { return false };
        // Four-way routes there and back take different sides, which keeps crowds from meeting head on.
        view.rule.connectivity != Connectivity::Four
            && !self.is_watched
            && self.aim == Aim::Goal
            && view.arcs.is_empty()
            && self
                .tables
                .landmarks()
                .is_some_and(|landmarks| landmarks.favor_going_back(start, target))
    }
}
