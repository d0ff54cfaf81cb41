use bevy::{ecs::entity::MapEntities, prelude::*};
use tilepath::{Cell, Grid, Point, Profile, Route, RouteQuery};

use super::{Agent, Goal, PathFailure, PlaceKind, life};
use crate::{grids::NavGrid, mirror::CellMirror};

/// A standing order to find a path from the entity's `Transform`, and to keep it right as the map changes.
///
/// Inserting another replaces it, inserting an equal one keeps its progress, and removing it cancels.
/// The plugin removes it when the order ends, and then triggers [`Arrived`](super::Arrived) or
/// [`PathFailed`](super::PathFailed).
///
/// ```
/// use bevy::prelude::*;
/// use bevy_tilepath::{prelude::*, tilepath::Cell};
///
/// fn chase(mut commands: Commands, guard: Entity, thief: Entity) {
///     let request = PathRequest::to(Goal::beside(thief)).avoid([Cell::new(3, 4)]).or_nearest();
///     commands.entity(guard).insert(request);
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect, MapEntities)]
#[component(immutable, on_insert = life::on_insert, on_discard = life::on_discard, on_remove = life::on_remove)]
#[reflect(Component)]
#[require(Agent)]
#[must_use]
pub struct PathRequest {
    #[entities]
    pub(crate) goal: Goal,
    pub(crate) or_nearest: bool,
    pub(crate) escapes: bool,
    pub(crate) avoided: Vec<CellMirror>,
    pub(crate) dearer: Vec<(Vec<CellMirror>, u8)>,
    pub(crate) cost_limit: Option<f32>,
    pub(crate) any_angle: Option<f32>,
    /// The goals that come after `goal`.
    #[entities]
    #[reflect(default)]
    pub(crate) onward: Vec<Goal>,
    /// The seconds for which it waits for a way, if it does.
    #[reflect(default)]
    pub(crate) patience: Option<f32>,
    #[reflect(default)]
    pub(crate) keeps_up: bool,
    #[reflect(default)]
    pub(crate) takes_shortcuts: bool,
    #[reflect(default)]
    pub(crate) route: Option<GivenRoute>,
    #[reflect(default)]
    pub(crate) facing: Option<CellMirror>,
    #[reflect(default)]
    pub(crate) has_fewest_turns: bool,
    #[entities]
    #[reflect(default)]
    pub(crate) rule: Option<Entity>,
    #[reflect(default)]
    pub(crate) ends_exactly: bool,
}

#[derive(Clone, Debug, PartialEq, Reflect)]
#[reflect(opaque)]
#[reflect(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(transparent),
    reflect(Serialize, Deserialize)
)]
pub(crate) struct GivenRoute(pub Route);

impl GivenRoute {
    /// The step on which a query starts, from `first` on, and the rest of the route from there.
    pub fn joined(
        &self,
        grid: &Grid,
        query: &RouteQuery,
        first: usize,
    ) -> Result<(usize, Route), PathFailure> {
        let mut steps = self.0.steps().skip(first);
        let index =
            steps.find(|step| step.cell() == query.start()).ok_or(PathFailure::OffRoute)?.index();
        Ok((index, self.0.rest_for(grid, query, index).map_err(PathFailure::of_route)?))
    }
}

impl PathRequest {
    /// The cheapest path to a goal. Among equal ones it prefers one that looks straight.
    pub fn to(goal: impl Into<Goal>) -> Self {
        let (avoided, dearer) = default();
        Self {
            goal: goal.into(),
            or_nearest: false,
            escapes: true,
            avoided,
            dearer,
            cost_limit: None,
            any_angle: None,
            onward: Vec::new(),
            patience: None,
            keeps_up: false,
            takes_shortcuts: false,
            route: None,
            facing: None,
            has_fewest_turns: false,
            rule: None,
            ends_exactly: false,
        }
    }

    /// Walks exactly this route, such as one that was previewed or that a server sent.
    ///
    /// The agent must stand on it. If a step is not open to the agent, now or after an edit, the order fails
    /// with [`PathFailure::IllegalStep`](super::PathFailure::IllegalStep). An occupant still steps round
    /// others, and a unit with [`Avoidance`](super::Avoidance) takes the route only as a guide.
    pub fn along(route: Route) -> Self {
        let to_its_end = Self::to(route.end());
        Self { route: Some(GivenRoute(route)), ..to_its_end }
    }

