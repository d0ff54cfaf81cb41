use alloc::boxed::Box;

use crate::{
    crowd::{CrowdAgent, CrowdError, order::Order},
    grid::Grid,
    route::Step,
    space::{Cell, Point},
};

/// An order, and how it is going.
#[derive(Clone, Debug)]
pub(super) struct Task {
    /// Most slices need only what is copied from it below.
    pub order: Box<Order>,
    pub end: Cell,
    /// The steps beyond the aim, and whether the aim is a link to take.
    pub steps_left: usize,
    pub is_link_next: bool,
    /// The step that it is heading for, and the cell from which it chose that.
    pub aim: Option<(Step, Cell)>,
    pub is_at_link: bool,
    pub may_cross: bool,
    /// The least distance that it has had left, roughly.
    pub best: f64,
    /// How long it has got no nearer, in cells' worth of time.
    pub stalled: f64,
}

impl Task {
    pub fn new(order: Order) -> Self {
        Self {
            end: order.route.end(),
            steps_left: 0,
            is_link_next: false,
            order: order.into(),
            aim: None,
            is_at_link: false,
            may_cross: false,
            best: f64::INFINITY,
            stalled: 0.0,
        }
    }

    pub fn look_again(&mut self) {
        self.aim = None;
    }
}

#[derive(Clone, Debug)]
pub(super) struct Unit {
    pub agent: CrowdAgent,
    /// How far its centre lies from its position along each axis.
    pub bulk: f64,
    pub position: Point,
    pub cell: Cell,
    pub velocity: Point,
    pub task: Option<Task>,
    /// The end of the route that it arrived by, until its next order.
    pub settled_at: Option<Cell>,
}

impl Unit {
    pub fn new(
        grid: &Grid,
        position: Point,
        floor: i32,
        agent: CrowdAgent,
    ) -> Result<Self, CrowdError> {
        let cell = grid.topology().cell_at(position).map(|cell| cell.on_floor(floor));
        let cell =
            cell.filter(|&cell| grid.source.present(cell).is_some()).ok_or(CrowdError::Outside)?;
        Ok(Self {
            agent,
            bulk: Self::bulk_of(grid, agent)?,
            position,
            cell,
            velocity: Point::ZERO,
            task: None,
            settled_at: None,
        })
    }

    pub fn bulk_of(grid: &Grid, agent: CrowdAgent) -> Result<f64, CrowdError> {
        let size =
            f64::from(grid.profile(agent.profile).ok_or(CrowdError::UnknownProfile)?.footprint());
        if agent.radius > 0.0 && agent.radius <= size / 2.0 {
            Ok((size - 1.0) / 2.0)
        } else {
            Err(CrowdError::InvalidRadius)
        }
    }

    pub fn is_immovable(&self) -> bool {
        self.agent.speed() == 0.0
            || self.task.as_ref().map_or(self.agent.holds_ground, |task| task.is_at_link)
    }
}
