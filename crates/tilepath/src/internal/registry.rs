//! The ids that a grid has given out, which routes and crowds hold, so that a rewind can bring them back.

use alloc::vec::Vec;

use crate::{
    collections::Slab,
    grid::{Grid, LazyTables},
    map::{Link, LinkId, Profile},
};

/// A grid's links and profiles, each under its id.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub struct Registry {
    links: Slab<Link>,
    profiles: Slab<Profile>,
}

/// That of a new grid.
impl Default for Registry {
    fn default() -> Self {
        let mut profiles = Slab::default();
        profiles.insert(Profile::new());
        Self { links: Slab::default(), profiles }
    }
}

impl Registry {
    /// That of a grid as it is.
    pub fn of(grid: &Grid) -> Self {
        let profiles = grid.profiles.map(|tables| tables.profile.clone());
        Self { links: grid.source.links.clone(), profiles }
    }

    /// Gives a grid these links and profiles and no others. A profile that it has already keeps its tables.
    pub fn restore(&self, grid: &mut Grid) {
        let is_kept = |grid: &Grid, id: LinkId| grid.link(id).as_ref() == self.links.get(id.0);
        let stale: Vec<_> =
            grid.links().map(|(id, _)| id).filter(|&id| !is_kept(grid, id)).collect();
        stale.into_iter().for_each(|id| _ = grid.remove_link(id));
        let before = core::mem::replace(&mut grid.source.links, self.links.clone());
        for (handle, &link) in self.links.iter().filter(|(handle, _)| before.get(*handle).is_none())
        {
            grid.source.links_added += 1;
            grid.relink(LinkId(handle), link, None);
        }

        grid.part_where(|grid, _, partner| {
            self.profiles.get(partner) != Some(&grid.profiles[partner].profile)
        });
        let mut old = core::mem::take(&mut grid.profiles);
        grid.profiles = self.profiles.map(|profile| {
            let same = old.iter().find(|(_, tables)| tables.profile == *profile).map(|(id, _)| id);
            same.and_then(|id| old.remove(id))
                .unwrap_or_else(|| LazyTables::underived(profile.clone()))
        });
    }
}
