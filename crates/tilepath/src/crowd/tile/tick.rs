//! Runs the clock, and keeps the crowd in step with its grid.

use alloc::vec::Vec;

use super::{TileCrowd, congestion::change_traffic, occupancy::Occupancy};
use crate::{
    collections::Slab,
    crowd::CrowdError,
    grid::Grid,
    intrinsics::prefetch_whole,
    schedule::Traffic,
    search::RouteError,
    space::{Area, Dir, Layout},
};

impl TileCrowd {
    pub(super) fn run(&mut self, grid: &Grid, seconds: f64) {
        if self.adopt(grid).is_err() {
            let ordered = self.members.iter().filter(|(_, member)| member.has_order());
            let ordered: Vec<_> = ordered.map(|(id, _)| id).collect();
            return ordered.into_iter().for_each(|id| self.fail(id, RouteError::UnknownProfile));
        }
        self.floods.clear();
        if core::mem::replace(&mut self.revision, grid.revision()) != grid.revision() {
            self.take_in_edits(grid);
        }
        if !self.agenda.begin_tick(seconds) {
            return;
        }
        self.quota.begin_tick();
        let mut due = Vec::new();
        let mut deciders = Vec::new();
        while self.agenda.next_moment(&mut due) {
            // All steps end before anyone decides, so that those who end together can move together.
            for (at, &index) in due.iter().enumerate() {
                let later =
                    |ahead: usize| self.agenda.upcoming((at + ahead).checked_sub(due.len())?);
                self.fetch_ahead(grid, |ahead| {
                    due.get(at + ahead).copied().or_else(|| later(ahead))
                });
                let id = self.members.handle_at(index);
                if self.take_stock(grid, id) {
                    deciders.push((self.members[id].rank(), id));
                }
            }
            deciders.sort_unstable();
            for (at, &(_, id)) in deciders.iter().enumerate() {
                self.fetch_ahead(grid, |ahead| Some(deciders.get(at + ahead)?.1.index));
                _ = self.decide(grid, id);
            }
            deciders.clear();
        }
        self.relieve_congestion(grid);
    }

    /// Starts loading what later turns will read, each pointer a stage after the one that leads to it. A large
    /// crowd does not fit in the cache.
    #[inline]
    fn fetch_ahead(&self, grid: &Grid, index_after: impl Fn(usize) -> Option<u32>) {
        let member_after = |turns| self.members.get(self.members.handle_at(index_after(turns)?));
        if let Some(place) = index_after(6).map(|index| self.members.place_at(index)) {
            prefetch_whole(place);
        }
        if let Some(member) = member_after(4) {
            member.task.iter().for_each(|task| prefetch_whole(&*task.trip));
            let layout = &grid.source.layout;
            if let Some((map, here)) =
                grid.ground(member.agent.profile).zip(layout.vertex(member.cell))
            {
                for vertex in [Dir::NORTH, Dir::EAST, Dir::SOUTH].map(|dir| layout.step(here, dir))
                {
                    map.view.prefetch(vertex);
                    self.occupancy.prefetch(vertex);
                }
            }
        }
        if let Some(task) = member_after(2).and_then(|member| member.task.as_ref()) {
            task.trip.route.prefetch();
        }
    }

    /// Checks that a grid is the crowd's own, and catches up if it has another shape now.
    pub(super) fn adopt(&mut self, grid: &Grid) -> Result<(), CrowdError> {
        if self.members.len() > 0 && self.lineage != Some(grid.lineage) {
            return Err(CrowdError::WrongGrid);
        }
        self.lineage = Some(grid.lineage);
        self.floods.keep_to(grid.revision());
        if self.occupancy.layout() != Some(&grid.source.layout) {
            // Vertices are numbered anew.
            let maneuvers: Vec<_> = self.maneuvers.iter().map(|(handle, _)| handle).collect();
            maneuvers.into_iter().for_each(|handle| self.end_maneuver(handle));
            for (_, member) in self.members.iter_mut() {
                member.task.iter_mut().for_each(|task| task.guide.reset());
            }
            self.derive_tables(&grid.source.layout);
            self.part_at_seams(grid);
        }
        Ok(())
    }

    /// Finds room for large members that a new seam has laid over others.
    fn part_at_seams(&mut self, grid: &Grid) {
        let large =
            self.members.iter().filter(|(_, it)| it.size > 1 && grid.source.layout.seams.exist());
        for id in large.map(|(id, _)| id).collect::<Vec<_>>() {
            let member = &self.members[id];
            let mut holders =
                member.held().into_iter().flat_map(|area| self.occupancy.within(area));
            let is_overlaid = holders.any(|index| index != id.index);
            drop(holders);
            if is_overlaid {
                _ = self.place(grid, id, member.cell, member.agent);
            }
        }
    }

    /// Makes all that follows from the members.
    pub(super) fn derive_tables(&mut self, layout: &Layout) {
        self.occupancy = Occupancy::new(layout);
        self.traffic = Traffic::new(layout);
        change_traffic(&mut self.traffic, layout, &Slab::default(), &self.members);
        self.take_up_cells(layout);
    }

    /// Notes who holds and who has claimed each cell. The occupancy must be empty.
    pub(super) fn take_up_cells(&mut self, layout: &Layout) {
        self.occupancy.fill(&self.members);
        for &vertex in self.maneuvers.iter().flat_map(|(_, maneuver)| &maneuver.reserved) {
            self.occupancy.set_reserved(vertex, true);
        }
        self.places.clear();
        for (id, member) in self.members.iter() {
            let cells = member.place().into_iter().flat_map(Area::cells);
            self.places.extend(cells.map(|cell| (layout.seams.wrapped(cell), id)));
        }
    }
}
