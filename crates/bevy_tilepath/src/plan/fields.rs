//! Decides which goals deserve a shared field: those whose searches have cost as much as a field would.

use bevy::{platform::collections::HashMap, prelude::*};
use tilepath::{Budget, Field, Goal, ProfileId};

use super::{lanes::Answer, resolve::Job};
use crate::grids::{NavGrids, SharedField};

/// A goal needs this many searches, however dear they were.
const FEWEST_SEARCHES: u32 = 8;
/// The most fields of one grid, and the most bytes that they may take together.
const MOST_FIELDS: usize = 16;
const MOST_BYTES: u64 = 128 << 20;
/// A field is dropped after this many frames without use.
const IDLE_FRAMES: u32 = 1800;
/// The tally starts again when it holds this many goals.
const MOST_GOALS: usize = 2048;

/// The searches and the work that each goal has had.
#[derive(Debug, Default)]
pub(super) struct Demand(HashMap<(Entity, ProfileId, Goal), (u32, u64)>);

impl Demand {
    pub fn count(
        &mut self,
        grids: &mut NavGrids,
        job: &Job,
        Answer { work, result, used_field }: &Answer,
    ) {
        let is_whole = result.as_ref().is_ok_and(|path| !path.route().is_partial());
        let Some(nav) =
            grids.grids.get_mut(&job.grid).filter(|_| job.can_share && is_whole && !used_field)
        else {
            return;
        };
        if self.0.len() >= MOST_GOALS {
            self.0.clear();
        }
        let (key, cells) =
            ((job.grid, job.profile, job.query.goal().clone()), nav.grid.area().cell_count());
        let (searches, spent) = self.0.entry(key.clone()).or_default();
        (*searches, *spent) = (*searches + 1, *spent + work);
        if *searches < FEWEST_SEARCHES || *spent < cells {
            return;
        }
        self.0.remove(&key);
        let room = MOST_FIELDS.min((MOST_BYTES / (8 * cells)) as usize);
        if room > 0 && !nav.fields.iter().any(|shared| job.can_use(shared)) {
            nav.fields.sort_by_key(|shared| shared.unused);
            nav.fields.truncate(room - 1);
            let field = Field::toward(key.2.clone()).profile(job.profile);
            nav.fields.push(SharedField { profile: job.profile, goal: key.2, field, unused: 0 });
        }
    }
}

/// Brings the field that could answer a job up to date, as far as the budget goes.
pub(super) fn freshen(grids: &mut NavGrids, job: &Job, budget: &mut Budget) {
    if let Some(nav) = grids.grids.get_mut(&job.grid)
        && let Some(shared) = nav.fields.iter_mut().find(|shared| job.can_use(shared))
    {
        shared.unused = 0;
        if !shared.field.is_up_to_date(&nav.grid) {
            _ = shared.field.update_some(&nav.grid, budget);
        }
    }
}

pub(super) fn age(grids: &mut NavGrids) {
    for nav in grids.grids.values_mut() {
        nav.fields.retain_mut(|shared| {
            shared.unused += 1;
            shared.unused < IDLE_FRAMES && nav.grid.profile(shared.profile).is_some()
        });
    }
}
