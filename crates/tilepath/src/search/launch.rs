//! Chooses the engine and the estimate for a run of A*, and starts it.

use super::{
    Heuristic, Method, RouteQuery,
    blocks::ByBlocks,
    cells::ByCells,
    estimate::{Estimate, ShortCut},
    jumps::{ByJumps, MOST_TARGETS},
    labels::Arrival,
    starts::Starts,
    state::{State, Watch},
};
use crate::{
    budget::Budget,
    cost::Cost,
    grid::Grid,
    movement::Ground,
    route::RouteBuilder,
    space::{Line, Slot, Topology},
    tables::Tables,
};

/// Buckets are this many bits of cost wide: about a fourteenth of a step.
const BUCKET_SHIFT: u32 = 10;
/// A goal this few steps away is near.
const NEAR_STEPS: u32 = 23;
/// The first try at a near goal ends after this much work.
const NEAR_WORK: u64 = 300;

const BY_CELLS: Engine = Engine::Cells { patience: None };

/// What a run is looking for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aim {
    Goal,
    /// The cells nearest to the goal among those that seem reachable.
    Nearest,
    /// The goal, or failing that the nearest of all the cells that it reaches.
    Anything,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Engine {
    /// `patience` is the work left before it is given up for a run that uses the tables.
    Cells {
        patience: Option<u64>,
    },
    Jumps {
        corners: Option<CornersUsed>,
    },
    Blocks,
}

/// Which engines a run may use. Each try that is given up leaves fewer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Choice {
    Any,
    NotNear,
    OnlyCells,
}

/// The corner graph as it was when a run began.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct CornersUsed {
    pub numbering: u32,
    count: u32,
}

/// All that stays the same within one call.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub grid: &'a Grid,
    pub tables: &'a Tables,
    pub query: &'a RouteQuery,
    pub map: Ground<'a>,
    /// A steady run leans on nothing that an edit can break, so it can take edits in as it goes.
    pub is_steady: bool,
}

impl<'a> Job<'a> {
    /// Whether to use every speed-up there is.
    fn is_tuned(self) -> bool {
        self.query.method == Method::Fastest && !self.is_steady
    }

    /// Whether an open cell shares a region with a seed.
    pub fn joins(self, starts: &Starts, slot: Slot) -> bool {
        let regions = self.tables.regions.labels();
        starts.seeds.iter().any(|seed| regions.region(seed.0) == regions.region(slot))
    }

    /// Whether a lone target lies not far off in a free line over the cheapest ground, which no route can beat. If so,
    /// that line is left in `route`.
    pub fn goes_straight(
        self,
        starts: &Starts,
        targets: &[Slot],
        route: &mut RouteBuilder,
        budget: &mut Budget,
    ) -> bool {
        let (view, mut work) = (self.map.view, 0);
        let (&[(start, Cost::ZERO)], &[target]) = (&starts.seeds[..], targets) else {
            return false;
        };
        let [from, to] = [start, target].map(|slot| view.layout.cell(slot));
        let (delta, ground) = (
            view.layout.topology.lattice(to) - view.layout.topology.lattice(from),
            view.cheapest_ground(),
        );
        let line = Line::along(delta, view.rule.fan);
        let is_free = self.is_tuned()
            && view.hops.all().is_empty()
            && from.floor == to.floor
            && u32::from(line.steps) <= 2 * NEAR_STEPS
            && Some(view.rule.metric.of(delta) * ground.into()) <= self.query.limit
            && self.map.is_walkable(start, line, ground, &mut work);
        budget.spend(work / 6);
        if is_free {
            route.only(line, ground);
        }
        is_free
    }

