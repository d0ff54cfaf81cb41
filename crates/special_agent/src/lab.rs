//! The search lab: the real search, one step at a time.

mod board;
pub mod colors;
mod compare;
mod generate;
mod input;
mod panel;
mod picture;
mod run;
mod zoomed;

use bevy::prelude::*;

pub use self::{
    board::{Board, Brush},
    compare::Comparison,
    run::{Action, Lab, METHODS},
};
use crate::ui::Screen;

pub(crate) fn plugin(app: &mut App) {
    let each_frame = (
        input::press,
        input::paint,
        input::pan_and_zoom,
        advance,
        picture::update,
        zoomed::draw,
        panel::update,
    );
    app.add_systems(
        OnEnter(Screen::Lab),
        (enter, panel::spawn, picture::spawn, input::fit).chain(),
    )
    .add_systems(Update, each_frame.chain().run_if(in_state(Screen::Lab)));
}

fn enter(world: &mut World) {
    if !world.contains_resource::<Lab>() {
        let board = world.remove_resource::<Board>().unwrap_or_default();
        world.insert_resource(Lab::new(board));
    }
}

fn advance(time: Res<Time>, mut lab: ResMut<Lab>) {
    lab.advance(time.delta_secs_f64());
}
