//! Keeps each grid's crowds in step with the entities that belong to them.

use bevy::{
    ecs::{entity::EntityHashSet, query::QueryData},
    prelude::*,
};
use tilepath::{CrowdAgent, Pace};

use super::{
    resolve::{Location, Mover, Places, Setback},
    work::Work,
};
use crate::{
    agent::*,
    changes::Touched,
    grids::{CrowdId, NavGrid, NavGrids, cell_holder},
    map::OnGrid,
    replay::Precedence,
};

/// A member this many cells from where its crowd has it has not been moved, only rounded.
const UNMOVED: f64 = 0.01;
/// No step is longer than this many cells.
const SLIDE: f64 = 1.5;

type Edited = Or<(
    Changed<Walker>,
    Changed<Occupant>,
    Changed<Avoidance>,
    Changed<NavProfile>,
    Changed<OnGrid>,
)>;

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Candidate {
    mover: Mover,
    member: &'static mut Member,
    transform: &'static Transform,
    walker: Option<&'static Walker>,
    motion: Option<&'static Motion>,
    path: Option<&'static Path>,
    parent: Option<&'static ChildOf>,
    kind: AnyOf<(&'static Occupant, &'static Avoidance)>,
}

pub(super) fn enroll(
    mut grids: ResMut<NavGrids>,
    mut inbox: ResMut<Inbox>,
    mut work: ResMut<Work>,
    touched: Res<Touched>,
    parents: Res<Parents>,
    places: Places,
    precedence: Precedence,
    edited: Query<Entity, (With<Member>, Edited)>,
    mut members: Query<Candidate>,
    agents: Query<&Agent>,
) {
    let mut due: Vec<_> = touched.agents.iter().copied().chain(&edited).collect();
    let is_all_due = grids.were_moved || parents.have_moved;
    let carriers = grids.iter().flat_map(|nav| &nav.under_agents);
    let carriers: EntityHashSet =
        carriers.filter(|(_, under)| !under.is_empty()).map(|(&agent, _)| agent).collect();
    for CandidateReadOnlyItem { mover, transform, member, .. } in &members {
        let is_as_it_was_put = member.place.is_some_and(|place| {
            !place.is_pending
                && place.floor == mover.floor.0
                && (place.translation == transform.translation || place.drive == Drive::Physics)
                && place.marks_its_cell == carriers.contains(&mover.entity)
        });
        due.extend((is_all_due || !is_as_it_was_put).then_some(mover.entity));
    }
    precedence.sort(&mut due, |&entity| entity);
    due.dedup();
    for entity in due {
        let before = grids.crowd_of(entity);
        let mut has_changed = false;
        let place = members.get_mut(entity).ok().and_then(|mut candidate| {
            let old = candidate.member.place.filter(|old| Some((old.grid, old.id)) == before);
            let grid = old.map(|old| old.grid);
            let placed = match places.locate_derived(&mut grids, &candidate.mover, grid, &mut work)
            {
                Ok(location) => {
                    let nav = grids.edit(location.grid);
                    candidate.place(nav, &parents, location, old).map(|(place, has_strayed)| {
                        has_changed = has_strayed;
                        Some(place)
                    })
                }
                Err(Setback::Failed(reason)) => Err(reason),
                Err(Setback::NotReady) if candidate.kind.0.is_some() => {
                    let location = places.locate(&grids, &candidate.mover, grid).ok();
                    Ok(location
                        .and_then(|at| candidate.stand_by(grids.edit(at.grid), &parents, at, old)))
                }
                // It keeps its place while its map is loading, and is looked at again.
                Err(_) => Ok(old.map(|old| Membership { is_pending: true, ..old })),
            };
            let member = Member { place: placed.ok().flatten(), refusal: placed.err() };
            has_changed |= placed.is_err() && candidate.member.refusal != member.refusal
                || candidate.member.is_steered() != member.is_steered();
            *candidate.member = member;
            candidate.member.place
        });
        if let Some((grid, _)) =
            before.filter(|before| place.is_none_or(|new| new.grid != before.0))
        {
            grids.edit(grid).crowds.remove(entity);
        }
        if let Ok(agent) = agents.get(entity)
            && (has_changed || before != place.map(|place| (place.grid, place.id)))
        {
            inbox.replan(entity, agent, Reason::MoverChanged);
        }
    }
}

