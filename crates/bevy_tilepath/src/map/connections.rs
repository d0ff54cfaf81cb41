use bevy::prelude::*;
use tilepath::{Cell, Key, Link, LinkKind};

use crate::mirror::CellMirror;

/// A step between any two cells: stairs, a ladder, a teleporter. Spawn it as an entity of its own, and
/// despawn that to remove it. It waits for both of its ends to be on the grid.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[must_use]
pub struct NavLink {
    from: CellMirror,
    to: CellMirror,
    cost: u32,
    two_way: bool,
    kind: u8,
    lock: Option<u8>,
    /// No mover takes it while this is false.
    pub enabled: bool,
}

impl NavLink {
    /// A link that leads from `from` to `to` only. Its cost is in straight steps, and may be 0.
    pub fn one_way(from: Cell, to: Cell, cost: u32) -> Self {
        Self {
            from: from.into(),
            to: to.into(),
            cost,
            two_way: false,
            kind: 0,
            lock: None,
            enabled: true,
        }
    }

    /// A link that leads both ways at the same cost.
    pub fn two_way(a: Cell, b: Cell, cost: u32) -> Self {
        Self { two_way: true, ..Self::one_way(a, b, cost) }
    }

    /// Its kind, which a profile may forbid.
    pub fn kind(self, kind: LinkKind) -> Self {
        Self { kind: kind.0, ..self }
    }

    /// The key that a mover needs to take it.
    pub fn lock(self, key: Key) -> Self {
        Self { lock: Some(key.0), ..self }
    }

    /// The link as the grid holds it.
    pub fn link(&self) -> Link {
        let mut link = Link::one_way(self.from.into(), self.to.into(), self.cost);
        (link.two_way, link.kind, link.lock, link.enabled) =
            (self.two_way, LinkKind(self.kind), self.lock.map(Key), self.enabled);
        link
    }
}

/// A link from (0, 0) to itself, for editors to fill in.
impl Default for NavLink {
    fn default() -> Self {
        Self::two_way(Cell::default(), Cell::default(), 1)
    }
}

/// A rule on the edge between two neighbouring cells. Spawn it as an entity of its own, and despawn that
/// to remove it. Where several name one edge, all of them hold.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct NavEdge {
    from: CellMirror,
    to: CellMirror,
    one_way: bool,
}

impl NavEdge {
    /// A thin wall, which cannot be crossed.
    pub fn wall(a: Cell, b: Cell) -> Self {
        Self { from: a.into(), to: b.into(), one_way: false }
    }

    /// A ledge, which can be crossed from `from` to `to` and not back.
    pub fn one_way(from: Cell, to: Cell) -> Self {
        Self { one_way: true, ..Self::wall(from, to) }
    }

    /// The steps that it forbids.
    pub(crate) fn bans(self) -> impl Iterator<Item = [Cell; 2]> {
        let (from, to) = (self.from.into(), self.to.into());
        [[to, from], [from, to]].into_iter().take(if self.one_way { 1 } else { 2 })
    }
}
