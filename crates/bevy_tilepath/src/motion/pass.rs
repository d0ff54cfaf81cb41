//! Takes a walker through the centre of a cell and on to its next step, when there is no more to it than that.

use bevy::prelude::*;
use tilepath::{Point, ProfileId, Stride};

use super::column::Column;
use crate::{
    agent::*,
    grids::{Frame, NavGrids},
};

/// A walker this many cells short of a step has reached it, as it has for a `Follower`.
const REACHED: f32 = 1e-4;

/// What decides where a walker's points lie: its grid, profile, floor and parent.
type Whereabouts = (Entity, ProfileId, i32, Option<Entity>);

struct Frames {
    in_parent: Frame,
    in_world: Frame,
    bulk: Point,
}

/// Finds frames, and keeps the last, which the next walker most likely shares.
pub(super) struct Surroundings<'a> {
    grids: &'a NavGrids,
    parents: &'a Parents,
    last: Option<(Whereabouts, Frames)>,
}

impl<'a> Surroundings<'a> {
    pub fn new(grids: &'a NavGrids, parents: &'a Parents) -> Self {
        Self { grids, parents, last: None }
    }

    #[inline(always)]
    fn frames(&mut self, path: &Path, floor: i32, parent: Option<&ChildOf>) -> Option<&Frames> {
        let key = (path.grid, path.route().profile(), floor, parent.map(ChildOf::parent));
        if self.last.as_ref().is_none_or(|last| last.0 != key) {
            let nav = self.grids.get(path.grid)?;
            let (in_parent, in_world) =
                (self.parents.frame(nav, floor, parent)?, *nav.frame(floor)?);
            self.last = Some((key, Frames { in_parent, in_world, bulk: nav.bulk(key.1) }));
        }
        self.last.as_ref().map(|last| &last.1)
    }
}

/// The components of the walkers in one table.
pub(super) struct Table<'w> {
    pub entities: &'w [Entity],
    pub transforms: Column<'w, Transform>,
    pub glides: &'w mut [Glide],
    pub agents: &'w mut [Agent],
    pub motions: Column<'w, Motion>,
    pub paths: Option<Column<'w, Path>>,
    pub parents: Option<&'w [ChildOf]>,
}

impl Table<'_> {
    /// Moves a walker whose glide is about to end. If it needs a full look after all, this returns the
    /// seconds that it has left of the frame.
    #[inline(always)]
    pub fn pass(
        &mut self,
        row: usize,
        seconds: f64,
        around: &mut Surroundings,
        outbox: &mut Outbox,
    ) -> Option<f64> {
        let glide = &mut self.glides[row];
        let (Some(paths), Some(pace)) = (&mut self.paths, glide.pace()) else {
            return Some(seconds);
        };
        let (path, parent) = (paths.change(row), self.parents.map(|parents| &parents[row]));
        if !glide.ends_within(seconds as f32, REACHED) || glide.stamp != path.stamp() {
            return Some(seconds);
        }
        let Some((step, Stride::Walking { to, seconds: whole, .. })) = path.follower.pass(pace)
        else {
            return Some(seconds);
        };
        (path.announced, glide.stamp) = (step.index(), path.stamp());
        // It is a new cell for sure, so the old one need not be read.
        self.agents[row].cell = Some(step.cell());
        outbox.entered.push(CellEntered { entity: self.entities[row], cell: step.cell() });
        let (rest, velocity) =
            ((seconds - f64::from(glide.left)).max(0.0), (to - step.point()) * (1.0 / whole));
        let frames = around.frames(path, step.cell().floor, parent).filter(|_| whole > 2.0 * rest);
        let onward = frames.and_then(|frames| {
            let next =
                glide.redirected(&frames.in_parent, to + frames.bulk, velocity, whole - rest)?;
            Some((next, frames.in_world.vector(velocity).as_vec3()))
        });
        let translation = &mut self.transforms.change(row).translation;
        let Some((next, velocity)) = onward else {
            glide.left = 0.0;
            glide.place(translation);
            return Some(rest);
        };
        *glide = next;
        glide.place(translation);
        if velocity != self.motions.values[row].velocity() {
            *self.motions.change(row) = self.motions.values[row].with_velocity(velocity);
        }
        None
    }
}
