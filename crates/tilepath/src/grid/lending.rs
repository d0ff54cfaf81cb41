//! Lets profiles that the map cannot tell apart use one set of speed-up tables.
//!
//! Keys that open no lock, or a ban on terrain that the map lacks, leave a profile with the same moves as
//! another. It then keeps only its view and its regions, and searches by the tables of the other, its lender.
//! The first edit that the two meet differently ends that.

use alloc::vec::Vec;
use core::task::Poll;

use super::{Grid, sharing::Sharing};
use crate::{
    budget::Budget,
    collections::Handle,
    map::{Edit, Link, Profile, ProfileId, Source},
    space::Area,
    tables::Tables,
};

/// Comparing what two profiles make of this many tiles or links takes a step.
const COMPARISONS_PER_STEP: u64 = 4;

/// Two profiles on one map.
struct Pair<'a> {
    source: &'a Source,
    profiles: [&'a Profile; 2],
}

impl Pair<'_> {
    fn agree<T: PartialEq>(&self, on: impl Fn(&Profile) -> T) -> bool {
        on(self.profiles[0]) == on(self.profiles[1])
    }

    /// Turns are in no table, but they decide which tables are built.
    fn agree_on_steps(&self) -> bool {
        let topology = self.source.layout.topology;
        self.agree(|it| (it.size, it.diagonals_on(topology), it.turn_cost > 0))
            && (self.source.heights.is_untouched() || self.agree(|it| (it.climb, it.slope_cost)))
    }

    fn agree_on_tiles(&self, area: Area) -> bool {
        let mut tiles = self.source.layout.vertices(area).map(|vertex| self.source.tile(vertex));
        tiles.all(|tile| self.agree(|it| (it.cost_of(tile), it.door_of(tile))))
    }

    fn agree_on_link(&self, link: &Link) -> bool {
        self.agree(|it| it.may_take(link))
    }
}

impl Grid {
    /// The profile whose speed-up tables this one searches by, which may be itself.
    #[inline]
    pub(crate) fn lender_of(&self, profile: ProfileId) -> ProfileId {
        match self.profiles.get(profile.0).map(|tables| &tables.sharing) {
            Some(&Sharing::Borrowing { lender }) => ProfileId(lender),
            _ => profile,
        }
    }

    /// The tables that a profile borrows, if it does.
    #[inline]
    pub(crate) fn borrowed_tables(&self, profile: ProfileId) -> Option<&Tables> {
        Some(self.lender_of(profile)).filter(|&it| it != profile).and_then(|it| self.tables(it))
    }

    /// Ready once a derived profile has a lender, or is known to need tables of its own.
    pub(super) fn seek_lender(&mut self, id: Handle, budget: &mut Budget) -> Poll<()> {
        while !matches!(self.profiles[id].sharing, Sharing::Borrowing { .. } | Sharing::Owning) {
            let sharing = core::mem::take(&mut self.profiles[id].sharing);
            let is_held_up = budget.is_spent() && sharing.partner().is_some();
            self.profiles[id].sharing =
                if is_held_up { sharing } else { self.seek_on(id, sharing, budget) };
            if is_held_up {
                return Poll::Pending;
            }
        }
        Poll::Ready(())
    }

    fn seek_on(&self, id: Handle, mut sharing: Sharing, budget: &mut Budget) -> Sharing {
        match sharing {
            Sharing::Seeking { unlike } => match self.candidate_for(id, &unlike) {
                Some(candidate) => return Sharing::Comparing { unlike, candidate, rows: 0 },
                None => return Sharing::Owning,
            },
            Sharing::Comparing { candidate, ref mut rows, .. }
                if *rows < self.area().row_count() =>
            {
                let row = self.area().band(*rows, 1);
                budget.spend(row.cell_count().div_ceil(COMPARISONS_PER_STEP));
                *rows += 1;
                if !self.pair(id, candidate).agree_on_tiles(row) {
                    sharing.part();
                }
            }
            Sharing::Comparing { candidate, .. } => {
                let (pair, links) = (self.pair(id, candidate), &self.source.links);
                budget.spend(links.len() as u64 / COMPARISONS_PER_STEP);
                if links.iter().all(|(_, link)| pair.agree_on_link(link)) {
                    return Sharing::Borrowing { lender: candidate };
                }
                sharing.part();
            }
            Sharing::Borrowing { .. } | Sharing::Owning => {}
        }
        sharing
    }

    /// The default profile is never removed, so it never borrows, and is the first to be asked.
    fn candidate_for(&self, id: Handle, unlike: &[Handle]) -> Option<Handle> {
        let default = ProfileId::default().0;
        let owners = self.profiles.iter().filter(|&(other, tables)| {
            tables.get().is_some()
                && (other == default || matches!(tables.sharing, Sharing::Owning))
        });
        let mut untried = owners.map(|(other, _)| other).filter(|other| !unlike.contains(other));
        untried.find(|&other| id != default && self.pair(id, other).agree_on_steps())
    }

    fn pair(&self, id: Handle, other: Handle) -> Pair<'_> {
        Pair { source: &self.source, profiles: [id, other].map(|it| &self.profiles[it].profile) }
    }

    /// Parts the profiles that an edit tells apart.
    pub(super) fn review_sharing(&mut self, edit: Edit) {
        self.part_where(|grid, id, partner| {
            let pair = grid.pair(id, partner);
            match edit {
                Edit::Cells(area) => !(pair.agree_on_steps() && pair.agree_on_tiles(area)),
                Edit::Link { new, .. } => new.is_some_and(|link| !pair.agree_on_link(&link)),
            }
        });
    }

    /// Parts each profile from its partner if they pass a test.
    pub(crate) fn part_where(&mut self, test: impl Fn(&Self, Handle, Handle) -> bool) {
        let pairs = self.profiles.iter().filter_map(|(id, it)| Some((id, it.sharing.partner()?)));
        let parted: Vec<_> = pairs.filter(|&(id, partner)| test(self, id, partner)).collect();
        parted.into_iter().for_each(|(id, _)| self.profiles[id].sharing.part());
    }
}
