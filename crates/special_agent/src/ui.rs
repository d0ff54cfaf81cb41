//! What the screens share: buttons, the camera, the cursor and marks on cells.

mod camera;
mod marks;
mod widgets;

use bevy::prelude::*;

pub(crate) use self::{
    camera::{Cursor, Lens},
    marks::Marks,
    widgets::{Controls, button, label, panel, row, set_text},
};

#[derive(States, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Screen {
    Menu,
    Mission,
    Lab,
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Marks>()
        .add_systems(PreStartup, camera::spawn)
        .add_systems(Update, widgets::highlight)
        .add_systems(PostUpdate, marks::show.before(TransformSystems::Propagate));
}
