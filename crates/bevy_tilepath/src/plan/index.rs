//! Finds the paths near an edit, so that an edit need not look at the others.

use bevy::{ecs::entity::EntityHashMap, platform::collections::HashMap, prelude::*};
use tilepath::{Area, Cell, Follower, Grid, Revision};

use crate::{agent::Path, grids};

type Bucket = grids::Bucket<5>;

/// A path, by its serial and its agent.
type Listing = (u64, Entity);

/// The paths that one lane made, or that crowds did. Each lane has its own, so that threads can list
/// paths side by side.
#[derive(Debug)]
pub(crate) struct Shelf {
    /// By grid. Paths that have been replaced stay until the index is tidied.
    buckets: EntityHashMap<HashMap<Bucket, Vec<Listing>>>,
    next_serial: u64,
    shelves: u64,
    /// How many paths it has listed since it was last tidied.
    listed: usize,
}

impl Shelf {
    /// Makes a path, and lists it under each bucket that it passes through.
    pub fn path(&mut self, entity: Entity, grid: Entity, follower: Follower) -> Path {
        let (serial, buckets) = (self.next_serial, self.buckets.entry(grid).or_default());
        (self.next_serial, self.listed) = (serial + self.shelves, self.listed + 1);
        let mut last = None::<Area>;
        for area in follower.route().areas(0).map(Bucket::span) {
            let (known, [min, max]) = (last.replace(area), area.into());
            for y in min.y..max.y + 1 {
                for bucket in (min.x..max.x + 1).map(|x| Cell::new(x, y).on_floor(min.floor)) {
                    if !known.is_some_and(|known| known.contains(bucket)) {
                        buckets.entry(grids::Bucket(bucket)).or_default().push((serial, entity));
                    }
                }
            }
        }
        Path { follower, grid, serial, announced: 0 }
    }
}

#[derive(Resource, Debug)]
pub(crate) struct PathIndex {
    /// That of the crowds, and then one for each lane.
    shelves: Vec<Shelf>,
    watched: EntityHashMap<Revision>,
    /// How many paths were alive when it was last tidied.
    kept: usize,
}

impl PathIndex {
    pub fn new(lanes: usize) -> Self {
        let shelves = lanes as u64 + 1;
        let shelf = |next_serial| Shelf { buckets: default(), next_serial, shelves, listed: 0 };
        Self { shelves: (0..shelves).map(shelf).collect(), watched: default(), kept: 0 }
    }

    pub(super) fn for_lanes(&mut self) -> &mut [Shelf] {
        &mut self.shelves[1..]
    }

    pub fn for_crowds(&mut self) -> &mut Shelf {
        &mut self.shelves[0]
    }

    /// Drops the entries of paths that are gone, once they are most of them. `alive` is how many are not.
    pub(super) fn tidy(
        &mut self,
        alive: usize,
        has_grid: impl Fn(Entity) -> bool,
        is_current: impl Fn(u64, Entity) -> bool,
    ) {
        self.watched.retain(|&grid, _| has_grid(grid));
        self.shelves.iter_mut().for_each(|shelf| shelf.buckets.retain(|&grid, _| has_grid(grid)));
        if self.kept + self.shelves.iter().map(|shelf| shelf.listed).sum::<usize>()
            <= 2 * alive + 256
        {
            return;
        }
        self.kept = alive;
        for shelf in &mut self.shelves {
            shelf.listed = 0;
            for buckets in shelf.buckets.values_mut() {
                buckets.retain(|_, paths| {
                    paths.retain(|&(serial, entity)| is_current(serial, entity));
                    !paths.is_empty()
                });
            }
        }
    }

    /// The paths that the edits since the last call may have touched, roughly oldest first. With `all`, every path.
    pub(super) fn near_edits(&mut self, entity: Entity, grid: &Grid, all: bool) -> Vec<Listing> {
        let watched = self.watched.insert(entity, grid.revision()).unwrap_or_default();
        let shelves = self.shelves.iter().filter_map(|shelf| shelf.buckets.get(&entity));
        let mut paths: Vec<_> = match grid.edits_since(watched).filter(|_| !all) {
            Some(edits) => {
                let reach = || {
                    grid.profiles().map(|(_, profile)| profile.footprint()).max().unwrap_or(1) + 2
                };
                let mut near: Vec<_> =
                    edits.flat_map(|cell| Bucket::over(Area::from(cell).grown(reach()))).collect();
                near.sort_unstable();
                near.dedup();
                let listed =
                    shelves.flat_map(|buckets| near.iter().filter_map(|at| buckets.get(at)));
                listed.flatten().copied().collect()
            }
            None => shelves.flat_map(HashMap::values).flatten().copied().collect(),
        };
        paths.sort_unstable();
        paths.dedup();
        paths
    }
}
