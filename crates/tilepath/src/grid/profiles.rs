use alloc::{collections::BTreeSet, vec::Vec};
use core::task::{Poll, ready};

use super::{Grid, LazyTables};
use crate::{
    budget::Budget,
    limits::{MAX_PROFILE_CELLS, MAX_PROFILES},
    map::{GridError, Journal, Profile, ProfileId},
    space::Area,
    tables::Tables,
};

/// Profiles, and the speed-up tables of each.
impl Grid {
    /// What [`Self::set_table_limit`] starts as: 512 MiB.
    pub const DEFAULT_TABLE_LIMIT: usize = 512 << 20;

    /// Adds a kind of mover. A profile equal to one that the grid has gets that one's id.
    ///
    /// The first call that needs to know where it can go takes a pass over the map and about 6 bytes a
    /// cell. [`Self::derive_some`] does that ahead of time, in slices.
    ///
    /// # Errors
    /// If its size or a terrain cost is out of range, or the grid would pass the
    /// [`limits`](crate::limits) on profiles.
    pub fn add_profile(&mut self, profile: Profile) -> Result<ProfileId, GridError> {
        if let Some(id) = self.find_profile(&profile) {
            return Ok(id);
        }
        profile.check(self.topology())?;
        Self::check_profile_count(self.area(), self.profiles.len() + 1)?;
        Ok(ProfileId(self.profiles.insert(LazyTables::underived(profile))))
    }

    /// Removes a profile and frees its tables. On a grid that is prepared in slices, the next calls of
    /// [`Self::prepare_some`] free them.
    ///
    /// # Errors
    /// If the grid has no such profile, or it is the default one.
    pub fn remove_profile(&mut self, id: ProfileId) -> Result<(), GridError> {
        if id == ProfileId::default() {
            return Err(GridError::DefaultProfile);
        }
        let mut removed = self.profiles.remove(id.0).ok_or(GridError::UnknownProfile)?;
        self.part_where(|_, _, partner| partner == id.0);
        self.scrap.add(removed.take().filter(|_| self.is_budgeted));
        Ok(())
    }

    /// A profile, unless it was removed.
    #[inline]
    pub fn profile(&self, id: ProfileId) -> Option<&Profile> {
        Some(&self.profiles.get(id.0)?.profile)
    }

    /// The id of the profile that equals this one, if the grid has it.
    pub fn find_profile(&self, profile: &Profile) -> Option<ProfileId> {
        self.profiles().find(|(_, other)| *other == profile).map(|(id, _)| id)
    }

    /// Every profile, the default one first.
    pub fn profiles(&self) -> impl Iterator<Item = (ProfileId, &Profile)> {
        self.profiles.iter().map(|(id, tables)| (ProfileId(id), &tables.profile))
    }

    /// Whether a profile's pass over the map has been made by [`Self::derive_some`] or by preparing, so that
    /// no call will have to make it. It is so from the start for the default profile, and never for an unknown one.
    ///
    /// Queries do not change the answer, even one that made the pass for itself. So games in lockstep agree
    /// on it, whatever each has asked.
    pub fn is_derived(&self, profile: ProfileId) -> bool {
        self.profiles.get(profile.0).is_some_and(|tables| tables.get().is_some())
    }

    /// Does a slice of the pass over the map that a new profile needs, and says whether it
    /// [is done](Self::is_derived). Queries and edits between slices are fine. An unknown profile has nothing to do.
    pub fn derive_some(&mut self, profile: ProfileId, budget: &mut Budget) -> Poll<()> {
        self.is_budgeted = true;
        let Some(tables) = self.profiles.get_mut(profile.0) else { return Poll::Ready(()) };
        if tables.get().is_none() {
            _ = self.scrap.release_some(budget);
        }
        tables.derive_some(&self.source, budget)
    }

    /// Brings the speed-up tables of every profile up to date now. It changes no route's cost.
    ///
    /// The first call takes about as long as ten floods of the map, and 35 to 45 bytes a cell for each
    /// profile. On weighted or cluttered ground it takes several times as long, and up to 128 bytes a cell
    /// and half a megabyte. A call after a few edits mends only what they touched.
    ///
    /// Profiles that the map cannot tell apart share one set of tables, for as long as that is so. Such are two
    /// that differ only in keys that open nothing, or in terrain that no cell has.
    pub fn prepare(&mut self) {
        let all: Vec<_> = self.profiles().map(|(id, _)| id).collect();
        _ = self.prepare_with_lenders(&all, &mut Budget::unlimited());
    }

    /// Does a slice of [`Self::prepare`] for one profile, and says whether that profile is up to date.
    /// It [derives](Self::derive_some) the profile first. Queries and edits between slices are fine. An
    /// unknown profile has nothing to do.
    pub fn prepare_some(&mut self, profile: ProfileId, budget: &mut Budget) -> Poll<()> {
        self.prepare_some_of(&[profile], budget)
    }

    /// The same for several profiles.
    pub(crate) fn prepare_some_of(
        &mut self,
        profiles: &[ProfileId],
        budget: &mut Budget,
    ) -> Poll<()> {
        self.is_budgeted = true;
        self.prepare_with_lenders(profiles, budget)
    }

    /// Each gets one turn, however many borrow from it, since its tables count turns to tell how still the map is.
    fn prepare_with_lenders(&mut self, profiles: &[ProfileId], budget: &mut Budget) -> Poll<()> {
        let mut is_done = true;
        for &profile in profiles {
            is_done &= self.prepare_one(profile, budget).is_ready();
        }
        let lenders = profiles.iter().map(|&profile| self.lender_of(profile));
        for lender in lenders.filter(|it| !profiles.contains(it)).collect::<BTreeSet<_>>() {
            is_done &= self.prepare_one(lender, budget).is_ready();
        }
        if is_done { Poll::Ready(()) } else { Poll::Pending }
    }

    fn prepare_one(&mut self, profile: ProfileId, budget: &mut Budget) -> Poll<()> {
        let released = self.scrap.release_some(budget);
        let derived = self.profiles.iter().filter_map(|(_, tables)| tables.get());
        let room = self.table_limit.saturating_sub(derived.map(Tables::prepared_bytes).sum());
        let Some(tables) = self.profiles.get_mut(profile.0) else { return Poll::Ready(()) };
        ready!(tables.derive_some(&self.source, budget));
        ready!(self.seek_lender(profile.0, budget));
        let is_borrowing = self.lender_of(profile) != profile;
        let tables = self.profiles[profile.0].get_mut().expect("it has just been derived");
        ready!(if is_borrowing {
            tables.prepare_basics(budget)
        } else {
            tables.prepare(room, budget)
        });
        released
    }

    /// Caps the bytes that preparing may take, for all profiles together. A table that does not fit is
    /// not built, and its profile's searches are slower but as exact. A change drops the tables there are.
    pub fn set_table_limit(&mut self, bytes: usize) {
        if core::mem::replace(&mut self.table_limit, bytes) != bytes {
            self.journal = Journal::default();
            self.profiles
                .iter_mut()
                .filter_map(|(_, tables)| tables.get_mut())
                .for_each(Tables::unprepare);
        }
    }

    pub(crate) fn check_profile_count(area: Area, count: usize) -> Result<(), GridError> {
        let limit = (MAX_PROFILE_CELLS / area.cell_count()).min(MAX_PROFILES as u64) as usize;
        if count > limit { Err(GridError::TooManyProfiles { limit }) } else { Ok(()) }
    }
}
