use core::task::{Poll, ready};

use super::{RouteError, RouteQuery, driver::Driver, state::Watch};
use crate::{
    budget::{Budget, to_the_end},
    grid::Grid,
    movement::Overlay,
    route::Route,
};

/// Finds routes. It holds the memory that searches reuse, so keep one for each thread.
///
/// That memory is about 8 bytes for each cell that searches have touched. Once it is warm, a query
/// allocates only its result.
///
/// [`find`](Self::find) answers at once. [`begin`](Self::begin) and [`resume`](Self::resume) spread a
/// search over several calls:
///
/// ```
/// use std::task::Poll;
/// use tilepath::{Budget, Cell, Grid, Pathfinder, RouteQuery, Topology};
///
/// let grid = Grid::new(100, 100, Topology::default())?;
/// let mut finder = Pathfinder::new();
/// finder.begin(&RouteQuery::new(Cell::new(0, 0), Cell::new(99, 0)));
/// let route = loop {
///     if let Poll::Ready(result) = finder.resume(&grid, &mut Budget::new(50)) {
///         break result?;
///     }
/// };
/// assert_eq!(route.cost(), 99.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Pathfinder {
    query: Option<RouteQuery>,
    overlay: Overlay,
    driver: Driver,
}

impl Pathfinder {
    /// A pathfinder that has yet to take its memory.
    pub fn new() -> Self {
        Self::default()
    }

    /// The cheapest route for a query. It abandons a search in progress.
    ///
    /// # Errors
    /// If there is no route; [`RouteError`] says why.
    pub fn find(&mut self, grid: &Grid, query: &RouteQuery) -> Result<Route, RouteError> {
        self.query = None;
        self.driver.reset();
        let (result, work) = to_the_end(|budget| {
            self.driver.resume(grid, query, &mut self.overlay, budget, &mut ())
        });
        // A long search that failed may have been one that better regions would refuse.
        if self.driver.ran_dry
            && !grid.is_budgeted
            && work > grid.area().cell_count() / 1024
            && let Some(tables) = grid.tables(query.profile)
        {
            tables.regions.learn(&tables.view);
        }
        result
    }

    /// Sets up a search for [`Self::resume`] to run. It abandons a search in progress.
    pub fn begin(&mut self, query: &RouteQuery) {
        self.query = Some(query.clone());
        self.driver.reset();
    }

    /// Goes on with the search until it ends or the budget is spent.
    ///
    /// The grid may be edited between calls. The result is the cheapest route on the grid as it is when
    /// the search ends. The first edit starts the search again, and later ones are worked into it.
    pub fn resume(&mut self, grid: &Grid, budget: &mut Budget) -> Poll<Result<Route, RouteError>> {
        self.resume_watched(grid, budget, &mut ())
    }

    pub(super) fn resume_watched(
        &mut self,
        grid: &Grid,
        budget: &mut Budget,
        watch: &mut impl Watch,
    ) -> Poll<Result<Route, RouteError>> {
        let Some(query) = &self.query else { return Poll::Ready(Err(RouteError::NotStarted)) };
        let result = ready!(self.driver.resume(grid, query, &mut self.overlay, budget, watch));
        self.query = None;
        Poll::Ready(result)
    }
}
