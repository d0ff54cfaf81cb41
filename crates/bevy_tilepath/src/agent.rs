//! The components and events of agents.

mod crowd;
mod events;
mod glide;
mod goal;
mod order;
mod outbox;
mod parents;
mod path;
mod patrol;
mod request;
mod status;
mod walker;

pub use self::{
    crowd::{Avoidance, Occupant},
    events::{Arrived, CellEntered, LinkReached, PathFailed, PathFound},
    goal::{Goal, Place},
    path::Path,
    patrol::Patrol,
    request::{NavProfile, PathRequest},
    status::{PathFailure, PathStatus},
    walker::{Motion, Walker},
};
pub(crate) use self::{
    crowd::{Departures, Member, Membership},
    glide::Glide,
    goal::PlaceKind,
    order::{Agent, Pursuer, Queue, RETREAT_REACH},
    outbox::{Notice, Outbox, deliver},
    parents::{Parents, note_parents},
    patrol::patrol,
};
