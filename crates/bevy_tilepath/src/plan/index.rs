use bevy::{ecs::entity::EntityHashMap, platform::collections::HashMap, prelude::*};
use tilepath::{Area, Follower, Grid, Revision, Route};

use crate::{agent::Path, grids};

pub(crate) type Bucket = grids::Bucket<5>;

/// The buckets that a route passes through.
pub(crate) fn buckets_of(route: &Route) -> Vec<Bucket> {
    let (mut buckets, mut last) = (Vec::with_capacity(32), None::<Area>);
    for area in route.areas(0).map(Bucket::span) {
        let known = last.replace(area);
        if known != Some(area) {
            buckets.extend(
                area.cells()
                    .filter(|&bucket| !known.is_some_and(|known| known.contains(bucket)))
                    .map(grids::Bucket),
            );
        }
    }
    buckets
}

#[derive(Debug, Default)]
struct GridIndex {
    /// Each path by its serial. Those that have been replaced are dropped when the index is made afresh.
    buckets: HashMap<Bucket, Vec<(u64, Entity)>>,
    watched: Revision,
}

/// Finds the paths near an edit, so that an edit need not look at the others.
#[derive(Resource, Debug, Default)]
pub(crate) struct PathIndex {
    grids: EntityHashMap<GridIndex>,
    serials: u64,
    /// How many paths have entries, gone or not.
    listed: usize,
}

impl PathIndex {
    /// Makes a path, and lists it under its buckets.
    pub fn path(
        &mut self,
        entity: Entity,
        grid: Entity,
        follower: Follower,
        buckets: &[Bucket],
    ) -> Path {
        self.serials += 1;
        self.listed += 1;
        let (serial, index) = (self.serials, self.grids.entry(grid).or_default());
        for &bucket in buckets {
            index.buckets.entry(bucket).or_default().push((serial, entity));
        }
        Path { follower, grid, serial, announced: 0 }
    }

    /// Drops the entries of paths that are gone, once they are most of them. `alive` is how many are not.
    pub(super) fn tidy(
        &mut self,
        alive: usize,
        has_grid: impl Fn(Entity) -> bool,
        is_current: impl Fn(u64, Entity) -> bool,
    ) {
        self.grids.retain(|&grid, _| has_grid(grid));
        if self.listed <= 2 * alive + 256 {
            return;
        }
        self.listed = alive;
        for index in self.grids.values_mut() {
            index
                .buckets
                .values_mut()
                .for_each(|paths| paths.retain(|&(serial, entity)| is_current(serial, entity)));
            index.buckets.retain(|_, paths| !paths.is_empty());
        }
    }

    /// The paths that the edits since the last call may have touched, oldest first. With `all`, every path.
    pub(super) fn near_edits(
        &mut self,
        entity: Entity,
        grid: &Grid,
        all: bool,
    ) -> Vec<(u64, Entity)> {
        let index = self.grids.entry(entity).or_default();
        let mut paths: Vec<_> = match grid
            .edits_since(std::mem::replace(&mut index.watched, grid.revision()))
            .filter(|_| !all)
        {
            Some(edits) => {
                let reach = || {
                    grid.profiles().map(|(_, profile)| profile.footprint()).max().unwrap_or(1) + 2
                };
                let mut near: Vec<_> =
                    edits.flat_map(|cell| Bucket::over(Area::from(cell).grown(reach()))).collect();
                near.sort_unstable();
                near.dedup();
                near.into_iter()
                    .filter_map(|bucket| index.buckets.get(&bucket))
                    .flatten()
                    .copied()
                    .collect()
            }
            None => index.buckets.values().flatten().copied().collect(),
        };
        paths.sort_unstable();
        paths.dedup();
        paths
    }
}
