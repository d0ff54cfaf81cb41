//! What the screens share: buttons, the camera, the cursor and marks on cells.

mod camera;
mod marks;
mod widgets;

use bevy::prelude::*;

pub(crate) use self::{
    camera::{Cursor, Lens},
    marks::Marks,
    widgets::{Controls, button, label, panel, row, set_text, steps},
};

#[derive(States, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Screen {
    Menu,
    Mission,
    Lab,
}

pub(crate) fn plugin(app: &mut App) {
    // The first screen is entered before any start-up system, and may need the camera.
    app.world_mut().spawn((Camera2d, Msaa::Off));
    app.init_resource::<Marks>()
        .add_systems(Update, widgets::highlight)
        .add_systems(PostUpdate, marks::show.before(TransformSystems::Propagate));
}
