//! Keeps each grid's crowds in step with the entities that belong to them.

use bevy::prelude::*;
use tilepath::{CrowdAgent, Pace};

use super::resolve::{Mover, Places, Setback, Stance};
use crate::{
    agent::*,
    grids::{NavGrids, Seat},
    map::OnGrid,
};

type Edited = Or<(
    Changed<Member>,
    Changed<Walker>,
    Changed<Occupant>,
    Changed<Avoidance>,
    Changed<NavProfile>,
    Changed<OnGrid>,
)>;

pub(super) fn observe(app: &mut App) {
    app.add_observer(
        |event: On<Remove, (Walker, NavProfile, OnGrid)>, mut members: Query<&mut Member>| {
            members.get_mut(event.entity).into_iter().for_each(|mut member| member.set_changed());
        },
    );
}

pub(super) fn enroll(
    mut grids: ResMut<NavGrids>,
    mut departures: ResMut<Departures>,
    mut queue: ResMut<Queue>,
    parents: Res<Parents>,
    places: Places,
    mut members: ParamSet<(
        Query<Entity, (With<Member>, Edited)>,
        Query<(Mover, &Transform, &mut Member, Option<&Walker>, AnyOf<(&Occupant, &Avoidance)>)>,
    )>,
    mut agents: Query<(&mut Agent, Has<PathRequest>, Option<&mut Glide>)>,
) {
    let mut plan_again = |entity| {
        if let Ok((mut agent, has_order, glide)) = agents.get_mut(entity) {
            glide.into_iter().for_each(|mut glide| glide.wake());
            if has_order {
                agent.ask_for_plan(entity, &mut queue);
            }
        }
    };
    for (entity, place) in departures.0.drain(..) {
        withdraw(&mut grids, entity, place);
        plan_again(entity);
    }
    let (mut due, mut members): (Vec<_>, _) = (members.p0().iter().collect(), members.p1());
    let is_all_due = grids.were_moved || parents.have_moved;
    for (mover, transform, member, ..) in &members {
        let is_where_it_was_put = member.place.is_some_and(|place| {
            (place.translation, place.floor) == (transform.translation, mover.floor.0)
        });
        due.extend((is_all_due || !is_where_it_was_put).then_some(mover.entity));
    }
    for entity in due {
        let Ok((mover, transform, mut member, walker, kind)) = members.get_mut(entity) else {
            continue;
        };
        let old = member.place.filter(|place| is_seated(&grids, entity, place));
        let stance = match places.stance(&grids, &mover, old.map(|old| old.grid)) {
            // It keeps its place while its map is loading.
            Err(Setback::NoMapYet) if old.is_some() => continue,
            stance => stance.map(|Stance { nav, profile, position, cell }| {
                (nav.entity(), profile, (position, cell))
            }),
        };
        let placed = stance.and_then(|(grid, profile, spot)| {
            let (agent, on_tiles) = (settings(walker, kind).profile(profile), kind.0.is_some());
            let nav = grids.grids.get_mut(&grid).ok_or(Setback::NoMapYet)?;
            let kept = old
                .filter(|old| old.grid == grid && matches!(old.seat, Seat::OnTiles(_)) == on_tiles);
            let seat = match kept.map(|kept| kept.seat) {
                None => nav.crowds.add(&nav.grid, entity, on_tiles, spot, agent),
                Some(seat) => {
                    // Its height may change freely, and so may its place while the game plays out a link.
                    let is_near = |(point, floor): (tilepath::Point, i32)| {
                        point.distance(spot.0) < 0.01 && floor == spot.1.floor
                    };
                    let stays = member.is_at_link
                        || nav.crowds.position(&nav.grid, seat).is_some_and(is_near);
                    let moved =
                        if stays { Ok(()) } else { nav.crowds.teleport(&nav.grid, seat, spot) };
                    moved.and_then(|()| nav.crowds.configure(&nav.grid, seat, agent)).map(|()| seat)
                }
            };
            let (seat, order) =
                (seat.map_err(PathFailure::of_crowd)?, kept.and_then(|kept| kept.order));
            Ok(Membership {
                grid,
                seat,
                profile,
                translation: transform.translation,
                floor: spot.1.floor,
                order,
            })
        });
        let refusal = if let Err(Setback::Failed(reason)) = placed { Some(reason) } else { None };
        let (place, seat_of) = (placed.ok(), |place: Membership| (place.grid, place.seat));
        let has_moved_seats = old.map(seat_of) != place.map(seat_of);
        if has_moved_seats || member.refusal != refusal {
            old.into_iter().for_each(|old| withdraw(&mut grids, entity, old));
            plan_again(entity);
        }
        let is_at_link = member.is_at_link && !has_moved_seats;
        *member.bypass_change_detection() = Member { place, refusal, is_at_link };
    }
}

fn settings(walker: Option<&Walker>, kind: (Option<&Occupant>, Option<&Avoidance>)) -> CrowdAgent {
    let agent = CrowdAgent::new(walker.map_or(Pace::new(0.0), Walker::pace));
    match kind {
        (Some(occupant), _) => {
            agent.holds_ground(occupant.holds_ground).priority(occupant.priority)
        }
        (None, Some(body)) => {
            agent.holds_ground(body.holds_ground).priority(body.priority).radius(body.radius.into())
        }
        (None, None) => agent,
    }
}

/// A grid that was made anew has new crowds, in which the seat may be another's.
fn is_seated(grids: &NavGrids, entity: Entity, place: &Membership) -> bool {
    grids.grids.get(&place.grid).is_some_and(|nav| nav.crowds.entity(place.seat) == Some(entity))
}

fn withdraw(grids: &mut NavGrids, entity: Entity, place: Membership) {
    if is_seated(grids, entity, &place)
        && let Some(nav) = grids.grids.get_mut(&place.grid)
    {
        nav.crowds.remove(place.seat);
    }
}
