//! The rules of the game. They need no window.

mod alarm;
mod guards;
mod level;
mod orders;
mod progress;
mod walls;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

pub use self::{
    alarm::{Blast, Fuse},
    guards::{Guard, Mood, Watched},
    level::{InLevel, Prop, Spy, TILE, center, leave, start},
    orders::{Order, Plans, Tactic},
    progress::{Outcome, Play},
};

/// The systems of the rules.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rules;

/// Adds the rules, and the pathfinding that they use.
pub fn plugin(app: &mut App) {
    let rules = (
        walls::toggle,
        guards::look,
        guards::decide,
        orders::take,
        orders::keep_sneaking,
        alarm::burn,
        alarm::send_guards,
        progress::judge,
    );
    app.add_plugins(PathfindingPlugin::default())
        .add_message::<Order>()
        .init_resource::<Tactic>()
        .init_resource::<Watched>()
        .add_observer(progress::pick_up)
        .add_observer(orders::arrive)
        .add_systems(
            Update,
            rules.chain().in_set(Rules).before(PathfindingSystems::Sync).run_if(Play::is_on),
        );
}