impl CandidateItem<'_, '_> {
    /// Also returns whether the game has moved it off a path that no crowd follows for it.
    fn place(
        &self,
        nav: &mut NavGrid,
        parents: &Parents,
        location: Location,
        old: Option<Membership>,
    ) -> Result<(Membership, bool), PathFailure> {
        let Location { grid, profile, position, cell } = location;
        let on_tiles = self.kind.0.is_some();
        let marks_its_cell = !nav.under(self.mover.entity).is_empty();
        let settings = self.settings().profile(profile).marks_its_cell(marks_its_cell);
        let kept = self.kept(old, grid);
        let stays = kept.is_some_and(|kept| self.stays(nav, parents, location, kept));
        let drive = match (self.kind, kept.filter(|_| stays)) {
            ((None, Some(body)), _) if body.is_moved_by_physics => Drive::Physics,
            _ if self.walker.is_some() || !on_tiles => Drive::Crowd,
            (_, Some(Membership { drive: drive @ Drive::Game { .. }, .. })) => drive,
            _ => Drive::Game { shown_on: cell },
        };
        let (crowds, map) = (&mut nav.crowds, &nav.grid);
        let id = match kept.map(|kept| kept.id) {
            None => crowds.add(map, self.mover.entity, on_tiles, (position, cell), settings),
            Some(id) if stays => crowds.configure(map, id, settings).map(|()| id),
            Some(id) => crowds
                .teleport(map, id, (position, cell))
                .and_then(|()| crowds.configure(map, id, settings))
                .map(|()| id),
        };
        let id = id.map_err(PathFailure::of_crowd)?;
        if kept.is_none() {
            self.resume(nav, parents, id, location);
        }
        // A body's last place gives its velocity.
        let last = kept.filter(|_| stays && drive == Drive::Physics).map(|kept| kept.translation);
        let place = Membership {
            grid,
            id,
            profile,
            translation: last.unwrap_or(self.transform.translation),
            floor: cell.floor,
            drive,
            gate: kept.and_then(|kept| kept.gate),
            marks_its_cell,
            is_pending: false,
        };
        Ok((place, !stays && matches!(drive, Drive::Game { .. })))
    }

    /// Holds a cell for an occupant whose profile is not ready, so that nobody walks through it meanwhile.
    fn stand_by(
        &self,
        nav: &mut NavGrid,
        parents: &Parents,
        at: Location,
        old: Option<Membership>,
    ) -> Option<Membership> {
        let Location { grid, profile, position, cell } = at;
        if let Some(kept) = self.kept(old, grid).filter(|&kept| self.stays(nav, parents, at, kept))
        {
            return Some(Membership { is_pending: true, ..kept });
        }
        let still = cell_holder();
        Some(Membership {
            grid,
            id: nav.crowds.add(&nav.grid, self.mover.entity, true, (position, cell), still).ok()?,
            profile,
            translation: self.transform.translation,
            floor: cell.floor,
            drive: self.walker.map_or(Drive::Game { shown_on: cell }, |_| Drive::Crowd),
            gate: None,
            marks_its_cell: true,
            is_pending: true,
        })
    }

    /// Its old place, if that is in the crowd that it now belongs to.
    fn kept(&self, old: Option<Membership>, grid: Entity) -> Option<Membership> {
        let on_tiles = self.kind.0.is_some();
        old.filter(|old| old.grid == grid && matches!(old.id, CrowdId::OnTiles(_)) == on_tiles)
    }

    /// Whether its crowd should keep it where it has it. Its height may change freely.
    fn stays(&self, nav: &NavGrid, parents: &Parents, at: Location, kept: Membership) -> bool {
        let Some((point, floor)) = nav.crowds.position(&nav.grid, kept.id) else { return false };
        let distance = point.distance(at.position);
        match kept.drive {
            _ if kept.gate == Some(Gate::Link) => true,
            _ if floor != at.cell.floor => false,
            Drive::Crowd => distance < UNMOVED,
            Drive::Physics => !kept.is_pending,
            // The game may still be sliding it to the cell that it has advanced to.
            Drive::Game { shown_on } => {
                let before = parents
                    .frame(nav, floor, self.parent)
                    .map(|frame| frame.point(kept.translation.as_dvec3()) - nav.bulk(kept.profile));
                at.cell == shown_on
                    || self.path.is_some_and(|path| path.passes(at.position, floor))
                    || before.is_some_and(|before| {
                        distance <= point.distance(before) && distance < SLIDE
                    })
            }
        }
    }

    /// One that was disabled, or lost its map, goes on as it was going.
    fn resume(
        &self,
        nav: &mut NavGrid,
        parents: &Parents,
        id: CrowdId,
        at: Location,
    ) -> Option<()> {
        let heading = nav.frame(at.cell.floor)?.way(self.motion?.heading().as_dvec3());
        match id {
            CrowdId::OnTiles(id) => {
                nav.crowds.on_tiles.resume_step(&nav.grid, id, at.position, heading)
            }
            CrowdId::Free(id) => {
                let frame = parents.frame(nav, at.cell.floor, self.parent)?;
                let heading = self.walker?.first_heading(self.transform, &frame).unwrap_or(heading);
                nav.crowds.free.set_heading(id, heading).ok()
            }
        }
    }

    fn settings(&self) -> CrowdAgent {
        let agent = CrowdAgent::new(self.walker.map_or(Pace::new(0.0), Walker::pace));
        match self.kind {
            (Some(occupant), _) => agent
                .holds_ground(occupant.holds_ground)
                .priority(occupant.priority)
                .follows_closely(occupant.follows_closely),
            (None, Some(body)) => agent
                .holds_ground(body.holds_ground)
                .priority(body.priority)
                .radius(body.radius.into())
                .handling(self.walker.and_then(Walker::handling).unwrap_or_default())
                .layers(bit_of_layer(body.layer))
                .avoids_layers(!body.ignored_layers)
                .avoids_occupants(body.avoids_occupants)
                .moved_by_host(body.is_moved_by_physics),
            (None, None) => agent,
        }
    }
}