    /// Goes on to another goal, without a stop. The order ends once, at the last of them.
    ///
    /// The plugin drops each goal from the request as it is passed, and all else holds for every leg.
    pub fn then(mut self, goal: impl Into<Goal>) -> Self {
        self.onward.push(goal.into());
        self
    }

    /// The goals that come after [`Self::goal`], in order.
    pub fn onward_goals(&self) -> &[Goal] {
        &self.onward
    }

    /// Stands until a way opens, where it would otherwise fail for want of one. Its status is then
    /// [`WaitingForWay`](super::PathStatus::WaitingForWay), and it costs no search until an edit could help.
    ///
    /// With [`Self::or_nearest`] it goes as near as it can, waits there, and goes on when it can get nearer.
    pub fn wait_if_unreachable(self) -> Self {
        self.wait_at_most(f32::INFINITY)
    }

    /// The same, but after this many seconds with no way the order ends as it would have at first.
    /// One that other agents block keeps trying, and finishes the try that it is on.
    pub fn wait_at_most(self, seconds: f32) -> Self {
        Self { patience: Some(seconds.max(0.0)), ..self }
    }

    /// Does not end on arrival: the agent stands, and moves again when its goal does. Close behind an
    /// entity, it matches that one's speed.
    pub fn keep_up(self) -> Self {
        Self { keeps_up: true, ..self }
    }

    /// Plans again when an edit may have opened a cheaper way. By default an agent keeps a path for as long as
    /// that holds.
    pub fn take_shortcuts(self) -> Self {
        Self { takes_shortcuts: true, ..self }
    }

    /// Where it leads next.
    pub fn goal(&self) -> &Goal {
        &self.goal
    }

    /// Goes as near as it can to a goal that cannot be reached. See [`RouteQuery::or_nearest`].
    pub fn or_nearest(self) -> Self {
        Self { or_nearest: true, ..self }
    }

    /// Fails if the agent stands in a closed cell. By default it walks out. See [`RouteQuery::escape`].
    pub fn without_escape(self) -> Self {
        Self { escapes: false, ..self }
    }

    /// Treats these cells as blocked. See [`RouteQuery::avoid`].
    pub fn avoid(mut self, cells: impl IntoIterator<Item = Cell>) -> Self {
        self.avoided.extend(cells.into_iter().map(CellMirror::from));
        self
    }

    /// Adds to the cost of these cells. See [`RouteQuery::dearer`].
    pub fn dearer(mut self, cells: impl IntoIterator<Item = Cell>, extra: u8) -> Self {
        self.dearer.push((cells.into_iter().map(CellMirror::from).collect(), extra));
        self
    }

    /// Takes no path that costs more than this, from wherever it is planned. See [`RouteQuery::cost_limit`].
    pub fn cost_limit(self, limit: f32) -> Self {
        Self { cost_limit: Some(limit), ..self }
    }

    /// Walks at any angle, keeping `radius` cells from walls. See [`RouteQuery::any_angle`].
    pub fn any_angle(self, radius: f32) -> Self {
        Self { any_angle: Some(radius), ..self }
    }

    /// Ends on the very world position that is its goal, and not at the centre of that cell.
    ///
    /// This is for plain walkers and for units with [`Avoidance`](super::Avoidance), which keep their radius from
    /// walls. Vehicles outside a crowd, walkers that go by velocity and occupants end at the centre. A large mover
    /// may stop as soon as it covers the position.
    pub fn exactly(self) -> Self {
        Self { ends_exactly: true, ..self }
    }

    /// Where a route for it should end, if that is a point in its last cell.
    pub(crate) fn end_point(&self, nav: &NavGrid, route: &Route) -> Option<Point> {
        let end = route
            .goal()
            .filter(|_| self.ends_exactly && self.onward.is_empty())
            .map(|_| route.end())?;
        let points = self.goal.parts().filter(|part| !part.needs_body()).filter_map(|part| {
            let (position, floor) = match part.place.0 {
                PlaceKind::World { position, floor } => (position, floor),
                PlaceKind::Flat { position, floor } => (nav.raised(position, floor), floor),
                PlaceKind::Cell(_) | PlaceKind::Entity(_) => return None,
            };
            nav.point_at(position, floor).filter(|_| floor == end.floor)
        });
        let mut points = points.map(|point| point - nav.bulk(route.profile()));
        points.find(|&point| nav.grid().topology().cell_at(point) == Some(end.on_floor(0)))
    }

