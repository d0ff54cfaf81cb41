//! Turns clicks into path requests.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_tilepath::{prelude::*, tilepath::Cell};

use super::{Fuse, Play, Spy, Watched, level::place};
use crate::mission::Symbol;

/// What a sneaking agent would rather walk than cross one watched cell.
const WATCHED_COST: u8 = 30;
const MARGIN_COST: u8 = 6;

/// What a click asks for.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Go to a cell, through it if it is a vent, or up to it with a charge if it is a cracked wall.
    Go(Cell),
    /// Raise or remove a wall, in a mission that allows it.
    ToggleWall(Cell),
}

/// Which route the agent takes.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tactic {
    /// The cheapest.
    #[default]
    Quick,
    /// One that keeps out of sight where it can.
    Sneaky,
}

/// The cell that was clicked, until the agent is there.
#[derive(Component, Default)]
pub(super) struct Errand(Option<Cell>);

/// Says what a click on a cell would ask of the pathfinder.
#[derive(SystemParam)]
pub struct Plans<'w> {
    play: Res<'w, Play>,
    tactic: Res<'w, Tactic>,
    watched: Res<'w, Watched>,
    grids: Res<'w, NavGrids>,
}

impl Plans<'_> {
    /// The request for a click.
    pub fn request(&self, clicked: Cell) -> PathRequest {
        let goal = if self.can_blow(clicked) {
            Goal::beside(clicked)
        } else {
            self.play.mission.vent_from(clicked).unwrap_or(clicked).into()
        };
        let request = PathRequest::to(goal).or_nearest();
        if *self.tactic == Tactic::Quick {
            return request;
        }
        let margin = self
            .watched
            .0
            .keys()
            .flat_map(|&cell| bevy_tilepath::tilepath::Area::from(cell).grown(1).cells());
        request
            .dearer(std::collections::BTreeSet::from_iter(margin), MARGIN_COST)
            .dearer(self.watched.0.keys().copied(), WATCHED_COST)
    }

    fn can_blow(&self, cell: Cell) -> bool {
        let stands = self.grids.single().is_some_and(|nav| nav.grid().tile(cell).blocked);
        stands
            && self.play.mission.symbol(cell) == Some(Symbol::CrackedWall)
            && self.play.bag.contains(&Symbol::Charge)
    }
}

pub(super) fn take(
    mut commands: Commands,
    mut orders: MessageReader<Order>,
    plans: Plans,
    mut spy: Single<(Entity, &mut Errand), With<Spy>>,
) {
    for order in orders.read() {
        if let &Order::Go(cell) = order {
            spy.1.0 = Some(cell);
            commands.entity(spy.0).insert(plans.request(cell));
        }
    }
}

/// The route follows the guards' sight as it moves. An equal request changes nothing.
pub(super) fn keep_sneaking(
    mut commands: Commands,
    plans: Plans,
    spy: Single<(Entity, &Errand), (With<Spy>, With<Path>)>,
) {
    if let Some(cell) = spy.1.0.filter(|_| plans.watched.is_changed() || plans.tactic.is_changed())
    {
        commands.entity(spy.0).insert(plans.request(cell));
    }
}

pub(super) fn arrive(
    event: On<Arrived>,
    mut commands: Commands,
    play: Option<ResMut<Play>>,
    grids: Res<NavGrids>,
    mut spies: Query<&mut Errand>,
) {
    let Some((clicked, mut play)) =
        spies.get_mut(event.entity).ok().and_then(|mut errand| errand.0.take()).zip(play)
    else {
        return;
    };
    let is_beside_wall = event.goal == Some(clicked)
        && grids.single().is_some_and(|nav| nav.grid().tile(clicked).blocked);
    if let Some(charge) =
        play.bag.iter().position(|&item| item == Symbol::Charge).filter(|_| is_beside_wall)
    {
        play.bag.remove(charge);
        commands.spawn((Fuse::new(clicked), place(clicked)));
    }
}
