//! Where a query starts and where it may end, on the map as it meets it.

use alloc::vec::Vec;
use core::task::{Poll, ready};

use super::{
    Method, Refusal, RingScan, RouteError, RouteQuery, TargetScan, Toll, engine::Seed,
    nearest::GoalIndex, run::Inputs, starts::Starts, targets::Targets,
};
use crate::{
    budget::{Budget, to_the_end},
    cost::Cost,
    grid::Grid,
    movement::{GameRule, Ground, Overlay},
    space::Vertex,
    tables::Tables,
};

/// What stays the same within one call.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub grid: &'a Grid,
    pub tables: &'a Tables,
    /// The tables that engines read: the profile's own, or those that it borrows.
    pub aids: &'a Tables,
    pub query: &'a RouteQuery,
    pub toll: Option<&'a dyn Toll>,
    pub lent_rule: Option<&'a GameRule<'a>>,
}

impl<'a> Call<'a> {
    #[inline]
    fn map(self, overlay: &'a Overlay) -> Ground<'a> {
        Ground {
            source: &self.grid.source,
            view: &self.tables.view,
            overlay,
            lent_rule: self.lent_rule,
        }
    }

    /// Whether regions leave it possible that a route leads from a seed to an open cell.
    #[inline(always)]
    fn may_join(self, map: Ground, seeds: &[Seed], vertex: Vertex) -> bool {
        let regions = self.tables.regions.map();
        // Regions know nothing of the cells that a query takes to be open.
        map.overlay.cheapened().is_some()
            || !self.query.uses_regions
            || seeds.iter().any(|seed| regions.region(seed.0) == regions.region(vertex))
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Ends {
    pub overlay: Overlay,
    pub starts: Starts,
    pub targets: Targets,
    pub index: GoalIndex,
    scan: TargetScan,
    /// Whether some target that has been listed is worth a search.
    pub is_joined: bool,
    nearest: Vec<Vertex>,
}

impl Ends {
    #[inline]
    pub fn map<'a>(&'a self, call: Call<'a>) -> Ground<'a> {
        call.map(&self.overlay)
    }

    #[inline]
    pub fn inputs<'a>(&'a self, call: Call<'a>) -> Inputs<'a> {
        Inputs {
            query: call.query,
            toll: call.toll,
            map: self.map(call),
            tables: call.aids,
            journal: &call.grid.journal,
            seeds: &self.starts.seeds,
            targets: &self.targets,
            index: &self.index,
        }
    }

    /// Forgets all that depends on the query or on the grid's layout.
    #[inline]
    pub fn begin(&mut self, Call { tables, query, .. }: Call) {
        self.overlay.begin(&tables.view, &query.hazards, query.start);
        self.index.clear();
    }

    /// Lays the assumed tiles and finds the seeds, which any edit may change. Returns the work that it took.
    #[inline]
    pub fn find_starts(&mut self, call: Call) -> Result<u64, RouteError> {
        let assumed = call.query.hazards.assumed();
        let work = if assumed.is_empty() {
            0
        } else {
            self.overlay.assume(&call.grid.source, &call.tables.view, assumed)
        };
        Ok(work + self.starts.find(call.map(&self.overlay), call.query)?)
    }

    #[inline(always)]
    pub fn begin_listing(&mut self, call: Call) {
        self.targets.clear();
        self.scan.restart();
        self.is_joined = false;
        // A mover that is there already needs no list, which spares most queries with a huge goal.
        let map = call.map(&self.overlay);
        if let [(start, Cost::ZERO)] = self.starts.seeds[..]
            && call.query.goal.lone_cell().is_none()
            && call.query.goal.is_met(map, call.query.start)
        {
            self.targets.push(start, call.query.start, map.view.layout.topology);
            self.scan.finish();
            self.is_joined = true;
        }
    }

    #[inline]
    pub fn list_some(&mut self, call: Call, budget: &mut Budget) -> Poll<()> {
        let Self { overlay, starts, targets, scan, is_joined, .. } = self;
        let map = call.map(overlay);
        scan.run(
            &call.query.goal,
            map,
            budget,
            #[inline(always)]
            |vertex, cell| {
                targets.push(vertex, cell, map.view.layout.topology);
                *is_joined = *is_joined
                    || call.query.method != Method::Fastest
                    || call.may_join(map, &starts.seeds, vertex);
            },
        )
    }

    /// Fails if a goal of no more than `most` cells has no target that is worth a search. It leaves no
    /// targets listed, since the next edit may change them. Returns the work that it took.
    pub fn refuse_at_once(&mut self, call: Call, most: u64) -> Result<u64, RouteError> {
        let query = call.query;
        self.targets.clear();
        if query.nearest || query.goal.0.breadth(&call.tables.view) > most {
            return Ok(0);
        }
        self.begin_listing(call);
        let ((), work) = to_the_end(|budget| self.list_some(call, budget));
        if self.targets.vertices().is_empty() {
            return Err(Refusal::at_once(&query.goal, self.map(call), query.start));
        }
        self.targets.clear();
        if self.is_joined { Ok(work) } else { Err(query.unreachable()) }
    }

    /// Makes targets of the cells nearest to the goal that seem reachable.
    pub fn scan_some(&mut self, call: Call, scan: &mut RingScan, budget: &mut Budget) -> Poll<()> {
        let map = call.map(&self.overlay);
        let layout = &map.view.layout;
        let accepts =
            |vertex| map.may_end(vertex) && call.may_join(map, &self.starts.seeds, vertex);
        ready!(scan.run(map.view, accepts, &mut self.nearest, budget));
        self.targets.clear();
        for vertex in self.nearest.drain(..) {
            self.targets.push(vertex, layout.cell(vertex), layout.topology);
        }
        Poll::Ready(())
    }
}
