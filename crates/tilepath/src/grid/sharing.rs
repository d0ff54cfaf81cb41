//! How far a profile has come in its search for tables to borrow.

use alloc::vec::Vec;

use crate::collections::Handle;

/// Whose speed-up tables a profile uses.
#[derive(Clone, Debug)]
pub(super) enum Sharing {
    /// It has none yet, and knows these profiles to differ from it.
    Seeking {
        unlike: Vec<Handle>,
    },
    /// It has found no difference from a candidate in this many rows.
    Comparing {
        unlike: Vec<Handle>,
        candidate: Handle,
        rows: u32,
    },
    Borrowing {
        lender: Handle,
    },
    Owning,
}

impl Default for Sharing {
    fn default() -> Self {
        Self::Seeking { unlike: Vec::new() }
    }
}

impl Sharing {
    /// The profile that every edit must be compared for.
    pub fn partner(&self) -> Option<Handle> {
        match *self {
            Self::Comparing { candidate: other, .. } | Self::Borrowing { lender: other } => {
                Some(other)
            }
            Self::Seeking { .. } | Self::Owning => None,
        }
    }

    pub fn part(&mut self) {
        let partner = self.partner();
        let mut unlike = match core::mem::take(self) {
            Self::Comparing { unlike, .. } => unlike,
            _ => Vec::new(),
        };
        unlike.extend(partner);
        *self = Self::Seeking { unlike };
    }
}