    /// Sets out facing this cell, which must adjoin the agent's own. See [`RouteQuery::facing`]. When it plans
    /// again, it faces the way that it is going.
    pub fn facing(self, neighbor: Cell) -> Self {
        Self { facing: Some(neighbor.into()), ..self }
    }

    /// Of the cheapest paths, takes one with the fewest changes of direction. See [`RouteQuery::fewest_turns`].
    pub fn fewest_turns(self) -> Self {
        Self { has_fewest_turns: true, ..self }
    }

    /// Obeys the [`StepRule`](crate::StepRule) of an entity.
    pub fn ruled_by(self, rule: Entity) -> Self {
        Self { rule: Some(rule), ..self }
    }

    /// What is left of it once its present goal is passed, unless that is the last.
    pub(crate) fn next_leg(&self) -> Option<Self> {
        let (goal, onward) = self.onward.split_first()?;
        Some(Self {
            goal: goal.clone(),
            onward: onward.to_vec(),
            route: None,
            facing: None,
            ..self.clone()
        })
    }

    /// Whether the two differ only in the goals that come later.
    pub(crate) fn begins_as(&self, other: &Self) -> bool {
        self.goal == other.goal && *self == Self { onward: self.onward.clone(), ..other.clone() }
    }

    /// Whether it is another, or what is left of that after some legs.
    pub(crate) fn is_rest_of(&self, whole: &Self) -> bool {
        self == whole
            || std::iter::successors(whole.next_leg(), Self::next_leg).any(|rest| rest == *self)
    }

    /// Whether its order depends on more than its path, and so needs a look on every frame.
    pub(crate) fn needs_vigil(&self, agent: Entity) -> bool {
        self.goal.follows_entity(agent)
            || !self.onward.is_empty()
            || self.patience.is_some()
            || self.keeps_up
            || self.takes_shortcuts
            || self.route.is_some()
            || self.rule.is_some()
            || self.facing.is_some()
    }

    /// How many cells it lists to avoid or to make dearer.
    pub(crate) fn listed_cells(&self) -> usize {
        self.avoided.len() + self.dearer.iter().map(|(cells, _)| cells.len()).sum::<usize>()
    }

    pub(crate) fn query(&self, start: Cell, goal: tilepath::Goal) -> RouteQuery {
        let mut query = RouteQuery::new(start, goal).straightened();
        if !self.avoided.is_empty() {
            query = query.avoid(self.avoided.iter().map(|&cell| cell.into()));
        }
        for (cells, extra) in &self.dearer {
            query = query.dearer(cells.iter().map(|&cell| cell.into()), *extra);
        }
        query = if self.or_nearest { query.or_nearest() } else { query };
        query = if self.has_fewest_turns { query.fewest_turns() } else { query };
        query = if self.escapes { query.escape() } else { query };
        query = self.cost_limit.map(f64::from).into_iter().fold(query, RouteQuery::cost_limit);
        self.any_angle.map(f64::from).into_iter().fold(query, RouteQuery::any_angle)
    }
}

/// An agent's kind of mover: its size, its terrain, its keys. Without it, that is [`Profile::new`].
///
/// It may change in mid-walk. Agents with equal profiles share one set of tables. A grid has a profile
/// for as long as an entity holds it, and [`Grid::find_profile`](tilepath::Grid::find_profile) gives its id.
/// A large mover's `Transform` is at the centre of its footprint.
///
/// ```
/// use bevy_tilepath::{prelude::*, tilepath::{Key, Profile, Terrain}};
///
/// const WATER: Terrain = Terrain(1);
/// let tank = NavProfile(Profile::new().size(2).forbid_terrain(WATER));
/// let warden = NavProfile(Profile::new().key(Key(0)));
/// # assert_ne!(tank, warden);
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(transparent),
    reflect(Serialize, Deserialize)
)]
pub struct NavProfile(pub Profile);