    pub fn by_cells(self, estimate: &'a Estimate, aim: Aim) -> ByCells<'a> {
        let nearest_to = (aim == Aim::Anything).then_some(&self.query.goal);
        ByCells {
            estimate,
            map: self.map,
            heights: self.tables.heights(),
            prunes: self.is_tuned(),
            nearest_to,
        }
    }

    pub fn by_blocks(self, estimate: &'a Estimate) -> ByBlocks<'a> {
        ByBlocks { estimate, view: self.map.view, heights: self.tables.heights() }
    }

    pub fn by_jumps(self, estimate: &'a Estimate, corners: Option<CornersUsed>) -> ByJumps<'a> {
        let Tables { view, jumps, landmarks, .. } = self.tables;
        ByJumps {
            estimate,
            view,
            marks: self.tables.marks(),
            rows: jumps.as_ref().expect("jumps are chosen only where there are rows"),
            heights: self.tables.heights(),
            corners_have_heights: self
                .tables
                .corners
                .as_ref()
                .zip(landmarks.as_ref())
                .is_some_and(|(graph, landmarks)| graph.has_heights(landmarks)),
            corners: corners.and(self.tables.corners.as_deref()),
            first_cell: corners.map_or(0, |used| used.count),
        }
    }

    pub fn launch<W: Watch>(
        self,
        state: &mut State,
        estimate: &mut Estimate,
        starts: &Starts,
        aim: Aim,
        choice: Choice,
        watch: &mut W,
    ) -> Engine {
        let view = self.map.view;
        state.is_backward = false;
        self.aim_estimate(state, estimate, aim);
        // A near goal is first tried with no tables at all, since reading them would cost more than it saves.
        let reach = Cost::whole(NEAR_STEPS * u32::from(view.cheapest_ground()));
        let distance = estimate.or_named(view, &[], starts.seeds[0].0);
        let engine = if choice == Choice::Any && self.is_tuned() && distance <= reach {
            Engine::Cells { patience: Some(NEAR_WORK) }
        } else {
            self.refresh_bounds(state, estimate, aim);
            match self.choose_engine(state, estimate, aim) {
                Engine::Blocks if W::IS_WATCHING || !ByBlocks::can_hold(distance) => BY_CELLS,
                _ if choice == Choice::OnlyCells => BY_CELLS,
                engine => engine,
            }
        };
        let goal = (!W::IS_WATCHING).then(|| self.turn_round(state, starts, aim, engine)).flatten();
        if goal.is_some() {
            self.aim_estimate(state, estimate, aim);
            self.refresh_bounds(state, estimate, aim);
        }
        let seeds = if goal.is_some() { goal.as_slice() } else { &starts.seeds };
        // The spare room lets the corner graph grow without a second large allocation.
        let corners =
            self.tables.corners.as_ref().map_or(0, |graph| graph.len().next_multiple_of(4096));
        if engine == Engine::Blocks {
            state.blocks.reset(&view.layout);
        } else {
            state.labels.reset(view.layout.len() + corners, self.dearest_route());
        }
        if self.is_tuned() {
            state.frontier.reset(BUCKET_SHIFT + view.cheapest_ground().ilog2());
            state.frontier.start_at(distance);
        } else {
            state.frontier.reset_exact();
        }
        state.target_spots.clear();
        state
            .target_spots
            .extend(state.targets.iter().take(MOST_TARGETS).map(|&slot| view.layout.spot(slot)));
        state.hops.clear();
        state.bound = self.query.limit.unwrap_or(Cost::NEVER) + Cost(1);
        (state.found, state.nearest, state.hit_limit) = (None, None, false);
        state.settles_ties = aim == Aim::Nearest;
        for &(slot, cost) in seeds {
            match engine {
                Engine::Cells { .. } => {
                    _ = self.by_cells(estimate, aim).open(
                        state,
                        slot,
                        None,
                        cost,
                        Arrival::START,
                        watch,
                    )
                }
                Engine::Jumps { corners } => {
                    self.by_jumps(estimate, corners).seed(state, slot, cost, watch)
                }
                // No way out of closed cells is too dear for a block.
                Engine::Blocks => _ = self.by_blocks(estimate).open(state, slot, cost),
            }
        }
        engine
    }

    /// Makes the start the target if the search is better run backward, and returns the new seed.
    fn turn_round(
        self,
        state: &mut State,
        starts: &Starts,
        aim: Aim,
        engine: Engine,
    ) -> Option<(Slot, Cost)> {
        let (view, landmarks) = (self.map.view, self.tables.landmarks.as_ref()?);
        let (&[(start, cost)], [target]) = (&starts.seeds[..], &mut state.targets[..]) else {
            return None;
        };
        let can_turn = match engine {
            Engine::Cells { .. } => false,
            Engine::Jumps { .. } => view.is_uniform() && !view.has_edges,
            Engine::Blocks => true,
        };
        state.is_backward = can_turn
            && self.is_tuned()
            && aim == Aim::Goal
            && view.hops.all().is_empty()
            && landmarks.favor_going_back(start, *target);
        state.is_backward.then(|| (core::mem::replace(target, start), cost))
    }

    /// More than any route can cost that enters no cell twice.
    fn dearest_route(self) -> Cost {
        let steps =
            Cost::DIAGONAL * (2 * u64::from(u8::MAX)) * (self.map.view.layout.len() as u64 + 64);
        steps
            + self
                .grid
                .source
                .links
                .iter()
                .fold(Cost::ZERO, |sum, (_, link)| sum + Cost::whole(link.cost))
    }

    fn choose_engine(self, state: &State, estimate: &Estimate, aim: Aim) -> Engine {
        let Self { tables, map, .. } = self;
        let rows = match self.query.method {
            Method::Fastest => tables
                .worthwhile_jumps()
                .filter(|rows| estimate.bounds.is_some() || !rows.is_dense(map.view)),
            Method::JumpPoint => tables.jumps.as_ref(),
            Method::AStar(_) => None,
        };
        let needs_cells = self.is_steady || aim == Aim::Anything || !map.overlay.is_empty();
        if needs_cells {
            return BY_CELLS;
        }
        let graph = tables.corners.as_ref().filter(|graph| graph.is_numbered());
        let has_blocks = self.is_tuned() && matches!(map.view.layout.topology, Topology::Square(_));
        let rows = rows.filter(|rows| !has_blocks || graph.is_some() || !rows.is_dense(map.view));
        if rows.is_none() || state.targets.len() > MOST_TARGETS {
            return if has_blocks { Engine::Blocks } else { BY_CELLS };
        }
        if !self.is_tuned() {
            return Engine::Jumps { corners: None };
        }
        Engine::Jumps {
            corners: graph
                .map(|graph| CornersUsed { numbering: graph.numbering, count: graph.len() as u32 }),
        }
    }

    /// A search for the nearest cell within a limit must spread evenly, whichever way the goal lies.
    fn is_guided(self, state: &State, aim: Aim) -> bool {
        !state.targets.is_empty() && (aim != Aim::Anything || self.query.limit == Some(Cost::NEVER))
    }

    /// Reads the targets' landmark heights, which change as the tables are built.
    pub fn refresh_bounds(self, state: &State, estimate: &mut Estimate, aim: Aim) {
        let landmarks = self
            .tables
            .landmarks
            .as_ref()
            .filter(|_| self.is_tuned() && self.is_guided(state, aim));
        let bounds =
            landmarks.and_then(|landmarks| landmarks.bounds(self.map.view, &state.targets));
        estimate.bounds =
            bounds.map(|bounds| if state.is_backward { bounds.turned_round() } else { bounds });
    }

    fn aim_estimate(self, state: &State, estimate: &mut Estimate, aim: Aim) {
        estimate.bounds = None;
        let (view, layout) = (self.map.view, &self.map.view.layout);
        let targets = if self.is_guided(state, aim) { &state.targets[..] } else { &[] };
        match self.query.method {
            Method::AStar(named) if named != Heuristic::Auto => {
                estimate.aim(view, targets, view.rule.metric, core::iter::empty());
                estimate.named = Some(named);
            }
            // Any link may be switched on, and any ground made as cheap as can be.
            _ if self.is_steady => {
                let links = self.grid.source.links.iter().flat_map(|(_, link)| {
                    let ways = link.ways().map(|ends| ends.map(|end| layout.topology.lattice(end)));
                    ways.map(|[from, to]| ShortCut { from, to, cost: Cost::whole(link.cost) })
                });
                estimate.aim(view, targets, view.rule.metric, links);
            }
            _ => {
                let links = view.hops.all().iter().map(|hop| ShortCut {
                    from: layout.lattice(hop.from),
                    to: layout.lattice(hop.to),
                    cost: hop.cost,
                });
                estimate.aim(view, targets, view.rule.metric.times(view.cheapest_ground()), links);
            }
        }
    }
}
