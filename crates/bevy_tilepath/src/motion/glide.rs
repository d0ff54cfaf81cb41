//! The one pass over all walkers. It goes table by table, so that nothing is looked up by entity.

use std::ops::Range;

use bevy::prelude::*;

use super::{
    column::Column,
    pass::{Surroundings, Table},
};
use crate::{agent::*, changes::list_changed, grids::NavGrids, map::OnFloor, prefetch::prefetch};

/// The walkers that need a full look this frame, each with the seconds that it has left of the frame.
#[derive(Resource, Debug, Default)]
pub(super) struct Due(pub Vec<(Entity, f64)>);

/// A step with less than this many seconds to go after the frame may count as ended.
const NEARLY_THERE: f32 = 1e-4;
/// Walkers are taken this many at a time, so that what is fetched for them is still in the cache.
const BATCH: usize = 128;

type Columns = (
    Entity,
    &'static mut Transform,
    &'static mut Glide,
    &'static mut Agent,
    &'static mut Motion,
    Option<&'static mut Path>,
    Option<&'static ChildOf>,
);

/// Carries on every step that goes on as it did, passes plain cells, and lists the other walkers.
pub(super) fn glide(
    time: Res<Time>,
    grids: Res<NavGrids>,
    parents: Res<Parents>,
    mut due: ResMut<Due>,
    mut outbox: ResMut<Outbox>,
    settings: Query<(Entity, Ref<Walker>)>,
    floors: Query<(Entity, Ref<OnFloor>), With<Walker>>,
    mut walkers: Query<Columns, (With<Walker>, Without<Member>)>,
    mut ending: Local<Vec<usize>>,
) {
    let mut edited = Vec::new();
    list_changed(&settings, &mut edited);
    list_changed(&floors, &mut edited);
    for entity in edited {
        walkers.get_mut(entity).into_iter().for_each(|(_, _, mut glide, ..)| glide.wake());
    }
    let (seconds, whole_frame) = (time.delta_secs(), time.delta_secs_f64());
    let has_moved = grids.were_moved || parents.have_moved;
    let least_left = if has_moved { f32::INFINITY } else { seconds + NEARLY_THERE };
    let (mut around, due, outbox) = (Surroundings::new(&grids, &parents), &mut due.0, &mut *outbox);
    for table in walkers.contiguous_iter_mut().into_iter().flatten() {
        let (entities, transforms, mut glides, mut agents, motions, paths, parents) = table;
        let mut table = Table {
            entities,
            transforms: Column::of(transforms),
            glides: glides.bypass_change_detection(),
            agents: agents.bypass_change_detection(),
            motions: Column::of(motions),
            paths: paths.map(Column::of),
            parents,
        };
        // Each batch is passed after the next has glided, which gives its memory time to come.
        for batch in 0..entities.len().div_ceil(BATCH) + 1 {
            let (fetched, [first, end]) =
                (ending.len(), [batch, batch + 1].map(|at| entities.len().min(at * BATCH)));
            table.glide(first..end, seconds, least_left, &mut ending);
            for row in ending.drain(..fetched) {
                let is_plain = !has_moved
                    && table.glides[row].has_placed(table.transforms.values[row].translation);
                let rest = if is_plain {
                    table.pass(row, whole_frame, &mut around, outbox)
                } else {
                    Some(whole_frame)
                };
                due.extend(rest.map(|seconds| (entities[row], seconds)));
            }
        }
    }
}

impl Table<'_> {
    /// Moves the walkers that are as they were left, and have more than `least_left` seconds to go. It lists
    /// the others that are not at rest, and starts fetching what they need.
    #[inline(never)]
    fn glide(
        &mut self,
        rows: Range<usize>,
        seconds: f32,
        least_left: f32,
        ending: &mut Vec<usize>,
    ) {
        let Column { values, ticks } = &mut self.transforms;
        let now = ticks.this_run();
        let (transforms, changed) =
            (&mut values[rows.clone()], &mut ticks.changed_mut()[rows.clone()]);
        let moving = self.glides[rows.clone()].iter_mut().zip(transforms).zip(changed);
        let (mut others, mut count) = ([0; BATCH], 0);
        for (at, ((glide, transform), changed)) in moving.enumerate() {
            if glide.left == f32::INFINITY {
                continue;
            }
            if glide.left > least_left && glide.carry(&mut transform.translation, seconds) {
                *changed = now;
            } else {
                (others[count % BATCH], count) = (at as u16, count + 1);
            }
        }
        for row in others[..count].iter().map(|&at| rows.start + usize::from(at)) {
            self.paths.iter().for_each(|paths| paths.prefetch(row));
            self.motions.prefetch(row);
            prefetch(&self.agents[row].cell);
            ending.push(row);
        }
    }
}
