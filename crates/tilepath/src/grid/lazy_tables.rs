//! A profile, whose view is derived when it is first needed or in slices.

use alloc::boxed::Box;
use core::task::{Poll, ready};

use super::sharing::Sharing;
use crate::{
    budget::Budget,
    collections::Lazy,
    map::{Edit, Profile, Source},
    movement::ViewDraft,
    tables::Tables,
};

/// How far the sliced derivation has come. Only calls through `&mut` change it, so it is the same in two
/// games that make the same edits, whatever each of them has asked of its grid.
#[derive(Clone, Debug)]
enum Derivation {
    Unstarted,
    Drafting(Box<ViewDraft>),
    /// The view is whole, and its basic tables are being built.
    Finishing(Box<Tables>),
    Done(Box<Tables>),
}

#[derive(Clone, Debug)]
pub(crate) struct LazyTables {
    pub profile: Profile,
    pub(super) sharing: Sharing,
    derivation: Derivation,
    /// Made by a call that could not wait. Edits keep it up to date until the derivation takes its place.
    stand_in: Lazy<Tables>,
}

impl LazyTables {
    pub fn underived(profile: Profile) -> Self {
        Self {
            profile,
            sharing: Sharing::default(),
            derivation: Derivation::Unstarted,
            stand_in: Lazy::default(),
        }
    }

    pub fn derived(tables: Tables) -> Self {
        let profile = tables.view.rule.profile.clone();
        Self { derivation: Derivation::Done(Box::new(tables)), ..Self::underived(profile) }
    }

    /// The tables, which are derived now if need be.
    #[inline]
    pub fn force(&self, source: &Source) -> &Tables {
        self.get().unwrap_or_else(|| self.make_stand_in(source))
    }

    #[cold]
    fn make_stand_in(&self, source: &Source) -> &Tables {
        self.stand_in.get_or_make(|| Tables::new(source, self.profile.clone()))
    }

    /// The tables, if the derivation is done.
    #[inline]
    pub fn get(&self) -> Option<&Tables> {
        if let Derivation::Done(tables) = &self.derivation { Some(tables) } else { None }
    }

    pub fn get_mut(&mut self) -> Option<&mut Tables> {
        if let Derivation::Done(tables) = &mut self.derivation { Some(tables) } else { None }
    }

    /// Leaves the profile underived, and hands over its tables if the derivation was done.
    pub fn take(&mut self) -> Option<Tables> {
        self.sharing = Sharing::default();
        self.stand_in = Lazy::default();
        match core::mem::replace(&mut self.derivation, Derivation::Unstarted) {
            Derivation::Done(tables) => Some(*tables),
            _ => None,
        }
    }

    pub fn derive_some(&mut self, source: &Source, budget: &mut Budget) -> Poll<()> {
        loop {
            match &mut self.derivation {
                Derivation::Unstarted if budget.is_spent() => return Poll::Pending,
                Derivation::Unstarted => {}
                Derivation::Drafting(draft) => {
                    ready!(draft.advance(source, &source.links, None, budget))
                }
                Derivation::Finishing(tables) => ready!(tables.build_basics(budget)),
                Derivation::Done(_) => return Poll::Ready(()),
            }
            self.derivation = match core::mem::replace(&mut self.derivation, Derivation::Unstarted)
            {
                Derivation::Unstarted => {
                    Derivation::Drafting(Box::new(ViewDraft::new(source, self.profile.clone())))
                }
                Derivation::Drafting(draft) => {
                    Derivation::Finishing(Box::new(Tables::over(draft.finish())))
                }
                Derivation::Finishing(tables) | Derivation::Done(tables) => {
                    self.stand_in = Lazy::default();
                    Derivation::Done(tables)
                }
            };
        }
    }

    pub fn edited(&mut self, source: &Source, edit: Edit) {
        self.stand_in.update(|tables| tables.edited(source, edit));
        match &mut self.derivation {
            Derivation::Unstarted => {}
            Derivation::Drafting(draft) => draft.edited(source, edit),
            Derivation::Finishing(tables) | Derivation::Done(tables) => tables.edited(source, edit),
        }
    }

    /// What it holds, or will hold once it is derived.
    pub fn bytes(&self, source: &Source) -> usize {
        let stand_in = self.stand_in.get().map(Tables::bytes);
        match &self.derivation {
            Derivation::Unstarted => {
                stand_in.unwrap_or_else(|| Tables::bytes_for(source, &self.profile))
            }
            Derivation::Done(tables) => tables.bytes(),
            _ => stand_in.unwrap_or(0) + Tables::bytes_for(source, &self.profile),
        }
    }
}
