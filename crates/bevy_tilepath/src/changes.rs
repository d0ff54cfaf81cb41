//! Finds changed components among very many.

use bevy::{
    ecs::{
        change_detection::Tick,
        query::{ArchetypeFilter, QueryFilter},
    },
    prelude::*,
};

use crate::prefetch::prefetch;

const BLOCK: usize = 256;
/// Ticks are fetched this many blocks ahead.
const AHEAD: usize = 4;

/// The `Changed` filter tests one tick at a time. This rules them out in blocks, with vector instructions.
pub(crate) fn list_changed<T: Component, F: QueryFilter + ArchetypeFilter>(
    query: &Query<(Entity, Ref<T>), F>,
    changed: &mut Vec<Entity>,
) {
    for (entities, values) in query.contiguous_iter().into_iter().flatten() {
        let (last, now) = (values.last_run_tick(), values.this_run_tick());
        let is_changed = |tick: &Tick| tick.is_newer_than(last, now);
        let is_long_ago = (now.get().wrapping_sub(last.get()) as i32) < 0;
        let all = values.changed_ticks_slice();
        for (block, (entities, ticks)) in entities.chunks(BLOCK).zip(all.chunks(BLOCK)).enumerate()
        {
            // The processor does not read ahead into another page by itself.
            all.get((block + AHEAD) * BLOCK..)
                .and_then(<[_]>::first_chunk::<BLOCK>)
                .into_iter()
                .for_each(prefetch);
            // A later tick sets the top bit of its difference. So does a very old one, which the exact test drops.
            let differences =
                ticks.iter().fold(0, |all, tick| all | last.get().wrapping_sub(tick.get()));
            if is_long_ago || (differences as i32) < 0 {
                let ticked = entities.iter().zip(ticks).filter(|(_, tick)| is_changed(tick));
                changed.extend(ticked.map(|(&entity, _)| entity));
            }
        }
    }
}
